// SPDX-License-Identifier: GPL-2.0
/* A datagram's messages: their headers, and the ones that all families have. */
#include <uapi/linux/netlink.h>

#include "base/errors.h"
#include "netlink.h"

/* A longer one is taken for bytes that are no header, and so may be a secret. */
#define LIKELY_LEN_MAX	SZ_1M

/* The flags of all messages, then those of one verb. */
#define FLAGS(...) { SB_FLAGS(((const struct sb_name[]) {			\
	SB_NAME(NLM_F_REQUEST), SB_NAME(NLM_F_MULTI), SB_NAME(NLM_F_ACK),	\
	SB_NAME(NLM_F_ECHO), SB_NAME(NLM_F_DUMP_INTR), SB_NAME(NLM_F_DUMP_FILTERED), \
	__VA_ARGS__, {} }), u16) }

static const struct sb_type flags_by_verb[] = {
	[SB_NL_OTHER] = FLAGS({}),
	[SB_NL_GET] = FLAGS(SB_NAME(NLM_F_DUMP), SB_NAME(NLM_F_ROOT), SB_NAME(NLM_F_MATCH),
			    SB_NAME(NLM_F_ATOMIC)),
	[SB_NL_NEW] = FLAGS(SB_NAME(NLM_F_REPLACE), SB_NAME(NLM_F_EXCL), SB_NAME(NLM_F_CREATE),
			    SB_NAME(NLM_F_APPEND)),
	[SB_NL_DEL] = FLAGS(SB_NAME(NLM_F_NONREC), SB_NAME(NLM_F_BULK)),
	[SB_NL_ACK] = FLAGS(SB_NAME(NLM_F_CAPPED), SB_NAME(NLM_F_ACK_TLVS)),
	[SB_NL_MAY_DUMP] = FLAGS(SB_NAME(NLM_F_DUMP)),
};

static void print_error(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	const char *name = (s64)value < 0 ? sb_error_name(-value) : NULL;

	if (name) {
		sb_putc(&p->out, '-');
		sb_puts(&p->out, name);
	} else {
		sb_put_signed(&p->out, value);
	}
}

static const struct sb_type error = { .print = print_error, SB_SIZE(int), .flags = SB_SIGNED };

static const struct sb_nl_member nlmsgerr_members[] = {
	SB_NL_MEMBER(struct nlmsgerr, error, error),
};

static const struct sb_nl_attr explanations[] = {
	SB_NL_ATTR(NLMSGERR_ATTR_MSG, sb_chars),
	SB_NL_NUMBER(NLMSGERR_ATTR_OFFS),
	SB_NL_OPAQUE(NLMSGERR_ATTR_COOKIE),
	SB_NL_ATTR(NLMSGERR_ATTR_POLICY, sb_nl_policy.type),
	SB_NL_NUMBER(NLMSGERR_ATTR_MISS_TYPE),
	SB_NL_NUMBER(NLMSGERR_ATTR_MISS_NEST),
};

static bool begins_with_header(struct sb_bytes mem)
{
	return mem.len >= NLMSG_HDRLEN &&
	       sb_load_member(mem, struct nlmsghdr, nlmsg_len) <= LIKELY_LEN_MAX;
}

/* The message that @mem begins with. Only the kernel's may be longer than what there is. */
static struct sb_bytes first_message(struct sb_printer *p, struct sb_bytes mem)
{
	u32 len = sb_load_member(mem, struct nlmsghdr, nlmsg_len);
	struct sb_bytes message = sb_nl_first(mem, max_t(u32, len, NLMSG_HDRLEN));

	message.cut &= mem.cut || sb_nl_walk_of(p)->messages->is_received;
	return message;
}

/* The request comes back, or only its header. It goes by the same tables, keys and all. */
static void put_request(struct sb_printer *p, const struct sb_nl_layout *layout,
			struct sb_bytes mem)
{
	bool is_capped = sb_nl_walk_of(p)->scope.flags & NLM_F_CAPPED;
	struct sb_bytes request;

	if (!begins_with_header(mem)) {
		sb_nl_put_rest(p, mem);
		return;
	}
	request = is_capped ? sb_nl_first(mem, NLMSG_HDRLEN) : first_message(p, mem);
	sb_nl_put_key(p, "msg");
	sb_nl_print_message(p, request);
	if (!request.cut)
		sb_nl_put_attrs(p, layout, sb_nl_after(mem, NLMSG_ALIGN(request.len)));
}

static const struct sb_nl_layout ack = {
	SB_NL_STRUCT(int, nlmsgerr_members), .rest = put_request,
	.attrs = explanations, .nr_attrs = ARRAY_SIZE(explanations),
};

static const struct sb_nl_layout done = {
	SB_NL_STRUCT(int, nlmsgerr_members), SB_NL_ATTRS(explanations),
};

/* Protocols with no table, such as the connector, put their own data in an NLMSG_DONE. */
static const struct sb_type *choose_done(struct sb_view *view, const struct sb_type *type)
{
	const struct sb_nl_walk *walk = container_of(view, struct sb_nl_walk, p.view);

	return walk->family->messages ? &done.type : &sb_nl_unknown.type;
}

