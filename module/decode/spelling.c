// SPDX-License-Identifier: GPL-2.0
#include "spelling.h"

/* What has been written since @start, unless it is long or was cut. */
void sb_remember_text(struct sb_printer *p, struct sb_meaning meaning, const char *start)
{
	size_t len = p->out.pos - start;
	struct sb_spelling *spelling;

	if (!p->spellings || p->out.pos >= p->out.end || len > sizeof(spelling->text))
		return;
	spelling = sb_spelling_for(p, meaning);
	spelling->meaning = meaning;
	spelling->len = len;
	sb_copy_short(spelling->text, start, len);
}

void sb_spell_anew(struct sb_printer *p, const struct sb_type *type, u64 value, sb_spell_t spell)
{
	const char *start = p->out.pos;

	spell(p, type, value);
	sb_remember_text(p, sb_meaning_of(p, type, value, spell), start);
}
