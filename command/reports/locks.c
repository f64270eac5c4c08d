// SPDX-License-Identifier: GPL-2.0
/* locks, as docs/files.md has it. */
#include "formats/format.h"
#include "futexes.h"

static struct futexes futexes;

static void take(struct event *event)
{
	futexes_take(&futexes, event);
}

static void cell_thread(const struct party *party)
{
	char *text = party ? xasprintf("%s/%d", party->comm, party->tid) : NULL;

	cell_text(text);
	free(text);
}

static void put_row(const struct futex *futex)
{
	const struct party *party, *waker = NULL, *holder = NULL;
	char *address = futex->symbol ? xasprintf("%#llx<%s>", futex->address, futex->symbol) :
					xasprintf("%#llx", futex->address);

	map_for_each(party, &futex->releasers) {
		if (party->count > (waker ? waker->count : 0))
			waker = party;
		if (party->total && !holder)
			holder = party;
	}
	cell_count(futex->pid);
	cell_text(address);
	cell_count(futex->waits);
	cell_count(futex->timeouts);
	cell_ms(futex->total);
	cell_ms(futex->max);
	cell_thread(waker);
	if (display.is_json)
		cell_thread(holder);
	free(address);
}

static void end(const struct losses *losses)
{
	static const struct column columns[] = {
		{ "pid", .width = 7 }, { "address", .width = -32 }, { "waits", .width = 8 },
		{ "timeouts", .width = 8 }, { "total_ms", .width = 11 }, { "max_ms", .width = 9 },
		{ "waker", .width = 0 }, { "holder", .is_only_in_json = true }, {}
	};
	const struct futex *futex;

	futexes_finish(&futexes);
	table_begin(columns);
	map_for_each(futex, &futexes.all)
		if (futex->waits)
			put_row(futex);
	if (!display.is_json)
		put_lack(futexes.nr_unseen, "waits began before tracing, and count from then");
	put_losses(losses);
}

const struct report locks_report = {
	.name = "locks",
	.help = "waits and times for each futex",
	.file = "locks",
	.take = take,
	.end = end,
};
