/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_UTIME_H
#define SB_UTIME_H

#include "decode/type.h"

extern const struct sb_type sb_utimbuf, sb_utimes, sb_utimens, sb_utimens64;

#endif
