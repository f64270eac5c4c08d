// SPDX-License-Identifier: GPL-2.0
/* contention: which lock is slow, who waits for it, and who made them wait. */
#include "formats/format.h"
#include "futexes.h"
#include "names/names.h"
#include "options.h"
#include "settings.h"

#define LOCKS_SHOWN	20
#define PARTIES_SHOWN	3
#define OWN_FRAMES	3
#define ANY_FRAMES	6

/* Parties that read the same in a few frames. */
struct share {
	char *text;
	__u64 total;
};

static struct futexes futexes = { .is_by_callers = true };

static void prepare(void)
{
	set_unless_given("syscalls", "%futex");
}

static void take(struct event *event)
{
	futexes_take(&futexes, event);
}

static bool has_name(const struct frame *frame)
{
	return frame->function || frame->symbol;
}

/* The program's own innermost functions, or if it has none with a name, any. */
static void put_site(FILE *file, const struct stack *stack)
{
	const struct frame *frames = stack->named ?: stack->given;
	size_t count = stack->named ? stack->nr_named : stack->nr_given, shown = 0;
	bool has_own = false;

	for (size_t i = 0; i < count; i++)
		has_own |= !is_runtime_frame(&frames[i]) &&
			   (frames[i].path || has_name(&frames[i]));
	for (size_t i = 0; i < count && shown < (has_own ? OWN_FRAMES : ANY_FRAMES); i++) {
		if (has_own ? is_runtime_frame(&frames[i]) : !has_name(&frames[i]) && i + 1 < count)
			continue;
		fputs(shown++ ? " < " : "", file);
		put_frame_text(file, &frames[i]);
	}
	if (!has_own && stack->is_cut)
		fputs(" < ?", file);
}

static char *text_of(const struct party *party, bool is_releaser)
{
	char *text = NULL;
	size_t len;
	FILE *file = open_memstream(&text, &len);

	if (!file)
		die("out of memory");
	fputs(party->still_holds ? "still held by " : is_releaser ? "released by " : "waited in   ",
	      file);
	if (party->stack)
		put_site(file, party->stack);
	if (is_releaser || !party->stack)
		fprintf(file, "%s%s", party->stack ? ", in " : "", party->comm);
	fclose(file);
	return text;
}

static int by_share(const void *left, const void *right)
{
	return order_of((*(const struct share *const *)right)->total,
			(*(const struct share *const *)left)->total);
}

static void release_share(void *share)
{
	free(((struct share *)share)->text);
	free(share);
}

static double percent_of(__u64 part, const struct futex *futex)
{
	return futex->total ? 100.0 * (double)part / (double)futex->total : 0;
}

/* Returns the time that they account for. */
static __u64 put_shares(const struct futex *futex, const struct map *parties, bool is_releaser)
{
	struct map shares = {};
	const struct party *party;
	struct share *share;
	size_t shown = 0;
	__u64 total = 0;

	map_for_each(party, parties) {
		char *text = text_of(party, is_releaser);

		share = map_find_or_make(&shares, TEXT_KEY(text), sizeof(*share));
		free(share->text);
		share->text = text;
		share->total += party->total;
		total += party->total;
	}
	sort(shares.values, shares.count, by_share);
	map_for_each(share, &shares) {
		if (!share->total ||
		    (shown && !options.lists_all &&
		     (shown == PARTIES_SHOWN || percent_of(share->total, futex) < 1)))
			break;
		fprintf(out, "    %3.0f%% %s%s%s\n", percent_of(share->total, futex),
			paint(is_releaser && !shown ? RED : ""), share->text, paint(PLAIN));
		shown++;
	}
	map_clear(&shares, release_share);
	return total;
}

static void put_lock_text(const struct futex *futex)
{
	const char *process = map_find(&futexes.process_names, KEY(futex->pid));
	__u64 charged;

	fprintf(out, "%s%8.1f %5llu %6.1f %-5s ", paint(BOLD), (double)futex->total / NSEC_PER_MSEC,
		futex->waits, (double)futex->max / NSEC_PER_MSEC, futex->kind->name);
	if (futex->kind->extent != ALL_IN_PROCESS)
		fprintf(out, futex->symbol ? "%#llx<%s> " : "%#llx%s ", futex->address,
			futex->symbol ? demangled(futex->symbol) : "");
	if (futex->kind->what)
		fprintf(out, "(%s) ", futex->kind->what);
	fprintf(out, "in %s%s%d%s%s\n", process ?: "process ", process ? "/" : "", futex->pid,
		futex->kind->is_idle ? ", idle" : "", paint(PLAIN));
	put_shares(futex, &futex->waiters, false);
	charged = put_shares(futex, &futex->releasers, true);
	if (percent_of(futex->total - MIN(charged, futex->total), futex) >= 10)
		fprintf(out,
			"    %3.0f%% nobody's: time-outs, running waits, or the way to a CPU\n",
			percent_of(futex->total - charged, futex));
}

