// SPDX-License-Identifier: GPL-2.0
/* Fills a snapshot from the running machine. Only this part of why reads /proc or the module. */
#include <linux/kcmp.h>
#include <sys/stat.h>

#include "config/settings.h"
#include "kernel/reader.h"
#include "names/languages.h"
#include "names/names.h"
#include "snapshot.h"

/* The inode of the first pid namespace, from which all processes can be seen. */
#define FIRST_PID_NAMESPACE	0xeffffffc

struct live_source {
	struct snapshot_source source;
	GHashTable *futexes;	/* the one on which each thread was last seen to sleep, by its id */
};

static void add_int(GArray *answer, int value)
{
	g_array_append_val(answer, value);
}

static void add_bool(GArray *answer, bool value)
{
	g_array_append_val(answer, value);
}

static void add_address(GArray *answer, __u64 value)
{
	g_array_append_val(answer, value);
}

/* Appends the elements of @array, and frees it. */
static void add_array(GArray *answer, GArray *array)
{
	g_array_append_vals(answer, array->data, array->len);
	g_array_unref(array);
}

/* Appends the bytes of @text, and frees it. It may be NULL. */
static void add_string(GArray *answer, char *text)
{
	if (text)
		g_array_append_vals(answer, text, strlen(text));
	g_free(text);
}

static void collect_observer(GArray *answer)
{
	struct stat namespace;
	const struct observer observer = {
		getpid(),
		!stat("/proc/self/ns/pid", &namespace) && namespace.st_ino == FIRST_PID_NAMESPACE,
	};

	g_array_append_val(answer, observer);
}

static void collect_status(pid_t tid, GArray *answer)
{
	struct task_status status;

	if (read_task_status(tid, &status))
		g_array_append_val(answer, status);
}

static void take_sleeper(void *answer, struct event *event)
{
	struct sleeper sleeper = {};

	if (event->type == EVENT_CALL || event->type == EVENT_PAUSE)
		sleeper.tid = local_id(event->thread.tid);
	if (sleeper.tid <= 0)
		return;
	sleeper.event = event_copy(event);
	g_array_append_val(answer, sleeper);
}

static void collect_sleepers(pid_t pid, enum pass pass, GArray *answer)
{
	g_autofree char *pids = pid ? g_strdup_printf("%d", pid) : g_strdup("");

	/* The module refuses the id of a process that has ended. */
	if (!instance_try("pids", pids))
		return;
	instance_set("stack", pass == PASS_MACHINE ? "0" : DEEPEST_STACK);
	reader_take_all(reader_open("blocked", DETAIL_ALL), take_sleeper, answer);
}

static void note_futexes(struct live_source *live, const GArray *sleepers)
{
	const struct sleeper *sleeper;

	for_each_element(sleeper, sleepers) {
		const struct event *event = sleeper->event;

		if (event->type == EVENT_CALL && event->call.nr_futexes)
			g_hash_table_insert(live->futexes, GINT_TO_POINTER(sleeper->tid),
					    GSIZE_TO_POINTER(event->call.futexes->address));
	}
}

static void add_futexes(const struct live_source *live, pid_t pid, GString *question)
{
	GArray *tids = threads_of(pid);
	struct task_status status;
	const pid_t *tid;

	for_each_element(tid, tids) {
		void *futex = g_hash_table_lookup(live->futexes, GINT_TO_POINTER(*tid));

		if (futex && read_task_status(*tid, &status))
			g_string_append_printf(question, ",\"%d\":%zd", status.own_id,
					       (ssize_t)futex);
	}
	g_array_unref(tids);
}

static void collect_runtime(const struct live_source *live, pid_t pid, bool with_tasks,
			    GArray *answer)
{
	const struct runtime_process *process = known_runtime(pid) ?:
						recognise_runtime(pid, with_tasks);
	enum sysbeauty_language language = process->language;
	GString *question = g_string_new("{\"ask\":\"threads\",\"futexes\":{\"0\":0");
	struct json_object *json;

	if (language == SYSBEAUTY_PYTHON)
		add_futexes(live, pid, question);
	g_string_append(question, with_tasks ? "},\"tasks\":true}" : "}}");
	json = ask_about_runtime(pid, question->str);
	if (json) {
		json_object_object_add(json, "language", json_object_new_int(language));
		add_string(answer, g_strdup(json_object_to_json_string_ext(json, 0)));
	}
	json_object_put(json);
	g_string_free(question, true);
}

