// SPDX-License-Identifier: GPL-2.0
/* What becomes of an io_uring operation between its submission and its last result. */
#include <arpa/inet.h>
#include <poll.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "../../module/debugfs/control.h"
#include "uring.h"

/* From docs/io_uring.md. */
#define FLIGHTS_PER_USER	12288

static struct ring ring;
static char buffer[64];
static int ends[2];
static const struct __kernel_timespec an_hour = { 3600 }, brief = { 0, 2000000 };

#define READ_PIPE(data, ...) \
	QUEUE(&ring, READ, .fd = ends[0], .addr = POINTER(buffer), .len = 8, .user_data = data, \
	      __VA_ARGS__)

static void start(unsigned int entries, unsigned int flags)
{
	MUST(pipe(ends));
	trace_self("%io_uring");
	ring = make_ring(entries, flags);
}

static void __attribute__((__constructor__)) need_operations(void)
{
	if (!SHOWS_OPERATIONS)
		ksft_exit_skip(NO_OPERATIONS "\n");
}

static size_t count(const char *pattern)
{
	return count_matches(read_trace(), 0, pattern);
}

static void wait_for_lines(size_t wanted, const char *pattern)
{
	while (count(pattern) < wanted)
		usleep(10000);
}

/* The calls and the errors in a row of summary. */
static char *counts_of(const char *name)
{
	char *row = strstr(read_file(FILES "summary"), text("\n%s ", name));
	unsigned long calls = 0, errors = 0;

	if (row)
		sscanf(row, "%*s %lu %lu", &calls, &errors);
	return text("%lu %lu", calls, errors);
}

TEST(it_runs_from_submission_to_completion)
{
	__u64 before, submitted, written, after;
	struct line line;

	start(8, 0);
	READ_PIPE(1);
	READ_PIPE(2);
	before = now_ns();
	submit(&ring);
	submitted = now_ns();
	EXPECT_LINE(self, "io_uring:READ(fd: %s, buf: %p, len: 8, off: 0, user_data: 0x1) ...",
		    named(ends[0]), buffer);
	EXPECT_LINE(self, "io_uring:READ(@@, user_data: 0x2) ...");
	written = now_ns();
	MUST(write(ends[1], "abc", 3));
	EXPECT_EQ(3, reap(&ring).res);
	after = now_ns();
	EXPECT_EQ(1, count("@@) ..."));
	line = last_call(self, "io_uring:READ(");
	EXPECT_LE(before / 1000, line.start_ms * 1000 + 1);
	EXPECT_GE(submitted / 1000 + 1, line.start_ms * 1000);
	EXPECT_LE(written / 1000, (line.start_ms + line.duration_ms) * 1000 + 2);
	EXPECT_GE(after / 1000 + 2, (line.start_ms + line.duration_ms) * 1000);
}

/* Its operations end after it has begun, and it is running all the same. */
TEST(a_waiting_enter_is_still_listed)
{
	pid_t child;

	trace_self("io_uring*");
	child = MUST(fork());
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		ring = make_ring(8, 0);
		QUEUE(&ring, NOP);
		_exit(syscall(SYS_io_uring_enter, ring.fd, 1, 2, IORING_ENTER_GETEVENTS, 0, 0));
	}
	wait_in_call(child, SYS_io_uring_enter);
	EXPECT_LINE(child, "io_uring:NOP(user_data: 0x0) = 0");
	EXPECT_LINE(child, "io_uring_enter(@@) ...@@");
}

TEST(every_kind_of_ring)
{
	static const unsigned int kinds[] = {
		IORING_SETUP_SQE128, SETUP_NO_SQARRAY, SETUP_NO_SQARRAY | IORING_SETUP_SQE128,
		IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN, IORING_SETUP_COOP_TASKRUN,
	};

	trace_self("%io_uring");
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		ring = try_ring(4, kinds[i]);
		if (ring.fd < 0 && kinds[i] & SETUP_NO_SQARRAY)
			continue;
		for (int n = 0; n < 6; n++) {
			RUN(&ring, FSYNC, .fd = 100 + n, .user_data = i);
			EXPECT_CALL(self, "io_uring:FSYNC(fd: %d, flags: 0, user_data: 0x%zx) = %s",
				    100 + n, i, failure(EBADF));
		}
	}
}

