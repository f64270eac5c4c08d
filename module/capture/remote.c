// SPDX-License-Identifier: GPL-2.0
/* Lets a reader look at another task's memory, without stopping the task or faulting a page in. */
#include <linux/delay.h>
#include <linux/highmem.h>

#include "base/compat.h"
#include "capture.h"

#define LOCK_TRIES	3

/* Works like sb_find_task(), but needs no RCU and returns a reference. */
struct task_struct *sb_get_task(pid_t tid)
{
	struct task_struct *task;

	rcu_read_lock();
	task = get_pid_task(find_pid_ns(tid, &init_pid_ns), PIDTYPE_PID);
	rcu_read_unlock();
	return task;
}

/*
 * Tries to take the mmap lock for reading, and returns true if it did. It never queues for the
 * lock, because a hung process may hold it for ever.
 */
bool sb_remote_lock(struct mm_struct *mm)
{
	int tries;

	for (tries = 1; !mmap_read_trylock(mm); tries++) {
		if (tries == LOCK_TRIES)
			return false;
		usleep_range(50, 100);
	}
	return true;
}

/* Returns true if @address is in a shared mapping, or @otherwise if that cannot be found out. */
bool sb_remote_is_shared(struct mm_struct *mm, u64 address, bool otherwise)
{
	const struct vm_area_struct *vma;
	bool is_shared;

	if (!sb_remote_lock(mm))
		return otherwise;
	vma = vma_lookup(mm, sb_untagged_remote(mm, address));
	is_shared = vma ? vma->vm_flags & VM_MAYSHARE : otherwise;
	mmap_read_unlock(mm);
	return is_shared;
}

/* Copies memory up to the first page that is not present. Returns how many bytes it copied. */
size_t sb_remote_read(const struct sb_capture *cap, void *to, u64 address, size_t len)
{
	struct mm_struct *mm = cap->remote_mm;
	size_t done = 0;

	if (!cap->holds_remote_lock && !sb_remote_lock(mm))
		return 0;
	address = sb_untagged_remote(mm, address);
	while (done < len) {
		size_t offset = offset_in_page(address + done);
		size_t part = min_t(size_t, len - done, PAGE_SIZE - offset);
		struct page *page;

		if (!sb_get_present_page(mm, address + done, &page))
			break;
		memcpy_from_page(to + done, page, offset, part);
		put_page(page);
		done += part;
	}
	if (!cap->holds_remote_lock)
		mmap_read_unlock(mm);
	return done;
}
