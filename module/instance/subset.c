// SPDX-License-Identifier: GPL-2.0
/* A call is captured once for all instances that want it. This is what one of them gets. */
#include "instance.h"

/* The call's flags that differ between instances. */
u16 sb_flags_for(const struct sb_instance *instance, const struct sb_instance_masks *masks)
{
	u32 bit = sb_bit_of(instance);

	return (masks->lineless & bit ? SB_CALL_NO_LINE : 0) |
	       (masks->deferred & bit ? SB_CALL_UNFINISHED : 0) |
	       (masks->undecided & bit ? SB_CALL_UNDECIDED : 0);
}

/* Returns the kinds of fact about an environment that @instance has not asked for. */
static u64 unwanted_variables(const struct sb_instance *instance)
{
	u8 wanted = READ_ONCE(instance->environment);

	return (wanted & SB_WITH_NAMES ? 0 : BIT_ULL(SB_FACT_VARIABLE_NAMES)) |
	       (wanted & SB_WITH_VALUES ? 0 : BIT_ULL(SB_FACT_VARIABLES));
}

/* It turns @view to the instance's own facts. */
struct sb_fact_subset sb_subset_for(const struct sb_instance *instance,
				    const struct sb_instance_masks *masks, struct sb_view *view)
{
	struct sb_fact_subset subset = {
		.only_for = instance->number + 1,
		.data_size = READ_ONCE(instance->string_size),
		.unwanted = BIT_ULL(SB_FACT_STACK) | BIT_ULL(SB_FACT_MAPPING) |
			    unwanted_variables(instance),
		.mark = SB_UNTIL_SUBSETS,
	};
	const struct sb_request *request;
	const struct sb_fact *fact;

	view->only_for = subset.only_for;
	if (!(masks->deferred & sb_bit_of(instance)))
		return subset;
	fact = sb_first_fact(view, SB_FACT_REQUEST);
	if (fact) {
		request = (const struct sb_request *)fact->data;
		subset.unwanted &= ~BIT_ULL(SB_FACT_MAPPING);
		if (request->frames || request->filter)
			subset.unwanted &= ~BIT_ULL(SB_FACT_STACK);
	}
	return subset;
}

/**
 * sb_restrict_record() - make a reader's copy of an open call what one instance may see of it
 * @instance: the reader's
 * @masks: the call's
 * @record: the copy
 *
 * Return: false if the instance does not want the call. Then its facts are not to be used.
 */
bool sb_restrict_record(const struct sb_instance *instance, const struct sb_instance_masks *masks,
			struct sb_record *record)
{
	struct sb_view view = sb_view_of_record(record);
	struct sb_fact_subset subset;

	if (!(masks->wanting & sb_bit_of(instance)))
		return false;
	record->call.flags |= sb_flags_for(instance, masks);
	if (masks->is_shared) {
		subset = sb_subset_for(instance, masks, &view);
		record->size = sizeof(*record) +
			       sb_copy_subset(&view, &subset, record->facts, &record->call.flags);
	}
	return true;
}
