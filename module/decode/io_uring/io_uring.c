// SPDX-License-Identifier: GPL-2.0
/* The arguments of io_uring_setup() and io_uring_enter(). */
#include "decode/fs/fs.h"
#include "decode/poll/poll.h"
#include "io_uring.h"

/* What the oldest supported kernel's header lacks. */
#define SETUP_REGISTERED_FD_ONLY	BIT(15)
#define ENTER_EXT_ARG_REG		BIT(6)

static const struct sb_name setup_flags_names[] = {
	SB_NAME(IORING_SETUP_IOPOLL),
	SB_NAME(IORING_SETUP_SQPOLL),
	SB_NAME(IORING_SETUP_SQ_AFF),
	SB_NAME(IORING_SETUP_CQSIZE),
	SB_NAME(IORING_SETUP_CLAMP),
	SB_NAME(IORING_SETUP_ATTACH_WQ),
	SB_NAME(IORING_SETUP_R_DISABLED),
	SB_NAME(IORING_SETUP_SUBMIT_ALL),
	SB_NAME(IORING_SETUP_COOP_TASKRUN),
	SB_NAME(IORING_SETUP_TASKRUN_FLAG),
	SB_NAME(IORING_SETUP_SQE128),
	SB_NAME(IORING_SETUP_CQE32),
	SB_NAME(IORING_SETUP_SINGLE_ISSUER),
	SB_NAME(IORING_SETUP_DEFER_TASKRUN),
	SB_NAME_AS(IORING_SETUP_NO_MMAP, BIT(14)),
	SB_NAME_AS(IORING_SETUP_REGISTERED_FD_ONLY, SETUP_REGISTERED_FD_ONLY),
	SB_NAME_AS(IORING_SETUP_NO_SQARRAY, SB_SETUP_NO_SQARRAY),
	SB_NAME_AS(IORING_SETUP_HYBRID_IOPOLL, BIT(17)),
	SB_NAME_AS(IORING_SETUP_CQE_MIXED, BIT(18)),
	SB_NAME_AS(IORING_SETUP_SQE_MIXED, SB_SETUP_SQE_MIXED),
	SB_NAME_AS(IORING_SETUP_SQ_REWIND, BIT(20)),
	{}
};

static const struct sb_type setup_flags = {
	SB_FLAGS(setup_flags_names, u32), .prefix = "IORING_SETUP_",
};

static const struct sb_name features_names[] = {
	SB_NAME(IORING_FEAT_SINGLE_MMAP),
	SB_NAME(IORING_FEAT_NODROP),
	SB_NAME(IORING_FEAT_SUBMIT_STABLE),
	SB_NAME(IORING_FEAT_RW_CUR_POS),
	SB_NAME(IORING_FEAT_CUR_PERSONALITY),
	SB_NAME(IORING_FEAT_FAST_POLL),
	SB_NAME(IORING_FEAT_POLL_32BITS),
	SB_NAME(IORING_FEAT_SQPOLL_NONFIXED),
	SB_NAME(IORING_FEAT_EXT_ARG),
	SB_NAME(IORING_FEAT_NATIVE_WORKERS),
	SB_NAME(IORING_FEAT_RSRC_TAGS),
	SB_NAME(IORING_FEAT_CQE_SKIP),
	SB_NAME(IORING_FEAT_LINKED_FILE),
	SB_NAME_AS(IORING_FEAT_REG_REG_RING, BIT(13)),
	SB_NAME_AS(IORING_FEAT_RECVSEND_BUNDLE, BIT(14)),
	SB_NAME_AS(IORING_FEAT_MIN_TIMEOUT, BIT(15)),
	SB_NAME_AS(IORING_FEAT_RW_ATTR, BIT(16)),
	SB_NAME_AS(IORING_FEAT_NO_IOWAIT, BIT(17)),
	{}
};

static const struct sb_type features = { SB_FLAGS(features_names, u32), .prefix = "IORING_FEAT_" };

static const struct sb_member sq_members[] = {
	SB_MEMBER(struct io_sqring_offsets, head, sb_uint),
	SB_MEMBER(struct io_sqring_offsets, tail, sb_uint),
	SB_MEMBER(struct io_sqring_offsets, ring_mask, sb_uint),
	SB_MEMBER(struct io_sqring_offsets, ring_entries, sb_uint),
	SB_MEMBER(struct io_sqring_offsets, flags, sb_uint),
	SB_MEMBER(struct io_sqring_offsets, dropped, sb_uint),
	SB_MEMBER(struct io_sqring_offsets, array, sb_uint),
	{}
};

