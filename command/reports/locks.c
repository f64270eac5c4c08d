// SPDX-License-Identifier: GPL-2.0
/* The locks report, which docs/files.md describes. */
#include "formats/format.h"
#include "futexes.h"

static void *create(const struct origin *origin)
{
	return futexes_create(false);
}

static void cell_thread(struct table *table, const struct user *user)
{
	char *text = !user ? NULL : user->tid ? g_strdup_printf("%s/%d", user->comm, user->tid) :
						g_strdup(user->comm);

	cell_text(table, text);
	g_free(text);
}

static void cell_address(struct table *table, const struct lock *lock)
{
	char *symbol = lock->symbol ? address_text(lock, lock->symbol) : NULL;
	char *text = symbol ? g_strdup_printf("%#llx<%s>", lock->address, symbol) :
			      g_strdup_printf("%#llx", lock->address);

	cell_text(table, text);
	g_free(text);
	g_free(symbol);
}

static void put_row(struct table *table, const struct lock *lock)
{
	const struct user *user, *waker = NULL, *holder = NULL;

	for_each_pointer(user, lock->releasers.sorted) {
		if (user->charge.nr_wakes > (waker ? waker->charge.nr_wakes : 0))
			waker = user;
		if (user->charge.total && !holder)
			holder = user;
	}
	cell_count(table, lock->process->pid);
	cell_address(table, lock);
	cell_count(table, lock->waits);
	cell_count(table, lock->timeouts);
	cell_ms(table, lock->total);
	cell_ms(table, lock->max);
	cell_thread(table, waker);
	if (display.is_json)
		cell_thread(table, holder);
}

static void print(const void *self)
{
	static const struct column columns[] = {
		{ "pid", .width = 7 }, { "address", .width = -32 }, { "waits", .width = 8 },
		{ "timeouts", .width = 8 }, { "total_ms", .width = 11 }, { "max_ms", .width = 9 },
		{ "waker", .width = 0 }, { "holder", .is_only_in_json = true }, {}
	};
	struct table table = table_begin(columns);
	const struct futexes *futexes = self;
	const struct lock *lock;

	for_each_pointer(lock, futexes->locks)
		put_row(&table, lock);
	put_what_futexes_lack(futexes);
}

const struct report_type locks_report = {
	.name = "locks",
	.help = "waits and times for each futex",
	.needs = NEEDS_ORDER | NEEDS_OLD_WAITS,
	.details = DETAIL_FUTEXES,
	.create = create,
	.take = futexes_take,
	.finish = futexes_finish,
	.print = print,
	.destroy = futexes_destroy,
	.module_file = "locks",
};
