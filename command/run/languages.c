// SPDX-License-Identifier: GPL-2.0
/* Has a run's runtimes recognised early, so that their first calls have the language's frames. */
#include "base/signals.h"
#include "kernel/instance.h"
#include "model/looks.h"
#include "names/languages.h"
#include "run.h"

/* Any further processes are recognised by their first events. */
#define ATTACHED_MAX		64
#define START_UP_NS		(500 * NSEC_PER_MSEC)
#define LOOK_EVERY_US		300

/* Call it before tracing is enabled. */
void recognise_attached(struct pipeline *pipeline)
{
	pid_t host;

	for (unsigned int i = 0; i < ATTACHED_MAX && (host = traced_process(i)); i++) {
		const struct runtime_process *process = recognise_runtime(local_id(host), false);

		if (process->is_known && process->language == SYSBEAUTY_JAVA)
			looks_add_process(pipeline->looks, host);
	}
	looks_tick(pipeline->looks);
}

/*
 * Waits until COMMAND is known to be Python or not. A short script would otherwise have ended while
 * the names of its first calls were being looked up. Its events wait in the ring meanwhile.
 */
void recognise_command(pid_t child)
{
	g_autofree char *link = g_strdup_printf("/proc/%d/exe", child);
	g_autofree char *ours = g_file_read_link("/proc/self/exe", NULL);
	__u64 deadline = now_ns() + START_UP_NS;

	while (now_ns() < deadline && !signals_count()) {
		g_autofree char *program = g_file_read_link(link, NULL);
		const char *name = program ? basename(program) : NULL;

		if (after(name, "python") ? !!recognise_runtime(child, false)->language :
					    !is(name, "env") && !(ours && is(program, ours)))
			return;
		usleep(LOOK_EVERY_US);
	}
}
