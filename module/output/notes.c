// SPDX-License-Identifier: GPL-2.0
/* What follows a call's result: " [a] [b]" in text, "a","b" in JSON, and strings in a stream. */
#include <linux/glob.h>

#include "decode/common/common.h"
#include "stream.h"
#include "symbols/kernel.h"

/* A wait for a CPU is worth a note from this long, and from this part of its call. */
#define CPU_WAIT_MIN_NS		NSEC_PER_MSEC
#define CPU_WAIT_MIN_PART	10
#define BRIEF_FUNCTIONS		2

struct note {
	char *before;
	struct sb_out text;
};

static struct note open_note(struct sb_printer *p)
{
	struct note note = { p->out.pos };

	if (p->options.stream) {
		note.text = sb_open_stream_string(&p->out);
		return note;
	}
	if (!p->options.json) {
		sb_puts(&p->out, " [");
		note.text = p->out;
		return note;
	}
	if (p->out.pos[-1] != '[')
		sb_putc(&p->out, ',');
	note.text = sb_open_json_string(&p->out);
	return note;
}

/* A note with no text is taken back. */
static void close_note(struct sb_printer *p, struct note note)
{
	if (p->out.pos == note.text.pos)
		p->out = (struct sb_out){ note.before, note.text.end };
	else if (p->options.stream)
		sb_close_stream_string(&p->out, note.text);
	else if (p->options.json)
		sb_close_json_string(&p->out, note.text);
	else
		sb_putc(&p->out, ']');
}

static void print_fixed_note(struct sb_printer *p, const char *text)
{
	struct note note = open_note(p);

	sb_puts(&p->out, text);
	close_note(p, note);
}

static void put_resumed(struct sb_printer *p, const struct sb_fact *fact)
{
	sb_puts(&p->out, "resuming ");
	sb_put_text(&p->out, sb_syscalls[fact->key].name);
}

static void put_waker(struct sb_printer *p, const struct sb_fact *fact)
{
	const struct sb_waker *waker = (const struct sb_waker *)fact->data;

	if (waker->is_guess)
		sb_puts(&p->out, "likely ");
	sb_puts(&p->out, "woken by ");
	sb_put_thread(&p->out, waker->thread.comm, waker->thread.tid);
}

static void put_cpu_wait(struct sb_printer *p, const struct sb_fact *fact)
{
	u64 waited = ((const struct sb_slept *)fact->data)->runnable;

	if (waited < CPU_WAIT_MIN_NS || waited * CPU_WAIT_MIN_PART < fact->key ||
	    p->view.call->state == SB_GAP)
		return;
	sb_puts(&p->out, "waited ");
	sb_put_ms(&p->out, waited, 0);
	sb_puts(&p->out, " ms for a CPU");
}

/* Without this note, a waker would seem to explain a long call that has hardly slept. */
static noinline void print_time_on_cpu(struct sb_printer *p, const struct sb_fact *fact)
{
	const struct sb_slept *slept = (const struct sb_slept *)fact->data;
	u64 on_cpu = fact->key - min(slept->asleep + slept->runnable, fact->key);
	struct note note;

	if (slept->asleep > fact->key / 2 || on_cpu * CPU_WAIT_MIN_PART < fact->key ||
	    p->view.call->state == SB_GAP)
		return;
	note = open_note(p);
	sb_puts(&p->out, "on a CPU for ");
	sb_put_ms(&p->out, on_cpu, 0);
	sb_puts(&p->out, " ms");
	close_note(p, note);
}

/* Returns true for a function that only does the waiting, and does not say for what. */
static bool is_way_to_wait(const char *name)
{
	static const char *const globs[] = {
		"*wait_for_common*", "*wait_for_completion*", "*wait_on_bit*", "bit_wait*",
		"folio_wait_bit*", "wait_on_page_bit*", "*mutex_lock*", "rwsem_down_*",
		"down_read*", "down_write*", "__down*", "rt_mutex_*", "rwbase_*",
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(globs); i++)
		if (glob_match(globs[i], name))
			return true;
	return false;
}

/* Brief lines show the first two functions that say what the call waited for. */
static void put_slept_in(struct sb_printer *p, const struct sb_fact *fact)
{
	struct sb_kernel_walk walk = SB_KERNEL_WALK(fact, p->view.call);
	char *first = NULL, *telling = NULL, *rest = NULL;
	unsigned int nr_telling = 0;

	while (sb_next_kernel_function(&walk)) {
		sb_puts(&p->out, walk.count > 1 ? " < " : "slept in ");
		first = first ?: p->out.pos;
		if (p->options.marks && !telling && !is_way_to_wait(walk.name))
			telling = p->out.pos;
		if (telling && nr_telling++ == BRIEF_FUNCTIONS)
			rest = p->out.pos;
		sb_put_escaped(&p->out, *walk.name ? walk.name : "?", strlen(walk.name) ?: 1,
			       SB_ESCAPE_NAME);
	}
	if (walk.count && !walk.is_whole)
		sb_puts(&p->out, " < ...");
	if (rest)
		sb_mark_written(p, rest, p->out.pos, SYSBEAUTY_MARK_REST);
	if (telling)
		sb_mark_written(p, first, telling, SYSBEAUTY_MARK_DETAIL);
}

