// SPDX-License-Identifier: GPL-2.0
/* The arguments of io_uring_register(). */
#include "decode/fs/fs.h"
#include "io_uring.h"

#define USE_REGISTERED_RING		BIT(31)
#define OPCODE				GENMASK(30, 0)
#define OPCODE_AS(name, value)		{ (value), OPCODE, SB_TEXT(#name) }

/* The slots of the argument, and of its count or size. */
#define ARG		2
#define NR_ARGS		3

/* What the oldest supported kernel's header lacks. */
enum {
	PBUF_STATUS = 26,
	NAPI,
	NO_NAPI,
	CLOCK,
	CLONE_BUFFERS,
	SEND_MSG_RING,
	ZCRX_IFQ,
	RESIZE_RINGS,
};

static const struct sb_choice rings[] = {
	SB_WHEN(0, sb_fd),
	{}
};

const struct sb_type sb_uring_register_fd = {
	SB_CHOOSE_MASKED(1, USE_REGISTERED_RING, rings), .otherwise = &sb_fd_bound,
};

static const struct sb_name uring_register_op[] = {
	SB_NAME_IN(OPCODE, IORING_REGISTER_BUFFERS),
	SB_NAME_IN(OPCODE, IORING_UNREGISTER_BUFFERS),
	SB_NAME_IN(OPCODE, IORING_REGISTER_FILES),
	SB_NAME_IN(OPCODE, IORING_UNREGISTER_FILES),
	SB_NAME_IN(OPCODE, IORING_REGISTER_EVENTFD),
	SB_NAME_IN(OPCODE, IORING_UNREGISTER_EVENTFD),
	SB_NAME_IN(OPCODE, IORING_REGISTER_FILES_UPDATE),
	SB_NAME_IN(OPCODE, IORING_REGISTER_EVENTFD_ASYNC),
	SB_NAME_IN(OPCODE, IORING_REGISTER_PROBE),
	SB_NAME_IN(OPCODE, IORING_REGISTER_PERSONALITY),
	SB_NAME_IN(OPCODE, IORING_UNREGISTER_PERSONALITY),
	SB_NAME_IN(OPCODE, IORING_REGISTER_RESTRICTIONS),
	SB_NAME_IN(OPCODE, IORING_REGISTER_ENABLE_RINGS),
	SB_NAME_IN(OPCODE, IORING_REGISTER_FILES2),
	SB_NAME_IN(OPCODE, IORING_REGISTER_FILES_UPDATE2),
	SB_NAME_IN(OPCODE, IORING_REGISTER_BUFFERS2),
	SB_NAME_IN(OPCODE, IORING_REGISTER_BUFFERS_UPDATE),
	SB_NAME_IN(OPCODE, IORING_REGISTER_IOWQ_AFF),
	SB_NAME_IN(OPCODE, IORING_UNREGISTER_IOWQ_AFF),
	SB_NAME_IN(OPCODE, IORING_REGISTER_IOWQ_MAX_WORKERS),
	SB_NAME_IN(OPCODE, IORING_REGISTER_RING_FDS),
	SB_NAME_IN(OPCODE, IORING_UNREGISTER_RING_FDS),
	SB_NAME_IN(OPCODE, IORING_REGISTER_PBUF_RING),
	SB_NAME_IN(OPCODE, IORING_UNREGISTER_PBUF_RING),
	SB_NAME_IN(OPCODE, IORING_REGISTER_SYNC_CANCEL),
	SB_NAME_IN(OPCODE, IORING_REGISTER_FILE_ALLOC_RANGE),
	OPCODE_AS(IORING_REGISTER_PBUF_STATUS, PBUF_STATUS),
	OPCODE_AS(IORING_REGISTER_NAPI, NAPI),
	OPCODE_AS(IORING_UNREGISTER_NAPI, NO_NAPI),
	OPCODE_AS(IORING_REGISTER_CLOCK, CLOCK),
	OPCODE_AS(IORING_REGISTER_CLONE_BUFFERS, CLONE_BUFFERS),
	OPCODE_AS(IORING_REGISTER_SEND_MSG_RING, SEND_MSG_RING),
	OPCODE_AS(IORING_REGISTER_ZCRX_IFQ, ZCRX_IFQ),
	OPCODE_AS(IORING_REGISTER_RESIZE_RINGS, RESIZE_RINGS),
	OPCODE_AS(IORING_REGISTER_MEM_REGION, 34),
	OPCODE_AS(IORING_REGISTER_QUERY, 35),
	OPCODE_AS(IORING_REGISTER_ZCRX_CTRL, 36),
	OPCODE_AS(IORING_REGISTER_BPF_FILTER, 37),
	SB_NAME_AS(IORING_REGISTER_USE_REGISTERED_RING, USE_REGISTERED_RING),
	{}
};

