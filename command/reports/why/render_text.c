// SPDX-License-Identifier: GPL-2.0
/* Writes the findings as an indented tree, followed by a line for each deadlock. */
#include "findings.h"
#include "formats/format.h"
#include "model/kinds.h"

/* Past this depth a chain goes on without more indentation, so that its text grows linearly. */
#define INDENT_MAX	20
#define OTHERS_NAMED	3
#define CALLERS_SHOWN	8
#define CYCLES_SHOWN	10
#define COMMAND_SHOWN	80

static int indent_at(unsigned int depth)
{
	return 2 * (int)MIN(depth, INDENT_MAX);
}

static void put_id(const struct thread *id)
{
	fprintf(out, "%s/%d", id->comm, id->tid);
}

static void put_other_ends(const struct why_wait *ends)
{
	size_t count = ends->others->len;

	if (!count && ends->remark)
		fprintf(out, ": %s", ends->remark);
	if (count)
		fputs(ends->is_likely ? ", likely yet to be accepted by " :
					", with the other end in ", out);
	for (size_t i = 0; i < MIN(count, OTHERS_NAMED); i++) {
		fputs(i ? ", " : "", out);
		put_id(id_of(other_at(ends, i)));
	}
	if (count > OTHERS_NAMED)
		fprintf(out, " and %zu more", count - OTHERS_NAMED);
}

static void put_polled(const GArray *fds, const char *verb, int indent)
{
	const struct polled *polled;

	for_each_element(polled, fds) {
		fprintf(out, "%*s%s %s", indent, "", verb, polled->fd);
		if (polled->ends)
			put_other_ends(polled->ends);
		fputc('\n', out);
	}
}

/* Writes how the entry relates to the one above it, and the name of its thread. */
static void put_head(const struct entry *entry)
{
	const struct why_thread *thread = entry->thread, *leader = main_thread(thread->process);

	if (entry->depth)
		fprintf(out, "%*s└ %s%s ", indent_at(entry->depth - 1), "",
			entry->from && entry->from->is_likely ? "likely " : "", entry->lead);
	if (entry->is_for_its_process && thread != leader) {
		put_id(&leader->id);
		fputs(", with ", out);
	}
	if (entry->alike)
		fprintf(out, "%u threads like ", g_slist_length(entry->alike) + 1);
	fputs(paint(BOLD), out);
	put_id(&thread->id);
	fputs(paint(PLAIN), out);
}

static size_t count_arguments(const struct call *call)
{
	const char *string;
	size_t count = 0;

	for_each_string(string, call->arguments)
		count++;
	return count / 2;
}

/* Writes the first argument, strings and a command; or all arguments if there are at most two. */
static void put_brief_call(const struct call *call)
{
	size_t count = count_arguments(call), shown = 0;
	struct strings rest = call->arguments;

	fprintf(out, "%s(", call_name(call));
	for (size_t i = 0; i < count; i++) {
		const char *name = next_string(&rest);
		const char *value = full_text(next_string(&rest)) ?: "?";

		if (!i || count <= 2 || *value == '"' || is(name, "cmd"))
			fprintf(out, "%s%s: %s", shown++ ? ", " : "", name,
				*value == '[' ? "[...]" : value);
	}
	fputs(shown < count ? ", ...)" : ")", out);
}

/* Returns how many callers there are up to main(), or to the end. */
static size_t count_up_to_main(const struct frame *frames, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (is(frame_name(&frames[i]), "main") ||
		    after(frame_name(&frames[i]), "__libc_start_main"))
			return i + 1;
	return count;
}

/* With @is_tight, only the outermost of a run of a library's functions is worth its room. */
static bool is_left_out(const struct frame *frame, bool is_last, bool is_first, bool is_tight)
{
	if (!is_runtime_frame(frame) || frame->is_signal || (is_first && is_last))
		return false;
	return !frame_name(frame) || frame->is_inlined ||
	       (is_tight && !is_last && is_runtime_frame(frame + 1) && frame_name(frame + 1) &&
		!frame[1].is_inlined);
}

