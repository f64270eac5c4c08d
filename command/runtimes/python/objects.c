// SPDX-License-Identifier: GPL-2.0
/* The objects that all versions lay out alike. */
#include "python.h"

#define STRING_STATE	32
/* The bits of that state. The kind is the size of a character in bytes. */
#define KIND_OF(state)	((state) >> 2 & 7)
#define IS_COMPACT	0x20
#define IS_ASCII	0x40

/*
 * Returns false if the object has been freed. The allocator then puts a link or 0 in place of the
 * count of references, whose bits 32 to 47 are otherwise clear.
 */
bool python_is_alive(struct memory *memory, __u64 object)
{
	__u64 references = word_at(memory, object);

	return (__u32)references && !(__u16)(references >> 32);
}

bool python_has_type(struct memory *memory, __u64 object, const char *name)
{
	__u64 type = word_at(memory, object + OBJECT_TYPE);

	return type && is_string_at(memory, word_at(memory, type + TYPE_NAME), name);
}

/* Python keeps a byte of a file's name that is not UTF-8 as one of these surrogates. */
static void add_character(GString *text, gunichar character)
{
	if (character >= 0xdc80 && character <= 0xdcff)
		g_string_append_c(text, (char)character);
	else
		g_string_append_unichar(text, character);
}

/* Returns the start of a str as UTF-8, or NULL. */
char *python_string(struct memory *memory, const struct python_layout *layout, __u64 object)
{
	g_autofree char *characters = NULL;
	__u8 state = byte_at(memory, object + STRING_STATE), kind = KIND_OF(state);
	size_t len = at_most(word_at(memory, object + OBJECT_LENGTH), SOURCE_NAME_MAX);
	GString *text;

	if (!(state & IS_COMPACT) || (kind != 1 && kind != 2 && kind != 4))
		return NULL;
	if (state & IS_ASCII)
		return string_at(memory, object + layout->ascii_text, len);
	characters = string_at(memory, object + layout->wide_text, len * kind);
	if (!characters)
		return NULL;
	text = g_string_new(NULL);
	for (size_t i = 0; i < len; i++) {
		gunichar character = 0;

		memcpy(&character, characters + i * kind, kind);
		add_character(text, character);
	}
	return g_string_free(text, false);
}
