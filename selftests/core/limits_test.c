// SPDX-License-Identifier: GPL-2.0
/* Past a limit of room or of work, detail goes and is marked. The call and its time stay. */
#include <netinet/in.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "abi.h"
#include "maze.h"
#include "threads.h"

#ifndef SYS_poll
#define SYS_poll	SYS_ppoll
#endif

static struct pollfd sockets[32];

static void poll_sockets(void *unused)
{
	struct pollfd own[32];

	memcpy(own, sockets, sizeof(own));
	poll(own, ARRAY_SIZE(own), -1);
}

/* Returns the port of the last one. */
static int listen_on_many(void)
{
	struct sockaddr_in address;
	socklen_t len = sizeof(address);

	for (int i = 0; i < 32; i++) {
		address = (struct sockaddr_in){ AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
		sockets[i] = (struct pollfd){ MUST(socket(AF_INET, SOCK_STREAM, 0)), POLLIN };
		MUST(bind(sockets[i].fd, &address, len));
		MUST(listen(sockets[i].fd, 1));
		MUST(getsockname(sockets[i].fd, &address, &len));
	}
	return ntohs(address.sin_port);
}

/* Each is asleep in poll() for a second at least. */
static struct lines poll_in_threads(int count)
{
	struct thread **threads = calloc(count, sizeof(*threads));

	for (int i = 0; i < count; i++)
		threads[i] = start_thread("poller", poll_sockets, NULL);
	for (int i = 0; i < count; i++)
		wait_in_call(threads[i]->tid, SYS_poll);
	sleep(1);
	MUST(shutdown(sockets[0].fd, SHUT_RD));
	for (int i = 0; i < count; i++)
		join(threads[i]);
	return read_trace();
}

TEST(many_large_calls_keep_their_lines_and_times)
{
	struct lines lines;
	double total = 0, summed;
	int marked = 0;

	listen_on_many();
	trace_self("poll,ppoll");
	set_param("min_duration_us", "1000000");
	lines = poll_in_threads(200);
	ASSERT_EQ(200, lines.count);
	for (int i = 0; i < 200; i++) {
		const char *call = lines.at[i].call;

		EXPECT_LE(1000, lines.at[i].duration_ms);
		/* One is there twice, as the one that became ready. */
		EXPECT_EQ(33, occurrences(call, "<TCP:[127.0.0.1:") + occurrences(call, "<...>"));
		marked += !!strstr(call, "<...>");
		total += lines.at[i].duration_ms;
	}
	/* One user may hold 64 of the large buffers. */
	EXPECT_EQ(200 - 64, marked);
	EXPECT_EQ(marked, get_stat("cut"));
	EXPECT_EQ(0, get_stat("untracked"));
	if (sscanf(strchr(read_file(FILES "summary"), '\n'), "%*s 200 0 %lf", &summed) != 1)
		summed = 0;
	EXPECT_TRUE(summed > total - 1 && summed < total + 1);
}

TEST(paths_sees_the_fds_that_there_is_no_room_for)
{
	int port = listen_on_many();

	trace_self("poll,ppoll");
	set_param("paths", "*:%d", port);
	EXPECT_EQ(70, poll_in_threads(70).count);
	EXPECT_EQ(0, get_stat("unresolved"));

	listen_on_many();
	set_param("clear", "1");
	EXPECT_EQ(0, poll_in_threads(70).count);
}

static void write_a_page(void *fd)
{
	char page[4096];

	syscall(SYS_write, (long)fd, memset(page, 'x', sizeof(page)), sizeof(page));
}

TEST(a_lack_of_room_is_not_blamed_on_seccomp)
{
	struct thread *threads[100];
	struct lines lines;
	char *start, *end;
	int ends[2];

	signal(SIGPIPE, SIG_IGN);
	MUST(pipe(ends));
	MUST(write(ends[1], calloc(1, 65536), MUST(fcntl(ends[1], F_SETPIPE_SZ, 1))));
	refuse_by_seccomp(SYS_reboot, EPERM);
	trace_self("write");
	set_param("comms", "writer");
	set_param("string_size", "4096");
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		threads[i] = start_thread("writer", write_a_page, (void *)(long)ends[1]);
		wait_in_call(threads[i]->tid, SYS_write);
	}
	close(ends[0]);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		join(threads[i]);
	lines = read_trace();
	start = text("write(fd: %s, buf: ", named(ends[1]));
	end = text(", count: 4096) = %s", failure(EPIPE));
	EXPECT_EQ(64, count_matches(lines, 0, text("%s\"xx@@\"%s", start, end)));
	EXPECT_EQ(36, count_matches(lines, 0, text("%s0x@@%s [arguments cut]", start, end)));
}

