// SPDX-License-Identifier: GPL-2.0
/* quotactl() and quotactl_fd(). XFS's own structs stay addresses. */
#include <linux/fs.h>
#include <linux/quota.h>

#include "mount.h"

#define CMD(name)	((u32)(name) << SUBCMDSHIFT)

static const struct sb_name command_names[] = {
	SB_NAME(Q_SYNC),
	SB_NAME(Q_QUOTAON),
	SB_NAME(Q_QUOTAOFF),
	SB_NAME(Q_GETFMT),
	SB_NAME(Q_GETINFO),
	SB_NAME(Q_SETINFO),
	SB_NAME(Q_GETQUOTA),
	SB_NAME(Q_SETQUOTA),
	SB_NAME(Q_GETNEXTQUOTA),
	SB_NAME(Q_XQUOTAON),
	SB_NAME(Q_XQUOTAOFF),
	SB_NAME(Q_XGETQUOTA),
	SB_NAME(Q_XSETQLIM),
	SB_NAME(Q_XGETQSTAT),
	SB_NAME(Q_XQUOTARM),
	SB_NAME(Q_XQUOTASYNC),
	SB_NAME(Q_XGETQSTATV),
	SB_NAME(Q_XGETNEXTQUOTA),
	{}
};

static const struct sb_type command = { SB_ENUM(command_names, u32) };

static const struct sb_name kind_names[] = {
	SB_NAME(USRQUOTA),
	SB_NAME(GRPQUOTA),
	SB_NAME(PRJQUOTA),
	{}
};

static const struct sb_type kind = { SB_ENUM(kind_names, u32) };

static void print_cmd(struct sb_printer *p, const struct sb_type *type, u64 cmd)
{
	sb_puts(&p->out, "QCMD(");
	sb_print(p, &command, cmd >> SUBCMDSHIFT);
	sb_puts(&p->out, ", ");
	sb_print(p, &kind, cmd & SUBCMDMASK);
	sb_putc(&p->out, ')');
}

const struct sb_type sb_quota_cmd = { SB_SIZE(u32), .print = print_cmd };

static const struct sb_name format_names[] = {
	SB_NAME(QFMT_VFS_OLD),
	SB_NAME(QFMT_VFS_V0),
	SB_NAME(QFMT_OCFS2),
	SB_NAME(QFMT_VFS_V1),
	SB_NAME_AS(QFMT_SHMEM, 5),
	{}
};

static const struct sb_type format = { SB_ENUM(format_names, u32) };

static const struct sb_name block_valid_names[] = {
	SB_NAME(QIF_BLIMITS),
	SB_NAME(QIF_SPACE),
	SB_NAME(QIF_ILIMITS),
	SB_NAME(QIF_INODES),
	SB_NAME(QIF_BTIME),
	SB_NAME(QIF_ITIME),
	{}
};

static const struct sb_type block_valid = { SB_FLAGS(block_valid_names, u32) };

static const struct sb_name info_valid_names[] = {
	SB_NAME(IIF_BGRACE),
	SB_NAME(IIF_IGRACE),
	SB_NAME(IIF_FLAGS),
	{}
};

static const struct sb_type info_valid = { SB_FLAGS(info_valid_names, u32) };

static const struct sb_name info_flags_names[] = {
	SB_NAME(DQF_ROOT_SQUASH),
	SB_NAME(DQF_SYS_FILE),
	{}
};

static const struct sb_type info_flags = { SB_FLAGS(info_flags_names, u32) };

static const struct sb_name xfs_flags_names[] = {
	SB_NAME(FS_QUOTA_UDQ_ACCT),
	SB_NAME(FS_QUOTA_UDQ_ENFD),
	SB_NAME(FS_QUOTA_GDQ_ACCT),
	SB_NAME(FS_QUOTA_GDQ_ENFD),
	SB_NAME(FS_QUOTA_PDQ_ACCT),
	SB_NAME(FS_QUOTA_PDQ_ENFD),
	{}
};

static const struct sb_type xfs_flags = { SB_FLAGS(xfs_flags_names, u32) };

