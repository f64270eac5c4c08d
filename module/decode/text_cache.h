/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Text that a reader has written lately. A trace repeats the same few flags, commands and
 * threads, and copying their text is several times cheaper than working it out.
 */
#ifndef SB_TEXT_CACHE_H
#define SB_TEXT_CACHE_H

#include <linux/hash.h>

#include "type.h"

#define SB_TEXT_CACHE_BITS	8

/* All that a text depends on, but for the reader's options, which never change. */
struct sb_text_key {
	u64 words[3];
};

struct sb_cached_text {
	struct sb_text_key key;
	size_t len;
	char text[SB_OUT_SLACK];
};

typedef void (*sb_format_t)(struct sb_printer *p, const struct sb_type *type, u64 value);

static __always_inline struct sb_cached_text *sb_text_cache_entry(const struct sb_printer *p,
								  struct sb_text_key key)
{
	return &p->text_cache[hash_64(key.words[0] + key.words[2], SB_TEXT_CACHE_BITS)];
}

/* Writes the text, if it is known. */
static __always_inline bool sb_recall_text(struct sb_printer *p, struct sb_text_key key)
{
	const struct sb_cached_text *known;
	char *pos;

	if (unlikely(!p->text_cache))
		return false;
	known = sb_text_cache_entry(p, key);
	if (unlikely(known->key.words[0] != key.words[0] ||
		     known->key.words[1] != key.words[1] ||
		     known->key.words[2] != key.words[2]))
		return false;
	pos = sb_out_short(&p->out);
	p->out.pos = pos + known->len;
	memcpy(pos, known->text, SB_SHORT_MAX);
	if (unlikely(known->len > SB_SHORT_MAX))
		memcpy(pos + SB_SHORT_MAX, known->text + SB_SHORT_MAX, SB_OUT_SLACK - SB_SHORT_MAX);
	return true;
}

void sb_remember_text(struct sb_printer *p, struct sb_text_key key, const char *start);
void sb_print_and_cache(struct sb_printer *p, const struct sb_type *type, u64 value,
			sb_format_t format);

static __always_inline struct sb_text_key
sb_text_key_of(const struct sb_printer *p, const struct sb_type *type, u64 value,
	       sb_format_t format)
{
	uintptr_t type_in_abi = (uintptr_t)type + p->view.is_32bit;

	return (struct sb_text_key){ { value, (uintptr_t)format, type_in_abi } };
}

/* As @format, which may look at nothing of the call but its ABI. @type has to be static. */
static __always_inline void sb_print_cached(struct sb_printer *p, const struct sb_type *type,
					    u64 value, sb_format_t format)
{
	if (!sb_recall_text(p, sb_text_key_of(p, type, value, format)))
		sb_print_and_cache(p, type, value, format);
}

#endif
