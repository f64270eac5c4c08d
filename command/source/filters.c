// SPDX-License-Identifier: GPL-2.0
/* The module's filters, for events that were recorded without them. */
#include <ctype.h>
#include <fnmatch.h>

#include "base/list.h"
#include "settings.h"
#include "source.h"
#include "words.h"

#define COMM_MAX	15

struct filter {
	const char *name;
	bool (*matches)(const char *word, const char *subject);
	/* Returns why a word is refused, or NULL. It may change the word. */
	const char *(*check)(char *word);
	struct list list;
	struct map verdicts;	/* by subject, since few of those differ */
};

static __u64 min_duration;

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
	return is(word, "all") ||
	       (*word == '%' ? is_in_class(name, word) : !fnmatch(word, name, FNM_CASEFOLD));
}

static const char *check_call(char *word)
{
	char *names = xstrdup(values_of("syscalls")), *rest = names;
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

/* The subject is "" for a call that did not fail. */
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
	return is_among(name, "syscalls ops pids follow tids comms paths errors min_duration_us");
}

void recorded_filters_prepare(void)
{
	min_duration = number_setting("min_duration_us", 0, UINT_MAX) * NSEC_PER_USEC;
	for (struct filter *filter = filters; filter < filters + ARRAY_SIZE(filters); filter++) {
		struct list_entry *entry;

		filter->list = list_parse(setting(filter->name) ?: "");
		list_for_each(entry, &filter->list) {
			const char *reason = !*entry->word ? "an entry is empty" :
					     filter->check ? filter->check(entry->word) : NULL;

			if (reason)
				die("bad value for %s: \"%s\": %s%s", filter->name, entry->word,
				    reason, suggestion_for(entry->word, values_of(filter->name)));
		}
	}
	paths_prepare(&filters[PATHS].list);
}

/* Returns pids, if it is given and is to include descendants, or else NULL. */
const struct list *pids_to_follow(void)
{
	return is_yes("follow", true) && filters[PIDS].list.count ? &filters[PIDS].list : NULL;
}

static bool judge(const struct filter *filter, const char *subject)
{
	bool is_in = !filter->list.nr_plain;
	const struct list_entry *entry;

	/* !ENOENT alone means the other failures, and !any the calls that did not fail. */
	if (filter == &filters[ERRORS] && is_in) {
		is_in = matches_error("ANY", subject);
		list_for_each(entry, &filter->list)
			is_in |= !*subject && is(entry->word, "ANY");
	}
	list_for_each(entry, &filter->list) {
		if (!filter->matches(entry->word, subject))
			continue;
		if (entry->is_negated)
			return false;
		is_in = true;
	}
	return is_in;
}

/* Whether the run's syscalls has it. */
bool selects_call(const char *name)
{
	struct filter filter = filters[SYSCALLS];
	const struct list_entry *entry;
	bool is_selected;

	filter.list = list_parse(setting("syscalls") ?: "%futex");
	list_for_each(entry, &filter.list)
		fold_case(entry->word, tolower);
	is_selected = judge(&filter, name);
	list_free(&filter.list);
	return is_selected;
}

static bool passes(struct filter *filter, const char *subject)
{
	static bool answers[] = { false, true };
	const bool *verdict;

	if (!filter->list.count)
		return true;
	verdict = map_find(&filter->verdicts, TEXT_KEY(subject)) ?:
		  map_add(&filter->verdicts, TEXT_KEY(subject), &answers[judge(filter, subject)]);
	return *verdict;
}

static bool id_passes(struct filter *filter, pid_t id)
{
	char text[16];

	if (!filter->list.count)
		return true;
	snprintf(text, sizeof(text), "%d", id);
	return passes(filter, text);
}

static bool op_passes(const struct event *event)
{
	char name[128] = "";
	const char *op;
	int len;

	if (!filters[OPS].list.count || !is_among(event->name, "futex futex_time64 ioctl"))
		return true;
	op = event_op(event, &len);
	if (op)
		snprintf(name, sizeof(name), "%.*s", len, op);
	return passes(&filters[OPS], name);
}

/* A signal or an end has no files, result or duration. Only a death by a signal is kept anyway. */
static bool event_passes(const struct event *event)
{
	bool is_exit = event->type == EVENT_EXIT;

	if ((filters[PATHS].list.count || filters[ERRORS].list.count || min_duration) &&
	    !(is_exit && json_text(event->json, "signal")))
		return false;
	return passes(&filters[SYSCALLS], is_exit ? "exited" : "delivered");
}

bool recorded_filters_keep(const struct event *event)
{
	const char *resumed = is(event->name, "restart_syscall") ? event_note(event, "resuming ") :
								   NULL;

	if (event->type == EVENT_LOST || event->type == EVENT_DEADLOCK)
		return true;
	if ((filters[PIDS].list.count && !family_keeps(event, &filters[PIDS].list)) ||
	    !id_passes(&filters[TIDS], event->thread.tid) ||
	    !passes(&filters[COMMS], event->thread.comm))
		return false;
	if (event->type != EVENT_CALL)
		return event->type == EVENT_PAUSED || event_passes(event);
	return (passes(&filters[SYSCALLS], event->name) ||
		(resumed && passes(&filters[SYSCALLS], resumed))) && op_passes(event) &&
	       passes(&filters[ERRORS], event->error ?: "") &&
	       (!min_duration || event_time_seen(event) >= min_duration) &&
	       (!filters[PATHS].list.count || paths_keep(event, &filters[PATHS].list));
}
