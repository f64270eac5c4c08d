// SPDX-License-Identifier: GPL-2.0
/* inotify and fanotify. */
#include <linux/fcntl.h>
#include <uapi/linux/fanotify.h>
#include <uapi/linux/inotify.h>

#include "poll.h"

#define CLASS_BITS	(FAN_CLASS_CONTENT | FAN_CLASS_PRE_CONTENT)

static const struct sb_name inotify_flags[] = {
	SB_NAME(IN_NONBLOCK),
	SB_NAME(IN_CLOEXEC),
	{}
};

const struct sb_type sb_inotify_flags = { SB_FLAGS(inotify_flags, u32), .prefix = "IN_" };

static const struct sb_name inotify_mask[] = {
	SB_NAME(IN_ACCESS),
	SB_NAME(IN_MODIFY),
	SB_NAME(IN_ATTRIB),
	SB_NAME(IN_CLOSE_WRITE),
	SB_NAME(IN_CLOSE_NOWRITE),
	SB_NAME(IN_OPEN),
	SB_NAME(IN_MOVED_FROM),
	SB_NAME(IN_MOVED_TO),
	SB_NAME(IN_CREATE),
	SB_NAME(IN_DELETE),
	SB_NAME(IN_DELETE_SELF),
	SB_NAME(IN_MOVE_SELF),
	SB_NAME(IN_UNMOUNT),
	SB_NAME(IN_Q_OVERFLOW),
	SB_NAME(IN_IGNORED),
	SB_NAME(IN_ONLYDIR),
	SB_NAME(IN_DONT_FOLLOW),
	SB_NAME(IN_EXCL_UNLINK),
	SB_NAME(IN_MASK_CREATE),
	SB_NAME(IN_MASK_ADD),
	SB_NAME(IN_ISDIR),
	SB_NAME(IN_ONESHOT),
	{}
};

const struct sb_type sb_inotify_mask = { SB_FLAGS(inotify_mask, u32), .prefix = "IN_" };

static const struct sb_name fanotify_flags[] = {
	SB_NAME(FAN_CLOEXEC),
	SB_NAME(FAN_NONBLOCK),
	SB_NAME_IN(CLASS_BITS, FAN_CLASS_NOTIF),
	SB_NAME_IN(CLASS_BITS, FAN_CLASS_CONTENT),
	SB_NAME_IN(CLASS_BITS, FAN_CLASS_PRE_CONTENT),
	SB_NAME(FAN_UNLIMITED_QUEUE),
	SB_NAME(FAN_UNLIMITED_MARKS),
	SB_NAME(FAN_ENABLE_AUDIT),
	SB_NAME(FAN_REPORT_PIDFD),
	SB_NAME(FAN_REPORT_TID),
	SB_NAME(FAN_REPORT_FID),
	SB_NAME(FAN_REPORT_DIR_FID),
	SB_NAME(FAN_REPORT_NAME),
	SB_NAME(FAN_REPORT_TARGET_FID),
	SB_NAME_AS(FAN_REPORT_FD_ERROR, 0x2000),
	SB_NAME_AS(FAN_REPORT_MNT, 0x4000),
	{}
};

const struct sb_type sb_fanotify_flags = { SB_FLAGS(fanotify_flags, u32), .prefix = "FAN_" };

static const struct sb_name fanotify_mark_flags[] = {
	SB_NAME(FAN_MARK_ADD),
	SB_NAME(FAN_MARK_REMOVE),
	SB_NAME(FAN_MARK_DONT_FOLLOW),
	SB_NAME(FAN_MARK_ONLYDIR),
	SB_NAME_AS(FAN_MARK_MNTNS, 0x110),
	SB_NAME(FAN_MARK_MOUNT),
	SB_NAME(FAN_MARK_IGNORED_MASK),
	SB_NAME(FAN_MARK_IGNORED_SURV_MODIFY),
	SB_NAME(FAN_MARK_FLUSH),
	SB_NAME(FAN_MARK_FILESYSTEM),
	SB_NAME(FAN_MARK_EVICTABLE),
	SB_NAME(FAN_MARK_IGNORE),
	{}
};

const struct sb_type sb_fanotify_mark_flags = {
	SB_FLAGS(fanotify_mark_flags, u32), .prefix = "FAN_MARK_",
};

static const struct sb_name fanotify_mask[] = {
	SB_NAME(FAN_ACCESS),
	SB_NAME(FAN_MODIFY),
	SB_NAME(FAN_ATTRIB),
	SB_NAME(FAN_CLOSE_WRITE),
	SB_NAME(FAN_CLOSE_NOWRITE),
	SB_NAME(FAN_OPEN),
	SB_NAME(FAN_MOVED_FROM),
	SB_NAME(FAN_MOVED_TO),
	SB_NAME(FAN_CREATE),
	SB_NAME(FAN_DELETE),
	SB_NAME(FAN_DELETE_SELF),
	SB_NAME(FAN_MOVE_SELF),
	SB_NAME(FAN_OPEN_EXEC),
	SB_NAME(FAN_Q_OVERFLOW),
	SB_NAME(FAN_FS_ERROR),
	SB_NAME(FAN_OPEN_PERM),
	SB_NAME(FAN_ACCESS_PERM),
	SB_NAME(FAN_OPEN_EXEC_PERM),
	SB_NAME_AS(FAN_PRE_ACCESS, 0x100000),
	SB_NAME_AS(FAN_MNT_ATTACH, 0x1000000),
	SB_NAME_AS(FAN_MNT_DETACH, 0x2000000),
	SB_NAME(FAN_EVENT_ON_CHILD),
	SB_NAME(FAN_RENAME),
	SB_NAME(FAN_ONDIR),
	{}
};

const struct sb_type sb_fanotify_mask = { SB_FLAGS(fanotify_mask, u64), .prefix = "FAN_" };
const struct sb_type sb_fanotify_split_mask = { SB_SPLIT(sb_fanotify_mask) };
