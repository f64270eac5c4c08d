// SPDX-License-Identifier: GPL-2.0
/* contention: which lock is slow, who waits for it, and who made them wait. */
#include "config/options.h"
#include "formats/format.h"
#include "futexes.h"
#include "names/names.h"

#define LOCKS_SHOWN	20
#define SITES_SHOWN	3
#define OWN_FRAMES	3
/* Time that is charged to nobody is explained once it is this many percent of a lock's. */
#define UNCHARGED_SHOWN	10
/* The same for time in which the holder could not run. */
#define DELAY_SHOWN	5

/* The users of a lock whose few displayed frames give the same text. */
struct site {
	char *text;
	__u64 total;
};

static void *create(const struct origin *origin)
{
	return futexes_create(true);
}

static char *text_of(const struct user *user, bool is_releaser)
{
	GString *text = g_string_new(user->still_holds ? "still held by " :
				     is_releaser ? "released by " : "waited in   ");

	if (user->stack)
		add_own_callers(text, user->stack, OWN_FRAMES, true);
	if (is_releaser || !user->stack)
		g_string_append_printf(text, "%s%s", user->stack ? ", in " : "", user->comm);
	return g_string_free(text, false);
}

static int by_total(const void *left, const void *right)
{
	const struct site *a = *(const struct site *const *)left;
	const struct site *b = *(const struct site *const *)right;

	return order_of(b->total, a->total) ?: strcmp(a->text, b->text);
}

static GHashTable *sites_of(const struct users *users, bool is_releaser)
{
	GHashTable *sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	const struct user *user;

	for_each_pointer(user, users->sorted) {
		struct site *site = g_new(struct site, 1);
		const struct site *so_far;

		site->text = text_of(user, is_releaser);
		so_far = g_hash_table_lookup(sites, site->text);
		site->total = user->charge.total + (so_far ? so_far->total : 0);
		g_hash_table_replace(sites, site->text, site);
	}
	return sites;
}

static double percent_of(__u64 part, const struct lock *lock)
{
	return lock->total ? 100.0 * (double)part / (double)lock->total : 0;
}

static void put_sites(const struct lock *lock, const struct users *users, bool is_releaser)
{
	GHashTable *table = sites_of(users, is_releaser);
	GPtrArray *sites = sorted_rows(table, by_total);
	const struct site *site;
	size_t shown = 0;

	for_each_pointer(site, sites) {
		if (!site->total || (shown && !options.lists_all &&
				     (shown == SITES_SHOWN || percent_of(site->total, lock) < 1)))
			break;
		fprintf(out, "    %3.0f%% %s%s%s\n", percent_of(site->total, lock),
			paint(is_releaser && !shown ? RED : ""), site->text, paint(PLAIN));
		shown++;
	}
	g_ptr_array_unref(sites);
	g_hash_table_unref(table);
}

static void put_delays(const struct lock *lock, const char *who, const struct delayed *delayed)
{
	if (percent_of(delayed->throttled, lock) >= DELAY_SHOWN)
		fprintf(out, "    %3.0f%% %s%s was throttled: %s%s\n",
			percent_of(delayed->throttled, lock), paint(YELLOW), who, delayed->limit,
			paint(PLAIN));
	if (percent_of(delayed->runnable, lock) >= DELAY_SHOWN)
		fprintf(out, "    %3.0f%% %s%s had no CPU%s\n", percent_of(delayed->runnable, lock),
			paint(YELLOW), who, paint(PLAIN));
}

static void put_uncharged(const struct lock *lock)
{
	static const char *const reasons[NR_UNCHARGED] = {
		[UNCHARGED_TIMED_OUT] = "timed out",
		[UNCHARGED_STILL_WAITING] = "still waiting",
		[UNCHARGED_FOR_A_CPU] = "waiting for a CPU",
		[UNCHARGED_OTHER] = "interrupted, or released by an unknown thread",
	};
	const __u64 *uncharged = lock->blame.uncharged;
	__u64 total = 0;

	for (size_t i = 0; i < NR_UNCHARGED; i++)
		total += uncharged[i];
	for (size_t i = 0; i < NR_UNCHARGED && percent_of(total, lock) >= UNCHARGED_SHOWN; i++)
		if (percent_of(uncharged[i], lock) >= 1)
			fprintf(out, "    %3.0f%% %s\n", percent_of(uncharged[i], lock),
				reasons[i]);
}

