// SPDX-License-Identifier: GPL-2.0
/* Writes the findings as JSON: an object for each thread, and one for each deadlock. */
#include "findings.h"
#include "formats/format.h"

static void put_id_keys(const struct thread *id)
{
	json_put_number("pid", id->pid);
	json_put_number("tid", id->tid);
	json_put_text("comm", id->comm);
}

static void put_id(const struct thread *id)
{
	json_begin_object(NULL);
	put_id_keys(id);
	json_end_object();
}

/* If @wait is NULL, the list is empty. */
static void put_others(const struct why_wait *wait)
{
	json_begin_array("for");
	for (size_t i = 0; wait && i < wait->others->len; i++)
		put_id(id_of(other_at(wait, i)));
	if (wait && wait->absent.tid)
		put_id(&wait->absent);
	json_end_array();
}

static void put_polled(const GArray *fds)
{
	const struct polled *polled;

	json_begin_array("fds");
	for_each_element(polled, fds) {
		json_begin_object(NULL);
		json_put_text("fd", polled->fd);
		put_others(polled->ends);
		json_end_object();
	}
	json_end_array();
}

static void put_slept_in(const struct why_wait *wait)
{
	g_auto(GStrv) functions = g_strsplit(wait->slept_in ?: "", " ", 0);

	json_begin_array("slept_in");
	for (char **function = functions; *function; function++)
		json_put_text(NULL, *function);
	json_end_array();
}

static void put_thread(const struct why_thread *thread, const struct entry *entry)
{
	g_autofree char *command = entry->command ? escaped(entry->command, IN_FUNCTION) : NULL;
	const struct why_wait *wait = thread->wait;

	json_begin_line(out);
	json_put_text("type", "wait");
	put_id_keys(&thread->id);
	json_put_text("command", command);
	if (call_of(thread)) {
		json_begin_object("call");
		put_event_keys(thread->event);
		json_end_object();
	} else {
		json_put_text("call", NULL);
	}
	json_put_text("on", state_name_of(wait->kind));
	json_put_text("what", wait->what);
	put_others(wait);
	json_put_bool("likely", wait->is_likely);
	json_put_bool("idle", wait->is_idle);
	json_put_text("remark", wait->remark);
	if (wait->polled)
		put_polled(wait->polled);
	put_frames_json(entry->callers);
	put_slept_in(wait);
	json_end_line();
}

static void put_tasks(const struct entry *entry)
{
	const struct why_tasks *tasks = entry->tasks;
	const struct why_wait *wait = tasks->wait;
	const __u64 *object;
	const char *name;

	json_begin_line(out);
	json_put_text("type", "tasks");
	json_put_number("pid", entry->thread->id.pid);
	json_put_text("comm", entry->thread->id.comm);
	json_put_text("language", language_keys[entry->thread->process->language]);
	json_put_number("count", (long long)tasks->count);
	json_begin_array("names");
	for_each_pointer(name, tasks->names)
		json_put_text(NULL, name);
	json_end_array();
	json_put_text("state", wait->remark);
	json_put_text("on", state_name_of(wait->kind));
	json_put_text("what", wait->what);
	json_begin_array("objects");
	for_each_element(object, tasks->objects)
		json_put_hex(NULL, *object);
	json_end_array();
	put_others(wait);
	json_put_bool("likely", wait->is_likely);
	json_put_bool("idle", wait->is_idle);
	if (wait->polled)
		put_polled(wait->polled);
	json_put_if_true("more", tasks->has_more_objects || tasks->nr_unlisted);
	put_frames_json(entry->callers);
	json_end_line();
}

/* @written is the set of threads that have their objects. */
static void put_entry(const struct entry *entry, GHashTable *written)
{
	GSList *alike = g_slist_reverse(g_slist_copy(entry->alike));

	if (entry->tasks)
		put_tasks(entry);
	else if (!entry->is_repeat && g_hash_table_add(written, entry->thread))
		put_thread(entry->thread, entry);
	for (const GSList *each = alike; each; each = each->next)
		if (g_hash_table_add(written, each->data))
			put_thread(each->data, entry);
	g_slist_free(alike);
}

static void put_link(const struct thread *id, const char *lock)
{
	json_begin_object(NULL);
	put_id_keys(id);
	json_put_text("lock", lock);
	json_end_object();
}

/* Its cycle is all who wait for a lock, in no order. Goroutines have their process's id. */
static void put_ownerless_deadlock(const struct why_process *process)
{
	const struct why_thread *thread;
	const struct why_tasks *tasks;

	json_begin_line(out);
	json_put_text("type", "deadlock");
	json_put_bool("likely", true);
	json_put_bool("ownerless", true);
	json_begin_array("cycle");
	for_each_pointer(thread, process->threads)
		if (thread->wait->is_ownerless)
			put_link(&thread->id, thread->wait->lock);
	for_each_pointer(tasks, process->tasks)
		if (tasks->wait->is_ownerless)
			put_link(&main_thread(process)->id, tasks->wait->what);
	json_end_array();
	json_end_line();
}

static void put_cycle(const struct cycle *cycle)
{
	const struct why_thread *thread;

	json_begin_line(out);
	json_put_text("type", "deadlock");
	json_put_bool("likely", cycle->is_likely);
	json_begin_array("cycle");
	for_each_pointer(thread, cycle->threads)
		put_link(&thread->id, thread->wait->lock);
	json_end_array();
	json_end_line();
}

void put_findings_json(const struct findings *findings)
{
	GHashTable *written = g_hash_table_new(NULL, NULL);
	const struct why_process *process;
	const struct entry *entry;
	const struct cycle *cycle;

	for_each_element(entry, findings->entries)
		put_entry(entry, written);
	g_hash_table_unref(written);
	if (findings->is_all_clear)
		fputs(ALL_CLEAR, stderr);
	for_each_element(cycle, findings->cycles)
		put_cycle(cycle);
	for_each_pointer(process, findings->examined) {
		if (process->seems_deadlocked)
			put_ownerless_deadlock(process);
		if (process->lack)
			warn("process %d: %s", process->pid, process->lack);
	}
}
