// SPDX-License-Identifier: GPL-2.0
/*
 * Prints "switch NS NS": what one wake-up and one context switch take, without the two calls
 * around them. It needs one CPU. A tick costs more than is to be told apart here, so this is
 * the median of many rounds that are too short for most to meet one.
 *
 * With an argument, it prints "spin NS NS" instead: the time that a fixed computation takes.
 */
#include <err.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS	1001
#define TURNS	50
#define SPINS	500000000

static unsigned int word;

/* The wait returns at once unless @expected is 0. */
static void wake_and_wait(unsigned int expected)
{
	syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
	syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, NULL, NULL, 0);
}

static void *answer(void *unused)
{
	for (;;)
		wake_and_wait(0);
	return NULL;
}

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

static int compare(const void *a, const void *b)
{
	return *(const long *)a - *(const long *)b;
}

static double time_a_turn(unsigned int expected)
{
	static long rounds[ROUNDS];

	for (int i = 0; i < ROUNDS; i++) {
		long start = now();

		for (int turn = 0; turn < TURNS; turn++)
			wake_and_wait(expected);
		rounds[i] = now() - start;
	}
	qsort(rounds, ROUNDS, sizeof(*rounds), compare);
	return (double)rounds[ROUNDS / 2] / TURNS;
}

static long time_to_spin(void)
{
	long start = now();

	for (long i = 0; i < SPINS; i++)
		asm volatile("");
	return now() - start;
}

int main(int argc, char **argv)
{
	double calls, one;
	pthread_t other;

	if (argc > 1) {
		/* A tracer looks up the names of the callers during the first. */
		time_to_spin();
		one = (double)time_to_spin();
		printf("spin %.0f %.0f\n", one, one);
		return 0;
	}
	/* At one real-time priority, each thread runs until it waits. */
	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }))
		err(1, "sched_setscheduler");
	calls = time_a_turn(1);
	if (pthread_create(&other, NULL, answer, NULL))
		errx(1, "cannot start a thread");
	one = time_a_turn(0) / 2 - calls;
	printf("switch %.1f %.1f\n", one, one);
	return 0;
}
