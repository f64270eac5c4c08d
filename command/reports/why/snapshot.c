// SPDX-License-Identifier: GPL-2.0
/* The table of a snapshot's queries and answers. */
#include "snapshot.h"

struct snapshot {
	struct snapshot_source *source;
	enum pass pass;
	GHashTable *answers;	/* from a struct query in a GBytes, to a GArray */
};

static const unsigned int element_sizes[NR_FACTS] = {
	[FACT_OBSERVER] = sizeof(struct observer),
	[FACT_PROCESSES] = sizeof(pid_t),
	[FACT_THREADS] = sizeof(pid_t),
	[FACT_STATUS] = sizeof(struct task_status),
	[FACT_FINAL_STATUS] = sizeof(struct task_status),
	[FACT_HOST_ID] = sizeof(pid_t),
	[FACT_LOCAL_ID] = sizeof(pid_t),
	[FACT_SLEEPERS] = sizeof(struct sleeper),
	[FACT_KERNEL_STACK] = sizeof(char),
	[FACT_MEMORY] = sizeof(char),
	[FACT_ROBUST_LIST] = sizeof(__u64),
	[FACT_LOCK_HOLDER] = sizeof(pid_t),
	[FACT_TIMER_SIGNAL] = sizeof(bool),
	[FACT_SHARES] = sizeof(bool),
	[FACT_OPEN_FDS] = sizeof(struct open_fd),
	[FACT_FD] = sizeof(struct described_fd),
	[FACT_EPOLL_FDS] = sizeof(int),
	[FACT_QUEUED_FDS] = sizeof(bool),
	[FACT_MOUNT_POINT] = sizeof(char),
	[FACT_FILE_LOCKS] = sizeof(struct file_lock),
	[FACT_HELD_LOCKS] = sizeof(struct file_lock),
	[FACT_MEMORY_LIMIT] = sizeof(char),
	[FACT_OVER_MEMORY_HIGH] = sizeof(bool),
	[FACT_RUNTIME] = sizeof(char),
	[FACT_RUNTIME_AND_TASKS] = sizeof(char),
	[FACT_COMMAND] = sizeof(char),
	[FACT_PID_NAMESPACE] = sizeof(__u64),
	[FACT_MOUNT_NAMESPACE] = sizeof(__u64),
	[FACT_IPC_OBJECT] = sizeof(struct ipc_object),
	[FACT_SEMAPHORE_NAME] = sizeof(char),
	[FACT_BUSIEST_WRITER] = sizeof(pid_t),
	[FACT_REFUSED_LOCK] = sizeof(struct sleeper),
};

struct snapshot *snapshot_create(struct snapshot_source *source, enum pass pass)
{
	struct snapshot *snapshot = g_new(struct snapshot, 1);

	*snapshot = (struct snapshot){
		source, pass,
		g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
				      (GDestroyNotify)g_array_unref),
	};
	return snapshot;
}

void snapshot_destroy(struct snapshot *snapshot)
{
	g_hash_table_unref(snapshot->answers);
	g_free(snapshot);
}

static void clear_sleeper(void *sleeper)
{
	event_free(((struct sleeper *)sleeper)->event);
}

/* Returns the answer to @query, and collects it first if the snapshot does not have it yet. */
const GArray *snapshot_answer(struct snapshot *snapshot, const struct query *query)
{
	GBytes *key = g_bytes_new(query, sizeof(*query));
	GArray *answer = g_hash_table_lookup(snapshot->answers, key);
	unsigned int size = element_sizes[query->fact];

	if (answer) {
		g_bytes_unref(key);
		return answer;
	}
	/* An array of bytes ends with a NUL, so that it can serve as a string. */
	answer = g_array_new(size == sizeof(char), false, size);
	if (query->fact == FACT_SLEEPERS || query->fact == FACT_REFUSED_LOCK)
		g_array_set_clear_func(answer, clear_sleeper);
	snapshot->source->collect(snapshot->source, snapshot->pass, query, answer);
	g_hash_table_insert(snapshot->answers, key, answer);
	return answer;
}

/* Returns the first element of the answer to @query, or NULL if the answer is empty. */
const void *snapshot_first(struct snapshot *snapshot, const struct query *query)
{
	const GArray *answer = snapshot_answer(snapshot, query);

	return answer->len ? answer->data : NULL;
}

/* Returns the callers of @event with their names, or NULL if it has none or is NULL itself. */
struct stack *snapshot_callers(struct snapshot *snapshot, const struct event *event)
{
	if (!event || !event->stack)
		return NULL;
	if (snapshot->source->name_callers)
		snapshot->source->name_callers(event);
	return event->stack;
}
