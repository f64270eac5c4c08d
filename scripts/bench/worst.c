// SPDX-License-Identifier: GPL-2.0
/*
 * The calls that cost a probe most. Usage: worst [CASE], with the module loaded and one
 * instruction to a nanosecond. With no CASE it lists them. Else it prints
 * "sysbeauty worst_CASE PROBE CALL": what the longer of the call's two probes
 * took, and both together. The times in the call's own record divide them.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fanotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>

#include "../../module/debugfs/control.h"
#include "../../selftests/lib/maze.h"

#define ROUNDS	9
#define RW	(PROT_READ | PROT_WRITE)
#define SCRATCH	"/dev/shm/worst"

struct round {
	long long before, after;
};

static struct round rounds[ROUNDS], *now;
static long call[7];
static void (*prepare)(void);
static int others[15], nr_others;	/* private instances, with the same settings */
static int depth;	/* of callers; -1 for a stack that is full of pointers */

static long long clock_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void set(const char *name, const char *format, ...)
{
	char path[128], value[4096];
	va_list args;
	int fd;

	va_start(args, format);
	vsnprintf(value, sizeof(value), format, args);
	va_end(args);
	snprintf(path, sizeof(path), "/sys/module/sysbeauty/parameters/%s", name);
	fd = open(path, O_WRONLY);
	if (write(fd, value, strlen(value)) < 0)
		err(1, "%s", name);
	close(fd);
	for (int i = 0; i < nr_others; i++) {
		char *assignment;

		if (asprintf(&assignment, "%s=%s", name, value) < 0 ||
		    write(others[i], assignment, strlen(assignment)) < 0)
			err(1, "%s", name);
	}
}

static char *repeat(const char *text, int times)
{
	char *all = calloc(times + 1, strlen(text) + 1), *end = all;

	while (times--)
		end = stpcpy(end, text);
	return all;
}