const struct sb_type sb_uring_register_op = {
	SB_FLAGS(uring_register_op, u32), .prefix = "IORING_",
};

/* How many files or buffers the struct points to. Each struct has that in another place. */
static u64 count_resources(struct sb_view *view)
{
	const struct sb_call *call = view->call;
	const struct sb_fact *fact = sb_fact_in(view, ARG, SB_FACT_MEMORY, call->args[ARG]);
	struct sb_bytes mem = fact ? sb_bytes_of(fact) : (struct sb_bytes){};

	switch (call->args[1] & OPCODE) {
	case IORING_REGISTER_FILES2:
	case IORING_REGISTER_BUFFERS2:
		return sb_load_member(mem, struct io_uring_rsrc_register, nr);
	case IORING_REGISTER_FILES_UPDATE2:
	case IORING_REGISTER_BUFFERS_UPDATE:
		return sb_load_member(mem, struct io_uring_rsrc_update2, nr);
	default:
		return (u32)call->args[NR_ARGS];
	}
}

#define RESOURCES(element)	SB_IN(element), SB_ELEMENTS(NR_ARGS), .count = count_resources

static const struct sb_type fds = { RESOURCES(sb_fd) };
static const struct sb_type buffers = { RESOURCES(sb_iovec) };
static const struct sb_type tags = { RESOURCES(sb_hex64) };

static const struct sb_choice resource_kinds[] = {
	SB_WHEN(IORING_REGISTER_BUFFERS2, buffers),
	SB_WHEN(IORING_REGISTER_BUFFERS_UPDATE, buffers),
	SB_WHEN(IORING_REGISTER_RING_FDS, sb_hex64),
	SB_WHEN(IORING_UNREGISTER_RING_FDS, sb_hex64),
	{}
};

static const struct sb_type resources = {
	SB_CHOOSE_MASKED(1, OPCODE, resource_kinds), .otherwise = &fds,
};

static const struct sb_name resource_flags[] = {
	SB_NAME(IORING_RSRC_REGISTER_SPARSE),
	{}
};

static const struct sb_member table_members[] = {
	SB_MEMBER(struct io_uring_rsrc_register, nr, sb_uint),
	SB_MEMBER_AT(4, u32, flags, SB_URING_FLAGS(resource_flags)),
	SB_MEMBER(struct io_uring_rsrc_register, data, resources),
	SB_MEMBER(struct io_uring_rsrc_register, tags, tags),
	{}
};

/* The older struct is the beginning of this one. */
static const struct sb_member update_members[] = {
	SB_MEMBER(struct io_uring_rsrc_update2, offset, sb_int),
	SB_MEMBER(struct io_uring_rsrc_update2, data, resources),
	SB_MEMBER(struct io_uring_rsrc_update2, tags, tags),
	SB_MEMBER(struct io_uring_rsrc_update2, nr, sb_uint),
	{}
};

static const struct sb_type table = { SB_STRUCT(struct io_uring_rsrc_register, table_members) };
static const struct sb_type update = { SB_STRUCT(struct io_uring_rsrc_update, update_members) };
static const struct sb_type update2 = { SB_STRUCT(struct io_uring_rsrc_update2, update_members) };

static const struct sb_name support_flags[] = {
	SB_NAME(IO_URING_OP_SUPPORTED),
	{}
};

static const struct sb_member support_members[] = {
	SB_MEMBER(struct io_uring_probe_op, op, sb_uring_opcode),
	SB_MEMBER(struct io_uring_probe_op, flags, SB_URING_FLAGS(support_flags)),
	{}
};

static const struct sb_type support = { SB_STRUCT(struct io_uring_probe_op, support_members) };

struct probe {
	u8 last_op;
	u8 ops_len;
	u8 reserved[14];
	struct io_uring_probe_op ops[SB_ARRAY_LIMIT];
};

static const struct sb_member probe_members[] = {
	SB_MEMBER(struct probe, last_op, sb_uring_opcode),
	SB_MEMBER(struct probe, ops_len, sb_u8),
	SB_MEMBER(struct probe, ops, SB_TYPE(SB_ARRAY(support))),
	{}
};

static const struct sb_type probe = { SB_STRUCT(struct probe, probe_members) };

/* At exit: the kernel fills no more entries than it has opcodes. */
static u64 probe_size(struct sb_view *view)
{
	u64 address = view->call->args[ARG] + offsetof(struct probe, ops_len);
	u8 count;

	if (copy_from_user_nofault(&count, u64_to_user_ptr(address), sizeof(count)))
		return 0;
	return offsetof(struct probe, ops) + count * sizeof(struct io_uring_probe_op);
}