/* Adds the callers up to main(), without the nameless and the inlined functions of libraries. */
static void add_brief_callers(GString *text, const struct stack *stack)
{
	const struct frame *frames;
	size_t all = shown_frames(stack, &frames), count = count_up_to_main(frames, all);
	size_t nr_wanted = 0, shown = 0, i;
	bool is_tight;

	for (i = 0; i < count; i++)
		nr_wanted += !is_left_out(&frames[i], i + 1 == count, !nr_wanted, false);
	is_tight = nr_wanted > CALLERS_SHOWN && has_own_callers(stack);
	for (i = 0; i < count && shown < CALLERS_SHOWN; i++)
		if (!is_left_out(&frames[i], i + 1 == count, !shown, is_tight))
			add_frame_text(g_string_append(text, shown++ ? " < " : ""), &frames[i]);
	if (i < count)
		g_string_append(text, " < ...");
	else if (count == all && stack_stops_short(stack, display.depth))
		g_string_append(text, " < ?");
}

/*
 * Adds a language's frames. Of each run of them in its standard library, only the outermost is
 * shown, which is the function that the program has called.
 */
static void add_brief_own_callers(GString *text, const struct stack *stack)
{
	const struct frame *frames;
	size_t count = shown_frames(stack, &frames), shown = 0, end = 0, i;
	bool is_outside = false;

	for (i = 0; i < count; i++)
		end = frames[i].language && !is_runtime_frame(&frames[i]) ? i + 1 : end;
	for (i = 0; i < (end ?: count) && shown < CALLERS_SHOWN; i++) {
		const struct frame *next = &frames[i + 1];

		while (next < frames + end && !next->language)
			next++;
		if (is_scaffolding(&frames[i], &is_outside) ||
		    (after(frames[i].function, "runtime.") && !end && i + 1 < count) ||
		    (is_runtime_frame(&frames[i]) &&
		     (!frames[i].language || (end && is_runtime_frame(next)))))
			continue;
		add_frame_text(g_string_append(text, shown++ ? " < " : ""), &frames[i]);
	}
	if (i < end)
		g_string_append(text, " < ...");
	else if (stack->traits.is_cut)
		g_string_append(text, " < ?");
}

static void put_callers(struct stack *callers, int indent, bool is_brief)
{
	GString *text = g_string_new(is_brief ? "at " : callers_note(callers));

	if (is_brief)
		(callers->has_own_frames ? add_brief_own_callers : add_brief_callers)(text,
										      callers);
	fprintf(out, "%*s%s%s%s\n", indent, "", paint(CYAN), text->str, paint(PLAIN));
	g_string_free(text, true);
}

static void put_slept_in(const struct why_wait *wait)
{
	g_auto(GStrv) functions = g_strsplit(wait->slept_in ?: "", " ", 0);

	for (char **function = functions; *function; function++)
		fprintf(out, "%s%s", function == functions ? " in " : " < ", *function);
}

/* A command line that is only the program's name says nothing new. */
static void put_command(const struct entry *entry, int indent)
{
	g_autofree char *start = g_strndup(entry->command, COMMAND_SHOWN);
	g_autofree char *text = escaped(start ?: "", IN_FUNCTION);

	if (entry->shows_command && strchr(text, ' '))
		fprintf(out, "%*sof %s%s\n", indent, "", text,
			is(start, entry->command) ? "" : "...");
}

/* Writes the rest of the entry's first line, and its other lines. */
static void put_description(const struct entry *entry, bool is_brief)
{
	const struct why_thread *thread = entry->thread;
	const struct call *call = call_of(thread);
	int indent = indent_at(entry->depth) + 2;

	/* The futex on which a runtime has put a thread to sleep says nothing of its lock. */
	if (call && !(is_brief && call->nr_futexes && thread->account)) {
		fputc(' ', out);
		if (is_brief)
			put_brief_call(call);
		else
			put_call_text(out, call);
	}
	if (call && thread->event->duration >= NSEC_PER_SEC)
		fprintf(out, " for %llu s", thread->event->duration / NSEC_PER_SEC);
	put_slept_in(thread->wait);
	if (thread->wait->remark)
		fprintf(out, "; %s%s%s", paint(YELLOW), thread->wait->remark, paint(PLAIN));
	if (thread->expects_timer)
		fputs("; the signal of its own timer can end this", out);
	fputc('\n', out);
	if (entry->callers && display.depth)
		put_callers(entry->callers, indent, is_brief);
	if (thread->wait->polled)
		put_polled(thread->wait->polled, "polls", indent);
	put_command(entry, indent);
}

