/* SPDX-License-Identifier: GPL-2.0 */
/* The only place that knows kernels differ. */
#ifndef SB_COMPAT_H
#define SB_COMPAT_H

#include <linux/fs.h>
#include <linux/fs_struct.h>
#include <linux/magic.h>
#include <linux/pid.h>

#if !defined(CONFIG_TRACEPOINTS) || !defined(CONFIG_HAVE_SYSCALL_TRACEPOINTS)
#error "sysbeauty needs a kernel with syscall tracepoints (CONFIG_FTRACE_SYSCALLS)"
#endif
#if !defined(CONFIG_DEBUG_FS) || !IS_ENABLED(CONFIG_GLOB) || !IS_ENABLED(CONFIG_NLS)
#error "sysbeauty needs a kernel with CONFIG_DEBUG_FS, CONFIG_GLOB and CONFIG_NLS"
#endif
#ifdef CONFIG_PREEMPT_RT
#error "sysbeauty does not support PREEMPT_RT, where its probes could sleep"
#endif

/* The pid behind a pidfd, or NULL for any other file. */
static inline struct pid *sb_pidfd_pid(const struct file *file)
{
	const struct inode *inode = file_inode(file);

#ifdef PID_FS_MAGIC
	if (inode->i_sb->s_magic == PID_FS_MAGIC)
		return inode->i_private;
#else
	if (inode->i_sb->s_magic == ANON_INODE_FS_MAGIC &&
	    !strcmp(file->f_path.dentry->d_name.name, "[pidfd]"))
		return file->private_data;
#endif
	return NULL;
}

/* fs_struct.seq is a seqcount or a seqlock; both begin with the count. */
static inline seqcount_t *sb_fs_seqcount(struct fs_struct *fs)
{
	return (seqcount_t *)&fs->seq;
}

#endif
