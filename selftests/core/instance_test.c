// SPDX-License-Identifier: GPL-2.0
/* Private instances, through /dev/sysbeauty. */
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "../../module/debugfs/control.h"
#include "../../module/shared/stream.h"
#include "kselftest_harness.h"
#include "threads.h"

/* From docs/instances.md. */
#define PRIVATE_MAX	15

/* Returns 0 or the errno. */
static int try_set(int instance, const char *assignment)
{
	return write(instance, assignment, strlen(assignment)) < 0 ? errno : 0;
}

static char *read_all(int fd)
{
	size_t size = 1 << 20, len = 0;
	char *all = calloc(1, size);
	ssize_t got;

	while ((got = MUST(read(fd, all + len, size - 1 - len))))
		len += got;
	return all;
}

/* @settings has spaces between them. */
static void set(int instance, const char *settings)
{
	char *rest = strdup(settings), *one;

	while ((one = strsep(&rest, " ")))
		if (try_set(instance, one))
			give_up(one, read_all(instance));
}

static int open_instance(void)
{
	return MUST(open(SYSBEAUTY_DEVICE, O_RDWR));
}

/* An enabled instance that traces this process. */
static int start(const char *settings)
{
	int instance = open_instance();

	set(instance, text("buffer_size_kb=64 pids=%d %s enabled=Y", self, settings));
	return instance;
}

static char *show(int instance, const char *name)
{
	int fd = MUST(ioctl(instance, SYSBEAUTY_OPEN, name));
	char *all = read_all(fd);

	close(fd);
	return all;
}

static size_t count_in(int instance, const char *name, pid_t tid, const char *pattern)
{
	return count_matches(parse_lines(show(instance, name)), tid, pattern);
}

static long stat_in(int instance, const char *key)
{
	char *stats = text("\n%s", show(instance, "stats"));

	return atol(strchr(strstr(stats, text("\n%s: ", key)), ' '));
}

/* As just after modprobe sysbeauty enabled=N. */
static void rest_the_default(void)
{
	trace_self("getsid");
	set_param("enabled", "N");
	set_param("clear", "1");
}

TEST(each_has_its_own_filter_ring_and_counters)
{
	static const struct {
		const char *name;
		int nr;
	} calls[] = {
		{ "getuid", SYS_getuid }, { "getgid", SYS_getgid }, { "geteuid", SYS_geteuid },
		{ "getegid", SYS_getegid }, { "getppid", SYS_getppid }, { "gettid", SYS_gettid },
		{ "sched_yield", SYS_sched_yield }, { "munlockall", SYS_munlockall },
	};
	int instances[ARRAY_SIZE(calls)], i, n;

	trace_self("getsid");
	for (i = 0; i < ARRAY_SIZE(calls); i++)
		instances[i] = start(text("syscalls=%s,getpgid", calls[i].name));
	for (i = 0; i < ARRAY_SIZE(calls); i++)
		for (n = 0; n <= i; n++)
			syscall(calls[i].nr);
	getpgid(0);
	getsid(0);

	set(instances[0], "clear=1");
	EXPECT_EQ(0, stat_in(instances[0], "calls"));
	for (i = 1; i < ARRAY_SIZE(calls); i++) {
		EXPECT_EQ(i + 1, count_in(instances[i], "trace", self,
					  text("%s()@@", calls[i].name)));
		EXPECT_EQ(1, count_in(instances[i], "trace", self, "getpgid(@@"));
		EXPECT_EQ(i + 2, stat_in(instances[i], "calls"));
		EXPECT_EQ(1, occurrences(show(instances[i], "summary"), calls[i].name));
		EXPECT_EQ(0, occurrences(show(instances[i], "summary"), calls[i - 1].name));
	}
	EXPECT_EQ(1, get_stat("calls"));
	EXPECT_LINE(self, "getsid(@@");
}

TEST(none_shows_what_only_another_asked_for)
{
	int plain, few, many, callers, ends[2];

	trace_self("write");
	MUST(pipe(ends));
	plain = start("syscalls=write");
	few = start("syscalls=write string_size=4");
	many = start("syscalls=write string_size=64");
	callers = start("syscalls=write stack=2");
	MUST(write(ends[1], "top secret", 10));

	EXPECT_EQ(1, count_in(many, "trace", self, "write(@@\"top secret\", count: 10) = 10"));
	EXPECT_EQ(1, count_in(few, "trace", self, "write(@@\"top \"..., count: 10) = 10"));
	EXPECT_EQ(1, count_in(callers, "trace", self,
			      "write(@@pipe@@0x@@, count: 10) = 10 [at @@]"));
	EXPECT_EQ(1, count_in(plain, "trace", self, "write(@@pipe@@0x@@, count: 10) = 10"));
	EXPECT_EQ(0, occurrences(show(plain, "trace"), "\"top"));
	EXPECT_EQ(0, occurrences(show(callers, "trace"), "\"top"));
	EXPECT_EQ(0, occurrences(show(many, "trace"), "[at "));
	EXPECT_EQ(0, occurrences(read_file(FILES "trace"), "\"top"));
	EXPECT_EQ(0, occurrences(read_file(FILES "trace"), "[at "));
}

