// SPDX-License-Identifier: GPL-2.0
/* Waiting for descriptors, and asynchronous I/O. */
#include <linux/aio_abi.h>
#include <linux/io_uring.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/fanotify.h>
#include <sys/select.h>

#include "abi.h"

/* An empty pipe: only its writing end is ready. */
static int ends[2];
static char *reader, *writer;
static const __u64 usr1 = 1 << (SIGUSR1 - 1);
static struct timespec no_time;

static void start(const char *syscalls)
{
	MUST(pipe(ends));
	reader = named(ends[0]);
	writer = named(ends[1]);
	trace_self(syscalls);
}

TEST(poll_shows_who_is_ready)
{
	struct pollfd fds[100];

	start("ppoll");
	fds[0] = (struct pollfd){ ends[0], POLLIN, POLLERR };
	fds[1] = (struct pollfd){ ends[1], POLLIN | POLLOUT };
	syscall(SYS_ppoll, fds, 2, NULL, &usr1, 8);
	EXPECT_ARGS(self,
		    "ppoll(ufds: [{ fd: %s, events: POLLIN }, { fd: %s, events: POLLIN|POLLOUT }] => [{ fd: %s, revents: POLLOUT }], nfds: 2, tsp: NULL, sigmask: [SIGUSR1], sigsetsize: 8) = 1",
		    reader, writer, writer);
	syscall(SYS_ppoll, fds, 1, &no_time, NULL, 8);
	EXPECT_ARGS(self,
		    "ppoll(ufds: [{ fd: %s, events: POLLIN }], nfds: 1, tsp: { tv_sec: 0, tv_nsec: 0 }, sigmask: NULL, sigsetsize: 8) = 0",
		    reader);
	for (int i = 0; i < 100; i++)
		fds[i] = (struct pollfd){ i == 99 ? ends[1] : -1, POLLOUT };
	syscall(SYS_ppoll, fds, 100, NULL, NULL, 8);
	EXPECT_ARGS(self,
		    "ppoll(ufds: [@@{ fd: -1, events: POLLOUT }, ...] => [{ fd: %s, revents: POLLOUT }], nfds: 100, tsp: NULL, sigmask: NULL, sigsetsize: 8) = 1",
		    writer);
}

static fd_set *both_ends(void)
{
	fd_set *set = calloc(1, sizeof(*set));

	FD_SET(ends[0], set);
	FD_SET(ends[1], set);
	return set;
}

TEST(select_sets)
{
	unsigned long mask[] = { (unsigned long)&usr1, 8 };
	struct timespec brief = { 0, 1000 };
	fd_set *set;

	start("*select*");
	syscall(SYS_pselect6, 20, NULL, both_ends(), NULL, NULL, mask);
	EXPECT_ARGS(self,
		    "pselect6(n: 20, inp: NULL, outp: [%s, %s] => [%s], exp: NULL, tsp: NULL, sig: { sigmask: [SIGUSR1], sigsetsize: 8 }) = 1",
		    reader, writer, writer);
	syscall(SYS_pselect6, ends[1], both_ends(), NULL, NULL, &brief, NULL);
	EXPECT_ARGS(self,
		    "pselect6(n: %d, inp: [%s] => [], outp: NULL, exp: NULL, tsp: { tv_sec: 0, tv_nsec: 1000 } => { tv_sec: 0, tv_nsec: 0 }, sig: NULL) = 0",
		    ends[1], reader);
	/* The kernel does not look beyond its table of descriptors. */
	set = both_ends();
	FD_SET(1023, set);
	syscall(SYS_pselect6, 1 << 20, set, NULL, NULL, &no_time, NULL);
	EXPECT_ARGS(self,
		    "pselect6(n: 1048576, inp: [%s, %s] => [], outp: NULL, exp: NULL, tsp: { tv_sec: 0, tv_nsec: 0 }, sig: NULL) = 0",
		    reader, writer);
#if IS_32BIT
	syscall(SYS_select, (long[]){ 20, 0, (long)both_ends(), 0, (long)&no_time });
	EXPECT_ARGS(self,
		    "select(arg: { n: 20, inp: NULL, outp: [%s, %s] => [%s], exp: NULL, tvp: { tv_sec: 0, tv_usec: 0 } }) = 1",
		    reader, writer, writer);
#endif
}

