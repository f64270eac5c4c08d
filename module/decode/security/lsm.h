/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_LSM_H
#define SB_LSM_H

#include "decode/type.h"

extern const struct sb_type sb_landlock_ruleset, sb_landlock_ruleset_flags, sb_landlock_result;
extern const struct sb_type sb_landlock_rule_type, sb_landlock_rule, sb_landlock_rule_flags;
extern const struct sb_type sb_landlock_restrict_flags;
extern const struct sb_type sb_lsm_attr, sb_lsm_ctx_in, sb_lsm_ctx_out, sb_lsm_size;
extern const struct sb_type sb_lsm_flags, sb_lsm_ids;

#endif
