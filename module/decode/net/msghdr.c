// SPDX-License-Identifier: GPL-2.0
/* Message headers. What they point to is captured at entry if sent, and at exit if received. */
#include <net/compat.h>

#include "net.h"

/* The keys of the facts: that of all the headers, and a range for each message. */
#define HEADERS		0

#define HEADER_COST	600

enum part { NAME = 1, CONTROL, IOVECS, NR_PARTS = IOVECS + SB_IOVEC_KEYS };

struct header {
	u64 name;
	u64 iov;
	u64 iovlen;
	u64 control;
	u64 controllen;
	int namelen;
	u32 flags;
	u32 len;		/* of the data, once it is sent or received */
};

static u64 key_of(unsigned int i, enum part part)
{
	return i * NR_PARTS + part;
}

static bool is_vector(const struct sb_type *type)
{
	return type == &sb_mmsghdrs_sent || type == &sb_mmsghdrs_received;
}

static bool is_received(const struct sb_type *type)
{
	return type == &sb_msghdr_received || type == &sb_mmsghdrs_received;
}

static size_t header_size(const struct sb_view *view, const struct sb_type *type)
{
	if (is_vector(type))
		return view->is_32bit ? sizeof(struct compat_mmsghdr) : sizeof(struct mmsghdr);
	return view->is_32bit ? sizeof(struct compat_msghdr) : sizeof(struct user_msghdr);
}

#define LOAD(member)	(view->is_32bit ? sb_load_member(mem, struct compat_mmsghdr, member) : \
					  sb_load_member(mem, struct mmsghdr, member))

/* False if @headers is NULL or has no element @i. */
static bool load_header(const struct sb_view *view, const struct sb_type *type,
			const struct sb_fact *headers, unsigned int i, struct header *header)
{
	size_t size = header_size(view, type);
	struct sb_bytes mem;

	if (!headers || i * size >= headers->len)
		return false;
	mem = (struct sb_bytes){ headers->data + i * size, size };
	*header = (struct header){
		.name = LOAD(msg_hdr.msg_name),
		.namelen = LOAD(msg_hdr.msg_namelen),
		.iov = LOAD(msg_hdr.msg_iov),
		.iovlen = LOAD(msg_hdr.msg_iovlen),
		.control = LOAD(msg_hdr.msg_control),
		.controllen = LOAD(msg_hdr.msg_controllen),
		.flags = LOAD(msg_hdr.msg_flags),
		.len = is_vector(type) ? LOAD(msg_len) : view->call->ret,
	};
	return true;
}

static const struct sb_fact *capture_headers(struct sb_capture *cap, const struct sb_type *type,
					     u64 address, u32 count)
{
	size_t size = header_size(&cap->view, type);

	return sb_capture_part(cap, HEADERS, address, (is_vector(type) ? count : 1) * size,
			       SB_ARRAY_LIMIT * size);
}

/* The data comes last, so that it is what a full record leaves out. */
static void capture_contents(struct sb_capture *cap, unsigned int i, const struct header *header,
			     u64 len)
{
	const struct sb_fact *name = NULL, *control = NULL;

	if (header->namelen > 0)
		name = sb_capture_part(cap, key_of(i, NAME), header->name, header->namelen,
				       sizeof(struct sockaddr_storage));
	if (name)
		sb_capture_mem(cap, &sb_sockaddr, sb_bytes_of(name));
	if (header->controllen)
		control = sb_capture_part(cap, key_of(i, CONTROL), header->control,
					  header->controllen, SB_CONTROL_MAX);
	if (control)
		sb_capture_control(cap, sb_bytes_of(control));
	sb_capture_iovec_data(cap, key_of(i, IOVECS), len);
}

static void capture_entry(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	const struct sb_fact *headers;
	struct header header;
	unsigned int i;

	/* Receiving rewrites the headers, so only what they point to is worth a retry. */
	if (cap->retrying && is_received(type))
		headers = sb_fact(&cap->view, SB_FACT_MEMORY, HEADERS);
	else
		headers = capture_headers(cap, type, address, cap->view.call->args[2]);

	for (i = 0; load_header(&cap->view, type, headers, i, &header); i++) {
		if (!sb_capture_afford(cap, HEADER_COST))
			return;
		sb_capture_iovecs(cap, key_of(i, IOVECS), header.iov, header.iovlen);
		if (!is_received(type))
			capture_contents(cap, i, &header, U64_MAX);
	}
}

static void capture_exit(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	struct sb_view *view = &cap->view;
	const struct sb_call *call = view->call;
	const struct sb_fact *before, *after;
	struct header given, filled;
	unsigned int i;
	bool discards;

	if (!sb_succeeded(call))
		return;
	before = sb_fact_in(view, view->slot & ~SB_OUTPUT, SB_FACT_MEMORY, HEADERS);
	after = capture_headers(cap, type, address, call->ret);
	if (!is_received(type))
		return;

	discards = sb_socket_discards(view, call->args[is_vector(type) ? 3 : 2]);
	for (i = 0; load_header(view, type, before, i, &given) &&
	     load_header(view, type, after, i, &filled); i++) {
		if (!sb_capture_afford(cap, 2 * HEADER_COST))
			return;
		/* The new length is the whole name's, however little room there was for it. */
		given.namelen = min(given.namelen, filled.namelen);
		if (call->flags & SB_CALL_LATE_INPUT)
			given.namelen = 0;
		given.controllen = min(given.controllen, filled.controllen);
		capture_contents(cap, i, &given, discards ? 0 : filled.len);
	}
}

