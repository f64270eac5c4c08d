// SPDX-License-Identifier: GPL-2.0
/* Two workers that take turns at one lock, for make run. */
#define _GNU_SOURCE
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;

static void *work(void *unused)
{
	pthread_setname_np(pthread_self(), "worker");
	pthread_mutex_lock(&cache_lock);
	usleep(20000);
	pthread_mutex_unlock(&cache_lock);
	return NULL;
}

int main(void)
{
	pthread_t workers[2];

	for (int i = 0; i < 2; i++)
		pthread_create(&workers[i], NULL, work, NULL);
	for (int i = 0; i < 2; i++)
		pthread_join(workers[i], NULL);
	return 0;
}
