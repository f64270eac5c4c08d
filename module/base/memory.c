// SPDX-License-Identifier: GPL-2.0
/* Memory that stats accounts for, and that never wakes the OOM killer. */
#include <linux/mm.h>
#include <linux/slab.h>

#include "memory.h"

struct block {
	size_t size;
	u8 memory[] ____cacheline_aligned;
};

static atomic_long_t used;

/* Half of what is free stays with the machine's real work. */
bool sb_memory_available(size_t size)
{
	return size >> PAGE_SHIFT <= si_mem_available() / 2;
}

/* Zeroed, or NULL. May sleep. */
void *sb_alloc(size_t size)
{
	struct block *block;

	size = struct_size(block, memory, size);
	if (size > INT_MAX || !sb_memory_available(size))
		return NULL;
	block = kvzalloc(size, GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	if (!block)
		return NULL;
	block->size = size;
	atomic_long_add(size, &used);
	return block->memory;
}

void sb_free(const void *memory)
{
	const struct block *block;

	if (!memory)
		return;
	block = memory - offsetof(struct block, memory);
	atomic_long_sub(block->size, &used);
	kvfree(block);
}

/* And destroy the array. */
void sb_free_all(struct xarray *blocks)
{
	unsigned long index;
	void *memory;

	xa_for_each(blocks, index, memory)
		sb_free(memory);
	xa_destroy(blocks);
}

size_t sb_memory_used(void)
{
	return atomic_long_read(&used);
}
