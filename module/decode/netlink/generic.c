// SPDX-License-Identifier: GPL-2.0
/* Generic netlink's controller, and families of which we know only where the attributes begin. */
#include <linux/xfrm.h>
#include <uapi/linux/genetlink.h>
#include <uapi/linux/netfilter/nfnetlink.h>

#include "netlink.h"

static const struct sb_name command_names[] = {
	SB_NAME(CTRL_CMD_UNSPEC),
	SB_NAME(CTRL_CMD_NEWFAMILY),
	SB_NAME(CTRL_CMD_DELFAMILY),
	SB_NAME(CTRL_CMD_GETFAMILY),
	SB_NAME(CTRL_CMD_NEWOPS),
	SB_NAME(CTRL_CMD_DELOPS),
	SB_NAME(CTRL_CMD_GETOPS),
	SB_NAME(CTRL_CMD_NEWMCAST_GRP),
	SB_NAME(CTRL_CMD_DELMCAST_GRP),
	SB_NAME(CTRL_CMD_GETMCAST_GRP),
	SB_NAME(CTRL_CMD_GETPOLICY),
	{}
};

static const struct sb_type command = { SB_ENUM(command_names, u8) };

static const struct sb_name op_flags_names[] = {
	SB_NAME(GENL_ADMIN_PERM),
	SB_NAME(GENL_CMD_CAP_DO),
	SB_NAME(GENL_CMD_CAP_DUMP),
	SB_NAME(GENL_CMD_CAP_HASPOL),
	SB_NAME(GENL_UNS_ADMIN_PERM),
	{}
};

static const struct sb_type op_flags = { SB_FLAGS(op_flags_names, u32) };

static const struct sb_name attr_type_names[] = {
	SB_NAME(NL_ATTR_TYPE_INVALID),
	SB_NAME(NL_ATTR_TYPE_FLAG),
	SB_NAME(NL_ATTR_TYPE_U8),
	SB_NAME(NL_ATTR_TYPE_U16),
	SB_NAME(NL_ATTR_TYPE_U32),
	SB_NAME(NL_ATTR_TYPE_U64),
	SB_NAME(NL_ATTR_TYPE_S8),
	SB_NAME(NL_ATTR_TYPE_S16),
	SB_NAME(NL_ATTR_TYPE_S32),
	SB_NAME(NL_ATTR_TYPE_S64),
	SB_NAME(NL_ATTR_TYPE_BINARY),
	SB_NAME(NL_ATTR_TYPE_STRING),
	SB_NAME(NL_ATTR_TYPE_NUL_STRING),
	SB_NAME(NL_ATTR_TYPE_NESTED),
	SB_NAME(NL_ATTR_TYPE_NESTED_ARRAY),
	SB_NAME(NL_ATTR_TYPE_BITFIELD32),
	SB_NAME_AS(NL_ATTR_TYPE_SINT, 16),
	SB_NAME_AS(NL_ATTR_TYPE_UINT, 17),
	{}
};

static const struct sb_type attr_type = { SB_ENUM(attr_type_names, u32) };

static const struct sb_nl_attr policy_attrs[] = {
	SB_NL_ATTR(NL_POLICY_TYPE_ATTR_TYPE, attr_type),
	SB_NL_ATTR(NL_POLICY_TYPE_ATTR_MIN_VALUE_S, sb_s64),
	SB_NL_ATTR(NL_POLICY_TYPE_ATTR_MAX_VALUE_S, sb_s64),
	SB_NL_NUMBER(NL_POLICY_TYPE_ATTR_MIN_VALUE_U),
	SB_NL_NUMBER(NL_POLICY_TYPE_ATTR_MAX_VALUE_U),
	SB_NL_NUMBER(NL_POLICY_TYPE_ATTR_MIN_LENGTH),
	SB_NL_NUMBER(NL_POLICY_TYPE_ATTR_MAX_LENGTH),
	SB_NL_NUMBER(NL_POLICY_TYPE_ATTR_POLICY_IDX),
	SB_NL_NUMBER(NL_POLICY_TYPE_ATTR_POLICY_MAXTYPE),
	SB_NL_ATTR(NL_POLICY_TYPE_ATTR_BITFIELD32_MASK, sb_hex64),
	SB_NL_OPAQUE(NL_POLICY_TYPE_ATTR_PAD),
	SB_NL_ATTR(NL_POLICY_TYPE_ATTR_MASK, sb_hex64),
};

