// SPDX-License-Identifier: GPL-2.0
/* The blocked file. Every thread here falls asleep while the module is disabled. */
#include <sched.h>
#include <semaphore.h>
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "threads.h"

#define EXPECT_BLOCKED(...)	EXPECT_LINE_IN("blocked", __VA_ARGS__)

static pthread_mutex_t lock_a, lock_b, lock_c;

static void start(void)
{
	trace_self("all");
	set_param("enabled", "N");
}

static void make_mutex(pthread_mutex_t *mutex, int type, int protocol, int robust)
{
	pthread_mutexattr_t attr;

	pthread_mutexattr_init(&attr);
	pthread_mutexattr_settype(&attr, type);
	pthread_mutexattr_setprotocol(&attr, protocol);
	pthread_mutexattr_setrobust(&attr, robust);
	pthread_mutex_init(mutex, &attr);
}

static const char *deadlocks(void)
{
	return strstr(read_file(FILES "blocked"), "DEADLOCK") ?: "";
}

static void read_a_byte(void *fd)
{
	char byte;

	MUST(read((long)fd, &byte, 1));
}

static void open_for_reading(void *path)
{
	MUST(open(path, O_RDONLY));
}

static long switches_of(pid_t tid)
{
	return atol(strchr(strstr(read_file(text("/proc/%d/status", tid)), "voluntary"), ':') + 1);
}

TEST(any_call_with_its_arguments_and_no_thread_is_woken)
{
	char *fifo = text("%s/fifo", scratch_dir());
	struct thread *reader, *opener;
	struct stat about;
	long switches;
	int fds[2];

	start();
	MUST(pipe(fds));
	MUST(fstat(fds[0], &about));
	MUST(mkfifo(fifo, 0600));
	reader = start_thread("reader", read_a_byte, (void *)(long)fds[0]);
	opener = start_thread("opener", open_for_reading, fifo);
	wait_in_call(reader->tid, SYS_read);
	wait_on(opener->tid, fifo);
	switches = switches_of(reader->tid);
	EXPECT_BLOCKED(reader->tid, "read(fd: %d<pipe:[%lu]>, buf: 0x@@, count: 1) ...@@", fds[0],
		       (unsigned long)about.st_ino);
	EXPECT_BLOCKED(opener->tid, "openat(dfd: AT_FDCWD, filename: \"%s\", flags: O_RDONLY@@",
		       fifo);
	EXPECT_EQ(2, parse_lines(read_file(FILES "blocked")).count);
	EXPECT_GT(0, parse_lines(read_file(FILES "blocked")).at[0].duration_ms);
	EXPECT_EQ(switches, switches_of(reader->tid));

	set_param("comms", "opener");
	set_param("syscalls", "kill");
	EXPECT_EQ(1, parse_lines(read_file(FILES "blocked")).count);
}

TEST(a_traced_call_has_its_age)
{
	struct thread *waiter;
	__u64 before = now_ns();
	struct line line;
	__u32 word = 0;

	trace_self("futex");
	waiter = start_waiter("worker", wait_for_zero, &word);
	usleep(50000);
	line = parse_lines(read_file(FILES "blocked")).at[0];
	EXPECT_EQ(waiter->tid, line.tid);
	EXPECT_LE(50, line.duration_ms);
	EXPECT_GE((now_ns() - before) / 1e6, line.duration_ms);
}

TEST(owners_of_each_kind_of_mutex)
{
	static const int kinds[][3] = {
		{ PTHREAD_MUTEX_NORMAL }, { PTHREAD_MUTEX_RECURSIVE }, { PTHREAD_MUTEX_ERRORCHECK },
		{ PTHREAD_MUTEX_ADAPTIVE_NP }, { 0, 0, PTHREAD_MUTEX_ROBUST },
		{ 0, PTHREAD_PRIO_INHERIT }, { 0, PTHREAD_PRIO_INHERIT, PTHREAD_MUTEX_ROBUST },
	};

	start();
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		pthread_mutex_t *mutex = malloc(sizeof(*mutex));
		struct thread *waiter;

		make_mutex(mutex, kinds[i][0], kinds[i][1], kinds[i][2]);
		pthread_mutex_lock(mutex);
		waiter = start_waiter("worker", lock_mutex, mutex);
		EXPECT_BLOCKED(waiter->tid, "futex(uaddr: %p, @@) ... [%sheld by test/%d]@@", mutex,
			       kinds[i][1] ? "" : "likely ", self);
	}
	EXPECT_STREQ("", deadlocks());
}

TEST(an_owner_that_has_died)
{
	struct thread *unseen, *seen, *waiter;

	start();
	unseen = start_thread("unseen", lock_mutex, &lock_a);
	join(unseen);
	while (!access(text("/proc/%d", unseen->tid), F_OK))
		usleep(1000);
	waiter = start_waiter("worker", lock_mutex, &lock_a);
	EXPECT_BLOCKED(waiter->tid, "futex(uaddr: %p<lock_a>, @@[likely held by ?/%d (exited)]@@",
		       &lock_a, unseen->tid);

	set_param("enabled", "Y");
	seen = start_thread("seen", lock_mutex, &lock_b);
	join(seen);
	waiter = start_waiter("worker", lock_mutex, &lock_b);
	EXPECT_BLOCKED(waiter->tid, "futex(@@[likely held by seen/%d (exited)]@@", seen->tid);
	EXPECT_STREQ("", deadlocks());
}

struct pair {
	pthread_mutex_t *held, *wanted;
	sem_t go;
	bool timed;
};

