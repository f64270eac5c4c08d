// SPDX-License-Identifier: GPL-2.0
/* A JSON object as an event, from the keys that docs/lines.md lists. */
#include <signal.h>
#include <sys/wait.h>

#include "config/words.h"
#include "json_decoder.h"

void json_decoder_init(struct json_decoder *decoder, unsigned int details)
{
	*decoder = (struct json_decoder){
		.details = details,
		.stacks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						(GDestroyNotify)stack_unref),
	};
	scratch_init(&decoder->scratch);
}

void json_decoder_release(struct json_decoder *decoder)
{
	stack_unref(decoder->stack);
	g_hash_table_unref(decoder->stacks);
	scratch_release(&decoder->scratch);
}

/* Returns the string in a form that is fit for a line, or NULL if @value is not a string. */
const char *harmless_value(struct json_decoder *decoder, struct json_object *value)
{
	const char *text = json_string(value);

	return text ? scratch_harmless(&decoder->scratch, text, json_object_get_string_len(value)) :
		      NULL;
}

/* Returns @count if @name is not among @names. */
size_t index_in(const char *const *names, size_t count, const char *name)
{
	size_t index = 0;

	while (index < count && !(names[index] && is(name, names[index])))
		index++;
	return index;
}

/* Returns what follows @prefix in the first note that begins with it, or NULL. */
const char *note_in(struct json_decoder *decoder, struct json_object *json, const char *prefix)
{
	struct json_object *notes = json_at(json, "notes");

	for (size_t i = 0; i < json_length(notes); i++)
		if (after(json_string(json_element(notes, i)), prefix))
			return harmless_value(decoder, json_element(notes, i)) + strlen(prefix);
	return NULL;
}

struct thread decode_thread(struct json_decoder *decoder, struct json_object *json)
{
	return thread_named((pid_t)json_number(json, "pid"), (pid_t)json_number(json, "tid"),
			    harmless_text(decoder, json, "comm") ?: "");
}

/* Returns @party after filling it in, or NULL if @json is not an object. */
static struct party *decode_party(struct json_decoder *decoder, struct json_object *json,
				  struct party *party)
{
	if (!json_object_is_type(json, json_type_object))
		return NULL;
	*party = (struct party){
		.thread = decode_thread(decoder, json),
		.flags = (json_is_true(json, "likely") ? SYSBEAUTY_LIKELY : 0) |
			 (json_is_true(json, "exiting") ? SYSBEAUTY_PARTY_EXITING : 0) |
			 (json_is_true(json, "exited") ? SYSBEAUTY_PARTY_EXITED : 0) |
			 (json_is_true(json, "inherited") ? SYSBEAUTY_PARTY_INHERITED : 0) |
			 (json_is_true(json, "readers") ? SYSBEAUTY_PARTY_READERS : 0),
	};
	for (__u32 kind = SYSBEAUTY_OTHER_LOCK; kind < SYSBEAUTY_NR_KERNEL_LOCKS; kind++)
		if (is(json_text(json, "kernel_lock"), kernel_lock_name(kind)))
			party->flags |= kind << SYSBEAUTY_KERNEL_LOCK_SHIFT;
	return party;
}

/* Returns NULL if @json is. */
static const struct runtime_lock *decode_lock(struct json_decoder *decoder,
					      struct json_object *json)
{
	if (!json)
		return NULL;
	decoder->scratch.lock = (struct runtime_lock){
		.address = strtoull(json_text(json, "address") ?: "0", NULL, 16),
		.since = json_amount(json, "since_ns"),
		.kind = index_in(lock_kind_names, NR_LOCK_KINDS, json_text(json, "kind")) %
			NR_LOCK_KINDS,
		.is_likely = json_is_true(json, "likely"),
		.retries = json_is_true(json, "retries"),
		.what = harmless_text(decoder, json, "what"),
		.class = harmless_text(decoder, json, "class"),
	};
	return &decoder->scratch.lock;
}

static void decode_waits(struct json_decoder *decoder, struct json_object *json,
			 struct event *event)
{
	struct json_object *woken = json_at(json, "woke");
	struct scratch *scratch = &decoder->scratch;
	struct call *call = &event->call;
	struct party party;

