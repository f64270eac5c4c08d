// SPDX-License-Identifier: GPL-2.0
/* Messages: definitions, and the fixed part of each event. */
#include <sys/wait.h>

#include "decoder.h"

struct image {
	char *path, *build_id, *stamp;
};

struct definition {
	unsigned int type;	/* 0 if the id has not been defined */
	union {
		const struct name *name;
		struct thread *thread;
		struct image *image;
		struct stack *stack;
	};
};

static void forget(void *element)
{
	struct definition *definition = element;

	if (definition->type == SYSBEAUTY_THREAD) {
		g_free(definition->thread);
	} else if (definition->type == SYSBEAUTY_STACK) {
		stack_unref(definition->stack);
	} else if (definition->type == SYSBEAUTY_IMAGE) {
		g_free(definition->image->path);
		g_free(definition->image->build_id);
		g_free(definition->image->stamp);
		g_free(definition->image);
	}
}

struct decoder *decoder_create(unsigned int details, bool trusts_text)
{
	struct decoder *decoder = g_new0(struct decoder, 1);

	decoder->details = details;
	decoder->trusts_text = trusts_text;
	decoder->definitions = g_array_new(false, true, sizeof(struct definition));
	g_array_set_clear_func(decoder->definitions, forget);
	scratch_init(&decoder->scratch);
	return decoder;
}

void decoder_destroy(struct decoder *decoder)
{
	g_array_unref(decoder->definitions);
	scratch_release(&decoder->scratch);
	g_free(decoder);
}

/* Forgets all definitions, so that none is taken for one that was lost. */
void decoder_restart(struct decoder *decoder)
{
	g_array_set_size(decoder->definitions, 0);
	decoder->nr_links = 0;
}

/* Returns an empty definition for the id 0. For an id that is not defined, it clears *@is_sound. */
static struct definition look_up(const struct decoder *decoder, unsigned int id, unsigned int type,
				 bool *is_sound)
{
	const struct definition *all = (const void *)decoder->definitions->data;

	if (id && id < decoder->definitions->len && all[id].type == type)
		return all[id];
	*is_sound &= !id;
	return (struct definition){};
}

static struct image *decode_image(struct decoder *decoder, struct strings strings)
{
	struct image *image = g_new(struct image, 1);

	image->path = g_strdup(next_name(decoder, &strings) ?: "");
	image->build_id = g_strdup(next_name(decoder, &strings));
	image->stamp = g_strdup(next_name(decoder, &strings));
	return image;
}

static struct frame decode_frame(struct decoder *decoder, const struct part *part, bool *is_sound)
{
	struct strings strings = strings_of(part);
	struct sysbeauty_frame stored;
	const struct image *image;
	struct frame frame;

	read_struct(part, &stored, sizeof(stored));
	image = look_up(decoder, stored.image, SYSBEAUTY_IMAGE, is_sound).image;
	frame = (struct frame){
		.path = image ? image->path : NULL,
		.build_id = image ? image->build_id : NULL,
		.stamp = image ? image->stamp : NULL,
		.address = stored.address,
		.offset = sane_time(stored.offset),
		.is_likely = stored.flags & SYSBEAUTY_FRAME_LIKELY,
		.has_futex = stored.flags & SYSBEAUTY_FRAME_HAS_FUTEX,
		.is_signal = stored.flags & SYSBEAUTY_FRAME_SIGNAL,
		.is_inlined = stored.flags & SYSBEAUTY_FRAME_INLINED,
		.is_tail_call = stored.flags & SYSBEAUTY_FRAME_TAIL_CALL,
		.is_entry = stored.flags & SYSBEAUTY_FRAME_ENTRY,
		.is_engine = stored.flags & SYSBEAUTY_FRAME_ENGINE,
	};
	if (stored.flags >> SYSBEAUTY_LANGUAGE_SHIFT < NR_LANGUAGES)
		frame.language = stored.flags >> SYSBEAUTY_LANGUAGE_SHIFT;
	frame.symbol = next_name(decoder, &strings);
	frame.function = next_name(decoder, &strings);
	frame.file = next_name(decoder, &strings);
	frame.line = frame.file ? stored.line : 0;
	return frame;
}

static struct stack *decode_stack(struct decoder *decoder, struct sysbeauty_definition stored,
				  struct bytes parts, bool *is_sound)
{
	const struct frame *frames = NULL;
	size_t count = 0;
	struct part part;

