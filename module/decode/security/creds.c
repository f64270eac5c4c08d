// SPDX-License-Identifier: GPL-2.0
/* Capabilities and ids. */
#include <linux/capability.h>

#include "security.h"

#define CAP(name)	{ BIT_ULL(name), BIT_ULL(name), SB_TEXT(#name) }

static const struct sb_name capabilities[] = {
	CAP(CAP_CHOWN),
	CAP(CAP_DAC_OVERRIDE),
	CAP(CAP_DAC_READ_SEARCH),
	CAP(CAP_FOWNER),
	CAP(CAP_FSETID),
	CAP(CAP_KILL),
	CAP(CAP_SETGID),
	CAP(CAP_SETUID),
	CAP(CAP_SETPCAP),
	CAP(CAP_LINUX_IMMUTABLE),
	CAP(CAP_NET_BIND_SERVICE),
	CAP(CAP_NET_BROADCAST),
	CAP(CAP_NET_ADMIN),
	CAP(CAP_NET_RAW),
	CAP(CAP_IPC_LOCK),
	CAP(CAP_IPC_OWNER),
	CAP(CAP_SYS_MODULE),
	CAP(CAP_SYS_RAWIO),
	CAP(CAP_SYS_CHROOT),
	CAP(CAP_SYS_PTRACE),
	CAP(CAP_SYS_PACCT),
	CAP(CAP_SYS_ADMIN),
	CAP(CAP_SYS_BOOT),
	CAP(CAP_SYS_NICE),
	CAP(CAP_SYS_RESOURCE),
	CAP(CAP_SYS_TIME),
	CAP(CAP_SYS_TTY_CONFIG),
	CAP(CAP_MKNOD),
	CAP(CAP_LEASE),
	CAP(CAP_AUDIT_WRITE),
	CAP(CAP_AUDIT_CONTROL),
	CAP(CAP_SETFCAP),
	CAP(CAP_MAC_OVERRIDE),
	CAP(CAP_MAC_ADMIN),
	CAP(CAP_SYSLOG),
	CAP(CAP_WAKE_ALARM),
	CAP(CAP_BLOCK_SUSPEND),
	CAP(CAP_AUDIT_READ),
	CAP(CAP_PERFMON),
	CAP(CAP_BPF),
	CAP(CAP_CHECKPOINT_RESTORE),
	{}
};

static const struct sb_name versions[] = {
	SB_NAME(_LINUX_CAPABILITY_VERSION_1),
	SB_NAME(_LINUX_CAPABILITY_VERSION_2),
	SB_NAME(_LINUX_CAPABILITY_VERSION_3),
	{}
};

static const struct sb_member header_members[] = {
	SB_MEMBER(struct __user_cap_header_struct, version, SB_TYPE(SB_ENUM(versions, u32))),
	SB_MEMBER(struct __user_cap_header_struct, pid, sb_pid),
	{}
};

static const struct sb_type header = { SB_STRUCT(struct __user_cap_header_struct, header_members) };

/* Each set is split: its low half in the first struct, its high half in the second. */
static void print_data(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	static const struct sb_type set = { SB_FLAGS(capabilities, u64), .prefix = "CAP_" };
	static const char *const openings[] = {
		"{ effective: ", ", permitted: ", ", inheritable: ",
	};
	size_t i, half = sizeof(struct __user_cap_data_struct);

	for (i = 0; i < ARRAY_SIZE(openings); i++) {
		sb_puts(&p->out, openings[i]);
		sb_print(p, &set, sb_load(mem, 4 * i, 4) | sb_load(mem, half + 4 * i, 4) << 32);
	}
	sb_puts(&p->out, " }");
}

static u64 data_size(struct sb_view *view)
{
	const struct sb_fact *fact = sb_fact_in(view, 0, SB_FACT_MEMORY, view->call->args[0]);

	switch (fact ? sb_load(sb_bytes_of(fact), 0, sizeof(u32)) : 0) {
	case _LINUX_CAPABILITY_VERSION_1:
		return sizeof(struct __user_cap_data_struct);
	case _LINUX_CAPABILITY_VERSION_2:
	case _LINUX_CAPABILITY_VERSION_3:
		return sizeof(struct __user_cap_data_struct[2]);
	default:
		return 0;
	}
}

static const struct sb_type data = {
	.print_mem = print_data, SB_SIZE(struct __user_cap_data_struct[2]),
};

/* The kernel answers a version that it does not know with its own. */
static bool version_answered(struct sb_view *view)
{
	return sb_succeeded(view->call) || view->call->ret == -EINVAL;
}

const struct sb_type sb_cap_header = { SB_INOUT(header), .filled = version_answered };
const struct sb_type sb_cap_data_in = { SB_IN(data), SB_BYTES(0), .count = data_size };
const struct sb_type sb_cap_data_out = { SB_OUT(data), SB_BYTES(0), .count = data_size };

static void print_capability(struct sb_printer *p, const struct sb_type *type, u64 number)
{
	u64 bit = number < BITS_PER_LONG_LONG ? BIT_ULL(number) : 0;
	const struct sb_name *name = sb_find_name(capabilities, bit);

	if (name)
		sb_print_name(p, name, "CAP_");
	else
		sb_put_unsigned(&p->out, number);
}

static void print_old_uid(struct sb_printer *p, const struct sb_type *type, u64 id)
{
	sb_print(p, &sb_uid, p->view.is_32bit && id == U16_MAX ? U32_MAX : id);
}

const struct sb_type sb_capability = { .print = print_capability, SB_WORD };
const struct sb_type sb_old_uid = { .print = print_old_uid, SB_SIZES(uid_t, u16) };
