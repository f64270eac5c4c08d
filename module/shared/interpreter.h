/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * How the command tells the module where an interpreter keeps its frames, and what it gets back.
 * The module knows no language. It follows these offsets, and copies what they lead to.
 *
 * An interpreter has a list of groups, each with a list of threads. A thread has a list of frames,
 * and each frame has a code object and a position in it. A code object points to a few parts, such
 * as its name, which never change.
 */
#ifndef SB_INTERPRETER_FORMAT_H
#define SB_INTERPRETER_FORMAT_H

#include <linux/types.h>

#define SYSBEAUTY_NR_PARTS	3
/* At most this many bytes are copied of a code object, and of each of its parts. */
#define SYSBEAUTY_PART_MAX	12288

#define SYSBEAUTY_TOP_IS_INDIRECT	0x1	/* @top leads to a struct that has @top_within */
#define SYSBEAUTY_POSITION_IS_POINTER	0x2	/* into the code object; otherwise it is an int */
#define SYSBEAUTY_ENTRY_HAS_NO_CODE	0x4	/* such a frame only marks the one before it */
#define SYSBEAUTY_NUMBER_IS_UNIQUE	0x8

/*
 * The members from @next_group on are offsets, unless their comments say otherwise.
 *
 * A code object can be freed, and another be given its address and those of its parts. So its id
 * also covers @code_number. Unless that is unique, it covers each part's length and the word at its
 * @check too. For the last part @check is where its bytes begin, and the last 128 of them count.
 */
struct sysbeauty_interpreter {
	__u64 groups;		/* the address of the pointer to the first group */
	__s32 pid;		/* in the caller's pid namespace */
	__u32 layout;		/* any number, which comes back with each code object */
	__u32 flags;

	__u32 next_group, first_thread;
	__u32 next_thread;
	__u32 pthread;		/* of the thread's pthread_t, by which its state is known */
	__u32 top, top_within;	/* of its innermost frame */

	__u16 caller, code, position;
	__u16 mark;		/* of a byte */
	__u16 entry_mark;	/* the least mark of a frame that native code has called */
	/* If not 0, the word this far before a futex on the thread's stack identifies its lock. */
	__u16 lock_before_futex;

	__u16 code_size;	/* how many bytes of a code object to copy */
	__u16 code_number;	/* of an int that helps to tell code objects apart */
	__u16 length;		/* of the number of elements in each part */
	__u16 language;		/* any number, which comes back in the flags of each frame */
	struct sysbeauty_code_part {
		__u16 pointer;	/* in the code object */
		__u16 check;	/* see below */
		__u16 header_max, element_max;	/* sizes, which bound what is copied */
	} parts[SYSBEAUTY_NR_PARTS];
};

/* A code object that a frame has referred to. @size bytes of pieces follow, its own first. */
struct sysbeauty_code {
	__u64 id;
	__u32 layout;
	__u32 size;
};

/* Some of a process's memory. @size bytes follow, with no padding. */
struct sysbeauty_piece {
	__u64 address;
	__u64 size;
};

/* The most that the module keeps of code objects that have not been fetched. */
#define SYSBEAUTY_CODES_SIZE	0x100000

struct sysbeauty_codes {
	__u64 buffer;		/* the address of SYSBEAUTY_CODES_SIZE bytes */
	__u32 forgets;		/* if not 0, each code object is copied again on its next use */
	__u32 reserved;
};

#endif