	while (take_part(&parts, &part) == PART_TAKEN) {
		struct frame frame;

		if (part.type != SYSBEAUTY_FRAME)
			continue;
		frame = decode_frame(decoder, &part, is_sound);
		/* The id of a code object means something only in the run that it comes from. */
		if (frame.language && !decoder->trusts_text &&
		    !(stored.flags & SYSBEAUTY_STACK_NAMED))
			continue;
		frames = scratch_append(decoder->scratch.frames, &count, &frame);
	}
	*is_sound &= !parts.size;
	return stack_of(frames, count, (struct stack_traits){
		.jit_pid = (pid_t)stored.pid,
		.is_cut = stored.flags & SYSBEAUTY_STACK_CUT,
		.is_in_call = stored.flags & SYSBEAUTY_STACK_IN_CALL,
		.has_names = stored.flags & SYSBEAUTY_STACK_NAMED,
	});
}

static bool define(struct decoder *decoder, const struct part *message)
{
	struct definition definition = { .type = message->type }, *entry;
	struct strings strings = strings_of(message);
	struct sysbeauty_definition stored;
	bool is_sound = true;

	read_struct(message, &stored, sizeof(stored));
	if (message->type == SYSBEAUTY_NAME) {
		definition.name = name_of(next_name(decoder, &strings) ?: "?");
	} else if (message->type == SYSBEAUTY_THREAD) {
		definition.thread = g_new(struct thread, 1);
		*definition.thread = thread_named((pid_t)stored.pid, (pid_t)stored.tid,
						  next_name(decoder, &strings) ?: "");
	} else if (message->type == SYSBEAUTY_IMAGE) {
		definition.image = decode_image(decoder, strings);
	} else {
		definition.stack = decode_stack(decoder, stored, message->rest, &is_sound);
	}
	if (stored.id >= decoder->definitions->len)
		g_array_set_size(decoder->definitions, stored.id + 1);
	entry = &g_array_index(decoder->definitions, struct definition, stored.id);
	forget(entry);
	*entry = definition;
	return is_sound;
}

static bool decode_call(const struct decoder *decoder, const struct sysbeauty_event *stored,
			struct call *call)
{
	bool is_sound = true;

	call->name = look_up(decoder, stored->name, SYSBEAUTY_NAME, &is_sound).name;
	call->operation = look_up(decoder, stored->operation, SYSBEAUTY_NAME, &is_sound).name;
	call->error = look_up(decoder, stored->error, SYSBEAUTY_NAME, &is_sound).name;
	call->resumed = look_up(decoder, stored->resumed, SYSBEAUTY_NAME, &is_sound).name;
	call->flags = stored->flags;
	call->number = stored->number;
	call->result = stored->result;
	memcpy(call->registers, stored->registers, sizeof(call->registers));
	return is_sound;
}

static bool decode_event(struct decoder *decoder, const struct part *message, struct event *event)
{
	const struct thread *thread;
	struct sysbeauty_event stored;
	bool is_sound = true;

	read_struct(message, &stored, sizeof(stored));
	thread = look_up(decoder, stored.thread, SYSBEAUTY_THREAD, &is_sound).thread;
	if (!thread)
		return false;
	*event = (struct event){
		.cpu = stored.cpu,
		.start = sane_time(stored.start),
		.duration = sane_time(stored.duration),
		.wall_offset = stored.wall_offset,
		.thread = *thread,
	};
	event->stack = look_up(decoder, stored.stack, SYSBEAUTY_STACK, &is_sound).stack;
	switch (message->type) {
	case SYSBEAUTY_CALL:
		event->type = EVENT_CALL;
		is_sound &= decode_call(decoder, &stored, &event->call) && event->call.name;
		break;
	case SYSBEAUTY_SLEEP ... SYSBEAUTY_GAP:
		event->type = EVENT_SLEEP + (message->type - SYSBEAUTY_SLEEP);
		is_sound &= decode_call(decoder, &stored, &event->call);
		break;
	case SYSBEAUTY_SIGNAL:
		event->type = EVENT_SIGNAL;
		event->signal.number = (int)stored.registers[0];
		break;
	case SYSBEAUTY_EXIT:
		event->type = EVENT_EXIT;
		event->exit.status = (__u16)stored.registers[0];
		break;
	default:
		event->type = EVENT_PAUSE;
		event->pause.kind = MIN(stored.registers[0], SYSBEAUTY_FAULT);
	}
	return is_sound && (!message->rest.size || decode_parts(decoder, message->rest, event)) &&
	       (event->schedule || !has_schedule(event));
}

static void decode_loss(struct decoder *decoder, const struct part *message, struct event *event)
{
	struct strings strings = strings_of(message);
	struct sysbeauty_loss loss;

	read_struct(message, &loss, sizeof(loss));
	*event = (struct event){
		.type = EVENT_LOSS,
		.cpu = loss.cpu,
		.loss = { sane_time(loss.count), next_name(decoder, &strings) },
	};
}

