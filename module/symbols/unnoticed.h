/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_UNNOTICED_H
#define SB_UNNOTICED_H

#include <linux/path.h>

struct file *sb_open_in_place(const struct path *path);
struct file *sb_open_unnoticed(struct path *path);

#endif