static void hold_and_want(void *arg)
{
	struct timespec later = { time(NULL) + 1000 };
	struct pair *pair = arg;

	pthread_mutex_lock(pair->held);
	sem_wait(&pair->go);
	if (pair->timed)
		pthread_mutex_timedlock(pair->wanted, &later);
	else
		pthread_mutex_lock(pair->wanted);
}

/* Thread i holds lock i, and wants the next one. */
static void tie_knot(int count, pid_t *tids, bool timed)
{
	pthread_mutex_t *locks[] = { &lock_a, &lock_b, &lock_c };
	struct pair *pairs = calloc(count, sizeof(*pairs));

	for (int i = 0; i < count; i++) {
		pairs[i] = (struct pair){ locks[i], locks[(i + 1) % count], .timed = timed && !i };
		sem_init(&pairs[i].go, 0, 0);
		tids[i] = start_thread(text("%c", 'a' + i), hold_and_want, &pairs[i])->tid;
		wait_on(tids[i], &pairs[i].go);
	}
	for (int i = 0; i < count; i++) {
		sem_post(&pairs[i].go);
		wait_on(tids[i], pairs[i].wanted);
	}
}

TEST(any_read_size_gives_the_same_lines_and_so_does_a_rewind)
{
	char *whole, *at;
	int fd;

	start();
	for (int i = 0; i < 100; i++)
		start_waiter("waiter", wait_for_zero, calloc(1, sizeof(int)));
	EXPECT_EQ(100, count_matches(parse_lines(read_file(FILES "blocked")), 0, "futex(@@"));
	fd = MUST(open(FILES "blocked", O_RDONLY));
	for (int size = 7; size < 10000; size *= 11) {
		whole = calloc(1, 1 << 16);
		MUST(lseek(fd, 0, SEEK_SET));
		for (at = whole; MUST(read(fd, at, size)); at += strlen(at))
			;
		EXPECT_EQ(100, count_matches(parse_lines(whole), 0, "futex(@@"));
	}
}

TEST(a_cycle_of_one)
{
	pid_t t[1];

	start();
	tie_knot(1, t, false);
	EXPECT_STREQ(text("DEADLOCK (likely): a/%d -> lock_a -> a/%d\n", t[0], t[0]), deadlocks());
}

TEST(a_cycle_of_two_and_a_victim)
{
	pid_t t[2];

	start();
	tie_knot(2, t, false);
	start_waiter("victim", lock_mutex, &lock_b);
	EXPECT_STREQ(text("DEADLOCK (likely): a/%d -> lock_b -> b/%d -> lock_a -> a/%d\n", t[0],
			  t[1], t[0]), deadlocks());
}

TEST(a_cycle_of_three_kinds)
{
	pid_t t[3];

	start();
	make_mutex(&lock_b, 0, PTHREAD_PRIO_INHERIT, 0);
	make_mutex(&lock_c, 0, 0, PTHREAD_MUTEX_ROBUST);
	tie_knot(3, t, false);
	EXPECT_STREQ(text("DEADLOCK (likely): a/%d -> lock_b -> b/%d -> lock_c -> c/%d -> %s/%d\n",
			  t[0], t[1], t[2], "lock_a -> a", t[0]), deadlocks());
}

TEST(a_cycle_with_a_time_out_will_end)
{
	pid_t t[2];

	start();
	tie_knot(2, t, true);
	EXPECT_BLOCKED(t[0], "futex(@@[likely held by b/%d]@@", t[1]);
	EXPECT_STREQ("", deadlocks());
}

static void wait_for_condition(void *condition)
{
	pthread_mutex_lock(&lock_a);
	pthread_cond_wait(condition, &lock_a);
}

static void wait_for_semaphore(void *semaphore)
{
	sem_wait(semaphore);
}

static void join_thread(void *thread)
{
	join(thread);
}

TEST(other_waits_have_no_owner)
{
	pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
	struct thread *threads[3];
	sem_t semaphore;

	start();
	sem_init(&semaphore, 0, 0);
	threads[0] = start_thread("condition", wait_for_condition, &condition);
	threads[1] = start_thread("semaphore", wait_for_semaphore, &semaphore);
	threads[2] = start_thread("joiner", join_thread, threads[0]);
	for (int i = 0; i < 3; i++)
		wait_in_call(threads[i]->tid, SYS_futex);
	EXPECT_EQ(3, count_matches(parse_lines(read_file(FILES "blocked")), 0, "futex(@@"));
	EXPECT_FALSE(!!strstr(read_file(FILES "blocked"), "held by"));
	EXPECT_STREQ("", deadlocks());
}

static void take_turns(void *first)
{
	for (;;) {
		pthread_mutex_lock(first);
		usleep(300);
		pthread_mutex_unlock(first);
		first = first == &lock_a ? &lock_b : &lock_a;
	}
}

TEST(busy_locks_are_no_deadlock)
{
	start();
	for (int i = 0; i < 6; i++)
		start_thread("busy", take_turns, i % 2 ? &lock_a : &lock_b);
	for (int i = 0; i < 100; i++)
		ASSERT_STREQ("", deadlocks());
}

TEST(an_owner_in_a_pid_namespace)
{
	pid_t child;

	start();
	MUST(unshare(CLONE_NEWPID));
	child = MUST(fork());
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		prctl(PR_SET_NAME, "inside");
		/* fork() has told the child its number there, which is 1. */
		pthread_mutex_lock(&lock_a);
		pthread_mutex_lock(&lock_a);
	}
	wait_on(child, &lock_a);
	EXPECT_STREQ(text("DEADLOCK (likely): inside/%d -> lock_a -> inside/%d\n", child, child),
		     deadlocks());
}

TEST_HARNESS_MAIN_IN_BOTH_ABIS
