/* SPDX-License-Identifier: GPL-2.0 */
/* For the tests that go through every syscall number, and take the lines apart. */
#ifndef SELFTESTS_SWEEP_H
#define SELFTESTS_SWEEP_H

#include <fnmatch.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <setjmp.h>
#include <stddef.h>
#include <sys/prctl.h>

#include "abi.h"

/* Beyond the last number of any kernel so far, and short of x32's own. */
#define NR_NUMBERS	512
#define NR_ARGS		6
/* The one exit code that refuse_all() lets through. Its low byte, the status, is 0. */
#define WAY_OUT		0x5b5b00

struct shape {
	char *name;
	char *args[NR_ARGS];
	int count;
};

static inline long call_with(long nr, const long *args)
{
	return syscall(nr, args[0], args[1], args[2], args[3], args[4], args[5]);
}

/* Whether @name is among @globs, which are separated by spaces. */
static inline bool is_among(const char *name, const char *globs)
{
	char *rest = strdupa(globs), *glob;

	while ((glob = strsep(&rest, " ")))
		if (!fnmatch(glob, name, 0))
			return true;
	return false;
}

/* Skips text with balanced brackets up to one of @ends. Returns NULL if there is none. */
static inline const char *skip_until(const char *at, const char *ends)
{
	static const char openers[] = "([{\"<", closers[] = ")]}\">";
	bool opaque = *ends == '"' || *ends == '>';

	for (; *at && !strchr(ends, *at); at++) {
		const char *opener = opaque ? NULL : strchr(openers, *at);

		if ((unsigned char)*at < ' ' || (!opaque && strchr(")]}", *at)))
			return NULL;
		if ((*at == '\\' && at[1]) || (!opaque && !strncmp(at, "<<", 2)))
			at++;
		else if (opener)
			at = skip_until(at + 1, (char[]){ closers[opener - openers], '\0' });
		if (!at)
			return NULL;
	}
	return *at || !*ends ? at : NULL;
}

static inline const char *take_word(const char *at, const char *followed_by, char **word)
{
	const char *end = at;

	while (isalnum(*end) || *end == '_')
		end++;
	if (end == at || strncmp(end, followed_by, strlen(followed_by)))
		return NULL;
	*word = strndup(at, end - at);
	return end + strlen(followed_by);
}

/* False unless @call is "NAME(ARG: VALUE, ...) = RESULT". */
static inline bool take_apart(const char *call, struct shape *shape)
{
	const char *at = take_word(call, "(", &shape->name);

	for (shape->count = 0; at && *at != ')'; shape->count++) {
		if (shape->count == NR_ARGS || (shape->count && *++at != ' '))
			return false;
		at = take_word(at + !!shape->count, ": ", &shape->args[shape->count]);
		if (!at || strchr(",)", *at))
			return false;
		at = skip_until(at, ",)");
	}
	return at && !strncmp(at, ") = ", 4) && at[4] && skip_until(at + 4, "");
}

/* The calls of @tid that follow its call number NR_NUMBERS. The ring is empty afterwards. */
static inline struct lines calls_after_mark(pid_t tid)
{
	struct lines all = parse_lines(drain_pipe()), calls = { all.at, 0 };
	const char *mark = text("syscall_%d(@@", NR_NUMBERS);
	bool marked = false;

	for (size_t i = 0; i < all.count; i++) {
		struct line line = all.at[i];

		if (line.lost)
			ksft_exit_fail_msg("the ring is too small: %s\n", line.whole);
		if (line.tid != tid || strchr("-+", *line.call))
			continue;
		if (marked)
			calls.at[calls.count++] = line;
		else
			marked = matches(mark, line.call);
	}
	return calls;
}

static sigjmp_buf after_call;

static inline void abandon_call(int sig)
{
	siglongjmp(after_call, 1);
}

/* From now on no call has any effect, though each still gets its line. */
static inline void refuse_all(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, WAY_OUT, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
	};
	struct sock_fprog program = { ARRAY_SIZE(filter), filter };
	struct sigaction action = { .sa_handler = abandon_call, .sa_flags = SA_NODEFER };

	/* uretprobe passes every filter, and raises SIGILL outside its trampoline. */
	MUST(sigaction(SIGILL, &action, NULL));
	MUST(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}

static inline void call_refused(long nr, const long *args)
{
	if (!sigsetjmp(after_call, 0))
		call_with(nr, args);
}

/*
 * A child makes every call @rounds times, with the arguments that @choose gives, and
 * seccomp refuses them all. Returns their lines in that order, and then exit_group's.
 */
static inline struct lines sweep_refused(int rounds, void (*choose)(int round, long *args))
{
	pid_t child = MUST(fork());
	long args[NR_ARGS];

	if (child) {
		MUST(waitpid(child, NULL, 0));
		return calls_after_mark(child);
	}
	refuse_all();
	syscall(NR_NUMBERS);
	for (int i = 0; i < NR_NUMBERS * rounds; i++) {
		choose(i % rounds, args);
		call_refused(i / rounds, args);
	}
	_exit(WAY_OUT);
}

FIXTURE(sweep) {};

FIXTURE_SETUP(sweep)
{
	trace_self("all");
	set_param("buffer_size_kb", "16384");
}

FIXTURE_TEARDOWN(sweep)
{
}

/* An emulated debug kernel can take longer than the harness allows by default. */
#define SWEEP(name)	TEST_F_TIMEOUT(sweep, name, 400)

#endif
