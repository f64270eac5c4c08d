/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_STATMOUNT_H
#define SB_STATMOUNT_H

#include "decode/type.h"

extern const struct sb_type sb_statmount_request, sb_statmount, sb_statmount_flags;
extern const struct sb_type sb_listmount_request, sb_listmount_ids, sb_listmount_flags;

#endif
