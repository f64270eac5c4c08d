// SPDX-License-Identifier: GPL-2.0
/* The limits of cgroups. Paths are escaped as in events, and count from the hierarchy's root. */
#include "system.h"

#define MOUNT		"/sys/fs/cgroup"
/* A limit can be changed, so it is read again after this time. */
#define FRESH_NS	NSEC_PER_SEC
#define CACHED_MAX	1024

struct cached_limit {
	char *text;
	__u64 read_at;
};

/* A limit's file, and the counter that shows that the limit has taken effect. */
struct limit {
	const char *file;
	const char *counters, *counter;
};

static const struct limit cpu_limits[] = { { "cpu.max", "cpu.stat", "nr_throttled" }, {} };
static const struct limit memory_limits[] = {
	{ "memory.high", "memory.events.local", "high" },
	{ "memory.max", "memory.events.local", "max" },
	{}
};

/* Returns a number of bytes with the largest unit that fits exactly. Other text is unchanged. */
static char *readable_value(const char *value)
{
	__u64 bytes;
	size_t unit = 0;

	if (!g_ascii_string_to_unsigned(value, 10, 1, G_MAXUINT64, (guint64 *)&bytes, NULL))
		return g_strdup(value);
	for (; unit < strlen("KMGT") && !(bytes % 1024); unit++)
		bytes /= 1024;
	return g_strdup_printf("%llu%.*s", bytes, !!unit, &" KMGT"[unit]);
}

/* Returns "FILE of PATH is VALUE" if the limit has ever held @path's tasks back, or else NULL. */
static char *describe(const char *path, const struct limit *limit)
{
	g_autofree char *bytes = unescaped(path);
	g_autofree char *counters = read_file(MOUNT "%s/%s", bytes, limit->counters);
	g_autofree char *value = read_file(MOUNT "%s/%s", bytes, limit->file);
	g_autofree char *readable = value ? readable_value(g_strchomp(value)) : NULL;

	if (!readable || after(readable, "max") || !number_in(counters, limit->counter))
		return NULL;
	return g_strdup_printf("%s of %s is %s", limit->file, path, readable);
}

static char *find_limit(const char *path, const struct limit *limits)
{
	g_autofree char *ancestor = g_strdup(path);
	char *text = NULL;

	while (!text && strrchr(ancestor, '/')) {
		for (const struct limit *limit = limits; !text && limit->file; limit++)
			text = describe(ancestor, limit);
		*strrchr(ancestor, '/') = '\0';
	}
	return text;
}

static void free_cached(void *cached)
{
	g_free(((struct cached_limit *)cached)->text);
	g_free(cached);
}

/* A cgroup may have been removed by now, or its limit lifted, so what was found once is kept. */
static const char *limit_in(GHashTable **cache, const char *path, const struct limit *limits)
{
	struct cached_limit *cached;
	char *text;

	*cache = *cache ?: g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_cached);
	cached = g_hash_table_lookup(*cache, path);
	if (cached && now_ns() - cached->read_at < (cached->text ? FRESH_NS : FRESH_NS / 50))
		return cached->text;
	if (!cached) {
		if (g_hash_table_size(*cache) >= CACHED_MAX)
			g_hash_table_remove_all(*cache);
		cached = g_new0(struct cached_limit, 1);
		g_hash_table_insert(*cache, g_strdup(path), cached);
	}
	cached->read_at = now_ns();
	text = find_limit(path, limits);
	if (text) {
		g_free(cached->text);
		cached->text = text;
	}
	return cached->text;
}

/*
 * These two describe the nearest limit that holds back the tasks in @path, which may be an
 * ancestor's. They return NULL if none is found. The text lasts until the next call.
 */
const char *cpu_limit_of(const char *path)
{
	static GHashTable *cache;

	return limit_in(&cache, path, cpu_limits);
}

const char *memory_limit_of(const char *path)
{
	static GHashTable *cache;

	return limit_in(&cache, path, memory_limits);
}

/* Returns the path of the process's cgroup of version 2, as bytes, or NULL. */
char *cgroup_of(pid_t pid)
{
	g_autofree char *text = read_file("/proc/%d/cgroup", pid);
	const char *path = value_in(text, "0::");

	return path ? g_strndup(path, strcspn(path, "\n")) : NULL;
}

/* Returns true if the process's cgroup, or an ancestor, uses more now than its memory.high. */
bool is_over_memory_high(pid_t pid)
{
	g_autofree char *path = cgroup_of(pid);

	for (; path && strrchr(path, '/'); *strrchr(path, '/') = '\0') {
		g_autofree char *high = read_file(MOUNT "%s/memory.high", path);
		g_autofree char *used = read_file(MOUNT "%s/memory.current", path);

		if (high && used && !after(high, "max") &&
		    strtoull(used, NULL, 10) > strtoull(high, NULL, 10))
			return true;
	}
	return false;
}
