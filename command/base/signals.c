// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

#include "signals.h"

/* timeout(1) signals a process and then its group, which is one request. */
#define SAME_REQUEST_NS	(300 * NSEC_PER_MSEC)

static const int endings[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
static atomic_int count, to_pass_on;
static atomic_ullong first_at;
static int bell = -1;

static void on_signal(int number, siginfo_t *info, void *context)
{
	int err = errno;

	if (!count)
		first_at = now_ns();
	if (!count || now_ns() - first_at > SAME_REQUEST_NS)
		count++;
	/* A key on the terminal has reached COMMAND too. */
	if (info->si_code != SI_KERNEL || number == SIGHUP)
		to_pass_on = number;
	eventfd_write(bell, 1);
	errno = err;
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
		    (endings[i] != SIGHUP || before.sa_handler != SIG_IGN))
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

/* It becomes readable at a signal, and stays so until signal_to_pass_on(). */
int signals_fd(void)
{
	return bell;
}

int signals_count(void)
{
	return count;
}

/* Each is returned once. 0 if there is none. */
int signal_to_pass_on(void)
{
	eventfd_t rings;

	eventfd_read(bell, &rings);
	return atomic_exchange(&to_pass_on, 0);
}
