// SPDX-License-Identifier: GPL-2.0
/* The options of prctl(). */
#include <linux/prctl.h>
#include <linux/securebits.h>

#include "decode/signal/signal.h"
#include "security.h"

/* The kernel cuts a name that is too long, and needs no NUL after it. */
static void capture_name(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	sb_capture_string(cap, address, TASK_COMM_LEN - 1);
}

static void print_name(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	sb_print_mem(p, &sb_chars, mem);
}

static const struct sb_type name = { .print_mem = print_name, SB_SIZE(char[TASK_COMM_LEN]) };
static const struct sb_type name_in = {
	.capture = capture_name, .print = sb_print_string, SB_WORD,
};

static const struct sb_type name_out = { SB_OUT(name) };
static const struct sb_type signal_out = { SB_OUT(sb_signal) };
static const struct sb_type address_out = { SB_OUT(sb_address) };

static const struct sb_name dumpable_names[] = {
	SB_NAME_AS(SUID_DUMP_DISABLE, 0),
	SB_NAME_AS(SUID_DUMP_USER, 1),
	SB_NAME_AS(SUID_DUMP_ROOT, 2),
	{}
};

static const struct sb_name timing_names[] = {
	SB_NAME(PR_TIMING_STATISTICAL),
	SB_NAME(PR_TIMING_TIMESTAMP),
	{}
};

static const struct sb_name tsc_names[] = {
	SB_NAME(PR_TSC_ENABLE),
	SB_NAME(PR_TSC_SIGSEGV),
	{}
};

static const struct sb_name unalign_names[] = {
	SB_NAME(PR_UNALIGN_NOPRINT),
	SB_NAME(PR_UNALIGN_SIGBUS),
	{}
};

static const struct sb_name securebit_names[] = {
	SB_NAME(SECBIT_NOROOT),
	SB_NAME(SECBIT_NOROOT_LOCKED),
	SB_NAME(SECBIT_NO_SETUID_FIXUP),
	SB_NAME(SECBIT_NO_SETUID_FIXUP_LOCKED),
	SB_NAME(SECBIT_KEEP_CAPS),
	SB_NAME(SECBIT_KEEP_CAPS_LOCKED),
	SB_NAME(SECBIT_NO_CAP_AMBIENT_RAISE),
	SB_NAME(SECBIT_NO_CAP_AMBIENT_RAISE_LOCKED),
	SB_NAME_AS(SECBIT_EXEC_RESTRICT_FILE, BIT(8)),
	SB_NAME_AS(SECBIT_EXEC_RESTRICT_FILE_LOCKED, BIT(9)),
	SB_NAME_AS(SECBIT_EXEC_DENY_INTERACTIVE, BIT(10)),
	SB_NAME_AS(SECBIT_EXEC_DENY_INTERACTIVE_LOCKED, BIT(11)),
	{}
};

static const struct sb_name mce_op_names[] = {
	SB_NAME(PR_MCE_KILL_CLEAR),
	SB_NAME(PR_MCE_KILL_SET),
	{}
};

static const struct sb_name mce_policy_names[] = {
	SB_NAME(PR_MCE_KILL_LATE),
	SB_NAME(PR_MCE_KILL_EARLY),
	SB_NAME(PR_MCE_KILL_DEFAULT),
	{}
};

static const struct sb_name mm_field_names[] = {
	SB_NAME(PR_SET_MM_START_CODE),
	SB_NAME(PR_SET_MM_END_CODE),
	SB_NAME(PR_SET_MM_START_DATA),
	SB_NAME(PR_SET_MM_END_DATA),
	SB_NAME(PR_SET_MM_START_STACK),
	SB_NAME(PR_SET_MM_START_BRK),
	SB_NAME(PR_SET_MM_BRK),
	SB_NAME(PR_SET_MM_ARG_START),
	SB_NAME(PR_SET_MM_ARG_END),
	SB_NAME(PR_SET_MM_ENV_START),
	SB_NAME(PR_SET_MM_ENV_END),
	SB_NAME(PR_SET_MM_AUXV),
	SB_NAME(PR_SET_MM_EXE_FILE),
	SB_NAME(PR_SET_MM_MAP),
	SB_NAME(PR_SET_MM_MAP_SIZE),
	{}
};

