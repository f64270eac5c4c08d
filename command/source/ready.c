// SPDX-License-Identifier: GPL-2.0
/*
 * The note on which fds an epoll_wait found ready. Its events hold only the program's own data,
 * so we follow what was registered: by epoll_ctl's lines, and for what came before, by /proc.
 */
#include <time.h>

#include "epolls.h"
#include "names/names.h"
#include "settings.h"
#include "source.h"
#include "system/system.h"
#include "words.h"

/* The lines that change what is registered. An id that has ended can come back as another's. */
#define CONTROL_CALLS	"epoll_ctl,exit,exited"

/* If the filters hide any of them, a second instance shows them. */
static FILE *side_lines;
static struct json_reader side_reader;
static struct event side_event;
static bool has_side_event;

static void take_control(pid_t pid, const char *epfd, const char *fd, const char *event)
{
	const char *data = event ? after(strstr(event, "data: "), "data: ") : NULL;

	if (data)
		epolls_add(pid, (int)strtol(epfd, NULL, 10), fd, strtoull(data, NULL, 16));
	else
		epolls_remove(pid, (int)strtol(epfd, NULL, 10), (int)strtol(fd, NULL, 10));
}

static void take_control_event(const struct event *event)
{
	if (event->type == EVENT_LOST)
		epolls_forget_all();
	else if (event->type == EVENT_EXIT)
		epolls_forget_process(event->thread.pid);
	else if (is(event->name, "exit"))
		epolls_forget_thread(event->thread.tid);
	else if (is(event->name, "epoll_ctl") && is(json_text(event->json, "result"), "0") &&
		 event_arg(event, "epfd") && event_arg(event, "fd"))
		take_control(event->thread.pid, event_arg(event, "epfd"), event_arg(event, "fd"),
			     event_arg(event, "event"));
}

/* Takes the second instance's calls that began by @time. */
void ready_catch_up(__u64 time)
{
	static char *line;
	static size_t size;

	while (side_lines) {
		ssize_t len = has_side_event ? 0 : getline(&line, &size, side_lines);

		clearerr(side_lines);
		if (len < 0 || (len && !event_read(&side_reader, &side_event, line, len)))
			return;
		has_side_event = side_event.start > time;
		if (has_side_event)
			return;
		take_control_event(&side_event);
	}
}

/* NULL if no fd is known. @events is the argument's text. */
static char *note_for(pid_t pid, int epfd, const char *events, __u64 end)
{
	bool is_any_known = false;
	char *note = NULL;

	for (const char *at = events; (at = strstr(at, "data: ")); at++) {
		__u64 data = strtoull(at + strlen("data: "), NULL, 16);
		bool is_guess;
		const char *fd = epolls_find(pid, epfd, data, end, &is_guess);

		is_any_known |= !!fd;
		note = reconcat(note, note ?: "ready: ", note ? ", " : "",
				fd && is_guess ? "likely " : "", fd ?: "?", NULL);
	}
	if (is_any_known)
		return strstr(events, "...]") ? reconcat(note, note, ", ...", NULL) : note;
	free(note);
	return NULL;
}

static bool is_wait(const char *name)
{
	return after(name, "epoll_wait") || after(name, "epoll_pwait");
}

/* The caller frees the note. */
char *ready_take_event(const struct event *event)
{
	if (!side_lines)
		take_control_event(event);
	if (!is_wait(event->name) || !event_arg(event, "events"))
		return NULL;
	ready_catch_up(event->start + event->duration);
	return note_for(event->thread.pid, (int)event_register(event, 0),
			event_arg(event, "events"), event->start + event->duration);
}

/* A time with time=wall, on the monotonic clock. */
static double monotonic_ms_of(const char *line)
{
	struct tm utc = {};
	const char *fraction = strptime(line, "%FT%T", &utc);
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return 1e3 * ((double)(timegm(&utc) - now.tv_sec) + strtod(fraction ?: "0", NULL)) +
	       ((double)now_ns() - (double)now.tv_nsec) / NSEC_PER_MSEC;
}

