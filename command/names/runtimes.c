// SPDX-License-Identifier: GPL-2.0
/* Which processes have a runtime, and attaching the reader to them. */
#include "base/signals.h"
#include "languages.h"
#include "system/system.h"

#define PROCESSES_MAX		4096
/* A runtime may not have started yet, so a process is tried again, less and less often. */
#define FIRST_RETRY_NS		NSEC_PER_MSEC
#define LAST_RETRY_NS		NSEC_PER_SEC
#define ATTACH_SECONDS		5
#define ANSWER_SECONDS		30
/* Each failure may have cost a whole time-out. */
#define FAILURES_MAX		8

static GHashTable *processes;
static unsigned int nr_failures;

static enum sysbeauty_language language_of_frame(const struct frame *frame)
{
	const char *file = frame->path ? basename(frame->path) : NULL;

	if (frame->language)
		return frame->language;
	if (is(file, "libjvm.so"))
		return SYSBEAUTY_JAVA;
	if (is_eval_loop(frame) || after(file, "python") || after(file, "libpython"))
		return SYSBEAUTY_PYTHON;
	return after(frame_name(frame), "runtime.") ? SYSBEAUTY_GO : SYSBEAUTY_NATIVE;
}

/* Returns the language whose runtime @stack seems to pass through. @stack may be NULL. */
enum sysbeauty_language language_of(struct stack *stack)
{
	const struct frame *frame;

	if (!stack)
		return SYSBEAUTY_NATIVE;
	if (!stack->has_language)
		for_each_element(frame, best_frames(stack))
			stack->language = stack->language ?: language_of_frame(frame);
	stack->has_language = true;
	return stack->language;
}

static void destroy_process(void *process)
{
	g_free(((struct runtime_process *)process)->version);
	g_free(process);
}

static struct runtime_process *process_with(pid_t pid)
{
	struct runtime_process *process;

	processes = processes ?: g_hash_table_new_full(NULL, NULL, NULL, destroy_process);
	process = g_hash_table_lookup(processes, GINT_TO_POINTER(pid));
	if (process)
		return process;
	if (g_hash_table_size(processes) >= PROCESSES_MAX)
		g_hash_table_remove_all(processes);
	process = g_new0(struct runtime_process, 1);
	process->pid = pid;
	g_hash_table_insert(processes, GINT_TO_POINTER(pid), process);
	return process;
}

static struct json_object *ask_or_give_up(struct runtime_process *process, const char *question,
					  const int *fds)
{
	struct json_object *answer = ask_reader(process->pid, question, fds,
						fds ? ATTACH_SECONDS : ANSWER_SECONDS);

	if (answer || is_in_a_hurry())
		return answer;
	process->has_failed = true;
	process->is_known = false;
	nr_failures++;
	warn("process %d%s gets only native frames: its memory could not be read in time",
	     process->pid, nr_failures == FAILURES_MAX ? ", like all further ones," : "");
	return NULL;
}

static void give_table_to_module(pid_t pid, const char *text)
{
	g_autofree guchar *bytes = NULL;
	struct sysbeauty_interpreter table;
	size_t size;

	bytes = g_base64_decode(text, &size);
	if (size != sizeof(table))
		return;
	memcpy(&table, bytes, size);
	table.pid = pid;
	if (!add_interpreter(&table) && errno != ESRCH)
		warn("process %d gets only native frames: %m", pid);
}

static void warn_of_version(const char *version)
{
	static GHashTable *warned;

	warned = warned ?: g_hash_table_new(g_str_hash, g_str_equal);
	if (g_hash_table_size(warned) < FAILURES_MAX && !g_hash_table_contains(warned, version)) {
		g_hash_table_add(warned, g_strdup(version));
		warn("this version of sysbeauty cannot read %s, which gets only native frames",
		     version);
	}
}

static void attach_to(struct runtime_process *process, bool is_thorough)
{
	struct json_object *answer;
	int fds[2];

	process->is_known = false;
	if (process->has_failed || nr_failures >= FAILURES_MAX || !open_memory(process->pid, fds))
		return;
	answer = ask_or_give_up(process, is_thorough ? "{\"ask\":\"attach\",\"thorough\":true}" :
						       "{\"ask\":\"attach\"}", fds);
	close(fds[0]);
	close(fds[1]);
	g_free(process->version);
	process->version = text_in_answer(json_at(answer, "version"));
	process->language = json_amount(answer, "language") % NR_LANGUAGES;
	process->is_known = process->language && json_is_true(answer, "known");
	if (process->is_known && json_text(answer, "table"))
		give_table_to_module(process->pid, json_text(answer, "table"));
	else if (!process->is_known && process->version)
		warn_of_version(process->version);
	json_object_put(answer);
}

/*
 * Looks for a runtime in the process now. Unless @is_thorough, it skips Go, which takes a search.
 * The result lasts until the next call of a function here.
 */
const struct runtime_process *recognise_runtime(pid_t pid, bool is_thorough)
{
	struct runtime_process *process = process_with(pid);

	attach_to(process, is_thorough);
	process->tried_at = now_ns();
	process->retry_after = CLAMP(2 * process->retry_after, FIRST_RETRY_NS, LAST_RETRY_NS);
	return process;
}

/* Returns NULL unless the process has been found to have a runtime that can be read. */
const struct runtime_process *known_runtime(pid_t pid)
{
	const struct runtime_process *process =
		processes ? g_hash_table_lookup(processes, GINT_TO_POINTER(pid)) : NULL;

	return process && process->is_known ? process : NULL;
}

/*
 * Call it for an event whose callers pass through a runtime but have none of its own frames. It
 * looks at the process if that is due. Returns what known_runtime() does.
 */
const struct runtime_process *notice_runtime(const struct event *event)
{
	pid_t pid = local_id(event->thread.pid);
	const struct runtime_process *process = pid ? process_with(pid) : NULL;

	/* Even a process that is known may have run another program since. */
	if (process && end_of(event) > process->tried_at + process->retry_after)
		recognise_runtime(pid, false);
	return known_runtime(pid);
}

/* Returns the reader's answer about a process that has a known runtime, or NULL. */
struct json_object *ask_about_runtime(pid_t pid, const char *question)
{
	struct runtime_process *process = (struct runtime_process *)known_runtime(pid);
	struct json_object *answer = process ? ask_or_give_up(process, question, NULL) : NULL;

	if (!json_is_true(answer, "detached"))
		return answer;
	/* The reader has been replaced, or the process has ended or run another program. */
	json_object_put(answer);
	attach_to(process, process->language == SYSBEAUTY_GO);
	return process->is_known ? ask_or_give_up(process, question, NULL) : NULL;
}
