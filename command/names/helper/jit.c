// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the JIT maps in /tmp/perf-PID.map. Each line has the form START SIZE NAME and describes one
 * piece of generated code. Later lines override earlier ones.
 */
#include <sys/stat.h>

#include "helper.h"

#define MAPS_MAX	1024

struct piece {
	__u64 start, size;
	char *name;
};

struct jit_map {
	GArray *pieces;
	struct stat read_as;
};

/* The maps that have been read, as struct jit_map, keyed by pid. */
static GHashTable *maps;

static void release_piece(void *piece)
{
	g_free(((struct piece *)piece)->name);
}

static void release_map(void *map)
{
	g_array_unref(((struct jit_map *)map)->pieces);
	g_free(map);
}

static struct jit_map *map_of(pid_t pid)
{
	struct jit_map *map;

	maps = maps ?: g_hash_table_new_full(NULL, NULL, NULL, release_map);
	map = g_hash_table_lookup(maps, GINT_TO_POINTER(pid));
	if (map)
		return map;
	if (g_hash_table_size(maps) >= MAPS_MAX)
		g_hash_table_remove_all(maps);
	map = g_new0(struct jit_map, 1);
	map->pieces = g_array_new(false, false, sizeof(struct piece));
	g_array_set_clear_func(map->pieces, release_piece);
	g_hash_table_insert(maps, GINT_TO_POINTER(pid), map);
	return map;
}

static void parse(struct jit_map *map, FILE *file)
{
	char *line = NULL, *rest;
	size_t size = 0;

	/* Skip a last line that has no newline, because the JIT is still writing it. */
	for (ssize_t len; (len = getline(&line, &size, file)) > 0 && line[len - 1] == '\n';) {
		struct piece piece = { .start = strtoull(line, &rest, 16) };

		piece.size = strtoull(rest, &rest, 16);
		line[len - 1 - (len > 1 && line[len - 2] == '\r')] = '\0';
		if (*rest != ' ' || !piece.size)
			continue;
		piece.name = g_strndup(rest + 1, NAME_SIZE);
		g_array_append_val(map->pieces, piece);
	}
	free(line);
}

static void refresh(struct jit_map *map, int fd)
{
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	struct stat now;

	if (!file)
		return;
	if (!fstat(fd, &now) && (now.st_size != map->read_as.st_size ||
				 now.st_ctim.tv_sec != map->read_as.st_ctim.tv_sec ||
				 now.st_ctim.tv_nsec != map->read_as.st_ctim.tv_nsec)) {
		g_array_set_size(map->pieces, 0);
		parse(map, file);
		map->read_as = now;
	}
	fclose(file);
}

/*
 * Adds a level to @answer if the JIT map of @pid covers @address. @pid is negated if the process
 * has exited. If the map can no longer be opened, the cached copy is used.
 */
void describe_by_jit_map(pid_t pid, __u64 address, struct answer *answer)
{
	struct jit_map *map = map_of(abs(pid));

	refresh(map, ask_finder(FIND_JIT_MAP, pid, 0, ""));
	for (size_t i = map->pieces->len; i-- && !answer->nr_levels;) {
		const struct piece *piece = &g_array_index(map->pieces, struct piece, i);

		if (address - piece->start >= piece->size)
			continue;
		copy_text(answer->levels[0].function, piece->name);
		answer->offset = address - piece->start;
		answer->nr_levels = 1;
	}
}

void close_jit_maps(void)
{
	g_clear_pointer(&maps, g_hash_table_unref);
}
