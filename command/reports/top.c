// SPDX-License-Identifier: GPL-2.0
/* top: which process loses time in which call, and how often it makes that, in each second. */
#include "config/options.h"
#include "formats/format.h"
#include "model/history.h"
#include "partial.h"
#include "top.h"

#define INTERVAL_NS	NSEC_PER_SEC
#define ROWS_MAX	8192

struct top {
	bool has_an_end;	/* so the last table covers the whole run */
	bool has_screen;
	/* The second that is being counted, the one before it, and the whole of a run that ends. */
	struct top_period counted, shown, whole;
	struct partials *partials;
	struct history *history;
	struct losses losses;
};

static guint hash(const void *key)
{
	const struct top_row *row = key;

	return row->process->pid + (row->call->index << 22);
}

static gboolean are_same(const void *left, const void *right)
{
	const struct top_row *a = left, *b = right;

	return a->process == b->process && a->call == b->call;
}

static void release(void *row)
{
	process_unref(((struct top_row *)row)->process);
	g_free(row);
}

static struct top_period begin_period(__u64 start)
{
	return (struct top_period){
		.table = g_hash_table_new_full(hash, are_same, release, NULL), .start = start,
	};
}

static int by_rate(const void *left, const void *right)
{
	const struct top_row *a = *(const struct top_row *const *)left;
	const struct top_row *b = *(const struct top_row *const *)right;

	return order_of(b->calls, a->calls) ?: order_of(a->process->pid, b->process->pid) ?:
	       strcmp(a->call->text, b->call->text);
}

static int by_choice(const void *left, const void *right)
{
	const struct top_row *a = *(const struct top_row *const *)left;
	const struct top_row *b = *(const struct top_row *const *)right;

	return (is(options.sort_column, "calls") ? 0 : order_of(b->lost, a->lost)) ?:
	       by_rate(left, right);
}

static void end_period(struct top_period *period, __u64 end)
{
	period->end = end;
	period->rows = sorted_rows(period->table, by_choice);
}

static void release_period(struct top_period *period)
{
	g_clear_pointer(&period->rows, g_ptr_array_unref);
	g_hash_table_unref(period->table);
}

static __u64 add_to_dropped(void *period, const void *row)
{
	__u64 calls = ((const struct top_row *)row)->calls;

	((struct top_period *)period)->dropped_calls += calls;
	return calls;
}

static const struct row_limit limit = {
	ROWS_MAX, by_choice, offsetof(struct top_row, last_use), add_to_dropped,
};

/* A row has the latest name of its process's main thread, or else that of its first thread. */
static struct top_row *row_for(struct top_period *period, struct process *process,
			       const struct thread *thread, const struct name *call)
{
	struct top_row key, *row;

	key.process = process;
	key.call = call;
	row = g_hash_table_lookup(period->table, &key);
	if (!row) {
		period->shortfall += limit_rows(period->table, &limit, period);
		row = g_new0(struct top_row, 1);
		row->process = process_ref(key.process);
		row->call = key.call;
		g_hash_table_add(period->table, row);
	}
	if (!row->last_use || thread->tid == thread->pid)
		memcpy(row->comm, thread->comm, sizeof(row->comm));
	row->last_use = ++period->nr_uses;
	return row;
}

static void count_in(struct top_period *period, const struct event *event)
{
	struct top_row *row = row_for(period, event->process, &event->thread, event->call.name);

	row->calls++;
	row->errors += !!event->call.error;
	row->timed += is_timed(&event->call);
	row->total += event->duration;
	row->max = MAX(row->max, event->duration);
}

static void count_lost(struct top_period *period, const struct life *life, const struct span *span)
{
	char label[32];
	struct top_row *row;

	snprintf(label, sizeof(label), "(%s)", state_name_of(span->on));
	row = row_for(period, life->process, &life->thread, span->call ?: name_of(label));
	row->lost += length_of(span);
	if (row->on == span->on || length_of(span) <= row->lead) {
		row->lead += row->on == span->on ? length_of(span) : -length_of(span);
	} else {
		row->on = span->on;
		row->lead = length_of(span) - row->lead;
	}
}

/* The time that a parent waits for its child is counted in the child, if it is lost at all. */
static void take_span(void *self, struct life *life, const struct span *span)
{
	struct top *top = self;

	if (span->is_idle || span->on == ON_RUNNING || span->on == ON_CHILD || !length_of(span))
		return;
	if (top->has_screen || !top->has_an_end)
		count_lost(&top->counted, life, span);
	if (top->has_an_end)
		count_lost(&top->whole, life, span);
}