TEST(a_worker_completes_it)
{
	int fd;

	MUST(chdir(scratch_dir()));
	fd = make_file("f");
	start(8, 0);
	set_param("tids", "%d", self);
	set_param("string_size", "16");
	RUN(&ring, READ, .flags = IOSQE_ASYNC, .fd = fd, .addr = POINTER(buffer), .len = 5);
	EXPECT_CALL(self, "io_uring:READ(fd: %s, buf: \"hello\", @@) = 5", named(fd));
}

TEST(links)
{
	start(8, 0);
	set_param("string_size", "16");
	/* The write sends what the read has yet to bring. */
	memcpy(buffer, "old", 3);
	READ_PIPE(1, .flags = IOSQE_IO_HARDLINK);
	QUEUE(&ring, WRITE, .fd = ends[1], .addr = POINTER(buffer), .len = 3, .user_data = 2);
	submit(&ring);
	MUST(write(ends[1], "new", 3));
	reap(&ring);
	reap(&ring);
	EXPECT_CALL(self, "io_uring:WRITE(fd: @@, buf: \"new\", @@, user_data: 0x2) = 3");
	MUST(read(ends[0], buffer, 3));

	READ_PIPE(3, .flags = IOSQE_IO_LINK);
	QUEUE(&ring, LINK_TIMEOUT, .flags = IOSQE_IO_LINK, .addr = POINTER(&brief), .len = 1);
	QUEUE(&ring, NOP, .user_data = 5);
	for (int i = 0; i < 3; i++)
		reap(&ring);
	EXPECT_CALL(self, "io_uring:READ(@@, sqe_flags: IOSQE_IO_LINK, user_data: 0x3) = %s",
		    failure(ECANCELED));
	EXPECT_CALL(self, "io_uring:LINK_TIMEOUT(ts: { tv_sec: 0, tv_nsec: 2000000 }, @@) = %s",
		    failure(ETIME));
	EXPECT_CALL(self, "io_uring:NOP(user_data: 0x5) = %s", failure(ECANCELED));
}

TEST(a_refused_entry_and_its_link)
{
	start(8, 0);
	QUEUE(&ring, NOP, .flags = IOSQE_IO_LINK, .user_data = 1);
	QUEUE(&ring, OPENAT, .fd = AT_FDCWD, .addr = POINTER(BAD_ADDRESS), .user_data = 2);
	reap(&ring);
	reap(&ring);
	EXPECT_LINE(self, "io_uring:NOP(@@) = %s", failure(ECANCELED));
	EXPECT_LINE(self, "io_uring:OPENAT(dfd: @@, filename: %p, @@) = %s", BAD_ADDRESS,
		    failure(EFAULT));
	EXPECT_EQ(2, count("@@"));
}

