/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Go. Nothing here needs a symbol, so stripped programs read the same. Even those describe the
 * runtime's structs for reflection, so only the few numbers in go.c depend on the version.
 */
#ifndef GO_H
#define GO_H

#include "runtimes/runtime.h"
#include "table.h"

struct go_version {
	unsigned int minor;		/* the first that is like this */
	/* Indexes of words in the module's data. */
	unsigned int types, types_end, function_data;
	__u8 wrapper_id;		/* the id of the functions that the compiler generates */
};

/* Offsets in a goroutine's struct, and in the sudog with which it waits. */
struct go_offsets {
	__u32 status, id, reason, waiting, started_at;
	__u32 saved, saved_link, syscall_sp, syscall_pc;
	__u32 element, channel, next_wait;
};

/* These have never moved. */
enum { STACK_HIGH = 8, SAVED_SP = 0, SAVED_PC = 8, SAVED_SELF = 16 };

struct go {
	struct runtime runtime;
	struct memory *memory;
	const struct go_version *version;
	struct go_table table;
	struct go_offsets offsets;
	__u64 module, function_data;
	__u64 all;		/* the address of the slice of all goroutines */
	__u64 reasons;		/* that of the array of the reasons for waiting, or 0 */
	GHashTable *sites;	/* stacks.c */
};

static inline __u64 module_word(const struct go *go, unsigned int index)
{
	return word_at(go->memory, go->module + index * WORD);
}

/* types.c */
bool go_read_offsets(struct go *go);

/* stacks.c */
struct go_registers {
	__u64 pc, sp, link, stack_high;
};

void go_walk_stack(struct go *go, struct go_registers at, struct source_stack *stack);

/* goroutines.c */
void go_list_goroutines(struct runtime *runtime, struct listener *listener);

#endif
