// SPDX-License-Identifier: GPL-2.0
/* The result of changes as text, which fits on one screen unless all of it is asked for. */
#include "changes.h"
#include "formats/format.h"

#define ROWS_MAX	12
#define TIMES_MAX	3
#define OUTCOMES_MAX	3
/* Of a long text, this much is shown, and this much of that comes before the first difference. */
#define TEXT_MAX	60
#define CONTEXT		20
#define TOPIC_WIDTH	10

const char *const topic_names[NR_TOPICS] = { "programs", "variables", "files", "peers", "results" };

/* Returns what came of an action, as bytes. A value is shown only if values are compared. */
const char *outcome_of(const struct changes *changes, const struct observation *seen)
{
	return seen->topic == VARIABLES && (!changes->compares_values || !seen->outcome) ?
	       "set" : seen->outcome;
}

static double in_ms(__u64 ns)
{
	return (double)ns / NSEC_PER_MSEC;
}

static void put_bytes(const char *bytes)
{
	g_autofree char *text = escaped(bytes, IN_STRING);

	fputs(text, out);
}

static void put_subject(const struct observation *seen)
{
	if (seen->topic != VARIABLES)
		fprintf(out, "%s%s", seen->action, *seen->name ? " " : "");
	put_bytes(seen->name);
	if (seen->topic == VARIABLES && *seen->action) {
		fputs(" for ", out);
		put_bytes(seen->action);
	}
}

/* Writes @text in quotes. If it is long, the part that is shown is where it leaves @other. */
static void put_excerpt(const char *text, const char *other, bool is_whole)
{
	g_autofree char *part = NULL;
	size_t len = strlen(text), same = 0, from;

	while (text[same] && text[same] == other[same])
		same++;
	from = !is_whole && len > TEXT_MAX && same > CONTEXT ? same - CONTEXT : 0;
	part = g_strndup(text + from, is_whole ? len : TEXT_MAX);
	fputs(from ? "...\"" : "\"", out);
	put_bytes(part);
	fputs(from + strlen(part) < len ? "\"..." : "\"", out);
}

static void put_outcome(const struct changes *changes, const struct observation *seen,
			const GPtrArray *others, bool is_whole)
{
	const char *outcome = outcome_of(changes, seen);

	fputs(paint(seen->is_failure ? RED : ""), out);
	if (seen->is_text && outcome == seen->outcome)
		put_excerpt(outcome, others->len ? outcome_of(changes, others->pdata[0]) : "",
			    is_whole);
	else
		put_bytes(outcome);
	fputs(paint(seen->is_failure ? PLAIN : ""), out);
	if (seen->cause.text)
		fprintf(out, " [%s%s]", cause_prefix(&seen->cause), seen->cause.text);
}

static void put_side(const struct changes *changes, const struct difference *difference,
		     enum side side, bool is_whole)
{
	g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL);
	guint most = is_whole ? G_MAXUINT : difference->first->is_text ? 1 : OUTCOMES_MAX;
	const struct observation *seen;

	if (!difference->sides[side]->len)
		fputs(difference->first->topic == VARIABLES ? "not set" : "never", out);
	/* Temporary files that count as one name can have the same outcome many times. */
	for_each_pointer(seen, difference->sides[side]) {
		if (!g_hash_table_add(shown, (void *)outcome_of(changes, seen)) ||
		    g_hash_table_size(shown) > most)
			continue;
		fputs(g_hash_table_size(shown) > 1 ? ", " : "", out);
		put_outcome(changes, seen, difference->sides[!side], is_whole);
	}
	if (g_hash_table_size(shown) > most)
		fprintf(out, " and %u more", g_hash_table_size(shown) - most);
}

static void put_first(const struct changes *changes, const struct difference *difference,
		      bool is_whole)
{
	const struct run *run = &changes->runs[difference->side];
	const struct observation *seen = difference->first;

	fprintf(out, "%sThe runs first part at ", paint(BOLD));
	fputs(seen->topic == VARIABLES ? "the variable " : "", out);
	put_subject(seen);
	fputs(paint(PLAIN), out);
	if (seen->time > run->start)
		fprintf(out, " (%s, %.1f ms into %s)", seen->comm, in_ms(seen->time - run->start),
			run->file);
	fputs("\n  good: ", out);
	put_side(changes, difference, GOOD, is_whole);
	fputs("\n  bad:  ", out);
	put_side(changes, difference, BAD, is_whole);
	fputs("\n", out);
}

/* How much a difference is likely to tell. What only one run came to is often just an effect. */
enum weight { OF_BOTH_RUNS, OF_ONE_RUN, A_MISS, OF_A_MESSAGE, NR_WEIGHTS };

