/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's own functions: a probe saves where a thread sleeps, and a reader names that. */
#ifndef SB_KERNEL_H
#define SB_KERNEL_H

#include <linux/kallsyms.h>

#include "capture/record.h"

int sb_kernel_names_init(void);
void sb_kernel_names_exit(void);

/* Of current, from the scheduler's tracepoint up. */
void sb_save_kernel_stack(struct sb_kernel_stack *stack);

/**
 * struct sb_kernel_walk - over the functions of a saved stack, innermost first
 * @stack: to be set; the rest but @since begins zeroed
 * @since: a time before it was saved
 * @next: the frame to look at
 * @count: of functions so far, with the present one
 * @is_whole: the walk has reached the system call's entry
 * @name: the present function's; empty if it is not known
 */
struct sb_kernel_walk {
	const struct sb_kernel_stack *stack;
	u64 since;
	unsigned int next;
	unsigned int count;
	bool is_whole;
	char name[KSYM_SYMBOL_LEN];
};

#define SB_KERNEL_WALK(fact, call) \
	{ .stack = (const struct sb_kernel_stack *)(fact)->data, .since = (call)->start }

bool sb_next_kernel_function(struct sb_kernel_walk *walk);

#endif
