/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_RESOURCE_H
#define SB_RESOURCE_H

#include "decode/type.h"

extern const struct sb_type sb_rusage, sb_resource, sb_rlimit64_in, sb_rlimit64_out;
extern const struct sb_type sb_rlimit32_in, sb_rlimit32_out, sb_rusage_who, sb_tms;

#endif
