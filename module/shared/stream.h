/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The binary form of events. The module sends it to the command, and a .sb recording stores it.
 * This file defines the messages; docs/sb-format.md gives the rules for reading and extending
 * them, and describes the blocks in which a recording holds them.
 *
 * Recordings must stay readable, so never renumber a constant or move a member. Numbers are
 * little-endian, and nothing is aligned.
 */
#ifndef SB_STREAM_FORMAT_H
#define SB_STREAM_FORMAT_H

#include <linux/types.h>

#define SYSBEAUTY_STREAM_VERSION	1

/*
 * Every message, and every part within a message, begins with this header. A struct follows it,
 * and the rest is either strings that each end in a NUL, or further parts.
 */
struct sysbeauty_part {
	__u32 size;		/* of the whole part, with this header */
	__u16 type;
	__u16 struct_size;
};

enum sysbeauty_message_type {
	/* These give an id to something that later messages refer to. */
	SYSBEAUTY_NAME = 1,	/* sysbeauty_definition; the name of a call, operation or error */
	SYSBEAUTY_THREAD,	/* sysbeauty_definition; the thread's name */
	SYSBEAUTY_IMAGE,	/* sysbeauty_definition; an ELF file's path, build id and stamp */
	SYSBEAUTY_STACK,	/* sysbeauty_definition; SYSBEAUTY_FRAME parts, innermost first */

	SYSBEAUTY_CALL = 32,	/* sysbeauty_event; parts */
	SYSBEAUTY_SIGNAL,	/* the same, with the signal in the first register */
	SYSBEAUTY_EXIT,		/* the same, with a wait status there */
	SYSBEAUTY_PAUSE,	/* the same, with an enum sysbeauty_pause there */
	SYSBEAUTY_LOSS,		/* sysbeauty_loss; what a table lacks, if it is not events */
	SYSBEAUTY_CYCLE_LINK,	/* sysbeauty_party; the thread's name, and the lock's */
	SYSBEAUTY_DEADLOCK,	/* __u32 flags. Its cycle is the links that came before it */
	SYSBEAUTY_LINES,	/* no struct; whole lines of text, with no NUL */

	/* Only in a recording. */
	SYSBEAUTY_HEADER = 64,	/* __u32 version; our release, the kernel's, then NAME and VALUE */
	SYSBEAUTY_END,		/* sysbeauty_end */
};

enum sysbeauty_part_type {
	SYSBEAUTY_FRAME = 1,	/* sysbeauty_frame; its symbol, function and source file */

	/* Text for display. Only these have marks, and none has a struct. */
	SYSBEAUTY_ARGUMENTS,	/* a name and a value for each. A value that is not known is "" */
	SYSBEAUTY_RESULT,	/* the result, the signal's name, or the reason for a pause */
	SYSBEAUTY_NOTES,	/* each note but that of the callers */
	SYSBEAUTY_SIGINFO,
	SYSBEAUTY_PROGRAM,
	SYSBEAUTY_CWD,
	SYSBEAUTY_EXTACK,

	/* Facts for analysis. */
	SYSBEAUTY_WAITED = 32,	/* __u64: nanoseconds on a futex, or since tracing began */
	SYSBEAUTY_SLEPT,	/* sysbeauty_slept */
	SYSBEAUTY_SLEPT_IN,	/* __u32 flags; the kernel's functions, "" for an unknown one */
	SYSBEAUTY_WAKER,	/* sysbeauty_party; the thread's name */
	SYSBEAUTY_OWNER,	/* the same */
	SYSBEAUTY_TRACER,	/* the same */
	SYSBEAUTY_WOKEN,	/* the same, once for each thread */
	SYSBEAUTY_FUTEX,	/* sysbeauty_futex; its symbol. There is one for each futex */
	SYSBEAUTY_FILE,		/* sysbeauty_file; two names, as bytes. There is one for each use */
	SYSBEAUTY_EPOLL_DATA,	/* __u64, once for each struct epoll_event */
	SYSBEAUTY_FILE_LOCK,	/* sysbeauty_file_lock */
	SYSBEAUTY_CHILD,	/* __u32: the process that the call has started */
	SYSBEAUTY_ANCESTOR,	/* __u32, once for each ancestor of the process, its parent first */
};

/* A span of display text begins with one of the bytes 0x02 to 0x1f, and ends with 0x01. */
enum sysbeauty_mark {
	SYSBEAUTY_MARK_END = 1,
	SYSBEAUTY_MARK_PREFIX,	/* show_prefix=N leaves it out */
	SYSBEAUTY_MARK_ZERO,	/* it is a whole value, and show_zeros=N leaves its argument out */
	SYSBEAUTY_MARK_CALLERS,	/* it is a whole note, and is shown only beside the callers */
};

struct sysbeauty_definition {
	__u16 id;		/* never 0, which stands for none wherever an id is expected */
	__u16 flags;
	__u32 pid;		/* of a thread, or of a stack that has code which is in no file */
	__u32 tid;
};

