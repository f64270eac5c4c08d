// SPDX-License-Identifier: GPL-2.0
/* Reads of a signalfd, an inotify or a fanotify fd, an eventfd and a timerfd. */
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/fanotify.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "abi.h"

static char buffer[16384];

#define EXPECT_READ(fd, ...) do {							\
	long got_ = MUST(read(fd, buffer, sizeof(buffer)));				\
	EXPECT_ARGS(self, "read(fd: %s, buf: %s, count: %zu) = %ld", named(fd),		\
		    text(__VA_ARGS__), sizeof(buffer), got_);				\
} while (0)

TEST(signalfd_names_the_signal_and_its_sender)
{
	sigset_t set;
	pid_t child;
	int fd;

	sigfillset(&set);
	sigprocmask(SIG_BLOCK, &set, NULL);
	fd = MUST(signalfd(-1, &set, 0));
	trace_self("read");
	kill(self, SIGUSR1);
	sigqueue(self, SIGUSR2, (union sigval){ .sival_ptr = (void *)42 });
	EXPECT_READ(fd,
		    "[{ ssi_signo: SIGUSR1, ssi_code: SI_USER, ssi_pid: %d (test), ssi_uid: 0 }, { ssi_signo: SIGUSR2, ssi_code: SI_QUEUE, ssi_pid: %d (test), ssi_uid: 0, ssi_int: 42, ssi_ptr: 0x2a }]",
		    self, self);

	child = spawn_sleeper("victim");
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	EXPECT_READ(fd,
		    "[{ ssi_signo: SIGCHLD, ssi_code: CLD_KILLED, ssi_pid: %d (victim), ssi_uid: 0, ssi_status: SIGKILL, ssi_utime: @@ }]",
		    child);
}

TEST(counters)
{
	int fd = MUST(eventfd(7, EFD_NONBLOCK)), timer = MUST(timerfd_create(CLOCK_MONOTONIC, 0));
	struct iovec halves[] = { { buffer, 3 }, { buffer + 100, 5 }, { buffer + 200, 8 } };

	trace_self("read,readv");
	EXPECT_READ(fd, "[7]");
	EXPECT_EQ(-1, read(fd, buffer, 8));
	EXPECT_ARGS(self, "read(fd: %s, buf: %p, count: 8) = %s", named(fd), buffer,
		    failure(EAGAIN));

	set_param("string_size", "2");
	eventfd_write(fd, 1ULL << 40);
	EXPECT_READ(fd, "[1099511627776]");
	set_param("string_size", "0");
	eventfd_write(fd, 1ULL << 40);
	MUST(readv(fd, halves, 3));
	EXPECT_ARGS(self,
		    "readv(fd: %s, vec: [{ iov_base: [1099511627776], iov_len: 3 }, { iov_base: <continued>, iov_len: 5 }, { iov_base: %p, iov_len: 8 }], vlen: 3) = 8",
		    named(fd), buffer + 200);

	/* It has expired by the time of the read, which therefore does not sleep. */
	timerfd_settime(timer, TFD_TIMER_ABSTIME, &(struct itimerspec){ {}, { 0, 1 } }, NULL);
	MUST(poll(&(struct pollfd){ timer, POLLIN }, 1, -1));
	EXPECT_READ(timer, "[1]");
}

TEST(a_name_does_not_make_a_file_an_eventfd)
{
	int fd = MUST(memfd_create("anon_inode:[eventfd]", 0));

	MUST(pwrite(fd, "password", 8, 0));
	trace_self("read");
	EXPECT_READ(fd, "%p", buffer);
}

TEST(inotify_events)
{
	int fd = MUST(inotify_init()), watch;
	const struct inotify_event *event = (void *)buffer;
	long got;

	trace_in_scratch("read");
	watch = MUST(inotify_add_watch(fd, ".", IN_CREATE | IN_MOVE));
	MUST(mkdir("a\n", 0700));
	EXPECT_READ(fd,
		    "[{ wd: %d, mask: IN_CREATE|IN_ISDIR, cookie: 0, len: 16, name: \"a\\n\" }]",
		    watch);
	MUST(rename("a\n", "b"));
	EXPECT_READ(fd,
		    "[{ wd: %d, mask: IN_MOVED_FROM|IN_ISDIR, cookie: %u, len: 16, name: \"a\\n\" }, { wd: %d, mask: IN_MOVED_TO|IN_ISDIR, cookie: %u, len: 16, name: \"b\" }]",
		    watch, event->cookie, watch, event->cookie);

	/* 4 KiB hold 128 of these. */
	for (int i = 0; i < 200; i++)
		MUST(mkdir(text("%d", i), 0700));
	got = MUST(read(fd, buffer, sizeof(buffer)));
	EXPECT_ARGS(self, "read(@@ name: \"127\" }, ...], count: 16384) = %ld", got);

	inotify_rm_watch(fd, watch);
	EXPECT_READ(fd, "[{ wd: %d, mask: IN_IGNORED, cookie: 0, len: 0 }]", watch);
}

TEST(fanotify_events_name_their_files)
{
	const struct fanotify_event_metadata *event = (void *)buffer;
	int fd = fanotify_init(FAN_REPORT_PIDFD, O_RDONLY);
	char *dir = trace_in_scratch("read");

	if (fd < 0)
		SKIP(return, "the kernel has no fanotify");
	close(make_file("watched"));
	MUST(fanotify_mark(fd, FAN_MARK_ADD, FAN_OPEN, AT_FDCWD, "watched"));
	close(open("watched", O_RDONLY));
	EXPECT_READ(fd,
		    "[{ event_len: 32, vers: 3, mask: FAN_OPEN, fd: %d<%s/watched>, pid: %d (test), info: [{ info_type: FAN_EVENT_INFO_TYPE_PIDFD, len: 8, pidfd: %d<pidfd:%d (test)> }] }]",
		    event->fd, dir, self, ((struct fanotify_event_info_pidfd *)(event + 1))->pidfd,
		    self);
}

TEST(fanotify_events_with_handles)
{
	int fd = fanotify_init(FAN_REPORT_DFID_NAME, O_RDONLY);
	struct file_handle *handle = calloc(1, sizeof(*handle) + MAX_HANDLE_SZ);
	char *hex = "";
	int mount;

	trace_in_scratch("read");
	if (fd < 0 || fanotify_mark(fd, FAN_MARK_ADD, FAN_CREATE, AT_FDCWD, "."))
		SKIP(return, "fanotify has no file handles here");
	handle->handle_bytes = MAX_HANDLE_SZ;
	MUST(name_to_handle_at(AT_FDCWD, ".", handle, &mount, 0));
	for (int i = 0; i < handle->handle_bytes; i++)
		hex = text("%s%02x", hex, handle->f_handle[i]);
	close(make_file("new"));
	EXPECT_READ(fd,
		    "[{ event_len: @@, vers: 3, mask: FAN_CREATE, fd: -1, pid: %d (test), info: [{ info_type: FAN_EVENT_INFO_TYPE_DFID_NAME, len: @@, fsid: [@@], handle: { handle_bytes: %u, handle_type: %d, f_handle: 0x%s }, name: \"new\" }] }]",
		    self, handle->handle_bytes, handle->handle_type, hex);
}

TEST_HARNESS_MAIN_IN_BOTH_ABIS
