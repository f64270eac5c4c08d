/* SPDX-License-Identifier: GPL-2.0 */
/* Signals, their sets, their handlers and what they carry. */
#ifndef SB_SIGNAL_H
#define SB_SIGNAL_H

#include "decode/common/common.h"

extern const struct sb_row sb_signal_rows[];

/* sigaction.c */
extern const struct sb_type sb_sighandler, sb_sigaction_in, sb_sigaction_out;
extern const struct sb_type sb_old_sigaction_in, sb_old_sigaction_out;
extern const struct sb_type sb_sigstack_in, sb_sigstack_out;
extern const struct sb_type sb_sigmask_how, sb_signalfd_flags;

/* signal.c */
extern const struct sb_type sb_signal, sb_errno;
extern const struct sb_type sb_sigset, sb_sigset_in, sb_sigset_out;
/* The first 32 signals, in memory or in a register. */
extern const struct sb_type sb_old_sigset;
extern const struct sb_type sb_siginfo, sb_siginfo_in, sb_siginfo_out;
/* Only the members that waitid() fills. */
extern const struct sb_type sb_wait_siginfo;
/* As the kernel holds it, and without si_signo. */
extern const struct sb_type sb_delivered_siginfo;
/* All that one read of a signalfd gives. */
extern const struct sb_type sb_signalfd_events;
extern const struct sb_type sb_pidfd_signal_flags;

void sb_capture_delivered(struct sb_capture *cap, const kernel_siginfo_t *info);

#endif
