// SPDX-License-Identifier: GPL-2.0
/* The arguments of io_uring's operations, and of io_uring_register(). */
#include <arpa/inet.h>
#include <linux/futex.h>
#include <linux/openat2.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <time.h>

#include "uring.h"

#define TRACING	"/sys/kernel/tracing/"

static struct ring ring;
static char *dir, *file, buffer[64];
static int fd, res;

/* Runs the operation. Its line has those arguments, and the result that the program got. */
#define CHECK(arguments, op, ...) do {							\
	res = run_entry(&ring, ENTRY(IORING_OP_##op, .user_data = 7, __VA_ARGS__));	\
	EXPECT_ARGS(self, "io_uring:" #op "(%s, user_data: 0x7) = %s", arguments,	\
		    result_of(res));							\
} while (0)

/* The same where the result is a new fd. */
#define CHECK_FD(arguments, shown, op, ...) do {					\
	res = run_entry(&ring, ENTRY(IORING_OP_##op, .user_data = 7, __VA_ARGS__));	\
	ASSERT_LE(0, res);								\
	EXPECT_ARGS(self, "io_uring:" #op "(%s, user_data: 0x7) = %s", arguments, shown); \
} while (0)

static void start(const char *syscalls)
{
	ring = make_ring(8, 0);
	dir = trace_in_scratch(syscalls);
	fd = make_file("f");
	file = named(fd);
}

TEST(a_read_of_an_eventfd_is_decoded)
{
	int counter = eventfd(42, 0);

	if (!SHOWS_OPERATIONS)
		SKIP(return, NO_OPERATIONS);
	start("io_uring:READ");
	ASSERT_EQ(8, run_entry(&ring, ENTRY(IORING_OP_READ, .fd = counter, .addr = (long)buffer,
					    .len = 8, .user_data = 7)));
	EXPECT_ARGS(self, "io_uring:READ(fd: %s, buf: [42], len: 8, off: 0, user_data: 0x7) = 8",
		    named(counter));
}

TEST(every_opcode_has_the_kernels_name)
{
	char *all, *at;
	int count = 0;

	if (!SHOWS_OPERATIONS)
		SKIP(return, NO_OPERATIONS);
	start("%io_uring");
	MUST(system("mkdir " TRACING "instances/uring && echo 1 >" TRACING
		    "instances/uring/events/io_uring/io_uring_req_failed/enable"));
	/* With a flag that no kernel has, none of them runs. */
	for (int opcode = 0; opcode < 256; opcode++) {
		queue_entry(&ring, (struct io_uring_sqe){ opcode, 0x80, .user_data = opcode + 1 });
		ASSERT_EQ(-EINVAL, reap(&ring).res);
	}
	all = read_file(TRACING "instances/uring/trace");
	MUST(rmdir(TRACING "instances/uring"));
	for (at = all; (at = strstr(at, "user_data ")); at++) {
		unsigned int data;
		char name[32];

		if (sscanf(at, "user_data %x, opcode %31[^,]", &data, name) != 2 ||
		    !strcmp(name, "INVALID"))
			break;
		/* The one that tracefs does not spell as the header does. */
		EXPECT_ARGS(self, "io_uring:%s(@@sqe_flags: 0x80, user_data: %#x) = %s",
			    strcmp(name, "EPOLL") ? name : "EPOLL_CTL", data, failure(EINVAL));
		count++;
	}
	EXPECT_LE(IORING_OP_LAST, count);
	EXPECT_ARGS(self,
		    "io_uring:UNKNOWN(opcode: 255, fd: 0, off: 0x0, addr: 0x0, len: 0, flags: 0x0, sqe_flags: 0x80, user_data: 0x100) = %s",
		    failure(EINVAL));
}

TEST(reads_and_writes)
{
	struct iovec vec[] = { { buffer, 2 }, { buffer + 2, 3 } };
	const char *halves =
		"[{ iov_base: \"wo\", iov_len: 2 }, { iov_base: \"rld\", iov_len: 3 }]";

	if (!SHOWS_OPERATIONS)
		SKIP(return, NO_OPERATIONS);
	start("%io_uring");
	CHECK(text("fd: %s, buf: %p, len: 5, off: 6", file, buffer),
	      READ, .fd = fd, .addr = POINTER(buffer), .len = 5, .off = 6);
	set_param("string_size", "32");
	CHECK(text("fd: %s, buf: \"hello world\", len: 64, off: -1", file),
	      READ, .fd = fd, .addr = POINTER(buffer), .len = 64, .off = -1);
	CHECK(text("fd: %s, vec: %s, vlen: 2, off: 6", file, halves),
	      READV, .fd = fd, .addr = POINTER(vec), .len = 2, .off = 6);
	CHECK(text("fd: %s, vec: %s, vlen: 2, off: 20", file, halves),
	      WRITEV, .fd = fd, .addr = POINTER(vec), .len = 2, .off = 20);
	CHECK(text("fd: %s, buf: \"new\", len: 3, off: 8589934592, rw_flags: RWF_DSYNC", file),
	      WRITE, .fd = fd, .addr = POINTER(untouched("new", 3)), .len = 3, .off = 1ULL << 33,
	      .rw_flags = RWF_DSYNC);
	CHECK(text("fd: 99, buf: %p, len: 1, off: 0", buffer),
	      READ, .fd = 99, .addr = POINTER(buffer), .len = 1);
	CHECK(text("fd: %s, flags: IORING_FSYNC_DATASYNC", file),
	      FSYNC, .fd = fd, .fsync_flags = IORING_FSYNC_DATASYNC);
	CHECK(text("fd: %s, off: 1, len: 2, flags: SYNC_FILE_RANGE_WRITE", file), SYNC_FILE_RANGE,
	      .fd = fd, .off = 1, .len = 2, .sync_range_flags = SYNC_FILE_RANGE_WRITE);
	CHECK(text("fd: %s, mode: FALLOC_FL_KEEP_SIZE, off: 3, len: 4", file),
	      FALLOCATE, .fd = fd, .len = FALLOC_FL_KEEP_SIZE, .off = 3, .addr = 4);
	CHECK(text("fd: %s, off: 1, len: 2, advice: POSIX_FADV_RANDOM", file),
	      FADVISE, .fd = fd, .off = 1, .len = 2, .fadvise_advice = POSIX_FADV_RANDOM);
	CHECK(text("addr: %p, len: 64, advice: MADV_WILLNEED", ring.sqes),
	      MADVISE, .addr = POINTER(ring.sqes), .len = 64, .fadvise_advice = MADV_WILLNEED);
	CHECK(text("fd: %s, length: 5", file), FTRUNCATE, .fd = fd, .off = 5);
}

TEST(paths)
{
	struct open_how how = { .flags = O_RDONLY, .resolve = RESOLVE_BENEATH };
	struct statx stat;
	char *cwd;

	if (!SHOWS_OPERATIONS)
		SKIP(return, NO_OPERATIONS);
	start("%io_uring");
	set_param("string_size", "32");
	cwd = text("AT_FDCWD<%s>", dir);
	CHECK("dfd: AT_FDCWD, filename: \"/etc/nope\", flags: O_RDONLY",
	      OPENAT, .fd = AT_FDCWD, .addr = POINTER("/etc/nope"));
	CHECK_FD(text("dfd: %s, filename: \"g\", flags: O_WRONLY|O_CREAT, mode: 0600", cwd),
		 named(res), OPENAT, .fd = AT_FDCWD, .addr = POINTER("g"),
		 .open_flags = O_WRONLY | O_CREAT, .len = 0600);
	CHECK_FD(text("dfd: %s, filename: \"g\", how: %s, usize: 24", cwd,
		      "{ flags: O_RDONLY, resolve: RESOLVE_BENEATH }"), named(res),
		 OPENAT2, .fd = AT_FDCWD, .addr = POINTER("g"), .addr2 = POINTER(&how), .len = 24);
	CHECK(text("fd: @@<%s/g>", dir), CLOSE, .fd = res);
	CHECK(text("dfd: %s, filename: \"f\", flags: AT_SYMLINK_NOFOLLOW@@, %s", cwd,
		   "mask: STATX_SIZE, buffer: { @@stx_size: 11@@ }"),
	      STATX, .fd = AT_FDCWD, .addr = POINTER("f"), .len = STATX_SIZE,
	      .statx_flags = AT_SYMLINK_NOFOLLOW, .addr2 = POINTER(&stat));
	CHECK(text("dfd: %s, pathname: \"d\", mode: 0750", cwd),
	      MKDIRAT, .fd = AT_FDCWD, .addr = POINTER("d"), .len = 0750);
	CHECK(text("olddfd: 99, oldname: \"d\", newdfd: %s, newname: \"e\", flags: %s", cwd,
		   "RENAME_NOREPLACE"),
	      RENAMEAT, .fd = 99, .addr = POINTER("d"), .len = AT_FDCWD,
	      .addr2 = POINTER("e"), .rename_flags = RENAME_NOREPLACE);
	CHECK(text("olddfd: %s, oldname: \"f\", newdfd: %s, newname: \"h\", flags: 0", cwd, cwd),
	      LINKAT, .fd = AT_FDCWD, .addr = POINTER("f"), .len = AT_FDCWD, .addr2 = POINTER("h"));
	CHECK(text("oldname: \"f\", newdfd: %s, newname: \"s\"", cwd),
	      SYMLINKAT, .fd = AT_FDCWD, .addr = POINTER("f"), .addr2 = POINTER("s"));
	CHECK(text("dfd: %s, pathname: \"d\", flags: AT_REMOVEDIR", cwd),
	      UNLINKAT, .fd = AT_FDCWD, .addr = POINTER("d"), .unlink_flags = AT_REMOVEDIR);

	CHECK(text("fd: %s, name: \"trusted.a\", value: \"one\", size: 3, flags: XATTR_CREATE",
		   file),
	      FSETXATTR, .fd = fd, .addr = POINTER("trusted.a"), .addr2 = POINTER("one"), .len = 3,
	      .xattr_flags = XATTR_CREATE);
	CHECK(text("fd: %s, name: \"trusted.a\", value: %s, size: 64", file,
		   res < 0 ? "0x@@" : "\"one\""),
	      FGETXATTR, .fd = fd, .addr = POINTER("trusted.a"), .addr2 = POINTER(buffer),
	      .len = 64);
	CHECK("pathname: \"/nope\", name: \"user.b\", value: \"two\", size: 3, flags: 0", SETXATTR,
	      .addr3 = POINTER("/nope"), .addr = POINTER("user.b"), .addr2 = POINTER("two"),
	      .len = 3);
	CHECK("pathname: \"/nope\", name: \"user.b\", value: NULL, size: 0",
	      GETXATTR, .addr3 = POINTER("/nope"), .addr = POINTER("user.b"));
}

static char *loopback(const struct sockaddr_in *address)
{
	return text("{ sin_family: AF_INET, sin_port: %d, sin_addr: 127.0.0.1 }",
		    ntohs(address->sin_port));
}

TEST(sockets)
{
	struct sockaddr_in address = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } }, peer;
	int server = MUST(socket(AF_INET, SOCK_STREAM, 0)), client, accepted;
	struct msghdr message = { .msg_iov = &(struct iovec){ buffer, 4 }, .msg_iovlen = 1 };
	const char *header = "{ @@, msg_iov: [{ iov_base: \"ping\", iov_len: 4 }], @@ }";
	socklen_t len = sizeof(address);
	char *shown;

	if (!SHOWS_OPERATIONS)
		SKIP(return, NO_OPERATIONS);
	start("%io_uring");
	set_param("string_size", "32");
	MUST(bind(server, (void *)&address, len));
	MUST(listen(server, 1));
	MUST(getsockname(server, (void *)&address, &len));
	shown = loopback(&address);
	CHECK(text("fd: %d<TCP:@@>, addr: %s, addrlen: 16", server, shown),
	      BIND, .fd = server, .addr = POINTER(&address), .addr2 = len);
	CHECK(text("fd: %d<TCP:@@>, backlog: 3", server), LISTEN, .fd = server, .len = 3);
	CHECK_FD("family: AF_INET, type: SOCK_STREAM, protocol: IPPROTO_TCP",
		 text("%d<TCP:@@>", res),
		 SOCKET, .fd = AF_INET, .off = SOCK_STREAM, .len = IPPROTO_TCP);
	client = res;
	CHECK(text("fd: %d<TCP:@@>, addr: %s, addrlen: 16", client, shown),
	      CONNECT, .fd = client, .addr = POINTER(&address), .addr2 = len);
	CHECK_FD(text("fd: %d<TCP:@@>, addr: %s, addrlen: [16], flags: SOCK_CLOEXEC", server,
		      loopback(&peer)),
		 text("%d<TCP:[127.0.0.1:%d 127.0.0.1:%d]>", res, ntohs(address.sin_port),
		      ntohs(peer.sin_port)),
		 ACCEPT, .fd = server, .addr = POINTER(&peer), .addr2 = POINTER(&len),
		 .accept_flags = SOCK_CLOEXEC);
	accepted = res;
	CHECK(text("fd: %d<TCP:@@>, buf: \"ping\", len: 4, flags: MSG_NOSIGNAL", client),
	      SEND, .fd = client, .addr = POINTER("ping"), .len = 4, .msg_flags = MSG_NOSIGNAL);
	CHECK(text("fd: %d<TCP:@@>, buf: \"ping\", len: 64, flags: 0, ioprio: %s", accepted,
		   "IORING_RECVSEND_POLL_FIRST"),
	      RECV, .fd = accepted, .addr = POINTER(buffer), .len = 64,
	      .ioprio = IORING_RECVSEND_POLL_FIRST);
	CHECK(text("fd: %d<TCP:@@>, msg: %s, flags: 0", client, header),
	      SENDMSG, .fd = client, .addr = POINTER(&message));
	memset(buffer, 0, sizeof(buffer));
	CHECK(text("fd: %d<TCP:@@>, msg: %s, flags: MSG_WAITALL", accepted, header),
	      RECVMSG, .fd = accepted, .addr = POINTER(&message), .msg_flags = MSG_WAITALL);
	CHECK(text("fd: %d<TCP:@@>, cmd_op: SOCKET_URING_OP_SIOCOUTQ, flags: 0", client),
	      URING_CMD, .fd = client, .cmd_op = 1);
	CHECK(text("fd: %s, cmd_op: 0x1, flags: 0", file), URING_CMD, .fd = fd, .cmd_op = 1);
	CHECK(text("fd: %d<TCP:@@>, how: SHUT_WR", client), SHUTDOWN, .fd = client, .len = SHUT_WR);
	CHECK(text("fd: %s, buf: \"x\", len: 1, flags: 0, addr: %s, addr_len: 16", file, shown),
	      SEND, .fd = fd, .addr = POINTER("x"), .len = 1, .addr2 = POINTER(&address),
	      .addr_len = len);
}

TEST(waiting_and_the_rest)
{
	struct futex_waitv waiter = { 1, POINTER(buffer), FUTEX_32 };
	struct epoll_event event = { EPOLLIN, { .u64 = 5 } };
	struct __kernel_timespec brief = { 0, 1000 };
	int ends[2], epoll = MUST(epoll_create1(0));
	pid_t child = spawn_sleeper("victim");
	siginfo_t info = {};

	if (!SHOWS_OPERATIONS)
		SKIP(return, NO_OPERATIONS);
	start("%io_uring");
	MUST(pipe(ends));
	EXPECT_EQ(POLLOUT, RUN(&ring, POLL_ADD, .fd = ends[1], .poll32_events = POLLOUT));
	EXPECT_ARGS(self,
		    "io_uring:POLL_ADD(fd: %s, events: EPOLLOUT, flags: 0, user_data: 0x0) = EPOLLOUT",
		    named(ends[1]));
	CHECK("target: 0x9, flags: 0", POLL_REMOVE, .addr = 9);
	CHECK("ts: { tv_sec: 0, tv_nsec: 1000 }, count: 2, flags: IORING_TIMEOUT_BOOTTIME",
	      TIMEOUT, .addr = POINTER(&brief), .len = 1, .off = 2,
	      .timeout_flags = IORING_TIMEOUT_BOOTTIME);
	CHECK("target: 0x9, ts: { tv_sec: 0, tv_nsec: 1000 }, flags: IORING_TIMEOUT_UPDATE",
	      TIMEOUT_REMOVE, .addr = 9, .addr2 = POINTER(&brief),
	      .timeout_flags = IORING_TIMEOUT_UPDATE);
	CHECK(text("target: 0x0, flags: IORING_ASYNC_CANCEL_FD, fd: %s", file),
	      ASYNC_CANCEL, .fd = fd, .cancel_flags = IORING_ASYNC_CANCEL_FD);
	CHECK(text("epfd: %s, op: EPOLL_CTL_ADD, fd: %s, event: { events: EPOLLIN, data: 0x5 }",
		   named(epoll), named(ends[0])),
	      EPOLL_CTL, .fd = epoll, .len = EPOLL_CTL_ADD, .off = ends[0],
	      .addr = POINTER(&event));
	CHECK(text("fd_in: %s, off_in: 6, fd_out: %s, off_out: -1, len: 5, flags: SPLICE_F_MORE",
		   file, named(ends[1])), SPLICE, .splice_fd_in = fd, .splice_off_in = 6,
	      .fd = ends[1], .off = -1, .len = 5, .splice_flags = SPLICE_F_MORE);
	CHECK(text("fd_in: %s, fd_out: %s, len: 5, flags: 0", named(ends[0]), file),
	      TEE, .splice_fd_in = ends[0], .fd = fd, .len = 5);
	CHECK(text("addr: %p, len: 16, nr: 4, bgid: 3, bid: 10", buffer),
	      PROVIDE_BUFFERS, .addr = POINTER(buffer), .len = 16, .fd = 4, .buf_group = 3,
	      .off = 10);
	CHECK("nr: 4, bgid: 3", REMOVE_BUFFERS, .fd = 4, .buf_group = 3);
	CHECK(text("fd: %s, cmd: IORING_MSG_DATA, len: 1, data: 0x2, flags: 0", file),
	      MSG_RING, .fd = fd, .len = 1, .off = 2);
	CHECK(text("uaddr: %p, val: 0x00000001, mask: FUTEX_BITSET_MATCH_ANY, flags: %s", buffer,
		   "FUTEX2_SIZE_U32"),
	      FUTEX_WAIT, .addr = POINTER(buffer), .addr2 = 1, .addr3 = ~0U, .fd = FUTEX_32);
	CHECK(text("uaddr: %p, mask: 0x3, nr: 2, flags: FUTEX2_SIZE_U32", buffer),
	      FUTEX_WAKE, .addr = POINTER(buffer), .addr2 = 2, .addr3 = 3, .fd = FUTEX_32);
	CHECK(text("waiters: [{ val: 0x00000001, uaddr: %p, flags: %s }], nr_futexes: 1", buffer,
		   "FUTEX2_SIZE_U32"),
	      FUTEX_WAITV, .addr = POINTER(&waiter), .len = 1);
	kill(child, SIGKILL);
	CHECK(text("which: P_PID, upid: %d (victim), infop: %s, options: WEXITED", child,
		   res ? "0x@@" : "{ @@CLD_KILLED@@ }"),
	      WAITID, .len = P_PID, .fd = child, .addr2 = POINTER(&info), .file_index = WEXITED);
}

/* An index is never taken for the fd of that number. */
TEST(registered_files_and_buffers)
{
	/* 6.1 registers no memory that is mapped from a file. */
	char *buffer = malloc(64);
	struct iovec all = { buffer, 64 };
	int fds[] = { -1, -1, -1 };

	if (!SHOWS_OPERATIONS)
		SKIP(return, NO_OPERATIONS);
	start("%io_uring");
	set_param("string_size", "32");
	fds[1] = fd;
	MUST(enroll(&ring, IORING_REGISTER_FILES, fds, 3));
	MUST(enroll(&ring, IORING_REGISTER_BUFFERS, &all, 1));
	CHECK(text("fd: 1<%s/f>, buf: \"hello\", len: 5, off: 0, buf_index: 0, %s", dir,
		   "sqe_flags: IOSQE_FIXED_FILE"),
	      READ_FIXED, .flags = IOSQE_FIXED_FILE, .fd = 1, .addr = POINTER(buffer), .len = 5);
	CHECK(text("fd: %s, buf: \"he\", len: 2, off: 0, buf_index: 0", file),
	      WRITE_FIXED, .fd = fd, .addr = POINTER(buffer), .len = 2);
	CHECK("fd: 2, flags: 0, sqe_flags: IOSQE_FIXED_FILE",
	      FSYNC, .flags = IOSQE_FIXED_FILE, .fd = 2);
	CHECK("fd: 2147483647, flags: 0, sqe_flags: IOSQE_FIXED_FILE",
	      FSYNC, .flags = IOSQE_FIXED_FILE, .fd = INT32_MAX);
	CHECK("dfd: AT_FDCWD, filename: \"/\", flags: O_RDONLY, file_index: @@_INDEX_ALLOC",
	      OPENAT, .fd = AT_FDCWD, .addr = POINTER("/"), .file_index = IORING_FILE_INDEX_ALLOC);
	CHECK(text("file_index: %d", fds[0] + 1), CLOSE, .file_index = (fds[0] = res) + 1);
	CHECK(text("fds: [%s], nr: 1, off: 2", file),
	      FILES_UPDATE, .addr = POINTER(&fd), .len = 1, .off = 2);

	/* The open replaces the file that the index has at submission. */
	QUEUE(&ring, OPENAT, .flags = IOSQE_IO_LINK, .fd = AT_FDCWD, .addr = POINTER("/dev/null"),
	      .file_index = 2);
	QUEUE(&ring, READ, .flags = IOSQE_FIXED_FILE, .fd = 1, .addr = POINTER(buffer), .len = 1);
	EXPECT_EQ(0, reap(&ring).res);
	EXPECT_EQ(0, reap(&ring).res);
	EXPECT_ARGS(self, "io_uring:READ(fd: 1</dev/null>, @@) = 0");

	res = RUN(&ring, FIXED_FD_INSTALL, .flags = IOSQE_FIXED_FILE, .fd = 2);
	EXPECT_ARGS(self, "io_uring:FIXED_FD_INSTALL(fd: 2<%s/f>, flags: 0, @@) = %s", dir,
		    res < 0 ? failure(-res) : named(res));
}

#define CHECK_REGISTER(shown, op, arg, count) do {					\
	char *result_ = outcome(enroll(&ring, IORING_##op, arg, count));		\
	EXPECT_ARGS(self, "io_uring_register(fd: %s, opcode: IORING_" #op		\
		    ", arg: %s, nr_args: %d) = %s", named(ring.fd), shown, (int)(count), result_); \
} while (0)

#define WORDS(...)	((__u32 [10]) { __VA_ARGS__ })

/* From 6.12's header. */
#define IORING_REGISTER_PBUF_STATUS	26
#define IORING_REGISTER_NAPI		27
#define IORING_REGISTER_CLOCK		29
#define IORING_REGISTER_CLONE_BUFFERS	30

TEST(operations_are_refused_only_where_they_cannot_be_shown)
{
	trace_self("all");
	EXPECT_EQ(SHOWS_OPERATIONS ? 0 : EINVAL, try_param("syscalls", "%io_uring"));
	EXPECT_EQ(SHOWS_OPERATIONS ? 0 : EINVAL, try_param("syscalls", "io_uring:read*"));
	EXPECT_EQ(0, try_param("syscalls", "all,!%io_uring"));
}

TEST(registering)
{
	struct io_uring_restriction rules[] = {
		{ IORING_RESTRICTION_SQE_OP, { IORING_OP_READ } },
		{ IORING_RESTRICTION_SQE_FLAGS_ALLOWED, { IOSQE_ASYNC } },
		{ IORING_RESTRICTION_REGISTER_OP, { IORING_REGISTER_PROBE } },
	};
	struct io_uring_buf_reg group = { .ring_entries = 4, .bgid = 3 };
	struct io_uring_probe *probe = calloc(1, 4096);
	struct iovec all = { buffer, sizeof(buffer) };
	__u64 tags[] = { 0xa, 0 };
	int fds[] = { -1, -1 };

	start("io_uring_register");
	fds[0] = fd;
	CHECK_REGISTER(text("{ nr: 2, flags: 0, data: [%s, -1], tags: [0xa, 0x0] }", file),
		       REGISTER_FILES2, (&(struct io_uring_rsrc_register){
			       .nr = 2, .data = POINTER(fds), .tags = POINTER(tags) }), 32);
	CHECK_REGISTER(text("{ offset: 1, data: [%s] }", file), REGISTER_FILES_UPDATE,
		       (&(struct io_uring_rsrc_update){ 1, .data = POINTER(fds) }), 1);
	CHECK_REGISTER("{ nr: 1, flags: IORING_RSRC_REGISTER_SPARSE, data: NULL, tags: NULL }",
		       REGISTER_BUFFERS2,
		       (&(struct io_uring_rsrc_register){ 1, IORING_RSRC_REGISTER_SPARSE }), 32);
	CHECK_REGISTER(text("{ offset: 0, data: [%s], tags: NULL, nr: 1 }",
			    text("{ iov_base: %p, iov_len: 64 }", buffer)), REGISTER_BUFFERS_UPDATE,
		       (&(struct io_uring_rsrc_update2){ .data = POINTER(&all), .nr = 1 }), 32);
	CHECK_REGISTER(text("{ last_op: IORING_OP_@@, ops_len: 2, ops: [%s, %s] }",
			    "{ op: IORING_OP_NOP, flags: IO_URING_OP_SUPPORTED }",
			    "{ op: IORING_OP_READV, flags: IO_URING_OP_SUPPORTED }"),
		       REGISTER_PROBE, probe, 2);
	memset(probe, 0, 4096);
	CHECK_REGISTER(text("{ @@ops_len: %d, ops: [@@], ... }", probe->ops_len),
		       REGISTER_PROBE, probe, 256);
	CHECK_REGISTER(text("[{ opcode: %s }, { opcode: %s }, { opcode: %s }]",
			    "IORING_RESTRICTION_SQE_OP, sqe_op: IORING_OP_READ",
			    "IORING_RESTRICTION_SQE_FLAGS_ALLOWED, sqe_flags: IOSQE_ASYNC",
			    "IORING_RESTRICTION_REGISTER_OP, register_op: IORING_REGISTER_PROBE"),
		       REGISTER_RESTRICTIONS, rules, 3);
	group.ring_addr = POINTER(aligned_alloc(65536, 65536));
	CHECK_REGISTER(text("{ ring_addr: %#llx, ring_entries: 4, bgid: 3, flags: 0 }",
			    group.ring_addr), REGISTER_PBUF_RING, &group, 1);
	CHECK_REGISTER("{ buf_group: 3, head: 0 }", REGISTER_PBUF_STATUS, WORDS(3), 1);
	CHECK_REGISTER(text("{ addr: 0x0, fd: %s, flags: IORING_ASYNC_CANCEL_FD, timeout: %s }",
			    file, "{ tv_sec: 1, tv_nsec: 2 }"),
		       REGISTER_SYNC_CANCEL, (&(struct io_uring_sync_cancel_reg){
			       0, fd, IORING_ASYNC_CANCEL_FD, { 1, 2 } }), 1);
	CHECK_REGISTER("{ off: 0, len: 2 }", REGISTER_FILE_ALLOC_RANGE,
		       (&(struct io_uring_file_index_range){ 0, 2 }), 0);
	CHECK_REGISTER("{ busy_poll_to: 50, prefer_busy_poll: 1 }@@", REGISTER_NAPI,
		       WORDS(50, 1), 1);
	CHECK_REGISTER("{ clockid: CLOCK_BOOTTIME }", REGISTER_CLOCK, WORDS(CLOCK_BOOTTIME), 0);
	CHECK_REGISTER(text("{ src_fd: %s, flags: 0 }", file), REGISTER_CLONE_BUFFERS,
		       WORDS(fd), 1);
	CHECK_REGISTER(text("%p", BAD_ADDRESS), REGISTER_FILES_UPDATE2, BAD_ADDRESS, 32);
}

TEST_HARNESS_MAIN_IN_BOTH_ABIS
