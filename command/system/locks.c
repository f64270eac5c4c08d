// SPDX-License-Identifier: GPL-2.0
/* File locks, as proc_locks(5) describes their lines. */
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

/* 1: -> POSIX ADVISORY WRITE 412 08:01:1234 0 EOF */
static struct file_lock parse(char *line)
{
	struct file_lock lock = {};
	const char *field;
	unsigned int major;
	char *end;

	next_field(&line);
	field = next_field(&line);
	lock.is_waiting = is(field, "->");
	snprintf(lock.class, sizeof(lock.class), "%s", lock.is_waiting ? next_field(&line) : field);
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

/* Frees @text. */
static struct file_lock *parse_all(char *text, const char *prefix, size_t *count)
{
	struct file_lock *locks = NULL;
	char *rest = text;
	pid_t holder = 0;

	*count = 0;
	for (char *line; (line = strsep(&rest, "\n"));) {
		struct file_lock lock;

		if (!*line || !after(line, prefix))
			continue;
		lock = parse(line + strlen(prefix));
		holder = lock.is_waiting ? holder : lock.pid;
		lock.blocker = holder;
		append(locks, *count) = lock;
	}
	free(text);
	return locks;
}

struct file_lock *all_file_locks(size_t *count)
{
	return parse_all(read_file("/proc/locks"), "", count);
}

/* Those that it holds. One that belongs to an open file shows in all who share that. */
struct file_lock *file_locks_of(pid_t tid, int fd, size_t *count)
{
	return parse_all(read_file("/proc/%d/fdinfo/%d", tid, fd), "lock:", count);
}

/* If their owners differ. */
bool locks_conflict(const struct file_lock *a, const struct file_lock *b)
{
	return is(a->class, "FLOCK") == is(b->class, "FLOCK") && !is(a->class, "LEASE") &&
	       !is(b->class, "LEASE") && (a->is_exclusive || b->is_exclusive) &&
	       a->start <= b->end && b->start <= a->end;
}
