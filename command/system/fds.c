// SPDX-License-Identifier: GPL-2.0
/* The fds of a thread, and what /proc says about each. */
#include <sys/stat.h>

#include "system.h"

/* In a line of mountinfo, the mount point follows the id and this many other fields. */
#define FIELDS_BEFORE_MOUNT_POINT	3

/* Returns the thread's open fds, as an array of int. */
GArray *fds_of(pid_t tid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/fd", tid);
	return ids_in(path);
}

static __u64 hex_after(const char *line, const char *key)
{
	const char *at = strstr(line, key);

	return at ? strtoull(at + strlen(key), NULL, 16) : 0;
}

static void clear_epoll_item(void *item)
{
	g_free(((struct epoll_item *)item)->text);
}

/* Returns what is registered in the epoll @fd, as an array of struct epoll_item. */
GArray *epoll_items(pid_t tid, int fd)
{
	GArray *items = g_array_new(false, false, sizeof(struct epoll_item));
	char *info = read_file("/proc/%d/fdinfo/%d", tid, fd), *rest = info;

	g_array_set_clear_func(items, clear_epoll_item);
	for (const char *line; (line = strsep(&rest, "\n"));) {
		struct epoll_item item = { .data = hex_after(line, " data:") };
		struct sysbeauty_fd file;

		if (!after(line, "tfd:"))
			continue;
		item.fd = (int)number_in(line, "tfd:");
		if (describe_fd(tid, item.fd, &file) && file.inode == hex_after(line, " ino:")) {
			item.text = g_strdup_printf("%d<%s>", item.fd, file.text);
			item.socket = S_ISSOCK(file.mode) ? file.inode : 0;
		}
		g_array_append_val(items, item);
	}
	free(info);
	return items;
}

/* Returns true if fds have been sent to the unix socket @fd and have not been received yet. */
bool has_queued_fds(pid_t tid, int fd)
{
	g_autofree char *info = read_file("/proc/%d/fdinfo/%d", tid, fd);

	return number_in(info, "scm_fds:");
}

/* Returns where the thread sees the file system of @fd mounted, escaped as in lines, or NULL. */
char *mount_point_of(pid_t tid, int fd)
{
	g_autofree char *info = read_file("/proc/%d/fdinfo/%d", tid, fd);
	g_autofree char *mounts = read_file("/proc/%d/mountinfo", tid);
	g_autofree char *id = g_strdup_printf("%lld ", number_in(info, "mnt_id:"));
	const char *at = info ? value_in(mounts, id) : NULL;
	g_autofree char *field = NULL;
	g_autofree char *bytes = NULL;

	for (int i = 0; at && i < FIELDS_BEFORE_MOUNT_POINT; i++)
		at = after(strchr(at, ' '), " ");
	if (!at)
		return NULL;
	field = g_strndup(at, strcspn(at, " "));
	bytes = g_strcompress(field);
	return escaped(bytes, IN_PATH);
}