TEST(multishot_and_cancellation)
{
	int pair[2];

	start(8, 0);
	set_param("string_size", "16");
	MUST(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair));
	RUN(&ring, PROVIDE_BUFFERS, .addr = POINTER(buffer), .len = 16, .fd = 4, .buf_group = 3);
	QUEUE(&ring, RECV, .flags = IOSQE_BUFFER_SELECT, .ioprio = IORING_RECV_MULTISHOT,
	      .fd = pair[0], .buf_group = 3, .user_data = 1);
	submit(&ring);
	for (int len = 1; len <= 3; len++) {
		MUST(write(pair[1], "abc", len));
		EXPECT_LINE(self,
			    "io_uring:RECV(fd: %d<UNIX@@>, buf: NULL, len: 0, flags: 0, ioprio: IORING_RECV_MULTISHOT, sqe_flags: IOSQE_BUFFER_SELECT, buf_group: 3, user_data: 0x1) = %d [buffer %d] [more]",
			    pair[0], len, reap(&ring).flags >> IORING_CQE_BUFFER_SHIFT);
	}
	EXPECT_LINE(self, "io_uring:RECV(@@) ...");
	RUN(&ring, ASYNC_CANCEL, .addr = 1, .user_data = 2);
	reap(&ring);
	EXPECT_LINE(self, "io_uring:RECV(@@) = %s", failure(ECANCELED));
	EXPECT_LINE(self, "io_uring:ASYNC_CANCEL(target: 0x1, flags: 0, user_data: 0x2) = 0");
	EXPECT_EQ(0, count("@@) ..."));
	EXPECT_STREQ("4 1", counts_of("io_uring:RECV"));
}

TEST(each_accepted_socket_is_named)
{
	struct sockaddr address = { AF_UNIX };
	int server = MUST(socket(AF_UNIX, SOCK_STREAM, 0));
	socklen_t len = sizeof(address);

	MUST(bind(server, &address, sizeof(address.sa_family)));
	MUST(getsockname(server, &address, &len));
	MUST(listen(server, 2));
	start(8, 0);
	QUEUE(&ring, ACCEPT, .fd = server, .ioprio = IORING_ACCEPT_MULTISHOT);
	submit(&ring);
	for (int i = 0; i < 2; i++) {
		MUST(connect(MUST(socket(AF_UNIX, SOCK_STREAM, 0)), &address, len));
		EXPECT_CALL(self, "io_uring:ACCEPT(@@) = %d<UNIX@@> [more]", reap(&ring).res);
	}
}

TEST(a_poll_gets_new_user_data)
{
	start(8, 0);
	QUEUE(&ring, POLL_ADD, .fd = ends[0], .poll32_events = POLLIN, .len = IORING_POLL_ADD_MULTI,
	      .user_data = 1);
	EXPECT_EQ(0, RUN(&ring, POLL_REMOVE, .addr = 1, .off = 2,
			 .len = IORING_POLL_UPDATE_USER_DATA | IORING_POLL_ADD_MULTI));
	MUST(write(ends[1], "a", 1));
	EXPECT_EQ(2, reap(&ring).user_data);
	EXPECT_CALL(self, "io_uring:POLL_ADD(@@, user_data: 0x2) = EPOLLIN [more]");
}

TEST(zero_copy_ends_with_its_notification)
{
	struct sockaddr_in address = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int fd = MUST(socket(AF_INET, SOCK_DGRAM, 0));
	socklen_t len = sizeof(address);

	MUST(bind(fd, (void *)&address, len));
	MUST(getsockname(fd, (void *)&address, &len));
	MUST(connect(fd, (void *)&address, len));
	start(8, 0);
	EXPECT_EQ(4, RUN(&ring, SEND_ZC, .fd = fd, .addr = POINTER(buffer), .len = 4));
	MUST(read(fd, buffer, 4));
	EXPECT_EQ(IORING_CQE_F_NOTIF, reap(&ring).flags);
	EXPECT_LINE(self, "io_uring:SEND_ZC(@@) = 4 [more]");
	EXPECT_LINE(self, "io_uring:SEND_ZC(@@) = 0 [buffer released]");
	EXPECT_EQ(2, count("@@"));
}

