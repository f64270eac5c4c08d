// SPDX-License-Identifier: GPL-2.0
/*
 * The benchmark's workload. Usage: calls [-s] [-f] [-t THREADS] [-w FIFO] KIND:N ...
 *
 * For each KIND it does 2N units of work to warm up, then N twice, then 2N twice,
 * and prints "KIND OWN ALL MACHINE": the nanoseconds of CPU that one unit took in this thread,
 * in the whole cgroup, and in every task. Whatever a round costs regardless of N drops out.
 * With -s, OWN is wall time, and there is no pause between rounds. With -f, it is SCHED_FIFO.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Time for the tracer to turn its records into text. Emulation skips what is idle. */
static unsigned int settle_seconds = 2;
static clockid_t own_clock = CLOCK_THREAD_CPUTIME_ID;

static unsigned int word;
static pthread_mutex_t contended_lock = PTHREAD_MUTEX_INITIALIZER;

static void do_getuid(long n)
{
	while (n--)
		syscall(SYS_getuid);
}

static void do_futex(long n)
{
	while (n--)
		syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

/* One fd that is always ready, under new data for each wait. */
static void do_tokens(long n)
{
	static struct epoll_event event = { .events = EPOLLIN };
	int epoll = epoll_create1(0), fd = eventfd(1, 0);

	epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event);
	while (n--) {
		event.data.u64++;
		epoll_ctl(epoll, EPOLL_CTL_MOD, fd, &event);
		if (epoll_wait(epoll, &event, 1, 0) != 1)
			err(1, "epoll_wait");
	}
	close(fd);
	close(epoll);
}

static void do_kill(long n)
{
	pid_t self = getpid();

	while (n--)
		syscall(SYS_kill, self, 0);
}

static void do_ioctl(long n)
{
	int fd = open("/dev/shm/bench/file", O_RDWR | O_CREAT, 0600), unread;

	while (n--)
		ioctl(fd, FIONREAD, &unread);
	close(fd);
}

static void do_lseek(long n)
{
	while (n--)
		lseek(STDIN_FILENO, 0, SEEK_CUR);
}

static void do_pipe(long n)
{
	int ends[2];
	char byte = 0;

	if (pipe(ends))
		err(1, "pipe");
	for (; n > 0; n -= 2)
		if (write(ends[1], &byte, 1) != 1 || read(ends[0], &byte, 1) != 1)
			err(1, "pipe");
	close(ends[0]);
	close(ends[1]);
}

static void do_poll(long n)
{
	struct pollfd files[32];

	for (int i = 0; i < 32; i++)
		files[i] = (struct pollfd){ open("/dev/shm/bench/file", O_CREAT, 0600), POLLIN };
	while (n--)
		poll(files, 32, 0);
	for (int i = 0; i < 32; i++)
		close(files[i].fd);
}

/* Eight frames and more, which the compiler may not fold. */
static void descend(int depth, long n)
{
	void (*next)(int depth, long n) = descend;

	asm("" : "+r"(next));
	if (depth)
		next(depth - 1, n);
	else
		do_futex(n);
	/* Not a tail call. */
	asm("" : : : "memory");
}

static void do_deep(long n)
{
	descend(10, n);
}

/* On one CPU, each yield lets the other thread run into the lock. */
static void *take_turns(void *count)
{
	for (long n = (long)count; n--;) {
		pthread_mutex_lock(&contended_lock);
		sched_yield();
		pthread_mutex_unlock(&contended_lock);
		sched_yield();
	}
	return NULL;
}

static void do_mutex(long n)
{
	pthread_t other;

	pthread_create(&other, NULL, take_turns, (void *)(n / 2));
	take_turns((void *)(n / 2));
	pthread_join(other, NULL);
}

static void run(char *const *command)
{
	int status;

	if (!fork()) {
		execvp(command[0], command);
		err(2, "%s", command[0]);
	}
	/* 1 is what git grep says when it has found nothing. */
	if (wait(&status) < 0 || !WIFEXITED(status) || WEXITSTATUS(status) > 1)
		errx(1, "%s has failed", command[0]);
}

/* git grep, over a folder of @n files. With more threads, its calls would vary from run to run. */
static void do_program(long n)
{
	char folder[64];

	snprintf(folder, sizeof(folder), "/dev/shm/bench/files.%ld", n);
	run((char *[]){
		"git", "--no-pager", "-C", folder, "grep", "--no-index", "--threads=1", "-F",
		"no such text", NULL,
	});
}

