// SPDX-License-Identifier: GPL-2.0
#include "config/settings.h"
#include "epolls.h"
#include "filters/filters.h"
#include "kernel/instance.h"
#include "kernel/reader.h"
#include "ready.h"
#include "system/system.h"

/* The events that change what is registered. Exits are included because a pid can be reused. */
#define CONTROL_CALLS	"epoll_ctl,exited"
#define FD_ARGUMENT	2

struct ready {
	/* The second instance runs ahead of the report's events, so it has its own model. */
	struct processes *processes;
	struct reader *side;	/* NULL if the run's own events will do */
	struct event side_event;
	bool has_side_event;
	GString *note;
};

static void take_epoll_ctl(struct process *process, const struct call *call)
{
	const struct file_use *file = file_in_argument(call, FD_ARGUMENT);
	const char *text = argument_text(call, "fd");
	int epfd = (int)call->registers[0];

	if (call->nr_epoll_data && file && text)
		epolls_add(process, epfd, file, text, call->epoll_data[0]);
	else
		epolls_remove(process, epfd, (int)call->registers[FD_ARGUMENT]);
}

static void take_control(struct ready *ready, const struct event *event)
{
	const struct call *call = &event->call;

	/* After a loss, any registration may have changed. */
	if (event->type == EVENT_LOSS)
		processes_forget_all(ready->processes);
	else if (event->type == EVENT_EXIT)
		processes_take(ready->processes, event);
	else if (is_call(event, CALL_epoll_ctl) && has_returned(call) && !call->result &&
		 !(call->flags & SYSBEAUTY_CALL_NO_REGISTERS))
		take_epoll_ctl(processes_take(ready->processes, event), call);
}

/* Updates the model with the second instance's calls that began at or before @time. */
void ready_catch_up(struct ready *ready, __u64 time)
{
	while (ready->side) {
		while (!ready->has_side_event && !reader_next(ready->side, &ready->side_event))
			if (!reader_refill(ready->side))
				return;
		ready->has_side_event = ready->side_event.start > time;
		if (ready->has_side_event)
			return;
		take_control(ready, &ready->side_event);
	}
}

static const char *note_for(struct ready *ready, const struct event *event)
{
	struct process *process = processes_take(ready->processes, event);
	const struct call *call = &event->call;
	bool is_any_known = false;

	g_string_assign(ready->note, "ready: ");
	for (size_t i = 0; i < call->nr_epoll_data; i++) {
		bool is_guess;
		const char *fd = epolls_find(process, (int)call->registers[0], call->epoll_data[i],
					     end_of(event), &is_guess);

		is_any_known |= !!fd;
		g_string_append_printf(ready->note, "%s%s%s", i ? ", " : "",
				       fd && is_guess ? "likely " : "", fd ?: "?");
	}
	if (call->result > (__s64)call->nr_epoll_data)
		g_string_append(ready->note, ", ...");
	return is_any_known ? ready->note->str : NULL;
}

/* Call it for each event. Returns its note, which lasts until the next call, or NULL. */
const char *ready_take(struct ready *ready, const struct event *event)
{
	if (!ready->side)
		take_control(ready, event);
	if (event->type != EVENT_CALL || !event->call.nr_epoll_data ||
	    is_call(event, CALL_epoll_ctl))
		return NULL;
	ready_catch_up(ready, end_of(event));
	return note_for(ready, event);
}

static bool hides_control_calls(void)
{
	return has_setting_among("tids comms paths errors min_duration_us symbols") ||
	       symbols_are_judged_here() || !selects_call("epoll_ctl") || !selects_call("exited");
}

/* @pid is a local id. */
static void read_process(struct ready *ready, pid_t pid)
{
	GArray *fds = fds_of(pid);
	const int *fd;

	for_each_element(fd, fds) {
		struct sysbeauty_fd_details details;

		if (inspect_fd(pid, *fd, &details) && details.kind == SYSBEAUTY_FD_EPOLL)
			epolls_read(process_with_id(ready->processes, host_id(pid), now_ns()), *fd);
	}
	g_array_unref(fds);
}

/* Call it just before tracing starts. Returns NULL if there will be no such notes. */
struct ready *ready_create(void)
{
	const struct list_entry *entry;
	struct reader *side = NULL;
	struct ready *ready;
	GArray *pids;

	if (!selects_call("epoll_wait") && !selects_call("epoll_pwait") &&
	    !selects_call("epoll_pwait2"))
		return NULL;
	if (hides_control_calls()) {
		static const char *const assignments[] = { "syscalls", CONTROL_CALLS, NULL };

		side = reader_open_side_instance(assignments, DETAIL_TEXT | READ_WITHOUT_WAITING);
		if (!side) {
			warn("no [ready] notes: no instance is left to follow epoll_ctl");
			return NULL;
		}
	}
	ready = g_new0(struct ready, 1);
	ready->processes = processes_create();
	ready->side = side;
	ready->note = g_string_new(NULL);
	pids = list_parse(setting("pids"));
	for_each_element(entry, pids)
		if (!entry->is_negated)
			read_process(ready, (pid_t)strtol(entry->word, NULL, 10));
	g_array_unref(pids);
	return ready;
}

/* In this function and the next, @ready may be NULL. */
void ready_destroy(struct ready *ready)
{
	if (!ready)
		return;
	if (ready->side)
		reader_close(ready->side);
	processes_destroy(ready->processes);
	g_string_free(ready->note, true);
	g_free(ready);
}

bool ready_has_own_instance(const struct ready *ready)
{
	return ready && ready->side;
}
