// SPDX-License-Identifier: GPL-2.0
/*
 * Saves what a reader needs to walk a call's user addresses later. That is a slice of the stack,
 * and the mappings that the words of that slice and the call's futexes point into.
 */
#include <linux/sched/signal.h>

#include "base/arch.h"
#include "base/compat.h"
#include "capture/path_text.h"
#include "symbols.h"
#include "syscalls/futexes.h"

#define STACK_SLICE_MAX		(24 * SZ_1K)
#define ROOM_FOR_MAPPINGS	(6 * SZ_1K)
#define RANGES_MAX		32

#define WORD_COST		14
#define RANGE_COST		8
#define LOOKUP_COST		300
#define MAPPING_COST		1500

/* A range that has already been looked up. It is a mapping, or the gap between two. */
struct known_range {
	u64 start;
	u64 size;
};

struct saver {
	struct sb_capture *cap;
	struct mm_struct *mm;
	struct sb_request *request;
	unsigned int nr_mappings;
	unsigned int nr_ranges;
	struct known_range ranges[RANGES_MAX];	/* frequent hits move towards the front */
};

static bool afford(struct saver *saver, long cost)
{
	return sb_afford(&saver->cap->view.work, cost, SB_UNTIL_DEFER);
}

/* Saves the mapping at @address, if there is one. Returns false for lack of room or budget. */
static bool save_mapping(struct saver *saver, u64 address, bool is_code)
{
	struct sb_capture *cap = saver->cap;
	size_t room = min_t(size_t, sb_capture_room(cap), sizeof(struct sb_mapping) + PATH_MAX);
	struct sb_mapping found, *mapping;
	struct sb_path_text path;
	struct sb_fact *fact;
	struct file *file;

	if (!afford(saver, MAPPING_COST))
		return false;
	file = sb_find_mapping(saver->mm, address, is_code, &found);
	if (!found.end)
		return true;
	if (saver->nr_mappings == SB_MAPPINGS_MAX || room <= sizeof(found))
		return false;
	fact = sb_fact_begin(cap, SB_FACT_MAPPING, found.start, room);
	if (!fact)
		return false;

	mapping = (struct sb_mapping *)fact->data;
	*mapping = found;
	mapping->pid = sb_subject(cap)->tgid;
	mapping->parent = task_ppid_nr_ns(sb_subject(cap), &init_pid_ns);
	path = (struct sb_path_text){
		mapping->path, room - sizeof(found) - 1, &cap->view.work, SB_UNTIL_DEFER,
	};
	if (!file || !sb_path_text(sb_file_path(file), &path))
		path.text = (struct sb_text){ "" };
	memmove(mapping->path, path.text.chars, path.text.len);
	mapping->path[path.text.len] = '\0';
	fact->len = sizeof(found) + path.text.len + 1;
	sb_fact_commit(cap, fact);
	saver->nr_mappings++;
	return true;
}

