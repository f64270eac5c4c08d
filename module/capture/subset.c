// SPDX-License-Identifier: GPL-2.0
/* Reduces a call's facts, either to those that one instance may see or to those that fit. */
#include "capture.h"

#define FACT_COST	40

/* A string that has to shrink keeps at least this much. */
#define STRING_KEPT_MIN	16

static bool is_in_subset(const struct sb_fact *fact, const struct sb_fact_subset *subset)
{
	return (!fact->only_for || fact->only_for == subset->only_for) &&
	       !(subset->unwanted & BIT_ULL(fact->kind)) &&
	       (fact->kind != SB_FACT_DATA || subset->data_size);
}

/**
 * sb_copy_subset() - copy the facts that one instance asked for
 * @view: all of the call's facts
 * @subset: what the instance asked for
 * @to: the destination, with room for all the facts. It may be where they are now.
 * @call_flags: gets the flags of a cut call if the budget ends the copy early
 *
 * Return: the size of the copy.
 */
u32 sb_copy_subset(struct sb_view *view, const struct sb_fact_subset *subset, void *to,
		   u16 *call_flags)
{
	const void *from = view->facts, *end = from + view->size;
	bool needs_unsure_note = subset->is_unsure;
	u32 size = 0;

	while (from < end) {
		struct sb_fact head = *(const struct sb_fact *)from, *copy = to + size;
		const void *data = from + sizeof(head);
		const void *next = from + sb_fact_size(head.len);
		bool wanted = is_in_subset(&head, subset);

		if (head.kind == SB_FACT_DATA && head.len > subset->data_size) {
			head.len = subset->data_size;
			head.cut = true;
		}
		/* The bytes are copied twice, here and into the ring, a word at a time. */
		if (!sb_afford(&view->work, FACT_COST + (wanted ? head.len / 3 : 0),
			       subset->mark)) {
			*call_flags |= SB_CALL_FEW_FILES | SB_CALL_CUT;
			break;
		}
		from = next;
		if (!wanted)
			continue;
		head.only_for = 0;
		*copy = head;
		memmove(copy->data, data, head.len);
		size += sb_fact_size(head.len);
		needs_unsure_note &= head.kind != SB_FACT_UNSURE;
	}
	/* Without this note the line would claim to match. The cut facts have left room for it. */
	if (needs_unsure_note && from < end) {
		*(struct sb_fact *)(to + size) =
			(struct sb_fact){ .kind = SB_FACT_UNSURE, .slot = SB_NOTES };
		size += sb_fact_size(0);
	}
	return size;
}

/*
 * Shortens a long string to a fraction of @room, so that later arguments get some room too.
 * Returns true if it changed the fact.
 */
static bool shrink_string(struct sb_fact *fact, size_t room)
{
	size_t len = max_t(size_t, room / 4, STRING_KEPT_MIN);

	if (fact->kind != SB_FACT_STRING || sb_fact_size(fact->len) <= room / 2 || fact->len <= len)
		return false;
	fact->len = len;
	fact->cut = true;
	return true;
}

/*
 * Keeps only as many facts as fit in @most bytes. Once one note is dropped, all later notes are
 * too, because a list of frames must not have a gap.
 */
void sb_capture_shrink(struct sb_capture *cap, size_t most)
{
	void *from = cap->buffer, *end = from + cap->view.size;
	bool notes_ended = false;

	sb_capture_rewind(cap, 0);
	while (from < end) {
		size_t room = most - cap->view.size;
		struct sb_fact *fact = from;

		from += sb_fact_size(fact->len);
		if (shrink_string(fact, room))
			sb_leave_out(cap, fact->kind);
		if (sb_fact_size(fact->len) > room || (notes_ended && fact->slot == SB_NOTES)) {
			notes_ended |= fact->slot == SB_NOTES;
			sb_leave_out(cap, fact->kind);
			continue;
		}
		sb_fact_commit(cap, memmove(cap->buffer + cap->view.size, fact,
					    sb_fact_size(fact->len)));
	}
}
