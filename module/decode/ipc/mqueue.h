/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_MQUEUE_H
#define SB_MQUEUE_H

#include "decode/type.h"

extern const struct sb_type sb_mq_attr_in, sb_mq_attr_out, sb_mq_notification;
/* It shows only if the flags in the second argument create a queue. */
extern const struct sb_type sb_mq_open_attr;

#endif
