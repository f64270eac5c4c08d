// SPDX-License-Identifier: GPL-2.0
/* The process that looks for causes. It is one of its own, so that it can be killed if it hangs. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "base/signals.h"
#include "base/worker_fds.h"
#include "causes.h"

/* Two paths with their directories, an address and a cgroup. */
#define STRINGS_MAX	(5 * PATH_MAX)

_Noreturn void run_cause_worker(int socket, int opener)
{
	static struct {
		struct question_head head;
		char strings[STRINGS_MAX];
	} message;
	struct verdict verdict;
	ssize_t len;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, "sysbeauty-cause");
	signals_forget();
	keep_only(socket, opener);
	if (chdir("/"))
		_exit(EXIT_FAILURE);
	while ((len = read(CHANNEL, &message, sizeof(message) - 1)) > (long)sizeof(message.head)) {
		struct strings strings = { message.strings, len - sizeof(message.head) };

		find_cause(&message.head, strings, OPENER, &verdict);
		send(CHANNEL, &verdict, sizeof(verdict), MSG_NOSIGNAL);
	}
	_exit(EXIT_SUCCESS);
}
