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
	SYSBEAUTY_SLEEP,	/* as a call, which it names if it is in one, with a schedule */
	SYSBEAUTY_SAMPLE,	/* the same */
	SYSBEAUTY_GAP,		/* sysbeauty_event; parts */
	SYSBEAUTY_REMARK,	/* sysbeauty_remark; its text, and the names of its two threads */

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
	SYSBEAUTY_SCHEDULE,	/* sysbeauty_schedule; the strings that it lists */
	SYSBEAUTY_LOCK,		/* sysbeauty_lock; what it is, and the class of its object */
	SYSBEAUTY_OVERDUE = 56,	/* only live: sysbeauty_overdue */

	/* Numbers from 64 on are about failures. */
	SYSBEAUTY_CAUSE = 64,	/* __u32 flags, with SYSBEAUTY_LIKELY; the text after "because" */
	SYSBEAUTY_CONTEXT,	/* only live: the struct of context.h; a cgroup's path, as bytes */

	/* Numbers from 96 on are what changes compares. */
	SYSBEAUTY_ARGV = 96,	/* __u32 flags; the arguments of an exec, as bytes */
	SYSBEAUTY_VARIABLES,	/* the same; its variables, each as NAME or NAME=VALUE */
	SYSBEAUTY_FILE_STATUS,	/* sysbeauty_file_status */
	SYSBEAUTY_SOCKET_ERROR,	/* __u32: the errno that getsockopt(SO_ERROR) gave, unless 0 */
};

