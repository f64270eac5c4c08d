/* SPDX-License-Identifier: GPL-2.0 */
/* Named threads, for the tests of who waits for whom. */
#ifndef SELFTESTS_THREADS_H
#define SELFTESTS_THREADS_H

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "lib.h"

struct thread {
	pthread_t handle;
	pid_t tid;
	const char *name;
	void (*run)(void *arg);
	void *arg;
};

static inline void *run_thread(void *arg)
{
	struct thread *thread = arg;

	prctl(PR_SET_NAME, thread->name);
	__atomic_store_n(&thread->tid, gettid(), __ATOMIC_RELEASE);
	thread->run(thread->arg);
	return NULL;
}

static inline struct thread *start_thread(const char *name, void (*run)(void *arg), void *arg)
{
	struct thread *thread = malloc(sizeof(*thread));

	*thread = (struct thread){ .name = name, .run = run, .arg = arg };
	if (pthread_create(&thread->handle, NULL, run_thread, thread))
		abort();
	while (!__atomic_load_n(&thread->tid, __ATOMIC_ACQUIRE))
		usleep(1000);
	return thread;
}

static inline long futex(void *word, int op, __u32 val, const void *utime, void *second, __u32 val3)
{
	return syscall(SYS_futex, word, op, val, utime, second, val3);
}

static inline void wait_for_zero(void *word)
{
	futex(word, FUTEX_WAIT, 0, NULL, NULL, 0);
}

static inline void lock_mutex(void *mutex)
{
	pthread_mutex_lock(mutex);
}

/* A thread that is asleep on @address by the time this returns. */
static inline struct thread *start_waiter(const char *name, void (*run)(void *arg), void *address)
{
	struct thread *thread = start_thread(name, run, address);

	wait_on(thread->tid, address);
	return thread;
}

static inline void join(struct thread *thread)
{
	pthread_join(thread->handle, NULL);
}

#endif
