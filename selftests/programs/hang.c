// SPDX-License-Identifier: GPL-2.0
/* Two threads that take two locks in opposite order. */
#include <pthread.h>

static pthread_mutex_t accounts_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t journal_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both;

static void take(const char *name, pthread_mutex_t *first, pthread_mutex_t *second)
{
	pthread_setname_np(pthread_self(), name);
	pthread_mutex_lock(first);
	pthread_barrier_wait(&both);
	pthread_mutex_lock(second);
}

static void *audit(void *unused)
{
	take("audit", &journal_lock, &accounts_lock);
	return NULL;
}

int main(void)
{
	pthread_t thread;

	pthread_barrier_init(&both, NULL, 2);
	pthread_create(&thread, NULL, audit, NULL);
	take("transfer", &accounts_lock, &journal_lock);
	return 0;
}
