// SPDX-License-Identifier: GPL-2.0
/* A record as a binary message. The same types write its display text, with marks. */
#include "base/errors.h"
#include "base/memory.h"
#include "base/wall_clock.h"
#include "decode/common/common.h"
#include "decode/signal/signal.h"
#include "stream.h"

/* A thread, a stack, four names, and a file for each frame. */
#define IDS_PER_RECORD	(6 + SB_STACK_MAX)

/* Returns NULL if there is no memory. Release the stream with sb_free(). */
struct sb_stream *sb_stream_create(void)
{
	struct sb_stream *stream = sb_alloc(sizeof(*stream));

	if (stream)
		stream->printer = (struct sb_printer){
			.options = {
				.show_prefix = true, .show_zeros = true, .marks = true,
				.stream = true,
			},
			.text_cache = stream->text_cache,
		};
	return stream;
}

/* Makes the stream define everything anew. @stream may be NULL. */
void sb_stream_restart(struct sb_stream *stream)
{
	if (stream)
		sb_dictionary_clear(&stream->dictionary);
}

/* Writes a name and a value. With no @type, the value is not known. @brief is as in a row. */
void sb_stream_argument(struct sb_printer *p, struct sb_text name, u8 brief,
			const struct sb_type *type, u64 value)
{
	struct sb_out opened;
	bool is_zero;

	sb_put_long(&p->out, name.chars, name.len + 1);
	if (!type) {
		sb_putc(&p->out, '\0');
		return;
	}
	opened = sb_open_stream_string(&p->out);
	sb_print(p, type, value);
	is_zero = !(type->flags & SB_KEEP_ZERO) && p->out.pos < p->out.end &&
		  sb_reads_as_zero(opened.pos, p->out.pos);
	sb_mark_argument(p, brief, type, opened.pos);
	if (is_zero)
		sb_mark_written(p, opened.pos, p->out.pos, SYSBEAUTY_MARK_ZERO);
	sb_close_stream_string(&p->out, opened);
}

/* Returns the slots whose types have a note. */
static unsigned long put_arguments(struct sb_printer *p, const struct sb_call *call,
				   unsigned long slots)
{
	char *part = sb_begin_part(&p->out, SYSBEAUTY_ARGUMENTS, NULL, 0);
	const struct sb_syscall *syscall = &sb_syscalls[call->id];
	unsigned long noted = 0;

	for (; slots; slots &= slots - 1) {
		unsigned long slot = __ffs(slots);
		const struct sb_type *type = sb_open_slot(&p->view, syscall->row, slot);
		bool is_known = sb_is_argument_known(call, slot);

		if (!type)
			continue;
		sb_stream_argument(p, sb_arg_name(syscall->row, slot, type),
				   syscall->row->args[slot].brief, is_known ? type : NULL,
				   call->args[slot]);
		if (type->note && is_known)
			noted |= BIT(slot);
	}
	if (unlikely(sb_is_uring(call->id)))
		sb_print_uring_fields(p, false);
	sb_end_part(&p->out, part);
	return noted;
}

#define put_text_part(p, type, print)					\
	do {								\
		char *part = sb_begin_part(&(p)->out, type, NULL, 0);	\
									\
		sb_stream_string(p, print);				\
		sb_end_part(&(p)->out, part);				\
	} while (0)

static void put_notes(struct sb_printer *p, unsigned long noted)
{
	char *notes = sb_begin_part(&p->out, SYSBEAUTY_NOTES, NULL, 0);
	const struct sb_fact *fact;

	sb_print_notes(p, noted);
	if (p->out.pos == notes + sizeof(struct sysbeauty_part)) {
		p->out.pos = notes;
		return;
	}
	sb_end_part(&p->out, notes);

	/* Each of these has a note, so a call without notes has none of them. */
	fact = sb_first_fact(&p->view, SB_FACT_PROGRAM);
	if (fact)
		put_text_part(p, SYSBEAUTY_PROGRAM, sb_print_file(p, fact, SB_ESCAPE_NOTE));
	fact = sb_noted_cwd(&p->view);
	if (fact)
		put_text_part(p, SYSBEAUTY_CWD, sb_print_file(p, fact, SB_ESCAPE_NOTE));
	fact = sb_first_fact(&p->view, SB_FACT_EXTACK);
	if (fact && fact->data[0])
		put_text_part(p, SYSBEAUTY_EXTACK, sb_put_extack(&p->out, fact));
}

