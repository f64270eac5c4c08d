/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_IOCTL_H
#define SB_IOCTL_H

#include "decode/type.h"

extern const struct sb_type sb_ioctl_cmd, sb_ioctl_arg;

/* Every known command has an index below sb_nr_ioctls, which is what an unknown one gets. */
extern const unsigned int sb_nr_ioctls;

void sb_ioctl_init(void);
unsigned int sb_ioctl_index(struct sb_view *view);
const char *sb_ioctl_name(unsigned int index);

#endif
