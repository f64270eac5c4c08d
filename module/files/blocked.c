// SPDX-License-Identifier: GPL-2.0
/* blocked: every thread that is asleep in a call, then the deadlocks among them. */
#include <linux/module.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>

#include "files.h"
#include "filter/filter.h"
#include "finish.h"
#include "hooks.h"
#include "memory.h"
#include "reports/deadlock.h"
#include "reports/inspect.h"
#include "types/symbol.h"

struct survey {
	struct seq_file *m;
	struct sb_reader *reader;
	struct xarray waiters;
	struct sb_record *record;
};

/* A reference to the next thread from @tid on that the filters pass; @tid moves past it. */
static struct task_struct *next_thread_from(int *tid)
{
	struct task_struct *task = NULL;
	struct pid *pid;

	do {
		cond_resched();
		rcu_read_lock();
		pid = find_ge_pid(*tid, &init_pid_ns);
		if (pid) {
			*tid = pid_nr(pid) + 1;
			task = pid_task(pid, PIDTYPE_PID);
		}
		preempt_disable();
		task = task && sb_filter_process(task) && sb_filter_other_task(task) ?
		       get_task_struct(task) : NULL;
		preempt_enable();
		rcu_read_unlock();
	} while (pid && !task);
	return task;
}

/* Call after printing the record, whose view the printer still has. */
static int note_waiter(struct survey *survey, unsigned long switches)
{
	struct sb_reader *reader = survey->reader;
	struct sb_printer *p = &reader->printer;
	u64 address = survey->record->call.args[0];
	const struct sb_fact *place = sb_fact_in(&p->view, SB_NOTES, SB_FACT_SYMBOL, address);
	size_t len;

	if (place)
		sb_put_place(&p->out, place);
	else
		sb_put_hex(&p->out, address);
	len = sb_reader_len(reader);
	sb_reader_restart(reader);
	return sb_waiters_add(&survey->waiters, survey->record, switches, reader->text, len);
}

static int print_sleepers(struct survey *survey)
{
	struct task_struct *task;
	unsigned long switches;
	int tid = 1, err = 0;

	while (!err && !seq_has_overflowed(survey->m) && (task = next_thread_from(&tid))) {
		bool asleep = sb_inspect_sleeper(task, survey->record, &switches);

		put_task_struct(task);
		if (fatal_signal_pending(current))
			return -EINTR;
		if (!asleep)
			continue;
		err = sb_finish(survey->record);
		if (err < 0)
			break;
		sb_print_record(&survey->reader->printer, survey->record);
		sb_reader_flush(survey->reader, survey->m);
		err = note_waiter(survey, switches);
	}
	return err;
}

static void print_link(struct sb_printer *p, const struct sb_waiter *waiter)
{
	struct sb_out opened;

	if (!p->options.json) {
		sb_put_thread(&p->out, waiter->thread.comm, waiter->thread.tid);
		sb_printf(&p->out, " -> %s -> ", waiter->lock);
		return;
	}
	sb_printf(&p->out, "{\"pid\":%u,\"tid\":%u,\"comm\":", waiter->pid, waiter->thread.tid);
	opened = sb_open_json_string(&p->out);
	sb_put_comm(&p->out, waiter->thread.comm);
	sb_close_json_string(&p->out, opened);
	sb_puts(&p->out, ",\"lock\":");
	opened = sb_open_json_string(&p->out);
	sb_puts(&p->out, waiter->lock);
	sb_close_json_string(&p->out, opened);
	sb_putc(&p->out, '}');
}

static void print_deadlock(struct survey *survey, const struct sb_waiter *first)
{
	struct sb_printer *p = &survey->reader->printer;
	const struct sb_waiter *waiter = first;
	bool is_guess = false;

	do {
		is_guess |= waiter->is_guess;
		waiter = xa_load(&survey->waiters, waiter->owner);
	} while (waiter != first);

	if (p->options.json)
		sb_printf(&p->out, "{\"type\":\"deadlock\",\"likely\":%s,\"cycle\":[",
			  is_guess ? "true" : "false");
	else
		sb_puts(&p->out, is_guess ? "DEADLOCK (likely): " : "DEADLOCK: ");
	do {
		if (p->options.json && waiter != first)
			sb_putc(&p->out, ',');
		print_link(p, waiter);
		sb_reader_flush(survey->reader, survey->m);
		waiter = xa_load(&survey->waiters, waiter->owner);
	} while (waiter != first);
	if (p->options.json)
		sb_puts(&p->out, "]}");
	else
		sb_put_thread(&p->out, first->thread.comm, first->thread.tid);
	sb_putc(&p->out, '\n');
	sb_reader_flush(survey->reader, survey->m);
}

int sb_show_blocked(struct seq_file *m, struct sb_reader *reader)
{
	struct survey survey = { m, reader, .record = sb_alloc(SB_READER_RECORD_MAX) };
	const struct sb_waiter *first;
	unsigned long from = 0;
	int err;

	if (!survey.record)
		return -ENOMEM;
	kernel_param_lock(THIS_MODULE);
	sb_hooks_catch_up();
	kernel_param_unlock(THIS_MODULE);

	xa_init(&survey.waiters);
	err = print_sleepers(&survey);
	while (!err && !seq_has_overflowed(m) &&
	       (first = sb_next_deadlock(&survey.waiters, &from, survey.record)))
		print_deadlock(&survey, first);
	sb_free_all(&survey.waiters);
	sb_free(survey.record);
	return err;
}
