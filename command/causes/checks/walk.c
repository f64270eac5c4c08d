// SPDX-License-Identifier: GPL-2.0
/* Follows a path as path_resolution(7) describes, one name at a time, to see where it stops. */
#include "inquiry.h"

/* The kernel follows this many links for one path. */
#define LINKS_MAX	40
/* This bounds the work for one inquiry. */
#define NODES_MAX	800

enum how {
	FOLLOWS = 1,		/* a link at the end */
	IS_FINAL = 2,		/* the last name is that of the whole path */
	IS_JUDGED = 4,		/* by the caller's permissions */
	IS_RESTRICTED = 8,	/* by the flags of openat2() */
};

static const struct node *resolve(struct inquiry *inquiry, struct walk *walk,
				  const struct node *at, const char *path, unsigned int how);

static const struct node *stop(struct walk *walk, enum walk_end end, const struct node *at)
{
	walk->end = end;
	walk->last = at;
	return NULL;
}

static bool is_protected(const struct inquiry *inquiry, const struct node *link)
{
	const struct statx *directory = &link->up->stat;

	return directory->stx_mode & S_ISVTX && directory->stx_mode & 0002 &&
	       link->stat.stx_uid != inquiry->context->fsuid &&
	       link->stat.stx_uid != directory->stx_uid && kernel_setting("fs/protected_symlinks");
}

static const struct node *follow(struct inquiry *inquiry, struct walk *walk,
				 const struct node *link, unsigned int how)
{
	const struct node *found;
	const char *target;

	if (++walk->nr_links > LINKS_MAX)
		return stop(walk, WALK_LOOP, link);
	if (how & IS_JUDGED && how & IS_FINAL && is_protected(inquiry, link))
		return stop(walk, WALK_PROTECTED_LINK, link);
	if (walk->resolve & RESOLVE_NO_SYMLINKS)
		return stop(walk, WALK_BARRED_LINK, link);
	if (has_option(link->mount->options, "nosymfollow"))
		return stop(walk, WALK_NO_LINKS, link);
	target = read_link(inquiry, link);
	if (!target)
		return stop(walk, WALK_UNKNOWN, link);
	found = resolve(inquiry, walk, link->up, target, how | FOLLOWS);
	if (!walk->link && !found &&
	    (walk->end == WALK_NO_FILE || walk->end == WALK_NO_DIRECTORY)) {
		walk->link = link;
		walk->target = target;
	}
	return found;
}

static const struct node *cross(struct walk *walk, const struct node *from, const struct node *to)
{
	return walk->resolve & RESOLVE_NO_XDEV && from->mount != to->mount ?
	       stop(walk, WALK_BARRED_MOUNT, to) : to;
}

static const struct node *ascend(struct walk *walk, const struct node *at)
{
	if (!is(at->path, walk->top->path))
		return cross(walk, at, at->up);
	return walk->resolve & RESOLVE_BENEATH ? stop(walk, WALK_ESCAPES, at) : at;
}

static const struct node *step(struct inquiry *inquiry, struct walk *walk, const struct node *at,
			       const char *name, unsigned int how)
{
	const struct node *next;
	bool is_missing;

	if (!has_mode(at, S_IFDIR))
		return stop(walk, WALK_NOT_DIRECTORY, at);
	if (how & IS_JUDGED && !may(inquiry, at, X_OK))
		return stop(walk, WALK_NO_SEARCH, at);
	if (is(name, ".") || is(name, ".."))
		return name[1] ? ascend(walk, at) : at;
	walk->name = name;
	walk->parent = how & IS_FINAL ? at : NULL;
	if (strlen(name) > NAME_MAX)
		return stop(walk, WALK_LONG_NAME, at);
	if (inquiry->nr_nodes >= NODES_MAX)
		return stop(walk, WALK_UNKNOWN, at);
	next = entry_of(inquiry, at, name, &is_missing);
	if (is_missing)
		return stop(walk, how & IS_FINAL ? WALK_NO_FILE : WALK_NO_DIRECTORY, at);
	if (!next)
		return stop(walk, WALK_UNKNOWN, at);
	if (!cross(walk, at, next))
		return NULL;
	walk->has_changed |= has_changed(inquiry, next);
	return has_mode(next, S_IFLNK) && how & FOLLOWS ? follow(inquiry, walk, next, how) : next;
}

