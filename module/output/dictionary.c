// SPDX-License-Identifier: GPL-2.0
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

/* The rest of sb_dictionary_id(), for a key that is not at the @index that its hash gives. */
u16 sb_dictionary_search(struct sb_dictionary *dictionary, unsigned int index, const u64 *key,
			 size_t words, bool *is_new)
{
	struct sb_dictionary_entry *entry;
	unsigned int i;

	for (i = 0; i < PROBES_MAX; i++) {
		entry = &dictionary->entries[(index + i) % ARRAY_SIZE(dictionary->entries)];
		if (!entry->id)
			break;
		if (sb_dictionary_has_key(dictionary, entry, key, words)) {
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
