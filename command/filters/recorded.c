// SPDX-License-Identifier: GPL-2.0
/* Applies the module's filters to the events of a recording. */
#include <ctype.h>
#include <fnmatch.h>
#include <sys/wait.h>

#include "config/settings.h"
#include "config/words.h"
#include "filters.h"

#define COMM_MAX	15
#define VERDICTS_MAX	4096

struct filter {
	const char *name;
	bool (*matches)(const char *word, const char *subject);
	/* Returns NULL if @word is valid, or else the reason. It may change the word's case. */
	const char *(*check)(char *word);
	GArray *list;
	GHashTable *verdicts;	/* cached results by subject, since subjects often repeat */
};

static __u64 min_duration, min_gap;
static bool has_any;

static void fold_case(char *word, int (*fold)(int c))
{
	for (; *word; word++)
		*word = (char)fold((unsigned char)*word);
}

static bool matches_glob(const char *word, const char *subject)
{
	return is(word, subject) || !fnmatch(word, subject, 0);
}

static bool matches_call(const char *word, const char *name)
{
	if (*word == '%')
		return call_named(name).classes & class_named(word);
	return is(word, "all") || !fnmatch(word, name, FNM_CASEFOLD);
}

static const char *check_call(char *word)
{
	char *names = g_strdup(values_of("syscalls")), *rest = names;
	bool is_known = after(word, "syscall_");

	fold_case(word, tolower);
	for (const char *name; !is_known && (name = strsep(&rest, " "));)
		is_known = !fnmatch(word, name, FNM_CASEFOLD);
	free(names);
	return is_known ? NULL : *word == '%' ? "no such class" : "no such syscall";
}

static const char *check_op(char *word)
{
	fold_case(word, toupper);
	return after(word, "FUTEX_") && !strpbrk(word, "*?[") && !is_among(word, values_of("ops")) ?
	       "no such operation" : NULL;
}

static bool matches_id(const char *word, const char *id)
{
	return strtol(word, NULL, 10) == strtol(id, NULL, 10);
}

static const char *check_id(char *word)
{
	return word[strspn(word, "0123456789")] ? "not a number" : NULL;
}

static bool matches_comm(const char *word, const char *text)
{
	char *comm = unescaped(text);
	bool matches = matches_glob(word, comm) ||
		       (strlen(comm) == COMM_MAX && !strncmp(word, comm, COMM_MAX));

	free(comm);
	return matches;
}

/* Returns true if @word matches the errno name @error, which is "" if the call did not fail. */
static bool matches_error(const char *word, const char *error)
{
	if (after(error, "ERESTART") && !is(error, "ERESTART"))
		return is(word, "EINTR");
	return *error && (is(word, "ANY") || is(word, error) ||
			  (is(word, "EWOULDBLOCK") && is(error, "EAGAIN")) ||
			  (is(word, "EDEADLOCK") && is(error, "EDEADLK")) ||
			  (is(word, "ENOTSUP") && is(error, "EOPNOTSUPP")));
}

static const char *check_error(char *word)
{
	fold_case(word, toupper);
	return is_among(word, values_of("errors")) ||
	       is_among(word, "ANY EWOULDBLOCK EDEADLOCK ENOTSUP ENOTSUPP ENOIOCTLCMD") ?
	       NULL : "neither 'any' nor an errno name";
}

enum { SYSCALLS, OPS, PIDS, TIDS, COMMS, PATHS, ERRORS };

static struct filter filters[] = {
	[SYSCALLS] = { "syscalls", matches_call, .check = check_call },
	[OPS] = { "ops", matches_glob, .check = check_op },
	[PIDS] = { "pids", .check = check_id },
	[TIDS] = { "tids", matches_id, .check = check_id },
	[COMMS] = { "comms", .matches = matches_comm },
	[PATHS] = { .name = "paths" },
	[ERRORS] = { "errors", matches_error, .check = check_error },
};

bool is_recorded_filter(const char *name)
{
	return is_among(name, "syscalls ops pids follow tids comms paths errors") ||
	       is_among(name, "min_duration_us min_gap_us");
}

/*
 * Parses the filters' settings, and exits if one is invalid. Returns the DETAIL_* flags for the
 * parts of events that the filters need.
 */
unsigned int recorded_filters_prepare(void)
{
	min_duration = number_setting("min_duration_us", 0, UINT_MAX) * NSEC_PER_USEC;
	min_gap = number_setting("min_gap_us", 0, UINT_MAX) * NSEC_PER_USEC;
	has_any = min_duration || setting("min_gap_us");
	for (struct filter *filter = filters; filter < filters + ARRAY_SIZE(filters); filter++) {
		struct list_entry *entry;

		filter->list = list_parse(setting(filter->name));
		filter->verdicts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
		has_any |= !!filter->list->len;
		for_each_element(entry, filter->list) {
			const char *reason = !*entry->word ? "an entry is empty" :
					     filter->check ? filter->check(entry->word) : NULL;

			if (reason)
				die("bad value for %s: \"%s\": %s%s", filter->name, entry->word,
				    reason, suggestion_for(entry->word, values_of(filter->name)));
		}
	}
	paths_prepare(filters[PATHS].list);
	return filters[PATHS].list->len ? DETAIL_FILES : 0;
}

/* Returns the pids list if it is not empty and descendants are to be followed, or else NULL. */
const GArray *pids_to_follow(void)
{
	return bool_setting("follow", true) && filters[PIDS].list->len ? filters[PIDS].list : NULL;
}