static const struct sb_nl_message control_messages[] = {
	SB_NL_OPAQUE_MESSAGE(NLMSG_NOOP, OTHER),
	SB_NL_MESSAGE(NLMSG_ERROR, ACK, ack.type),
	SB_NL_MESSAGE(NLMSG_DONE, ACK, SB_TYPE(.select = choose_done)),
	SB_NL_OPAQUE_MESSAGE(NLMSG_OVERRUN, OTHER),
	{}
};

static const struct sb_nl_message *find_message(const struct sb_nl_family *family, u16 number)
{
	const struct sb_nl_message *message =
		number < NLMSG_MIN_TYPE ? control_messages : family->messages;

	for (; message && *message->name; message++)
		if (message->number == number)
			return message;
	return &family->other;
}

static void put_number(struct sb_printer *p, const char *name, u64 value)
{
	sb_nl_put_key(p, name);
	sb_put_unsigned(&p->out, value);
}

#define HEADER(member)	sb_load_member(message, struct nlmsghdr, member)

static void put_message(struct sb_printer *p, const struct sb_nl_layout *layout,
			struct sb_bytes message)
{
	struct sb_nl_walk *walk = sb_nl_walk_of(p);
	const struct sb_nl_message *kind = find_message(walk->family, HEADER(nlmsg_type));
	struct sb_bytes body = sb_nl_after(message, NLMSG_HDRLEN);

	put_number(p, "nlmsg_len", HEADER(nlmsg_len));
	sb_nl_put_key(p, "nlmsg_type");
	if (*kind->name)
		sb_puts(&p->out, kind->name);
	else
		sb_put_unsigned(&p->out, HEADER(nlmsg_type));
	sb_nl_put_key(p, "nlmsg_flags");
	sb_print(p, &flags_by_verb[kind->verb], HEADER(nlmsg_flags));
	put_number(p, "nlmsg_seq", HEADER(nlmsg_seq));
	put_number(p, "nlmsg_pid", HEADER(nlmsg_pid));

	walk->scope = (struct sb_nl_scope){
		.flags = HEADER(nlmsg_flags), .af = sb_load(body, 0, 1), .depth = walk->scope.depth,
	};
	sb_nl_put_fields(p, sb_resolve(&p->view, kind->body) ?: &sb_nl_unknown.type, body);
}

/* @message begins with a whole header, whose length does not count here. */
void sb_nl_print_message(struct sb_printer *p, struct sb_bytes message)
{
	static const struct sb_nl_layout any = { SB_NL_NO_STRUCT, .rest = put_message };

	sb_nl_print_layout(p, &any.type, message);
}

/* As the kernel does, stop at a length that could not be a message's. */
static bool has_next(struct sb_bytes rest)
{
	return begins_with_header(rest) &&
	       sb_load_member(rest, struct nlmsghdr, nlmsg_len) >= NLMSG_HDRLEN;
}

static struct sb_bytes after_first(struct sb_printer *p, struct sb_bytes mem)
{
	struct sb_bytes message = first_message(p, mem);
	struct sb_bytes rest = sb_nl_after(mem, NLMSG_ALIGN(message.len));

	/* One mark is enough. */
	rest.cut &= !message.cut;
	return rest;
}

static void print_datagram(struct sb_printer *p, struct sb_bytes mem)
{
	struct sb_bytes rest;
	bool goes_on;

	if (!begins_with_header(mem)) {
		sb_nl_put_opaque(p, mem);
		return;
	}
	rest = after_first(p, mem);
	if (!rest.len && !rest.cut) {
		sb_nl_print_message(p, first_message(p, mem));
		return;
	}
	sb_putc(&p->out, '[');
	sb_nl_print_message(p, first_message(p, mem));
	for (goes_on = has_next(mem); goes_on && has_next(rest); rest = after_first(p, rest)) {
		sb_puts(&p->out, ", ");
		sb_nl_print_message(p, first_message(p, rest));
	}
	sb_nl_put_rest(p, rest);
	sb_putc(&p->out, ']');
}

static const struct sb_nl_family *family_of(u16 protocol)
{
	static const struct sb_nl_family unknown = { .other.body = &sb_nl_unknown_nest.type };

	switch (protocol) {
	case NETLINK_ROUTE:
		return &sb_nl_route;
	case NETLINK_SOCK_DIAG:
		return &sb_nl_sock_diag;
	case NETLINK_XFRM:
		return &sb_nl_xfrm;
	case NETLINK_AUDIT:
		return &sb_nl_audit;
	case NETLINK_NETFILTER:
		return &sb_nl_netfilter;
	case NETLINK_KOBJECT_UEVENT:
		return &sb_nl_uevent;
	case NETLINK_GENERIC:
		return &sb_nl_generic;
	default:
		return &unknown;
	}
}

void sb_print_netlink(struct sb_printer *p, const struct sb_messages *messages)
{
	struct sb_nl_walk walk = { *p, messages, family_of(messages->protocol) };

	if (!walk.family->print_unframed || !walk.family->print_unframed(&walk.p, messages->bytes))
		print_datagram(&walk.p, messages->bytes);
	p->out = walk.p.out;
}
