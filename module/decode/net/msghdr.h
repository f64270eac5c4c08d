/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_MSGHDR_H
#define SB_MSGHDR_H

#include "decode/type.h"

/* The second argument of sendmsg(), recvmsg(), sendmmsg() and recvmmsg(). */
extern const struct sb_type sb_msghdr_sent, sb_msghdr_received;
extern const struct sb_type sb_mmsghdrs_sent, sb_mmsghdrs_received;

#endif
