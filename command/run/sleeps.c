// SPDX-License-Identifier: GPL-2.0
/* Decides whether a run has sleeps, samples and gaps, and sets the parameters for them. */
#include "config/options.h"
#include "config/settings.h"
#include "config/words.h"
#include "run.h"

/* Enough callers to tell a lock from a thread that waits for work; see model/kinds.c. */
#define LOCK_FRAMES	"12"

static const char *first_filter_on_calls(const char *names)
{
	const struct setting *each;

	for_each_element(each, settings())
		if (*each->value && is_among(each->name, names) &&
		    !(is(each->name, "syscalls") && is(each->value, "all")))
			return each->name;
	return NULL;
}

static void refuse_filters_on_calls(const struct report_type *type)
{
	const char *name = first_filter_on_calls(type->needs & NEEDS_WHOLE_MACHINE ?
						 CALL_FILTERS : CALL_FILTERS " min_duration_us");

	if (name)
		die("%s does not apply to %s, which needs all of a thread's time", name,
		    type->name);
	if (options.follows_to_the_end && type->needs & NEEDS_WHOLE_MACHINE)
		die("-f does not apply to %s, which ends with COMMAND", type->name);
	if (!bool_setting("sleeps", true))
		die("%s needs sleeps=Y", type->name);
}

/*
 * Sets the sleeps parameter, unless the user has. Call it before the report's own choice of calls
 * is set. Someone who filters calls wants few events, and would not expect every sleep among them.
 */
void plan_sleeps(const struct report_type *type)
{
	bool converts = type == &lines_report && options.input && is(setting("format"), "json");

	if (type->needs & NEEDS_ALL_TIME)
		refuse_filters_on_calls(type);
	if (type->needs & (NEEDS_ALL_TIME | NEEDS_DELAYS) ||
	    ((type->needs & NEEDS_SLEEPS || converts) &&
	     !first_filter_on_calls(CALL_FILTERS " min_duration_us")))
		set_unless_given("sleeps", "Y");
	if (type->needs & NEEDS_GAPS && setting("min_duration_us") && !setting("syscalls"))
		set_unless_given("min_gap_us", setting("min_duration_us"));
}

/* In a live run, gives sleeps the callers that the report needs. Call it once stack is set. */
void plan_callers_of_sleeps(const struct report_type *type)
{
	if (!bool_setting("sleeps", false) || type->needs & NEEDS_DELAYS)
		return;
	set_unless_given("sleep_stack", type->needs & NEEDS_LOCK_NAMES ? LOCK_FRAMES :
									 setting("stack"));
	if (type->needs & NEEDS_ALL_TIME)
		set("stack", "0");
}
