// SPDX-License-Identifier: GPL-2.0
/* perf_event_open(): its flags and its attr. */
#include <uapi/linux/hw_breakpoint.h>
#include <uapi/linux/perf_event.h>

#include "perf.h"

/* The newest attr that we know. A program may pass it to any kernel. */
#define NEWEST_SIZE		176

/* The bit-fields, which offsetof() cannot find. */
#define BITS_AT			offsetofend(struct perf_event_attr, read_format)
#define FREQ_BIT		10
#define WATERMARK_BIT		14
#define USE_CLOCKID_BIT		25

static const struct sb_name flags[] = {
	SB_NAME(PERF_FLAG_FD_NO_GROUP),
	SB_NAME(PERF_FLAG_FD_OUTPUT),
	SB_NAME(PERF_FLAG_PID_CGROUP),
	SB_NAME(PERF_FLAG_FD_CLOEXEC),
	{}
};

static const struct sb_name types[] = {
	SB_NAME(PERF_TYPE_HARDWARE),
	SB_NAME(PERF_TYPE_SOFTWARE),
	SB_NAME(PERF_TYPE_TRACEPOINT),
	SB_NAME(PERF_TYPE_HW_CACHE),
	SB_NAME(PERF_TYPE_RAW),
	SB_NAME(PERF_TYPE_BREAKPOINT),
	{}
};

static const struct sb_name hardware_events[] = {
	SB_NAME(PERF_COUNT_HW_CPU_CYCLES),
	SB_NAME(PERF_COUNT_HW_INSTRUCTIONS),
	SB_NAME(PERF_COUNT_HW_CACHE_REFERENCES),
	SB_NAME(PERF_COUNT_HW_CACHE_MISSES),
	SB_NAME(PERF_COUNT_HW_BRANCH_INSTRUCTIONS),
	SB_NAME(PERF_COUNT_HW_BRANCH_MISSES),
	SB_NAME(PERF_COUNT_HW_BUS_CYCLES),
	SB_NAME(PERF_COUNT_HW_STALLED_CYCLES_FRONTEND),
	SB_NAME(PERF_COUNT_HW_STALLED_CYCLES_BACKEND),
	SB_NAME(PERF_COUNT_HW_REF_CPU_CYCLES),
	{}
};

static const struct sb_name software_events[] = {
	SB_NAME(PERF_COUNT_SW_CPU_CLOCK),
	SB_NAME(PERF_COUNT_SW_TASK_CLOCK),
	SB_NAME(PERF_COUNT_SW_PAGE_FAULTS),
	SB_NAME(PERF_COUNT_SW_CONTEXT_SWITCHES),
	SB_NAME(PERF_COUNT_SW_CPU_MIGRATIONS),
	SB_NAME(PERF_COUNT_SW_PAGE_FAULTS_MIN),
	SB_NAME(PERF_COUNT_SW_PAGE_FAULTS_MAJ),
	SB_NAME(PERF_COUNT_SW_ALIGNMENT_FAULTS),
	SB_NAME(PERF_COUNT_SW_EMULATION_FAULTS),
	SB_NAME(PERF_COUNT_SW_DUMMY),
	SB_NAME(PERF_COUNT_SW_BPF_OUTPUT),
	SB_NAME(PERF_COUNT_SW_CGROUP_SWITCHES),
	{}
};

static const struct sb_name caches[] = {
	SB_NAME(PERF_COUNT_HW_CACHE_L1D),
	SB_NAME(PERF_COUNT_HW_CACHE_L1I),
	SB_NAME(PERF_COUNT_HW_CACHE_LL),
	SB_NAME(PERF_COUNT_HW_CACHE_DTLB),
	SB_NAME(PERF_COUNT_HW_CACHE_ITLB),
	SB_NAME(PERF_COUNT_HW_CACHE_BPU),
	SB_NAME(PERF_COUNT_HW_CACHE_NODE),
	{}
};

static const struct sb_name cache_ops[] = {
	SB_NAME(PERF_COUNT_HW_CACHE_OP_READ),
	SB_NAME(PERF_COUNT_HW_CACHE_OP_WRITE),
	SB_NAME(PERF_COUNT_HW_CACHE_OP_PREFETCH),
	{}
};

