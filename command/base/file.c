// SPDX-License-Identifier: GPL-2.0
/* The kernel's small text files, and its clock. */
#include <dirent.h>
#include <stdarg.h>
#include <time.h>

#include "base.h"

/* Of /proc/PID/stat, counted from the one after the name. */
#define START_TIME_FIELD	20

/* Closes @fd. NULL if it is negative or cannot be read, with errno set. */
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
		text = ferror(file) ? NULL : xstrdup("");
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

/* The rest of the line that begins with @key, past any blanks. NULL if there is none. */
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

/* 0 if there is none. */
long long number_in(const char *text, const char *key)
{
	return strtoll(value_in(text, key) ?: "0", NULL, 10);
}

/* The entries that are numbers: processes, threads or fds. */
pid_t *ids_in(const char *directory, size_t *count)
{
	DIR *listing = opendir(directory);
	const struct dirent *entry;
	pid_t *ids = NULL;

	*count = 0;
	if (!listing)
		return NULL;
	while ((entry = readdir(listing)))
		if (*entry->d_name >= '0' && *entry->d_name <= '9')
			append(ids, *count) = (pid_t)strtol(entry->d_name, NULL, 10);
	closedir(listing);
	return ids;
}

/* Returns the nanoseconds since @tid started, perhaps a tick too many, or 0 if it has gone. */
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
