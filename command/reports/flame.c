// SPDX-License-Identifier: GPL-2.0
/* The flame report: the time spent asleep in calls, or all that is not idle, for each stack. */
#include "formats/format.h"
#include "formats/profile.h"
#include "ledger.h"
#include "model/history.h"
#include "names/names.h"
#include "partial.h"

#define SAMPLES_MAX	16384

struct samples {
	GHashTable *table;
	struct sample dropped;	/* the sum of those for which the table had no room */
	__u64 shortfall;	/* the most time that a sample which was kept can lack */
	__u64 nr_uses;
};

struct flame {
	/* If the source has not timed sleeps, whole calls are shown in their place. */
	struct samples asleep, in_calls;
	bool knows_sleeps, has_callers;
	struct partials *partials;
	struct history *history;	/* only with --wall, whose time is all in @asleep */
	bool is_live;

	/* The result. */
	GPtrArray *shown;
	GString *comment;
};

static guint hash(const void *key)
{
	const struct sample *sample = key;

	return g_direct_hash(sample->stack) ^ g_direct_hash(sample->call) ^
	       g_direct_hash(sample->state) ^ g_str_hash(sample->comm);
}

static gboolean are_same(const void *left, const void *right)
{
	const struct sample *a = left, *b = right;

	return a->stack == b->stack && a->call == b->call && a->state == b->state &&
	       is(a->comm, b->comm);
}

static void release(void *sample)
{
	stack_unref(((struct sample *)sample)->stack);
	g_free(sample);
}

static struct samples create_samples(void)
{
	return (struct samples){
		.table = g_hash_table_new_full(hash, are_same, release, NULL),
		.dropped = { .comm = "(others)", .call = "(short sleeps)" },
	};
}

static void *create(const struct origin *origin)
{
	struct flame *flame = g_new0(struct flame, 1);

	flame->asleep = create_samples();
	flame->in_calls = create_samples();
	flame->partials = partials_create();
	flame->comment = g_string_new(NULL);
	return flame;
}

static int by_time(const void *left, const void *right)
{
	return order_of((*(const struct sample *const *)right)->ns,
			(*(const struct sample *const *)left)->ns);
}

static __u64 add_to_dropped(void *dropped, const void *row)
{
	((struct sample *)dropped)->count += ((const struct sample *)row)->count;
	((struct sample *)dropped)->ns += ((const struct sample *)row)->ns;
	return ((const struct sample *)row)->ns;
}

static const struct row_limit limit = {
	SAMPLES_MAX, by_time, offsetof(struct sample, last_use), add_to_dropped,
};

/* Adds the count and the time of @key to the sample like it. */
static void add_sample(struct samples *samples, const struct thread *thread, struct sample key)
{
	struct sample *sample;

	memcpy(key.comm, thread->comm, sizeof(key.comm));
	sample = g_hash_table_lookup(samples->table, &key);
	if (sample) {
		sample->count += key.count;
		sample->ns += key.ns;
	} else {
		samples->shortfall += limit_rows(samples->table, &limit, &samples->dropped);
		stack_ref(key.stack);
		sample = g_memdup2(&key, sizeof(key));
		g_hash_table_add(samples->table, sample);
	}
	sample->last_use = ++samples->nr_uses;
}

static void add(struct samples *samples, const struct event *event, __u64 ns)
{
	add_sample(samples, &event->thread,
		   (struct sample){ event->stack, event->call.name->text, .count = 1, .ns = ns });
}

static void end_life(void *self, struct life *life)
{
	struct ledger *ledger = ledger_of(life);
	const GPtrArray *parts = ledger_close(ledger);
	struct flame *flame = self;
	const struct part *part;

	for_each_pointer(part, parts) {
		flame->has_callers |= !!part->stack;
		if (!part->is_idle && part->ns)
			add_sample(&flame->asleep, &life->thread, (struct sample){
				part->stack, part->call ? part->call->text : NULL,
				state_name_of(part->on), .count = part->count, .ns = part->ns,
			});
	}
	ledger_destroy(ledger);
}

