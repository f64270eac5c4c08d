/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Another process's memory, as a runtime's reader sees it. It may be a live process, or pieces that
 * were saved earlier. The process can change or forge any of it, so every read counts against a
 * limit, which bounds all walks whatever they find.
 *
 * Targets are 64-bit and little-endian.
 */
#ifndef MEMORY_H
#define MEMORY_H

#include "base/base.h"

#define WORD	8ULL

/* An implementation embeds this in a struct of its own. */
struct memory {
	/* Returns true if it has copied all @size bytes. */
	bool (*read)(struct memory *memory, __u64 address, void *to, size_t size);
	/* Drops what has been cached, so that later reads see changes. It may be NULL. */
	void (*forget)(struct memory *memory);
	long reads_left;
};

/* memory.c */
bool read_bytes(struct memory *memory, __u64 address, void *to, size_t size);
__u64 number_at(struct memory *memory, __u64 address, size_t size);
char *string_at(struct memory *memory, __u64 address, size_t len);
char *c_string_at(struct memory *memory, __u64 address, size_t most);
bool is_string_at(struct memory *memory, __u64 address, const char *text);
__u64 search_memory(struct memory *memory, __u64 start, __u64 end, const void *bytes, size_t size);

/* Like number_at(), these return 0 if the memory cannot be read. */
static inline __u64 word_at(struct memory *memory, __u64 address)
{
	return number_at(memory, address, WORD);
}

static inline __s32 int_at(struct memory *memory, __u64 address)
{
	return (__s32)number_at(memory, address, sizeof(__s32));
}

static inline __u16 short_at(struct memory *memory, __u64 address)
{
	return (__u16)number_at(memory, address, sizeof(__u16));
}

static inline __u8 byte_at(struct memory *memory, __u64 address)
{
	return (__u8)number_at(memory, address, sizeof(__u8));
}

/*
 * Use this instead of MIN() to limit the result of a read. MIN() evaluates an argument twice, so it
 * would compare one reading with the limit, and then return a second one that may be larger.
 */
static inline __u64 at_most(__u64 number, __u64 limit)
{
	return MIN(number, limit);
}

static inline void forget_memory(struct memory *memory)
{
	if (memory->forget)
		memory->forget(memory);
}

static inline bool is_exhausted(const struct memory *memory)
{
	return memory->reads_left <= 0;
}

/* pieces.c: memory that consists of a series of struct sysbeauty_piece, which it borrows. */
struct pieces {
	struct memory memory;
	GArray *sorted;
	__u64 first;		/* the address of the first piece in the series */
};

void pieces_init(struct pieces *pieces, const void *bytes, size_t size);
void pieces_release(struct pieces *pieces);

#endif
