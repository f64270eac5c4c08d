// SPDX-License-Identifier: GPL-2.0
/* clone(), clone3(), and the flags that other calls borrow from them. */
#include <linux/pid_namespace.h>
#include <uapi/linux/pidfd.h>

#include "decode/signal/signal.h"
#include "process.h"

static const struct sb_name flags[] = {
	SB_NAME(CLONE_NEWTIME),
	SB_NAME(CLONE_VM),
	SB_NAME(CLONE_FS),
	SB_NAME(CLONE_FILES),
	SB_NAME(CLONE_SIGHAND),
	SB_NAME(CLONE_PIDFD),
	SB_NAME(CLONE_PTRACE),
	SB_NAME(CLONE_VFORK),
	SB_NAME(CLONE_PARENT),
	SB_NAME(CLONE_THREAD),
	SB_NAME(CLONE_NEWNS),
	SB_NAME(CLONE_SYSVSEM),
	SB_NAME(CLONE_SETTLS),
	SB_NAME(CLONE_PARENT_SETTID),
	SB_NAME(CLONE_CHILD_CLEARTID),
	SB_NAME(CLONE_DETACHED),
	SB_NAME(CLONE_UNTRACED),
	SB_NAME(CLONE_CHILD_SETTID),
	SB_NAME(CLONE_NEWCGROUP),
	SB_NAME(CLONE_NEWUTS),
	SB_NAME(CLONE_NEWIPC),
	SB_NAME(CLONE_NEWUSER),
	SB_NAME(CLONE_NEWPID),
	SB_NAME(CLONE_NEWNET),
	SB_NAME(CLONE_IO),
	SB_NAME(CLONE_CLEAR_SIGHAND),
	SB_NAME(CLONE_INTO_CGROUP),
	SB_NAME_AS(CLONE_AUTOREAP, BIT_ULL(34)),
	SB_NAME_AS(CLONE_NNP, BIT_ULL(35)),
	SB_NAME_AS(CLONE_PIDFD_AUTOKILL, BIT_ULL(36)),
	SB_NAME_AS(CLONE_EMPTY_MNTNS, BIT_ULL(37)),
	{}
};

static void print_clone_flags(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	if (value & CSIGNAL) {
		sb_print(p, &sb_signal, value & CSIGNAL);
		sb_print_more_flags(p, type, value & ~CSIGNAL);
	} else {
		sb_print_flags(p, type, value);
	}
}

const struct sb_type sb_clone_flags = {
	.print = print_clone_flags, .names = flags, .prefix = "CLONE_", SB_SIZE(u32),
};

const struct sb_type sb_namespace_flags = { SB_FLAGS(flags, u32), .prefix = "CLONE_" };
const struct sb_type sb_unshare_flags = {
	.print = sb_print_flags, .names = flags, .prefix = "CLONE_", SB_WORD,
};

static const struct sb_type tid_out = { SB_OUT(sb_child_pid) };

static const struct sb_choice parent_tid_kinds[] = {
	SB_WHEN(CLONE_PARENT_SETTID, tid_out),
	SB_WHEN(CLONE_PIDFD, sb_fd_out),
	{}
};

const struct sb_type sb_clone_parent_tid = {
	SB_CHOOSE_MASKED(0, CLONE_PARENT_SETTID | CLONE_PIDFD, parent_tid_kinds),
	.otherwise = &sb_address,
};

static bool has_flag(struct sb_bytes args, u64 flag)
{
	return sb_load_member(args, struct clone_args, flags) & flag;
}

/* The C library fills in this pointer whether or not the kernel is to use it. */
static const struct sb_type unused_pidfd = {
	SB_SIZE(u64), .print = sb_print_address, .flags = SB_NOISE,
};

static const struct sb_type *select_pidfd(struct sb_view *view, struct sb_bytes args)
{
	return has_flag(args, CLONE_PIDFD) ? &sb_fd_out : &unused_pidfd;
}

static const struct sb_type *select_parent_tid(struct sb_view *view, struct sb_bytes args)
{
	return has_flag(args, CLONE_PARENT_SETTID) ? &tid_out : &sb_address64;
}

static const struct sb_type *select_cgroup(struct sb_view *view, struct sb_bytes args)
{
	if (has_flag(args, CLONE_INTO_CGROUP))
		return &sb_fd;
	return sb_load_member(args, struct clone_args, cgroup) ? &sb_u64 : NULL;
}

static u64 count_set_tid(struct sb_view *view)
{
	const struct sb_fact *args = sb_fact(view, SB_FACT_MEMORY, view->call->args[0]);

	return args ? sb_load_member(sb_bytes_of(args), struct clone_args, set_tid_size) : 0;
}

static const struct sb_type all_flags = { SB_FLAGS(flags, u64), .prefix = "CLONE_" };
static const struct sb_type set_tid = {
	SB_IN(sb_int), SB_COUNTED(0, MAX_PID_NS_LEVEL), .count = count_set_tid,
};

#define IF_SET(...)	SB_MEMBER(struct clone_args, __VA_ARGS__, .optional = true)

static const struct sb_member args_members[] = {
	SB_MEMBER(struct clone_args, flags, all_flags, .brief = SB_BARE),
	IF_SET(pidfd, sb_address64, .select = select_pidfd),
	IF_SET(child_tid, sb_address64, .brief = SB_MINOR),
	IF_SET(parent_tid, sb_address64, .select = select_parent_tid, .brief = SB_MINOR),
	IF_SET(exit_signal, sb_signal, .brief = SB_BARE | SB_LAST),
	IF_SET(stack, sb_address64),
	IF_SET(stack_size, sb_u64),
	IF_SET(tls, sb_address64),
	IF_SET(set_tid, set_tid),
	IF_SET(set_tid_size, sb_u64),
	SB_MEMBER(struct clone_args, cgroup, sb_u64, .select = select_cgroup),
	{}
};

static const struct sb_type args = { SB_STRUCT(u8[CLONE_ARGS_SIZE_VER2], args_members) };

const struct sb_type sb_clone_args = { SB_IN_DEEP(args), SB_BYTES(1) };

static const struct sb_name pidfd_flags[] = {
	SB_NAME(PIDFD_NONBLOCK),
	SB_NAME_AS(PIDFD_THREAD, O_EXCL),
	{}
};

const struct sb_type sb_pidfd_flags = { SB_FLAGS(pidfd_flags, u32), .prefix = "PIDFD_" };