/* A span of display text begins with a byte from 0x02 to 0x1f, and ends with 0x01. Spans nest. */
enum sysbeauty_mark {
	SYSBEAUTY_MARK_END = 1,
	SYSBEAUTY_MARK_PREFIX,	/* show_prefix=N leaves it out */
	SYSBEAUTY_MARK_ZERO,	/* it is a whole value, and show_zeros=N leaves its argument out */
	SYSBEAUTY_MARK_CALLERS,	/* it is a whole note, and is shown only beside the callers */
	SYSBEAUTY_MARK_DETAIL,	/* style=brief leaves it out */
	SYSBEAUTY_MARK_REST,	/* style=brief shows "..." in its place */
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
#define SYSBEAUTY_FRAME_ENTRY		0x10	/* native code called this frame of a language's */
#define SYSBEAUTY_FRAME_ENGINE		0x20	/* native code that runs such frames */
#define SYSBEAUTY_FRAME_SIGNAL 0x40 /* a handler returns to it; the next was interrupted */
/* The top byte of the flags is an enum sysbeauty_language. */
#define SYSBEAUTY_LANGUAGE_SHIFT	8

/*
 * The module's own frames of a language have no names. The address is the id of a code object and
 * the offset a position in it; see interpreter.h.
 */
enum sysbeauty_language {
	SYSBEAUTY_NATIVE,
	SYSBEAUTY_PYTHON,
	SYSBEAUTY_JAVA,
	SYSBEAUTY_GO,
};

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
#define SYSBEAUTY_PARTY_READERS		0x20	/* it stands for all who hold a lock for reading */
/* For an owner, the second byte of the flags is an enum sysbeauty_kernel_lock. */
#define SYSBEAUTY_KERNEL_LOCK_SHIFT	8

enum sysbeauty_kernel_lock {
	SYSBEAUTY_NO_KERNEL_LOCK,
	SYSBEAUTY_OTHER_LOCK,
	SYSBEAUTY_INODE_LOCK,
	SYSBEAUTY_DIRECTORY_LOCK,
	SYSBEAUTY_POSITION_LOCK,
	SYSBEAUTY_MMAP_LOCK,
	SYSBEAUTY_NR_KERNEL_LOCKS
};

/* Their names in lines, in that order. */
#define SYSBEAUTY_KERNEL_LOCK_NAMES	{ "", "kernel", "inode", "directory", "position", "mmap" }

struct sysbeauty_slept {
	__u64 asleep;
	__u64 runnable;
};

#define SYSBEAUTY_SLEPT_IN_CUT		0x1

/* This is 99 times a second, so that samples keep step with nothing that has a round rate. */
#define SYSBEAUTY_SAMPLE_NS		10101010

enum sysbeauty_waker {
	SYSBEAUTY_BY_NOBODY,	/* the thread has not slept, or has not been woken yet */
	SYSBEAUTY_BY_THREAD,
	SYSBEAUTY_BY_WORKER,	/* a thread of the kernel's */
	SYSBEAUTY_BY_TIMER,
	SYSBEAUTY_BY_DEVICE,
};

#define SYSBEAUTY_WAKER_NAMES	{ NULL, "thread", "worker", "timer", "device" }

/* The flags of a sleep or a sample. */
enum sysbeauty_sleep_flag {
	SYSBEAUTY_SLEEP_UNINTERRUPTIBLE = 0x0001,
	/* The kernel counted it as a wait for I/O. */
	SYSBEAUTY_SLEEP_IO = 0x0002,
	/* The thread was reclaiming memory. */
	SYSBEAUTY_SLEEP_RECLAIM = 0x0004,
	/* By a signal, a ptracer or the freezer. */
	SYSBEAUTY_SLEEP_STOPPED = 0x0008,
	/* It was in a page fault of the program's own code. */
	SYSBEAUTY_SLEEP_FAULT = 0x0010,
	/* That fault had slept before. */
	SYSBEAUTY_SLEEP_SAME_FAULT = 0x0020,
	/* The page belongs to no file. */
	SYSBEAUTY_SLEEP_ANONYMOUS = 0x0040,
	/* A signal was pending at the wake-up. */
	SYSBEAUTY_SLEEP_INTERRUPTED = 0x0080,
	/* The thread is new, and its waker created it. */
	SYSBEAUTY_SLEEP_BIRTH = 0x0100,
	/* It was off the CPU when the watch began. */
	SYSBEAUTY_SLEEP_BEGAN_EARLIER = 0x0200,
	/* This is the thread's state when the run ended. */
	SYSBEAUTY_SLEEP_UNFINISHED = 0x0400,
	/* A later sleep of the call has its files and callers. */
	SYSBEAUTY_SLEEP_GOES_ON = 0x0800,
	/* The first use of an fd since a poll that slept. */
	SYSBEAUTY_SLEEP_AFTER_POLL = 0x1000,
	/* The thread has exited, or left the filters. */
	SYSBEAUTY_SLEEP_LAST = 0x2000,
	/* A signal or another thread's exit has ended it. */
	SYSBEAUTY_SLEEP_KILLED = 0x4000,
	/* The call's fd is that of a named pipe. */
	SYSBEAUTY_SLEEP_FIFO = 0x8000,
};

/* Their names in JSON, from the lowest bit up. */
#define SYSBEAUTY_SLEEP_FLAG_NAMES { \
	"uninterruptible", "io", "reclaim", "stopped", "fault", "same_fault", "anonymous", \
	"interrupted", "birth", "began_earlier", "unfinished", "goes_on", "after_poll", \
	"last", "killed", "fifo", \
}

/*
 * How a watched thread's time went. It ran from @ran_since to the event's start. It then slept for
 * @asleep, and waited for a CPU for the rest of the event's duration.
 *
 * The strings are the rival's name, the worker's job or the device, the CPU cgroup and its limit,
 * and the memory cgroup and its limit. The command adds the limits.
 */
struct sysbeauty_schedule {
	__u64 watched_since;
	__u64 ran_since;
	__u64 asleep;
	__u64 throttled;	/* a part of the wait for a CPU */
	__u32 flags;		/* of enum sysbeauty_sleep_flag */
	__u32 woken_by;		/* enum sysbeauty_waker */
	__u32 rival;		/* the process that had the CPU for most of that wait, or 0 */
	__u32 reserved;
};

