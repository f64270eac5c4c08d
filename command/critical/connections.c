// SPDX-License-Identifier: GPL-2.0
#include "connections.h"

/* Two transfers in one direction are parts of one message if they are closer than this. */
#define PART_GAP_NS	(5 * NSEC_PER_MSEC)
#define ORIGINS_MAX	65536
#define RESULT_SLOT	6
#define SPLICE_OUTPUT	2

struct connections {
	struct tracks *tracks;
	const struct request_listener *listener;
	void *context;
	GHashTable *ends;	/* by their keys */
	/* The request for which connect() was called, by pid and fd, until the socket is used. */
	GHashTable *origins;
	__u64 now, nr_requests, nr_losses;
	struct untimed untimed;
	bool is_finished;
};

struct connections *connections_create(struct tracks *tracks,
				       const struct request_listener *listener, void *context)
{
	struct connections *connections = g_new(struct connections, 1);

	*connections = (struct connections){
		.tracks = tracks, .listener = listener, .context = context,
		.ends = g_hash_table_new(g_str_hash, g_str_equal),
		.origins = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
	};
	return connections;
}

/* All references to ends must have been dropped. */
void connections_destroy(struct connections *connections)
{
	g_hash_table_unref(connections->ends);
	g_hash_table_unref(connections->origins);
	g_free(connections);
}

static bool is_timed_whole(const struct end *end)
{
	return end->request.is_of_subject && end->request.nr_losses == end->nr_losses;
}

static void end_request(struct end *end)
{
	struct connections *connections = end->connections;

	if (end->request.end && is_timed_whole(end) && !connections->is_finished)
		connections->listener->end(connections->context, end);
	else if (end->request.end && end->request.is_of_subject)
		connections->untimed.interrupted++;
	end->request = (struct request){};
}

static void clear_end(void *pointer)
{
	struct end *end = pointer;

	end_request(end);
	g_hash_table_remove(end->connections->ends, end->key);
	g_free(end->key);
	if (end->peer)
		end->peer->peer = NULL;
	text_unref(end->name);
	g_free(end->remote);
	g_array_unref(end->sendings);
}

struct end *end_ref(struct end *end)
{
	return g_rc_box_acquire(end);
}

void end_unref(struct end *end)
{
	g_rc_box_release_full(end, clear_end);
}

static bool is_sending(enum transfer_kind kind)
{
	return kind == TRANSFER_WRITE || kind == TRANSFER_CLOSE;
}

/* Drops a transfer's reference. Its end then keeps one sending less, beginning with the oldest. */
void forget_transfer(const struct transfer *transfer)
{
	struct end *end = transfer->end;

	if (is_sending(transfer->kind) && ++end->nr_forgotten > end->sendings->len / 2) {
		g_array_remove_range(end->sendings, 0, end->nr_forgotten);
		end->nr_forgotten = 0;
	}
	end_unref(end);
}

/* Returns true if the transfer belongs to a request that has had no reply yet. */
bool awaits_reply(const struct transfer *transfer)
{
	const struct request *request = &transfer->end->request;

	return request->id && !request->end && transfer->time >= request->start;
}

/* Returns the last write at the other end before @read, or its close if there was no data. */
const struct sending *sending_for(const struct transfer *read)
{
	GArray *sendings = read->end->peer->sendings;

	for (size_t i = count_before(sendings, offsetof(struct sending, time), read->time); i--;)
		if (!read->has_data || !g_array_index(sendings, struct sending, i).is_close)
			return &g_array_index(sendings, struct sending, i);
	return NULL;
}

/* An IPv6 socket shows an IPv4 address as [::ffff:1.2.3.4]:80. */
static void add_address(GString *text, const char *address)
{
	const char *mapped = after(address, "[::ffff:");

	g_string_append(text, mapped ?: address);
	if (mapped)
		g_string_replace(text, "]", "", 0);
}

/* Returns the key of the socket's own end, or of the other. A recording may lack a TCP inode. */
static char *key_of(const struct file_use *socket, bool is_other)
{
	GString *key = g_string_new(NULL);

	if (socket->kind == SYSBEAUTY_FILE_UNIX) {
		g_string_printf(key, "%llu", is_other ? socket->peer : socket->id);
	} else {
		add_address(key, socket->names[is_other]);
		add_address(g_string_append_c(key, ' '), socket->names[!is_other]);
	}
	return g_string_free(key, false);
}

/* A unix client does not know its peer until that has been accepted, so this is tried again. */
static void find_peer(struct end *end, const struct file_use *socket)
{
	g_autofree char *key = key_of(socket, true);
	struct end *peer = g_hash_table_lookup(end->connections->ends, key);

	if (!peer || peer == end || peer->peer)
		return;
	end->peer = peer;
	peer->peer = end;
}

static struct end *new_end(struct connections *connections, struct file_use socket, char *key)
{
	g_autofree char *name = socket_text(&socket);
	struct end *end = g_rc_box_new(struct end);

