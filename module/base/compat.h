/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Base
 *
 * What every layer uses and none owns: the budget of work, counted memory, parsed lists, a
 * cursor for text, and errno names. This header is the only place that knows kernels differ,
 * and arch.h the only one that knows architectures do.
 */
#ifndef SB_COMPAT_H
#define SB_COMPAT_H

#include <linux/blkdev.h>
#include <linux/cgroup.h>
#include <linux/cred.h>
#include <linux/fs.h>
#include <linux/fs_struct.h>
#include <linux/hrtimer.h>
#include <linux/hugetlb_inline.h>
#include <linux/magic.h>
#include <linux/memcontrol.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/mount.h>
#include <linux/net.h>
#include <linux/pid.h>
#include <linux/pid_namespace.h>
#include <linux/posix_acl.h>
#include <linux/rbtree.h>
#include <linux/sched/jobctl.h>
#include <linux/sched/signal.h>
#include <linux/socket.h>
#include <linux/uaccess.h>
#include <uapi/linux/futex.h>

#include "features.h"
#include "locking.h"

#ifdef SB_HAVE_FILELOCK_H
#include <linux/filelock.h>
#endif
#ifdef SB_HAVE_LANDLOCK_H
#include <uapi/linux/landlock.h>
#endif
#ifdef SB_HAVE_EXTACK_EVENT
#include <trace/events/netlink.h>
#endif
#ifdef SB_HAVE_CONTENTION_EVENT
#include <trace/events/lock.h>
#endif
#ifdef SB_HAVE_EXCEPTIONS_H
#include <trace/events/exceptions.h>
#endif

/* On PREEMPT_RT a spinlock sleeps, so a probe may take none and may not allocate. */
#define SB_RT	IS_ENABLED(CONFIG_PREEMPT_RT)

static inline bool sb_may_take_spinlock(void)
{
	return in_task() && (!SB_RT || preemptible());
}

/* The settings lock is that of kernel_param_lock(), which does nothing without sysfs. */
#ifdef CONFIG_SYSFS
#define sb_settings_are_locked()	lockdep_is_held(&THIS_MODULE->param_lock)
#define sb_assert_settings_locked()	lockdep_assert_held(&THIS_MODULE->param_lock)
#else
#define sb_settings_are_locked()	true
#define sb_assert_settings_locked()	do { } while (0)
#endif

/* Reads an __rcu pointer that changes only under the settings lock, which the caller holds. */
#define sb_settings_dereference(p)	rcu_dereference_protected(p, sb_settings_are_locked())

#if defined(CONFIG_IO_URING) && defined(SB_HAVE_URING_TYPES)
#define SB_HAS_IO_URING	true
#else
#define SB_HAS_IO_URING	false
#endif

/* Helpers that older kernels lack, under the names that they have now. */
#ifndef in_hardirq
#define in_hardirq()		in_irq()
#endif

#ifndef module_put_and_kthread_exit
#define module_put_and_kthread_exit(code)	module_put_and_exit(code)
#endif
#ifndef TASK_SIZE_MAX
#define TASK_SIZE_MAX		TASK_SIZE_64
#endif
#ifndef SB_HAVE_GET_CTIME
#define inode_get_ctime(inode)	((inode)->i_ctime)
#endif
#ifndef SB_HAVE_PATH_PERMISSION
#define path_permission(path, mask)	inode_permission(d_inode((path)->dentry), mask)
#endif
#ifndef SB_HAVE_MEMCPY_FROM_PAGE
#define memcpy_from_page(to, page, offset, len)	memcpy(to, page_address(page) + (offset), len)
#endif
#ifndef SB_HAVE_LOOKUP_FD
#define files_lookup_fd_raw	__fcheck_files
#define files_lookup_fd_locked	fcheck_files
#endif

