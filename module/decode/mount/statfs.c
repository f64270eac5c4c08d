// SPDX-License-Identifier: GPL-2.0
/* What statfs() and its forerunners say about a file system. */
#include <linux/magic.h>
#include <linux/statfs.h>

#include "mount.h"

struct i386_statfs {
	u32 f_type, f_bsize, f_blocks, f_bfree, f_bavail, f_files, f_ffree;
	u32 f_fsid[2];
	u32 f_namelen, f_frsize, f_flags;
};

/* ext2, ext3 and ext4 share a number, which goes by the oldest name. */
static const struct sb_name magics[] = {
	SB_NAME(TMPFS_MAGIC),
	SB_NAME(EXT2_SUPER_MAGIC),
	SB_NAME(PROC_SUPER_MAGIC),
	SB_NAME(SYSFS_MAGIC),
	SB_NAME(OVERLAYFS_SUPER_MAGIC),
	SB_NAME(AAFS_MAGIC),
	SB_NAME(ADFS_SUPER_MAGIC),
	SB_NAME(AFFS_SUPER_MAGIC),
	SB_NAME(AFS_FS_MAGIC),
	SB_NAME(AFS_SUPER_MAGIC),
	SB_NAME(ANON_INODE_FS_MAGIC),
	SB_NAME(AUTOFS_SUPER_MAGIC),
	SB_NAME_AS(BCACHEFS_SUPER_MAGIC, 0xca451a4e),
	SB_NAME(BDEVFS_MAGIC),
	SB_NAME(BINDERFS_SUPER_MAGIC),
	SB_NAME(BINFMTFS_MAGIC),
	SB_NAME(BPF_FS_MAGIC),
	SB_NAME(BTRFS_SUPER_MAGIC),
	SB_NAME(CEPH_SUPER_MAGIC),
	SB_NAME(CGROUP2_SUPER_MAGIC),
	SB_NAME(CGROUP_SUPER_MAGIC),
	SB_NAME(CIFS_SUPER_MAGIC),
	SB_NAME(CODA_SUPER_MAGIC),
	SB_NAME_AS(CONFIGFS_MAGIC, 0x62656570),
	SB_NAME(CRAMFS_MAGIC),
	SB_NAME(DAXFS_MAGIC),
	SB_NAME(DEBUGFS_MAGIC),
	SB_NAME(DEVMEM_MAGIC),
	SB_NAME(DEVPTS_SUPER_MAGIC),
	SB_NAME(DMA_BUF_MAGIC),
	SB_NAME(ECRYPTFS_SUPER_MAGIC),
	SB_NAME(EFIVARFS_MAGIC),
	SB_NAME(EFS_SUPER_MAGIC),
	SB_NAME(EROFS_SUPER_MAGIC_V1),
	SB_NAME(EXFAT_SUPER_MAGIC),
	SB_NAME(F2FS_SUPER_MAGIC),
	SB_NAME_AS(FAIL_FS_MAGIC, 0x4641494c),
	SB_NAME(FUSE_SUPER_MAGIC),
	SB_NAME_AS(GUEST_MEMFD_MAGIC, 0x474d454d),
	SB_NAME(HOSTFS_SUPER_MAGIC),
	SB_NAME(HPFS_SUPER_MAGIC),
	SB_NAME(HUGETLBFS_MAGIC),
	SB_NAME(ISOFS_SUPER_MAGIC),
	SB_NAME(JFFS2_SUPER_MAGIC),
	SB_NAME(MINIX2_SUPER_MAGIC),
	SB_NAME(MINIX2_SUPER_MAGIC2),
	SB_NAME(MINIX3_SUPER_MAGIC),
	SB_NAME(MINIX_SUPER_MAGIC),
	SB_NAME(MINIX_SUPER_MAGIC2),
	SB_NAME(MSDOS_SUPER_MAGIC),
	SB_NAME(NFS_SUPER_MAGIC),
	SB_NAME(NILFS_SUPER_MAGIC),
	SB_NAME(NSFS_MAGIC),
	SB_NAME_AS(NULL_FS_MAGIC, 0x4e554c4c),
	SB_NAME(OCFS2_SUPER_MAGIC),
	SB_NAME_AS(PID_FS_MAGIC, 0x50494446),
	SB_NAME(PIPEFS_MAGIC),
	SB_NAME(PSTOREFS_MAGIC),
	SB_NAME(QNX4_SUPER_MAGIC),
	SB_NAME(QNX6_SUPER_MAGIC),
	SB_NAME(RAMFS_MAGIC),
	SB_NAME(RDTGROUP_SUPER_MAGIC),
	SB_NAME(REISERFS_SUPER_MAGIC),
	SB_NAME(SECRETMEM_MAGIC),
	SB_NAME(SECURITYFS_MAGIC),
	SB_NAME(SELINUX_MAGIC),
	SB_NAME(SMACK_MAGIC),
	SB_NAME(SMB2_SUPER_MAGIC),
	SB_NAME(SMB_SUPER_MAGIC),
	SB_NAME(SOCKFS_MAGIC),
	SB_NAME(SQUASHFS_MAGIC),
	SB_NAME(TRACEFS_MAGIC),
	SB_NAME(UDF_SUPER_MAGIC),
	SB_NAME(V9FS_MAGIC),
	SB_NAME(XENFS_SUPER_MAGIC),
	SB_NAME(XFS_SUPER_MAGIC),
	SB_NAME(ZONEFS_MAGIC),
	{}
};