static void open_path(void *path)
{
	syscall(SYS_openat, AT_FDCWD, path, O_RDONLY);
}

TEST(a_string_with_no_room_keeps_its_start)
{
	char *fifo = text("%s/fifo", scratch_dir()), *path = text("%03000d%s", 0, fifo);
	struct thread *threads[70];
	struct lines lines;

	memset(path, '/', 3000);
	MUST(mkfifo(fifo, 0600));
	trace_self("openat");
	set_param("comms", "opener");
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		threads[i] = start_waiter("opener", open_path, path);
	MUST(open(fifo, O_WRONLY));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		join(threads[i]);
	lines = read_trace();
	EXPECT_EQ(64, count_matches(lines, 0, text("openat(@@, filename: \"%s\", @@>", path)));
	EXPECT_EQ(6, count_matches(lines, 0, "openat(@@: \"////@@\"..., @@> [arguments cut]"));
}

/* The line of a select() on 32 fds of @dir in each set, and on one that can be named. */
static const char *select_on(int dir, int plain)
{
	fd_set sets[3] = {};
	int last = 0;

	for (int i = 0; i < 96; i++) {
		last = i < 95 ? MUST(dup(dir)) : MUST(dup(plain));
		FD_SET(last, &sets[i / 32]);
	}
	trace_self("pselect6");
	MUST(pselect(last + 1, &sets[0], &sets[1], &sets[2], &(struct timespec){}, NULL));
	return last_call(self, "pselect6(").call;
}

TEST(a_directory_too_deep_to_name)
{
	char *top = scratch_dir();
	const char *line = select_on(MUST(deep_directory(top, 2100)), MUST(open(top, O_RDONLY)));

	EXPECT_EQ(95, occurrences(line, "<...>"));
	EXPECT_EQ(1, occurrences(line, text("<%s>", top)));
}

TEST(as_many_ordinary_fds_as_a_line_shows_are_named)
{
	char *top = scratch_dir();
	fd_set sets[3] = {};
	int fd = 0;

	for (int i = 0; i < 96; i++) {
		MUST(mkdir(text("%s/%d", top, i), 0700));
		fd = MUST(open(text("%s/%d", top, i), O_RDONLY));
		FD_SET(fd, &sets[i / 32]);
	}
	trace_self("pselect6");
	MUST(pselect(fd + 1, &sets[0], &sets[1], &sets[2], &(struct timespec){}, NULL));
	EXPECT_EQ(96, occurrences(last_call(self, "pselect6(").call, top));
}

TEST(a_deep_directory_within_the_budget)
{
	int dir = MUST(deep_directory(scratch_dir(), 500));

	trace_self("fchdir");
	MUST(fchdir(dir));
	EXPECT_CALL(self, "fchdir(fd: %s) = 0", named(dir));
}

TEST(too_many_mounts_to_climb)
{
	char *top = scratch_dir();
	int plain = MUST(open(top, O_RDONLY));
	const char *line = select_on(MUST(stacked_mounts(top, 2000)), plain);

	EXPECT_EQ(95, occurrences(line, "<...>"));
	EXPECT_EQ(1, occurrences(line, text("<%s>", top)));
}

static void poll_for_ever(void *fd)
{
	poll(&(struct pollfd){ (long)fd, POLLPRI }, 1, -1);
}

/* It holds the thread's spinlocks while it climbs. */
TEST(a_reader_climbs_no_further_than_a_probe)
{
	long dir = MUST(stacked_mounts(scratch_dir(), 2000));
	struct thread *poller = start_thread("poller", poll_for_ever, (void *)dir);

	trace_self("kill");
	while (!matches("@@poll@@", read_file(text("/proc/%d/stack", poller->tid))))
		usleep(1000);
	EXPECT_LINE_IN("blocked", poller->tid, "@@poll(@@fd: %ld<...>@@", dir);
}