static const struct sb_name ptracer_names[] = {
	SB_NAME(PR_SET_PTRACER_ANY),
	{}
};

static const struct sb_name ambient_op_names[] = {
	SB_NAME(PR_CAP_AMBIENT_IS_SET),
	SB_NAME(PR_CAP_AMBIENT_RAISE),
	SB_NAME(PR_CAP_AMBIENT_LOWER),
	SB_NAME(PR_CAP_AMBIENT_CLEAR_ALL),
	{}
};

static const struct sb_name speculation_names[] = {
	SB_NAME(PR_SPEC_STORE_BYPASS),
	SB_NAME(PR_SPEC_INDIRECT_BRANCH),
	SB_NAME(PR_SPEC_L1D_FLUSH),
	{}
};

static const struct sb_name mitigation_names[] = {
	SB_NAME(PR_SPEC_NOT_AFFECTED),
	SB_NAME(PR_SPEC_PRCTL),
	SB_NAME(PR_SPEC_ENABLE),
	SB_NAME(PR_SPEC_DISABLE),
	SB_NAME(PR_SPEC_FORCE_DISABLE),
	SB_NAME(PR_SPEC_DISABLE_NOEXEC),
	{}
};

static const struct sb_name pac_key_names[] = {
	SB_NAME(PR_PAC_APIAKEY),
	SB_NAME(PR_PAC_APIBKEY),
	SB_NAME(PR_PAC_APDAKEY),
	SB_NAME(PR_PAC_APDBKEY),
	SB_NAME(PR_PAC_APGAKEY),
	{}
};

static const struct sb_name tagging_names[] = {
	SB_NAME(PR_TAGGED_ADDR_ENABLE),
	SB_NAME(PR_MTE_TCF_SYNC),
	SB_NAME(PR_MTE_TCF_ASYNC),
	SB_NAME_AS(PR_MTE_STORE_ONLY, BIT(19)),
	{}
};

static const struct sb_name dispatch_names[] = {
	SB_NAME(PR_SYS_DISPATCH_OFF),
	SB_NAME(PR_SYS_DISPATCH_ON),
	SB_NAME_AS(PR_SYS_DISPATCH_INCLUSIVE_ON, 2),
	{}
};

static const struct sb_name core_op_names[] = {
	SB_NAME(PR_SCHED_CORE_GET),
	SB_NAME(PR_SCHED_CORE_CREATE),
	SB_NAME(PR_SCHED_CORE_SHARE_TO),
	SB_NAME(PR_SCHED_CORE_SHARE_FROM),
	{}
};

static const struct sb_name core_scope_names[] = {
	SB_NAME(PR_SCHED_CORE_SCOPE_THREAD),
	SB_NAME(PR_SCHED_CORE_SCOPE_THREAD_GROUP),
	SB_NAME(PR_SCHED_CORE_SCOPE_PROCESS_GROUP),
	{}
};

static const struct sb_name mdwe_names[] = {
	SB_NAME_AS(PR_MDWE_REFUSE_EXEC_GAIN, BIT(0)),
	SB_NAME_AS(PR_MDWE_NO_INHERIT, BIT(1)),
	{}
};

static const struct sb_name vma_op_names[] = {
	SB_NAME(PR_SET_VMA_ANON_NAME),
	{}
};

static const struct sb_name shadow_stack_names[] = {
	SB_NAME_AS(PR_SHADOW_STACK_ENABLE, BIT(0)),
	SB_NAME_AS(PR_SHADOW_STACK_WRITE, BIT(1)),
	SB_NAME_AS(PR_SHADOW_STACK_PUSH, BIT(2)),
	{}
};

static const struct sb_name timer_id_names[] = {
	SB_NAME_AS(PR_TIMER_CREATE_RESTORE_IDS_OFF, 0),
	SB_NAME_AS(PR_TIMER_CREATE_RESTORE_IDS_ON, 1),
	SB_NAME_AS(PR_TIMER_CREATE_RESTORE_IDS_GET, 2),
	{}
};

