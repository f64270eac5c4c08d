// SPDX-License-Identifier: GPL-2.0
/* The summary and locks files. */
#include <sys/ioctl.h>

#include "kselftest_harness.h"
#include "threads.h"

struct row {
	unsigned long calls, errors;
	double total, avg, p50, p99, max;
};

struct lock {
	int pid;
	unsigned long waits, timeouts;
	double total, max;
	char waker[64];
};

static __u32 gate, idle;

static struct row row_of(const char *name)
{
	char *at = strstr(read_file(FILES "summary"), text("\n%s ", name));
	struct row row = {};

	if (at && sscanf(at, "%*s %lu %lu %lf %lf %lf %lf %lf", &row.calls, &row.errors, &row.total,
			 &row.avg, &row.p50, &row.p99, &row.max) < 3)
		abort();
	return row;
}

static struct lock lock_of(const char *address)
{
	char *all = read_file(FILES "locks"), *at = strstr(all, text(" %s ", address));
	struct lock lock = {};

	if (at && sscanf(memrchr(all, '\n', at - all), "%d %*s %lu %lu %lf %lf %63s", &lock.pid,
			 &lock.waits, &lock.timeouts, &lock.total, &lock.max, lock.waker) != 6)
		abort();
	return lock;
}

static char *heading(const char *path)
{
	char *line = strtok(read_file(path), "\n"), *words = "";

	for (char *word = strtok(line, " "); word; word = strtok(NULL, " "))
		words = text("%s%s ", words, word);
	return words;
}

static void time_out(__u32 *word, long ns)
{
	struct timespec brief = { 0, ns };

	futex(word, FUTEX_WAIT, 0, &brief, NULL, 0);
}

TEST(columns)
{
	trace_self("futex");
	EXPECT_STREQ("name calls errors total_ms avg_ms p50_ms p99_ms max_ms ",
		     heading(FILES "summary"));
	EXPECT_STREQ("pid address waits timeouts total_ms max_ms waker ", heading(FILES "locks"));
}

TEST(exact_when_the_ring_overflows)
{
	int unread;

	trace_self("futex,ioctl,getppid");
	set_param("buffer_size_kb", "4");
	for (int i = 0; i < 1000; i++) {
		pin_to_cpu(i % 2 % sysconf(_SC_NPROCESSORS_ONLN));
		getppid();
		futex(&gate, FUTEX_WAKE, 1, NULL, NULL, 0);
		futex(&gate, FUTEX_WAIT_PRIVATE, 1, NULL, NULL, 0);
		ioctl(-1, i % 4 ? FIONREAD : _IO(0xf3, 0x7e), &unread);
	}
	EXPECT_LT(0, get_stat("lost"));
	EXPECT_EQ(1000, row_of("getppid").calls);
	EXPECT_EQ(2000, row_of("futex").calls);
	EXPECT_EQ(1000, row_of("futex").errors);
	EXPECT_EQ(0, row_of("futex:FUTEX_WAKE").errors);
	EXPECT_EQ(1000, row_of("futex:FUTEX_WAIT").errors);
	EXPECT_EQ(1000, row_of("ioctl").calls);
	EXPECT_EQ(750, row_of("ioctl:FIONREAD").calls);
	set_param("clear", "1");
	EXPECT_EQ(0, row_of("futex").calls);
}

static int by_duration(const void *a, const void *b)
{
	const struct line *left = a, *right = b;

	return (left->duration_ms > right->duration_ms) - (left->duration_ms < right->duration_ms);
}

static bool within_a_tenth(double value, double exact)
{
	return value > 0.9 * exact && value < 1.1 * exact;
}

TEST(times_agree_with_the_lines)
{
	struct lines lines;
	double total = 0;
	struct row row;

	trace_self("futex,getppid");
	for (int i = 0; i < 200; i++)
		time_out(&gate, i < 150 ? 1000000 : i * 50000);
	lines = read_trace();
	getppid();
	ASSERT_EQ(200, lines.count);
	qsort(lines.at, lines.count, sizeof(*lines.at), by_duration);
	for (int i = 0; i < 200; i++)
		total += lines.at[i].duration_ms;
	row = row_of("futex");
	EXPECT_TRUE(row.total >= total - 0.001 && row.total <= total + 0.2);
	EXPECT_TRUE(row.avg > row.total / 200 - 0.002 && row.avg < row.total / 200 + 0.002);
	EXPECT_TRUE(row.max == lines.at[199].duration_ms);
	EXPECT_TRUE(within_a_tenth(row.p50, lines.at[99].duration_ms));
	EXPECT_TRUE(within_a_tenth(row.p99, lines.at[197].duration_ms));
	EXPECT_TRUE(matches("@@\nfutex @@\ngetppid @@", read_file(FILES "summary")));
}

TEST(filters_apply_and_lines_can_be_off)
{
	trace_self("futex");
	set_param("lines", "N");
	set_param("errors", "ETIMEDOUT");
	time_out(&gate, 1000000);
	futex(&gate, FUTEX_WAKE, 1, NULL, NULL, 0);
	EXPECT_EQ(1, row_of("futex").calls);
	EXPECT_EQ(1, lock_of(text("%p<gate>", &gate)).timeouts);
	EXPECT_EQ(0, read_trace().count);
	EXPECT_EQ(0, get_stat("calls"));
}

static void wake_one(void *word)
{
	futex(word, FUTEX_WAKE, 1, NULL, NULL, 0);
}

