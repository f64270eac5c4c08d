// SPDX-License-Identifier: GPL-2.0
/* locks: a row for each futex that a process waited on or still does, most time first. */
#include <linux/sched/signal.h>
#include <linux/sort.h>

#include "base/memory.h"
#include "counters/locks.h"
#include "decode/futex/futex.h"
#include "output/table.h"
#include "probe/hooks.h"
#include "reports/finish.h"
#include "reports/inspect.h"
#include "symbols/place.h"

static const struct sb_column columns[] = {
	{ "pid", 7 }, { "address", 32, true }, { "waits", 8 }, { "timeouts", 8 },
	{ "total_ms", 11 }, { "max_ms", 9 }, { "waker", 0, true },
	{ "holder", 0, true, .only_in_json = true }, {}
};

struct listing {
	struct sb_lock_table *table;
	const struct sb_lock *locks[SB_NR_LOCKS];
	u64 undecided;
	u8 record[SB_READER_RECORD_MAX] __aligned(8);
};

static int by_time(const void *left, const void *right)
{
	const struct sb_lock *a = *(const struct sb_lock *const *)left;
	const struct sb_lock *b = *(const struct sb_lock *const *)right;

	return (a->total < b->total) - (a->total > b->total);
}

/* As a wait on it would be named that a probe had left unfinished. */
static int name_lock(const struct sb_lock *lock, struct sb_record *record)
{
	const struct sb_request request = { .name_futexes = true };
	struct sb_capture cap;

	*record = (struct sb_record){
		.size = sizeof(*record),
		.call = {
			.id = sb_syscall_id(__NR_futex, false), .flags = SB_CALL_UNFINISHED,
			.args = { lock->address, FUTEX_WAIT },
		},
	};
	cap = sb_reopen(record);
	sb_capture_note(&cap, SB_FACT_REQUEST, 0, &request, sizeof(request));
	sb_capture_note(&cap, SB_FACT_MAPPING, 0, lock->mapping, sizeof(lock->mapping));
	record->size += cap.view.size;
	return sb_finish(record);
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

static void print_row(struct sb_table *table, const struct sb_lock *lock,
		      const struct sb_record *named)
{
	struct sb_printer *p;

	sb_cell_count(table, lock->pid);
	p = sb_open_cell(table);
	p->view = sb_view_of_record(named);
	sb_print(p, &sb_futex_address, lock->address);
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
static int add_running_waits(struct listing *listing)
{
	struct sb_record *record = (struct sb_record *)listing->record;
	struct task_struct *task;
	int tid = 0, kept = 0;

	while (kept >= 0 && sb_hooks_are_enabled() && (task = sb_next_traced_thread(&tid))) {
		kept = sb_inspect_waiter(task, record);
		put_task_struct(task);
		if (kept && record->call.flags & SB_CALL_UNDECIDED)
			kept = sb_finish(record);
		if (kept > 0) {
			struct sb_capture cap = sb_reopen(record);

			sb_locks_count_in(listing->table, &cap, record->end);
		}
		if (fatal_signal_pending(current))
			return -EINTR;
	}
	return min(kept, 0);
}

static int print_locks(struct seq_file *m, struct sb_reader *reader, struct listing *listing)
{
	struct sb_record *record = (struct sb_record *)listing->record;
	struct sb_lock_gaps gaps;
	struct sb_table table;
	unsigned int i, count;

	count = sb_locks_list(listing->table, listing->locks, &gaps);
	sort(listing->locks, count, sizeof(*listing->locks), by_time, NULL);
	sb_table_begin(&table, m, reader, columns);
	for (i = 0; i < count && !seq_has_overflowed(m); i++) {
		int err = name_lock(listing->locks[i], record);

		if (err < 0)
			return err;
		print_row(&table, listing->locks[i], record);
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
	err = sb_settle(&listing->undecided);
	if (!err) {
		listing->table = sb_locks_copy();
		err = listing->table ? add_running_waits(listing) : -ENOMEM;
	}
	err = err ?: print_locks(m, reader, listing);
	sb_free(listing->table);
	sb_free(listing);
	return err;
}
