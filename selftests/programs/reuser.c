// SPDX-License-Identifier: GPL-2.0
/*
 * Two processes, one after the other, each wait for an epoll in a thread that has the same id. Both
 * use the same data, the first for fd 20 and the second for fd 21. Each thread ends at a byte of
 * input.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define THREAD_ID	30000

static void *wait_once(void *epoll)
{
	struct epoll_event event;
	char byte;

	if (gettid() != THREAD_ID || epoll_wait((long)epoll, &event, 1, -1) != 1 ||
	    read(0, &byte, 1) != 1)
		exit(1);
	return NULL;
}

static int run(int fd)
{
	struct epoll_event event = { EPOLLIN, .data.u64 = 0xfeed0000 };
	FILE *last_id = fopen("/proc/sys/kernel/ns_last_pid", "w");
	long epoll = epoll_create1(0);
	pthread_t thread;

	return dup2(eventfd(1, 0), fd) < 0 || epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event) ||
	       fprintf(last_id, "%d", THREAD_ID - 1) < 0 || fclose(last_id) ||
	       pthread_create(&thread, NULL, wait_once, (void *)epoll) ||
	       pthread_join(thread, NULL);
}

int main(void)
{
	int status;

	if (!fork())
		return run(20);
	wait(&status);
	/* The id is free only a moment after its thread's end. */
	usleep(100000);
	return status || run(21);
}
