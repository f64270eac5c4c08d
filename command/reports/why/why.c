// SPDX-License-Identifier: GPL-2.0
/* why: what each thread of a process waits for, followed to the end. */
#include "config/list.h"
#include "base/signals.h"
#include "formats/format.h"
#include "names/names.h"
#include "config/options.h"
#include "config/settings.h"
#include "source/source.h"
#include "why.h"

/* An uninterruptible sleep is long if it outlasts this. */
#define LONG_SLEEP_NS		NSEC_PER_SEC
/* Someone is waiting for an answer, and the files of a stuck process may be stuck too. */
#define PATIENCE_SECONDS	20

static pid_t *roots;
static size_t nr_roots;

static struct survey *survey_roots(void)
{
	struct survey *survey = survey_create(true);

	for (size_t i = 0; i < nr_roots; i++) {
		const struct waiter *thread = thread_at(survey, roots[i]);

		if (thread)
			reach_from(survey, thread->process);
	}
	return survey;
}

/* A first look, without callers, for the processes that deserve a close one. */
static struct survey *survey_machine(void)
{
	struct survey *survey = survey_create(false);
	__u64 began = now_ns();
	bool has_sleeper = false;
	struct process *process;
	struct waiter *thread;

	survey_read_all(survey);
	map_for_each(process, &survey->processes)
		if (process->nr_threads)
			reach_from(survey, process);
	find_stuck(survey, NULL);
	map_for_each(thread, &survey->threads) {
		has_sleeper |= thread->status.state == 'D';
		if (thread->is_reached && thread->tid != getpid() &&
		    (!thread->node.can_move || thread->pi_waiter || thread->status.state == 'D'))
			append(roots, nr_roots) = thread->tid;
	}
	if (has_sleeper && now_ns() - began < LONG_SLEEP_NS)
		usleep((LONG_SLEEP_NS - (now_ns() - began)) / NSEC_PER_USEC);
	return survey;
}

/* Returns whether there was any. */
static bool show_troubled(struct survey *survey, struct survey *first)
{
	bool has_shown = false;

	for (size_t i = 0; i < survey->nr_reached; i++) {
		struct waiter *thread = survey->reached[i];
		const struct waiter *before = map_find(&first->threads, KEY(thread->tid));

		if ((!thread->node.can_move && thread->wait->nr_others) ||
		    (before && thread->status.state == 'D' && before->status.state == 'D' &&
		     before->status.switches == thread->status.switches)) {
			show_thread(thread);
			has_shown = true;
		}
	}
	return has_shown;
}

static void take_settings(void)
{
	struct list pids = list_parse(setting("pids") ?: "");
	const struct list_entry *entry;
	const struct setting *each;
	char self[16] = "";

	if (options.command || options.input)
		die("why looks at the present: give it process ids, or none");
	map_for_each(each, &settings)
		if (each->value && is_filter(each->name) && !is(each->name, "pids"))
			die("%s does not apply to why, which follows a wait wherever it leads",
			    each->name);
	list_for_each(entry, &pids) {
		if (entry->is_negated)
			die("why takes no !%s", entry->word);
		append(roots, nr_roots) = (pid_t)strtol(entry->word, NULL, 10);
	}
	list_free(&pids);
	/* -p has put each in front. */
	for (size_t i = 0; i < options.nr_attached && nr_roots == options.nr_attached; i++)
		roots[i] = options.attached[i];

	instance_create();
	set("follow", "N");
	set_unless_given("stack", DEEPEST_STACK);
	instance_configure();
	if (readlink("/proc/self", self, sizeof(self) - 1) < 0 ||
	    strtol(self, NULL, 10) != getpid())
		die("/proc is not that of this pid namespace; run: mount -t proc none /proc");
	display.shows_names = true;
	names_set_patience(PATIENCE_SECONDS);
}

static int run(void)
{
	struct survey *machine = NULL, *survey, *earlier;
	struct waiter **cycles;
	size_t nr_cycles;

	signals_mean_haste();
	take_settings();
	output_open(&why_report);
	if (!nr_roots)
		machine = survey_machine();
	survey = survey_roots();
	if (find_stuck(survey, NULL)) {
		earlier = survey;
		survey = survey_roots();
		find_stuck(survey, earlier);
	}
	cycles = find_cycles(survey, &nr_cycles);

	for (size_t i = 0; i < nr_roots && !machine; i++) {
		const struct waiter *thread = map_find(&survey->threads, KEY(roots[i]));

		if (!thread || !thread->is_reached)
			die("process %d has ended", roots[i]);
		show_process(thread->process);
	}
	if (machine && !show_troubled(survey, machine))
		fputs("no deadlock, and no uninterruptible sleep of a second or more\n",
		      display.is_json ? stderr : out);
	for (size_t i = 0; i < nr_cycles; i++)
		show_cycle(survey, cycles[i]);
	free(cycles);
	names_stop();
	output_close("answer");
	return 0;
}

const struct report why_report = {
	.name = "why",
	.help = "why [PID ...]: what it waits for, to the end; with no PID, all deadlocks",
	.takes_ids = true,
	.has_own_colours = true,
	.run = run,
};
