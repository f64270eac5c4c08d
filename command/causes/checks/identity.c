// SPDX-License-Identifier: GPL-2.0
/* The caller's credentials, and the names that users and groups have for it. */
#include "inquiry.h"

#define NO_ID		((__u32)-1)
#define DATABASE_MAX	SYSBEAUTY_EXAMINED_MAX

static bool is_in_user_namespace(const struct inquiry *inquiry)
{
	return inquiry->context->flags & SYSBEAUTY_CONTEXT_USER_NS;
}

/* If a map was too long to be recorded, every id is taken to be in it as it is. */
static bool maps_all(const struct inquiry *inquiry, const struct sysbeauty_id_range *ranges)
{
	return !is_in_user_namespace(inquiry) ||
	       (inquiry->context->flags & SYSBEAUTY_CONTEXT_IDS_CUT && !ranges->count);
}

static __u32 id_inside(const struct inquiry *inquiry, const struct sysbeauty_id_range *ranges,
		       __u32 host)
{
	if (maps_all(inquiry, ranges))
		return host;
	for (size_t i = 0; i < SYSBEAUTY_RANGES_MAX; i++)
		if (host - ranges[i].host < ranges[i].count)
			return host - ranges[i].host + ranges[i].inside;
	return NO_ID;
}

/* Returns true if the caller's user namespace has this id. */
bool has_id(const struct inquiry *inquiry, const struct sysbeauty_id_range *ranges, __u32 inside)
{
	for (size_t i = 0; i < SYSBEAUTY_RANGES_MAX; i++)
		if (inside - ranges[i].inside < ranges[i].count)
			return true;
	return maps_all(inquiry, ranges);
}

/* Returns true if the caller had the capability in its own user namespace. */
bool is_capable(const struct inquiry *inquiry, int capability)
{
	return inquiry->context->capabilities >> capability & 1;
}

bool is_capable_on_host(const struct inquiry *inquiry, int capability)
{
	return is_capable(inquiry, capability) && !is_in_user_namespace(inquiry);
}

/* A capability applies only to files whose owner and group are in the caller's namespace. */
bool is_capable_for(const struct inquiry *inquiry, const struct node *node, int capability)
{
	return is_capable(inquiry, capability) &&
	       id_inside(inquiry, inquiry->context->uids, node->stat.stx_uid) != NO_ID &&
	       id_inside(inquiry, inquiry->context->gids, node->stat.stx_gid) != NO_ID;
}

bool is_in_group(const struct inquiry *inquiry, gid_t group)
{
	for (size_t i = 0; i < inquiry->context->nr_groups; i++)
		if (inquiry->context->groups[i] == group)
			return true;
	return inquiry->context->fsgid == group;
}

bool acts_as_owner(const struct inquiry *inquiry, const struct node *node)
{
	return node->stat.stx_uid == inquiry->context->fsuid ||
	       (is_capable(inquiry, CAP_FOWNER) &&
		id_inside(inquiry, inquiry->context->uids, node->stat.stx_uid) != NO_ID);
}

/*
 * Returns the name of @id in the caller's own /etc/passwd or /etc/group, or NULL. The C library
 * would give the host's names, and might wait for a server.
 */
static const char *name_in(struct inquiry *inquiry, const char *database, __u32 id)
{
	g_autofree char *number = g_strdup_printf("%u:", id);
	size_t size = DATABASE_MAX;
	const char *line = read_start(inquiry, file_at(inquiry, database), &size);

	for (; line && *line; line += strspn(line, "\n")) {
		const char *end = strchrnul(line, '\n'), *first = memchr(line, ':', end - line);
		const char *second = first ? memchr(first + 1, ':', end - first - 1) : NULL;

		if (second && after(second + 1, number))
			return shown(inquiry, own(inquiry, g_strndup(line, first - line)));
		line = end;
	}
	return NULL;
}

static const char *id_name(struct inquiry *inquiry, const char *database,
			   const struct sysbeauty_id_range *ranges, __u32 host)
{
	__u32 id = id_inside(inquiry, ranges, host);

	if (id == NO_ID)
		return own(inquiry, g_strdup_printf("host-%u", host));
	return name_in(inquiry, database, id) ?: own(inquiry, g_strdup_printf("%u", id));
}

/* Returns the subject of a sentence, such as "nobody" or "user 1234". */
const char *user_name(struct inquiry *inquiry, uid_t uid)
{
	const char *name = id_name(inquiry, "/etc/passwd", inquiry->context->uids, uid);

	return g_ascii_isdigit(*name) ? own(inquiry, g_strconcat("user ", name, NULL)) : name;
}

const char *caller_name(struct inquiry *inquiry)
{
	return user_name(inquiry, inquiry->context->fsuid);
}

/* Returns a text such as "0750 root:root". */
const char *mode_and_owner(struct inquiry *inquiry, const struct node *node)
{
	const struct statx *stat = &node->stat;
	const char *user = id_name(inquiry, "/etc/passwd", inquiry->context->uids, stat->stx_uid);
	const char *group = id_name(inquiry, "/etc/group", inquiry->context->gids, stat->stx_gid);

	return own(inquiry, g_strdup_printf("%04o %s:%s", stat->stx_mode & ALLPERMS, user, group));
}
