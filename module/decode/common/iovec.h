/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_IOVEC_H
#define SB_IOVEC_H

#include "decode/type.h"

/* Where the bytes are and how many, without the bytes. */
extern const struct sb_type sb_iovec;
/* With the bytes that are written, or were read. The next argument counts the iovecs. */
extern const struct sb_type sb_iovecs_in, sb_iovecs_out;
/* Either, as the pipe in the first argument is open for writing or not. */
extern const struct sb_type sb_iovecs_of_pipe;

/*
 * Buffers may share an address and differ in length, so facts go by a key of
 * the caller's choosing. An array of iovecs takes this many, from @key on.
 */
#define SB_IOVEC_KEYS		(1 + SB_ARRAY_LIMIT)

void sb_capture_iovecs(struct sb_capture *cap, u64 key, u64 address, u64 count);
void sb_capture_iovec_data(struct sb_capture *cap, u64 key, u64 total);
void sb_print_iovecs(struct sb_printer *p, u64 key, u64 address);

#endif
