// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "target.h"

#define STRINGS_PIECE	4096

static void clear_mapping(void *mapping)
{
	g_free(((struct mapping *)mapping)->path);
}

static void add_mapping(struct target *target, const char *line)
{
	const char *path = strchr(line, '/');
	struct mapping mapping = {};
	char *rest;

	mapping.start = strtoull(line, &rest, 16);
	mapping.end = strtoull(rest + !!*rest, &rest, 16);
	if (!path || path - rest < (ptrdiff_t)strlen(" rwxp "))
		return;
	mapping.is_writable = after(rest, " rw");
	mapping.offset = strtoull(rest + strlen(" rwxp "), NULL, 16);
	mapping.path = g_strndup(path, strlen(path) -
				 (ends_with(path, " (deleted)") ? strlen(" (deleted)") : 0));
	g_array_append_val(target->mappings, mapping);
}

/* @maps has the form of /proc/PID/maps. */
void target_init(struct target *target, struct memory *memory, const char *maps)
{
	g_auto(GStrv) lines = g_strsplit(maps, "\n", 0);

	*target = (struct target){
		memory, g_array_new(false, false, sizeof(struct mapping)),
		g_string_chunk_new(STRINGS_PIECE),
	};
	g_array_set_clear_func(target->mappings, clear_mapping);
	for (char **line = lines; *line; line++)
		add_mapping(target, *line);
}

void target_release(struct target *target)
{
	g_array_unref(target->mappings);
	g_string_chunk_free(target->strings);
}

/* Returns the mapping of the start of the first file whose base name fits @glob, or NULL. */
const struct mapping *mapping_named(const struct target *target, const char *glob)
{
	const struct mapping *mapping;

	for_each_element(mapping, target->mappings)
		if (!mapping->offset && !fnmatch(glob, basename(mapping->path), 0))
			return mapping;
	return NULL;
}

/*
 * Frees @text, which may be NULL, and returns a copy that lasts as long as the target. Equal
 * strings get the same copy, and so can be compared by their addresses.
 */
const char *keep_string(struct target *target, char *text)
{
	const char *kept = text ? g_string_chunk_insert_const(target->strings, text) : NULL;

	g_free(text);
	return kept;
}
