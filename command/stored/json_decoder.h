/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The decoder of JSON Lines: recordings of version 1, and plain format=json output of any release.
 * These have some facts only as display text, or not at all. This is the one place that reads such
 * text, or guesses what an old release did not say, and it yields events like any others.
 */
#ifndef JSON_DECODER_H
#define JSON_DECODER_H

#include "base/json.h"
#include "events/scratch.h"

struct json_decoder {
	unsigned int details;	/* of enum detail */
	bool has_header;	/* so the lines are known to say how long calls slept */
	struct scratch scratch;
	GHashTable *stacks;	/* those met lately, by their JSON */
	struct stack *stack;	/* a reference for the present event, or NULL */
};

enum json_verdict {
	JSON_EVENT,
	JSON_UNKNOWN_TYPE,
	JSON_BAD_CALL,		/* it lacks a name, a state or a time */
	JSON_BAD_TIME,		/* its time or its duration is not a number */
};

/* json_event.c */
void json_decoder_init(struct json_decoder *decoder, unsigned int details);
void json_decoder_release(struct json_decoder *decoder);
const char *harmless_value(struct json_decoder *decoder, struct json_object *value);
enum json_verdict json_decode(struct json_decoder *decoder, struct json_object *json,
			      struct event *event);
struct thread decode_thread(struct json_decoder *decoder, struct json_object *json);
size_t index_in(const char *const *names, size_t count, const char *name);
const char *note_in(struct json_decoder *decoder, struct json_object *json, const char *prefix);

static inline const char *harmless_text(struct json_decoder *decoder, struct json_object *object,
					const char *key)
{
	return harmless_value(decoder, json_at(object, key));
}

/* json_sleeps.c */
void decode_schedule(struct json_decoder *decoder, struct json_object *json, struct event *event);
void decode_gap(struct json_object *json, struct event *event);

/* json_stack.c */
struct stack *stack_in_json(struct json_decoder *decoder, struct json_object *json,
			    const struct event *event);
struct stack *cut_off_callers(struct json_decoder *decoder, char *line, size_t *len);

/* json_facts.c and json_files.c: facts that only the display text has. */
void recover_facts(struct json_decoder *decoder, struct json_object *json, struct event *event);
void recover_waited_on(struct json_decoder *decoder, struct json_object *json, struct call *call);
void recover_files(struct json_decoder *decoder, struct json_object *json, struct call *call);
const char *end_of_string(const char *quote);

/* json_changes.c */
void recover_compared(struct json_decoder *decoder, struct json_object *args, struct call *call);

/* json_marks.c: display text, with the marks that the module would have given it. */
const char *marked_text(struct json_decoder *decoder, struct json_object *json, const char *key);
struct strings marked_arguments(struct json_decoder *decoder, struct json_object *args,
				const struct call *call);
struct strings marked_notes(struct json_decoder *decoder, struct json_object *notes);
struct strings scratch_strings(struct json_decoder *decoder, GString *strings);

#endif
