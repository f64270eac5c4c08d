// SPDX-License-Identifier: GPL-2.0
/*
 * blocked: every thread that is asleep or stopped, then the deadlocks among them. Programs
 * choose how long that is, so it is made a piece at a time: a line, or a link of a cycle.
 *
 * waiting is the same survey for a report that has ended: only the calls that pass all the
 * filters, each with the time for which this instance has known of it, and no deadlocks.
 * watched is for such a report too, and has what each watched thread did since its last record.
 */
#include <linux/module.h>
#include <linux/sched/signal.h>

#include "base/memory.h"
#include "files.h"
#include "probe/probe.h"

struct survey {
	struct sb_reader reader;	/* its text is the piece at @index */
	struct sb_record *record;
	loff_t index;			/* the first piece is empty */
	bool at_end;
	const struct sb_served *kind;

	struct xarray threads;		/* the start times of those still to see, by tid */
	struct xarray waiters;
	unsigned long searched;		/* for cycles, up to this tid */
	const struct sb_waiter *first;	/* of the cycle being printed */
	bool is_cycle_guessed;
	const struct sb_waiter *link;	/* the next in it */
};

/* Tells a thread from a later one with its tid. */
static void *birth_of(const struct task_struct *task)
{
	return xa_mk_value(task->start_time & LONG_MAX);
}

/* Under the settings lock, since catching up empties the filters for a moment. */
static int list_threads(struct survey *survey)
{
	struct task_struct *task;
	int tid = 0, err = 0;

	sb_lock_settings();
	sb_probes_catch_up();
	while (!err && (task = sb_next_traced_thread(survey->reader.instance, &tid))) {
		err = xa_err(xa_store(&survey->threads, tid, birth_of(task),
				      GFP_KERNEL | __GFP_NOWARN));
		put_task_struct(task);
	}
	sb_unlock_settings();
	return err;
}

/* Call after printing the record. Its lock's name is written behind the line, and taken back. */
static int note_waiter(struct survey *survey, unsigned long switches)
{
	struct sb_printer *p = &survey->reader.printer;
	struct sb_view view = sb_view_of_record(survey->record);
	u64 address = survey->record->call.args[0];
	const struct sb_fact *addr = sb_fact_in(&view, SB_NOTES, SB_FACT_SYMBOL, address);
	char *name = p->out.pos, *end;

	p->out.end = survey->reader.text + survey->reader.capacity;
	if (addr)
		sb_put_named_addr(&p->out, addr);
	else
		sb_put_hex(&p->out, address);
	end = p->out.pos;
	p->out.pos = name;
	return sb_waiters_add(&survey->waiters, survey->record, switches, name, end - name);
}

/* Returns 1 if the thread has a record, 0 if not, or an error. */
static int inspect(struct survey *survey, struct task_struct *task, unsigned long *switches)
{
	const struct sb_instance *instance = survey->reader.instance;

	if (survey->kind == &sb_served_blocked)
		return sb_inspect_sleeper(instance, task, survey->record, switches);
	if (!READ_ONCE(instance->is_enabled))
		return 0;
	if (survey->kind == &sb_served_watched)
		return sb_inspect_watch(instance, task, survey->record, true);
	return sb_inspect_wait(instance, task, survey->record);
}

/* Prints nothing for a thread that is not held up. */
static int print_thread(struct survey *survey, pid_t tid, const void *birth)
{
	bool is_filtered = survey->kind != &sb_served_blocked;
	struct task_struct *task = sb_get_task(tid);
	struct sb_printer *p = &survey->reader.printer;
	unsigned long switches = 0;
	int has_line;

	if (!task)
		return 0;
	has_line = birth_of(task) == birth ? inspect(survey, task, &switches) : 0;
	put_task_struct(task);
	if (has_line <= 0)
		return has_line;
	has_line = sb_finish(survey->reader.instance, survey->record);
	if (has_line < 0 || (!has_line && is_filtered))
		return has_line;
	p->out.end = p->out.pos + SB_LINE_MAX;
	sb_reader_print(&survey->reader, &(struct sb_item){ .record = survey->record });
	return is_filtered ? 0 : note_waiter(survey, switches);
}

static void open_cycle(struct survey *survey)
{
	struct sb_printer *p = &survey->reader.printer;
	const struct sb_waiter *waiter = survey->first;
	bool is_guess = false;

	do {
		is_guess |= waiter->is_guess;
		waiter = xa_load(&survey->waiters, waiter->owner);
	} while (waiter != survey->first);

	if (!survey->reader.stream)
		sb_print_cycle_start(p, is_guess);
	survey->is_cycle_guessed = is_guess;
	survey->link = survey->first;
}

