/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_WAIT_H
#define SB_WAIT_H

#include "decode/type.h"

extern const struct sb_type sb_wait_status, sb_wait_options, sb_wait_rusage;
extern const struct sb_type sb_waitid_which, sb_waitid_id, sb_waitid_info, sb_waitid_options;
extern const struct sb_type sb_waitid_rusage;

#endif
