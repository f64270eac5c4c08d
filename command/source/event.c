// SPDX-License-Identifier: GPL-2.0
#include "event.h"

#define CALLERS_KEY	",\"frames\":["

static const char *const types[] = {
	[EVENT_CALL] = "call", [EVENT_SIGNAL] = "signal", [EVENT_EXIT] = "exit",
	[EVENT_PAUSED] = "paused", [EVENT_LOST] = "lost", [EVENT_DEADLOCK] = "deadlock",
	[EVENT_HEADER] = "header", [EVENT_END] = "end",
};

static const char *const states[] = {
	[CALL_DONE] = "done", [CALL_RUNNING] = "running", [CALL_NORETURN] = "noreturn",
	[CALL_ENTRY_UNSEEN] = "entry_unseen",
};

static size_t index_of(const char *word, const char *const *words, size_t count)
{
	size_t i = 0;

	while (i < count && !is(word, words[i]))
		i++;
	return i;
}

struct thread thread_in(yajl_val object)
{
	return (struct thread){
		.pid = (pid_t)json_number(object, "pid"),
		.tid = (pid_t)json_number(object, "tid"),
		.comm = json_text(object, "comm") ?: "?",
	};
}

/* What follows @prefix in the first note that begins so, or NULL. */
const char *event_note(const struct event *event, const char *prefix)
{
	yajl_val notes = json_at(event->json, "notes");

	for (size_t i = 0; i < json_length(notes); i++)
		if (after(json_text_element(notes, i), prefix))
			return after(json_text_element(notes, i), prefix);
	return NULL;
}

static void fill(struct event *event, yajl_val json)
{
	*event = (struct event){
		.json = json,
		.type = index_of(json_text(json, "type"), types, ARRAY_SIZE(types)),
		.state = index_of(json_text(json, "state"), states, ARRAY_SIZE(states)),
		.thread = thread_in(json),
		.start = json_time(json, "ts_ns"),
		.duration = json_time(json, "dur_ns"),
		.name = json_text(json, "name") ?: "",
		.error = json_text(json, "error"),
	};
}

/*
 * Callers are most of a line, and they repeat. The module writes them last, so the line is
 * cut there, and only the first line that has these callers pays for parsing them.
 */
static struct stack *cut_off_callers(char *line, size_t *len)
{
	char *callers = after(line, "{\"type\":\"call\",") ? strstr(line, CALLERS_KEY) : NULL;
	const char *pid = callers ? strstr(line, ",\"pid\":") : NULL;
	struct stack *stack;

	if (!pid)
		return NULL;
	*callers = '{';
	stack = stack_of(callers, (pid_t)strtol(pid + strlen(",\"pid\":"), NULL, 10), true);
	*callers = stack ? '}' : ',';
	if (stack)
		*len = callers + 1 - line;
	return stack;
}

/*
 * Returns whether an event ends in this @line, which is changed. The event lasts until the next
 * call with @reader. See json_read() for what false means.
 */
bool event_read(struct json_reader *reader, struct event *event, char *line, size_t len)
{
	struct stack *stack = reader->depth ? NULL : cut_off_callers(line, &len);
	yajl_val json = json_read(reader, line, len);

	if (!json)
		return false;
	fill(event, json);
	if (!stack && json_at(json, "frames"))
		stack = stack_in(json, event->thread.pid, event->type == EVENT_CALL);
	else if (!stack && event_note(event, "at "))
		stack = stack_in_note(event_note(event, "at "));
	event->stack = stack;
	return true;
}

/* A copy that lasts. */
struct event *event_keep(const struct event *event)
{
	struct event *copy = xmalloc(sizeof(*copy));

	fill(copy, json_copy(event->json));
	copy->stack = event->stack ? stack_keep(event->stack) : NULL;
	return copy;
}

/* The register of a call's argument; 0 if it is not known. */
__u64 event_register(const struct event *event, unsigned int index)
{
	return strtoull(json_text_element(json_at(event->json, "raw"), index) ?: "0", NULL, 16);
}

/* Release 0.1 has only the note. The name lasts until the next call. */
bool event_waker(const struct event *event, struct thread *waker, __u64 *woken_at)
{
	yajl_val json = json_at(event->json, "waker");
	const char *note = json ? NULL : event_note(event, "woken by ");
	const char *slash = note ? strrchr(note, '/') : NULL;
	static char comm[80];

	*woken_at = json_time(event->json, "woken_ns") ?: event->start + event->duration;
	*waker = thread_in(json);
	if (slash) {
		snprintf(comm, sizeof(comm), "%.*s", (int)(slash - note), note);
		*waker = (struct thread){ event->thread.pid, (pid_t)strtol(slash + 1, NULL, 10),
					  comm };
	}
	return waker->tid;
}

/* The operation of a futex or ioctl call, as long as *@len says; or NULL. */
const char *event_op(const struct event *event, int *len)
{
	const char *op = is(event->name, "ioctl") ? event_arg(event, "cmd") :
			 is(event->name, "futex") || is(event->name, "futex_time64") ?
			 event_arg(event, "op") : NULL;

	if (!op || *op < 'A' || *op > 'Z')
		return NULL;
	*len = (int)strcspn(op, "|( ");
	return op;
}
