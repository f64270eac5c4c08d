// SPDX-License-Identifier: GPL-2.0
/* What blocked says of a lock's owner, and of a thread that is in no call. */
#include <linux/userfaultfd.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/ptrace.h>

#include "abi.h"
#include "threads.h"

#define EXPECT_BLOCKED(...)	EXPECT_LINE_IN("blocked", __VA_ARGS__)
#define RW			(PROT_READ | PROT_WRITE)

static void wait_as_it_is(void *word)
{
	futex(word, FUTEX_WAIT_PRIVATE, *(__u32 *)word, NULL, NULL, 0);
}

static pid_t fork_waiter(void (*wait)(void *arg), void *lock)
{
	pid_t child = MUST(fork());

	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		wait(lock);
		_exit(0);
	}
	wait_on(child, lock);
	return child;
}

/* One reader and a waiter, as Rust and musl write it. Here 1 is the waiter's own number. */
TEST(a_count_beside_the_waiters_bit_is_no_owner)
{
	static __u32 words[16] = { [4] = 0xc0000001, [8] = 0x80000001 };
	pid_t child;

	trace_self("getsid");
	child = fork_waiter(wait_as_it_is, &words[4]);
	EXPECT_BLOCKED(child, "futex(@@, utime: NULL) ...");
	MUST(unshare(CLONE_NEWPID));
	child = fork_waiter(wait_as_it_is, &words[8]);
	EXPECT_BLOCKED(child, "futex(@@, utime: NULL) ...");
	EXPECT_FALSE(!!strstr(read_file(FILES "blocked"), "DEADLOCK"));
}

static pthread_mutex_t *make_mutex(int sharing, int robust, int protocol)
{
	pthread_mutex_t *mutex = (void *)MUST(mmap(NULL, 4096, RW, sharing | MAP_ANONYMOUS, -1, 0));
	pthread_mutexattr_t attr;

	pthread_mutexattr_init(&attr);
	pthread_mutexattr_setpshared(&attr, sharing == MAP_SHARED);
	pthread_mutexattr_setrobust(&attr, robust);
	pthread_mutexattr_setprotocol(&attr, protocol);
	pthread_mutex_init(mutex, &attr);
	pthread_mutex_lock(mutex);
	return mutex;
}

/* Newer kernels refuse to wait for a private PI futex that another process owns. */
static bool waits_for_a_foreign_owner(void)
{
	const struct timespec past = {};
	pid_t word = getppid();

	return syscall(SYS_futex, &word, FUTEX_LOCK_PI_PRIVATE, 0, &past) && errno == ETIMEDOUT;
}

TEST(a_lock_that_was_inherited_locked)
{
	pthread_mutex_t *mutexes[] = {
		make_mutex(MAP_PRIVATE, 0, 0), make_mutex(MAP_PRIVATE, PTHREAD_MUTEX_ROBUST, 0),
		make_mutex(MAP_PRIVATE, 0, PTHREAD_PRIO_INHERIT),
	};
	size_t count = ARRAY_SIZE(mutexes);

	if (!waits_for_a_foreign_owner()) {
		TH_LOG("left out the PI mutex, for which this kernel does not wait");
		count--;
	}
	trace_self("getsid");
	for (size_t i = 0; i < count; i++) {
		pid_t child = fork_waiter(lock_mutex, mutexes[i]);

		pthread_mutex_unlock(mutexes[i]);
		EXPECT_BLOCKED(child, "futex(@@) ... [likely inherited locked from test/%d]", self);
		kill(child, SIGKILL);
	}
}

TEST(a_lock_inherited_into_a_pid_namespace)
{
	pthread_mutex_t *mutex = make_mutex(MAP_PRIVATE, 0, 0);
	pid_t child;

	trace_self("getsid");
	MUST(unshare(CLONE_NEWPID));
	child = fork_waiter(lock_mutex, mutex);
	EXPECT_BLOCKED(child, "futex(@@) ... [likely inherited locked from test/%d]", self);
}

TEST(a_lock_in_shared_memory_is_held_by_the_parent)
{
	trace_self("getsid");
	for (int robust = 0; robust < 2; robust++) {
		pid_t child = fork_waiter(lock_mutex, make_mutex(MAP_SHARED, robust, 0));

		EXPECT_BLOCKED(child, "futex(@@) ... [likely held by test/%d]", self);
	}
}

static void wait_for_state(pid_t tid, const char *file, const char *pattern)
{
	while (!matches(pattern, read_file(text(file, tid))))
		usleep(2000);
	/* It shows that state just before it leaves its CPU. */
	while (!count_matches(parse_lines(read_file(FILES "blocked")), tid, "@@") &&
	       strstr(read_file(text("/proc/%d/syscall", tid)), "running"))
		usleep(2000);
}

TEST(stopped_by_a_signal_or_a_tracer)
{
	pid_t child = spawn_sleeper("victim");

	trace_self("getsid");
	kill(child, SIGSTOP);
	wait_for_state(child, "/proc/%d/status", "@@State:\tT@@");
	EXPECT_BLOCKED(child, "--- stopped by SIGSTOP ---");
	set_param("stack", "1");
	EXPECT_BLOCKED(child, "--- stopped by SIGSTOP --- [at pause+0x@@ (libc.so.6)]");
	set_param("stack", "0");

	MUST(ptrace(PTRACE_SEIZE, child, 0, 0));
	MUST(waitpid(child, NULL, 0));
	wait_for_state(child, "/proc/%d/status", "@@State:\tt@@");
	EXPECT_BLOCKED(child, "--- stopped by its tracer test/%d ---", self);
}

