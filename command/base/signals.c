// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

#include "signals.h"

/* timeout(1) signals a process and then its group, which is one request. */
#define SAME_REQUEST_NS	(300 * NSEC_PER_MSEC)

static const int endings[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM };
static atomic_int count;
/* A bit for each signal. A key on the terminal has reached our whole process group. */
static atomic_uint sent, typed;
static atomic_ullong first_at;
static int bell = -1;

static void on_signal(int number, siginfo_t *info, void *context)
{
	int err = errno;

	if (!count)
		first_at = now_ns();
	if (!count || now_ns() - first_at > SAME_REQUEST_NS)
		count++;
	if (info->si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT))
		typed |= 1U << number;
	else
		sent |= 1U << number;
	eventfd_write(bell, 1);
	errno = err;
}

/* A shell starts its background jobs with the keys' signals ignored. */
static bool is_always_caught(int number)
{
	return number == SIGINT || number == SIGQUIT || number == SIGTERM;
}

/* After COMMAND has forked, so that it keeps what we were given. So does a signal under nohup. */
void signals_catch(void)
{
	const struct sigaction action = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO };
	struct sigaction before;

	bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (bell < 0)
		die("cannot make an eventfd: %m");
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (!sigaction(endings[i], NULL, &before) &&
		    (before.sa_handler != SIG_IGN || is_always_caught(endings[i])))
			sigaction(endings[i], &action, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
}

static void hurry(int number)
{
	signal(number, SIG_DFL);
	count = 2;
}

/* For a run that ends by itself: a signal ends its waiting for names, and a second ends it. */
void signals_mean_haste(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		signal(endings[i], hurry);
	signal(SIGPIPE, SIG_IGN);
}

/* In a process of our own, which ends when we say so. */
void signals_forget(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		signal(endings[i], SIG_IGN);
}

/* It becomes readable at a signal, and stays so until signals_pass_on(). */
int signals_fd(void)
{
	return bell;
}

int signals_count(void)
{
	return count;
}

/* Those that have come since the last time, and that @child did not get by itself. */
void signals_pass_on(pid_t child)
{
	unsigned int owed, keys;
	eventfd_t rings;

	eventfd_read(bell, &rings);
	owed = atomic_exchange(&sent, 0);
	keys = atomic_exchange(&typed, 0);
	if (getpgid(child) != getpgrp())
		owed |= keys;
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (owed & 1U << endings[i])
			kill(child, endings[i]);
}
