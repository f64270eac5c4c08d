// SPDX-License-Identifier: GPL-2.0
/* The parts within an event's message, and the checks on their text. */
#include "decoder.h"

/* Takes a string off @strings, and returns it fit for a line, or NULL if it is empty. */
const char *next_name(struct decoder *decoder, struct strings *strings)
{
	const char *name = next_string(strings);

	if (!*name)
		return NULL;
	if (decoder->trusts_text)
		return name;
	return scratch_harmless(&decoder->scratch, name, strlen(name));
}

static bool is_separator(char byte, bool has_marks)
{
	return has_marks ? (unsigned char)byte < ' ' : !byte;
}

/* Returns @strings with all that a line may not have escaped, but for any marks. */
struct strings harmless_strings(struct decoder *decoder, struct strings strings, bool has_marks)
{
	const char *at = strings.start, *end;
	GString *harmless;

	if (decoder->trusts_text || !strings.size)
		return strings;
	end = at + strings.size;
	while (at < end && (g_ascii_isprint(*at) || is_separator(*at, has_marks)))
		at++;
	if (at == end)
		return strings;

	harmless = g_string_sized_new(strings.size);
	for (at = strings.start; at < end; at++) {
		const char *start = at;
		char *piece;

		while (!is_separator(*at, has_marks))
			at++;
		piece = made_harmless(start, at - start);
		g_string_append_c(g_string_append(harmless, piece), *at);
		g_free(piece);
	}
	strings.size = harmless->len;
	strings.start = scratch_own(&decoder->scratch, g_string_free(harmless, false));
	return strings;
}

/* Sets *@rest, unless that is NULL, to the strings that follow the thread's name. */
struct party decode_party(struct decoder *decoder, const struct part *part, struct strings *rest)
{
	struct strings strings = strings_of(part);
	const char *comm = next_name(decoder, &strings);
	struct sysbeauty_party stored;

	if (rest)
		*rest = strings;
	read_struct(part, &stored, sizeof(stored));
	return (struct party){
		thread_named((pid_t)stored.pid, (pid_t)stored.tid, comm ?: ""), stored.flags,
		sane_time(stored.time),
	};
}

/* Returns the field that holds the text of a part of this type, or NULL if there is none. */
static const char **text_field(struct event *event, unsigned int type)
{
	bool is_result = type == SYSBEAUTY_RESULT;

	switch (event->type) {
	case EVENT_CALL:
		return is_result ? &event->call.result_text :
		       type == SYSBEAUTY_PROGRAM ? &event->call.program :
		       type == SYSBEAUTY_CWD ? &event->call.cwd :
		       type == SYSBEAUTY_EXTACK ? &event->call.extack : NULL;
	case EVENT_SIGNAL:
		return is_result ? &event->signal.name :
		       type == SYSBEAUTY_SIGINFO ? &event->signal.info : NULL;
	case EVENT_EXIT:
		return is_result ? &event->exit.signal : NULL;
	case EVENT_PAUSE:
		return is_result ? &event->pause.reason : NULL;
	default:
		return has_schedule(event) && type == SYSBEAUTY_CWD ? &event->call.cwd : NULL;
	}
}

static void decode_text(struct decoder *decoder, const struct part *part, struct event *event)
{
	struct strings text = harmless_strings(decoder, strings_of(part), true);

	if (part->type == SYSBEAUTY_NOTES)
		event->notes = text;
	else if (part->type == SYSBEAUTY_ARGUMENTS && has_call_fields(event))
		event->call.arguments = text;
	else if (text_field(event, part->type))
		*text_field(event, part->type) = text.start;
}

static void decode_futex(struct decoder *decoder, const struct part *part, struct call *call)
{
	struct strings strings = strings_of(part);
	struct sysbeauty_futex stored;

	read_struct(part, &stored, sizeof(stored));
	call->futexes = scratch_append(decoder->scratch.futexes, &call->nr_futexes, &(struct futex){
		stored.address, next_name(decoder, &strings), stored.offset,
	});
}