TEST(skipped_completions)
{
	const __u8 quiet = IOSQE_CQE_SKIP_SUCCESS;

	start(8, 0);
	set_param("string_size", "16");
	QUEUE(&ring, WRITE, .flags = quiet, .fd = ends[1], .addr = POINTER("abc"), .len = 3);
	submit(&ring);
	EXPECT_LINE(self, "io_uring:WRITE(fd: @@, buf: \"abc\", @@) = ? [completion skipped]");
	EXPECT_EQ(1, count("@@"));

	/* A failure is posted after all, but then those of its links are not. */
	QUEUE(&ring, FSYNC, .flags = quiet | IOSQE_IO_LINK, .fd = 99, .user_data = 2);
	QUEUE(&ring, NOP, .user_data = 3);
	EXPECT_EQ(-EBADF, reap(&ring).res);
	wait_for_lines(1, "io_uring:NOP(@@) = @@");
	EXPECT_LINE(self, "io_uring:FSYNC(fd: 99, @@) = ? [completion skipped]");
	EXPECT_LINE(self, "io_uring:FSYNC(fd: 99, @@) = %s", failure(EBADF));
	EXPECT_LINE(self, "io_uring:NOP(user_data: 0x3) = %s [completion skipped]",
		    failure(ECANCELED));
	EXPECT_EQ(4, count("@@"));

	/* The kernel uses their requests again, here for operations that are not selected. */
	set_param("syscalls", "io_uring:WRITE");
	for (int i = 0; i < 8; i++)
		QUEUE(&ring, NOP);
	reap(&ring);
	EXPECT_EQ(4, count("@@"));
	EXPECT_EQ(0, get_stat("untracked"));
}

TEST(overflow)
{
	start(2, 0);
	/* It shares its user_data with the last one, and must not get that one's result. */
	READ_PIPE(8);
	submit(&ring);
	for (int i = 1; i <= 8; i++) {
		QUEUE(&ring, CLOSE, .fd = 100 + i, .user_data = i);
		submit(&ring);
	}
	EXPECT_TRUE(*SQ(&ring, flags) & IORING_SQ_CQ_OVERFLOW);
	for (int i = 1; i <= 8; i++)
		EXPECT_LINE(self, "io_uring:CLOSE(fd: %d, user_data: %#x) = %s%s", 100 + i, i,
			    failure(EBADF), i > ring.params.cq_entries ? " [overflowed]" : "");
	EXPECT_LINE(self, "io_uring:READ(@@) ...");

	/* Two that end together cannot be told apart, until only one is left. */
	QUEUE(&ring, NOP, .user_data = 9);
	QUEUE(&ring, NOP, .user_data = 9);
	submit(&ring);
	EXPECT_LINE(self, "io_uring:NOP(@@) = 0 [overflowed] [likely: matched by user_data]");
	EXPECT_LINE(self, "io_uring:NOP(@@) = 0 [overflowed]");
	for (int i = 0; i < 10; i++)
		reap(&ring);
	EXPECT_EQ(11, count("@@"));
}

TEST(a_message_is_no_result)
{
	struct ring other = make_ring(8, 0);

	start(8, 0);
	READ_PIPE(5);
	submit(&ring);
	EXPECT_EQ(0, RUN(&other, MSG_RING, .fd = ring.fd, .off = 5, .len = 42));
	EXPECT_EQ(42, reap(&ring).res);
	EXPECT_LINE(self, "io_uring:READ(@@) ...");
	EXPECT_EQ(2, count("@@"));
}

static void *own_a_polled_ring(void *tid)
{
	prctl(PR_SET_NAME, "owner");
	*(pid_t *)tid = gettid();
	set_param("tids", "%d", gettid());
	set_param("comms", "owner");
	ring = make_ring(8, IORING_SETUP_SQPOLL);
	RUN(&ring, OPENAT, .fd = AT_FDCWD, .addr = POINTER("/dev/null"));
	return NULL;
}

TEST(a_polled_ring_is_its_owners)
{
	pthread_t thread;
	struct line line;
	pid_t owner;

	trace_self("%io_uring");
	pthread_create(&thread, NULL, own_a_polled_ring, &owner);
	pthread_join(thread, NULL);
	line = last_call(owner, "io_uring:OPENAT(");
	EXPECT_STREQ("owner", line.comm);
	EXPECT_TRUE(matches("@@filename: \"/dev/null\"@@ = @@</dev/null>", line.call));

	/* With the owner gone, they are the process's. */
	set_param("tids", "%d", self);
	set_param("comms", "test");
	while (!access(text("/proc/self/task/%d", owner), F_OK))
		usleep(1000);
	RUN(&ring, NOP);
	EXPECT_CALL(self, "io_uring:NOP(user_data: 0x0) = 0");
}

