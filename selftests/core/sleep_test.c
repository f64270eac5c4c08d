// SPDX-License-Identifier: GPL-2.0
/* Calls that slept: who woke them, for how long they slept, and where. */
#include <linux/userfaultfd.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "kselftest_harness.h"
#include "threads.h"

#define MS		1000000LL
#define STACK_SIZE	65536

/* A waiter waits on the first, and is woken through the second. */
static int ends[2];
static long result;

/* The note on who woke the thread's last call of that name, or "". */
static char *waker_of(pid_t tid, const char *name)
{
	struct line line = last_call(tid, text("%s(", name));
	char *found = strstr(line.sleep_notes, "woken by ");

	if (!*line.call)
		give_up("no line for", name);
	return found ? strndup(line.sleep_notes + 2, strcspn(line.sleep_notes + 2, "]")) : "";
}

static char *by_self(void)
{
	return text("woken by test/%d", self);
}

static struct thread *asleep_in(long nr, void (*run)(void *arg))
{
	struct thread *thread = start_thread("waiter", run, NULL);

	wait_in_call(thread->tid, nr);
	return thread;
}

static char *waker_once_done(struct thread *thread, const char *name)
{
	join(thread);
	return waker_of(thread->tid, name);
}

static void receive(void *unused)
{
	__u64 bytes;

	result = read(ends[0], &bytes, sizeof(bytes));
}

static void send_to(int fd)
{
	MUST(write(fd, &(__u64){ 1 }, sizeof(__u64)));
}

static char *waker_of_a_read(void)
{
	struct thread *waiter = asleep_in(SYS_read, receive);

	send_to(ends[1]);
	return waker_once_done(waiter, "read");
}

static void poll_for(struct timespec *timeout)
{
	result = ppoll(&(struct pollfd){ ends[0], POLLIN }, 1, timeout, NULL);
}

static void poll_for_ever(void *unused)
{
	poll_for(NULL);
}

static void set_priority(int priority)
{
	MUST(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ priority }));
}

static void spin_for(__u64 ns)
{
	for (__u64 until = now_ns() + ns; now_ns() < until;)
		continue;
}

static void spin(void *unused)
{
	for (;;)
		continue;
}

static void on_signal(int sig)
{
}

TEST(pipe_unix_socket_and_eventfd)
{
	trace_self("read");
	MUST(pipe(ends));
	EXPECT_STREQ(by_self(), waker_of_a_read());
	MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	EXPECT_STREQ(by_self(), waker_of_a_read());
	ends[0] = MUST(eventfd(0, 0));
	ends[1] = ends[0];
	EXPECT_STREQ(by_self(), waker_of_a_read());
}

static void overfill(void *unused)
{
	send_to(ends[1]);
}

TEST(a_writer_is_woken_by_the_reader)
{
	struct thread *waiter;
	char *bytes;
	long size;

	trace_self("write");
	MUST(pipe(ends));
	size = MUST(fcntl(ends[0], F_GETPIPE_SZ));
	bytes = calloc(1, size);
	MUST(write(ends[1], bytes, size));
	waiter = asleep_in(SYS_write, overfill);
	MUST(read(ends[0], bytes, size));
	EXPECT_STREQ(by_self(), waker_once_done(waiter, "write"));
}

static void wait_for_event(void *unused)
{
	struct epoll_event event = { EPOLLIN };
	int epoll = MUST(epoll_create1(0));

	MUST(epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &event));
	epoll_pwait(epoll, &event, 1, -1, NULL);
}

TEST(poll_and_epoll)
{
	struct thread *poller, *epoller;

	trace_self("ppoll,epoll_pwait");
	MUST(pipe(ends));
	poller = asleep_in(SYS_ppoll, poll_for_ever);
	epoller = asleep_in(SYS_epoll_pwait, wait_for_event);
	send_to(ends[1]);
	EXPECT_STREQ(by_self(), waker_once_done(poller, "ppoll"));
	EXPECT_STREQ(by_self(), waker_once_done(epoller, "epoll_pwait"));
}

