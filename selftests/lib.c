// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

#include "lib.h"

#define MAX_PARAMS	64

pid_t self;

/* From the contract; a parameter that is not here is an empty list. */
static const char *const defaults[][2] = {
	{ "enabled", "Y" }, { "syscalls", "%futex,%perf,%pid,ioctl" }, { "follow", "Y" },
	{ "min_duration_us", "0" }, { "addr_range", "0" }, { "stack", "0" },
	{ "string_size", "0" }, { "show_prefix", "Y" }, { "show_zeros", "Y" }, { "time", "mono" },
	{ "format", "text" }, { "lines", "Y" }, { "buffer_size_kb", "2048" },
	{ "overwrite", "Y" }, { "clear", "0" },
};

/* As we found them, to put back. */
static struct {
	char *name;
	char *value;
} params[MAX_PARAMS];
static pid_t harness;
static char *scratch;
static struct lines seen;

static void fail(const char *why, const char *what)
{
	fprintf(stderr, "# %s: %s\n", why, what);
	abort();
}

long must(long result, const char *call, const char *file, int line)
{
	if (result == -1)
		fail(text("%s:%d: %s", file, line, call), strerror(errno));
	return result;
}

char *text(const char *format, ...)
{
	int error = errno;
	va_list args;
	char *made;

	va_start(args, format);
	MUST(vasprintf(&made, format, args));
	va_end(args);
	errno = error;
	return made;
}

char *failure(int error)
{
	return text("-1 %s %s", strerrorname_np(error), strerror(error));
}

char *outcome(long result)
{
	return result == -1 ? failure(errno) : text("%ld", result);
}

static char *read_all(const char *path, int flags)
{
	size_t size = 8192, len = 0;
	int fd = open(path, flags);
	char *all = malloc(size);
	ssize_t got;

	if (fd < 0)
		fail(path, strerror(errno));
	while ((got = read(fd, all + len, size - len - 1)) > 0) {
		len += got;
		if (len > size / 2)
			all = realloc(all, size *= 4);
	}
	if (got && errno != EAGAIN)
		fail(path, strerror(errno));
	close(fd);
	all[len] = '\0';
	return all;
}

char *read_file(const char *path)
{
	return read_all(path, O_RDONLY);
}

char *drain_pipe(void)
{
	return read_all(FILES "trace_pipe", O_RDONLY | O_NONBLOCK);
}

__u64 now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

void pin_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	MUST(sched_setaffinity(0, sizeof(set), &set));
}

char *scratch_dir(void)
{
	return mkdtemp(text("%s/XXXXXX", scratch));
}

void *untouched(const void *bytes, size_t len)
{
	int fd = MUST(memfd_create("untouched", 0));
	void *memory;

	MUST(write(fd, bytes, len));
	memory = (void *)MUST(mmap(NULL, len, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0));
	close(fd);
	return memory;
}