static void decode_file(struct decoder *decoder, const struct part *part, struct call *call)
{
	struct strings strings = strings_of(part);
	struct sysbeauty_file stored;
	struct file_use file;

	read_struct(part, &stored, sizeof(stored));
	file = (struct file_use){
		.kind = stored.kind, .fd = stored.fd, .argument = stored.argument,
		.flags = stored.flags, .id = stored.id, .peer = stored.peer,
	};
	file.names[0] = next_string(&strings);
	file.names[1] = next_string(&strings);
	call->files = scratch_append(decoder->scratch.files, &call->nr_files, &file);
}

static void decode_lock(struct decoder *decoder, const struct part *part, struct call *call)
{
	struct runtime_lock *lock = &decoder->scratch.lock;
	struct strings strings = strings_of(part);
	struct sysbeauty_lock stored;

	read_struct(part, &stored, sizeof(stored));
	*lock = (struct runtime_lock){
		.address = stored.address,
		.since = sane_time(stored.since),
		.kind = stored.kind < NR_LOCK_KINDS ? stored.kind : SYSBEAUTY_LOCK_UNTOLD,
		.is_likely = stored.flags & SYSBEAUTY_LIKELY,
		.retries = stored.flags & SYSBEAUTY_LOCK_RETRIES,
	};
	lock->what = next_name(decoder, &strings);
	lock->class = next_name(decoder, &strings);
	call->lock = lock;
}

static __u64 number_in_part(const struct part *part)
{
	__u64 number;

	read_struct(part, &number, sizeof(number));
	return number;
}

static void decode_exec_list(struct exec *exec, const struct part *part, struct call *call)
{
	if (!call->exec)
		*exec = (struct exec){};
	call->exec = exec;
	*(part->type == SYSBEAUTY_ARGV ? &exec->argv : &exec->variables) = (struct exec_list){
		strings_of(part), true, number_in_part(part) & SYSBEAUTY_LIST_CUT,
	};
}

static void decode_cause(struct decoder *decoder, const struct part *part, struct event *event)
{
	struct strings strings = strings_of(part);

	event->cause.is_likely = number_in_part(part) & SYSBEAUTY_LIKELY;
	event->cause.text = next_name(decoder, &strings);
}

static void decode_context(struct context *context, const struct part *part, struct event *event)
{
	struct strings strings = strings_of(part);

	read_struct(part, &context->facts, sizeof(context->facts));
	context->cgroup = next_string(&strings);
	event->context = context;
}

static void decode_schedule(struct decoder *decoder, const struct part *part, struct event *event)
{
	struct schedule *schedule = &decoder->scratch.schedule;
	struct strings strings = strings_of(part);
	const char *rival = next_name(decoder, &strings);
	struct sysbeauty_schedule stored;

	read_struct(part, &stored, sizeof(stored));
	*schedule = (struct schedule){
		.watched_since = sane_time(stored.watched_since),
		.ran_since = sane_time(stored.ran_since),
		.throttled = sane_time(stored.throttled),
		.flags = stored.flags,
		.woken_by = stored.woken_by < NR_WAKER_KINDS ? stored.woken_by :
							       SYSBEAUTY_BY_NOBODY,
	};
	if (stored.rival)
		schedule->rival = thread_named((pid_t)stored.rival, (pid_t)stored.rival,
					       rival ?: "");
	schedule->job = next_name(decoder, &strings);
	schedule->cpu.path = next_name(decoder, &strings);
	schedule->cpu.limit = next_name(decoder, &strings);
	schedule->memory.path = next_name(decoder, &strings);
	schedule->memory.limit = next_name(decoder, &strings);
	set_schedule(event, schedule, stored.asleep);
}

static void decode_part_of_call(struct decoder *decoder, const struct part *part,
				struct event *event)
{
	/* A sleep cannot be classified without its futexes and its files. */
	unsigned int details = has_schedule(event) ? DETAIL_ALL : decoder->details;
	struct scratch *scratch = &decoder->scratch;
	struct call *call = &event->call;
	struct sysbeauty_slept slept;
	struct party woken;

