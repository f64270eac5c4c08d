// SPDX-License-Identifier: GPL-2.0
/* Causes for which a socket gets no address, or no connection. */
#include <arpa/inet.h>
#include <netinet/tcp.h>

#include "lookup.h"

#define FIRST_FREE_PORT	1024
/* The columns of /proc/net/tcp and udp, and of /proc/net/unix. */
enum { LOCAL_COLUMN = 1, STATE_COLUMN = 3, INODE_COLUMN = 9 };
enum { UNIX_FLAGS_COLUMN = 3, UNIX_INODE_COLUMN = 6, UNIX_NAME_COLUMN };
#define UNIX_LISTENS	0x10000

/* An address of IPv4 is kept in its mapped form. */
struct endpoint {
	struct in6_addr address;
	unsigned int port;
};

struct inet_socket {
	struct endpoint local;
	unsigned int state;
	__u64 inode;
};

static struct in6_addr mapped(__u32 address)
{
	return (struct in6_addr){ .s6_addr32 = { 0, 0, htonl(0xffff), address } };
}

static bool is_ipv4(const struct endpoint *end)
{
	return IN6_IS_ADDR_V4MAPPED(&end->address);
}

static bool is_wildcard(const struct endpoint *end)
{
	return is_ipv4(end) ? !end->address.s6_addr32[3] : IN6_IS_ADDR_UNSPECIFIED(&end->address);
}

static bool is_loopback(const struct endpoint *end)
{
	return is_ipv4(end) ? end->address.s6_addr[12] == IN_LOOPBACKNET :
			      IN6_IS_ADDR_LOOPBACK(&end->address);
}

/* Returns false unless the call's address is one of IPv4 or IPv6. */
static bool parse_address(const struct inquiry *inquiry, struct endpoint *end)
{
	g_autofree char *host = NULL;
	const char *text = inquiry->address, *colon = strrchr(text, ':');
	bool is_ipv6 = *text == '[';
	__u32 ipv4 = 0;

	if (!colon || *text == '@')
		return false;
	host = g_strndup(text + is_ipv6, colon - text - 2 * is_ipv6);
	end->port = strtoul(colon + 1, NULL, 10);
	if (is_ipv6)
		return inet_pton(AF_INET6, host, &end->address) == 1;
	if (inet_pton(AF_INET, host, &ipv4) != 1)
		return false;
	end->address = mapped(ipv4);
	return true;
}

static const char *host_text(struct inquiry *inquiry, const struct endpoint *end)
{
	char *text = own(inquiry, g_malloc(INET6_ADDRSTRLEN));

	return is_ipv4(end) ? inet_ntop(AF_INET, &end->address.s6_addr[12], text, INET_ADDRSTRLEN) :
			      inet_ntop(AF_INET6, &end->address, text, INET6_ADDRSTRLEN);
}

/* Brackets would end the note, so an address of IPv6 is written without them. */
static const char *endpoint_text(struct inquiry *inquiry, const struct endpoint *end)
{
	return own(inquiry, g_strdup_printf("%s%s%u", host_text(inquiry, end),
					    is_ipv4(end) ? ":" : " port ", end->port));
}

static const char *column(const char *line, unsigned int index)
{
	for (line += strspn(line, " "); index--; line += strspn(line, " "))
		line += strcspn(line, "\n ");
	return line;
}

/* The kernel prints an address as 32-bit words in its own byte order. */
static struct inet_socket parse_socket(const char *line)
{
	const char *local = column(line, LOCAL_COLUMN);
	size_t digits = strcspn(local, ":\n");
	struct inet_socket socket = {
		.local.port = strtoul(local + digits + !!local[digits], NULL, 16),
		.state = strtoul(column(line, STATE_COLUMN), NULL, 16),
		.inode = strtoull(column(line, INODE_COLUMN), NULL, 10),
	};

	for (size_t i = 0; i < MIN(digits / 8, 4); i++) {
		char word[9] = "";

		socket.local.address.s6_addr32[i] = strtoul(memcpy(word, local + 8 * i, 8), NULL,
							    16);
	}
	if (digits == 8)
		socket.local.address = mapped(socket.local.address.s6_addr32[0]);
	return socket;
}

