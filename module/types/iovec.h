/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_IOVEC_H
#define SB_IOVEC_H

#include "type.h"

/* Where the bytes are and how many, without the bytes. */
extern const struct sb_type sb_iovec;

#endif
