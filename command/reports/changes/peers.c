// SPDX-License-Identifier: GPL-2.0
/* What a run shows of the addresses that it connected to, sent to or listened on. */
#include <sys/socket.h>

#include "changes.h"
#include "model/states.h"
#include "reports/report.h"

/* The arguments that hold an address. */
#define ADDRESS		1
#define SENDTO_ADDRESS	4

/* A connect() that did not wait. A later call on its socket tells how it ended. */
struct connection {
	gint64 key;
	const char *address;
	struct thread thread;
	__u64 start;
};

static gint64 key_of(const struct event *event)
{
	return (gint64)((__u64)(__u32)event->thread.pid << 32 | (__u32)event->call.registers[0]);
}

/* Returns the name of the other end of an open socket, or NULL if it has none that lasts. */
const char *peer_of(struct run *run, const struct file_use *socket)
{
	g_autofree char *clients = NULL;

	if (!is_socket(socket) || socket->fd < 0)
		return NULL;
	if (!(socket->flags & SYSBEAUTY_FILE_SERVES))
		return *socket->names[1] ? intern(run, socket->names[1]) : NULL;
	clients = g_strconcat("clients of ", socket->names[0], NULL);
	return intern(run, clients);
}

/* Returns the address that the call was given in that argument, or NULL. */
static const char *address_in(struct run *run, const struct call *call, unsigned int argument)
{
	const struct file_use *address = file_in_argument(call, argument);

	if (!address || address->fd >= 0)
		return NULL;
	return is_socket(address) ? intern(run, address->names[0]) : path_of(run, address);
}

static void note_connection(struct run *run, const struct connection *connection,
			    const char *outcome, bool is_failure)
{
	const struct event event = { .thread = connection->thread, .start = connection->start };

	note_observation(run, &event, (struct observation){
		PEERS, IF_ANY, "connect to", connection->address, intern(run, outcome),
		.is_failure = is_failure,
	});
}

/* Returns true if the call has told how the connection ended. */
static bool settles(struct run *run, const struct call *call, const struct connection *connection)
{
	enum wait_family family = wait_family_of(call->name->id);
	int error = call->error ? (int)-call->result : call->socket_error;

	if (!has_returned(call))
		return false;
	if (call->name->id == CALL_close) {
		note_connection(run, connection, "closed before any answer", true);
		return true;
	}
	if (call->name->id == CALL_getsockopt) {
		if (call->error || (int)call->registers[1] != SOL_SOCKET ||
		    (int)call->registers[2] != SO_ERROR)
			return false;
	} else if ((family != WAITS_FOR_INPUT && family != WAITS_FOR_OUTPUT) || error == EAGAIN ||
		   error == EALREADY || error == EINTR || (error && !strerrorname_np(error))) {
		return false;
	}
	if (error && error != EISCONN)
		note_connection(run, connection, strerrorname_np(error) ?: "failed", true);
	else
		note_connection(run, connection, "succeeded", false);
	return true;
}

/* Returns true if the call was about a connection that is being made. */
static bool follow_connection(struct run *run, const struct event *event)
{
	gint64 key = key_of(event);
	const struct connection *connection = g_hash_table_lookup(run->connecting, &key);

	if (!connection)
		return false;
	if (settles(run, &event->call, connection))
		g_hash_table_remove(run->connecting, &key);
	return true;
}

static void take_connect(struct run *run, const struct event *event, const char *address)
{
	const struct connection connection = {
		key_of(event), address, event->thread, event->start,
	};

	if (is_running(&event->call) || event->call.result == -EINPROGRESS)
		add_to_set(run->connecting, g_memdup2(&connection, sizeof(connection)));
	else
		note_result(run, event, (struct observation){
			PEERS, IF_ANY, "connect to", .name = address,
		});
}

bool take_socket(struct run *run, const struct event *event)
{
	const struct call *call = &event->call;
	enum call_id id = call->name->id;
	enum wait_family family = wait_family_of(id);
	const char *name = NULL;

	if (g_hash_table_size(run->connecting) && file_in_argument(call, 0) &&
	    follow_connection(run, event))
		return true;
	if (id == CALL_connect || id == CALL_bind || id == CALL_sendmsg || id == CALL_sendto)
		name = address_in(run, call, id == CALL_sendto ? SENDTO_ADDRESS : ADDRESS);
	if (name && id == CALL_connect) {
		take_connect(run, event, name);
	} else if (name) {
		note_result(run, event, (struct observation){
			PEERS, IF_ANY, id == CALL_bind ? "bind to" : "send to", .name = name,
		});
	} else if (call->nr_files && (family == WAITS_FOR_INPUT || family == WAITS_FOR_OUTPUT)) {
		name = peer_of(run, call->files);
		if (name)
			note_result(run, event, (struct observation){
				PEERS, IF_FAILURE,
				family == WAITS_FOR_INPUT ? "receive from" : "write to",
				.name = name,
			});
	}
	return name;
}

static int by_start(const void *left, const void *right)
{
	return order_of((*(const struct connection *const *)left)->start,
			(*(const struct connection *const *)right)->start);
}

void end_connections(struct run *run)
{
	GPtrArray *all = sorted_rows(run->connecting, by_start);
	const struct connection *connection;

	for_each_pointer(connection, all)
		note_connection(run, connection, "no answer by the end", true);
	g_ptr_array_unref(all);
	g_hash_table_remove_all(run->connecting);
}