static const struct sb_member cq_members[] = {
	SB_MEMBER(struct io_cqring_offsets, head, sb_uint),
	SB_MEMBER(struct io_cqring_offsets, tail, sb_uint),
	SB_MEMBER(struct io_cqring_offsets, ring_mask, sb_uint),
	SB_MEMBER(struct io_cqring_offsets, ring_entries, sb_uint),
	SB_MEMBER(struct io_cqring_offsets, overflow, sb_uint),
	SB_MEMBER(struct io_cqring_offsets, cqes, sb_uint),
	SB_MEMBER(struct io_cqring_offsets, flags, sb_uint),
	{}
};

static const struct sb_type sq_offsets = { SB_STRUCT(struct io_sqring_offsets, sq_members) };
static const struct sb_type cq_offsets = { SB_STRUCT(struct io_cqring_offsets, cq_members) };

static bool has_flag(struct sb_bytes params, u32 flag)
{
	return sb_load_member(params, struct io_uring_params, flags) & flag;
}

static const struct sb_type *select_wq(struct sb_view *view, struct sb_bytes params)
{
	return has_flag(params, IORING_SETUP_ATTACH_WQ) ? &sb_fd : NULL;
}

static const struct sb_member params_members[] = {
	SB_MEMBER(struct io_uring_params, sq_entries, sb_uint, .optional = true),
	SB_MEMBER(struct io_uring_params, cq_entries, sb_uint, .optional = true),
	SB_MEMBER(struct io_uring_params, flags, setup_flags),
	SB_MEMBER(struct io_uring_params, sq_thread_cpu, sb_uint, .optional = true),
	SB_MEMBER(struct io_uring_params, sq_thread_idle, sb_uint, .optional = true),
	SB_MEMBER(struct io_uring_params, features, features, .optional = true),
	SB_MEMBER(struct io_uring_params, wq_fd, sb_fd, .select = select_wq),
	SB_MEMBER(struct io_uring_params, sq_off, sq_offsets, .optional = true),
	SB_MEMBER(struct io_uring_params, cq_off, cq_offsets, .optional = true),
	{}
};

/* A registered ring goes by an index, which must not be taken for an fd. */
static const struct sb_type *select_ring(struct sb_view *view, const struct sb_type *type)
{
	u64 address = view->call->args[1];
	const struct sb_fact *fact = sb_fact_in(view, 1, SB_FACT_MEMORY, address) ?:
				     sb_fact_in(view, 1 | SB_OUTPUT, SB_FACT_MEMORY, address);

	return fact && has_flag(sb_bytes_of(fact), SETUP_REGISTERED_FD_ONLY) ? &sb_uint : &sb_fd;
}

static const struct sb_type params = { SB_STRUCT(struct io_uring_params, params_members) };

const struct sb_type sb_uring_params = { SB_INOUT(params) };
const struct sb_type sb_uring_setup_result = { .select = select_ring };

static const struct sb_choice rings[] = {
	SB_WHEN(0, sb_fd),
	{}
};

const struct sb_type sb_uring_enter_fd = {
	SB_CHOOSE_MASKED(3, IORING_ENTER_REGISTERED_RING, rings), .otherwise = &sb_fd_bound,
};

static const struct sb_name uring_enter_flags[] = {
	SB_NAME(IORING_ENTER_GETEVENTS),
	SB_NAME(IORING_ENTER_SQ_WAKEUP),
	SB_NAME(IORING_ENTER_SQ_WAIT),
	SB_NAME(IORING_ENTER_EXT_ARG),
	SB_NAME(IORING_ENTER_REGISTERED_RING),
	SB_NAME_AS(IORING_ENTER_ABS_TIMER, BIT(5)),
	SB_NAME_AS(IORING_ENTER_EXT_ARG_REG, ENTER_EXT_ARG_REG),
	SB_NAME_AS(IORING_ENTER_NO_IOWAIT, BIT(7)),
	{}
};

const struct sb_type sb_uring_enter_flags = {
	SB_FLAGS(uring_enter_flags, u32), .prefix = "IORING_ENTER_",
};

static const struct sb_member wait_members[] = {
	SB_MEMBER(struct io_uring_getevents_arg, sigmask, sb_wait_sigmask),
	SB_MEMBER(struct io_uring_getevents_arg, sigmask_sz, sb_uint),
	SB_MEMBER_AT(12, u32, min_wait_usec, sb_uint, .optional = true),
	SB_MEMBER(struct io_uring_getevents_arg, ts, sb_timespec64_in),
	{}
};

static const struct sb_type wait = { SB_STRUCT(struct io_uring_getevents_arg, wait_members) };

static const struct sb_choice enter_args[] = {
	SB_WHEN(0, sb_wait_sigmask),
	SB_WHEN(IORING_ENTER_EXT_ARG, SB_TYPE(SB_IN(wait), SB_BYTES(5))),
	{}
};

const struct sb_type sb_uring_enter_arg = {
	SB_CHOOSE_MASKED(3, IORING_ENTER_EXT_ARG | ENTER_EXT_ARG_REG, enter_args),
	.otherwise = &sb_hex,
};
