// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "dictionary.h"

/* Traced programs choose the keys, so a search must be bounded whatever their hashes are. */
#define PROBES_MAX	16

void sb_dictionary_clear(struct sb_dictionary *dictionary)
{
	memset(dictionary->entries, 0, sizeof(dictionary->entries));
	dictionary->nr_ids = 0;
	dictionary->nr_words = 0;
}

static bool has_key(const struct sb_dictionary *dictionary, const struct sb_dictionary_entry *entry,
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
 * Returns the id of @key, and sets *@is_new if the caller has to define it. A key for which there
 * is no room gets a new id each time.
 */
u16 sb_dictionary_id(struct sb_dictionary *dictionary, const u64 *key, size_t words, bool *is_new)
{
	struct sb_dictionary_entry *entry;
	unsigned int i, index;
	u64 hash = 0;

	for (i = 0; i < words; i++)
		hash = (hash + key[i]) * GOLDEN_RATIO_64;
	index = hash >> (64 - SB_DICTIONARY_BITS);
	for (i = 0; i < PROBES_MAX; i++) {
		entry = &dictionary->entries[(index + i) % ARRAY_SIZE(dictionary->entries)];
		if (!entry->id)
			break;
		if (has_key(dictionary, entry, key, words)) {
			*is_new = false;
			return entry->id;
		}
	}
	*is_new = true;
	dictionary->nr_ids++;
	if (!entry->id && words <= ARRAY_SIZE(dictionary->keys) - dictionary->nr_words) {
		*entry = (struct sb_dictionary_entry){
			dictionary->nr_words, words, dictionary->nr_ids,
		};
		memcpy(dictionary->keys + entry->offset, key, words * sizeof(*key));
		dictionary->nr_words += words;
	}
	return dictionary->nr_ids;
}
