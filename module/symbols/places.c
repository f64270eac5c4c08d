// SPDX-License-Identifier: GPL-2.0
/*
 * Who resolves a call's places. A probe does if every file is in the cache. If
 * not, it never waits: the record keeps a slice of the stack and the mappings
 * that it points into, and the reader loads the files and walks the record.
 */
#include <linux/delay.h>
#include <linux/sched/signal.h>

#include "arch.h"
#include "compat.h"
#include "filter/filter.h"
#include "futexes.h"
#include "place.h"
#include "types/path_text.h"
#include "types/remote.h"

#define STACK_SLICE_MAX		(24 * SZ_1K)
#define ROOM_FOR_MAPPINGS	(6 * SZ_1K)
#define MAX_MAPPINGS		32
#define LOCK_SPIN_US		200

atomic64_t sb_unresolved;
atomic64_t sb_undecided;

struct keeper {
	struct sb_capture *cap;
	struct mm_struct *mm;
	struct sb_request *request;
	unsigned int count;
	const struct sb_mapping *kept[MAX_MAPPINGS];
};

static void keep_mapping(struct keeper *keeper, u64 address, bool is_code)
{
	struct sb_capture *cap = keeper->cap;
	size_t room = min_t(size_t, sb_capture_room(cap), sizeof(struct sb_mapping) + PATH_MAX);
	struct sb_mapping found, *mapping;
	struct sb_fact *fact = NULL;
	const char *path = "";
	struct file *file;
	unsigned int i;

	for (i = 0; i < keeper->count; i++)
		if (sb_mapping_holds(keeper->kept[i], address, is_code))
			return;
	file = sb_find_mapping(keeper->mm, address, is_code, &found);
	if (!found.end)
		return;
	if (keeper->count < MAX_MAPPINGS && room > sizeof(found))
		fact = sb_fact_begin(cap, SB_FACT_MAPPING, found.start, room);
	if (!fact) {
		keeper->request->incomplete = true;
		return;
	}

	mapping = (struct sb_mapping *)fact->data;
	*mapping = found;
	mapping->pid = sb_subject(cap)->pid;
	mapping->parent = task_ppid_nr_ns(sb_subject(cap), &init_pid_ns);
	if (file)
		path = sb_path_text(sb_file_path(file), mapping->path, room - sizeof(found));
	if (IS_ERR(path))
		path = "";
	fact->len = sizeof(found) + strlen(path) + 1;
	memmove(mapping->path, path, fact->len - sizeof(found));
	sb_fact_commit(cap, fact);
	keeper->kept[keeper->count++] = mapping;
}

static u64 stack_end(struct mm_struct *mm, u64 sp)
{
	const struct vm_area_struct *vma = vma_lookup(mm, sp);

	if (!vma)
		return sp;
	/* Above it there are only the arguments and the environment. */
	if (mm->start_stack >= sp && mm->start_stack < vma->vm_end)
		return mm->start_stack + sizeof(sp);
	return vma->vm_end;
}

/* A page that cannot be read is a gap in some large variable, and no frame is there. */
static const struct sb_fact *keep_stack(struct sb_capture *cap, u64 sp, u64 end)
{
	size_t room = sb_capture_room(cap), done, part;
	size_t len = min3((size_t)(end - sp), room - min_t(size_t, room, ROOM_FOR_MAPPINGS),
			  (size_t)STACK_SLICE_MAX);
	struct sb_fact *fact = sb_fact_begin(cap, SB_FACT_STACK, sp, len);

	for (done = 0; fact && done < len; done += part) {
		part = min_t(size_t, len - done, PAGE_SIZE - offset_in_page(sp + done));
		if (!sb_read_user(cap, fact->data + done, sp + done, part))
			memset(fact->data + done, 0, part);
	}
	if (fact)
		sb_fact_commit(cap, fact);
	return fact;
}

/* Any word of the slice may be a return address. */
static void keep_callers(struct keeper *keeper, const struct sb_fact *stack, u64 end)
{
	const struct sb_registers *registers = &keeper->request->registers;
	size_t size = keeper->cap->view.is_32bit ? sizeof(u32) : sizeof(u64), at;

	keep_mapping(keeper, registers->ip - 1, true);
	keep_mapping(keeper, sb_code_address(registers->link) - 1, true);
	for (at = 0; stack && at < stack->len; at += size) {
		u64 word = sb_code_address(sb_load(sb_bytes_of(stack), at, size));

		if (word > PAGE_SIZE && word < TASK_SIZE_MAX && (word < stack->key || word > end))
			keep_mapping(keeper, word - 1, true);
	}
}