static const struct sb_name restriction_names[] = {
	SB_NAME(IORING_RESTRICTION_REGISTER_OP),
	SB_NAME(IORING_RESTRICTION_SQE_OP),
	SB_NAME(IORING_RESTRICTION_SQE_FLAGS_ALLOWED),
	SB_NAME(IORING_RESTRICTION_SQE_FLAGS_REQUIRED),
	{}
};

static u16 kind_of(struct sb_bytes restriction)
{
	return sb_load_member(restriction, struct io_uring_restriction, opcode);
}

static const struct sb_type *select_register_op(struct sb_view *view, struct sb_bytes whole)
{
	return kind_of(whole) == IORING_RESTRICTION_REGISTER_OP ? &sb_uring_register_op : NULL;
}

static const struct sb_type *select_sqe_op(struct sb_view *view, struct sb_bytes whole)
{
	return kind_of(whole) == IORING_RESTRICTION_SQE_OP ? &sb_uring_opcode : NULL;
}

static const struct sb_type *select_sqe_flags(struct sb_view *view, struct sb_bytes whole)
{
	return kind_of(whole) > IORING_RESTRICTION_SQE_OP ? &sb_uring_sqe_flags : NULL;
}

static const struct sb_member restriction_members[] = {
	SB_MEMBER(struct io_uring_restriction, opcode,
		  SB_TYPE(SB_ENUM(restriction_names, u16), .prefix = "IORING_")),
	SB_MEMBER(struct io_uring_restriction, register_op, sb_u8, .select = select_register_op),
	SB_MEMBER(struct io_uring_restriction, sqe_op, sb_u8, .select = select_sqe_op),
	SB_MEMBER(struct io_uring_restriction, sqe_flags, sb_u8, .select = select_sqe_flags),
	{}
};

static const struct sb_type restriction = {
	SB_STRUCT(struct io_uring_restriction, restriction_members),
};

static const struct sb_name buffer_ring_flags[] = {
	SB_NAME_AS(IOU_PBUF_RING_MMAP, 1),
	SB_NAME_AS(IOU_PBUF_RING_INC, 2),
	{}
};

static const struct sb_member buffer_ring_members[] = {
	SB_MEMBER(struct io_uring_buf_reg, ring_addr, sb_address64),
	SB_MEMBER(struct io_uring_buf_reg, ring_entries, sb_uint),
	SB_MEMBER(struct io_uring_buf_reg, bgid, sb_u16),
	SB_MEMBER_AT(14, u16, flags, SB_URING_FLAGS(buffer_ring_flags)),
	SB_MEMBER_AT(16, u32, min_left, sb_uint, .optional = true),
	{}
};

static const struct sb_type *select_cancelled_fd(struct sb_view *view, struct sb_bytes mem)
{
	return sb_uring_cancelled_fd(sb_load_member(mem, struct io_uring_sync_cancel_reg, flags));
}

static const struct sb_member cancel_members[] = {
	SB_MEMBER(struct io_uring_sync_cancel_reg, addr, sb_hex64),
	SB_MEMBER(struct io_uring_sync_cancel_reg, fd, sb_fd, .select = select_cancelled_fd),
	SB_MEMBER(struct io_uring_sync_cancel_reg, flags, sb_uring_cancel_flags),
	SB_MEMBER(struct io_uring_sync_cancel_reg, timeout, sb_timespec64),
	SB_MEMBER_AT(32, u8, opcode, sb_uring_opcode, .optional = true),
	{}
};

static const struct sb_member range_members[] = {
	SB_MEMBER(struct io_uring_file_index_range, off, sb_uint),
	SB_MEMBER(struct io_uring_file_index_range, len, sb_uint),
	{}
};

static const struct sb_member status_members[] = {
	SB_MEMBER_AT(0, u32, buf_group, sb_uint),
	SB_MEMBER_AT(4, u32, head, sb_uint),
	{}
};

static const struct sb_member napi_members[] = {
	SB_MEMBER_AT(0, u32, busy_poll_to, sb_uint),
	SB_MEMBER_AT(4, u8, prefer_busy_poll, sb_u8),
	SB_MEMBER_AT(5, u8, opcode, sb_u8, .optional = true),
	SB_MEMBER_AT(8, u32, op_param, sb_uint, .optional = true),
	{}
};

static const struct sb_member clock_members[] = {
	SB_MEMBER_AT(0, u32, clockid, sb_clockid),
	{}
};

static const struct sb_name clone_flags[] = {
	SB_NAME_AS(IORING_REGISTER_SRC_REGISTERED, 1),
	SB_NAME_AS(IORING_REGISTER_DST_REPLACE, 2),
	{}
};

static const struct sb_type *select_source(struct sb_view *view, struct sb_bytes clone)
{
	return sb_load(clone, sizeof(u32), sizeof(u32)) & 1 ? &sb_fd_bound : &sb_fd;
}

