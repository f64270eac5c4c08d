// SPDX-License-Identifier: GPL-2.0
/* POSIX message queues. */
#include <linux/fcntl.h>
#include <linux/mqueue.h>

#include "decode/signal/signal.h"
#include "ipc.h"

struct mq_attr32 {
	s32 mq_flags, mq_maxmsg, mq_msgsize, mq_curmsgs, reserved[4];
};

static const struct sb_name flag_names[] = {
	SB_NAME(O_NONBLOCK),
	{}
};

static const struct sb_type flags = { SB_FLAGS(flag_names, u64), .prefix = "O_" };

static const struct sb_member attr_members[] = {
	SB_MEMBER2(struct mq_attr, struct mq_attr32, mq_flags, flags),
	SB_MEMBER2(struct mq_attr, struct mq_attr32, mq_maxmsg, sb_long),
	SB_MEMBER2(struct mq_attr, struct mq_attr32, mq_msgsize, sb_long),
	SB_MEMBER2(struct mq_attr, struct mq_attr32, mq_curmsgs, sb_long),
	{}
};

static const struct sb_type attr = { SB_STRUCT2(struct mq_attr, struct mq_attr32, attr_members) };

const struct sb_type sb_mq_attr_in = { SB_IN(attr) };
const struct sb_type sb_mq_attr_out = { SB_OUT(attr) };

static const struct sb_choice creating[] = {
	SB_WHEN(O_CREAT, sb_mq_attr_in),
	{}
};

const struct sb_type sb_mq_open_attr = { SB_CHOOSE_MASKED(1, O_CREAT, creating) };

static const struct sb_name notify_names[] = {
	SB_NAME(SIGEV_SIGNAL),
	SB_NAME(SIGEV_NONE),
	SB_NAME(SIGEV_THREAD),
	SB_NAME(SIGEV_THREAD_ID),
	{}
};

/* For SIGEV_THREAD, libc passes a netlink socket in the signal's place. */
static const struct sb_type *select_signo(struct sb_view *view, struct sb_bytes event)
{
	int notify = view->is_32bit ? sb_load_member(event, struct compat_sigevent, sigev_notify) :
				      sb_load_member(event, struct sigevent, sigev_notify);

	return notify == SIGEV_THREAD ? &sb_fd : &sb_signal;
}

static const struct sb_type notify = { SB_ENUM(notify_names, int), .prefix = "SIGEV_" };

static const struct sb_member event_members[] = {
	SB_MEMBER2(struct sigevent, struct compat_sigevent, sigev_value, sb_hex),
	SB_MEMBER2(struct sigevent, struct compat_sigevent, sigev_signo, sb_signal,
		   .select = select_signo),
	SB_MEMBER2(struct sigevent, struct compat_sigevent, sigev_notify, notify),
	{}
};

static const struct sb_type event = {
	SB_STRUCT2(struct sigevent, struct compat_sigevent, event_members),
};

const struct sb_type sb_mq_notification = { SB_IN(event) };
