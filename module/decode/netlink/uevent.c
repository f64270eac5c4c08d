// SPDX-License-Identifier: GPL-2.0
/* NETLINK_KOBJECT_UEVENT: rows of strings, from the kernel or after a header of udev's. */
#include <uapi/linux/netlink.h>

#include "netlink.h"

#define UDEV_PREFIX	"libudev"

struct udev_header {
	char prefix[sizeof(UDEV_PREFIX)];
	__be32 magic;
	u32 header_size;
	u32 properties_off;
	u32 properties_len;
	__be32 filter_subsystem_hash;
	__be32 filter_devtype_hash;
	__be32 filter_tag_bloom_hi;
	__be32 filter_tag_bloom_lo;
};

static void print_hash(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	sb_put_hex(&p->out, sb_nl_load_big_endian(mem));
}

static const struct sb_type hash = { SB_SIZE(u32), .print_mem = print_hash };

static const struct sb_nl_member udev_header_members[] = {
	SB_NL_MEMBER(struct udev_header, prefix, sb_chars),
	SB_NL_MEMBER(struct udev_header, magic, hash),
	SB_NL_PLAIN(struct udev_header, header_size),
	SB_NL_PLAIN(struct udev_header, properties_off),
	SB_NL_PLAIN(struct udev_header, properties_len),
	SB_NL_MEMBER(struct udev_header, filter_subsystem_hash, hash),
	SB_NL_MEMBER(struct udev_header, filter_devtype_hash, hash),
	SB_NL_MEMBER(struct udev_header, filter_tag_bloom_hi, hash),
	SB_NL_MEMBER(struct udev_header, filter_tag_bloom_lo, hash),
};

static void print_strings(struct sb_printer *p, struct sb_bytes mem)
{
	sb_putc(&p->out, '[');
	while (mem.len) {
		size_t len = strnlen(mem.data, mem.len);

		sb_put_quoted(&p->out, mem.data, len, mem.cut && len == mem.len);
		mem = sb_nl_after(mem, len + 1);
		if (mem.len || mem.cut)
			sb_puts(&p->out, ", ");
	}
	sb_puts(&p->out, mem.cut ? "...]" : "]");
}

static void put_properties(struct sb_printer *p, const struct sb_nl_layout *layout,
			   struct sb_bytes mem)
{
	if (!mem.len && !mem.cut)
		return;
	sb_nl_put_key(p, "properties");
	print_strings(p, mem);
}

static const struct sb_nl_layout from_udev = {
	SB_NL_STRUCT(struct udev_header, udev_header_members), .rest = put_properties,
};

/* The kernel's begin with ACTION@/PATH. A header has a zero byte too early for that. */
static bool print_event(struct sb_printer *p, struct sb_bytes datagram)
{
	size_t len = strnlen(datagram.data, datagram.len);

	if (len == strlen(UDEV_PREFIX) && !memcmp(datagram.data, UDEV_PREFIX, len))
		sb_nl_print_layout(p, &from_udev.type, datagram);
	else if (len > sizeof(u32) && memchr(datagram.data, '@', len))
		print_strings(p, datagram);
	else
		return false;
	return true;
}

/* A program that asks the kernel to send an event puts a header before it. */
const struct sb_nl_family sb_nl_uevent = {
	.other.body = &SB_NL_TYPE(SB_NL_NO_STRUCT, .rest = put_properties),
	.print_unframed = print_event,
};
