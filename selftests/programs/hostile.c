// SPDX-License-Identifier: GPL-2.0
/* hostile SECONDS SEED THREADS: pulls its calls' arguments away while the tracer reads them. */
#include <linux/io_uring.h>
#include <linux/netlink.h>
#include <linux/userfaultfd.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "storm.h"

#define PAGE	4096
#define ROUNDS	100
#define DEPTH	40
#define BAD_FD	1000
#define RW	(PROT_READ | PROT_WRITE)
#define ANON	(MAP_PRIVATE | MAP_ANONYMOUS)

static bool finished;
static int nr_threads;
static pthread_barrier_t all_started;

static void race(void *(*other)(void *), void (*calls)(void *), void *arg)
{
	pthread_t thread;

	finished = false;
	thread = start_thread(other, arg);
	for (int i = 0; i < ROUNDS; i++)
		calls(arg);
	__atomic_store_n(&finished, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);
}

static bool racing(void)
{
	return !__atomic_load_n(&finished, __ATOMIC_RELAXED);
}

/* Small numbers pass for lengths and families, and the others are pointers to more of the same. */
static void *scribble(void *page)
{
	unsigned long *words = page;

	while (racing()) {
		CHECK(mmap(page, PAGE, PROT_NONE, ANON | MAP_FIXED, -1, 0) == page);
		CHECK(mmap(page, PAGE, RW, ANON | MAP_FIXED, -1, 0) == page);
		for (int i = 0; i < 4 * PAGE / sizeof(long); i++)
			words[i % (PAGE / sizeof(long))] =
				random() % 2 ? random() % 64 : (long)page + random() % PAGE;
	}
	return NULL;
}

/* The tracer reads each argument, and the kernel refuses the call whatever they hold. */
static void doomed_calls(void *page)
{
	CHECK(syscall(SYS_writev, BAD_FD, page, 64) < 0 && errno == EBADF);
	CHECK(syscall(SYS_write, BAD_FD, page, PAGE) < 0 && errno == EBADF);
	CHECK(syscall(SYS_sendmsg, BAD_FD, page, 0) < 0 && errno == EBADF);
	CHECK(syscall(SYS_sendmmsg, BAD_FD, page, 8, 0) < 0 && errno == EBADF);
	CHECK(syscall(SYS_bind, BAD_FD, page, 110) < 0 && errno == EBADF);
	CHECK(syscall(SYS_perf_event_open, page, 0, -1, -1, 0x100) < 0 && errno == EINVAL);
	CHECK(syscall(SYS_unlinkat, BAD_FD, page, -1) < 0 && errno == EINVAL);
	CHECK(syscall(SYS_execve, "/nonexistent", page, page) < 0);
}

static void rewritten_arguments(void)
{
	void *page = mmap(NULL, PAGE, RW, ANON, -1, 0);

	race(scribble, doomed_calls, page);
	munmap(page, PAGE);
}

static void *replace_fd(void *fd)
{
	while (racing()) {
		int other = random() % 3 ? socket(random() % 2 ? AF_UNIX : AF_INET, SOCK_DGRAM, 0) :
			    random() % 2 ? syscall(SYS_pidfd_open, getpid(), 0) : open("/", O_PATH);

		CHECK(dup2(other, (long)fd) == (long)fd && !close(other) && !close((long)fd));
	}
	return NULL;
}

static void use_fd(void *fd)
{
	int flags = fcntl((long)fd, F_GETFD);

	CHECK(!flags || errno == EBADF);
	CHECK(ioctl((long)fd, TCFLSH, 0) < 0);
}

static void closed_fds(void)
{
	race(replace_fd, use_fd, (void *)100);
}

static void *change_directory(void *fd)
{
	while (racing())
		CHECK(!fchdir((long)fd));
	return NULL;
}

static void use_directory(void *unused)
{
	usleep(100);
	CHECK(!syscall(SYS_faccessat, AT_FDCWD, ".", F_OK));
}

/* On one CPU, so that a call can preempt a chdir() that is half done. */
static void moving_directory(void)
{
	long fd = open(".", O_PATH);
	cpu_set_t first = {};

	CPU_SET(0, &first);
	CHECK(!sched_setaffinity(0, sizeof(first), &first));
	race(change_directory, use_directory, (void *)fd);
	close(fd);
}

/* Nobody serves these faults: a tracer that took one would hang, or leave a message. */
static void userfaultfd_memory(void)
{
	void *page = mmap(NULL, PAGE, RW, ANON, -1, 0);
	struct uffdio_register missing = { { (long)page, PAGE }, UFFDIO_REGISTER_MODE_MISSING };
	struct uffdio_api api = { UFFD_API };
	int fd = syscall(SYS_userfaultfd, O_NONBLOCK);
	struct uffd_msg message;
	unsigned char resident;

	CHECK(fd >= 0 && !ioctl(fd, UFFDIO_API, &api) && !ioctl(fd, UFFDIO_REGISTER, &missing));
	CHECK(syscall(SYS_writev, BAD_FD, page, 64) < 0 && errno == EBADF);
	CHECK(syscall(SYS_sendmsg, BAD_FD, page, 0) < 0 && errno == EBADF);
	CHECK(syscall(SYS_perf_event_open, page, 0, -1, -1, 0x100) < 0 && errno == EINVAL);
	CHECK(read(fd, &message, sizeof(message)) < 0 && errno == EAGAIN);
	CHECK(!mincore(page, PAGE, &resident) && !(resident & 1));
	close(fd);
	munmap(page, PAGE);
}

