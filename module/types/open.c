// SPDX-License-Identifier: GPL-2.0
/* The flags of open() and of the *at() calls. */
#include <linux/fcntl.h>

#include "open.h"
#include "scalar.h"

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
	{}
};

static const struct sb_type *select_mode(struct sb_view *view, const struct sb_type *type)
{
	return view->call->args[view->slot - 1] & (O_CREAT | __O_TMPFILE) ? &sb_mode : NULL;
}

const struct sb_type sb_open_flags = { SB_FLAGS(open_flags, u32), .prefix = "O_" };
const struct sb_type sb_open_mode = { .select = select_mode, .flags = SB_NO_FACTS };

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
