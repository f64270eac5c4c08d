/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_PRCTL_H
#define SB_PRCTL_H

#include "decode/type.h"

extern const struct sb_type sb_prctl_option, sb_prctl_operand;

#endif
