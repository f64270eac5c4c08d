// SPDX-License-Identifier: GPL-2.0
/* The members of a submission queue entry, where no syscall has a type for them. */
#include <linux/fs.h>
#include <linux/splice.h>

#include "decode/fs/fs.h"
#include "decode/net/net.h"
#include "decode/poll/poll.h"
#include "io_uring.h"

/* What the oldest supported kernel's header lacks. */
#define TIMEOUT_MULTISHOT	BIT(6)
#define TIMEOUT_UNKNOWN		GENMASK(31, 7)
#define CANCEL_OP		BIT(5)

#define FLAGS(table)		SB_FLAGS(table, u32), .prefix = "IORING_"

u64 sb_sqe_value(const struct io_uring_sqe *sqe, enum sb_sqe_source source)
{
	switch (source) {
	case SB_SQE_FD:
		return (u32)sqe->fd;
	case SB_SQE_OFF:
		return sqe->off;
	case SB_SQE_ADDR:
		return sqe->addr;
	case SB_SQE_LEN:
		return sqe->len;
	case SB_SQE_FLAGS:
		return sqe->open_flags;
	case SB_SQE_GROUP:
		return sqe->buf_group;
	case SB_SQE_INDEX:
		/* By the names and places that the oldest headers have for these three. */
		return (u32)sqe->splice_fd_in;
	case SB_SQE_ADDR_LEN:
		return (u16)sqe->splice_fd_in;
	case SB_SQE_ADDR3:
		return ((const u64 *)sqe)[6];
	case SB_SQE_OPCODE:
		return sqe->opcode;
	case SB_SQE_ADDR_OR_LEN:
		return sqe->addr ?: sqe->len;
	case SB_SQE_OFF_OR_LEN:
		return sqe->off ?: sqe->len;
	}
	return 0;
}

static const struct sb_uring_entry *entry_of(const struct sb_view *view)
{
	static const struct sb_uring_entry none;

	return sb_uring_entry_of(view) ?: &none;
}

/* A type that is @set if @source has any bit of @mask, and else @clear. NULL hides it. */
#define SWITCH(source, mask, set, clear) \
	.select = select_by_bits, .key_slot = (source), .key_mask = (mask), .target = (set), \
	.otherwise = (clear)

static const struct sb_type *select_by_bits(struct sb_view *view, const struct sb_type *type)
{
	u64 value = sb_sqe_value(&entry_of(view)->sqe, type->key_slot);

	return value & type->key_mask ? type->target : type->otherwise;
}

static void capture_file(struct sb_capture *cap, const struct sb_type *type, u64 fd)
{
	if (!(entry_of(&cap->view)->sqe.flags & IOSQE_FIXED_FILE))
		sb_capture(cap, &sb_fd, fd);
}

static void print_file(struct sb_printer *p, const struct sb_type *type, u64 fd)
{
	sb_print(p, &sb_fd, fd);
}

const struct sb_type sb_uring_file = {
	.capture = capture_file, .print = print_file, SB_SIZE(int),
	.flags = SB_SIGNED | SB_KEEP_ZERO,
};

static const struct sb_type index_pair = { SB_ARRAY(sb_int), SB_SIZE(int[2]) };

const struct sb_type sb_uring_new_fd = { SWITCH(SB_SQE_INDEX, U32_MAX, &sb_int, &sb_fd) };
const struct sb_type sb_uring_closed_fd = { SWITCH(SB_SQE_INDEX, U32_MAX, NULL, &sb_fd) };
const struct sb_type sb_uring_new_pair = {
	SWITCH(SB_SQE_INDEX, U32_MAX, &SB_TYPE(SB_OUT(index_pair)), &sb_fd_pair),
};

static void print_opcode(struct sb_printer *p, const struct sb_type *type, u64 opcode)
{
	if (opcode < SB_NR_URING_ROWS - 1) {
		sb_print_prefix(p, "IORING_", strlen("IORING_"));
		sb_printf(&p->out, "OP_%s", strchr(sb_uring_ops[opcode].row.name, ':') + 1);
	} else {
		sb_put_unsigned(&p->out, opcode);
	}
}

const struct sb_type sb_uring_opcode = { SB_SIZE(u8), .print = print_opcode };

