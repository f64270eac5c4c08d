/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_EXEC_H
#define SB_EXEC_H

#include "decode/type.h"

extern const struct sb_type sb_exec_path, sb_argv;

#endif
