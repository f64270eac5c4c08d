// SPDX-License-Identifier: GPL-2.0
/* Named locks, and who woke whom. */
#include <sys/mman.h>
#include <sys/wait.h>

#include "kselftest_harness.h"
#include "threads.h"

static __u32 gate;
static __u32 pool[16] = { 1 };

static void start(void)
{
	trace_self("%futex");
}

TEST(plain_with_names)
{
	struct thread *waiter;

	start();
	waiter = start_waiter("worker", wait_for_zero, &gate);
	EXPECT_LINE(waiter->tid, "futex(uaddr: %p<gate>, op: FUTEX_WAIT, @@) ...", &gate);
	futex(&gate, FUTEX_WAKE, 1, NULL, NULL, 0);
	join(waiter);
	EXPECT_LINE(self, "futex(uaddr: %p<gate>, op: FUTEX_WAKE, val: 1) = 1 [woke worker/%d]",
		    &gate, waiter->tid);
	EXPECT_LINE(waiter->tid, "futex(uaddr: %p<gate>, @@) = 0 [woken by test/%d]", &gate, self);
	futex(&gate, FUTEX_WAKE, 2, NULL, NULL, 0);
	EXPECT_LINE(self, "futex(uaddr: %p, op: FUTEX_WAKE, val: 2) = 0", &gate);
}

