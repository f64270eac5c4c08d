// SPDX-License-Identifier: GPL-2.0
/* The flags of open() and of the *at() calls. */
#include <linux/fcntl.h>
#include <linux/fs.h>

#include "fs.h"

#define CREATES		(O_CREAT | __O_TMPFILE)

static const struct sb_name open_flags[] = {
	SB_NAME_IN(O_ACCMODE, O_RDONLY),
	SB_NAME_IN(O_ACCMODE, O_WRONLY),
	SB_NAME_IN(O_ACCMODE, O_RDWR),
	SB_NAME_IN(O_ACCMODE, O_ACCMODE),
	SB_NAME(O_CREAT),
	SB_NAME(O_EXCL),
	SB_NAME(O_NOCTTY),
	SB_NAME(O_TRUNC),
	SB_NAME(O_APPEND),
	SB_NAME(O_NONBLOCK),
	SB_NAME(O_SYNC),
	SB_NAME(O_DSYNC),
	SB_NAME(FASYNC),
	SB_NAME(O_DIRECT),
	SB_NAME(O_LARGEFILE),
	SB_NAME(O_TMPFILE),
	SB_NAME(O_DIRECTORY),
	SB_NAME(O_NOFOLLOW),
	SB_NAME(O_NOATIME),
	SB_NAME(O_CLOEXEC),
	SB_NAME(O_PATH),
	SB_NAME_AS(O_EMPTYPATH, BIT(26)),
	SB_NAME_AS(OPENAT2_REGULAR, BIT_ULL(32)),
	{}
};

const struct sb_type sb_open_flags = { SB_FLAGS(open_flags, u32), .prefix = "O_" };

static const struct sb_type *select_mode(struct sb_view *view, const struct sb_type *type)
{
	return view->call->args[view->slot - 1] & CREATES ? &sb_mode : NULL;
}

const struct sb_type sb_open_mode = { .select = select_mode, .flags = SB_NO_FACTS };

static const struct sb_name resolve_names[] = {
	SB_NAME(RESOLVE_NO_XDEV),
	SB_NAME(RESOLVE_NO_MAGICLINKS),
	SB_NAME(RESOLVE_NO_SYMLINKS),
	SB_NAME(RESOLVE_BENEATH),
	SB_NAME(RESOLVE_IN_ROOT),
	SB_NAME(RESOLVE_CACHED),
	{}
};

static const struct sb_type resolve = { SB_FLAGS(resolve_names, u64), .prefix = "RESOLVE_" };
static const struct sb_type how_flags = { SB_FLAGS(open_flags, u64), .prefix = "O_" };

/* Unlike open(), openat2() refuses a mode that it has no use for, or that is too wide. */
static const struct sb_type *select_how_mode(struct sb_view *view, struct sb_bytes how)
{
	u64 mode = sb_load_member(how, struct open_how, mode);

	if (mode > U16_MAX)
		return &sb_hex64;
	return mode || sb_load_member(how, struct open_how, flags) & CREATES ? &sb_mode : NULL;
}

static const struct sb_member how_members[] = {
	SB_MEMBER(struct open_how, flags, how_flags),
	SB_MEMBER(struct open_how, mode, sb_mode, .select = select_how_mode),
	SB_MEMBER(struct open_how, resolve, resolve),
	{}
};

static const struct sb_type how = { SB_STRUCT(struct open_how, how_members) };

const struct sb_type sb_open_how = { SB_IN(how), SB_BYTES(3) };

static const struct sb_name at_flags[] = {
	SB_NAME(AT_SYMLINK_NOFOLLOW),
	SB_NAME(AT_SYMLINK_FOLLOW),
	SB_NAME(AT_NO_AUTOMOUNT),
	SB_NAME(AT_EMPTY_PATH),
	SB_NAME(AT_RECURSIVE),
	SB_NAME_AS(AT_EXECVE_CHECK, 0x10000),
	{}
};

const struct sb_type sb_at_flags = { SB_FLAGS(at_flags, u32), .prefix = "AT_" };

static const struct sb_name unlink_flags[] = {
	SB_NAME(AT_REMOVEDIR),
	{}
};

const struct sb_type sb_unlink_flags = { SB_FLAGS(unlink_flags, u32), .prefix = "AT_" };

static const struct sb_name rename_flags[] = {
	SB_NAME(RENAME_NOREPLACE),
	SB_NAME(RENAME_EXCHANGE),
	SB_NAME(RENAME_WHITEOUT),
	{}
};

const struct sb_type sb_rename_flags = { SB_FLAGS(rename_flags, u32), .prefix = "RENAME_" };

static const struct sb_name access_mode[] = {
	SB_NAME_AS(F_OK, 0),
	SB_NAME_AS(X_OK, MAY_EXEC),
	SB_NAME_AS(W_OK, MAY_WRITE),
	SB_NAME_AS(R_OK, MAY_READ),
	{}
};

const struct sb_type sb_access_mode = { SB_FLAGS(access_mode, u32) };

static const struct sb_name access_flags[] = {
	SB_NAME(AT_SYMLINK_NOFOLLOW),
	SB_NAME(AT_EACCESS),
	SB_NAME(AT_EMPTY_PATH),
	{}
};

const struct sb_type sb_access_flags = { SB_FLAGS(access_flags, u32), .prefix = "AT_" };

static const struct sb_name special_fd_names[] = {
	SB_NAME(AT_FDCWD),
	SB_NAME_AS(FD_PIDFS_ROOT, -10002),
	SB_NAME_AS(FD_NSFS_ROOT, -10003),
	SB_NAME_AS(FD_FAILFS_ROOT, -10004),
	{}
};

static const struct sb_type special_fd = { SB_ENUM(special_fd_names, int) };

static const struct sb_type *select_fd(struct sb_view *view, const struct sb_type *type)
{
	return (int)view->call->args[view->slot] < 0 ? &special_fd : &sb_fd;
}

const struct sb_type sb_fd_or_cwd = { .select = select_fd };
