// SPDX-License-Identifier: GPL-2.0
/* Causes that lie on the way along a path. */
#include "lookup.h"

/* Returns the first of the call's walks that did not get to its last name, if it has this end. */
const struct walk *walk_that_ends(struct inquiry *inquiry, enum walk_end end)
{
	const struct walk *walk = walk_of(inquiry, 0);

	if (walk->end == WALK_FOUND && inquiry->call->family & (LINKS | RENAMES))
		walk = walk_of(inquiry, 1);
	return walk->end == end ? walk : NULL;
}

/* Returns true if the call is meant to create the last name of that path. */
bool makes_a_name(const struct inquiry *inquiry, unsigned int index)
{
	enum family family = inquiry->call->family;

	if (index)
		return family & (LINKS | RENAMES);
	return family & (CREATES | BINDS) || (family == OPENS && inquiry->call->flags & O_CREAT);
}

/* Returns the directory in which the call would add or remove that path's name, or NULL. */
const struct node *changed_directory(struct inquiry *inquiry, unsigned int index)
{
	const struct walk *walk = walk_of(inquiry, index);

	if (walk->end == WALK_NO_FILE && makes_a_name(inquiry, index))
		return walk->parent;
	if (walk->end == WALK_FOUND && inquiry->call->family & (REMOVES | RENAMES))
		return walk->parent;
	return NULL;
}

/* Returns the file that the call would change or, if there is none yet, its directory; or NULL. */
const struct node *nearest_file(struct inquiry *inquiry)
{
	const struct walk *walk = walk_of(inquiry, !!(inquiry->call->family & (LINKS | RENAMES)));
	const struct sysbeauty_open_file *open = &inquiry->context->file;

	if (walk->end != WALK_FOUND && walk->end != WALK_NO_FILE)
		return NULL;
	/* The path of an open file may have come to lead elsewhere. */
	if (!*inquiry->paths[0] &&
	    (walk->last->mount->major != open->major || walk->last->mount->minor != open->minor))
		return NULL;
	return walk->last;
}

static bool may_not_search(struct inquiry *inquiry)
{
	const struct walk *walk = walk_that_ends(inquiry, WALK_NO_SEARCH);

	return walk && say_denied(inquiry, walk->last, X_OK);
}

static bool link_is_protected(struct inquiry *inquiry)
{
	const struct walk *walk = walk_that_ends(inquiry, WALK_PROTECTED_LINK);

	return walk &&
	       observe(inquiry, "fs.protected_symlinks forbids following %s, a link of %s in %s",
		       name_of_node(inquiry, walk->last),
		       user_name(inquiry, walk->last->stat.stx_uid), "a sticky directory");
}

static bool start_was_deleted(struct inquiry *inquiry)
{
	return (inquiry->call->starts_in_deleted ||
		(inquiry->call->call == CALL_getcwd &&
		 inquiry->context->flags & SYSBEAUTY_CONTEXT_CWD_DELETED)) &&
	       !after(inquiry->paths[0], "..") &&
	       say(inquiry, "the directory that it starts from has been removed");
}

static bool say_dangling(struct inquiry *inquiry, const struct walk *walk)
{
	bool is_rooted = walk->link && walk->resolve & RESOLVE_IN_ROOT;

	return walk->link && observe(inquiry, "%s is a link to %s, which does not exist%s%s",
				     name_of_node(inquiry, walk->link),
				     shown(inquiry, walk->target), is_rooted ? " under " : "",
				     is_rooted ? shown(inquiry, walk->top->path) : "");
}

static bool link_dangles(struct inquiry *inquiry)
{
	const struct walk *walk = walk_that_ends(inquiry, WALK_NO_FILE) ?:
				  walk_that_ends(inquiry, WALK_NO_DIRECTORY);

	return walk && say_dangling(inquiry, walk);
}

static bool name_is_a_dangling_link(struct inquiry *inquiry)
{
	return has_mode(file_of(inquiry, 0), S_IFLNK) && inquiry->call->call != CALL_symlink &&
	       inquiry->call->call != CALL_symlinkat &&
	       say_dangling(inquiry, walk_along(inquiry, inquiry->directories[0], inquiry->paths[0],
						true));
}