TEST(a_few_stacked_mounts)
{
	char *top = scratch_dir();
	int dir = MUST(stacked_mounts(top, 20));

	trace_self("fchdir");
	MUST(fchdir(dir));
	EXPECT_CALL(self, "fchdir(fd: %d<%s>) = 0", dir, top);
}

TEST(an_open_fd_that_is_not_named_never_looks_closed)
{
	struct {
		struct cmsghdr header;
		int fds[32];
	} rights[16];
	struct mmsghdr messages[ARRAY_SIZE(rights)] = {};
	const char *line;

	for (size_t i = 0; i < ARRAY_SIZE(rights); i++) {
		rights[i].header = (struct cmsghdr){ sizeof(*rights), SOL_SOCKET, SCM_RIGHTS };
		for (int j = 0; j < 32; j++)
			rights[i].fds[j] = MUST(open("/", O_PATH));
		messages[i].msg_hdr = (struct msghdr){
			.msg_control = &rights[i], .msg_controllen = sizeof(*rights),
		};
	}
	trace_self("sendmmsg");
	sendmmsg(999, messages, ARRAY_SIZE(messages), 0);
	line = last_call(self, "sendmmsg(").call;
	EXPECT_TRUE(matches("sendmmsg(fd: 999, @@ [arguments cut]", line));
	EXPECT_LE(96, occurrences(line, "</>"));
	EXPECT_LT(0, occurrences(line, "<...>"));
	EXPECT_EQ(32 * occurrences(line, "SCM_RIGHTS"),
		  occurrences(line, "</>") + occurrences(line, "<...>"));
}

#define SEEKS	1000

static void seek_often(void *fd)
{
	for (int i = 0; i < SEEKS; i++)
		lseek((long)fd, 0, SEEK_CUR);
}

static void open_and_close(void *fd)
{
	for (;;)
		close(dup((long)fd));
}

/* Returns how many of their lines lack the file's name. */
static int seek_in_two_threads(struct __test_metadata *_metadata, long fd)
{
	struct thread *first, *second;
	int named = 0, marked = 0;
	struct lines lines;

	set_param("clear", "1");
	first = start_thread("seeker", seek_often, (void *)fd);
	second = start_thread("seeker", seek_often, (void *)fd);
	join(first);
	join(second);
	lines = read_trace();
	for (int i = 0; i < lines.count; i++) {
		named += !!strstr(lines.at[i].call, "</dev/zero>");
		marked += !!strstr(lines.at[i].call, "<...>");
	}
	EXPECT_EQ(2 * SEEKS, named + marked);
	EXPECT_EQ(marked, get_stat("cut"));
	return marked;
}

TEST(a_changing_fd_table_costs_no_name)
{
	long fd = MUST(open("/dev/zero", O_RDONLY));

	trace_self("lseek");
	set_param("comms", "seeker");
	EXPECT_EQ(0, seek_in_two_threads(_metadata, fd));
	start_thread("churn", open_and_close, (void *)fd);
	EXPECT_EQ(0, seek_in_two_threads(_metadata, fd));
}

TEST(a_call_that_paths_cannot_judge_is_kept)
{
	char *path = text("/%04000d", 0);
	int dir = MUST(deep_directory(scratch_dir(), 1000));

	trace_self("fchdir,chdir");
	set_param("paths", "/etc/*,*%02000d1*", 0);
	MUST(fchdir(dir));
	EXPECT_CALL(self, "fchdir(fd: %d<...>) = 0 [not sure to match paths]", dir);
	(void)!chdir(path);
	EXPECT_CALL(self, "chdir(filename: \"%s\") = -1 @@ [not sure to match paths]", path);
	EXPECT_EQ(2, get_stat("unresolved"));
	DROPS(chdir("/usr"));
}

static void read_a_byte(void *fd)
{
	char byte;

	syscall(SYS_read, (long)fd, &byte, 1);
}