static const struct sb_name cache_results[] = {
	SB_NAME(PERF_COUNT_HW_CACHE_RESULT_ACCESS),
	SB_NAME(PERF_COUNT_HW_CACHE_RESULT_MISS),
	{}
};

static const struct sb_name sample_types[] = {
	SB_NAME(PERF_SAMPLE_IP),
	SB_NAME(PERF_SAMPLE_TID),
	SB_NAME(PERF_SAMPLE_TIME),
	SB_NAME(PERF_SAMPLE_ADDR),
	SB_NAME(PERF_SAMPLE_READ),
	SB_NAME(PERF_SAMPLE_CALLCHAIN),
	SB_NAME(PERF_SAMPLE_ID),
	SB_NAME(PERF_SAMPLE_CPU),
	SB_NAME(PERF_SAMPLE_PERIOD),
	SB_NAME(PERF_SAMPLE_STREAM_ID),
	SB_NAME(PERF_SAMPLE_RAW),
	SB_NAME(PERF_SAMPLE_BRANCH_STACK),
	SB_NAME(PERF_SAMPLE_REGS_USER),
	SB_NAME(PERF_SAMPLE_STACK_USER),
	SB_NAME(PERF_SAMPLE_WEIGHT),
	SB_NAME(PERF_SAMPLE_DATA_SRC),
	SB_NAME(PERF_SAMPLE_IDENTIFIER),
	SB_NAME(PERF_SAMPLE_TRANSACTION),
	SB_NAME(PERF_SAMPLE_REGS_INTR),
	SB_NAME(PERF_SAMPLE_PHYS_ADDR),
	SB_NAME(PERF_SAMPLE_AUX),
	SB_NAME(PERF_SAMPLE_CGROUP),
	SB_NAME(PERF_SAMPLE_DATA_PAGE_SIZE),
	SB_NAME(PERF_SAMPLE_CODE_PAGE_SIZE),
	SB_NAME(PERF_SAMPLE_WEIGHT_STRUCT),
	{}
};

static const struct sb_name read_formats[] = {
	SB_NAME(PERF_FORMAT_TOTAL_TIME_ENABLED),
	SB_NAME(PERF_FORMAT_TOTAL_TIME_RUNNING),
	SB_NAME(PERF_FORMAT_ID),
	SB_NAME(PERF_FORMAT_GROUP),
	SB_NAME(PERF_FORMAT_LOST),
	{}
};

static const struct sb_name branch_types[] = {
	SB_NAME(PERF_SAMPLE_BRANCH_USER),
	SB_NAME(PERF_SAMPLE_BRANCH_KERNEL),
	SB_NAME(PERF_SAMPLE_BRANCH_HV),
	SB_NAME(PERF_SAMPLE_BRANCH_ANY),
	SB_NAME(PERF_SAMPLE_BRANCH_ANY_CALL),
	SB_NAME(PERF_SAMPLE_BRANCH_ANY_RETURN),
	SB_NAME(PERF_SAMPLE_BRANCH_IND_CALL),
	SB_NAME(PERF_SAMPLE_BRANCH_ABORT_TX),
	SB_NAME(PERF_SAMPLE_BRANCH_IN_TX),
	SB_NAME(PERF_SAMPLE_BRANCH_NO_TX),
	SB_NAME(PERF_SAMPLE_BRANCH_COND),
	SB_NAME(PERF_SAMPLE_BRANCH_CALL_STACK),
	SB_NAME(PERF_SAMPLE_BRANCH_IND_JUMP),
	SB_NAME(PERF_SAMPLE_BRANCH_CALL),
	SB_NAME(PERF_SAMPLE_BRANCH_NO_FLAGS),
	SB_NAME(PERF_SAMPLE_BRANCH_NO_CYCLES),
	SB_NAME(PERF_SAMPLE_BRANCH_TYPE_SAVE),
	SB_NAME(PERF_SAMPLE_BRANCH_HW_INDEX),
	SB_NAME(PERF_SAMPLE_BRANCH_PRIV_SAVE),
	SB_NAME_AS(PERF_SAMPLE_BRANCH_COUNTERS, BIT(19)),
	{}
};

