/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A dictionary remembers what a stream has already defined, so that it can be referred to by
 * number. It has a fixed size. When it is full it starts again, and so do the numbers.
 */
#ifndef SB_DICTIONARY_H
#define SB_DICTIONARY_H

#include <linux/hash.h>
#include <linux/sizes.h>
#include <linux/types.h>

#define SB_DICTIONARY_BITS	13

struct sb_dictionary {
	struct sb_dictionary_entry {
		u32 offset;	/* of the key in @keys */
		u16 words;
		u16 id;		/* 0 if the entry is free */
	} entries[1 << SB_DICTIONARY_BITS];
	u32 nr_ids;
	u32 nr_words;
	u64 keys[SZ_32K];
};

u16 sb_dictionary_search(struct sb_dictionary *dictionary, unsigned int index, const u64 *key,
			 size_t words, bool *is_new);
void sb_dictionary_clear(struct sb_dictionary *dictionary);

static __always_inline bool sb_dictionary_has_key(const struct sb_dictionary *dictionary,
						  const struct sb_dictionary_entry *entry,
						  const u64 *key, size_t words)
{
	const u64 *known = dictionary->keys + entry->offset;

	if (entry->words != words)
		return false;
	while (words--)
		if (known[words] != key[words])
			return false;
	return true;
}

/*
 * Returns the id of @key, which has at least one word, and sets *@is_new if the caller has to
 * define it. A key for which there is no room gets a new id each time.
 */
static __always_inline u16 sb_dictionary_id(struct sb_dictionary *dictionary, const u64 *key,
					    size_t words, bool *is_new)
{
	unsigned int i, index;
	u64 hash = 0;

	for (i = 0; i < words; i++)
		hash = (hash + key[i]) * GOLDEN_RATIO_64;
	index = hash >> (64 - SB_DICTIONARY_BITS);
	if (unlikely(!sb_dictionary_has_key(dictionary, &dictionary->entries[index], key, words)))
		return sb_dictionary_search(dictionary, index, key, words, is_new);
	*is_new = false;
	return dictionary->entries[index].id;
}

/* Ids stay valid until the next call, after which there is room for at least @ids new ones. */
static inline void sb_dictionary_reserve(struct sb_dictionary *dictionary, unsigned int ids)
{
	if (unlikely(dictionary->nr_ids + ids > ARRAY_SIZE(dictionary->entries) / 2 ||
		     dictionary->nr_words > ARRAY_SIZE(dictionary->keys) / 8 * 7))
		sb_dictionary_clear(dictionary);
}

#endif