static __u64 end_of(const char *line)
{
	bool is_wall_time = memchr(line, 'Z', strcspn(line, "("));
	double start = is_wall_time ? monotonic_ms_of(line) : strtod(line, NULL);
	/* Both times are cut to microseconds. */
	double end = (start + strtod(strchr(line, '(') + 1, NULL) + 0.002) * NSEC_PER_MSEC;

	return end > 0 && end < (double)now_ns() ? (__u64)end : now_ns();
}

/* @args is what follows "epoll_ctl(epfd: ". */
static void take_control_line(pid_t tid, const char *args, __u64 end)
{
	const char *fd = after(strchr(args, '>') ? strstr(strchr(args, '>'), ", fd: ") : NULL,
			       ", fd: ");
	const char *fd_end = fd ? strchr(fd, '>') : NULL;
	char *text;

	if (!fd_end || !strstr(fd_end, ") = 0"))
		return;
	text = xstrndup(fd, fd_end + 1 - fd);
	take_control(epolls_process_of(tid, end), args, text, after(fd_end, ">, event: "));
	free(text);
}

/* @args is what follows "epoll_wait(epfd: ". */
static char *note_for_line(pid_t tid, const char *args, __u64 end)
{
	const char *rest = strchr(args, '>');
	char *events, *note;

	if (!after(rest, ">, events: ["))
		return NULL;
	ready_catch_up(end);
	events = xstrndup(rest, strcspn(rest, "]") + 1);
	note = note_for(epolls_process_of(tid, end), (int)strtol(args, NULL, 10), events, end);
	free(events);
	return note;
}

/* Returns where the call's name begins in a line of text, or NULL. A comm has no '(' in it. */
static const char *find_name(const char *line, pid_t *tid)
{
	const char *who = after(strstr(line, "): "), "): ");
	const char *slash = who ? memrchr(who, '/', strcspn(who, "(")) : NULL;
	char *end;

	if (!slash)
		return NULL;
	*tid = (pid_t)strtol(slash + 1, &end, 10);
	return after(end, " ");
}

/* The same for a line of text, in which no path has a '>' of its own. */
char *ready_take_line(const char *line)
{
	pid_t tid;
	const char *name = find_name(line, &tid);
	const char *args = name ? after(strchr(name, '('), "(epfd: ") : NULL;

	if (args && is_wait(name))
		return note_for_line(tid, args, end_of(line));
	if (side_lines)
		return NULL;
	if (args && after(name, "epoll_ctl("))
		take_control_line(tid, args, end_of(line));
	else if (after(name, "exit("))
		epolls_forget_thread(tid);
	else if (after(name, "+++ "))
		epolls_forget_process(tid);
	return NULL;
}

static bool hides_control_calls(void)
{
	return has_setting_among("tids comms paths errors min_duration_us symbols") ||
	       symbols_are_judged_here() || !selects_call("epoll_ctl") || !selects_call("exit") ||
	       !selects_call("exited");
}

static void read_process(pid_t pid)
{
	size_t count;
	pid_t *fds = fds_of(pid, &count);

	for (size_t i = 0; i < count; i++) {
		struct sysbeauty_fd file;

		if (describe_fd(pid, fds[i], &file) && is(file.text, "anon_inode:[eventpoll]"))
			epolls_read(host_id(pid), fds[i]);
	}
	free(fds);
}

/* Just before tracing starts. Returns whether there will be such notes. */
bool ready_start(void)
{
	struct list pids = list_parse(setting("pids") ?: "");
	const struct list_entry *entry;
	bool is_wanted = selects_call("epoll_wait") || selects_call("epoll_pwait") ||
			 selects_call("epoll_pwait2");

	if (is_wanted && hides_control_calls()) {
		side_lines = fdopen(side_instance_open(CONTROL_CALLS), "r");
		is_wanted = side_lines;
		if (!is_wanted)
			warn("no [ready] notes: no instance is left to follow epoll_ctl");
	}
	list_for_each(entry, &pids)
		if (is_wanted && !entry->is_negated)
			read_process((pid_t)strtol(entry->word, NULL, 10));
	list_free(&pids);
	return is_wanted;
}

bool ready_has_own_instance(void)
{
	return side_lines;
}
