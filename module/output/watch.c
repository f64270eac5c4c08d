// SPDX-License-Identifier: GPL-2.0
/* The text of sleeps, samples and gaps. */
#include "decode/common/common.h"
#include "output.h"
#include "symbols/kernel.h"

static void put_time(struct sb_printer *p, const char *label, u64 ns)
{
	sb_puts(&p->out, label);
	sb_put_ms(&p->out, ns, 0);
	sb_puts(&p->out, " ms");
}

static void print_gap(struct sb_printer *p)
{
	const struct sb_slept *slept = sb_gap_sleeps_in(&p->view);

	put_time(p, "outside calls: running ", sb_gap_cpu_time(&p->view));
	put_time(p, ", runnable ", slept->runnable);
	if (slept->asleep)
		put_time(p, ", asleep ", slept->asleep);
}

static void print_sleep(struct sb_printer *p)
{
	const struct sb_off_cpu *off_cpu = sb_off_cpu_in(&p->view);
	const struct sb_call *call = p->view.call;

	if (call->state == SB_SAMPLE) {
		sb_puts(&p->out, "running");
	} else {
		put_time(p, "asleep ", off_cpu->woken_at - call->start);
		put_time(p, ", runnable ", off_cpu->back_at - off_cpu->woken_at);
	}
	if (call->id == SB_ID_PAUSED)
		return;
	sb_puts(&p->out, " in ");
	sb_put_call_name(&p->out, call->id, call->nr);
	sb_putc(&p->out, '(');
	sb_print_args(p, call->shown);
	sb_putc(&p->out, ')');
}

/* Writes what follows the thread's name on the line. */
void sb_print_watch_text(struct sb_printer *p)
{
	const struct sb_call *call = p->view.call;

	sb_puts(&p->out, "--- ");
	if (call->state == SB_GAP)
		print_gap(p);
	else
		print_sleep(p);
	sb_puts(&p->out, call->state == SB_GAP && call->is_unfinished_gap ? " ..." : " ---");
	sb_print_notes(p, 0);
}

/* Writes a worker's function or a device's name. It writes nothing if that is not known. */
noinline void sb_put_job(struct sb_printer *p, const struct sb_waker *waker)
{
	char name[KSYM_SYMBOL_LEN];

	if (waker->kind == SYSBEAUTY_BY_DEVICE) {
		sb_put_comm(&p->out, waker->thread.comm);
	} else if (waker->kind == SYSBEAUTY_BY_WORKER && waker->job) {
		sb_name_kernel_function(name, waker->job, p->view.call->start);
		sb_put_escaped(&p->out, name, strlen(name), SB_ESCAPE_NAME);
	}
}

/* Writes nothing if the record has no such cgroup. */
void sb_put_cgroup_path(struct sb_printer *p, enum sb_controller controller)
{
	const struct sb_fact *path = sb_fact_in(&p->view, SB_NOTES, SB_FACT_CGROUP, controller);

	if (path)
		sb_put_escaped(&p->out, path->data, path->len, SB_ESCAPE_NOTE);
}

static void put_waker(struct sb_printer *p, const struct sb_off_cpu *off_cpu)
{
	const struct sb_waker *waker = &off_cpu->waker;

	if (waker->kind == SYSBEAUTY_BY_NOBODY)
		return;
	sb_puts(&p->out, waker->is_guess ? "likely " : "");
	sb_puts(&p->out, off_cpu->flags & SYSBEAUTY_SLEEP_BIRTH ? "started by " : "woken by ");
	if (waker->kind == SYSBEAUTY_BY_TIMER)
		sb_puts(&p->out, "a timer");
	else if (waker->kind == SYSBEAUTY_BY_DEVICE)
		sb_puts(&p->out, *waker->thread.comm ? "a device: " : "an interrupt");
	else
		sb_put_thread(&p->out, waker->thread.comm, waker->thread.tid);
	if (waker->kind == SYSBEAUTY_BY_WORKER && waker->job)
		sb_puts(&p->out, ": ");
	sb_put_job(p, waker);
}

static void put_rival(struct sb_printer *p, const struct sb_off_cpu *off_cpu)
{
	if (!off_cpu->rival.pid)
		return;
	sb_puts(&p->out, "behind ");
	sb_put_thread(&p->out, off_cpu->rival.comm, off_cpu->rival.pid);
}

static void put_throttling(struct sb_printer *p, const struct sb_off_cpu *off_cpu)
{
	if (!off_cpu->throttled)
		return;
	put_time(p, "throttled for ", off_cpu->throttled);
	sb_puts(&p->out, " in ");
	sb_put_cgroup_path(p, SB_CPU_CGROUP);
}

static void put_circumstance(struct sb_printer *p, const struct sb_off_cpu *off_cpu)
{
	const struct sb_fact *mapped = sb_first_fact(&p->view, SB_FACT_MAPPED);

	if (off_cpu->flags & SYSBEAUTY_SLEEP_LAST) {
		sb_puts(&p->out, "no longer watched");
	} else if (off_cpu->flags & SYSBEAUTY_SLEEP_AFTER_POLL) {
		sb_puts(&p->out, "first use after a poll");
	} else if (off_cpu->flags & SYSBEAUTY_SLEEP_STOPPED) {
		sb_puts(&p->out, "stopped");
	} else if (off_cpu->flags & SYSBEAUTY_SLEEP_RECLAIM) {
		sb_puts(&p->out, "in reclaim");
	} else if (mapped) {
		sb_puts(&p->out, "page fault in ");
		sb_print_file(p, mapped, SB_ESCAPE_NOTE);
	}
}

/* Writes the text of one note of a sleep or a sample. It writes nothing if that has none. */
void sb_put_watch_note(struct sb_printer *p, unsigned int index)
{
	static void (*const writers[SB_NR_WATCH_NOTES])(struct sb_printer *p,
							const struct sb_off_cpu *off_cpu) = {
		put_circumstance, put_waker, put_throttling, put_rival,
	};

	writers[index](p, sb_off_cpu_in(&p->view));
}
