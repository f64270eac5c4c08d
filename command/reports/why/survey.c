// SPDX-License-Identifier: GPL-2.0
/* The processes and threads of a snapshot, and the event of each. */
#include "events/futex.h"
#include "survey.h"

/* Each reading of blocked visits all threads. After this many, one reading serves for the rest. */
#define SINGLE_READINGS_MAX	24

static void destroy_thread(void *pointer)
{
	struct why_thread *thread = pointer;

	g_slist_free(thread->node.dependents);
	account_unref(thread->account);
	g_free(thread);
}

static void destroy_process(void *pointer)
{
	struct why_process *process = pointer;

	g_slist_free(process->node.dependents);
	g_ptr_array_unref(process->threads);
	g_hash_table_unref(process->by_own_id);
	json_object_put(process->runtime);
	g_free(process->lack);
	g_clear_pointer(&process->tasks, g_ptr_array_unref);
	g_free(process);
}

struct survey *survey_create(struct snapshot_source *source, enum pass pass)
{
	struct survey *survey = g_new(struct survey, 1);

	*survey = (struct survey){
		.snapshot = snapshot_create(source, pass),
		.pass = pass,
		.began = now_ns(),
		.processes = g_ptr_array_new_with_free_func(destroy_process),
		.waits = g_ptr_array_new_with_free_func(wait_destroy),
		.by_pid = g_hash_table_new(NULL, NULL),
		.by_tid = g_hash_table_new(NULL, NULL),
		.shared_waits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.reached = g_ptr_array_new(),
	};
	return survey;
}

/* @survey may be NULL. */
void survey_destroy(struct survey *survey)
{
	if (!survey)
		return;
	fd_index_destroy(survey->fds);
	g_clear_pointer(&survey->families, g_hash_table_unref);
	g_clear_pointer(&survey->requests, g_hash_table_unref);
	g_clear_pointer(&survey->holdings, g_hash_table_unref);
	g_ptr_array_unref(survey->reached);
	g_hash_table_unref(survey->shared_waits);
	g_hash_table_unref(survey->by_tid);
	g_hash_table_unref(survey->by_pid);
	g_ptr_array_unref(survey->waits);
	g_ptr_array_unref(survey->processes);
	g_clear_pointer(&survey->activities, g_array_unref);
	snapshot_destroy(survey->snapshot);
	g_free(survey);
}

static pid_t host_id_of(struct survey *survey, pid_t tid)
{
	return fact_value(pid_t, survey->snapshot, FACT_HOST_ID, .tid = tid);
}

static void create_thread(struct survey *survey, struct why_process *process, pid_t tid)
{
	const struct task_status *status = fact_pointer(survey->snapshot, FACT_STATUS, .tid = tid);
	struct why_thread *thread;
	char *comm;

	if (!status || known_thread(survey, tid))
		return;
	comm = escaped(status->comm, IN_NAME);
	thread = g_new(struct why_thread, 1);
	*thread = (struct why_thread){
		.process = process, .tid = tid, .status = status,
		.id = thread_named(host_id_of(survey, process->pid), host_id_of(survey, tid), comm),
	};
	g_free(comm);
	g_ptr_array_add(process->threads, thread);
	g_hash_table_insert(survey->by_tid, GINT_TO_POINTER(tid), thread);
	if (!g_hash_table_contains(process->by_own_id, GINT_TO_POINTER(status->own_id)))
		g_hash_table_insert(process->by_own_id, GINT_TO_POINTER(status->own_id), thread);
}

static struct why_process *create_process(struct survey *survey, pid_t pid)
{
	const GArray *tids = fact_list(survey->snapshot, FACT_THREADS, .pid = pid);
	struct why_process *process = g_new(struct why_process, 1);
	const pid_t *tid;

	*process = (struct why_process){
		.pid = pid,
		.threads = g_ptr_array_new_with_free_func(destroy_thread),
		.by_own_id = g_hash_table_new(NULL, NULL),
	};
	g_ptr_array_add(survey->processes, process);
	g_hash_table_insert(survey->by_pid, GINT_TO_POINTER(pid), process);
	for_each_element(tid, tids)
		create_thread(survey, process, *tid);
	return process;
}

