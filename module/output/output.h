/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Output
 *
 * A record as a line of text or of JSON; stream.h has the binary form. Printing is a pure
 * function of the record and the reader's options: it looks at no task and no file, and so shows
 * the call as it was. Only the names of kernel functions come from outside the record.
 */
#ifndef SB_OUTPUT_H
#define SB_OUTPUT_H

#include "decode/values.h"
#include "history/history.h"
#include "reports/reports.h"

/* Only a crafted program gets near it. A line that reaches it ends in "...". */
#define SB_LINE_MAX	SZ_256K

/* Whole lines, as text or as JSON. */
void sb_print_record(struct sb_printer *p, const struct sb_record *record);
void sb_print_loss(struct sb_printer *p, int cpu, u64 count);
void sb_print_lack(struct sb_printer *p, u64 count, const char *what);
void sb_print_shortfall(struct sb_printer *p, const struct sb_shortfall *shortfall);
void sb_put_shortfall(struct sb_out *out, const struct sb_shortfall *shortfall);

/* deadlock.c: a cycle's line, in pieces, since programs choose how long it is. */
void sb_print_cycle_start(struct sb_printer *p, bool is_guess);
void sb_print_cycle_link(struct sb_printer *p, const struct sb_waiter *waiter, bool is_first);
void sb_print_cycle_end(struct sb_printer *p, const struct sb_waiter *first);

/* The parts that both forms have. */
void sb_print_time(struct sb_printer *p, u64 ns, unsigned int width);
void sb_put_thread(struct sb_out *out, const char *comm, u32 tid);
void sb_put_call_name(struct sb_out *out, unsigned int id, int nr);
void sb_print_args(struct sb_printer *p, unsigned long slots);
void sb_print_result(struct sb_printer *p);
void sb_print_siginfo(struct sb_printer *p);
void sb_print_pause(struct sb_printer *p);

static inline struct sb_text sb_arg_name(const struct sb_row *row, unsigned int slot,
					 const struct sb_type *type)
{
	return type->label.len ? type->label : row->args[slot].name;
}

/* brief.c */
void sb_mark_if_minor(struct sb_printer *p, u8 brief, const struct sb_type *type, char *text);
void sb_shorten_argument(struct sb_printer *p, char *start, char *value);
void sb_put_time_since_start(struct sb_printer *p, u64 ns, unsigned int width);
void sb_print_brief_head(struct sb_printer *p, u64 duration);

/* As sb_mark_if_minor(), but quick for the many values that cannot be minor. */
static __always_inline void sb_mark_argument(struct sb_printer *p, u8 brief,
					     const struct sb_type *type, char *text)
{
	if (brief || (*text == '0' && (type->capture_out || type->flags & SB_BUFFER ||
				       type->print == sb_print_flags)))
		sb_mark_if_minor(p, brief, type, text);
}

/* Returns true if show_zeros=N leaves out an argument whose value has this text. */
static inline bool sb_reads_as_zero(const char *text, const char *end)
{
	if (end[-1] != '0' && end[-1] != 'L')
		return false;
	if (end - text == 1)
		return *text == '0';
	if (end - text == 4 && !memcmp(text, "NULL", 4))
		return true;
	if (end - text > 2 && !memcmp(text, "0x", 2))
		text += 2;
	return text < end && *text == '0' && !memchr_inv(text, '0', end - text);
}

/* A walk over a record's frames, innermost first. It begins zeroed. */
struct sb_frames {
	const struct sb_fact *fact;
	const struct sb_named_addr *addr;
	const struct sb_named_file *file;	/* if @addr has one */
};

static inline bool sb_next_frame(const struct sb_view *view, struct sb_frames *frames)
{
	const void *at = frames->fact ? (const void *)frames->fact +
					sb_fact_size(frames->fact->len) : view->facts;
	const struct sb_fact *fact;

	for (; at < view->facts + view->size; at += sb_fact_size(fact->len)) {
		fact = at;
		if (fact->kind == SB_FACT_IMAGE)
			frames->file = (const struct sb_named_file *)fact->data;
		if (fact->kind == SB_FACT_FRAME) {
			frames->fact = fact;
			frames->addr = (const struct sb_named_addr *)fact->data;
			return true;
		}
	}
	return false;
}

/* notes.c. @noted has the slots whose types have a note. */
void sb_put_extack(struct sb_out *out, const struct sb_fact *fact);
extern const char *const sb_kernel_lock_names[];

void sb_print_notes(struct sb_printer *p, unsigned long noted);

/* watch.c: sleeps, samples and gaps. */
void sb_print_watch_text(struct sb_printer *p);
void sb_put_job(struct sb_printer *p, const struct sb_waker *waker);
void sb_put_cgroup_path(struct sb_printer *p, enum sb_controller controller);
void sb_put_watch_note(struct sb_printer *p, unsigned int index);

#define SB_NR_WATCH_NOTES	4

/* Returns the times of the viewed sleep or sample. */
static inline const struct sb_off_cpu *sb_off_cpu_in(const struct sb_view *view)
{
	return (const struct sb_off_cpu *)((const struct sb_fact *)view->facts)->data;
}

static inline u64 sb_watched_since(const struct sb_view *view)
{
	return ((const struct sb_fact *)view->facts)->key;
}

static inline bool sb_is_thread_or_worker(const struct sb_waker *waker)
{
	return waker->kind == SYSBEAUTY_BY_THREAD || waker->kind == SYSBEAUTY_BY_WORKER;
}

static inline bool sb_has_job(const struct sb_waker *waker)
{
	return waker->kind == SYSBEAUTY_BY_DEVICE ? *waker->thread.comm :
	       waker->kind == SYSBEAUTY_BY_WORKER && waker->job;
}

/* Returns the sleeps of the viewed gap. */
static inline const struct sb_slept *sb_gap_sleeps_in(const struct sb_view *view)
{
	return (const struct sb_slept *)((const struct sb_fact *)view->facts)->data;
}

/* A ring can move a record's end, so these kinds of record have their duration in a fact. */
static inline u64 sb_watch_duration(const struct sb_view *view)
{
	return view->call->state == SB_GAP ? ((const struct sb_fact *)view->facts)->key :
					     sb_off_cpu_in(view)->back_at - view->call->start;
}

/* Returns the part of the viewed gap in which the thread was on a CPU. */
static inline u64 sb_gap_cpu_time(const struct sb_view *view)
{
	const struct sb_slept *slept = sb_gap_sleeps_in(view);

	return sb_watch_duration(view) -
	       min(slept->asleep + slept->runnable, sb_watch_duration(view));
}

/* uring.c: what an io_uring operation has beyond a call's arguments, and its notes. */
#define SB_NR_URING_NOTES	6

void sb_print_uring_fields(struct sb_printer *p, bool is_first);
void sb_put_uring_note(struct sb_printer *p, unsigned int index);

/* json.c and json_notes.c */
void sb_put_build_id(struct sb_out *out, const struct sb_named_file *file);
void sb_put_stamp(struct sb_out *out, const struct sb_named_file *file);
void sb_print_json(struct sb_printer *p, const struct sb_record *record);

#endif