static void lock_file(void *unused)
{
	flock(ends[0], LOCK_EX);
}

static void lock_range(void *unused)
{
	fcntl(ends[0], F_OFD_SETLKW, &(struct flock){ F_WRLCK });
}

TEST(file_locks)
{
	char *path = text("%s/lock", scratch_dir());
	struct thread *waiter;

	trace_self("flock,fcntl");
	ends[0] = MUST(open(path, O_RDWR | O_CREAT, 0600));
	ends[1] = MUST(open(path, O_RDWR));
	MUST(flock(ends[1], LOCK_EX));
	waiter = asleep_in(SYS_flock, lock_file);
	MUST(flock(ends[1], LOCK_UN));
	EXPECT_STREQ(by_self(), waker_once_done(waiter, "flock"));

	MUST(fcntl(ends[1], F_OFD_SETLK, &(struct flock){ F_WRLCK }));
	waiter = asleep_in(SYS_fcntl, lock_range);
	MUST(fcntl(ends[1], F_OFD_SETLK, &(struct flock){ F_UNLCK }));
	EXPECT_STREQ(by_self(), waker_once_done(waiter, "fcntl"));
}

static pid_t child_that_ends_in(long nr)
{
	pid_t child = MUST(fork());

	if (!child) {
		prctl(PR_SET_NAME, "gz]ip");
		wait_in_call(self, nr);
		_exit(0);
	}
	return child;
}

TEST(the_end_of_a_child_that_is_not_traced)
{
	pid_t child;

	trace_self("wait4,readv");
	set_param("follow", "N");
	child = child_that_ends_in(SYS_wait4);
	MUST(waitpid(child, NULL, 0));
	EXPECT_STREQ(text("woken by gz\\x5dip/%d", child), waker_of(self, "wait4"));

	MUST(pipe(ends));
	child = child_that_ends_in(SYS_readv);
	close(ends[1]);
	EXPECT_EQ(0, readv(ends[0], &(struct iovec){ &result, 1 }, 1));
	EXPECT_STREQ(text("woken by gz\\x5dip/%d", child), waker_of(self, "readv"));
	MUST(waitpid(child, NULL, 0));

	/* Now it is SIGCHLD that wakes the parent. */
	signal(SIGCHLD, on_signal);
	child = child_that_ends_in(SYS_wait4);
	MUST(waitpid(child, NULL, 0));
	EXPECT_STREQ(text("woken by gz\\x5dip/%d", child), waker_of(self, "wait4"));
}

static void connect_over_loopback(int type)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	socklen_t len = sizeof(address);

	ends[0] = MUST(socket(AF_INET, type, 0));
	ends[1] = MUST(socket(AF_INET, type, 0));
	MUST(bind(ends[0], &address, len));
	MUST(getsockname(ends[0], &address, &len));
	if (type == SOCK_STREAM)
		MUST(listen(ends[0], 1));
	MUST(connect(ends[1], &address, len));
	if (type == SOCK_STREAM)
		ends[0] = MUST(accept(ends[0], NULL, NULL));
}

/* The kernel may leave any packet to a thread of its own, and PREEMPT_RT leaves them all. */
static char *waker_over_loopback(int type)
{
	char *waker = "";

	connect_over_loopback(type);
	for (int i = 0; i < 10 && !*waker; i++)
		waker = waker_of_a_read();
	return waker;
}

TEST(loopback_is_likely)
{
	if (is_preempt_rt())
		SKIP(return, "a kernel thread delivers the packets");
	trace_self("read");
	EXPECT_STREQ(text("likely %s", by_self()), waker_over_loopback(SOCK_DGRAM));
	EXPECT_STREQ(text("likely %s", by_self()), waker_over_loopback(SOCK_STREAM));
}

/* TCP holds corked bytes back for 200 ms. The timer's softirq then lands on their sender. */
static void send_corked_and_spin(void *unused)
{
	send_to(ends[1]);
	MUST(setsockopt(ends[1], IPPROTO_TCP, TCP_CORK, &(int){ 1 }, sizeof(int)));
	wait_in_call(self, SYS_readv);
	send_to(ends[1]);
	spin(NULL);
}

