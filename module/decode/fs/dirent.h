/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_DIRENT_H
#define SB_DIRENT_H

#include "decode/type.h"

extern const struct sb_type sb_dirents, sb_dirents64, sb_old_dirent;

#endif
