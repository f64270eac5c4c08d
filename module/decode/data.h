/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_DATA_H
#define SB_DATA_H

#include "type.h"

#define SB_STRING_SIZE_MAX	4096

/* The string_size parameter. */
extern unsigned int sb_string_size;

/* A buffer of the program's data: its first string_size bytes, or its address. */
#define SB_DATA(direction, slot)	.direction = sb_capture_counted_data, \
					.print = sb_print_data, SB_WORD, SB_BYTES(slot)
#define SB_DATA_IN(slot)		SB_DATA(capture, slot)
#define SB_DATA_OUT(slot)		SB_DATA(capture_out, slot)

/* Input whose length is the next argument, and output whose length is the result. */
extern const struct sb_type sb_data_in, sb_data_out;

u64 sb_next_argument(struct sb_view *view);
void sb_capture_data_as(struct sb_capture *cap, u64 key, u64 address, u64 len);
void sb_capture_counted_data(struct sb_capture *cap, const struct sb_type *type, u64 address);
void sb_print_data(struct sb_printer *p, const struct sb_type *type, u64 address);

static inline void sb_capture_data(struct sb_capture *cap, u64 address, u64 len)
{
	sb_capture_data_as(cap, address, address, len);
}

#endif
