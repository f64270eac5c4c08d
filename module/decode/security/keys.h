/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_KEYS_H
#define SB_KEYS_H

#include "decode/type.h"

extern const struct sb_type sb_key, sb_keyctl_option, sb_keyctl_operand;

#endif