/* These two read an inode that may have been freed, in a probe. They return 0 if it has gone. */
static __always_inline unsigned long sb_peek_inode_number(const struct inode *inode)
{
	unsigned long number;

#ifdef __get_kernel_nofault
	__get_kernel_nofault(&number, &inode->i_ino, unsigned long, fault);
	return number;
fault:
	return 0;
#else
	return get_kernel_nofault(number, &inode->i_ino) ? 0 : number;
#endif
}

static __always_inline umode_t sb_peek_inode_mode(const struct inode *inode)
{
	umode_t mode;

#ifdef __get_kernel_nofault
	__get_kernel_nofault(&mode, &inode->i_mode, umode_t, fault);
	return mode;
fault:
	return 0;
#else
	return get_kernel_nofault(mode, &inode->i_mode) ? 0 : mode;
#endif
}

/* Takes a reference to a file that was found under RCU. If it succeeds, it is a full barrier. */
static inline bool sb_get_file_unless_dead(struct file *file)
{
	sb_assert_in_rcu();
#ifdef SB_HAVE_FILE_REF
	return file_ref_get(&file->f_ref);
#else
	return atomic_long_inc_not_zero(&file->f_count);
#endif
}

static inline bool sb_put_file_unless_last(struct file *file)
{
#ifdef SB_HAVE_FILE_REF
	return atomic_long_add_unless(&file->f_ref.refcnt, -1, FILE_REF_ONEREF);
#else
	return atomic_long_add_unless(&file->f_count, -1, 1);
#endif
}

#ifndef SB_HAVE_SIZE_ADD
static inline size_t size_add(size_t a, size_t b)
{
	return a > SIZE_MAX - b ? SIZE_MAX : a + b;
}
#endif

#ifndef SB_HAVE_VMA_LOOKUP
static inline struct vm_area_struct *vma_lookup(struct mm_struct *mm, unsigned long address)
{
	return find_vma_intersection(mm, address, address + 1);
}
#endif

#ifndef SB_HAVE_RB_ADD
static inline void rb_add_cached(struct rb_node *node, struct rb_root_cached *tree,
				 bool (*is_before)(struct rb_node *a, const struct rb_node *b))
{
	struct rb_node **link = &tree->rb_root.rb_node, *above = NULL;
	const struct rb_node *first = rb_first_cached(tree);

	while (*link) {
		above = *link;
		link = is_before(node, above) ? &above->rb_left : &above->rb_right;
	}
	rb_link_node(node, above, link);
	rb_insert_color_cached(node, tree, !first || is_before(node, first));
}
#endif

#ifdef SB_HAVE_TASK___STATE
#define sb_state_of(task)	READ_ONCE((task)->__state)
#else
#define sb_state_of(task)	((unsigned int)READ_ONCE((task)->state))
#endif

/* Before it was a state, a frozen thread slept uninterruptibly, with a flag. */
#ifdef TASK_FROZEN
#define sb_is_frozen(task)	(sb_state_of(task) & TASK_FROZEN)
#else
#define sb_is_frozen(task)	(READ_ONCE((task)->flags) & PF_FROZEN)
#endif

/* A thread that waits in vfork() counts as frozen too, though nobody has asked for that. */
static inline bool sb_is_frozen_by_cgroup(struct task_struct *task)
{
	return cgroup_task_frozen(task) && READ_ONCE(task->jobctl) & JOBCTL_TRAP_FREEZE;
}

#ifdef SB_HAVE_SWITCH_STATE
#define SB_SWITCH_PROBE_ARGS	struct task_struct *next, unsigned int prev_state
#define sb_state_at_switch(...)	prev_state
#else
#define SB_SWITCH_PROBE_ARGS	struct task_struct *next

/* Another CPU can have begun to wake @prev already, and so have overwritten how it sleeps. */
static inline unsigned int sb_state_at_switch(const struct task_struct *prev)
{
	unsigned int state = sb_state_of(prev);

	return state == TASK_WAKING ? TASK_INTERRUPTIBLE : state;
}
#endif