static void write_a_secret(void *fd)
{
	MUST(write((long)fd, "top secret", 10));
}

TEST(nor_in_a_call_that_has_not_returned)
{
	static const char filling[4096];
	struct thread *writer;
	int plain, rich, ends[2];

	trace_self("getsid");
	MUST(pipe2(ends, O_NONBLOCK));
	while (write(ends[1], filling, sizeof(filling)) > 0)
		;
	MUST(fcntl(ends[1], F_SETFL, 0));
	plain = start("syscalls=write");
	rich = start("syscalls=write string_size=64 stack=2");
	writer = start_thread("writer", write_a_secret, (void *)(long)ends[1]);
	wait_in_call(writer->tid, SYS_write);

	EXPECT_EQ(1, count_in(rich, "blocked", writer->tid, "write(@@\"top secret\"@@[at @@"));
	EXPECT_EQ(1, count_in(plain, "blocked", writer->tid, "write(@@"));
	EXPECT_EQ(0, occurrences(show(plain, "blocked"), "\"top"));
	EXPECT_EQ(0, occurrences(show(plain, "blocked"), "[at "));
}

TEST(each_judges_a_shared_call_for_itself)
{
	int failures, on_null, on_zero, counting, elsewhere;

	trace_self("getsid");
	failures = start("syscalls=faccessat errors=any");
	on_null = start("syscalls=faccessat paths=/dev/null");
	on_zero = start("syscalls=faccessat paths=/dev/zero");
	counting = start("syscalls=faccessat lines=N");
	elsewhere = start("syscalls=faccessat symbols=no_such_function");
	syscall(SYS_faccessat, AT_FDCWD, "/dev/null", F_OK);
	syscall(SYS_faccessat, AT_FDCWD, "/dev/zero", X_OK);

	EXPECT_EQ(1, parse_lines(show(failures, "trace")).count);
	EXPECT_EQ(1, count_in(failures, "trace", self, text("@@/dev/zero@@%s", failure(EACCES))));
	EXPECT_EQ(1, parse_lines(show(on_null, "trace")).count);
	EXPECT_EQ(1, count_in(on_null, "trace", self, "@@/dev/null@@"));
	EXPECT_EQ(1, parse_lines(show(on_zero, "trace")).count);
	EXPECT_EQ(1, count_in(on_zero, "trace", self, "@@/dev/zero@@"));
	EXPECT_EQ(0, parse_lines(show(counting, "trace")).count);
	EXPECT_TRUE(matches("@@faccessat @@ 2 @@", show(counting, "summary")));
	EXPECT_EQ(0, parse_lines(show(elsewhere, "trace")).count);
}

TEST(a_waiter_and_its_waker_in_two_instances)
{
	int waits, wakes, word = 0;
	struct thread *waiter;

	trace_self("getsid");
	waits = start("syscalls=futex ops=FUTEX_WAIT");
	wakes = start("syscalls=futex ops=FUTEX_WAKE");
	waiter = start_waiter("waiter", wait_for_zero, &word);
	EXPECT_EQ(1, futex(&word, FUTEX_WAKE, 1, NULL, NULL, 0));
	join(waiter);

	EXPECT_EQ(1, count_in(waits, "trace", waiter->tid, text("@@[woken by test/%d]", self)));
	EXPECT_EQ(1, count_in(wakes, "trace", self, text("@@[woke waiter/%d]", waiter->tid)));
	EXPECT_EQ(1, occurrences(show(waits, "locks"), text("%p", &word)));
	EXPECT_EQ(0, occurrences(read_file(FILES "locks"), text("%p", &word)));
}

TEST(a_newcomer_does_not_shorten_an_old_wait)
{
	struct thread *waiter;
	int patient, word = 0;

	trace_self("getsid");
	waiter = start_waiter("waiter", wait_for_zero, &word);
	patient = start("syscalls=futex ops=FUTEX_WAIT min_duration_us=2000000");
	usleep(2100000);
	start("syscalls=futex");
	futex(&word, FUTEX_WAKE, 1, NULL, NULL, 0);
	join(waiter);
	EXPECT_EQ(1, count_in(patient, "trace", waiter->tid, "futex(@@"));
}

