// SPDX-License-Identifier: GPL-2.0
/* Reads the tables in which HotSpot describes itself. */
#include "java.h"

#define ENTRIES_MAX	8192
#define KEY_MAX		128

/* One of the exported tables. Further symbols give the size and the layout of its entries. */
struct table {
	const struct library *libjvm;
	const char *name;
	__u64 entry, stride;
};

/* Returns the value of the exported variable gHotSpotVM@table@suffix. */
static __u64 variable(const struct table *table, const char *suffix)
{
	g_autofree char *name = g_strconcat("gHotSpotVM", table->name, suffix, NULL);

	return word_at(table->libjvm->memory, exported(table->libjvm, name));
}

static struct table open_table(const struct library *libjvm, const char *name)
{
	struct table table = { .libjvm = libjvm, .name = name };

	table.entry = variable(&table, "s");
	table.stride = variable(&table, "EntryArrayStride");
	return table;
}

static char *name_in(const struct table *table, __u64 offset)
{
	struct memory *memory = table->libjvm->memory;
	__u64 name = word_at(memory, table->entry + offset);

	return name ? c_string_at(memory, name, KEY_MAX) : NULL;
}

static void add_value(GHashTable *values, char *key, __u64 value)
{
	g_hash_table_replace(values, key, GSIZE_TO_POINTER(value));
}

static void read_fields(const struct library *libjvm, GHashTable *values)
{
	struct table table = open_table(libjvm, "Struct");
	__u64 type_at = variable(&table, "EntryTypeNameOffset");
	__u64 field_at = variable(&table, "EntryFieldNameOffset");
	__u64 is_static_at = variable(&table, "EntryIsStaticOffset");
	__u64 offset_at = variable(&table, "EntryOffsetOffset");
	__u64 address_at = variable(&table, "EntryAddressOffset");

	for (int i = 0; i < ENTRIES_MAX; i++, table.entry += table.stride) {
		g_autofree char *type = name_in(&table, type_at);
		g_autofree char *field = name_in(&table, field_at);
		bool is_static = int_at(libjvm->memory, table.entry + is_static_at);

		if (!type || !field)
			break;
		add_value(values, g_strconcat(type, "::", field, NULL),
			  word_at(libjvm->memory,
				  table.entry + (is_static ? address_at : offset_at)));
	}
}

/* For the tables of types and of constants, whose entries have a name and an int. */
static void read_numbers(struct table table, const char *name, const char *number,
			 GHashTable *values)
{
	__u64 name_at = variable(&table, name), number_offset = variable(&table, number);
	char *key;

	for (int i = 0; i < ENTRIES_MAX && (key = name_in(&table, name_at)); i++) {
		add_value(values, key, int_at(table.libjvm->memory, table.entry + number_offset));
		table.entry += table.stride;
	}
}

/* Returns the value of the first of @keys that the tables have. The list ends with NULL. */
static __u64 value_of(GHashTable *values, const char *const *keys)
{
	void *value;

	for (; *keys; keys++)
		if (g_hash_table_lookup_extended(values, *keys, NULL, &value))
			return GPOINTER_TO_SIZE(value);
	return ABSENT;
}

#define OPTIONAL(member, ...) \
	(java->vm.member = value_of(values, (const char *const[]){ __VA_ARGS__, NULL }))
#define NEEDED(...)	(is_complete &= OPTIONAL(__VA_ARGS__) != ABSENT)

/* Fills in java->vm. Returns true if it has all that is needed. */
bool java_read_vm(struct java *java, const struct library *libjvm)
{
	GHashTable *values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	bool is_complete = true;

	read_fields(libjvm, values);
	read_numbers(open_table(libjvm, "Type"), "EntryTypeNameOffset", "EntrySizeOffset", values);
	read_numbers(open_table(libjvm, "IntConstant"), "EntryNameOffset", "EntryValueOffset",
		     values);
#include "vm.def"
	g_hash_table_unref(values);
	return is_complete;
}

/* Returns true if the JVM has a boolean -XX option of this name, and it is on. */
bool java_flag(struct java *java, const char *name)
{
	struct memory *memory = java->memory;
	const struct vm *vm = &java->vm;
	__u64 flag = word_at(memory, vm->flags);
	size_t count = at_most(word_at(memory, vm->nr_flags), ENTRIES_MAX);

	for (size_t i = 0; i < count; i++, flag += vm->flag_size)
		if (is_string_at(memory, word_at(memory, flag + vm->flag_name), name))
			return byte_at(memory, word_at(memory, flag + vm->flag_address));
	return false;
}