/* Returns the process with all of its threads, or NULL if it has gone. */
struct why_process *process_at(struct survey *survey, pid_t pid)
{
	struct why_process *process = g_hash_table_lookup(survey->by_pid, GINT_TO_POINTER(pid));

	if (!process && pid > 0)
		process = create_process(survey, pid);
	return process && process->threads->len ? process : NULL;
}

/* Returns NULL if the thread has gone. */
struct why_thread *thread_at(struct survey *survey, pid_t tid)
{
	const struct task_status *status = NULL;

	if (tid > 0 && !known_thread(survey, tid))
		status = fact_pointer(survey->snapshot, FACT_STATUS, .tid = tid);
	if (status)
		process_at(survey, status->pid);
	return known_thread(survey, tid);
}

/* Returns NULL if the thread has gone, or is outside our pid namespace. */
struct why_thread *thread_with_host_id(struct survey *survey, pid_t host)
{
	return thread_at(survey, fact_value(pid_t, survey->snapshot, FACT_LOCAL_ID, .tid = host));
}

static void attach_event(struct survey *survey, const struct sleeper *sleeper)
{
	struct why_thread *thread = thread_at(survey, sleeper->tid), *owner;
	const struct call *call;

	if (!thread || thread->process->has_events)
		return;
	thread->event = sleeper->event;
	call = call_of(thread);
	if (!call || !call->owner || futex_role(call) != FUTEX_ROLE_LOCKS)
		return;
	owner = thread_with_host_id(survey, call->owner->thread.tid);
	if (owner)
		owner->pi_waiter = thread;
}

/* If @pid is 0, this applies to all processes. */
static void attach_events_of(struct survey *survey, pid_t pid)
{
	const GArray *sleepers = fact_list(survey->snapshot, FACT_SLEEPERS, .pid = pid);
	const struct sleeper *sleeper;

	for_each_element(sleeper, sleepers)
		attach_event(survey, sleeper);
}

/* Adds every process of the machine to the survey, with its events. */
void survey_whole_machine(struct survey *survey)
{
	const GArray *pids = fact_list(survey->snapshot, FACT_PROCESSES);
	const pid_t *pid;

	for_each_element(pid, pids)
		process_at(survey, *pid);
	attach_events_of(survey, 0);
	survey->has_all_events = true;
}

/* Gives the sleeping threads of @process their events, unless they have them. */
void attach_events(struct survey *survey, struct why_process *process)
{
	if (process->has_events || survey->has_all_events)
		return;
	if (++survey->nr_readings > SINGLE_READINGS_MAX)
		survey_whole_machine(survey);
	else
		attach_events_of(survey, process->pid);
	process->has_events = true;
}

/* Returns the kernel functions in which the thread sleeps, as kernel_functions_of() does. */
const char *kernel_stack(struct survey *survey, const struct why_thread *thread)
{
	return fact_pointer(survey->snapshot, FACT_KERNEL_STACK, .pid = thread->process->pid,
			    .tid = thread->tid) ?: "";
}

/* Returns a table from strings to lists of pointers into the snapshot. */
GHashTable *create_list_index(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				     (GDestroyNotify)g_ptr_array_unref);
}

/* Appends @element to the list that @key has, and frees @key. */
void add_to_index(GHashTable *index, char *key, const void *element)
{
	GPtrArray *list = g_hash_table_lookup(index, key);

	if (list) {
		g_free(key);
	} else {
		list = g_ptr_array_new();
		g_hash_table_insert(index, key, list);
	}
	g_ptr_array_add(list, (void *)element);
}

/* Returns the list that @key has, which may be empty, and frees @key. */
const GPtrArray *list_in_index(GHashTable *index, char *key)
{
	static const GPtrArray none;
	const GPtrArray *list = g_hash_table_lookup(index, key);

	g_free(key);
	return list ?: &none;
}