static noinline void put_text(struct sb_printer *p, u16 type)
{
	const struct sb_call *call = p->view.call;
	unsigned long noted;

	switch (type) {
	case SYSBEAUTY_SIGNAL:
		put_text_part(p, SYSBEAUTY_RESULT, sb_print(p, &sb_signal, call->args[0]));
		put_text_part(p, SYSBEAUTY_SIGINFO, sb_print_siginfo(p));
		put_notes(p, 0);
		break;
	case SYSBEAUTY_EXIT:
		if (SB_EXIT_SIGNAL(call->args[0]))
			put_text_part(p, SYSBEAUTY_RESULT,
				      sb_print(p, &sb_signal, SB_EXIT_SIGNAL(call->args[0])));
		break;
	case SYSBEAUTY_PAUSE:
		put_text_part(p, SYSBEAUTY_RESULT, sb_print_pause(p));
		put_notes(p, 0);
		break;
	case SYSBEAUTY_SLEEP:
	case SYSBEAUTY_SAMPLE:
		put_arguments(p, call, call->shown);
		fallthrough;
	case SYSBEAUTY_GAP:
		put_notes(p, 0);
		break;
	default:
		noted = put_arguments(p, call, sb_syscalls[call->id].arguments);
		if (call->state == SB_DONE)
			put_text_part(p, SYSBEAUTY_RESULT, sb_print_result(p));
		put_notes(p, noted);
	}
}

static u16 type_of(const struct sb_call *call)
{
	static_assert(SYSBEAUTY_GAP - SYSBEAUTY_SLEEP == SB_GAP - SB_SLEEP);

	if (unlikely(sb_is_of_watch(call)))
		return SYSBEAUTY_SLEEP + call->state - SB_SLEEP;
	if (likely(call->id < SB_ID_DELIVERED))
		return SYSBEAUTY_CALL;
	if (call->id == SB_ID_DELIVERED)
		return SYSBEAUTY_SIGNAL;
	return call->id == SB_ID_EXITED ? SYSBEAUTY_EXIT : SYSBEAUTY_PAUSE;
}

static u32 flags_of(const struct sb_call *call)
{
	return (call->state == SB_RUNNING ? SYSBEAUTY_CALL_RUNNING : 0) |
	       (call->state == SB_NORETURN ? SYSBEAUTY_CALL_NORETURN : 0) |
	       (call->flags & SB_CALL_UNSEEN ? SYSBEAUTY_CALL_ENTRY_UNSEEN : 0) |
	       (call->flags & SB_CALL_NO_ARGS ? SYSBEAUTY_CALL_NO_REGISTERS : 0) |
	       (call->flags & SB_CALL_CUT ? SYSBEAUTY_CALL_FEW_FILES : 0) |
	       (call->flags & SB_CALL_FEW_FILES ? SYSBEAUTY_CALL_FEW_FILES : 0) |
	       (call->is_32bit ? SYSBEAUTY_CALL_32BIT : 0);
}

/* Fills in what only a call has, and writes the definitions that this needs. */
static void describe_call(struct sb_stream *stream, const struct sb_record *record,
			  struct sysbeauty_event *event)
{
	const struct sb_call *call = &record->call;
	const struct sb_syscall *syscall = &sb_syscalls[call->id];
	struct sb_view *view = &stream->printer.view;

	event->flags = flags_of(call);
	if (!(event->flags & (SYSBEAUTY_CALL_ENTRY_UNSEEN | SYSBEAUTY_CALL_NORETURN)))
		event->duration = record->end - call->start;
	if (call->state == SB_DONE)
		event->result = call->ret;
	if (!syscall->name.len)
		event->number = call->nr;
	event->name = sb_stream_name_id(stream, syscall->name.chars ?: SYSBEAUTY_UNNAMED_CALL);
	if (syscall->flags & (SB_FUTEX_OPS | SB_IOCTL_OPS) && !(call->flags & SB_CALL_NO_ARGS)) {
		unsigned int op = sb_op_of(view);

		if (op < sb_nr_ops())
			event->operation = sb_stream_name_id(stream, sb_op_name(op));
	}
	if (sb_failed(call))
		event->error = sb_stream_name_id(stream, sb_error_name(-call->ret));
	if (unlikely(syscall->flags & SB_RESUMES)) {
		const struct sb_fact *resumed = sb_first_fact(view, SB_FACT_RESUMES);

		if (resumed)
			event->resumed = sb_stream_name_id(stream,
							   sb_syscalls[resumed->key].name.chars);
	}
}

