// SPDX-License-Identifier: GPL-2.0
/* Helpers for reading small text files such as those in /proc, and for reading the clock. */
#include <dirent.h>
#include <stdarg.h>
#include <time.h>

#include "base.h"

/* The position of starttime in /proc/PID/stat, where the field after the name is number 1. */
#define START_TIME_FIELD	20

/*
 * Returns the contents of @fd up to the first NUL, as a string that the caller frees, and closes
 * @fd. Returns NULL, with errno set, if @fd is negative or cannot be read.
 */
char *read_all(int fd)
{
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	char *text = NULL;
	size_t size = 0;
	int err;

	if (!file)
		return NULL;
	if (getdelim(&text, &size, '\0', file) < 0 || ferror(file)) {
		free(text);
		text = ferror(file) ? NULL : g_strdup("");
	}
	err = errno;
	fclose(file);
	errno = err;
	return text;
}

char *read_file(const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	return read_all(open(path, O_RDONLY | O_CLOEXEC));
}

/* Returns the rest of the line that begins with @key, past any blanks, or NULL. */
const char *value_in(const char *text, const char *key)
{
	while (text) {
		const char *value = after(text, key);

		if (value)
			return value + strspn(value, " \t");
		text = strchr(text, '\n');
		text = text ? text + 1 : NULL;
	}
	return NULL;
}

/* Returns the number on the line that begins with @key, or 0. */
long long number_in(const char *text, const char *key)
{
	return strtoll(value_in(text, key) ?: "0", NULL, 10);
}

/* Returns the numeric entries of @directory, such as pids or fds, as an array of pid_t. */
GArray *ids_in(const char *directory)
{
	GArray *ids = g_array_new(false, false, sizeof(pid_t));
	DIR *listing = opendir(directory);
	const struct dirent *entry;

	if (!listing)
		return ids;
	while ((entry = readdir(listing)))
		if (g_ascii_isdigit(*entry->d_name))
			g_array_append_vals(ids, &(pid_t){ strtol(entry->d_name, NULL, 10) }, 1);
	closedir(listing);
	return ids;
}

/* Returns the path that execvp() would run for @name, or NULL. The caller frees it. */
char *find_program(const char *name)
{
	if (strchr(name, '/'))
		return access(name, F_OK) ? NULL : g_strdup(name);
	return g_find_program_in_path(name);
}

/*
 * Returns the nanoseconds since @tid started, or 0 if it no longer exists. The result can be up to
 * one clock tick too high.
 */
__u64 age_of_task(pid_t tid)
{
	char *line = read_file("/proc/%d/task/%d/stat", tid, tid);
	const char *field = line ? strrchr(line, ')') : NULL;
	struct timespec uptime;
	__u64 started;

	for (int i = 0; field && i < START_TIME_FIELD; i++)
		field = strchr(field + 1, ' ');
	started = strtoull(field ?: "0", NULL, 10) * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
	free(line);
	clock_gettime(CLOCK_BOOTTIME, &uptime);
	return started ? uptime.tv_sec * NSEC_PER_SEC + uptime.tv_nsec - started : 0;
}

__u64 now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}