static const struct sb_member block_members[] = {
	SB_MEMBER(struct if_nextdqblk, dqb_bhardlimit, sb_u64),
	SB_MEMBER(struct if_nextdqblk, dqb_bsoftlimit, sb_u64),
	SB_MEMBER(struct if_nextdqblk, dqb_curspace, sb_u64),
	SB_MEMBER(struct if_nextdqblk, dqb_ihardlimit, sb_u64),
	SB_MEMBER(struct if_nextdqblk, dqb_isoftlimit, sb_u64),
	SB_MEMBER(struct if_nextdqblk, dqb_curinodes, sb_u64),
	SB_MEMBER(struct if_nextdqblk, dqb_btime, sb_u64),
	SB_MEMBER(struct if_nextdqblk, dqb_itime, sb_u64),
	SB_MEMBER(struct if_nextdqblk, dqb_valid, block_valid),
	SB_MEMBER(struct if_nextdqblk, dqb_id, sb_uint),
	{}
};

static const struct sb_member info_members[] = {
	SB_MEMBER(struct if_dqinfo, dqi_bgrace, sb_u64),
	SB_MEMBER(struct if_dqinfo, dqi_igrace, sb_u64),
	SB_MEMBER(struct if_dqinfo, dqi_flags, info_flags),
	SB_MEMBER(struct if_dqinfo, dqi_valid, info_valid),
	{}
};

/* struct if_dqblk is the same without the id. */
static const struct sb_type block = {
	SB_STRUCT(u8[offsetof(struct if_nextdqblk, dqb_id)], block_members),
};

static const struct sb_type next_block = { SB_STRUCT(struct if_nextdqblk, block_members) };
static const struct sb_type info = { SB_STRUCT(struct if_dqinfo, info_members) };
static const struct sb_type xfs_flags_in = { SB_IN(xfs_flags) };

static const struct sb_choice ids[] = {
	SB_HIDE_WHEN(CMD(Q_SYNC)),
	SB_WHEN(CMD(Q_QUOTAON), format),
	SB_HIDE_WHEN(CMD(Q_QUOTAOFF)),
	SB_HIDE_WHEN(CMD(Q_GETFMT)),
	SB_HIDE_WHEN(CMD(Q_GETINFO)),
	SB_HIDE_WHEN(CMD(Q_SETINFO)),
	SB_HIDE_WHEN(CMD(Q_XQUOTAON)),
	SB_HIDE_WHEN(CMD(Q_XQUOTAOFF)),
	SB_HIDE_WHEN(CMD(Q_XGETQSTAT)),
	SB_HIDE_WHEN(CMD(Q_XQUOTARM)),
	SB_HIDE_WHEN(CMD(Q_XQUOTASYNC)),
	SB_HIDE_WHEN(CMD(Q_XGETQSTATV)),
	{}
};

static const struct sb_choice addrs[] = {
	SB_HIDE_WHEN(CMD(Q_SYNC)),
	SB_WHEN(CMD(Q_QUOTAON), sb_path),
	SB_HIDE_WHEN(CMD(Q_QUOTAOFF)),
	SB_WHEN(CMD(Q_GETFMT), SB_TYPE(SB_OUT(format))),
	SB_WHEN(CMD(Q_GETINFO), SB_TYPE(SB_OUT(info))),
	SB_WHEN(CMD(Q_SETINFO), SB_TYPE(SB_IN(info))),
	SB_WHEN(CMD(Q_GETQUOTA), SB_TYPE(SB_OUT(block))),
	SB_WHEN(CMD(Q_SETQUOTA), SB_TYPE(SB_IN(block))),
	SB_WHEN(CMD(Q_GETNEXTQUOTA), SB_TYPE(SB_OUT(next_block))),
	SB_WHEN(CMD(Q_XQUOTAON), xfs_flags_in),
	SB_WHEN(CMD(Q_XQUOTAOFF), xfs_flags_in),
	SB_WHEN(CMD(Q_XQUOTARM), SB_TYPE(SB_IN(sb_hex32))),
	SB_HIDE_WHEN(CMD(Q_XQUOTASYNC)),
	{}
};

#define BY_CMD(slot, table)	SB_CHOOSE_MASKED(slot, ~SUBCMDMASK, table)

const struct sb_type sb_quota_id = { BY_CMD(0, ids), .otherwise = &sb_uint };
const struct sb_type sb_quota_addr = { BY_CMD(0, addrs), .otherwise = &sb_address };
const struct sb_type sb_quota_fd_id = { BY_CMD(1, ids), .otherwise = &sb_uint };
const struct sb_type sb_quota_fd_addr = { BY_CMD(1, addrs), .otherwise = &sb_address };