/* The links of a cycle can be spread over several reads, so their strings are copied. */
static void add_link(struct decoder *decoder, const struct part *message)
{
	struct strings rest;
	struct cycle_link link = { .thread = decode_party(decoder, message, &rest).thread };

	link.lock = scratch_own(&decoder->scratch, g_strdup(next_name(decoder, &rest) ?: "?"));
	scratch_append(decoder->scratch.cycle, &decoder->nr_links, &link);
}

static void decode_deadlock(struct decoder *decoder, const struct part *message,
			    struct event *event)
{
	__u32 flags;

	read_struct(message, &flags, sizeof(flags));
	*event = (struct event){
		.type = EVENT_DEADLOCK,
		.deadlock = {
			(const void *)decoder->scratch.cycle->data, decoder->nr_links,
			flags & SYSBEAUTY_LIKELY,
		},
	};
	decoder->nr_links = 0;
}

/* Returns false for a kind that a later release has added. */
static bool decode_remark(struct decoder *decoder, const struct part *message, struct event *event)
{
	struct strings strings = strings_of(message);
	struct sysbeauty_remark stored;

	read_struct(message, &stored, sizeof(stored));
	*event = (struct event){
		.type = EVENT_REMARK, .cpu = -1, .start = sane_time(stored.time),
		.wall_offset = stored.wall_offset,
		.remark = {
			stored.kind, stored.flags & SYSBEAUTY_LIKELY,
			.text = next_name(decoder, &strings) ?: "",
		},
	};
	event->thread = thread_named((pid_t)stored.pid, (pid_t)stored.tid,
				     next_name(decoder, &strings) ?: "");
	event->remark.other = thread_named((pid_t)stored.other_pid, (pid_t)stored.other_tid,
					   next_name(decoder, &strings) ?: "");
	return stored.kind < NR_REMARK_KINDS;
}

static void decode_header(struct decoder *decoder, const struct part *message, struct event *event)
{
	struct strings strings = strings_of(message);

	*event = (struct event){ .type = EVENT_HEADER, .header.has_end = true };
	read_struct(message, &event->header.version, sizeof(__u32));
	event->header.release = next_name(decoder, &strings);
	event->header.kernel = next_name(decoder, &strings);
	event->header.filters = harmless_strings(decoder, strings, false);
}

static void decode_end(const struct part *message, struct event *event)
{
	struct sysbeauty_end end;

	read_struct(message, &end, sizeof(end));
	*event = (struct event){
		.type = EVENT_END,
		.end = {
			.lost = sane_time(end.lost), .unjudged = sane_time(end.unjudged),
			.untracked = sane_time(end.untracked), .is_cut = end.is_cut,
			.unexamined = sane_time(end.unexamined),
		},
	};
}

/* Takes messages off @bytes until one of them is an event. That borrows from @bytes. */
enum decoded decoder_next(struct decoder *decoder, struct bytes *bytes, struct event *event)
{
	enum part_status status;
	struct part message;

	if (!decoder->nr_links)
		scratch_clear(&decoder->scratch);
	while ((status = take_part(bytes, &message)) == PART_TAKEN) {
		switch (message.type) {
		case SYSBEAUTY_NAME ... SYSBEAUTY_STACK:
			if (!define(decoder, &message))
				return DECODED_NONSENSE;
			break;
		case SYSBEAUTY_CALL ... SYSBEAUTY_PAUSE:
		case SYSBEAUTY_SLEEP ... SYSBEAUTY_GAP:
			return decode_event(decoder, &message, event) ? DECODED_EVENT :
									DECODED_NONSENSE;
		case SYSBEAUTY_LOSS:
			decode_loss(decoder, &message, event);
			return DECODED_EVENT;
		case SYSBEAUTY_CYCLE_LINK:
			add_link(decoder, &message);
			break;
		case SYSBEAUTY_DEADLOCK:
			decode_deadlock(decoder, &message, event);
			return DECODED_EVENT;
		case SYSBEAUTY_REMARK:
			if (decode_remark(decoder, &message, event))
				return DECODED_EVENT;
			decoder->nr_unknown++;
			break;
		case SYSBEAUTY_LINES:
			/*
			 * Lines are copied to the output unchecked, so never accept them from a
			 * file.
			 */
			*event = (struct event){
				.type = EVENT_LINES,
				.lines = { message.rest.start, message.rest.size },
			};
			return decoder->trusts_text ? DECODED_EVENT : DECODED_NONSENSE;
		case SYSBEAUTY_HEADER:
			decode_header(decoder, &message, event);
			return DECODED_EVENT;
		case SYSBEAUTY_END:
			decode_end(&message, event);
			return DECODED_EVENT;
		default:
			decoder->nr_unknown++;
		}
	}
	return status == PART_MALFORMED ? DECODED_NONSENSE : DECODED_ALL;
}
