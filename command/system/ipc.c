// SPDX-License-Identifier: GPL-2.0
/* Semaphores and System V message queues, as another thread has them. */
#include <sched.h>
#include <sys/msg.h>
#include <sys/sem.h>

#include "job.h"

static bool read_semaphore(int id, int number, struct ipc_object *object)
{
	struct semid_ds set;

	if (semctl(id, 0, IPC_STAT, &set))
		return false;
	*object = (struct ipc_object){
		.key = set.sem_perm.__key, .value = semctl(id, number, GETVAL),
		.last_to_add = semctl(id, number, GETPID),
	};
	object->last_to_take = object->last_to_add;
	return object->value >= 0;
}

static bool read_queue(int id, struct ipc_object *object)
{
	struct msqid_ds queue;

	if (msgctl(id, IPC_STAT, &queue))
		return false;
	*object = (struct ipc_object){
		queue.msg_perm.__key, (int)queue.msg_qnum, queue.msg_lspid, queue.msg_lrpid,
	};
	return true;
}

/* Only the job's own thread changes its namespace. */
static void *ask_in_namespace(void *pointer)
{
	struct job *job = pointer;
	int fd = open_in_proc(job, "ns/ipc");

	if (fd < 0)
		return NULL;
	if (!setns(fd, CLONE_NEWIPC))
		job->has_succeeded =
			job->ipc.semaphore < 0 ? read_queue(job->ipc.id, &job->ipc.object) :
			read_semaphore(job->ipc.id, job->ipc.semaphore, &job->ipc.object);
	close(fd);
	return NULL;
}

/* Reads one semaphore of the set @id or, if @semaphore is negative, the message queue @id. */
bool read_ipc_object(pid_t tid, int id, int semaphore, struct ipc_object *object)
{
	struct job job = { .tid = tid, .ipc = { .id = id, .semaphore = semaphore } };

	if (!run_with_timeout(tid, EXEC_LOCK, ask_in_namespace, &job))
		return false;
	*object = job.ipc.object;
	return true;
}

/* Returns the name of the POSIX semaphore that is mapped at @address, as bytes; or NULL. */
char *semaphore_file_at(pid_t pid, __u64 address)
{
	g_autofree char *maps = maps_of(pid);

	for (char *line, *end, *rest = maps; (line = strsep(&rest, "\n"));) {
		const char *name = after(strchr(line, '/'), "/dev/shm/sem.");

		if (name && address >= strtoull(line, &end, 16) &&
		    address < strtoull(end + 1, NULL, 16))
			return g_strconcat("/", name, NULL);
	}
	return NULL;
}
