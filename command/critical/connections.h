/* SPDX-License-Identifier: GPL-2.0 */
/*
 * TCP and unix connections, and the requests on them. No protocol is parsed. For a server, a
 * request lasts from its first read until the last write before it reads again. For a client it
 * lasts from its first write until the last read before it writes again.
 */
#ifndef CONNECTIONS_H
#define CONNECTIONS_H

#include "path.h"
#include "tracks.h"

struct request {
	__u64 id;		/* 0 if there is none */
	__u64 start, end;	/* @end is 0 until the reply begins */
	pid_t first_tid, last_tid;	/* the threads of its first and its latest transfer */
	bool is_of_subject;
	bool is_mixed;		/* the connection seems to carry several at once */
	__u64 nr_losses;	/* those before it began */
};

/* A write or a close, as the other end may have seen it. */
struct sending {
	__u64 time;
	__u64 request;
	pid_t tid;
	bool is_close;
};

/* One end of a connection. It lasts while a transfer or a caller has a reference to it. */
struct end {
	bool serves;
	char *name;		/* a shared text for the server's address */
	char *remote;		/* the other end's address, or NULL */
	struct end *peer;	/* NULL if it is on another machine, or has not been seen */
	struct thread user;	/* the latest */
	GArray *sendings;	/* in order of time */
	struct request request;	/* the latest */

	/* These are private to connections.c. */
	struct connections *connections;
	char *key;
	__u64 origin;		/* the served request for which a client is using it, or 0 */
	bool has_split_requests;
	__u64 last_use, nr_losses;
	guint nr_forgotten;	/* of @sendings */
};

struct request_listener {
	/* The request has a reply, which may still grow. */
	void (*grow)(void *context, struct end *end);
	/* The reply is complete. */
	void (*end)(void *context, const struct end *end);
};

struct connections *connections_create(struct tracks *tracks,
				       const struct request_listener *listener, void *context);
void connections_take(struct connections *connections, struct track *track,
		      const struct event *event);
void connections_lose(struct connections *connections);
struct untimed connections_finish(struct connections *connections);
void connections_destroy(struct connections *connections);

struct end *end_ref(struct end *end);
void end_unref(struct end *end);
void forget_transfer(const struct transfer *transfer);
bool awaits_reply(const struct transfer *transfer);
const struct sending *sending_for(const struct transfer *read);

#endif
