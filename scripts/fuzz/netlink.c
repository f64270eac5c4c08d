// SPDX-License-Identifier: GPL-2.0
/*
 * libFuzzer's entry: print any bytes as netlink messages. The first byte of an input is the
 * protocol, and the second has options.
 * Brackets must match, and opaque bytes must not show.
 */
#include <uapi/linux/netlink.h>

#include "base/errors.h"
#include "decode/netlink/netlink.h"

#define IS_RECEIVED	BIT(0)
#define IS_CUT		BIT(1)
#define IS_32BIT	BIT(2)
#define SHOWS_DATA	BIT(3)
#define HAS_NO_ROOM	BIT(4)

static size_t quoted_bytes;

/* What lies outside the engine only reads the bytes that it is given, for ASan to judge. */
static void touch(struct sb_out *out, const void *bytes, size_t len)
{
	const u8 *at = bytes;

	sb_put_unsigned(out, len ? at[0] + at[len - 1] : 0);
}

void sb_put_quoted(struct sb_out *out, const void *bytes, size_t len, bool cut)
{
	quoted_bytes += len;
	touch(out, bytes, len);
}

void sb_put_unix_name(struct sb_out *out, const char *name, size_t len, enum sb_escape where)
{
	assert(len);
	touch(out, name, len);
}

const char *sb_error_name(unsigned long error)
{
	return error == EINVAL ? "EINVAL" : NULL;
}

static void print_bytes(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	touch(&p->out, mem.data, sb_sizeof(&p->view, type) ?: mem.len);
}

void sb_capture_pointer(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	abort();
}

void sb_print_pointer(struct sb_printer *p, const struct sb_type *type, u64 address)
{
	abort();
}

static const struct sb_name no_names[] = { {} };

const struct sb_type sb_chars = { .print_mem = print_bytes };
const struct sb_type sb_in_addr = { .print_mem = print_bytes, SB_SIZE(u8[4]) };
const struct sb_type sb_in6_addr = { .print_mem = print_bytes, SB_SIZE(u8[16]) };
const struct sb_type sb_sockaddr = { SB_SIZE(struct sockaddr_storage), .print_mem = print_bytes };
const struct sb_type sb_port = { SB_ENUM(no_names, u16) };
const struct sb_type sb_hardware_type = { SB_ENUM(no_names, u16) };
const struct sb_type sb_socket_family = { SB_ENUM(no_names, int) };
const struct sb_type sb_socket_type = { SB_ENUM(no_names, int) };
const struct sb_type sb_ip_protocol = { SB_ENUM(no_names, int) };
const struct sb_type sb_ethernet_protocol = { SB_ENUM(no_names, int) };
const struct sb_type sb_netlink_protocol = { SB_ENUM(no_names, int) };

static void check_brackets(const char *at, const char *end)
{
	char open[64];
	size_t depth = 0;

	for (; at < end; at++) {
		assert(*at >= ' ' && *at <= '~');
		if (*at == '{' || *at == '[') {
			assert(depth < sizeof(open));
			open[depth++] = *at;
		} else if (*at == '}' || *at == ']') {
			assert(depth && open[--depth] == (*at == '}' ? '{' : '['));
		}
	}
	assert(!depth);
}

int fuzz_one(const u8 *data, size_t size) asm("LLVMFuzzerTestOneInput");

int fuzz_one(const u8 *data, size_t size)
{
	/* Each ends its buffer, so that ASan sees a write past the slack. */
	static char large[256 * 1024 + SB_OUT_SLACK], small[200 + SB_OUT_SLACK];
	struct sb_printer p = { .options.show_prefix = true };
	struct sb_messages messages;
	char *start;

	if (size < 3)
		return 0;
	start = data[1] & HAS_NO_ROOM ? small : large;
	p.out = (struct sb_out){
		start, start + (start == small ? sizeof(small) : sizeof(large)) - SB_OUT_SLACK,
	};
	p.view.is_32bit = data[1] & IS_32BIT;
	messages = (struct sb_messages){
		.bytes = { data + 2, size - 2, data[1] & IS_CUT }, .protocol = data[0],
		.shown = data[1] & SHOWS_DATA ? 32 : 0, .is_received = data[1] & IS_RECEIVED,
	};
	quoted_bytes = 0;
	sb_print_netlink(&p, &messages);

	assert(p.out.pos > start);
	if (p.out.pos < p.out.end)
		check_brackets(start, p.out.pos);
	/* Strings that a table vouches for go by sb_chars, but for a uevent's. */
	assert(messages.shown || messages.protocol == NETLINK_KOBJECT_UEVENT || !quoted_bytes);
	return 0;
}