/* More than twice PATH_MAX. */
static void deep_paths(void)
{
	char name[NAME_MAX + 1] = {};
	int fd;

	memset(name, '\n', NAME_MAX);
	for (int i = 0; i < DEPTH; i++)
		CHECK(!mkdir(name, 0700) && !chdir(name));
	fd = open("file", O_CREAT | O_WRONLY, 0600);
	CHECK(write(fd, name, 1) == 1 && !unlink("file") && !close(fd));
	for (int i = 0; i < DEPTH; i++)
		CHECK(!chdir("..") && !rmdir(name));
}

static void *meet(void *unused)
{
	pthread_barrier_wait(&all_started);
	return NULL;
}

static void many_threads(void)
{
	pthread_t *threads = calloc(nr_threads, sizeof(*threads));

	pthread_barrier_init(&all_started, NULL, nr_threads);
	for (int i = 0; i < nr_threads; i++)
		threads[i] = start_thread(meet, NULL);
	for (int i = 0; i < nr_threads; i++)
		CHECK(!pthread_join(threads[i], NULL));
	exit(0);
}

/* Mostly what gets past the first checks: zeros, small numbers, and pointers to more of them. */
static void fill_wildly(void *memory, size_t size, void *page)
{
	__u16 *halves = memory;
	__u64 *words = memory;

	for (int i = 0; i < size / sizeof(*halves); i++)
		halves[i] = random() % 3 ? 0 : random() % (random() % 8 ? 32 : USHRT_MAX);
	for (int i = 0; page && i < size / sizeof(*words); i++)
		if (random() % 4 == 0)
			words[i] = (long)page + random() % PAGE;
}

static void *rewrite_entries(void *entries)
{
	while (racing())
		((char *)entries)[random() % (8 * sizeof(struct io_uring_sqe))] = random() % 64;
	return NULL;
}

/* Ends with operations in flight. They may close any fd, or never complete. */
static void submit_wildly(void)
{
	struct io_uring_params ring = { .flags = random() % 4 ? 0 : IORING_SETUP_SQPOLL };
	int fd = syscall(SYS_io_uring_setup, 8, &ring), ends[2];
	char *page = mmap(NULL, PAGE, RW, ANON, -1, 0), *queue;
	struct io_uring_sqe *entries;

	if (fd < 0)
		return;
	queue = mmap(NULL, PAGE, RW, MAP_SHARED, fd, IORING_OFF_SQ_RING);
	entries = mmap(NULL, PAGE, RW, MAP_SHARED, fd, IORING_OFF_SQES);
	CHECK(queue != MAP_FAILED && entries != MAP_FAILED);
	CHECK(!socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) && !chdir("/proc"));
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	alarm(2);
	if (random() % 2)
		start_thread(rewrite_entries, entries);
	for (int round = 0; round < ROUNDS / 5; round++) {
		fill_wildly(page, PAGE, page);
		for (int i = 0; i < 8; i++) {
			entries[i] = (struct io_uring_sqe){
				.opcode = random() % 70, .flags = random() % 2 ? 0 : random() % 128,
				.fd = ends[random() % 2], .len = random() % 40,
				.addr = (long)page + random() % PAGE, .user_data = random() % 4,
			};
			if (random() % 3 == 0)
				fill_wildly(&entries[i].off, 32, page);
			((__u32 *)(queue + ring.sq_off.array))[i] = i;
		}
		__atomic_add_fetch((__u32 *)(queue + ring.sq_off.tail), 8, __ATOMIC_RELEASE);
		syscall(SYS_io_uring_enter, fd, 8, 0, IORING_ENTER_SQ_WAKEUP, NULL, 0);
		syscall(SYS_io_uring_register, fd, random() % 36, page, random() % 4);
	}
}

static void wild_io_uring(void)
{
	unsigned int seed = random();
	pid_t child = fork();
	int status;

	if (!child) {
		srandom(seed);
		submit_wildly();
		_exit(0);
	}
	status = status_of(child);
	CHECK(!status || status == SIGALRM || status == SIGPIPE);
}

static void wild_netlink(void)
{
	static const int families[] = {
		NETLINK_ROUTE, NETLINK_SOCK_DIAG, NETLINK_GENERIC, NETLINK_AUDIT, NETLINK_XFRM,
	};
	int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_NONBLOCK, families[random() % 5]);
	static struct nlmsghdr message[PAGE / sizeof(struct nlmsghdr)];

	for (int round = 0; fd >= 0 && round < ROUNDS; round++) {
		size_t len = sizeof(*message) + random() % 300;

		fill_wildly(message, len, NULL);
		message->nlmsg_len = random() % 8 ? len : random();
		message->nlmsg_type = random() % 128 + (random() % 4 ? 0 : 1000);
		message->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | (random() % 2 ? NLM_F_DUMP : 0);
		send(fd, message, len, 0);
		while (recv(fd, message, 1 + random() % PAGE, 0) > 0)
			;
	}
	close(fd);
}

int main(int argc, char **argv)
{
	static void (*const jobs[])(void) = {
		rewritten_arguments, closed_fds, moving_directory, userfaultfd_memory, deep_paths,
		many_threads, wild_io_uring, wild_netlink, NULL,
	};

	if (argc != 4)
		return 2;
	nr_threads = atoi(argv[3]);
	return run_jobs(argv, jobs);
}