static const struct sb_name sqe_flags[] = {
	SB_NAME(IOSQE_FIXED_FILE),
	SB_NAME(IOSQE_IO_DRAIN),
	SB_NAME(IOSQE_IO_LINK),
	SB_NAME(IOSQE_IO_HARDLINK),
	SB_NAME(IOSQE_ASYNC),
	SB_NAME(IOSQE_BUFFER_SELECT),
	SB_NAME(IOSQE_CQE_SKIP_SUCCESS),
	{}
};

const struct sb_type sb_uring_sqe_flags = { SB_FLAGS(sqe_flags, u8) };

static const struct sb_name fsync_flags[] = {
	SB_NAME(IORING_FSYNC_DATASYNC),
	{}
};

const struct sb_type sb_uring_fsync_flags = { FLAGS(fsync_flags) };

static const struct sb_name poll_flags[] = {
	SB_NAME(IORING_POLL_ADD_MULTI),
	SB_NAME(IORING_POLL_UPDATE_EVENTS),
	SB_NAME(IORING_POLL_UPDATE_USER_DATA),
	SB_NAME(IORING_POLL_ADD_LEVEL),
	{}
};

const struct sb_type sb_uring_poll_flags = { FLAGS(poll_flags) };
const struct sb_type sb_uring_new_events = {
	SWITCH(SB_SQE_LEN, IORING_POLL_UPDATE_EVENTS, &sb_epoll_mask, NULL),
};

const struct sb_type sb_uring_new_user_data = {
	SWITCH(SB_SQE_LEN, IORING_POLL_UPDATE_USER_DATA, &sb_hex64, NULL),
};

static const struct sb_name timeout_flags[] = {
	SB_NAME(IORING_TIMEOUT_ABS),
	SB_NAME(IORING_TIMEOUT_UPDATE),
	SB_NAME(IORING_TIMEOUT_BOOTTIME),
	SB_NAME(IORING_TIMEOUT_REALTIME),
	SB_NAME(IORING_LINK_TIMEOUT_UPDATE),
	SB_NAME(IORING_TIMEOUT_ETIME_SUCCESS),
	SB_NAME_AS(IORING_TIMEOUT_MULTISHOT, TIMEOUT_MULTISHOT),
	{}
};

const struct sb_type sb_uring_timeout_flags = { FLAGS(timeout_flags) };
/* With a flag that we do not know, it need not be a pointer. */
const struct sb_type sb_uring_timeout = {
	SWITCH(SB_SQE_FLAGS, TIMEOUT_UNKNOWN, &sb_hex64, &sb_timespec64_in),
};

const struct sb_type sb_uring_new_timeout = {
	SWITCH(SB_SQE_FLAGS, IORING_TIMEOUT_UPDATE_MASK, &sb_uring_timeout, NULL),
};

static const struct sb_name cancel_flags[] = {
	SB_NAME(IORING_ASYNC_CANCEL_ALL),
	SB_NAME(IORING_ASYNC_CANCEL_FD),
	SB_NAME(IORING_ASYNC_CANCEL_ANY),
	SB_NAME(IORING_ASYNC_CANCEL_FD_FIXED),
	SB_NAME_AS(IORING_ASYNC_CANCEL_USERDATA, BIT(4)),
	SB_NAME_AS(IORING_ASYNC_CANCEL_OP, CANCEL_OP),
	{}
};

const struct sb_type *sb_uring_cancelled_fd(u32 flags)
{
	if (!(flags & IORING_ASYNC_CANCEL_FD))
		return NULL;
	return flags & IORING_ASYNC_CANCEL_FD_FIXED ? &sb_fd_bound : &sb_fd;
}

static const struct sb_type *select_cancel_fd(struct sb_view *view, const struct sb_type *type)
{
	const struct io_uring_sqe *sqe = &entry_of(view)->sqe;
	u32 fixed = sqe->flags & IOSQE_FIXED_FILE ? IORING_ASYNC_CANCEL_FD_FIXED : 0;

	return sb_uring_cancelled_fd(sqe->cancel_flags | fixed);
}