/* Returns how well a socket explains the call's failure. 0 means that it does not. */
typedef int rank_t(const struct inet_socket *socket, const struct endpoint *wanted);

static int find_socket(struct inquiry *inquiry, rank_t *rank, struct inet_socket *found)
{
	static const char *const tables[][2] = { { "udp", "udp6" }, { "tcp", "tcp6" } };
	bool is_stream = inquiry->context->file.socket_type == SOCK_STREAM;
	struct endpoint wanted;
	int best = 0;

	if (!parse_address(inquiry, &wanted))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(*tables); i++) {
		const char *line = read_network_file(inquiry, tables[is_stream][i]);

		while (line && (line = strchr(line, '\n')) && *++line) {
			struct inet_socket socket = parse_socket(line);

			if (socket.local.port == wanted.port && rank(&socket, &wanted) > best) {
				best = rank(&socket, &wanted);
				*found = socket;
			}
		}
	}
	return best;
}

static bool is_the_socket(pid_t pid, int fd, const void *name)
{
	g_autofree char *link = g_strdup_printf("/proc/%d/fd/%d", pid, fd);
	g_autofree char *target = g_file_read_link(link, NULL);

	return is(target, name);
}

static const char *owner_of(struct inquiry *inquiry, __u64 inode)
{
	const char *name = own(inquiry, g_strdup_printf("socket:[%llu]", inode));
	pid_t pid = find_fd(inquiry, is_the_socket, name, NULL);

	/* The socket may be the kernel's, or newer than the call. */
	inquiry->verdict->is_likely |= !pid;
	return pid ? process_name(inquiry, pid) : "another socket";
}

/* Whether :: also covers IPv4 depends on an option that /proc does not show. */
static int rank_rival(const struct inet_socket *socket, const struct endpoint *wanted)
{
	const struct endpoint *local = &socket->local;
	int rank = socket->state == TCP_LISTEN ? 6 : socket->inode ? 4 : 2;

	if (is_ipv4(local) != is_ipv4(wanted))
		return is_wildcard(is_ipv4(local) ? wanted : local) ? rank - 1 : 0;
	return is_wildcard(local) || is_wildcard(wanted) ||
	       IN6_ARE_ADDR_EQUAL(&local->address, &wanted->address) ? rank : 0;
}

static bool port_is_taken(struct inquiry *inquiry)
{
	struct inet_socket rival;

	if (!find_socket(inquiry, rank_rival, &rival))
		return false;
	if (!rival.inode)
		return guess(inquiry, "a closed connection of %s lingers; %s",
			     endpoint_text(inquiry, &rival.local),
			     "SO_REUSEADDR on both sockets allows that");
	return observe(inquiry, "%s %s %s", owner_of(inquiry, rival.inode),
		       rival.state == TCP_LISTEN ? "listens on" : "is bound to",
		       endpoint_text(inquiry, &rival.local));
}

/* A listener on the wanted address has come since the call, and outranks those that are not. */
static int rank_listener(const struct inet_socket *socket, const struct endpoint *wanted)
{
	if (socket->state != TCP_LISTEN || !is_loopback(wanted))
		return 0;
	return rank_rival(socket, wanted) == 6 ? 2 : 1;
}

static bool listens_elsewhere(struct inquiry *inquiry)
{
	struct inet_socket listener;

	return find_socket(inquiry, rank_listener, &listener) == 1 &&
	       observe(inquiry, "%s listens on %s, and not on that address",
		       owner_of(inquiry, listener.inode), endpoint_text(inquiry, &listener.local));
}

/*
 * Returns the inode of a unix socket that was bound by this name, or 0. A listener's connections
 * are listed under its name too, and may belong to another process or to none yet.
 */
