// SPDX-License-Identifier: GPL-2.0
/* Follows a path as path_resolution(7) describes, one name at a time, to see where it stops. */
#include "inquiry.h"

/* The kernel follows this many links for one path. */
#define LINKS_MAX	40
/* Each node holds an fd until the inquiry ends. */
#define NODES_MAX	800

enum how {
	FOLLOWS = 1,		/* a link at the end */
	IS_FINAL = 2,		/* the last name is that of the whole path */
	IS_JUDGED = 4,		/* by the caller's permissions */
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

static const struct node *step(struct inquiry *inquiry, struct walk *walk, const struct node *at,
			       const char *name, unsigned int how)
{
	const struct node *next;
	int fd;

	if (!has_mode(at, S_IFDIR))
		return stop(walk, WALK_NOT_DIRECTORY, at);
	if (how & IS_JUDGED && !may(inquiry, at, X_OK))
		return stop(walk, WALK_NO_SEARCH, at);
	if (is(name, ".") || is(name, ".."))
		return name[1] && at->up ? at->up : at;
	walk->name = name;
	walk->parent = how & IS_FINAL ? at : NULL;
	if (strlen(name) > NAME_MAX)
		return stop(walk, WALK_LONG_NAME, at);
	if (inquiry->nodes->len >= NODES_MAX)
		return stop(walk, WALK_UNKNOWN, at);
	/* With these flags, the kernel opens no device and triggers no automount. */
	fd = openat(at->fd, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0 && errno == ENOENT)
		return stop(walk, how & IS_FINAL ? WALK_NO_FILE : WALK_NO_DIRECTORY, at);
	next = fd < 0 ? NULL : make_node(inquiry, fd, at,
					 own(inquiry, g_build_filename(at->path, name, NULL)));
	if (!next)
		return stop(walk, WALK_UNKNOWN, at);
	walk->has_changed |= has_changed(inquiry, next);
	return has_mode(next, S_IFLNK) && how & FOLLOWS ? follow(inquiry, walk, next, how) : next;
}

static const struct node *resolve(struct inquiry *inquiry, struct walk *walk,
				  const struct node *at, const char *path, unsigned int how)
{
	bool names_directory = ends_with(path, "/");

	if (*path == '/')
		at = inquiry->root;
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
	struct walk *walk = own(inquiry, g_new0(struct walk, 1));
	const struct node *at;

	if ((*path != '/' && *directory != '/') || !root_of(inquiry))
		return walk;
	/* The caller began in the directory, and needed no permission to get there. */
	at = *path == '/' ? inquiry->root :
			    resolve(inquiry, walk, inquiry->root, directory, *path ? 0 : IS_FINAL);
	if (!at && (*path || walk->end != WALK_NO_FILE))
		*walk = (struct walk){};
	if (!at)
		return walk;
	if (*path)
		walk->parent = NULL;
	at = resolve(inquiry, walk, at, path, how | IS_FINAL);
	if (at)
		stop(walk, WALK_FOUND, at);
	return walk;
}

/* A call that failed with another error was not stopped by a permission, whatever we see now. */
const struct walk *walk_along(struct inquiry *inquiry, const char *directory, const char *path,
			      bool follows_link)
{
	return walk_from(inquiry, directory, path, (follows_link ? FOLLOWS : 0) |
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
