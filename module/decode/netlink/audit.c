// SPDX-License-Identifier: GPL-2.0
/* NETLINK_AUDIT. The text of a record can hold what a user typed, so nothing vouches for it. */
#include <uapi/linux/audit.h>
#include <uapi/linux/netlink.h>

#include "netlink.h"

static const struct sb_name status_mask_names[] = {
	SB_NAME(AUDIT_STATUS_ENABLED),
	SB_NAME(AUDIT_STATUS_FAILURE),
	SB_NAME(AUDIT_STATUS_PID),
	SB_NAME(AUDIT_STATUS_RATE_LIMIT),
	SB_NAME(AUDIT_STATUS_BACKLOG_LIMIT),
	SB_NAME(AUDIT_STATUS_BACKLOG_WAIT_TIME),
	SB_NAME(AUDIT_STATUS_LOST),
	SB_NAME(AUDIT_STATUS_BACKLOG_WAIT_TIME_ACTUAL),
	{}
};

static const struct sb_type status_mask = { SB_FLAGS(status_mask_names, u32) };

static const struct sb_name failure_names[] = {
	SB_NAME(AUDIT_FAIL_SILENT),
	SB_NAME(AUDIT_FAIL_PRINTK),
	SB_NAME(AUDIT_FAIL_PANIC),
	{}
};

static const struct sb_type failure = { SB_ENUM(failure_names, u32) };

static const struct sb_name features_names[] = {
	SB_NAME(AUDIT_FEATURE_BITMAP_BACKLOG_LIMIT),
	SB_NAME(AUDIT_FEATURE_BITMAP_BACKLOG_WAIT_TIME),
	SB_NAME(AUDIT_FEATURE_BITMAP_EXECUTABLE_PATH),
	SB_NAME(AUDIT_FEATURE_BITMAP_EXCLUDE_EXTEND),
	SB_NAME(AUDIT_FEATURE_BITMAP_SESSIONID_FILTER),
	SB_NAME(AUDIT_FEATURE_BITMAP_LOST_RESET),
	SB_NAME(AUDIT_FEATURE_BITMAP_FILTER_FS),
	{}
};

static const struct sb_type features = { SB_FLAGS(features_names, u32) };

static const struct sb_nl_member audit_status_members[] = {
	SB_NL_MEMBER(struct audit_status, mask, status_mask),
	SB_NL_PLAIN(struct audit_status, enabled),
	SB_NL_MEMBER(struct audit_status, failure, failure),
	SB_NL_PLAIN(struct audit_status, pid),
	SB_NL_PLAIN(struct audit_status, rate_limit),
	SB_NL_PLAIN(struct audit_status, backlog_limit),
	SB_NL_PLAIN(struct audit_status, lost),
	SB_NL_PLAIN(struct audit_status, backlog),
	SB_NL_MEMBER(struct audit_status, feature_bitmap, features),
	SB_NL_PLAIN(struct audit_status, backlog_wait_time),
	SB_NL_PLAIN(struct audit_status, backlog_wait_time_actual),
};

static const struct sb_nl_member audit_features_members[] = {
	SB_NL_PLAIN(struct audit_features, vers),
	SB_NL_MEMBER(struct audit_features, mask, sb_hex64),
	SB_NL_MEMBER(struct audit_features, features, sb_hex64),
	SB_NL_MEMBER(struct audit_features, lock, sb_hex64),
};

static const struct sb_nl_member audit_tty_status_members[] = {
	SB_NL_PLAIN(struct audit_tty_status, enabled),
	SB_NL_PLAIN(struct audit_tty_status, log_passwd),
};

static const struct sb_nl_member signal_members[] = {
	SB_NL_MEMBER_AT(0, u32, uid, sb_uid),
	SB_NL_MEMBER_AT(4, s32, pid, sb_int),
};

static const struct sb_name list_names[] = {
	SB_NAME_IN(AUDIT_FILTER_PREPEND - 1, AUDIT_FILTER_USER),
	SB_NAME_IN(AUDIT_FILTER_PREPEND - 1, AUDIT_FILTER_TASK),
	SB_NAME_IN(AUDIT_FILTER_PREPEND - 1, AUDIT_FILTER_ENTRY),
	SB_NAME_IN(AUDIT_FILTER_PREPEND - 1, AUDIT_FILTER_WATCH),
	SB_NAME_IN(AUDIT_FILTER_PREPEND - 1, AUDIT_FILTER_EXIT),
	SB_NAME_IN(AUDIT_FILTER_PREPEND - 1, AUDIT_FILTER_EXCLUDE),
	SB_NAME_IN(AUDIT_FILTER_PREPEND - 1, AUDIT_FILTER_FS),
	SB_NAME_IN(AUDIT_FILTER_PREPEND - 1, AUDIT_FILTER_URING_EXIT),
	SB_NAME(AUDIT_FILTER_PREPEND),
	{}
};

