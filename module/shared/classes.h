/* SPDX-License-Identifier: GPL-2.0 */
/* The classes of the syscalls parameter. calls.def says which calls belong to each. */
#ifndef SB_CLASSES_H
#define SB_CLASSES_H

enum sb_class {
	SB_FUTEX	= 1 << 0,
	SB_PERF		= 1 << 1,
	SB_PID		= 1 << 2,
	SB_PROCESS	= 1 << 3,
	SB_SIGNAL	= 1 << 4,
	SB_FILE		= 1 << 5,
	SB_DESC		= 1 << 6,
	SB_NETWORK	= 1 << 7,
	SB_MEMORY	= 1 << 8,
	SB_IPC		= 1 << 9,
	SB_CLOCK	= 1 << 10,
	SB_CREDS	= 1 << 11,
	SB_IO_URING	= 1 << 12,	/* the operations in a ring, which are not system calls */
};

/* An initialiser for their names, in the order of their bits. */
#define SB_CLASS_NAMES { \
	"%futex", "%perf", "%pid", "%process", "%signal", "%file", \
	"%desc", "%network", "%memory", "%ipc", "%clock", "%creds", "%io_uring", \
}

#endif
