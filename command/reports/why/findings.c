// SPDX-License-Identifier: GPL-2.0
/* Decides which snapshots to take, and which of their threads to show. */
#include "findings.h"

static void reach_tasks(struct survey *survey, struct why_process *process)
{
	const struct why_tasks *tasks;
	const struct other *other;

	classify_tasks(survey, process);
	for_each_pointer(tasks, process->tasks)
		for_each_element(other, tasks->wait->others)
			reach_from(survey, other->process);
}

/* Surveys the processes of the threads in @roots, and all that their waits lead to. */
static struct survey *survey_from(struct snapshot_source *source, enum pass pass,
				  const GArray *roots, bool lists_tasks)
{
	struct survey *survey = survey_create(source, pass);
	const struct why_thread *thread;
	const pid_t *root;

	for_each_element(root, roots) {
		thread = thread_at(survey, *root);
		if (thread)
			thread->process->lists_tasks = lists_tasks;
	}
	for_each_element(root, roots) {
		thread = known_thread(survey, *root);
		if (thread)
			reach_from(survey, thread->process);
		if (thread && lists_tasks)
			reach_tasks(survey, thread->process);
	}
	return survey;
}

static bool has_stuck_retrier(const struct survey *survey)
{
	const struct why_thread *thread;

	for_each_pointer(thread, survey->reached)
		if (is_stuck(thread) && thread->wait->retries)
			return true;
	return false;
}

/*
 * Returns a survey in which a thread is stuck only if a second pass has confirmed that. Where that
 * pass cannot prove it, it comes a while later, so that a passing wait is over by then.
 */
static struct survey *survey_and_confirm(struct snapshot_source *source, const GArray *roots,
					 bool lists_tasks)
{
	struct survey *first = survey_from(source, PASS_FIRST, roots, lists_tasks), *second;
	bool has_stuck = find_stuck(first, NULL), has_guess = find_ownerless_deadlocks(first, NULL);

	if (!has_stuck && !has_guess)
		return first;
	if ((has_guess || has_stuck_retrier(first)) && source->outlast_short_sleeps)
		source->outlast_short_sleeps(first->began);
	second = survey_from(source, PASS_SECOND, roots, lists_tasks);
	find_stuck(second, first);
	find_ownerless_deadlocks(second, first);
	survey_destroy(first);
	return second;
}

/* The sleeps with which memory.high holds a thread back are short, and it reclaims in between. */
static bool is_held_by_memory_high(struct survey *survey, const struct why_thread *thread)
{
	return (thread->wait->kind == ON_MEMORY || thread->wait->kind == ON_RUNNING) &&
	       fact_value(bool, survey->snapshot, FACT_OVER_MEMORY_HIGH, .tid = thread->tid);
}

/* Surveys all processes cheaply, and adds the threads that deserve a closer look to @suspects. */
static struct survey *survey_machine(struct snapshot_source *source, GArray *suspects)
{
	struct survey *survey = survey_create(source, PASS_MACHINE);
	const struct observer *observer = fact_pointer(survey->snapshot, FACT_OBSERVER);
	const struct why_thread *thread;
	struct why_process *process;
	bool has_sleeper = false;

	survey_whole_machine(survey);
	for_each_pointer(process, survey->processes)
		reach_from(survey, process);
	find_stuck(survey, NULL);
	for_each_pointer(process, survey->processes) {
		if (observer && process->pid == observer->pid)
			continue;
		for_each_pointer(thread, process->threads) {
			bool is_sleeper = thread->status->state == 'D';

			has_sleeper |= is_sleeper;
			/* A thread that has a PI waiter may have been parked by glibc. */
			if (!thread->node.can_move || thread->pi_waiter || is_sleeper ||
			    is_held_by_memory_high(survey, thread))
				g_array_append_val(suspects, thread->tid);
		}
	}
	if (has_sleeper && source->outlast_short_sleeps)
		source->outlast_short_sleeps(survey->began);
	return survey;
}

/* Returns true if the thread has been in one uninterruptible sleep since the survey @earlier. */
static bool is_in_long_sleep(const struct why_thread *thread, const struct survey *earlier)
{
	const struct why_thread *before = known_thread(earlier, thread->tid);

	return before && thread->status->state == 'D' && before->status->state == 'D' &&
	       before->status->switches == thread->status->switches;
}

static void examine_machine(struct findings *findings, struct snapshot_source *source)
{
	GArray *suspects = g_array_new(false, false, sizeof(pid_t));
	struct survey *machine = survey_machine(source, suspects);
	const struct observer *observer = fact_pointer(machine->snapshot, FACT_OBSERVER);
	struct why_thread *thread;
	struct outline *outline;

	findings->survey = survey_and_confirm(source, suspects, false);
	outline = outline_create(findings->survey->snapshot, findings->entries);
	for_each_pointer(thread, findings->survey->reached) {
		bool is_held = is_held_by_memory_high(findings->survey, thread);

		if (is_held)
			blame_memory(findings->survey, thread, thread->wait);
		if (is_held || is_stuck(thread) || is_in_long_sleep(thread, machine))
			outline_add_thread(outline, thread);
	}
	findings->is_all_clear = !findings->entries->len;
	findings->is_confined = !observer || !observer->sees_all;
	for_each_pointer(thread, machine->reached)
		findings->nr_ownerless += thread->wait->is_ownerless;
	outline_destroy(outline);
	survey_destroy(machine);
	g_array_unref(suspects);
}

static void examine_processes(struct findings *findings, struct snapshot_source *source,
			      const GArray *pids, bool skips_ended)
{
	struct outline *outline;
	const pid_t *pid;

	findings->survey = survey_and_confirm(source, pids, true);
	classify_awake_threads(findings->survey, source);
	outline = outline_create(findings->survey->snapshot, findings->entries);
	for_each_element(pid, pids) {
		const struct why_thread *thread = known_thread(findings->survey, *pid);

		if (!thread || !thread->node.is_reached) {
			if (skips_ended)
				continue;
			findings->ended = *pid;
			break;
		}
		outline_add_process(outline, thread->process);
		if (!g_ptr_array_find(findings->examined, thread->process, NULL))
			g_ptr_array_add(findings->examined, thread->process);
	}
	outline_destroy(outline);
}

static void clear_entry(void *entry)
{
	g_slist_free(((struct entry *)entry)->alike);
}

static void clear_cycle(void *cycle)
{
	g_ptr_array_unref(((struct cycle *)cycle)->threads);
}

/*
 * Examines the processes in @pids, an array of pid_t, or the whole machine if that is empty. If one
 * of them has ended, the findings stop there, unless @skips_ended. @source has to outlast them.
 */
struct findings *findings_create(struct snapshot_source *source, const GArray *pids,
				 bool skips_ended)
{
	struct findings *findings = g_new0(struct findings, 1);

	findings->entries = g_array_new(false, false, sizeof(struct entry));
	g_array_set_clear_func(findings->entries, clear_entry);
	findings->cycles = g_array_new(false, false, sizeof(struct cycle));
	g_array_set_clear_func(findings->cycles, clear_cycle);
	findings->examined = g_ptr_array_new();
	if (pids->len)
		examine_processes(findings, source, pids, skips_ended);
	else
		examine_machine(findings, source);
	if (!findings->ended)
		find_cycles(findings->survey, findings->cycles);
	return findings;
}

void findings_destroy(struct findings *findings)
{
	g_array_unref(findings->entries);
	g_array_unref(findings->cycles);
	g_ptr_array_unref(findings->examined);
	survey_destroy(findings->survey);
	g_free(findings);
}
