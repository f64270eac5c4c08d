// SPDX-License-Identifier: GPL-2.0
/*
 * Who holds a mutex or an rwsem of the kernel. A probe is told which lock a thread waits for. A
 * reader that comes later has to find that among the locks of the call's files and paths.
 */
#include <linux/fs_struct.h>
#include <linux/sched/task_stack.h>

#include "base/compat.h"
#include "decode/common/common.h"
#include "reports.h"

/* The low bits of a lock's owner are flags. For an rwsem, the lowest says that readers hold it. */
#define OWNER_FLAGS		7UL
#define HELD_BY_READERS		1UL
/* The queue is walked with interrupts off. */
#define WAITERS_MAX		1024

/* Returns @task if it is alive. It may have been freed, so only its id is read before that. */
static const struct task_struct *among_the_living(const struct task_struct *task)
{
	pid_t tid;

	sb_assert_rcu_read_locked();
	if (!task || get_kernel_nofault(tid, &task->pid) || tid <= 0)
		return NULL;
	return pid_task(find_pid_ns(tid, &init_pid_ns), PIDTYPE_PID) == task ? task : NULL;
}

/*
 * Fills @owner with the present holder of @lock, and takes no lock itself. The tid is 0 if that is
 * not known. An rwsem remembers a reader even after it has let go, so readers are never named.
 */
void sb_name_lock_holder(const struct sb_kernel_lock *lock, struct sb_owner *owner)
{
	unsigned long word = atomic_long_read(lock->owner);
	const struct task_struct *holder;

	*owner = (struct sb_owner){
		.kernel_lock = lock->kind, .is_readers = lock->is_rwsem && word & HELD_BY_READERS,
	};
	if (owner->is_readers)
		return;
	rcu_read_lock();
	holder = among_the_living((const struct task_struct *)(word & ~OWNER_FLAGS));
	if (holder)
		sb_name_thread(&owner->thread, holder);
	rcu_read_unlock();
}

struct search {
	const struct task_struct *waiter;
	struct sb_owner owner;
	bool is_found;
};

/* A thread's place in a lock's queue lies on its own stack. @first may be NULL. */
static bool is_in_queue(const struct task_struct *waiter, const struct list_head *first)
{
	unsigned long stack = (unsigned long)task_stack_page(waiter);
	const struct list_head *node = first;
	unsigned int i;

	for (i = 0; node && i < WAITERS_MAX && (!i || node != first); i++, node = node->next)
		if ((unsigned long)node - stack < THREAD_SIZE)
			return true;
	return false;
}

/*
 * This and the functions below return true, and name the holder, if the waiter is queued for the
 * lock.
 */
static bool try_queue(struct search *search, struct sb_queued_lock queued,
		      struct sb_kernel_lock lock)
{
	unsigned long flags;
	bool is_queued;

	if (!queued.guard)
		return false;
	lock.owner = queued.owner;
	raw_spin_lock_irqsave(queued.guard, flags);
	is_queued = is_in_queue(search->waiter, *queued.first);
	if (is_queued)
		sb_name_lock_holder(&lock, &search->owner);
	raw_spin_unlock_irqrestore(queued.guard, flags);
	search->is_found |= is_queued;
	return is_queued;
}

static bool try_rwsem(struct search *search, struct rw_semaphore *rwsem,
		      enum sysbeauty_kernel_lock kind)
{
	return try_queue(search, sb_queue_of_rwsem(rwsem),
			 (struct sb_kernel_lock){ .kind = kind, .is_rwsem = true });
}

static bool try_inode(struct search *search, struct inode *inode)
{
	return try_rwsem(search, &inode->i_rwsem,
			 S_ISDIR(inode->i_mode) ? SYSBEAUTY_DIRECTORY_LOCK : SYSBEAUTY_INODE_LOCK);
}

