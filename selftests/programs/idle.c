// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: idle [hang]. No lock is ever contended: "pool" waits on a condition variable, and "first"
 * joins "second", which sleeps for a moment, or with an argument for ever.
 */
#include <pthread.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
static bool is_done;

static void *wait_for_work(void *unused)
{
	prctl(PR_SET_NAME, "pool");
	pthread_mutex_lock(&lock);
	while (!is_done)
		pthread_cond_wait(&has_work, &lock);
	pthread_mutex_unlock(&lock);
	return NULL;
}

static void *doze(void *for_ever)
{
	prctl(PR_SET_NAME, "second");
	sleep(for_ever ? 1000 : 1);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t pool, second;

	prctl(PR_SET_NAME, "first");
	if (pthread_create(&pool, NULL, wait_for_work, NULL) ||
	    pthread_create(&second, NULL, doze, argv[1]) || pthread_join(second, NULL))
		return 1;
	pthread_mutex_lock(&lock);
	is_done = true;
	pthread_mutex_unlock(&lock);
	pthread_cond_signal(&has_work);
	return pthread_join(pool, NULL);
}
