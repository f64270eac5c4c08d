// SPDX-License-Identifier: GPL-2.0
#include "epolls.h"
#include "processes.h"

/* How many processes the table may gain before it forgets those that nothing refers to. */
#define GROWTH_MAX	4096

struct processes {
	GHashTable *by_pid;	/* it holds a reference to each */
	size_t sweep_at;
	struct process *last;	/* with a reference, so that it outlasts its exit event */
	bool has_last_ended;
};

struct process *process_ref(struct process *process)
{
	process->references++;
	return process;
}

/* @process may be NULL. */
void process_unref(struct process *process)
{
	if (!process || --process->references)
		return;
	epolls_destroy(process->epolls);
	g_free(process);
}

struct processes *processes_create(void)
{
	struct processes *processes = g_new0(struct processes, 1);

	processes->by_pid = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)process_unref);
	processes->sweep_at = GROWTH_MAX;
	return processes;
}

void processes_destroy(struct processes *processes)
{
	process_unref(processes->last);
	g_hash_table_unref(processes->by_pid);
	g_free(processes);
}

static gboolean is_unreferenced(void *pid, void *process, void *unused)
{
	return ((const struct process *)process)->references == 1;
}

static struct process *create_process(struct processes *processes, pid_t pid, __u64 time)
{
	struct process *process = g_new0(struct process, 1);

	if (g_hash_table_size(processes->by_pid) >= processes->sweep_at) {
		g_hash_table_foreach_remove(processes->by_pid, is_unreferenced, NULL);
		processes->sweep_at = g_hash_table_size(processes->by_pid) + GROWTH_MAX;
	}
	process->pid = pid;
	process->first_seen = time;
	g_hash_table_insert(processes->by_pid, GINT_TO_POINTER(pid), process_ref(process));
	return process;
}

/* Returns the process that has this id now, which lasts at least until the next call. */
struct process *process_with_id(struct processes *processes, pid_t pid, __u64 time)
{
	struct process *process = processes->last;

	if (process && process->pid == pid && !processes->has_last_ended)
		return process;
	process = g_hash_table_lookup(processes->by_pid, GINT_TO_POINTER(pid)) ?:
		  create_process(processes, pid, time);
	process_ref(process);
	process_unref(processes->last);
	processes->last = process;
	processes->has_last_ended = false;
	return process;
}

void processes_forget_all(struct processes *processes)
{
	g_hash_table_remove_all(processes->by_pid);
	processes->has_last_ended = true;
}

static void learn_name(struct process *process, const struct thread *thread)
{
	if (thread->tid == process->pid && *thread->comm)
		memcpy(process->name, thread->comm, sizeof(process->name));
}

/*
 * @futex lies in PYTHON_STATE, so it shows where that symbol starts and how large it is at least.
 * The size is rounded up to eight bytes, to cover both futexes of a condition variable.
 */
static void learn_python_state(struct process *process, const struct futex *futex)
{
	process->python_state = futex->address - futex->offset;
	process->python_state_size = MAX(process->python_state_size, (futex->offset | 7) + 1);
}

/* The child itself may have had events already, since it can run before the fork returns. */
static void take_fork(struct processes *processes, const struct event *event)
{
	void *pid = GINT_TO_POINTER(event->call.child);
	const struct process *earlier = g_hash_table_lookup(processes->by_pid, pid);

	if (earlier && earlier != processes->last && earlier->first_seen < seen_from(event))
		g_hash_table_remove(processes->by_pid, pid);
}

static bool has_execed(const struct call *call)
{
	return (call->name->id == CALL_execve || call->name->id == CALL_execveat) &&
	       has_returned(call) && !call->error;
}

static void take_call(struct processes *processes, struct process *process,
		      const struct event *event)
{
	const struct call *call = &event->call;

	/* The filters may hide the main thread's own calls. */
	if (call->waker)
		learn_name(process, &call->waker->thread);
	if (call->owner)
		learn_name(process, &call->owner->thread);
	if (call->child)
		take_fork(processes, event);
	if (call->nr_futexes && is(call->futexes->symbol, PYTHON_STATE))
		learn_python_state(process, call->futexes);
	if (has_execed(call)) {
		process->nr_execs++;
		process->python_state_size = 0;
	}
}

/* Returns true for an exit, and for a fork or an exec that has succeeded. */
bool changes_a_lifetime(const struct event *event)
{
	return event->type == EVENT_EXIT ||
	       (event->type == EVENT_CALL && (event->call.child || has_execed(&event->call)));
}

/* Returns the event's process, which lasts at least until the next call, or NULL if it has none. */
struct process *processes_take(struct processes *processes, const struct event *event)
{
	struct process *process;

	if (!is_of_a_thread(event))
		return NULL;
	process = process_with_id(processes, event->thread.pid, end_of(event));
	process->nr_events += !event->is_filtered_out;
	learn_name(process, &event->thread);
	if (event->type == EVENT_CALL) {
		take_call(processes, process, event);
	} else if (event->type == EVENT_EXIT) {
		g_hash_table_remove(processes->by_pid, GINT_TO_POINTER(process->pid));
		processes->has_last_ended = true;
	}
	return process;
}
