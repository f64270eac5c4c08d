// SPDX-License-Identifier: GPL-2.0
/* The module's parameters and a scratch directory: set up for a test, and put back after it. */
#include <dirent.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "lib.h"

#define MAX_PARAMS	64

pid_t self;

/* From the contract; a parameter that is not here is an empty list. */
static const char *const defaults[][2] = {
	{ "enabled", "Y" }, { "syscalls", "%futex,%perf,%pid,ioctl" }, { "follow", "Y" },
	{ "min_duration_us", "0" }, { "addr_range", "0" }, { "stack", "0" },
	{ "string_size", "0" }, { "show_prefix", "Y" }, { "show_zeros", "Y" }, { "time", "mono" },
	{ "format", "text" }, { "lines", "Y" }, { "buffer_size_kb", "2048" },
	{ "overwrite", "Y" }, { "clear", "0" }, { "min_gap_us", "0" }, { "sleeps", "N" },
	{ "sleep_stack", "0" }, { "causes", "N" },
	{ "style", "full" }, { "environment", "N" },
	{ "keep_us", "0" }, { "history_size_kb", "32768" }, { "overdue_us", "0" },
	{ "overdue_request_us", "0" },
};

/* As we found them, to put back. */
static struct {
	char *name;
	char *value;
} params[MAX_PARAMS];
static pid_t harness;
static char *scratch;

char *scratch_dir(void)
{
	return mkdtemp(text("%s/XXXXXX", scratch));
}

int try_param(const char *name, const char *value)
{
	int fd = MUST(open(text(PARAMETERS "%s", name), O_WRONLY));
	int error = write(fd, value, strlen(value)) < 0 ? errno : 0;

	close(fd);
	return error;
}

void set_param(const char *name, const char *format, ...)
{
	va_list args;
	char *value;
	int error;

	va_start(args, format);
	MUST(vasprintf(&value, format, args));
	va_end(args);
	error = try_param(name, text("%s\n", value));
	if (error)
		give_up(text("%s=%s", name, value), strerror(error));
}

char *get_param(const char *name)
{
	char *value = read_file(text(PARAMETERS "%s", name));

	*strchrnul(value, '\n') = '\0';
	return value;
}

unsigned long long get_stat(const char *key)
{
	char *stats = text("\n%s", read_file(FILES "stats")), *found;

	found = strstr(stats, text("\n%s: ", key));
	if (!found)
		give_up("stats lacks", key);
	return strtoull(strchr(found, ' '), NULL, 10);
}

static const char *default_of(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(defaults); i++)
		if (!strcmp(defaults[i][0], name))
			return defaults[i][1];
	return "";
}

void trace_self(const char *syscalls)
{
	self = getpid();
	prctl(PR_SET_NAME, "test");
	set_param("pids", "%d", self);
	for (int i = 0; params[i].name; i++) {
		const char *name = params[i].name, *value = default_of(name);

		if (!strcmp(name, "syscalls"))
			value = syscalls;
		if (strcmp(name, "pids") && strcmp(get_param(name), value))
			set_param(name, "%s", value);
	}
	set_param("clear", "1");
	forget_calls();
}

static void put_back(void)
{
	if (getpid() != harness)
		return;
	for (int i = 0; params[i].name; i++)
		if (strcmp(get_param(params[i].name), params[i].value))
			try_param(params[i].name, text("%s\n", params[i].value));
	MUST(system(text("rm -rf %s", scratch)));
}

static void __attribute__((constructor)) set_up(void)
{
	DIR *directory = opendir(PARAMETERS);
	struct dirent *entry;
	int count = 0;

	if (!directory || access(FILES "trace", R_OK))
		ksft_exit_skip("needs root, debugfs and the sysbeauty module\n");
	while ((entry = readdir(directory)) && count < MAX_PARAMS - 1) {
		if (*entry->d_name == '.')
			continue;
		params[count].name = strdup(entry->d_name);
		params[count++].value = get_param(entry->d_name);
	}
	closedir(directory);
	harness = getpid();
	scratch = mkdtemp(text("/dev/shm/sysbeauty.XXXXXX"));
	if (!scratch)
		give_up("/dev/shm", strerror(errno));
	atexit(put_back);
}