static const struct sb_type list = { SB_FLAGS(list_names, u32) };

static const struct sb_name action_names[] = {
	SB_NAME(AUDIT_NEVER),
	SB_NAME(AUDIT_POSSIBLE),
	SB_NAME(AUDIT_ALWAYS),
	{}
};

static const struct sb_type action = { SB_ENUM(action_names, u32) };

static const struct sb_name field_names[] = {
	SB_NAME(AUDIT_PID),
	SB_NAME(AUDIT_UID),
	SB_NAME(AUDIT_EUID),
	SB_NAME(AUDIT_SUID),
	SB_NAME(AUDIT_FSUID),
	SB_NAME(AUDIT_GID),
	SB_NAME(AUDIT_EGID),
	SB_NAME(AUDIT_SGID),
	SB_NAME(AUDIT_FSGID),
	SB_NAME(AUDIT_LOGINUID),
	SB_NAME(AUDIT_PERS),
	SB_NAME(AUDIT_ARCH),
	SB_NAME(AUDIT_MSGTYPE),
	SB_NAME(AUDIT_SUBJ_USER),
	SB_NAME(AUDIT_SUBJ_ROLE),
	SB_NAME(AUDIT_SUBJ_TYPE),
	SB_NAME(AUDIT_SUBJ_SEN),
	SB_NAME(AUDIT_SUBJ_CLR),
	SB_NAME(AUDIT_PPID),
	SB_NAME(AUDIT_OBJ_USER),
	SB_NAME(AUDIT_OBJ_ROLE),
	SB_NAME(AUDIT_OBJ_TYPE),
	SB_NAME(AUDIT_OBJ_LEV_LOW),
	SB_NAME(AUDIT_OBJ_LEV_HIGH),
	SB_NAME(AUDIT_LOGINUID_SET),
	SB_NAME(AUDIT_SESSIONID),
	SB_NAME(AUDIT_FSTYPE),
	SB_NAME(AUDIT_DEVMAJOR),
	SB_NAME(AUDIT_DEVMINOR),
	SB_NAME(AUDIT_INODE),
	SB_NAME(AUDIT_EXIT),
	SB_NAME(AUDIT_SUCCESS),
	SB_NAME(AUDIT_WATCH),
	SB_NAME(AUDIT_PERM),
	SB_NAME(AUDIT_DIR),
	SB_NAME(AUDIT_FILETYPE),
	SB_NAME(AUDIT_OBJ_UID),
	SB_NAME(AUDIT_OBJ_GID),
	SB_NAME(AUDIT_FIELD_COMPARE),
	SB_NAME(AUDIT_EXE),
	SB_NAME(AUDIT_SADDR_FAM),
	SB_NAME(AUDIT_ARG0),
	SB_NAME(AUDIT_ARG1),
	SB_NAME(AUDIT_ARG2),
	SB_NAME(AUDIT_ARG3),
	SB_NAME(AUDIT_FILTERKEY),
	{}
};

static const struct sb_type field = { SB_ENUM(field_names, u32) };

static const struct sb_name comparison_names[] = {
	SB_NAME(AUDIT_BIT_MASK),
	SB_NAME(AUDIT_LESS_THAN),
	SB_NAME(AUDIT_GREATER_THAN),
	SB_NAME(AUDIT_NOT_EQUAL),
	SB_NAME(AUDIT_EQUAL),
	SB_NAME(AUDIT_BIT_TEST),
	SB_NAME(AUDIT_LESS_THAN_OR_EQUAL),
	SB_NAME(AUDIT_GREATER_THAN_OR_EQUAL),
	{}
};

static const struct sb_type comparison = { SB_ENUM(comparison_names, u32) };

/* A bit for each syscall number. It is longer than a set of CPUs. */
static void print_calls(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	sb_print_mem(p, &sb_bitmap, mem);
}