static void put_woken(struct sb_printer *p, const struct sb_fact *fact)
{
	const struct sb_thread *woken = (const struct sb_thread *)fact->data;
	unsigned int i, count = fact->len / sizeof(*woken);

	sb_puts(&p->out, "woke ");
	for (i = 0; i < count; i++) {
		sb_put_thread(&p->out, woken[i].comm, woken[i].tid);
		if (i + 1 < fact->key)
			sb_puts(&p->out, ", ");
	}
	if (count < fact->key)
		sb_puts(&p->out, "...");
}

const char *const sb_kernel_lock_names[] = SYSBEAUTY_KERNEL_LOCK_NAMES;

static void put_owner(struct sb_printer *p, const struct sb_fact *fact)
{
	static const char unknown[TASK_COMM_LEN] = "?";
	const struct sb_owner *owner = (const struct sb_owner *)fact->data;
	const struct sb_thread *thread = &owner->thread;

	if (owner->is_guess)
		sb_puts(&p->out, "likely ");
	if (owner->kernel_lock) {
		sb_puts(&p->out, sb_kernel_lock_names[owner->kernel_lock]);
		sb_puts(&p->out, " lock ");
	}
	sb_puts(&p->out, owner->is_inherited ? "inherited locked from " : "held by ");
	if (owner->is_readers)
		sb_puts(&p->out, "readers");
	else if (thread->tid)
		sb_put_thread(&p->out, *thread->comm ? thread->comm : unknown, thread->tid);
	else
		sb_puts(&p->out, "?/?");
	if (owner->has_exited)
		sb_puts(&p->out, " (exited)");
}

static void put_overdue(struct sb_printer *p, const struct sb_fact *fact)
{
	static const char *const subjects[] = {
		[SYSBEAUTY_OVERDUE_CALL] = "its call", [SYSBEAUTY_OVERDUE_GAP] = "its gap",
		[SYSBEAUTY_OVERDUE_REQUEST] = "its request",
	};
	const struct sb_off_cpu *off_cpu = sb_off_cpu_in(&p->view);

	sb_puts(&p->out, "overdue: ");
	sb_puts(&p->out, subjects[*(const u32 *)fact->data]);
	sb_puts(&p->out, off_cpu->flags & SYSBEAUTY_SLEEP_UNFINISHED ? " has lasted " : " took ");
	sb_put_ms(&p->out, off_cpu->back_at - min(fact->key, off_cpu->back_at), 0);
	sb_puts(&p->out, " ms");
}

static void put_unsure(struct sb_printer *p, const struct sb_fact *fact)
{
	sb_puts(&p->out, "not sure to match paths");
}

void sb_put_extack(struct sb_out *out, const struct sb_fact *fact)
{
	sb_put_escaped(out, fact->data, strnlen(fact->data, fact->len), SB_ESCAPE_NOTE);
	if (fact->cut)
		sb_puts(out, "...");
}

static void put_extack(struct sb_printer *p, const struct sb_fact *fact)
{
	if (!fact->data[0])
		return;
	sb_puts(&p->out, "kernel: ");
	sb_put_extack(&p->out, fact);
}

static void print_path_note(struct sb_printer *p, const char *label, const struct sb_fact *file)
{
	struct note note;

	if (!file)
		return;
	note = open_note(p);
	sb_puts(&p->out, label);
	sb_print_file(p, file, SB_ESCAPE_NOTE);
	close_note(p, note);
}

static void print_numbered_notes(struct sb_printer *p, unsigned int count,
				 void (*put)(struct sb_printer *p, unsigned int index))
{
	unsigned int i;

	for (i = 0; i < count; i++) {
		struct note note = open_note(p);

		put(p, i);
		close_note(p, note);
	}
}

static void put_file_name(struct sb_out *out, const struct sb_named_file *file)
{
	sb_put_escaped(out, sb_path_of_file(file) + file->path_len - file->name_len,
		       file->name_len, SB_ESCAPE_NAME);
}

/* @file is NULL unless the note is about one, in which case its name comes first. */
static void print_callers_note(struct sb_printer *p, const struct sb_named_file *file,
			       const char *text)
{
	struct note note = open_note(p);

	sb_mark(p, SYSBEAUTY_MARK_CALLERS);
	if (file)
		put_file_name(&p->out, file);
	sb_puts(&p->out, text);
	sb_mark(p, SYSBEAUTY_MARK_END);
	close_note(p, note);
}

