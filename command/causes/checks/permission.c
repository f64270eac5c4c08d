// SPDX-License-Identifier: GPL-2.0
/* Judges the caller by a file's mode and ACL, and by its capabilities, as acl(5) describes. */
#include "inquiry.h"

#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>

#define USUAL_ENTRIES	32
#define ACL_ENTRIES_MAX	8191

static struct posix_acl_xattr_entry acl[ACL_ENTRIES_MAX];

/* Reads the file's ACL into acl, and returns the number of its entries. */
static size_t read_acl(struct inquiry *inquiry, const struct node *node)
{
	/* The module allocates as much as it is offered, and nearly all ACLs are short. */
	long size = read_aspect(inquiry, node, SYSBEAUTY_ACL, acl, USUAL_ENTRIES * sizeof(*acl));

	if (size < 0 && errno == ERANGE)
		size = read_aspect(inquiry, node, SYSBEAUTY_ACL, acl, sizeof(acl));
	return size > 0 ? size / sizeof(*acl) : 0;
}

/* The group bits of the mode are the ACL's mask. Entries for users come before those for groups. */
static bool acl_allows(const struct inquiry *inquiry, const struct node *node, size_t count,
		       unsigned int wanted)
{
	unsigned int mode = node->stat.stx_mode;
	bool has_group = false;

	for (const struct posix_acl_xattr_entry *entry = acl; count--; entry++) {
		bool grants = !(wanted & ~(entry->e_perm & (mode >> 3)));

		if (entry->e_tag == ACL_USER && entry->e_id == inquiry->context->fsuid)
			return grants;
		if ((entry->e_tag == ACL_GROUP && is_in_group(inquiry, entry->e_id)) ||
		    (entry->e_tag == ACL_GROUP_OBJ && is_in_group(inquiry, node->stat.stx_gid))) {
			if (grants)
				return true;
			has_group = true;
		}
	}
	return !has_group && !(wanted & ~mode);
}

static bool mode_allows(struct inquiry *inquiry, const struct node *node, unsigned int wanted)
{
	unsigned int mode = node->stat.stx_mode;
	size_t count;

	if (node->stat.stx_uid == inquiry->context->fsuid)
		return !(wanted & ~(mode >> 6));
	count = mode & 0070 ? read_acl(inquiry, node) : 0;
	if (count)
		return acl_allows(inquiry, node, count, wanted);
	return !(wanted & ~(is_in_group(inquiry, node->stat.stx_gid) ? mode >> 3 : mode));
}

static bool is_overridden(const struct inquiry *inquiry, const struct node *node,
			  unsigned int wanted)
{
	bool is_directory = has_mode(node, S_IFDIR);

	if (is_capable_for(inquiry, node, CAP_DAC_READ_SEARCH) &&
	    (is_directory ? !(wanted & W_OK) : wanted == R_OK))
		return true;
	return is_capable_for(inquiry, node, CAP_DAC_OVERRIDE) &&
	       (is_directory || !(wanted & X_OK) || node->stat.stx_mode & 0111);
}

bool may(struct inquiry *inquiry, const struct node *node, unsigned int wanted)
{
	return is_overridden(inquiry, node, wanted) || mode_allows(inquiry, node, wanted);
}

static const char *denied_verb(struct inquiry *inquiry, const struct node *node,
			       unsigned int wanted)
{
	if (wanted & R_OK && !may(inquiry, node, R_OK))
		return "read";
	if (wanted & X_OK && !may(inquiry, node, X_OK))
		return has_mode(node, S_IFDIR) ? "search" : "execute";
	return wanted & R_OK && may(inquiry, node, W_OK) ? "both read and write" : "write to";
}

/* Gives the answer and returns true, if the caller lacks a permission on @node. It may be NULL. */
bool say_denied(struct inquiry *inquiry, const struct node *node, unsigned int wanted)
{
	if (!node || may(inquiry, node, wanted))
		return false;
	inquiry->verdict->is_likely |= inquiry->context->flags & SYSBEAUTY_CONTEXT_IDS_CUT;
	return say(inquiry, "%s may not %s %s, which is %s%s", caller_name(inquiry),
		   denied_verb(inquiry, node, wanted), name_of_node(inquiry, node),
		   mode_and_owner(inquiry, node), read_acl(inquiry, node) ? " with an ACL" : "");
}
