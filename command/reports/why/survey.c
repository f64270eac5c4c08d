// SPDX-License-Identifier: GPL-2.0
/* Processes and threads, from /proc and from the module's blocked. */
#include "source/source.h"
#include "why.h"

/* Each reading of blocked passes all threads, so from here on one reading does for all. */
#define SINGLE_READINGS_MAX	24

static struct survey *current_survey;

struct survey *survey_create(bool has_callers)
{
	struct survey *survey = g_malloc0(sizeof(*survey));

	survey->has_callers = has_callers;
	return survey;
}

static void add_thread(struct survey *survey, struct process *process, pid_t tid)
{
	struct waiter thread = { .process = process, .tid = tid }, *added;

	if (!read_task_status(tid, &thread.status) || map_find(&survey->threads, KEY(tid)))
		return;
	thread.id = (struct thread){
		process->host_pid, host_id(tid), escaped(thread.status.comm, IN_NAME),
	};
	added = map_add(&survey->threads, KEY(tid),
			xmemdup(&thread, sizeof(thread), sizeof(thread)));
	append(process->threads, process->nr_threads) = added;
	if (!map_find(&process->by_own_id, KEY(added->status.own_id)))
		map_add(&process->by_own_id, KEY(added->status.own_id), added);
}

/* NULL if it has gone. Its main thread comes first. */
struct process *process_at(struct survey *survey, pid_t pid)
{
	struct process *process = map_find_or_make(&survey->processes, KEY(pid), sizeof(*process));

	if (!process->pid && pid > 0) {
		size_t count;
		pid_t *tids = threads_of(pid, &count);

		process->pid = pid;
		process->host_pid = host_id(pid);
		for (size_t i = 0; i < count; i++)
			add_thread(survey, process, tids[i]);
		free(tids);
	}
	return process->nr_threads ? process : NULL;
}

struct waiter *thread_at(struct survey *survey, pid_t tid)
{
	struct task_status status;

	if (!map_find(&survey->threads, KEY(tid)) && tid > 0 && read_task_status(tid, &status))
		process_at(survey, status.pid);
	return map_find(&survey->threads, KEY(tid));
}

static void take_line(struct event *event)
{
	struct waiter *thread = NULL, *owner = NULL;

	if (event->type == EVENT_CALL || event->type == EVENT_PAUSED)
		thread = thread_at(current_survey, local_id(event->thread.tid));
	if (!thread || thread->process->was_read)
		return;
	thread->event = event_keep(event);
	if (strstr(event_arg(event, "op") ?: "", "LOCK_PI"))
		owner = thread_at(current_survey,
				  local_id(thread_in(json_at(event->json, "owner")).tid));
	if (owner)
		owner->pi_waiter = thread;
}

static void read_blocked(struct survey *survey, const char *pids)
{
	static const struct report taker = { .names_late = true, .take = take_line };

	current_survey = survey;
	instance_try("pids", pids);
	instance_set("stack", survey->has_callers ? DEEPEST_STACK : "0");
	pass_file(instance_open("blocked.json"), &taker);
}

void survey_read_all(struct survey *survey)
{
	struct process *process;
	size_t count;
	pid_t *pids = ids_in("/proc", &count);

	for (size_t i = 0; i < count; i++)
		process_at(survey, pids[i]);
	free(pids);
	read_blocked(survey, "");
	map_for_each(process, &survey->processes)
		process->was_read = true;
	survey->has_read_all = true;
}

void read_calls_of(struct survey *survey, struct process *process)
{
	char pid[16];

	if (process->was_read || survey->has_read_all)
		return;
	snprintf(pid, sizeof(pid), "%d", process->pid);
	if (++survey->nr_read > SINGLE_READINGS_MAX)
		survey_read_all(survey);
	else if (instance_try("pids", pid))
		read_blocked(survey, pid);
	process->was_read = true;
}

const char *slept_in(struct waiter *thread)
{
	if (!thread->slept_in)
		thread->slept_in = kernel_functions_of(thread->process->pid, thread->tid);
	return thread->slept_in;
}

struct wait *new_wait(const char *on, const char *lead)
{
	struct wait *wait = g_malloc0(sizeof(*wait));

	wait->on = on;
	wait->lead = lead;
	return wait;
}

/* Many threads that wait for the same many others must not cost their product. */
struct wait *shared_wait(struct survey *survey, const char *key, const char *on, bool *is_new)
{
	struct wait *wait = map_find(&survey->waits, TEXT_KEY(key));

	*is_new = !wait;
	return wait ?: map_add(&survey->waits, TEXT_KEY(key), new_wait(on, NULL));
}

/* One who has gone meanwhile may have been about to end the wait. */
void add_other(struct wait *wait, struct process *process, struct waiter *thread)
{
	process = thread ? thread->process : process;
	if (!process) {
		wait->node.can_move = true;
	} else if (!map_find(&wait->known, KEY(process->pid))) {
		map_add(&wait->known, KEY(process->pid), process);
		append(wait->others, wait->nr_others) = (struct other){ process, thread };
	}
}
