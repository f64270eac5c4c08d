// SPDX-License-Identifier: GPL-2.0
/* The files that carry messages. The calls that read them are below some of these subjects. */
#include "decode/netlink/netlink.h"
#include "decode/poll/poll.h"
#include "decode/signal/signal.h"

const struct sb_carrier sb_carriers[] = {
	{ .print = sb_print_netlink },
	{ SB_TEXT("[eventfd]"), &sb_counter_events },
	{ SB_TEXT("[timerfd]"), &sb_counter_events },
	{ SB_TEXT("[signalfd]"), &sb_signalfd_events },
	{ SB_TEXT("inotify"), &sb_inotify_events },
	{ SB_TEXT("[fanotify]"), &sb_fanotify_events },
	{}
};
