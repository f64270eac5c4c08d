// SPDX-License-Identifier: GPL-2.0
/* File handles. Each says how long it is. */
#include <linux/exportfs.h>
#include <linux/fcntl.h>

#include "base/compat.h"
#include "fs.h"

struct longest_handle {
	u32 handle_bytes;
	int handle_type;
	u8 f_handle[MAX_HANDLE_SZ];
};

static void print_bytes(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	u32 at;

	sb_puts(&p->out, "0x");
	for (at = 0; at < mem.len; at++)
		sb_put_hex_digits(&p->out, sb_load(mem, at, 1), 2);
}

static const struct sb_type bytes = { .print_mem = print_bytes };

static const struct sb_member handle_members[] = {
	SB_MEMBER(struct longest_handle, handle_bytes, sb_uint),
	SB_MEMBER(struct longest_handle, handle_type, sb_int),
	SB_MEMBER(struct longest_handle, f_handle, bytes),
	{}
};

static const struct sb_type handle = { SB_STRUCT(struct longest_handle, handle_members) };

static void capture_handle(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	u32 len;

	/* The kernel reads nothing of a handle that is too long. */
	if (sb_peek(cap, &len, address, sizeof(len)))
		sb_capture_memory(cap, address, offsetof(struct longest_handle, f_handle) +
						(len <= MAX_HANDLE_SZ ? len : 0));
}

static void capture_length(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	sb_capture_memory(cap, address, sizeof_field(struct longest_handle, handle_bytes));
}

static void capture_answer(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	if (sb_succeeded(cap->view.call))
		capture_handle(cap, type, address);
	else if (cap->view.call->ret == -EOVERFLOW)
		capture_length(cap, type, address);
}

static void print_exchange(struct sb_printer *p, const struct sb_type *type, u64 address)
{
	static const struct sb_type both = { SB_INOUT(handle) };

	sb_print(p, &both, address);
}

const struct sb_type sb_handle_in = {
	.capture = capture_handle, .print = sb_print_pointer, .target = &handle, SB_WORD,
};

const struct sb_type sb_handle_out = {
	.capture = capture_length, .capture_out = capture_answer, .print = print_exchange,
	SB_WORD, .flags = SB_NO_RETRY,
};

static const struct sb_choice mount_ids[] = {
	SB_WHEN(0, sb_int_out),
	SB_WHEN(AT_HANDLE_MNT_ID_UNIQUE, SB_TYPE(SB_OUT(sb_u64))),
	{}
};

const struct sb_type sb_handle_mount_id = {
	SB_CHOOSE_MASKED(4, AT_HANDLE_MNT_ID_UNIQUE, mount_ids),
};

static const struct sb_name handle_flags[] = {
	SB_NAME(AT_HANDLE_MNT_ID_UNIQUE),
	SB_NAME_AS(AT_HANDLE_CONNECTABLE, 0x2),
	SB_NAME_AS(AT_HANDLE_FID, 0x200),
	SB_NAME(AT_SYMLINK_FOLLOW),
	SB_NAME(AT_EMPTY_PATH),
	{}
};

const struct sb_type sb_handle_flags = { SB_FLAGS(handle_flags, u32), .prefix = "AT_" };
