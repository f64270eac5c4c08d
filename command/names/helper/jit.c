// SPDX-License-Identifier: GPL-2.0
/* /tmp/perf-PID.map: a line of START SIZE NAME for each piece of code, the newest last. */
#include <sys/stat.h>

#include "base/map.h"
#include "helper.h"

struct piece {
	__u64 start, size;
	char *name;
};

struct jit_map {
	struct piece *pieces;
	size_t count;
	struct stat read_as;
};

static struct map maps;

static void empty(struct jit_map *map)
{
	while (map->count)
		free(map->pieces[--map->count].name);
}

static void parse(struct jit_map *map, FILE *file)
{
	char *line = NULL, *rest;
	size_t size = 0;

	/* A last line with no end is still being written. */
	for (ssize_t len; (len = getline(&line, &size, file)) > 0 && line[len - 1] == '\n';) {
		struct piece piece = { .start = strtoull(line, &rest, 16) };

		piece.size = strtoull(rest, &rest, 16);
		line[len - 1 - (len > 1 && line[len - 2] == '\r')] = '\0';
		if (*rest != ' ' || !piece.size)
			continue;
		piece.name = xstrndup(rest + 1, NAME_SIZE);
		append(map->pieces, map->count) = piece;
	}
	free(line);
}

static void refresh(struct jit_map *map, int fd)
{
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	struct stat now;

	if (!file)
		return;
	if (!fstat(fd, &now) &&
	    (now.st_size != map->read_as.st_size ||
	     memcmp(&now.st_ctim, &map->read_as.st_ctim, sizeof(now.st_ctim)))) {
		empty(map);
		parse(map, file);
		map->read_as = now;
	}
	fclose(file);
}

/* A process that has ended has its number negated, and keeps the map that it had. */
void describe_by_jit_map(pid_t pid, __u64 address, struct answer *answer)
{
	pid_t key = abs(pid);
	struct jit_map *map = map_find_or_make(&maps, KEY(key), sizeof(*map));

	refresh(map, ask_finder(FIND_JIT_MAP, pid, 0, ""));
	for (size_t i = map->count; i-- && !answer->nr_levels;) {
		if (address - map->pieces[i].start >= map->pieces[i].size)
			continue;
		copy_text(answer->levels[0].function, map->pieces[i].name);
		answer->offset = address - map->pieces[i].start;
		answer->nr_levels = 1;
	}
}

static void release(void *pointer)
{
	struct jit_map *map = pointer;

	empty(map);
	free(map->pieces);
	free(map);
}

void close_jit_maps(void)
{
	map_clear(&maps, release);
}
