/* SPDX-License-Identifier: GPL-2.0 */
/* The only place that knows kernels differ. */
#ifndef SB_COMPAT_H
#define SB_COMPAT_H

#include <linux/fs.h>
#include <linux/fs_struct.h>
#include <linux/hugetlb_inline.h>
#include <linux/magic.h>
#include <linux/mm.h>
#include <linux/net.h>
#include <linux/pid.h>

#include "features.h"

#ifdef SB_HAVE_FILELOCK_H
#include <linux/filelock.h>
#endif

/* On PREEMPT_RT a spinlock sleeps, so a probe may take none and may not allocate. */
#define SB_RT	IS_ENABLED(CONFIG_PREEMPT_RT)

/* Debian and Android give perf_event_paranoid a level above mainline's. */
#if defined(SB_HAVE_PARANOID_ANY) || defined(CONFIG_SECURITY_PERF_EVENTS_RESTRICT)
#define SB_PARANOID_FORBIDS_ALL	true
#else
#define SB_PARANOID_FORBIDS_ALL	false
#endif

/* Threads of a process that never run its code, and only inherit its registers. */
#ifdef PF_USER_WORKER
#define SB_PF_WORKER		(PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER)
#else
#define SB_PF_WORKER		(PF_KTHREAD | PF_IO_WORKER)
#endif

#ifdef SB_HAVE_GROUP_DEAD
#define SB_EXIT_PROBE_ARGS	struct task_struct *task, bool group_dead
#else
#define SB_EXIT_PROBE_ARGS	struct task_struct *task
#endif

#ifdef SB_HAVE_U64_CLONE_FLAGS
#define SB_CLONE_FLAGS		u64
#else
#define SB_CLONE_FLAGS		unsigned long
#endif

/* A flag of bpf()'s command, with which it takes two more arguments. */
#ifdef SB_HAVE_BPF_COMMON_ATTRS
#define SB_BPF_COMMON_ATTRS	BPF_COMMON_ATTRS
#else
#define SB_BPF_COMMON_ATTRS	0
#endif

#ifdef SB_HAVE_FOLLOW_HUGETLB_PAGE
#define SB_GUP_FAULTS_HUGETLB	true
#else
#define SB_GUP_FAULTS_HUGETLB	false
#endif

static inline struct socket *sb_socket_of(struct file *file)
{
	return IS_ENABLED(CONFIG_NET) ? sock_from_file(file) : NULL;
}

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

/* The path that the program mapped: on overlayfs, not the lower file's. */
static inline const struct path *sb_file_path(struct file *file)
{
#ifdef SB_HAVE_FILE_USER_PATH
	return file_user_path(file);
#else
	return &file->f_path;
#endif
}

/* Call with the mmap lock. It faults nothing in. */
static inline bool sb_get_present_page(struct mm_struct *mm, u64 address, struct page **page)
{
	struct vm_area_struct *vma = vma_lookup(mm, address);

	/* Older kernels would grow a stack down to it, and ignore FOLL_NOFAULT for huge pages. */
	if (!vma || (SB_GUP_FAULTS_HUGETLB && is_vm_hugetlb_page(vma)))
		return false;
#ifdef SB_HAVE_GUP_WITHOUT_VMAS
	return get_user_pages_remote(mm, address, 1, FOLL_NOFAULT, page, NULL) == 1;
#else
	return get_user_pages_remote(mm, address, 1, FOLL_NOFAULT, page, NULL, NULL) == 1;
#endif
}

/* fs_struct.seq is a seqcount or a seqlock; both begin with the count. Never wait on it. */
static inline seqcount_t *sb_fs_seqcount(struct fs_struct *fs)
{
	return (seqcount_t *)&fs->seq;
}

#endif