static void print_magic(struct sb_printer *p, const struct sb_type *type, u64 magic)
{
	const struct sb_name *name = sb_find_name(magics, magic);

	if (name)
		sb_print_name(p, name, NULL);
	else
		sb_put_hex(&p->out, magic);
}

const struct sb_type sb_fs_magic = { SB_SIZE(u64), .print = print_magic };

static const struct sb_name mount_flags_names[] = {
	SB_NAME(ST_RDONLY),
	SB_NAME(ST_NOSUID),
	SB_NAME(ST_NODEV),
	SB_NAME(ST_NOEXEC),
	SB_NAME(ST_SYNCHRONOUS),
	SB_NAME(ST_VALID),
	SB_NAME(ST_MANDLOCK),
	SB_NAME(ST_NOATIME),
	SB_NAME(ST_NODIRATIME),
	SB_NAME(ST_RELATIME),
	SB_NAME(ST_NOSYMFOLLOW),
	{}
};

static const struct sb_type mount_flags = { SB_FLAGS(mount_flags_names, u64), .prefix = "ST_" };
static const struct sb_type fsid = { SB_ARRAY(sb_hex32) };

#define STATFS(...)	SB_MEMBER2(struct statfs, struct i386_statfs, __VA_ARGS__)

static const struct sb_member statfs_members[] = {
	STATFS(f_type, sb_fs_magic, .brief = SB_BARE),
	STATFS(f_bsize, sb_u64),
	STATFS(f_blocks, sb_u64),
	STATFS(f_bfree, sb_u64),
	STATFS(f_bavail, sb_u64, .brief = SB_LAST),
	STATFS(f_files, sb_u64),
	STATFS(f_ffree, sb_u64),
	STATFS(f_fsid, fsid),
	STATFS(f_namelen, sb_u64),
	STATFS(f_frsize, sb_u64),
	STATFS(f_flags, mount_flags),
	{}
};

static const struct sb_member statfs64_members[] = {
	SB_MEMBER(struct compat_statfs64, f_type, sb_fs_magic, .brief = SB_BARE),
	SB_MEMBER(struct compat_statfs64, f_bsize, sb_u64),
	SB_MEMBER(struct compat_statfs64, f_blocks, sb_u64),
	SB_MEMBER(struct compat_statfs64, f_bfree, sb_u64),
	SB_MEMBER(struct compat_statfs64, f_bavail, sb_u64, .brief = SB_LAST),
	SB_MEMBER(struct compat_statfs64, f_files, sb_u64),
	SB_MEMBER(struct compat_statfs64, f_ffree, sb_u64),
	SB_MEMBER(struct compat_statfs64, f_fsid, fsid),
	SB_MEMBER(struct compat_statfs64, f_namelen, sb_u64),
	SB_MEMBER(struct compat_statfs64, f_frsize, sb_u64),
	SB_MEMBER(struct compat_statfs64, f_flags, mount_flags),
	{}
};

static const struct sb_member ustat_members[] = {
	SB_MEMBER2(struct ustat, struct compat_ustat, f_tfree, sb_int),
	SB_MEMBER2(struct ustat, struct compat_ustat, f_tinode, sb_u64),
	{}
};

static const struct sb_type statfs = {
	SB_STRUCT2(struct statfs, struct i386_statfs, statfs_members),
};

static const struct sb_type statfs64 = { SB_STRUCT(struct compat_statfs64, statfs64_members) };
static const struct sb_type ustat = {
	SB_STRUCT2(struct ustat, struct compat_ustat, ustat_members),
};

const struct sb_type sb_statfs = { SB_OUT(statfs) };
const struct sb_type sb_statfs64 = { SB_OUT(statfs64) };
const struct sb_type sb_ustat = { SB_OUT(ustat) };

/* The options of sysfs() have no names in any header. */
enum { INDEX_OF_NAME = 1, NAME_OF_INDEX, COUNT_TYPES };

static const struct sb_choice sysfs_arg1[] = {
	SB_WHEN(INDEX_OF_NAME, sb_string),
	SB_WHEN(NAME_OF_INDEX, sb_uint),
	SB_HIDE_WHEN(COUNT_TYPES),
	{}
};

static const struct sb_choice sysfs_arg2[] = {
	SB_HIDE_WHEN(INDEX_OF_NAME),
	SB_WHEN(NAME_OF_INDEX, sb_filled_string),
	SB_HIDE_WHEN(COUNT_TYPES),
	{}
};

const struct sb_type sb_sysfs_arg1 = { SB_CHOOSE(0, sysfs_arg1), .otherwise = &sb_hex };
const struct sb_type sb_sysfs_arg2 = { SB_CHOOSE(0, sysfs_arg2), .otherwise = &sb_hex };
