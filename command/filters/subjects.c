// SPDX-License-Identifier: GPL-2.0
/*
 * Applies the filters on threads in a run that sees the whole machine, where they only choose what
 * is reported on. A process is judged at its first event. One that has gone by then, so that /proc
 * cannot tell, goes by the process that started it.
 */
#include "config/settings.h"
#include "filters.h"
#include "system/system.h"

enum mark {
	JUDGED = 1,
	LISTED = 2,		/* in pids, itself or through an ancestor */
	EXCLUDED = 4,		/* the same, with a ! */
	ELSEWHERE = 8,		/* it has another user or another cgroup */
};

static GArray *pids, *uids;
static const char *cgroup;
static bool follows, has_local_ids;
/* By pid, so its size is bounded by the kernel's pid_max. */
static GHashTable *marks;

void subjects_prepare(bool is_live)
{
	if (is_live)
		recorded_filters_prepare();
	pids = list_parse(setting("pids"));
	uids = list_parse(setting("uids"));
	cgroup = after(setting("cgroup"), "/sys/fs/cgroup") ?: setting("cgroup");
	follows = bool_setting("follow", true);
	has_local_ids = is_live;
	marks = g_hash_table_new(NULL, NULL);
}

static unsigned int marks_in(const GArray *list, long long id)
{
	const struct list_entry *entry;
	unsigned int found = 0;

	for_each_element(entry, list)
		if (strtoll(entry->word, NULL, 10) == id)
			found |= entry->is_negated ? EXCLUDED : LISTED;
	return found;
}

static bool is_in(const GArray *list, unsigned int found)
{
	return !(found & EXCLUDED) && (found & LISTED || !list_has_plain_entry(list));
}

static unsigned int marks_of(pid_t pid)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(marks, GINT_TO_POINTER(pid)));
}

static unsigned int listing_of(pid_t pid)
{
	return pids->len ? marks_in(pids, has_local_ids ? local_id(pid) : pid) : 0;
}

static bool is_in_cgroup(pid_t pid)
{
	g_autofree char *wanted = g_build_filename("/", cgroup ?: "", "/", NULL);
	g_autofree char *path = cgroup_of(pid);
	g_autofree char *own = g_build_filename("/", path ?: "", "/", NULL);

	return after(own, wanted);
}

static unsigned int whereabouts_of(pid_t host_pid, unsigned int otherwise)
{
	struct task_status status;
	pid_t pid;

	if (!uids->len && !cgroup)
		return 0;
	pid = local_id(host_pid);
	if (!read_task_status(pid, &status))
		return otherwise & ELSEWHERE;
	return is_in(uids, marks_in(uids, status.uid)) && is_in_cgroup(pid) ? 0 : ELSEWHERE;
}

static unsigned int judge_process(const struct event *event, const struct party *creator)
{
	unsigned int inherited = creator ? marks_of(creator->thread.pid) : 0;
	unsigned int found = JUDGED | listing_of(event->thread.pid);

	if (follows) {
		found |= inherited & (LISTED | EXCLUDED);
		found |= creator ? listing_of(creator->thread.pid) : 0;
		for (size_t i = 0; i < event->nr_ancestors; i++)
			found |= listing_of(event->ancestors[i]);
	}
	found |= whereabouts_of(event->thread.pid, inherited & JUDGED ? inherited : ELSEWHERE);
	g_hash_table_insert(marks, GINT_TO_POINTER(event->thread.pid), GUINT_TO_POINTER(found));
	return found;
}

/* It has to see all events of threads, in order. */
bool is_subject(const struct event *event)
{
	bool is_born = has_schedule(event) && event->schedule->flags & SYSBEAUTY_SLEEP_BIRTH &&
		       event->thread.pid == event->thread.tid;
	unsigned int found = marks_of(event->thread.pid);

	if (!found || is_born)
		found = judge_process(event, is_born ? event->call.waker : NULL);
	return is_in(pids, found) && !(found & ELSEWHERE) && thread_passes(&event->thread);
}