static void put_cycle(const struct cycle *cycle)
{
	const struct why_thread *thread, *first = cycle->threads->pdata[0];

	fprintf(out, "%sDEADLOCK%s: ", paint(RED), cycle->is_likely ? " (likely)" : "");
	for_each_pointer(thread, cycle->threads) {
		put_id(&thread->id);
		fprintf(out, " -> %s -> ", thread->wait->lock);
	}
	put_id(&first->id);
	fprintf(out, "%s\n", paint(PLAIN));
}

static const char *word_for_tasks(const struct why_process *process)
{
	return process->language == SYSBEAUTY_GO ? "goroutine" : "task";
}

static void put_tasks(const struct entry *entry, bool is_brief)
{
	const struct why_tasks *tasks = entry->tasks;
	const struct why_wait *wait = tasks->wait;
	const char *word = word_for_tasks(entry->thread->process);

	if (tasks->count > 1)
		fprintf(out, "%llu %ss like ", tasks->count, word);
	fprintf(out, "%s%s %s%s of ", paint(BOLD), word,
		tasks->names->len ? (const char *)tasks->names->pdata[0] : "?", paint(PLAIN));
	put_id(&entry->thread->id);
	fprintf(out, "; %s%s%s%s%s\n", paint(YELLOW), wait->remark ?: "waiting",
		wait->what ? ", on " : "", wait->what ?: "", paint(PLAIN));
	if (entry->callers && display.depth)
		put_callers(entry->callers, 2, is_brief);
	if (wait->polled)
		put_polled(wait->polled, "on", 2);
	if (tasks->nr_unlisted)
		fprintf(out, "  and on %s%zu more\n", tasks->has_more_objects ? "over " : "",
			tasks->nr_unlisted);
	put_command(entry, 2);
}

static void put_entry(const struct entry *entry, bool is_brief)
{
	if (entry->tasks) {
		put_tasks(entry, is_brief);
		return;
	}
	put_head(entry);
	if (entry->is_repeat)
		fputs(", shown above\n", out);
	else
		put_description(entry, is_brief);
}

/* Writes one line for the folded entries that are idle, or for those that are not. */
static void put_folded(const struct findings *findings, bool is_idle)
{
	const char *word = NULL;
	const struct entry *entry;
	__u64 nr_threads = 0, nr_tasks = 0;

	for_each_element(entry, findings->entries) {
		if (!entry->is_folded || wait_of_entry(entry)->is_idle != is_idle)
			continue;
		word = entry->tasks ? word_for_tasks(entry->thread->process) : word;
		nr_tasks += entry->tasks ? entry->tasks->count : 0;
		nr_threads += entry->tasks ? 0 : !entry->is_repeat + g_slist_length(entry->alike);
	}
	if (!nr_threads && !nr_tasks)
		return;
	fputs(is_idle ? "idle: " : "also waiting: ", out);
	if (nr_tasks)
		fprintf(out, "%llu %s%s%s", nr_tasks, word, nr_tasks > 1 ? "s" : "",
			nr_threads ? " and " : "");
	if (nr_threads)
		fprintf(out, "%llu thread%s", nr_threads, nr_threads > 1 ? "s" : "");
	fputs("; --all lists them\n", out);
}

static void put_verdict(const struct why_process *process)
{
	if (process->lack)
		fprintf(out, "note: %s\n", process->lack);
	if (!process->seems_deadlocked)
		return;
	fprintf(out, "%sDEADLOCK (likely): all of ", paint(RED));
	put_id(&main_thread(process)->id);
	fprintf(out, " that is not idle waits for locks that record no owner%s\n", paint(PLAIN));
}

void put_findings_text(const struct findings *findings, bool is_brief, bool lists_all)
{
	const struct why_process *process;
	const struct entry *entry;
	const struct cycle *cycle;

	for_each_element(entry, findings->entries)
		if (lists_all || !entry->is_folded)
			put_entry(entry, is_brief);
	if (!lists_all) {
		put_folded(findings, false);
		put_folded(findings, true);
	}
	if (findings->is_all_clear)
		fputs(ALL_CLEAR, out);
	for_each_element(cycle, findings->cycles)
		if (lists_all || at_cycle < CYCLES_SHOWN)
			put_cycle(cycle);
	if (!lists_all && findings->cycles->len > CYCLES_SHOWN)
		fprintf(out, "%u more deadlocks; --all lists them\n",
			findings->cycles->len - CYCLES_SHOWN);
	for_each_pointer(process, findings->examined)
		put_verdict(process);
}
