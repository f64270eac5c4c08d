// SPDX-License-Identifier: GPL-2.0
/* What the stat() family says about a file. */
#include <linux/fcntl.h>
#include <linux/kdev_t.h>
#include <linux/stat.h>

#include "decode/text_cache.h"
#include "fs.h"

/* The three layouts of 32-bit x86. */
struct i386_old_stat {
	u16 st_dev, st_ino, st_mode, st_nlink, st_uid, st_gid, st_rdev;
	u32 st_size, st_atime, st_mtime, st_ctime;
};

struct i386_stat {
	u32 st_dev, st_ino;
	u16 st_mode, st_nlink, st_uid, st_gid;
	u32 st_rdev, st_size, st_blksize, st_blocks;
	struct old_timespec32 st_atime, st_mtime, st_ctime;
};

struct i386_stat64 {
	u64 st_dev;
	u32 pad0, short_ino, st_mode, st_nlink, st_uid, st_gid;
	u64 st_rdev;
	u32 pad1;
	s64 st_size;
	u32 st_blksize;
	u64 st_blocks;
	struct old_timespec32 st_atime, st_mtime, st_ctime;
	u64 st_ino;
} __packed;

static const struct sb_name file_types[] = {
	SB_NAME(S_IFREG),
	SB_NAME(S_IFDIR),
	SB_NAME(S_IFLNK),
	SB_NAME(S_IFCHR),
	SB_NAME(S_IFBLK),
	SB_NAME(S_IFIFO),
	SB_NAME(S_IFSOCK),
	{}
};

static void format_file_mode(struct sb_printer *p, const struct sb_type *type, u64 mode)
{
	const struct sb_name *name = sb_find_name(file_types, mode & S_IFMT);

	if (name) {
		sb_print_name(p, name, NULL);
		sb_putc(&p->out, '|');
		mode &= ~S_IFMT;
	}
	sb_print(p, &sb_mode, mode);
}

static void print_file_mode(struct sb_printer *p, const struct sb_type *type, u64 mode)
{
	sb_print_cached(p, type, mode, format_file_mode);
}

static void print_device(struct sb_printer *p, const struct sb_type *type, u64 encoded)
{
	dev_t device = new_decode_dev(encoded);

	sb_put_unsigned(&p->out, MAJOR(device));
	sb_putc(&p->out, ':');
	sb_put_unsigned(&p->out, MINOR(device));
}

static const struct sb_type *select_device(struct sb_view *view, const struct sb_type *type)
{
	umode_t mode = view->call->args[view->slot - 1];

	return S_ISCHR(mode) || S_ISBLK(mode) ? &sb_device : NULL;
}

const struct sb_type sb_file_mode = { SB_SIZE(umode_t), .print = print_file_mode };
const struct sb_type sb_device = { SB_SIZE(u32), .print = print_device };
const struct sb_type sb_mknod_device = { .select = select_device, .flags = SB_NO_FACTS };

#define STAT(...)	SB_MEMBER2(struct stat, struct i386_stat, __VA_ARGS__)
/* struct stat has a time's two halves as members of their own. */
#define STAT_TIME(member) {								\
	SB_TEXT(#member), .type = &sb_timespec,						\
	.offset = { offsetof(struct stat, member), offsetof(struct i386_stat, member) },\
	SB_SIZES(struct __kernel_timespec, struct old_timespec32),			\
}

static const struct sb_member stat_members[] = {
	STAT(st_mode, sb_file_mode, .brief = SB_BARE),
	STAT(st_size, sb_u64, .brief = SB_LAST),
	STAT(st_dev, sb_device),
	STAT(st_ino, sb_u64),
	STAT(st_nlink, sb_u64),
	STAT(st_uid, sb_uid),
	STAT(st_gid, sb_uid),
	STAT(st_rdev, sb_device, .optional = true),
	STAT(st_blksize, sb_u64),
	STAT(st_blocks, sb_u64),
	STAT_TIME(st_atime),
	STAT_TIME(st_mtime),
	STAT_TIME(st_ctime),
	{}
};

