/* SPDX-License-Identifier: GPL-2.0 */
/* The caller's open files, in ways that do not sleep. */
#ifndef SB_OPEN_FILE_H
#define SB_OPEN_FILE_H

#include <linux/file.h>

#include "capture.h"

/* Release it with fput() at once: held across the call, it would change what close() does. */
struct file *sb_get_file(const struct sb_capture *cap, int fd);
unsigned int sb_fd_table_size(const struct sb_capture *cap);

#endif
