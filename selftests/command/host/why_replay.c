// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: why_replay text|full|json FILE [PID ...]
 *
 * Runs the steps of why that follow collecting, on snapshots that FILE describes. It holds a JSON
 * array with an object for each pass. A key names a query, as in "fd tid=10 fd=3", and its value
 * lists the elements of the answer. Each query that is asked is logged to standard error.
 */
#include "formats/format.h"
#include "reports/why/findings.h"
#include "stored/json_decoder.h"

struct saved_source {
	struct snapshot_source source;
	struct json_object *passes;
	struct json_decoder decoder;
};

static const char *const fact_names[NR_FACTS] = {
	[FACT_OBSERVER] = "observer", [FACT_PROCESSES] = "processes", [FACT_THREADS] = "threads",
	[FACT_STATUS] = "status", [FACT_FINAL_STATUS] = "final_status", [FACT_HOST_ID] = "host_id",
	[FACT_LOCAL_ID] = "local_id", [FACT_SLEEPERS] = "sleepers",
	[FACT_KERNEL_STACK] = "kernel_stack", [FACT_MEMORY] = "memory",
	[FACT_ROBUST_LIST] = "robust_list", [FACT_LOCK_HOLDER] = "lock_holder",
	[FACT_TIMER_SIGNAL] = "timer_signal", [FACT_SHARES] = "shares",
	[FACT_OPEN_FDS] = "open_fds", [FACT_FD] = "fd", [FACT_EPOLL_FDS] = "epoll_fds",
	[FACT_QUEUED_FDS] = "queued_fds", [FACT_MOUNT_POINT] = "mount_point",
	[FACT_FILE_LOCKS] = "file_locks", [FACT_HELD_LOCKS] = "held_locks",
	[FACT_MEMORY_LIMIT] = "memory_limit", [FACT_RUNTIME] = "runtime",
	[FACT_RUNTIME_AND_TASKS] = "runtime_and_tasks", [FACT_COMMAND] = "command",
	[FACT_PID_NAMESPACE] = "pid_namespace", [FACT_IPC_OBJECT] = "ipc_object",
	[FACT_BUSIEST_WRITER] = "busiest_writer", [FACT_REFUSED_LOCK] = "refused_lock",
	[FACT_SEMAPHORE_NAME] = "semaphore_name", [FACT_MOUNT_NAMESPACE] = "mount_namespace",
	[FACT_OVER_MEMORY_HIGH] = "over_memory_high",
};

static void add_member(GString *key, const char *name, long long value)
{
	if (value)
		g_string_append_printf(key, " %s=%lld", name, value);
}

static char *key_of(const struct query *query)
{
	GString *key = g_string_new(fact_names[query->fact]);

	add_member(key, "pid", query->pid);
	add_member(key, "tid", query->tid);
	add_member(key, "other", query->other);
	add_member(key, "fd", query->fd);
	add_member(key, "other_fd", query->other_fd);
	add_member(key, "resource", query->resource);
	add_member(key, "size", query->size);
	add_member(key, "address", query->address);
	return g_string_free(key, false);
}

static struct task_status status_in(struct json_object *json)
{
	struct task_status status = {
		.state = *json_text(json, "state"),
		.pid = json_number(json, "pid"),
		.parent = json_number(json, "parent"),
		.tracer = json_number(json, "tracer"),
		.own_id = json_number(json, "tid"),
		.ids = { json_number(json, "tid") },
		.groups = { json_number(json, "pid") },
		.has_memory = true,
		.has_handlers = json_is_true(json, "has_handlers"),
		.switches = json_number(json, "switches"),
	};

	g_strlcpy(status.comm, json_text(json, "comm"), sizeof(status.comm));
	return status;
}

static struct sleeper sleeper_in(struct json_decoder *decoder, struct json_object *json)
{
	struct json_object *lock = json_at(json, "file_lock");
	const struct sysbeauty_file_lock file_lock = {
		json_number(lock, "start"), json_number(lock, "len"), json_number(lock, "type"),
		SEEK_SET,
	};
	struct event event;

	scratch_clear(&decoder->scratch);
	g_clear_pointer(&decoder->stack, stack_unref);
	if (json_decode(decoder, json_at(json, "event"), &event) != JSON_EVENT)
		die("bad event: %s", json_object_to_json_string(json));
	/* The JSON of an event has no key for this. */
	if (lock)
		event.call.file_lock = &file_lock;
	return (struct sleeper){ json_number(json, "tid"), event_copy(&event) };
}