TEST(a_long_list_does_not_turn_anothers_filter_off)
{
	char *globs = "";
	int other;

	for (int i = 0; i < 300; i++)
		globs = text("%s*a%d*,", globs, i);
	trace_self("getsid");
	start(text("syscalls=getpgid comms=%s", globs));
	other = start("syscalls=getpgid comms=nginx");
	getpgid(0);
	EXPECT_EQ(0, stat_in(other, "calls"));
}

TEST(a_share_that_is_cut_keeps_its_doubt)
{
	char *argv[129] = {}, *path = memset(calloc(1, 4000), 'a', 3999);
	int instances[PRIVATE_MAX], cut = 0;

	for (int i = 0; i < 128; i++)
		argv[i] = text("%030d", i);
	trace_self("getsid");
	for (int i = 0; i < PRIVATE_MAX; i++)
		instances[i] = start(text("syscalls=execve paths=*%.60sb*", path));
	execve(path, argv, NULL);
	for (int i = 0; i < PRIVATE_MAX; i++) {
		char *lines = show(instances[i], "trace");

		EXPECT_EQ(occurrences(lines, "execve("), occurrences(lines, "[not sure to match"));
		cut += occurrences(lines, "[arguments cut]");
	}
	EXPECT_LT(0, cut);
}

static void nap(void *unused)
{
	for (;;)
		usleep(1000);
}

TEST(filters_hold_while_an_instance_stops)
{
	int failures;

	trace_self("getsid");
	failures = start("syscalls=clock_nanosleep errors=any");
	for (int i = 0; i < 4; i++)
		start_thread("napper", nap, NULL);
	for (int i = 0; i < 10; i++)
		set(failures, "enabled=N enabled=Y");
	EXPECT_EQ(0, stat_in(failures, "calls"));
}

TEST(a_refusal_has_its_reason_and_changes_nothing)
{
	static const char *const bad[][2] = {
		{ "syscalls=kill,opne", "opne" }, { "stack=99", "99" }, { "format=xml", "xml" },
		{ "colour=red", "colour" }, { "pids=me", "me" }, { "stack", "stack" },
	};
	int instance, log = MUST(open("/dev/kmsg", O_RDONLY | O_NONBLOCK));
	char *before, *reason, logged[1024];

	trace_self("getsid");
	instance = start("syscalls=getpgid");
	before = show(instance, "parameters");
	EXPECT_EQ(1, occurrences(before, "syscalls=getpgid\n"));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		lseek(log, 0, SEEK_END);
		EXPECT_EQ(EINVAL, try_set(instance, bad[i][0]));
		reason = read_all(instance);
		EXPECT_NE(0, occurrences(reason, bad[i][1]))
			TH_LOG("%s is refused with: %s", bad[i][0], reason);
		logged[MUST(read(log, logged, sizeof(logged) - 1))] = '\0';
		EXPECT_EQ(1, occurrences(logged, reason));
	}
	EXPECT_EQ(-1, write(instance, "stack=1\0002", 9));
	EXPECT_EQ(E2BIG, try_set(instance, text("comms=%0*d", 20000, 0)));
	EXPECT_STREQ(before, show(instance, "parameters"));
	EXPECT_EQ(-1, ioctl(instance, SYSBEAUTY_OPEN, "tarce"));
	EXPECT_EQ(ENOENT, errno);
}

TEST(it_is_for_root_alone)
{
	char *node = text("/dev/sysbeauty.%d", getpid());
	struct stat device;
	int status;

	MUST(stat(SYSBEAUTY_DEVICE, &device));
	EXPECT_EQ(S_IFCHR | 0600, device.st_mode);
	MUST(mknod(node, S_IFCHR, device.st_rdev));
	MUST(chmod(node, 0666));
	if (!MUST(fork())) {
		MUST(setuid(65534));
		_exit(open(node, O_RDWR) < 0 ? errno : 0);
	}
	wait(&status);
	unlink(node);
	EXPECT_EQ(EPERM, WEXITSTATUS(status));
}

TEST(the_limit_and_a_killed_owner)
{
	unsigned long long bytes;
	pid_t owner;

	rest_the_default();
	bytes = get_stat("other_bytes");
	owner = MUST(fork());
	if (!owner) {
		for (int i = 0; i < PRIVATE_MAX; i++)
			start("syscalls=all");
		raise(SIGSTOP);
	}
	MUST(waitpid(owner, NULL, WUNTRACED));
	EXPECT_EQ(-1, open(SYSBEAUTY_DEVICE, O_RDWR));
	EXPECT_EQ(EUSERS, errno);
	EXPECT_LT(0, get_stat("threads"));

	kill(owner, SIGKILL);
	MUST(waitpid(owner, NULL, 0));
	EXPECT_EQ(0, get_stat("threads"));
	EXPECT_EQ(bytes, get_stat("other_bytes"));
	EXPECT_STREQ("0\n", read_file("/sys/module/sysbeauty/refcnt"));
	for (int i = 0; i < PRIVATE_MAX; i++)
		open_instance();
}