static void print_doubts_about_frames(struct sb_printer *p)
{
	const struct sb_named_file *too_large = NULL;
	struct sb_frames frames = {};
	bool is_guess = false;

	while (sb_next_frame(&p->view, &frames)) {
		if (frames.addr->is_too_large)
			too_large = frames.file;
		is_guess |= frames.addr->is_guess;
	}
	if (too_large)
		print_callers_note(p, too_large, " is too large for the symbol cache");
	if (is_guess)
		print_callers_note(p, NULL, "likely callers: JIT code can hide some");
}

/* Most frames lie in the file of the one before, so its text is copied. */
static void put_frame_file(struct sb_out *out, const struct sb_named_file *file,
			   const struct sb_named_file **last, struct sb_text *text)
{
	const char *start = sb_out_short(out);

	if (file == *last) {
		sb_put_text(out, *text);
		return;
	}
	sb_puts(out, " (");
	put_file_name(out, file);
	sb_putc(out, ')');
	*text = (struct sb_text){ start, out->pos - start };
	*last = out->pos < out->end ? file : NULL;
}

static void print_frames(struct sb_printer *p)
{
	const struct sb_named_file *last_file = NULL;
	struct sb_frames frames = {};
	struct sb_text file_text = {};
	struct note note;

	print_doubts_about_frames(p);
	/* A stream sends each stack once, and the command writes this note. */
	if (p->options.stream)
		return;
	note = open_note(p);
	while (sb_next_frame(&p->view, &frames)) {
		sb_puts(&p->out, frames.fact->key ? " < " : "at ");
		if (frames.addr->is_signal)
			sb_puts(&p->out, "signal handler");
		else
			sb_put_named_addr(&p->out, frames.fact);
		if (frames.addr->has_file)
			put_frame_file(&p->out, frames.file, &last_file, &file_text);
	}
	if (frames.addr && !frames.addr->is_last)
		sb_puts(&p->out, " < ?");
	close_note(p, note);
}

void sb_print_notes(struct sb_printer *p, unsigned long noted)
{
	static void (*const writers[SB_FACT_FRAME])(struct sb_printer *p,
						    const struct sb_fact *fact) = {
		[SB_FACT_RESUMES] = put_resumed,
		[SB_FACT_EXTACK] = put_extack,
		[SB_FACT_UNSURE] = put_unsure,
		[SB_FACT_WAKER] = put_waker,
		[SB_FACT_SLEPT] = put_cpu_wait,
		[SB_FACT_SLEPT_IN] = put_slept_in,
		[SB_FACT_WOKEN] = put_woken,
		[SB_FACT_OWNER] = put_owner,
		[SB_FACT_OVERDUE] = put_overdue,
	};
	const struct sb_call *call = p->view.call;
	const struct sb_row *row = sb_syscalls[call->id].row;
	const struct sb_fact *fact;
	u64 kinds = 0;
	struct note note;

	for (; noted; noted &= noted - 1) {
		unsigned int slot = __ffs(noted);
		const struct sb_type *type = sb_open_slot(&p->view, row, slot);

		note = open_note(p);
		type->note(p, type, sb_narrow(&p->view, type, call->args[slot]));
		close_note(p, note);
	}
	if (call->flags & SB_CALL_SECCOMP)
		print_fixed_note(p, "likely: refused by seccomp");
	sb_for_each_fact(fact, &p->view) {
		if (fact->slot != SB_NOTES)
			continue;
		kinds |= BIT_ULL(fact->kind);
		if (fact->kind >= ARRAY_SIZE(writers) || !writers[fact->kind])
			continue;
		if (fact->kind == SB_FACT_SLEPT && unlikely(fact->key >= SB_LONG_CALL_NS))
			print_time_on_cpu(p, fact);
		note = open_note(p);
		writers[fact->kind](p, fact);
		close_note(p, note);
	}
	if (kinds & BIT_ULL(SB_FACT_URING))
		print_numbered_notes(p, SB_NR_URING_NOTES, sb_put_uring_note);
	if (kinds & BIT_ULL(SB_FACT_OFF_CPU))
		print_numbered_notes(p, SB_NR_WATCH_NOTES, sb_put_watch_note);
	if (kinds & BIT_ULL(SB_FACT_PROGRAM))
		print_path_note(p, "program ", sb_first_fact(&p->view, SB_FACT_PROGRAM));
	if (kinds & BIT_ULL(SB_FACT_CWD))
		print_path_note(p, "cwd ", sb_noted_cwd(&p->view));
	if (call->flags & SB_CALL_CUT)
		print_fixed_note(p, "arguments cut");
	/* A call that has been refused leaves its arguments as they were. */
	if (call->flags & SB_CALL_READ_AT_EXIT && !sb_failed(call))
		print_fixed_note(p, "arguments as at its end");
	if (call->is_32bit)
		print_fixed_note(p, "32-bit");
	if (kinds & BIT_ULL(SB_FACT_FRAME))
		print_frames(p);
}
