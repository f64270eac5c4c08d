// SPDX-License-Identifier: GPL-2.0
#include "map.h"

#include <libiberty/hashtab.h>

struct entry {
	struct key key;
	hashval_t hash;
	void *value;
	char copy[];
};

static hashval_t hash_of(const void *entry)
{
	return ((const struct entry *)entry)->hash;
}

static int are_equal(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return a->hash == b->hash && a->key.len == b->key.len &&
	       !memcmp(a->key.bytes, b->key.bytes, a->key.len);
}

void *map_find(const struct map *map, struct key key)
{
	const struct entry wanted = { key, .hash = iterative_hash(key.bytes, key.len, 0) };
	const struct entry *found = map->table ? htab_find(map->table, &wanted) : NULL;

	return found ? found->value : NULL;
}

/* The key must be new, and @value not NULL. Returns @value. */
void *map_add(struct map *map, struct key key, void *value)
{
	struct entry *entry = xmalloc(sizeof(*entry) + key.len);

	if (!map->table)
		map->table = htab_create(1, hash_of, are_equal, free);
	entry->key = (struct key){ memcpy(entry->copy, key.bytes, key.len), key.len };
	entry->hash = iterative_hash(key.bytes, key.len, 0);
	entry->value = value;
	*htab_find_slot(map->table, entry, INSERT) = entry;
	append(map->values, map->count) = value;
	return value;
}

/* A new value is @size zero bytes. */
void *map_find_or_make(struct map *map, struct key key, size_t size)
{
	return map_find(map, key) ?: map_add(map, key, xcalloc(1, size));
}

void map_clear(struct map *map, void (*release)(void *value))
{
	for (size_t i = 0; release && i < map->count; i++)
		release(map->values[i]);
	if (map->table)
		htab_delete(map->table);
	free(map->values);
	*map = (struct map){};
}
