/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * /dev/sysbeauty, for programs. docs/instances.md describes it.
 *
 * open()   makes a private instance, which ends when that file is closed
 * write()  takes one NAME=VALUE
 * read()   gives the reason for the last refusal
 */
#ifndef SB_CONTROL_H
#define SB_CONTROL_H

#include <linux/ioctl.h>
#include <linux/types.h>

#include "../shared/interpreter.h"

#define SYSBEAUTY_DEVICE	"/dev/sysbeauty"
#define SYSBEAUTY_NAME_MAX	16

/* Takes the name of one of the instance's files, and returns a new fd to read it from. */
#define SYSBEAUTY_OPEN		_IOW(0xbe, 0xa0, char[SYSBEAUTY_NAME_MAX])
/* As SYSBEAUTY_OPEN, for a file of the default instance. The display options are this one's. */
#define SYSBEAUTY_OPEN_DEFAULT	_IOW(0xbe, 0xa2, char[SYSBEAUTY_NAME_MAX])
/* Takes an id as lines have it, and returns that thread's in the caller's pid namespace. */
#define SYSBEAUTY_LOCAL_ID	_IO(0xbe, 0xa3)
/* The other way round. */
#define SYSBEAUTY_HOST_ID	_IO(0xbe, 0xa4)
/* Takes @tid, in the caller's pid namespace, and @fd; fills the rest. */
#define SYSBEAUTY_DESCRIBE_FD	_IOWR(0xbe, 0xa5, struct sysbeauty_fd)
/* Takes N, and returns the host's id of the Nth living process that pids has, from 0. */
#define SYSBEAUTY_TRACED_PROCESS _IO(0xbe, 0xa6)
/* Takes an id in the caller's pid namespace, and returns 1 if an alarm() is due there, else 0. */
#define SYSBEAUTY_HAS_ALARM	_IO(0xbe, 0xa7)
/* Returns the thread that a lock in shared memory names, in the caller's pid namespace. */
#define SYSBEAUTY_FIND_HOLDER	_IOW(0xbe, 0xa8, struct sysbeauty_holder)
/* Returns an fd that belongs to no instance, and takes only the next ioctl. */
#define SYSBEAUTY_GET_OPENER	_IO(0xbe, 0xa9)
/* Takes an O_PATH fd of a regular file, and returns one to read it with that nobody notices. */
#define SYSBEAUTY_REOPEN	_IO(0xbe, 0xaa)
/* As SYSBEAUTY_OPEN, for a file of calls. The fd gives the messages of shared/stream.h. */
#define SYSBEAUTY_OPEN_STREAM	_IOW(0xbe, 0xab, struct sysbeauty_stream_request)
/* As SYSBEAUTY_DESCRIBE_FD. It also gives, as values, what that has only in its text. */
#define SYSBEAUTY_INSPECT_FD	_IOWR(0xbe, 0xac, struct sysbeauty_fd_details)
/* Gives the callers of a process and of its forks the frames of its interpreter, in streams. */
#define SYSBEAUTY_ADD_INTERPRETER _IOW(0xbe, 0xad, struct sysbeauty_interpreter)
/* Fetches the code objects that such frames have begun to refer to, and returns their size. */
#define SYSBEAUTY_FETCH_CODES	_IOW(0xbe, 0xae, struct sysbeauty_codes)

struct sysbeauty_stream_request {
	char name[SYSBEAUTY_NAME_MAX];
	__u32 flags;
};

#define SYSBEAUTY_OF_DEFAULT	0x01	/* the file is the default instance's */
#define SYSBEAUTY_WITH_TEXT	0x02	/* arguments, results and notes; and epoll's facts */
#define SYSBEAUTY_WITH_FUTEXES	0x04
#define SYSBEAUTY_WITH_FILES	0x08	/* files, paths, addresses and file locks */
#define SYSBEAUTY_MOSTLY_LINES	0x10	/* only epoll's calls, exits and losses are events */
#define SYSBEAUTY_SELDOM	0x80	/* trace_pipe wakes its reader for each record */
#define SYSBEAUTY_STREAM_FLAGS	0x9f

struct sysbeauty_holder {
	__u64 address;		/* of the futex */
	__s32 waiter;		/* a thread that waits there, in the caller's pid namespace */
	__s32 recorded;		/* the id in the lock, which is the holder's in its own namespace */
};

#define SYSBEAUTY_TEXT_MAX	1024

struct sysbeauty_fd {
	__s32 tid;
	__s32 fd;
	__u64 device;		/* of the file system, as makedev() makes it */
	__u64 inode;
	__u32 mode;
	__u32 flags;
	__u32 network;		/* the inode of a socket's namespace */
	__u32 unread;		/* bytes in a TCP socket's queues */
	__u32 unacknowledged;
	__u32 tag;		/* differs between files that have the same @device and @inode */
	char text[SYSBEAUTY_TEXT_MAX];	/* what a line has between < and > */
};

#define SYSBEAUTY_READS			0x01
#define SYSBEAUTY_WRITES		0x02
#define SYSBEAUTY_HAS_LOCKS		0x04	/* or has had */
#define SYSBEAUTY_LISTENS		0x08
#define SYSBEAUTY_IS_CONNECTION		0x10	/* so only its peer can send to it */
#define SYSBEAUTY_READ_TIMES_OUT	0x20
#define SYSBEAUTY_WRITE_TIMES_OUT	0x40
#define SYSBEAUTY_WILL_ACT		0x80	/* TCP will send or give up, with no call made */
#define SYSBEAUTY_KEEPS_ALIVE		0x100	/* it would notice a peer that is cut off */
#define SYSBEAUTY_AWAITS_REPLY		0x200	/* a client's socket, which was the last to speak */
#define SYSBEAUTY_IS_STOPPED		0x400	/* a terminal's output, as by Ctrl-S */
#define SYSBEAUTY_IS_MASTER		0x800	/* of a pseudoterminal */
#define SYSBEAUTY_IS_FULL 0x1000 /* a unix socket takes no more datagrams or clients */

enum sysbeauty_fd_kind {
	SYSBEAUTY_FD_OTHER,
	SYSBEAUTY_FD_PIPE,	/* one that has no name, and so is not a FIFO */
	SYSBEAUTY_FD_TCP,
	SYSBEAUTY_FD_UNIX,
	SYSBEAUTY_FD_EPOLL,
	SYSBEAUTY_FD_TIMER,
	SYSBEAUTY_FD_IO_URING,
	SYSBEAUTY_FD_UDP,
	SYSBEAUTY_FD_TERMINAL,	/* the inode of each end is a tag of that side */
	SYSBEAUTY_FD_QUEUE,	/* a POSIX message queue */
	SYSBEAUTY_FD_FUSE,	/* the device through which a server answers */
};

#define SYSBEAUTY_ADDRESS_MAX	108

/* One end of a TCP, UDP or unix socket, or of a terminal. What the end does not have is 0. */
struct sysbeauty_socket_end {
	__u64 inode;		/* a unix socket's peer has none until it is accepted */
	__u16 port;
	__u16 address_size;
	__u8 address[SYSBEAUTY_ADDRESS_MAX];	/* a struct in_addr or in6_addr, or a sun_path */
};

struct sysbeauty_fd_details {
	struct sysbeauty_fd file;
	struct sysbeauty_socket_end local;
	struct sysbeauty_socket_end remote;
	__u32 kind;		/* enum sysbeauty_fd_kind */
	__u32 reserved;
};

/* After a file's name: JSON whatever the format is. With format=text, show_prefix applies. */
#define SYSBEAUTY_AS_JSON	".json"

#endif
