// SPDX-License-Identifier: GPL-2.0
/* The kernel's keyrings. A payload is a secret, and shows only as string_size allows. */
#include <linux/keyctl.h>

#include "decode/signal/signal.h"
#include "security.h"

static const struct sb_name special_keys[] = {
	SB_NAME(KEY_SPEC_THREAD_KEYRING),
	SB_NAME(KEY_SPEC_PROCESS_KEYRING),
	SB_NAME(KEY_SPEC_SESSION_KEYRING),
	SB_NAME(KEY_SPEC_USER_KEYRING),
	SB_NAME(KEY_SPEC_USER_SESSION_KEYRING),
	SB_NAME(KEY_SPEC_GROUP_KEYRING),
	SB_NAME(KEY_SPEC_REQKEY_AUTH_KEY),
	SB_NAME(KEY_SPEC_REQUESTOR_KEYRING),
	{}
};

const struct sb_type sb_key = { SB_ENUM(special_keys, s32), .prefix = "KEY_SPEC_" };

static const struct sb_name default_names[] = {
	SB_NAME(KEY_REQKEY_DEFL_NO_CHANGE),
	SB_NAME(KEY_REQKEY_DEFL_DEFAULT),
	SB_NAME(KEY_REQKEY_DEFL_THREAD_KEYRING),
	SB_NAME(KEY_REQKEY_DEFL_PROCESS_KEYRING),
	SB_NAME(KEY_REQKEY_DEFL_SESSION_KEYRING),
	SB_NAME(KEY_REQKEY_DEFL_USER_KEYRING),
	SB_NAME(KEY_REQKEY_DEFL_USER_SESSION_KEYRING),
	SB_NAME(KEY_REQKEY_DEFL_GROUP_KEYRING),
	SB_NAME(KEY_REQKEY_DEFL_REQUESTOR_KEYRING),
	{}
};

/* The headers have these only with CONFIG_KEYS. */
static const struct sb_name permission_names[] = {
	SB_NAME_AS(KEY_OTH_VIEW, BIT(0)),
	SB_NAME_AS(KEY_OTH_READ, BIT(1)),
	SB_NAME_AS(KEY_OTH_WRITE, BIT(2)),
	SB_NAME_AS(KEY_OTH_SEARCH, BIT(3)),
	SB_NAME_AS(KEY_OTH_LINK, BIT(4)),
	SB_NAME_AS(KEY_OTH_SETATTR, BIT(5)),
	SB_NAME_AS(KEY_GRP_VIEW, BIT(8)),
	SB_NAME_AS(KEY_GRP_READ, BIT(9)),
	SB_NAME_AS(KEY_GRP_WRITE, BIT(10)),
	SB_NAME_AS(KEY_GRP_SEARCH, BIT(11)),
	SB_NAME_AS(KEY_GRP_LINK, BIT(12)),
	SB_NAME_AS(KEY_GRP_SETATTR, BIT(13)),
	SB_NAME_AS(KEY_USR_VIEW, BIT(16)),
	SB_NAME_AS(KEY_USR_READ, BIT(17)),
	SB_NAME_AS(KEY_USR_WRITE, BIT(18)),
	SB_NAME_AS(KEY_USR_SEARCH, BIT(19)),
	SB_NAME_AS(KEY_USR_LINK, BIT(20)),
	SB_NAME_AS(KEY_USR_SETATTR, BIT(21)),
	SB_NAME_AS(KEY_POS_VIEW, BIT(24)),
	SB_NAME_AS(KEY_POS_READ, BIT(25)),
	SB_NAME_AS(KEY_POS_WRITE, BIT(26)),
	SB_NAME_AS(KEY_POS_SEARCH, BIT(27)),
	SB_NAME_AS(KEY_POS_LINK, BIT(28)),
	SB_NAME_AS(KEY_POS_SETATTR, BIT(29)),
	{}
};

static const struct sb_name move_flag_names[] = {
	SB_NAME(KEYCTL_MOVE_EXCL),
	{}
};

static const struct sb_type default_ring = {
	SB_ENUM(default_names, int), .prefix = "KEY_REQKEY_DEFL_",
};

static const struct sb_type permissions = { SB_FLAGS(permission_names, u32), .prefix = "KEY_" };
static const struct sb_type move_flags = { SB_FLAGS(move_flag_names, u32), .prefix = "KEYCTL_" };
static const struct sb_type iovecs = { SB_IN(sb_iovec), SB_ELEMENTS(3) };

/* If the buffer is too small, the result is the size that it would need. */
static bool answer_fits(const struct sb_call *call)
{
	return sb_succeeded(call) && call->ret && call->ret <= (u32)call->args[3];
}

static void capture_payload(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	if (answer_fits(cap->view.call))
		sb_capture_data(cap, address, cap->view.call->ret);
}

static void capture_text(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	if (answer_fits(cap->view.call))
		sb_capture_string(cap, address, min_t(u64, cap->view.call->ret, PATH_MAX));
}

static const struct sb_type text_out = {
	.capture_out = capture_text, .print = sb_print_filled_string, SB_WORD,
};

