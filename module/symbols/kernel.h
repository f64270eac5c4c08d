/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Kernel stacks. A probe saves the addresses at which a thread sleeps, and a reader names them.
 * The stacks of user programs are handled in symbols.h.
 */
#ifndef SB_KERNEL_H
#define SB_KERNEL_H

#include <linux/kallsyms.h>

#include "capture/record.h"
#include "syscalls/table.h"

int sb_kernel_names_init(void);
void sb_kernel_names_exit(void);

/* Saves the kernel stack of current, from the scheduler's tracepoint outwards. */
void sb_save_kernel_stack(struct sb_kernel_stack *stack);
s32 sb_kernel_offset_of(const void *function);
void sb_name_kernel_function(char name[KSYM_SYMBOL_LEN], s32 offset, u64 since);

/**
 * struct sb_kernel_walk - an iterator over the functions of a saved stack, innermost first
 * @stack: the saved stack
 * @since: any time before the stack was saved
 * @is_outside_calls: the stack has no system call's entry, and is whole if it was saved whole
 * @next: the index of the next frame to look at
 * @count: the number of functions so far, including the current one
 * @is_whole: the walk has reached the system call's entry
 * @name: the name of the current function, or empty if it is not known
 *
 * The caller sets the first three, and zeroes the rest, as SB_KERNEL_WALK() does.
 */
struct sb_kernel_walk {
	const struct sb_kernel_stack *stack;
	u64 since;
	bool is_outside_calls;
	unsigned int next;
	unsigned int count;
	bool is_whole;
	char name[KSYM_SYMBOL_LEN];
};

#define SB_KERNEL_WALK(fact, call) {						\
	.stack = (const struct sb_kernel_stack *)(fact)->data,			\
	.since = (call)->start, .is_outside_calls = (call)->id == SB_ID_PAUSED,	\
}

bool sb_next_kernel_function(struct sb_kernel_walk *walk);

#endif
