/* SPDX-License-Identifier: GPL-2.0 */
/* Writing a JSON object. Keys are our own words, and need no escapes. */
#ifndef SB_JSON_H
#define SB_JSON_H

#include "output.h"

/* An object begins with its first key, and a line's with its type. */
#define sb_json_open(p, key)	sb_puts(&(p)->out, "{\"" key "\":")
#define sb_json_begin(p, type)	sb_puts(&(p)->out, "{\"type\":\"" type "\"")
#define sb_json_key(p, key)	sb_puts(&(p)->out, ",\"" key "\":")
#define sb_json_bool(p, value)	sb_puts(&(p)->out, (value) ? "true" : "false")
#define sb_json_end(p)		sb_puts(&(p)->out, "}\n")

#define sb_json_number(p, key, value)				\
	do {							\
		sb_json_key(p, key);				\
		sb_put_unsigned(&(p)->out, value);		\
	} while (0)

/* What @print writes, as a string. */
#define sb_json_string(p, print)					\
	do {								\
		struct sb_out opened = sb_open_json_string(&(p)->out);	\
									\
		print;							\
		sb_close_json_string(&(p)->out, opened);		\
	} while (0)

/* Writes null and returns false unless @known. */
static inline bool sb_json_is_given(struct sb_printer *p, bool known)
{
	if (!known)
		sb_puts(&p->out, "null");
	return known;
}

/* json_notes.c */
void sb_json_open_thread(struct sb_printer *p, const struct sb_thread *thread);
void sb_json_put_waker(struct sb_printer *p, const struct sb_waker *waker, u64 time);
void sb_json_put_notes(struct sb_printer *p, const struct sb_record *record, unsigned long noted);

#endif
