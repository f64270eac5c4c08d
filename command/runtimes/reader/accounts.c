// SPDX-License-Identifier: GPL-2.0
/* Writes a runtime's accounts as JSON. Tasks can be very many, so they are grouped first. */
#include "reader.h"

#define GROUPS_MAX	4096
#define NAMES_KEPT	8

/* Tasks that wait in the same way, at the same place. */
struct group {
	struct task_account model;
	__u64 count;
	GPtrArray *names;	/* of the first few */
	GArray *objects;	/* the first few different ones */
	bool has_more_objects;
	__u64 sum;		/* of all, to tell whether any of them has moved */
};

struct writer {
	struct listener listener;
	struct json_object *futexes;
	GHashTable *last_accounts;	/* NULL unless only changes are wanted */
	GHashTable *accounts;
	GHashTable *groups;		/* by their models */
	GPtrArray *in_order;
};

static void put_escaped(const char *key, const char *bytes, const char *also)
{
	g_autofree char *text = bytes ? escaped(bytes, also) : NULL;

	if (text)
		json_put_text(key, text);
}

void put_source_stack(const struct source_stack *stack)
{
	json_begin_array("frames");
	for (size_t i = 0; i < stack->count; i++) {
		json_begin_object(NULL);
		put_escaped("function", stack->frames[i].function, IN_FUNCTION);
		put_escaped("file", stack->frames[i].file, IN_STRING);
		json_put_number("line", stack->frames[i].line);
		json_put_if_true("entry", stack->frames[i].is_entry);
		json_end_object();
	}
	json_end_array();
	json_put_if_true("cut", stack->is_cut);
}

static __u64 futex_of(struct listener *listener, pid_t tid)
{
	char key[16];

	snprintf(key, sizeof(key), "%d", tid);
	return json_number(((struct writer *)listener)->futexes, key);
}

static __u64 mixed(__u64 hash, __u64 value)
{
	hash = (hash + value) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}

/* Equal strings have one address. */
static __u64 hash_of_stack(const struct source_stack *stack)
{
	__u64 hash = stack->is_cut;

	for (size_t i = 0; i < stack->count; i++)
		hash = mixed(mixed(hash, (uintptr_t)stack->frames[i].function),
			     stack->frames[i].line);
	return hash;
}

static bool is_as_before(struct writer *writer, const struct thread_account *thread)
{
	const __u64 rest[] = {
		(uintptr_t)thread->name,
		thread->lock.kind,
		thread->lock.address,
		thread->lock.owner,
	};
	__u64 hash = hash_of_stack(&thread->stack);
	void *tid = GINT_TO_POINTER(thread->tid);

	for (size_t i = 0; i < ARRAY_SIZE(rest); i++)
		hash = mixed(hash, rest[i]);
	g_hash_table_insert(writer->accounts, tid, GSIZE_TO_POINTER(hash));
	return writer->last_accounts &&
	       g_hash_table_lookup(writer->last_accounts, tid) == GSIZE_TO_POINTER(hash);
}

static void put_lock(const struct lock_account *lock)
{
	json_begin_object("lock");
	json_put_number("kind", lock->kind);
	put_escaped("what", lock->what, IN_FUNCTION);
	put_escaped("class", lock->class, IN_NAME);
	json_put_hex("address", lock->address);
	json_put_number("owner", lock->owner);
	put_escaped("absent_owner", lock->absent_owner, IN_NAME);
	json_put_if_true("timed", lock->is_timed);
	json_put_if_true("retries", lock->retries);
	json_end_object();
}

static void take_thread(struct listener *listener, const struct thread_account *thread)
{
	json_begin_object(NULL);
	json_put_number("tid", thread->tid);
	if (!is_as_before((struct writer *)listener, thread)) {
		put_escaped("name", thread->name, IN_NAME);
		put_source_stack(&thread->stack);
		if (thread->lock.kind || thread->lock.address)
			put_lock(&thread->lock);
	}
	json_end_object();
}