struct sysbeauty_futex {
	__u64 address;
	__u64 offset;		/* from the start of its symbol */
};

enum sysbeauty_lock_kind {
	SYSBEAUTY_LOCK_UNTOLD,	/* only the callers can tell */
	SYSBEAUTY_LOCK_MUTEX,
	SYSBEAUTY_LOCK_RWLOCK,
	SYSBEAUTY_LOCK_SEMAPHORE,
	SYSBEAUTY_LOCK_CONDITION,
	SYSBEAUTY_LOCK_JOIN,
	SYSBEAUTY_LOCK_PARK,
	SYSBEAUTY_LOCK_SLEEP,
};

/* A lock of a language's runtime, for which a thread sleeps on a futex of its own. */
struct sysbeauty_lock {
	__u64 address;
	__u64 since;		/* if the wait was for something else at first, when that changed */
	__u32 kind;		/* enum sysbeauty_lock_kind */
	__u32 flags;		/* SYSBEAUTY_LIKELY, and the following */
};

#define SYSBEAUTY_LOCK_RETRIES		0x2	/* a time-out does not end the wait for it */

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
	__u64 peer;		/* the inode at a unix socket's other end */
};

#define SYSBEAUTY_FILE_DELETED		0x1
#define SYSBEAUTY_FILE_CUT		0x2	/* a name is not whole */
#define SYSBEAUTY_FILE_SERVES		0x4	/* a socket that listens, or that was accepted */
#define SYSBEAUTY_FILE_UDP		0x8

/* The flag of SYSBEAUTY_ARGV and SYSBEAUTY_VARIABLES. */
#define SYSBEAUTY_LIST_CUT		0x1	/* the list had more */

/* What stat(), or a call like it, has said of a regular file. */
struct sysbeauty_file_status {
	__u64 size;
	__s64 modified;		/* in seconds since 1970 */
};

/* The struct flock that fcntl() was given. */
struct sysbeauty_file_lock {
	__s64 start;
	__s64 len;
	__s32 type;
	__s32 whence;
};

enum sysbeauty_overdue_kind {
	SYSBEAUTY_OVERDUE_CALL = 1,
	SYSBEAUTY_OVERDUE_GAP,
	SYSBEAUTY_OVERDUE_REQUEST,
};

/* Something of the event's thread has lasted long. It goes on if the event is unfinished. */
struct sysbeauty_overdue {
	__u64 since;
	__u32 kind;
	__u32 reserved;
};

enum sysbeauty_remark_kind {
	SYSBEAUTY_REMARK_INCOMPLETE, /* a history lacks something before this time */
	SYSBEAUTY_REMARK_CAUGHT, /* the thread has fired a trigger */
	SYSBEAUTY_REMARK_AWAITS, /* why saw the thread wait for the other */
	SYSBEAUTY_REMARK_DEADLOCK, /* why saw a deadlock, in which the thread has the lowest id */
	/* Each of these is one line of why's answer: as it is, with --all and -k, and as JSON. */
	SYSBEAUTY_REMARK_WHY,
	SYSBEAUTY_REMARK_WHY_IN_FULL,
	SYSBEAUTY_REMARK_WHY_JSON,
};

/* Their names in JSON. */
#define SYSBEAUTY_REMARK_NAMES \
	"incomplete", "caught", "awaits", "deadlock", "why", "why_in_full", "why_json"

/* Something that is known about a recording, and is no thread's doing. */
struct sysbeauty_remark {
	__u64 time;
	__u64 wall_offset;
	__u32 kind;
	__u32 flags;		/* SYSBEAUTY_LIKELY */
	__u32 pid;
	__u32 tid;
	__u32 other_pid;
	__u32 other_tid;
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
	__u64 unexamined;	/* failed calls for which no cause could be sought */
};

#endif