TEST(frozen)
{
	char *group = text("/sys/fs/cgroup/frozen%d", getpid());
	pid_t child = spawn_sleeper("victim");

	trace_self("getsid");
	MUST(mkdir(group, 0700));
	dprintf(MUST(open(text("%s/cgroup.procs", group), O_WRONLY)), "%d", child);
	dprintf(MUST(open(text("%s/cgroup.freeze", group), O_WRONLY)), "1");
	wait_for_state(child, text("%s/cgroup.events", group), "@@frozen 1@@");
	EXPECT_BLOCKED(child, "--- frozen ---");
	kill(child, SIGKILL);
	MUST(waitpid(child, NULL, 0));
	MUST(rmdir(group));
}

/* The fault is at its very first instruction, which is in no caller. */
static __attribute__((noipa)) void touch(void *page)
{
	__atomic_store_n((char *)page, 0, __ATOMIC_RELAXED);
}

TEST(in_a_page_fault)
{
	void *page = (void *)MUST(mmap(NULL, 4096, RW, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	struct uffdio_register range = { { (long)page, 4096 }, UFFDIO_REGISTER_MODE_MISSING };
	int handler = syscall(SYS_userfaultfd, 0);
	struct uffd_msg fault;
	struct thread *thread;

	if (handler < 0)
		SKIP(return, "the kernel has no userfaultfd");
	trace_self("getsid");
	set_param("stack", "2");
	MUST(ioctl(handler, UFFDIO_API, &(struct uffdio_api){ UFFD_API }));
	MUST(ioctl(handler, UFFDIO_REGISTER, &range));
	thread = start_thread("toucher", touch, page);
	MUST(read(handler, &fault, sizeof(fault)));
	wait_for_state(thread->tid, "/proc/%d/syscall", "-1 @@");
	EXPECT_BLOCKED(thread->tid,
		       "--- asleep outside any call, likely in a page fault --- [at touch (@@) < run_thread+@@]");
}

static void open_for_reading(void *path)
{
	syscall(SYS_openat, AT_FDCWD, path, O_RDONLY);
}

static char *make_fifo(void)
{
	char *fifo = text("%s/fifo", scratch_dir());

	MUST(mkfifo(fifo, 0600));
	return fifo;
}

TEST(a_running_call_shows_a_string_that_it_read_after_its_entry)
{
	char *fifo = make_fifo();
	struct thread *opener;

	trace_self("openat");
	opener = start_waiter("opener", open_for_reading, untouched(fifo, strlen(fifo) + 1));
	EXPECT_BLOCKED(opener->tid, "openat(dfd: AT_FDCWD, filename: \"%s\", @@) ...", fifo);
	EXPECT_LINE(opener->tid, "openat(dfd: AT_FDCWD, filename: \"%s\", @@) ...", fifo);
}

#ifdef __aarch64__
TEST(a_tagged_pointer)
{
	char *fifo = make_fifo();
	struct thread *opener;

	MUST(prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE, 0, 0, 0));
	trace_self("getsid");
	opener = start_waiter("opener", open_for_reading, fifo + (0x5aUL << 56));
	EXPECT_BLOCKED(opener->tid, "openat(dfd: AT_FDCWD, filename: \"%s\", @@) ...", fifo);
}

/* The kernel's own reads are checked too, so a probe has to keep the tag. */
TEST(memory_whose_tags_are_checked)
{
	char *path;

	if (!(getauxval(AT_HWCAP2) & HWCAP2_MTE))
		SKIP(return, "needs the memory tagging extension");
	MUST(prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE | PR_MTE_TCF_SYNC, 0, 0, 0));
	path = (char *)MUST(mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_MTE,
				 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) + (5UL << 56);
	asm volatile(".arch armv8.5-a+memtag; stg %0, [%0]" : : "r"(path) : "memory");
	memcpy(path, "/tmp", 5);
	trace_self("chdir");
	MUST(chdir(path));
	EXPECT_CALL(self, "chdir(filename: \"/tmp\") = 0");
}
#endif

static long pages_hidden(void)
{
	return atol(strchr(strstr(read_file("/proc/vmstat"), "numa_pte_updates"), ' '));
}

TEST(a_page_that_numa_balancing_has_hidden)
{
	int knob = open("/proc/sys/kernel/numa_balancing", O_WRONLY);
	char *fifo = make_fifo(), *page;
	struct thread *opener;
	long before;

	if (!getenv("SYSBEAUTY_DISPOSABLE") || knob < 0)
		SKIP(return, "needs a disposable machine with NUMA balancing");
	trace_self("getsid");
	page = (char *)MUST(mmap(NULL, 4096, RW, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	opener = start_waiter("opener", open_for_reading, stpcpy(page, fifo) - strlen(fifo));
	before = pages_hidden();
	dprintf(knob, "1");
	/* The scan comes with CPU time. */
	while (pages_hidden() == before)
		for (__u64 until = now_ns() + 100000000; now_ns() < until;)
			;
	MUST(pwrite(knob, "0", 1, 0));
	EXPECT_BLOCKED(opener->tid, "openat(dfd: AT_FDCWD, filename: \"%s\", @@) ...", fifo);
}

TEST_HARNESS_MAIN
