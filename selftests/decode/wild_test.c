// SPDX-License-Identifier: GPL-2.0
/*
 * Every syscall with wild arguments, from a seed: SEED=7 gives another run.
 * Each call must get one well-formed line, with no bytes of the call before it.
 * The runner watches for the kernel's complaints.
 */
#include <grp.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>

#include "../../module/debugfs/control.h"
#include "../../module/shared/stream.h"
#include "sweep.h"

#define REFUSED_ROUNDS	8
#define REAL_ROUNDS	60
#define NR_FILES	12
#define NOBODY		65534

/* All that a wild pointer can reach: a page of values, one of strings, one never touched. */
#define ARENA		((char *)0x20000000)
#define VALUES		4096
#define STRINGS		(ARENA + 0x100000)
#define UNTOUCHED	(ARENA + 0x200000)

/* These would end the caller, take its memory or its timer away, or reach beyond it. */
static const char *const harmful[] = {
	"exit* *fork clone* exec* *sigreturn restart_syscall u*probe ptrace seccomp prctl",
	"arch_prctl brk mmap* munmap mremap *mprotect madvise remap_file_pages shmat ipc pkey_*",
	"rseq set_thread_area modify_ldt *sigaction signal *sigprocmask ssetmask *sigsuspend",
	"setitimer alarm timer_settime* setrlimit prlimit64 sched_set* sync syscall_*",
};

static bool is_harmful(const char *name)
{
	for (int i = 0; i < ARRAY_SIZE(harmful); i++)
		if (is_among(name, harmful[i]))
			return true;
	return false;
}

static const char strings[][16] = {
	"", ".", "/", "file", "link", "new", "a\n\")>]}\\\xff", "user", "user.name", "tmpfs",
};

static __u64 state;

/* Marsaglia's xorshift, so that a seed means the same with any libc. */
static __u64 next(void)
{
	state ^= state << 13;
	state ^= state >> 7;
	state ^= state << 17;
	return state;
}

static unsigned int below(unsigned int limit)
{
	return (__u32)(next() >> 32) % limit;
}

static long wild(void)
{
	switch (below(20)) {
	case 0 ... 2:
		return 0;
	case 3 ... 6:
		return below(NR_FILES);
	case 7 ... 8:
		return below(130);
	case 9:
		return below(3) ? -1L - below(2) : AT_FDCWD;
	case 10:
		return 1UL << below(8 * sizeof(long));
	case 11:
		/* With bit 30, it could point into a 32-bit program's own memory. */
		return next() & ~(1UL << 30);
	case 12:
		/* The ioctls of perf, terminals and sockets. */
		return ((long)"\x24\x54\x89"[below(3)] & 0xff) << 8 | below(0x50);
	case 13 ... 14:
		return (long)STRINGS + sizeof(*strings) * below(ARRAY_SIZE(strings));
	case 15:
		return (long)(below(2) ? UNTOUCHED : ARENA + VALUES - 8 * below(8));
	default:
		return (long)ARENA + 8 * below(VALUES / 8);
	}
}

/* A value is a word, or two ints, as most structs' members are. */
static void fill_arena(void)
{
	for (long *word = (long *)ARENA; word < (long *)(ARENA + VALUES); word++) {
		*word = wild();
		if (!IS_32BIT && *word < 130 && below(2))
			*word ^= (__u64)below(NR_FILES) << 32;
	}
	memcpy(STRINGS, strings, sizeof(strings));
}

static void start(struct __test_metadata *_metadata)
{
	char *const pages[] = { ARENA, STRINGS, UNTOUCHED };
	const char *seed = getenv("SEED") ?: "1";

	TH_LOG("SEED=%s", seed);
	state = strtoull(seed, NULL, 0) * 0x9e3779b97f4a7c15 | 1;
	for (size_t i = 0; i < ARRAY_SIZE(pages); i++)
		MUST(mmap(pages[i], VALUES, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0));
	fill_arena();
	set_param("string_size", "24");
}

static void choose(int round, long *args)
{
	for (int i = 0; i < NR_ARGS; i++)
		args[i] = wild();
}

