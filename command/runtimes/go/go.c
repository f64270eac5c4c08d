// SPDX-License-Identifier: GPL-2.0
/* Recognises a Go program, and finds the runtime's variables by what they hold. */
#include "go.h"

#define NEWEST		27
#define BUILD_INFO	"\xff Go buildinf:"
/* From 1.18, the version follows the header as a string of one byte's length. */
#define VERSION_AT	32
#define DATA_SEARCHED	(32 << 20)
#define SCAN_WORDS	512
#define GOROUTINES_MAX	0x4000000

static const struct go_version versions[] = {
	{ .minor = 19, .types = 35, .types_end = 36, .function_data = 38, .wrapper_id = 21 },
	{ .minor = 20, .types = 37, .types_end = 38, .function_data = 40, .wrapper_id = 21 },
	{ .minor = 22, .types = 37, .types_end = 38, .function_data = 40, .wrapper_id = 22 },
	{ .minor = 25, .types = 37, .types_end = 38, .function_data = 40, .wrapper_id = 23 },
	{ .minor = 27, .types = 37, .types_end = 39, .function_data = 43, .wrapper_id = 23 },
};

/* Returns the first address from @start to @end at which @fits likes three words, or 0. */
static __u64 scan(struct go *go, __u64 start, __u64 end,
		  bool (*fits)(struct go *go, const __u64 *words))
{
	__u64 words[SCAN_WORDS + 2];

	for (end = MIN(end, start + DATA_SEARCHED); start < end; start += SCAN_WORDS * WORD) {
		size_t count = MIN((end - start) / WORD, ARRAY_SIZE(words));

		if (!read_bytes(go->memory, start, words, count * WORD))
			break;
		for (size_t i = 0; i + 2 < count; i++)
			if (fits(go, words + i))
				return start + i * WORD;
	}
	return 0;
}

/* The names of functions follow the table's header, so the two pointers are close. */
static bool is_module(struct go *go, const __u64 *words)
{
	return words[MODULE_NAMES] - words[MODULE_TABLE] - 1 < 128 &&
	       go_table_open(&go->table, go->memory, words[MODULE_TABLE]) &&
	       go->table.names == words[MODULE_NAMES];
}

/* The first of all goroutines is the main one, and a goroutine's saved state points back to it. */
static bool is_list_of_all(struct go *go, const __u64 *slice)
{
	__u64 first;

	if (!slice[0] || !slice[1] || slice[1] > slice[2] || slice[2] > GOROUTINES_MAX)
		return false;
	first = word_at(go->memory, slice[0]);
	return first && word_at(go->memory, first + go->offsets.saved + SAVED_SELF) == first &&
	       word_at(go->memory, first + go->offsets.id) == 1;
}

/* The first reason is empty, and this is the second. */
static bool is_list_of_reasons(struct go *go, const __u64 *words)
{
	g_autofree char *text = NULL;
	static const char second[] = "GC assist marking";

	if (!words[0] && words[2] == strlen(second))
		text = string_at(go->memory, words[1], words[2]);
	return is(text, second);
}

static __u64 scan_section(struct go *go, unsigned int section,
			  bool (*fits)(struct go *go, const __u64 *words))
{
	return scan(go, module_word(go, section), module_word(go, section + 1), fits);
}

static bool is_data_of(const struct mapping *mapping, const struct mapping *program)
{
	return mapping->is_writable && is(mapping->path, program->path);
}

static bool find_variables(struct go *go, const struct mapping *program)
{
	const struct mapping *mapping;

	for_each_element(mapping, go->runtime.target->mappings)
		if (!go->module && is_data_of(mapping, program))
			go->module = scan(go, mapping->start, mapping->end, is_module);
	if (!go->module || !go_read_offsets(go))
		return false;
	go->table.text = module_word(go, MODULE_TEXT);
	go->function_data = module_word(go, go->version->function_data);
	go->all = scan_section(go, MODULE_BSS, is_list_of_all);
	go->reasons = scan_section(go, MODULE_DATA, is_list_of_reasons);
	go->reasons -= go->reasons ? WORD : 0;
	return go->all;
}

/* Returns the version of Go that built the program, or NULL if it is not Go's. */
static char *version_of(struct target *target, const struct mapping *program)
{
	const struct mapping *mapping;
	__u64 info = 0;

	for_each_element(mapping, target->mappings)
		if (!info && is_data_of(mapping, program))
			info = search_memory(target->memory, mapping->start,
					     MIN(mapping->end, mapping->start + DATA_SEARCHED),
					     BUILD_INFO, strlen(BUILD_INFO));
	if (!info || byte_at(target->memory, info + strlen(BUILD_INFO)) != WORD)
		return NULL;
	return string_at(target->memory, info + VERSION_AT + 1,
			 byte_at(target->memory, info + VERSION_AT));
}

static struct runtime *recognise(struct target *target)
{
	const struct mapping *program = mapping_named(target, "*");
	g_autofree char *version = program ? version_of(target, program) : NULL;
	unsigned long minor;
	struct go *go;

	if (!version)
		return NULL;
	minor = strtoul(after(strstr(version, "go1."), "go1.") ?: "0", NULL, 10);
	go = g_new(struct go, 1);
	*go = (struct go){
		.runtime.target = target,
		.runtime.version = keep_string(target, minor ? g_strdup_printf("Go 1.%lu", minor) :
							       g_strdup("Go before 1.18")),
		.memory = target->memory,
		.sites = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	};
	for (size_t i = 0; i < ARRAY_SIZE(versions); i++)
		if (minor >= versions[i].minor && minor <= NEWEST)
			go->version = &versions[i];
	go->runtime.is_known = go->version && find_variables(go, program);
	return &go->runtime;
}

static void destroy(struct runtime *runtime)
{
	g_hash_table_unref(((struct go *)runtime)->sites);
	g_free(runtime);
}

const struct runtime_type go_runtime = {
	.language = SYSBEAUTY_GO,
	.recognise = recognise,
	.destroy = destroy,
	.is_costly_to_recognise = true,
	.list_tasks = go_list_goroutines,
};
