// SPDX-License-Identifier: GPL-2.0
/* What a traced program must not suffer from the module, nor the module from it. */
#include <poll.h>
#include <sys/fanotify.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "abi.h"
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

/* The open waits for our answer, as it would for a dead server's. */
TEST_F_TIMEOUT(harm, a_file_that_never_opens_holds_no_reader, 200)
{
	int gate = fanotify_init(FAN_CLASS_CONTENT, O_RDONLY);
	char *path = text("%s/app", scratch_dir());
	struct fanotify_event_metadata open_event;
	struct fanotify_response answer;
	pid_t app = start_new_app(path);

	if (gate < 0 || fanotify_mark(gate, FAN_MARK_ADD, FAN_OPEN_PERM, AT_FDCWD, path))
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

static size_t occurrences(const char *all, const char *part)
{
	size_t count = 0;

	for (; (all = strstr(all, part)); all++)
		count++;
	return count;
}

TEST_F(harm, one_call_looks_up_a_bounded_number_of_paths)
{
	struct {
		struct cmsghdr header;
		int fds[32];
	} rights = { { sizeof(rights), SOL_SOCKET, SCM_RIGHTS } };
	int fd = MUST(open("/", O_PATH));
	struct mmsghdr messages[4] = {};
	const char *line;

	for (int i = 0; i < ARRAY_SIZE(rights.fds); i++)
		rights.fds[i] = fd;
	for (int i = 0; i < ARRAY_SIZE(messages); i++)
		messages[i].msg_hdr = (struct msghdr){
			.msg_control = &rights, .msg_controllen = sizeof(rights),
		};
	sendmmsg(-1, messages, ARRAY_SIZE(messages), 0);
	line = last_call(getpid(), "sendmmsg(").call;
	EXPECT_EQ(96, occurrences(line, "</>"));
	EXPECT_EQ(4 * 32 - 96, occurrences(line, "<...>"));
}

TEST_HARNESS_MAIN
