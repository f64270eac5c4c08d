// SPDX-License-Identifier: GPL-2.0
/* Extended attributes, and the inode's own that file_getattr() reads. */
#include <linux/fs.h>
#include <linux/xattr.h>

#include "fs.h"

static const struct sb_name xattr_flags[] = {
	SB_NAME(XATTR_CREATE),
	SB_NAME(XATTR_REPLACE),
	{}
};

const struct sb_type sb_xattr_flags = { SB_FLAGS(xattr_flags, u32), .prefix = "XATTR_" };

static void print_names(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	u32 at, len;

	sb_putc(&p->out, '[');
	for (at = 0; at < mem.len; at += len + 1) {
		len = strnlen(mem.data + at, mem.len - at);
		if (at)
			sb_puts(&p->out, ", ");
		sb_put_quoted(&p->out, mem.data + at, len, mem.cut && at + len == mem.len);
	}
	if (mem.cut)
		sb_puts(&p->out, ", ...");
	sb_putc(&p->out, ']');
}

/* Given no room, the call only says how much it needs. */
static bool list_filled(struct sb_view *view)
{
	return sb_succeeded(view->call) && sb_next_argument(view);
}

static const struct sb_type names = { SB_SIZE(u8[SZ_1K]), .print_mem = print_names };

const struct sb_type sb_xattr_list = { SB_OUT(names), SB_BYTES(SB_RESULT), .filled = list_filled };

static const struct sb_member args_members[] = {
	SB_MEMBER_AT(0, u64, value, sb_address64),
	SB_MEMBER_AT(8, u32, size, sb_uint),
	SB_MEMBER_AT(12, u32, flags, sb_xattr_flags),
	{}
};

static const struct sb_type args = { SB_STRUCT(u64[2], args_members) };

const struct sb_type sb_xattr_args = { SB_IN(args), SB_BYTES(5) };

static const struct sb_name xflags_names[] = {
	SB_NAME(FS_XFLAG_REALTIME),
	SB_NAME(FS_XFLAG_PREALLOC),
	SB_NAME(FS_XFLAG_IMMUTABLE),
	SB_NAME(FS_XFLAG_APPEND),
	SB_NAME(FS_XFLAG_SYNC),
	SB_NAME(FS_XFLAG_NOATIME),
	SB_NAME(FS_XFLAG_NODUMP),
	SB_NAME(FS_XFLAG_RTINHERIT),
	SB_NAME(FS_XFLAG_PROJINHERIT),
	SB_NAME(FS_XFLAG_NOSYMLINKS),
	SB_NAME(FS_XFLAG_EXTSIZE),
	SB_NAME(FS_XFLAG_EXTSZINHERIT),
	SB_NAME(FS_XFLAG_NODEFRAG),
	SB_NAME(FS_XFLAG_FILESTREAM),
	SB_NAME(FS_XFLAG_DAX),
	SB_NAME(FS_XFLAG_COWEXTSIZE),
	SB_NAME_AS(FS_XFLAG_VERITY, 0x20000),
	SB_NAME_AS(FS_XFLAG_CASEFOLD, 0x40000),
	SB_NAME_AS(FS_XFLAG_CASENONPRESERVING, 0x80000),
	SB_NAME(FS_XFLAG_HASATTR),
	{}
};

static const struct sb_type xflags = { SB_FLAGS(xflags_names, u64), .prefix = "FS_XFLAG_" };

static const struct sb_member file_attr_members[] = {
	SB_MEMBER_AT(0, u64, fa_xflags, xflags),
	SB_MEMBER_AT(8, u32, fa_extsize, sb_uint),
	SB_MEMBER_AT(12, u32, fa_nextents, sb_uint),
	SB_MEMBER_AT(16, u32, fa_projid, sb_uint),
	SB_MEMBER_AT(20, u32, fa_cowextsize, sb_uint),
	{}
};

static const struct sb_type file_attr = { SB_STRUCT(u64[3], file_attr_members) };

const struct sb_type sb_file_attr_in = { SB_IN(file_attr), SB_BYTES(3) };
const struct sb_type sb_file_attr_out = { SB_OUT(file_attr), SB_BYTES(3) };
