/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * What the command needs to work out why a call failed, even after the caller has exited. The
 * module sends it in a live stream if the causes parameter is set. Recordings do not store it.
 * User and group ids are the host's.
 */
#ifndef SB_CONTEXT_FORMAT_H
#define SB_CONTEXT_FORMAT_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define SYSBEAUTY_GROUPS_MAX	64
#define SYSBEAUTY_RANGES_MAX	5
#define SYSBEAUTY_NR_LIMITS	16

/* A line of a user namespace's uid_map or gid_map. */
struct sysbeauty_id_range {
	__u32 inside;
	__u32 host;
	__u32 count;
};

/* The file behind the call's first fd. All members are 0 if it has none. */
struct sysbeauty_open_file {
	__u64 inode;
	__s64 position;
	__u32 major, minor;	/* of its file system */
	__u32 mode;
	__u32 flags;		/* of open() */
	__u32 block_size;	/* of the device under its file system, or 0 */
	__u32 socket_type;
};

/* The process at which a signal was aimed. */
struct sysbeauty_target {
	char comm[16];
	__u32 pid;		/* 0 if there is none */
	__u32 uid, saved_uid;
	__u32 reserved;
};

struct sysbeauty_context {
	__u64 root;		/* a number for the root directory on its mount */
	__u64 capabilities;	/* the effective ones */
	__u64 limits[SYSBEAUTY_NR_LIMITS];
	__u64 hard_limit;	/* of the resource that the call tried to set */
	__u64 mapped, data, locked;	/* bytes of the address space */
	__u64 memory_max;	/* of the cgroup that ran out of memory */
	__u64 open_flags, resolve;	/* of openat2() */
	struct sysbeauty_open_file file;
	struct sysbeauty_target target;
	__u32 flags;
	__u32 network;		/* the inode of the socket's network namespace, or the caller's */
	__u32 nr_mappings;
	__u32 uid, gid, euid, fsuid, fsgid;
	__u32 nr_groups;
	__u32 groups[SYSBEAUTY_GROUPS_MAX];
	__u32 reserved;
	struct sysbeauty_id_range uids[SYSBEAUTY_RANGES_MAX], gids[SYSBEAUTY_RANGES_MAX];
};

#define SYSBEAUTY_CONTEXT_USER_NS	0x01	/* the user namespace is not the host's */
#define SYSBEAUTY_CONTEXT_IDS_CUT	0x02	/* there were more groups or ranges than fit */
#define SYSBEAUTY_CONTEXT_CWD_DELETED	0x04
#define SYSBEAUTY_CONTEXT_HAS_FREE_FD	0x08	/* after EMFILE, one below the limit was free */
#define SYSBEAUTY_CONTEXT_OOM		0x10	/* the OOM killer chose the process */
#define SYSBEAUTY_CONTEXT_MACHINE_SHORT	0x20	/* the machine too may have lacked memory then */
#define SYSBEAUTY_CONTEXT_HAS_HOW	0x40	/* the flags of openat2() are known */

/* What SYSBEAUTY_EXAMINE puts in the buffer. */
enum sysbeauty_aspect {
	SYSBEAUTY_STATUS,	/* nothing */
	SYSBEAUTY_TARGET,	/* that of a link, with no NUL */
	SYSBEAUTY_ACL,		/* a struct posix_acl_xattr_entry for each entry of its ACL */
	SYSBEAUTY_START,	/* the first bytes of a regular file */
	SYSBEAUTY_ROOM,		/* a struct sysbeauty_room */
};

#define SYSBEAUTY_EXAMINED_MAX	(1024 * 1024)

struct sysbeauty_examination {
	__u64 root;		/* from a context */
	__u64 path;		/* the address of a path from there, with no link before its end */
	__u64 status;		/* that of a struct statx, which gets the members that causes use */
	__u64 buffer;
	__u32 size;		/* of the buffer */
	__s32 pid;		/* a process that has that root */
	__u32 aspect;
	__u32 major, minor;	/* of the file system that it must be on, as mountinfo has them */
	__u32 reserved;
};

/* See statfs(2). */
struct sysbeauty_room {
	__u64 block_size, blocks, free_blocks, available_blocks, inodes, free_inodes;
};

/*
 * This is a request to the opener. It returns how much of the buffer it has filled, and fails with
 * ESRCH if the process does not have that root. With an empty path it checks only that. It fails
 * with EXDEV, having asked nothing about the file, if that is on another file system.
 */
#define SYSBEAUTY_EXAMINE	_IOW(0xbe, 0xc0, struct sysbeauty_examination)

#endif