static const struct sb_name breakpoint_types[] = {
	SB_NAME(HW_BREAKPOINT_RW),
	SB_NAME(HW_BREAKPOINT_R),
	SB_NAME(HW_BREAKPOINT_W),
	SB_NAME(HW_BREAKPOINT_X),
	{}
};

/* One field of a config, written as the C expression that would make it. */
static void print_field(struct sb_printer *p, const struct sb_name *names, u64 value,
			unsigned int shift)
{
	const struct sb_name *name = names ? sb_find_name(names, value) : NULL;

	if (shift)
		sb_putc(&p->out, '|');
	if (name)
		sb_print_name(p, name, "PERF_COUNT_");
	else
		sb_put_hex(&p->out, value);
	if (shift) {
		sb_puts(&p->out, "<<");
		sb_put_unsigned(&p->out, shift);
	}
}

/* On a machine with two kinds of core, the top half picks the PMU. */
static void print_pmu(struct sb_printer *p, u64 config)
{
	if (config >> PERF_PMU_TYPE_SHIFT)
		print_field(p, NULL, config >> PERF_PMU_TYPE_SHIFT, PERF_PMU_TYPE_SHIFT);
}

static void print_hardware(struct sb_printer *p, const struct sb_type *type, u64 config)
{
	print_field(p, hardware_events, config & PERF_HW_EVENT_MASK, 0);
	print_pmu(p, config);
}

static void print_software(struct sb_printer *p, const struct sb_type *type, u64 config)
{
	print_field(p, software_events, config, 0);
}

static void print_cache(struct sb_printer *p, const struct sb_type *type, u64 config)
{
	print_field(p, caches, (u8)config, 0);
	print_field(p, cache_ops, (u8)(config >> 8), 8);
	print_field(p, cache_results, (u16)(config >> 16), 16);
	print_pmu(p, config);
}

static void print_size(struct sb_printer *p, const struct sb_type *type, u64 size)
{
	sb_put_unsigned(&p->out, size);
	if (!size)
		sb_puts(&p->out, " (" __stringify(PERF_ATTR_SIZE_VER0) ")");
}

static bool has_bit(struct sb_bytes attr, unsigned int bit)
{
	return sb_load(attr, BITS_AT, sizeof(u64)) & BIT_ULL(bit);
}

static u32 type_of(struct sb_bytes attr)
{
	return sb_load_member(attr, struct perf_event_attr, type);
}

static const struct sb_type *select_config(struct sb_view *view, struct sb_bytes attr)
{
	static const struct sb_type hardware = { SB_SIZE(u64), .print = print_hardware };
	static const struct sb_type software = { SB_SIZE(u64), .print = print_software };
	static const struct sb_type cache = { SB_SIZE(u64), .print = print_cache };

	switch (type_of(attr)) {
	case PERF_TYPE_HARDWARE:
		return &hardware;
	case PERF_TYPE_SOFTWARE:
		return &software;
	case PERF_TYPE_HW_CACHE:
		return &cache;
	case PERF_TYPE_TRACEPOINT:
	case PERF_TYPE_BREAKPOINT:
		return &sb_u64;
	default:
		return &sb_hex64;
	}
}

#define AS(name, how)	.print = (how), SB_SIZE(u64), SB_LABEL(name)

static const struct sb_type *select_period(struct sb_view *view, struct sb_bytes attr)
{
	static const struct sb_type freq = { AS(sample_freq, sb_print_unsigned) };

	return has_bit(attr, FREQ_BIT) ? &freq : &sb_u64;
}

static const struct sb_type *select_wakeup(struct sb_view *view, struct sb_bytes attr)
{
	static const struct sb_type watermark = { AS(wakeup_watermark, sb_print_unsigned) };

	return has_bit(attr, WATERMARK_BIT) ? &watermark : &sb_uint;
}

static const struct sb_type *select_config1(struct sb_view *view, struct sb_bytes attr)
{
	static const struct sb_type bp_addr = { AS(bp_addr, sb_print_hex) };

	return type_of(attr) == PERF_TYPE_BREAKPOINT ? &bp_addr : &sb_hex64;
}