/* The shell command in $LOAD, which takes @n as $0. */
static void do_load(long n)
{
	char count[24];

	snprintf(count, sizeof(count), "%ld", n);
	run((char *[]){ "sh", "-c", "eval \"$LOAD\" >/dev/null || exit 2", count, NULL });
}

static const struct kind {
	const char *name;
	void (*work)(long n);
} kinds[] = {
	{ "getuid", do_getuid }, { "futex", do_futex }, { "kill", do_kill }, { "ioctl", do_ioctl },
	{ "lseek", do_lseek }, { "poll", do_poll }, { "deep", do_deep }, { "mutex", do_mutex },
	{ "program", do_program }, { "load", do_load }, { "tokens", do_tokens },
	{ "pipe", do_pipe }, {}
};

struct cost {
	double own;
	double all;
	double machine;
};

/* The seventh number of a CPU's line is the time for which it has run tasks. */
static double spent_by_every_task(void)
{
	FILE *stat = fopen("/proc/schedstat", "r");
	double sum = 0, ns;
	char line[1024];

	if (!stat)
		err(1, "/proc/schedstat");
	while (fgets(line, sizeof(line), stat))
		if (sscanf(line, "cpu%*u %*u %*u %*u %*u %*u %*u %lf", &ns) == 1)
			sum += ns;
	fclose(stat);
	return sum;
}

static struct cost spent(void)
{
	FILE *stat = fopen("/sys/fs/cgroup/bench/cpu.stat", "r");
	struct timespec own;
	double usec;

	if (!stat || fscanf(stat, "usage_usec %lf", &usec) != 1)
		err(1, "cpu.stat");
	fclose(stat);
	clock_gettime(own_clock, &own);
	return (struct cost){ own.tv_sec * 1e9 + own.tv_nsec, usec * 1e3, spent_by_every_task() };
}

static struct cost round_of(const struct kind *kind, long n)
{
	struct cost before = spent(), after;

	kind->work(n);
	sleep(settle_seconds);
	after = spent();
	return (struct cost){ after.own - before.own, after.all - before.all,
			      after.machine - before.machine };
}

/* The kernel's housekeeping lands in some rounds, and only ever adds. */
static struct cost best_of_two(const struct kind *kind, long n)
{
	struct cost first = round_of(kind, n), second = round_of(kind, n);

	return (struct cost){ MIN(first.own, second.own), MIN(first.all, second.all),
			      MIN(first.machine, second.machine) };
}

static void measure(char *job)
{
	const char *name = strsep(&job, ":");
	const struct kind *kind = kinds;
	long n = job ? atol(job) : 0;
	struct cost once, twice;

	while (kind->name && strcmp(kind->name, name))
		kind++;
	if (!kind->name || n <= 0)
		errx(1, "%s: not KIND:N", name);
	round_of(kind, 2 * n);
	once = best_of_two(kind, n);
	twice = best_of_two(kind, 2 * n);
	printf("%s %.1f %.1f %.1f\n", name, (twice.own - once.own) / n, (twice.all - once.all) / n,
	       (twice.machine - once.machine) / n);
	fflush(stdout);
}

/* A traced thread that stays. */
static void *idle(void *unused)
{
	do_futex(1);
	pause();
	return NULL;
}

static void start_threads(int count)
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
	while (count--)
		if (pthread_create(&thread, &small, idle, NULL))
			errx(1, "cannot start a thread");
}

static void become_fifo(void)
{
	const struct sched_param lowest = { .sched_priority = 1 };

	if (sched_setscheduler(0, SCHED_FIFO, &lowest))
		err(1, "SCHED_FIFO");
}

int main(int argc, char **argv)
{
	int i = 1;

	if (argv[i] && !strcmp(argv[i], "-s")) {
		settle_seconds = 0;
		own_clock = CLOCK_MONOTONIC;
		i++;
	}
	for (; i < argc; i++) {
		if (!strcmp(argv[i], "-t") && argv[i + 1])
			start_threads(atoi(argv[++i]));
		else if (!strcmp(argv[i], "-f"))
			become_fifo();
		else if (!strcmp(argv[i], "-w") && argv[i + 1])
			close(open(argv[++i], O_RDONLY));
		else
			measure(argv[i]);
	}
	return 0;
}