static void *create_for_wall(const struct origin *origin)
{
	static const struct history_listener listener = { add_to_ledger, end_life };
	struct flame *flame = create(origin);

	flame->history = history_create(&listener, flame);
	flame->knows_sleeps = true;
	flame->is_live = origin->is_live;
	return flame;
}

static void take_for_wall(void *self, const struct event *event)
{
	history_take(((struct flame *)self)->history, event);
}

static void take(void *self, const struct event *event)
{
	const struct call *call = &event->call;
	struct flame *flame = self;
	__u64 slept;

	/* No thread sleeps in an io_uring operation. */
	if (event->type != EVENT_CALL || call->name->classes & SB_IO_URING)
		return;
	flame->has_callers |= !!event->stack;
	flame->knows_sleeps |= call->asleep || !(call->flags & SYSBEAUTY_CALL_MAY_LACK_SLEEPS);
	partials_take(flame->partials, event);
	/*
	 * Sleeps are timed only in calls that were traced from start to end. For any other call,
	 * count all the time that we saw as sleep.
	 */
	slept = is_partial(event) ? time_seen(event) : call->asleep;
	if (slept)
		add(&flame->asleep, event, slept);
	if (!flame->knows_sleeps && event->duration)
		add(&flame->in_calls, event, event->duration);
}

static void add_to_comment(void *comment, __u64 count, const char *what)
{
	g_string_append_printf(comment, "%s%llu %s", ((GString *)comment)->len ? "; " : "", count,
			       what);
}

static void finish(void *self, const struct losses *losses)
{
	struct flame *flame = self;
	struct samples *samples = flame->knows_sleeps ? &flame->asleep : &flame->in_calls;
	const struct sample *sample;

	if (flame->history && !history_finish(flame->history))
		refuse_for_lack_of_sleeps(flame->is_live);
	flame->shown = sorted_rows(samples->table, by_time);
	for_each_pointer(sample, flame->shown)
		stack_name_at_last(sample->stack);
	if (!flame->shown->len)
		warn(flame->history ? "all threads were idle" : "no call slept");
	else if (!flame->knows_sleeps)
		warn("the input does not say how long calls slept, so this is their whole time");
	if (flame->shown->len && !flame->has_callers)
		warn("the input has no callers; make a recording with record to get them");
	if (samples->dropped.count) {
		g_ptr_array_add(flame->shown, &samples->dropped);
		warn("there were too many stacks, so %llu sleeps are under %s; %s %.3f ms",
		     samples->dropped.count, samples->dropped.comm, "any stack may lack up to",
		     (double)samples->shortfall / NSEC_PER_MSEC);
	}
	tell_partials(flame->partials, tell_as_warning, NULL);
	tell_partials(flame->partials, add_to_comment, flame->comment);
	tell_losses(losses, add_to_comment, flame->comment);
}

static void print(const void *self)
{
	const struct flame *flame = self;

	if (output_file_ends_with(".pb.gz"))
		put_pprof(flame->shown, flame->comment->str, flame->history);
	else
		put_folded(flame->shown);
}

static void destroy(void *self)
{
	struct flame *flame = self;

	g_clear_pointer(&flame->shown, g_ptr_array_unref);
	g_hash_table_unref(flame->asleep.table);
	g_hash_table_unref(flame->in_calls.table);
	partials_destroy(flame->partials);
	g_clear_pointer(&flame->history, history_destroy);
	g_string_free(flame->comment, true);
	g_free(flame);
}

const struct report_type flame_report = {
	.name = "flame",
	.help = "time asleep by callers: folded stacks, or for pprof with -o FILE.pb.gz",
	.calls = "all",
	.needs = NEEDS_NAMES | NEEDS_OLD_WAITS,
	.output = OUTPUT_OWN_COLOURS,
	.create = create,
	.take = take,
	.finish = finish,
	.print = print,
	.destroy = destroy,
};

const struct report_type flame_wall_report = {
	.name = "flame",
	.calls = LOCKING_CALLS,
	.needs = NEEDS_NAMES | NEEDS_ALL_TIME,
	.details = DETAIL_FILES,
	.output = OUTPUT_OWN_COLOURS,
	.create = create_for_wall,
	.take = take_for_wall,
	.finish = finish,
	.print = print,
	.destroy = destroy,
};