const struct sb_nl_layout sb_nl_policy = { SB_NL_NO_STRUCT, SB_NL_ATTRS(policy_attrs) };

static const struct sb_nl_attr op_attrs[] = {
	SB_NL_NUMBER(CTRL_ATTR_OP_ID),
	SB_NL_ATTR(CTRL_ATTR_OP_FLAGS, op_flags),
};

static const struct sb_nl_attr group_attrs[] = {
	SB_NL_ATTR(CTRL_ATTR_MCAST_GRP_NAME, sb_chars),
	SB_NL_NUMBER(CTRL_ATTR_MCAST_GRP_ID),
};

static const struct sb_nl_attr op_policy_attrs[] = {
	SB_NL_NUMBER(CTRL_ATTR_POLICY_DO),
	SB_NL_NUMBER(CTRL_ATTR_POLICY_DUMP),
};

static const struct sb_nl_attr controller_attrs[] = {
	SB_NL_NUMBER(CTRL_ATTR_FAMILY_ID),
	SB_NL_ATTR(CTRL_ATTR_FAMILY_NAME, sb_chars),
	SB_NL_NUMBER(CTRL_ATTR_VERSION),
	SB_NL_NUMBER(CTRL_ATTR_HDRSIZE),
	SB_NL_NUMBER(CTRL_ATTR_MAXATTR),
	SB_NL_ATTR(CTRL_ATTR_OPS, SB_NL_LIST(SB_NL_NEST(op_attrs))),
	SB_NL_ATTR(CTRL_ATTR_MCAST_GROUPS, SB_NL_LIST(SB_NL_NEST(group_attrs))),
	SB_NL_ATTR(CTRL_ATTR_POLICY, SB_NL_LIST(SB_NL_LIST(sb_nl_policy.type))),
	SB_NL_ATTR(CTRL_ATTR_OP_POLICY, SB_NL_LIST(SB_NL_NEST(op_policy_attrs))),
	SB_NL_NUMBER(CTRL_ATTR_OP),
};

static const struct sb_nl_member controller_members[] = {
	SB_NL_MEMBER(struct genlmsghdr, cmd, command),
	SB_NL_PLAIN(struct genlmsghdr, version),
};

static const struct sb_nl_member genlmsghdr_members[] = {
	SB_NL_PLAIN(struct genlmsghdr, cmd),
	SB_NL_PLAIN(struct genlmsghdr, version),
};

static const struct sb_nl_layout controller = {
	SB_NL_STRUCT(struct genlmsghdr, controller_members), SB_NL_ATTRS(controller_attrs),
};

static const struct sb_nl_layout generic = {
	SB_NL_STRUCT(struct genlmsghdr, genlmsghdr_members), SB_NL_NUMBERED,
};

static const struct sb_nl_message generic_messages[] = {
	SB_NL_MESSAGE(GENL_ID_CTRL, MAY_DUMP, controller.type),
	{}
};

const struct sb_nl_family sb_nl_generic = {
	generic_messages, { .body = &generic.type, .verb = SB_NL_MAY_DUMP },
};

static const struct sb_nl_member nfgenmsg_members[] = {
	SB_NL_PLAIN(struct nfgenmsg, nfgen_family),
	SB_NL_PLAIN(struct nfgenmsg, version),
	SB_NL_MEMBER(struct nfgenmsg, res_id, sb_port),
};

static const struct sb_nl_layout netfilter = {
	SB_NL_STRUCT(struct nfgenmsg, nfgenmsg_members), SB_NL_NUMBERED,
};

static const struct sb_nl_message netfilter_messages[] = {
	SB_NL_MESSAGE(NFNL_MSG_BATCH_BEGIN, OTHER, netfilter.type),
	SB_NL_MESSAGE(NFNL_MSG_BATCH_END, OTHER, netfilter.type),
	{}
};

