// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <time.h>

#include "format.h"
#include "options.h"

static void put_ms(FILE *file, __u64 ns, int width)
{
	fprintf(file, "%*llu.%03llu", width - 4, ns / NSEC_PER_MSEC, ns / NSEC_PER_USEC % 1000);
}

/* Lines come in the order in which their calls ended, so the distance can be negative. */
static void put_time_since_last_line(FILE *file, __u64 start)
{
	static __u64 last;

	fprintf(file, "%10.3f", last ? (double)(long long)(start - last) / NSEC_PER_MSEC : 0);
	last = start;
}

static void put_head(FILE *file, const struct event *event)
{
	long long wall_us = json_number(event->json, "wall_us");
	time_t seconds = wall_us / 1000000;
	bool is_unseen = event->type == EVENT_CALL && event->state != CALL_NORETURN &&
			 YAJL_IS_NULL(json_at(event->json, "dur_ns"));
	char date[32];
	struct tm utc;

	if (options.shows_relative_times)
		put_time_since_last_line(file, event->start);
	else if (display.is_wall_time && gmtime_r(&seconds, &utc) &&
		 strftime(date, sizeof(date), "%FT%T", &utc))
		fprintf(file, "%s.%06lldZ", date, wall_us % 1000000);
	else
		put_ms(file, event->start, 10);
	if (is_unseen) {
		fputs(" (        ?): ", file);
	} else {
		fputs(" (", file);
		put_ms(file, event->duration, 6);
		fputs(" ms): ", file);
	}
	fprintf(file, "%s/%d ", event->thread.comm, event->thread.tid);
}

static bool is_hidden_zero(const char *name, const char *value)
{
	const char *digits = after(value, "0x") ?: value;

	if (display.shows_zeros || !fnmatch("*fd", name, 0) || after(name, "fd") ||
	    is(name, "fildes") || is(name, "mqdes"))
		return false;
	return is(value, "NULL") || (*digits && !digits[strspn(digits, "0")]);
}

/* NAME(ARG: VALUE, ...) */
void put_call_text(FILE *file, const struct event *event)
{
	yajl_val args = json_at(event->json, "args");
	const char *comma = "";

	fprintf(file, "%s(", event->name);
	for (size_t i = 0; YAJL_IS_OBJECT(args) && i < args->u.object.len; i++) {
		const char *value = YAJL_GET_STRING(args->u.object.values[i]) ?: "?";

		if (is_hidden_zero(args->u.object.keys[i], value))
			continue;
		fprintf(file, "%s%s: ", comma, args->u.object.keys[i]);
		put_value_text(file, value);
		comma = ", ";
	}
	fputc(')', file);
}

/* Notes about callers that were taken only for symbols= go, and the callers are written anew. */
static bool is_replaced(const struct event *event, const char *note)
{
	if (!event->stack)
		return false;
	return after(note, "at ") ||
	       (!display.depth && (after(note, "likely callers") ||
				   strstr(note, " is too large for the symbol cache")));
}

static void put_notes(const struct event *event, FILE *file,
		      void (*put)(FILE *file, const char *note))
{
	yajl_val notes = json_at(event->json, "notes");

	for (size_t i = 0; i < json_length(notes); i++)
		if (json_text_element(notes, i) && !is_replaced(event, json_text_element(notes, i)))
			put(file, json_text_element(notes, i));
	if (event->added_note)
		put(file, event->added_note);
	if (event->stack && display.depth) {
		struct stack *stack = event->stack;

		if (!stack->note) {
			char *callers = callers_text(stack);

			stack->note = reconcat(callers, "at ", callers, NULL);
		}
		put(file, stack->note);
	}
}

static void put_note_text(FILE *file, const char *note)
{
	fprintf(file, " [%s]", note);
}

static void put_note_json(FILE *unused, const char *note)
{
	json_put_text(NULL, note);
}

static void put_exit(FILE *file, yajl_val json)
{
	if (!json_text(json, "signal")) {
		fprintf(file, "+++ exited with %lld +++", json_number(json, "status"));
		return;
	}
	fputs("+++ killed by ", file);
	put_value_text(file, json_text(json, "signal"));
	fputs(json_is_true(json, "core") ? " +++ [core dumped]" : " +++", file);
}

static void put_deadlock(FILE *file, yajl_val json)
{
	yajl_val cycle = json_at(json, "cycle");
	struct thread first = thread_in(json_element(cycle, 0));

	fputs(json_is_true(json, "likely") ? "DEADLOCK (likely): " : "DEADLOCK: ", file);
	for (size_t i = 0; i < json_length(cycle); i++) {
		struct thread thread = thread_in(json_element(cycle, i));

		fprintf(file, "%s/%d -> %s -> ", thread.comm, thread.tid,
			json_text(json_element(cycle, i), "lock") ?: "?");
	}
	fprintf(file, "%s/%d", first.comm, first.tid);
}

static void put_loss(FILE *file, yajl_val json)
{
	if (json_text(json, "what"))
		fprintf(file, "# %lld %s", json_number(json, "count"), json_text(json, "what"));
	else
		fprintf(file, "CPU:%lld [LOST %lld EVENTS]", json_number(json, "cpu"),
			json_number(json, "count"));
}

void put_event_text(FILE *file, const struct event *event)
{
	yajl_val json = event->json;

	if (event->type <= EVENT_PAUSED)
		put_head(file, event);
	switch (event->type) {
	case EVENT_CALL:
		put_call_text(file, event);
		fputs(event->state == CALL_RUNNING ? " ..." : " = ", file);
		if (event->state != CALL_RUNNING)
			put_value_text(file, json_text(json, "result") ?: "?");
		break;
	case EVENT_SIGNAL:
		fputs("--- ", file);
		put_value_text(file, json_text(json, "signal") ?: "?");
		fputc(' ', file);
		put_value_text(file, json_text(json, "info") ?: "?");
		fputs(" ---", file);
		break;
	case EVENT_EXIT:
		put_exit(file, json);
		break;
	case EVENT_PAUSED:
		fprintf(file, "--- %s ---", json_text(json, "reason") ?: "?");
		break;
	case EVENT_LOST:
		put_loss(file, json);
		break;
	case EVENT_DEADLOCK:
		put_deadlock(file, json);
		break;
	default:
		return;
	}
	put_notes(event, file, put_note_text);
	fputc('\n', file);
}

void put_notes_json(const struct event *event)
{
	json_begin_array("notes");
	put_notes(event, NULL, put_note_json);
	json_end_array();
}

/* Into an object that is open. */
void put_event_keys(const struct event *event)
{
	yajl_val json = event->json;

	for (size_t i = 0; i < json->u.object.len; i++) {
		const char *key = json->u.object.keys[i];

		if (is(key, "notes"))
			put_notes_json(event);
		else if (!after(key, "frames"))
			json_put_value(key, json->u.object.values[i]);
	}
	/* What an old release left to be guessed must be guessed from a recording of it too. */
	if (event->is_bare && display.is_recording && event->type == EVENT_CALL &&
	    !json_at(json, "bare"))
		json_put_bool("bare", true);
	if (event->ancestors) {
		json_begin_array("ancestors");
		for (const pid_t *pid = event->ancestors; *pid; pid++)
			json_put_number(NULL, *pid);
		json_end_array();
	}
	if (event->stack && display.depth)
		put_frames_json(event->stack);
}

void put_event_json(struct event *event)
{
	json_begin_line(out);
	put_event_keys(event);
	json_end_line();
}
