// SPDX-License-Identifier: GPL-2.0
/* A record as a line: a pure function of the record and the reader's options. */
#include "base/errors.h"
#include "base/wall_clock.h"
#include "decode/signal/signal.h"
#include "decode/text_cache.h"
#include "output.h"

#define START_WIDTH	10
#define DURATION_WIDTH	6

static noinline void put_wall_time(struct sb_out *out, u64 ns)
{
	struct timespec64 wall = ktime_to_timespec64(sb_wall_time_at(ns));

	sb_printf(out, "%ptT.%06ldZ", &wall.tv_sec, wall.tv_nsec / NSEC_PER_USEC);
}

static __always_inline void print_full_time(struct sb_printer *p, u64 ns, unsigned int width)
{
	if (p->options.wall_time)
		put_wall_time(&p->out, ns);
	else
		sb_put_ms(&p->out, ns, width);
}

void sb_print_time(struct sb_printer *p, u64 ns, unsigned int width)
{
	if (p->options.brief && !p->options.wall_time)
		sb_put_time_since_start(p, ns, width);
	else
		print_full_time(p, ns, width);
}

void sb_put_thread(struct sb_out *out, const char *comm, u32 tid)
{
	sb_put_comm(out, comm);
	sb_putc(out, '/');
	sb_put_unsigned(out, tid);
}

static __always_inline struct sb_text_key caller_of(const struct sb_call *call)
{
	struct sb_text_key caller = { .words[2] = call->tid };

	memcpy(caller.words, call->comm, TASK_COMM_LEN);
	return caller;
}

static noinline void format_caller(struct sb_printer *p, const struct sb_call *call)
{
	const char *start = p->out.pos;

	sb_puts(&p->out, "): ");
	sb_put_thread(&p->out, call->comm, call->tid);
	sb_putc(&p->out, ' ');
	sb_remember_text(p, caller_of(call), start);
}

static __always_inline void print_head(struct sb_printer *p, const struct sb_call *call,
				       u64 duration)
{
	print_full_time(p, call->start, START_WIDTH);
	if (unlikely(call->flags & SB_CALL_UNSEEN)) {
		sb_puts(&p->out, " (        ?");
	} else if (likely(duration < NSEC_PER_MSEC)) {
		sb_puts(&p->out, " ( 0");
		sb_put_thousandths(&p->out, (u32)duration / (u32)NSEC_PER_USEC);
		sb_puts(&p->out, " ms");
	} else {
		sb_puts(&p->out, " (");
		sb_put_ms(&p->out, duration, DURATION_WIDTH);
		sb_puts(&p->out, " ms");
	}
	if (!sb_recall_text(p, caller_of(call)))
		format_caller(p, call);
}

void sb_put_call_name(struct sb_out *out, unsigned int id, int nr)
{
	if (sb_syscalls[id].name.len) {
		sb_put_text(out, sb_syscalls[id].name);
	} else {
		sb_puts(out, "syscall_");
		sb_put_signed(out, nr);
	}
}

/* Returns the slots whose types have a note. */
static __always_inline unsigned long
print_args(struct sb_printer *p, const struct sb_syscall *syscall, unsigned long slots,
	   bool is_brief)
{
	const struct sb_call *call = p->view.call;
	const char *first = p->out.pos;
	unsigned long noted = 0;

	if (is_brief)
		p->brief_call = (struct sysbeauty_brief_call){ sb_has_faulted(call) };
	for (; slots; slots &= slots - 1) {
		unsigned long slot = __ffs(slots);
		const struct sb_type *type;
		char *start, *value;

		type = sb_open_slot(&p->view, syscall->row, slot);
		if (!type)
			continue;
		start = p->out.pos;
		sb_put_label(&p->out, sb_arg_name(syscall->row, slot, type), start == first);
		if (unlikely(!sb_is_argument_known(call, slot))) {
			sb_putc(&p->out, '?');
			continue;
		}
		value = p->out.pos;
		sb_print(p, type, call->args[slot]);
		if (unlikely(!p->options.show_zeros) && !(type->flags & SB_KEEP_ZERO) &&
		    sb_reads_as_zero(value, p->out.pos)) {
			p->out.pos = start;
		} else if (is_brief) {
			sb_mark_argument(p, syscall->row->args[slot].brief, type, value);
			sb_shorten_argument(p, start, value);
		}
		if (unlikely(type->note))
			noted |= BIT(slot);
	}
	if (unlikely(sb_is_uring(call->id)))
		sb_print_uring_fields(p, p->out.pos == first);
	return noted;
}

void sb_print_args(struct sb_printer *p, unsigned long slots)
{
	print_args(p, &sb_syscalls[p->view.call->id], slots, p->options.brief);
}

void sb_print_result(struct sb_printer *p)
{
	const struct sb_call *call = p->view.call;
	const struct sb_type *type;

	if (call->state == SB_NORETURN) {
		sb_putc(&p->out, '?');
	} else if (sb_failed(call)) {
		sb_put_error(&p->out, -call->ret, p->options.marks);
	} else if (unlikely(call->flags & SB_CALL_NO_ARGS) &&
		   sb_syscalls[call->id].row->result->select) {
		/* What the result means depends on the arguments. */
		sb_put_signed(&p->out, call->ret);
	} else {
		type = sb_open_slot(&p->view, sb_syscalls[call->id].row, SB_RESULT);
		p->view.slot |= SB_OUTPUT;
		sb_print(p, type, call->ret);
	}
}

