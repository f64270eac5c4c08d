// SPDX-License-Identifier: GPL-2.0
/* Parses the lines that describe file locks; see proc_locks(5). */
#include <sys/sysmacros.h>

#include "system.h"

static const char *next_field(char **line)
{
	const char *field;

	do {
		field = strsep(line, " \t");
	} while (field && !*field);
	return field ?: "";
}

static enum lock_class class_named(const char *name)
{
	static const char *const names[] = {
		[CLASS_FLOCK] = "FLOCK",
		[CLASS_POSIX] = "POSIX",
		[CLASS_OFD] = "OFDLCK",
		[CLASS_LEASE] = "LEASE",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (is(names[i], name))
			return i;
	return CLASS_OTHER;
}

/* Parses a line such as "1: -> POSIX ADVISORY WRITE 412 08:01:1234 0 EOF". */
static struct file_lock parse(char *line)
{
	struct file_lock lock = {};
	const char *field;
	unsigned int major;
	char *end;

	next_field(&line);
	field = next_field(&line);
	lock.is_waiting = is(field, "->");
	lock.class = class_named(lock.is_waiting ? next_field(&line) : field);
	next_field(&line);
	lock.is_exclusive = is(next_field(&line), "WRITE");
	lock.pid = (pid_t)strtol(next_field(&line), NULL, 10);
	major = (unsigned int)strtoul(next_field(&line), &end, 16);
	lock.device = makedev(major, strtoul(end + !!*end, &end, 16));
	lock.inode = strtoull(end + !!*end, NULL, 10);
	lock.start = strtoull(next_field(&line), NULL, 10);
	field = next_field(&line);
	lock.end = is(field, "EOF") ? ULLONG_MAX : strtoull(field, NULL, 10);
	return lock;
}

/* Parses the lines of @text that begin with @prefix, and frees @text. */
static GArray *parse_all(char *text, const char *prefix)
{
	GArray *locks = g_array_new(false, false, sizeof(struct file_lock));
	char *rest = text;
	pid_t holder = 0;

	for (char *line; (line = strsep(&rest, "\n"));) {
		struct file_lock lock;

		if (!*line || !after(line, prefix))
			continue;
		lock = parse(line + strlen(prefix));
		holder = lock.is_waiting ? holder : lock.pid;
		lock.blocker = holder;
		g_array_append_val(locks, lock);
	}
	free(text);
	return locks;
}

/* Returns every lock on the machine, held or waited for, as an array of struct file_lock. */
GArray *all_file_locks(void)
{
	return parse_all(read_file("/proc/locks"), "");
}

/*
 * Returns the locks that are held through @fd, as an array of struct file_lock. A lock that belongs
 * to an open file is listed for every process that shares the open file.
 */
GArray *file_locks_of(pid_t tid, int fd)
{
	return parse_all(read_file("/proc/%d/fdinfo/%d", tid, fd), "lock:");
}