/* The level of perf_event_paranoid that forbids everything. Mainline has none. */
#if defined(SB_HAVE_PERF_SECURITY_MAX)
#define SB_PARANOID_FORBIDS_ALL	PERF_SECURITY_MAX	/* Ubuntu */
#elif defined(SB_HAVE_PARANOID_ANY) || defined(CONFIG_SECURITY_PERF_EVENTS_RESTRICT)
#define SB_PARANOID_FORBIDS_ALL	3			/* Debian and Android */
#else
#define SB_PARANOID_FORBIDS_ALL	INT_MAX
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

/* Where a tracepoint is missing, its probe still has a type to be checked against. */
#ifndef SB_HAVE_PREPARE_EXEC
#define check_trace_callback_type_sched_prepare_exec(probe)	((void)(probe))
#endif

#ifndef SB_HAVE_EXTACK_EVENT
#define check_trace_callback_type_netlink_extack(probe)		((void)(probe))
#endif

#ifndef SB_HAVE_CONTENTION_EVENT
#define check_trace_callback_type_contention_begin(probe)	((void)(probe))
#define check_trace_callback_type_contention_end(probe)		((void)(probe))
#endif

/* The parts of a mutex or an rwsem. On PREEMPT_RT they are other things, and all are NULL. */
struct sb_queued_lock {
	raw_spinlock_t *guard;
	struct list_head *const *first;	/* a node of the circular queue, under @guard */
	const atomic_long_t *owner;
};

#ifdef CONFIG_PREEMPT_RT
#define SB_QUEUE_OF(...)		((struct sb_queued_lock){})
#elif defined(SB_HAVE_FIRST_WAITER)
#define SB_QUEUE_OF(lock, guard)                                                                   \
	((struct sb_queued_lock){ guard, (struct list_head **)&(lock)->first_waiter,               \
				  &(lock)->owner })
#else
#define SB_QUEUE_OF(lock, guard) \
	((struct sb_queued_lock){ guard, &(lock)->wait_list.next, &(lock)->owner })
#endif

static inline struct sb_queued_lock sb_queue_of_rwsem(struct rw_semaphore *rwsem)
{
	return SB_QUEUE_OF(rwsem, &rwsem->wait_lock);
}

static inline struct sb_queued_lock sb_queue_of_mutex(struct mutex *mutex)
{
#ifdef SB_HAVE_RAW_MUTEX_GUARD
	return SB_QUEUE_OF(mutex, &mutex->wait_lock);
#else
	return SB_QUEUE_OF(mutex, &mutex->wait_lock.rlock);
#endif
}

/* These take the flags of contention_begin. */
#ifdef SB_HAVE_CONTENTION_EVENT
#define sb_is_contended_rwsem(flags)	((flags) == LCB_F_READ || (flags) == LCB_F_WRITE)
#define sb_is_contended_mutex(flags)	((flags) == LCB_F_MUTEX)
#else
#define sb_is_contended_rwsem(flags)	((void)(flags), false)
#define sb_is_contended_mutex(flags)	((void)(flags), false)
#endif

#ifdef SB_HAVE_TTY_FLOW
#define sb_is_tty_stopped(tty)		READ_ONCE((tty)->flow.stopped)
#else
/* It is a bit field there, which READ_ONCE() cannot take. */
#define sb_is_tty_stopped(tty)		data_race((unsigned long)(tty)->stopped)
#endif

#ifdef SB_HAVE_FS_SPINLOCK
#define sb_lock_fs(fs)			spin_lock(&(fs)->lock)
#define sb_unlock_fs(fs)		spin_unlock(&(fs)->lock)
#else
#define sb_lock_fs(fs)			read_seqlock_excl(&(fs)->seq)
#define sb_unlock_fs(fs)		read_sequnlock_excl(&(fs)->seq)
#endif

#ifndef SB_HAVE_EXCEPTIONS_H
#define check_trace_callback_type_page_fault_user(probe)	((void)(probe))
#endif

#ifdef SB_HAVE_HRTIMER_NOW_POINTER
#define SB_HRTIMER_NOW		ktime_t *
#else
#define SB_HRTIMER_NOW		ktime_t
#endif

