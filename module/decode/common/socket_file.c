// SPDX-License-Identifier: GPL-2.0
/* A socket's protocol and ends, as they show beside its fd. */
#include <linux/netlink.h>
#include <net/af_unix.h>
#include <net/inet_sock.h>

#include "base/compat.h"
#include "common.h"

static void set_name(struct sb_socket *socket, enum sb_end end, const void *name, size_t len)
{
	socket->name_len[end] = len;
	memcpy(socket->names + sb_end_offset(socket, end), name, len);
}

/* The socket's lock may sleep, so a connect() in another thread can tear this, as in /proc. */
static bool describe_inet(struct sock *sk, struct sb_socket *socket)
{
	if (!(sk->sk_type == SOCK_STREAM && socket->protocol == IPPROTO_TCP) &&
	    !(sk->sk_type == SOCK_DGRAM && socket->protocol == IPPROTO_UDP))
		return false;
	socket->port[SB_LOCAL] = ntohs(READ_ONCE(inet_sk(sk)->inet_sport));
	socket->port[SB_REMOTE] = ntohs(READ_ONCE(sk->sk_dport));
	if (socket->family == AF_INET6) {
		set_name(socket, SB_LOCAL, sb_sk_v6_address(sk, false), sizeof(struct in6_addr));
		set_name(socket, SB_REMOTE, sb_sk_v6_address(sk, true), sizeof(struct in6_addr));
		return true;
	}
	set_name(socket, SB_LOCAL, &sk->sk_rcv_saddr, sizeof(struct in_addr));
	set_name(socket, SB_REMOTE, &sk->sk_daddr, sizeof(struct in_addr));
	return true;
}

static void set_unix_name(struct sb_socket *socket, enum sb_end end, struct sock *sk,
			  struct path *bound)
{
	/* Pairs with the release in bind(). Once set, it lasts as long as the sock. */
	const struct unix_address *address = smp_load_acquire(&unix_sk(sk)->addr);

	if (!address)
		return;
	set_name(socket, end, address->name->sun_path,
		 min_t(size_t, address->len - sizeof(sa_family_t), UNIX_PATH_MAX));
	if (address->name->sun_path[0] == '/' || bound->dentry)
		return;
	/* Set once and cleared once, so its halves cannot be of different paths. */
	*bound = data_race(unix_sk(sk)->path);
}

static void describe_unix(struct sock *sk, struct sb_socket *socket, struct path *bound)
{
	struct unix_sock *local = unix_sk(sk);

	set_unix_name(socket, SB_LOCAL, sk, bound);
	if (!sb_may_take_spinlock())
		return;
	/* It keeps the peer alive, and no holder sleeps. */
	spin_lock(&local->lock);
	if (local->peer) {
		socket->inode[SB_REMOTE] = sock_i_ino(local->peer);
		set_unix_name(socket, SB_REMOTE, local->peer, bound);
	}
	spin_unlock(&local->lock);
}

/*
 * Returns true if requests come to @sk, as they do to a listener and to what that has accepted. An
 * accepted socket has its listener's backlog, unless that is 0, or shares its unix address.
 */
bool sb_socket_serves(const struct sock *sk)
{
	const struct unix_address *address;

	if (READ_ONCE(sk->sk_state) == TCP_LISTEN)
		return true;
	if (sk->sk_family == AF_NETLINK)
		return false;
	if (sk->sk_family != AF_UNIX)
		return sk->sk_type == SOCK_STREAM ? READ_ONCE(sk->sk_max_ack_backlog) :
						    READ_ONCE(sk->sk_state) != TCP_ESTABLISHED;
	/* Pairs with the release in bind(). */
	address = smp_load_acquire(&((const struct unix_sock *)sk)->addr);
	return address && (sk->sk_type == SOCK_DGRAM || refcount_read(&address->refcnt) > 1);
}

/*
 * Fills up to SB_SOCKET_MAX bytes. Returns how many, or 0 if @file is no socket that we know.
 * A unix socket with a relative name also gives its file in @bound, for use under RCU.
 */
size_t sb_describe_socket(struct file *file, struct sb_socket *socket, struct path *bound)
{
	struct socket *sock = sb_socket_of(file);
	struct sock *sk = sock ? sock->sk : NULL;

	sb_assert_rcu_read_locked();
	if (!sk)
		return 0;
	*socket = (struct sb_socket){
		.inode[SB_LOCAL] = file_inode(file)->i_ino,
		.family = READ_ONCE(sk->sk_family),
		.protocol = sk->sk_protocol,
		.serves = sb_socket_serves(sk),
	};
	switch (socket->family) {
	case AF_INET:
	case AF_INET6:
		if (!describe_inet(sk, socket))
			return 0;
		break;
	case AF_UNIX:
		describe_unix(sk, socket, bound);
		break;
	case AF_NETLINK:
		break;
	default:
		return 0;
	}
	return struct_size(socket, names,
			   socket->name_len[SB_LOCAL] + socket->name_len[SB_REMOTE]);
}