static __u64 unix_socket_named(struct inquiry *inquiry, const char *name)
{
	const char *line = read_network_file(inquiry, "unix");
	__u64 found = 0;

	while (line && (line = strchr(line, '\n')) && *++line)
		if (after(after(column(line, UNIX_NAME_COLUMN), name), "\n") &&
		    (!found || strtoul(column(line, UNIX_FLAGS_COLUMN), NULL, 16) & UNIX_LISTENS))
			found = strtoull(column(line, UNIX_INODE_COLUMN), NULL, 10);
	return found;
}

static bool name_is_taken(struct inquiry *inquiry)
{
	const struct node *file = file_of(inquiry, 0);
	const char *name = file ? file->path : inquiry->address;
	__u64 inode = *name == '@' || has_mode(file, S_IFSOCK) ? unix_socket_named(inquiry, name) :
								 0;

	if (inode)
		return observe(inquiry, "%s is bound to %s", owner_of(inquiry, inode),
			       shown(inquiry, name));
	return file && say(inquiry, "the file %s exists, and bind() does not replace it",
			   name_of_node(inquiry, file));
}

static bool file_has_no_listener(struct inquiry *inquiry)
{
	const struct node *file = file_of(inquiry, 0);

	return file && say(inquiry, has_mode(file, S_IFSOCK) ?
			   "the socket file %s exists, but nothing listens on it" :
			   "%s is not a socket", name_of_node(inquiry, file));
}

static bool port_is_privileged(struct inquiry *inquiry)
{
	bool is_known = shares_our_network(inquiry);
	long long first = is_known ? kernel_setting("net/ipv4/ip_unprivileged_port_start") :
				     FIRST_FREE_PORT;
	struct endpoint wanted;

	if (!parse_address(inquiry, &wanted) || !wanted.port || wanted.port >= first ||
	    (is_known ? is_capable_on_host : is_capable)(inquiry, CAP_NET_BIND_SERVICE))
		return false;
	inquiry->verdict->is_likely = !is_known;
	return observe(inquiry, "ports below %lld need CAP_NET_BIND_SERVICE, which %s lacks%s",
		       first, caller_name(inquiry),
		       is_capable(inquiry, CAP_NET_BIND_SERVICE) ? " on the host" : "");
}

/* An address of IPv6 is also refused while it is being checked for duplicates. */
static bool address_is_foreign(struct inquiry *inquiry)
{
	struct endpoint wanted;

	return parse_address(inquiry, &wanted) &&
	       (is_ipv4(&wanted) ? say : guess)(inquiry, "no interface %s has the address %s",
			shares_our_network(inquiry) ? "here" : "in its network namespace",
			host_text(inquiry, &wanted));
}

static bool has_no_route(struct inquiry *inquiry)
{
	struct endpoint wanted;
	const char *routes;

	if (!parse_address(inquiry, &wanted) || !is_ipv4(&wanted))
		return false;
	if (is_loopback(&wanted))
		return guess(inquiry, "the interface lo is down");
	routes = read_network_file(inquiry, "route");
	if (!routes)
		return false;
	/* Each line has the interface, and then the destination. */
	while ((routes = strchr(routes, '\n')) && *++routes)
		if (after(routes + strcspn(routes, "\t"), "\t00000000\t"))
			return false;
	return observe(inquiry, "there is no route to %s, and no default route",
		       host_text(inquiry, &wanted));
}

static bool may_not_broadcast(struct inquiry *inquiry)
{
	return after(inquiry->address, "255.255.255.255:") &&
	       inquiry->context->file.socket_type == SOCK_DGRAM &&
	       guess(inquiry, "a broadcast needs SO_BROADCAST");
}

const struct rule socket_rules[] = {
	{ EADDRINUSE, BINDS, port_is_taken },
	{ EADDRINUSE, BINDS, name_is_taken },
	{ EACCES, BINDS, port_is_privileged },
	{ EADDRNOTAVAIL, BINDS, address_is_foreign },
	{ ECONNREFUSED, CONNECTS, listens_elsewhere },
	{ ECONNREFUSED, CONNECTS, file_has_no_listener },
	{ ENETUNREACH, CONNECTS, has_no_route },
	{ EACCES, CONNECTS, may_not_broadcast },
	{}
};
