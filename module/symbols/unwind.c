// SPDX-License-Identifier: GPL-2.0
/* Steps from one frame to its caller's, by the file's unwind rules or by the frame pointer. */
#include "base/arch.h"
#include "trail.h"

/* A function with no frame that makes a system call is a stub of a few instructions. */
#define STUB_MAX	256
/*
 * A frame pointer that is further than this from the stack pointer is taken to be another stack's.
 */
#define FRAME_MAX	SZ_256K
/* The most that an entry point, which may have no unwind rules, pushes before its first call. */
#define ENTRY_FRAME_MAX	64

#define BOTTOM_COST	800

/* 32-bit x86 makes every call from the vDSO, which has no file to take a rule from. */
static const struct sb_rule vdso32_rule = {
	.base = SB_BASE_SP, .frame_offset = SB_VDSO32_FRAME,
	.ra = SB_SAVED_ON_STACK, .ra_offset = -4,
	.fp = SB_SAVED_ON_STACK, .fp_offset = -SB_VDSO32_FRAME,
};

static const struct sb_rule vdso_signal_rule = {
	.is_signal = true, .frame_offset = SB_SIGNAL_SP,
	.ra = SB_SAVED_ON_STACK, .ra_offset = SB_SIGNAL_IP,
	.fp = SB_SAVED_ON_STACK, .fp_offset = SB_SIGNAL_FP,
};

/*
 * The outermost functions of Go's stacks. Their frame pointer is stale, and leads to another
 * stack.
 */
static const char *const go_bottoms[] = {
	"runtime.goexit", "runtime.mcall", "runtime.morestack", "runtime.mstart", "runtime.rt0_go",
};

static noinline bool read_kept_stack(struct sb_view *view, u64 address, size_t size, u64 *word)
{
	const struct sb_fact *stack = sb_first_fact(view, SB_FACT_STACK);

	if (!stack || stack->len < size || address - stack->key > stack->len - size)
		return false;
	*word = sb_load(sb_bytes_of(stack), address - stack->key, size);
	return true;
}

static __always_inline bool read_stack(struct sb_capture *cap, const struct sb_space *space,
				       u64 address, size_t size, u64 *word)
{
	*word = 0;
	return space->mm ? sb_read_user(cap, word, address, size) :
			   read_kept_stack(space->view, address, size, word);
}

/*
 * Returns true if @registers->link, which this may load from the stack, is the return address of
 * the innermost function. Following the frame pointer would skip the caller of a function that has
 * no frame. A true return address is recognised by the instruction before it, which calls the code
 * that is now running. @start and @end are the bounds of that code's mapping.
 */
bool sb_find_leaf_caller(struct sb_capture *cap, struct sb_registers *registers, u64 start, u64 end)
{
	u8 code[SB_CALL_SIZE];
	u64 link;

	if (SB_RETURN_ADDRESS_PUSHED > 0 &&
	    !sb_read_user(cap, &registers->link, registers->sp, sizeof(registers->link)))
		return false;
	link = sb_code_address(registers->link);
	/* A direct call stays within its file. Any other address may be a device's registers. */
	return link >= start + sizeof(code) && link <= end &&
	       sb_read_user(cap, code, link - sizeof(code), sizeof(code)) &&
	       registers->ip - sb_call_target(code, link) < STUB_MAX;
}

/*
 * Finds the end of the goroutine's stack, from the bounds at the start of its struct. The walk
 * needs that because Go leaves frame pointers that lead to other stacks. It does so under the
 * scheduler's frames, and before 1.21 on arm64 also after it has moved a stack.
 */
void sb_find_go_stack(struct sb_capture *cap, struct sb_registers *registers)
{
	struct { u64 start, end; } stack;

	if (sb_read_user(cap, &stack, registers->goroutine, sizeof(stack)) &&
	    registers->sp >= stack.start && registers->sp < stack.end)
		registers->go_stack_end = stack.end;
}

static bool is_go_bottom(const struct sb_user_addr *addr)
{
	const struct sb_image *image = &addr->file->image;
	const struct sb_symbol *symbol;
	unsigned int i;

	symbol = sb_image_next_symbol(image, addr->file_address - addr->is_return, NULL);
	for (i = 0; symbol && i < ARRAY_SIZE(go_bottoms); i++) {
		const char *name = image->names + symbol->name;
		size_t len = str_has_prefix(name, go_bottoms[i]);

		if (len && (!name[len] || name[len] == '.'))
			return true;
	}
	return false;
}