static void end_line(struct sb_printer *p)
{
	char *pos = p->out.pos;

	if (unlikely(pos >= p->out.end))
		pos = memcpy(p->out.end, "...", 3) + 3;
	*pos = '\n';
	p->out.pos = pos + 1;
}

void sb_print_siginfo(struct sb_printer *p)
{
	const struct sb_fact *info = sb_first_fact(&p->view, SB_FACT_MEMORY);

	sb_print_mem(p, &sb_delivered_siginfo, sb_bytes_of(info));
}

void sb_print_pause(struct sb_printer *p)
{
	const struct sb_fact *fact = sb_first_fact(&p->view, SB_FACT_TRACER);
	const struct sb_thread *tracer = fact ? (const struct sb_thread *)fact->data : NULL;

	switch ((enum sb_pause)p->view.call->args[0]) {
	case SB_PAUSE_STOPPED:
		sb_puts(&p->out, "stopped by ");
		sb_print(p, &sb_signal, p->view.call->args[1]);
		break;
	case SB_PAUSE_TRACED:
		sb_puts(&p->out, "stopped by its tracer");
		if (tracer) {
			sb_putc(&p->out, ' ');
			sb_put_thread(&p->out, tracer->comm, tracer->tid);
		}
		break;
	case SB_PAUSE_FROZEN:
		sb_puts(&p->out, "frozen");
		break;
	case SB_PAUSE_EXITING:
		sb_puts(&p->out, "asleep while exiting");
		break;
	case SB_PAUSE_FAULT:
		sb_puts(&p->out, "asleep outside any call, likely in a page fault");
		break;
	}
}

static noinline void print_event(struct sb_printer *p)
{
	u64 value = p->view.call->args[0];

	if (p->view.call->id == SB_ID_DELIVERED) {
		sb_puts(&p->out, "--- ");
		sb_print(p, &sb_signal, value);
		sb_putc(&p->out, ' ');
		sb_print_siginfo(p);
		sb_puts(&p->out, " ---");
		sb_print_notes(p, 0);
	} else if (p->view.call->id == SB_ID_PAUSED) {
		sb_puts(&p->out, "--- ");
		sb_print_pause(p);
		sb_puts(&p->out, " ---");
		sb_print_notes(p, 0);
	} else if (SB_EXIT_SIGNAL(value)) {
		sb_puts(&p->out, "+++ killed by ");
		sb_print(p, &sb_signal, SB_EXIT_SIGNAL(value));
		sb_puts(&p->out, SB_EXIT_CORE(value) ? " +++ [core dumped]" : " +++");
	} else {
		sb_printf(&p->out, "+++ exited with %u +++", SB_EXIT_CODE(value));
	}
}

static bool has_noted_facts(const struct sb_view *view)
{
	const struct sb_fact *fact;

	sb_for_each_fact(fact, view)
		if (fact->slot == SB_NOTES)
			return true;
	return false;
}

static __always_inline void print_call(struct sb_printer *p, bool is_brief)
{
	const struct sb_call *call = p->view.call;
	unsigned long noted;

	sb_put_call_name(&p->out, call->id, call->nr);
	sb_putc(&p->out, '(');
	noted = print_args(p, &sb_syscalls[call->id], sb_syscalls[call->id].arguments, is_brief);
	if (call->state == SB_RUNNING) {
		sb_puts(&p->out, ") ...");
	} else {
		sb_puts(&p->out, ") = ");
		sb_print_result(p);
	}
	if (noted || call->is_32bit ||
	    call->flags & (SB_CALL_SECCOMP | SB_CALL_CUT | SB_CALL_READ_AT_EXIT) ||
	    has_noted_facts(&p->view))
		sb_print_notes(p, noted);
}

static noinline void print_watch_record(struct sb_printer *p)
{
	print_head(p, p->view.call, sb_watch_duration(&p->view));
	sb_print_watch_text(p);
	end_line(p);
}

static noinline void print_brief_record(struct sb_printer *p, const struct sb_record *record)
{
	bool is_of_watch = sb_is_of_watch(&record->call);
	char *start = p->out.pos;

	/* Only records get marks. The printer may also write text that nobody would unmark. */
	p->options.marks = true;
	sb_print_brief_head(p, is_of_watch ? sb_watch_duration(&p->view) :
					     record->end - record->call.start);
	if (is_of_watch)
		sb_print_watch_text(p);
	else if (record->call.id >= SB_ID_DELIVERED)
		print_event(p);
	else
		print_call(p, true);
	p->options.marks = false;
	end_line(p);
	start += sysbeauty_unmark(start, start, p->out.pos - 1 - start, SYSBEAUTY_BRIEF);
	*start = '\n';
	p->out.pos = start + 1;
}

void sb_print_record(struct sb_printer *p, const struct sb_record *record)
{
	p->view = sb_view_of_record(record);
	if (p->options.json | p->options.brief) {
		if (p->options.json)
			sb_print_json(p, record);
		else
			print_brief_record(p, record);
		return;
	}
	if (unlikely(sb_is_of_watch(&record->call))) {
		print_watch_record(p);
		return;
	}
	print_head(p, &record->call, record->end - record->call.start);
	if (unlikely(record->call.id >= SB_ID_DELIVERED))
		print_event(p);
	else
		print_call(p, false);
	end_line(p);
}
