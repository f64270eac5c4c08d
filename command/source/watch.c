// SPDX-License-Identifier: GPL-2.0
/* The middle of a run: passing events on until a signal comes or the processes have ended. */
#include <poll.h>
#include <sys/syscall.h>

#include "base/signals.h"
#include "formats/format.h"
#include "options.h"
#include "source.h"
#include "system/system.h"

#define TICK_MS		100
#define SURVIVORS_NAMED	8

/* What poll() watches: these two, then a pidfd for each process whose end ends the run. */
enum { WAIT_FOR_SIGNAL, WAIT_FOR_LINES, FIRST_PROCESS };

static struct pollfd *waits;
static size_t nr_waits, nr_alive;

static void add_wait(int fd)
{
	append(waits, nr_waits) = (struct pollfd){ .fd = fd, .events = POLLIN };
}

static bool try_to_watch(pid_t id)
{
	int fd = (int)syscall(SYS_pidfd_open, id, 0);
	struct task_status status;

	/* The id of a thread stands for its process. */
	if (fd < 0 && read_task_status(id, &status))
		fd = (int)syscall(SYS_pidfd_open, status.pid, 0);
	if (fd < 0)
		return false;
	add_wait(fd);
	nr_alive++;
	return true;
}

/* The run is to end with @child or, if that is 0, with the processes of -p. */
void watch_prepare(pid_t child)
{
	add_wait(-1);
	add_wait(-1);
	for (size_t i = 0; i < (child ? 1 : options.nr_attached); i++)
		if (!try_to_watch(child ?: options.attached[i]))
			die("cannot watch process %d: %m", child ?: options.attached[i]);
}

/* Returns whether any traced process is left. One is enough to watch, until it too has ended. */
static bool watch_a_survivor(void)
{
	nr_waits = FIRST_PROCESS;
	for (pid_t host; (host = traced_process(0));) {
		if (try_to_watch(local_id(host)))
			return true;
		if (traced_process(0) == host)
			die("cannot watch process %d: %m", host);
	}
	return false;
}

/* Returns whether the run is over, after poll(). */
static bool have_all_ended(void)
{
	size_t before = nr_alive;

	for (size_t i = FIRST_PROCESS; i < nr_waits; i++) {
		if (waits[i].revents) {
			close(waits[i].fd);
			waits[i].fd = -1;
			nr_alive--;
		}
	}
	if (nr_alive || !before)
		return false;
	if (!options.command)
		return true;
	/* A child of COMMAND's may be waiting for it to vanish. */
	launch_finish();
	return !options.follows_to_the_end || !watch_a_survivor();
}

/* Returns true if the processes have ended, and false if something else has ended the run. */
bool watch_until_the_end(const struct report *report)
{
	int timeout = report->tick || ready_has_own_instance() ? TICK_MS : -1;
	bool has_more = false;

	waits[WAIT_FOR_SIGNAL].fd = signals_fd();
	waits[WAIT_FOR_LINES].fd = stream_fd();
	while (!signals_count() && !output_has_failed() && (!report->tick || report->tick())) {
		if (poll(waits, nr_waits, has_more ? 0 : timeout) < 0)
			continue;
		if (have_all_ended())
			return true;
		has_more = stream_step();
	}
	return false;
}

/* Returns the names of the traced processes that are still alive, or NULL if there is none. */
char *name_survivors(void)
{
	char *names = NULL;
	pid_t host;

	for (unsigned int i = 0; (host = traced_process(i)); i++) {
		struct task_status status;
		char *comm, *name;

		if (i == SURVIVORS_NAMED)
			return reconcat(names, names, " and more", NULL);
		comm = escaped(read_task_status(local_id(host), &status) ? status.comm : "?",
			       IN_NAME);
		name = formatted("%s%s/%d", i ? ", " : "", comm, host);
		names = reconcat(names, names ?: "", name, NULL);
		free(name);
		free(comm);
	}
	return names;
}