	*end = (struct end){
		.serves = socket.flags & SYSBEAUTY_FILE_SERVES, .name = shared_text(name),
		.remote = socket.kind == SYSBEAUTY_FILE_INET ? g_strdup(socket.names[1]) : NULL,
		.sendings = g_array_new(false, false, sizeof(struct sending)),
		.connections = connections, .key = key,
	};
	g_hash_table_insert(connections->ends, key, end);
	return end;
}

/* Returns a new reference, or NULL for a socket that has no client and server, such as a pair. */
static struct end *end_of_socket(struct connections *connections, struct file_use socket,
				 enum transfer_kind kind)
{
	g_autofree char *key = key_of(&socket, false);
	struct end *end = g_hash_table_lookup(connections->ends, key);

	socket.flags |= kind == TRANSFER_ACCEPT ? SYSBEAUTY_FILE_SERVES : 0;
	if (end)
		end_ref(end);
	else if (kind != TRANSFER_CLOSE &&
		 (socket.flags & SYSBEAUTY_FILE_SERVES || *socket.names[1]))
		end = new_end(connections, socket, g_steal_pointer(&key));
	if (end && !end->peer)
		find_peer(end, &socket);
	return end;
}

struct origin_of_fd {
	gint64 key;
	__u64 request;
};

static gint64 key_of_fd(const struct track *track, int fd)
{
	return (gint64)track->thread.pid << 32 | (__u32)fd;
}

/* An event loop connects for one request, and may serve others before it can write. */
static void take_connect(struct connections *connections, struct track *track, int fd)
{
	const struct origin_of_fd origin = { key_of_fd(track, fd), track->request };

	if (g_hash_table_size(connections->origins) >= ORIGINS_MAX)
		g_hash_table_remove_all(connections->origins);
	g_hash_table_add(connections->origins, g_memdup2(&origin, sizeof(origin)));
	track->is_request_fresh = false;
}

/* Returns the served request for which a client is now beginning one of its own on @fd. */
static __u64 origin_of(struct connections *connections, const struct track *track, int fd)
{
	gint64 key = key_of_fd(track, fd);
	const struct origin_of_fd *origin = g_hash_table_lookup(connections->origins, &key);
	__u64 request = origin ? origin->request : track->request;

	g_hash_table_remove(connections->origins, &key);
	return request;
}

/* A message that comes in parts, far apart or from several threads, may be several messages. */
static bool is_separate_part(const struct end *end, const struct track *track, __u64 time)
{
	return track->thread.tid != end->request.last_tid || time > end->last_use + PART_GAP_NS;
}

static void take_question(struct end *end, const struct track *track, int fd, __u64 time)
{
	if (end->request.id && !end->request.end) {
		end->has_split_requests |= is_separate_part(end, track, time);
		end->request.last_tid = track->thread.tid;
		return;
	}
	end_request(end);
	end->request = (struct request){
		.id = ++end->connections->nr_requests, .start = time,
		.first_tid = track->thread.tid, .last_tid = track->thread.tid,
		.is_of_subject = track->is_subject, .nr_losses = end->connections->nr_losses,
	};
	if (!end->serves)
		end->origin = origin_of(end->connections, track, fd);
}

static void take_reply(struct end *end, const struct track *track, const struct event *event,
		       __u64 time)
{
	struct request *request = &end->request;

	if (!request->id)
		return;
	if (request->end && end->has_split_requests && is_separate_part(end, track, time))
		request->is_mixed = true;
	request->end = MAX(end_of(event), request->start + 1);
	request->last_tid = track->thread.tid;
	end->nr_losses = end->connections->nr_losses;
	if (is_timed_whole(end))
		end->connections->listener->grow(end->connections->context, end);
}

/*
 * A thread is taken to work for the request that it has read last, or for which it has read a reply
 * last. If it reads for two requests in a row, its next steps could be for either.
 */
static void note_work(struct track *track, const struct end *end, enum transfer_kind kind,
		      __u64 request)
{
	if (kind == TRANSFER_READ) {
		bool is_batch = track->is_request_fresh && track->request != request;

		track->request = is_batch ? 0 : request;
		track->is_request_fresh = true;
	} else if (!end->serves) {
		track->is_request_fresh &= kind == TRANSFER_CLOSE;
	} else if (kind != TRANSFER_ACCEPT) {
		track->is_request_fresh = false;
		track->request = 0;
	}
}

static void take_transfer(struct connections *connections, struct track *track,
			  const struct event *event, const struct file_use *socket,
			  enum transfer_kind kind)
{
	bool is_usable = socket && is_socket(socket) && socket->fd >= 0 &&
			 !(socket->flags & SYSBEAUTY_FILE_UDP);
	struct end *end = is_usable ? end_of_socket(connections, *socket, kind) : NULL;
	bool has_data = kind <= TRANSFER_WRITE && event->call.result > 0;
	struct transfer transfer;