	call->has_waited = json_at(json, "waited_ns");
	call->waited = json_amount(json, "waited_ns");
	call->has_slept = json_at(json, "sleep_ns");
	call->asleep = json_amount(json, "sleep_ns");
	call->runnable = json_amount(json, "runqueue_ns");
	call->lock = decode_lock(decoder, json_at(json, "lock"));
	call->owner = decode_party(decoder, json_at(json, "owner"), &scratch->owner);
	call->waker = decode_party(decoder, json_at(json, "waker"), &scratch->waker);
	if (call->waker)
		scratch->waker.time = json_amount(json, "woken_ns") ?: end_of(event);
	for (size_t i = 0; i < json_length(woken); i++)
		if (decode_party(decoder, json_element(woken, i), &party))
			call->woken = scratch_append(scratch->woken, &call->nr_woken, &party);
	if (json_is_true(json, "woke_cut"))
		call->flags |= SYSBEAUTY_CALL_WOKE_MORE;
}

static void decode_name(const char *name, struct call *call)
{
	const char *number = after(name, "syscall_");

	call->name = name_of(number ? SYSBEAUTY_UNNAMED_CALL : name);
	call->number = number ? (int)strtol(number, NULL, 10) : 0;
}

static void decode_registers(struct json_object *registers, struct call *call)
{
	for (size_t i = 0; i < MIN(json_length(registers), NR_REGISTERS); i++)
		call->registers[i] = strtoull(json_string(json_element(registers, i)) ?: "0", NULL,
					      16);
}

static void decode_sleep(struct json_decoder *decoder, struct json_object *json,
			 struct event *event)
{
	const char *name = harmless_text(decoder, json, "call");
	struct call *call = &event->call;

	if (name && *name)
		decode_name(name, call);
	decode_registers(json_at(json, "raw"), call);
	if (call->name && !json_at(json, "raw"))
		call->flags |= SYSBEAUTY_CALL_NO_REGISTERS;
	call->waker = decode_party(decoder, json_at(json, "waker"), &decoder->scratch.waker);
	decoder->scratch.waker.time = json_amount(json, "woken_ns");
	call->lock = decode_lock(decoder, json_at(json, "lock"));
	call->owner = decode_party(decoder, json_at(json, "owner"), &decoder->scratch.owner);
	decode_schedule(decoder, json, event);
	recover_waited_on(decoder, json, call);
	if (decoder->details & DETAIL_TEXT) {
		call->arguments = marked_arguments(decoder, json_at(json, "args"), call);
		call->cwd = harmless_text(decoder, json, "cwd");
	}
}

static bool decode_call(struct json_decoder *decoder, struct json_object *json, struct event *event)
{
	const char *state = json_text(json, "state"), *name = harmless_text(decoder, json, "name");
	struct json_object *registers = json_at(json, "raw");
	struct call *call = &event->call;

	if (!name || !*name || !is_among(state ?: "", "done running noreturn entry_unseen"))
		return false;
	decode_name(name, call);
	call->error = name_of(harmless_text(decoder, json, "error"));
	call->result = json_number(json, "ret");
	if (is(state, "noreturn"))
		call->flags = SYSBEAUTY_CALL_NORETURN;
	else if (is(state, "entry_unseen") || !json_at(json, "dur_ns"))
		call->flags = SYSBEAUTY_CALL_ENTRY_UNSEEN;
	call->flags |= (is(state, "running") ? SYSBEAUTY_CALL_RUNNING : 0) |
		       (registers ? 0 : SYSBEAUTY_CALL_NO_REGISTERS);
	if (!decoder->has_header || json_at(json, "bare"))
		call->flags |= SYSBEAUTY_CALL_MAY_LACK_SLEEPS;
	decode_registers(registers, call);
	decode_waits(decoder, json, event);
	recover_facts(decoder, json, event);
	if (decoder->details & DETAIL_TEXT) {
		call->arguments = marked_arguments(decoder, json_at(json, "args"), call);
		call->result_text = marked_text(decoder, json, "result");
		call->program = harmless_text(decoder, json, "program");
		call->cwd = harmless_text(decoder, json, "cwd");
		call->extack = harmless_text(decoder, json, "extack");
	}
	return true;
}

