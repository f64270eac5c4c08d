// SPDX-License-Identifier: GPL-2.0
/* The commands of bpf(), each with its part of the attr. */
#include <uapi/linux/bpf.h>

#include "base/compat.h"
#include "security.h"

/* The attr's pointers have 64 bits in any program. */
static const struct sb_type string = {
	.capture = sb_capture_text, .print = sb_print_string, SB_SIZE(u64),
};

#define ATTR(...)	SB_MEMBER(union bpf_attr, __VA_ARGS__)
#define PART(part, member, kind, ...)							\
	{ SB_TEXT(#member), SB_PLACE(union bpf_attr, union bpf_attr, part.member),	\
	  .type = &(kind), __VA_ARGS__ }

static const struct sb_member map_members[] = {
	ATTR(map_type, sb_bpf_map_type),
	ATTR(key_size, sb_uint),
	ATTR(value_size, sb_uint),
	ATTR(max_entries, sb_uint),
	ATTR(map_flags, sb_bpf_map_flags, .optional = true),
	ATTR(inner_map_fd, sb_fd, .optional = true),
	ATTR(numa_node, sb_uint, .optional = true),
	ATTR(map_name, sb_chars, .optional = true),
	ATTR(map_ifindex, sb_uint, .optional = true),
	ATTR(btf_fd, sb_fd, .optional = true),
	ATTR(btf_key_type_id, sb_uint, .optional = true),
	ATTR(btf_value_type_id, sb_uint, .optional = true),
	ATTR(btf_vmlinux_value_type_id, sb_uint, .optional = true),
	SB_MEMBER_AT(64, u64, map_extra, sb_hex64, .optional = true),
	{}
};

static const struct sb_member elem_members[] = {
	ATTR(map_fd, sb_fd),
	ATTR(key, sb_address64, .optional = true),
	ATTR(value, sb_address64, .optional = true),
	ATTR(flags, sb_bpf_elem_flags, .optional = true),
	{}
};

static const struct sb_member next_key_members[] = {
	ATTR(map_fd, sb_fd),
	ATTR(key, sb_address64),
	ATTR(next_key, sb_address64),
	{}
};

static const struct sb_member batch_members[] = {
	PART(batch, in_batch, sb_address64),
	PART(batch, out_batch, sb_address64),
	PART(batch, keys, sb_address64),
	PART(batch, values, sb_address64),
	PART(batch, count, sb_uint),
	PART(batch, map_fd, sb_fd),
	PART(batch, elem_flags, sb_bpf_elem_flags, .optional = true),
	PART(batch, flags, sb_hex64, .optional = true),
	{}
};

static const struct sb_member prog_members[] = {
	ATTR(prog_type, sb_bpf_prog_type),
	ATTR(insn_cnt, sb_uint),
	ATTR(insns, sb_address64),
	ATTR(license, string),
	ATTR(log_level, sb_uint, .optional = true),
	ATTR(log_size, sb_uint, .optional = true),
	ATTR(log_buf, sb_address64, .optional = true),
	ATTR(kern_version, sb_hex32, .optional = true),
	ATTR(prog_flags, sb_bpf_prog_flags, .optional = true),
	ATTR(prog_name, sb_chars, .optional = true),
	ATTR(prog_ifindex, sb_uint, .optional = true),
	ATTR(expected_attach_type, sb_bpf_attach_type, .optional = true),
	ATTR(prog_btf_fd, sb_fd, .optional = true),
	ATTR(func_info_rec_size, sb_uint, .optional = true),
	ATTR(func_info, sb_address64, .optional = true),
	ATTR(func_info_cnt, sb_uint, .optional = true),
	ATTR(line_info_rec_size, sb_uint, .optional = true),
	ATTR(line_info, sb_address64, .optional = true),
	ATTR(line_info_cnt, sb_uint, .optional = true),
	ATTR(attach_btf_id, sb_uint, .optional = true),
	ATTR(attach_prog_fd, sb_fd, .optional = true),
	SB_MEMBER_AT(116, u32, core_relo_cnt, sb_uint, .optional = true),
	SB_MEMBER_AT(120, u64, fd_array, sb_address64, .optional = true),
	SB_MEMBER_AT(128, u64, core_relos, sb_address64, .optional = true),
	SB_MEMBER_AT(136, u32, core_relo_rec_size, sb_uint, .optional = true),
	{}
};

static const struct sb_member object_members[] = {
	ATTR(pathname, string),
	ATTR(bpf_fd, sb_fd, .optional = true),
	ATTR(file_flags, sb_bpf_map_flags, .optional = true),
	{}
};

/* target_fd stays a number wherever it is: for some attach types it is an interface's index. */
static const struct sb_member attach_members[] = {
	ATTR(target_fd, sb_uint),
	ATTR(attach_bpf_fd, sb_fd),
	ATTR(attach_type, sb_bpf_attach_type),
	ATTR(attach_flags, sb_bpf_attach_flags, .optional = true),
	ATTR(replace_bpf_fd, sb_fd, .optional = true),
	{}
};

static const struct sb_member next_id_members[] = {
	ATTR(start_id, sb_uint),
	ATTR(next_id, sb_uint),
	{}
};

static const struct sb_member by_id_members[] = {
	ATTR(start_id, SB_TYPE(SB_LABEL(id), SB_SIZE(u32), .print = sb_print_unsigned)),
	ATTR(next_id, sb_uint, .optional = true),
	ATTR(open_flags, sb_bpf_map_flags, .optional = true),
	{}
};

static const struct sb_member run_members[] = {
	PART(test, prog_fd, sb_fd),
	PART(test, retval, sb_uint),
	PART(test, data_size_in, sb_uint, .optional = true),
	PART(test, data_size_out, sb_uint, .optional = true),
	PART(test, data_in, sb_address64, .optional = true),
	PART(test, data_out, sb_address64, .optional = true),
	PART(test, repeat, sb_uint, .optional = true),
	PART(test, duration, sb_uint, .optional = true),
	PART(test, ctx_size_in, sb_uint, .optional = true),
	PART(test, ctx_size_out, sb_uint, .optional = true),
	PART(test, ctx_in, sb_address64, .optional = true),
	PART(test, ctx_out, sb_address64, .optional = true),
	PART(test, flags, sb_hex32, .optional = true),
	PART(test, cpu, sb_uint, .optional = true),
	SB_MEMBER_AT(72, u32, batch_size, sb_uint, .optional = true),
	{}
};

static const struct sb_member info_members[] = {
	PART(info, bpf_fd, sb_fd),
	PART(info, info_len, sb_uint),
	PART(info, info, sb_address64),
	{}
};

static const struct sb_member query_members[] = {
	PART(query, target_fd, sb_uint),
	PART(query, attach_type, sb_bpf_attach_type),
	PART(query, query_flags, sb_hex32, .optional = true),
	PART(query, attach_flags, sb_bpf_attach_flags, .optional = true),
	PART(query, prog_ids, sb_address64),
	PART(query, prog_cnt, sb_uint),
	{}
};

static const struct sb_member tracepoint_members[] = {
	PART(raw_tracepoint, name, string),
	PART(raw_tracepoint, prog_fd, sb_fd),
	{}
};

static const struct sb_member btf_load_members[] = {
	ATTR(btf, sb_address64),
	ATTR(btf_log_buf, sb_address64, .optional = true),
	ATTR(btf_size, sb_uint),
	ATTR(btf_log_size, sb_uint, .optional = true),
	ATTR(btf_log_level, sb_uint, .optional = true),
	{}
};

static const struct sb_member link_members[] = {
	PART(link_create, prog_fd, sb_fd),
	PART(link_create, target_fd, sb_uint),
	PART(link_create, attach_type, sb_bpf_attach_type),
	PART(link_create, flags, sb_hex32, .optional = true),
	{}
};

static const struct sb_member update_members[] = {
	PART(link_update, link_fd, sb_fd),
	PART(link_update, new_prog_fd, sb_fd),
	PART(link_update, flags, sb_bpf_attach_flags, .optional = true),
	PART(link_update, old_prog_fd, sb_fd, .optional = true),
	{}
};

static const struct sb_member link_fd_members[] = {
	PART(iter_create, link_fd, sb_fd),
	PART(iter_create, flags, sb_hex32, .optional = true),
	{}
};

static const struct sb_member stats_members[] = {
	PART(enable_stats, type, sb_uint),
	{}
};

static const struct sb_member bind_members[] = {
	PART(prog_bind_map, prog_fd, sb_fd),
	PART(prog_bind_map, map_fd, sb_fd),
	PART(prog_bind_map, flags, sb_hex32, .optional = true),
	{}
};

/* Decoded as far as the member @last. Anything beyond that is not zero shows as a cut. */
#define UP_TO(last, table)	FIRST(offsetofend(union bpf_attr, last), table)
#define FIRST(bytes, table)	SB_TYPE(SB_STRUCT(u8[bytes], table))

static const struct sb_type map = { SB_IN(FIRST(72, map_members)), SB_BYTES(2) };
static const struct sb_type elem = { SB_IN(UP_TO(flags, elem_members)), SB_BYTES(2) };
static const struct sb_type next_key = { SB_IN(UP_TO(next_key, next_key_members)), SB_BYTES(2) };
static const struct sb_type batch = { SB_INOUT(UP_TO(batch.flags, batch_members)), SB_BYTES(2) };
static const struct sb_type prog = { SB_IN(FIRST(140, prog_members)), SB_BYTES(2) };
static const struct sb_type object = { SB_IN(UP_TO(file_flags, object_members)), SB_BYTES(2) };
static const struct sb_type attach = { SB_IN(UP_TO(replace_bpf_fd, attach_members)), SB_BYTES(2) };
static const struct sb_type next_id = { SB_INOUT(UP_TO(next_id, next_id_members)), SB_BYTES(2) };
static const struct sb_type by_id = { SB_IN(UP_TO(open_flags, by_id_members)), SB_BYTES(2) };
static const struct sb_type run = { SB_INOUT(FIRST(76, run_members)), SB_BYTES(2) };
static const struct sb_type info = { SB_INOUT(UP_TO(info.info, info_members)), SB_BYTES(2) };
static const struct sb_type query = { SB_INOUT(UP_TO(query.prog_cnt, query_members)), SB_BYTES(2) };
static const struct sb_type tracepoint = {
	SB_IN(UP_TO(raw_tracepoint.prog_fd, tracepoint_members)), SB_BYTES(2),
};

static const struct sb_type btf = { SB_IN(UP_TO(btf_log_level, btf_load_members)), SB_BYTES(2) };
static const struct sb_type link = { SB_IN(UP_TO(link_create.flags, link_members)), SB_BYTES(2) };
static const struct sb_type update = {
	SB_IN(UP_TO(link_update.old_prog_fd, update_members)), SB_BYTES(2),
};

static const struct sb_type link_fd = {
	SB_IN(UP_TO(iter_create.flags, link_fd_members)), SB_BYTES(2),
};

static const struct sb_type stats = { SB_IN(UP_TO(enable_stats.type, stats_members)), SB_BYTES(2) };
static const struct sb_type bind = { SB_IN(UP_TO(prog_bind_map.flags, bind_members)), SB_BYTES(2) };

static const struct sb_operation commands[] = {
	{ SB_NAME(BPF_MAP_CREATE), { &map }, .result = &sb_fd },
	{ SB_NAME(BPF_MAP_LOOKUP_ELEM), { &elem } },
	{ SB_NAME(BPF_MAP_UPDATE_ELEM), { &elem } },
	{ SB_NAME(BPF_MAP_DELETE_ELEM), { &elem } },
	{ SB_NAME(BPF_MAP_GET_NEXT_KEY), { &next_key } },
	{ SB_NAME(BPF_PROG_LOAD), { &prog }, .result = &sb_fd },
	{ SB_NAME(BPF_OBJ_PIN), { &object } },
	{ SB_NAME(BPF_OBJ_GET), { &object }, .result = &sb_fd },
	{ SB_NAME(BPF_PROG_ATTACH), { &attach } },
	{ SB_NAME(BPF_PROG_DETACH), { &attach } },
	{ SB_NAME(BPF_PROG_TEST_RUN), { &run } },
	{ SB_NAME(BPF_PROG_GET_NEXT_ID), { &next_id } },
	{ SB_NAME(BPF_MAP_GET_NEXT_ID), { &next_id } },
	{ SB_NAME(BPF_PROG_GET_FD_BY_ID), { &by_id }, .result = &sb_fd },
	{ SB_NAME(BPF_MAP_GET_FD_BY_ID), { &by_id }, .result = &sb_fd },
	{ SB_NAME(BPF_OBJ_GET_INFO_BY_FD), { &info } },
	{ SB_NAME(BPF_PROG_QUERY), { &query } },
	{ SB_NAME(BPF_RAW_TRACEPOINT_OPEN), { &tracepoint }, .result = &sb_fd },
	{ SB_NAME(BPF_BTF_LOAD), { &btf }, .result = &sb_fd },
	{ SB_NAME(BPF_BTF_GET_FD_BY_ID), { &by_id }, .result = &sb_fd },
	{ SB_NAME(BPF_TASK_FD_QUERY), { &sb_address } },
	{ SB_NAME(BPF_MAP_LOOKUP_AND_DELETE_ELEM), { &elem } },
	{ SB_NAME(BPF_MAP_FREEZE), { &elem } },
	{ SB_NAME(BPF_BTF_GET_NEXT_ID), { &next_id } },
	{ SB_NAME(BPF_MAP_LOOKUP_BATCH), { &batch } },
	{ SB_NAME(BPF_MAP_LOOKUP_AND_DELETE_BATCH), { &batch } },
	{ SB_NAME(BPF_MAP_UPDATE_BATCH), { &batch } },
	{ SB_NAME(BPF_MAP_DELETE_BATCH), { &batch } },
	{ SB_NAME(BPF_LINK_CREATE), { &link }, .result = &sb_fd },
	{ SB_NAME(BPF_LINK_UPDATE), { &update } },
	{ SB_NAME(BPF_LINK_GET_FD_BY_ID), { &by_id }, .result = &sb_fd },
	{ SB_NAME(BPF_LINK_GET_NEXT_ID), { &next_id } },
	{ SB_NAME(BPF_ENABLE_STATS), { &stats }, .result = &sb_fd },
	{ SB_NAME(BPF_ITER_CREATE), { &link_fd }, .result = &sb_fd },
	{ SB_NAME(BPF_LINK_DETACH), { &link_fd } },
	{ SB_NAME(BPF_PROG_BIND_MAP), { &bind } },
	{ SB_NAME_AS(BPF_TOKEN_CREATE, 36), { &sb_address }, .result = &sb_fd },
	{ SB_NAME_AS(BPF_PROG_STREAM_READ_BY_FD, 37), { &sb_address } },
	{ SB_NAME_AS(BPF_PROG_ASSOC_STRUCT_OPS, 38), { &sb_address } },
	{}
};

static void print_cmd(struct sb_printer *p, const struct sb_type *type, u64 cmd)
{
	static const struct sb_name common = SB_NAME_AS(BPF_COMMON_ATTRS, SB_BPF_COMMON_ATTRS);

	sb_print_operation(p, commands, "BPF_", cmd & ~SB_BPF_COMMON_ATTRS);
	if (cmd & SB_BPF_COMMON_ATTRS) {
		sb_putc(&p->out, '|');
		sb_print_name(p, &common, "BPF_");
	}
}

static const struct sb_type *select_operand(struct sb_view *view, const struct sb_type *type)
{
	return sb_select_operand(view, commands, view->call->args[0] & ~SB_BPF_COMMON_ATTRS);
}

static const struct sb_type *select_common(struct sb_view *view, const struct sb_type *type)
{
	return view->call->args[0] & SB_BPF_COMMON_ATTRS ? type->target : NULL;
}

const struct sb_type sb_bpf_cmd = { SB_SIZE(u32), .print = print_cmd };
const struct sb_type sb_bpf_operand = { .select = select_operand };
const struct sb_type sb_bpf_common = { .select = select_common, .target = &sb_address };
const struct sb_type sb_bpf_common_size = { .select = select_common, .target = &sb_uint };
