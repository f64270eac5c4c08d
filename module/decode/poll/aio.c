// SPDX-License-Identifier: GPL-2.0
/* The requests and events of io_submit() and its family. */
#include <linux/aio_abi.h>

#include "poll.h"

static const struct sb_name opcode_names[] = {
	SB_NAME(IOCB_CMD_PREAD),
	SB_NAME(IOCB_CMD_PWRITE),
	SB_NAME(IOCB_CMD_FSYNC),
	SB_NAME(IOCB_CMD_FDSYNC),
	SB_NAME(IOCB_CMD_POLL),
	SB_NAME(IOCB_CMD_NOOP),
	SB_NAME(IOCB_CMD_PREADV),
	SB_NAME(IOCB_CMD_PWRITEV),
	{}
};

static const struct sb_type opcode = { SB_ENUM(opcode_names, u16), .prefix = "IOCB_CMD_" };

static const struct sb_name flags_names[] = {
	SB_NAME(IOCB_FLAG_RESFD),
	SB_NAME(IOCB_FLAG_IOPRIO),
	{}
};

static const struct sb_type flags = { SB_FLAGS(flags_names, u32), .prefix = "IOCB_FLAG_" };

static const struct sb_type *select_resfd(struct sb_view *view, struct sb_bytes iocb)
{
	return sb_load_member(iocb, struct iocb, aio_flags) & IOCB_FLAG_RESFD ? &sb_fd : NULL;
}

static const struct sb_member iocb_members[] = {
	SB_MEMBER(struct iocb, aio_data, sb_hex64),
	SB_MEMBER(struct iocb, aio_rw_flags, sb_hex32, .optional = true),
	SB_MEMBER(struct iocb, aio_lio_opcode, opcode),
	SB_MEMBER(struct iocb, aio_reqprio, sb_int, .optional = true),
	SB_MEMBER(struct iocb, aio_fildes, sb_fd),
	SB_MEMBER(struct iocb, aio_buf, sb_address64),
	SB_MEMBER(struct iocb, aio_nbytes, sb_u64),
	SB_MEMBER(struct iocb, aio_offset, sb_s64),
	SB_MEMBER(struct iocb, aio_reserved2, sb_hex64, .optional = true),
	SB_MEMBER(struct iocb, aio_flags, flags, .optional = true),
	SB_MEMBER(struct iocb, aio_resfd, sb_fd, .select = select_resfd),
	{}
};

static const struct sb_member event_members[] = {
	SB_MEMBER(struct io_event, data, sb_hex64),
	SB_MEMBER(struct io_event, obj, sb_address64),
	SB_MEMBER(struct io_event, res, sb_s64),
	SB_MEMBER(struct io_event, res2, sb_s64),
	{}
};

static const struct sb_type iocb = { SB_STRUCT(struct iocb, iocb_members) };
static const struct sb_type event = { SB_STRUCT(struct io_event, event_members) };

const struct sb_type sb_aio_context_out = { SB_OUT(sb_hex) };
const struct sb_type sb_aio_iocb = { SB_IN(iocb) };
const struct sb_type sb_aio_iocbs = { SB_IN(sb_aio_iocb), SB_ELEMENTS(1) };
const struct sb_type sb_aio_events = { SB_OUT(event), SB_ELEMENTS(SB_RESULT) };