static const struct sb_member clone_members[] = {
	SB_MEMBER_AT(0, u32, src_fd, sb_fd, .select = select_source),
	SB_MEMBER_AT(4, u32, flags, SB_URING_FLAGS(clone_flags)),
	SB_MEMBER_AT(8, u32, src_off, sb_uint, .optional = true),
	SB_MEMBER_AT(12, u32, dst_off, sb_uint, .optional = true),
	SB_MEMBER_AT(16, u32, nr, sb_uint, .optional = true),
	{}
};

static const struct sb_member message_members[] = {
	SB_MEMBER(struct io_uring_sqe, opcode, sb_uring_opcode),
	SB_MEMBER(struct io_uring_sqe, fd, sb_fd),
	SB_MEMBER(struct io_uring_sqe, off, sb_hex64),
	SB_MEMBER(struct io_uring_sqe, len, sb_uint),
	{}
};

#define STRUCT(ctype, name)	SB_TYPE(SB_STRUCT(ctype, name##_members))

static const struct sb_type buffer_ring = { SB_IN(STRUCT(struct io_uring_buf_reg, buffer_ring)) };
static const struct sb_type napi = { SB_STRUCT(u32[3], napi_members) };
static const struct sb_type worker_limits = { SB_ARRAY(sb_uint), SB_SIZE(u32[2]) };

static const struct sb_choice register_args[] = {
	SB_WHEN(IORING_REGISTER_BUFFERS, buffers),
	SB_WHEN(IORING_REGISTER_FILES, fds),
	SB_WHEN(IORING_REGISTER_EVENTFD, fds),
	SB_WHEN(IORING_REGISTER_EVENTFD_ASYNC, fds),
	SB_WHEN(IORING_REGISTER_FILES_UPDATE, SB_TYPE(SB_IN(update))),
	SB_WHEN(IORING_REGISTER_PROBE, SB_TYPE(SB_OUT(probe), SB_BYTES(0), .count = probe_size)),
	SB_WHEN(IORING_REGISTER_RESTRICTIONS, SB_TYPE(SB_IN(restriction), SB_ELEMENTS(NR_ARGS))),
	SB_WHEN(IORING_REGISTER_FILES2, SB_TYPE(SB_IN(table))),
	SB_WHEN(IORING_REGISTER_FILES_UPDATE2, SB_TYPE(SB_IN(update2))),
	SB_WHEN(IORING_REGISTER_BUFFERS2, SB_TYPE(SB_IN(table))),
	SB_WHEN(IORING_REGISTER_BUFFERS_UPDATE, SB_TYPE(SB_IN(update2))),
	SB_WHEN(IORING_REGISTER_IOWQ_AFF, SB_TYPE(SB_IN(sb_bitmap), SB_BYTES(NR_ARGS))),
	SB_WHEN(IORING_REGISTER_IOWQ_MAX_WORKERS, SB_TYPE(SB_INOUT(worker_limits))),
	SB_WHEN(IORING_REGISTER_RING_FDS, SB_TYPE(SB_INOUT(update), SB_ELEMENTS(NR_ARGS))),
	SB_WHEN(IORING_UNREGISTER_RING_FDS, SB_TYPE(SB_IN(update), SB_ELEMENTS(NR_ARGS))),
	SB_WHEN(IORING_REGISTER_PBUF_RING, buffer_ring),
	SB_WHEN(IORING_UNREGISTER_PBUF_RING, buffer_ring),
	SB_WHEN(IORING_REGISTER_SYNC_CANCEL,
		SB_TYPE(SB_IN(STRUCT(struct io_uring_sync_cancel_reg, cancel)))),
	SB_WHEN(IORING_REGISTER_FILE_ALLOC_RANGE,
		SB_TYPE(SB_IN(STRUCT(struct io_uring_file_index_range, range)))),
	SB_WHEN(PBUF_STATUS, SB_TYPE(SB_INOUT(STRUCT(u32[2], status)))),
	SB_WHEN(NAPI, SB_TYPE(SB_INOUT(napi))),
	SB_WHEN(NO_NAPI, SB_TYPE(SB_OUT(napi))),
	SB_WHEN(CLOCK, SB_TYPE(SB_IN(STRUCT(u32, clock)))),
	SB_WHEN(CLONE_BUFFERS, SB_TYPE(SB_IN(STRUCT(u32[5], clone)))),
	SB_WHEN(SEND_MSG_RING, SB_TYPE(SB_IN(STRUCT(struct io_uring_sqe, message)))),
	SB_WHEN(RESIZE_RINGS, sb_uring_params),
	{}
};

const struct sb_type sb_uring_register_arg = {
	SB_CHOOSE_MASKED(1, OPCODE, register_args), .otherwise = &sb_address,
};