static void go_round_cycle(struct survey *survey)
{
	struct sb_printer *p = &survey->reader.printer;

	if (survey->reader.stream)
		sb_stream_cycle_link(p, survey->link);
	else
		sb_print_cycle_link(p, survey->link, survey->link == survey->first);
	survey->link = xa_load(&survey->waiters, survey->link->owner);
	if (survey->link != survey->first)
		return;
	if (survey->reader.stream)
		sb_stream_cycle_end(p, survey->is_cycle_guessed);
	else
		sb_print_cycle_end(p, survey->first);
	survey->link = NULL;
}

/* After an error, the same piece is tried again. */
static int make_piece(struct survey *survey)
{
	unsigned long tid = 0;
	const void *birth = xa_find(&survey->threads, &tid, ULONG_MAX, XA_PRESENT);
	int err = 0;

	sb_reader_restart(&survey->reader);
	if (birth) {
		err = print_thread(survey, tid, birth);
		if (!err)
			xa_erase(&survey->threads, tid);
		else
			sb_stream_restart(survey->reader.stream);
	} else if (survey->link) {
		go_round_cycle(survey);
	} else {
		survey->first = sb_next_deadlock(survey->reader.instance, &survey->waiters,
						 &survey->searched, survey->record);
		survey->at_end = !survey->first;
		if (survey->first)
			open_cycle(survey);
	}
	return err;
}

static void forget(struct survey *survey)
{
	xa_destroy(&survey->threads);
	sb_free_all(&survey->waiters);
	survey->index = 0;
	survey->searched = 0;
	survey->link = NULL;
	survey->at_end = false;
}

static void *blocked_start(struct seq_file *m, loff_t *pos)
{
	struct survey *survey = m->private;
	int err = 0;

	if (!*pos || *pos < survey->index) {
		forget(survey);
		sb_stream_restart(survey->reader.stream);
		sb_reader_restart(&survey->reader);
		err = list_threads(survey);
	}
	while (!err && survey->index < *pos && !survey->at_end) {
		err = fatal_signal_pending(current) ? -EINTR : make_piece(survey);
		survey->index += !err;
		cond_resched();
	}
	if (err)
		return ERR_PTR(err);
	return survey->at_end ? NULL : survey;
}

static void *blocked_next(struct seq_file *m, void *v, loff_t *pos)
{
	++*pos;
	return blocked_start(m, pos);
}

static void blocked_stop(struct seq_file *m, void *v)
{
}

static int blocked_show(struct seq_file *m, void *v)
{
	const struct survey *survey = v;

	seq_write(m, survey->reader.text, sb_reader_len(&survey->reader));
	return 0;
}

static const struct seq_operations blocked_ops = {
	.start = blocked_start,
	.next = blocked_next,
	.stop = blocked_stop,
	.show = blocked_show,
};

static int blocked_release(struct inode *inode, struct file *file)
{
	const struct seq_file *m = file->private_data;
	struct survey *survey;

	if (!m)
		return 0;
	survey = m->private;
	forget(survey);
	sb_free(survey->record);
	sb_reader_close(&survey->reader);
	return seq_release_private(inode, file);
}

static int blocked_open(struct file *file, const struct sb_opening *opening)
{
	struct survey *survey = __seq_open_private(file, &blocked_ops, sizeof(*survey));
	int err;

	if (!survey)
		return -ENOMEM;
	survey->kind = opening->kind;
	xa_init(&survey->threads);
	xa_init(&survey->waiters);
	survey->record = sb_alloc(SB_READER_RECORD_MAX);
	/* With room for a lock's name behind the longest line. */
	err = sb_reader_open(&survey->reader, opening, SB_LINE_MAX + SZ_4K, false);
	return err ?: survey->record ? 0 : -ENOMEM;
}

static const struct file_operations blocked_fops = {
	.owner = THIS_MODULE,
	.open = sb_open_in_debugfs,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = blocked_release,
};

const struct sb_served sb_served_blocked = { "blocked", &blocked_fops, blocked_open };
const struct sb_served sb_served_waiting = { "waiting", &blocked_fops, blocked_open };
const struct sb_served sb_served_watched = { "watched", &blocked_fops, blocked_open };