/* The numbers' names, by way of calls that do nothing. */
static void name_numbers(struct __test_metadata *_metadata, int rounds, char **names)
{
	struct lines lines = sweep_refused(rounds, choose);

	ASSERT_EQ(NR_NUMBERS * rounds + 1, lines.count);
	for (int i = 0; i < NR_NUMBERS * rounds; i++) {
		struct shape shape = {};

		ASSERT_TRUE(take_apart(lines.at[i].call, &shape))
			TH_LOG("%s", lines.at[i].call);
		if (i % rounds)
			ASSERT_STREQ(names[i / rounds], shape.name);
		names[i / rounds] = shape.name;
	}
}

SWEEP(every_call_refused_by_seccomp)
{
	char *names[NR_NUMBERS];

	start(_metadata);
	name_numbers(_metadata, REFUSED_ROUNDS, names);
}

/* Fds 0 to NR_FILES - 1, one of each kind. */
static void open_files(void)
{
	int ends[2];

	MUST(close_range(0, ~0U, 0));
	MUST(open("/", O_RDONLY));
	MUST(memfd_create("wild", MFD_ALLOW_SEALING));
	MUST(pipe2(ends, O_NONBLOCK));
	MUST(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends));
	MUST(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0));
	MUST(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0));
	MUST(epoll_create1(0));
	MUST(eventfd(1, EFD_NONBLOCK));
	MUST(syscall(SYS_pidfd_open, 1, 0));
	MUST(dup(1));
	for (int fd = 1; fd < 6; fd++)
		if (fd != 2)
			MUST(write(fd, strings, sizeof(strings)));
}

static void interrupt(int sig)
{
}

/* As process 1 of its own namespaces, with no privilege, no network and an empty root. */
static void enter_sandbox(const char *root)
{
	struct sigaction action = { .sa_handler = interrupt };

	MUST(setsid());
	MUST(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	MUST(mount("none", root, "tmpfs", 0, "size=1m"));
	MUST(chroot(root));
	MUST(chdir("/"));
	MUST(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 1 << 20, 1 << 20 }));
	MUST(setgroups(0, NULL));
	MUST(setgid(NOBODY));
	MUST(setuid(NOBODY));
	MUST(prctl(PR_SET_PDEATHSIG, SIGKILL));
	make_file("file");
	MUST(symlink("file", "link"));
	open_files();
	MUST(sigaction(SIGALRM, &action, NULL));
	MUST(setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 50000 }, { 0, 50000 } }, NULL));
}

/* The module captures this path and then leaves its call out, so it lies under the next one. */
static void leave_stale_bytes(void)
{
	static char path[512];

	access(memset(path, 'Z', sizeof(path) - 1), F_OK);
}

/* As text, or as a number of 32 or 64 bits. */
static bool has_stale_bytes(const char *call)
{
	return strstr(call, "ZZZZ") || strstr(call, "5a5a5a5a") || strstr(call, "1515870810") ||
	       strstr(call, "6510615555426900570");
}

/* How far into the kernel a call got. */
static int progress(long result)
{
	if (result != -1)
		return 2;
	return errno != EBADF && errno != EFAULT;
}

/*
 * Each try changes the best arguments so far a little, since few random ones reach the
 * code that shows output. Returns how many calls it made.
 */
static int climb(long nr)
{
	long best[NR_ARGS], args[NR_ARGS], result;
	int made = 0, height = 0, waits = 0;

	choose(0, best);
	while (made < REAL_ROUNDS && waits < 2) {
		for (int i = 0; i < NR_ARGS; i++)
			args[i] = below(height + 2) ? best[i] : wild();
		leave_stale_bytes();
		result = call_with(nr, args);
		made++;
		waits += result == -1 && errno == EINTR;
		if (progress(result) >= height) {
			height = progress(result);
			memcpy(best, args, sizeof(best));
		}
	}
	return made;
}

static struct {
	char *root;
	char *names[NR_NUMBERS];
	int *made;		/* by number, in shared memory */
} plan;

/* A number's calls stand between two marks. */
static int make_calls(void *unused)
{
	enter_sandbox(plan.root);
	for (int nr = 0; nr < NR_NUMBERS; nr++) {
		if (is_harmful(plan.names[nr]))
			continue;
		fill_arena();
		syscall(NR_NUMBERS);
		plan.made[nr] = climb(nr);
		syscall(NR_NUMBERS);
		if (is_among(plan.names[nr], "close* dup[23] shutdown socketcall"))
			open_files();
		MUST(close_range(NR_FILES, ~0U, 0));
	}
	_exit(0);
}