/* A missing directory is an ordinary miss, unless the call was to make something in it. */
static bool directory_is_missing(struct inquiry *inquiry)
{
	const struct walk *walk = walk_that_ends(inquiry, WALK_NO_DIRECTORY);

	return walk && makes_a_name(inquiry, walk != walk_of(inquiry, 0)) &&
	       observe(inquiry, "the directory %s does not exist",
		       shown(inquiry, own(inquiry, g_build_filename(walk->last->path, walk->name,
								    NULL))));
}

static bool name_has_carriage_return(struct inquiry *inquiry)
{
	const char *path = inquiry->paths[0];

	return ends_with(path, "\r") &&
	       walk_along(inquiry, inquiry->directories[0],
			  own(inquiry, g_strndup(path, strlen(path) - 1)),
			  true)->end == WALK_FOUND &&
	       observe(inquiry, "the name ends with a carriage return, as in a file with %s",
		       "CRLF line ends");
}

static bool part_is_no_directory(struct inquiry *inquiry)
{
	const struct walk *walk = walk_that_ends(inquiry, WALK_NOT_DIRECTORY);

	return walk && say(inquiry, "%s is not a directory", name_of_node(inquiry, walk->last));
}

static bool links_loop(struct inquiry *inquiry)
{
	const struct walk *walk = walk_that_ends(inquiry, WALK_LOOP);

	return walk && say(inquiry, "the link %s is in a loop, or in a chain of more than 40",
			   name_of_node(inquiry, walk->last));
}

static bool mount_follows_no_links(struct inquiry *inquiry)
{
	const struct walk *walk = walk_that_ends(inquiry, WALK_NO_LINKS);

	return walk && observe(inquiry, "%s is a link, and %s is mounted nosymfollow",
			       name_of_node(inquiry, walk->last),
			       shown(inquiry, walk->last->mount->point));
}

static bool link_is_refused(struct inquiry *inquiry)
{
	return inquiry->call->flags & O_NOFOLLOW && has_mode(file_of(inquiry, 0), S_IFLNK) &&
	       say(inquiry, "%s is a link, and the call has O_NOFOLLOW",
		   name_of_node(inquiry, file_of(inquiry, 0)));
}

static bool links_are_barred(struct inquiry *inquiry)
{
	const struct walk *walk = walk_that_ends(inquiry, WALK_BARRED_LINK);

	return walk && say(inquiry, "%s is a link, and the call has RESOLVE_NO_SYMLINKS",
			   name_of_node(inquiry, walk->last));
}

static bool mounts_are_barred(struct inquiry *inquiry)
{
	const struct walk *walk = walk_that_ends(inquiry, WALK_BARRED_MOUNT);

	return walk && observe(inquiry, "%s is on another mount, and the call has RESOLVE_NO_XDEV",
			       shown(inquiry, walk->last->path));
}

static bool path_escapes(struct inquiry *inquiry)
{
	const struct walk *walk = walk_that_ends(inquiry, WALK_ESCAPES);

	if (walk && *inquiry->paths[0] == '/')
		return say(inquiry, "the path is absolute, and the call has RESOLVE_BENEATH");
	return walk && observe(inquiry, "the path leaves %s, and the call has RESOLVE_BENEATH",
			       shown(inquiry, walk->top->path));
}

static bool name_is_too_long(struct inquiry *inquiry)
{
	const struct walk *walk = walk_that_ends(inquiry, WALK_LONG_NAME);

	return walk && say(inquiry, "a name in %s has %zu bytes, and the most is %d",
			   shown(inquiry, walk->last->path), strlen(walk->name), NAME_MAX);
}

const struct rule lookup_rules[] = {
	{ EACCES, WITH_PATHS, may_not_search },
	{ EACCES, WITH_PATHS, link_is_protected },
	{ ENOENT, WITH_PATHS | OTHERS, start_was_deleted },
	{ ENOENT, WITH_PATHS, link_dangles },
	{ ENOENT, WITH_PATHS, directory_is_missing },
	{ ENOENT, WITH_PATHS, name_has_carriage_return },
	{ EEXIST, OPENS | CREATES, name_is_a_dangling_link },
	{ ENOTDIR, WITH_PATHS, part_is_no_directory },
	{ ELOOP, WITH_PATHS, links_loop },
	{ ELOOP, WITH_PATHS, mount_follows_no_links },
	{ ELOOP, OPENS, link_is_refused },
	{ ELOOP, OPENS, links_are_barred },
	{ EXDEV, OPENS, mounts_are_barred },
	{ EXDEV, OPENS, path_escapes },
	{ ENAMETOOLONG, WITH_PATHS, name_is_too_long },
	{}
};
