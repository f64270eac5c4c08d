/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writing records as the messages of shared/stream.h. A stream belongs to one open file, whose
 * owner serialises its use. Later messages refer to what earlier ones have defined, so all that a
 * stream writes has to be delivered, or else be followed by sb_stream_restart().
 */
#ifndef SB_STREAM_H
#define SB_STREAM_H

#include "decode/text_cache.h"
#include "dictionary.h"
#include "output.h"
#include "shared/stream.h"

struct sb_stream {
	/* It writes marks, and so cannot use the cached texts of the file's own printer. */
	struct sb_printer printer;
	struct sb_cached_text text_cache[1 << SB_TEXT_CACHE_BITS];
	struct sb_dictionary dictionary;
	/* Room for the key of one stack; see sb_stream_stack_id(). */
	u64 stack_key[3 + 3 * SB_STACK_MAX + 2];
	char *lines;		/* the last message, if more lines can be added to it */
	bool has_text;		/* the texts of arguments, results and notes */
	bool has_futexes;
	bool has_files;
	bool prefers_lines;	/* only what the command's notes need is sent as events */
};

/* stream.c. Each of these appends to the output of @file, which is the open file's printer. */
struct sb_stream *sb_stream_create(void);
void sb_stream_restart(struct sb_stream *stream);
void sb_stream_record(struct sb_stream *stream, struct sb_printer *file,
		      const struct sb_record *record);
void sb_stream_loss(struct sb_stream *stream, struct sb_printer *file, int cpu, u64 count);
void sb_stream_shortfall(struct sb_stream *stream, struct sb_printer *file,
			 const struct sb_shortfall *shortfall);
void sb_stream_cycle_link(struct sb_printer *file, const struct sb_waiter *waiter);
void sb_stream_cycle_end(struct sb_printer *file, bool is_guess);

/* stream_ids.c: Each returns an id, after writing its definition if that is new. */
u16 sb_stream_thread_id(struct sb_stream *stream, const struct sb_call *call);
u16 sb_stream_name_id(struct sb_stream *stream, const char *name);
u16 sb_stream_stack_id(struct sb_stream *stream, bool is_in_call);

/* stream_facts.c and stream_files.c: Parts of the viewed call. They return the event's flags. */
u32 sb_stream_facts(struct sb_printer *p, const struct sb_record *record);
void sb_stream_futexes(struct sb_printer *p);
void sb_stream_party(struct sb_printer *p, u16 type, const struct sb_thread *thread, u32 flags,
		     u64 time);
u32 sb_stream_files(struct sb_printer *p);

/* stream_changes.c */
void sb_stream_exec(struct sb_printer *p);
void sb_stream_status(struct sb_printer *p, const struct sb_fact *fact);

/*
 * Strings stop this far from the end of the output, and so do parts that can come any number of
 * times. All the rest of one record's messages is smaller, so each message is always whole.
 */
#define SB_STREAM_RESERVE	SZ_16K

static inline bool sb_stream_has_room(const struct sb_out *out)
{
	return out->end - out->pos > SB_STREAM_RESERVE;
}

/* Writes a header and a struct, and returns what sb_end_part() takes. */
static __always_inline char *sb_begin_part(struct sb_out *out, u16 type, const void *fixed,
					   size_t size)
{
	const struct sysbeauty_part header = { sizeof(header) + size, type, size };
	char *start = out->pos;

	memcpy(start, &header, sizeof(header));
	if (size)
		memcpy(start + sizeof(header), fixed, size);
	out->pos += sizeof(header) + size;
	return start;
}

/* It can be left out for a part that has nothing after its struct. */
static __always_inline void sb_end_part(struct sb_out *out, char *start)
{
	u32 size = out->pos - start;

	memcpy(start, &size, sizeof(size));
}

/* What is written between these two becomes one string of a part. */
static inline struct sb_out sb_open_stream_string(struct sb_out *out)
{
	struct sb_out opened = *out;

	out->end = max(out->pos, out->end - SB_STREAM_RESERVE);
	return opened;
}

static inline void sb_close_stream_string(struct sb_out *out, struct sb_out opened)
{
	char *end = sb_end_of_string(out, opened.pos);

	*end = '\0';
	*out = (struct sb_out){ end + 1, opened.end };
}

#define sb_stream_string(p, print)						\
	do {									\
		struct sb_out opened = sb_open_stream_string(&(p)->out);	\
										\
		print;								\
		sb_close_stream_string(&(p)->out, opened);			\
	} while (0)

void sb_stream_argument(struct sb_printer *p, struct sb_text name, u8 brief,
			const struct sb_type *type, u64 value);

#endif