static bool save_futexes(struct saver *saver)
{
	struct sb_view *view = &saver->cap->view;
	unsigned int i;
	u64 address;

	for (i = 0; sb_futex_address_at(view, i, &address); i++) {
		address = untagged_addr(address);
		if (!afford(saver, 0) || (!sb_recorded_mapping(view, address, false) &&
					  !save_mapping(saver, address, false)))
			return false;
	}
	return true;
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

/*
 * Saves the stack from @start towards @end. A page that cannot be read is saved as zeros, since it
 * can only be an untouched part of some large variable, and holds no frame.
 */
static const struct sb_fact *save_stack(struct sb_capture *cap, u64 start, u64 end)
{
	size_t room = sb_capture_room(cap), done, part;
	size_t len = min3((size_t)(end - start), room - min_t(size_t, room, ROOM_FOR_MAPPINGS),
			  (size_t)STACK_SLICE_MAX);
	struct sb_fact *fact = len ? sb_fact_begin(cap, SB_FACT_STACK, start, len) : NULL;

	for (done = 0; fact && done < len; done += part) {
		part = min_t(size_t, len - done, PAGE_SIZE - offset_in_page(start + done));
		if (!sb_read_user(cap, fact->data + done, start + done, part))
			memset(fact->data + done, 0, part);
	}
	if (fact)
		sb_fact_commit(cap, fact);
	return fact;
}

static noinline bool save_new_range(struct saver *saver, u64 address)
{
	const struct vm_area_struct *vma;
	struct known_range *range;

	if (!afford(saver, LOOKUP_COST))
		return false;
	saver->nr_ranges += saver->nr_ranges < RANGES_MAX;
	range = &saver->ranges[saver->nr_ranges - 1];
	vma = find_vma(saver->mm, address);
	if (!vma || vma->vm_start > address) {
		*range = (struct known_range){ address, (vma ? vma->vm_start : U64_MAX) - address };
		return true;
	}
	*range = (struct known_range){ vma->vm_start, vma->vm_end - vma->vm_start };
	return !(vma->vm_flags & VM_EXEC) ||
	       sb_recorded_mapping(&saver->cap->view, address, true) ||
	       save_mapping(saver, address, true);
}

/* Saves the mapping at @address if it is executable. Returns false if the search has to end. */
static __always_inline bool save_if_code(struct saver *saver, u64 address)
{
	struct known_range *ranges = saver->ranges;
	unsigned int i;

	if (address < SZ_64K || address >= TASK_SIZE_MAX)
		return true;
	for (i = 0; i < saver->nr_ranges && address - ranges[i].start >= ranges[i].size; i++)
		;
	if (!afford(saver, (i + 4) * RANGE_COST))
		return false;
	if (i == saver->nr_ranges)
		return save_new_range(saver, address);
	swap(ranges[i], ranges[i / 2]);
	return true;
}

/*
 * Returns true if two words at @address can be read without touching a device. We do not know yet
 * whether the program is Go's, so its goroutine register may point anywhere.
 */
bool sb_is_ordinary_memory(struct mm_struct *mm, u64 address)
{
	const struct vm_area_struct *vma = vma_lookup(mm, address);

	return vma && !(vma->vm_flags & (VM_IO | VM_PFNMAP | VM_MIXEDMAP)) &&
	       vma->vm_end - address >= 2 * sizeof(u64);
}

/*
 * Saves the stack, and the code mapping of every word in it, since any word may be a return
 * address. If the search ends early, the reader's walk will end early too.
 */
static void save_callers(struct saver *saver)
{
	struct sb_registers *registers = &saver->request->registers;
	const struct vm_area_struct *code = vma_lookup(saver->mm, registers->ip);
	struct sb_capture *cap = saver->cap;
	const struct sb_fact *stack;
	size_t at, word;

	word = cap->view.is_32bit ? sizeof(u32) : sizeof(u64);
	saver->request->is_leaf = !cap->view.is_32bit && code &&
		sb_find_leaf_caller(cap, registers, code->vm_start, code->vm_end);
	if (sb_is_ordinary_memory(saver->mm, registers->goroutine))
		sb_find_go_stack(cap, registers);
	if (sb_first_fact(&cap->view, SB_FACT_STACK))
		return;
	save_if_code(saver, registers->ip - saver->request->is_call);
	save_if_code(saver, sb_code_address(registers->link) - 1);
	stack = save_stack(cap, registers->sp - SB_BELOW_STACK,
			   stack_end(saver->mm, registers->sp));
	for (at = SB_BELOW_STACK; stack && at + word <= stack->len; at += word) {
		const void *data = stack->data + at;
		u64 address = word == sizeof(u32) ? *(const u32 *)data : *(const u64 *)data;

		if (!(at % SZ_1K) && !afford(saver, SZ_1K / word * WORD_COST))
			return;
		if (!save_if_code(saver, sb_code_address(address) - 1))
			return;
	}
}

/*
 * Saves @request and all that a reader needs to carry it out. The request is private to one
 * instance, but the stack and the mappings serve every instance that defers. Returns false if the
 * record has no room even for the request.
 */
bool sb_defer_user_addrs(struct sb_capture *cap, struct mm_struct *mm,
			 const struct sb_request *request)
{
	struct sb_fact *kept = sb_capture_note(cap, SB_FACT_REQUEST, 0, request, sizeof(*request));
	struct saver saver = { .cap = cap, .mm = mm };
	u8 only_for = cap->view.only_for;

	sb_assert_mmap_locked(mm);
	if (!kept)
		return false;
	saver.request = (struct sb_request *)kept->data;
	cap->view.only_for = 0;
	saver.request->incomplete = !save_futexes(&saver);
	if (request->frames || request->filter)
		save_callers(&saver);
	cap->view.only_for = only_for;
	return true;
}