static const struct sb_name futex_hash_names[] = {
	SB_NAME_AS(PR_FUTEX_HASH_SET_SLOTS, 1),
	SB_NAME_AS(PR_FUTEX_HASH_GET_SLOTS, 2),
	{}
};

static const struct sb_name slice_op_names[] = {
	SB_NAME_AS(PR_RSEQ_SLICE_EXTENSION_GET, 1),
	SB_NAME_AS(PR_RSEQ_SLICE_EXTENSION_SET, 2),
	{}
};

#define CONSTANT(table)	SB_ENUM(table, unsigned long), .prefix = "PR_"
#define FLAGS(table)	SB_FLAGS(table, unsigned long), .prefix = "PR_"

static const struct sb_type dumpable = { SB_ENUM(dumpable_names, unsigned long) };
static const struct sb_type timing = { CONSTANT(timing_names) };
static const struct sb_type tsc = { SB_ENUM(tsc_names, u32), .prefix = "PR_" };
static const struct sb_type tsc_out = { SB_OUT(tsc) };
static const struct sb_type unalign = { FLAGS(unalign_names) };
static const struct sb_type securebits = {
	SB_FLAGS(securebit_names, unsigned long), .prefix = "SECBIT_",
};

static const struct sb_type mce_op = { CONSTANT(mce_op_names) };
static const struct sb_type mce_policy = { CONSTANT(mce_policy_names) };
static const struct sb_type mm_field = { SB_ENUM(mm_field_names, int), .prefix = "PR_" };
static const struct sb_type ambient_op = { CONSTANT(ambient_op_names) };
static const struct sb_type speculation = { CONSTANT(speculation_names) };
static const struct sb_type mitigation = { FLAGS(mitigation_names) };
static const struct sb_type pac_keys = { FLAGS(pac_key_names) };
static const struct sb_type tagging = { FLAGS(tagging_names) };
static const struct sb_type dispatch = { CONSTANT(dispatch_names) };
static const struct sb_type core_op = { SB_ENUM(core_op_names, u32), .prefix = "PR_" };
static const struct sb_type core_scope = { SB_ENUM(core_scope_names, u32), .prefix = "PR_" };
static const struct sb_type mdwe = { FLAGS(mdwe_names) };
static const struct sb_type vma_op = { CONSTANT(vma_op_names) };
static const struct sb_type shadow_stack = { FLAGS(shadow_stack_names) };
static const struct sb_type shadow_stack_out = { SB_OUT(shadow_stack) };
static const struct sb_type timer_ids = { CONSTANT(timer_id_names) };
static const struct sb_type futex_hash = { CONSTANT(futex_hash_names) };
static const struct sb_type slice_op = { CONSTANT(slice_op_names) };

/* Some options have operations of their own, in the second argument. */
static const struct sb_choice ptracers[] = {
	SB_WHEN((u32)PR_SET_PTRACER_ANY, SB_TYPE(SB_ENUM(ptracer_names, int), .prefix = "PR_")),
	{}
};

static const struct sb_choice mce_values[] = {
	SB_WHEN(PR_MCE_KILL_SET, mce_policy),
	{}
};

static const struct sb_choice mm_values[] = {
	SB_WHEN(PR_SET_MM_EXE_FILE, sb_fd),
	SB_WHEN(PR_SET_MM_MAP_SIZE, sb_int_out),
	{}
};

static const struct sb_choice mm_sizes[] = {
	SB_WHEN(PR_SET_MM_AUXV, sb_ulong),
	SB_WHEN(PR_SET_MM_MAP, sb_ulong),
	{}
};

static const struct sb_choice ambient_values[] = {
	SB_WHEN(PR_CAP_AMBIENT_CLEAR_ALL, sb_reserved),
	{}
};

static const struct sb_choice vma_values[] = {
	SB_WHEN(PR_SET_VMA_ANON_NAME, sb_string),
	{}
};