TEST(work_in_flight_when_the_ring_goes)
{
	char *cancelled = text("@@) = %s", failure(ECANCELED));
	pid_t child;

	start(8, 0);
	READ_PIPE(1);
	QUEUE(&ring, TIMEOUT, .addr = POINTER(&an_hour), .len = 1);
	submit(&ring);
	close_ring(&ring);
	wait_for_lines(2, cancelled);

	child = MUST(fork());
	if (!child) {
		prctl(PR_SET_NAME, "doomed");
		ring = make_ring(8, 0);
		READ_PIPE(3);
		submit(&ring);
		raise(SIGKILL);
	}
	MUST(waitpid(child, NULL, 0));
	wait_for_lines(3, cancelled);
	EXPECT_EQ(3, count("@@"));
	EXPECT_STREQ("doomed", last_call(child, "io_uring:READ(").comm);
}

TEST(what_does_not_fit_is_counted)
{
	const int beyond = 20;

	start(64, 0);
	set_param("lines", "N");
	/* Those that are likely over make way. */
	for (int i = 0; i < 64; i++)
		QUEUE(&ring, TIMEOUT, .flags = IOSQE_CQE_SKIP_SUCCESS, .addr = POINTER(&an_hour),
		      .len = 1);
	submit(&ring);
	for (int i = 0; i < FLIGHTS_PER_USER; i++) {
		QUEUE(&ring, TIMEOUT, .addr = POINTER(&an_hour), .len = 1, .user_data = i);
		if (ring.queued == 64)
			submit(&ring);
	}
	EXPECT_EQ(0, get_stat("untracked"));
	set_param("lines", "Y");
	for (int i = 0; i < beyond; i++)
		RUN(&ring, NOP);
	EXPECT_EQ(beyond, get_stat("untracked"));
	for (int i = 0; i < beyond; i++)
		EXPECT_EQ(-1, last_call(self, "io_uring:NOP(").duration_ms);
	EXPECT_STREQ(text("%d 0", beyond), counts_of("io_uring:NOP"));

	MUST(enroll(&ring, IORING_REGISTER_SYNC_CANCEL,
		    &(struct io_uring_sync_cancel_reg){ 1, .timeout = { -1, -1 } }, 1));
	reap(&ring);
	RUN(&ring, NOP);
	EXPECT_LE(0, last_call(self, "io_uring:NOP(").duration_ms);
	set_param("syscalls", "getpid");
}

/* Each has a path of 4,000 bytes, and waits behind a read. */
TEST(large_arguments_are_cut_and_the_line_stays)
{
	char *path = memset(calloc(1, 4001), '/', 4000);
	const int total = 400;
	size_t whole;

	start(512, 0);
	set_param("buffer_size_kb", "4096");
	READ_PIPE(0, .flags = IOSQE_IO_HARDLINK);
	for (int i = 1; i <= total; i++)
		QUEUE(&ring, UNLINKAT, .flags = i < total ? IOSQE_IO_HARDLINK : 0, .fd = AT_FDCWD,
		      .addr = POINTER(path), .user_data = i);
	submit(&ring);
	MUST(write(ends[1], "a", 1));
	for (int i = 0; i <= total; i++)
		reap(&ring);
	whole = count(text("io_uring:UNLINKAT(dfd: AT_FDCWD, pathname: \"%s\", @@", path));
	EXPECT_LT(total / 2, whole);
	EXPECT_GT(total, whole);
	EXPECT_EQ(total - whole, get_stat("cut"));
	EXPECT_EQ(total - whole, count("io_uring:UNLINKAT(@@//\"..., @@ [arguments cut]"));
	EXPECT_EQ(0, get_stat("untracked"));
	EXPECT_STREQ(text("%d %d", total, total), counts_of("io_uring:UNLINKAT"));
}

