// SPDX-License-Identifier: GPL-2.0
/* Scheduling policies, priorities and CPU masks. */
#include <linux/ioprio.h>
#include <linux/resource.h>
#include <uapi/linux/sched/types.h>

#include "process.h"

#define POLICY	((u32)~SCHED_RESET_ON_FORK)

static const struct sb_name policies[] = {
	SB_NAME_IN(POLICY, SCHED_NORMAL),
	SB_NAME_IN(POLICY, SCHED_FIFO),
	SB_NAME_IN(POLICY, SCHED_RR),
	SB_NAME_IN(POLICY, SCHED_BATCH),
	SB_NAME_IN(POLICY, SCHED_IDLE),
	SB_NAME_IN(POLICY, SCHED_DEADLINE),
	{ 7, POLICY, SB_TEXT("SCHED_EXT") },
	SB_NAME(SCHED_RESET_ON_FORK),
	{}
};

const struct sb_type sb_sched_policy = { SB_FLAGS(policies, u32), .prefix = "SCHED_" };

static const struct sb_member param_members[] = {
	SB_MEMBER(struct sched_param, sched_priority, sb_int),
	{}
};

static const struct sb_type param = { SB_STRUCT(struct sched_param, param_members) };

const struct sb_type sb_sched_param_in = { SB_IN(param) };
const struct sb_type sb_sched_param_out = { SB_OUT(param) };

static const struct sb_name attr_flag_names[] = {
	SB_NAME(SCHED_FLAG_RESET_ON_FORK),
	SB_NAME(SCHED_FLAG_RECLAIM),
	SB_NAME(SCHED_FLAG_DL_OVERRUN),
	SB_NAME(SCHED_FLAG_KEEP_POLICY),
	SB_NAME(SCHED_FLAG_KEEP_PARAMS),
	SB_NAME(SCHED_FLAG_UTIL_CLAMP_MIN),
	SB_NAME(SCHED_FLAG_UTIL_CLAMP_MAX),
	{}
};

static const struct sb_type attr_flags = {
	SB_FLAGS(attr_flag_names, u64), .prefix = "SCHED_FLAG_",
};

static const struct sb_member attr_members[] = {
	SB_MEMBER(struct sched_attr, size, sb_uint),
	SB_MEMBER(struct sched_attr, sched_policy, sb_sched_policy),
	SB_MEMBER(struct sched_attr, sched_flags, attr_flags),
	SB_MEMBER(struct sched_attr, sched_nice, sb_int),
	SB_MEMBER(struct sched_attr, sched_priority, sb_uint),
	SB_MEMBER(struct sched_attr, sched_runtime, sb_u64, .optional = true),
	SB_MEMBER(struct sched_attr, sched_deadline, sb_u64, .optional = true),
	SB_MEMBER(struct sched_attr, sched_period, sb_u64, .optional = true),
	SB_MEMBER(struct sched_attr, sched_util_min, sb_uint, .optional = true),
	SB_MEMBER(struct sched_attr, sched_util_max, sb_uint, .optional = true),
	{}
};

static const struct sb_type attr = { SB_STRUCT(u8[SCHED_ATTR_SIZE_VER1], attr_members) };

/* The attr begins with its size, which the kernel overwrites when it fails with E2BIG. */
static void capture_attr(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	u32 size;

	if (sb_failed(cap->view.call) && cap->view.call->ret == -E2BIG)
		return;
	if (!sb_peek(cap, &size, address, sizeof(size)))
		return;
	size = size ?: SCHED_ATTR_SIZE_VER0;
	if (size < SCHED_ATTR_SIZE_VER0 || size > PAGE_SIZE)
		size = sizeof(size);
	sb_capture_extensible(cap, address, size, SCHED_ATTR_SIZE_VER1);
}

/* The kernel writes no more than its own attr, however large the buffer. */
static u64 attr_written(struct sb_view *view)
{
	return min_t(u32, view->call->args[2], SCHED_ATTR_SIZE_VER1);
}

const struct sb_type sb_sched_attr_in = {
	.capture = capture_attr, .print = sb_print_pointer, .target = &attr, SB_WORD,
};

const struct sb_type sb_sched_attr_out = { SB_OUT(attr), SB_BYTES(2), .count = attr_written };

const struct sb_type sb_cpu_mask_in = { SB_IN(sb_bitmap), SB_BYTES(1) };
const struct sb_type sb_cpu_mask_out = { SB_OUT(sb_bitmap), SB_BYTES(SB_RESULT) };

static const struct sb_name prio_targets[] = {
	SB_NAME(PRIO_PROCESS),
	SB_NAME(PRIO_PGRP),
	SB_NAME(PRIO_USER),
	{}
};

static const struct sb_choice prio_ids[] = {
	SB_WHEN(PRIO_PROCESS, sb_pid),
	SB_WHEN(PRIO_PGRP, sb_pgid),
	{}
};

const struct sb_type sb_prio_which = { SB_ENUM(prio_targets, int), .prefix = "PRIO_" };
const struct sb_type sb_prio_who = { SB_CHOOSE(0, prio_ids), .otherwise = &sb_int };

static const struct sb_name ioprio_targets[] = {
	SB_NAME(IOPRIO_WHO_PROCESS),
	SB_NAME(IOPRIO_WHO_PGRP),
	SB_NAME(IOPRIO_WHO_USER),
	{}
};

static const struct sb_choice ioprio_ids[] = {
	SB_WHEN(IOPRIO_WHO_PROCESS, sb_pid),
	SB_WHEN(IOPRIO_WHO_PGRP, sb_pgid),
	{}
};

static const struct sb_name ioprio_classes[] = {
	SB_NAME(IOPRIO_CLASS_NONE),
	SB_NAME(IOPRIO_CLASS_RT),
	SB_NAME(IOPRIO_CLASS_BE),
	SB_NAME(IOPRIO_CLASS_IDLE),
	{}
};

static void print_ioprio(struct sb_printer *p, const struct sb_type *type, u64 ioprio)
{
	sb_puts(&p->out, "{ class: ");
	sb_print_enum(p, type, ioprio >> IOPRIO_CLASS_SHIFT);
	sb_puts(&p->out, ", data: ");
	sb_put_unsigned(&p->out, IOPRIO_PRIO_DATA(ioprio));
	sb_puts(&p->out, " }");
}

const struct sb_type sb_ioprio_which = { SB_ENUM(ioprio_targets, int), .prefix = "IOPRIO_WHO_" };
const struct sb_type sb_ioprio_who = { SB_CHOOSE(0, ioprio_ids), .otherwise = &sb_int };
const struct sb_type sb_ioprio = {
	.print = print_ioprio, .names = ioprio_classes, .prefix = "IOPRIO_CLASS_", SB_SIZE(u32),
};
