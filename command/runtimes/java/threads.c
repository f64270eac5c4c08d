// SPDX-License-Identifier: GPL-2.0
/* The JVM's list of Java threads. */
#include "java.h"

/*
 * Returns the id of the thread that has this key, or 0. A thread's keys are its address and, from
 * 24, the number by which monitors know it.
 */
pid_t java_tid_of(const struct java *java, __u64 key)
{
	return GPOINTER_TO_INT(g_hash_table_lookup(java->threads_by_key, GSIZE_TO_POINTER(key)));
}

static pid_t read_tid(struct java *java, __u64 thread)
{
	return int_at(java->memory,
		      word_at(java->memory, thread + java->vm.os_thread) + java->vm.tid);
}

static void add_thread(struct java *java, __u64 address)
{
	struct memory *memory = java->memory;
	const struct vm *vm = &java->vm;
	const struct java_thread thread = {
		address, word_at(memory, address + vm->stack_base),
		word_at(memory, address + vm->stack_size), read_tid(java, address),
	};

	g_array_append_val(java->threads, thread);
	g_hash_table_insert(java->threads_by_key, GSIZE_TO_POINTER(address),
			    GINT_TO_POINTER(thread.tid));
	if (vm->owner_id != ABSENT)
		g_hash_table_insert(java->threads_by_key,
				    GSIZE_TO_POINTER(word_at(memory, address + vm->owner_id)),
				    GINT_TO_POINTER(thread.tid));
}

/* Returns the thread's java.lang.Thread, or 0. */
__u64 java_thread_object(struct java *java, __u64 thread)
{
	return java_handle(java, thread + java->vm.thread_object);
}

char *java_name_of_thread(struct java *java, __u64 object)
{
	return java_string(java,
			   java_reference(java, java_field(java, object, THREAD_CLASS, "name")));
}

static void read_thread(struct runtime *runtime, __u64 thread, struct listener *listener,
			struct thread_account *account)
{
	struct java *java = (struct java *)runtime;

	account->tid = read_tid(java, thread);
	account->name = keep_string(runtime->target,
				    java_name_of_thread(java, java_thread_object(java, thread)));
	java_walk_stack(java, thread, &account->stack);
	java_find_lock(java, thread, account);
}

void java_list_threads(struct java *java, struct listener *listener)
{
	struct memory *memory = java->memory;
	__u64 list = word_at(memory, java->vm.thread_list);
	__u64 threads = word_at(memory, list + java->vm.list_threads);
	size_t count = at_most((__u32)int_at(memory, list + java->vm.list_length),
			       RUNTIME_THREADS_MAX);
	const struct java_thread *thread;

	java->threads = g_array_new(false, false, sizeof(struct java_thread));
	java->threads_by_key = g_hash_table_new(NULL, NULL);
	for (size_t i = 0; i < count && !is_exhausted(memory); i++)
		add_thread(java, word_at(memory, threads + i * WORD));
	for_each_element(thread, java->threads)
		account_for_thread(&java->runtime, thread->address, listener, read_thread);
	g_hash_table_unref(java->threads_by_key);
	g_array_unref(java->threads);
}
