// SPDX-License-Identifier: GPL-2.0
/* Waits on semaphores that processes share, and on System V queues. None has an owner. */
#include <sys/sem.h>

#include "config/words.h"
#include "survey.h"

#define OPERATIONS_MAX	(MEMORY_READ_MAX / sizeof(struct sembuf))

static const struct ipc_object *object_at(struct survey *survey, const struct why_thread *thread,
					  int semaphore)
{
	return fact_pointer(survey->snapshot, FACT_IPC_OBJECT, .tid = thread->tid,
			    .fd = (int)call_of(thread)->registers[0], .other_fd = semaphore);
}

/* Takes @what. @last is a process, or 0. */
static struct why_wait *wait_for_last_user(struct survey *survey, const struct why_thread *thread,
					   char *what, const char *lead, pid_t last)
{
	struct why_wait *wait = new_wait(survey, ON_IPC, lead);
	struct why_process *process = process_at(survey, last);

	wait->what = what;
	wait->is_likely = process;
	if (last && !process)
		wait->remark = g_strdup_printf("%s; %d, which used it last, has exited", what,
					       last);
	else
		wait->remark = g_strdup(what);
	if (process && (process != thread->process || process->threads->len > 1))
		add_process(wait, process);
	return wait;
}

struct why_wait *wait_on_semaphore_set(struct survey *survey, struct why_thread *thread)
{
	const struct call *call = call_of(thread);
	unsigned int count = MIN((__u32)call->registers[2], OPERATIONS_MAX);
	const struct sembuf *operations = memory_at(survey, thread, call->registers[1],
						    count * sizeof(*operations));

	for (unsigned int i = 0; operations && i < count; i++) {
		const struct sembuf *each = &operations[i];
		const struct ipc_object *now = object_at(survey, thread, each->sem_num);

		if (!now || (each->sem_op ? now->value + each->sem_op >= 0 : !now->value))
			continue;
		return wait_for_last_user(survey, thread,
					  g_strdup_printf("semaphore %u of key %#x is %d",
							  each->sem_num, now->key, now->value),
					  "last changed by", now->last_to_add);
	}
	return remarked_wait(survey, ON_IPC, "waits on a set of semaphores");
}

struct why_wait *wait_on_message_queue(struct survey *survey, struct why_thread *thread)
{
	const struct ipc_object *now = object_at(survey, thread, -1);
	bool is_input = effective_call(call_of(thread)) == CALL_msgrcv;
	char *what;

	if (!now)
		return remarked_wait(survey, ON_IPC, "waits on a message queue");
	what = g_strdup_printf("the queue of key %#x has %d message%s", now->key, now->value,
			       now->value == 1 ? "" : "s");
	return wait_for_last_user(survey, thread, what,
				  is_input ? "waits for its last sender" :
					     "waits for its last receiver",
				  is_input ? now->last_to_add : now->last_to_take);
}

/* Returns the name of the POSIX semaphore on whose futex the thread sleeps, or NULL. */
const char *semaphore_name(struct survey *survey, const struct why_thread *thread)
{
	return fact_pointer(survey->snapshot, FACT_SEMAPHORE_NAME, .pid = thread->process->pid,
			    .address = call_of(thread)->registers[0]);
}

/* It lives in the program's memory, where nothing records who has used it. */
struct why_wait *wait_on_posix_semaphore(struct survey *survey, struct why_thread *thread)
{
	g_autofree char *text = NULL;
	struct why_wait *wait = new_wait(survey, ON_IPC, NULL);
	const char *name = semaphore_name(survey, thread);

	text = name ? escaped(name, IN_STRING) : g_strdup("in shared memory");
	wait->what = g_strdup_printf("the semaphore %s is 0", text);
	wait->remark = g_strconcat(wait->what, ", and records no user", NULL);
	return wait;
}
