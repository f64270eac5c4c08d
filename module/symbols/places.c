// SPDX-License-Identifier: GPL-2.0
/*
 * Who resolves a call's places. A probe does if every file is in the cache and the
 * budget allows. If not, it defers them, and a reader loads the files and walks the record.
 */
#include <linux/delay.h>
#include <linux/sched/signal.h>

#include "base/arch.h"
#include "base/compat.h"
#include "capture/remote.h"
#include "filter/filter.h"
#include "place.h"

/* A microsecond counts for a thousand instructions, and the try for some more. */
#define SPIN_COST	1300

/* A probe cannot sleep for the lock. But a writer is mostly brief, and worth it for callers. */
static bool lock_mappings(struct sb_capture *cap, struct mm_struct *mm,
			  const struct sb_request *request)
{
	if (cap->remote)
		return sb_remote_lock(mm);
	while (!mmap_read_trylock(mm)) {
		if (SB_RT || !(request->frames || request->filter) ||
		    !sb_afford(&cap->view.work, SPIN_COST, SB_UNTIL_WAIT))
			return false;
		udelay(1);
	}
	return true;
}

/* For a lock that locks will name later. In a probe. */
void sb_capture_futex_mappings(struct sb_capture *cap)
{
	const struct sb_request request = {};

	if (current->mm && lock_mappings(cap, current->mm, &request)) {
		sb_defer_places(cap, current->mm, &request);
		mmap_read_unlock(current->mm);
	}
}

static u32 filter_in_force(void)
{
	const struct sb_symbols *symbols;
	u32 serial;

	preempt_disable();
	symbols = rcu_dereference_sched(sb_filter.symbols);
	serial = symbols ? symbols->serial : 0;
	preempt_enable();
	return serial;
}

/* @wants holds enum sb_wants. If it defers, it says so in the flags of @call. */
struct sb_finding sb_capture_places(struct sb_capture *cap, struct sb_call *call,
				    struct pt_regs *regs, unsigned int wants)
{
	struct mm_struct *mm = cap->remote_mm ?: current->mm;
	struct sb_space space = { .mm = mm, .view = &cap->view };
	struct sb_finding finding = { .kept = true };
	const struct sb_request request = {
		.registers = {
			instruction_pointer(regs), user_stack_pointer(regs), frame_pointer(regs),
			sb_link_register(regs),
		},
		.stack_top = mm ? mm->start_stack : 0,
		.filter = wants & SB_APPLY_SYMBOLS ? filter_in_force() : 0,
		.frames = wants & SB_SHOW_CALLERS ? READ_ONCE(sb_filter.frames) : 0,
		.name_futexes = wants & SB_NAME_FUTEXES,
		.is_call = call->id != SB_ID_PAUSED || call->nr >= 0,
	};

	if (!request.frames && !request.filter && !request.name_futexes)
		return finding;
	if (!mm || !lock_mappings(cap, mm, &request))
		return sb_give_up_places(cap, &request);
	if (cap->remote || !sb_walk_places(cap, &space, &request, &finding)) {
		if (sb_defer_places(cap, mm, &request))
			call->flags |= SB_CALL_UNFINISHED |
				       (request.filter ? SB_CALL_UNDECIDED : 0);
		else
			finding = sb_give_up_places(cap, &request);
	}
	mmap_read_unlock(mm);
	return finding;
}

/* In a reader: finish what was deferred. Returns 0 or -ERESTARTSYS. */
int sb_resolve_places(struct sb_capture *cap, struct sb_finding *finding)
{
	const struct sb_fact *fact = sb_first_fact(&cap->view, SB_FACT_REQUEST);
	bool is_undecided = cap->view.call->flags & SB_CALL_UNDECIDED;
	unsigned int loads;

	/* An exec that had to shrink can have lost its request. */
	*finding = (struct sb_finding){
		.kept = !is_undecided, .unresolved = is_undecided, .unjudged = is_undecided,
	};
	for (loads = 0; fact; loads++) {
		const struct sb_request *request = (const struct sb_request *)fact->data;
		struct sb_space space = { .view = &cap->view };
		bool walked;
		int err;

		cap->view.work = -SB_READER_WORK;
		rcu_read_lock();
		walked = sb_walk_places(cap, &space, request, finding);
		rcu_read_unlock();
		if (walked)
			break;
		/* Files that do not fit in the cache together would evict each other for ever. */
		err = loads < SB_MAPPINGS_MAX ? sb_load_file(space.missing) : -ENOSPC;
		if (err && fatal_signal_pending(current))
			return -ERESTARTSYS;
		space.missing->gave_up = err;
	}
	return 0;
}