#ifdef SB_HAVE_U64_CLONE_FLAGS
#define SB_CLONE_FLAGS		u64
#else
#define SB_CLONE_FLAGS		unsigned long
#endif

#ifdef SB_HAVE_CONST_TCP_PROBE
#define SB_TCP_PROBE_SKB	const struct sk_buff
#else
#define SB_TCP_PROBE_SKB	struct sk_buff
#endif

/* A flag of bpf()'s command, with which it takes two more arguments. */
#ifdef SB_HAVE_BPF_COMMON_ATTRS
#define SB_BPF_COMMON_ATTRS	BPF_COMMON_ATTRS
#else
#define SB_BPF_COMMON_ATTRS	0
#endif

/* Constants that older headers lack. A program can pass them to any kernel. */
#ifndef F_DUPFD_QUERY
#define F_DUPFD_QUERY		(F_LINUX_SPECIFIC_BASE + 3)
#endif
#ifndef F_CREATED_QUERY
#define F_CREATED_QUERY		(F_LINUX_SPECIFIC_BASE + 4)
#endif
#ifndef F_GETDELEG
#define F_GETDELEG		(F_LINUX_SPECIFIC_BASE + 15)
#define F_SETDELEG		(F_LINUX_SPECIFIC_BASE + 16)
#endif
#ifndef AT_HANDLE_MNT_ID_UNIQUE
#define AT_HANDLE_MNT_ID_UNIQUE	0x1
#endif

/* Entries of tables that mean something only to a kernel that has the feature. */
#ifdef FUTEX_ROBUST_UNLOCK
#define SB_IF_ROBUST_UNLOCK(...)	__VA_ARGS__,
#else
#define SB_IF_ROBUST_UNLOCK(...)
#endif

#ifdef SCM_PIDFD
#define SB_IF_SOCKET_PIDFD(...)		__VA_ARGS__,
#else
#define SB_IF_SOCKET_PIDFD(...)
#endif

/* Members that a struct sock has only with IPv6. Without it, no socket is of that family. */
#if IS_ENABLED(CONFIG_IPV6)
#define sb_sk_v6_address(sk, remote)	((remote) ? &(sk)->sk_v6_daddr : &(sk)->sk_v6_rcv_saddr)
#else
#define sb_sk_v6_address(...)		(&(const struct in6_addr){})
#endif

#ifdef SB_HAVE_TASK_FUTEX
#define SB_FUTEX_STATE(task)	(&(task)->futex)
#else
#define SB_FUTEX_STATE(task)	(task)
#endif

#ifdef untagged_addr_remote
#define sb_untagged_remote(mm, address)	untagged_addr_remote(mm, address)
#else
#define sb_untagged_remote(mm, address)	((void)(mm), untagged_addr(address))
#endif

#ifdef SB_HAVE_FOLLOW_HUGETLB_PAGE
#define SB_GUP_FAULTS_HUGETLB	true
#else
#define SB_GUP_FAULTS_HUGETLB	false
#endif

static inline struct socket *sb_socket_of(struct file *file)
{
#ifdef SB_HAVE_PLAIN_SOCK_FROM_FILE
	return IS_ENABLED(CONFIG_NET) ? sock_from_file(file) : NULL;
#else
	return IS_ENABLED(CONFIG_NET) ? sock_from_file(file, &(int){ 0 }) : NULL;
#endif
}

/* From 6.14 that takes a function which the kernel exports only since later still. */
static inline struct file *sb_open_without_events(const struct path *path, int flags)
{
#if defined(__FMODE_NONOTIFY)
	return dentry_open(path, flags | __FMODE_NONOTIFY, current_cred());
#elif defined(SB_HAVE_OPEN_NONOTIFY)
	return dentry_open_nonotify(path, flags, current_cred());
#else
	return dentry_open(path, flags, current_cred());
#endif
}

