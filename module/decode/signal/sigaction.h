/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_SIGACTION_H
#define SB_SIGACTION_H

#include "decode/type.h"

extern const struct sb_type sb_sighandler, sb_sigaction_in, sb_sigaction_out;
extern const struct sb_type sb_old_sigaction_in, sb_old_sigaction_out;
extern const struct sb_type sb_sigstack_in, sb_sigstack_out;
extern const struct sb_type sb_sigmask_how, sb_signalfd_flags;

#endif
