// SPDX-License-Identifier: GPL-2.0
/*
 * The note on which fds an epoll_wait found ready. Its events hold only the program's own data,
 * so we follow what was registered: by epoll_ctl's lines, and for what came before, by /proc.
 */
#include <sys/stat.h>

#include "base/list.h"
#include "base/map.h"
#include "names/names.h"
#include "settings.h"
#include "source.h"
#include "system/system.h"
#include "words.h"

struct registration {
	char *fd;		/* as a line has it; NULL once it was removed */
	int number;
	__u64 sure_from;	/* before this time it may have been another */
	bool is_shared;		/* another fd had the same data, and may be open still */
};

struct epoll {
	struct map by_data, by_fd;
	bool was_read;
};

static struct map epolls, processes;
/* If the filters hide epoll_ctl, a second instance shows it. */
static FILE *side_lines;
static struct json_reader side_reader;
static struct event side_event;
static bool has_side_event;

static struct epoll *epoll_of(pid_t pid, int fd)
{
	const int key[] = { pid, fd };

	return map_find_or_make(&epolls, KEY(key), sizeof(struct epoll));
}

static void release_registration(void *registration)
{
	free(((struct registration *)registration)->fd);
	free(registration);
}

static void release_epoll(void *pointer)
{
	struct epoll *epoll = pointer;

	map_clear(&epoll->by_data, release_registration);
	map_clear(&epoll->by_fd, free);
	free(epoll);
}

bool ready_knows_any(void)
{
	return epolls.count;
}

/* After a loss, any registration may have changed. */
void ready_forget(void)
{
	map_clear(&epolls, release_epoll);
}

static void unregister(struct epoll *epoll, int number)
{
	const __u64 *data = map_find(&epoll->by_fd, KEY(number));
	struct registration *old = data ? map_find(&epoll->by_data, KEY(*data)) : NULL;

	if (old && old->number == number && !old->is_shared) {
		free(old->fd);
		old->fd = NULL;
	}
}

static void enregister(struct epoll *epoll, __u64 data, const char *fd, __u64 sure_from)
{
	struct registration *entry = map_find_or_make(&epoll->by_data, KEY(data), sizeof(*entry));
	int number = (int)strtol(fd, NULL, 10);

	unregister(epoll, number);
	*(__u64 *)map_find_or_make(&epoll->by_fd, KEY(number), sizeof(data)) = data;
	entry->is_shared = entry->fd && (int)data != number;
	free(entry->fd);
	entry->fd = xstrdup(fd);
	entry->number = number;
	entry->sure_from = sure_from;
}

static void read_registrations(struct epoll *epoll, pid_t local_pid, int fd)
{
	size_t count;
	struct epoll_item *items = epoll_items(local_pid, fd, &count);

	for (size_t i = 0; i < count; i++) {
		const struct registration *known = map_find(&epoll->by_data, KEY(items[i].data));

		if (items[i].text && !(known && known->fd && known->number == items[i].fd))
			enregister(epoll, items[i].data, items[i].text, now_ns());
		free(items[i].text);
	}
	free(items);
	epoll->was_read = true;
}

/* A socket may be registered before it has its addresses. Its inode shows that it is the same. */
static void add_addresses(struct registration *entry, pid_t pid)
{
	const char *inside = entry && entry->fd ? strstr(entry->fd, ":[") : NULL;
	struct sysbeauty_fd file;
	__u64 inode;
	char *end;

	if (!inside || strstr(entry->fd, "<pipe:"))
		return;
	inode = strtoull(inside + strlen(":["), &end, 10);
	if (is(end, "]>") && describe_fd(local_id(pid), entry->number, &file) &&
	    S_ISSOCK(file.mode) && file.inode == inode) {
		free(entry->fd);
		entry->fd = formatted("%d<%s>", entry->number, file.text);
	}
}

static void take_control(pid_t pid, const char *epfd, const char *fd, const char *event)
{
	struct epoll *epoll = epoll_of(pid, (int)strtol(epfd, NULL, 10));
	const char *text = event ? strstr(event, "data: ") : NULL;
	__u64 data = text ? strtoull(text + strlen("data: "), NULL, 16) : 0;

	if (!text) {
		unregister(epoll, (int)strtol(fd, NULL, 10));
		return;
	}
	enregister(epoll, data, fd, 0);
	add_addresses(map_find(&epoll->by_data, KEY(data)), pid);
}

