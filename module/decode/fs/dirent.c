// SPDX-License-Identifier: GPL-2.0
/* Directory entries: as many as fit in the first kilobyte that the call returned. */
#include <linux/fs.h>

#include "fs.h"

/* Brief lines show only the names of this many entries. */
#define BRIEF_ENTRIES	5

static const struct sb_name entry_type_names[] = {
	SB_NAME(DT_UNKNOWN),
	SB_NAME(DT_FIFO),
	SB_NAME(DT_CHR),
	SB_NAME(DT_DIR),
	SB_NAME(DT_BLK),
	SB_NAME(DT_REG),
	SB_NAME(DT_LNK),
	SB_NAME(DT_SOCK),
	SB_NAME(DT_WHT),
	{}
};

static const struct sb_type entry_type = { SB_ENUM(entry_type_names, u8), .prefix = "DT_" };

/*
 * Both layouts begin with two words and the entry's length. Then one has the
 * type and the name; the older has the name, and the type in its last byte.
 */
static void print_entries(struct sb_printer *p, struct sb_bytes mem, u32 word, bool type_first)
{
	u32 header = 2 * word + sizeof(u16), name = header + type_first, at, len, count = 0;

	sb_putc(&p->out, '[');
	for (at = 0; at < mem.len; at += len, count++) {
		len = sb_load(mem, at + 2 * word, sizeof(u16));
		if (len <= name || len > mem.len - at)
			break;
		if (at)
			sb_puts(&p->out, ", ");
		sb_mark_if(p, count == BRIEF_ENTRIES, SYSBEAUTY_MARK_REST);
		sb_mark(p, SYSBEAUTY_MARK_DETAIL);
		sb_puts(&p->out, "{ d_ino: ");
		sb_put_unsigned(&p->out, sb_load(mem, at, word));
		sb_puts(&p->out, ", d_type: ");
		sb_print(p, &entry_type, sb_load(mem, at + (type_first ? header : len - 1), 1));
		sb_puts(&p->out, ", d_name: ");
		sb_mark(p, SYSBEAUTY_MARK_END);
		sb_print_mem(p, &sb_chars, (struct sb_bytes){ mem.data + at + name, len - name });
		sb_mark(p, SYSBEAUTY_MARK_DETAIL);
		sb_puts(&p->out, " }");
		sb_mark(p, SYSBEAUTY_MARK_END);
	}
	if (mem.cut || at < mem.len)
		sb_puts(&p->out, at ? ", ..." : "...");
	sb_mark_if(p, count > BRIEF_ENTRIES, SYSBEAUTY_MARK_END);
	sb_putc(&p->out, ']');
}

static void print_dirents(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	print_entries(p, mem, sb_sizeof(&p->view, &sb_ulong), false);
}

static void print_dirents64(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	print_entries(p, mem, sizeof(u64), true);
}

static const struct sb_type dirents = { SB_SIZE(u8[SZ_1K]), .print_mem = print_dirents };
static const struct sb_type dirents64 = { SB_SIZE(u8[SZ_1K]), .print_mem = print_dirents64 };

const struct sb_type sb_dirents = { SB_OUT(dirents), SB_BYTES(SB_RESULT) };
const struct sb_type sb_dirents64 = { SB_OUT(dirents64), SB_BYTES(SB_RESULT) };

struct i386_old_dirent {
	u32 d_ino, d_offset;
	u16 d_namlen;
	char d_name[NAME_MAX + 1];
} __packed;

static const struct sb_member old_members[] = {
	SB_MEMBER(struct i386_old_dirent, d_ino, sb_uint),
	SB_MEMBER(struct i386_old_dirent, d_name, sb_chars),
	{}
};

static const struct sb_type old_dirent = { SB_STRUCT(struct i386_old_dirent, old_members) };

const struct sb_type sb_old_dirent = { SB_OUT(old_dirent), .filled = sb_result_positive };