static void put_event(struct sb_stream *stream, const struct sb_record *record)
{
	const struct sb_call *call = &record->call;
	struct sb_printer *p = &stream->printer;
	struct sysbeauty_event event = {
		.start = call->start,
		.wall_offset = sb_wall_time_at(call->start) - call->start,
		.cpu = call->state == SB_RUNNING ? -1 : record->cpu,
	};
	/* A sleep or a sample has the fields of the call that it is in. */
	bool has_call = call->id < SB_ID_DELIVERED;
	u16 type = type_of(call);
	char *message;

	sb_dictionary_reserve(&stream->dictionary, IDS_PER_RECORD);
	event.thread = sb_stream_thread_id(stream, call);
	if (p->view.size)
		event.stack = sb_stream_stack_id(stream, has_call);
	if (has_call)
		describe_call(stream, record, &event);
	if (!has_call)
		event.registers[0] = call->args[0];
	else if (!(call->flags & SB_CALL_NO_ARGS))
		memcpy(event.registers, call->args, sizeof(event.registers));
	if (unlikely(sb_is_of_watch(call)))
		event.duration = sb_watch_duration(&p->view);
	if (unlikely(call->state == SB_GAP) && call->is_unfinished_gap)
		event.flags = SYSBEAUTY_CALL_RUNNING;

	message = sb_begin_part(&p->out, type, &event, sizeof(event));
	if (p->view.size)
		event.flags |= sb_stream_facts(p, record);
	if ((stream->has_futexes || sb_is_of_watch(call)) && has_call &&
	    !(call->flags & SB_CALL_NO_ARGS))
		sb_stream_futexes(p);
	if (stream->has_text)
		put_text(p, type);
	if (p->view.size &&
	    (stream->has_files || sb_is_of_watch(call) ||
	     (stream->has_text && sb_syscalls[call->id].flags & SB_EPOLL)))
		event.flags |= sb_stream_files(p);
	memcpy(message + sizeof(struct sysbeauty_part) + offsetof(struct sysbeauty_event, flags),
	       &event.flags, sizeof(event.flags));
	sb_end_part(&p->out, message);
}

/* Lines that follow each other go into one message, so that the command can copy them at once. */
static void put_line(struct sb_stream *stream, struct sb_printer *file,
		     const struct sb_record *record)
{
	if (!stream->lines)
		stream->lines = sb_begin_part(&file->out, SYSBEAUTY_LINES, NULL, 0);
	sb_print_record(file, record);
	sb_end_part(&file->out, stream->lines);
}

static noinline bool has_context(const struct sb_record *record)
{
	struct sb_view view = sb_view_of_record(record);

	return sb_failed(&record->call) && sb_first_fact(&view, SB_FACT_CONTEXT);
}

void sb_stream_record(struct sb_stream *stream, struct sb_printer *file,
		      const struct sb_record *record)
{
	unsigned int id = record->call.id;

	if (stream->prefers_lines && id != SB_ID_EXITED && !(sb_syscalls[id].flags & SB_EPOLL) &&
	    !(stream->has_files && has_context(record))) {
		put_line(stream, file, record);
		return;
	}
	stream->lines = NULL;
	stream->printer.out = file->out;
	stream->printer.view = sb_view_of_record(record);
	put_event(stream, record);
	file->out = stream->printer.out;
}

void sb_stream_loss(struct sb_stream *stream, struct sb_printer *file, int cpu, u64 count)
{
	const struct sysbeauty_loss loss = { count, cpu };

	stream->lines = NULL;
	sb_begin_part(&file->out, SYSBEAUTY_LOSS, &loss, sizeof(loss));
}

void sb_stream_shortfall(struct sb_stream *stream, struct sb_printer *file,
			 const struct sb_shortfall *shortfall)
{
	const struct sysbeauty_remark remark = {
		.time = shortfall->since,
		.wall_offset = sb_wall_time_at(shortfall->since) - shortfall->since,
		.kind = SYSBEAUTY_REMARK_INCOMPLETE,
		.pid = shortfall->process.pid, .tid = shortfall->process.tid,
	};
	char *message = sb_begin_part(&file->out, SYSBEAUTY_REMARK, &remark, sizeof(remark));

	stream->lines = NULL;
	sb_stream_string(file, sb_put_shortfall(&file->out, shortfall));
	sb_stream_string(file, sb_put_comm(&file->out, shortfall->process.comm));
	sb_end_part(&file->out, message);
}

void sb_stream_cycle_link(struct sb_printer *file, const struct sb_waiter *waiter)
{
	char *message = file->out.pos;

	sb_stream_party(file, SYSBEAUTY_CYCLE_LINK, &waiter->thread, 0, 0);
	sb_stream_string(file, sb_puts(&file->out, waiter->lock));
	sb_end_part(&file->out, message);
}

void sb_stream_cycle_end(struct sb_printer *file, bool is_guess)
{
	u32 flags = is_guess ? SYSBEAUTY_LIKELY : 0;

	sb_begin_part(&file->out, SYSBEAUTY_DEADLOCK, &flags, sizeof(flags));
}
