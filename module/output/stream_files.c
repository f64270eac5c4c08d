// SPDX-License-Identifier: GPL-2.0
/*
 * The parts of an event that say which files it used, and how. They hold the same names that
 * filter/paths.c tries, so that paths selects the same calls from a recording as it does live.
 */
#include <linux/capability.h>
#include <linux/in.h>
#include <linux/in6.h>
#include <uapi/linux/eventpoll.h>

#include "decode/fs/fs.h"
#include "stream.h"

#define EPOLL_CTL_EVENT_SLOT	3
#define EPOLL_WAIT_EVENTS_SLOT	(1 | SB_OUTPUT)

static const struct sb_socket *socket_in(const struct sb_fact *fact)
{
	return (const struct sb_socket *)sb_file_of(fact)->name;
}

static char *begin_file(struct sb_printer *p, const struct sb_fact *fact, u8 kind, u64 id,
			u16 flags)
{
	const struct sysbeauty_file file = {
		.id = id,
		.peer = kind == SYSBEAUTY_FILE_UNIX && fact->kind == SB_FACT_FILE ?
			socket_in(fact)->inode[SB_REMOTE] : 0,
		.fd = fact->kind == SB_FACT_FILE ? (int)fact->key : -1,
		.kind = kind,
		.argument = fact->slot & ~SB_OUTPUT,
		.flags = flags | (fact->cut ? SYSBEAUTY_FILE_CUT : 0),
	};

	return sb_begin_part(&p->out, SYSBEAUTY_FILE, &file, sizeof(file));
}

static void put_name(struct sb_printer *p, struct sb_text name)
{
	sb_stream_string(p, sb_put(&p->out, name.chars, strnlen(name.chars, name.len)));
}

static void put_unix_name(struct sb_out *out, const char *name, size_t len)
{
	if (len && !*name) {
		sb_putc(out, '@');
		name++;
		len--;
	}
	sb_put(out, name, strnlen(name, len));
}

static void put_socket(struct sb_printer *p, const struct sb_fact *fact)
{
	const struct sb_socket *socket = socket_in(fact);
	u8 kind = socket->family == AF_UNIX ? SYSBEAUTY_FILE_UNIX :
		  socket->family == AF_NETLINK ? SYSBEAUTY_FILE_OTHER : SYSBEAUTY_FILE_INET;
	bool is_udp = kind == SYSBEAUTY_FILE_INET && socket->protocol == IPPROTO_UDP;
	char *part = begin_file(p, fact, kind, socket->inode[SB_LOCAL],
				(socket->serves ? SYSBEAUTY_FILE_SERVES : 0) |
				(is_udp ? SYSBEAUTY_FILE_UDP : 0));
	enum sb_end end;

	for (end = SB_LOCAL; end <= SB_REMOTE; end++) {
		const char *name = socket->names + sb_end_offset(socket, end);

		if (kind == SYSBEAUTY_FILE_UNIX)
			sb_stream_string(p, put_unix_name(&p->out, name, socket->name_len[end]));
		else if (socket->port[end])
			sb_stream_string(p, sb_put_endpoint(&p->out, socket->family, name,
							    socket->port[end]));
		else
			sb_putc(&p->out, '\0');
	}
	sb_end_part(&p->out, part);
}

static void put_open_file(struct sb_printer *p, const struct sb_fact *fact)
{
	const struct sb_file *file = sb_file_of(fact);
	char *part;

	if (fact->cut) {
		begin_file(p, fact, SYSBEAUTY_FILE_OTHER, 0, 0);
	} else if (file->kind == SB_FILE_SOCKET) {
		put_socket(p, fact);
	} else if (file->kind == SB_FILE_PIDFD) {
		begin_file(p, fact, SYSBEAUTY_FILE_PIDFD, ((const struct sb_pidfd *)file->name)->nr,
			   0);
	} else {
		part = begin_file(p, fact, SYSBEAUTY_FILE_OPEN, 0,
				  file->is_deleted ? SYSBEAUTY_FILE_DELETED : 0);
		put_name(p, sb_file_name(fact));
		sb_end_part(&p->out, part);
	}
}

/* @dir may be NULL. */
static void put_path(struct sb_printer *p, const struct sb_fact *fact, struct sb_text path,
		     const struct sb_fact *dir)
{
	char *part;

	if (dir && (sb_is_absolute(path) || sb_file_of(dir)->kind != SB_FILE_PATH))
		dir = NULL;
	part = begin_file(p, fact, SYSBEAUTY_FILE_PATH, 0,
			  dir && dir->cut ? SYSBEAUTY_FILE_CUT : 0);
	put_name(p, path);
	if (dir)
		put_name(p, sb_file_name(dir));
	sb_end_part(&p->out, part);
}