#define CALL(name, ...) do {						\
	const long words[7] = { SYS_##name, __VA_ARGS__ };		\
									\
	set("syscalls", #name);						\
	memcpy(call, words, sizeof(call));				\
} while (0)

static void *map(size_t size, int prot)
{
	void *memory = mmap(NULL, size, prot, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static fd_set all_sets[3], sets[3];

static void refill_sets(void)
{
	memcpy(sets, all_sets, sizeof(sets));
}

/* On 96 different directories in @dir. */
static void select_in(int dir)
{
	static struct timespec zero;
	int fd = 0;

	for (int i = 0; i < 96; i++) {
		char name[256];

		snprintf(name, sizeof(name), "%d", i);
		mkdirat(dir, name, 0700);
		fd = openat(dir, name, O_RDONLY);
		if (fd < 0)
			err(1, "a directory");
		FD_SET(fd, &all_sets[i / 32]);
	}
	prepare = refill_sets;
	CALL(pselect6, fd + 1, (long)&sets[0], (long)&sets[1], (long)&sets[2], (long)&zero);
}

static void deep(void)
{
	select_in(deep_directory(SCRATCH, 2100));
}

static void mounts(void)
{
	select_in(stacked_mounts(SCRATCH, 20000));
}

static void many_globs(void)
{
	set("paths", "%s!/x", repeat("!*d*/d*[e]*,", 340));
	select_in(deep_directory(SCRATCH, 40));
}

static void long_glob(void)
{
	set("paths", "!*%sb*", repeat("a", 60));
	CALL(rename, (long)repeat("a", 110), (long)repeat("a/", 2040));
}

static void long_names(void)
{
	prctl(PR_SET_NAME, repeat("a", 15));
	set("comms", "%s!b", repeat("!*aaaa*b*,", 400));
	CALL(getsid, 0);
}

static void send_messages(struct iovec *parts, void *control, size_t len)
{
	static struct mmsghdr messages[32];

	for (int i = 0; i < 32; i++)
		messages[i].msg_hdr = (struct msghdr){
			.msg_iov = parts, .msg_iovlen = 32,
			.msg_control = control, .msg_controllen = len,
		};
	set("string_size", "4096");
	CALL(sendmmsg, -1, (long)messages, 32);
}

/* One unreadable buffer makes exit go through all the others again. */
static void buffers(void)
{
	static struct iovec parts[32];

	for (int i = 0; i < 32; i++)
		parts[i] = (struct iovec){ i ? (void *)parts : (void *)4096, 1 };
	send_messages(parts, NULL, 0);
}

/* Each message is joined from its parts, and the last part of each is unreadable. */
static void netlink(void)
{
	static struct iovec parts[32];
	static char zeros[16];

	for (int i = 0; i < 32; i++)
		parts[i] = (struct iovec){ i < 31 ? (void *)zeros : (void *)4096, sizeof(zeros) };
	send_messages(parts, NULL, 0);
	call[1] = socket(AF_NETLINK, SOCK_RAW, 0);
}

static void open_watched(void)
{
	char path[64];

	close_range(call[1] + 1, ~0U, 0);
	for (int i = 0; i < 200; i++) {
		snprintf(path, sizeof(path), SCRATCH "/file%d", i);
		close(open(path, O_RDONLY | O_CREAT, 0600));
	}
}

/* Each event has an fd and a pid to name. */
static void file_events(void)
{
	int fd = fanotify_init(FAN_CLASS_NOTIF, O_RDONLY);

	if (fanotify_mark(fd, FAN_MARK_ADD, FAN_OPEN | FAN_EVENT_ON_CHILD, AT_FDCWD, SCRATCH))
		err(1, "fanotify");
	set("string_size", "4096");
	prepare = open_watched;
	CALL(read, fd, (long)map(8192, RW), 8192);
}

static void faults(void)
{
	static struct iovec parts[32];

	for (int i = 0; i < 32; i++)
		parts[i] = (struct iovec){ map(4096, PROT_NONE), 4096 };
	send_messages(parts, NULL, 0);
}

static void rights(void)
{
	static struct {
		struct cmsghdr header;
		int fds[32];
	} control[14];

	for (int i = 0; i < 14; i++) {
		control[i].header = (struct cmsghdr){ sizeof(*control), SOL_SOCKET, SCM_RIGHTS };
		for (int j = 0; j < 32; j++)
			control[i].fds[j] = j % 2 ? memfd_create("", 0) :
						    socket(AF_UNIX, SOCK_DGRAM, 0);
	}
	send_messages(NULL, control, sizeof(control));
}

static void arguments(void)
{
	static char *argv[1100];

	for (int i = 0; i < 1099; i++)
		argv[i] = i == 1 ? (char *)4096 : repeat("a", i % 2 ? 300 : 30);
	CALL(execve, (long)repeat("a/", 2040), (long)argv);
}

/* The stack points into a thousand mappings, and no file is in the cache. */
static void cold_stack(void)
{
	set("stack", "32");
	depth = -1;
	CALL(getsid, 0);
}

/* A reader fills the cache, so that the probe walks. */
static void warm_up(void)
{
	char line[4096];
	FILE *trace = now == rounds + 1 ? fopen("/sys/kernel/debug/sysbeauty/trace", "r") : NULL;

	while (trace && fgets(line, sizeof(line), trace))
		;
	if (trace)
		fclose(trace);
}

static void many_symbols(void)
{
	set("stack", "32");
	set("symbols", "%s!x", repeat("!*e*c*[x]*,!abc,", 250));
	depth = 64;
	prepare = warm_up;
	CALL(getsid, 0);
}

static void futexes(void)
{
	static struct futex_waitv waiters[FUTEX_WAITV_MAX];
	static struct timespec zero;

	for (int i = 0; i < FUTEX_WAITV_MAX; i++)
		waiters[i] = (struct futex_waitv){
			.uaddr = (long)memset(map(4096, RW), 0, 4), .flags = FUTEX_32,
		};
	set("stack", "32");
	depth = -1;
	CALL(futex_waitv, (long)waiters, FUTEX_WAITV_MAX, 0, (long)&zero, CLOCK_MONOTONIC);
}

static void *churn(void *memory)
{
	for (int i = 0;; i++)
		mprotect(memory, 1L << 30, i % 2 ? PROT_READ : PROT_NONE);
	return NULL;
}

/* A thread that is preempted while it changes the mappings. */
static void locked(void)
{
	void *memory = map(1L << 30, PROT_READ);
	pthread_t thread;

	madvise(memory, 1L << 30, MADV_NOHUGEPAGE);
	madvise(memory, 1L << 30, MADV_POPULATE_READ);
	pthread_create(&thread, NULL, churn, memory);
	set("stack", "32");
	CALL(getsid, 0);
}

/* A call that seccomp refuses is dealt with in one probe. */
static void everything(void)
{
	struct sock_filter refuse[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_pselect6, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	long_names();
	many_symbols();
	cold_stack();
	many_globs();
	if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, refuse }))
		err(1, "seccomp");
}

static void sockets(void)
{
	const struct sockaddr_in peer = { AF_INET, htons(53), { htonl(INADDR_LOOPBACK) } };
	static struct pollfd fds[32];

	for (int i = 0; i < 32; i++) {
		fds[i] = (struct pollfd){ socket(AF_INET, SOCK_DGRAM, 0), POLLOUT };
		if (connect(fds[i].fd, &peer, sizeof(peer)))
			err(1, "connect");
	}
	set("paths", "/etc/*,*.conf,!*:5432,*:53");
	CALL(poll, (long)fds, 32, 0);
}

static void files(void)
{
	select_in(deep_directory(SCRATCH, 3));
}

/* Each of these serves as a group, a thread, a frame and a code object at once. */
static struct forged {
	struct forged *next;
	void *pthread, *top, *code;
	char *part;
	long number;
} forged[2000];

static void renew_code(void)
{
	for (int i = 0; i < 32; i++)
		forged[i].number += 100;
}

/* An endless list of frames, each with large code that is new, on top of a stack to be deferred. */
static void interpreter(void)
{
	static struct forged *first = forged;
	static char part[2 * SYSBEAUTY_PART_MAX];
	struct sysbeauty_interpreter table = {
		.groups = (long)&first, .pid = getpid(), .language = 1, .entry_mark = 256,
		.pthread = offsetof(struct forged, pthread), .top = offsetof(struct forged, top),
		.code = offsetof(struct forged, code), .code_size = sizeof(struct forged),
		.code_number = offsetof(struct forged, number),
	};

	*(long *)part = SYSBEAUTY_PART_MAX;
	for (int i = 0; i < SYSBEAUTY_NR_PARTS; i++)
		table.parts[i] = (struct sysbeauty_code_part){
			.pointer = offsetof(struct forged, part), .element_max = 1,
		};
	for (int i = 0; i < 2000; i++)
		forged[i] = (struct forged){
			.next = &forged[(i + 1) % 2000], .top = forged, .code = &forged[i],
			.part = part,
		};
	forged[100].pthread = __builtin_thread_pointer();
	for (int i = 0; i < nr_others; i++)
		if (ioctl(others[i], SYSBEAUTY_ADD_INTERPRETER, &table))
			err(1, "SYSBEAUTY_ADD_INTERPRETER");
	cold_stack();
	prepare = renew_code;
}

static void crowd(void)
{
	while (nr_others < 15)
		others[nr_others++] = open("/dev/sysbeauty", O_WRONLY);
	set("tids", "%d", gettid());
	set("enabled", "Y");
}

static const struct {
	const char *name;
	void (*set_up)(void);
	void (*first)(void);
} cases[] = {
	{ "sockets", sockets }, { "files", files }, { "deep", deep }, { "mounts", mounts },
	{ "many_globs", many_globs }, { "long_glob", long_glob }, { "long_names", long_names },
	{ "buffers", buffers }, { "faults", faults }, { "rights", rights },
	{ "netlink", netlink }, { "file_events", file_events },
	{ "arguments", arguments }, { "cold_stack", cold_stack }, { "many_symbols", many_symbols },
	{ "futexes", futexes }, { "locked", locked }, { "everything", everything },
	{ "crowd_buffers", buffers, crowd }, { "crowd_futexes", futexes, crowd },
	{ "crowd_symbols", many_symbols, crowd }, { "crowd_everything", everything, crowd },
	{ "crowd_interpreter", interpreter, crowd }, {}
};

static __attribute__((noipa)) void make_call(int frames)
{
	if (frames > 0) {
		make_call(frames - 1);
	} else {
		/* A timer has just fired, so the next is some way off. */
		usleep(1000);
		now->before = clock_ns();
		syscall(call[0], call[1], call[2], call[3], call[4], call[5], call[6]);
		now->after = clock_ns();
	}
	asm("" : : : "memory");
}

static __attribute__((noipa)) void call_over_pointers(void)
{
	static void *targets[1000];
	void *words[3000];

	for (int i = 0; i < 1000 && !targets[i]; i++)
		targets[i] = map(4096, i % 50 ? (i % 2 ? RW : PROT_READ) : PROT_EXEC);
	for (int i = 0; i < 3000; i++)
		words[i] = targets[i * 7 % 1000] + 1;
	make_call(0);
	asm("" : : "r"(words) : "memory");
}

static int by_value(const void *a, const void *b)
{
	return (*(const long long *)a > *(const long long *)b) -
	       (*(const long long *)a < *(const long long *)b);
}

/* The median, since an interrupt lands in some rounds. */
static long long median(long long *values)
{
	qsort(values, ROUNDS, sizeof(*values), by_value);
	return values[ROUNDS / 2];
}

static int were_all_unjudged(void)
{
	FILE *stats = fopen("/sys/kernel/debug/sysbeauty/stats", "r");
	int unjudged = 0;
	char line[64];

	while (fgets(line, sizeof(line), stats) && sscanf(line, "unjudged: %d", &unjudged) != 1)
		;
	fclose(stats);
	return unjudged == ROUNDS;
}

static void report(const char *name)
{
	FILE *trace = fopen("/sys/kernel/debug/sysbeauty/trace", "r");
	long long probes[ROUNDS], calls[ROUNDS], start, inside;
	char *line = NULL, *at;
	int count = 0;
	size_t size;

	for (now = rounds; trace && count < ROUNDS && getline(&line, &size, trace) > 0;) {
		at = strstr(line, "\"ts_ns\":");
		start = at ? atoll(strchr(at, ':') + 1) : 0;
		if (start < now->before || start > now->after)
			continue;
		inside = atoll(strchr(strstr(line, "\"dur_ns\":"), ':') + 1);
		calls[count] = now->after - now->before - inside;
		probes[count] = inside ? MAX(start - now->before, now->after - start - inside) :
					 calls[count];
		count++;
		now++;
	}
	/* With no line to divide them by, both probes count as one. */
	for (; were_all_unjudged() && count < ROUNDS; count++) {
		calls[count] = rounds[count].after - rounds[count].before;
		probes[count] = calls[count];
	}
	if (count < ROUNDS)
		errx(1, "%s: %d of %d calls have lines", name, count, ROUNDS);
	printf("sysbeauty worst_%s %lld %lld\n", name, median(probes), median(calls));
}

int main(int argc, char **argv)
{
	int i;

	for (i = 0; cases[i].name && (argc < 2 || strcmp(argv[1], cases[i].name)); i++)
		if (argc < 2)
			puts(cases[i].name);
	if (!cases[i].name)
		return argc >= 2;
	mkdir(SCRATCH, 0700);
	set("tids", "%d", gettid());
	set("format", "json");
	if (cases[i].first)
		cases[i].first();
	cases[i].set_up();
	for (now = rounds; now < rounds + ROUNDS; now++) {
		if (prepare)
			prepare();
		if (depth < 0)
			call_over_pointers();
		else
			make_call(depth);
	}
	report(argv[1]);
	return 0;
}