static guint hash_task(const void *task)
{
	return hash_of_stack(&((const struct task_account *)task)->stack);
}

static gboolean are_alike(const void *left, const void *right)
{
	const struct task_account *a = left, *b = right;

	return is(a->state, b->state) && is(a->wait, b->wait) &&
	       are_same_stacks(&a->stack, &b->stack);
}

static void destroy_group(void *pointer)
{
	struct group *group = pointer;

	g_ptr_array_unref(group->names);
	g_array_unref(group->objects);
	g_free(group);
}

static void add_object(struct group *group, __u64 object)
{
	const __u64 *known;

	for_each_element(known, group->objects)
		if (*known == object)
			return;
	if (group->objects->len < TASK_OBJECTS_MAX)
		g_array_append_val(group->objects, object);
	else
		group->has_more_objects = true;
}

static void take_task(struct listener *listener, const struct task_account *task)
{
	struct writer *writer = (struct writer *)listener;
	struct group *group = g_hash_table_lookup(writer->groups, task);

	if (!group && writer->in_order->len == GROUPS_MAX) {
		listener->lack = "its tasks wait in too many places for all to be listed";
		return;
	}
	if (!group) {
		group = g_new(struct group, 1);
		*group = (struct group){
			.model = *task, .names = g_ptr_array_new_with_free_func(g_free),
			.objects = g_array_new(false, false, sizeof(__u64)),
		};
		g_hash_table_insert(writer->groups, &group->model, group);
		g_ptr_array_add(writer->in_order, group);
	}
	group->count++;
	group->sum += mixed(mixed(g_str_hash(task->name ?: ""), task->object), task->ticket);
	if (task->name && group->names->len < NAMES_KEPT)
		g_ptr_array_add(group->names, g_strdup(task->name));
	if (task->has_object)
		add_object(group, task->object);
}

static void put_group(const struct group *group)
{
	const __u64 *object;
	const char *name;

	json_begin_object(NULL);
	json_put_number("count", (long long)group->count);
	put_escaped("state", group->model.state, IN_FUNCTION);
	json_put_text("wait", group->model.wait);
	json_begin_array("names");
	for_each_pointer(name, group->names)
		put_escaped(NULL, name, IN_NAME);
	json_end_array();
	json_begin_array("objects");
	for_each_element(object, group->objects)
		json_put_hex(NULL, *object);
	json_end_array();
	json_put_hex("sum", group->sum);
	json_put_if_true("more_objects", group->has_more_objects);
	put_source_stack(&group->model.stack);
	json_end_object();
}

static void put_tasks(struct session *session, struct writer *writer)
{
	const struct group *group;

	writer->groups = g_hash_table_new(hash_task, are_alike);
	writer->in_order = g_ptr_array_new_with_free_func(destroy_group);
	session->type->list_tasks(session->runtime, &writer->listener);
	json_begin_array("tasks");
	for_each_pointer(group, writer->in_order)
		put_group(group);
	json_end_array();
	g_hash_table_unref(writer->groups);
	g_ptr_array_unref(writer->in_order);
}

void put_accounts(struct session *session, struct json_object *question)
{
	struct writer writer = {
		.listener = { futex_of, take_thread, take_task, NULL },
		.futexes = json_at(question, "futexes"),
		.last_accounts = json_is_true(question, "changes") ? session->last_accounts : NULL,
		.accounts = g_hash_table_new(NULL, NULL),
	};

	json_begin_array("threads");
	if (session->type->list_threads)
		session->type->list_threads(session->runtime, &writer.listener);
	json_end_array();
	g_hash_table_unref(session->last_accounts);
	session->last_accounts = writer.accounts;
	if (session->type->list_tasks && json_is_true(question, "tasks"))
		put_tasks(session, &writer);
	if (is_exhausted(session->target.memory))
		writer.listener.lack = "it has too many threads or tasks for all to be read";
	put_escaped("lack", writer.listener.lack, IN_FUNCTION);
}
