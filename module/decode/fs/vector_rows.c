// SPDX-License-Identifier: GPL-2.0
/* Vectored I/O. */
#include <linux/fs.h>
#include <linux/splice.h>

#include "fs.h"

static const struct sb_name rw_names[] = {
	SB_NAME_AS(RWF_HIPRI, (__force int)RWF_HIPRI),
	SB_NAME_AS(RWF_DSYNC, (__force int)RWF_DSYNC),
	SB_NAME_AS(RWF_SYNC, (__force int)RWF_SYNC),
	SB_NAME_AS(RWF_NOWAIT, (__force int)RWF_NOWAIT),
	SB_NAME_AS(RWF_APPEND, (__force int)RWF_APPEND),
	SB_NAME_AS(RWF_NOAPPEND, 0x20),
	SB_NAME_AS(RWF_ATOMIC, 0x40),
	SB_NAME_AS(RWF_DONTCACHE, 0x80),
	SB_NAME_AS(RWF_NOSIGNAL, 0x100),
	{}
};

static const struct sb_name splice_names[] = {
	SB_NAME(SPLICE_F_MOVE),
	SB_NAME(SPLICE_F_NONBLOCK),
	SB_NAME(SPLICE_F_MORE),
	SB_NAME(SPLICE_F_GIFT),
	{}
};

const struct sb_type sb_rw_flags = { SB_FLAGS(rw_names, u32), .prefix = "RWF_" };
static const struct sb_type splice_flags = { SB_FLAGS(splice_names, u32), .prefix = "SPLICE_F_" };

/* Every ABI passes the position in two registers, but a 64-bit call has all of it in the first. */
static void print_position(struct sb_printer *p, const struct sb_type *type, u64 low)
{
	u64 high = p->view.is_32bit ? sb_slot_value(&p->view, p->view.slot + 1) : 0;

	sb_put_signed(&p->out, high << 32 | low);
}

static const struct sb_type *select_none(struct sb_view *view, const struct sb_type *type)
{
	return NULL;
}

static const struct sb_type position = { .print = print_position, SB_WORD };
static const struct sb_type high_half = { .select = select_none, .flags = SB_NO_FACTS };

const struct sb_row sb_vector_rows[] = {
	SB_ROW(readv, 0, sb_long,
	       SB_ARG(fd, sb_fd), SB_ARG(vec, sb_iovecs_out), SB_ARG(vlen, sb_uint)),
	SB_ROW(writev, 0, sb_long,
	       SB_ARG(fd, sb_fd), SB_ARG(vec, sb_iovecs_in), SB_ARG(vlen, sb_uint)),
	SB_ROW(preadv, 0, sb_long,
	       SB_ARG(fd, sb_fd), SB_ARG(vec, sb_iovecs_out), SB_ARG(vlen, sb_uint),
	       SB_ARG(pos_l, position), SB_ARG(pos_h, high_half)),
	SB_ROW(pwritev, 0, sb_long,
	       SB_ARG(fd, sb_fd), SB_ARG(vec, sb_iovecs_in), SB_ARG(vlen, sb_uint),
	       SB_ARG(pos_l, position), SB_ARG(pos_h, high_half)),
	SB_ROW(preadv2, 0, sb_long,
	       SB_ARG(fd, sb_fd), SB_ARG(vec, sb_iovecs_out), SB_ARG(vlen, sb_uint),
	       SB_ARG(pos_l, position), SB_ARG(pos_h, high_half), SB_ARG(flags, sb_rw_flags)),
	SB_ROW(pwritev2, 0, sb_long,
	       SB_ARG(fd, sb_fd), SB_ARG(vec, sb_iovecs_in), SB_ARG(vlen, sb_uint),
	       SB_ARG(pos_l, position), SB_ARG(pos_h, high_half), SB_ARG(flags, sb_rw_flags)),
	SB_ROW(vmsplice, 0, sb_long,
	       SB_ARG(fd, sb_fd), SB_ARG(uiov, sb_iovecs_of_pipe), SB_ARG(nr_segs, sb_uint),
	       SB_ARG(flags, splice_flags)),
	{}
};