const struct sb_type sb_uring_cancel_flags = { FLAGS(cancel_flags) };
const struct sb_type sb_uring_cancel_fd = { .select = select_cancel_fd };
const struct sb_type sb_uring_cancel_opcode = {
	SWITCH(SB_SQE_FLAGS, CANCEL_OP, &sb_uring_opcode, NULL),
};

static const struct sb_name splice_flags[] = {
	SB_NAME(SPLICE_F_MOVE),
	SB_NAME(SPLICE_F_NONBLOCK),
	SB_NAME(SPLICE_F_MORE),
	SB_NAME(SPLICE_F_GIFT),
	SB_NAME(SPLICE_F_FD_IN_FIXED),
	{}
};

const struct sb_type sb_uring_splice_flags = { SB_FLAGS(splice_flags, u32), .prefix = "SPLICE_F_" };
const struct sb_type sb_uring_splice_source = {
	SWITCH(SB_SQE_FLAGS, SPLICE_F_FD_IN_FIXED, &sb_fd_bound, &sb_fd),
};

static const struct sb_type *select_sent(struct sb_view *view, const struct sb_type *type)
{
	return entry_of(view)->sqe.ioprio & SB_SEND_VECTORIZED ? &sb_iovecs_in : &sb_fd_data_in;
}

const struct sb_type sb_uring_sent = { .select = select_sent };
const struct sb_type sb_uring_destination = {
	SWITCH(SB_SQE_ADDR_LEN, U32_MAX, &sb_sockaddr_in, NULL),
};

const struct sb_type sb_uring_destination_len = { SWITCH(SB_SQE_ADDR_LEN, U32_MAX, &sb_int, NULL) };

/* A count of bytes, and then the notification's flags. */
static const struct sb_name zc_results[] = {
	SB_NAME_AS(IORING_NOTIF_USAGE_ZC_COPIED, S32_MIN),
	{}
};

const struct sb_type sb_uring_zc_result = { SB_ENUM(zc_results, int), .prefix = "IORING_" };

static const struct sb_name messages[] = {
	SB_NAME(IORING_MSG_DATA),
	SB_NAME(IORING_MSG_SEND_FD),
	{}
};

static const struct sb_name message_flags[] = {
	SB_NAME(IORING_MSG_RING_CQE_SKIP),
	SB_NAME_AS(IORING_MSG_RING_FLAGS_PASS, BIT(1)),
	{}
};

const struct sb_type sb_uring_message = { SB_ENUM(messages, u64), .prefix = "IORING_" };
const struct sb_type sb_uring_message_flags = { FLAGS(message_flags) };
const struct sb_type sb_uring_message_source = {
	SWITCH(SB_SQE_ADDR, IORING_MSG_SEND_FD, &sb_fd_bound, NULL),
};

static const struct sb_name socket_commands[] = {
	SB_NAME_AS(SOCKET_URING_OP_SIOCINQ, 0),
	SB_NAME_AS(SOCKET_URING_OP_SIOCOUTQ, 1),
	SB_NAME_AS(SOCKET_URING_OP_GETSOCKOPT, 2),
	SB_NAME_AS(SOCKET_URING_OP_SETSOCKOPT, 3),
	{}
};

/* Each driver numbers its own. */
static const struct sb_type *select_command(struct sb_view *view, const struct sb_type *type)
{
	static const struct sb_type socket_command = { SB_ENUM(socket_commands, u32) };
	const struct sb_fact *file = sb_fact_in(view, 0, SB_FACT_FILE, (int)view->call->args[0]);

	return file && sb_file_of(file)->kind == SB_FILE_SOCKET ? &socket_command : &sb_hex32;
}

static const struct sb_name command_flags[] = {
	SB_NAME(IORING_URING_CMD_FIXED),
	SB_NAME_AS(IORING_URING_CMD_MULTISHOT, BIT(1)),
	{}
};

const struct sb_type sb_uring_command = { .select = select_command, .flags = SB_NO_FACTS };
const struct sb_type sb_uring_command_flags = { FLAGS(command_flags) };

static const struct sb_name install_flags[] = {
	SB_NAME_AS(IORING_FIXED_FD_NO_CLOEXEC, BIT(0)),
	{}
};

const struct sb_type sb_uring_install_flags = { FLAGS(install_flags) };