static bool stop;

static void *rewrite(void *unused)
{
	for (__u32 i = 0; !__atomic_load_n(&stop, __ATOMIC_RELAXED); i++) {
		__atomic_store_n(&SQ(&ring, array)[0], i % 3 ? 0 : i, __ATOMIC_RELAXED);
		__atomic_store_n(&ring.sqes->user_data, i, __ATOMIC_RELAXED);
	}
	return NULL;
}

/* Each line has the user_data and the result that the program got, or else ? for arguments. */
TEST(a_ring_that_is_being_rewritten)
{
	__u64 seen[500];
	struct lines lines;
	pthread_t thread;

	start(1, 0);
	*ring.sqes = (struct io_uring_sqe){ IORING_OP_CLOSE, .fd = 99 };
	pthread_create(&thread, NULL, rewrite, NULL);
	for (size_t done = 0; done < ARRAY_SIZE(seen);) {
		__atomic_store_n(SQ(&ring, tail), *SQ(&ring, head) + 1, __ATOMIC_RELEASE);
		if (syscall(SYS_io_uring_enter, ring.fd, 1, 0, 0, 0, 0) == 1)
			seen[done++] = reap(&ring).user_data;
	}
	__atomic_store_n(&stop, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);
	lines = read_trace();
	ASSERT_EQ(ARRAY_SIZE(seen), lines.count);
	for (size_t i = 0; i < lines.count; i++)
		EXPECT_STREQ(text("io_uring:CLOSE(fd: %s, user_data: 0x%llx) = %s",
				  strchr(lines.at[i].call, '?') ? "?" : "99", seen[i],
				  failure(EBADF)), lines.at[i].call);
	TH_LOG("%zu were rewritten in time", count_matches(lines, 0, "@@?@@"));
}

TEST(filters)
{
	start(8, 0);
	set_param("syscalls", "io_uring:FSYNC,IO_URING:n*,!io_uring:NOP128");
	KEEPS(RUN(&ring, NOP));
	DROPS(RUN(&ring, CLOSE, .fd = 99));
	DROPS(run_entry(&ring, ENTRY(200)));
	set_param("syscalls", "all,!%%io_uring");
	RUN(&ring, NOP);
	EXPECT_EQ(0, count("io_uring:@@"));
	set_param("syscalls", "all");
	RUN(&ring, NOP);
	EXPECT_EQ(1, count("io_uring:@@"));
	EXPECT_EQ(EINVAL, try_param("syscalls", "io_uring:NOPE"));

	trace_self("%io_uring");
	set_param("errors", "EBADF");
	KEEPS(RUN(&ring, CLOSE, .fd = 99));
	DROPS(RUN(&ring, NOP));
	trace_self("%io_uring");
	set_param("paths", "/dev/null");
	KEEPS(RUN(&ring, OPENAT, .fd = AT_FDCWD, .addr = POINTER("/dev/null")));
	DROPS(RUN(&ring, OPENAT, .fd = AT_FDCWD, .addr = POINTER("/dev/zero")));
	trace_self("%io_uring");
	set_param("min_duration_us", "1000");
	KEEPS(RUN(&ring, TIMEOUT, .addr = POINTER(&brief), .len = 1));
	set_param("min_duration_us", "1000000000");
	DROPS(RUN(&ring, NOP));
	trace_self("%io_uring");
	set_param("pids", "!%d", self);
	DROPS(RUN(&ring, NOP));
}

static __attribute__((noipa)) void submit_from_here(void)
{
	READ_PIPE(1);
	submit(&ring);
	asm volatile("");
}

