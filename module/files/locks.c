// SPDX-License-Identifier: GPL-2.0
/* locks: a row for each futex that a process waited on, most time first. */
#include <linux/sort.h>

#include "finish.h"
#include "memory.h"
#include "reports/locks.h"
#include "symbols/place.h"
#include "table.h"
#include "types/futex.h"

static const struct sb_column columns[] = {
	{ "pid", 7 }, { "address", 32, true }, { "waits", 8 }, { "timeouts", 8 },
	{ "total_ms", 11 }, { "max_ms", 9 }, { "waker", 0, true }, {}
};

struct listing {
	struct sb_lock locks[SB_NR_LOCKS];
	u8 record[SB_READER_RECORD_MAX] __aligned(8);
};

static int by_time(const void *left, const void *right)
{
	const struct sb_lock *a = left, *b = right;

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

static void print_row(struct sb_table *table, const struct sb_lock *lock,
		      const struct sb_record *named)
{
	const struct sb_thread *waker = sb_lock_waker(lock);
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
	if (waker) {
		sb_put_thread(&sb_open_cell(table)->out, waker->comm, waker->tid);
		sb_close_cell(table);
	} else {
		sb_cell_none(table);
	}
}

static int print_locks(struct seq_file *m, struct sb_reader *reader, struct listing *listing)
{
	struct sb_record *record = (struct sb_record *)listing->record;
	unsigned int i, count = sb_locks_collect(listing->locks);
	struct sb_table table;

	sort(listing->locks, count, sizeof(*listing->locks), by_time, NULL);
	sb_table_begin(&table, m, reader, columns);
	for (i = 0; i < count && !seq_has_overflowed(m); i++) {
		int err = name_lock(&listing->locks[i], record);

		if (err < 0)
			return err;
		print_row(&table, &listing->locks[i], record);
		cond_resched();
	}
	sb_table_end(&table, sb_locks_unlisted(), "waits did not fit");
	return 0;
}

int sb_show_locks(struct seq_file *m, struct sb_reader *reader)
{
	struct listing *listing = sb_alloc(sizeof(*listing));
	int err = listing ? sb_settle() ?: print_locks(m, reader, listing) : -ENOMEM;

	sb_free(listing);
	return err;
}
