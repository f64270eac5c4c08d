// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: sharer holder|waiter mutex|rwlock FILE. Two programs that share a lock in a file, and
 * may be in different pid namespaces. The holder takes that name once it has the lock.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

struct locks {
	pthread_mutex_t mutex;
	pthread_rwlock_t rwlock;
};

static void initialise(struct locks *locks)
{
	pthread_rwlockattr_t for_rwlock;
	pthread_mutexattr_t for_mutex;

	pthread_mutexattr_init(&for_mutex);
	pthread_mutexattr_setpshared(&for_mutex, PTHREAD_PROCESS_SHARED);
	pthread_mutex_init(&locks->mutex, &for_mutex);
	pthread_rwlockattr_init(&for_rwlock);
	pthread_rwlockattr_setpshared(&for_rwlock, PTHREAD_PROCESS_SHARED);
	pthread_rwlock_init(&locks->rwlock, &for_rwlock);
}

int main(int argc, char **argv)
{
	bool is_holder = !strcmp(argv[1], "holder");
	int fd = open(argv[3], O_RDWR | O_CREAT, 0600);
	struct locks *locks;

	if (ftruncate(fd, sizeof(*locks)))
		return 1;
	locks = mmap(NULL, sizeof(*locks), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (is_holder)
		initialise(locks);
	else
		prctl(PR_SET_NAME, argv[1]);
	if (strcmp(argv[2], "mutex"))
		pthread_rwlock_wrlock(&locks->rwlock);
	else
		pthread_mutex_lock(&locks->mutex);
	prctl(PR_SET_NAME, argv[1]);
	return sleep(1000);
}