TEST(callers_are_those_of_the_submission)
{
	start(8, 0);
	set_param("stack", "4");
	set_param("symbols", "submit_from_here");
	/* The first time, a reader has to load this program's symbols. */
	for (int i = 0; i < 2; i++) {
		submit_from_here();
		EXPECT_LINE(self, "io_uring:READ(@@) ... [at @@submit_from_here+@@]");
		MUST(write(ends[1], "a", 1));
		reap(&ring);
		EXPECT_CALL(self, "io_uring:READ(@@) = 1 [at @@submit_from_here+@@]");
		DROPS(RUN(&ring, NOP));
	}
}

TEST(json)
{
	char *all;

	start(8, 0);
	set_param("format", "json");
	QUEUE(&ring, NOP, .flags = IOSQE_CQE_SKIP_SUCCESS, .user_data = 1);
	RUN(&ring, CLOSE, .fd = 99, .user_data = 2);
	all = drain_pipe();
	EXPECT_TRUE(matches(text("{\"type\":\"call\",\"state\":\"noreturn\",@@%s,%s,@@%s@@}",
				 "\"name\":\"io_uring:NOP\"",
				 "\"args\":{\"sqe_flags\":\"IOSQE_@@\",\"user_data\":\"0x1\"}",
				 "\"ret\":null,@@\"notes\":[\"completion skipped\"]"),
			    strsep(&all, "\n")));
	EXPECT_TRUE(matches(text("{\"type\":\"call\",\"state\":\"done\",@@%s,%s,@@%s@@}",
				 "\"name\":\"io_uring:CLOSE\"",
				 "\"args\":{\"fd\":\"99\",\"user_data\":\"0x2\"}",
				 "\"ret\":-9,@@\"error\":\"EBADF\""),
			    strsep(&all, "\n")));
}

static int private_instance(void)
{
	char *all = text("pids=%d syscalls=%%io_uring string_size=8 enabled=Y", self);
	int instance = MUST(open(SYSBEAUTY_DEVICE, O_RDWR));

	for (char *one; (one = strsep(&all, " "));)
		MUST(write(instance, one, strlen(one)));
	return instance;
}

static size_t count_in(int instance, const char *pattern)
{
	int fd = MUST(ioctl(instance, SYSBEAUTY_OPEN, "trace"));
	char all[4096] = "";

	MUST(read(fd, all, sizeof(all) - 1));
	close(fd);
	return count_matches(parse_lines(all), 0, pattern);
}

TEST(each_instance_has_its_share)
{
	int stays, goes, comes;

	start(8, 0);
	stays = private_instance();
	goes = private_instance();
	READ_PIPE(1);
	submit(&ring);
	/* The next one gets its number, and must not get what was captured for it. */
	close(goes);
	comes = private_instance();
	MUST(write(ends[1], "secret", 6));
	reap(&ring);
	EXPECT_EQ(1, count_in(stays, "io_uring:READ(@@buf: \"secret\"@@) = 6"));
	EXPECT_EQ(1, count_in(comes, "io_uring:READ(fd: ?, buf: ?, @@) = 6"));
	EXPECT_EQ(1, count_in(comes, "@@"));
	EXPECT_CALL(self, "io_uring:READ(@@buf: %p@@) = 6", buffer);
}

TEST(nothing_is_kept_unless_it_is_selected)
{
	unsigned long long bytes;

	trace_self("io_uring_*");
	bytes = get_stat("other_bytes");
	start(8, 0);
	EXPECT_LT(bytes + (8 << 20), get_stat("other_bytes"));
	READ_PIPE(1);
	submit(&ring);
	set_param("syscalls", "io_uring_*");
	EXPECT_EQ(bytes, get_stat("other_bytes"));
	set_param("syscalls", "%%io_uring");
	MUST(write(ends[1], "a", 1));
	reap(&ring);
	EXPECT_LINE(self, "io_uring:READ(fd: ?, buf: ?, len: ?, off: ?, user_data: 0x1) = 1");
	EXPECT_EQ(-1, last_call(self, "io_uring:READ(").duration_ms);
}

TEST_HARNESS_MAIN
