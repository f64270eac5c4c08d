/* SPDX-License-Identifier: GPL-2.0 */
/* The user-space twin of module/base/parser_env.h. */
#ifndef SB_PARSER_ENV_H
#define SB_PARSER_ENV_H

#include <errno.h>
#include <linux/elf.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define u8	__u8
#define u16	__u16
#define u32	__u32
#define u64	__u64
#define s8	__s8
#define s16	__s16
#define s32	__s32
#define s64	__s64

#define fallthrough		__attribute__((__fallthrough__))
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define min_t(type, a, b)	((type)(a) < (type)(b) ? (type)(a) : (type)(b))

#define sb_alloc(size)	calloc(1, size)
#define sb_free(memory)	free(memory)

static inline void cond_resched(void)
{
}

static inline void sort(void *base, size_t count, size_t size,
			int (*compare)(const void *, const void *), const void *swap)
{
	if (count)
		qsort(base, count, size, compare);
}

#endif
