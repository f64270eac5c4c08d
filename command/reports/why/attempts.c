// SPDX-License-Identifier: GPL-2.0
/* Watches a thread that sleeps briefly, to see whether it is trying for a file lock in between. */
#include <sys/file.h>

#include "config/settings.h"
#include "kernel/reader.h"
#include "snapshot.h"

static bool asks_for_a_lock(const struct event *event)
{
	const struct call *call = &event->call;
	int command = (int)call->registers[1];

	if (event->type != EVENT_CALL || is_running(call))
		return false;
	if (is_call(event, CALL_flock))
		return !(command & LOCK_UN);
	return call->file_lock && call->file_lock->type != F_UNLCK &&
	       (command == F_SETLK || command == COMPAT_SETLK64 || command == F_OFD_SETLK);
}

/* SQLite is given several locks in each round, before the one that it is refused. */
static bool is_same_request(const struct call *a, const struct call *b)
{
	if (!a->nr_files || !b->nr_files || !is(a->files->names[0], b->files->names[0]))
		return false;
	if (!a->file_lock || !b->file_lock)
		return a->registers[1] == b->registers[1];
	return a->file_lock->start == b->file_lock->start &&
	       a->file_lock->type == b->file_lock->type;
}

static void keep_if_refused(void *pointer, struct event *event)
{
	struct event **refused = pointer;

	if (!asks_for_a_lock(event))
		return;
	if (event->call.result == -EAGAIN || event->call.result == -EACCES) {
		g_clear_pointer(refused, event_free);
		*refused = event_copy(event);
	} else if (*refused && !event->call.result && is_same_request(&event->call,
								       &(*refused)->call)) {
		g_clear_pointer(refused, event_free);
	}
}

/*
 * Appends a struct sleeper if the thread is refused a lock within @ms. It has the last such call.
 */
void watch_for_refused_lock(pid_t tid, unsigned int ms, GArray *answer)
{
	g_autofree char *id = g_strdup_printf("%d", tid);
	struct sleeper sleeper = { tid, NULL };

	if (!instance_try("pids", "") || !instance_try("tids", id))
		return;
	instance_set("syscalls", "flock,fcntl,fcntl64");
	instance_set("stack", "0");
	instance_set("enabled", "Y");
	usleep(ms * 1000);
	instance_set("enabled", "N");
	reader_take_all(reader_open("trace", DETAIL_ALL), keep_if_refused, &sleeper.event);
	instance_set("tids", "");
	if (sleeper.event)
		g_array_append_val(answer, sleeper);
}
