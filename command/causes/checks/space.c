// SPDX-License-Identifier: GPL-2.0
/* Causes for which a file system has no room. */
#include "lookup.h"

#define NEEDS_SPACE	(OPENS | CREATES | BINDS | LINKS | RENAMES | WRITES | GROWS)
/* A file system refuses data a little before its last block is used. */
#define SLACK_BLOCKS	16

static const struct node *measure(struct inquiry *inquiry, struct sysbeauty_room *room)
{
	const struct node *file = nearest_file(inquiry);

	return file && !has_mode(file, S_IFCHR) && !has_mode(file, S_IFBLK) &&
	       read_aspect(inquiry, file, SYSBEAUTY_ROOM, room, sizeof(*room)) > 0 ? file : NULL;
}

static bool has_no_inodes(struct inquiry *inquiry)
{
	struct sysbeauty_room room;
	const struct node *file = measure(inquiry, &room);

	return file && room.inodes && !room.free_inodes &&
	       observe(inquiry, "%s has used all of its %llu inodes",
		       shown(inquiry, file->mount->point), room.inodes);
}

static bool has_no_blocks(struct inquiry *inquiry)
{
	struct sysbeauty_room room;
	const struct node *file = measure(inquiry, &room);

	if (!file || !room.blocks || room.available_blocks > SLACK_BLOCKS)
		return false;
	/* The difference also has the blocks that the file system keeps for itself. */
	if (inquiry->context->fsuid && !is_capable_on_host(inquiry, CAP_SYS_RESOURCE) &&
	    room.free_blocks - room.available_blocks > room.blocks / 32)
		return observe(inquiry, "%s is full, apart from its reserved blocks",
			       shown(inquiry, file->mount->point));
	return observe(inquiry, "%s is full; its size is %s", shown(inquiry, file->mount->point),
		       shown_size(inquiry, room.blocks * room.block_size));
}

/* Blocks count against the file's owner, who need not be the caller. */
static bool quota_is_used_up(struct inquiry *inquiry)
{
	const struct node *file = nearest_file(inquiry);

	return file && guess(inquiry, "%s, or the file's group or project, has no quota left on %s",
			     has_mode(file, S_IFREG) ? user_name(inquiry, file->stat.stx_uid) :
						       caller_name(inquiry),
			     shown(inquiry, file->mount->point));
}

const struct rule space_rules[] = {
	{ ENOSPC, NEEDS_SPACE & ~(WRITES | GROWS), has_no_inodes },
	{ ENOSPC, NEEDS_SPACE, has_no_blocks },
	{ EDQUOT, NEEDS_SPACE, quota_is_used_up },
	{}
};
