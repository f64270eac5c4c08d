/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_CMSG_H
#define SB_CMSG_H

#include "decode/type.h"

/* How much of a buffer of control messages is shown. */
#define SB_CONTROL_MAX		SZ_2K

void sb_capture_control(struct sb_capture *cap, struct sb_bytes control);
void sb_print_control(struct sb_printer *p, struct sb_bytes control, u64 address);

#endif
