// SPDX-License-Identifier: GPL-2.0
/* Finds the differences between the observations of two runs, and puts them in order. */
#include "changes.h"

#define POOL_BLOCK	65536

/* An observation as it is compared. Without an outcome, it stands for its action and its name. */
struct key {
	enum topic topic;
	const char *action, *name, *outcome;
};

struct index {
	struct key *keys;	/* one for each observation of a run */
	GHashTable *outcomes;	/* the set of those keys */
	GHashTable *subjects;	/* the same, without regard to their outcomes */
};

struct comparison {
	struct changes *changes;
	struct index of[NR_SIDES];
	GHashTable *found;	/* struct difference, by subject */
};

static guint hash_subject(const void *subject)
{
	const struct key *key = subject;

	return g_direct_hash(key->action) * 31 + g_direct_hash(key->name);
}

static gboolean are_same_subject(const void *left, const void *right)
{
	const struct key *a = left, *b = right;

	return a->topic == b->topic && a->action == b->action && a->name == b->name;
}

static guint hash_key(const void *key)
{
	return hash_subject(key) * 31 + g_direct_hash(((const struct key *)key)->outcome);
}

static gboolean are_same_key(const void *left, const void *right)
{
	return are_same_subject(left, right) &&
	       ((const struct key *)left)->outcome == ((const struct key *)right)->outcome;
}

static void free_difference(void *self)
{
	struct difference *difference = self;

	g_ptr_array_unref(difference->sides[GOOD]);
	g_ptr_array_unref(difference->sides[BAD]);
	g_free(difference);
}

struct changes *changes_create(void)
{
	struct changes *changes = g_new0(struct changes, 1);

	changes->pool = g_string_chunk_new(POOL_BLOCK);
	changes->differences = g_ptr_array_new_with_free_func(free_difference);
	run_init(&changes->runs[GOOD], changes->pool);
	run_init(&changes->runs[BAD], changes->pool);
	return changes;
}

/* Call it only after changes_compare(). */
void changes_destroy(struct changes *changes)
{
	g_ptr_array_unref(changes->differences);
	g_ptr_array_unref(changes->notes);
	g_array_unref(changes->times);
	run_release(&changes->runs[GOOD]);
	run_release(&changes->runs[BAD]);
	g_string_chunk_free(changes->pool);
	g_free(changes);
}

static void make_keys(struct comparison *comparison, enum side side, struct patterns *patterns)
{
	const GPtrArray *observations = comparison->changes->runs[side].observations;
	const struct observation *seen;

	comparison->of[side].keys = g_new(struct key, observations->len);
	comparison->of[side].outcomes = g_hash_table_new(hash_key, are_same_key);
	comparison->of[side].subjects = g_hash_table_new(hash_subject, are_same_subject);
	for_each_pointer(seen, observations) {
		struct key *key = &comparison->of[side].keys[at_seen];

		*key = (struct key){ seen->topic, seen->action, seen->name, seen->outcome };
		if (seen->topic != VARIABLES && seen->topic != RESULTS)
			key->name = pattern_of(patterns, side, seen->name, seen->topic == PEERS);
		if (seen->topic == VARIABLES && !comparison->changes->compares_values)
			key->outcome = NULL;
		if (seen->is_text && key->outcome)
			key->outcome = pattern_of(patterns, side, seen->outcome, false);
		add_to_set(comparison->of[side].outcomes, key);
		add_to_set(comparison->of[side].subjects, key);
	}
}

/* Returns true if both runs have loaded the file as code, and it may not be the same build. */
static bool may_be_another_build(const struct run *runs, const char *path)
{
	const char *build_id = g_hash_table_lookup(runs[GOOD].build_ids, path);

	return g_hash_table_contains(runs[GOOD].loaded, path) &&
	       g_hash_table_contains(runs[BAD].loaded, path) &&
	       (!build_id || build_id != g_hash_table_lookup(runs[BAD].build_ids, path));
}

/* Returns true if it counts as a difference that the other run lacks this observation. */
static bool counts(const struct comparison *comparison, enum side side,
		   const struct observation *seen, const struct key *key)
{
	const struct run *own = &comparison->changes->runs[side];
	const struct run *other = &comparison->changes->runs[!side];
	bool has_subject = g_hash_table_contains(comparison->of[!side].subjects, key);
	bool is_written = g_hash_table_contains(own->written, seen->name) ||
			  g_hash_table_contains(other->written, seen->name);

	switch (seen->rule) {
	case IF_FAILURE:
		return seen->is_failure && (side == BAD || has_subject);
	case IF_BOTH:
		return has_subject;
	case IF_BOTH_READ:
		return has_subject && !is_written;
	case IF_BOTH_LOAD:
		return has_subject && !is_written &&
		       may_be_another_build(comparison->changes->runs, seen->name);
	case IF_BOTH_LIST:
		return has_subject || g_hash_table_lookup(other->listings, seen->action) ==
				      GINT_TO_POINTER(LISTED);
	default:
		return true;
	}
}

