// SPDX-License-Identifier: GPL-2.0
/* storm SECONDS SEED: forks, execs, threads, signals and locks, each checking its results. */
#include "storm.h"

#define THREADS	4
#define ROUNDS	200

static pthread_mutex_t counter_lock = PTHREAD_MUTEX_INITIALIZER;
static long counter;
static int signals_seen;

static void forks(void)
{
	int code = random() % 256;
	pid_t child = fork();

	if (!child)
		_exit(code);
	CHECK(status_of(child) == W_EXITCODE(code, 0));
}

static void *exec_self(void *unused)
{
	execl("/proc/self/exe", "storm", NULL);
	_exit(1);
}

/* From a second thread, an exec takes over the leader's tid. */
static void execs(void)
{
	bool from_thread = random() & 1;
	pid_t child = fork();

	if (!child && from_thread)
		pthread_join(start_thread(exec_self, NULL), NULL);
	if (!child)
		exec_self(NULL);
	CHECK(status_of(child) == W_EXITCODE(2, 0));
}

static void *count(void *arg)
{
	for (int i = 0; i < ROUNDS; i++) {
		pthread_mutex_lock(&counter_lock);
		counter++;
		if (i % 16 == 0)
			sched_yield();
		pthread_mutex_unlock(&counter_lock);
	}
	return arg;
}

static void threads(void)
{
	pthread_t thread[THREADS];
	void *result;

	counter = 0;
	for (int i = 0; i < THREADS; i++)
		thread[i] = start_thread(count, &thread[i]);
	for (int i = 0; i < THREADS; i++)
		CHECK(!pthread_join(thread[i], &result) && result == &thread[i]);
	CHECK(counter == THREADS * ROUNDS);
}

static void on_signal(int sig)
{
	__atomic_add_fetch(&signals_seen, 1, __ATOMIC_RELAXED);
}

static void signals(void)
{
	pid_t child = fork();

	if (!child)
		for (;;)
			usleep(1000);
	signals_seen = 0;
	signal(SIGRTMIN, on_signal);
	for (int i = 0; i < ROUNDS / 10; i++) {
		CHECK(!kill(child, i & 1 ? SIGCONT : SIGSTOP));
		CHECK(!raise(SIGRTMIN));
	}
	CHECK(__atomic_load_n(&signals_seen, __ATOMIC_RELAXED) == ROUNDS / 10);
	CHECK(!kill(child, SIGKILL));
	CHECK(status_of(child) == SIGKILL);
}

int main(int argc, char **argv)
{
	static void (*const jobs[])(void) = { forks, execs, threads, signals, NULL };

	return argc == 3 ? run_jobs(argv, jobs) : 2;
}
