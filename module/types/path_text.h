/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_PATH_TEXT_H
#define SB_PATH_TEXT_H

#include <linux/path.h>
#include <linux/types.h>

/* As d_path(), but it never sleeps in a probe. Call under RCU, or with a reference. */
char *sb_path_text(const struct path *path, char *buffer, size_t size);

#endif
