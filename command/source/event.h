/* SPDX-License-Identifier: GPL-2.0 */
/* An event is one line of format=json, parsed. Its strings have the escapes of lines. */
#ifndef EVENT_H
#define EVENT_H

#include "base/json.h"
#include "names/stack.h"

enum event_type {
	EVENT_CALL,
	EVENT_SIGNAL,
	EVENT_EXIT,
	EVENT_PAUSED,
	EVENT_LOST,
	EVENT_DEADLOCK,
	EVENT_HEADER,
	EVENT_END,
	EVENT_OTHER,
};

enum call_state {
	CALL_DONE,
	CALL_RUNNING,
	CALL_NORETURN,
	CALL_ENTRY_UNSEEN,
};

struct thread {
	pid_t pid;
	pid_t tid;
	const char *comm;
};

struct event {
	yajl_val json;		/* it may lack the callers */
	enum event_type type;
	enum call_state state;
	struct thread thread;
	__u64 start;
	__u64 duration;		/* 0 if it is not known */
	const char *name;	/* "" unless it is a call */
	const char *error;	/* NULL unless the call failed */
	struct stack *stack;	/* NULL if it has none; see stack_of() for how long it lasts */
	const char *added_note;
	const pid_t *ancestors;	/* of its process, to be added to a recording; they end in 0 */
	bool is_bare;		/* from a file with no header, which any release may have written */
};

bool event_read(struct json_reader *reader, struct event *event, char *line, size_t len);
struct event *event_keep(const struct event *event);
const char *event_note(const struct event *event, const char *prefix);
const char *event_op(const struct event *event, int *len);
bool event_waker(const struct event *event, struct thread *waker, __u64 *woken_at);
struct thread thread_in(yajl_val object);
__u64 event_register(const struct event *event, unsigned int index);

/* Whether the call was under way when tracing began. Its @start is then when it was last seen. */
static inline bool event_began_earlier(const struct event *event)
{
	return !event->duration && json_time(event->json, "waited_ns");
}

/* A call's duration or, if it began earlier, the part of that since tracing began. */
static inline __u64 event_time_seen(const struct event *event)
{
	return event->duration ?: json_time(event->json, "waited_ns");
}

/* When the time that event_time_seen() gives began. */
static inline __u64 event_seen_from(const struct event *event)
{
	return event->start - (event->duration ? 0 : MIN(event_time_seen(event), event->start));
}

static inline const char *event_arg(const struct event *event, const char *name)
{
	return json_text(json_at(event->json, "args"), name);
}

#endif
