/* SPDX-License-Identifier: GPL-2.0 */
/* Finds what is to be explained: a COMMAND's whole run, or the slowest requests and waits. */
#ifndef SLOWEST_H
#define SLOWEST_H

#include "path.h"

/* The value of syscalls that selects what slowest_take() needs. */
#define TRANSFERRING_CALLS \
	"read,readv,recv*,write,writev,send*,splice,connect,accept*,close,shutdown," \
	"*:read,*:readv,*:read_*,*:recv*,*:write*,*:send*,*:connect,*:accept,*:close"

struct explained {
	GPtrArray *paths;	/* the slowest first */
	struct untimed untimed;
	bool has_subjects;	/* a thread that passes the filters has had a sleep or a sample */
};

/* @filters are those of a struct origin. */
struct slowest *slowest_create(struct strings filters, bool is_live);
void slowest_take(struct slowest *slowest, const struct event *event);
/* The result lasts as long as @slowest, which takes no more events. */
const struct explained *slowest_finish(struct slowest *slowest);
void slowest_destroy(struct slowest *slowest);

#endif
