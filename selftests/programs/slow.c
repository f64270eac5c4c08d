// SPDX-License-Identifier: GPL-2.0
/* Workers that spend their time waiting for one lock, which another thread holds too long. */
#include <pthread.h>
#include <unistd.h>

#define WORKERS	2
#define ROUNDS	5

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static int wakeups[2], answers[2];

__attribute__((noipa)) void look_up(void)
{
	pthread_mutex_lock(&cache_lock);
	pthread_mutex_unlock(&cache_lock);
	/* Not a tail call. */
	asm("" : : : "memory");
}

static void *work(void *unused)
{
	char byte;

	pthread_setname_np(pthread_self(), "worker");
	while (read(wakeups[0], &byte, 1) == 1) {
		look_up();
		if (write(answers[1], &byte, 1) != 1)
			break;
	}
	return NULL;
}

int main(void)
{
	char bytes[WORKERS] = {};
	pthread_t thread;

	if (pipe(wakeups) || pipe(answers))
		return 1;
	for (int i = 0; i < WORKERS; i++)
		pthread_create(&thread, NULL, work, NULL);
	pthread_setname_np(pthread_self(), "flusher");
	for (int round = 0; round < ROUNDS; round++) {
		pthread_mutex_lock(&cache_lock);
		if (write(wakeups[1], bytes, 1) != 1)
			return 1;
		usleep(100000);
		pthread_mutex_unlock(&cache_lock);
		if (read(answers[0], bytes, 1) != 1)
			return 1;
	}
	return 0;
}
