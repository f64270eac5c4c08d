// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/percpu.h>

#include "trail.h"

#define TRAIL_BITS	3

static_assert(sizeof(struct sb_trail) << TRAIL_BITS <= PCPU_MIN_UNIT_SIZE);

static struct sb_trail __percpu *trails __read_mostly;

int sb_trails_init(void)
{
	trails = __alloc_percpu(sizeof(*trails) << TRAIL_BITS, __alignof__(*trails));
	return trails ? 0 : -ENOMEM;
}

void sb_trails_exit(void)
{
	free_percpu(trails);
}

size_t sb_trails_bytes(void)
{
	return (sizeof(*trails) << TRAIL_BITS) * num_possible_cpus();
}

static bool starts_alike(const struct sb_trail *trail, const struct sb_registers *now)
{
	const struct sb_registers *then = &trail->registers;

	return then->ip == now->ip && then->sp == now->sp && then->link == now->link &&
	       (then->fp == now->fp || !trail->uses_fp);
}

/*
 * Returns true if the stack still has the words that the trail recorded. It stops at the first
 * difference, so it reads nothing that a new walk would not.
 */
static bool has_same_words(struct sb_capture *cap, const struct sb_trail *trail)
{
	u64 ignored = trail->uses_fp ? 0 : trail->saved_fps, value;
	unsigned int i;

	if (!sb_afford(&cap->view.work, 0, SB_UNTIL_WALK))
		return false;
	for (i = 0; i < trail->nr_words; i++)
		if (!(ignored & BIT_ULL(i)) &&
		    (!sb_read_user(cap, &value, trail->words[i].address, sizeof(value)) ||
		     value != trail->words[i].value))
			return false;
	return true;
}

/*
 * Returns true if it has added the frames of an earlier walk that still holds. Otherwise it sets
 * space->trail, in which the new walk is to be recorded. The space must have an epoch.
 */
bool sb_follow_trail(struct sb_capture *cap, struct sb_space *space,
		     const struct sb_request *request)
{
	const struct sb_registers *registers = &request->registers;
	u32 variant = request->frames | request->is_call << 8 | cap->view.only_for << 16;
	struct sb_trail *trail;

	lockdep_assert_preemption_disabled();
	trail = this_cpu_ptr(trails) + hash_64(registers->ip + registers->sp, TRAIL_BITS);
	if (trail->size && trail->variant == variant && starts_alike(trail, registers) &&
	    sb_is_same_epoch(&trail->epoch, &space->epoch) && has_same_words(cap, trail) &&
	    sb_copy_notes(cap, trail->facts, trail->size))
		return true;

	trail->epoch = space->epoch;
	trail->registers = *registers;
	trail->variant = variant;
	trail->saved_fps = 0;
	trail->nr_words = 0;
	trail->uses_fp = false;
	trail->size = 0;
	space->trail = trail;
	return false;
}

/* Call it after a walk that has found all its frames and names, in the facts from @start on. */
void sb_complete_trail(struct sb_trail *trail, const struct sb_view *view, u32 start)
{
	u32 size = view->size - start;

	if (trail->nr_words > SB_TRAIL_WORDS || size > sizeof(trail->facts))
		return;
	memcpy(trail->facts, view->facts + start, size);
	trail->size = size;
}