/* The calls between each pair of marks, without the returns from the timer's handler. */
static struct lines wild_calls(struct lines all)
{
	const char *mark = text("syscall_%d(@@", NR_NUMBERS);
	struct lines calls = { all.at, 0 };
	bool inside = true;

	for (size_t i = 0; i < all.count; i++) {
		const char *call = all.at[i].call;

		if (matches(mark, call))
			inside = !inside;
		else if (inside && !matches("rt_sigreturn(@@", call) &&
			 !matches("sigreturn(@@", call))
			calls.at[calls.count++] = all.at[i];
	}
	return calls;
}

/* Returns how many calls of @child the stream has. None of them may have stale bytes. */
static size_t calls_in_stream(struct __test_metadata *_metadata, pid_t child)
{
	struct sysbeauty_stream_request request = {
		"trace", SYSBEAUTY_STREAM_FLAGS & ~SYSBEAUTY_MOSTLY_LINES,
	};
	int instance = MUST(open(SYSBEAUTY_DEVICE, O_RDWR));
	FILE *stream = fdopen(MUST(ioctl(instance, SYSBEAUTY_OPEN_STREAM, &request)), "r");
	struct sysbeauty_part part;
	static char body[1 << 20];
	static pid_t tids[1 << 16];
	size_t calls = 0;

	while (fread(&part, sizeof(part), 1, stream)) {
		const struct sysbeauty_definition *definition = (void *)body;
		const struct sysbeauty_event *event = (void *)body;
		size_t size = part.size - sizeof(part);

		ASSERT_GT(sizeof(body), size);
		ASSERT_EQ(size, fread(body, 1, size, stream));
		if (part.type == SYSBEAUTY_THREAD)
			tids[definition->id] = definition->tid;
		if (part.type != SYSBEAUTY_CALL || tids[event->thread] != child)
			continue;
		/* A signal can interrupt the memset(), whose pattern is then in a register. */
		EXPECT_TRUE(!memmem(body + part.struct_size, size - part.struct_size, "ZZZZ", 4));
		calls++;
	}
	fclose(stream);
	close(instance);
	return calls;
}

SWEEP(every_harmless_call)
{
	int spaces = CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS;
	int status, numbers = 0, succeeded = 0;
	static char stack[1 << 18];
	struct lines lines;
	size_t at = 0, streamed;
	pid_t child;

	if (!getenv("SYSBEAUTY_DISPOSABLE"))
		SKIP(return, "may find the kernel's own faults; set SYSBEAUTY_DISPOSABLE=1");
	start(_metadata);
	name_numbers(_metadata, 1, plan.names);
	set_param("paths", "!ZZZZ*");
	plan.root = scratch_dir();
	plan.made = (int *)MUST(mmap(NULL, NR_NUMBERS * sizeof(int), PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_ANONYMOUS, -1, 0));
	child = MUST(clone(make_calls, stack + sizeof(stack), spaces | SIGCHLD, NULL));
	MUST(waitpid(child, &status, 0));
	set_param("comms", "nobody");
	streamed = calls_in_stream(_metadata, child);
	lines = wild_calls(calls_after_mark(child));
	EXPECT_LE(lines.count, streamed);
	ASSERT_EQ(0, status)
		TH_LOG("after %s", lines.count ? lines.at[lines.count - 1].call : "no call");

	for (int nr = 0; nr < NR_NUMBERS; nr++) {
		bool worked = false;

		for (int i = 0; i < plan.made[nr]; i++, at++) {
			struct shape shape = {};

			ASSERT_LT(at, lines.count);
			ASSERT_TRUE(take_apart(lines.at[at].call, &shape))
				TH_LOG("%s", lines.at[at].call);
			ASSERT_STREQ(plan.names[nr], shape.name);
			EXPECT_FALSE(has_stale_bytes(lines.at[at].call))
				TH_LOG("%s", lines.at[at].call);
			worked |= !strstr(lines.at[at].call, ") = -1 E");
		}
		numbers += !!plan.made[nr];
		succeeded += worked;
	}
	EXPECT_EQ(at, lines.count);
	TH_LOG("%zu calls of %d syscalls, of which %d succeeded at least once", at, numbers,
	       succeeded);
	EXPECT_GT(succeeded, 50);
}

TEST_HARNESS_MAIN_IN_BOTH_ABIS