static enum weight weight_of(const struct difference *difference)
{
	const struct observation *seen = difference->first;

	if (difference->sides[GOOD]->len && difference->sides[BAD]->len)
		return OF_BOTH_RUNS;
	if (seen->topic == VARIABLES || !is(seen->outcome, "ENOENT"))
		return OF_ONE_RUN;
	/* A program looks for these whenever it is about to print an error. */
	return strstr(seen->name, "/LC_MESSAGES/") ? OF_A_MESSAGE : A_MISS;
}

/* Writes up to @most of a topic's @count differences, leaving out the very first of all. */
static void put_topic(const struct changes *changes, enum topic topic, guint count, guint most,
		      bool is_whole)
{
	const struct difference *difference;
	guint shown = 0;

	for (enum weight weight = 0; weight < (is_whole ? NR_WEIGHTS : OF_A_MESSAGE); weight++) {
		for_each_pointer(difference, changes->differences) {
			if (!at_difference || difference->first->topic != topic ||
			    weight_of(difference) != weight || shown == most)
				continue;
			fprintf(out, "%-*s", TOPIC_WIDTH, shown++ ? "" : topic_names[topic]);
			put_subject(difference->first);
			fputs(": ", out);
			put_side(changes, difference, GOOD, is_whole);
			fputs(" -> ", out);
			put_side(changes, difference, BAD, is_whole);
			fputs("\n", out);
		}
	}
	if (shown < count)
		fprintf(out, "%-*s%s%u more; --all lists them\n", TOPIC_WIDTH,
			shown ? "" : topic_names[topic], shown ? "and " : "", count - shown);
}

static guint rows_for(const guint *counts, guint most)
{
	guint rows = 0;

	for (enum topic topic = 0; topic < NR_TOPICS; topic++)
		rows += MIN(counts[topic], most + 1);
	return rows;
}

static void put_topics(const struct changes *changes, bool lists_all)
{
	const struct difference *difference;
	guint counts[NR_TOPICS] = {}, most = ROWS_MAX;

	for_each_pointer(difference, changes->differences)
		counts[difference->first->topic] += !!at_difference;
	while (most > 1 && rows_for(counts, most) > ROWS_MAX)
		most--;
	/* One more difference takes no more room than the line that would count it. */
	for (enum topic topic = 0; topic < NR_TOPICS; topic++)
		put_topic(changes, topic, counts[topic],
			  lists_all || counts[topic] == most + 1 ? counts[topic] : most, lists_all);
}

static void put_times(const struct changes *changes, bool lists_all)
{
	static const char *const places[NR_PLACES] = {
		[AT_PEER] = "waiting for", [AT_FILE] = "using", [AT_TIMER] = "on a timer in",
		[AT_CALL] = "in", [BETWEEN_CALLS] = "between the calls of",
		[AT_OTHERS] = "waiting in",
	};
	const struct time_change *change;

	for_each_element(change, changes->times) {
		if (at_change == TIMES_MAX && !lists_all) {
			fprintf(out, "%*sand %u more; --all lists them\n", TOPIC_WIDTH, "",
				changes->times->len - TIMES_MAX);
			break;
		}
		fprintf(out, "%-*s%+.1f ms %s ", TOPIC_WIDTH, at_change ? "" : "time",
			in_ms(change->ns[BAD]) - in_ms(change->ns[GOOD]), places[change->place]);
		put_bytes(change->name);
		fprintf(out, ": %.1f ms -> %.1f ms\n", in_ms(change->ns[GOOD]),
			in_ms(change->ns[BAD]));
	}
}

void put_changes_text(const struct changes *changes, bool lists_all)
{
	const struct run *good = &changes->runs[GOOD], *bad = &changes->runs[BAD];
	const char *note;

	if (changes->differences->len)
		put_first(changes, changes->differences->pdata[0], lists_all);
	else
		fprintf(out, "%sNo differences in programs, variables, files, peers or %s%s\n",
			paint(BOLD), changes->times->len ? "results; only in time." : "results.",
			paint(PLAIN));
	fputs("\n", out);
	put_topics(changes, lists_all);
	put_times(changes, lists_all);
	fprintf(out, "%-*s%.1f ms and %llu calls -> %.1f ms and %llu calls\n", TOPIC_WIDTH,
		"in all", in_ms(good->end - good->start), good->nr_calls,
		in_ms(bad->end - bad->start), bad->nr_calls);
	for_each_pointer(note, changes->notes)
		fprintf(out, "%s# %s%s\n", paint(YELLOW), note, paint(PLAIN));
}
