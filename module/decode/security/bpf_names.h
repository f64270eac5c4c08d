/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_BPF_NAMES_H
#define SB_BPF_NAMES_H

#include "decode/type.h"

extern const struct sb_type sb_bpf_map_type, sb_bpf_prog_type, sb_bpf_attach_type;
extern const struct sb_type sb_bpf_map_flags, sb_bpf_elem_flags, sb_bpf_prog_flags;
extern const struct sb_type sb_bpf_attach_flags;

#endif