static const struct sb_member stat64_members[] = {
	SB_MEMBER(struct i386_stat64, st_mode, sb_file_mode, .brief = SB_BARE),
	SB_MEMBER(struct i386_stat64, st_size, sb_u64, .brief = SB_LAST),
	SB_MEMBER(struct i386_stat64, st_dev, sb_device),
	SB_MEMBER(struct i386_stat64, st_ino, sb_u64),
	SB_MEMBER(struct i386_stat64, st_nlink, sb_u64),
	SB_MEMBER(struct i386_stat64, st_uid, sb_uid),
	SB_MEMBER(struct i386_stat64, st_gid, sb_uid),
	SB_MEMBER(struct i386_stat64, st_rdev, sb_device, .optional = true),
	SB_MEMBER(struct i386_stat64, st_blksize, sb_u64),
	SB_MEMBER(struct i386_stat64, st_blocks, sb_u64),
	SB_MEMBER(struct i386_stat64, st_atime, sb_timespec),
	SB_MEMBER(struct i386_stat64, st_mtime, sb_timespec),
	SB_MEMBER(struct i386_stat64, st_ctime, sb_timespec),
	{}
};

static const struct sb_member old_stat_members[] = {
	SB_MEMBER(struct i386_old_stat, st_mode, sb_file_mode, .brief = SB_BARE),
	SB_MEMBER(struct i386_old_stat, st_size, sb_u64, .brief = SB_LAST),
	SB_MEMBER(struct i386_old_stat, st_dev, sb_device),
	SB_MEMBER(struct i386_old_stat, st_ino, sb_u64),
	SB_MEMBER(struct i386_old_stat, st_nlink, sb_u64),
	SB_MEMBER(struct i386_old_stat, st_uid, sb_uid),
	SB_MEMBER(struct i386_old_stat, st_gid, sb_uid),
	SB_MEMBER(struct i386_old_stat, st_rdev, sb_device, .optional = true),
	SB_MEMBER(struct i386_old_stat, st_atime, sb_int),
	SB_MEMBER(struct i386_old_stat, st_mtime, sb_int),
	SB_MEMBER(struct i386_old_stat, st_ctime, sb_int),
	{}
};

static const struct sb_type stat = {
	SB_PLAIN_STRUCT2(struct stat, struct i386_stat, stat_members),
};

static const struct sb_type stat64 = { SB_STRUCT(struct i386_stat64, stat64_members) };
static const struct sb_type old_stat = { SB_STRUCT(struct i386_old_stat, old_stat_members) };

const struct sb_type sb_stat = { SB_OUT(stat) };
const struct sb_type sb_stat64 = { SB_OUT(stat64) };
const struct sb_type sb_old_stat = { SB_OUT(old_stat) };

static const struct sb_name statx_flags[] = {
	SB_NAME(AT_SYMLINK_NOFOLLOW),
	SB_NAME(AT_NO_AUTOMOUNT),
	SB_NAME(AT_EMPTY_PATH),
	SB_NAME_IN(AT_STATX_SYNC_TYPE, AT_STATX_SYNC_AS_STAT),
	SB_NAME(AT_STATX_FORCE_SYNC),
	SB_NAME(AT_STATX_DONT_SYNC),
	{}
};

const struct sb_type sb_statx_flags = { SB_FLAGS(statx_flags, u32), .prefix = "AT_" };

static const struct sb_name statx_mask[] = {
	SB_NAME_AS(STATX_ALL, STATX_BASIC_STATS | STATX_BTIME),
	SB_NAME(STATX_BASIC_STATS),
	SB_NAME(STATX_TYPE),
	SB_NAME(STATX_MODE),
	SB_NAME(STATX_NLINK),
	SB_NAME(STATX_UID),
	SB_NAME(STATX_GID),
	SB_NAME(STATX_ATIME),
	SB_NAME(STATX_MTIME),
	SB_NAME(STATX_CTIME),
	SB_NAME(STATX_INO),
	SB_NAME(STATX_SIZE),
	SB_NAME(STATX_BLOCKS),
	SB_NAME(STATX_BTIME),
	SB_NAME(STATX_MNT_ID),
	SB_NAME(STATX_DIOALIGN),
	SB_NAME_AS(STATX_MNT_ID_UNIQUE, 0x4000),
	SB_NAME_AS(STATX_SUBVOL, 0x8000),
	SB_NAME_AS(STATX_WRITE_ATOMIC, 0x10000),
	SB_NAME_AS(STATX_DIO_READ_ALIGN, 0x20000),
	{}
};

const struct sb_type sb_statx_mask = { SB_FLAGS(statx_mask, u32), .prefix = "STATX_" };

static const struct sb_name attributes_names[] = {
	SB_NAME(STATX_ATTR_COMPRESSED),
	SB_NAME(STATX_ATTR_IMMUTABLE),
	SB_NAME(STATX_ATTR_APPEND),
	SB_NAME(STATX_ATTR_NODUMP),
	SB_NAME(STATX_ATTR_ENCRYPTED),
	SB_NAME(STATX_ATTR_AUTOMOUNT),
	SB_NAME(STATX_ATTR_MOUNT_ROOT),
	SB_NAME(STATX_ATTR_VERITY),
	SB_NAME(STATX_ATTR_DAX),
	SB_NAME_AS(STATX_ATTR_WRITE_ATOMIC, 0x400000),
	{}
};

