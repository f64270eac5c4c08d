// SPDX-License-Identifier: GPL-2.0
/* An event as a line of text; docs/lines.md describes them. */
#include <sys/wait.h>
#include <time.h>

#include "format.h"
#include "shared/brief.h"

#define USEC_PER_SEC	1000000

static void put_ms(FILE *file, __u64 ns, int width)
{
	fprintf(file, "%*llu.%03llu", width - 4, ns / NSEC_PER_MSEC, ns / NSEC_PER_USEC % 1000);
}

/*
 * Writes the milliseconds from *@previous to @start, and updates *@previous. The difference can be
 * negative, because lines are ordered by when their calls ended.
 */
static void put_time_since(FILE *file, __u64 *previous, __u64 start)
{
	fprintf(file, "%10.3f",
		*previous ? (double)(long long)(start - *previous) / NSEC_PER_MSEC : 0);
	*previous = start;
}

static void put_wall_time(FILE *file, const struct event *event)
{
	__u64 wall_us = (event->start + event->wall_offset) / NSEC_PER_USEC;
	time_t seconds = (time_t)(wall_us / USEC_PER_SEC);
	char date[32];
	struct tm utc;

	strftime(date, sizeof(date), "%FT%T", gmtime_r(&seconds, &utc));
	fprintf(file, "%s.%06lluZ", date, wall_us % USEC_PER_SEC);
}

/* Writes milliseconds with one decimal. A call can have begun before the run did. */
static void put_time_since_start(FILE *file, __u64 ns, int width)
{
	__u64 tenths = (MAX(ns, display.start) - MIN(ns, display.start)) / (NSEC_PER_MSEC / 10);
	char text[24];

	snprintf(text, sizeof(text), "%s%llu.%llu", ns < display.start ? "-" : "", tenths / 10,
		 tenths % 10);
	fprintf(file, "%*s", width, text);
}

static void put_duration(FILE *file, const struct event *event)
{
	bool is_known = event->type != EVENT_PAUSE &&
			(event->type != EVENT_CALL ||
			 !(event->call.flags & SYSBEAUTY_CALL_ENTRY_UNSEEN));
	char brief[] = "     ? ";

	if (display.is_brief) {
		if (is_known)
			sysbeauty_write_duration(brief + 1, event->duration);
		fputs(brief, file);
	} else if (is_known) {
		fputs(" (", file);
		put_ms(file, event->duration, 6);
		fputs(" ms): ", file);
	} else {
		fputs(" (        ?): ", file);
	}
}

static void put_head(FILE *file, const struct event *event, __u64 *previous_start)
{
	if (previous_start)
		put_time_since(file, previous_start, event->start);
	else if (display.is_wall_time)
		put_wall_time(file, event);
	else if (display.is_brief)
		put_time_since_start(file, event->start, 6);
	else
		put_ms(file, event->start, 10);
	put_duration(file, event);
	fprintf(file, "%s/%d ", event->thread.comm, event->thread.tid);
}

/* Writes NAME(ARGUMENT: VALUE, ...). */
void put_call_text(FILE *file, const struct call *call)
{
	struct sysbeauty_brief_call brief = { .has_faulted = call->result == -EFAULT };
	const char *comma = "";

	fputs_unlocked(call_name(call), file);
	fputc_unlocked('(', file);
	for (struct strings rest = call->arguments; rest.size;) {
		const char *name = next_string(&rest), *value = next_string(&rest);
		enum sysbeauty_form form = SYSBEAUTY_NAMED;

		if (!is_argument_shown(value))
			continue;
		if (display.is_brief) {
			const char *text = line_text(value);

			form = sysbeauty_form_of(&brief, text, strlen(text));
		}
		if (form == SYSBEAUTY_LEFT_OUT)
			continue;
		fputs_unlocked(comma, file);
		if (form == SYSBEAUTY_NAMED) {
			put_text(file, name);
			fputs_unlocked(": ", file);
		}
		put_text(file, value);
		comma = ", ";
	}
	fputc_unlocked(')', file);
}

static void put_note(FILE *file, const char *note)
{
	fputs(" [", file);
	put_text(file, note);
	fputc(']', file);
}

static void put_notes(FILE *file, const struct event *event)
{
	const char *note;

	for_each_string(note, event->notes)
		if (is_note_shown(event, note))
			put_note(file, note);
	if (event->added_note)
		put_note(file, event->added_note);
	if (event->cause.text)
		fprintf(file, " [%s%s]", cause_prefix(&event->cause), event->cause.text);
	if (event->stack && display.depth)
		fprintf(file, " [%s]", callers_note(event->stack));
}

