/* SPDX-License-Identifier: GPL-2.0 */
/* What the selftests share. Any failure in here ends the test that called it. */
#ifndef SELFTESTS_LIB_H
#define SELFTESTS_LIB_H

#include <errno.h>
#include <fcntl.h>
#include <linux/types.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <unistd.h>

#include "kselftest.h"

#define FILES		"/sys/kernel/debug/sysbeauty/"
#define PARAMETERS	"/sys/module/sysbeauty/parameters/"

/* Ends a NAME_test.c that is also built as a 32-bit program, NAME32_test. */
#define TEST_HARNESS_MAIN_IN_BOTH_ABIS	TEST_HARNESS_MAIN

/* An address that no program has mapped. */
#define BAD_ADDRESS	((void *)0x1000)

/* The value of a call that the test cannot go on without. */
#define MUST(call)	must((long)(call), #call, __FILE__, __LINE__)
long must(long result, const char *call, const char *file, int line);
void give_up(const char *why, const char *what);

__printf(1, 2) char *text(const char *format, ...);
char *read_file(const char *path);
__u64 now_ns(void);
bool is_preempt_rt(void);
/* As tracefs names it: "sched/sched_switch". */
bool has_tracepoint(const char *name);
void pin_to_cpu(int cpu);
/* Loads one of the kernel's own modules, and returns 0 if that has worked. */
int guest_module(const char *arguments);
/* A fresh directory on tmpfs, removed when the tests end. */
char *scratch_dir(void);
/* Memory with these bytes, on pages that this process has mapped and never touched. */
void *untouched(const void *bytes, size_t len);
/* Memory with these bytes, just before a page that is not mapped. */
void *at_page_end(const void *bytes, size_t len);

/* A child that has taken @name and sleeps; it dies with the test. */
pid_t spawn_sleeper(const char *name);
/* Until @tid sleeps in call @nr. */
void wait_in_call(pid_t tid, long nr);
/* Until @tid sleeps in a call that has @address for an argument. */
void wait_on(pid_t tid, const void *address);
/* From now on, this thread's call @nr gets seccomp's @action, or fails with @error. */
void answer_by_seccomp(int nr, __u32 action);
void refuse_by_seccomp(int nr, int error);

/* Returns 0 or the errno. */
int try_param(const char *name, const char *value);
__printf(2, 3) void set_param(const char *name, const char *format, ...);
char *get_param(const char *name);
unsigned long long get_stat(const char *key);

/* Start afresh: default parameters, an empty ring, and these calls of this process, "test". */
void trace_self(const char *syscalls);

struct line {
	char *whole;
	char *comm;
	char *call;		/* all after COMM/TID, but for the next */
	char *sleep_notes;	/* those that any call can get on a busy machine */
	pid_t tid;
	double start_ms;
	double duration_ms;	/* negative if it is ? */
	unsigned long lost;	/* with @cpu, all that a loss has */
	int cpu;
};

struct lines {
	struct line *at;
	size_t count;
};

/* Skips # and DEADLOCK lines, and insists that every other has the contract's shape. */
struct lines parse_lines(char *text);
struct lines read_trace(void);
/* All that trace_pipe holds now. */
char *drain_pipe(void);

size_t occurrences(const char *all, const char *part);

/* In @pattern, @@ stands for any text. */
bool matches(const char *pattern, const char *text);
size_t count_matches(struct lines lines, pid_t tid, const char *pattern);
/* The last line of @tid (0 for any) for the call that @pattern begins with, or an empty one. */
struct line last_call(pid_t tid, const char *pattern);
void forget_calls(void);
const char *expected_if_matching(const char *pattern, const char *seen);

/*
 * The thread's last call of that name has this line, after COMM/TID. It is then forgotten.
 * Here @@ never stands for a note: each has to be in the pattern.
 */
#define EXPECT_CALL(tid, ...) do {						\
	const char *pattern_ = text(__VA_ARGS__);				\
	const char *seen_ = last_call(tid, pattern_).call;			\
	EXPECT_STREQ(expected_if_matching(pattern_, seen_), seen_);		\
} while (0)

/* Exactly one of the thread's lines in @file matches. */
#define EXPECT_LINE_IN(file, tid, ...) do {					\
	char *pattern_ = text(__VA_ARGS__), *all_ = read_file(FILES file);	\
	EXPECT_EQ(1, count_matches(parse_lines(strdup(all_)), tid, pattern_))	\
		TH_LOG("not one line like %s in:\n%.4000s", pattern_, all_);	\
} while (0)
#define EXPECT_LINE(...)	EXPECT_LINE_IN("trace", __VA_ARGS__)

/* The process that called trace_self(). */
extern pid_t self;

/* A failed call's result, in libc's words: "-1 ENOENT No such file or directory". */
char *failure(int error);
/* The result of the call that just returned @result, as a plain number or a failure. */
char *outcome(long result);

/* Whether @call leaves a line. */
#define KEEPS(call)	do { (void)!(call); EXPECT_STRNE("", drain_pipe()); } while (0)
#define DROPS(call)	do { (void)!(call); EXPECT_STREQ("", drain_pipe()); } while (0)

#endif