static int order_of_positions(struct position a, struct position b)
{
	return order_of(a.shared, b.shared) ?: order_of(a.others, b.others);
}

/*
 * Goes through one run in order, and adds each observation that differs to its difference. A cause
 * comes before its effects in both runs, so a difference takes the later of its two positions.
 */
static void find_differences(struct comparison *comparison, enum side side)
{
	const struct observation *seen;
	struct position position = {};

	for_each_pointer(seen, comparison->changes->runs[side].observations) {
		struct key *key = &comparison->of[side].keys[at_seen];
		struct difference *difference;

		if (g_hash_table_contains(comparison->of[!side].outcomes, key)) {
			position = (struct position){ position.shared + 1, 0 };
			continue;
		}
		if (!counts(comparison, side, seen, key))
			continue;
		difference = g_hash_table_lookup(comparison->found, key);
		if (!difference) {
			difference = g_new0(struct difference, 1);
			difference->sides[GOOD] = g_ptr_array_new();
			difference->sides[BAD] = g_ptr_array_new();
			g_hash_table_insert(comparison->found, key, difference);
			g_ptr_array_add(comparison->changes->differences, difference);
		}
		if (!difference->sides[side]->len) {
			difference->first = seen;
			difference->side = side;
			if (order_of_positions(position, difference->position) > 0)
				difference->position = position;
			position.others++;
		}
		g_ptr_array_add(difference->sides[side], (void *)seen);
	}
}

/* Adds the outcomes that do not differ, which show what else became of the same action. */
static void add_other_outcomes(const struct comparison *comparison, enum side side)
{
	const struct observation *seen;

	for_each_pointer(seen, comparison->changes->runs[side].observations) {
		const struct key *key = &comparison->of[side].keys[at_seen];
		struct difference *difference = g_hash_table_lookup(comparison->found, key);

		if (difference && (g_hash_table_contains(comparison->of[!side].outcomes, key) ||
				   !counts(comparison, side, seen, key)))
			g_ptr_array_add(difference->sides[side], (void *)seen);
	}
}

static int by_position(const void *left, const void *right)
{
	const struct difference *a = *(const struct difference *const *)left;
	const struct difference *b = *(const struct difference *const *)right;

	return order_of_positions(a->position, b->position) ?: order_of(b->side, a->side);
}

/*
 * Keeps only the first of the differences that have one reason. A variable differs again in each
 * program that inherits it, and another version of a file differs in its size, date and build id.
 */
static void drop_repeats(struct changes *changes)
{
	GHashTable *variables = g_hash_table_new(NULL, NULL);
	GHashTable *files = g_hash_table_new(NULL, NULL);
	GPtrArray *all = changes->differences;
	struct difference *difference;

	changes->differences = g_ptr_array_new_with_free_func(free_difference);
	for_each_pointer(difference, all) {
		enum rule rule = difference->first->rule;
		GHashTable *seen = rule == IF_BOTH_LIST ? variables :
				   rule == IF_BOTH_READ || rule == IF_BOTH_LOAD ? files : NULL;

		if (seen && !g_hash_table_add(seen, (void *)difference->first->name))
			free_difference(difference);
		else
			g_ptr_array_add(changes->differences, difference);
	}
	g_free(g_ptr_array_free(all, false));
	g_hash_table_unref(variables);
	g_hash_table_unref(files);
}

void changes_compare(struct changes *changes)
{
	struct comparison comparison = {
		changes, .found = g_hash_table_new(hash_subject, are_same_subject),
	};
	struct patterns *patterns = patterns_create(changes->runs);
	enum side side;

	changes->compares_values = !lacks_values(&changes->runs[GOOD]) &&
				   !lacks_values(&changes->runs[BAD]);
	for (side = GOOD; side < NR_SIDES; side++)
		make_keys(&comparison, side, patterns);
	for (side = GOOD; side < NR_SIDES; side++)
		find_differences(&comparison, side);
	for (side = GOOD; side < NR_SIDES; side++)
		add_other_outcomes(&comparison, side);
	g_ptr_array_sort(changes->differences, by_position);
	drop_repeats(changes);
	changes->times = compare_times(changes->runs, patterns);
	changes->notes = notes_on(changes);

	g_hash_table_unref(comparison.found);
	for (side = GOOD; side < NR_SIDES; side++) {
		g_hash_table_unref(comparison.of[side].outcomes);
		g_hash_table_unref(comparison.of[side].subjects);
		g_free(comparison.of[side].keys);
	}
	patterns_destroy(patterns);
}
