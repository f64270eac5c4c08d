// SPDX-License-Identifier: GPL-2.0
/* Arrays of iovecs, and the bytes that they point to. */
#include <linux/fs.h>
#include <linux/uio.h>

#include "common.h"

#define IOVEC_COST	180

static const struct sb_member members[] = {
	SB_MEMBER2(struct iovec, struct compat_iovec, iov_base, sb_address),
	SB_MEMBER2(struct iovec, struct compat_iovec, iov_len, sb_ulong),
	{}
};

const struct sb_type sb_iovec = { SB_STRUCT2(struct iovec, struct compat_iovec, members) };

void sb_capture_iovecs(struct sb_capture *cap, u64 key, u64 address, u64 count)
{
	size_t size = sb_sizeof(&cap->view, &sb_iovec);

	sb_capture_part(cap, key, address, array_size((size_t)count, size), SB_ARRAY_LIMIT * size);
}

/* False if @array has no element @i. */
static bool load_iovec(const struct sb_view *view, const struct sb_fact *array, unsigned int i,
		       u64 *base, u64 *len)
{
	size_t word = sb_sizeof(view, &sb_address), at = 2 * word * i;

	*base = sb_load(sb_bytes_of(array), at, word);
	*len = sb_load(sb_bytes_of(array), at + word, word);
	return at < array->len;
}

/* The first @total bytes of the buffers that the array named at entry. */
void sb_capture_iovec_data(struct sb_capture *cap, u64 key, u64 total)
{
	bool has_messages = sb_carrier_of(&cap->view, cap->view.slot & SB_OUTPUT);
	const struct sb_fact *array;
	unsigned int i;
	u64 base, len;

	if (!cap->data_size && !has_messages)
		return;
	array = sb_fact_in(&cap->view, cap->view.slot & ~SB_OUTPUT, SB_FACT_MEMORY, key);
	if (array && has_messages && sb_capture_messages(cap, key + 1, sb_bytes_of(array), total))
		return;
	for (i = 0; array && total && load_iovec(&cap->view, array, i, &base, &len); i++) {
		if (!sb_afford(&cap->view.work, IOVEC_COST, SB_UNTIL_ARGUMENTS)) {
			cap->call_flags |= SB_CALL_CUT;
			return;
		}
		len = min(len, total);
		total -= len;
		sb_capture_data_as(cap, key + 1 + i, base, len);
	}
}

/* Returns true if it has only the address to show. */
static bool print_data(struct sb_printer *p, u64 key, u64 base)
{
	const struct sb_fact *data =
		sb_fact(&p->view, SB_FACT_DATA, key) ?:
		sb_fact_in(&p->view, p->view.slot | SB_OUTPUT, SB_FACT_DATA, key);

	if (data)
		sb_put_quoted(&p->out, data->data, data->len, data->cut);
	else
		sb_put_address(&p->out, base);
	return !data;
}

/* A message may span buffers, so all stand in the first that is not empty. */
void sb_print_iovecs(struct sb_printer *p, u64 key, u64 address)
{
	const struct sb_fact *array = sb_fact(&p->view, SB_FACT_MEMORY, key);
	bool has_messages = sb_carrier_of(&p->view, true);
	u32 joined = 0;
	unsigned int i;
	u64 base, len;

	if (!array) {
		sb_put_address(&p->out, address);
		return;
	}
	sb_putc(&p->out, '[');
	for (i = 0; load_iovec(&p->view, array, i, &base, &len); i++) {
		bool is_address;
		char *start;

		sb_puts(&p->out, i ? ", { " : "{ ");
		start = p->out.pos;
		sb_puts(&p->out, "iov_base: ");
		if (len && joined) {
			sb_puts(&p->out, "<continued>");
		} else if (len && has_messages) {
			joined = sb_print_messages(p, key + 1);
			has_messages = false;
		}
		is_address = (!len || !joined) && print_data(p, key + 1 + i, base);
		joined -= min_t(u64, len, joined);
		sb_puts(&p->out, ", ");
		if (p->options.marks && is_address && !sb_has_faulted(p->view.call))
			sb_mark_written(p, start, p->out.pos, SYSBEAUTY_MARK_DETAIL);
		sb_puts(&p->out, "iov_len: ");
		sb_put_unsigned(&p->out, len);
		sb_puts(&p->out, " }");
	}
	if (array->cut)
		sb_puts(&p->out, ", ...");
	sb_putc(&p->out, ']');
}

static void capture_array(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	/* import_iovec() takes 32 bits of the count. */
	sb_capture_iovecs(cap, 0, address, (u32)sb_slot_value(&cap->view, cap->view.slot + 1));
}

static void capture_written(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	capture_array(cap, type, address);
	sb_capture_iovec_data(cap, 0, U64_MAX);
}

static void capture_read(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	if (sb_succeeded(cap->view.call))
		sb_capture_iovec_data(cap, 0, cap->view.call->ret);
}

static long direction_of(struct sb_capture *cap, struct file *file, void *unused)
{
	return file->f_mode & FMODE_WRITE ? WRITE : READ;
}

/* READ, WRITE or an error. */
static long direction_of_pipe(struct sb_capture *cap)
{
	return sb_look_at_file(cap, cap->view.call->args[0], direction_of, NULL);
}

static void capture_to_pipe(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	if (direction_of_pipe(cap) == WRITE)
		capture_written(cap, type, address);
	else
		capture_array(cap, type, address);
}

static void capture_from_pipe(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	if (direction_of_pipe(cap) == READ)
		capture_read(cap, type, address);
}

static void print_array(struct sb_printer *p, const struct sb_type *type, u64 address)
{
	sb_print_iovecs(p, 0, address);
}

#define IOVECS(in, out)	.capture = (in), .capture_out = (out), .print = print_array, SB_WORD

const struct sb_type sb_iovecs_in = { IOVECS(capture_written, NULL) };
const struct sb_type sb_iovecs_out = { IOVECS(capture_array, capture_read) };
const struct sb_type sb_iovecs_of_pipe = { IOVECS(capture_to_pipe, capture_from_pipe) };