/* Steps by the frame pointer, which points to the caller's frame pointer and the return address. */
static enum sb_step follow_link(struct sb_capture *cap, const struct sb_space *space,
				struct sb_frame *frame)
{
	struct sb_registers *now = &frame->registers;
	u64 fp = now->fp;

	if (!frame->knows_fp || fp + SB_BELOW_STACK - now->sp > FRAME_MAX ||
	    (now->go_stack_end && fp >= now->go_stack_end) ||
	    !read_stack(cap, space, fp + sizeof(fp), sizeof(fp), &now->ip) ||
	    !read_stack(cap, space, fp, sizeof(fp), &now->fp))
		return SB_LOST;
	frame->knows_fp = !now->fp || now->fp > fp;
	now->sp = fp + 2 * sizeof(fp);
	return SB_STEPPED;
}

static enum sb_step follow_frame_pointer(struct sb_capture *cap, struct sb_space *space,
					 const struct sb_request *request,
					 const struct sb_user_addr *addr, struct sb_frame *frame)
{
	const struct sb_mapping *own = &space->region->mapping;
	struct sb_registers *now = &frame->registers;
	u64 fp = now->fp, saved;

	cap->view.work += BOTTOM_COST;
	if (is_go_bottom(addr))
		return SB_OUTERMOST;
	/* Go before 1.21 on arm64 loses a link when it moves a stack, which can leave a 0. */
	if (frame->knows_fp && !fp && !frame->is_innermost)
		return now->go_stack_end ? SB_LOST : SB_OUTERMOST;
	/* Outside calls, the program can be in code that uses Go's register for anything. */
	if (frame->is_innermost && space->mm &&
	    (request->is_call ||
	     (sb_lock_space(space) && sb_is_ordinary_memory(space->mm, now->goroutine))))
		sb_find_go_stack(cap, now);
	if (frame->is_innermost &&
	    (space->mm ? sb_find_leaf_caller(cap, now, own->start, own->end) : request->is_leaf) &&
	    !(read_stack(cap, space, fp + sizeof(fp), sizeof(fp), &saved) && saved == now->link)) {
		now->ip = now->link;
		now->sp += SB_RETURN_ADDRESS_PUSHED;
		return SB_STEPPED;
	}
	return follow_link(cap, space, frame);
}

static bool is_jit_code(const struct sb_capture *cap, const struct sb_space *space)
{
	const struct sb_mapping *mapping = &space->region->mapping;

	return !mapping->has_file && !mapping->is_vdso && !cap->view.is_32bit;
}

/* Reads a word that a rule calls for, and records it in the walk's trail. */
static __always_inline bool read_saved(struct sb_capture *cap, const struct sb_space *space,
				       u64 address, size_t size, u64 *word, bool is_fp)
{
	bool is_read = read_stack(cap, space, address, size, word);

	if (is_read && size == sizeof(*word))
		sb_extend_trail(space->trail, address, *word, is_fp);
	else
		sb_abandon_trail(space->trail);
	return is_read;
}

static enum sb_step follow_rule(struct sb_capture *cap, const struct sb_space *space,
				const struct sb_rule *rule, size_t word, struct sb_frame *frame)
{
	struct sb_registers *now = &frame->registers;
	u64 address = now->sp + rule->frame_offset;

	if (rule->ra == SB_SAVED_NOWHERE)
		return SB_OUTERMOST;
	if (rule->base != SB_BASE_SP) {
		if (!frame->knows_fp)
			return SB_LOST;
		sb_trail_uses_fp(space->trail);
		address = now->fp + rule->frame_offset;
	}
	if (rule->base == SB_BASE_WORD_AT_FP &&
	    !read_saved(cap, space, address, word, &address, false))
		return SB_LOST;
	if (address < now->sp || (address == now->sp && rule->ra == SB_SAVED_ON_STACK))
		return SB_LOST;
	if (rule->ra == SB_SAVED_IN_PLACE)
		now->ip = frame->is_innermost || frame->is_interrupted ? now->link : 0;
	else if (!read_saved(cap, space, address + rule->ra_offset, word, &now->ip, false))
		return SB_LOST;
	if (rule->fp == SB_SAVED_ON_STACK)
		frame->knows_fp = read_saved(cap, space, address + rule->fp_offset, word, &now->fp,
					     true);
	else if (rule->fp != SB_SAVED_IN_PLACE)
		frame->knows_fp = false;
	now->sp = address;
	return SB_STEPPED;
}