static void decode_exit(struct json_decoder *decoder, struct json_object *json, struct event *event)
{
	const char *name = json_text(json, "signal");

	event->exit.signal = marked_text(decoder, json, "signal");
	/* NSIG stands in for an unknown signal, so that the status still means "killed". */
	event->exit.status = !name ? W_EXITCODE((__u8)json_number(json, "status"), 0) :
			     (signal_named(name) ?: NSIG) |
			     (json_is_true(json, "core") ? WCOREFLAG : 0);
}

static void decode_pause(struct json_decoder *decoder, struct json_object *json,
			 struct event *event)
{
	struct pause_event *pause = &event->pause;

	while (pause->kind < SYSBEAUTY_FAULT &&
	       !is(json_text(json, "state"), pause_names[pause->kind]))
		pause->kind++;
	pause->tracer = decode_party(decoder, json_at(json, "tracer"), &decoder->scratch.tracer);
	pause->reason = marked_text(decoder, json, "reason");
}

static void decode_slept_in(struct json_decoder *decoder, struct json_object *json,
			    struct event *event)
{
	struct json_object *functions = json_at(json, "slept_in");
	GString *names;

	if (!functions)
		return;
	names = g_string_new(NULL);
	for (size_t i = 0; i < json_length(functions); i++) {
		g_string_append(names, harmless_value(decoder, json_element(functions, i)) ?: "");
		g_string_append_c(names, '\0');
	}
	event->has_slept_in = true;
	event->is_slept_in_cut = json_is_true(json, "slept_in_cut");
	event->slept_in = scratch_strings(decoder, names);
}

static void decode_cause(struct json_decoder *decoder, struct json_object *json,
			 struct cause *cause)
{
	if (!json)
		return;
	cause->text = harmless_text(decoder, json, "text");
	cause->is_likely = json_is_true(json, "likely");
}

/* A tool that went through a table may have put a number in quotes, which json-c reads too. */
static bool is_number(struct json_object *value)
{
	const char *text = json_string(value);

	if (text)
		return g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT64, NULL, NULL);
	return json_object_is_type(value, json_type_int) ||
	       json_object_is_type(value, json_type_double);
}

static void decode_time_and_thread(struct json_decoder *decoder, struct json_object *json,
				   struct event *event)
{
	event->thread = decode_thread(decoder, json);
	event->start = json_amount(json, "ts_ns");
	event->wall_offset = (__u64)json_number(json, "wall_us") * NSEC_PER_USEC - event->start;
}

static enum json_verdict decode_event_of_thread(struct json_decoder *decoder,
						struct json_object *json, struct event *event)
{
	struct json_object *ancestors = json_at(json, "ancestors");

	decode_time_and_thread(decoder, json, event);
	event->duration = json_amount(json, "dur_ns");
	if (event->type == EVENT_CALL &&
	    (!json_has(json, "ts_ns") || !decode_call(decoder, json, event)))
		return JSON_BAD_CALL;
	if (!is_number(json_at(json, "ts_ns")) ||
	    (json_at(json, "dur_ns") && !is_number(json_at(json, "dur_ns"))))
		return JSON_BAD_TIME;

	if (event->type == EVENT_SIGNAL)
		event->signal = (struct signal_event){
			signal_named(json_text(json, "signal") ?: ""),
			marked_text(decoder, json, "signal"), marked_text(decoder, json, "info"),
		};
	else if (event->type == EVENT_EXIT)
		decode_exit(decoder, json, event);
	else if (event->type == EVENT_PAUSE)
		decode_pause(decoder, json, event);
	else if (has_schedule(event))
		decode_sleep(decoder, json, event);
	else if (event->type == EVENT_GAP)
		decode_gap(json, event);
	for (size_t i = 0; i < json_length(ancestors); i++)
		event->ancestors = scratch_append(decoder->scratch.ancestors, &event->nr_ancestors,
						  &(pid_t){
			json_object_get_int(json_element(ancestors, i))
		});
	decode_slept_in(decoder, json, event);
	decode_cause(decoder, json_at(json, "cause"), &event->cause);
	if (decoder->details & DETAIL_TEXT)
		event->notes = marked_notes(decoder, json_at(json, "notes"));
	decoder->stack = decoder->stack ?: stack_in_json(decoder, json, event);
	event->stack = decoder->stack;
	return JSON_EVENT;
}

