/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_BPF_H
#define SB_BPF_H

#include "decode/type.h"

extern const struct sb_type sb_bpf_cmd, sb_bpf_operand, sb_bpf_common, sb_bpf_common_size;

#endif
