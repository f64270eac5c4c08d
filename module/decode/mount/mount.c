// SPDX-License-Identifier: GPL-2.0
/* Mounting, by the old interface and the new, and swap areas. */
#include <linux/fs.h>
#include <linux/nospec.h>
#include <linux/swap.h>
#include <uapi/linux/mount.h>

#include "decode/fs/fs.h"
#include "mount.h"

/* An enumerator that the oldest supported kernel lacks. */
#define CMD_CREATE_EXCL		8

static const struct sb_name mount_flags[] = {
	SB_NAME_IN(MS_MGC_MSK, MS_MGC_VAL),
	SB_NAME(MS_RDONLY),
	SB_NAME(MS_NOSUID),
	SB_NAME(MS_NODEV),
	SB_NAME(MS_NOEXEC),
	SB_NAME(MS_SYNCHRONOUS),
	SB_NAME(MS_REMOUNT),
	SB_NAME(MS_MANDLOCK),
	SB_NAME(MS_DIRSYNC),
	SB_NAME(MS_NOSYMFOLLOW),
	SB_NAME(MS_NOATIME),
	SB_NAME(MS_NODIRATIME),
	SB_NAME(MS_BIND),
	SB_NAME(MS_MOVE),
	SB_NAME(MS_REC),
	SB_NAME(MS_SILENT),
	SB_NAME(MS_POSIXACL),
	SB_NAME(MS_UNBINDABLE),
	SB_NAME(MS_PRIVATE),
	SB_NAME(MS_SLAVE),
	SB_NAME(MS_SHARED),
	SB_NAME(MS_RELATIME),
	SB_NAME(MS_KERNMOUNT),
	SB_NAME(MS_I_VERSION),
	SB_NAME(MS_STRICTATIME),
	SB_NAME(MS_LAZYTIME),
	SB_NAME(MS_SUBMOUNT),
	SB_NAME(MS_NOREMOTELOCK),
	SB_NAME(MS_NOSEC),
	SB_NAME(MS_BORN),
	SB_NAME(MS_ACTIVE),
	SB_NAME(MS_NOUSER),
	{}
};

const struct sb_type sb_mount_flags = { SB_FLAGS(mount_flags, u32), .prefix = "MS_" };

static const struct sb_name umount_flags[] = {
	SB_NAME(MNT_FORCE),
	SB_NAME(MNT_DETACH),
	SB_NAME(MNT_EXPIRE),
	SB_NAME(UMOUNT_NOFOLLOW),
	{}
};

const struct sb_type sb_umount_flags = { SB_FLAGS(umount_flags, u32) };

/* The priority, in the low bits, stays a number. */
static const struct sb_name swap_flags[] = {
	SB_NAME(SWAP_FLAG_PREFER),
	SB_NAME(SWAP_FLAG_DISCARD),
	SB_NAME(SWAP_FLAG_DISCARD_ONCE),
	SB_NAME(SWAP_FLAG_DISCARD_PAGES),
	{}
};

const struct sb_type sb_swap_flags = { SB_FLAGS(swap_flags, u32), .prefix = "SWAP_FLAG_" };

static const struct sb_name open_tree_flags[] = {
	SB_NAME(OPEN_TREE_CLONE),
	SB_NAME_AS(OPEN_TREE_NAMESPACE, 0x2),
	SB_NAME(AT_SYMLINK_NOFOLLOW),
	SB_NAME(AT_NO_AUTOMOUNT),
	SB_NAME(AT_EMPTY_PATH),
	SB_NAME(AT_RECURSIVE),
	SB_NAME(OPEN_TREE_CLOEXEC),
	{}
};

const struct sb_type sb_open_tree_flags = { SB_FLAGS(open_tree_flags, u32) };

static const struct sb_name move_mount_flags[] = {
	SB_NAME(MOVE_MOUNT_F_SYMLINKS),
	SB_NAME(MOVE_MOUNT_F_AUTOMOUNTS),
	SB_NAME(MOVE_MOUNT_F_EMPTY_PATH),
	SB_NAME(MOVE_MOUNT_T_SYMLINKS),
	SB_NAME(MOVE_MOUNT_T_AUTOMOUNTS),
	SB_NAME(MOVE_MOUNT_T_EMPTY_PATH),
	SB_NAME(MOVE_MOUNT_SET_GROUP),
	SB_NAME_AS(MOVE_MOUNT_BENEATH, 0x200),
	{}
};

const struct sb_type sb_move_mount_flags = {
	SB_FLAGS(move_mount_flags, u32), .prefix = "MOVE_MOUNT_",
};

static const struct sb_name fsopen_flags[] = {
	SB_NAME(FSOPEN_CLOEXEC),
	{}
};

const struct sb_type sb_fsopen_flags = { SB_FLAGS(fsopen_flags, u32), .prefix = "FSOPEN_" };

static const struct sb_name fspick_flags[] = {
	SB_NAME(FSPICK_CLOEXEC),
	SB_NAME(FSPICK_SYMLINK_NOFOLLOW),
	SB_NAME(FSPICK_NO_AUTOMOUNT),
	SB_NAME(FSPICK_EMPTY_PATH),
	{}
};

