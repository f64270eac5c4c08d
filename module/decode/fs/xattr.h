/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_XATTR_H
#define SB_XATTR_H

#include "decode/type.h"

extern const struct sb_type sb_xattr_flags, sb_xattr_list, sb_xattr_args;
extern const struct sb_type sb_file_attr_in, sb_file_attr_out;

#endif
