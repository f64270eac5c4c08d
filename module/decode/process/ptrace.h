/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_PTRACE_H
#define SB_PTRACE_H

#include "decode/type.h"

extern const struct sb_type sb_ptrace_request, sb_ptrace_pid, sb_ptrace_addr, sb_ptrace_data;
extern const struct sb_type sb_kcmp_type, sb_kcmp_index;

#endif
