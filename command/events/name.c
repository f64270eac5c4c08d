// SPDX-License-Identifier: GPL-2.0
#include "name.h"

/* @text must have the escapes of lines. It may be NULL, which gives NULL. */
const struct name *name_of(const char *text)
{
	static GHashTable *names;
	struct call_info info;
	struct name *name;

	if (!text)
		return NULL;
	names = names ?: g_hash_table_new(g_str_hash, g_str_equal);
	name = g_hash_table_lookup(names, text);
	if (name)
		return name;
	info = call_named(text);
	name = g_new(struct name, 1);
	*name = (struct name){
		.text = g_strdup(text), .id = info.id, .classes = info.classes,
		.index = g_hash_table_size(names) + 1,
	};
	g_hash_table_insert(names, (char *)name->text, name);
	return name;
}