static const struct sb_type *select_config2(struct sb_view *view, struct sb_bytes attr)
{
	static const struct sb_type bp_len = { AS(bp_len, sb_print_unsigned) };

	return type_of(attr) == PERF_TYPE_BREAKPOINT ? &bp_len : &sb_hex64;
}

/* With use_clockid, zero is CLOCK_REALTIME. */
static const struct sb_type *select_clockid(struct sb_view *view, struct sb_bytes attr)
{
	if (has_bit(attr, USE_CLOCKID_BIT) || sb_load_member(attr, struct perf_event_attr, clockid))
		return &sb_clockid;
	return NULL;
}

static const struct sb_type event_type = { SB_ENUM(types, u32), .prefix = "PERF_TYPE_" };
static const struct sb_type attr_size = { SB_SIZE(u32), .print = print_size };
static const struct sb_type samples = { SB_FLAGS(sample_types, u64), .prefix = "PERF_SAMPLE_" };
static const struct sb_type formats = { SB_FLAGS(read_formats, u64), .prefix = "PERF_FORMAT_" };
static const struct sb_type branches = {
	SB_FLAGS(branch_types, u64), .prefix = "PERF_SAMPLE_BRANCH_",
};

static const struct sb_type breakpoint = {
	SB_FLAGS(breakpoint_types, u32), .prefix = "HW_BREAKPOINT_",
};

#define ALWAYS(...)	SB_MEMBER(struct perf_event_attr, __VA_ARGS__)
#define IF_SET(...)	SB_MEMBER(struct perf_event_attr, __VA_ARGS__, .optional = true)
#define NEWER(...)	SB_MEMBER_AT(__VA_ARGS__, .optional = true)
#define BITS(name, first, width, kind) \
	NEWER(BITS_AT, u64, name, kind, .shift = (first), .bits = (width))
#define AUX_BITS(name, first, width, kind) \
	NEWER(116, u32, name, kind, .shift = (first), .bits = (width))

static const struct sb_member attr_members[] = {
	ALWAYS(type, event_type),
	ALWAYS(size, attr_size),
	ALWAYS(config, sb_hex64, .select = select_config),
	IF_SET(sample_period, sb_u64, .select = select_period),
	IF_SET(sample_type, samples),
	IF_SET(read_format, formats),
	BITS(disabled, 0, 1, sb_uint),
	BITS(inherit, 1, 1, sb_uint),
	BITS(pinned, 2, 1, sb_uint),
	BITS(exclusive, 3, 1, sb_uint),
	BITS(exclude_user, 4, 1, sb_uint),
	BITS(exclude_kernel, 5, 1, sb_uint),
	BITS(exclude_hv, 6, 1, sb_uint),
	BITS(exclude_idle, 7, 1, sb_uint),
	BITS(mmap, 8, 1, sb_uint),
	BITS(comm, 9, 1, sb_uint),
	BITS(freq, FREQ_BIT, 1, sb_uint),
	BITS(inherit_stat, 11, 1, sb_uint),
	BITS(enable_on_exec, 12, 1, sb_uint),
	BITS(task, 13, 1, sb_uint),
	BITS(watermark, WATERMARK_BIT, 1, sb_uint),
	BITS(precise_ip, 15, 2, sb_uint),
	BITS(mmap_data, 17, 1, sb_uint),
	BITS(sample_id_all, 18, 1, sb_uint),
	BITS(exclude_host, 19, 1, sb_uint),
	BITS(exclude_guest, 20, 1, sb_uint),
	BITS(exclude_callchain_kernel, 21, 1, sb_uint),
	BITS(exclude_callchain_user, 22, 1, sb_uint),
	BITS(mmap2, 23, 1, sb_uint),
	BITS(comm_exec, 24, 1, sb_uint),
	BITS(use_clockid, USE_CLOCKID_BIT, 1, sb_uint),
	BITS(context_switch, 26, 1, sb_uint),
	BITS(write_backward, 27, 1, sb_uint),
	BITS(namespaces, 28, 1, sb_uint),
	BITS(ksymbol, 29, 1, sb_uint),
	BITS(bpf_event, 30, 1, sb_uint),
	BITS(aux_output, 31, 1, sb_uint),
	BITS(cgroup, 32, 1, sb_uint),
	BITS(text_poke, 33, 1, sb_uint),
	BITS(build_id, 34, 1, sb_uint),
	BITS(inherit_thread, 35, 1, sb_uint),
	BITS(remove_on_exec, 36, 1, sb_uint),
	BITS(sigtrap, 37, 1, sb_uint),
	BITS(defer_callchain, 38, 1, sb_uint),
	BITS(defer_output, 39, 1, sb_uint),
	BITS(__reserved_1, 40, 24, sb_hex32),
	IF_SET(wakeup_events, sb_uint, .select = select_wakeup),
	IF_SET(bp_type, breakpoint),
	IF_SET(config1, sb_hex64, .select = select_config1),
	IF_SET(config2, sb_hex64, .select = select_config2),
	IF_SET(branch_sample_type, branches),
	IF_SET(sample_regs_user, sb_hex64),
	IF_SET(sample_stack_user, sb_uint),
	ALWAYS(clockid, sb_clockid, .select = select_clockid),
	IF_SET(sample_regs_intr, sb_hex64),
	IF_SET(aux_watermark, sb_uint),
	IF_SET(sample_max_stack, sb_uint),
	IF_SET(__reserved_2, sb_hex32),
	IF_SET(aux_sample_size, sb_uint),
	AUX_BITS(aux_start_paused, 0, 1, sb_uint),
	AUX_BITS(aux_pause, 1, 1, sb_uint),
	AUX_BITS(aux_resume, 2, 1, sb_uint),
	AUX_BITS(__reserved_3, 3, 29, sb_hex32),
	NEWER(120, u64, sig_data, sb_hex64),
	NEWER(128, u64, config3, sb_hex64),
	NEWER(136, u64, config4, sb_hex64),
	NEWER(144, u16, sample_simd_regs_enabled, sb_uint),
	NEWER(146, u16, sample_simd_pred_reg_qwords, sb_uint),
	NEWER(148, u16, sample_simd_vec_reg_qwords, sb_uint),
	NEWER(150, u16, __reserved_4, sb_hex32),
	NEWER(152, u32, sample_simd_pred_reg_intr, sb_hex32),
	NEWER(156, u32, sample_simd_pred_reg_user, sb_hex32),
	NEWER(160, u64, sample_simd_vec_reg_intr, sb_hex64),
	NEWER(168, u64, sample_simd_vec_reg_user, sb_hex64),
	{}
};