static const struct node *resolve(struct inquiry *inquiry, struct walk *walk,
				  const struct node *at, const char *path, unsigned int how)
{
	bool names_directory = ends_with(path, "/");

	if (*path == '/' && walk->resolve & RESOLVE_BENEATH)
		return stop(walk, WALK_ESCAPES, walk->top);
	if (*path == '/')
		at = cross(walk, at, walk->top);
	for (path += strspn(path, "/"); at && *path;) {
		const char *name = own(inquiry, g_strndup(path, strcspn(path, "/")));

		path += strlen(name);
		path += strspn(path, "/");
		at = step(inquiry, walk, at, name,
			  *path ? (how & IS_JUDGED) | FOLLOWS :
				  how | (names_directory ? FOLLOWS : 0));
	}
	if (at && names_directory && !has_mode(at, S_IFDIR))
		return stop(walk, WALK_NOT_DIRECTORY, at);
	return at;
}

static const struct walk *walk_from(struct inquiry *inquiry, const char *directory,
				    const char *path, unsigned int how)
{
	__u64 restrictions = how & IS_RESTRICTED ? inquiry->context->resolve : 0;
	bool is_scoped = restrictions & (RESOLVE_BENEATH | RESOLVE_IN_ROOT);
	bool starts_at_root = *path == '/' && !(restrictions & RESOLVE_IN_ROOT);
	struct walk *walk = own(inquiry, g_new0(struct walk, 1));
	const struct node *at;

	if ((!starts_at_root && *directory != '/') || !root_of(inquiry))
		return walk;
	walk->top = inquiry->root;
	/* The caller began in the directory, and needed no permission to get there. */
	at = starts_at_root ? walk->top :
			      resolve(inquiry, walk, walk->top, directory, *path ? 0 : IS_FINAL);
	if (!at && (*path || walk->end != WALK_NO_FILE))
		*walk = (struct walk){};
	if (!at)
		return walk;
	if (*path)
		walk->parent = NULL;
	if (is_scoped)
		walk->top = at;
	walk->resolve = restrictions;
	at = resolve(inquiry, walk, at, path, how | IS_FINAL);
	if (at)
		stop(walk, WALK_FOUND, at);
	return walk;
}

/* A call that failed with another error was not stopped by a permission, whatever we see now. */
const struct walk *walk_along(struct inquiry *inquiry, const char *directory, const char *path,
			      bool follows_link)
{
	return walk_from(inquiry, directory, path, IS_RESTRICTED | (follows_link ? FOLLOWS : 0) |
			 (inquiry->call->error == EACCES ? IS_JUDGED : 0));
}

/* Returns the walk along the call's first or second path. */
const struct walk *walk_of(struct inquiry *inquiry, unsigned int index)
{
	if (!inquiry->walks[index])
		inquiry->walks[index] = walk_along(inquiry, inquiry->directories[index],
						   inquiry->paths[index],
						   !index && inquiry->call->follows_link);
	return inquiry->walks[index];
}

/* Returns the file at the end of that walk, or NULL. */
const struct node *file_of(struct inquiry *inquiry, unsigned int index)
{
	const struct walk *walk = walk_of(inquiry, index);

	return walk->end == WALK_FOUND ? walk->last : NULL;
}

/* Returns the file at an absolute path under the caller's root, or NULL. */
const struct node *file_at(struct inquiry *inquiry, const char *path)
{
	bool was_unexamined = inquiry->verdict->is_unexamined;
	const struct walk *walk = walk_from(inquiry, "", path, FOLLOWS);

	inquiry->verdict->is_unexamined = was_unexamined;
	return walk->end == WALK_FOUND ? walk->last : NULL;
}
