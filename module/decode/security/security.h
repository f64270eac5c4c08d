/* SPDX-License-Identifier: GPL-2.0 */
/* Credentials, keys, seccomp, security modules, BPF and prctl(). */
#ifndef SB_SECURITY_H
#define SB_SECURITY_H

#include "decode/common/common.h"

extern const struct sb_row sb_creds_rows[], sb_security_rows[];

/* bpf.c */
extern const struct sb_type sb_bpf_cmd, sb_bpf_operand, sb_bpf_common, sb_bpf_common_size;

/* bpf_names.c */
extern const struct sb_type sb_bpf_map_type, sb_bpf_prog_type, sb_bpf_attach_type;
extern const struct sb_type sb_bpf_map_flags, sb_bpf_elem_flags, sb_bpf_prog_flags;
extern const struct sb_type sb_bpf_attach_flags;

/* creds.c */
extern const struct sb_type sb_cap_header, sb_cap_data_in, sb_cap_data_out;
/* One capability, by its number. */
extern const struct sb_type sb_capability;
/* A user or group id that has 16 bits in a 32-bit call. */
extern const struct sb_type sb_old_uid;

/* keys.c */
extern const struct sb_type sb_key, sb_keyctl_option, sb_keyctl_operand;

/* lsm.c */
extern const struct sb_type sb_landlock_ruleset, sb_landlock_ruleset_flags, sb_landlock_result;
extern const struct sb_type sb_landlock_rule_type, sb_landlock_rule, sb_landlock_rule_flags;
extern const struct sb_type sb_landlock_restrict_flags;
extern const struct sb_type sb_lsm_attr, sb_lsm_ctx_in, sb_lsm_ctx_out, sb_lsm_size;
extern const struct sb_type sb_lsm_flags, sb_lsm_ids;

/* prctl.c */
extern const struct sb_type sb_prctl_option, sb_prctl_operand;

/* seccomp.c */
extern const struct sb_type sb_seccomp_op, sb_seccomp_operand;
/* For prctl(): the mode in its second argument, and the filter that may follow. */
extern const struct sb_type sb_seccomp_mode, sb_seccomp_mode_filter;

#endif