TEST(several_at_an_offset_and_on_the_heap)
{
	__u32 *heap = calloc(1, sizeof(*heap));
	struct thread *a, *b, *c;

	start();
	a = start_waiter("a", wait_for_zero, &pool[10]);
	b = start_waiter("b, c]", wait_for_zero, &pool[10]);
	c = start_waiter("c", wait_for_zero, heap);
	futex(&pool[10], FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
	futex(heap, FUTEX_WAKE, 1, NULL, NULL, 0);
	EXPECT_LINE(self, "futex(uaddr: %p<pool+0x28>, @@) = 2 [woke a/%d, b\\x2c c\\x5d/%d]",
		    &pool[10], a->tid, b->tid);
	EXPECT_LINE(self, "futex(uaddr: %p, @@) = 1 [woke c/%d]", heap, c->tid);
}

static void wait_for_bit_1(void *word)
{
	futex(word, FUTEX_WAIT_BITSET, 0, NULL, NULL, 1);
}

static void wait_for_bit_2(void *word)
{
	futex(word, FUTEX_WAIT_BITSET, 0, NULL, NULL, 2);
}

TEST(bitset)
{
	struct thread *two;

	start();
	start_waiter("one", wait_for_bit_1, &gate);
	two = start_waiter("two", wait_for_bit_2, &gate);
	futex(&gate, FUTEX_WAKE_BITSET, INT_MAX, NULL, NULL, 2);
	join(two);
	EXPECT_LINE(self, "futex(@@val3: 0x2) = 1 [woke two/%d]", two->tid);
	EXPECT_LINE(two->tid, "futex(@@val3: 0x2) = 0 [woken by test/%d]", self);
}

static void wake_one(void *word)
{
	futex(word, FUTEX_WAKE, 1, NULL, NULL, 0);
}

TEST(requeue_names_who_ended_the_wait)
{
	struct thread *woken, *moved, *later;

	start();
	woken = start_waiter("woken", wait_for_zero, &gate);
	moved = start_waiter("moved", wait_for_zero, &gate);
	futex(&gate, FUTEX_CMP_REQUEUE, 1, (void *)1, &pool[1], 0);
	later = start_thread("later", wake_one, &pool[1]);
	join(moved);
	EXPECT_LINE(self, "futex(@@uaddr2: %p<pool+0x4>, @@) = 2 [woke woken/%d]", &pool[1],
		    woken->tid);
	EXPECT_LINE(moved->tid, "futex(@@) = 0 [woken by later/%d]", later->tid);
}

static void lock_pi(void *word)
{
	futex(word, FUTEX_LOCK_PI, 0, NULL, NULL, 0);
}

TEST(priority_inheritance)
{
	struct thread *waiter;

	start();
	gate = self;
	waiter = start_waiter("worker", lock_pi, &gate);
	EXPECT_LINE(waiter->tid, "futex(@@FUTEX_LOCK_PI, @@) ... [held by test/%d]", self);
	futex(&gate, FUTEX_UNLOCK_PI, 0, NULL, NULL, 0);
	join(waiter);
	EXPECT_LINE(self, "futex(uaddr: %p<gate>, op: FUTEX_UNLOCK_PI) = 0 [woke worker/%d]", &gate,
		    waiter->tid);
	EXPECT_LINE(waiter->tid, "futex(@@FUTEX_LOCK_PI, @@) = 0 [woken by test/%d]", self);
}

static void wait_for_any(void *waiters)
{
	syscall(SYS_futex_waitv, waiters, 2, 0, NULL, 0);
}

TEST(waitv)
{
	struct futex_waitv two[] = {
		{ 1, (uintptr_t)&pool[0], FUTEX_32 }, { 0, (uintptr_t)&gate, FUTEX_32 },
	};
	struct thread *waiter;

	if (syscall(SYS_futex_waitv, NULL, 0, 0, NULL, 0) && errno == ENOSYS)
		SKIP(return, "this kernel has no futex_waitv");
	start();
	waiter = start_waiter("worker", wait_for_any, two);
	wake_one(&gate);
	join(waiter);
	EXPECT_LINE(waiter->tid, "futex_waitv(@@%p<pool>@@%p<gate>@@) = 1 [woken by test/%d]", pool,
		    &gate, self);
	EXPECT_TRUE(!!strstr(read_file(FILES "locks"), "<gate>"));
	EXPECT_FALSE(!!strstr(read_file(FILES "locks"), "<pool>"));
}

TEST(between_processes_of_which_one_is_traced)
{
	__u32 *shared = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t child;

	start();
	set_param("follow", "N");
	child = MUST(fork());
	if (!child) {
		prctl(PR_SET_NAME, "other");
		wait_for_zero(shared);
		wait_on(self, shared + 1);
		wake_one(shared + 1);
		_exit(0);
	}
	wait_on(child, shared);
	wake_one(shared);
	wait_for_zero(shared + 1);
	MUST(waitpid(child, NULL, 0));
	EXPECT_LINE(self, "futex(uaddr: %p, @@) = 1 [woke other/%d]", shared, child);
	EXPECT_LINE(self, "futex(uaddr: %p, @@) = 0 [woken by other/%d]", shared + 1, child);
	EXPECT_EQ(0, count_matches(read_trace(), child, "@@"));
}

static void end_once_joined(void *unused)
{
	wait_in_call(self, SYS_futex);
}

TEST(a_join_is_ended_by_the_exit)
{
	struct thread *thread;

	start();
	thread = start_thread("leaver", end_once_joined, NULL);
	join(thread);
	EXPECT_LINE(self, "futex(@@) = 0 [woken by leaver/%d]", thread->tid);
}

static void on_signal(int sig)
{
}

TEST(no_waker_for_a_time_out_or_a_signal)
{
	struct sigaction action = { .sa_handler = on_signal };
	struct timespec brief = { 0, 50000000 };
	struct thread *waiter;

	start();
	futex(&gate, FUTEX_WAIT, 0, &brief, NULL, 0);
	EXPECT_LINE(self, "futex(uaddr: %p<gate>, @@) = %s", &gate, failure(ETIMEDOUT));
	MUST(sigaction(SIGUSR1, &action, NULL));
	waiter = start_waiter("worker", wait_for_zero, &gate);
	pthread_kill(waiter->handle, SIGUSR1);
	join(waiter);
	EXPECT_LINE(waiter->tid, "futex(uaddr: %p<gate>, @@) = ? ERESTARTSYS", &gate);
}

TEST(a_long_list_is_cut_and_marked)
{
	start();
	for (int i = 0; i < 120; i++)
		start_waiter("w", wait_for_zero, &gate);
	futex(&gate, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
	EXPECT_LINE(self, "futex(@@) = 120 [woke w/@@, ...]");
}

TEST_HARNESS_MAIN
