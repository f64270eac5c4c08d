// SPDX-License-Identifier: GPL-2.0
#include "record.h"

/* The slow path of sb_fact_in(). It searches all facts once, wrapping round from view->next. */
const struct sb_fact *sb_search_facts(struct sb_view *view, u8 slot, enum sb_fact_kind kind,
				      u64 key)
{
	u32 at = view->next, left = view->size;

	while (left) {
		const struct sb_fact *fact;

		if (at >= view->size)
			at = 0;
		fact = view->facts + at;
		view->work += SB_FACT_STEP_COST;
		at += sb_fact_size(fact->len);
		left -= sb_fact_size(fact->len);
		if (fact->key == key && fact->kind == kind && fact->slot == slot) {
			view->next = at;
			return fact;
		}
	}
	return NULL;
}

/* Returns the first fact of @kind that is not private to another instance, or NULL. */
const struct sb_fact *sb_first_fact(struct sb_view *view, enum sb_fact_kind kind)
{
	const struct sb_fact *fact;

	sb_for_each_fact(fact, view) {
		view->work += SB_FACT_STEP_COST;
		if (sb_fact_is(fact, kind, view))
			return fact;
	}
	return NULL;
}
