// SPDX-License-Identifier: GPL-2.0
/* The mounts that a process sees, from its mountinfo. */
#include <poll.h>

#include "inquiry.h"

#define MOUNTINFO_FIELDS	6

static void clear_mount(void *element)
{
	struct mount *mount = element;

	g_free(mount->point);
	g_free(mount->options);
	g_free(mount->type);
	g_free(mount->fs_options);
}

/* See proc_pid_mountinfo(5). Its octal escapes are those of C. */
static void add_mount(GArray *mounts, const char *line)
{
	g_auto(GStrv) fields = g_strsplit(line, " ", 0);
	g_auto(GStrv) rest = g_strsplit(strstr(line, " - ") ?: "", " ", 0);
	struct mount mount;
	char *minor;

	if (g_strv_length(fields) < MOUNTINFO_FIELDS || g_strv_length(rest) < 5)
		return;
	mount.id = (int)strtol(fields[0], NULL, 10);
	mount.parent = (int)strtol(fields[1], NULL, 10);
	mount.major = strtoul(fields[2], &minor, 10);
	mount.minor = strtoul(minor + !!*minor, NULL, 10);
	mount.point = g_strcompress(fields[4]);
	mount.options = g_strdup(fields[5]);
	mount.type = g_strdup(rest[2]);
	mount.fs_options = g_strdup(rest[4]);
	g_array_append_val(mounts, mount);
}

GArray *read_mounts(pid_t pid)
{
	g_autofree char *text = read_file("/proc/%d/mountinfo", pid);
	GArray *mounts = g_array_new(false, false, sizeof(struct mount));

	g_array_set_clear_func(mounts, clear_mount);
	for (char *line, *rest = text; (line = strsep(&rest, "\n"));)
		add_mount(mounts, line);
	return mounts;
}

/*
 * Returns a reference to our own table, which is read again only when it has changed. The kernel
 * does not report that a directory above a mount was renamed, so the caller can insist. The table
 * of a container cannot be watched so, since the open file would keep its namespace alive.
 */
GArray *our_mounts(bool rereads)
{
	static struct pollfd changes = { .events = POLLPRI };
	static GArray *mounts;

	if (!mounts)
		changes.fd = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC);
	else if (changes.fd < 0 || poll(&changes, 1, 0) || rereads)
		g_clear_pointer(&mounts, g_array_unref);
	mounts = mounts ?: read_mounts(getpid());
	return g_array_ref(mounts);
}

const struct mount *mount_among(const GArray *mounts, __u64 id)
{
	const struct mount *mount;

	for_each_element(mount, mounts)
		if ((__u64)mount->id == id)
			return mount;
	return NULL;
}

static const struct mount *mount_on(const GArray *mounts, const struct mount *under,
				    const char *path)
{
	const struct mount *mount;

	for_each_element(mount, mounts)
		if (mount->parent == under->id && mount->id != under->id && is(mount->point, path))
			return mount;
	return NULL;
}

/* Returns the topmost mount at @path, whose directory is on @under. That is @under if none is. */
const struct mount *mount_at(const GArray *mounts, const struct mount *under, const char *path)
{
	const struct mount *above;

	/* Ids are reused, so a table that changed while it was read can have a cycle. */
	for (guint i = 0; i < mounts->len && (above = mount_on(mounts, under, path)); i++)
		under = above;
	return under;
}

bool has_option(const char *options, const char *option)
{
	g_auto(GStrv) all = g_strsplit(options, ",", 0);

	return g_strv_contains((const char *const *)all, option);
}