/* Returns NULL if the lock has no symbol. */
static char *name_of_lock(const struct lock *lock)
{
	return lock->symbol ? address_text(lock, demangled(lock->symbol)) : NULL;
}

static const char *what_of(const struct lock *lock)
{
	return lock->what ?: lock->kind->what;
}

static void put_lock_text(const struct lock *lock)
{
	const char *process = lock->process_name;
	char *name = name_of_lock(lock);

	fprintf(out, "%s%8.1f %5llu %6.1f %-5s ", paint(BOLD), (double)lock->total / NSEC_PER_MSEC,
		lock->waits, (double)lock->max / NSEC_PER_MSEC, lock->kind->name);
	if (lock->kind->extent != ALL_IN_PROCESS)
		fprintf(out, name ? "%#llx<%s> " : "%#llx%s ", lock->address, name ?: "");
	if (what_of(lock))
		fprintf(out, "(%s) ", what_of(lock));
	fprintf(out, "in %s%s%d%s%s\n", *process ? process : "process ", *process ? "/" : "",
		lock->process->pid, lock->kind->is_idle ? ", idle" : "", paint(PLAIN));
	put_delays(lock, "its holder", &lock->blame.delayed);
	put_sites(lock, &lock->waiters, false);
	put_sites(lock, &lock->releasers, true);
	put_uncharged(lock);
	if (percent_of(lock->likely, lock) >= UNCHARGED_SHOWN)
		fprintf(out, "    %3.0f%% is likely: too short to be seen, and like others\n",
			percent_of(lock->likely, lock));
	put_delays(lock, "a waiter", &lock->waiters_throttled);
	g_free(name);
}

static void put_users_json(const char *key, const struct users *users)
{
	const struct user *user;

	json_begin_array(key);
	for_each_pointer(user, users->sorted) {
		if (!user->charge.total)
			continue;
		json_begin_object(NULL);
		json_put_number("total_ns", (long long)user->charge.total);
		json_put_text("comm", user->comm);
		json_put_if_true("still_holds", user->still_holds);
		put_frames_json(user->stack);
		json_end_object();
	}
	json_end_array();
}

static void put_lock_json(const struct lock *lock)
{
	char *name = name_of_lock(lock);

	json_begin_line(out);
	json_put_text("type", "contention");
	json_put_number("pid", lock->process->pid);
	json_put_hex("address", lock->address);
	json_put_text("symbol", name);
	json_put_text("kind", lock->kind->name);
	json_put_text("what", what_of(lock));
	json_put_text("caveat", lock->kind->caveat);
	json_put_bool("idle", lock->kind->is_idle);
	json_put_number("waits", (long long)lock->waits);
	json_put_number("total_ns", (long long)lock->total);
	json_put_number("max_ns", (long long)lock->max);
	json_put_number("likely_ns", (long long)lock->likely);
	json_put_number("holder_throttled_ns", (long long)lock->blame.delayed.throttled);
	json_put_number("holder_runnable_ns", (long long)lock->blame.delayed.runnable);
	json_put_number("waiter_throttled_ns", (long long)lock->waiters_throttled.throttled);
	json_put_text("limit", lock->blame.delayed.limit ?: lock->waiters_throttled.limit);
	put_users_json("waiters", &lock->waiters);
	put_users_json("releasers", &lock->releasers);
	json_end_line();
	g_free(name);
}

