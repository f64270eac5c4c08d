// SPDX-License-Identifier: GPL-2.0
#include "gather.h"

void __percpu *sb_scratch __read_mostly;
void __percpu *sb_subset_scratch __read_mostly;

int sb_gather_init(void)
{
	sb_scratch = __alloc_percpu(SB_FACTS_MAX, sizeof(u64));
	sb_subset_scratch = __alloc_percpu(SB_FACTS_MAX, sizeof(u64));
	return sb_scratch && sb_subset_scratch ? 0 : -ENOMEM;
}

void sb_gather_exit(void)
{
	free_percpu(sb_scratch);
	free_percpu(sb_subset_scratch);
}

/* By now the call has faulted in what could not be read at its entry. */
void sb_gather_missed(struct sb_capture *cap, const struct sb_row *row)
{
	unsigned long missed = cap->missed;
	unsigned int slot;

	cap->missed = 0;
	sb_capture_retry(cap);
	for_each_set_bit(slot, &missed, SB_NR_ARGS) {
		const struct sb_type *type = sb_open_slot(&cap->view, row, slot);

		if (type && !(type->flags & SB_NO_RETRY))
			sb_capture(cap, type, cap->view.call->args[slot]);
	}
	cap->retrying = false;
}

void sb_gather_output(struct sb_capture *cap, const struct sb_row *row, unsigned long slots)
{
	const struct sb_call *call = cap->view.call;

	if (cap->missed && !(row->flags & SB_EXECS && !call->ret))
		sb_gather_missed(cap, row);

	for (; slots; slots &= slots - 1) {
		unsigned int slot = __ffs(slots);
		const struct sb_type *type = sb_open_slot(&cap->view, row, slot);

		if (!type || (slot == SB_RESULT && !sb_succeeded(call)))
			continue;
		cap->view.slot |= SB_OUTPUT;
		/* A result is not a pointer to output: it is looked up as input is. */
		cap->returning = slot != SB_RESULT;
		sb_capture(cap, type, sb_slot_value(&cap->view, slot));
	}
	cap->returning = false;
}
