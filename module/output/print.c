// SPDX-License-Identifier: GPL-2.0
/* A record as a line: a pure function of the record and the reader's options. */
#include <linux/ktime.h>

#include "base/errors.h"
#include "decode/signal/signal.h"
#include "output.h"

#define START_WIDTH	10
#define DURATION_WIDTH	6

void sb_print_time(struct sb_printer *p, u64 ns, unsigned int width)
{
	struct timespec64 wall;

	if (!p->options.wall_time) {
		sb_put_ms(&p->out, ns, width);
		return;
	}
	wall = ktime_to_timespec64(ktime_mono_to_real(ns));
	sb_printf(&p->out, "%ptT.%06ldZ", &wall.tv_sec, wall.tv_nsec / NSEC_PER_USEC);
}

void sb_put_thread(struct sb_out *out, const char *comm, u32 tid)
{
	sb_put_comm(out, comm);
	sb_putc(out, '/');
	sb_put_unsigned(out, tid);
}

static void print_head(struct sb_printer *p, const struct sb_record *record)
{
	const struct sb_call *call = &record->call;

	sb_print_time(p, call->start, START_WIDTH);
	if (call->flags & SB_CALL_UNSEEN) {
		sb_puts(&p->out, " (        ?): ");
	} else {
		sb_puts(&p->out, " (");
		sb_put_ms(&p->out, record->end - call->start, DURATION_WIDTH);
		sb_puts(&p->out, " ms): ");
	}
	sb_put_thread(&p->out, call->comm, call->tid);
	sb_putc(&p->out, ' ');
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

static bool reads_as_zero(const char *text, const char *end)
{
	if (end - text == 4 && !memcmp(text, "NULL", 4))
		return true;
	if (end - text > 2 && !memcmp(text, "0x", 2))
		text += 2;
	return text < end && !memchr_inv(text, '0', end - text);
}

/* Returns the slots whose types have a note. */
static unsigned long print_args(struct sb_printer *p, const struct sb_row *row)
{
	const struct sb_call *call = p->view.call;
	char *first = p->out.pos;
	unsigned long noted = 0;
	unsigned int slot;

	for (slot = 0; slot < SB_NR_ARGS; slot++) {
		const struct sb_type *type = sb_open_slot(&p->view, row, slot);
		char *start = p->out.pos, *value;

		if (!type)
			continue;
		if (start != first)
			sb_puts(&p->out, ", ");
		sb_put_text(&p->out, sb_arg_name(row, slot, type));
		sb_puts(&p->out, ": ");
		if (unlikely(call->flags & SB_CALL_NO_ARGS)) {
			sb_putc(&p->out, '?');
			continue;
		}
		value = p->out.pos;
		sb_print(p, type, call->args[slot]);
		if (!p->options.show_zeros && !(type->flags & SB_KEEP_ZERO) &&
		    reads_as_zero(value, p->out.pos))
			p->out.pos = start;
		if (type->note)
			noted |= BIT(slot);
	}
	if (unlikely(sb_is_uring(call->id)))
		sb_print_uring_fields(p, p->out.pos == first);
	return noted;
}

void sb_print_result(struct sb_printer *p)
{
	const struct sb_call *call = p->view.call;
	const struct sb_type *type;

	if (call->state == SB_NORETURN) {
		sb_putc(&p->out, '?');
	} else if (sb_failed(call)) {
		sb_put_error(&p->out, -call->ret);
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

static void print_call(struct sb_printer *p)
{
	const struct sb_call *call = p->view.call;
	unsigned long noted;

	sb_put_call_name(&p->out, call->id, call->nr);
	sb_putc(&p->out, '(');
	noted = print_args(p, sb_syscalls[call->id].row);
	if (call->state == SB_RUNNING) {
		sb_puts(&p->out, ") ...");
	} else {
		sb_puts(&p->out, ") = ");
		sb_print_result(p);
	}
	if (noted || p->view.size || call->is_32bit ||
	    call->flags & (SB_CALL_SECCOMP | SB_CALL_CUT))
		sb_print_notes(p, noted);
}

void sb_print_record(struct sb_printer *p, const struct sb_record *record)
{
	p->view = sb_view_of_record(record);
	if (p->options.json) {
		sb_print_json(p, record);
		return;
	}
	print_head(p, record);
	if (unlikely(record->call.id >= SB_ID_DELIVERED))
		print_event(p);
	else
		print_call(p);
	end_line(p);
}