TEST(nobody_for_a_packet_that_a_timer_sends)
{
	trace_self("readv");
	pin_to_cpu(0);
	connect_over_loopback(SOCK_STREAM);
	start_thread("sender", send_corked_and_spin, NULL);
	receive(NULL);
	EXPECT_EQ(1, readv(ends[0], &(struct iovec){ &result, 1 }, 1));
	EXPECT_STREQ("", waker_of(self, "readv"));
}

static void write_from(void *page)
{
	MUST(write(ends[0], page, 1));
}

TEST(nobody_for_a_packet_that_the_holder_of_the_socket_delivers)
{
	int faults = syscall(SYS_userfaultfd, 0);
	struct uffdio_register area = { .mode = UFFDIO_REGISTER_MODE_MISSING };
	struct thread *poller, *holder;
	struct uffd_msg fault;
	void *page;

	if (faults < 0)
		SKIP(return, "needs userfaultfd");
	trace_self("ppoll");
	page = mmap(NULL, getpagesize(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	area.range = (struct uffdio_range){ (uintptr_t)page, getpagesize() };
	MUST(ioctl(faults, UFFDIO_API, &(struct uffdio_api){ UFFD_API }));
	MUST(ioctl(faults, UFFDIO_REGISTER, &area));
	connect_over_loopback(SOCK_STREAM);
	poller = asleep_in(SYS_ppoll, poll_for_ever);

	/* It waits for its page with the socket locked. */
	holder = start_thread("holder", write_from, page);
	MUST(read(faults, &fault, sizeof(fault)));
	send_to(ends[1]);
	MUST(ioctl(faults, UFFDIO_ZEROPAGE, &(struct uffdio_zeropage){ area.range }));
	join(holder);
	EXPECT_STREQ("", waker_once_done(poller, "ppoll"));
}

TEST(nobody_for_a_timer_that_lands_on_a_busy_thread)
{
	struct itimerspec soon = { .it_value.tv_nsec = 30 * MS };

	trace_self("readv,clock_nanosleep");
	pin_to_cpu(0);
	start_thread("bystander", spin, NULL);
	ends[0] = MUST(timerfd_create(CLOCK_MONOTONIC, 0));
	MUST(timerfd_settime(ends[0], 0, &soon, NULL));
	MUST(readv(ends[0], &(struct iovec){ &(__u64){ 0 }, sizeof(__u64) }, 1));
	EXPECT_STREQ("", waker_of(self, "readv"));
	nanosleep(&soon.it_value, NULL);
	EXPECT_STREQ("", waker_of(self, "clock_nanosleep"));
}

/* The busy thread fires this kind itself, on its way back from the tick. */
TEST(nobody_for_a_timer_on_cpu_time)
{
	struct itimerval soon = { .it_value.tv_usec = 50000 };
	sigset_t set;

	trace_self("rt_sigtimedwait");
	sigemptyset(&set);
	sigaddset(&set, SIGPROF);
	MUST(sigprocmask(SIG_BLOCK, &set, NULL));
	start_thread("bystander", spin, NULL);
	MUST(setitimer(ITIMER_PROF, &soon, NULL));
	EXPECT_EQ(SIGPROF, sigwaitinfo(&set, NULL));
	EXPECT_STREQ("", waker_of(self, "rt_sigtimedwait"));
}

/* A workqueue carries the bytes from one end of a terminal to the other. */
TEST(nobody_for_a_kernel_thread)
{
	trace_self("read");
	ends[0] = MUST(posix_openpt(O_RDWR | O_NOCTTY));
	MUST(unlockpt(ends[0]));
	ends[1] = MUST(open(ptsname(ends[0]), O_RDWR | O_NOCTTY));
	EXPECT_STREQ("", waker_of_a_read());
}

TEST(nobody_for_a_signal)
{
	struct thread *waiter;

	trace_self("read");
	MUST(sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal }, NULL));
	MUST(pipe(ends));
	waiter = asleep_in(SYS_read, receive);
	pthread_kill(waiter->handle, SIGUSR1);
	EXPECT_STREQ("", waker_once_done(waiter, "read"));
	EXPECT_EQ(-1, result);
}

