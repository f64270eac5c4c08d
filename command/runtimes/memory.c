// SPDX-License-Identifier: GPL-2.0
#include "memory.h"

/* A read of this many bytes costs as much as a small one. */
#define BYTES_PER_READ	256
/* A string is read in aligned steps, since what follows it may not be mapped. */
#define STRING_STEP	32
#define SEARCH_STEP	4096

/* Returns true if it has read all @size bytes. Otherwise they are 0. */
bool read_bytes(struct memory *memory, __u64 address, void *to, size_t size)
{
	memory->reads_left -= 1 + (long)(size / BYTES_PER_READ);
	if (!is_exhausted(memory) && address + size >= address &&
	    memory->read(memory, address, to, size))
		return true;
	memset(to, 0, size);
	return false;
}

/* Returns the unsigned number of @size bytes at @address, or 0 if it cannot be read. */
__u64 number_at(struct memory *memory, __u64 address, size_t size)
{
	__u64 number = 0;

	read_bytes(memory, address, &number, size);
	return number;
}

/* Returns a copy of @len bytes with a NUL after them, or NULL. */
char *string_at(struct memory *memory, __u64 address, size_t len)
{
	char *text = g_malloc0(len + 1);

	if (!read_bytes(memory, address, text, len))
		g_clear_pointer(&text, g_free);
	return text;
}

/* Returns a copy of a string that ends with a NUL, cut to @most bytes; or NULL. */
char *c_string_at(struct memory *memory, __u64 address, size_t most)
{
	GString *text = g_string_new(NULL);
	char step[STRING_STEP];

	while (text->len < most) {
		size_t size = STRING_STEP - (address + text->len) % STRING_STEP, len;

		if (!read_bytes(memory, address + text->len, step, size))
			return g_string_free(text, true);
		len = strnlen(step, size);
		g_string_append_len(text, step, (gssize)len);
		if (len < size)
			break;
	}
	return g_string_free(g_string_truncate(text, most), false);
}

bool is_string_at(struct memory *memory, __u64 address, const char *text)
{
	g_autofree char *found = c_string_at(memory, address, strlen(text) + 1);

	return is(found, text);
}

/* Returns the address of the first @bytes from @start to @end, or 0. @size is at most 64. */
__u64 search_memory(struct memory *memory, __u64 start, __u64 end, const void *bytes, size_t size)
{
	char step[SEARCH_STEP + 64];

	for (; start < end; start += SEARCH_STEP) {
		size_t len = MIN(end - start, SEARCH_STEP + size - 1);
		const char *found;

		if (!read_bytes(memory, start, step, len))
			break;
		found = memmem(step, len, bytes, size);
		if (found)
			return start + (found - step);
	}
	return 0;
}
