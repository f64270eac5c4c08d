// SPDX-License-Identifier: GPL-2.0
/* The ring and its readers: order, exact losses, and every way to read. */
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "lib.h"

/* A call that carries a number: the kernel refuses the signal, and the line shows it. */
#define FIRST	1000

static void call(int n)
{
	syscall(SYS_kill, 0, FIRST + n);
}

static void calls(int from, int to)
{
	while (from < to)
		call(from++);
}

static int number_of(const struct line *line)
{
	int n = 0;

	if (sscanf(line->call, "kill(pid: 0, sig: %d)", &n) != 1)
		return -1;
	return strcmp(line->call, text("kill(pid: 0, sig: %d) = %s", n, failure(EINVAL))) ? -1 :
		n - FIRST;
}

/* On one CPU, a loss stands for exactly the calls that are missing there. */
static int first_gap(struct lines lines, int next)
{
	for (size_t i = 0; i < lines.count; i++) {
		if (!lines.at[i].lost && number_of(&lines.at[i]) != next)
			break;
		next += lines.at[i].lost ?: 1;
	}
	return next;
}

static unsigned long lost_in(struct lines lines)
{
	unsigned long lost = 0;

	for (size_t i = 0; i < lines.count; i++)
		lost += lines.at[i].lost;
	return lost;
}

static bool stats_add_up(void)
{
	return get_stat("calls") == get_stat("buffered") + get_stat("consumed") + get_stat("lost") +
				    get_stat("filtered") &&
	       get_stat("lost") == get_stat("overwritten") + get_stat("dropped");
}

static void start(int kb)
{
	pin_to_cpu(0);
	trace_self("kill");
	set_param("buffer_size_kb", "%d", kb);
}

TEST(trace_consumes_nothing_and_the_pipe_everything)
{
	char *trace;

	start(2048);
	calls(0, 100);
	trace = read_file(FILES "trace");
	EXPECT_TRUE(matches("#@@\n# entries-in-buffer/entries-written: 100/100\n@@", trace));
	EXPECT_TRUE(matches("#@@\n# filters:@@ syscalls=kill@@", trace));
	EXPECT_TRUE(matches(text("#@@\n# filters:@@ pids=%d@@", self), trace));
	EXPECT_EQ(100, first_gap(parse_lines(trace), 0));
	EXPECT_EQ(100, first_gap(read_trace(), 0));
	EXPECT_EQ(100, first_gap(parse_lines(drain_pipe()), 0));
	EXPECT_EQ(0, read_trace().count);
	EXPECT_EQ(100, get_stat("consumed"));
	EXPECT_TRUE(stats_add_up());
}

TEST(overwriting_loses_the_oldest)
{
	struct lines lines;
	double since;
	char *trace;

	start(7);
	calls(0, 1000);
	trace = read_file(FILES "trace");
	since = atof(strstr(trace, "complete-since: ") + strlen("complete-since: "));
	lines = parse_lines(trace);
	ASSERT_GT(lines.count, 2);
	EXPECT_EQ(get_stat("overwritten"), lines.at[0].lost);
	EXPECT_EQ(1000, first_gap(lines, 0));
	/* The header rounds up to a microsecond, and a line rounds down. */
	EXPECT_LE((long long)(1000 * (since - lines.at[1].start_ms) + 0.5), 1);
	EXPECT_GT(since, lines.at[1].start_ms - 1000);
	EXPECT_TRUE(stats_add_up());
	EXPECT_EQ(1000, first_gap(parse_lines(drain_pipe()), 0));
	EXPECT_TRUE(stats_add_up());
}

TEST(without_overwrite_it_loses_the_newest)
{
	struct lines lines;

	start(7);
	set_param("overwrite", "N");
	calls(0, 1000);
	lines = read_trace();
	ASSERT_GT(lines.count, 2);
	EXPECT_EQ(get_stat("dropped"), lines.at[lines.count - 1].lost);
	EXPECT_EQ(1000, first_gap(lines, 0));
	EXPECT_EQ(1000, first_gap(parse_lines(drain_pipe()), 0));
	calls(1000, 1010);
	lines = parse_lines(drain_pipe());
	EXPECT_EQ(10, lines.count);
	EXPECT_EQ(1010, first_gap(lines, 1000));
	EXPECT_TRUE(stats_add_up());
}