TEST(epoll)
{
	struct epoll_event event = { EPOLLOUT | EPOLLET, { .u64 = 0x1122334455 } }, ready[4];
	int fd = MUST(epoll_create1(0));

	start("epoll*");
	epoll_ctl(fd, EPOLL_CTL_ADD, ends[1], &event);
	EXPECT_ARGS(self,
		    "epoll_ctl(epfd: %s, op: EPOLL_CTL_ADD, fd: %s, event: { events: EPOLLOUT|EPOLLET, data: 0x1122334455 }) = 0",
		    named(fd), writer);
	epoll_pwait(fd, ready, 4, -1, NULL);
	EXPECT_ARGS(self,
		    "epoll_pwait(epfd: %s, events: [{ events: EPOLLOUT, data: 0x1122334455 }], maxevents: 4, timeout: -1, sigmask: NULL, sigsetsize: 8) = 1",
		    named(fd));
	epoll_ctl(fd, EPOLL_CTL_DEL, ends[1], &event);
	EXPECT_ARGS(self, "epoll_ctl(epfd: %s, op: EPOLL_CTL_DEL, fd: %s) = 0", named(fd), writer);
}

TEST(fanotify_mask_is_64_bits)
{
	char *result;

	trace_self("fanotify_mark");
	result = outcome(fanotify_mark(-1, FAN_MARK_ADD, FAN_OPEN | 1ULL << 50, AT_FDCWD, "/"));
	EXPECT_ARGS(self,
		    "fanotify_mark(fanotify_fd: -1, flags: FAN_MARK_ADD, mask: FAN_OPEN|0x4000000000000, dfd: AT_FDCWD, pathname: \"/\") = %s",
		    result);
}

TEST(aio)
{
	struct iocb request = { .aio_data = 7, .aio_lio_opcode = IOCB_CMD_PWRITE, .aio_nbytes = 1 };
	aio_context_t context = 0;
	struct io_event event;

	start("io_*");
	if (syscall(SYS_io_setup, 1, &context) && errno == ENOSYS)
		SKIP(return, "this kernel has no aio");
	EXPECT_ARGS(self, "io_setup(nr_events: 1, ctxp: [%#lx]) = 0", context);
	request.aio_fildes = ends[1];
	request.aio_buf = (uintptr_t)reader;
	syscall(SYS_io_submit, context, 1, (struct iocb *[]){ &request });
	EXPECT_ARGS(self,
		    "io_submit(ctx_id: %#lx, nr: 1, iocbpp: [{ aio_data: 0x7, aio_lio_opcode: IOCB_CMD_PWRITE, aio_fildes: %s, aio_buf: %p, aio_nbytes: 1, aio_offset: 0 }]) = 1",
		    context, writer, reader);
	syscall(SYS_io_getevents, context, 1, 1, &event, NULL);
	EXPECT_ARGS(self,
		    "io_getevents(ctx_id: %#lx, min_nr: 1, nr: 1, events: [{ data: 0x7, obj: %p, res: 1, res2: 0 }], timeout: NULL) = 1",
		    context, &request);
}

TEST(io_uring)
{
	struct io_uring_params params = { .flags = IORING_SETUP_CLAMP };
	struct __kernel_timespec brief = { 0, 1000 };
	struct io_uring_getevents_arg wait = { .ts = (uintptr_t)&brief };
	int fd;

	start("io_uring*");
	fd = syscall(SYS_io_uring_setup, 4, &params);
	if (fd < 0 && errno == ENOSYS)
		SKIP(return, "this kernel has no io_uring");
	EXPECT_ARGS(self,
		    "io_uring_setup(entries: 4, params: { flags: IORING_SETUP_CLAMP } => { sq_entries: 4, cq_entries: 8, flags: IORING_SETUP_CLAMP, features: IORING_FEAT_SINGLE_MMAP|@@, cqes: %u, flags: %u } }) = %s",
		    params.cq_off.cqes, params.cq_off.flags, named(fd));
	syscall(SYS_io_uring_register, fd, IORING_REGISTER_FILES, ends, 2);
	EXPECT_ARGS(self,
		    "io_uring_register(fd: %s, opcode: IORING_REGISTER_FILES, arg: [%s, %s], nr_args: 2) = 0",
		    named(fd), reader, writer);
	syscall(SYS_io_uring_enter, fd, 0, 1, IORING_ENTER_GETEVENTS | IORING_ENTER_EXT_ARG, &wait,
		sizeof(wait));
	EXPECT_ARGS(self,
		    "io_uring_enter(fd: %s, to_submit: 0, min_complete: 1, flags: IORING_ENTER_GETEVENTS|IORING_ENTER_EXT_ARG, argp: { sigmask: NULL, sigmask_sz: 0, ts: { tv_sec: 0, tv_nsec: 1000 } }, argsz: 24) = %s",
		    named(fd), failure(ETIME));
}

TEST_HARNESS_MAIN_IN_BOTH_ABIS