static void collect_memory(const struct query *query, GArray *answer)
{
	char bytes[MEMORY_READ_MAX];

	if (read_memory(query->pid, query->tid, query->address, bytes, query->size))
		g_array_append_vals(answer, bytes, query->size);
}

static void collect_ipc_object(const struct query *query, GArray *answer)
{
	struct ipc_object object;

	if (read_ipc_object(query->tid, query->fd, query->other_fd, &object))
		g_array_append_val(answer, object);
}

static bool has_timer_signal(pid_t pid)
{
	struct task_status status;

	return read_task_status(pid, &status) && expects_timer_signal(&status);
}

static char *describe_memory_limit(pid_t tid)
{
	g_autofree char *bytes = cgroup_of(tid);
	g_autofree char *path = escaped(bytes ?: "", IN_FUNCTION);

	return g_strdup(memory_limit_of(path));
}

static struct open_file open_file_in(const struct sysbeauty_fd_details *details)
{
	const struct sysbeauty_fd *file = &details->file;

	return (struct open_file){
		.device = file->device, .inode = file->inode, .tag = file->tag, .mode = file->mode,
		.flags = file->flags, .network = file->network, .kind = details->kind,
		.local = details->local, .remote = details->remote,
	};
}

static void collect_fd(pid_t tid, int fd, GArray *answer)
{
	struct sysbeauty_fd_details details;
	struct described_fd described;

	if (!inspect_fd(tid, fd, &details))
		return;
	described = (struct described_fd){
		open_file_in(&details), details.file.unread, details.file.unacknowledged, "",
	};
	g_strlcpy(described.text, details.file.text, sizeof(described.text));
	g_array_append_val(answer, described);
}

static void collect_fd_table(pid_t pid, pid_t tid, GArray *answer)
{
	GArray *fds = fds_of(tid);
	const int *fd;

	for_each_element(fd, fds) {
		struct sysbeauty_fd_details details;
		struct open_fd found;

		if (!inspect_fd(tid, *fd, &details))
			continue;
		found = (struct open_fd){ pid, tid, *fd, open_file_in(&details) };
		if (S_ISFIFO(found.file.mode) || S_ISSOCK(found.file.mode) ||
		    found.file.flags & SYSBEAUTY_HAS_LOCKS || details.kind != SYSBEAUTY_FD_OTHER)
			g_array_append_val(answer, found);
	}
	g_array_unref(fds);
}

static void collect_fds_of_process(pid_t pid, GArray *answer)
{
	GArray *tids = threads_of(pid);
	const pid_t *tid;
	pid_t last = 0;

	/* A thread may have an fd table of its own, and a main thread that has ended has none. */
	for_each_element(tid, tids) {
		if (last && compare_resources(last, *tid, KCMP_FILES, 0, 0) == SAME)
			continue;
		collect_fd_table(pid, *tid, answer);
		last = *tid;
	}
	g_array_unref(tids);
}

static void collect_open_fds(GArray *answer)
{
	GArray *pids = ids_in("/proc");
	const pid_t *pid;

	for_each_element(pid, pids)
		collect_fds_of_process(*pid, answer);
	g_array_unref(pids);
}

static void collect_epoll_fds(pid_t tid, int fd, GArray *answer)
{
	GArray *items = epoll_items(tid, fd);
	const struct epoll_item *item;

	for_each_element(item, items)
		add_int(answer, item->text ? item->fd : -1);
	g_array_unref(items);
}