void *at_page_end(const void *bytes, size_t len)
{
	size_t page = getpagesize(), size = (len + page - 1) / page * page;
	char *memory = (char *)MUST(mmap(NULL, size + page, PROT_READ | PROT_WRITE,
					 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

	MUST(mprotect(memory + size, page, PROT_NONE));
	return memcpy(memory + size - len, bytes, len);
}

pid_t spawn_sleeper(const char *name)
{
	int ready[2];
	pid_t pid;
	char byte;

	MUST(pipe(ready));
	pid = MUST(fork());
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		prctl(PR_SET_NAME, name);
		close(ready[1]);
		for (;;)
			pause();
	}
	close(ready[1]);
	MUST(read(ready[0], &byte, 1));
	close(ready[0]);
	return pid;
}

static void wait_for_sleep(pid_t tid, const char *pattern)
{
	char *path = text("/proc/%d/syscall", tid), *status = text("/proc/%d/status", tid);

	/* A thread that is being woken still shows the call that it was stopped in. */
	while (strstr(read_file(status), "\nState:\tR") || !matches(pattern, read_file(path)))
		usleep(2000);
}

void wait_in_call(pid_t tid, long nr)
{
	wait_for_sleep(tid, text("%ld @@", nr));
}

void wait_on(pid_t tid, const void *address)
{
	wait_for_sleep(tid, text("@@ %p @@", address));
}

void refuse_by_seccomp(int nr, int error)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, nr, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { ARRAY_SIZE(filter), filter };

	MUST(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	MUST(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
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
		fail(text("%s=%s", name, value), strerror(error));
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
		fail("stats lacks", key);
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
	seen.count = 0;
}

/* Milliseconds with three decimals, after any padding. */
static bool take_ms(char **at, double *ms)
{
	char *digits = *at + strspn(*at, " "), *point = digits + strspn(digits, "0123456789");

	if (point == digits || *point != '.' || strspn(point + 1, "0123456789") != 3)
		return false;
	*ms = strtod(digits, at);
	return true;
}

static bool take(char **at, const char *expected)
{
	if (strncmp(*at, expected, strlen(expected)))
		return false;
	*at += strlen(expected);
	return true;
}

static bool parse_line(char *at, struct line *line)
{
	char *slash;
	int end = 0;

	*line = (struct line){ .whole = at, .comm = "", .call = "", .duration_ms = -1 };
	if (*at == 'C')
		return sscanf(at, "CPU:%d [LOST %lu EVENTS]%n", &line->cpu, &line->lost,
			      &end) == 2 && line->lost && end && !at[end];
	if (!take_ms(&at, &line->start_ms) || !take(&at, " ("))
		return false;
	at += strspn(at, " ");
	if (!take(&at, "?): ") && !(take_ms(&at, &line->duration_ms) && take(&at, " ms): ")))
		return false;
	for (slash = strchr(at, '/'); slash; slash = strchr(slash + 1, '/')) {
		line->tid = strtol(slash + 1, &line->call, 10);
		if (line->tid > 0 && take(&line->call, " ")) {
			line->comm = strndup(at, slash - at);
			return true;
		}
	}
	return false;
}

static void append_lines(struct lines *lines, char *all)
{
	size_t most = lines->count + 1;
	char *end;

	for (end = all; (end = strchr(end, '\n')); end++)
		most++;
	lines->at = realloc(lines->at, most * sizeof(*lines->at));
	for (; *all; all = end + 1) {
		end = strchr(all, '\n');
		if (!end)
			fail("a line has no end", all);
		*end = '\0';
		if (*all != '#' && !matches("DEADLOCK@@", all) &&
		    !parse_line(all, &lines->at[lines->count++]))
			fail("a line has the wrong shape", all);
	}
}

struct lines parse_lines(char *all)
{
	struct lines lines = {};

	append_lines(&lines, all);
	return lines;
}

struct lines read_trace(void)
{
	return parse_lines(read_file(FILES "trace"));
}

bool is_preempt_rt(void)
{
	return strstr(read_file("/proc/version"), "PREEMPT_RT");
}

/* On PREEMPT_RT a path may lack its mount point, and a unix socket its peer. */
static bool matches_with_less(const char *pattern, const char *subject)
{
	static int is_rt = -1;
	const char *end = strchr(pattern, '>');
	bool lacks_mount = *pattern == '/' && !strncmp(subject, "...", 3);
	bool lacks_peer = *pattern == ' ' && !strncmp(subject, "]>", 2);

	if (!end || (!lacks_mount && !lacks_peer))
		return false;
	if (is_rt < 0)
		is_rt = is_preempt_rt();
	if (is_rt && lacks_peer)
		return matches(end - 1, subject);
	for (; is_rt && pattern <= end; pattern++)
		if (matches(pattern, subject + 3))
			return true;
	return false;
}

bool matches(const char *pattern, const char *subject)
{
	for (; strncmp(pattern, "@@", 2); pattern++, subject++) {
		if (*pattern != *subject)
			return matches_with_less(pattern, subject);
		if (!*pattern)
			return true;
	}
	do {
		if (matches(pattern + 2, subject))
			return true;
	} while (*subject++);
	return false;
}

size_t count_matches(struct lines lines, pid_t tid, const char *pattern)
{
	size_t count = 0;

	for (size_t i = 0; i < lines.count; i++)
		count += !lines.at[i].lost && (!tid || lines.at[i].tid == tid) &&
			 matches(pattern, lines.at[i].call);
	return count;
}

/* What reading the trace adds to it. */
static bool is_our_own(const struct line *line)
{
	return strstr(line->call, "/sys/kernel/debug/") || strstr(line->call, PARAMETERS) ||
	       (line->duration_ms < 0 && matches("close(@@", line->call));
}

struct line last_call(pid_t tid, const char *pattern)
{
	size_t len = strcspn(pattern, "( ") + 1;
	int error = errno;

	append_lines(&seen, drain_pipe());
	errno = error;
	for (size_t i = seen.count; i--;) {
		struct line line = seen.at[i];

		if ((!tid || line.tid == tid) && !strncmp(line.call, pattern, len) &&
		    !is_our_own(&line)) {
			seen.at[i].call = "";
			return line;
		}
	}
	return (struct line){ .whole = "", .comm = "", .call = "" };
}

const char *expected_if_matching(const char *pattern, const char *subject)
{
	return matches(pattern, subject) ? subject : pattern;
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
		fail("/dev/shm", strerror(errno));
	atexit(put_back);
}
