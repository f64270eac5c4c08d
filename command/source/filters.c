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

	for (char *at = word; *at; at++)
		*at = (char)tolower(*at);
	for (const char *name; !is_known && (name = strsep(&rest, " "));)
		is_known = !fnmatch(word, name, FNM_CASEFOLD);
	free(names);
	return is_known ? NULL : *word == '%' ? "no such class" : "no such syscall";
}

static const char *check_op(char *word)
{
	for (char *at = word; *at; at++)
		*at = (char)toupper(*at);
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
	check_op(word);
	return is_among(word, values_of("errors")) ||
	       is_among(word, "ANY EWOULDBLOCK EDEADLOCK ENOTSUP ENOTSUPP ENOIOCTLCMD") ?
	       NULL : "neither 'any' nor an errno name";
}

enum { SYSCALLS, OPS, PIDS, TIDS, COMMS, ERRORS };

static struct filter filters[] = {
	[SYSCALLS] = { "syscalls", matches_call, .check = check_call },
	[OPS] = { "ops", matches_glob, .check = check_op },
	[PIDS] = { "pids", matches_id, .check = check_id },
	[TIDS] = { "tids", matches_id, .check = check_id },
	[COMMS] = { "comms", .matches = matches_comm },
	[ERRORS] = { "errors", matches_error, .check = check_error },
};

bool is_recorded_filter(const char *name)
{
	return is_among(name, "syscalls ops pids tids comms errors min_duration_us");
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

bool recorded_filters_keep(const struct event *event)
{
	const char *resumed = is(event->name, "restart_syscall") ? event_note(event, "resuming ") :
								   NULL;

	if (event->type == EVENT_LOST || event->type == EVENT_DEADLOCK)
		return true;
	if (!id_passes(&filters[PIDS], event->thread.pid) ||
	    !id_passes(&filters[TIDS], event->thread.tid) ||
	    !passes(&filters[COMMS], event->thread.comm))
		return false;
	if (event->type != EVENT_CALL)
		return event->type == EVENT_PAUSED ||
		       passes(&filters[SYSCALLS],
			      event->type == EVENT_EXIT ? "exited" : "delivered");
	return (passes(&filters[SYSCALLS], event->name) ||
		(resumed && passes(&filters[SYSCALLS], resumed))) && op_passes(event) &&
	       passes(&filters[ERRORS], event->error ?: "") && event->duration >= min_duration;
}
