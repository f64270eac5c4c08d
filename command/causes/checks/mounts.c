// SPDX-License-Identifier: GPL-2.0
/* Causes in a mount: its options, its bounds, and who keeps it busy. */
#include <linux/mount.h>
#include <sys/mman.h>

#include "lookup.h"

#define REMOUNT_READ_ONLY	(MS_REMOUNT | MS_RDONLY)

static bool is_read_only(struct inquiry *inquiry)
{
	const struct node *file = nearest_file(inquiry);

	if (!file)
		return false;
	if (has_option(file->mount->options, "ro"))
		return observe(inquiry, "%s is mounted read-only",
			       shown(inquiry, file->mount->point));
	return has_option(file->mount->fs_options, "ro") &&
	       observe(inquiry, "the file system on %s has become read-only, though %s",
		       shown(inquiry, file->mount->point), "the mount is not");
}

static bool maps_from_noexec(struct inquiry *inquiry)
{
	const struct node *file = inquiry->call->registers[2] & PROT_EXEC ? nearest_file(inquiry) :
									    NULL;

	return file && has_option(file->mount->options, "noexec") &&
	       observe(inquiry, "the file is on %s, which is mounted noexec",
		       shown(inquiry, file->mount->point));
}

static bool crosses_mounts(struct inquiry *inquiry)
{
	const struct node *from = inquiry->call->family == LINKS ? file_of(inquiry, 0) :
								   walk_of(inquiry, 0)->parent;
	const struct node *to = walk_of(inquiry, 1)->parent;

	return from && to && from->mount->id != to->mount->id &&
	       observe(inquiry, "%s and %s are different mounts",
		       shown(inquiry, from->mount->point), shown(inquiry, to->mount->point));
}

static bool is_mount_point(const struct node *file)
{
	return file && (!file->up || file->up->mount->id != file->mount->id);
}

static bool has_a_mount_on_it(struct inquiry *inquiry)
{
	for (unsigned int i = 0; i < 2; i++)
		if (is_mount_point(file_of(inquiry, i)))
			return observe(inquiry, "%s is a mount point",
				       shown(inquiry, file_of(inquiry, i)->path));
	return false;
}

/*
 * Returns the topmost mount at the call's path, or NULL. It goes by the text, because a walk would
 * itself keep the mount busy while the program tries again.
 */
static const struct mount *named_mount(struct inquiry *inquiry)
{
	const char *path = inquiry->paths[0], *directory = inquiry->directories[0];
	const struct mount *mount, *found = NULL;

	if ((*path != '/' && *directory != '/') || !root_of(inquiry))
		return NULL;
	path = own(inquiry, g_canonicalize_filename(path, *directory == '/' ? directory : "/"));
	for_each_element(mount, inquiry->mounts)
		if (is(mount->point, path) && (!found || found->parent != mount->id))
			found = mount;
	return found;
}

static bool has_mounts_below(struct inquiry *inquiry)
{
	const struct mount *mount = named_mount(inquiry), *below;

	if (!mount)
		return false;
	for_each_element(below, inquiry->mounts)
		if (below->parent == mount->id && below != mount)
			return observe(inquiry, "%s is mounted below it",
				       shown(inquiry, below->point));
	return false;
}

static bool is_on_mount(pid_t pid, int fd, const void *mount)
{
	g_autofree char *info = read_file("/proc/%d/fdinfo/%d", pid, fd);

	return info && number_in(info, "mnt_id:") == ((const struct mount *)mount)->id;
}

static bool writes_on_mount(pid_t pid, int fd, const void *mount)
{
	return is_on_mount(pid, fd, mount) && is_open_for_writing(pid, fd);
}

static bool say_open(struct inquiry *inquiry, fd_test_t *test, const char *how)
{
	const struct mount *mount = named_mount(inquiry);
	int fd = -1;
	pid_t pid = mount ? find_fd(inquiry, test, mount, &fd) : 0;
	const char *link = own(inquiry, g_strdup_printf("/proc/%d/fd/%d", pid, fd));

	return pid && observe(inquiry, "%s has %s open%s", process_name(inquiry, pid),
			      shown(inquiry, own(inquiry, g_file_read_link(link, NULL)) ?:
					     "a file"), how);
}

static bool has_open_file(struct inquiry *inquiry)
{
	return say_open(inquiry, is_on_mount, "");
}

static bool has_writer(struct inquiry *inquiry)
{
	return (inquiry->call->registers[3] & REMOUNT_READ_ONLY) == REMOUNT_READ_ONLY &&
	       say_open(inquiry, writes_on_mount, " for writing");
}

struct use {
	const char *entry;
	const char *words;
	const struct mount *mount;
};

/* An O_PATH fd tells its mount without a question to the file system, which may be dead. */
static bool uses_mount(pid_t pid, const void *argument)
{
	const struct use *use = argument;
	g_autofree char *link = g_strdup_printf("/proc/%d/%s", pid, use->entry);
	int fd = open(link, O_PATH | O_CLOEXEC);
	bool is_there = fd >= 0 && is_on_mount(getpid(), fd, use->mount);

	if (fd >= 0)
		close(fd);
	return is_there;
}

static bool is_in_use(struct inquiry *inquiry)
{
	const struct mount *mount = named_mount(inquiry);
	const struct use uses[] = {
		{ "cwd", "has its working directory there", mount },
		{ "exe", "runs a program from there", mount },
		{ "root", "has its root directory there", mount },
	};

	for (size_t i = 0; mount && i < ARRAY_SIZE(uses); i++) {
		pid_t pid = find_process(inquiry, uses_mount, &uses[i]);

		if (pid)
			return observe(inquiry, "%s %s", process_name(inquiry, pid), uses[i].words);
	}
	return false;
}

static bool maps_from(pid_t pid, const void *device)
{
	g_autofree char *maps = read_file("/proc/%d/maps", pid);

	return maps && strstr(maps, device);
}

/* A mapping shows only its file system, which may have other mounts too. */
static bool is_mapped(struct inquiry *inquiry)
{
	const struct mount *mount = named_mount(inquiry);
	const char *device = mount ? own(inquiry, g_strdup_printf(" %02x:%02x ", mount->major,
								  mount->minor)) : NULL;
	pid_t pid = device ? find_process(inquiry, maps_from, device) : 0;

	return pid && guess(inquiry, "%s has a file from there mapped", process_name(inquiry, pid));
}

static bool is_no_mount_point(struct inquiry *inquiry)
{
	const struct node *file = named_mount(inquiry) ? NULL : file_of(inquiry, 0);

	return file && !is_mount_point(file) &&
	       observe(inquiry, "%s is not a mount point", shown(inquiry, file->path));
}

const struct rule mount_rules[] = {
	{ EROFS, WITH_PATHS | WRITES | GROWS, is_read_only },
	{ EPERM, MAPS, maps_from_noexec },
	{ EXDEV, LINKS | RENAMES, crosses_mounts },
	{ EBUSY, REMOVES | RENAMES, has_a_mount_on_it },
	{ EBUSY, UNMOUNTS, has_mounts_below },
	{ EBUSY, UNMOUNTS, has_open_file },
	{ EBUSY, UNMOUNTS, is_in_use },
	{ EBUSY, UNMOUNTS, is_mapped },
	{ EBUSY, MOUNTS, has_writer },
	{ EINVAL, UNMOUNTS, is_no_mount_point },
	{}
};
