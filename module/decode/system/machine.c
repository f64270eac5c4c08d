// SPDX-License-Identifier: GPL-2.0
/* The machine as a whole: its names, its log, and what its kernel runs. */
#include <linux/fcntl.h>
#include <linux/kexec.h>
#include <linux/random.h>
#include <linux/reboot.h>
#include <linux/syslog.h>
#include <linux/sysinfo.h>
#include <linux/utsname.h>
#include <uapi/linux/module.h>

#include "system.h"

static const struct sb_member utsname_members[] = {
	SB_MEMBER(struct new_utsname, sysname, sb_chars, .brief = SB_BARE),
	SB_MEMBER(struct new_utsname, nodename, sb_chars, .brief = SB_BARE),
	SB_MEMBER(struct new_utsname, release, sb_chars, .brief = SB_BARE | SB_LAST),
	SB_MEMBER(struct new_utsname, version, sb_chars),
	SB_MEMBER(struct new_utsname, machine, sb_chars),
	SB_MEMBER(struct new_utsname, domainname, sb_chars),
	{}
};

static const struct sb_member oldest_utsname_members[] = {
	SB_MEMBER(struct oldold_utsname, sysname, sb_chars, .brief = SB_BARE),
	SB_MEMBER(struct oldold_utsname, nodename, sb_chars, .brief = SB_BARE),
	SB_MEMBER(struct oldold_utsname, release, sb_chars, .brief = SB_BARE | SB_LAST),
	SB_MEMBER(struct oldold_utsname, version, sb_chars),
	SB_MEMBER(struct oldold_utsname, machine, sb_chars),
	{}
};

const struct sb_type sb_utsname = {
	SB_OUT(SB_TYPE(SB_STRUCT(struct new_utsname, utsname_members))),
};

const struct sb_type sb_old_utsname = {
	SB_OUT(SB_TYPE(SB_STRUCT(struct old_utsname, utsname_members))),
};

const struct sb_type sb_oldest_utsname = {
	SB_OUT(SB_TYPE(SB_STRUCT(struct oldold_utsname, oldest_utsname_members))),
};

static void print_name(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	sb_put_quoted(&p->out, mem.data, mem.len, mem.cut);
}

static const struct sb_type host_name = { .print_mem = print_name, SB_SIZE(char[__NEW_UTS_LEN]) };

const struct sb_type sb_host_name = { SB_IN(host_name), SB_BYTES(1) };

struct sysinfo32 {
	s32 uptime;
	u32 loads[3];
	u32 totalram, freeram, sharedram, bufferram, totalswap, freeswap;
	u16 procs;
	u32 totalhigh, freehigh, mem_unit;
};

#define SYSINFO(...)	SB_MEMBER2(struct sysinfo, struct sysinfo32, __VA_ARGS__)

static const struct sb_member sysinfo_members[] = {
	SYSINFO(uptime, sb_long),
	SYSINFO(loads, SB_TYPE(SB_ARRAY(sb_ulong)), .brief = SB_MINOR),
	SYSINFO(totalram, sb_ulong),
	SYSINFO(freeram, sb_ulong, .brief = SB_LAST),
	SYSINFO(sharedram, sb_ulong),
	SYSINFO(bufferram, sb_ulong),
	SYSINFO(totalswap, sb_ulong),
	SYSINFO(freeswap, sb_ulong),
	SYSINFO(procs, sb_u16),
	SYSINFO(totalhigh, sb_ulong, .optional = true),
	SYSINFO(freehigh, sb_ulong, .optional = true),
	SYSINFO(mem_unit, sb_uint),
	{}
};

const struct sb_type sb_sysinfo = {
	SB_OUT(SB_TYPE(SB_STRUCT2(struct sysinfo, struct sysinfo32, sysinfo_members))),
};

