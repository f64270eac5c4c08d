/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_MEMORY_H
#define SB_MEMORY_H

#include <linux/types.h>

bool sb_memory_available(size_t size);
void *sb_alloc(size_t size);
void sb_free(const void *memory);
size_t sb_memory_used(void);

#endif
