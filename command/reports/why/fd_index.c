// SPDX-License-Identifier: GPL-2.0
/* Finds who has a pipe, a socket or a locked file open, and who is at a socket's other end. */
#include <arpa/inet.h>
#include <sys/stat.h>

#include "survey.h"

struct fd_index {
	GHashTable *by_key;		/* an fd is listed under each key that could lead to it */
	GHashTable *with_io_uring;	/* a set of pids */
	bool has_checked_queues;
	bool has_fds_in_flight;
};

/* One end of a TCP connection. An IPv4 address is mapped, so that it is equal in both families. */
struct endpoint {
	struct in6_addr address;
	unsigned int port;
};

static const struct in6_addr any_ipv4 = { .s6_addr = { [10] = 0xff, [11] = 0xff } };

#define IPV4_OFFSET	(sizeof(struct in6_addr) - sizeof(struct in_addr))

static struct endpoint endpoint_of(const struct sysbeauty_socket_end *end)
{
	struct endpoint endpoint = { any_ipv4, end->port };

	if (end->address_size == sizeof(struct in_addr))
		memcpy(endpoint.address.s6_addr + IPV4_OFFSET, end->address, end->address_size);
	else
		memcpy(&endpoint.address, end->address, sizeof(endpoint.address));
	return endpoint;
}

static bool is_loopback(const struct in6_addr *address)
{
	return IN6_IS_ADDR_LOOPBACK(address) ||
	       (IN6_IS_ADDR_V4MAPPED(address) && address->s6_addr[IPV4_OFFSET] == IN_LOOPBACKNET);
}

/*
 * Returns @network if the connection cannot leave that network namespace, and otherwise 0. Each
 * namespace has its own loopback addresses, but other addresses can join two namespaces.
 */
static __u32 scope_of(__u32 network, const struct endpoint *from, const struct endpoint *to)
{
	return is_loopback(&from->address) || IN6_ARE_ADDR_EQUAL(&from->address, &to->address) ?
	       network : 0;
}

/* The inode of a socket is unique, and it is all that the socket's peer knows of it. */
static char *socket_key(__u64 inode)
{
	return g_strdup_printf("socket %llx", inode);
}

static char *terminal_key(__u64 side)
{
	return g_strdup_printf("terminal %llx", side);
}

static char *process_key(pid_t pid)
{
	return g_strdup_printf("process %d", pid);
}

static char *file_key(const struct open_file *file)
{
	if (file->kind == SYSBEAUTY_FD_TERMINAL)
		return terminal_key(file->local.inode);
	if (file->kind == SYSBEAUTY_FD_FUSE)
		return g_strdup("FUSE");
	if (S_ISSOCK(file->mode))
		return socket_key(file->inode);
	return g_strdup_printf("file %llx %llx %x", file->device, file->inode, file->tag);
}

static char *unix_listener_key(__u32 network, const struct sysbeauty_socket_end *end)
{
	g_autofree char *name = g_base64_encode(end->address, end->address_size);

	return g_strdup_printf("unix %u %s", network, name);
}

/* @name is a path, or an abstract name with @ before it. */
static char *unix_name_key(__u32 network, const char *name)
{
	return g_strdup_printf("name %u %s", network, name);
}

/* Returns the key of a unix socket to which others can connect or send by name, or NULL. */
static char *bound_name_key(const struct open_file *file)
{
	const struct sysbeauty_socket_end *own = &file->local;
	char name[SYSBEAUTY_ADDRESS_MAX + 1] = "";

	if (file->kind != SYSBEAUTY_FD_UNIX || !own->address_size ||
	    file->flags & SYSBEAUTY_IS_CONNECTION)
		return NULL;
	memcpy(name, own->address, MIN(own->address_size, SYSBEAUTY_ADDRESS_MAX));
	if (*name)
		return unix_name_key(file->network, name);
	*name = '@';
	return strlen(name) == own->address_size ? unix_name_key(file->network, name) : NULL;
}

static char *port_key(const struct open_file *socket, const struct in6_addr *address,
		      unsigned int port)
{
	char text[INET6_ADDRSTRLEN];

	return g_strdup_printf("port %d %u %s %u", socket->kind, socket->network,
			       inet_ntop(AF_INET6, address, text, sizeof(text)), port);
}

static char *connection_key(__u32 network, const struct endpoint *from, const struct endpoint *to)
{
	char texts[2][INET6_ADDRSTRLEN];

	return g_strdup_printf("tcp %u %s %u %s %u", scope_of(network, from, to),
			       inet_ntop(AF_INET6, &from->address, texts[0], INET6_ADDRSTRLEN),
			       from->port,
			       inet_ntop(AF_INET6, &to->address, texts[1], INET6_ADDRSTRLEN),
			       to->port);
}

/* Returns the key under which a peer looks for the socket by its address, or NULL. */
static char *address_key(const struct open_file *file)
{
	struct endpoint local, remote;

	if (file->kind == SYSBEAUTY_FD_UNIX && file->flags & SYSBEAUTY_LISTENS)
		return unix_listener_key(file->network, &file->local);
	if (file->kind != SYSBEAUTY_FD_TCP && file->kind != SYSBEAUTY_FD_UDP)
		return NULL;
	local = endpoint_of(&file->local);
	remote = endpoint_of(&file->remote);
	if (file->flags & SYSBEAUTY_LISTENS || file->kind == SYSBEAUTY_FD_UDP)
		return port_key(file, &local.address, local.port);
	return connection_key(file->network, &local, &remote);
}

