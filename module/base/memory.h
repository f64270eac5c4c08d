/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_MEMORY_H
#define SB_MEMORY_H

#include <linux/xarray.h>

bool sb_memory_available(size_t size);
void *sb_alloc(size_t size);
void sb_free(const void *memory);
void sb_free_all(struct xarray *blocks);
size_t sb_memory_used(void);

#endif