static struct sysbeauty_socket_end end_in(struct json_object *json)
{
	struct json_object *address = json_at(json, "address");
	struct sysbeauty_socket_end end = {
		.inode = json_number(json, "inode"),
		.port = json_number(json, "port"),
		.address_size = json_length(address),
	};

	for (size_t i = 0; i < end.address_size; i++)
		end.address[i] = json_object_get_int(json_element(address, i));
	return end;
}

static struct open_file file_in(struct json_object *json)
{
	return (struct open_file){
		.inode = json_number(json, "inode"), .mode = json_number(json, "mode"),
		.flags = json_number(json, "flags"), .network = json_number(json, "network"),
		.kind = json_number(json, "kind"),
		.local = end_in(json_at(json, "local")), .remote = end_in(json_at(json, "remote")),
	};
}

static struct described_fd described_in(struct json_object *json)
{
	struct described_fd fd = { .file = file_in(json), .unread = json_number(json, "unread") };

	g_strlcpy(fd.text, json_text(json, "text"), sizeof(fd.text));
	return fd;
}

static struct file_lock lock_in(struct json_object *json)
{
	return (struct file_lock){
		.class = json_number(json, "class"),
		.is_exclusive = json_is_true(json, "exclusive"),
		.start = json_number(json, "start"), .end = json_number(json, "end"),
	};
}

static void add_element(struct saved_source *saved, enum fact fact, struct json_object *json,
			GArray *answer)
{
	union {
		struct observer observer;
		struct task_status status;
		struct sleeper sleeper;
		struct open_fd open;
		struct described_fd described;
		struct file_lock lock;
		__le64 number;	/* its first bytes serve for the smaller integers */
	} element;

	if (fact == FACT_OBSERVER)
		element.observer = (struct observer){ 1, json_is_true(json, "sees_all") };
	else if (fact == FACT_STATUS || fact == FACT_FINAL_STATUS)
		element.status = status_in(json);
	else if (fact == FACT_SLEEPERS)
		element.sleeper = sleeper_in(&saved->decoder, json);
	else if (fact == FACT_OPEN_FDS)
		element.open = (struct open_fd){
			json_number(json, "pid"), json_number(json, "pid"), json_number(json, "fd"),
			file_in(json),
		};
	else if (fact == FACT_FD)
		element.described = described_in(json);
	else if (fact == FACT_HELD_LOCKS)
		element.lock = lock_in(json);
	else
		element.number = GUINT64_TO_LE(json_object_get_int64(json));
	g_array_append_val(answer, element);
}

static void collect(struct snapshot_source *source, enum pass pass, const struct query *query,
		    GArray *answer)
{
	struct saved_source *saved = (struct saved_source *)source;
	char *key = key_of(query);
	struct json_object *elements = json_at(json_element(saved->passes, pass), key);

	fprintf(stderr, "pass %d: %s\n", pass, key);
	for (size_t i = 0; i < json_length(elements); i++)
		add_element(saved, query->fact, json_element(elements, i), answer);
	g_free(key);
}

int main(int argc, char **argv)
{
	struct saved_source saved = { .source.collect = collect };
	GArray *pids = g_array_new(false, false, sizeof(pid_t));
	struct findings *findings;
	int status;

	saved.passes = argc > 2 ? json_object_from_file(argv[2]) : NULL;
	if (!saved.passes)
		die("usage: why_replay text|full|json FILE [PID ...]");
	for (int i = 3; i < argc; i++)
		g_array_append_vals(pids, &(pid_t){ atoi(argv[i]) }, 1);
	json_decoder_init(&saved.decoder, DETAIL_ALL);
	display = (struct display){ .shows_zeros = true, .shows_names = true, .depth = 32 };
	out = stdout;

	findings = findings_create(&saved.source, pids, false);
	if (is(argv[1], "json"))
		put_findings_json(findings);
	else
		put_findings_text(findings, is(argv[1], "text"), is(argv[1], "full"));
	status = findings->ended ? EXIT_TROUBLE : 0;

	findings_destroy(findings);
	g_array_unref(pids);
	json_decoder_release(&saved.decoder);
	json_object_put(saved.passes);
	return status;
}
