// SPDX-License-Identifier: GPL-2.0
/* A record as a line: a pure function of the record and the reader's options. */
#include <linux/ktime.h>

#include "errors.h"
#include "print.h"

#define START_WIDTH	10
#define DURATION_WIDTH	6

struct sb_options sb_options;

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
	sb_put_comm(&p->out, call->comm);
	sb_putc(&p->out, '/');
	sb_put_unsigned(&p->out, call->tid);
	sb_putc(&p->out, ' ');
}

static void print_name(struct sb_printer *p, const struct sb_syscall *syscall)
{
	if (syscall->name.len) {
		sb_put_text(&p->out, syscall->name);
	} else {
		sb_puts(&p->out, "syscall_");
		sb_put_signed(&p->out, p->view.call->nr);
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
		sb_put_text(&p->out, type->label.len ? type->label : row->args[slot].name);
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
	return noted;
}

static void print_result(struct sb_printer *p, const struct sb_row *row)
{
	const struct sb_call *call = p->view.call;
	const struct sb_type *type;

	if (call->state == SB_NORETURN) {
		sb_putc(&p->out, '?');
	} else if (sb_failed(call)) {
		sb_put_error(&p->out, -call->ret);
	} else {
		type = sb_open_slot(&p->view, row, SB_RESULT);
		p->view.slot |= SB_OUTPUT;
		sb_print(p, type, call->ret);
	}
}

static char *open_note(struct sb_printer *p)
{
	sb_puts(&p->out, " [");
	return p->out.pos;
}

/* A note with no text is taken back. */
static void close_note(struct sb_printer *p, const char *text)
{
	if (p->out.pos == text)
		p->out.pos -= 2;
	else
		sb_putc(&p->out, ']');
}

static void print_notes(struct sb_printer *p, const struct sb_row *row, unsigned long noted)
{
	const struct sb_fact *fact;
	const char *text;

	for (; noted; noted &= noted - 1) {
		const struct sb_type *type = sb_open_slot(&p->view, row, __ffs(noted));

		text = open_note(p);
		type->note(p, type, sb_narrow(&p->view, type, p->view.call->args[__ffs(noted)]));
		close_note(p, text);
	}
	sb_for_each_fact(fact, &p->view) {
		if (fact->kind != SB_FACT_RESUMES)
			continue;
		text = open_note(p);
		sb_puts(&p->out, "resuming ");
		sb_put_text(&p->out, sb_syscalls[fact->key].name);
		close_note(p, text);
	}
	if (p->view.is_32bit) {
		text = open_note(p);
		sb_puts(&p->out, "32-bit");
		close_note(p, text);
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

void sb_print_record(struct sb_printer *p, const struct sb_record *record)
{
	const struct sb_syscall *syscall = &sb_syscalls[record->call.id];
	unsigned long noted;

	p->view = sb_view_of(&record->call, record->facts, record->size - sizeof(*record));
	print_head(p, record);
	print_name(p, syscall);
	sb_putc(&p->out, '(');
	noted = print_args(p, syscall->row);
	if (record->call.state == SB_RUNNING) {
		sb_puts(&p->out, ") ...");
	} else {
		sb_puts(&p->out, ") = ");
		print_result(p, syscall->row);
	}
	print_notes(p, syscall->row, noted);
	end_line(p);
}

void sb_print_loss(struct sb_printer *p, int cpu, u64 count)
{
	sb_printf(&p->out, "CPU:%d [LOST %llu EVENTS]\n", cpu, count);
}
