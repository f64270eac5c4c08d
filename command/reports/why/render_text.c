// SPDX-License-Identifier: GPL-2.0
/* Writes the findings as an indented tree, followed by a line for each deadlock. */
#include "findings.h"
#include "formats/format.h"
#include "model/kinds.h"

/* Past this depth a chain goes on without more indentation, so that its text grows linearly. */
#define INDENT_MAX	20
#define OTHERS_NAMED	3
#define CALLERS_SHOWN	8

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

static void put_polled(const GArray *fds, int indent)
{
	const struct polled *polled;

	for_each_element(polled, fds) {
		fprintf(out, "%*spolls %s", indent, "", polled->fd);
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

/* Adds the callers up to main(), without the nameless and the inlined functions of libraries. */
static void add_brief_callers(GString *text, const struct stack *stack)
{
	const struct frame *frames;
	size_t count = shown_frames(stack, &frames), shown = 0, i;

	for (i = 0; i < count && shown < CALLERS_SHOWN; i++) {
		const char *name = frame_name(&frames[i]);

		if (is_runtime_frame(&frames[i]) && (!name || frames[i].is_inlined) &&
		    (shown || i + 1 < count))
			continue;
		add_frame_text(g_string_append(text, shown++ ? " < " : ""), &frames[i]);
		if (is(name, "main") || after(name, "__libc_start_main"))
			return;
	}
	if (i < count)
		g_string_append(text, " < ...");
	else if (stack_stops_short(stack, display.depth))
		g_string_append(text, " < ?");
}

static void put_callers(struct stack *callers, int indent, bool is_brief)
{
	GString *text = g_string_new(is_brief ? "at " : callers_note(callers));

	if (is_brief)
		add_brief_callers(text, callers);
	fprintf(out, "%*s%s%s%s\n", indent, "", paint(CYAN), text->str, paint(PLAIN));
	g_string_free(text, true);
}

static void put_slept_in(const struct why_wait *wait)
{
	g_auto(GStrv) functions = g_strsplit(wait->slept_in ?: "", " ", 0);

	for (char **function = functions; *function; function++)
		fprintf(out, "%s%s", function == functions ? " in " : " < ", *function);
}

/* Writes the rest of the entry's first line, and its other lines. */
static void put_description(const struct entry *entry, bool is_brief)
{
	const struct why_thread *thread = entry->thread;
	const struct call *call = call_of(thread);
	int indent = indent_at(entry->depth) + 2;

	if (call) {
		fputc(' ', out);
		if (is_brief)
			put_brief_call(call);
		else
			put_call_text(out, call);
	}
	put_slept_in(thread->wait);
	if (thread->wait->remark)
		fprintf(out, "; %s%s%s", paint(YELLOW), thread->wait->remark, paint(PLAIN));
	if (thread->expects_timer)
		fputs("; the signal of its own timer can end this", out);
	fputc('\n', out);
	if (entry->callers && display.depth)
		put_callers(entry->callers, indent, is_brief);
	if (thread->wait->polled)
		put_polled(thread->wait->polled, indent);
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

void put_findings_text(const struct findings *findings, bool is_brief)
{
	const struct entry *entry;
	const struct cycle *cycle;

	for_each_element(entry, findings->entries) {
		put_head(entry);
		if (entry->is_repeat)
			fputs(", shown above\n", out);
		else
			put_description(entry, is_brief);
	}
	if (findings->is_all_clear)
		fputs(ALL_CLEAR, out);
	for_each_element(cycle, findings->cycles)
		put_cycle(cycle);
}
