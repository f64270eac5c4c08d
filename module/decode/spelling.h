/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Text that a reader has written lately. A trace repeats the same few flags, commands and
 * threads, and copying their text is several times cheaper than working it out.
 */
#ifndef SB_SPELLING_H
#define SB_SPELLING_H

#include <linux/hash.h>

#include "type.h"

#define SB_SPELLING_BITS	8

/* All that a text depends on, but for the reader's options, which never change. */
struct sb_meaning {
	u64 words[3];
};

struct sb_spelling {
	struct sb_meaning meaning;
	size_t len;
	char text[SB_OUT_SLACK];
};

typedef void (*sb_spell_t)(struct sb_printer *p, const struct sb_type *type, u64 value);

static __always_inline struct sb_spelling *sb_spelling_for(const struct sb_printer *p,
							   struct sb_meaning meaning)
{
	return &p->spellings[hash_64(meaning.words[0] + meaning.words[2], SB_SPELLING_BITS)];
}

/* Writes the text, if it is known. */
static __always_inline bool sb_recall_text(struct sb_printer *p, struct sb_meaning meaning)
{
	const struct sb_spelling *known;
	char *pos;

	if (unlikely(!p->spellings))
		return false;
	known = sb_spelling_for(p, meaning);
	if (unlikely(known->meaning.words[0] != meaning.words[0] ||
		     known->meaning.words[1] != meaning.words[1] ||
		     known->meaning.words[2] != meaning.words[2]))
		return false;
	pos = sb_out_short(&p->out);
	p->out.pos = pos + known->len;
	memcpy(pos, known->text, SB_SHORT_MAX);
	if (unlikely(known->len > SB_SHORT_MAX))
		memcpy(pos + SB_SHORT_MAX, known->text + SB_SHORT_MAX, SB_OUT_SLACK - SB_SHORT_MAX);
	return true;
}

void sb_remember_text(struct sb_printer *p, struct sb_meaning meaning, const char *start);
void sb_spell_anew(struct sb_printer *p, const struct sb_type *type, u64 value, sb_spell_t spell);

static __always_inline struct sb_meaning
sb_meaning_of(const struct sb_printer *p, const struct sb_type *type, u64 value, sb_spell_t spell)
{
	uintptr_t type_in_abi = (uintptr_t)type + p->view.is_32bit;

	return (struct sb_meaning){ { value, (uintptr_t)spell, type_in_abi } };
}

/* As @spell, which may look at nothing of the call but its ABI. @type has to be static. */
static __always_inline void sb_spell(struct sb_printer *p, const struct sb_type *type, u64 value,
				     sb_spell_t spell)
{
	if (!sb_recall_text(p, sb_meaning_of(p, type, value, spell)))
		sb_spell_anew(p, type, value, spell);
}

#endif