	switch (part->type) {
	case SYSBEAUTY_WAITED:
		call->has_waited = true;
		call->waited = sane_time(number_in_part(part));
		break;
	case SYSBEAUTY_SCHEDULE:
		if (has_schedule(event))
			decode_schedule(decoder, part, event);
		break;
	case SYSBEAUTY_SLEPT:
		if (has_schedule(event))
			break;
		read_struct(part, &slept, sizeof(slept));
		call->has_slept = true;
		call->asleep = sane_time(slept.asleep);
		call->runnable = sane_time(slept.runnable);
		break;
	case SYSBEAUTY_WAKER:
		scratch->waker = decode_party(decoder, part, NULL);
		call->waker = &scratch->waker;
		break;
	case SYSBEAUTY_OWNER:
		scratch->owner = decode_party(decoder, part, NULL);
		call->owner = &scratch->owner;
		break;
	case SYSBEAUTY_WOKEN:
		woken = decode_party(decoder, part, NULL);
		call->woken = scratch_append(scratch->woken, &call->nr_woken, &woken);
		break;
	case SYSBEAUTY_LOCK:
		decode_lock(decoder, part, call);
		break;
	case SYSBEAUTY_CHILD:
		call->child = (pid_t)number_in_part(part);
		break;
	case SYSBEAUTY_FUTEX:
		if (details & DETAIL_FUTEXES)
			decode_futex(decoder, part, call);
		break;
	case SYSBEAUTY_FILE:
		if (details & (DETAIL_FILES | DETAIL_TEXT))
			decode_file(decoder, part, call);
		break;
	case SYSBEAUTY_EPOLL_DATA:
		call->epoll_data = scratch_append(scratch->epoll_data, &call->nr_epoll_data,
						  &(__u64){ number_in_part(part) });
		break;
	case SYSBEAUTY_FILE_LOCK:
		read_struct(part, &scratch->file_lock, sizeof(scratch->file_lock));
		call->file_lock = &scratch->file_lock;
		break;
	case SYSBEAUTY_ARGV:
	case SYSBEAUTY_VARIABLES:
		decode_exec_list(&scratch->exec, part, call);
		break;
	case SYSBEAUTY_FILE_STATUS:
		read_struct(part, &scratch->file_status, sizeof(scratch->file_status));
		call->file_status = &scratch->file_status;
		break;
	case SYSBEAUTY_SOCKET_ERROR:
		call->socket_error = (int)number_in_part(part);
		break;
	}
}

/* Returns false if @parts are not whole parts. One of an unknown type is ignored. */
bool decode_parts(struct decoder *decoder, struct bytes parts, struct event *event)
{
	struct scratch *scratch = &decoder->scratch;
	struct part part;

	while (take_part(&parts, &part) == PART_TAKEN) {
		if (part.type >= SYSBEAUTY_ARGUMENTS && part.type <= SYSBEAUTY_EXTACK) {
			if (decoder->details & DETAIL_TEXT)
				decode_text(decoder, &part, event);
		} else if (part.type == SYSBEAUTY_SLEPT_IN) {
			event->has_slept_in = true;
			event->is_slept_in_cut = number_in_part(&part) & SYSBEAUTY_SLEPT_IN_CUT;
			event->slept_in = harmless_strings(decoder, strings_of(&part), false);
		} else if (part.type == SYSBEAUTY_ANCESTOR) {
			event->ancestors = scratch_append(scratch->ancestors, &event->nr_ancestors,
							  &(pid_t){ (pid_t)number_in_part(&part) });
		} else if (part.type == SYSBEAUTY_CAUSE) {
			decode_cause(decoder, &part, event);
		} else if (part.type == SYSBEAUTY_CONTEXT && decoder->trusts_text) {
			decode_context(&scratch->context, &part, event);
		} else if (part.type == SYSBEAUTY_OVERDUE && decoder->trusts_text) {
			read_struct(&part, &event->overdue, sizeof(event->overdue));
		} else if (has_call_fields(event)) {
			decode_part_of_call(decoder, &part, event);
		} else if (event->type == EVENT_PAUSE && part.type == SYSBEAUTY_TRACER) {
			scratch->tracer = decode_party(decoder, &part, NULL);
			event->pause.tracer = &scratch->tracer;
		}
	}
	return !parts.size;
}
