// SPDX-License-Identifier: GPL-2.0
#include "formats/format.h"
#include "ledger.h"
#include "names/names.h"
#include "report.h"

/* Beyond this, the smallest parts lose their objects and callers, but keep their state. */
#define PARTS_MAX	1024

struct ledger {
	GHashTable *table;
	/* By state, and by whether they are idle. */
	struct { __u64 ns, count; } dropped[NR_STATES][2];
	__u64 on_cpu, nr_samples;
	__u64 dropped_samples[NR_STATES];
	__u64 nr_uses;
	GPtrArray *parts;	/* the result */
};

static guint hash(const void *key)
{
	const struct part *part = key;

	return part->on + g_direct_hash(part->what) +
	       (part->is_of_samples ? g_str_hash(stack_functions(part->stack)) :
				      g_direct_hash(part->stack));
}

static gboolean are_same(const void *left, const void *right)
{
	const struct part *a = left, *b = right;

	return a->on == b->on && a->is_idle == b->is_idle && a->what == b->what &&
	       a->call == b->call && a->is_of_samples == b->is_of_samples &&
	       (a->stack == b->stack ||
		(a->is_of_samples && is(stack_functions(a->stack), stack_functions(b->stack))));
}

static void release(void *pointer)
{
	struct part *part = pointer;

	text_unref(part->what);
	stack_unref(part->stack);
	g_free(part);
}

struct ledger *ledger_of(struct life *life)
{
	struct ledger *ledger = life->data;

	if (!ledger) {
		ledger = g_new0(struct ledger, 1);
		ledger->table = g_hash_table_new_full(hash, are_same, release, NULL);
		life->data = ledger;
	}
	return ledger;
}

void ledger_destroy(struct ledger *ledger)
{
	g_clear_pointer(&ledger->parts, g_ptr_array_unref);
	g_hash_table_unref(ledger->table);
	g_free(ledger);
}

/* As in Boyer and Moore's vote, a process that has more than half of the weight is the winner. */
void vote_for(struct majority *majority, const struct thread *thread, __u64 weight)
{
	if (thread->pid == majority->thread.pid) {
		majority->lead += weight;
	} else if (weight > majority->lead) {
		majority->thread = *thread;
		majority->lead = weight - majority->lead;
	} else {
		majority->lead -= weight;
	}
}

/* Returns what a report says of a state's object and its other party. Either may be missing. */
char *what_text(enum state on, const char *what, const struct thread *other)
{
	if (!other->pid)
		return g_strdup(what ?: "");
	if (on == ON_RUNNABLE)
		return g_strdup_printf("%s/%d had the CPU", comm_of(other), other->pid);
	if (!what)
		return g_strdup_printf("%s/%d", comm_of(other), other->pid);
	return g_strdup_printf("%s (%s/%d)", what, comm_of(other), other->pid);
}

static int by_time(const void *left, const void *right)
{
	const struct part *a = *(const struct part *const *)left;
	const struct part *b = *(const struct part *const *)right;

	return order_of(b->ns, a->ns) ?: order_of(a->last_use, b->last_use);
}

static __u64 add_to_dropped(void *self, const void *row)
{
	const struct part *part = row;
	struct ledger *ledger = self;

	if (part->is_of_samples) {
		ledger->dropped_samples[part->on] += part->count;
	} else {
		ledger->dropped[part->on][part->is_idle].ns += part->ns;
		ledger->dropped[part->on][part->is_idle].count += part->count;
	}
	return part->ns;
}

static const struct row_limit limit = {
	PARTS_MAX, by_time, offsetof(struct part, last_use), add_to_dropped,
};

/* Only the members that tell parts apart need to be set in @key. */
static struct part *part_like(struct ledger *ledger, const struct part *key)
{
	struct part *part = g_hash_table_lookup(ledger->table, key);

