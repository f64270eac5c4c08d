// SPDX-License-Identifier: GPL-2.0
/* Types for what a layout cannot describe: rows of bytes, and arguments of the command's size. */
#include <linux/blkpg.h>
#include <linux/uuid.h>

#include "table.h"

static void print_bytes(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	sb_put_quoted(&p->out, mem.data, mem.len, mem.cut);
}

static void print_uuid(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	if (mem.len == UUID_SIZE)
		sb_printf(&p->out, "%pU", mem.data);
	else
		print_bytes(p, type, mem);
}

static void print_big_endian(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	const u8 *bytes = mem.data;
	u64 value = 0;
	u32 i;

	for (i = 0; i < mem.len; i++)
		value = value << BITS_PER_BYTE | bytes[i];
	if (mem.cut)
		sb_puts(&p->out, "...");
	else
		sb_put_unsigned(&p->out, value);
}

const struct sb_type sb_ioctl_bytes = { .print_mem = print_bytes };
const struct sb_type sb_ioctl_uuid = { .print_mem = print_uuid };
const struct sb_type sb_ioctl_big_endian = { .print_mem = print_big_endian };

/* The names that follow these are unused, and a 32-bit program has them at the same places. */
static const struct sb_member partition_members[] = {
	SB_MEMBER(struct blkpg_partition, start, sb_s64),
	SB_MEMBER(struct blkpg_partition, length, sb_s64),
	SB_MEMBER(struct blkpg_partition, pno, sb_int),
	{}
};

static const struct sb_type partition = {
	SB_STRUCT(char[offsetofend(struct blkpg_partition, pno)], partition_members)
};

const struct sb_type sb_ioctl_partition = { SB_IN(partition) };

static void capture_label(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	if (!cap->returning || sb_succeeded(cap->view.call))
		sb_capture_string(cap, address, _IOC_SIZE(sb_ioctl_cmd_of(&cap->view)));
}

const struct sb_type sb_ioctl_label_in = {
	.capture = capture_label, .print = sb_print_string, SB_WORD,
};

const struct sb_type sb_ioctl_label_out = {
	.capture_out = capture_label, .print = sb_print_filled_string, SB_WORD,
};

/* These commands return how many bytes they wrote. */
static u64 bytes_written(struct sb_view *view)
{
	return min_t(u64, view->call->ret, _IOC_SIZE(sb_ioctl_cmd_of(view)));
}

#define WRITTEN(type)	SB_OUT(type), SB_BYTES(SB_RESULT), .count = bytes_written

static void print_name(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	size_t len = strnlen(mem.data, mem.len);

	sb_put_quoted(&p->out, mem.data, len, len == mem.len);
}

static const struct sb_type name = { SB_SIZE(char[SZ_1K]), .print_mem = print_name };

const struct sb_type sb_ioctl_name_out = { WRITTEN(name) };

/* The bits that are set, each as a value of the target. */
static void print_codes(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	const char *separator = "";
	const u8 *bytes = mem.data;
	u32 bit;

	sb_putc(&p->out, '[');
	for (bit = 0; bit < mem.len * BITS_PER_BYTE; bit++) {
		if (!(bytes[bit / BITS_PER_BYTE] & BIT(bit % BITS_PER_BYTE)))
			continue;
		sb_puts(&p->out, separator);
		separator = ", ";
		sb_print(p, type->target, bit);
	}
	if (mem.cut)
		sb_printf(&p->out, "%s...", separator);
	sb_putc(&p->out, ']');
}

#define CODES(code) \
	{ WRITTEN(SB_TYPE(.print_mem = print_codes, .target = &(code), SB_SIZE(u8[128]))) }

const struct sb_type sb_input_properties = CODES(sb_input_property);

/* By type of event. Type 0 asks which types there are. */
const struct sb_type sb_input_codes[EV_CNT] = {
	[0] = CODES(sb_input_event),
	[EV_KEY] = CODES(sb_input_key),
	[EV_REL] = CODES(sb_input_relative),
	[EV_ABS] = CODES(sb_input_absolute),
	[EV_MSC] = CODES(sb_input_misc),
	[EV_SW] = CODES(sb_input_switch),
	[EV_LED] = CODES(sb_input_led),
	[EV_SND] = CODES(sb_input_sound),
	[EV_FF] = CODES(sb_input_feedback),
};

static const struct sb_type *select_codes(struct sb_view *view, const struct sb_type *type)
{
	const struct sb_type *codes = &sb_input_codes[_IOC_NR(sb_ioctl_cmd_of(view)) & EV_MAX];

	return codes->print ? codes : &sb_hex;
}

const struct sb_type sb_input_codes_by_number = { .select = select_codes };
