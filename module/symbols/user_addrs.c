// SPDX-License-Identifier: GPL-2.0
/* The entry points for naming user addresses, either all those of a call or a single object. */
#include <linux/delay.h>
#include <linux/sched/signal.h>

#include "base/arch.h"
#include "base/compat.h"
#include "symbols.h"
#include "syscalls/table.h"

/* One try counts as a thousand instructions for its microsecond of delay, and some for itself. */
#define SPIN_COST	1300

/*
 * Takes the mmap lock if it is not yet held, and returns true if it is held now. A probe cannot
 * sleep for the lock. Most writers hold it only briefly, though, so a short spin is worth it when
 * callers are wanted.
 */
bool sb_lock_space(struct sb_space *space)
{
	while (!space->is_locked && !space->is_busy) {
		if (sb_try_own_mmap_lock(space->mm))
			space->is_locked = true;
		else if (space->may_wait &&
			 sb_afford(&space->view->work, SPIN_COST, space->wait_until))
			udelay(1);
		else
			space->is_busy = true;
	}
	return space->is_locked;
}

/* In a probe, saves the mappings of the call's futexes, so that the locks file can name them. */
void sb_capture_futex_mappings(struct sb_capture *cap)
{
	const struct sb_request request = {};

	if (current->mm && sb_try_own_mmap_lock(current->mm)) {
		sb_defer_user_addrs(cap, current->mm, &request);
		mmap_read_unlock(current->mm);
	}
}

/**
 * sb_capture_user_addrs() - name a call's user addresses for one instance, or defer that
 * @cap: the call, to which the facts are added. A remote capture always defers.
 * @regs: the thread's saved registers
 * @wish: what the instance wants
 *
 * Return: whether the call is kept, whether it was deferred, and whether anything is missing.
 */
struct sb_finding sb_capture_user_addrs(struct sb_capture *cap, struct pt_regs *regs,
					const struct sb_wish *wish)
{
	struct mm_struct *mm = cap->remote_mm ?: current->mm;
	struct sb_space space = {
		.mm = mm, .view = &cap->view, .symbols = wish->symbols,
		.may_wait = !SB_RT && in_task() && (wish->frames || wish->symbols),
		.wait_until = SB_UNTIL_WAIT,
	};
	const struct sb_call *call = cap->view.call;
	struct sb_finding finding = { .kept = true };
	const struct sb_request request = {
		.registers = {
			instruction_pointer(regs), user_stack_pointer(regs), frame_pointer(regs),
			sb_link_register(regs), sb_goroutine_register(regs),
		},
		.stack_top = mm ? mm->start_stack : 0,
		.filter = wish->symbols ? READ_ONCE(wish->symbols->serial) : 0,
		.frames = wish->frames,
		.name_futexes = wish->name_futexes,
		.is_call = call->id < SB_ID_DELIVERED || call->nr >= 0,
	};

	if (!request.frames && !request.filter && !request.name_futexes)
		return finding;
	if (mm && cap->remote) {
		space.is_locked = sb_remote_lock(mm);
		cap->holds_remote_lock = space.is_locked;
	}
	if (!mm || (cap->remote && !space.is_locked))
		return sb_give_up_user_addrs(cap, &request);
	if (wish->interpreters && wish->frames) {
		sb_capture_interpreted(cap, wish->interpreters, mm, request.registers.sp,
				       wish->frames);
		/* Copying new code can take the work past that mark. */
		if (cap->view.work > SB_UNTIL_WAIT / 2)
			space.wait_until = SB_UNTIL_WALK;
	}
	if (cap->remote || !sb_walk_user_addrs(cap, &space, &request, &finding)) {
		finding.deferred = !wish->never_defers && sb_lock_space(&space) &&
				   sb_defer_user_addrs(cap, mm, &request);
		if (!finding.deferred && !wish->never_defers)
			finding = sb_give_up_user_addrs(cap, &request);
	}
	if (space.is_locked)
		mmap_read_unlock(mm);
	cap->holds_remote_lock = false;
	return finding;
}

/**
 * sb_name_object() - name an address in a program's data, in a reader
 * @cap: gets an SB_FACT_SYMBOL, if the address has a name
 * @mapping: the mapping that held the address. Its file is loaded if necessary.
 * @address: the address
 *
 * Return: 0, or -ERESTARTSYS if the reader was killed.
 */
int sb_name_object(struct sb_capture *cap, const struct sb_mapping *mapping, u64 address)
{
	bool is_cached = !mapping->has_file;
	int tries;

	for (tries = 0; tries < 2 && !is_cached; tries++) {
		if (tries && sb_load_file(mapping))
			return fatal_signal_pending(current) ? -ERESTARTSYS : 0;
		rcu_read_lock();
		is_cached = sb_name_data(cap, mapping, address);
		rcu_read_unlock();
	}
	return 0;
}