static void poll_for_a_second(void *unused)
{
	set_priority(1);
	poll_for(&(struct timespec){ 1 });
}

/* The waiter is woken for bytes that are gone, and gets no CPU until its time is up. */
TEST(nobody_for_a_time_out_after_a_wake_up)
{
	struct thread *waiter;

	trace_self("ppoll");
	pin_to_cpu(0);
	MUST(pipe(ends));
	waiter = asleep_in(SYS_ppoll, poll_for_a_second);
	set_priority(2);
	usleep(600000);
	send_to(ends[1]);
	receive(NULL);
	spin_for(450 * MS);
	EXPECT_STREQ("", waker_once_done(waiter, "ppoll"));
	EXPECT_EQ(0, result);
}

/* The thread's last object for that call in trace, which keeps it. */
static char *object_of(pid_t tid, const char *name)
{
	char *pattern = text("@@\"tid\":%d,\"comm\":\"@@\",\"name\":\"%s\",@@", tid, name);
	char *rest, *line, *last = NULL;

	set_param("format", "json");
	rest = read_file(FILES "trace");
	set_param("format", "text");
	while ((line = strsep(&rest, "\n")))
		if (matches(pattern, line))
			last = line;
	if (!last)
		give_up("no object for", name);
	return last;
}

/* -1 if there is no such key. */
static long long number(const char *object, const char *key)
{
	const char *found = strstr(object, text("\"%s\":", key));

	return found ? atoll(strchr(found, ':') + 1) : -1;
}

static void receive_in_real_time(void *unused)
{
	set_priority(1);
	receive(NULL);
}

TEST(time_asleep_and_time_waiting_for_a_cpu)
{
	long long asleep, before, after, done, queued;
	struct thread *waiter;
	char *object;

	trace_self("read");
	pin_to_cpu(0);
	MUST(pipe(ends));
	waiter = asleep_in(SYS_read, receive_in_real_time);
	asleep = now_ns();
	set_priority(2);
	usleep(30000);
	before = now_ns();
	send_to(ends[1]);
	after = now_ns();
	spin_for(300 * MS);
	done = now_ns();
	join(waiter);

	object = object_of(waiter->tid, "read");
	queued = number(object, "runqueue_ns");
	EXPECT_LE(before, number(object, "woken_ns"));
	EXPECT_GE(after, number(object, "woken_ns"));
	EXPECT_LE(before - asleep, number(object, "sleep_ns"));
	EXPECT_GE(after - number(object, "ts_ns"), number(object, "sleep_ns"));
	EXPECT_LE(done - after, queued);
	EXPECT_GE(number(object, "dur_ns"), number(object, "sleep_ns") + queued);
	EXPECT_TRUE(!!strstr(object, text("\"waker\":{\"pid\":%d,\"tid\":%d,\"comm\":\"test\"}",
					  self, self)));
	if (queued * 10 >= number(object, "dur_ns"))
		EXPECT_STREQ(text(" [%s] [waited %lld.%03lld ms for a CPU]", by_self(), queued / MS,
				  queued / 1000 % 1000),
			     last_call(waiter->tid, "read(").sleep_notes);
}

TEST(no_note_for_a_wait_that_is_a_small_part_of_the_call)
{
	struct thread *waiter;
	long long queued;
	char *object;

	trace_self("read");
	pin_to_cpu(0);
	MUST(pipe(ends));
	waiter = asleep_in(SYS_read, receive_in_real_time);
	set_priority(2);
	usleep(300000);
	send_to(ends[1]);
	spin_for(2 * MS);
	join(waiter);
	object = object_of(waiter->tid, "read");
	queued = number(object, "runqueue_ns");
	EXPECT_LE(2 * MS, queued);
	EXPECT_EQ(queued * 10 >= number(object, "dur_ns"), !!strstr(object, "for a CPU"));
}

