/* SPDX-License-Identifier: GPL-2.0 */
/* The memory in which a decoder puts one event together. It is used again for the next. */
#ifndef SCRATCH_H
#define SCRATCH_H

#include "event.h"

struct scratch {
	struct party waker, owner, tracer;
	struct schedule schedule;
	struct runtime_lock lock;
	struct context context;
	struct sysbeauty_file_lock file_lock;
	struct sysbeauty_file_status file_status;
	struct exec exec;
	GArray *woken, *futexes, *files, *epoll_data, *ancestors, *cycle, *frames;
	GPtrArray *memory;	/* whatever else was allocated for the event */
};

void scratch_init(struct scratch *scratch);
void scratch_release(struct scratch *scratch);
void *scratch_own(struct scratch *scratch, void *memory);
const char *scratch_harmless(struct scratch *scratch, const char *text, size_t len);
const void *scratch_append(GArray *array, size_t *count, const void *element);

/* Frees what the last event owned. */
static inline void scratch_clear(struct scratch *scratch)
{
	if (scratch->memory->len)
		g_ptr_array_set_size(scratch->memory, 0);
}

#endif