TEST(waits_time_outs_and_the_most_frequent_waker)
{
	struct lock lock;

	trace_self("futex");
	set_param("buffer_size_kb", "1");
	for (int i = 0; i < 24; i++) {
		struct thread *waiter = start_waiter("worker", wait_for_zero, &gate);

		if (i % 2)
			join(start_thread("rare", wake_one, &gate));
		else
			wake_one(&gate);
		join(waiter);
	}
	time_out(&gate, 300000000);
	time_out(&idle, 1000);
	futex(&gate, FUTEX_WAIT, 1, NULL, NULL, 0);

	lock = lock_of(text("%p<gate>", &gate));
	EXPECT_EQ(self, lock.pid);
	EXPECT_EQ(25, lock.waits);
	EXPECT_EQ(1, lock.timeouts);
	EXPECT_TRUE(lock.max >= 300 && lock.total > lock.max);
	EXPECT_STREQ(text("test/%d", self), lock.waker);
	EXPECT_STREQ("-", lock_of(text("%p<idle>", &idle)).waker);
	EXPECT_TRUE(matches("@@<gate>@@<idle>@@", read_file(FILES "locks")));
	set_param("clear", "1");
	EXPECT_EQ(0, lock_of(text("%p<gate>", &gate)).waits);
}

static pthread_mutex_t convoy = PTHREAD_MUTEX_INITIALIZER;

static void pass_through(void *mutex)
{
	pthread_mutex_lock(mutex);
	pthread_mutex_unlock(mutex);
}

TEST(the_holder_is_who_kept_a_convoy_waiting)
{
	trace_self("futex");
	for (int round = 0; round < 3; round++) {
		struct thread *queue[4];

		pthread_mutex_lock(&convoy);
		for (int i = 0; i < 4; i++)
			queue[i] = start_waiter("queued", pass_through, &convoy);
		usleep(80000);
		pthread_mutex_unlock(&convoy);
		for (int i = 0; i < 4; i++)
			join(queue[i]);
	}
	set_param("format", "json");
	EXPECT_TRUE(matches(text("@@<convoy>\",\"waits\":12,@@,\"holder\":\"test/%d\"}\n@@", self),
			    read_file(FILES "locks")));
}

/* All five wait a second for one unlock. Another thread then lets four of them go at once. */
TEST(each_stretch_is_charged_to_the_unlock_that_ends_it)
{
	struct thread *queue[5], *slow;

	trace_self("futex");
	for (int i = 0; i < 5; i++)
		queue[i] = start_waiter("queued", wait_for_zero, &gate);
	sleep(1);
	slow = start_thread("slow", wake_one, &gate);
	join(queue[0]);
	for (int i = 1; i < 5; i++) {
		wake_one(&gate);
		join(queue[i]);
	}
	set_param("format", "json");
	EXPECT_TRUE(matches(text("@@<gate>\"@@\"waker\":\"test/%d\",\"holder\":\"slow/%d\"}\n@@",
				 self, slow->tid), read_file(FILES "locks")));
}

TEST(waits_that_still_go_on_have_rows)
{
	struct thread *waiters[2];
	__u64 before;
	struct lock lock;

	trace_self("futex");
	set_param("lines", "N");
	before = now_ns();
	for (int i = 0; i < 2; i++)
		waiters[i] = start_waiter("worker", wait_for_zero, &gate);
	usleep(200000);
	lock = lock_of(text("%p<gate>", &gate));
	EXPECT_EQ(2, lock.waits);
	EXPECT_TRUE(lock.max >= 200 && lock.total >= 400 && lock.max <= (now_ns() - before) / 1e6);

	/* They count once, and only where the filters pass them. */
	wake_one(&gate);
	join(waiters[0]);
	EXPECT_EQ(2, lock_of(text("%p<gate>", &gate)).waits);
	set_param("symbols", "idle");
	EXPECT_EQ(1, lock_of(text("%p<gate>", &gate)).waits);
	set_param("symbols", "gate");
	EXPECT_EQ(2, lock_of(text("%p<gate>", &gate)).waits);
}

TEST(a_wait_from_before_tracing_counts_from_then)
{
	struct thread *waiter;
	__u64 before;

	trace_self("getsid");
	waiter = start_waiter("worker", wait_for_zero, &gate);
	usleep(300000);
	EXPECT_EQ(0, lock_of(text("%p<gate>", &gate)).waits);
	before = now_ns();
	set_param("syscalls", "futex");
	usleep(200000);
	for (int ended = 0; ended < 2; ended++) {
		struct lock lock = lock_of(text("%p<gate>", &gate));

		EXPECT_EQ(1, lock.waits);
		EXPECT_TRUE(lock.total >= 200 && lock.total <= (now_ns() - before) / 1e6);
		EXPECT_TRUE(!!strstr(read_file(FILES "locks"), "\n# 1 waits began before tracing"));
		wake_one(&gate);
		if (!ended)
			join(waiter);
	}
}

TEST(what_does_not_fit_is_counted)
{
	const int count = 5000;
	__u32 *words = calloc(count, sizeof(*words));
	unsigned long rows = 0, memory;
	char *all;

	trace_self("futex");
	set_param("lines", "N");
	memory = get_stat("other_bytes");
	for (int i = 0; i < count; i++)
		time_out(&words[i], 0);
	EXPECT_GE(memory, get_stat("other_bytes"));
	all = read_file(FILES "locks");
	for (char *at = all; (at = strstr(at, " 0x")); at++)
		rows++;
	EXPECT_LT(0, get_stat("locks_unlisted"));
	EXPECT_EQ(count, rows + get_stat("locks_unlisted"));
	EXPECT_TRUE(!!strstr(all, text("\n# %lu waits did not fit\n", count - rows)));
}

TEST_HARNESS_MAIN
