/* SPDX-License-Identifier: GPL-2.0 */
/* Mappings and memory policy. */
#ifndef SB_MM_H
#define SB_MM_H

#include "decode/common/common.h"

extern const struct sb_row sb_mm_rows[];

/* mman.c */
extern const struct sb_type sb_prot, sb_map_flags, sb_map_fd, sb_old_mmap_args;
extern const struct sb_type sb_mremap_flags, sb_mremap_address, sb_msync_flags, sb_advice;
extern const struct sb_type sb_mlock_flags, sb_mlockall_flags, sb_mincore_pages;
extern const struct sb_type sb_pkey_rights, sb_shadow_stack_flags;
extern const struct sb_type sb_mempolicy, sb_mempolicy_out, sb_mempolicy_query, sb_move_flags;
/* Node masks, whose maxnode is the second argument or the next. */
extern const struct sb_type sb_nodes_from_second, sb_nodes_in, sb_nodes_out;

#endif
