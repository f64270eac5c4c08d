// SPDX-License-Identifier: GPL-2.0
#include "scratch.h"

void scratch_init(struct scratch *scratch)
{
	*scratch = (struct scratch){
		.woken = g_array_new(false, false, sizeof(struct party)),
		.futexes = g_array_new(false, false, sizeof(struct futex)),
		.files = g_array_new(false, false, sizeof(struct file_use)),
		.epoll_data = g_array_new(false, false, sizeof(__u64)),
		.ancestors = g_array_new(false, false, sizeof(pid_t)),
		.cycle = g_array_new(false, false, sizeof(struct cycle_link)),
		.frames = g_array_new(false, false, sizeof(struct frame)),
		.memory = g_ptr_array_new_with_free_func(g_free),
	};
}

void scratch_release(struct scratch *scratch)
{
	g_array_unref(scratch->woken);
	g_array_unref(scratch->futexes);
	g_array_unref(scratch->files);
	g_array_unref(scratch->epoll_data);
	g_array_unref(scratch->ancestors);
	g_array_unref(scratch->cycle);
	g_array_unref(scratch->frames);
	g_ptr_array_unref(scratch->memory);
}

/* Returns @memory, which scratch_clear() will free. */
void *scratch_own(struct scratch *scratch, void *memory)
{
	g_ptr_array_add(scratch->memory, memory);
	return memory;
}

/*
 * Returns @text, or a copy that the scratch owns, with no byte that is unsafe in a line of output.
 * @text may come from untrusted input, and must have a NUL after its @len bytes.
 */
const char *scratch_harmless(struct scratch *scratch, const char *text, size_t len)
{
	return is_plain_ascii(text, len) ? text : scratch_own(scratch, made_harmless(text, len));
}

/*
 * Adds @element to the *@count that the event has in @array, and returns where they all are now.
 * Elements of earlier events are dropped.
 */
const void *scratch_append(GArray *array, size_t *count, const void *element)
{
	if (array->len != *count)
		g_array_set_size(array, *count);
	++*count;
	return g_array_append_vals(array, element, 1)->data;
}