static void take_control_event(const struct event *event)
{
	if (event->type == EVENT_LOST)
		ready_forget();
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
	struct epoll *epoll;
	char *note = NULL;

	ready_catch_up(end);
	epoll = epoll_of(pid, epfd);
	for (const char *at = events; (at = strstr(at, "data: ")); at++) {
		__u64 data = strtoull(at + strlen("data: "), NULL, 16);
		struct registration *entry = map_find(&epoll->by_data, KEY(data));
		bool is_known, is_guess;

		if (!(entry && entry->fd) && !epoll->was_read)
			read_registrations(epoll, local_id(pid), epfd);
		entry = map_find(&epoll->by_data, KEY(data));
		add_addresses(entry, pid);
		is_known = entry && entry->fd;
		is_any_known |= is_known;
		is_guess = is_known && (entry->is_shared || end < entry->sure_from);
		note = reconcat(note, note ?: "ready: ", note ? ", " : "",
				is_guess ? "likely " : "", is_known ? entry->fd : "?", NULL);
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
	return note_for(event->thread.pid, (int)event_register(event, 0),
			event_arg(event, "events"), event->start + event->duration);
}

/* A line has only the thread. One that has gone is taken for a main thread. */
static pid_t process_of(pid_t tid)
{
	pid_t *pid = map_find_or_make(&processes, KEY(tid), sizeof(*pid));

	if (!*pid) {
		char *status = read_file("/proc/%d/status", local_id(tid));

		*pid = host_id((pid_t)number_in(status, "Tgid:")) ?: tid;
		free(status);
	}
	return *pid;
}

static __u64 end_of(const char *line)
{
	double start = strtod(line, NULL), duration = strtod(strchr(line, '(') + 1, NULL);

	/* With time=wall, now is the best that is known. A time is cut to microseconds. */
	return memchr(line, 'Z', strcspn(line, "(")) ? now_ns() :
	       (__u64)((start + duration + 0.002) * NSEC_PER_MSEC);
}

/* The same for a line of text, in which no path has a '>' of its own. */
char *ready_take_line(const char *line)
{
	const char *who = strstr(line, "): "), *args = who ? strchr(who, '(') : NULL;
	const char *name = args ? memrchr(who, ' ', args - who) : NULL;
	const char *slash = name ? memrchr(who, '/', name - who) : NULL;
	const char *epfd = after(args, "(epfd: "), *rest = epfd ? strchr(epfd, '>') : NULL;
	const char *fd = rest ? strstr(rest, ", fd: ") : NULL,
		   *fd_end = fd ? strchr(fd, '>') : NULL;
	char *text;

	if (!slash || !rest)
		return NULL;
	if (is_wait(name + 1) && after(rest, ">, events: [")) {
		char *events = xstrndup(rest, strcspn(rest, "]") + 1);

		text = note_for(process_of((pid_t)strtol(slash + 1, NULL, 10)),
				(int)strtol(epfd, NULL, 10), events, end_of(line));
		free(events);
		return text;
	}
	if (side_lines || !after(name, " epoll_ctl(") || !fd_end || !strstr(fd_end, ") = 0"))
		return NULL;
	fd += strlen(", fd: ");
	text = xstrndup(fd, fd_end + 1 - fd);
	take_control(process_of((pid_t)strtol(slash + 1, NULL, 10)), epfd, text,
		     after(fd_end, ">, event: "));
	free(text);
	return NULL;
}

static bool hides_control_calls(void)
{
	return has_setting_among("tids comms paths errors min_duration_us symbols") ||
	       symbols_are_judged_here() || !selects_call("epoll_ctl");
}

static void read_process(pid_t pid)
{
	size_t count;
	pid_t *fds = fds_of(pid, &count);

	for (size_t i = 0; i < count; i++) {
		struct sysbeauty_fd file;

		if (describe_fd(pid, fds[i], &file) && is(file.text, "anon_inode:[eventpoll]"))
			read_registrations(epoll_of(host_id(pid), fds[i]), pid, fds[i]);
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
		side_lines = fdopen(side_instance_open("epoll_ctl"), "r");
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