static const struct sb_type payload_out = {
	.capture_out = capture_payload, .print = sb_print_data, SB_WORD,
};

static const struct sb_member dh_members[] = {
	SB_MEMBER(struct keyctl_dh_params, priv, sb_key),
	SB_MEMBER(struct keyctl_dh_params, prime, sb_key),
	SB_MEMBER(struct keyctl_dh_params, base, sb_key),
	{}
};

static const struct sb_member pkey_members[] = {
	SB_MEMBER(struct keyctl_pkey_params, key_id, sb_key),
	SB_MEMBER(struct keyctl_pkey_params, in_len, sb_uint),
	SB_MEMBER(struct keyctl_pkey_params, out_len, sb_uint),
	{}
};

static const struct sb_type dh = { SB_STRUCT(struct keyctl_dh_params, dh_members) };
static const struct sb_type pkey = { SB_STRUCT(struct keyctl_pkey_params, pkey_members) };
static const struct sb_type dh_in = { SB_IN(dh) };
static const struct sb_type pkey_in = { SB_IN(pkey) };

static const struct sb_operation options[] = {
	{ SB_NAME(KEYCTL_GET_KEYRING_ID), { &sb_key, &sb_int } },
	{ SB_NAME(KEYCTL_JOIN_SESSION_KEYRING), { &sb_string } },
	{ SB_NAME(KEYCTL_UPDATE), { &sb_key, &sb_data_in, &sb_ulong } },
	{ SB_NAME(KEYCTL_REVOKE), { &sb_key } },
	{ SB_NAME(KEYCTL_CHOWN), { &sb_key, &sb_uid, &sb_uid } },
	{ SB_NAME(KEYCTL_SETPERM), { &sb_key, &permissions } },
	{ SB_NAME(KEYCTL_DESCRIBE), { &sb_key, &text_out, &sb_uint } },
	{ SB_NAME(KEYCTL_CLEAR), { &sb_key } },
	{ SB_NAME(KEYCTL_LINK), { &sb_key, &sb_key } },
	{ SB_NAME(KEYCTL_UNLINK), { &sb_key, &sb_key } },
	{ SB_NAME(KEYCTL_SEARCH), { &sb_key, &sb_string, &sb_string, &sb_key } },
	{ SB_NAME(KEYCTL_READ), { &sb_key, &payload_out, &sb_ulong } },
	{ SB_NAME(KEYCTL_INSTANTIATE), { &sb_key, &sb_data_in, &sb_ulong, &sb_key } },
	{ SB_NAME(KEYCTL_NEGATE), { &sb_key, &sb_uint, &sb_key } },
	{ SB_NAME(KEYCTL_SET_REQKEY_KEYRING), { &default_ring }, .result = &default_ring },
	{ SB_NAME(KEYCTL_SET_TIMEOUT), { &sb_key, &sb_uint } },
	{ SB_NAME(KEYCTL_ASSUME_AUTHORITY), { &sb_key } },
	{ SB_NAME(KEYCTL_GET_SECURITY), { &sb_key, &text_out, &sb_ulong } },
	{ SB_NAME(KEYCTL_SESSION_TO_PARENT) },
	{ SB_NAME(KEYCTL_REJECT), { &sb_key, &sb_uint, &sb_errno, &sb_key } },
	{ SB_NAME(KEYCTL_INSTANTIATE_IOV), { &sb_key, &iovecs, &sb_uint, &sb_key } },
	{ SB_NAME(KEYCTL_INVALIDATE), { &sb_key } },
	{ SB_NAME(KEYCTL_GET_PERSISTENT), { &sb_uid, &sb_key } },
	{ SB_NAME(KEYCTL_DH_COMPUTE), { &dh_in, &payload_out, &sb_ulong, &sb_address } },
	{ SB_NAME(KEYCTL_PKEY_QUERY), { &sb_key, &sb_reserved, &sb_string, &sb_address } },
	{ SB_NAME(KEYCTL_PKEY_ENCRYPT), { &pkey_in, &sb_string, &sb_address, &sb_address } },
	{ SB_NAME(KEYCTL_PKEY_DECRYPT), { &pkey_in, &sb_string, &sb_address, &sb_address } },
	{ SB_NAME(KEYCTL_PKEY_SIGN), { &pkey_in, &sb_string, &sb_address, &sb_address } },
	{ SB_NAME(KEYCTL_PKEY_VERIFY), { &pkey_in, &sb_string, &sb_address, &sb_address } },
	{ SB_NAME(KEYCTL_RESTRICT_KEYRING), { &sb_key, &sb_string, &sb_string } },
	{ SB_NAME(KEYCTL_MOVE), { &sb_key, &sb_key, &sb_key, &move_flags } },
	{ SB_NAME(KEYCTL_CAPABILITIES), { &sb_address, &sb_ulong } },
	{ SB_NAME(KEYCTL_WATCH_KEY), { &sb_key, &sb_fd, &sb_int } },
	{}
};

SB_DEFINE_OPERATIONS(sb_keyctl_option, sb_keyctl_operand, options, "KEYCTL_");
