// SPDX-License-Identifier: GPL-2.0
/* The main loop of a run. It passes events on until a signal arrives or the processes exit. */
#include <poll.h>
#include <sys/syscall.h>

#include "base/signals.h"
#include "config/options.h"
#include "formats/format.h"
#include "kernel/instance.h"
#include "model/looks.h"
#include "run.h"
#include "system/system.h"

#define TICK_MS		100
#define SURVIVORS_NAMED	8

/* The array for poll() has these two entries, and then a pidfd for each watched process. */
enum { WAIT_FOR_SIGNAL, WAIT_FOR_LINES, FIRST_PROCESS };

static GArray *waits;
static size_t nr_alive;

static struct pollfd *wait_at(size_t index)
{
	return &g_array_index(waits, struct pollfd, index);
}

static void add_wait(int fd)
{
	g_array_append_vals(waits, &(struct pollfd){ .fd = fd, .events = POLLIN }, 1);
}

static bool try_to_watch(pid_t id)
{
	int fd = (int)syscall(SYS_pidfd_open, id, 0);
	struct task_status status;

	/* If @id is a thread other than the main one, watch its process instead. */
	if (fd < 0 && read_task_status(id, &status))
		fd = (int)syscall(SYS_pidfd_open, status.pid, 0);
	if (fd < 0)
		return false;
	add_wait(fd);
	nr_alive++;
	return true;
}

/* Arranges for the run to end when @child exits or, if that is 0, when all processes of -p have. */
void watch_prepare(pid_t child)
{
	const pid_t *pid;

	waits = g_array_new(false, false, sizeof(struct pollfd));
	add_wait(-1);
	add_wait(-1);
	if (child && !try_to_watch(child))
		die("cannot watch process %d: %m", child);
	for_each_element(pid, options.attached)
		if (!child && !try_to_watch(*pid))
			die("cannot watch process %d: %m", *pid);
}

/*
 * Starts to watch one of the remaining traced processes, and returns false if there is none. One is
 * enough, because this is called again when it exits.
 */
static bool watch_a_survivor(void)
{
	g_array_set_size(waits, FIRST_PROCESS);
	for (pid_t host; (host = traced_process(0));) {
		if (try_to_watch(local_id(host)))
			return true;
		if (traced_process(0) == host)
			die("cannot watch process %d: %m", host);
	}
	return false;
}

/* Handles the exits that poll() has reported. Returns true if the run is over. */
static bool have_all_ended(void)
{
	size_t before = nr_alive;

	for (size_t i = FIRST_PROCESS; i < waits->len; i++) {
		if (wait_at(i)->revents) {
			close(wait_at(i)->fd);
			wait_at(i)->fd = -1;
			nr_alive--;
		}
	}
	if (nr_alive || !before)
		return false;
	if (!options.command)
		return true;
	/* Reap COMMAND now, because one of its children may be waiting for its pid to disappear. */
	launch_finish();
	return !options.follows_to_the_end || !watch_a_survivor();
}

/* Returns true if the processes have ended, and false if something else has ended the run. */
bool watch_until_the_end(struct pipeline *pipeline, struct feed *feed)
{
	bool (*tick)(void *report) = pipeline->type->tick;
	int timeout = tick || feed_needs_ticks(feed) ? TICK_MS : -1;
	bool has_more = false;

	wait_at(WAIT_FOR_SIGNAL)->fd = signals_fd();
	wait_at(WAIT_FOR_LINES)->fd = feed_fd(feed);
	while (!signals_count() && !output_has_failed() && (!tick || tick(pipeline->report))) {
		int until_look = pipeline->looks ? looks_tick(pipeline->looks) : -1;
		/* As unsigned numbers, -1 for no time-out is the longest. */
		int sooner = (int)MIN((unsigned int)timeout, (unsigned int)until_look);

		if (poll(wait_at(0), waits->len, has_more ? 0 : sooner) < 0)
			continue;
		if (have_all_ended())
			return true;
		has_more = feed_step(feed);
		pipeline_flush(pipeline);
	}
	return false;
}

/* Returns the names of the traced processes that are still alive, or NULL if there is none. */
char *name_survivors(void)
{
	GString *names = g_string_new(NULL);
	pid_t host;

	for (unsigned int i = 0; (host = traced_process(i)); i++) {
		struct task_status status;
		char *comm;

		if (i == SURVIVORS_NAMED) {
			g_string_append(names, " and more");
			break;
		}
		comm = escaped(read_task_status(local_id(host), &status) ? status.comm : "?",
			       IN_NAME);
		g_string_append_printf(names, "%s%s/%d", i ? ", " : "", comm, host);
		g_free(comm);
	}
	return g_string_free(names, !names->len);
}