static const struct sb_type attr = { SB_STRUCT(u8[NEWEST_SIZE], attr_members) };

static void capture_attr(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	u32 size;

	/* With E2BIG, the kernel has written its own size over the caller's. */
	if (sb_failed(cap->view.call) && cap->view.call->ret == -E2BIG)
		return;
	if (!address || !sb_peek(cap, &size, address + offsetof(struct perf_event_attr, size), 4))
		return;
	if ((size && size < PERF_ATTR_SIZE_VER0) || size > PAGE_SIZE)
		sb_capture_number(cap, address, size);
	else
		sb_capture_extensible(cap, address, size ?: PERF_ATTR_SIZE_VER0, NEWEST_SIZE);
}

static void print_attr(struct sb_printer *p, const struct sb_type *type, u64 address)
{
	u64 bad_size;

	if (sb_fact_number(&p->view, address, &bad_size))
		sb_printf(&p->out, "{ size: %llu }", bad_size);
	else
		sb_print_pointer(p, type, address);
}

static const struct sb_choice pid_kinds[] = {
	SB_WHEN(PERF_FLAG_PID_CGROUP, sb_fd),
	{}
};

const struct sb_type sb_perf_attr = {
	.capture = capture_attr, .print = print_attr, .target = &attr, SB_WORD,
};

const struct sb_type sb_perf_open_attr = {
	.capture = capture_attr, .print = print_attr, .target = &attr, SB_WORD,
	.capture_out = sb_capture_perf_failure, .note = sb_print_perf_failure,
	.finish = sb_finish_perf_failure,
};

const struct sb_type sb_perf_pid = {
	SB_CHOOSE_MASKED(4, PERF_FLAG_PID_CGROUP, pid_kinds), .otherwise = &sb_pid,
};

const struct sb_type sb_perf_flags = { SB_FLAGS(flags, unsigned long), .prefix = "PERF_FLAG_" };
