// SPDX-License-Identifier: GPL-2.0
#include "usual.h"

/* Further addresses get no median. Beyond SAMPLES_MAX requests, it is that of a random sample. */
#define ADDRESSES_MAX	256
#define SAMPLES_MAX	4096

struct durations {
	__u64 count;
	GArray *samples;
};

struct usual {
	GHashTable *of_clients, *of_servers;	/* by address */
	GRand *random;			/* with a fixed seed, so that a recording has one answer */
};

static void free_durations(void *durations)
{
	g_array_unref(((struct durations *)durations)->samples);
	g_free(durations);
}

static GHashTable *new_table(void)
{
	return g_hash_table_new_full(NULL, NULL, (GDestroyNotify)text_unref, free_durations);
}

static GHashTable *table_for(const struct usual *usual, const struct end *end)
{
	return end->serves ? usual->of_servers : usual->of_clients;
}

struct usual *usual_create(void)
{
	struct usual *usual = g_new(struct usual, 1);

	usual->of_clients = new_table();
	usual->of_servers = new_table();
	usual->random = g_rand_new_with_seed(0);
	return usual;
}

void usual_destroy(struct usual *usual)
{
	g_hash_table_unref(usual->of_clients);
	g_hash_table_unref(usual->of_servers);
	g_rand_free(usual->random);
	g_free(usual);
}

void usual_add(struct usual *usual, const struct end *end, __u64 duration)
{
	GHashTable *table = table_for(usual, end);
	struct durations *durations = g_hash_table_lookup(table, end->name);
	__u64 at;

	if (!durations && g_hash_table_size(table) == ADDRESSES_MAX)
		return;
	if (!durations) {
		durations = g_new0(struct durations, 1);
		durations->samples = g_array_new(false, false, sizeof(duration));
		g_hash_table_insert(table, text_ref(end->name), durations);
	}
	if (++durations->count <= SAMPLES_MAX) {
		g_array_append_val(durations->samples, duration);
		return;
	}
	at = (__u64)g_rand_double_range(usual->random, 0, (double)durations->count);
	if (at < SAMPLES_MAX)
		g_array_index(durations->samples, __u64, at) = duration;
}

static int by_value(const void *left, const void *right)
{
	return order_of(*(const __u64 *)left, *(const __u64 *)right);
}

/* Returns the median of the requests that are like those on @end. Their @count may be 0. */
__u64 usual_median(const struct usual *usual, const struct end *end, __u64 *count)
{
	const struct durations *durations = g_hash_table_lookup(table_for(usual, end), end->name);

	*count = durations ? durations->count : 0;
	if (!durations)
		return 0;
	g_array_sort(durations->samples, by_value);
	return g_array_index(durations->samples, __u64, (durations->samples->len - 1) / 2);
}
