// SPDX-License-Identifier: GPL-2.0
/* Landlock, and the attributes of security modules. */
#include "base/compat.h"
#include "security.h"

static const struct sb_name fs_access_names[] = {
	SB_NAME(LANDLOCK_ACCESS_FS_EXECUTE),
	SB_NAME(LANDLOCK_ACCESS_FS_WRITE_FILE),
	SB_NAME(LANDLOCK_ACCESS_FS_READ_FILE),
	SB_NAME(LANDLOCK_ACCESS_FS_READ_DIR),
	SB_NAME(LANDLOCK_ACCESS_FS_REMOVE_DIR),
	SB_NAME(LANDLOCK_ACCESS_FS_REMOVE_FILE),
	SB_NAME(LANDLOCK_ACCESS_FS_MAKE_CHAR),
	SB_NAME(LANDLOCK_ACCESS_FS_MAKE_DIR),
	SB_NAME(LANDLOCK_ACCESS_FS_MAKE_REG),
	SB_NAME(LANDLOCK_ACCESS_FS_MAKE_SOCK),
	SB_NAME(LANDLOCK_ACCESS_FS_MAKE_FIFO),
	SB_NAME(LANDLOCK_ACCESS_FS_MAKE_BLOCK),
	SB_NAME(LANDLOCK_ACCESS_FS_MAKE_SYM),
	SB_NAME(LANDLOCK_ACCESS_FS_REFER),
	SB_NAME_AS(LANDLOCK_ACCESS_FS_TRUNCATE, BIT(14)),
	SB_NAME_AS(LANDLOCK_ACCESS_FS_IOCTL_DEV, BIT(15)),
	SB_NAME_AS(LANDLOCK_ACCESS_FS_RESOLVE_UNIX, BIT(16)),
	{}
};

static const struct sb_name net_access_names[] = {
	SB_NAME_AS(LANDLOCK_ACCESS_NET_BIND_TCP, BIT(0)),
	SB_NAME_AS(LANDLOCK_ACCESS_NET_CONNECT_TCP, BIT(1)),
	SB_NAME_AS(LANDLOCK_ACCESS_NET_BIND_UDP, BIT(2)),
	SB_NAME_AS(LANDLOCK_ACCESS_NET_CONNECT_SEND_UDP, BIT(3)),
	{}
};

static const struct sb_name scope_names[] = {
	SB_NAME_AS(LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET, BIT(0)),
	SB_NAME_AS(LANDLOCK_SCOPE_SIGNAL, BIT(1)),
	{}
};

static const struct sb_name ruleset_flags[] = {
	SB_NAME(LANDLOCK_CREATE_RULESET_VERSION),
	SB_NAME_AS(LANDLOCK_CREATE_RULESET_ERRATA, BIT(1)),
	{}
};

static const struct sb_name rule_flags[] = {
	SB_NAME_AS(LANDLOCK_ADD_RULE_QUIET, BIT(0)),
	{}
};

static const struct sb_name restrict_flags[] = {
	SB_NAME_AS(LANDLOCK_RESTRICT_SELF_LOG_SAME_EXEC_OFF, BIT(0)),
	SB_NAME_AS(LANDLOCK_RESTRICT_SELF_LOG_NEW_EXEC_ON, BIT(1)),
	SB_NAME_AS(LANDLOCK_RESTRICT_SELF_LOG_SUBDOMAINS_OFF, BIT(2)),
	SB_NAME_AS(LANDLOCK_RESTRICT_SELF_TSYNC, BIT(3)),
	SB_NAME_AS(LANDLOCK_RESTRICT_SELF_NO_NEW_PRIVS, BIT(4)),
	{}
};

#define RULE_NET_PORT	2

static const struct sb_name rule_types[] = {
	SB_NAME(LANDLOCK_RULE_PATH_BENEATH),
	SB_NAME_AS(LANDLOCK_RULE_NET_PORT, RULE_NET_PORT),
	{}
};

#define LANDLOCK_FLAGS(table, ctype)	SB_FLAGS(table, ctype), .prefix = "LANDLOCK_"

static const struct sb_type fs_access = { LANDLOCK_FLAGS(fs_access_names, u64) };
static const struct sb_type net_access = { LANDLOCK_FLAGS(net_access_names, u64) };
static const struct sb_type scopes = { LANDLOCK_FLAGS(scope_names, u64) };

static const struct sb_member ruleset_members[] = {
	SB_MEMBER(struct landlock_ruleset_attr, handled_access_fs, fs_access),
	SB_MEMBER_AT(8, u64, handled_access_net, net_access, .optional = true),
	SB_MEMBER_AT(16, u64, scoped, scopes, .optional = true),
	SB_MEMBER_AT(24, u64, quiet_access_fs, fs_access, .optional = true),
	SB_MEMBER_AT(32, u64, quiet_access_net, net_access, .optional = true),
	SB_MEMBER_AT(40, u64, quiet_scoped, scopes, .optional = true),
	{}
};

static const struct sb_member path_rule_members[] = {
	SB_MEMBER(struct landlock_path_beneath_attr, allowed_access, fs_access),
	SB_MEMBER(struct landlock_path_beneath_attr, parent_fd, sb_fd),
	{}
};

static const struct sb_member port_rule_members[] = {
	SB_MEMBER_AT(0, u64, allowed_access, net_access),
	SB_MEMBER_AT(8, u64, port, sb_u64),
	{}
};

static const struct sb_type ruleset = { SB_STRUCT(u64[6], ruleset_members) };
static const struct sb_type port_rule = { SB_STRUCT(u64[2], port_rule_members) };
static const struct sb_type path_rule = {
	SB_STRUCT(struct landlock_path_beneath_attr, path_rule_members),
};