TEST(a_record_bigger_than_the_ring_is_counted)
{
	start(1);
	set_param("syscalls", "execve");
	syscall(SYS_execve, text("%02000d", 0), NULL, NULL);
	EXPECT_STREQ("CPU:0 [LOST 1 EVENTS]\n", drain_pipe());
}

TEST(resizing_keeps_what_fits)
{
	start(64);
	calls(0, 300);
	set_param("buffer_size_kb", "100");
	calls(300, 400);
	EXPECT_EQ(400, read_trace().count);
	set_param("buffer_size_kb", "5");
	calls(400, 410);
	EXPECT_EQ(410, first_gap(read_trace(), 0));
	EXPECT_GT(get_stat("buffered"), 20);
	EXPECT_TRUE(stats_add_up());
}

TEST(clearing)
{
	start(4);
	calls(0, 100);
	set_param("clear", "1");
	EXPECT_EQ(0, read_trace().count + get_stat("calls") + get_stat("lost"));
	calls(0, 3);
	EXPECT_EQ(3, get_stat("calls"));
	EXPECT_EQ(0, system("echo >" FILES "trace"));
	EXPECT_EQ(0, read_trace().count + get_stat("calls"));
}

/* The caller must not be the opener, who is not traced. */
static pid_t spawn_writer(int count, int cpu)
{
	pid_t child = MUST(fork());

	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		pin_to_cpu(cpu);
		calls(0, count);
		_exit(0);
	}
	return child;
}

static int last_cpu(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN) - 1;
}

TEST(a_writer_outruns_the_reader)
{
	for (int overwrite = 0; overwrite < 2; overwrite++) {
		char *all = calloc(20000, 200), *end = all;
		bool writing = true;
		struct lines lines;
		ssize_t got;
		int fd;

		start(8);
		set_param("overwrite", "%d", overwrite);
		fd = MUST(open(FILES "trace_pipe", O_RDONLY | O_NONBLOCK));
		spawn_writer(20000, last_cpu());
		while ((got = read(fd, end, 700)) > 0 || writing) {
			end += got > 0 ? got : 0;
			writing = writing && !waitpid(-1, NULL, WNOHANG);
		}
		close(fd);
		lines = parse_lines(text("%s%s", all, drain_pipe()));
		EXPECT_EQ(20000, first_gap(lines, 0));
		EXPECT_EQ(get_stat("lost"), lost_in(lines));
		EXPECT_EQ(20000, get_stat("calls"));
		EXPECT_TRUE(stats_add_up());
	}
}

TEST(trace_ends_under_a_busy_writer)
{
	start(64);
	spawn_writer(1 << 30, last_cpu());
	while (!get_stat("lost"))
		usleep(1000);
	for (int round = 0; round < 10; round++) {
		char *trace = read_file(FILES "trace");
		int written = atoi(strchr(strstr(trace, "entries-written: "), '/') + 1);

		EXPECT_EQ(written, first_gap(parse_lines(trace), 0));
	}
}

TEST(a_thread_that_moves_keeps_its_order)
{
	if (!last_cpu())
		SKIP(return, "needs two CPUs");
	start(2048);
	for (int n = 0; n < 500; n++) {
		pin_to_cpu(n % 2);
		call(n);
	}
	EXPECT_EQ(500, first_gap(read_trace(), 0));
	EXPECT_EQ(500, first_gap(parse_lines(drain_pipe()), 0));
}

static void *make_calls(void *unused)
{
	calls(0, 1500);
	return NULL;
}

