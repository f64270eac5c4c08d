// SPDX-License-Identifier: GPL-2.0
/* How a thread takes its signals: handlers, masks and stacks. */
#include <linux/signal.h>
#include <linux/signalfd.h>

#include "signal.h"

static const struct sb_name handlers[] = {
	SB_NAME_AS(SIG_DFL, 0),
	SB_NAME_AS(SIG_IGN, 1),
	{}
};

static void print_handler(struct sb_printer *p, const struct sb_type *type, u64 handler)
{
	if (sb_find_name(type->names, handler))
		sb_print_enum(p, type, handler);
	else
		sb_put_address(&p->out, handler);
}

const struct sb_type sb_sighandler = { .print = print_handler, .names = handlers, SB_WORD };

static const struct sb_name action_flag_names[] = {
	SB_NAME(SA_NOCLDSTOP),
	SB_NAME(SA_NOCLDWAIT),
	SB_NAME(SA_SIGINFO),
	SB_NAME(SA_UNSUPPORTED),
	SB_NAME(SA_EXPOSE_TAGBITS),
	SB_NAME(SA_RESTORER),
	SB_NAME(SA_ONSTACK),
	SB_NAME(SA_RESTART),
	SB_NAME_AS(SA_INTERRUPT, 0x20000000),
	SB_NAME(SA_NODEFER),
	SB_NAME(SA_RESETHAND),
	{}
};

/* libc's sa_flags is an int, whose sign fills the top half. The kernel drops that half. */
static const struct sb_type action_flags = { SB_FLAGS(action_flag_names, u32), .prefix = "SA_" };

struct sigaction32 {
	u32 sa_handler;
	u32 sa_flags;
	u32 sa_restorer;
	u32 sa_mask[2];
};

struct old_sigaction32 {
	u32 sa_handler;
	u32 sa_mask;
	u32 sa_flags;
	u32 sa_restorer;
};

/* Without SA_RESTORER, the member is whatever lay on the caller's stack. */
static const struct sb_type *restorer_under(u64 flags)
{
	return flags & SA_RESTORER ? &sb_address : NULL;
}

static const struct sb_type *select_restorer(struct sb_view *view, struct sb_bytes action)
{
	return restorer_under(view->is_32bit ? sb_load_member(action, struct sigaction32, sa_flags)
					     : sb_load_member(action, struct sigaction, sa_flags));
}

static const struct sb_type *select_old_restorer(struct sb_view *view, struct sb_bytes action)
{
	return restorer_under(sb_load_member(action, struct old_sigaction32, sa_flags));
}

#define ACTION(...)	SB_MEMBER2(struct sigaction, struct sigaction32, __VA_ARGS__)

static const struct sb_member action_members[] = {
	ACTION(sa_handler, sb_sighandler, .brief = SB_BARE),
	ACTION(sa_mask, sb_sigset, .brief = SB_IF_SET),
	ACTION(sa_flags, action_flags, .brief = SB_BARE | SB_IF_SET | SB_LAST),
	ACTION(sa_restorer, sb_address, .select = select_restorer),
	{}
};

static const struct sb_member old_action_members[] = {
	SB_MEMBER(struct old_sigaction32, sa_handler, sb_sighandler, .brief = SB_BARE),
	SB_MEMBER(struct old_sigaction32, sa_mask, sb_sigset, .brief = SB_IF_SET),
	SB_MEMBER(struct old_sigaction32, sa_flags, action_flags,
		  .brief = SB_BARE | SB_IF_SET | SB_LAST),
	SB_MEMBER(struct old_sigaction32, sa_restorer, sb_address, .select = select_old_restorer),
	{}
};

static const struct sb_type action = {
	SB_STRUCT2(struct sigaction, struct sigaction32, action_members),
};

static const struct sb_type old_action = { SB_STRUCT(struct old_sigaction32, old_action_members) };

const struct sb_type sb_sigaction_in = { SB_IN(action) };
const struct sb_type sb_sigaction_out = { SB_OUT(action) };
const struct sb_type sb_old_sigaction_in = { SB_IN(old_action) };
const struct sb_type sb_old_sigaction_out = { SB_OUT(old_action) };

static const struct sb_name stack_flag_names[] = {
	SB_NAME(SS_ONSTACK),
	SB_NAME(SS_DISABLE),
	SB_NAME(SS_AUTODISARM),
	{}
};

static const struct sb_type stack_flags = { SB_FLAGS(stack_flag_names, u32), .prefix = "SS_" };

static const struct sb_member stack_members[] = {
	SB_MEMBER2(stack_t, compat_stack_t, ss_sp, sb_address),
	SB_MEMBER2(stack_t, compat_stack_t, ss_flags, stack_flags),
	SB_MEMBER2(stack_t, compat_stack_t, ss_size, sb_ulong),
	{}
};

static const struct sb_type stack = { SB_STRUCT2(stack_t, compat_stack_t, stack_members) };

const struct sb_type sb_sigstack_in = { SB_IN(stack) };
const struct sb_type sb_sigstack_out = { SB_OUT(stack) };

static const struct sb_name mask_changes[] = {
	SB_NAME(SIG_BLOCK),
	SB_NAME(SIG_UNBLOCK),
	SB_NAME(SIG_SETMASK),
	{}
};

static const struct sb_name signalfd_flags[] = {
	SB_NAME(SFD_NONBLOCK),
	SB_NAME(SFD_CLOEXEC),
	{}
};

const struct sb_type sb_sigmask_how = { SB_ENUM(mask_changes, int), .prefix = "SIG_" };
const struct sb_type sb_signalfd_flags = { SB_FLAGS(signalfd_flags, u32), .prefix = "SFD_" };