static void decode_deadlock(struct json_decoder *decoder, struct json_object *json,
			    struct deadlock_event *deadlock)
{
	struct json_object *cycle = json_at(json, "cycle");

	deadlock->is_likely = json_is_true(json, "likely");
	for (size_t i = 0; i < json_length(cycle); i++) {
		const struct cycle_link link = {
			decode_thread(decoder, json_element(cycle, i)),
			harmless_text(decoder, json_element(cycle, i), "lock") ?: "?",
		};

		deadlock->cycle = scratch_append(decoder->scratch.cycle, &deadlock->length, &link);
	}
}

static enum json_verdict decode_remark(struct json_decoder *decoder, struct json_object *json,
				       struct event *event)
{
	size_t kind = index_in(remark_names, NR_REMARK_KINDS, json_text(json, "kind"));

	decode_time_and_thread(decoder, json, event);
	event->remark = (struct remark_event){
		kind, json_is_true(json, "likely"), decode_thread(decoder, json_at(json, "other")),
		harmless_text(decoder, json, "text") ?: "",
	};
	return kind < NR_REMARK_KINDS ? JSON_EVENT : JSON_UNKNOWN_TYPE;
}

static void decode_header(struct json_decoder *decoder, struct json_object *json,
			  struct header *header)
{
	GString *filters = g_string_new(NULL);

	for (const struct parameter *each = all_parameters(); each->name; each++) {
		const char *value = harmless_text(decoder, json_at(json, "parameters"), each->name);

		if (value)
			g_string_append_printf(filters, "%s%c%s%c", each->name, 0, value, 0);
	}
	*header = (struct header){
		.version = MIN(json_amount(json, "version"), UINT_MAX),
		.release = harmless_text(decoder, json, "sysbeauty"),
		.kernel = harmless_text(decoder, json, "kernel"),
		.filters = scratch_strings(decoder, filters),
		.has_end = json_is_true(json, "has_end"),
	};
	decoder->has_header = true;
}

static bool find_type(const char *name, enum event_type *type)
{
	static const char *const names[] = {
		[EVENT_CALL] = "call", [EVENT_SIGNAL] = "signal", [EVENT_EXIT] = "exit",
		[EVENT_PAUSE] = "paused", [EVENT_LOSS] = "lost", [EVENT_DEADLOCK] = "deadlock",
		[EVENT_HEADER] = "header", [EVENT_END] = "end", [EVENT_SLEEP] = "sleep",
		[EVENT_SAMPLE] = "sample", [EVENT_GAP] = "gap", [EVENT_REMARK] = "remark",
	};

	for (*type = 0; *type < ARRAY_SIZE(names); ++*type)
		if (names[*type] && is(name, names[*type]))
			return true;
	return false;
}

/* The event borrows from @json, and from the decoder's scratch and stack. */
enum json_verdict json_decode(struct json_decoder *decoder, struct json_object *json,
			      struct event *event)
{
	memset(event, 0, sizeof(*event));
	if (!find_type(json_text(json, "type"), &event->type))
		return JSON_UNKNOWN_TYPE;
	event->cpu = json_at(json, "cpu") ? json_object_get_int(json_at(json, "cpu")) : -1;
	if (is_of_a_thread(event))
		return decode_event_of_thread(decoder, json, event);
	if (event->type == EVENT_REMARK)
		return decode_remark(decoder, json, event);
	if (event->type == EVENT_LOSS)
		event->loss = (struct loss_event){
			json_amount(json, "count"), harmless_text(decoder, json, "what"),
		};
	else if (event->type == EVENT_DEADLOCK)
		decode_deadlock(decoder, json, &event->deadlock);
	else if (event->type == EVENT_HEADER)
		decode_header(decoder, json, &event->header);
	else
		event->end = (struct losses){
			.lost = json_amount(json, "lost"),
			.unjudged = json_amount(json, "unjudged"),
			.untracked = json_amount(json, "untracked"),
			.unexamined = json_amount(json, "unexamined"),
			.is_cut = json_is_true(json, "cut"),
		};
	return JSON_EVENT;
}