static const struct sb_nl_member audit_rule_data_members[] = {
	SB_NL_MEMBER(struct audit_rule_data, flags, list),
	SB_NL_MEMBER(struct audit_rule_data, action, action),
	SB_NL_PLAIN(struct audit_rule_data, field_count),
	SB_NL_MEMBER(struct audit_rule_data, mask, SB_TYPE(.print_mem = print_calls)),
};

static const struct sb_nl_attr arrays[] = {
	{ "fields", &SB_TYPE(SB_ARRAY(field)) },
	{ "values", &sb_nl_numbers },
	{ "fieldflags", &SB_TYPE(SB_ARRAY(comparison)) },
};

/* Of each array, the places that are in use. */
static void put_conditions(struct sb_printer *p, const struct sb_nl_layout *layout,
			   struct sb_bytes mem)
{
	const size_t size = sizeof_field(struct audit_rule_data, fields);
	const struct audit_rule_data *rule;
	unsigned int i;

	if (mem.len < ARRAY_SIZE(arrays) * size + sizeof(rule->buflen)) {
		sb_nl_put_rest(p, mem);
		return;
	}
	rule = mem.data - offsetof(struct audit_rule_data, fields);
	for (i = 0; i < ARRAY_SIZE(arrays); i++, mem = sb_nl_after(mem, size)) {
		u64 used = min_t(u64, rule->field_count * sizeof(u32), size);

		sb_nl_put_key(p, arrays[i].name);
		sb_nl_print_value(p, arrays[i].type, sb_nl_first(mem, used));
	}
	sb_nl_put_key(p, "buf");
	sb_nl_print_value(p, &sb_chars,
			  sb_nl_first(sb_nl_after(mem, sizeof(rule->buflen)), rule->buflen));
}

static const struct sb_nl_layout rule = {
	SB_NL_STRUCT(u8[offsetof(struct audit_rule_data, fields)], audit_rule_data_members),
	.rest = put_conditions,
};

#define FIXED(name)	{ SB_NL_STRUCT(struct name, name##_members) }

static const struct sb_nl_layout status = FIXED(audit_status);
static const struct sb_nl_layout feature = FIXED(audit_features);
static const struct sb_nl_layout tty = FIXED(audit_tty_status);
static const struct sb_nl_layout sender = { SB_NL_STRUCT(u32[2], signal_members) };

#define RECORD(name)	{ #name, .number = (name) }

