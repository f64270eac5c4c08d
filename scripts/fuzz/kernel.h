/* SPDX-License-Identifier: GPL-2.0 */
/* All that the engines of module/decode/ and the netlink tables use of the kernel. */
#ifndef SB_FUZZ_KERNEL_H
#define SB_FUZZ_KERNEL_H

#include <assert.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/types.h>

#include "base/parser_env.h"

#define BITS_PER_BYTE		8
#define NSEC_PER_USEC		1000
#define USEC_PER_MSEC		1000
#define SZ_1M			0x100000
#define TASK_COMM_LEN		16
#define U32_MAX			UINT32_MAX
#define ENOGRACE		531
#define ERESTARTSYS		512
#define ERESTARTNOINTR		513
#define ERESTARTNOHAND		514
#define ERESTART_RESTARTBLOCK	516

#define umode_t			u16
#define __aligned(...)
#define __printf(...)
#define noinline
#undef __always_inline
#define __always_inline		inline

#define BIT(bit)		(1UL << (bit))
#define __PASTE(a, b)		a##b
#define array_index_nospec(index, ...)	(index)
#define GENMASK_ULL(high, low)	((~0ULL >> (63 - (high))) & (~0ULL << (low)))
#define __ffs64(word)		__builtin_ctzll(word)
#define __fls(word)		(63 - __builtin_clzll(word))
#define hash_64(value, bits)	((value) % BIT(bits))
#define le64_to_cpu(value)	(value)
#define cpu_to_le64(value)	(value)
#define likely(condition)	(condition)
#define unlikely(condition)	(condition)
#define is_signed_type(type)	((type)(-1) < (type)1)
#define min(a, b)		((a) < (b) ? (a) : (b))
#define min3(a, b, c)		min(min(a, b), c)
#define max_t(type, a, b)	((type)(a) > (type)(b) ? (type)(a) : (type)(b))

#define sizeof_field(type, ...)		sizeof(((type *)0)->__VA_ARGS__)
#define offsetofend(type, member)	(offsetof(type, member) + sizeof_field(type, member))
#define container_of(at, type, member)	((type *)((char *)(at) - offsetof(type, member)))
#define struct_size(...)		0

static inline s64 sign_extend64(u64 value, int bit)
{
	return (s64)(value << (63 - bit)) >> (63 - bit);
}

static inline size_t str_has_prefix(const char *string, const char *prefix)
{
	return strncmp(string, prefix, strlen(prefix)) ? 0 : strlen(prefix);
}

static inline const void *memchr_inv(const void *start, int byte, size_t len)
{
	for (; len; start++, len--)
		if (*(const u8 *)start != byte)
			return start;
	return NULL;
}

static inline int vscnprintf(char *to, size_t size, const char *format, va_list args)
{
	size_t len = vsnprintf(to, size, format, args);

	return min(len, size - 1);
}

#endif
