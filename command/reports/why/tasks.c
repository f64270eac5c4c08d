// SPDX-License-Identifier: GPL-2.0
/* Goroutines and asyncio's tasks, which the reader has grouped by how and where they wait. */
#include "survey.h"

#define FDS_LISTED	3

/* The reader's kinds of wait, the most suspicious first. The last row is the default. */
static const struct task_wait {
	const char *name;
	enum state on;
	bool is_idle;
	const char *object;	/* what the addresses are, or NULL if they are fds or missing */
} task_waits[] = {
	{ "mutex", ON_MUTEX, false, "mutex" },
	{ "rwlock", ON_RWLOCK, false, "rwlock" },
	{ "send", ON_CONDITION, false, "channel" },
	{ "output", ON_SOCKET, false, NULL },
	{ "input", ON_SOCKET, false, NULL },
	{ "call", ON_KERNEL, false, NULL },
	{ "running", ON_RUNNING, false, NULL },
	{ "group", ON_THREAD, false, "WaitGroup" },
	{ "future", ON_CONDITION, false, NULL },
	{ "receive", ON_CONDITION, true, "channel" },
	{ "select", ON_CONDITION, true, NULL },
	{ "condition", ON_CONDITION, true, NULL },
	{ "sleep", ON_TIMER, true, NULL },
	{ "accept", ON_SOCKET, true, NULL },
	{ "signal", ON_UNKNOWN, true, NULL },
	{ NULL, ON_UNKNOWN, false, NULL },
};

static __u64 object_at(struct json_object *objects, size_t index)
{
	return strtoull(json_string(json_element(objects, index)) ?: "0", NULL, 16);
}

/* Returns true if what @pid reads from @socket is new work, and not a reply. */
bool is_for_requests(struct survey *survey, pid_t pid, const struct open_file *socket)
{
	const struct open_fd *fd;
	const GArray *fds;

	if (!(socket->flags & SYSBEAUTY_IS_CONNECTION) || socket->flags & SYSBEAUTY_LISTENS)
		return true;
	fds = fact_list(survey->snapshot, FACT_OPEN_FDS);
	for_each_element(fd, fds)
		if (fd->pid == pid && fd->file.flags & SYSBEAUTY_LISTENS &&
		    fd->file.kind == socket->kind && fd->file.local.port == socket->local.port &&
		    (socket->local.port ||
		     !memcmp(fd->file.local.address, socket->local.address, SYSBEAUTY_ADDRESS_MAX)))
			return true;
	return false;
}

/* Follows one of the fds unless the wait on it is idle, and returns true if it has. */
static bool follow_fd(struct survey *survey, struct why_process *process, struct why_wait *wait,
		      int number, bool is_input)
{
	const struct described_fd *fd = fact_pointer(survey->snapshot, FACT_FD, .fd = number,
						     .tid = main_thread(process)->tid);
	const struct why_wait *ends = fd ? wait_on_file(survey, fd, is_input) : NULL;
	const struct other *other;

	if (!ends || (is_input && ends->kind == ON_SOCKET &&
		      is_for_requests(survey, process->pid, &fd->file)))
		return false;
	wait->kind = ends->kind;
	wait->lead = ends->lead;
	wait->is_likely |= ends->is_likely;
	for_each_element(other, ends->others)
		if (other->process != process)
			add_process(wait, other->process);
	return true;
}

/* Lists the first few fds that are not idle or, if all are, the first one. */
static void follow_fds(struct survey *survey, struct why_process *process, struct why_tasks *tasks,
		       struct json_object *fds, bool is_input)
{
	pid_t tid = main_thread(process)->tid;
	size_t count = json_length(fds), nr_followed = 0;
	struct why_wait *wait = tasks->wait;

	for (size_t i = 0; i < count; i++)
		if (follow_fd(survey, process, wait, (int)object_at(fds, i), is_input) &&
		    nr_followed++ < FDS_LISTED)
			add_polled(survey, wait, tid, (int)object_at(fds, i));
	if (count && !nr_followed)
		add_polled(survey, wait, tid, (int)object_at(fds, 0));
	wait->is_idle |= count && !nr_followed;
	tasks->nr_unlisted = count - (wait->polled ? wait->polled->len : 0);
}

static char *objects_text(const struct task_wait *kind, const struct why_tasks *tasks)
{
	if (tasks->objects->len == 1)
		return g_strdup_printf("%s 0x%llx", kind->object,
				       g_array_index(tasks->objects, __u64, 0));
	return g_strdup_printf("%s%u %s%s", tasks->has_more_objects ? "over " : "",
			       tasks->objects->len, kind->object,
			       ends_with(kind->object, "x") ? "es" : "s");
}

static struct why_tasks *tasks_in(struct survey *survey, struct why_process *process,
				  struct json_object *json)
{
	struct json_object *names = json_at(json, "names"), *objects = json_at(json, "objects");
	struct why_tasks *tasks = g_new(struct why_tasks, 1);
	const struct task_wait *kind = task_waits;

	while (kind->name && !is(json_text(json, "wait"), kind->name))
		kind++;
	*tasks = (struct why_tasks){
		.count = json_amount(json, "count"),
		.names = g_ptr_array_new_with_free_func(g_free),
		.objects = g_array_new(false, false, sizeof(__u64)),
		.has_more_objects = json_is_true(json, "more_objects"),
		.callers = stack_in_answer(json, process->language),
		.wait = new_wait(survey, kind->on, NULL),
		.sum = strtoull(json_text(json, "sum") ?: "0", NULL, 16),
		.rank = kind - task_waits,
	};
	for (size_t i = 0; i < json_length(names); i++)
		g_ptr_array_add(tasks->names,
				text_in_answer(json_element(names, i)) ?: g_strdup("?"));
	for (size_t i = 0; kind->object && i < json_length(objects); i++)
		g_array_append_vals(tasks->objects, &(__u64){ object_at(objects, i) }, 1);
	tasks->wait->remark = text_in_answer(json_at(json, "state"));
	tasks->wait->is_idle = kind->is_idle;
	tasks->wait->is_ownerless = kind->on == ON_MUTEX || kind->on == ON_RWLOCK;
	if (tasks->objects->len)
		tasks->wait->what = objects_text(kind, tasks);
	if (kind->on == ON_SOCKET)
		follow_fds(survey, process, tasks, objects, !is(kind->name, "output"));
	return tasks;
}

static void destroy_tasks(void *pointer)
{
	struct why_tasks *tasks = pointer;

	g_ptr_array_unref(tasks->names);
	g_array_unref(tasks->objects);
	stack_unref(tasks->callers);
	g_free(tasks);
}

static int by_suspicion(const void *left, const void *right)
{
	const struct why_tasks *a = *(const struct why_tasks *const *)left;
	const struct why_tasks *b = *(const struct why_tasks *const *)right;

	return order_of(a->wait->is_idle, b->wait->is_idle) ?: order_of(a->rank, b->rank) ?:
	       order_of(b->count, a->count);
}

/* Sets the tasks of a process that has its accounts, unless it has them. */
void classify_tasks(struct survey *survey, struct why_process *process)
{
	struct json_object *groups = json_at(process->runtime, "tasks");

	if (process->tasks)
		return;
	process->tasks = g_ptr_array_new_with_free_func(destroy_tasks);
	for (size_t i = 0; i < json_length(groups); i++)
		g_ptr_array_add(process->tasks, tasks_in(survey, process, json_element(groups, i)));
	g_ptr_array_sort(process->tasks, by_suspicion);
}