static void print_length(struct sb_out *out, s64 given, s64 filled)
{
	sb_put_signed(out, given);
	if (filled != given) {
		sb_puts(out, " => ");
		sb_put_signed(out, filled);
	}
}

/* @filled is @given, unless the message was received. */
static void print_header(struct sb_printer *p, const struct sb_type *type, unsigned int i,
			 const struct header *given, const struct header *filled)
{
	u8 slot = p->view.slot, contents = slot | (is_received(type) ? SB_OUTPUT : 0);
	const struct sb_fact *fact;

	sb_puts(&p->out, "{ ");
	sb_mark_if(p, !filled->namelen, SYSBEAUTY_MARK_DETAIL);
	sb_puts(&p->out, "msg_name: ");
	fact = sb_fact_in(&p->view, contents, SB_FACT_MEMORY, key_of(i, NAME));
	if (fact)
		sb_print_mem(p, &sb_sockaddr, sb_bytes_of(fact));
	else
		sb_put_address(&p->out, given->name);
	sb_mark(p, SYSBEAUTY_MARK_DETAIL);
	sb_puts(&p->out, ", msg_namelen: ");
	print_length(&p->out, given->namelen, filled->namelen);
	sb_mark(p, SYSBEAUTY_MARK_END);
	sb_puts(&p->out, ", ");
	sb_mark_if(p, !filled->namelen, SYSBEAUTY_MARK_END);

	sb_puts(&p->out, "msg_iov: ");
	sb_print_iovecs(p, key_of(i, IOVECS), given->iov);
	sb_mark(p, SYSBEAUTY_MARK_DETAIL);
	sb_puts(&p->out, ", msg_iovlen: ");
	sb_put_unsigned(&p->out, given->iovlen);
	sb_mark(p, SYSBEAUTY_MARK_END);

	sb_mark_if(p, !filled->controllen, SYSBEAUTY_MARK_DETAIL);
	sb_puts(&p->out, ", msg_control: ");
	p->view.slot = contents;
	fact = sb_fact(&p->view, SB_FACT_MEMORY, key_of(i, CONTROL));
	if (fact)
		sb_print_control(p, sb_bytes_of(fact), given->control);
	else
		sb_put_address(&p->out, given->control);
	p->view.slot = slot;
	sb_puts(&p->out, ", msg_controllen: ");
	print_length(&p->out, given->controllen, filled->controllen);
	sb_mark_if(p, !filled->controllen, SYSBEAUTY_MARK_END);

	if (!is_received(type) || filled != given) {
		sb_mark_if(p, !filled->flags, SYSBEAUTY_MARK_DETAIL);
		sb_puts(&p->out, ", msg_flags: ");
		sb_print(p, &sb_message_flags, filled->flags);
		sb_mark_if(p, !filled->flags, SYSBEAUTY_MARK_END);
	}
	sb_puts(&p->out, " }");
}

static void print_headers(struct sb_printer *p, const struct sb_type *type, u64 address)
{
	const struct sb_fact *before = sb_fact(&p->view, SB_FACT_MEMORY, HEADERS), *after;
	bool vector = is_vector(type);
	struct header given, filled;
	unsigned int i;

	if (!before) {
		sb_put_address(&p->out, address);
		return;
	}
	after = sb_fact_in(&p->view, p->view.slot | SB_OUTPUT, SB_FACT_MEMORY, HEADERS);
	if (vector)
		sb_putc(&p->out, '[');
	for (i = 0; load_header(&p->view, type, before, i, &given); i++) {
		bool done = load_header(&p->view, type, after, i, &filled);

		if (vector)
			sb_puts(&p->out, i ? ", { msg_hdr: " : "{ msg_hdr: ");
		print_header(p, type, i, &given, done && is_received(type) ? &filled : &given);
		if (vector && done) {
			sb_puts(&p->out, ", msg_len: ");
			sb_put_unsigned(&p->out, filled.len);
		}
		if (vector)
			sb_puts(&p->out, " }");
	}
	if (vector)
		sb_puts(&p->out, before->cut ? ", ...]" : "]");
}

#define MESSAGES(out)	.capture = capture_entry, .capture_out = (out), .print = print_headers, \
			SB_WORD

const struct sb_type sb_msghdr_sent = { MESSAGES(NULL) };
const struct sb_type sb_msghdr_received = { MESSAGES(capture_exit) };
const struct sb_type sb_mmsghdrs_sent = { MESSAGES(capture_exit) };
const struct sb_type sb_mmsghdrs_received = { MESSAGES(capture_exit) };