	if (!end)
		return;
	/* A process that has handed the socket to another closes only its own copy. */
	if (kind == TRANSFER_CLOSE && end->user.pid != track->thread.pid) {
		end_unref(end);
		return;
	}
	transfer = (struct transfer){
		.time = is_sending(kind) ? event->start : end_of(event),
		.previous = end->last_use, .previous_tid = end->user.tid, .kind = kind,
		.follows_loss = end->nr_losses != connections->nr_losses,
		.is_unanswered = kind == TRANSFER_CLOSE && !end->serves && !end->request.end,
		.has_data = has_data, .end = end,
	};
	if (has_data && kind == (end->serves ? TRANSFER_READ : TRANSFER_WRITE))
		take_question(end, track, socket->fd, transfer.time);
	else if (has_data)
		take_reply(end, track, event, transfer.time);
	transfer.request = end->serves ? end->request.id : end->origin;
	if (has_data || kind != TRANSFER_READ)
		note_work(track, end, kind, transfer.request);
	if (is_sending(kind)) {
		const struct sending sending = {
			transfer.time, transfer.request, track->thread.tid, kind == TRANSFER_CLOSE,
		};

		g_array_insert_vals(end->sendings,
				    count_before(end->sendings, offsetof(struct sending, time),
						 transfer.time + 1), &sending, 1);
	}
	if (kind == TRANSFER_CLOSE)
		end_request(end);
	end->last_use = MAX(end->last_use, transfer.time);
	if (kind != TRANSFER_CLOSE)
		end->user = track->thread;
	if (!end->request.end)
		end->nr_losses = connections->nr_losses;
	add_transfer(connections->tracks, track, &transfer);
}

/* Calls and io_uring's operations have the same names, apart from a prefix and their case. */
static bool is_named(const struct name *name, const char *prefix)
{
	return !g_ascii_strncasecmp(after(name->text, "io_uring:") ?: name->text, prefix,
				    strlen(prefix));
}

static void take_call(struct connections *connections, struct track *track,
		      const struct event *event)
{
	const struct call *call = &event->call;
	const struct file_use *first = call->files;

	if (is_named(call->name, "connect")) {
		take_connect(connections, track, first->fd);
	} else if (call->error) {
		if (is(call->error->text, "ECONNRESET") &&
		    (is_named(call->name, "read") || is_named(call->name, "recv")))
			take_transfer(connections, track, event, first, TRANSFER_READ);
	} else if (is_named(call->name, "read") || is_named(call->name, "recv")) {
		take_transfer(connections, track, event, first, TRANSFER_READ);
	} else if (is_named(call->name, "write") || is_named(call->name, "send")) {
		take_transfer(connections, track, event, first, TRANSFER_WRITE);
	} else if (is_named(call->name, "accept")) {
		take_transfer(connections, track, event, file_in_argument(call, RESULT_SLOT),
			      TRANSFER_ACCEPT);
	} else if (is_named(call->name, "close")) {
		take_transfer(connections, track, event, first, TRANSFER_CLOSE);
	} else if (call->name->id == CALL_splice) {
		take_transfer(connections, track, event, first, TRANSFER_READ);
		take_transfer(connections, track, event, file_in_argument(call, SPLICE_OUTPUT),
			      TRANSFER_WRITE);
	}
}

/* @event is any event of the thread of @track. */
void connections_take(struct connections *connections, struct track *track,
		      const struct event *event)
{
	const struct call *call = &event->call;

	connections->now = MAX(connections->now, end_of(event));
	if (event->type == EVENT_CALL && call->nr_files && has_returned(call)) {
		take_call(connections, track, event);
	} else if (event->type == EVENT_SLEEP && call->asleep && call->name) {
		enum wait_family family = wait_family_of(call->name->id);

		/* What an event loop does next depends on what has woken it. */
		if (family == WAITS_IN_EPOLL || family == WAITS_FOR_COMPLETIONS)
			track->request = 0;
		if (!track->request)
			track->is_request_fresh = false;
	}
}

/* A lost transfer could make two requests look like one, so none that is under way is timed. */
void connections_lose(struct connections *connections)
{
	connections->nr_losses++;
}

static int by_key(const void *left, const void *right)
{
	return strcmp(((const struct end *)left)->key, ((const struct end *)right)->key);
}

/* Ends all requests. */
struct untimed connections_finish(struct connections *connections)
{
	GList *ends = g_list_sort(g_hash_table_get_values(connections->ends), by_key);

	for (const GList *each = ends; each; each = each->next) {
		struct end *end = each->data;

		if (end->serves && end->request.is_of_subject && !end->request.end &&
		    connections->now > end->request.start + NSEC_PER_SEC)
			connections->untimed.unanswered++;
		end_request(end);
	}
	g_list_free(ends);
	connections->is_finished = true;
	return connections->untimed;
}
