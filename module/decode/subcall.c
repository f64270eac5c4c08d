// SPDX-License-Identifier: GPL-2.0
/*
 * A call within socketcall() or ipc(). It is unpacked into a call of its own,
 * which the types of the direct call's row then see as if it had been made.
 */
#include "row.h"

/* The key of the fetched words, beyond every 32-bit address. */
#define WORDS		U64_MAX

static struct sb_subcall find(const struct sb_view *view, const struct sb_type *type)
{
	return container_of(type, struct sb_multiplexer, type)->find(view->call);
}

static size_t fetched_size(const struct sb_subcall *sub)
{
	size_t words = 0;
	unsigned int i;

	for (i = 0; i < SB_NR_ARGS; i++)
		if (sub->row->args[i].type && sub->from[i] >= SB_FETCHED(0))
			words = max_t(size_t, words, sub->from[i] - SB_FETCHED(0) + 1);
	return words * sizeof(u32);
}

/* False if it needs words that could not be read. */
static bool unpack(struct sb_view *view, const struct sb_subcall *sub, struct sb_call *call)
{
	u8 slot = view->slot & ~SB_OUTPUT;
	const struct sb_fact *words = sb_fact_in(view, slot, SB_FACT_MEMORY, WORDS);
	unsigned int i;

	if (!words && fetched_size(sub))
		return false;
	*call = *view->call;
	for (i = 0; i < SB_NR_ARGS; i++) {
		u8 from = sub->from[i];

		if (from < SB_FETCHED(0))
			call->args[i] = view->call->args[from];
		else if (words)
			call->args[i] = sb_load(sb_bytes_of(words),
						(from - SB_FETCHED(0)) * sizeof(u32), sizeof(u32));
	}
	return true;
}

void sb_capture_subcall(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	struct sb_subcall sub = find(&cap->view, type);
	const struct sb_call *outer = cap->view.call;
	u8 outer_slot = cap->view.slot, slot;
	struct sb_call call;

	if (!sub.row)
		return;
	if (!cap->returning && fetched_size(&sub))
		sb_capture_part(cap, WORDS, address, fetched_size(&sub), SB_NR_ARGS * sizeof(u32));
	if (!unpack(&cap->view, &sub, &call))
		return;

	cap->view.call = &call;
	for (slot = 0; slot < SB_NR_ARGS; slot++) {
		type = sb_open_slot(&cap->view, sub.row, slot);
		if (!type || (cap->retrying && type->flags & SB_NO_RETRY))
			continue;
		cap->view.slot |= outer_slot & SB_OUTPUT;
		sb_capture(cap, type, call.args[slot]);
	}
	cap->view.call = outer;
	cap->view.slot = outer_slot;
	/* No other argument of a multiplexer reads memory, so any miss is this one's. */
	if (cap->missed)
		cap->missed = BIT(outer_slot & ~SB_OUTPUT);
}

void sb_print_subcall(struct sb_printer *p, const struct sb_type *type, u64 address)
{
	struct sb_subcall sub = find(&p->view, type);
	const struct sb_call *outer = p->view.call;
	u8 outer_slot = p->view.slot, slot;
	struct sb_call call;

	if (!sub.row || !unpack(&p->view, &sub, &call)) {
		sb_put_address(&p->out, address);
		return;
	}
	p->view.call = &call;
	for (slot = 0; slot < SB_NR_ARGS; slot++) {
		type = sb_open_slot(&p->view, sub.row, slot);
		if (!type)
			continue;
		sb_puts(&p->out, slot ? ", " : "{ ");
		sb_put_text(&p->out, type->label.len ? type->label : sub.row->args[slot].name);
		sb_puts(&p->out, ": ");
		sb_print(p, type, call.args[slot]);
	}
	sb_puts(&p->out, " }");
	p->view.call = outer;
	p->view.slot = outer_slot;
}