static void collect(struct snapshot_source *source, enum pass pass, const struct query *query,
		    GArray *answer)
{
	struct live_source *live = (struct live_source *)source;
	pid_t pid = query->pid, tid = query->tid;

	switch (query->fact) {
	case FACT_OBSERVER:
		collect_observer(answer);
		break;
	case FACT_PROCESSES:
		add_array(answer, ids_in("/proc"));
		break;
	case FACT_THREADS:
		add_array(answer, threads_of(pid));
		break;
	case FACT_STATUS:
	case FACT_FINAL_STATUS:
		collect_status(tid, answer);
		break;
	case FACT_HOST_ID:
		add_int(answer, host_id(tid));
		break;
	case FACT_LOCAL_ID:
		add_int(answer, local_id(tid));
		break;
	case FACT_SLEEPERS:
		collect_sleepers(pid, pass, answer);
		note_futexes(live, answer);
		break;
	case FACT_KERNEL_STACK:
		add_string(answer, kernel_functions_of(pid, tid));
		break;
	case FACT_MEMORY:
		collect_memory(query, answer);
		break;
	case FACT_ROBUST_LIST:
		add_address(answer, robust_list_of(pid, tid));
		break;
	case FACT_LOCK_HOLDER:
		add_int(answer, holder_of_shared_lock(tid, query->address, query->other));
		break;
	case FACT_TIMER_SIGNAL:
		add_bool(answer, has_timer_signal(pid));
		break;
	case FACT_SHARES:
		add_bool(answer, compare_resources(tid, query->other, query->resource,
						   query->fd, query->other_fd) == SAME);
		break;
	case FACT_OPEN_FDS:
		collect_open_fds(answer);
		break;
	case FACT_FD:
		collect_fd(tid, query->fd, answer);
		break;
	case FACT_EPOLL_FDS:
		collect_epoll_fds(tid, query->fd, answer);
		break;
	case FACT_QUEUED_FDS:
		add_bool(answer, has_queued_fds(tid, query->fd));
		break;
	case FACT_MOUNT_POINT:
		add_string(answer, mount_point_of(tid, query->fd));
		break;
	case FACT_FILE_LOCKS:
		add_array(answer, all_file_locks());
		break;
	case FACT_HELD_LOCKS:
		add_array(answer, file_locks_of(tid, query->fd));
		break;
	case FACT_MEMORY_LIMIT:
		add_string(answer, describe_memory_limit(tid));
		break;
	case FACT_OVER_MEMORY_HIGH:
		add_bool(answer, is_over_memory_high(tid));
		break;
	case FACT_RUNTIME:
	case FACT_RUNTIME_AND_TASKS:
		collect_runtime(live, pid, query->fact == FACT_RUNTIME_AND_TASKS, answer);
		break;
	case FACT_COMMAND:
		add_string(answer, command_line_of(pid));
		break;
	case FACT_PID_NAMESPACE:
	case FACT_MOUNT_NAMESPACE:
		add_address(answer, namespace_of(pid, query->fact == FACT_PID_NAMESPACE ? "pid" :
											  "mnt"));
		break;
	case FACT_IPC_OBJECT:
		collect_ipc_object(query, answer);
		break;
	case FACT_SEMAPHORE_NAME:
		add_string(answer, semaphore_file_at(pid, query->address));
		break;
	case FACT_BUSIEST_WRITER:
		add_int(answer, busiest_writer_to(query->address, pid));
		break;
	case FACT_REFUSED_LOCK:
		watch_for_refused_lock(tid, query->size, answer);
		break;
	case NR_FACTS:
		break;
	}
}

static void name_callers(const struct event *event)
{
	stack_name(event->stack, event->thread.pid);
}

static void outlast_short_sleeps(__u64 began)
{
	__u64 passed = now_ns() - began;

	if (passed < LONG_SLEEP_NS)
		usleep((LONG_SLEEP_NS - passed) / NSEC_PER_USEC);
}

struct snapshot_source *live_source_create(void)
{
	struct live_source *live = g_new(struct live_source, 1);

	*live = (struct live_source){
		{ collect, name_callers, outlast_short_sleeps, watch_awake_threads },
		g_hash_table_new(NULL, NULL),
	};
	return &live->source;
}

void live_source_destroy(struct snapshot_source *source)
{
	g_hash_table_unref(((struct live_source *)source)->futexes);
	g_free(source);
}
