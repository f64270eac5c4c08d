// SPDX-License-Identifier: GPL-2.0
/*
 * why: what each thread of a process waits for, followed to the end. It works in four steps:
 * collecting a snapshot (snapshot.h), classifying its waits (survey.h), and analysing and rendering
 * them (findings.h). This file takes the user's options, and runs the steps on the live machine.
 */
#include <fnmatch.h>
#include <sys/prctl.h>

#include "base/signals.h"
#include "config/list.h"
#include "config/options.h"
#include "config/settings.h"
#include "config/words.h"
#include "findings.h"
#include "formats/format.h"
#include "names/names.h"
#include "reports/report.h"

/* The limit on looking up names. The files of a stuck process may be stuck too. */
#define PATIENCE_SECONDS	20
#define COMM_MAX		15

static void refuse_other_settings(void)
{
	const struct setting *each;

	if (options.command)
		die("why looks at the present: give it process ids, or none");
	for_each_element(each, settings())
		if (each->value && is_filter(each->name) &&
		    !is_among(each->name, "pids comms cgroup"))
			die("%s does not apply to why, which follows a wait wherever it leads",
			    each->name);
}

/* Returns the processes that the user has named, as an array of pid_t. */
static GArray *named_pids(void)
{
	GArray *entries = list_parse(setting("pids"));
	GArray *pids = g_array_new(false, false, sizeof(pid_t));
	const struct list_entry *entry;

	for_each_element(entry, entries) {
		pid_t pid = (pid_t)strtol(entry->word, NULL, 10);

		if (entry->is_negated)
			die("why takes no !%s", entry->word);
		g_array_append_val(pids, pid);
	}
	g_array_unref(entries);
	if (pids->len != options.attached->len)
		return pids;
	/* They are the same ids, but the setting need not have them in the order of typing. */
	g_array_unref(pids);
	return g_array_ref(options.attached);
}

static bool has_name(const char *comm)
{
	GArray *entries = list_parse(setting("comms"));
	const struct list_entry *entry;
	bool is_wanted = false;

	for_each_element(entry, entries) {
		if (entry->is_negated)
			die("why takes no !%s", entry->word);
		/* The kernel cuts a name short. */
		is_wanted |= !fnmatch(entry->word, comm, 0) ||
			     (strlen(comm) == COMM_MAX && after(entry->word, comm));
	}
	g_array_unref(entries);
	return is_wanted;
}

static bool is_in_cgroup(pid_t pid, const char *wanted)
{
	g_autofree char *own = cgroup_of(pid);
	g_autofree char *top = NULL;
	const char *rest;

	top = g_canonicalize_filename(after(wanted, "/sys/fs/cgroup") ?: wanted, "/");
	rest = after(own, top);
	return rest && (!*rest || *rest == '/' || is(top, "/"));
}

/* Appends the processes that have one of the names, and are in the cgroup, that the user gave. */
static void add_described_processes(GArray *pids)
{
	const char *names = setting("comms"), *cgroup = setting("cgroup");
	GArray *all = ids_in("/proc");
	struct task_status status;
	size_t before = pids->len;
	const pid_t *pid;

	for_each_element(pid, all)
		if (*pid != getpid() && read_task_status(*pid, &status) && status.state != 'Z' &&
		    (!names || has_name(status.comm)) && (!cgroup || is_in_cgroup(*pid, cgroup)))
			g_array_append_vals(pids, pid, 1);
	g_array_unref(all);
	if (pids->len == before)
		die("no process%s%s%s%s", names ? " is named " : " is", names ?: "",
		    cgroup ? " in the cgroup " : "", cgroup ?: "");
	/* The waits of those processes lead to others. */
	set("comms", "");
	set("cgroup", "");
}

static void prepare_instance(void)
{
	g_autofree char *self = g_file_read_link("/proc/self", NULL);

	instance_create();
	set("follow", "N");
	set_unless_given("stack", DEEPEST_STACK);
	instance_configure();
	if (!self || strtol(self, NULL, 10) != getpid())
		die("/proc is not that of this pid namespace; run: mount -t proc none /proc");
	display.shows_names = true;
	names_set_patience(PATIENCE_SECONDS);
}

static void qualify_all_clear(const struct findings *findings)
{
	if (findings->is_confined)
		warn("processes outside this pid namespace were not examined");
	if (findings->nr_ownerless)
		warn("threads that wait for locks with no owner: %zu; why PID judges those",
		     findings->nr_ownerless);
}

static int run(void)
{
	struct snapshot_source *source;
	struct findings *findings;
	GArray *pids;

	signals_mean_haste();
	if (options.is_for_catch)
		prctl(PR_SET_NAME, "sysbeauty");
	refuse_other_settings();
	if (options.input) {
		show_saved_findings();
		return 0;
	}
	pids = named_pids();
	if (has_setting_among("comms cgroup"))
		add_described_processes(pids);
	prepare_instance();
	output_open(why_report.output);

	source = live_source_create();
	findings = findings_create(source, pids, options.is_for_catch);
	if (options.is_for_catch)
		save_findings(findings);
	else if (display.is_json)
		put_findings_json(findings);
	else
		put_findings_text(findings, !options.wants_names, options.lists_all);
	if (findings->is_all_clear && !options.is_for_catch)
		qualify_all_clear(findings);
	if (findings->ended)
		die("process %d has ended", findings->ended);

	findings_destroy(findings);
	live_source_destroy(source);
	g_array_unref(pids);
	names_stop();
	output_close("answer");
	return 0;
}

const struct report_type why_report = {
	.name = "why",
	.help = "why [PID|NAME ...]: what it waits for, to the end; with none, all deadlocks",
	.output = OUTPUT_OWN_COLOURS,
	.takes_ids = true,
	.run = run,
};
