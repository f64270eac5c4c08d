// SPDX-License-Identifier: GPL-2.0
#include "live_facts.h"
#include "states.h"
#include "system/system.h"

#define ANCESTORS_MAX	64

/* The module cannot tell where a thread sleeps that has not woken since its watch began. */
static void add_kernel_functions(struct event *event)
{
	static char *functions;

	g_free(functions);
	functions = kernel_functions_of(local_id(event->thread.pid), local_id(event->thread.tid));
	if (!functions || !*functions)
		return;
	event->has_slept_in = true;
	event->slept_in = (struct strings){ functions, strlen(functions) + 1 };
	g_strdelimit(functions, " ", '\0');
}

/* Adds the limits of cgroups to a sleep or a sample. What it adds lasts until the next call. */
void add_live_facts(struct event *event)
{
	const __u32 unseen = SYSBEAUTY_SLEEP_BEGAN_EARLIER | SYSBEAUTY_SLEEP_UNFINISHED;
	struct schedule *schedule = event->schedule;

	if ((schedule->flags & unseen) == unseen && event->call.asleep &&
	    (schedule->flags & SYSBEAUTY_SLEEP_UNINTERRUPTIBLE || !event->call.name))
		add_kernel_functions(event);
	if (schedule->cpu.path)
		schedule->cpu.limit = cpu_limit_of(schedule->cpu.path);
	if (!schedule->memory.path)
		return;
	if (state_in_kernel(event->slept_in, schedule->flags) == ON_MEMORY)
		schedule->memory.limit = memory_limit_of(schedule->memory.path) ?: "reclaim";
	else
		schedule->memory.path = NULL;
}

/*
 * Adds the ancestors of the event's process, if that is still there. They last until the next call.
 */
void add_ancestors(struct event *event)
{
	static pid_t ancestors[ANCESTORS_MAX];
	pid_t pid = local_id(event->thread.pid);
	struct task_status status;

	event->ancestors = ancestors;
	event->nr_ancestors = 0;
	if (!has_lived_since(pid, end_of(event)))
		return;
	while (event->nr_ancestors < ANCESTORS_MAX && read_task_status(pid, &status) &&
	       status.parent) {
		pid = status.parent;
		ancestors[event->nr_ancestors++] = host_id(pid);
	}
}
