// SPDX-License-Identifier: GPL-2.0
/*
 * The members of a submission queue entry that follow an operation's arguments. They are
 * numbers that capture nothing, and most are left out when they are zero.
 */
#include "decode/fs/fs.h"
#include "decode/process/process.h"
#include "io_uring.h"

#define LOAD(sqe, member)		sb_load_member(sqe, struct io_uring_sqe, member)
#define FIELD(member, kind, ...)	SB_MEMBER(struct io_uring_sqe, member, kind, __VA_ARGS__)
#define OPTION(member, kind)		FIELD(member, kind, .optional = true)
#define OPTION_AS(name, member, kind)	{ SB_TEXT(#name), .type = &(kind), .optional = true, \
	SB_PLACE(struct io_uring_sqe, struct io_uring_sqe, member) }

static const struct sb_type *select_group(struct sb_view *view, struct sb_bytes sqe)
{
	return LOAD(sqe, flags) & IOSQE_BUFFER_SELECT ? &sb_fd_bound : NULL;
}

const struct sb_member sb_uring_common_fields[] = {
	OPTION_AS(sqe_flags, flags, sb_uring_sqe_flags),
	FIELD(buf_group, sb_u16, .select = select_group),
	OPTION(personality, sb_u16),
	FIELD(user_data, sb_hex64),
	{}
};

const struct sb_member sb_uring_fixed_fields[] = {
	FIELD(buf_index, sb_fd_bound),
	OPTION(rw_flags, sb_rw_flags),
	OPTION(ioprio, sb_ioprio),
	{}
};

const struct sb_member sb_uring_rw_fields[] = {
	OPTION(rw_flags, sb_rw_flags),
	OPTION(ioprio, sb_ioprio),
	{}
};

static const struct sb_name socket_flags[] = {
	SB_NAME(IORING_RECVSEND_POLL_FIRST),
	SB_NAME(IORING_RECV_MULTISHOT),
	SB_NAME(IORING_RECVSEND_FIXED_BUF),
	SB_NAME_AS(IORING_SEND_ZC_REPORT_USAGE, BIT(3)),
	SB_NAME_AS(IORING_RECVSEND_BUNDLE, BIT(4)),
	SB_NAME_AS(IORING_SEND_VECTORIZED, SB_SEND_VECTORIZED),
	{}
};

static const struct sb_type *select_buffer(struct sb_view *view, struct sb_bytes sqe)
{
	return LOAD(sqe, ioprio) & IORING_RECVSEND_FIXED_BUF ? &sb_fd_bound : NULL;
}

const struct sb_member sb_uring_socket_fields[] = {
	OPTION(ioprio, SB_URING_FLAGS(socket_flags)),
	FIELD(buf_index, sb_u16, .select = select_buffer),
	{}
};

static const struct sb_name indexes[] = {
	SB_NAME(IORING_FILE_INDEX_ALLOC),
	{}
};

static const struct sb_type file_index = { SB_ENUM(indexes, u32), .prefix = "IORING_" };

static const struct sb_name accept_flags[] = {
	SB_NAME(IORING_ACCEPT_MULTISHOT),
	SB_NAME_AS(IORING_ACCEPT_DONTWAIT, BIT(1)),
	SB_NAME_AS(IORING_ACCEPT_POLL_FIRST, BIT(2)),
	{}
};

const struct sb_member sb_uring_accept_fields[] = {
	OPTION(ioprio, SB_URING_FLAGS(accept_flags)),
	OPTION_AS(file_index, splice_fd_in, file_index),
	{}
};

const struct sb_member sb_uring_index_fields[] = {
	OPTION_AS(file_index, splice_fd_in, file_index),
	{}
};

const struct sb_member sb_uring_range_fields[] = {
	OPTION(off, sb_s64),
	OPTION(len, sb_uint),
	{}
};

static const struct sb_name nop_flags[] = {
	SB_NAME_AS(IORING_NOP_INJECT_RESULT, BIT(0)),
	{}
};

const struct sb_member sb_uring_nop_fields[] = {
	OPTION_AS(flags, open_flags, SB_URING_FLAGS(nop_flags)),
	OPTION(len, sb_int),
	{}
};