/* Steps to the code that a signal has interrupted. That may be on another stack. */
static noinline enum sb_step leave_handler(struct sb_capture *cap, const struct sb_space *space,
					   const struct sb_rule *rule, size_t word,
					   struct sb_frame *frame)
{
	struct sb_registers *now = &frame->registers;
	u64 saved = now->sp;

	sb_abandon_trail(space->trail);
	/* The interrupted function may be a leaf, whose return address is in the link register. */
	if (rule != &vdso_signal_rule ||
	    !read_stack(cap, space, saved + SB_SIGNAL_LINK, word, &now->link))
		now->link = 0;
	frame->knows_fp = rule->fp == SB_SAVED_ON_STACK &&
			  read_stack(cap, space, saved + rule->fp_offset, word, &now->fp);
	return rule->ra == SB_SAVED_ON_STACK &&
	       read_stack(cap, space, saved + rule->ra_offset, word, &now->ip) &&
	       read_stack(cap, space, saved + rule->frame_offset, word, &now->sp) ? SB_STEPPED :
										    SB_LOST;
}

/*
 * Returns true if @frame, which is in the vDSO, is where a signal handler returns to. The vDSO
 * calls no code in a file, so a callee in a file must be a handler. A handler that was unwound by
 * its frame pointer is left out, because vdso_signal_rule needs the exact stack pointer.
 */
static bool is_signal_return(const struct sb_capture *cap, const struct sb_frame *frame)
{
	return SB_SIGNAL_IP > 0 && !cap->view.is_32bit && !frame->is_interrupted &&
	       frame->callee && !frame->callee->image.keeps_frame_pointers;
}

static const struct sb_rule *rule_at(const struct sb_user_addr *addr)
{
	struct sb_site *site = addr->site;

	if (unlikely(!site->knows_rule)) {
		site->rule = sb_image_rule(&addr->file->image,
					   addr->file_address - addr->is_return);
		site->knows_rule = true;
	}
	return site->rule;
}

/* Replaces @frame with its caller's frame. @addr is the address at which @frame is executing. */
enum sb_step sb_step_out(struct sb_capture *cap, struct sb_space *space,
			 const struct sb_request *request, const struct sb_user_addr *addr,
			 struct sb_frame *frame)
{
	const struct sb_image *image = addr->file ? &addr->file->image : NULL;
	const struct sb_rule *rule = NULL;
	enum sb_step step = SB_LOST;

	if (image)
		rule = rule_at(addr);
	else if (space->region->mapping.is_vdso && frame->is_innermost && request->is_call &&
		 cap->view.is_32bit && SB_VDSO32_FRAME > 0)
		rule = &vdso32_rule;
	else if (space->region->mapping.is_vdso && is_signal_return(cap, frame))
		rule = &vdso_signal_rule;

	if (!rule)
		sb_abandon_trail(space->trail);
	if (rule) {
		size_t word = image ? image->word_size :
			      cap->view.is_32bit ? sizeof(u32) : sizeof(u64);

		if (unlikely(rule->is_signal))
			step = leave_handler(cap, space, rule, word, frame);
		else
			step = follow_rule(cap, space, rule, word, frame);
	} else if (request->stack_top - frame->registers.sp <= ENTRY_FRAME_MAX) {
		step = SB_OUTERMOST;
	} else if (image && image->keeps_frame_pointers) {
		/* Code that calls another file is linked-in C, which keeps no frame pointers. */
		if (frame->is_innermost || frame->callee == addr->file)
			step = follow_frame_pointer(cap, space, request, addr, frame);
	} else if (space->region->mapping.is_vdso && !cap->view.is_32bit) {
		/* The vDSO has no file to take rules from, but it keeps frame pointers. */
		step = follow_link(cap, space, frame);
	} else if (is_jit_code(cap, space) && !frame->is_innermost) {
		step = follow_link(cap, space, frame);
		frame->is_guess = true;
	}
	frame->callee = addr->file;
	frame->is_innermost = false;
	frame->is_interrupted = rule && rule->is_signal;
	frame->registers.ip = sb_code_address(frame->registers.ip);
	return step == SB_STEPPED && !frame->registers.ip ? SB_LOST : step;
}