static const struct sb_operation log_actions[] = {
	{ SB_NAME(SYSLOG_ACTION_CLOSE) },
	{ SB_NAME(SYSLOG_ACTION_OPEN) },
	{ SB_NAME(SYSLOG_ACTION_READ), { &sb_data_out, &sb_int } },
	{ SB_NAME(SYSLOG_ACTION_READ_ALL), { &sb_data_out, &sb_int } },
	{ SB_NAME(SYSLOG_ACTION_READ_CLEAR), { &sb_data_out, &sb_int } },
	{ SB_NAME(SYSLOG_ACTION_CLEAR) },
	{ SB_NAME(SYSLOG_ACTION_CONSOLE_OFF) },
	{ SB_NAME(SYSLOG_ACTION_CONSOLE_ON) },
	{ SB_NAME(SYSLOG_ACTION_CONSOLE_LEVEL), { NULL, &sb_int } },
	{ SB_NAME(SYSLOG_ACTION_SIZE_UNREAD) },
	{ SB_NAME(SYSLOG_ACTION_SIZE_BUFFER) },
	{}
};

SB_DEFINE_OPERATIONS(sb_syslog_action, sb_syslog_operand, log_actions, "SYSLOG_ACTION_");

static const struct sb_name reboot_magics[] = {
	SB_NAME(LINUX_REBOOT_MAGIC1),
	SB_NAME(LINUX_REBOOT_MAGIC2),
	SB_NAME(LINUX_REBOOT_MAGIC2A),
	SB_NAME(LINUX_REBOOT_MAGIC2B),
	SB_NAME(LINUX_REBOOT_MAGIC2C),
	{}
};

static const struct sb_name reboot_cmds[] = {
	SB_NAME(LINUX_REBOOT_CMD_RESTART),
	SB_NAME(LINUX_REBOOT_CMD_HALT),
	SB_NAME(LINUX_REBOOT_CMD_CAD_ON),
	SB_NAME(LINUX_REBOOT_CMD_CAD_OFF),
	SB_NAME(LINUX_REBOOT_CMD_POWER_OFF),
	SB_NAME(LINUX_REBOOT_CMD_RESTART2),
	SB_NAME(LINUX_REBOOT_CMD_SW_SUSPEND),
	SB_NAME(LINUX_REBOOT_CMD_KEXEC),
	{}
};

static const struct sb_choice reboot_args[] = {
	SB_WHEN(LINUX_REBOOT_CMD_RESTART2, sb_string),
	{}
};

const struct sb_type sb_reboot_magic = { SB_ENUM(reboot_magics, u32), .prefix = "LINUX_REBOOT_" };
const struct sb_type sb_reboot_cmd = { SB_ENUM(reboot_cmds, u32), .prefix = "LINUX_REBOOT_CMD_" };
const struct sb_type sb_reboot_arg = { SB_CHOOSE(2, reboot_args) };

/* The headers have the structs only with CONFIG_KEXEC_CORE. */
struct segment64 {
	u64 buf, bufsz, mem, memsz;
};

struct segment32 {
	u32 buf, bufsz, mem, memsz;
};

static const struct sb_member segment_members[] = {
	SB_MEMBER2(struct segment64, struct segment32, buf, sb_address),
	SB_MEMBER2(struct segment64, struct segment32, bufsz, sb_ulong),
	SB_MEMBER2(struct segment64, struct segment32, mem, sb_hex),
	SB_MEMBER2(struct segment64, struct segment32, memsz, sb_ulong),
	{}
};

static const struct sb_type segment = {
	SB_STRUCT2(struct segment64, struct segment32, segment_members),
};

static const struct sb_name kexec_flags[] = {
	SB_NAME(KEXEC_ON_CRASH),
	SB_NAME(KEXEC_PRESERVE_CONTEXT),
	SB_NAME_AS(KEXEC_UPDATE_ELFCOREHDR, BIT(2)),
	SB_NAME_AS(KEXEC_CRASH_HOTPLUG_SUPPORT, BIT(3)),
	SB_NAME_IN(KEXEC_ARCH_MASK, KEXEC_ARCH_DEFAULT),
	SB_NAME_IN(KEXEC_ARCH_MASK, KEXEC_ARCH_386),
	SB_NAME_IN(KEXEC_ARCH_MASK, KEXEC_ARCH_X86_64),
	SB_NAME_IN(KEXEC_ARCH_MASK, KEXEC_ARCH_ARM),
	SB_NAME_IN(KEXEC_ARCH_MASK, KEXEC_ARCH_AARCH64),
	{}
};

