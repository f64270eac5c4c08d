// SPDX-License-Identifier: GPL-2.0
/*
 * Walks the Java frames of a thread that is not running Java code. Such a thread has an anchor,
 * which says where it left that code. A compiled frame has the size that its blob gives, and an
 * interpreted one has a frame pointer.
 */
#include <elf.h>

#include "java.h"

#define STEPS_MAX	(4 * SOURCE_FRAMES_MAX)
#define BYTECODES_MAX	65535
/* On arm64, a return address may be signed in the bits above these. */
#define ADDRESS_MASK	((1ULL << 48) - 1)

/* The words of an interpreted frame, from its frame pointer. */
enum { SAVED_FP, RETURN_ADDRESS, CALLER_SP = -1, METHOD = -3, BCP_ON_X86 = -8, BCP_ON_ARM = -9 };

struct registers {
	__u64 pc, sp, fp;
};

static __u64 slot(struct java *java, __u64 pointer, __s64 index)
{
	return word_at(java->memory, pointer + index * WORD);
}

static struct registers anchored_at(struct java *java, __u64 anchor)
{
	struct memory *memory = java->memory;
	__u64 sp = word_at(memory, anchor + java->vm.anchor_sp);

	return (struct registers){
		.pc = word_at(memory, anchor + java->vm.anchor_pc) ?: slot(java, sp, -1),
		.sp = sp,
		.fp = word_at(memory, anchor + java->vm.anchor_fp),
	};
}

static bool leave_interpreted(struct java *java, struct registers *at, struct source_stack *stack)
{
	__u64 fp = at->fp, method = slot(java, fp, METHOD);
	__u64 bci = slot(java, fp, java->machine == EM_AARCH64 ? BCP_ON_ARM : BCP_ON_X86) -
		    java_bytecodes_of(java, method);

	*at = (struct registers){
		slot(java, fp, RETURN_ADDRESS), slot(java, fp, CALLER_SP), slot(java, fp, SAVED_FP),
	};
	return java_add_method(java, method, bci <= BYTECODES_MAX ? (long)bci : 0, stack);
}

static bool leave_compiled(struct java *java, struct registers *at, struct source_stack *stack)
{
	__u64 blob = java_blob_at(java, at->pc), sp;
	int words = blob ? int_at(java->memory, blob + java->vm.frame_words) : 0;

	if (words <= 0 || !java_add_compiled(java, blob, at->pc, at->sp, stack))
		return false;
	sp = at->sp + words * WORD;
	*at = (struct registers){ slot(java, sp, -1), sp, slot(java, sp, -2) };
	return true;
}

/* Where the JVM has called Java, a wrapper keeps the anchor of any Java frames further out. */
static void leave_entry(struct java *java, struct registers *at)
{
	*at = anchored_at(java, slot(java, at->fp, (__s64)java->vm.entry_wrapper) +
				java->vm.wrapper_anchor);
}

/* A thread that is running Java code gets no frames. */
void java_walk_stack(struct java *java, __u64 thread, struct source_stack *stack)
{
	__u64 entry_return = word_at(java->memory, java->vm.entry_return);
	struct registers at = anchored_at(java, thread + java->vm.thread_anchor);
	bool goes_on = true;

	for (int i = 0; at.sp && goes_on && i < STEPS_MAX; i++) {
		at.pc &= ADDRESS_MASK;
		if (at.pc == entry_return)
			leave_entry(java, &at);
		else if (java_is_interpreter(java, at.pc))
			goes_on = leave_interpreted(java, &at, stack);
		else
			goes_on = leave_compiled(java, &at, stack);
	}
	stack->is_cut |= at.sp || !goes_on;
}
