// SPDX-License-Identifier: GPL-2.0
/* What a process may do: its own settings, sandboxes, keys and BPF. */
#include "bpf.h"
#include "decode/common/fd.h"
#include "decode/data.h"
#include "decode/row.h"
#include "decode/scalar.h"
#include "decode/string.h"
#include "keys.h"
#include "lsm.h"
#include "prctl.h"
#include "seccomp.h"

const struct sb_row sb_security_rows[] = {
	SB_ROW(prctl, SB_CREDS, sb_prctl_operand,
	       SB_ARG(option, sb_prctl_option), SB_ARG(arg2, sb_prctl_operand),
	       SB_ARG(arg3, sb_prctl_operand), SB_ARG(arg4, sb_prctl_operand),
	       SB_ARG(arg5, sb_prctl_operand)),
	SB_ROW(seccomp, 0, sb_seccomp_operand,
	       SB_ARG(op, sb_seccomp_op), SB_ARG(flags, sb_seccomp_operand),
	       SB_ARG(uargs, sb_seccomp_operand)),
	SB_ROW(bpf, SB_DESC, sb_bpf_operand,
	       SB_ARG(cmd, sb_bpf_cmd), SB_ARG(uattr, sb_bpf_operand), SB_ARG(size, sb_uint),
	       SB_ARG(uattr_common, sb_bpf_common), SB_ARG(size_common, sb_bpf_common_size)),
	SB_ROW(add_key, 0, sb_long,
	       SB_ARG(_type, sb_string), SB_ARG(_description, sb_string),
	       SB_ARG(_payload, sb_data_in), SB_ARG(plen, sb_ulong), SB_ARG(ringid, sb_key)),
	SB_ROW(request_key, 0, sb_long,
	       SB_ARG(_type, sb_string), SB_ARG(_description, sb_string),
	       SB_ARG(_callout_info, sb_string), SB_ARG(destringid, sb_key)),
	SB_ROW(keyctl, 0, sb_keyctl_operand,
	       SB_ARG(option, sb_keyctl_option), SB_ARG(arg2, sb_keyctl_operand),
	       SB_ARG(arg3, sb_keyctl_operand), SB_ARG(arg4, sb_keyctl_operand),
	       SB_ARG(arg5, sb_keyctl_operand)),
	SB_ROW(landlock_create_ruleset, SB_DESC, sb_landlock_result,
	       SB_ARG(attr, sb_landlock_ruleset), SB_ARG(size, sb_ulong),
	       SB_ARG(flags, sb_landlock_ruleset_flags)),
	SB_ROW(landlock_add_rule, SB_DESC, sb_long,
	       SB_ARG(ruleset_fd, sb_fd), SB_ARG(rule_type, sb_landlock_rule_type),
	       SB_ARG(rule_attr, sb_landlock_rule), SB_ARG(flags, sb_landlock_rule_flags)),
	SB_ROW(landlock_restrict_self, SB_DESC, sb_long,
	       SB_ARG(ruleset_fd, sb_fd), SB_ARG(flags, sb_landlock_restrict_flags)),
	SB_ROW(lsm_get_self_attr, 0, sb_long,
	       SB_ARG(attr, sb_lsm_attr), SB_ARG(ctx, sb_lsm_ctx_out), SB_ARG(size, sb_lsm_size),
	       SB_ARG(flags, sb_lsm_flags)),
	SB_ROW(lsm_set_self_attr, 0, sb_long,
	       SB_ARG(attr, sb_lsm_attr), SB_ARG(ctx, sb_lsm_ctx_in), SB_ARG(size, sb_uint),
	       SB_ARG(flags, sb_no_flags)),
	SB_ROW(lsm_list_modules, 0, sb_long,
	       SB_ARG(ids, sb_lsm_ids), SB_ARG(size, sb_lsm_size), SB_ARG(flags, sb_no_flags)),
	{}
};