#ifndef SB_HAVE_PATH_LOOKUP
/* Older kernels export it too, but declare it in a private header. */
int vfs_path_lookup(struct dentry *dentry, struct vfsmount *mnt, const char *name,
		    unsigned int flags, struct path *path);
#endif

/* Returns a reference to the ACL that decides on access to @inode, NULL, or an ERR_PTR(). */
static inline struct posix_acl *sb_get_access_acl(struct inode *inode)
{
#if !defined(CONFIG_FS_POSIX_ACL)
	return NULL;
#elif defined(SB_HAVE_GET_INODE_ACL)
	return get_inode_acl(inode, ACL_TYPE_ACCESS);
#else
	return get_acl(inode, ACL_TYPE_ACCESS);
#endif
}

/* The host's id for one that the file at @path stores. They differ on an idmapped mount. */
#if defined(SB_HAVE_MNT_IDMAP)
#define SB_ID_ON_MOUNT(kind, path, id) \
	__vfs##kind##_val(make_vfs##kind(mnt_idmap((path)->mnt), \
					 (path)->mnt->mnt_sb->s_user_ns, id))
#elif defined(SB_HAVE_MNT_USER_NS)
#define SB_ID_ON_MOUNT(kind, path, id) \
	__k##kind##_val(mnt_user_ns((path)->mnt) == &init_user_ns ? (id) : \
			make_k##kind(mnt_user_ns((path)->mnt), \
				     from_k##kind((path)->mnt->mnt_sb->s_user_ns, id)))
#else
#define SB_ID_ON_MOUNT(kind, path, id)	((void)(path), __k##kind##_val(id))
#endif
#define sb_uid_on_mount(path, id)	SB_ID_ON_MOUNT(uid, path, id)
#define sb_gid_on_mount(path, id)	SB_ID_ON_MOUNT(gid, path, id)