static bool judge(const struct filter *filter, const char *subject)
{
	bool is_in = !list_has_plain_entry(filter->list);
	const struct list_entry *entry;

	/* !ENOENT alone means the other failures, and !any means the calls that did not fail. */
	if (filter == &filters[ERRORS] && is_in) {
		is_in = matches_error("ANY", subject);
		for_each_element(entry, filter->list)
			is_in |= !*subject && is(entry->word, "ANY");
	}
	for_each_element(entry, filter->list) {
		if (!filter->matches(entry->word, subject))
			continue;
		if (entry->is_negated)
			return false;
		is_in = true;
	}
	return is_in;
}

/* Returns true if the syscalls setting of a live run, by default %futex, selects the call @name. */
bool selects_call(const char *name)
{
	struct filter filter = filters[SYSCALLS];
	const struct list_entry *entry;
	bool is_selected;

	filter.list = list_parse(setting("syscalls") ?: "%futex");
	for_each_element(entry, filter.list)
		fold_case(entry->word, tolower);
	is_selected = judge(&filter, name);
	g_array_unref(filter.list);
	return is_selected;
}

static bool passes(struct filter *filter, const char *subject)
{
	void *verdict;

	if (!filter->list->len)
		return true;
	if (g_hash_table_lookup_extended(filter->verdicts, subject, NULL, &verdict))
		return verdict;
	if (g_hash_table_size(filter->verdicts) >= VERDICTS_MAX)
		g_hash_table_remove_all(filter->verdicts);
	verdict = judge(filter, subject) ? filter : NULL;
	g_hash_table_insert(filter->verdicts, g_strdup(subject), verdict);
	return verdict;
}

static bool number_passes(struct filter *filter, const char *prefix, int number)
{
	char text[32];

	if (!filter->list->len)
		return true;
	snprintf(text, sizeof(text), "%s%d", prefix, number);
	return passes(filter, text);
}

static bool name_passes(const struct call *call)
{
	if (!call->name->id && is(call->name->text, SYSBEAUTY_UNNAMED_CALL))
		return number_passes(&filters[SYSCALLS], "syscall_", call->number);
	return passes(&filters[SYSCALLS], call->name->text) ||
	       (call->resumed && passes(&filters[SYSCALLS], call->resumed->text));
}

static bool operation_passes(const struct call *call)
{
	enum call_id id = call->name->id;

	return (id != CALL_futex && id != CALL_futex_time64 && id != CALL_ioctl) ||
	       passes(&filters[OPS], call->operation ? call->operation->text : "");
}

static bool call_passes(const struct event *event)
{
	const struct call *call = &event->call;

	return name_passes(call) && operation_passes(call) &&
	       passes(&filters[ERRORS], call->error ? call->error->text : "") &&
	       time_seen(event) >= min_duration &&
	       (!filters[PATHS].list->len || paths_keep(call, filters[PATHS].list));
}

/*
 * Returns true if a signal or exit event passes the filters. These events have no files, result or
 * duration, so a filter on any of those drops them, except for a death by a signal.
 */
static bool signal_or_exit_passes(const struct event *event)
{
	bool is_exit = event->type == EVENT_EXIT;

	if ((filters[PATHS].list->len || filters[ERRORS].list->len || min_duration) &&
	    (!is_exit || WIFEXITED(event->exit.status)))
		return false;
	return passes(&filters[SYSCALLS], is_exit ? "exited" : "delivered");
}

/* Unless gaps are asked for, any filter on calls leaves them out. */
static bool gap_passes(const struct event *event)
{
	if (setting("min_gap_us"))
		return min_gap && event->duration >= min_gap;
	return !has_setting_among(CALL_FILTERS);
}

/* Applies the tids and comms filters. */
bool thread_passes(const struct thread *thread)
{
	return number_passes(&filters[TIDS], "", thread->tid) &&
	       passes(&filters[COMMS], thread->comm);
}

/*
 * Live, a thread is watched only while its name passes comms. This makes a recording's sleeps and
 * samples say the same, or the time under another name would pass for lost events.
 */
void watch_only_chosen_names(struct event *event)
{
	static GHashTable *left_out_until;	/* by tid */
	void *tid = GINT_TO_POINTER(event->thread.tid);
	__u64 until;

	if (!has_any || !filters[COMMS].list->len || !has_schedule(event))
		return;
	left_out_until = left_out_until ?: g_hash_table_new(NULL, NULL);
	until = GPOINTER_TO_SIZE(g_hash_table_lookup(left_out_until, tid));
	event->schedule->watched_since = MAX(event->schedule->watched_since, until);
	if (event->schedule->flags & SYSBEAUTY_SLEEP_LAST)
		g_hash_table_remove(left_out_until, tid);
	else if (!passes(&filters[COMMS], event->thread.comm))
		g_hash_table_insert(left_out_until, tid, GSIZE_TO_POINTER(end_of(event)));
}

bool recorded_filters_keep(const struct event *event)
{
	if (!has_any || !is_of_a_thread(event))
		return true;
	if ((filters[PIDS].list->len && !family_keeps(event, filters[PIDS].list)) ||
	    !thread_passes(&event->thread))
		return false;
	if (event->type == EVENT_CALL)
		return call_passes(event);
	if (event->type == EVENT_GAP)
		return gap_passes(event);
	return event->type == EVENT_PAUSE || has_schedule(event) || signal_or_exit_passes(event);
}