static void put_string_if_path(struct sb_printer *p, const struct sb_fact *fact)
{
	const struct sb_type *type;

	if (fact->slot >= SB_NR_ARGS)
		return;
	type = sb_open_slot(&p->view, sb_syscalls[p->view.call->id].row, fact->slot);
	if (type && type->flags & SB_PATH)
		put_path(p, fact, sb_text_of(fact),
			 type == &sb_link_target ? NULL : sb_directory_of(&p->view, fact->slot));
}

static void put_unix_address(struct sb_printer *p, const struct sb_fact *fact)
{
	const struct sb_text name = {
		fact->data + sizeof(sa_family_t), fact->len - sizeof(sa_family_t),
	};
	char *part;

	if (*name.chars) {
		put_path(p, fact, name,
			 fact->slot & SB_OUTPUT ? NULL : sb_first_fact(&p->view, SB_FACT_CWD));
		return;
	}
	part = begin_file(p, fact, SYSBEAUTY_FILE_UNIX, 0, 0);
	sb_stream_string(p, put_unix_name(&p->out, name.chars, name.len));
	sb_end_part(&p->out, part);
}

static void put_inet_address(struct sb_printer *p, const struct sb_fact *fact, int family,
			     const void *address, __be16 port)
{
	char *part = begin_file(p, fact, SYSBEAUTY_FILE_INET, 0, 0);

	sb_stream_string(p, sb_put_endpoint(&p->out, family, address, ntohs(port)));
	sb_end_part(&p->out, part);
}

static void put_sockaddr(struct sb_printer *p, const struct sb_fact *fact)
{
	const struct sockaddr_in6 *in6 = (const void *)fact->data;
	const struct sockaddr_in *in = (const void *)fact->data;

	if (in->sin_family == AF_UNIX && fact->len > sizeof(sa_family_t))
		put_unix_address(p, fact);
	else if (in->sin_family == AF_INET && fact->len >= offsetofend(typeof(*in), sin_addr))
		put_inet_address(p, fact, AF_INET, &in->sin_addr, in->sin_port);
	else if (in->sin_family == AF_INET6 && fact->len >= offsetofend(typeof(*in6), sin6_addr))
		put_inet_address(p, fact, AF_INET6, &in6->sin6_addr, in6->sin6_port);
}

/* In epoll_ctl() the event is input. The waits have theirs as output, and other input besides. */
static void put_epoll_data(struct sb_printer *p, const struct sb_fact *fact)
{
	const struct epoll_event *event = (const struct epoll_event *)fact->data;
	u32 flags = sb_syscalls[p->view.call->id].flags;
	unsigned int i;

	if (!(flags & SB_EPOLL) ||
	    fact->slot != (flags & SB_ZERO_IS_TIMEOUT ? EPOLL_WAIT_EVENTS_SLOT :
							EPOLL_CTL_EVENT_SLOT))
		return;
	for (i = 0; i < fact->len / sizeof(*event); i++) {
		u64 data = event[i].data;

		sb_begin_part(&p->out, SYSBEAUTY_EPOLL_DATA, &data, sizeof(data));
	}
}

static void put_file_lock(struct sb_printer *p, const struct sb_fact *fact)
{
	struct sysbeauty_file_lock lock;

	if (fact->slot < SB_NR_ARGS &&
	    sb_load_file_lock(&p->view,
			      sb_open_slot(&p->view, sb_syscalls[p->view.call->id].row, fact->slot),
			      sb_bytes_of(fact), &lock))
		sb_begin_part(&p->out, SYSBEAUTY_FILE_LOCK, &lock, sizeof(lock));
}

u32 sb_stream_files(struct sb_printer *p)
{
	const struct sb_fact *fact;
	u32 flags = 0;

	sb_for_each_fact(fact, &p->view) {
		/* With this much room, no name is cut. */
		if (p->out.end - p->out.pos < SB_STREAM_RESERVE + 3 * PATH_MAX)
			return flags | SYSBEAUTY_CALL_FEW_FILES;
		switch (fact->kind) {
		case SB_FACT_FILE:
		case SB_FACT_BOUND:
		case SB_FACT_PROGRAM:
		case SB_FACT_MAPPED:
			/* The working directory counts only as the start of a path. */
			if (fact->key != AT_FDCWD)
				put_open_file(p, fact);
			break;
		case SB_FACT_STRING:
			put_string_if_path(p, fact);
			break;
		case SB_FACT_SOCKADDR:
			put_sockaddr(p, fact);
			break;
		case SB_FACT_MEMORY:
			flags |= fact->cut ? SYSBEAUTY_CALL_ARRAY_CUT : 0;
			put_epoll_data(p, fact);
			put_file_lock(p, fact);
			if (fact->slot & SB_OUTPUT)
				sb_stream_status(p, fact);
			break;
		}
	}
	if (unlikely(sb_syscalls[p->view.call->id].flags & SB_EXECS) &&
	    !sb_is_of_watch(p->view.call))
		sb_stream_exec(p);
	return flags;
}
