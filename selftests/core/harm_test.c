// SPDX-License-Identifier: GPL-2.0
/* What a traced program must not suffer from the module, nor the module from it. */
#include <netinet/in.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>

#include "abi.h"
#include "maze.h"
#include "threads.h"

#define RW	(PROT_READ | PROT_WRITE)

FIXTURE(harm) {};

FIXTURE_SETUP(harm)
{
	trace_self("sendmmsg");
}

FIXTURE_TEARDOWN(harm)
{
}

TEST_F(harm, a_lease_is_not_broken)
{
	int fd = make_file(text("%s/leased", scratch_dir()));
	char *data = (char *)MUST(mmap(NULL, 4096, RW, MAP_PRIVATE, fd, 0));
	struct thread *waiter = start_waiter("waiter", wait_for_zero, data + 64);

	signal(SIGIO, SIG_IGN);
	MUST(fcntl(fd, F_SETLEASE, F_WRLCK));
	EXPECT_LINE_IN("blocked", waiter->tid, "futex(uaddr: %p, @@", data + 64);
	EXPECT_EQ(F_WRLCK, fcntl(fd, F_GETLEASE));
}

static char opened_path[PATH_MAX];

/*
 * The path is absolute, so only the probe looks at @fd. If the kernel did too, it could lose the
 * race with a close, and keep the file until the call returns even with no tracer.
 */
static void open_until_found(void *fd)
{
	int found;

	pin_to_cpu(1);
	while ((found = syscall(SYS_openat, (long)fd, opened_path, O_RDONLY)) < 0)
		;
	close(found);
}

static bool is_unlocked_soon(int fd)
{
	for (int tries = 0; tries < 500; tries++, usleep(10000))
		if (!flock(fd, LOCK_EX | LOCK_NB))
			return !flock(fd, LOCK_UN);
	return false;
}

/* The opener spends most of its time in the probe, on the way up from so deep a file. */
TEST_F_TIMEOUT(harm, a_file_that_is_closed_under_a_probe_is_released, 200)
{
	int dir = MUST(deep_directory(scratch_dir(), 400));
	int other = MUST(openat(dir, "locked", O_RDONLY | O_CREAT, 0600));
	const char *fifo = text("%s/fifo", scratch_dir());
	char *last_letter = stpcpy(opened_path, fifo) - 1;

	if (sysconf(_SC_NPROCESSORS_ONLN) < 2)
		SKIP(return, "needs two CPUs");
	MUST(mkfifo(fifo, 0600));
	pin_to_cpu(0);
	trace_self("openat");
	for (int round = 0; round < 150; round++) {
		int fd = MUST(openat(dir, "locked", O_RDONLY));
		struct thread *opener;

		MUST(flock(fd, LOCK_EX));
		*last_letter = '-';
		opener = start_thread("opener", open_until_found, (void *)(long)fd);
		usleep(3000);
		/* The call whose probe has the file goes on to wait for a writer. */
		*last_letter = 'o';
		MUST(close(fd));
		wait_in_call(opener->tid, SYS_openat);
		ASSERT_TRUE(is_unlocked_soon(other));
		close(MUST(open(fifo, O_WRONLY)));
		join(opener);
	}
}

#define WATCHED_FD	50
#define FDS_MAX		60

/* The probe looks at the fd, and the call fails before it does, since the list is too long. */
static void look_at_fd(void *unused)
{
	struct pollfd fds[FDS_MAX + 1];

	pin_to_cpu(1);
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = (struct pollfd){ WATCHED_FD, POLLIN };
	for (;;)
		syscall(SYS_ppoll, fds, ARRAY_SIZE(fds), NULL, NULL, 0);
}

/* It has data that its peer will never take, so its last close() lingers. */
static int lingering_socket(const struct sockaddr_in *address)
{
	int fd = MUST(socket(AF_INET, SOCK_STREAM, 0));
	static char data[1 << 16];

	MUST(setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){ 1 }, sizeof(int)));
	MUST(setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){ 1, 1000 },
			sizeof(struct linger)));
	MUST(connect(fd, (const void *)address, sizeof(*address)));
	while (send(fd, data, sizeof(data), MSG_DONTWAIT) > 0)
		;
	return fd;
}

static void do_nothing(int signal)
{
}

TEST_F_TIMEOUT(harm, no_kernel_worker_lingers_on_a_socket_that_a_probe_had, 200)
{
	struct sockaddr_in address = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int listener = MUST(socket(AF_INET, SOCK_STREAM, 0));
	const struct itimerval often = { { 0, 5000 }, { 0, 5000 } };

	if (sysconf(_SC_NPROCESSORS_ONLN) < 2)
		SKIP(return, "needs two CPUs");
	MUST(setsockopt(listener, SOL_SOCKET, SO_RCVBUF, &(int){ 1 }, sizeof(int)));
	MUST(bind(listener, (void *)&address, sizeof(address)));
	MUST(listen(listener, 200));
	MUST(getsockname(listener, (void *)&address, &(socklen_t){ sizeof(address) }));
	MUST(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ FDS_MAX, FDS_MAX }));
	signal(SIGALRM, do_nothing);
	pin_to_cpu(0);
	trace_self("ppoll");
	start_thread("looker", look_at_fd, NULL);
	for (int round = 0; round < 100; round++) {
		int fd = lingering_socket(&address);

		MUST(dup2(fd, WATCHED_FD));
		close(fd);
		usleep(1000);
		/* If the last reference is ours after all, a signal ends the lingering. */
		MUST(setitimer(ITIMER_REAL, &often, NULL));
		close(WATCHED_FD);
		MUST(setitimer(ITIMER_REAL, &(struct itimerval){}, NULL));
	}
	usleep(100000);
	EXPECT_NE(0, system("grep -qs sk_stream_wait_close /proc/[0-9]*/stack"));
}

TEST_F_TIMEOUT(harm, a_reader_of_blocked_delays_no_close, 200)
{
	int dir = MUST(deep_directory(scratch_dir(), 400));
	pid_t reader = MUST(fork());

	while (!reader) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		free(read_file(FILES "blocked"));
	}
	for (int round = 0; round < 2000; round++) {
		int fd = MUST(openat(dir, "locked", O_RDONLY | O_CREAT, 0600));

		ASSERT_EQ(0, flock(fd, LOCK_EX | LOCK_NB));
		poll(&(struct pollfd){ fd, POLLPRI }, 1, 1);
		close(fd);
	}
	EXPECT_EQ(0, waitpid(reader, NULL, WNOHANG));
}

static void write_from(void *address)
{
	int ends[2];

	MUST(pipe(ends));
	MUST(write(ends[1], calloc(1, 65536), MUST(fcntl(ends[1], F_SETPIPE_SZ, 1))));
	syscall(SYS_write, ends[1], address, 4096);
}

TEST_F(harm, a_huge_page_is_not_faulted_in)
{
	int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB;
	unsigned char resident;
	struct thread *writer;
	void *page;

	if (!getenv("SYSBEAUTY_DISPOSABLE") || system("echo 1 2>&- >/proc/sys/vm/nr_hugepages"))
		SKIP(return, "needs a disposable machine with huge pages");
	page = (void *)MUST(mmap(NULL, 4096, RW, flags, -1, 0));
	set_param("string_size", "8");
	writer = start_waiter("writer", write_from, page);
	EXPECT_LINE_IN("blocked", writer->tid, "write(@@, buf: %p, @@", page);
	MUST(mincore(page, 4096, &resident));
	EXPECT_EQ(0, resident & 1);
}

TEST_HARNESS_MAIN