static const struct sb_type ptracer = { SB_CHOOSE(1, ptracers), .otherwise = &sb_pid };
static const struct sb_type mce_value = { SB_CHOOSE(1, mce_values), .otherwise = &sb_reserved };
static const struct sb_type mm_value = { SB_CHOOSE(1, mm_values), .otherwise = &sb_address };
static const struct sb_type mm_size = { SB_CHOOSE(1, mm_sizes), .otherwise = &sb_reserved };
static const struct sb_type ambient = { SB_CHOOSE(1, ambient_values), .otherwise = &sb_capability };
static const struct sb_type vma_value = { SB_CHOOSE(1, vma_values), .otherwise = &sb_hex };

static const struct sb_operation options[] = {
	{ SB_NAME(PR_SET_PDEATHSIG), { &sb_signal } },
	{ SB_NAME(PR_GET_PDEATHSIG), { &signal_out } },
	{ SB_NAME(PR_GET_DUMPABLE), .result = &dumpable },
	{ SB_NAME(PR_SET_DUMPABLE), { &dumpable } },
	{ SB_NAME(PR_GET_UNALIGN), { &sb_int_out } },
	{ SB_NAME(PR_SET_UNALIGN), { &unalign } },
	{ SB_NAME(PR_GET_KEEPCAPS) },
	{ SB_NAME(PR_SET_KEEPCAPS), { &sb_ulong } },
	{ SB_NAME(PR_GET_FPEMU), { &sb_int_out } },
	{ SB_NAME(PR_SET_FPEMU), { &sb_hex } },
	{ SB_NAME(PR_GET_FPEXC), { &sb_int_out } },
	{ SB_NAME(PR_SET_FPEXC), { &sb_hex } },
	{ SB_NAME(PR_GET_TIMING), .result = &timing },
	{ SB_NAME(PR_SET_TIMING), { &timing } },
	{ SB_NAME(PR_SET_NAME), { &name_in } },
	{ SB_NAME(PR_GET_NAME), { &name_out } },
	{ SB_NAME(PR_GET_ENDIAN), { &sb_int_out } },
	{ SB_NAME(PR_SET_ENDIAN), { &sb_ulong } },
	{ SB_NAME(PR_GET_SECCOMP), .result = &sb_seccomp_mode },
	{ SB_NAME(PR_SET_SECCOMP), { &sb_seccomp_mode, &sb_seccomp_mode_filter } },
	{ SB_NAME(PR_CAPBSET_READ), { &sb_capability } },
	{ SB_NAME(PR_CAPBSET_DROP), { &sb_capability } },
	{ SB_NAME(PR_GET_TSC), { &tsc_out } },
	{ SB_NAME(PR_SET_TSC), { &tsc } },
	{ SB_NAME(PR_GET_SECUREBITS), .result = &securebits },
	{ SB_NAME(PR_SET_SECUREBITS), { &securebits } },
	{ SB_NAME(PR_SET_TIMERSLACK), { &sb_ulong } },
	{ SB_NAME(PR_GET_TIMERSLACK), .result = &sb_ulong },
	{ SB_NAME(PR_TASK_PERF_EVENTS_DISABLE) },
	{ SB_NAME(PR_TASK_PERF_EVENTS_ENABLE) },
	{ SB_NAME(PR_MCE_KILL), { &mce_op, &mce_value }, .strict = true },
	{ SB_NAME(PR_MCE_KILL_GET), .result = &mce_policy, .strict = true },
	{ SB_NAME(PR_SET_MM), { &mm_field, &mm_value, &mm_size }, .strict = true },
	{ SB_NAME(PR_SET_CHILD_SUBREAPER), { &sb_ulong } },
	{ SB_NAME(PR_GET_CHILD_SUBREAPER), { &sb_int_out } },
	{ SB_NAME(PR_SET_NO_NEW_PRIVS), { &sb_ulong }, .strict = true },
	{ SB_NAME(PR_GET_NO_NEW_PRIVS), .strict = true },
	{ SB_NAME(PR_GET_TID_ADDRESS), { &address_out } },
	{ SB_NAME(PR_SET_THP_DISABLE), { &sb_ulong }, .strict = true },
	{ SB_NAME(PR_GET_THP_DISABLE), .strict = true },
	{ SB_NAME(PR_MPX_ENABLE_MANAGEMENT) },
	{ SB_NAME(PR_MPX_DISABLE_MANAGEMENT) },
	{ SB_NAME(PR_SET_FP_MODE), { &sb_hex } },
	{ SB_NAME(PR_GET_FP_MODE) },
	{ SB_NAME(PR_CAP_AMBIENT), { &ambient_op, &ambient }, .strict = true },
	{ SB_NAME(PR_SVE_SET_VL), { &sb_hex }, .result = &sb_hex },
	{ SB_NAME(PR_SVE_GET_VL), .result = &sb_hex },
	{ SB_NAME(PR_GET_SPECULATION_CTRL), { &speculation }, .result = &mitigation,
	  .strict = true },
	{ SB_NAME(PR_SET_SPECULATION_CTRL), { &speculation, &mitigation }, .strict = true },
	{ SB_NAME(PR_PAC_RESET_KEYS), { &pac_keys }, .strict = true },
	{ SB_NAME(PR_SET_TAGGED_ADDR_CTRL), { &tagging }, .strict = true },
	{ SB_NAME(PR_GET_TAGGED_ADDR_CTRL), .result = &tagging, .strict = true },
	{ SB_NAME(PR_SET_IO_FLUSHER), { &sb_ulong }, .strict = true },
	{ SB_NAME(PR_GET_IO_FLUSHER), .strict = true },
	{ SB_NAME(PR_SET_SYSCALL_USER_DISPATCH),
	  { &dispatch, &sb_address, &sb_ulong, &sb_address } },
	{ SB_NAME(PR_PAC_SET_ENABLED_KEYS), { &pac_keys, &pac_keys }, .strict = true },
	{ SB_NAME(PR_PAC_GET_ENABLED_KEYS), .result = &pac_keys, .strict = true },
	{ SB_NAME(PR_SCHED_CORE), { &core_op, &sb_pid, &core_scope, &sb_address } },
	{ SB_NAME(PR_SME_SET_VL), { &sb_hex }, .result = &sb_hex },
	{ SB_NAME(PR_SME_GET_VL), .result = &sb_hex },
	{ SB_NAME_AS(PR_SET_MDWE, 65), { &mdwe }, .strict = true },
	{ SB_NAME_AS(PR_GET_MDWE, 66), .result = &mdwe, .strict = true },
	{ SB_NAME_AS(PR_SET_MEMORY_MERGE, 67), { &sb_ulong }, .strict = true },
	{ SB_NAME_AS(PR_GET_MEMORY_MERGE, 68), .strict = true },
	{ SB_NAME_AS(PR_GET_SHADOW_STACK_STATUS, 74), { &shadow_stack_out }, .strict = true },
	{ SB_NAME_AS(PR_SET_SHADOW_STACK_STATUS, 75), { &shadow_stack }, .strict = true },
	{ SB_NAME_AS(PR_LOCK_SHADOW_STACK_STATUS, 76), { &shadow_stack }, .strict = true },
	{ SB_NAME_AS(PR_TIMER_CREATE_RESTORE_IDS, 77), { &timer_ids }, .strict = true },
	{ SB_NAME_AS(PR_FUTEX_HASH, 78), { &futex_hash, &sb_ulong }, .strict = true },
	{ SB_NAME_AS(PR_RSEQ_SLICE_EXTENSION, 79), { &slice_op, &sb_hex }, .strict = true },
	{ SB_NAME_AS(PR_GET_CFI, 80), { &sb_ulong, &sb_address }, .strict = true },
	{ SB_NAME_AS(PR_SET_CFI, 81), { &sb_ulong, &sb_hex }, .strict = true },
	{ SB_NAME_AS(PR_GET_AUXV, 0x41555856), { &sb_address, &sb_ulong }, .strict = true },
	{ SB_NAME(PR_SET_VMA), { &vma_op, &sb_address, &sb_ulong, &vma_value } },
	{ SB_NAME(PR_SET_PTRACER), { &ptracer } },
	{}
};

SB_DEFINE_OPERATIONS(sb_prctl_option, sb_prctl_operand, options, "PR_");