TEST(a_reader_gets_the_rest_and_then_the_end)
{
	int instance, reader;

	trace_self("getsid");
	instance = start("syscalls=getpgid");
	getpgid(0);
	getpgid(0);
	reader = MUST(ioctl(instance, SYSBEAUTY_OPEN, "trace_pipe"));
	EXPECT_EQ(-1, ioctl(instance, SYSBEAUTY_OPEN, "trace_pipe"));
	EXPECT_EQ(EBUSY, errno);
	close(instance);
	EXPECT_EQ(2, count_matches(parse_lines(read_all(reader)), self, "getpgid(@@"));
}

TEST(ids_are_those_of_the_owners_pid_namespace)
{
	int instance, status;
	pid_t init;

	trace_self("getsid");
	instance = open_instance();
	init = MUST(syscall(SYS_clone, CLONE_NEWPID | SIGCHLD, 0, 0, 0, 0));
	if (!init) {
		set(instance, "syscalls=getpgid pids=1 tids=1 enabled=Y");
		getpgid(0);
		_exit(try_set(instance, "pids=2"));
	}
	MUST(waitpid(init, &status, 0));
	getpgid(0);

	EXPECT_EQ(EINVAL, WEXITSTATUS(status));
	EXPECT_EQ(1, occurrences(read_all(instance), "no such process"));
	EXPECT_EQ(1, stat_in(instance, "calls"));
	EXPECT_EQ(1, count_in(instance, "trace", init, "getpgid(@@"));
	EXPECT_EQ(1, occurrences(show(instance, "parameters"), text("pids=%d\n", init)));
}

static int open_stream(int instance, const char *name, unsigned int flags)
{
	struct sysbeauty_stream_request request = { .flags = flags };

	snprintf(request.name, sizeof(request.name), "%s", name);
	return ioctl(instance, SYSBEAUTY_OPEN_STREAM, &request);
}

/* There are more names than ids, so the stream has to use its ids again. */
TEST(a_stream_defines_each_thread_before_it_is_used)
{
	enum { CALLS = 10000 };
	static char comms[1 << 16][16], body[1 << 16];
	struct sysbeauty_part part;
	int instance, seen = 0;
	FILE *stream;

	trace_self("getsid");
	instance = start("syscalls=getpgid buffer_size_kb=4096");
	for (int i = 0; i < CALLS; i++) {
		prctl(PR_SET_NAME, text("n%d", i));
		syscall(SYS_getpgid, -1L - i);
	}
	stream = fdopen(MUST(open_stream(instance, "trace", SYSBEAUTY_WITH_TEXT)), "r");
	/* Reads of this size end within messages. */
	setvbuf(stream, malloc(1000), _IOFBF, 1000);
	while (fread(&part, sizeof(part), 1, stream)) {
		const struct sysbeauty_definition *definition = (void *)body;
		const struct sysbeauty_event *event = (void *)body;

		ASSERT_EQ(1, fread(body, part.size - sizeof(part), 1, stream));
		if (part.type == SYSBEAUTY_THREAD)
			snprintf(comms[definition->id], 16, "%.15s", body + part.struct_size);
		if (part.type != SYSBEAUTY_CALL)
			continue;
		ASSERT_STREQ(text("n%d", seen), comms[event->thread]);
		ASSERT_EQ(-1L - seen, event->registers[0]);
		ASSERT_EQ(-ESRCH, event->result);
		seen++;
	}
	EXPECT_EQ(CALLS, seen);
}

TEST(a_small_read_of_a_stream_consumes_what_it_returns)
{
	int instance, stream, calls = 0;
	struct sysbeauty_part part;
	char bytes[1000];
	long len;

	trace_self("getsid");
	instance = start("syscalls=getpgid");
	for (int i = 0; i < 100; i++)
		getpgid(0);
	stream = MUST(open_stream(instance, "trace_pipe", 0));
	len = MUST(read(stream, bytes, sizeof(bytes)));
	close(stream);
	for (long at = 0; at < len; at += part.size) {
		memcpy(&part, bytes + at, sizeof(part));
		calls += part.type == SYSBEAUTY_CALL;
	}
	EXPECT_LT(0, calls);
	EXPECT_EQ(100 - calls, count_in(instance, "trace", self, "getpgid(@@"));
}

TEST(a_stream_is_refused_for_a_table_or_an_unknown_flag)
{
	int instance = open_instance();

	EXPECT_EQ(-1, open_stream(instance, "stats", 0));
	EXPECT_EQ(ENOENT, errno);
	EXPECT_EQ(-1, open_stream(instance, "trace", 1U << 31));
	EXPECT_EQ(EINVAL, errno);
}

TEST_HARNESS_MAIN