static const struct sb_name netlink_protocols[] = {
	SB_NAME(NETLINK_ROUTE),
	SB_NAME(NETLINK_UNUSED),
	SB_NAME(NETLINK_USERSOCK),
	SB_NAME(NETLINK_FIREWALL),
	SB_NAME(NETLINK_SOCK_DIAG),
	SB_NAME(NETLINK_NFLOG),
	SB_NAME(NETLINK_XFRM),
	SB_NAME(NETLINK_SELINUX),
	SB_NAME(NETLINK_ISCSI),
	SB_NAME(NETLINK_AUDIT),
	SB_NAME(NETLINK_FIB_LOOKUP),
	SB_NAME(NETLINK_CONNECTOR),
	SB_NAME(NETLINK_NETFILTER),
	SB_NAME(NETLINK_IP6_FW),
	SB_NAME(NETLINK_DNRTMSG),
	SB_NAME(NETLINK_KOBJECT_UEVENT),
	SB_NAME(NETLINK_GENERIC),
	SB_NAME(NETLINK_SCSITRANSPORT),
	SB_NAME(NETLINK_ECRYPTFS),
	SB_NAME(NETLINK_RDMA),
	SB_NAME(NETLINK_CRYPTO),
	SB_NAME(NETLINK_SMC),
	{}
};

const struct sb_type sb_netlink_protocol = {
	SB_ENUM(netlink_protocols, int), .prefix = "NETLINK_",
};

/* A path ends at its first NUL. An abstract name begins with one, shown as @, and has no end. */
void sb_put_unix_name(struct sb_out *out, const char *name, size_t len, enum sb_escape where)
{
	if (*name) {
		len = strnlen(name, len);
	} else {
		sb_putc(out, '@');
		name++;
		len--;
	}
	sb_putc(out, '"');
	sb_put_escaped(out, name, len, where);
	sb_putc(out, '"');
}

/* Writes 127.0.0.1:80 or [::1]:80. */
void sb_put_endpoint(struct sb_out *out, int family, const u8 *address, u16 port)
{
	unsigned int i;

	if (family == AF_INET6) {
		sb_printf(out, "[%pI6c]:", address);
	} else {
		/* Most of a server's lines have two of these, and printf is slow. */
		for (i = 0; i < sizeof(struct in_addr); i++) {
			sb_put_unsigned(out, address[i]);
			sb_putc(out, i < sizeof(struct in_addr) - 1 ? '.' : ':');
		}
	}
	sb_put_unsigned(out, port);
}

static void print_inet_end(struct sb_out *out, const struct sb_socket *socket, enum sb_end end)
{
	sb_put_endpoint(out, socket->family, socket->names + sb_end_offset(socket, end),
			socket->port[end]);
}

static void print_inet(struct sb_out *out, const struct sb_socket *socket)
{
	sb_puts(out, socket->protocol == IPPROTO_TCP ? "TCP" : "UDP");
	sb_puts(out, socket->family == AF_INET6 ? "v6:[" : ":[");
	if (!socket->port[SB_LOCAL]) {
		sb_put_unsigned(out, socket->inode[SB_LOCAL]);
		return;
	}
	print_inet_end(out, socket, SB_LOCAL);
	if (socket->port[SB_REMOTE]) {
		sb_putc(out, ' ');
		print_inet_end(out, socket, SB_REMOTE);
	}
}

/* A peer has no inode before it is accepted, or after it is closed. */
static void print_unix_end(struct sb_out *out, const struct sb_socket *socket, enum sb_end end)
{
	if (socket->inode[end])
		sb_put_unsigned(out, socket->inode[end]);
	else
		sb_putc(out, '?');
	if (socket->name_len[end]) {
		sb_putc(out, ':');
		sb_put_unix_name(out, socket->names + sb_end_offset(socket, end),
				 socket->name_len[end], SB_ESCAPE_PATH);
	}
}

void sb_print_socket(struct sb_printer *p, const struct sb_socket *socket)
{
	switch (socket->family) {
	case AF_UNIX:
		sb_puts(&p->out, "UNIX:[");
		print_unix_end(&p->out, socket, SB_LOCAL);
		if (socket->inode[SB_REMOTE] || socket->name_len[SB_REMOTE]) {
			sb_putc(&p->out, ' ');
			print_unix_end(&p->out, socket, SB_REMOTE);
		}
		break;
	case AF_NETLINK:
		sb_puts(&p->out, "NETLINK:[");
		sb_put_unsigned(&p->out, socket->inode[SB_LOCAL]);
		sb_putc(&p->out, ' ');
		sb_print(p, &sb_netlink_protocol, socket->protocol);
		break;
	default:
		print_inet(&p->out, socket);
	}
	sb_putc(&p->out, ']');
}

/* Under MSG_TRUNC, TCP counts bytes that it never copies. The fd is the first argument. */
bool sb_socket_discards(struct sb_view *view, u32 flags)
{
	const struct sb_socket *socket;
	const struct sb_fact *fact;

	if (!(flags & MSG_TRUNC))
		return false;
	fact = sb_fact_in(view, 0, SB_FACT_FILE, (int)view->call->args[0]);
	if (!fact || sb_file_of(fact)->kind != SB_FILE_SOCKET)
		return false;
	socket = (const struct sb_socket *)sb_file_of(fact)->name;
	return socket->family != AF_NETLINK && socket->protocol == IPPROTO_TCP;
}
