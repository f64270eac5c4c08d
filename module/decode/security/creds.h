/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_CREDS_H
#define SB_CREDS_H

#include "decode/type.h"

extern const struct sb_type sb_cap_header, sb_cap_data_in, sb_cap_data_out;
/* One capability, by its number. */
extern const struct sb_type sb_capability;
/* A user or group id that has 16 bits in a 32-bit call. */
extern const struct sb_type sb_old_uid;

#endif