static void put_idle_line(const struct futexes *futexes)
{
	static const char *const kinds[][3] = {
		{ "condition", "condition variable", "condition variables" },
		{ "park", "parking place", "parking places" }, { "join", "join", "joins" },
	};
	const char *before = " on ";
	const struct lock *lock;
	__u64 total = 0;

	if (!futexes->nr_idle_threads)
		return;
	for_each_pointer(lock, futexes->locks)
		total += lock->kind->is_idle ? lock->total : 0;
	fprintf(out, "idle: %s%zu thread%s waited %.1f s",
		futexes->has_more_idle_threads ? "at least " : "", futexes->nr_idle_threads,
		futexes->nr_idle_threads == 1 ? "" : "s", (double)total / NSEC_PER_SEC);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		size_t count = 0;

		for_each_pointer(lock, futexes->locks)
			count += is(lock->kind->name, kinds[i][0]);
		if (count)
			fprintf(out, "%s%zu %s", before, count, kinds[i][count == 1 ? 1 : 2]);
		before = count ? ", " : before;
	}
	fputs(options.lists_all ? "\n" : "; --all lists them\n", out);
}

/* Returns true if another thread was changing the mappings at each wait, so that no walk worked. */
static bool lacks_callers(const struct lock *lock)
{
	const struct user *user;

	if (!is(lock->kind->name, "unknown") || options.lists_all)
		return false;
	for_each_pointer(user, lock->waiters.sorted)
		if (!user->stack || user->stack->given->len != 1 ||
		    g_array_index(user->stack->given, struct frame, 0).path)
			return false;
	return true;
}

static void put_line_of_unknown(const struct futexes *futexes)
{
	__u64 waits = 0, total = 0;
	const struct lock *lock;

	for_each_pointer(lock, futexes->locks) {
		waits += lacks_callers(lock) ? lock->waits : 0;
		total += lacks_callers(lock) ? lock->total : 0;
	}
	if (waits)
		fprintf(out, "unknown: no callers could be found for %llu wait%s of %.1f s; %s\n",
			waits, waits == 1 ? "" : "s", (double)total / NSEC_PER_SEC,
			"--all lists them");
}

static void put_caveats(const struct futexes *futexes)
{
	const struct lock *lock;
	__u64 kinds_seen = 0;

	for_each_pointer(lock, futexes->locks) {
		__u64 bit = 1ULL << (lock->kind - lock_kinds);

		if (bit & ~kinds_seen && lock->kind->caveat)
			fprintf(out, "note: %s\n", lock->kind->caveat);
		kinds_seen |= bit;
	}
}

static void print_text(const struct futexes *futexes)
{
	const struct lock *lock;
	size_t count = 0;

	fputs("total_ms waits max_ms kind  lock\n", out);
	for_each_pointer(lock, futexes->locks)
		if (!lock->kind->is_idle && !lacks_callers(lock) &&
		    (count++ < LOCKS_SHOWN || options.lists_all))
			put_lock_text(lock);
	if (!count)
		fputs("no thread is known to have slept on a lock\n", out);
	if (count > LOCKS_SHOWN && !options.lists_all)
		fprintf(out, "%zu more locks; --all lists them\n", count - LOCKS_SHOWN);
	for_each_pointer(lock, futexes->locks)
		if (lock->kind->is_idle && options.lists_all)
			put_lock_text(lock);
	put_line_of_unknown(futexes);
	put_idle_line(futexes);
	put_caveats(futexes);
}

static void print_json(const struct futexes *futexes)
{
	const struct lock *lock;

	for (int is_idle = 0; is_idle < 2; is_idle++)
		for_each_pointer(lock, futexes->locks)
			if (lock->kind->is_idle == is_idle)
				put_lock_json(lock);
}

static void print(const void *self)
{
	(display.is_json ? print_json : print_text)(self);
	put_what_futexes_lack(self);
}

const struct report_type contention_report = {
	.name = "contention",
	.help = "which lock is slow, who waits, and who made them wait",
	/* After an exec, or an exit and the reuse of a pid, the same address is another lock. */
	.calls = "%futex,execve,execveat,exited",
	.needs = NEEDS_NAMES | NEEDS_ORDER | NEEDS_OLD_WAITS | NEEDS_DELAYS,
	.details = DETAIL_FUTEXES,
	.output = OUTPUT_OWN_COLOURS,
	.create = create,
	.take = futexes_take,
	.finish = futexes_finish,
	.print = print,
	.destroy = futexes_destroy,
};