/* The host's first pid from @nr on. Older kernels do not export find_ge_pid(). */
static inline struct pid *sb_next_pid(int nr)
{
	sb_assert_rcu_read_locked();
#ifdef SB_HAVE_PID_IDR
	return idr_get_next(&init_pid_ns.idr, &nr);
#else
	return find_ge_pid(nr, &init_pid_ns);
#endif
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

#ifdef SB_HAVE_NOFAULT
#define SB_FOLL_NOFAULT		FOLL_NOFAULT
#define sb_may_be_present(...)	true
#else
/* So we look first. If the page leaves just then, it is asked back and not waited for. */
#define SB_FOLL_NOFAULT		FOLL_NOWAIT

/* On these kernels, the mmap lock keeps the tables of a mapping from being freed. */
static inline bool sb_may_be_present(struct mm_struct *mm, u64 address)
{
	pgd_t *pgd = pgd_offset(mm, address);
	p4d_t *p4d = pgd_present(*pgd) ? p4d_offset(pgd, address) : NULL;
	pud_t *pud = p4d && p4d_present(*p4d) ? pud_offset(p4d, address) : NULL;
	pmd_t pmd;

	if (!pud || !pud_present(*pud) || pud_leaf(*pud))
		return false;
	pmd = READ_ONCE(*pmd_offset(pud, address));
	return pmd_present(pmd) &&
	       (pmd_leaf(pmd) || pte_present(READ_ONCE(*pte_offset_kernel(&pmd, address))));
}
#endif

/* Takes a reference to the page at @address if it is present. It faults nothing in. */
static inline bool sb_get_present_page(struct mm_struct *mm, u64 address, struct page **page)
{
	/* Without force, 6.1 takes a page that NUMA balancing has hidden for absent. */
	const unsigned int flags = SB_FOLL_NOFAULT | FOLL_FORCE;
	struct vm_area_struct *vma = vma_lookup(mm, address);

	sb_assert_mmap_locked(mm);
	/* Older kernels would grow a stack down to it, and ignore FOLL_NOFAULT for huge pages. */
	if (!vma || !(vma->vm_flags & VM_READ) ||
	    (SB_GUP_FAULTS_HUGETLB && is_vm_hugetlb_page(vma)) || !sb_may_be_present(mm, address))
		return false;
#ifdef SB_HAVE_GUP_WITHOUT_VMAS
	return get_user_pages_remote(mm, address, 1, flags, page, NULL) == 1;
#else
	return get_user_pages_remote(mm, address, 1, flags, page, NULL, NULL) == 1;
#endif
}

/* A number that changes with @mm's mappings. False on kernels that lock no single mappings. */
static inline bool sb_count_mapping_changes(const struct mm_struct *mm, u32 *count)
{
#ifdef SB_HAVE_MM_LOCK_SEQ
	/* It is an int or a seqcount. The kernel releases it once a change is complete. */
	*count = smp_load_acquire((const u32 *)&mm->mm_lock_seq);
	return true;
#else
	return false;
#endif
}

/* fs_struct.seq is a seqcount or a seqlock; both begin with the count. Never wait on it. */
static inline seqcount_t *sb_fs_seqcount(struct fs_struct *fs)
{
	return (seqcount_t *)&fs->seq;
}

/* The bare count, since on PREEMPT_RT reading the seqlock's own takes its lock. */
static inline seqcount_t *sb_rename_seqcount(void)
{
	return &rename_lock.seqcount.seqcount;
}

/* How the kernel's private struct mount has begun since 3.3. sb_path_text_init() checks it. */
struct sb_mount {
	struct hlist_node hash;
	struct sb_mount *parent;
	struct dentry *mountpoint;
	struct vfsmount mnt;
};

/* Where @mnt is mounted; at the top of a tree, on itself. */
static inline struct path sb_mount_point(const struct vfsmount *mnt)
{
	const struct sb_mount *mount = container_of(mnt, struct sb_mount, mnt);

	sb_assert_in_rcu();
	return (struct path){
		.mnt = &READ_ONCE(mount->parent)->mnt, .dentry = READ_ONCE(mount->mountpoint),
	};
}

static inline bool sb_is_on_cpu(const struct task_struct *task)
{
#ifdef CONFIG_SMP
	return READ_ONCE(task->on_cpu);
#else
	return task == current;
#endif
}

/*
 * A timer in this mode expires in an interrupt of the CPU that started it. Lockdep would forbid it
 * to allocate memory if it were marked as hard, which only PREEMPT_RT needs.
 */
#define SB_HARD_TIMER \
	(IS_ENABLED(CONFIG_PREEMPT_RT) ? HRTIMER_MODE_ABS_PINNED_HARD : HRTIMER_MODE_ABS_PINNED)

static inline void sb_setup_hard_timer(struct hrtimer *timer,
				       enum hrtimer_restart (*function)(struct hrtimer *timer))
{
#ifdef SB_HAVE_HRTIMER_SETUP
	hrtimer_setup(timer, function, CLOCK_MONOTONIC, SB_HARD_TIMER);
#else
	hrtimer_init(timer, CLOCK_MONOTONIC, SB_HARD_TIMER);
	timer->function = function;
#endif
}

/*
 * Tries to take the mmap lock of current. Before 6.1 a task has a cache of mappings, which an
 * interrupt can find half flushed.
 */
static inline bool sb_try_own_mmap_lock(struct mm_struct *mm)
{
	if (!mmap_read_trylock(mm))
		return false;
#ifdef VMACACHE_SIZE
	if (!in_task())
		memset(current->vmacache.vmas, 0, sizeof(current->vmacache.vmas));
#endif
	return true;
}

/*
 * Returns the level of the cgroup whose cpu.max holds back @task, which is runnable; or else 0.
 * Older kernels take that cgroup's entity off its runqueue, and leave all below it queued. Newer
 * ones mark each thread, and do not tell the level, so the result is then INT_MAX.
 */
static inline int sb_throttling_level(const struct task_struct *task)
{
#if defined(SB_HAVE_TASK_THROTTLED)
	return READ_ONCE(task->throttled) ? INT_MAX : 0;
#elif defined(CONFIG_CFS_BANDWIDTH)
	const struct sched_entity *entity = &task->se;

	sb_assert_in_rcu();
	while (entity && READ_ONCE(entity->on_rq))
		entity = READ_ONCE(entity->parent);
	return entity && entity != &task->se ? entity->depth + 1 : 0;
#else
	return 0;
#endif
}

/* Timers on CPU clocks fire in the thread that the tick found running, as if it were its deed. */
static inline bool sb_is_firing_cpu_timers(void)
{
#ifdef SB_HAVE_CPU_TIMERS_MUTEX
	return mutex_is_locked(&current->posix_cputimers_work.mutex);
#else
	return false;
#endif
}

/* If this is false, so is sb_is_firing_cpu_timers(). It calls no function. */
static inline bool sb_may_be_firing_cpu_timers(void)
{
#if defined(SB_HAVE_CPU_TIMERS_MUTEX) && !defined(CONFIG_PREEMPT_RT)
	return atomic_long_read(&current->posix_cputimers_work.mutex.owner);
#else
	return sb_is_firing_cpu_timers();
#endif
}

/* Whether alarm() or setitimer() is to send the process a SIGALRM. */
static inline bool sb_is_alarm_set(struct signal_struct *signal)
{
#ifdef CONFIG_POSIX_TIMERS
	return hrtimer_active(&signal->real_timer);
#else
	return false;
#endif
}

/* Where a module's code lies: what stays, and what goes once it has started. */
struct sb_code {
	unsigned long start;
	unsigned long size;
};

static inline struct sb_code sb_code_of(const struct module *module, bool is_init)
{
#ifdef SB_HAVE_MODULE_MEMORY
	const struct module_memory *part = &module->mem[is_init ? MOD_INIT_TEXT : MOD_TEXT];
#else
	const struct module_layout *part = is_init ? &module->init_layout : &module->core_layout;
#endif

	return (struct sb_code){ (unsigned long)part->base, part->size };
}

/* The address of the thread's robust_list_head, or 0. */
static inline u64 sb_robust_list_of(const struct task_struct *task, bool is_32bit)
{
#if defined(CONFIG_FUTEX) && defined(CONFIG_COMPAT)
	if (is_32bit)
		return (uintptr_t)READ_ONCE(SB_FUTEX_STATE(task)->compat_robust_list);
#endif
#ifdef CONFIG_FUTEX
	return (uintptr_t)READ_ONCE(SB_FUTEX_STATE(task)->robust_list);
#else
	return 0;
#endif
}

/* Version 2 of cgroups: one by its path, a task's, its name and its ancestors. */
#ifdef CONFIG_CGROUPS
#define sb_get_cgroup(path)		cgroup_get_from_path(path)
#define sb_put_cgroup(cgroup)		cgroup_put(cgroup)
#define sb_cgroup_of(task)		task_dfl_cgroup(task)
#define sb_is_cgroup2(cgroup)		((cgroup)->root == &cgrp_dfl_root)
#define sb_cgroup_level(cgroup)		((cgroup)->level)
/* It is __rcu on newer kernels, for the sake of renames. */
#define sb_cgroup_name(cgroup)		((const char __force *)READ_ONCE((cgroup)->kn->name))
#define sb_cgroup_at(cgroup, level)	cgroup_ancestor(cgroup, level)
#else
#define sb_get_cgroup(path)		((void)(path), ERR_PTR(-EOPNOTSUPP))
#define sb_put_cgroup(cgroup)		((void)(cgroup))
#define sb_cgroup_of(...)		NULL
#define sb_is_cgroup2(...)		false
#define sb_cgroup_level(cgroup)		((void)(cgroup), 0)
#define sb_cgroup_name(...)		""
#define sb_cgroup_at(cgroup, ...)	(cgroup)
#endif

/* The cgroups whose limits apply to a task, in whichever hierarchy has the controller. */
#ifdef CONFIG_CGROUP_SCHED
#define sb_cpu_cgroup_of(task)		(task_css(task, cpu_cgrp_id)->cgroup)
#else
#define sb_cpu_cgroup_of(...)		NULL
#endif

#ifdef CONFIG_MEMCG
#define sb_memory_cgroup_of(task)	(task_css(task, memory_cgrp_id)->cgroup)
#else
#define sb_memory_cgroup_of(...)	NULL
#endif

#ifdef CONFIG_CGROUP_PIDS
#define sb_pids_cgroup_of(task)		(task_css(task, pids_cgrp_id)->cgroup)
#else
#define sb_pids_cgroup_of(...)		NULL
#endif

/*
 * Returns the nearest of @task's memory cgroups, up to @levels of them, that has run out of memory
 * under a limit of its own, and sets *@limit to that. Returns NULL if there is none.
 */
static inline struct cgroup *sb_exhausted_cgroup(struct task_struct *task, int levels, u64 *limit)
{
#ifdef CONFIG_MEMCG
	struct mem_cgroup *memcg = mem_cgroup_from_css(task_css(task, memory_cgrp_id));

	for (; memcg && levels--; memcg = parent_mem_cgroup(memcg)) {
		unsigned long pages = READ_ONCE(memcg->memory.max);

		if (pages != PAGE_COUNTER_MAX &&
		    atomic_long_read(&memcg->memory_events_local[MEMCG_OOM])) {
			*limit = (u64)pages << PAGE_SHIFT;
			return memcg->css.cgroup;
		}
	}
#endif
	return NULL;
}

/* Returns the logical block size of the device that holds an open file, or 0 if it has none. */
static inline unsigned int sb_block_size_under(const struct inode *inode)
{
#ifdef CONFIG_BLOCK
	if (S_ISREG(inode->i_mode) && inode->i_sb->s_bdev)
		return bdev_logical_block_size(inode->i_sb->s_bdev);
#endif
	return 0;
}

/* io_uring. These are macros, so that only its probes need the kernel's private types. */
#ifdef SB_HAVE_URING_SUBMIT_REQ
#define SB_URING_SUBMIT			io_uring_submit_req
#define SB_URING_SUBMIT_ARGS		struct io_kiocb *req
#else
#define SB_URING_SUBMIT			io_uring_submit_sqe
#define SB_URING_SUBMIT_ARGS		struct io_kiocb *req, bool force_nonblock
#endif

#ifdef SB_HAVE_URING_WHOLE_CQE
#define SB_URING_COMPLETE_ARGS		struct io_ring_ctx *ctx, void *req, struct io_uring_cqe *cqe
#define SB_URING_CQE			(*cqe)
#else
#define SB_URING_COMPLETE_ARGS		void *ctx, void *req, u64 user_data, int res, \
					unsigned int flags, u64 extra1, u64 extra2
#define SB_URING_CQE			((struct io_uring_cqe){ user_data, res, flags })
#endif

/* The registered files: each a word, with flags in its low bits. Later they became private. */
#ifdef SB_HAVE_URING_FILE_ARRAY
#define sb_uring_files(ctx)		((const unsigned long *)(ctx)->file_table.files)
#define sb_uring_nr_files(ctx)		((ctx)->nr_user_files)
#else
#define sb_uring_files(...)		((const unsigned long *)NULL)
#define sb_uring_nr_files(...)		0
#endif

#ifdef SB_HAVE_URING_TCTX
#define sb_uring_submitter(req)		((req)->tctx->task)
#else
#define sb_uring_submitter(req)		((req)->task)
#endif

#ifdef SB_HAVE_URING_INT_FLAGS
#define sb_uring_is_32bit(ctx)		(!!((ctx)->int_flags & IO_RING_F_COMPAT))
#else
#define sb_uring_is_32bit(ctx)		((ctx)->compat)
#endif

/* An inode's locks and leases, or NULL. */
static inline const struct file_lock_context *sb_lock_context(const struct inode *inode)
{
	/* Pairs with locks_get_lock_context(); early 6.1 has no helper for it. */
	return smp_load_acquire(&inode->i_flctx);
}

#endif
