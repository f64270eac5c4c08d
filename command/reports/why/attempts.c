// SPDX-License-Identifier: GPL-2.0
/* Watches a thread that sleeps briefly, to see whether it is trying for a file lock in between. */
#include "config/settings.h"
#include "kernel/reader.h"
#include "snapshot.h"

static void keep_if_refused(void *retry, struct event *event)
{
	if (asks_for_a_lock(event))
		retry_take(retry, event, NULL);
}

/*
 * Appends a struct sleeper if the thread is refused a lock within @ms. It has the last such call.
 */
void watch_for_refused_lock(pid_t tid, unsigned int ms, GArray *answer)
{
	g_autofree char *id = g_strdup_printf("%d", tid);
	struct retry retry = {};

	if (!instance_try("pids", "") || !instance_try("tids", id))
		return;
	instance_set("syscalls", LOCKING_CALLS);
	instance_set("stack", "0");
	instance_set("enabled", "Y");
	usleep(ms * 1000);
	instance_set("enabled", "N");
	reader_take_all(reader_open("trace", DETAIL_ALL), keep_if_refused, &retry);
	instance_set("tids", "");
	if (retry.refused)
		g_array_append_vals(answer, &(struct sleeper){ tid, retry.refused }, 1);
}
