// SPDX-License-Identifier: GPL-2.0
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <time.h>

#include "signals.h"

/*
 * Signals that arrive this soon after the first count as the same request, because timeout(1)
 * signals both the process and its process group.
 */
#define SAME_REQUEST_NS	(300 * NSEC_PER_MSEC)
/* The time allowed for looking up names after a signal, and then again for writing the output. */
#define GRACE_NS	(4 * NSEC_PER_SEC)
#define NUDGE_EVERY_NS	(250 * NSEC_PER_MSEC)

static const int endings[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM };
static atomic_int count, listener = -1;
static atomic_ullong first_at, hurry_at;
static int bell = -1;
/* After the final deadline, this timer sends signals to interrupt any write that is blocked. */
static timer_t nudger;

static void hurry_from(__u64 time)
{
	const __u64 deadline = time + GRACE_NS;
	const struct itimerspec nudges = {
		.it_value = { (time_t)(deadline / NSEC_PER_SEC), (long)(deadline % NSEC_PER_SEC) },
		.it_interval = { .tv_nsec = NUDGE_EVERY_NS },
	};

	if (hurry_at && hurry_at <= time)
		return;
	hurry_at = time;
	timer_settime(nudger, TIMER_ABSTIME, &nudges, NULL);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	bool is_key = info->si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
	__u64 now = now_ns();
	int err = errno;

	if (!count)
		first_at = now;
	if (!count || now - first_at > SAME_REQUEST_NS)
		count++;
	if (count > 1)
		hurry_from(now);
	else if (!is_key)
		hurry_from(now + GRACE_NS);
	if (listener >= 0 && write(listener, &number, sizeof(number)) < 0)
		listener = -1;
	eventfd_write(bell, 1);
	errno = err;
}

static void on_nudge(int number)
{
}

static void create_nudger(void)
{
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN };

	sigaction(SIGRTMIN, &(struct sigaction){ .sa_handler = on_nudge }, NULL);
	if (timer_create(CLOCK_MONOTONIC, &event, &nudger))
		die("cannot make a timer: %m");
}

/*
 * Returns true for the signals that are caught even if they were inherited as ignored. A shell
 * starts its background jobs with SIGINT and SIGQUIT ignored.
 */
static bool is_always_caught(int number)
{
	return number == SIGINT || number == SIGQUIT || number == SIGTERM;
}

/* A signal that is ignored, such as SIGHUP under nohup, stays so unless it is always caught. */
static void catch_endings(const struct sigaction *action)
{
	struct sigaction before;

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (!sigaction(endings[i], NULL, &before) &&
		    (before.sa_handler != SIG_IGN || is_always_caught(endings[i])))
			sigaction(endings[i], action, NULL);
}

/*
 * Installs the handlers for the signals that end a run. Call this after forking COMMAND, so that it
 * inherits our original dispositions.
 */
void signals_catch(void)
{
	const struct sigaction action = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO };

	bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (bell < 0)
		die("cannot make an eventfd: %m");
	create_nudger();
	catch_endings(&action);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
}

static void hurry(int number)
{
	hurry_at = now_ns();
}

/*
 * Installs handlers for a run that ends by itself. The first signal stops the waiting for names,
 * and a second of the same kind kills the process.
 */
void signals_mean_haste(void)
{
	const struct sigaction once = {
		.sa_handler = hurry, .sa_flags = SA_RESETHAND | SA_RESTART,
	};

	catch_endings(&once);
	signal(SIGPIPE, SIG_IGN);
}

/* Ignores the signals that end a run. This is for our own child processes, which we stop. */
void signals_forget(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		signal(endings[i], SIG_IGN);
}

/* From now on, the number of each signal that is caught is written to @fd, unless that is -1. */
void signals_report_to(int fd)
{
	listener = fd;
}

sigset_t ending_signals(void)
{
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		sigaddset(&set, endings[i]);
	return set;
}

/* Returns an fd that becomes readable at the first signal. */
int signals_fd(void)
{
	return bell;
}

int signals_count(void)
{
	return count;
}

/* Returns true once the run should stop waiting for names to be looked up. */
bool is_in_a_hurry(void)
{
	return hurry_at && now_ns() >= hurry_at;
}

/* Returns true once the run should drop the output that it has not yet written. */
bool is_out_of_time(void)
{
	return hurry_at && now_ns() >= hurry_at + GRACE_NS;
}
