// SPDX-License-Identifier: GPL-2.0
/* What a traced program must not suffer from the module, nor the module from it. */
#include <poll.h>
#include <sys/fanotify.h>
#include <sys/file.h>
#include <sys/mman.h>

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

/* A copy of the program "app" that sleeps, and that the module has never seen. */
static pid_t start_new_app(const char *path)
{
	pid_t child;

	MUST(system(text("cp app %s", path)));
	child = MUST(fork());
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		_exit(execl(path, "app", "sleep", NULL));
	}
	while (!matches("@@app@@", read_file(text("/proc/%d/comm", child))) ||
	       !matches("@@State:\tS@@", read_file(text("/proc/%d/status", child))))
		usleep(2000);
	return child;
}

static bool is_named(pid_t app)
{
	return count_matches(parse_lines(read_file(FILES "blocked")), app, "@@ < doze+0x@@");
}

/* An open then waits for our answer, as it would for a dead server's. */
static int gate_opens_of(const char *path)
{
	int gate = fanotify_init(FAN_CLASS_CONTENT, O_RDONLY);

	if (gate < 0 || fanotify_mark(gate, FAN_MARK_ADD, FAN_OPEN_PERM, AT_FDCWD, path))
		return -1;
	return gate;
}

TEST_F_TIMEOUT(harm, a_file_that_never_opens_holds_no_reader, 200)
{
	char *path = text("%s/app", scratch_dir());
	struct fanotify_event_metadata open_event;
	struct fanotify_response answer;
	pid_t app = start_new_app(path);
	int gate = gate_opens_of(path);

	if (gate < 0)
		SKIP(return, "the kernel has no fanotify permission events");
	set_param("stack", "2");
	EXPECT_LINE_IN("blocked", app, "@@ (libc.so.6) < 0x@@]");
	EXPECT_LINE_IN("blocked", app, "@@ (libc.so.6) < 0x@@]");

	/* It asked once for both, and the answer still counts. */
	EXPECT_EQ(sizeof(open_event), read(gate, &open_event, sizeof(open_event)));
	EXPECT_EQ(0, poll(&(struct pollfd){ gate, POLLIN }, 1, 0));
	answer = (struct fanotify_response){ open_event.fd, FAN_ALLOW };
	MUST(write(gate, &answer, sizeof(answer)));
	while (!is_named(app))
		usleep(10000);
}

static pid_t start_reader(void)
{
	pid_t reader = MUST(fork());

	if (!reader) {
		read_file(FILES "blocked");
		_exit(0);
	}
	return reader;
}

TEST_F_TIMEOUT(harm, a_passing_failure_is_not_remembered, 200)
{
	char *path = text("%s/app", scratch_dir());
	struct fanotify_event_metadata open_event;
	pid_t app = start_new_app(path), reader;
	int gate = gate_opens_of(path);

	if (gate < 0)
		SKIP(return, "the kernel has no fanotify permission events");
	set_param("stack", "2");
	reader = start_reader();
	MUST(read(gate, &open_event, sizeof(open_event)));
	MUST(write(gate, &(struct fanotify_response){ open_event.fd, FAN_DENY },
		   sizeof(struct fanotify_response)));
	close(gate);
	MUST(waitpid(reader, NULL, 0));
	EXPECT_TRUE(is_named(app));
}

TEST_F_TIMEOUT(harm, a_reader_that_is_killed_leaves_its_load_counted, 200)
{
	char *path = text("%s/app", scratch_dir());
	struct fanotify_event_metadata open_event;
	pid_t app = start_new_app(path), reader;
	int gate = gate_opens_of(path);

	if (gate < 0)
		SKIP(return, "the kernel has no fanotify permission events");
	set_param("stack", "2");
	reader = start_reader();
	MUST(read(gate, &open_event, sizeof(open_event)));
	kill(reader, SIGKILL);
	MUST(waitpid(reader, NULL, 0));

	/* The file system holds one loader already, so it is not asked again. */
	EXPECT_FALSE(is_named(app));
	EXPECT_EQ(0, poll(&(struct pollfd){ gate, POLLIN }, 1, 0));
	close(gate);
	while (!is_named(app))
		usleep(10000);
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

static void read_until_data(void *fd)
{
	char byte;

	pin_to_cpu(1);
	while (syscall(SYS_read, (long)fd, &byte, 1) != 1)
		;
}

static bool is_unlocked_soon(int fd)
{
	for (int tries = 0; tries < 500; tries++, usleep(10000))
		if (!flock(fd, LOCK_EX | LOCK_NB))
			return !flock(fd, LOCK_UN);
	return false;
}

/* The reader spends most of its time in the probe, on the way up from so deep a file. */
TEST_F_TIMEOUT(harm, a_file_that_is_closed_under_a_probe_is_released, 200)
{
	int dir = MUST(deep_directory(scratch_dir(), 400));
	int other = MUST(openat(dir, "locked", O_RDONLY | O_CREAT, 0600)), ends[2];

	if (sysconf(_SC_NPROCESSORS_ONLN) < 2)
		SKIP(return, "needs two CPUs");
	MUST(pipe(ends));
	pin_to_cpu(0);
	trace_self("read");
	for (int round = 0; round < 30; round++) {
		int fd = MUST(openat(dir, "locked", O_RDONLY));
		struct thread *reader;

		MUST(flock(fd, LOCK_EX));
		reader = start_thread("reader", read_until_data, (void *)(long)fd);
		usleep(20000);
		MUST(dup2(ends[0], fd));
		wait_in_call(reader->tid, SYS_read);
		ASSERT_TRUE(is_unlocked_soon(other));
		MUST(write(ends[1], "x", 1));
		join(reader);
		close(fd);
	}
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