static const struct sb_type attributes = {
	SB_FLAGS(attributes_names, u64), .prefix = "STATX_ATTR_",
};

static const struct sb_member timestamp_members[] = {
	SB_MEMBER(struct statx_timestamp, tv_sec, sb_s64),
	SB_MEMBER(struct statx_timestamp, tv_nsec, sb_uint),
	{}
};

static const struct sb_type timestamp = { SB_STRUCT(struct statx_timestamp, timestamp_members) };

static const struct sb_member statx_members[] = {
	SB_MEMBER(struct statx, stx_mask, sb_statx_mask, .brief = SB_MINOR),
	SB_MEMBER(struct statx, stx_mode, sb_file_mode, .brief = SB_BARE),
	SB_MEMBER(struct statx, stx_size, sb_u64, .brief = SB_LAST),
	SB_MEMBER(struct statx, stx_dev_major, sb_uint),
	SB_MEMBER(struct statx, stx_dev_minor, sb_uint),
	SB_MEMBER(struct statx, stx_ino, sb_u64),
	SB_MEMBER(struct statx, stx_nlink, sb_uint),
	SB_MEMBER(struct statx, stx_uid, sb_uid),
	SB_MEMBER(struct statx, stx_gid, sb_uid),
	SB_MEMBER(struct statx, stx_rdev_major, sb_uint, .optional = true),
	SB_MEMBER(struct statx, stx_rdev_minor, sb_uint, .optional = true),
	SB_MEMBER(struct statx, stx_blksize, sb_uint),
	SB_MEMBER(struct statx, stx_blocks, sb_u64),
	SB_MEMBER(struct statx, stx_attributes, attributes, .optional = true),
	SB_MEMBER(struct statx, stx_attributes_mask, sb_hex64, .optional = true),
	SB_MEMBER(struct statx, stx_atime, timestamp, .optional = true),
	SB_MEMBER(struct statx, stx_btime, timestamp, .optional = true),
	SB_MEMBER(struct statx, stx_ctime, timestamp, .optional = true),
	SB_MEMBER(struct statx, stx_mtime, timestamp, .optional = true),
	SB_MEMBER(struct statx, stx_mnt_id, sb_u64, .optional = true),
	SB_MEMBER_AT(152, u32, stx_dio_mem_align, sb_uint, .optional = true),
	SB_MEMBER_AT(156, u32, stx_dio_offset_align, sb_uint, .optional = true),
	SB_MEMBER_AT(160, u64, stx_subvol, sb_u64, .optional = true),
	SB_MEMBER_AT(168, u32, stx_atomic_write_unit_min, sb_uint, .optional = true),
	SB_MEMBER_AT(172, u32, stx_atomic_write_unit_max, sb_uint, .optional = true),
	SB_MEMBER_AT(176, u32, stx_atomic_write_segments_max, sb_uint, .optional = true),
	SB_MEMBER_AT(180, u32, stx_dio_read_offset_align, sb_uint, .optional = true),
	SB_MEMBER_AT(184, u32, stx_atomic_write_unit_max_opt, sb_uint, .optional = true),
	{}
};

static const struct sb_type statx = { SB_PLAIN_STRUCT2(struct statx, struct statx, statx_members) };

const struct sb_type sb_statx = { SB_OUT(statx) };

#define LOAD_STATUS(ctype, mode, size, seconds)						\
	(*status = (struct sysbeauty_file_status){					\
		sb_load_member(mem, ctype, size), sb_load_member(mem, ctype, seconds),	\
	}, S_ISREG(sb_load_member(mem, ctype, mode)))

/* Returns false unless @mem is the output of an argument of @type about a regular file. */
bool sb_load_file_status(const struct sb_view *view, const struct sb_type *type,
			 struct sb_bytes mem, struct sysbeauty_file_status *status)
{
	if (type == &sb_stat && !view->is_32bit)
		return LOAD_STATUS(struct stat, st_mode, st_size, st_mtime);
	if (type == &sb_stat64)
		return LOAD_STATUS(struct i386_stat64, st_mode, st_size, st_mtime.tv_sec);
	return type == &sb_statx && LOAD_STATUS(struct statx, stx_mode, stx_size, stx_mtime.tv_sec);
}
