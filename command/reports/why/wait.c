// SPDX-License-Identifier: GPL-2.0
/* Making a wait, and adding those who can end it. */
#include "survey.h"

struct why_wait *new_wait(struct survey *survey, enum state kind, const char *lead)
{
	struct why_wait *wait = g_new(struct why_wait, 1);

	*wait = (struct why_wait){
		.kind = kind, .lead = lead,
		.others = g_array_new(false, false, sizeof(struct other)),
	};
	g_ptr_array_add(survey->waits, wait);
	return wait;
}

/* Returns a new wait that leads to nobody, with a copy of @remark. */
struct why_wait *remarked_wait(struct survey *survey, enum state kind, const char *remark)
{
	struct why_wait *wait = new_wait(survey, kind, NULL);

	wait->remark = g_strdup(remark);
	return wait;
}

/*
 * Returns the wait that @key identifies, and frees @key. If *@is_new is set, the caller has to fill
 * the wait in. Sharing keeps the cost linear when many threads wait for the same many others.
 */
struct why_wait *shared_wait(struct survey *survey, char *key, enum state kind, bool *is_new)
{
	struct why_wait *wait = g_hash_table_lookup(survey->shared_waits, key);

	*is_new = !wait;
	if (wait) {
		g_free(key);
		return wait;
	}
	wait = new_wait(survey, kind, NULL);
	g_hash_table_insert(survey->shared_waits, key, wait);
	return wait;
}

void wait_destroy(void *pointer)
{
	struct why_wait *wait = pointer;

	g_slist_free(wait->node.dependents);
	g_array_unref(wait->others);
	g_clear_pointer(&wait->processes, g_hash_table_unref);
	g_slist_free(wait->sharers);
	g_clear_pointer(&wait->polled, g_array_unref);
	g_free(wait->lock);
	g_free(wait->remark);
	g_free(wait->what);
	g_free(wait);
}

static void add_other(struct why_wait *wait, struct other other)
{
	if (!wait->processes)
		wait->processes = g_hash_table_new(NULL, NULL);
	if (g_hash_table_add(wait->processes, other.process))
		g_array_append_val(wait->others, other);
}

/* Records that any thread of @process can end the wait. NULL is a process that has gone. */
void add_process(struct why_wait *wait, struct why_process *process)
{
	if (process)
		add_other(wait, (struct other){ process, NULL });
	else
		wait->has_lost_someone = true;
}

/* Records that @thread can end the wait. */
void add_thread(struct why_wait *wait, struct why_thread *thread)
{
	add_other(wait, (struct other){ thread->process, thread });
}

/* As add_process(), for a process that is not to be shown. */
void add_sharer(struct why_wait *wait, struct why_process *process)
{
	if (process)
		wait->sharers = g_slist_prepend(wait->sharers, process);
	else
		wait->has_lost_someone = true;
}

/* Returns true if @process, or one of its threads, is among the wait's others. */
bool waits_for_process(const struct why_wait *wait, const struct why_process *process)
{
	return wait->processes && g_hash_table_contains(wait->processes, process);
}