static void put_parties(const char *key, const struct map *parties)
{
	const struct party *party;

	json_begin_array(key);
	map_for_each(party, parties) {
		if (!party->total)
			continue;
		json_begin_object(NULL);
		json_put_number("total_ns", (long long)party->total);
		json_put_text("comm", party->comm);
		if (party->still_holds)
			json_put_bool("still_holds", true);
		put_frames_json(party->stack);
		json_end_object();
	}
	json_end_array();
}

static void put_lock_json(const struct futex *futex)
{
	json_begin_line(out);
	json_put_text("type", "contention");
	json_put_number("pid", futex->pid);
	json_put_hex("address", futex->address);
	json_put_text("symbol", futex->symbol ? demangled(futex->symbol) : NULL);
	json_put_text("kind", futex->kind->name);
	json_put_text("what", futex->kind->what);
	json_put_text("caveat", futex->kind->caveat);
	json_put_bool("idle", futex->kind->is_idle);
	json_put_number("waits", (long long)futex->waits);
	json_put_number("total_ns", (long long)futex->total);
	json_put_number("max_ns", (long long)futex->max);
	put_parties("waiters", &futex->waiters);
	put_parties("releasers", &futex->releasers);
	json_end_line();
}

static void put_idle_line(void)
{
	static const char *const kinds[][3] = {
		{ "condition", "condition variable", "condition variables" },
		{ "park", "parking place", "parking places" }, { "join", "join", "joins" },
	};
	const struct futex *futex;
	const char *before = " on ";
	__u64 total = 0;

	map_for_each(futex, &futexes.all)
		total += futex->waits && futex->kind->is_idle ? futex->total : 0;
	if (!futexes.idle_threads.count)
		return;
	fprintf(out, "idle: %zu thread%s waited %.1f s", futexes.idle_threads.count,
		futexes.idle_threads.count == 1 ? "" : "s", (double)total / NSEC_PER_SEC);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		size_t count = 0;

		map_for_each(futex, &futexes.all)
			count += futex->waits && is(futex->kind->name, kinds[i][0]);
		if (count)
			fprintf(out, "%s%zu %s", before, count, kinds[i][count == 1 ? 1 : 2]);
		before = count ? ", " : before;
	}
	fputs(options.lists_all ? "\n" : "; --all lists them\n", out);
}

/* Callers were asked for, but another thread was changing the mappings at each of its waits. */
static bool lacks_callers(const struct futex *futex)
{
	const struct party *party;

	if (!futex->waits || !is(futex->kind->name, "unknown") || options.lists_all)
		return false;
	map_for_each(party, &futex->waiters)
		if (!party->stack || party->stack->nr_given != 1 || party->stack->given->path)
			return false;
	return true;
}

static void put_line_of_unknown(void)
{
	const struct futex *futex;
	__u64 waits = 0, total = 0;

	map_for_each(futex, &futexes.all) {
		waits += lacks_callers(futex) ? futex->waits : 0;
		total += lacks_callers(futex) ? futex->total : 0;
	}
	if (waits)
		fprintf(out, "unknown: no callers were to be had for %llu wait%s of %.1f s; %s\n",
			waits, waits == 1 ? "" : "s", (double)total / NSEC_PER_SEC,
			"--all lists them");
}

static void put_text(void)
{
	const struct futex *futex;
	size_t count = 0;
	__u64 told = 0;

	fputs("total_ms waits max_ms kind  lock\n", out);
	map_for_each(futex, &futexes.all)
		if (futex->waits && !futex->kind->is_idle && !lacks_callers(futex) &&
		    (count++ < LOCKS_SHOWN || options.lists_all))
			put_lock_text(futex);
	if (!count)
		fputs("no thread is known to have slept on a lock\n", out);
	if (count > LOCKS_SHOWN && !options.lists_all)
		fprintf(out, "%zu more locks; --all lists them\n", count - LOCKS_SHOWN);
	map_for_each(futex, &futexes.all)
		if (futex->waits && futex->kind->is_idle && options.lists_all)
			put_lock_text(futex);
	put_line_of_unknown();
	put_idle_line();
	map_for_each(futex, &futexes.all) {
		__u64 bit = futex->waits ? 1ULL << (futex->kind - lock_kinds) : 0;

		if (bit & ~told && futex->kind->caveat)
			fprintf(out, "note: %s\n", futex->kind->caveat);
		told |= bit;
	}
	put_lack(futexes.nr_unseen, "waits began before tracing, and count from then");
}

static void end(const struct losses *losses)
{
	const struct futex *futex;

	futexes_finish(&futexes);
	if (!display.is_json)
		put_text();
	for (int is_idle = 0; is_idle < 2 && display.is_json; is_idle++)
		map_for_each(futex, &futexes.all)
			if (futex->waits && futex->kind->is_idle == is_idle)
				put_lock_json(futex);
	put_losses(losses);
}

const struct report contention_report = {
	.name = "contention",
	.help = "which lock is slow, who waits, and who made them wait",
	.wants_names = true,
	.has_own_colours = true,
	.prepare = prepare,
	.wants_old_waits = true,
	.take = take,
	.end = end,
};