static void preempt_often(void *unused)
{
	set_priority(1);
	for (;;)
		usleep(5000);
}

TEST(a_call_that_was_only_preempted_did_not_sleep)
{
	struct iovec all = { calloc(1, 8 << 20), 8 << 20 };
	int random = MUST(open("/dev/urandom", O_RDONLY));
	struct rusage before, after;
	char *object;

	trace_self("readv,clock_nanosleep");
	set_param("tids", "%d", self);
	pin_to_cpu(0);
	start_thread("intruder", preempt_often, NULL);
	do {
		/* This leaves figures behind that are not the next call's. */
		usleep(2000);
		getrusage(RUSAGE_THREAD, &before);
		MUST(readv(random, &all, 1));
		getrusage(RUSAGE_THREAD, &after);
	} while (after.ru_nvcsw != before.ru_nvcsw || after.ru_nivcsw < before.ru_nivcsw + 3);
	object = object_of(self, "readv");
	EXPECT_LE(number(object, "sleep_ns"), 0);
	EXPECT_EQ(NULL, strstr(object, "woken by"));
	EXPECT_EQ(NULL, strstr(object, "slept in"));
}

TEST(nothing_is_claimed_of_a_call_that_began_before_tracing)
{
	struct thread *waiter;

	trace_self("getsid");
	MUST(pipe(ends));
	waiter = asleep_in(SYS_read, receive);
	set_param("syscalls", "read");
	send_to(ends[1]);
	join(waiter);
	EXPECT_EQ(-1, number(object_of(waiter->tid, "read"), "sleep_ns"));
	EXPECT_STREQ("", waker_of(waiter->tid, "read"));
}

static char wchan[128];

static int keep_parent_waiting(void *path)
{
	int fd, tries = 250;

	prctl(PR_SET_NAME, "child");
	do {
		usleep(20000);
		fd = open(path, O_RDONLY);
	} while (read(fd, wchan, sizeof(wchan) - 1) <= 1 && !close(fd) && --tries);
	/* Before Linux 5.16 it needs frame pointers, and says 0 without. */
	if (!tries)
		*wchan = '\0';
	usleep(20000);
	return 0;
}

TEST(where_a_vfork_sleeps)
{
	char *stack = malloc(STACK_SIZE);
	char *object, *notes, *names, *name, *symbols, *list = "";
	pid_t child;

	trace_self("clone");
	set_param("stack", "2");
	child = MUST(clone(keep_parent_waiting, stack + STACK_SIZE,
			   CLONE_VM | CLONE_VFORK | SIGCHLD, text("/proc/%d/wchan", self)));
	object = object_of(self, "clone");
	notes = last_call(self, "clone(").sleep_notes;
	TH_LOG("%s", notes);
	EXPECT_TRUE(matches(text(" [woken by child/%d] [slept in @@wait_for_@@%.*s@@]@@", child,
				 (int)strcspn(wchan, "."), wchan), notes));
	EXPECT_LE(20 * MS, number(object, "sleep_ns"));

	names = strstr(notes, "slept in ");
	ASSERT_NE(NULL, names);
	names = strndup(names + strlen("slept in "), strcspn(names, "]") - strlen("slept in "));
	symbols = read_file("/proc/kallsyms");
	while ((name = strtok(names, " <"))) {
		names = NULL;
		EXPECT_TRUE(strstr(symbols, text(" %s\n", name)) ||
			    strstr(symbols, text(" %s.", name)));
		EXPECT_FALSE(strstr(name, "schedule") || strstr(name, "sys"));
		list = text("%s,\"%s\"", list, name);
	}
	EXPECT_TRUE(matches(text("@@,\"at @@\"],@@\"slept_in\":[%s],@@\"frames\":[@@", list + 1),
			    object))
		TH_LOG("%s", object);
}

TEST_HARNESS_MAIN