/* A probe cannot sleep for the lock. But a writer is mostly brief, and worth it for callers. */
static bool lock_mappings(const struct sb_capture *cap, struct mm_struct *mm,
			  const struct sb_request *request)
{
	int tries = !SB_RT && (request->frames || request->filter) ? LOCK_SPIN_US : 0;

	if (cap->remote)
		return sb_remote_lock(mm);
	while (!mmap_read_trylock(mm)) {
		if (!tries--)
			return false;
		udelay(1);
	}
	return true;
}

/* Reading another task's stack takes the mmap lock, so it comes between our two holds. */
static bool defer(struct sb_capture *cap, struct mm_struct *mm, struct sb_request *request)
{
	struct keeper keeper = { .cap = cap, .mm = mm, .request = request };
	bool unwind = request->frames || request->filter;
	const struct sb_fact *stack = NULL;
	struct sb_fact *kept;
	u64 address, end = 0;
	unsigned int i;

	kept = sb_capture_note(cap, SB_FACT_REQUEST, 0, request, sizeof(*request));
	if (!kept)
		return false;
	keeper.request = (struct sb_request *)kept->data;
	keeper.request->incomplete = true;
	if (unwind) {
		if (!lock_mappings(cap, mm, request))
			return true;
		end = stack_end(mm, request->registers.sp);
		mmap_read_unlock(mm);
		stack = keep_stack(cap, request->registers.sp, end);
	}
	if (!lock_mappings(cap, mm, request))
		return true;
	keeper.request->incomplete = false;
	for (i = 0; sb_futex_address_at(&cap->view, i, &address); i++)
		keep_mapping(&keeper, untagged_addr(address), false);
	if (unwind)
		keep_callers(&keeper, stack, end);
	mmap_read_unlock(mm);
	return true;
}

/* For a lock that locks will name later. In a probe. */
void sb_capture_futex_mappings(struct sb_capture *cap)
{
	struct sb_request request = {};

	if (current->mm)
		defer(cap, current->mm, &request);
}

/* Returns false if the symbols parameter, which applies if @filter, leaves the call out. */
bool sb_capture_places(struct sb_capture *cap, struct sb_call *call, struct pt_regs *regs,
		       bool name_futexes, bool filter)
{
	struct mm_struct *mm = cap->remote_mm ?: current->mm;
	struct sb_space space = { .mm = mm, .view = &cap->view };
	bool has_line = !(call->flags & SB_CALL_NO_LINE);
	enum sb_outcome outcome = SB_NEEDS_FILE;
	const struct sb_symbols *symbols;
	struct sb_request request = {
		.registers = {
			instruction_pointer(regs), user_stack_pointer(regs), frame_pointer(regs),
			sb_link_register(regs),
		},
		.frames = has_line ? READ_ONCE(sb_filter.frames) : 0,
		.name_futexes = has_line && name_futexes,
	};

	preempt_disable();
	symbols = rcu_dereference_sched(sb_filter.symbols);
	request.filter = symbols && filter ? symbols->serial : 0;
	preempt_enable();
	if (!request.frames && !request.filter && !request.name_futexes)
		return true;

	if (!cap->remote) {
		if (!mm || !lock_mappings(cap, mm, &request))
			goto unresolved;
		outcome = sb_walk_places(cap, &space, &request);
		mmap_read_unlock(mm);
	}
	if (outcome != SB_NEEDS_FILE) {
		if (space.unresolved)
			atomic64_inc(&sb_unresolved);
		return outcome == SB_KEEP;
	}
	if (defer(cap, mm, &request)) {
		call->flags |= SB_CALL_UNFINISHED | (request.filter ? SB_CALL_UNDECIDED : 0);
		return true;
	}
unresolved:
	atomic64_inc(&sb_unresolved);
	return !request.filter;
}

/* In a reader: finish what was deferred. Returns SB_KEEP, SB_LEAVE_OUT or -ERESTARTSYS. */
int sb_resolve_places(struct sb_capture *cap, bool *unresolved)
{
	const struct sb_fact *fact = sb_first_fact(&cap->view, SB_FACT_REQUEST);
	enum sb_outcome outcome;
	unsigned int loads;

	*unresolved = false;
	for (loads = 0; fact; loads++) {
		const struct sb_request *request = (const struct sb_request *)fact->data;
		struct sb_space space = { .view = &cap->view };
		int err;

		preempt_disable();
		outcome = sb_walk_places(cap, &space, request);
		preempt_enable();
		*unresolved = space.unresolved;
		if (outcome != SB_NEEDS_FILE)
			return outcome;
		/* Files that do not fit in the cache together would evict each other for ever. */
		err = loads < MAX_MAPPINGS ? sb_load_file(space.missing) : -ENOSPC;
		if (err && fatal_signal_pending(current))
			return -ERESTARTSYS;
		space.missing->gave_up = err;
	}
	return SB_KEEP;
}
