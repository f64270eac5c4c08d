// SPDX-License-Identifier: GPL-2.0
#include "text_cache.h"

/* What has been written since @start, unless it is long or was cut. */
void sb_remember_text(struct sb_printer *p, struct sb_text_key key, const char *start)
{
	size_t len = p->out.pos - start;
	struct sb_cached_text *entry;

	if (!p->text_cache || p->out.pos >= p->out.end || len > sizeof(entry->text))
		return;
	entry = sb_text_cache_entry(p, key);
	entry->key = key;
	entry->len = len;
	sb_copy_short(entry->text, start, len);
}

void sb_print_and_cache(struct sb_printer *p, const struct sb_type *type, u64 value,
			sb_format_t format)
{
	const char *start = p->out.pos;

	format(p, type, value);
	sb_remember_text(p, sb_text_key_of(p, type, value, format), start);
}