const struct sb_nl_family sb_nl_netfilter = { netfilter_messages, { .body = &netfilter.type } };

/* On x86, a 32-bit program's struct lacks the padding that a 64-bit member brings. */
#define PADDED(ctype)	{ SB_NL_SKIP(ctype, u8[sizeof(ctype) - sizeof(u32)]), SB_NL_NUMBERED }
#define PLAIN(ctype)	{ SB_NL_SKIP(ctype, ctype), SB_NL_NUMBERED }

static const struct sb_nl_layout state = PADDED(struct xfrm_usersa_info);
static const struct sb_nl_layout state_id = PLAIN(struct xfrm_usersa_id);
static const struct sb_nl_layout policy = PADDED(struct xfrm_userpolicy_info);
static const struct sb_nl_layout policy_id = PLAIN(struct xfrm_userpolicy_id);
static const struct sb_nl_layout spi = PADDED(struct xfrm_userspi_info);
static const struct sb_nl_layout acquire = PADDED(struct xfrm_user_acquire);
static const struct sb_nl_layout event = PLAIN(struct xfrm_aevent_id);
static const struct sb_nl_layout report = PLAIN(struct xfrm_user_report);
static const struct sb_nl_layout info = PLAIN(u32);

static const struct sb_nl_message xfrm_messages[] = {
	SB_NL_MESSAGE(XFRM_MSG_NEWSA, NEW, state.type),
	SB_NL_MESSAGE(XFRM_MSG_UPDSA, OTHER, state.type),
	SB_NL_MESSAGE(XFRM_MSG_DELSA, DEL, state_id.type),
	SB_NL_MESSAGE(XFRM_MSG_GETSA, GET, state_id.type),
	SB_NL_MESSAGE(XFRM_MSG_NEWPOLICY, NEW, policy.type),
	SB_NL_MESSAGE(XFRM_MSG_UPDPOLICY, OTHER, policy.type),
	SB_NL_MESSAGE(XFRM_MSG_DELPOLICY, DEL, policy_id.type),
	SB_NL_MESSAGE(XFRM_MSG_GETPOLICY, GET, policy_id.type),
	SB_NL_MESSAGE(XFRM_MSG_MIGRATE, OTHER, policy_id.type),
	SB_NL_MESSAGE(XFRM_MSG_ALLOCSPI, OTHER, spi.type),
	SB_NL_MESSAGE(XFRM_MSG_ACQUIRE, OTHER, acquire.type),
	SB_NL_MESSAGE(XFRM_MSG_NEWAE, NEW, event.type),
	SB_NL_MESSAGE(XFRM_MSG_GETAE, GET, event.type),
	SB_NL_MESSAGE(XFRM_MSG_REPORT, OTHER, report.type),
	SB_NL_MESSAGE(XFRM_MSG_NEWSADINFO, NEW, info.type),
	SB_NL_MESSAGE(XFRM_MSG_GETSADINFO, GET, info.type),
	SB_NL_MESSAGE(XFRM_MSG_NEWSPDINFO, NEW, info.type),
	SB_NL_MESSAGE(XFRM_MSG_GETSPDINFO, GET, info.type),
	SB_NL_OPAQUE_MESSAGE(XFRM_MSG_EXPIRE, OTHER),
	SB_NL_OPAQUE_MESSAGE(XFRM_MSG_POLEXPIRE, OTHER),
	SB_NL_OPAQUE_MESSAGE(XFRM_MSG_FLUSHSA, OTHER),
	SB_NL_OPAQUE_MESSAGE(XFRM_MSG_FLUSHPOLICY, OTHER),
	SB_NL_OPAQUE_MESSAGE(XFRM_MSG_MAPPING, OTHER),
	SB_NL_OPAQUE_MESSAGE(XFRM_MSG_SETDEFAULT, OTHER),
	SB_NL_OPAQUE_MESSAGE(XFRM_MSG_GETDEFAULT, GET),
	{}
};

const struct sb_nl_family sb_nl_xfrm = { xfrm_messages };