static const struct sb_nl_message messages[] = {
	SB_NL_MESSAGE(AUDIT_GET, OTHER, status.type),
	SB_NL_MESSAGE(AUDIT_SET, OTHER, status.type),
	SB_NL_MESSAGE(AUDIT_SET_FEATURE, OTHER, feature.type),
	SB_NL_MESSAGE(AUDIT_GET_FEATURE, OTHER, feature.type),
	SB_NL_MESSAGE(AUDIT_TTY_GET, OTHER, tty.type),
	SB_NL_MESSAGE(AUDIT_TTY_SET, OTHER, tty.type),
	SB_NL_MESSAGE(AUDIT_ADD_RULE, OTHER, rule.type),
	SB_NL_MESSAGE(AUDIT_DEL_RULE, OTHER, rule.type),
	SB_NL_MESSAGE(AUDIT_LIST_RULES, OTHER, rule.type),
	SB_NL_MESSAGE(AUDIT_SIGNAL_INFO, OTHER, sender.type),
	RECORD(AUDIT_LIST),
	RECORD(AUDIT_ADD),
	RECORD(AUDIT_DEL),
	RECORD(AUDIT_USER),
	RECORD(AUDIT_LOGIN),
	RECORD(AUDIT_WATCH_INS),
	RECORD(AUDIT_WATCH_REM),
	RECORD(AUDIT_WATCH_LIST),
	RECORD(AUDIT_TRIM),
	RECORD(AUDIT_MAKE_EQUIV),
	RECORD(AUDIT_USER_AVC),
	RECORD(AUDIT_USER_TTY),
	RECORD(AUDIT_DAEMON_START),
	RECORD(AUDIT_DAEMON_END),
	RECORD(AUDIT_DAEMON_ABORT),
	RECORD(AUDIT_DAEMON_CONFIG),
	RECORD(AUDIT_SYSCALL),
	RECORD(AUDIT_PATH),
	RECORD(AUDIT_IPC),
	RECORD(AUDIT_SOCKETCALL),
	RECORD(AUDIT_CONFIG_CHANGE),
	RECORD(AUDIT_SOCKADDR),
	RECORD(AUDIT_CWD),
	RECORD(AUDIT_EXECVE),
	RECORD(AUDIT_IPC_SET_PERM),
	RECORD(AUDIT_MQ_OPEN),
	RECORD(AUDIT_MQ_SENDRECV),
	RECORD(AUDIT_MQ_NOTIFY),
	RECORD(AUDIT_MQ_GETSETATTR),
	RECORD(AUDIT_KERNEL_OTHER),
	RECORD(AUDIT_FD_PAIR),
	RECORD(AUDIT_OBJ_PID),
	RECORD(AUDIT_TTY),
	RECORD(AUDIT_EOE),
	RECORD(AUDIT_BPRM_FCAPS),
	RECORD(AUDIT_CAPSET),
	RECORD(AUDIT_MMAP),
	RECORD(AUDIT_NETFILTER_PKT),
	RECORD(AUDIT_NETFILTER_CFG),
	RECORD(AUDIT_SECCOMP),
	RECORD(AUDIT_PROCTITLE),
	RECORD(AUDIT_FEATURE_CHANGE),
	RECORD(AUDIT_REPLACE),
	RECORD(AUDIT_KERN_MODULE),
	RECORD(AUDIT_FANOTIFY),
	RECORD(AUDIT_TIME_INJOFFSET),
	RECORD(AUDIT_TIME_ADJNTPVAL),
	RECORD(AUDIT_BPF),
	RECORD(AUDIT_EVENT_LISTENER),
	RECORD(AUDIT_URINGOP),
	RECORD(AUDIT_OPENAT2),
	RECORD(AUDIT_DM_CTRL),
	RECORD(AUDIT_DM_EVENT),
	RECORD(AUDIT_AVC),
	RECORD(AUDIT_SELINUX_ERR),
	RECORD(AUDIT_AVC_PATH),
	RECORD(AUDIT_MAC_POLICY_LOAD),
	RECORD(AUDIT_MAC_STATUS),
	RECORD(AUDIT_MAC_CONFIG_CHANGE),
	RECORD(AUDIT_MAC_UNLBL_ALLOW),
	RECORD(AUDIT_MAC_CIPSOV4_ADD),
	RECORD(AUDIT_MAC_CIPSOV4_DEL),
	RECORD(AUDIT_MAC_MAP_ADD),
	RECORD(AUDIT_MAC_MAP_DEL),
	RECORD(AUDIT_MAC_IPSEC_ADDSA),
	RECORD(AUDIT_MAC_IPSEC_DELSA),
	RECORD(AUDIT_MAC_IPSEC_ADDSPD),
	RECORD(AUDIT_MAC_IPSEC_DELSPD),
	RECORD(AUDIT_MAC_IPSEC_EVENT),
	RECORD(AUDIT_MAC_UNLBL_STCADD),
	RECORD(AUDIT_MAC_UNLBL_STCDEL),
	RECORD(AUDIT_MAC_CALIPSO_ADD),
	RECORD(AUDIT_MAC_CALIPSO_DEL),
	RECORD(AUDIT_ANOM_PROMISCUOUS),
	RECORD(AUDIT_ANOM_ABEND),
	RECORD(AUDIT_ANOM_LINK),
	RECORD(AUDIT_ANOM_CREAT),
	RECORD(AUDIT_INTEGRITY_DATA),
	RECORD(AUDIT_INTEGRITY_METADATA),
	RECORD(AUDIT_INTEGRITY_STATUS),
	RECORD(AUDIT_INTEGRITY_HASH),
	RECORD(AUDIT_INTEGRITY_PCR),
	RECORD(AUDIT_INTEGRITY_RULE),
	RECORD(AUDIT_INTEGRITY_EVM_XATTR),
	RECORD(AUDIT_INTEGRITY_POLICY_RULE),
	RECORD(AUDIT_KERNEL),
	{}
};

/* A record comes alone, and in the daemon's copy its nlmsg_len leaves out the header. */
static bool print_record(struct sb_printer *p, struct sb_bytes datagram)
{
	u16 type = sb_load_member(datagram, struct nlmsghdr, nlmsg_type);

	if (!sb_nl_walk_of(p)->messages->is_received || datagram.len < NLMSG_HDRLEN ||
	    (type < AUDIT_FIRST_USER_MSG && type != AUDIT_USER && type != AUDIT_LOGIN))
		return false;
	sb_nl_print_message(p, datagram);
	return true;
}

const struct sb_nl_family sb_nl_audit = { messages, .print_unframed = print_record };
