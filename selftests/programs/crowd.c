// SPDX-License-Identifier: GPL-2.0
/* A thousand threads that each sleep for half a second, again and again. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define THREADS	1000

static pthread_barrier_t all_there;

static void *nap(void *unused)
{
	pthread_barrier_wait(&all_there);
	for (;;)
		usleep(500000);
	return NULL;
}

int main(void)
{
	pthread_t thread;

	pthread_barrier_init(&all_there, NULL, THREADS + 1);
	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&thread, NULL, nap, NULL))
			return 1;
	puts("crowded");
	fflush(stdout);
	nap(NULL);
}