static const struct sb_name kexec_file_flags[] = {
	SB_NAME(KEXEC_FILE_UNLOAD),
	SB_NAME(KEXEC_FILE_ON_CRASH),
	SB_NAME(KEXEC_FILE_NO_INITRAMFS),
	SB_NAME_AS(KEXEC_FILE_DEBUG, BIT(3)),
	SB_NAME_AS(KEXEC_FILE_NO_CMA, BIT(4)),
	SB_NAME_AS(KEXEC_FILE_FORCE_DTB, BIT(5)),
	{}
};

const struct sb_type sb_kexec_segments = { SB_IN(segment), SB_ELEMENTS(1) };
const struct sb_type sb_kexec_flags = { SB_FLAGS(kexec_flags, unsigned long), .prefix = "KEXEC_" };
const struct sb_type sb_kexec_file_flags = {
	SB_FLAGS(kexec_file_flags, unsigned long), .prefix = "KEXEC_FILE_",
};

static const struct sb_name load_flags[] = {
	SB_NAME(MODULE_INIT_IGNORE_MODVERSIONS),
	SB_NAME(MODULE_INIT_IGNORE_VERMAGIC),
	SB_NAME(MODULE_INIT_COMPRESSED_FILE),
	{}
};

static const struct sb_name delete_flags[] = {
	SB_NAME(O_TRUNC),
	SB_NAME(O_NONBLOCK),
	{}
};

static const struct sb_name random_flags[] = {
	SB_NAME(GRND_NONBLOCK),
	SB_NAME(GRND_RANDOM),
	SB_NAME(GRND_INSECURE),
	{}
};

const struct sb_type sb_module_load_flags = { SB_FLAGS(load_flags, u32), .prefix = "MODULE_INIT_" };
const struct sb_type sb_module_delete_flags = { SB_FLAGS(delete_flags, u32), .prefix = "O_" };
const struct sb_type sb_random_flags = { SB_FLAGS(random_flags, u32), .prefix = "GRND_" };

static const struct sb_name namespace_kinds[] = {
	SB_NAME_AS(TIME_NS, BIT(7)),
	SB_NAME_AS(MNT_NS, BIT(17)),
	SB_NAME_AS(CGROUP_NS, BIT(25)),
	SB_NAME_AS(UTS_NS, BIT(26)),
	SB_NAME_AS(IPC_NS, BIT(27)),
	SB_NAME_AS(USER_NS, BIT(28)),
	SB_NAME_AS(PID_NS, BIT(29)),
	SB_NAME_AS(NET_NS, BIT(30)),
	{}
};

static const struct sb_name namespace_owners[] = {
	SB_NAME_AS(LISTNS_CURRENT_USER, U64_MAX),
	{}
};

static const struct sb_member listns_members[] = {
	SB_MEMBER_AT(0, u32, size, sb_uint),
	SB_MEMBER_AT(4, u32, spare, sb_hex32, .optional = true),
	SB_MEMBER_AT(8, u64, ns_id, sb_u64),
	SB_MEMBER_AT(16, u32, ns_type, SB_TYPE(SB_FLAGS(namespace_kinds, u32))),
	SB_MEMBER_AT(20, u32, spare2, sb_hex32, .optional = true),
	SB_MEMBER_AT(24, u64, user_ns_id, SB_TYPE(SB_ENUM(namespace_owners, u64))),
	{}
};

const struct sb_type sb_listns_request = { SB_IN(SB_TYPE(SB_STRUCT(u64[4], listns_members))) };
