// SPDX-License-Identifier: GPL-2.0
#include "event.h"

static const char *const types[] = {
	[EVENT_CALL] = "call", [EVENT_SIGNAL] = "signal", [EVENT_EXIT] = "exit",
	[EVENT_PAUSED] = "paused", [EVENT_LOST] = "lost", [EVENT_DEADLOCK] = "deadlock",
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

/*
 * Callers are most of a line, and they repeat. The module writes them last, so the line is
 * cut there, and only the first line that has these callers pays for parsing them.
 *
 * @line is changed. Returns false if it is no JSON object.
 */
bool event_parse(struct event *event, char *line)
{
	char *callers = strstr(line, ",\"frames\":[");
	yajl_val json;

	if (callers) {
		callers[0] = '}';
		callers[1] = '\0';
	}
	json = yajl_tree_parse(line, NULL, 0);
	if (!YAJL_IS_OBJECT(json)) {
		yajl_tree_free(json);
		return false;
	}
	*event = (struct event){
		.json = json,
		.type = index_of(json_text(json, "type"), types, ARRAY_SIZE(types)),
		.state = index_of(json_text(json, "state"), states, ARRAY_SIZE(states)),
		.thread = thread_in(json),
		.start = json_number(json, "ts_ns"),
		.duration = json_number(json, "dur_ns"),
		.name = json_text(json, "name") ?: "",
		.error = json_text(json, "error"),
	};
	if (callers) {
		callers[0] = '{';
		callers[1] = '"';
		event->stack = stack_of(callers, event->thread.pid, event->type == EVENT_CALL);
	}
	return true;
}

void event_release(struct event *event)
{
	yajl_tree_free(event->json);
	free(event->added_note);
}

/* The register of a call's argument; 0 if it is not known. */
__u64 event_register(const struct event *event, unsigned int index)
{
	return strtoull(json_text_element(json_at(event->json, "raw"), index) ?: "0", NULL, 16);
}
