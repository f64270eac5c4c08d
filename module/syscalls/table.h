/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: The table of calls
 *
 * Every syscall number of every ABI has an id, and every id has a row. gather.h runs a
 * row's types over a call, and futexes.h tells what any of the futex calls does.
 */
#ifndef SB_TABLE_H
#define SB_TABLE_H

#include <linux/nospec.h>
#include <asm/unistd.h>

#include "decode/row.h"

/* One more than the newest call that has a row. The running kernel may have fewer, or more. */
#define SB_NR_KNOWN		473

/* The last id of each ABI stands for all numbers that are out of range. */
#define SB_OUT_OF_RANGE		(NR_syscalls > SB_NR_KNOWN ? NR_syscalls : SB_NR_KNOWN)
#define SB_IDS_PER_ABI		(SB_OUT_OF_RANGE + 1)
/* io_uring's operations, by opcode. They are the same in both ABIs. */
#define SB_ID_URING		(2 * SB_IDS_PER_ABI)
#define SB_ID_DELIVERED		(SB_ID_URING + SB_NR_URING_ROWS)
#define SB_ID_EXITED		(SB_ID_DELIVERED + 1)
/* A thread that is in no call: one that blocked finds held up, or one that is watched. */
#define SB_ID_PAUSED		(SB_ID_EXITED + 1)
#define SB_NR_IDS		(SB_ID_PAUSED + 1)

static_assert(SB_NR_IDS <= U16_MAX);

struct sb_syscall {
	const struct sb_row *row;
	struct sb_text name;	/* empty if no kernel is known to have such a call */
	u32 flags;		/* the row's */
	u8 arguments;		/* the slots that have one */
	u8 capturing;		/* the slots whose types may capture something */
	u8 optional;		/* an argument that is often 0, */
	u8 capturing_without;	/* and the slots that are left then */
	u8 waited_on;		/* the slots that a sleep in the call shows: files and futexes */
};

extern struct sb_syscall sb_syscalls[SB_NR_IDS];

/* @nr comes straight from the program. */
static inline unsigned int sb_syscall_id(unsigned int nr, bool is_32bit)
{
	nr = array_index_nospec(min_t(unsigned int, nr, SB_OUT_OF_RANGE), SB_IDS_PER_ABI);
	return is_32bit ? nr + SB_IDS_PER_ABI : nr;
}

static inline bool sb_is_uring(unsigned int id)
{
	return id >= SB_ID_URING && id < SB_ID_DELIVERED;
}

void sb_syscalls_init(void);
bool sb_any_row(bool (*test)(const struct sb_row *row, const void *arg), const void *arg);
unsigned int sb_syscall_named(const char *name, bool is_32bit);

/* newer.c */
void sb_name_newer_calls(void);

/* The operations of futex and ioctl, numbered together. sb_nr_ops() is an unknown one. */
unsigned int sb_nr_ops(void);
unsigned int sb_op_of(struct sb_view *view);
const char *sb_op_name(unsigned int op);

#endif
