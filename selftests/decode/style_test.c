// SPDX-License-Identifier: GPL-2.0
/* style=brief: what it leaves out, and what it must still show. */
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>

#include "kselftest_harness.h"
#include "lib.h"

static void trace_briefly(const char *syscalls)
{
	trace_self(syscalls);
	set_param("style", "brief");
}

/*
 * Returns the last line from after its thread on, without notes about a busy machine or the ABI.
 * The calls that read the trace are in it too, and do not count.
 */
static char *last_line(void)
{
	char *all = drain_pipe(), *thread = text(" test/%d ", self), *line = text("%s", ""), *at;
	static const char *const notes[] = {
		" [waited ", " [slept in ", " [on a CPU ", " [directory lock ", " [32-bit]",
	};

	while ((at = strsep(&all, "\n")))
		if (strstr(at, thread) && !strstr(at, FILES))
			line = strstr(at, thread) + strlen(thread);
	for (size_t i = 0; i < ARRAY_SIZE(notes); i++)
		*(strstr(line, notes[i]) ?: text("%s", "")) = '\0';
	return line;
}

#define EXPECT_BRIEF(...) do {							\
	const char *pattern_ = text(__VA_ARGS__), *seen_ = last_line();		\
	EXPECT_STREQ(expected_if_matching(pattern_, seen_), seen_);		\
} while (0)

TEST(only_plain_numbers_keep_their_names)
{
	char *path = text("%s/file", scratch_dir()), byte;
	int fd;

	trace_briefly("openat,read,dup3");
	fd = MUST(syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_CLOEXEC, 0640));
	EXPECT_BRIEF("openat(\"%s\", O_RDWR|CREAT|CLOEXEC, mode: 0640) = %d", path, fd);
	MUST(read(fd, &byte, 1));
	EXPECT_BRIEF("read(%d<%s>, count: 1) = 0", fd, path);
	syscall(SYS_dup3, 900, 901, 0);
	EXPECT_BRIEF("dup3(oldfd: 900, newfd: 901) = -1 EBADF");
}

TEST(a_link_still_shows_where_it_leads)
{
	char *link = text("%s/link", scratch_dir());
	int fd;

	MUST(symlink("/dev/null", link));
	trace_briefly("openat");
	fd = MUST(syscall(SYS_openat, AT_FDCWD, link, O_RDONLY));
	EXPECT_BRIEF("openat(\"%s\", O_RDONLY) = %d</dev/null>", link, fd);
}

TEST(a_struct_shows_what_people_look_for)
{
	char *path = text("%s/file", scratch_dir());
	int fd = MUST(open(path, O_WRONLY | O_CREAT, 0600));
	struct statx status;

	MUST(ftruncate(fd, 1234));
	trace_briefly("statx");
	MUST(syscall(SYS_statx, AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_SIZE, &status));
	EXPECT_BRIEF("statx(\"%s\", AT_STATX_DONT_SYNC, { S_IFREG|0600, stx_size: 1234, ... }) = 0",
		     path);
}

TEST(a_value_after_a_null_keeps_its_name)
{
	__u64 set = 0;

	trace_briefly("rt_sigprocmask");
	MUST(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &set, NULL, sizeof(set)));
	EXPECT_BRIEF("rt_sigprocmask(SIG_SETMASK, []) = 0");
	MUST(syscall(SYS_rt_sigprocmask, SIG_SETMASK, NULL, &set, sizeof(set)));
	EXPECT_BRIEF("rt_sigprocmask(SIG_SETMASK, oset: []) = 0");
}

TEST(what_may_have_caused_a_failure_is_shown)
{
	int zero = MUST(open("/dev/zero", O_RDONLY));

	trace_briefly("read,chdir,rt_sigprocmask");
	syscall(SYS_read, zero, BAD_ADDRESS, 1);
	EXPECT_BRIEF("read(%d</dev/zero>, buf: %p, count: 1) = -1 EFAULT", zero, BAD_ADDRESS);
	syscall(SYS_chdir, NULL);
	EXPECT_BRIEF("chdir(filename: NULL) = -1 EFAULT");
	syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, NULL, 3);
	EXPECT_BRIEF("rt_sigprocmask(SIG_BLOCK, sigsetsize: 3) = -1 EINVAL");
}

TEST(data_is_hidden_escaped_and_marked_when_cut)
{
	struct iovec buffers[] = { { text("\1\5x\nsecret"), 10 } };
	int null = MUST(open("/dev/null", O_WRONLY));

	trace_briefly("write,writev");
	MUST(writev(null, buffers, 1));
	EXPECT_BRIEF("writev(%d</dev/null>, [{ iov_len: 10 }], vlen: 1) = 10", null);
	set_param("string_size", "4");
	MUST(write(null, buffers[0].iov_base, 10));
	EXPECT_BRIEF("write(%d</dev/null>, \"\\x01\\x05x\\n\"..., count: 10) = 10", null);
}

TEST(a_long_array_ends_in_dots)
{
	struct pollfd fds[9];
	struct timespec none = {};
	char *eight = "{ -1, POLLIN }";

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = (struct pollfd){ -1, POLLIN };
	for (int i = 0; i < 3; i++)
		eight = text("%s, %s", eight, eight);
	trace_briefly("ppoll");
	MUST(syscall(SYS_ppoll, fds, 8, &none, NULL, 8));
	EXPECT_BRIEF("ppoll([%s], { tv_sec: 0, tv_nsec: 0 }) = 0", eight);
	MUST(syscall(SYS_ppoll, fds, 9, &none, NULL, 8));
	EXPECT_BRIEF("ppoll([%s, ...], { tv_sec: 0, tv_nsec: 0 }) = 0", eight);
}

TEST(a_message_shows_only_the_parts_that_it_has)
{
	struct msghdr message = { .msg_iov = &(struct iovec){ text("abc"), 3 }, .msg_iovlen = 1 };
	int pair[2];

	MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
	trace_briefly("sendmsg");
	MUST(syscall(SYS_sendmsg, pair[0], &message, 0));
	EXPECT_BRIEF("sendmsg(%d<UNIX:@@>, { msg_iov: [{ iov_len: 3 }] }) = 3", pair[0]);
}

static double now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

TEST(time_counts_from_the_last_clear)
{
	double before, after, start;

	trace_briefly("getppid");
	before = now_ms();
	set_param("clear", "1");
	usleep(20000);
	getppid();
	after = now_ms();
	start = strtod(drain_pipe(), NULL);
	EXPECT_LE(20, (int)start);
	EXPECT_GE((int)(after - before), (int)start);
}

TEST(json_is_the_same_in_both_styles)
{
	char *full;

	trace_self("openat");
	syscall(SYS_openat, AT_FDCWD, text("/absent"), O_RDONLY | O_CLOEXEC);
	set_param("syscalls", "getppid");
	set_param("format", "json");
	full = read_file(FILES "trace");
	EXPECT_EQ(1, occurrences(full, "\"flags\":\"O_RDONLY|O_CLOEXEC\""));
	set_param("style", "brief");
	EXPECT_STREQ(full, read_file(FILES "trace"));
}

TEST_HARNESS_MAIN_IN_BOTH_ABIS
