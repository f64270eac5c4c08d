/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_FILE_RANGE_H
#define SB_FILE_RANGE_H

#include "decode/type.h"

extern const struct sb_type sb_whence, sb_offset_inout, sb_offset64_inout, sb_offset64_out;
extern const struct sb_type sb_fallocate_mode, sb_file_advice, sb_sync_range_flags;
extern const struct sb_type sb_splice_io_flags, sb_cachestat_range, sb_cachestat;

#endif
