// SPDX-License-Identifier: GPL-2.0
/* One thread holds a plain and a checking mutex, and threads of those names wait for them. */
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

static pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER, checking;

static void *wait_for(void *mutex)
{
	prctl(PR_SET_NAME, mutex == &plain ? "plain" : "checking");
	pthread_mutex_lock(mutex);
	return NULL;
}

int main(void)
{
	pthread_mutexattr_t attr;
	pthread_t thread;

	pthread_mutexattr_init(&attr);
	pthread_mutexattr_settype(&attr, PTHREAD_MUTEX_ERRORCHECK);
	pthread_mutex_init(&checking, &attr);
	pthread_mutex_lock(&plain);
	pthread_mutex_lock(&checking);
	/* musl's plain mutex reads as thread 16, so let there be one. */
	for (int i = 0; i < 16; i++)
		pthread_create(&thread, NULL, wait_for, i ? &plain : &checking);
	return pause();
}