const struct sb_type sb_fspick_flags = { SB_FLAGS(fspick_flags, u32), .prefix = "FSPICK_" };

static const struct sb_name fsmount_flags[] = {
	SB_NAME(FSMOUNT_CLOEXEC),
	SB_NAME_AS(FSMOUNT_NAMESPACE, 0x2),
	{}
};

const struct sb_type sb_fsmount_flags = { SB_FLAGS(fsmount_flags, u32), .prefix = "FSMOUNT_" };

static const struct sb_name mount_attr_flags[] = {
	SB_NAME(MOUNT_ATTR_RDONLY),
	SB_NAME(MOUNT_ATTR_NOSUID),
	SB_NAME(MOUNT_ATTR_NODEV),
	SB_NAME(MOUNT_ATTR_NOEXEC),
	SB_NAME(MOUNT_ATTR__ATIME),
	SB_NAME(MOUNT_ATTR_NOATIME),
	SB_NAME(MOUNT_ATTR_STRICTATIME),
	SB_NAME(MOUNT_ATTR_NODIRATIME),
	SB_NAME(MOUNT_ATTR_IDMAP),
	SB_NAME(MOUNT_ATTR_NOSYMFOLLOW),
	{}
};

const struct sb_type sb_mount_attr_flags = {
	SB_FLAGS(mount_attr_flags, u32), .prefix = "MOUNT_ATTR_",
};

static const struct sb_type attr_flags = {
	SB_FLAGS(mount_attr_flags, u64), .prefix = "MOUNT_ATTR_",
};

static const struct sb_name propagations[] = {
	SB_NAME(MS_UNBINDABLE),
	SB_NAME(MS_PRIVATE),
	SB_NAME(MS_SLAVE),
	SB_NAME(MS_SHARED),
	{}
};

static const struct sb_type propagation = { SB_FLAGS(propagations, u64), .prefix = "MS_" };

static const struct sb_type *select_userns(struct sb_view *view, struct sb_bytes attr)
{
	return sb_load_member(attr, struct mount_attr, attr_set) & MOUNT_ATTR_IDMAP ? &sb_fd : NULL;
}

static const struct sb_member attr_members[] = {
	SB_MEMBER(struct mount_attr, attr_set, attr_flags),
	SB_MEMBER(struct mount_attr, attr_clr, attr_flags),
	SB_MEMBER(struct mount_attr, propagation, propagation),
	SB_MEMBER(struct mount_attr, userns_fd, sb_fd, .select = select_userns),
	{}
};

static const struct sb_type attr = { SB_STRUCT(struct mount_attr, attr_members) };

const struct sb_type sb_mount_attr = { SB_IN(attr), SB_BYTES(4) };

static const struct sb_name fsconfig_cmd_names[] = {
	SB_NAME(FSCONFIG_SET_FLAG),
	SB_NAME(FSCONFIG_SET_STRING),
	SB_NAME(FSCONFIG_SET_BINARY),
	SB_NAME(FSCONFIG_SET_PATH),
	SB_NAME(FSCONFIG_SET_PATH_EMPTY),
	SB_NAME(FSCONFIG_SET_FD),
	SB_NAME(FSCONFIG_CMD_CREATE),
	SB_NAME(FSCONFIG_CMD_RECONFIGURE),
	SB_NAME_AS(FSCONFIG_CMD_CREATE_EXCL, CMD_CREATE_EXCL),
	{}
};

const struct sb_type sb_fsconfig_cmd = { SB_ENUM(fsconfig_cmd_names, u32), .prefix = "FSCONFIG_" };

static u64 blob_size(struct sb_view *view)
{
	return max_t(int, view->call->args[4], 0);
}

static const struct sb_type blob = { SB_DATA_IN(4), .count = blob_size };

/* _key, _value and aux. A path is a plain string here, since its directory comes after it. */
static const struct sb_type *const operands[CMD_CREATE_EXCL + 2][3] = {
	[FSCONFIG_SET_FLAG]		= { &sb_string },
	[FSCONFIG_SET_STRING]		= { &sb_string, &sb_string },
	[FSCONFIG_SET_BINARY]		= { &sb_string, &blob, &sb_int },
	[FSCONFIG_SET_PATH]		= { &sb_string, &sb_string, &sb_fd_or_cwd },
	[FSCONFIG_SET_PATH_EMPTY]	= { &sb_string, &sb_string, &sb_fd_or_cwd },
	[FSCONFIG_SET_FD]		= { &sb_string, NULL, &sb_fd },
	[CMD_CREATE_EXCL + 1]		= { &sb_address, &sb_address, &sb_int },
};

static const struct sb_type *select_operand(struct sb_view *view, const struct sb_type *type)
{
	u32 cmd = min_t(u32, view->call->args[1], ARRAY_SIZE(operands) - 1);

	return operands[array_index_nospec(cmd, ARRAY_SIZE(operands))][type->key_slot - 2];
}

const struct sb_type sb_fsconfig_key = { .select = select_operand, .key_slot = 2 };
const struct sb_type sb_fsconfig_value = { .select = select_operand, .key_slot = 3 };
const struct sb_type sb_fsconfig_aux = { .select = select_operand, .key_slot = 4 };
