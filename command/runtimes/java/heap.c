// SPDX-License-Identifier: GPL-2.0
/* Objects on the heap. A collection can move them at any time, so callers read them twice. */
#include "java.h"

#define SUPERS_MAX		32
/* A compact header has the class in its top bits. */
#define COMPACT_CLASS_SHIFT	42

static __u64 expanded(const struct compression *compression, __u32 narrow)
{
	return narrow ? compression->base + ((__u64)narrow << compression->shift) : 0;
}

static __u64 pointer_at(struct java *java, const struct compression *compression, __u64 address)
{
	return compression->is_on ? expanded(compression, int_at(java->memory, address)) :
				    word_at(java->memory, address);
}

/* Here and below, an object that is 0 gives 0. */
__u64 java_class_of(struct java *java, __u64 object)
{
	if (!object)
		return 0;
	if (java->has_compact_headers)
		return expanded(&java->classes,
				word_at(java->memory, object) >> COMPACT_CLASS_SHIFT);
	return pointer_at(java, &java->classes, object + WORD);
}

/* Returns the object that the field at this address refers to. */
__u64 java_reference(struct java *java, __u64 field)
{
	return field ? pointer_at(java, &java->references, field) : 0;
}

/* Returns the object of the JVM's own handle at this address. */
__u64 java_handle(struct java *java, __u64 handle)
{
	return java->can_read_heap ? word_at(java->memory, word_at(java->memory, handle)) : 0;
}

static __u32 inherited_offset(struct java *java, __u64 class, const char *owner, const char *name)
{
	for (int i = 0; class && i < SUPERS_MAX; i++) {
		g_autofree char *class_name = java_class_name(java, class);

		if (is(class_name, owner))
			return java_offset_of_field(java, class, name);
		class = word_at(java->memory, class + java->vm.class_super);
	}
	return 0;
}

/* Returns the address of a field that the class @owner declares, or 0 if @object has none. */
__u64 java_field(struct java *java, __u64 object, const char *owner, const char *name)
{
	__u64 class = java_class_of(java, object);
	char *key = g_strdup_printf("%llx %s", class, name);
	void *offset;

	if (g_hash_table_lookup_extended(java->fields, key, NULL, &offset)) {
		g_free(key);
	} else {
		offset = GUINT_TO_POINTER(inherited_offset(java, class, owner, name));
		g_hash_table_insert(java->fields, key, offset);
	}
	return offset ? object + GPOINTER_TO_UINT(offset) : 0;
}

/* Returns the start of a String as UTF-8, or NULL. Its bytes are Latin-1 or UTF-16. */
char *java_string(struct java *java, __u64 object)
{
	struct memory *memory = java->memory;
	__u64 array = java_reference(java, java_field(java, object, "java.lang.String", "value"));
	bool is_wide = byte_at(memory, java_field(java, object, "java.lang.String", "coder"));
	__u64 header = java->has_compact_headers ? WORD : java->classes.is_on ? 12 : 2 * WORD;
	/* Before 23, the elements are aligned to a word. */
	__u64 start = java->major < 23 && header == 2 * WORD ? 3 * WORD : header + sizeof(__u32);
	size_t size = at_most((__u32)int_at(memory, array + header), SOURCE_NAME_MAX);
	g_autofree char *bytes = array ? string_at(memory, array + start, size) : NULL;
	gunichar2 units[SOURCE_NAME_MAX];

	if (!bytes)
		return NULL;
	for (size_t i = 0; i < size >> is_wide; i++)
		units[i] = is_wide ? ((gunichar2 *)(void *)bytes)[i] : (__u8)bytes[i];
	return g_utf16_to_utf8(units, (long)size >> is_wide, NULL, NULL, NULL);
}
