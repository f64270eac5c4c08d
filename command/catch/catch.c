// SPDX-License-Identifier: GPL-2.0
/* The main loop of catch. */
#include <sys/syscall.h>

#include "base/signals.h"
#include "catch.h"
#include "causes/causes.h"
#include "config/options.h"
#include "formats/format.h"
#include "kernel/instance.h"
#include "names/names.h"
#include "system/system.h"

/* The module reports an exit within this time. */
#define LAST_WORD_NS	(500 * NSEC_PER_MSEC)

static void choose_default_triggers(void)
{
	catch_options.has_filter = has_setting_among(THREAD_FILTERS);
	if (catch_options.triggers)
		return;
	take_triggers(catch_options.has_filter ? "slow=1s,crash,deadlock" : "crash,deadlock");
}

/* Returns a pidfd for each process of -p. */
static GArray *open_attached(void)
{
	GArray *pidfds = g_array_new(false, false, sizeof(int));
	struct task_status status;
	const pid_t *id;

	for_each_element(id, options.attached) {
		int fd = (int)syscall(SYS_pidfd_open,
				      read_task_status(*id, &status) ? status.pid : *id, 0);

		if (fd < 0)
			die("cannot watch process %d: %m", *id);
		g_array_append_val(pidfds, fd);
	}
	return pidfds;
}

/* Returns true at the moment when the last of the processes is found to have ended. */
static bool has_last_ended(GArray *pidfds, struct agenda *agenda)
{
	while (pidfds->len) {
		struct pollfd end = { .fd = g_array_index(pidfds, int, 0), .events = POLLIN };

		if (poll(&end, 1, 0) <= 0) {
			await_fd(agenda, end.fd);
			return false;
		}
		close(end.fd);
		g_array_remove_index_fast(pidfds, 0);
		if (!pidfds->len)
			return true;
	}
	return false;
}

static void say_what_is_caught(const char *directory)
{
	g_autoptr(GString) triggers = g_string_new(NULL);

	if (options.is_quiet)
		return;
	for (enum trigger trigger = 0; trigger < NR_TRIGGERS; trigger++)
		if (wants_trigger(trigger))
			g_string_append_printf(triggers, "%s%s", triggers->len ? ", " : "",
					       trigger_names[trigger]);
	warn("keeping the last %g s of the machine, to be saved in %s on: %s",
	     (double)catch_options.keep / NSEC_PER_SEC, directory, triggers->str);
}

static void wait_for(struct agenda *agenda)
{
	__u64 now = now_ns(), left = agenda->deadline - MIN(now, agenda->deadline);

	poll((struct pollfd *)(void *)agenda->fds->data, agenda->fds->len,
	     agenda->deadline == NEVER ? -1 : (int)MIN(left / NSEC_PER_MSEC + !!left, INT_MAX));
	g_array_set_size(agenda->fds, 0);
	agenda->deadline = NEVER;
}

/* Returns when a signal, --count or the end of the processes of -p says so. */
static void watch(struct agenda *agenda, GArray *pidfds)
{
	__u64 end = NEVER;

	while (!incidents_are_enough()) {
		bool is_last_round = signals_count() || now_ns() >= end;

		alerts_step(agenda);
		if (is_last_round)
			return;
		suspects_step(agenda);
		incidents_step(agenda, false);
		if (has_last_ended(pidfds, agenda))
			end = now_ns() + LAST_WORD_NS;
		await_time(agenda, end);
		await_fd(agenda, signals_fd());
		wait_for(agenda);
	}
}

static void save_the_rest(struct agenda *agenda)
{
	g_array_set_size(agenda->fds, 0);
	for (;;) {
		incidents_step(agenda, true);
		if (!incidents_are_pending())
			return;
		/* The time that a signal has left can run out. */
		await_time(agenda, now_ns() + NSEC_PER_SEC / 10);
		wait_for(agenda);
	}
}

static int run(void)
{
	struct agenda agenda = { g_array_new(false, false, sizeof(struct pollfd)), NEVER };
	const char *directory = g_steal_pointer(&options.output);
	GArray *pidfds;

	if (options.input || options.command)
		die("catch watches what is running; it takes filters, but no %s",
		    options.input ? "-i" : "COMMAND");
	if (!directory || strchr("|!", *directory))
		die("catch needs -o DIRECTORY");
	choose_default_triggers();
	signals_catch();
	instance_create();
	pidfds = open_attached();
	alerts_start();
	archive_open(directory);
	output_open(OUTPUT_OWN_COLOURS);
	display.shows_names = true;
	say_what_is_caught(directory);

	watch(&agenda, pidfds);
	suspects_stop();
	alerts_stop();
	save_the_rest(&agenda);

	causes_finish(0);
	names_stop();
	g_array_unref(pidfds);
	g_array_unref(agenda.fds);
	output_close("list of catches");
	return incidents_status();
}

const struct report_type catch_report = {
	.name = "catch",
	.help = "a flight recorder, which saves itself in -o DIRECTORY when a trigger fires",
	.run = run,
};
