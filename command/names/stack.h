/* SPDX-License-Identifier: GPL-2.0 */
/* A call's callers. All calls that have the same ones share one stack. */
#ifndef STACK_H
#define STACK_H

#include "base/json.h"

/* The most that the module's stack parameter takes. */
#define DEEPEST_STACK	"32"
#define MOST_FRAMES	32

/* Its strings have the escapes of lines, and are NULL if they are not known. */
struct frame {
	const char *path;	/* NULL for code that is in no file */
	const char *build_id;
	const char *stamp;
	const char *symbol;
	__u64 address;
	__u64 offset;		/* into the symbol or, with none, the function */
	const char *function;
	const char *aliases;	/* all symbols of the function, as bytes, with spaces between */
	const char *file;
	unsigned int line;
	unsigned int depth;	/* which of the module's frames it is, or stems from */
	bool is_likely;
	bool has_futex;		/* it is the only frame, and its stack holds the futex */
	bool is_inlined;	/* into the frame that follows */
	bool is_tail_call;	/* it has left the stack, and is known from its caller's code */
};

struct stack {
	struct frame *given;	/* by the module */
	struct frame *named;	/* NULL until stack_name() */
	size_t nr_given, nr_named;
	bool is_cut;
	bool is_in_call;	/* so its first address too follows an instruction that has run */
	pid_t jit_pid;		/* whose code that is in no file it has, or 0 */
	__u64 named_at;
	/* Worked out from the names, and forgotten when those change. */
	char *note;
	int verdict;
	__u64 kinds;
	/* stack.c's */
	yajl_val json;
	char *key;
	bool is_kept, came_with_names;
};

struct stack *stack_of(const char *json, pid_t pid, bool is_in_call);
struct stack *stack_in(yajl_val event, pid_t pid, bool is_in_call);
struct stack *stack_in_note(const char *callers);
struct stack *stack_keep(struct stack *stack);
void stack_name(struct stack *stack, pid_t pid);

#endif