static const struct sb_choice rules[] = {
	SB_WHEN(LANDLOCK_RULE_PATH_BENEATH, SB_TYPE(SB_IN(path_rule))),
	SB_WHEN(RULE_NET_PORT, SB_TYPE(SB_IN(port_rule))),
	{}
};

/* Each flag asks a question, in place of making a ruleset. */
static const struct sb_choice results[] = {
	SB_WHEN(0, sb_fd),
	{}
};

const struct sb_type sb_landlock_ruleset = { SB_IN(ruleset), SB_BYTES(1) };
const struct sb_type sb_landlock_ruleset_flags = { LANDLOCK_FLAGS(ruleset_flags, u32) };
const struct sb_type sb_landlock_result = { SB_CHOOSE(2, results), .otherwise = &sb_long };
const struct sb_type sb_landlock_rule_type = { SB_ENUM(rule_types, u32), .prefix = "LANDLOCK_" };
const struct sb_type sb_landlock_rule = { SB_CHOOSE(1, rules), .otherwise = &sb_address };
const struct sb_type sb_landlock_rule_flags = { LANDLOCK_FLAGS(rule_flags, u32) };
const struct sb_type sb_landlock_restrict_flags = { LANDLOCK_FLAGS(restrict_flags, u32) };

static const struct sb_name module_names[] = {
	SB_NAME_AS(LSM_ID_UNDEF, 0),
	SB_NAME_AS(LSM_ID_CAPABILITY, 100),
	SB_NAME_AS(LSM_ID_SELINUX, 101),
	SB_NAME_AS(LSM_ID_SMACK, 102),
	SB_NAME_AS(LSM_ID_TOMOYO, 103),
	SB_NAME_AS(LSM_ID_APPARMOR, 104),
	SB_NAME_AS(LSM_ID_YAMA, 105),
	SB_NAME_AS(LSM_ID_LOADPIN, 106),
	SB_NAME_AS(LSM_ID_SAFESETID, 107),
	SB_NAME_AS(LSM_ID_LOCKDOWN, 108),
	SB_NAME_AS(LSM_ID_BPF, 109),
	SB_NAME_AS(LSM_ID_LANDLOCK, 110),
	SB_NAME_AS(LSM_ID_IMA, 111),
	SB_NAME_AS(LSM_ID_EVM, 112),
	SB_NAME_AS(LSM_ID_IPE, 113),
	{}
};

static const struct sb_name attr_names[] = {
	SB_NAME_AS(LSM_ATTR_UNDEF, 0),
	SB_NAME_AS(LSM_ATTR_CURRENT, 100),
	SB_NAME_AS(LSM_ATTR_EXEC, 101),
	SB_NAME_AS(LSM_ATTR_FSCREATE, 102),
	SB_NAME_AS(LSM_ATTR_KEYCREATE, 103),
	SB_NAME_AS(LSM_ATTR_PREV, 104),
	SB_NAME_AS(LSM_ATTR_SOCKCREATE, 105),
	{}
};

static const struct sb_name get_flags[] = {
	SB_NAME_AS(LSM_FLAG_SINGLE, BIT(0)),
	{}
};

static const struct sb_type module_id = { SB_ENUM(module_names, u64), .prefix = "LSM_" };

/* struct lsm_ctx, with as much of the context as is shown. */
struct context {
	u64 id;
	u64 flags;
	u64 len;
	u64 ctx_len;
	char ctx[256];
};

static const struct sb_member context_members[] = {
	SB_MEMBER(struct context, id, module_id),
	SB_MEMBER(struct context, flags, sb_hex64),
	SB_MEMBER(struct context, len, sb_u64),
	SB_MEMBER(struct context, ctx_len, sb_u64),
	SB_MEMBER(struct context, ctx, sb_chars),
	{}
};

static const struct sb_type context = { SB_STRUCT(struct context, context_members) };

/* The result counts the contexts that were written. Only the first is shown. */
static void capture_context(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	const struct sb_call *call = cap->view.call;
	struct sb_fact *fact;
	u64 len, shown;

	if (!address || (cap->returning && call->ret <= 0) ||
	    !sb_peek(cap, &len, address + offsetof(struct context, ctx_len), sizeof(len)))
		return;
	shown = min_t(u64, len, sizeof_field(struct context, ctx));
	fact = sb_capture_memory(cap, address, offsetof(struct context, ctx) + shown);
	if (fact)
		fact->cut = len > shown || (cap->returning && call->ret > 1);
}

static void print_context(struct sb_printer *p, const struct sb_type *type, u64 address)
{
	u8 slot = p->view.slot | (type->capture_out ? SB_OUTPUT : 0);
	const struct sb_fact *fact = sb_fact_in(&p->view, slot, SB_FACT_MEMORY, address);

	if (fact)
		sb_print_mem(p, &context, sb_bytes_of(fact));
	else
		sb_put_address(&p->out, address);
}

/* E2BIG comes with the size that is needed. */
static bool size_answered(struct sb_view *view)
{
	return sb_succeeded(view->call) || view->call->ret == -E2BIG;
}

const struct sb_type sb_lsm_attr = { SB_ENUM(attr_names, u32), .prefix = "LSM_" };
const struct sb_type sb_lsm_flags = { SB_FLAGS(get_flags, u32), .prefix = "LSM_" };
const struct sb_type sb_lsm_ids = { SB_OUT(module_id), SB_ELEMENTS(SB_RESULT) };
const struct sb_type sb_lsm_size = { SB_INOUT(sb_uint), .filled = size_answered };
const struct sb_type sb_lsm_ctx_in = {
	.capture = capture_context, .print = print_context, SB_WORD,
};

const struct sb_type sb_lsm_ctx_out = {
	.capture_out = capture_context, .print = print_context, SB_WORD,
};
