// SPDX-License-Identifier: GPL-2.0
#include <linux/filter.h>
#include <linux/seccomp.h>

#include "security.h"

static const struct sb_member program_members[] = {
	SB_MEMBER2(struct sock_fprog, struct compat_sock_fprog, len, sb_u16),
	SB_MEMBER2(struct sock_fprog, struct compat_sock_fprog, filter, sb_address),
	{}
};

static const struct sb_type program = {
	SB_STRUCT2(struct sock_fprog, struct compat_sock_fprog, program_members),
};

static const struct sb_type program_in = { SB_IN(program) };

static const struct sb_name modes[] = {
	SB_NAME(SECCOMP_MODE_DISABLED),
	SB_NAME(SECCOMP_MODE_STRICT),
	SB_NAME(SECCOMP_MODE_FILTER),
	{}
};

static const struct sb_choice mode_filters[] = {
	SB_HIDE_WHEN(SECCOMP_MODE_STRICT),
	SB_WHEN(SECCOMP_MODE_FILTER, program_in),
	{}
};

const struct sb_type sb_seccomp_mode = { SB_ENUM(modes, unsigned long), .prefix = "SECCOMP_" };
const struct sb_type sb_seccomp_mode_filter = { SB_CHOOSE(1, mode_filters), .otherwise = &sb_hex };

static const struct sb_name filter_flag_names[] = {
	SB_NAME(SECCOMP_FILTER_FLAG_TSYNC),
	SB_NAME(SECCOMP_FILTER_FLAG_LOG),
	SB_NAME(SECCOMP_FILTER_FLAG_SPEC_ALLOW),
	SB_NAME(SECCOMP_FILTER_FLAG_NEW_LISTENER),
	SB_NAME(SECCOMP_FILTER_FLAG_TSYNC_ESRCH),
	SB_NAME(SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV),
	{}
};

static const struct sb_type filter_flags = {
	SB_FLAGS(filter_flag_names, u32), .prefix = "SECCOMP_FILTER_FLAG_",
};

/* A listener, or else the thread that could not be synchronised. */
static const struct sb_type *select_result(struct sb_view *view, const struct sb_type *type)
{
	return view->call->args[1] & SECCOMP_FILTER_FLAG_NEW_LISTENER ? &sb_fd : &sb_pid;
}

static const struct sb_type filter_result = { .select = select_result };

static const struct sb_name action_names[] = {
	SB_NAME(SECCOMP_RET_KILL_PROCESS),
	SB_NAME(SECCOMP_RET_KILL_THREAD),
	SB_NAME(SECCOMP_RET_TRAP),
	SB_NAME(SECCOMP_RET_ERRNO),
	SB_NAME(SECCOMP_RET_USER_NOTIF),
	SB_NAME(SECCOMP_RET_TRACE),
	SB_NAME(SECCOMP_RET_LOG),
	SB_NAME(SECCOMP_RET_ALLOW),
	{}
};

static const struct sb_type action = { SB_ENUM(action_names, u32), .prefix = "SECCOMP_" };
static const struct sb_type action_in = { SB_IN(action) };

static const struct sb_member sizes_members[] = {
	SB_MEMBER(struct seccomp_notif_sizes, seccomp_notif, sb_u16),
	SB_MEMBER(struct seccomp_notif_sizes, seccomp_notif_resp, sb_u16),
	SB_MEMBER(struct seccomp_notif_sizes, seccomp_data, sb_u16),
	{}
};

static const struct sb_type sizes = { SB_STRUCT(struct seccomp_notif_sizes, sizes_members) };
static const struct sb_type sizes_out = { SB_OUT(sizes) };

static const struct sb_operation ops[] = {
	{ SB_NAME(SECCOMP_SET_MODE_STRICT), { &sb_no_flags, &sb_address } },
	{ SB_NAME(SECCOMP_SET_MODE_FILTER), { &filter_flags, &program_in },
	  .result = &filter_result },
	{ SB_NAME(SECCOMP_GET_ACTION_AVAIL), { &sb_no_flags, &action_in } },
	{ SB_NAME(SECCOMP_GET_NOTIF_SIZES), { &sb_no_flags, &sizes_out } },
	{}
};

SB_DEFINE_OPERATIONS(sb_seccomp_op, sb_seccomp_operand, ops, "SECCOMP_");