TEST(paths_does_not_rule_out_a_call_that_began_with_no_need_for_its_files)
{
	struct thread *reader;
	int ends[2];

	MUST(pipe(ends));
	trace_self("read");
	set_param("comms", "reader");
	set_param("lines", "N");
	reader = start_thread("reader", read_a_byte, (void *)(long)ends[0]);
	wait_in_call(reader->tid, SYS_read);
	set_param("paths", "pipe:*");
	MUST(write(ends[1], "x", 1));
	join(reader);
	EXPECT_TRUE(matches("@@\nread @@", read_file(FILES "summary")));
	EXPECT_EQ(1, get_stat("unresolved"));
}

static int pipe_of_vectors;

static void read_vectors(void *size_of_last)
{
	static char pages[8][4096];
	struct iovec vectors[8];

	for (int i = 0; i < 8; i++)
		vectors[i] = (struct iovec){ pages[i], i < 7 ? 4096 : (size_t)size_of_last };
	syscall(SYS_readv, pipe_of_vectors, vectors, 8);
}

/* Somewhere in this range the data fills a record, and leaves no room for the waker. */
TEST(a_note_with_no_room_is_marked)
{
	char *data = memset(malloc(8 * 4096), 'x', 8 * 4096);
	int ends[2], whole = 0, marked = 0;

	MUST(pipe(ends));
	pipe_of_vectors = ends[0];
	trace_self("readv");
	set_param("string_size", "4096");
	for (size_t last = 3400; last <= 4096; last += 24) {
		struct thread *reader = start_thread("reader", read_vectors, (void *)last);
		const char *line;

		wait_in_call(reader->tid, SYS_readv);
		MUST(write(ends[1], data, 7 * 4096 + last));
		join(reader);
		line = drain_pipe();
		EXPECT_TRUE(strstr(line, "[woken by test/") || strstr(line, "[arguments cut]"));
		marked += !!strstr(line, "[arguments cut]");
		whole += !strstr(line, "[arguments cut]");
	}
	EXPECT_LT(0, whole);
	EXPECT_LT(0, marked);
	EXPECT_EQ(marked, get_stat("cut"));
}

TEST(data_that_does_not_fit_casts_no_doubt_on_paths)
{
	int fd = MUST(open("/dev/null", O_WRONLY));
	struct iovec parts[32];

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		parts[i] = (struct iovec){ memset(malloc(4096), 'x', 4096), 4096 };
	trace_self("writev");
	set_param("string_size", "4096");
	MUST(writev(fd, parts, ARRAY_SIZE(parts)));
	EXPECT_CALL(self, "writev(fd: %d</dev/null>, @@) = %d [arguments cut]", fd, 32 * 4096);
	set_param("paths", "/etc/*");
	DROPS(writev(fd, parts, ARRAY_SIZE(parts)));
}

TEST(long_lists_of_names)
{
	char *plain = "", *globs = "";

	for (int i = 0; i < 700; i++) {
		plain = text("%sn%03d,", plain, i);
		globs = text("%s*e*q,", globs);
	}
	trace_self("getsid");
	set_param("comms", "%sn", plain + 400 * strlen("n000,"));
	DROPS(getsid(0));
	set_param("comms", "%stest", plain);
	KEEPS(getsid(0));
	/* Too costly to get to its end, so the thread is traced. */
	set_param("comms", "%stest", globs);
	KEEPS(getsid(0));
}

static void churn_mappings(void *unused)
{
	const size_t size = 64 << 20;
	void *memory = (void *)MUST(mmap(NULL, size, PROT_READ | PROT_WRITE,
					 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));

	madvise(memory, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += 4096)
		__atomic_load_n((char *)memory + at, __ATOMIC_RELAXED);
	for (int i = 0;; i++)
		mprotect(memory, size, i % 2 ? PROT_READ : PROT_NONE);
}

TEST(callers_are_marked_while_the_mappings_are_locked)
{
	struct lines lines;

	trace_self("getsid");
	set_param("stack", "2");
	start_thread("churn", churn_mappings, NULL);
	do {
		usleep(1000);
		getsid(0);
		lines = parse_lines(drain_pipe());
		ASSERT_EQ(1, count_matches(lines, self, "getsid(@@ [at @@]"));
	} while (!count_matches(lines, self, "getsid(@@ [at 0x@@ < ?]"));
	EXPECT_LT(0, get_stat("unresolved"));
}

TEST_HARNESS_MAIN