static struct fd_index *create_index(const GArray *fds)
{
	struct fd_index *index = g_new0(struct fd_index, 1);
	const struct open_fd *fd;

	index->by_key = create_list_index();
	index->with_io_uring = g_hash_table_new(NULL, NULL);
	for_each_element(fd, fds) {
		char *by_address = address_key(&fd->file), *by_name = bound_name_key(&fd->file);

		add_to_index(index->by_key, process_key(fd->pid), fd);
		add_to_index(index->by_key, file_key(&fd->file), fd);
		if (by_address)
			add_to_index(index->by_key, by_address, fd);
		if (by_name)
			add_to_index(index->by_key, by_name, fd);
		if (fd->file.kind == SYSBEAUTY_FD_IO_URING)
			g_hash_table_add(index->with_io_uring, GINT_TO_POINTER(fd->pid));
	}
	return index;
}

/* @index may be NULL. */
void fd_index_destroy(struct fd_index *index)
{
	if (!index)
		return;
	g_hash_table_unref(index->by_key);
	g_hash_table_unref(index->with_io_uring);
	g_free(index);
}

static struct fd_index *index_of(struct survey *survey)
{
	if (!survey->fds)
		survey->fds = create_index(fact_list(survey->snapshot, FACT_OPEN_FDS));
	return survey->fds;
}

/* Returns the fds that are listed under @key, and frees @key. */
static const GPtrArray *look_up(struct survey *survey, char *key)
{
	return list_in_index(index_of(survey)->by_key, key);
}

/* Returns every fd on the machine that refers to the same pipe, socket or file. */
const GPtrArray *fds_of_same_file(struct survey *survey, const struct open_file *file)
{
	return look_up(survey, file_key(file));
}

/* Returns those fds of the process that can end a wait. */
const GPtrArray *fds_of_process(struct survey *survey, pid_t pid)
{
	return look_up(survey, process_key(pid));
}

const GPtrArray *fds_of_fuse_servers(struct survey *survey)
{
	return fds_of_same_file(survey, &(struct open_file){ .kind = SYSBEAUTY_FD_FUSE });
}

/* Returns the fds of the unix sockets that were bound to @name in the namespace of @sender. */
const GPtrArray *fds_bound_to(struct survey *survey, const struct open_file *sender,
			      const char *name)
{
	return look_up(survey, unix_name_key(sender->network, name));
}

static const GPtrArray *fds_of_inet_peer(struct survey *survey, const struct open_file *socket,
					 bool *is_listener)
{
	struct endpoint local = endpoint_of(&socket->local), remote = endpoint_of(&socket->remote);
	const struct in6_addr *const addresses[] = { &remote.address, &any_ipv4, &in6addr_any };
	__u32 scope = scope_of(socket->network, &remote, &local);
	bool is_tcp = socket->kind == SYSBEAUTY_FD_TCP;
	char *key = is_tcp ? connection_key(socket->network, &remote, &local) : socket_key(0);
	const GPtrArray *found = look_up(survey, key);

	for (size_t i = 0; i < ARRAY_SIZE(addresses) && scope && !found->len; i++) {
		found = look_up(survey, port_key(socket, addresses[i], remote.port));
		*is_listener = is_tcp && found->len;
	}
	return found;
}

/*
 * Returns the fds of the socket's other end. If the connection has not been accepted yet, they are
 * those of the listening socket, and *@is_listener is set.
 */
const GPtrArray *fds_of_peer(struct survey *survey, const struct open_file *socket,
			     bool *is_listener)
{
	const struct sysbeauty_socket_end *remote = &socket->remote;

	*is_listener = socket->kind == SYSBEAUTY_FD_UNIX && !remote->inode && remote->address_size;
	if (*is_listener)
		return look_up(survey, unix_listener_key(socket->network, remote));
	if (socket->kind == SYSBEAUTY_FD_TERMINAL)
		return look_up(survey, terminal_key(remote->inode));
	if (remote->port)
		return fds_of_inet_peer(survey, socket, is_listener);
	/* If the peer is not known, this is inode 0, which no socket has. */
	return look_up(survey, socket_key(remote->inode));
}

static bool finds_fds_in_flight(struct snapshot *snapshot)
{
	const GArray *fds = fact_list(snapshot, FACT_OPEN_FDS);
	const struct open_fd *fd;
	bool has_found = false;

	for_each_element(fd, fds)
		if (!has_found && fd->file.kind == SYSBEAUTY_FD_UNIX)
			has_found = fact_value(bool, snapshot, FACT_QUEUED_FDS, .tid = fd->tid,
					       .fd = fd->fd);
	return has_found;
}

/*
 * Returns true if the machine may have fds that the index lacks: those of processes outside our pid
 * namespace, or those that have been sent over a unix socket and not yet received.
 */
bool may_have_missed_fds(struct survey *survey)
{
	const struct observer *observer = fact_pointer(survey->snapshot, FACT_OBSERVER);
	struct fd_index *index = index_of(survey);

	if (!observer || !observer->sees_all)
		return true;
	if (!index->has_checked_queues)
		index->has_fds_in_flight = finds_fds_in_flight(survey->snapshot);
	index->has_checked_queues = true;
	return index->has_fds_in_flight;
}

/*
 * Returns true if the process has an io_uring, with which it can read, write and close while all of
 * its threads are asleep. That does not matter, and is not known, unless some wait involves an fd.
 */
bool uses_io_uring(const struct survey *survey, pid_t pid)
{
	return survey->fds &&
	       g_hash_table_contains(survey->fds->with_io_uring, GINT_TO_POINTER(pid));
}
