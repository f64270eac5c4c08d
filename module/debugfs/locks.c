// SPDX-License-Identifier: GPL-2.0
/* locks: a row for each futex that a process waited on or still does, most time first. */
#include <linux/sched/signal.h>
#include <linux/sort.h>

#include "base/memory.h"
#include "table.h"

static const struct sb_column columns[] = {
	{ "pid", 7 }, { "address", 32, true }, { "waits", 8 }, { "timeouts", 8 },
	{ "total_ms", 11 }, { "max_ms", 9 }, { "waker", 0, true },
	{ "holder", 0, true, .only_in_json = true }, {}
};

struct listing {
	struct sb_lock_table *table;
	const struct sb_lock *locks[SB_NR_LOCKS];
	u64 undecided;
	u8 name[SZ_1K] __aligned(8);
	u8 record[SB_READER_RECORD_MAX] __aligned(8);
};

static int by_time(const void *left, const void *right)
{
	const struct sb_lock *a = *(const struct sb_lock *const *)left;
	const struct sb_lock *b = *(const struct sb_lock *const *)right;

	return (a->total < b->total) - (a->total > b->total);
}

static void cell_thread(struct sb_table *table, const struct sb_thread *thread)
{
	if (thread) {
		sb_put_thread(&sb_open_cell(table)->out, thread->comm, thread->tid);
		sb_close_cell(table);
	} else {
		sb_cell_none(table);
	}
}

/* @name has the fact that names the lock, if it has a name. */
static void print_row(struct sb_table *table, const struct sb_lock *lock,
		      const struct sb_view *name)
{
	struct sb_printer *p;

	sb_cell_count(table, lock->pid);
	p = sb_open_cell(table);
	p->view = *name;
	sb_print_named_address(p, NULL, lock->address);
	sb_close_cell(table);
	sb_cell_count(table, lock->waits);
	sb_cell_count(table, lock->timeouts);
	sb_cell_ms(table, lock->total);
	sb_cell_ms(table, lock->max);
	cell_thread(table, sb_top_scorer(&lock->blame.wakes));
	if (p->options.json)
		cell_thread(table, sb_top_scorer(&lock->blame.waiting));
}

/* After the copy was made, so that no wait which has just ended is counted twice. */
static int add_running_waits(struct sb_instance *instance, struct listing *listing)
{
	struct sb_record *record = (struct sb_record *)listing->record;
	struct task_struct *task;
	int tid = 0, kept = 0;

	while (kept >= 0 && READ_ONCE(instance->is_enabled) &&
	       (task = sb_next_traced_thread(instance, &tid))) {
		kept = sb_inspect_futex_wait(instance, task, record);
		put_task_struct(task);
		if (kept && sb_is_undecided(&record->call))
			kept = sb_finish(instance, record);
		if (kept > 0) {
			struct sb_capture cap = sb_reopen(record);

			sb_locks_count(listing->table, &cap, record->end);
		}
		if (fatal_signal_pending(current))
			return -EINTR;
	}
	return min(kept, 0);
}

static int print_locks(struct seq_file *m, struct sb_reader *reader, struct listing *listing)
{
	struct sb_lock_gaps gaps;
	struct sb_table table;
	unsigned int i, count;

	count = sb_locks_list(listing->table, listing->locks, &gaps);
	sort(listing->locks, count, sizeof(*listing->locks), by_time, NULL);
	sb_table_begin(&table, m, reader, columns);
	for (i = 0; i < count && !seq_has_overflowed(m); i++) {
		const struct sb_lock *lock = listing->locks[i];
		struct sb_capture name = {
			.view.facts = listing->name, .buffer = listing->name,
			.capacity = sizeof(listing->name),
		};
		int err;

		err = sb_name_object(&name, (const struct sb_mapping *)lock->mapping,
				     lock->address);
		if (err)
			return err;
		print_row(&table, lock, &name.view);
		cond_resched();
	}
	if (gaps.unseen && !reader->printer.options.json)
		seq_printf(m, "# %llu waits began before tracing, and count from then\n",
			   gaps.unseen);
	sb_table_end(&table, listing->undecided);
	sb_table_lacks(&table, gaps.unlisted, "waits did not fit");
	return 0;
}

int sb_show_locks(struct seq_file *m, struct sb_reader *reader)
{
	struct listing *listing = sb_alloc(sizeof(*listing));
	int err;

	if (!listing)
		return -ENOMEM;
	err = sb_settle(reader->instance, &listing->undecided);
	if (!err) {
		listing->table = sb_locks_copy(reader->instance->locks);
		err = listing->table ? add_running_waits(reader->instance, listing) : -ENOMEM;
	}
	err = err ?: print_locks(m, reader, listing);
	sb_free(listing->table);
	sb_free(listing);
	return err;
}
