// SPDX-License-Identifier: GPL-2.0
#include "base/json.h"
#include "tally.h"

static guint hash(const void *key)
{
	const struct tally *tally = key;

	return tally->call->index + (tally->operation ? tally->operation->index << 10 : 0);
}

static gboolean are_same(const void *left, const void *right)
{
	const struct tally *a = left, *b = right;

	return a->call == b->call && a->operation == b->operation;
}

static void release(void *row)
{
	struct tally *tally = row;

	g_free(tally->name);
	g_free(tally->steps);
	g_free(tally);
}

void *tallies_create(const struct origin *origin)
{
	struct tallies *tallies = g_new0(struct tallies, 1);

	tallies->by_name = g_hash_table_new(hash, are_same);
	tallies->partials = partials_create();
	tallies->rows = g_ptr_array_new_with_free_func(release);
	tallies->lacks = g_ptr_array_new_with_free_func((GDestroyNotify)event_free);
	return tallies;
}

void tallies_destroy(void *self)
{
	struct tallies *tallies = self;

	g_hash_table_unref(tallies->by_name);
	partials_destroy(tallies->partials);
	g_ptr_array_unref(tallies->rows);
	g_ptr_array_unref(tallies->lacks);
	g_free(tallies->stats);
	g_free(tallies);
}

static unsigned int step_of(__u64 ns)
{
	unsigned int shift = ns >> STEP_BITS ? 63 - __builtin_clzll(ns) - STEP_BITS : 0;

	return (shift << STEP_BITS) + (unsigned int)(ns >> shift);
}

/* Returns the shortest duration that a step holds. */
__u64 step_start(unsigned int step)
{
	unsigned int shift = step >> STEP_BITS ? (step >> STEP_BITS) - 1 : 0;

	return (__u64)(step - (shift << STEP_BITS)) << shift;
}

static struct tally *tally_of(struct tallies *tallies, const struct name *call,
			      const struct name *operation)
{
	struct tally key, *tally;

	key.call = call;
	key.operation = operation;
	tally = g_hash_table_lookup(tallies->by_name, &key);
	if (tally)
		return tally;
	tally = g_new(struct tally, 1);
	*tally = (struct tally){
		.call = call,
		.operation = operation,
		.name = g_strjoin(":", call->text, operation ? operation->text : NULL, NULL),
		.steps = g_new0(__u64, NR_STEPS),
	};
	g_hash_table_add(tallies->by_name, tally);
	g_ptr_array_add(tallies->rows, tally);
	return tally;
}

static void count_in(struct tally *tally, const struct event *event)
{
	tally->calls++;
	tally->errors += !!event->call.error;
	if (!is_timed(&event->call))
		return;
	tally->timed++;
	tally->total += event->duration;
	tally->max = MAX(tally->max, (long long)event->duration);
	tally->steps[step_of(event->duration)]++;
}

void tallies_take(void *self, const struct event *event)
{
	const struct call *call = &event->call;
	struct tallies *tallies = self;

	partials_take(tallies->partials, event);
	if (event->type != EVENT_CALL || is_running(call))
		return;
	count_in(tally_of(tallies, call->name, NULL), event);
	if (call->operation)
		count_in(tally_of(tallies, call->name, call->operation), event);
}

/* Returns the middle of the step that holds the percentile. The tally must have timed calls. */
static long long percentile(const struct tally *tally, unsigned int percent)
{
	__u64 rank = (tally->timed * percent + 99) / 100, seen = 0;
	unsigned int step = 0;

	while (step < NR_STEPS - 1 && (seen += tally->steps[step]) < rank)
		step++;
	if (rank == tally->timed)
		return tally->max;
	return (long long)MIN((step_start(step) + step_start(step + 1)) / 2, (__u64)tally->max);
}

static int by_time(const void *left, const void *right)
{
	const struct tally *a = *(const struct tally *const *)left;
	const struct tally *b = *(const struct tally *const *)right;

	return order_of(b->total, a->total) ?: strcmp(a->name, b->name);
}

void tallies_finish(void *self, const struct losses *losses)
{
	struct tallies *tallies = self;
	struct tally *tally;

	for_each_pointer(tally, tallies->rows) {
		tally->total = MIN(tally->total, LLONG_MAX);
		tally->average = tally->timed ? (long long)(tally->total / tally->timed) :
						NOT_KNOWN;
		tally->p50 = tally->timed ? percentile(tally, 50) : NOT_KNOWN;
		tally->p99 = tally->timed ? percentile(tally, 99) : NOT_KNOWN;
		tally->max = tally->timed ? tally->max : NOT_KNOWN;
	}
	g_ptr_array_sort(tallies->rows, by_time);
	tallies->losses = *losses;
}

/*
 * Returns the time at @key in nanoseconds, or NOT_KNOWN if it is missing. The module gives times in
 * milliseconds with three decimals.
 */
static long long nanoseconds_in(const struct json_object *row, const char *key)
{
	const struct json_object *ms = json_at(row, key);

	return ms ? (long long)(json_object_get_double(ms) * 1000 + 0.5) * 1000 : NOT_KNOWN;
}

static void take_row_of_module(struct tallies *tallies, const struct json_object *row)
{
	struct tally *tally = g_new(struct tally, 1);

	*tally = (struct tally){
		.name = g_strdup(json_text(row, "name")),
		.calls = json_amount(row, "calls"),
		.errors = json_amount(row, "errors"),
		.total = MAX(nanoseconds_in(row, "total_ms"), 0),
		.average = nanoseconds_in(row, "avg_ms"),
		.p50 = nanoseconds_in(row, "p50_ms"),
		.p99 = nanoseconds_in(row, "p99_ms"),
		.max = nanoseconds_in(row, "max_ms"),
	};
	g_ptr_array_add(tallies->rows, tally);
}

/* @table is the module's summary, in JSON. */
void tallies_take_table(void *self, const char *table, const char *stats)
{
	char **lines = g_strsplit(table, "\n", -1);
	struct tallies *tallies = self;

	for (char **line = lines; *line && **line; line++) {
		struct json_object *row = json_parse_object(*line);

		if (json_text(row, "what"))
			g_ptr_array_add(tallies->lacks, event_copy(&(struct event){
				.type = EVENT_LOSS,
				.loss = { json_amount(row, "count"), json_text(row, "what") },
			}));
		else if (is(json_text(row, "type"), "partial"))
			partials_add(tallies->partials, name_of(json_text(row, "name")), false,
				     json_amount(row, "count"), nanoseconds_in(row, "total_ms"));
		else if (json_text(row, "name"))
			take_row_of_module(tallies, row);
		json_object_put(row);
	}
	g_strfreev(lines);
	tallies->stats = g_strdup(stats);
}