static void put_exit(FILE *file, const struct exit_event *exit)
{
	if (WIFEXITED(exit->status)) {
		fprintf(file, "+++ exited with %d +++", WEXITSTATUS(exit->status));
		return;
	}
	fputs("+++ killed by ", file);
	put_text(file, exit->signal);
	fputs(WCOREDUMP(exit->status) ? " +++ [core dumped]" : " +++", file);
}

static void put_time(FILE *file, const char *label, __u64 ns)
{
	fputs(label, file);
	put_ms(file, ns, 4);
	fputs(" ms", file);
}

static void put_sleep(FILE *file, const struct event *event)
{
	if (event->type == EVENT_SAMPLE) {
		fputs("--- running", file);
	} else {
		put_time(file, "--- asleep ", event->call.asleep);
		put_time(file, ", runnable ", event->call.runnable);
	}
	if (event->call.name) {
		fputs(" in ", file);
		put_call_text(file, &event->call);
	}
	fputs(" ---", file);
}

static void put_gap(FILE *file, const struct event *event)
{
	put_time(file, "--- outside calls: running ", time_on_cpu(event));
	put_time(file, ", runnable ", event->call.runnable);
	if (event->call.asleep)
		put_time(file, ", asleep ", event->call.asleep);
	fputs(is_running(&event->call) ? " ..." : " ---", file);
}

static void put_deadlock(FILE *file, const struct deadlock_event *deadlock)
{
	const struct cycle_link *cycle = deadlock->cycle;

	fputs(deadlock->is_likely ? "DEADLOCK (likely): " : "DEADLOCK: ", file);
	for (size_t i = 0; i < deadlock->length; i++)
		fprintf(file, "%s/%d -> %s -> ", cycle[i].thread.comm, cycle[i].thread.tid,
			cycle[i].lock);
	if (deadlock->length)
		fprintf(file, "%s/%d", cycle->thread.comm, cycle->thread.tid);
}

static void put_loss(FILE *file, const struct event *event)
{
	if (event->loss.what)
		fprintf(file, "# %llu %s", event->loss.count, event->loss.what);
	else
		fprintf(file, "CPU:%d [LOST %llu EVENTS]", MAX(event->cpu, 0), event->loss.count);
}

/* Returns false for a remark that has no line, since it is for why or for explain. */
bool put_remark_text(FILE *file, const char *prefix, const struct event *event)
{
	bool is_caught = event->remark.kind == SYSBEAUTY_REMARK_CAUGHT;

	if (!is_caught && event->remark.kind != SYSBEAUTY_REMARK_INCOMPLETE)
		return false;
	fprintf(file, "%s%s ", prefix, is_caught ? "caught at" : event->remark.text);
	if (display.is_wall_time)
		put_wall_time(file, event);
	else if (display.is_brief)
		put_time_since_start(file, event->start, 0);
	else
		put_ms(file, event->start, 4);
	if (is_caught)
		fprintf(file, ": %s", event->remark.text);
	return true;
}

/*
 * Writes @event as a line. If @previous_start is not NULL, the line shows the time since
 * *@previous_start, which is then updated.
 */
void put_event_text(FILE *file, const struct event *event, __u64 *previous_start)
{
	if (is_of_a_thread(event))
		put_head(file, event, previous_start);
	switch (event->type) {
	case EVENT_CALL:
		put_call_text(file, &event->call);
		fputs(is_running(&event->call) ? " ..." : " = ", file);
		if (!is_running(&event->call))
			put_text(file, event->call.result_text);
		break;
	case EVENT_SIGNAL:
		fputs("--- ", file);
		put_text(file, event->signal.name);
		fputc(' ', file);
		put_text(file, event->signal.info);
		fputs(" ---", file);
		break;
	case EVENT_EXIT:
		put_exit(file, &event->exit);
		break;
	case EVENT_PAUSE:
		fputs("--- ", file);
		put_text(file, event->pause.reason);
		fputs(" ---", file);
		break;
	case EVENT_SLEEP:
	case EVENT_SAMPLE:
		put_sleep(file, event);
		break;
	case EVENT_GAP:
		put_gap(file, event);
		break;
	case EVENT_LOSS:
		put_loss(file, event);
		break;
	case EVENT_DEADLOCK:
		put_deadlock(file, &event->deadlock);
		break;
	case EVENT_REMARK:
		if (!put_remark_text(file, "# ", event))
			return;
		break;
	default:
		return;
	}
	put_notes(file, event);
	fputc('\n', file);
}
