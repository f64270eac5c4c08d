// SPDX-License-Identifier: GPL-2.0
/* What the plug-ins share: building stacks, and discarding torn reads. */
#include "runtime.h"

#define READINGS_MAX	4

/* Returns false, and marks the stack as cut, if it is full or the frame has no name. */
bool add_source_frame(struct source_stack *stack, struct source_frame frame)
{
	stack->is_cut |= !frame.function || stack->count == SOURCE_FRAMES_MAX;
	if (!stack->is_cut)
		stack->frames[stack->count++] = frame;
	return !stack->is_cut;
}

bool are_same_stacks(const struct source_stack *a, const struct source_stack *b)
{
	if (a->count != b->count || a->is_cut != b->is_cut)
		return false;
	for (size_t i = 0; i < a->count; i++)
		if (a->frames[i].function != b->frames[i].function ||
		    a->frames[i].file != b->frames[i].file ||
		    a->frames[i].line != b->frames[i].line)
			return false;
	return true;
}

/*
 * The owner of a busy lock changes although its waiter stands still. Then @now keeps the wait, and
 * loses only the owner.
 */
static bool agrees_with(struct thread_account *now, const struct thread_account *before)
{
	if (now->tid != before->tid || now->name != before->name ||
	    now->lock.kind != before->lock.kind || now->lock.address != before->lock.address ||
	    !are_same_stacks(&now->stack, &before->stack))
		return false;
	if (now->lock.owner != before->lock.owner ||
	    now->lock.absent_owner != before->lock.absent_owner) {
		now->lock.owner = 0;
		now->lock.absent_owner = NULL;
	}
	return true;
}

/*
 * Reads a thread with @read until two readings in a row agree, and gives that account to the
 * listener. A thread that keeps changing gets no account.
 */
void account_for_thread(struct runtime *runtime, __u64 thread, struct listener *listener,
			read_thread_t *read)
{
	struct thread_account readings[2];

	for (int i = 0; i < READINGS_MAX; i++) {
		struct thread_account *now = &readings[i % 2];

		*now = (struct thread_account){};
		forget_memory(runtime->target->memory);
		read(runtime, thread, listener, now);
		if (now->tid <= 0 || is_exhausted(runtime->target->memory))
			return;
		if (i && agrees_with(now, &readings[!(i % 2)])) {
			listener->take_thread(listener, now);
			return;
		}
	}
}