static void *create(const struct origin *origin)
{
	static const struct history_listener listener = { .take = take_span };
	struct top *top = g_new0(struct top, 1);

	top->has_an_end = origin->has_an_end;
	top->counted = begin_period(now_ns());
	top->shown = begin_period(0);
	top->whole = begin_period(0);
	top->partials = partials_create();
	top->history = history_create(&listener, top);
	end_period(&top->shown, 0);
	/* If there is a COMMAND, the keyboard belongs to it. */
	top->has_screen = origin->is_live && !display.is_json && screen_open(!top->has_an_end);
	if (top->has_screen)
		screen_draw(&top->shown, !top->has_an_end);
	return top;
}

static void take(void *self, const struct event *event)
{
	struct top *top = self;

	if (event->type == EVENT_LOSS)
		top->counted.lost += event->loss.count;
	history_take(top->history, event);
	partials_take(top->partials, event);
	if (event->type != EVENT_CALL || is_running(&event->call))
		return;
	if (top->has_screen || !top->has_an_end)
		count_in(&top->counted, event);
	if (top->has_an_end) {
		count_in(&top->whole, event);
		top->whole.start = MIN(top->whole.start ?: event->start, event->start);
		top->whole.end = MAX(top->whole.end, end_of(event));
	}
}

static void put_table(const struct top_period *period)
{
	static const struct column columns[] = {
		{ "pid", .width = 7 }, { "comm", .width = -15 }, { "call", .width = -20 },
		{ "calls", .width = 9 }, { "errors", .width = 7 }, { "per_second", .width = 11 },
		{ "avg_ms", .width = 9 }, { "max_ms", .width = 9 }, { "lost_ms", .width = 10 },
		{ "on", .width = -1 }, {}
	};
	char *dropped = g_strdup_printf("calls are left out, %s; any row may lack up to %llu",
					"because there were too many rows", period->shortfall);
	struct table table = table_begin(columns);
	const struct top_row *row;

	for_each_pointer(row, period->rows) {
		cell_count(&table, row->process->pid);
		cell_text(&table, row->comm);
		cell_text(&table, row->call->text);
		cell_count(&table, row->calls);
		cell_count(&table, row->errors);
		cell_tenths(&table, per_second(row->calls, period));
		cell_ms(&table, row->total / MAX(row->timed, 1));
		cell_ms(&table, row->max);
		cell_ms(&table, row->lost);
		cell_text(&table, row->lost ? state_name_of(row->on) : NULL);
	}
	put_lack(period->dropped_calls, dropped);
	g_free(dropped);
	put_losses(&(struct losses){ .lost = period->lost });
}

static bool tick(void *self)
{
	struct top *top = self;
	bool is_due = now_ns() - top->counted.start >= INTERVAL_NS;

	if (is_due) {
		release_period(&top->shown);
		top->shown = top->counted;
		end_period(&top->shown, now_ns());
		top->counted = begin_period(top->shown.end);
	}
	if (is_due && !top->has_screen && !top->has_an_end) {
		put_table(&top->shown);
		fputs(display.is_json ? "" : "\n", out);
		fflush(out);
	}
	if (!top->has_screen)
		return true;
	if (screen_follow_size() || is_due)
		screen_draw(&top->shown, !top->has_an_end);
	return top->has_an_end || !screen_was_told_to_quit();
}

static void finish(void *self, const struct losses *losses)
{
	struct top *top = self;

	screen_close();
	history_finish(top->history);
	end_period(&top->counted, now_ns());
	end_period(&top->whole, top->whole.end);
	top->losses = *losses;
}

static void print(const void *self)
{
	const struct top *top = self;

	/* Print no final table if the user was watching the whole machine on a screen, and quit. */
	if (top->has_an_end || !top->has_screen || options.attached->len) {
		put_table(top->has_an_end ? &top->whole : &top->counted);
		put_partials(top->partials);
	}
	put_losses(&top->losses);
}

static void destroy(void *self)
{
	struct top *top = self;

	release_period(&top->counted);
	release_period(&top->shown);
	release_period(&top->whole);
	partials_destroy(top->partials);
	history_destroy(top->history);
	g_free(top);
}

const struct report_type top_report = {
	.name = "top",
	.help = "a live table of processes and calls, those that lose the most time first",
	.calls = "all",
	.needs = NEEDS_OLD_WAITS | NEEDS_SLEEPS | NEEDS_LOCK_NAMES,
	.create = create,
	.take = take,
	.tick = tick,
	.finish = finish,
	.print = print,
	.destroy = destroy,
};