	if (!part) {
		part = g_new(struct part, 1);
		*part = (struct part){
			.on = key->on, .is_idle = key->is_idle, .is_of_samples = key->is_of_samples,
			.what = text_ref(key->what), .call = key->call,
			.stack = stack_ref(key->stack),
		};
		g_hash_table_add(ledger->table, part);
	}
	part->last_use = ++ledger->nr_uses;
	return part;
}

/*
 * Returns the thread that is worth naming beside a span's object, whose pid is 0 if there is none.
 * A lock's waker is only the last of its holders, and a disk's is not its cause.
 */
const struct thread *other_party_of(const struct span *span)
{
	static const struct thread nobody;
	bool is_named = span->woken_by == SYSBEAUTY_BY_THREAD && !span->is_idle &&
			(span->on == ON_SOCKET || span->on == ON_PIPE || span->on == ON_CHILD ||
			 span->on == ON_FILE_LOCK);

	return is_named || span->on == ON_RUNNABLE ? &span->other.thread : &nobody;
}

void add_to_ledger(void *unused, struct life *life, const struct span *span)
{
	struct ledger *ledger = ledger_of(life);
	struct part key, *part;

	if (span->on == ON_RUNNING || span->is_sample)
		ledger->on_cpu += length_of(span);
	if (!span->is_sample && (span->on == ON_RUNNING || !length_of(span)))
		return;
	key.on = span->on;
	key.is_idle = span->is_idle;
	key.is_of_samples = span->is_sample;
	key.what = span->what;
	key.call = span->call;
	key.stack = span->stack;
	limit_rows(ledger->table, &limit, ledger);
	part = part_like(ledger, &key);
	/* Until the ledger is closed, the time of samples only serves to rank them. */
	part->ns += span->is_sample ? SYSBEAUTY_SAMPLE_NS : length_of(span);
	part->count += !(span->flags & SYSBEAUTY_SLEEP_SAME_FAULT);
	part->is_likely |= span->is_likely;
	ledger->nr_samples += span->is_sample;
	if (other_party_of(span)->pid)
		vote_for(&part->other, &span->other.thread, length_of(span));
}

static void restore_dropped(struct ledger *ledger, enum state on)
{
	for (int is_idle = 0; is_idle < 2; is_idle++) {
		struct part *part;

		if (!ledger->dropped[on][is_idle].ns)
			continue;
		part = part_like(ledger, &(struct part){ .on = on, .is_idle = is_idle });
		part->ns += ledger->dropped[on][is_idle].ns;
		part->count += ledger->dropped[on][is_idle].count;
	}
	if (ledger->dropped_samples[on])
		part_like(ledger, &(struct part){ on, .is_of_samples = true })->count +=
			ledger->dropped_samples[on];
}

/* Each part gets its share of what is left, so that rounding loses nothing. */
static void divide_time_on_cpu(struct ledger *ledger)
{
	__u64 time = ledger->on_cpu, samples = ledger->nr_samples;
	struct part *part;

	for_each_pointer(part, ledger->parts) {
		if (!part->is_of_samples)
			continue;
		part->ns = samples > part->count ? (__uint128_t)time * part->count / samples : time;
		time -= part->ns;
		samples -= part->count;
	}
}

/* Returns the parts, the largest first. They last as long as the ledger, which takes no more. */
const GPtrArray *ledger_close(struct ledger *ledger)
{
	struct part *part;

	for (enum state on = 0; on < NR_STATES; on++)
		restore_dropped(ledger, on);
	if (ledger->on_cpu && !ledger->nr_samples)
		part_like(ledger, &(struct part){ ON_RUNNING, .is_of_samples = true });
	ledger->parts = sorted_rows(ledger->table, by_time);
	divide_time_on_cpu(ledger);
	g_ptr_array_sort(ledger->parts, by_time);
	for_each_pointer(part, ledger->parts)
		stack_name_at_last(part->stack);
	return ledger->parts;
}