TEST(preempted_threads_tear_no_record)
{
	int next[8] = {};
	pthread_t threads[8];
	pid_t tids[8] = {};
	struct lines lines;

	trace_self("kill");
	for (int i = 0; i < 8; i++)
		pthread_create(&threads[i], NULL, make_calls, NULL);
	for (int i = 0; i < 8; i++)
		pthread_join(threads[i], NULL);
	lines = read_trace();
	ASSERT_EQ(8 * 1500, lines.count);
	for (size_t i = 0; i < lines.count; i++) {
		int t = 0;

		while (tids[t] && tids[t] != lines.at[i].tid)
			ASSERT_LT(++t, 8);
		tids[t] = lines.at[i].tid;
		ASSERT_EQ(next[t]++, number_of(&lines.at[i]));
	}
}

TEST(any_read_size_loses_nothing)
{
	static const int sizes[] = { 1, 7, 100, 4096 };
	static const char *const files[] = { FILES "trace", FILES "trace_pipe" };

	start(2048);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(sizes); i++) {
		char *all = calloc(100, 200), *end = all;
		ssize_t got;
		int fd;

		if (i % 2 == 0)
			calls(0, 60);
		fd = MUST(open(files[i % 2], O_RDONLY | O_NONBLOCK));
		while ((got = read(fd, end, sizes[i / 2])) > 0)
			end += got;
		close(fd);
		EXPECT_EQ(60, first_gap(parse_lines(all), 0));
	}
}

TEST(trace_can_be_rewound)
{
	static char first[8192], again[8192];
	int fd;

	start(2048);
	calls(0, 20);
	fd = MUST(open(FILES "trace", O_RDONLY));
	while (read(fd, first + strlen(first), 1000) > 0)
		;
	MUST(lseek(fd, 500, SEEK_SET));
	while (read(fd, again + strlen(again), 1000) > 0)
		;
	EXPECT_STREQ(first + 500, again);
}

TEST(a_half_read_line_goes_to_the_next_reader)
{
	char part[10];
	int fd;

	start(2048);
	calls(0, 2);
	fd = MUST(open(FILES "trace_pipe", O_RDONLY));
	EXPECT_EQ(-1, syscall(SYS_read, fd, BAD_ADDRESS, 10));
	EXPECT_EQ(sizeof(part), read(fd, part, sizeof(part)));
	close(fd);
	EXPECT_EQ(2, first_gap(parse_lines(drain_pipe()), 0));
}

static void on_alarm(int sig)
{
}

TEST(the_pipe_blocks_polls_and_has_one_reader)
{
	struct sigaction action = { .sa_handler = on_alarm };
	struct pollfd ready = { .events = POLLIN };
	char line[200];

	start(2048);
	ready.fd = MUST(open(FILES "trace_pipe", O_RDONLY));
	EXPECT_EQ(-1, open(FILES "trace_pipe", O_RDONLY));
	EXPECT_EQ(EBUSY, errno);
	call(0);
	EXPECT_EQ(0, poll(&ready, 1, 100));

	sigaction(SIGALRM, &action, NULL);
	ualarm(50000, 50000);
	EXPECT_EQ(-1, read(ready.fd, line, sizeof(line)));
	EXPECT_EQ(EINTR, errno);
	ualarm(0, 0);

	spawn_writer(1, 0);
	EXPECT_EQ(1, poll(&ready, 1, -1));
	EXPECT_GT(read(ready.fd, line, sizeof(line)), 0);
	spawn_writer(1, 0);
	EXPECT_GT(read(ready.fd, line, sizeof(line)), 0);
	fcntl(ready.fd, F_SETFL, O_NONBLOCK);
	EXPECT_EQ(-1, read(ready.fd, line, sizeof(line)));
	EXPECT_EQ(EAGAIN, errno);
}

TEST(overwritten_is_what_the_pipe_reports_lost)
{
	unsigned long reported = 0;

	start(7);
	for (int round = 0; round < 3; round++) {
		calls(0, 500);
		reported += lost_in(parse_lines(drain_pipe()));
	}
	EXPECT_LT(0, reported);
	EXPECT_EQ(reported, get_stat("overwritten"));
	EXPECT_EQ(3 * 500 - reported, get_stat("consumed"));
}

TEST_HARNESS_MAIN