/* The caller's reference to @dentry keeps an inode that it has. */
static bool try_dentry(const struct dentry *dentry, void *search)
{
	struct inode *inode = d_inode_rcu(dentry);

	return inode && try_inode(search, inode);
}

static long try_file(struct sb_capture *cap, struct file *file, void *search)
{
	return try_inode(search, file_inode(file)) ||
	       try_queue(search, sb_queue_of_mutex(&file->f_pos_lock),
			 (struct sb_kernel_lock){ .kind = SYSBEAUTY_POSITION_LOCK });
}

static bool try_working_directory(struct search *search, struct task_struct *task)
{
	bool is_queued = false;

	task_lock(task);
	if (task->fs) {
		sb_lock_fs(task->fs);
		is_queued = try_dentry(task->fs->pwd.dentry, search);
		sb_unlock_fs(task->fs);
	}
	task_unlock(task);
	return is_queued;
}

static long get_path_of(struct sb_capture *cap, struct file *file, void *path)
{
	*(struct path *)path = file->f_path;
	path_get(path);
	return 1;
}

/* Gives @walk the task's root, and the directory @fd to start from. Returns false if it cannot. */
static bool begin_walk(struct sb_capture *cap, int fd, struct sb_cached_walk *walk)
{
	struct task_struct *task = cap->remote;

	if (fd != AT_FDCWD && sb_look_at_file(cap, fd, get_path_of, &walk->at) <= 0)
		return false;
	task_lock(task);
	if (task->fs) {
		get_fs_root(task->fs, &walk->root);
		if (fd == AT_FDCWD)
			get_fs_pwd(task->fs, &walk->at);
	}
	task_unlock(task);
	if (!walk->root.mnt && walk->at.mnt)
		path_put(&walk->at);
	return walk->root.mnt;
}

/* The path may lead elsewhere by now. That does no harm, since the queue decides. */
static void try_path(struct search *search, struct sb_capture *cap, unsigned int slot)
{
	const struct sb_call *call = cap->view.call;
	const struct sb_row *row = sb_syscalls[call->id].row;
	const struct sb_fact *path = sb_fact_in(&cap->view, slot, SB_FACT_STRING, call->args[slot]);
	struct sb_cached_walk walk = { .visit = try_dentry, .arg = search };
	const struct sb_type *type = row->args[slot].type;
	int fd = AT_FDCWD;

	if (!path || !type || !(type->flags & SB_PATH) || type == &sb_link_target)
		return;
	/* The walk would hold the very mount that this call needs to find unused. */
	if (str_has_prefix(sb_syscalls[call->id].name.chars, "umount"))
		return;
	if (slot && row->args[slot - 1].type == &sb_dirfd && !sb_is_absolute(sb_text_of(path)))
		fd = call->args[slot - 1];
	if (begin_walk(cap, fd, &walk))
		sb_walk_cached_path(&walk, sb_text_of(path));
}

/* For a remote capture: an SB_FACT_OWNER, if the call is queued for a lock of its own objects. */
void sb_capture_lock_holder(struct sb_capture *cap)
{
	const struct sb_call *call = cap->view.call;
	struct search search = { cap->remote };
	int i;

	if (!(sb_state_of(cap->remote) & TASK_UNINTERRUPTIBLE) || !sb_may_note_holder(call))
		return;
	if (!try_rwsem(&search, &cap->remote_mm->mmap_lock, SYSBEAUTY_MMAP_LOCK))
		try_working_directory(&search, cap->remote);
	/* An argument that only looks like an fd does no harm, since the queue decides. */
	for (i = 0; i < SB_NR_ARGS && !search.is_found; i++)
		sb_look_at_file(cap, call->args[i], try_file, &search);
	for (i = 0; i < SB_NR_ARGS && !search.is_found; i++)
		try_path(&search, cap, i);
	if (search.is_found)
		sb_capture_note(cap, SB_FACT_OWNER, 0, &search.owner, sizeof(search.owner));
}