#define SYSBEAUTY_STACK_CUT		0x1	/* the walk stopped short */
#define SYSBEAUTY_STACK_IN_CALL		0x2	/* the first address is a return address too */
#define SYSBEAUTY_STACK_NAMED		0x4	/* functions and lines have been looked up */

struct sysbeauty_frame {
	__u64 address;
	__u64 offset;
	__u32 line;
	__u16 image;
	__u16 flags;
};

#define SYSBEAUTY_FRAME_LIKELY		0x1
#define SYSBEAUTY_FRAME_HAS_FUTEX	0x2
#define SYSBEAUTY_FRAME_INLINED		0x4
#define SYSBEAUTY_FRAME_TAIL_CALL	0x8

struct sysbeauty_event {
	__u64 start;		/* on the monotonic clock */
	__u64 duration;
	__u64 wall_offset;	/* what to add to @start to get nanoseconds since 1970 */
	__s64 result;
	__u64 registers[6];
	__u32 flags;
	__s32 cpu;		/* -1 for a call that is still running */
	__s32 number;		/* of the system call, if its name is SYSBEAUTY_UNNAMED_CALL */
	__u16 thread;
	__u16 stack;
	__u16 name;
	__u16 operation;	/* of futex() or ioctl() */
	__u16 error;
	__u16 resumed;		/* the call that restart_syscall() goes on with */
};

#define SYSBEAUTY_UNNAMED_CALL		"syscall_other"

#define SYSBEAUTY_CALL_RUNNING		0x001
#define SYSBEAUTY_CALL_NORETURN		0x002
#define SYSBEAUTY_CALL_ENTRY_UNSEEN	0x004	/* so it has no duration */
#define SYSBEAUTY_CALL_NO_REGISTERS	0x008
#define SYSBEAUTY_CALL_32BIT		0x010
#define SYSBEAUTY_CALL_FEW_FILES	0x020	/* it may have used more files than it lists */
#define SYSBEAUTY_CALL_ARRAY_CUT	0x040	/* an array had more elements than were kept */
#define SYSBEAUTY_CALL_WOKE_MORE	0x080	/* it woke more threads than it lists */
#define SYSBEAUTY_CALL_MAY_LACK_SLEEPS	0x100	/* its source may not have timed sleeps */
#define SYSBEAUTY_CALL_WAIT_INFERRED	0x200	/* SYSBEAUTY_WAITED is a guess from the result */

enum sysbeauty_pause {
	SYSBEAUTY_STOPPED,
	SYSBEAUTY_TRACED,
	SYSBEAUTY_FROZEN,
	SYSBEAUTY_EXITING,
	SYSBEAUTY_FAULT,
};

/* Another thread that has a part in an event. An id that is not known is 0. */
struct sysbeauty_party {
	__u64 time;		/* when a waker woke the caller */
	__u32 pid;
	__u32 tid;
	__u32 flags;
	__u32 reserved;
};

#define SYSBEAUTY_LIKELY		0x01	/* also in a deadlock's flags */
#define SYSBEAUTY_PARTY_EXITING		0x02
#define SYSBEAUTY_PARTY_EXITED		0x04
#define SYSBEAUTY_PARTY_INHERITED	0x08	/* it held the lock when the process forked */
#define SYSBEAUTY_PARTY_INFERRED	0x10	/* its pid and the time are guesses */

struct sysbeauty_slept {
	__u64 asleep;
	__u64 runnable;
};

#define SYSBEAUTY_SLEPT_IN_CUT		0x1

struct sysbeauty_futex {
	__u64 address;
	__u64 offset;		/* from the start of its symbol */
};

enum sysbeauty_file_kind {
	SYSBEAUTY_FILE_OTHER,	/* it has no name that paths could match */
	SYSBEAUTY_FILE_OPEN,	/* the first name is the path of an open file */
	SYSBEAUTY_FILE_PATH,	/* a path that the program gave, and its directory if known */
	SYSBEAUTY_FILE_INET,	/* ADDRESS:PORT of each end that has a port */
	SYSBEAUTY_FILE_UNIX,	/* the name of each end, with @ before an abstract one */
	SYSBEAUTY_FILE_PIDFD,
};

struct sysbeauty_file {
	__u64 id;		/* a socket's inode, or a pidfd's pid as its holder knows it */
	__s32 fd;		/* -1 if it was not used through one */
	__u8 kind;
	__u8 argument;		/* from 0. The result is 6, and anything else is 7 */
	__u16 flags;
};

#define SYSBEAUTY_FILE_DELETED		0x1
#define SYSBEAUTY_FILE_CUT		0x2	/* a name is not whole */

/* The struct flock that fcntl() was given. */
struct sysbeauty_file_lock {
	__s64 start;
	__s64 len;
	__s32 type;
	__s32 whence;
};

struct sysbeauty_loss {
	__u64 count;
	__s32 cpu;		/* -1 for what a table lacks */
	__u32 reserved;
};

struct sysbeauty_end {
	__u64 lost;
	__u64 unjudged;
	__u64 untracked;
	__u64 is_cut;
};

#endif
