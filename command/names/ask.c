// SPDX-License-Identifier: GPL-2.0
/* The helper, from outside. It may crash, hang or lie, and that costs only the names of a file. */
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/map.h"
#include "base/signals.h"
#include "names.h"

#define PATIENCE_SECONDS	60
#define PROGRESS_AFTER_NS	(500 * NSEC_PER_MSEC)
#define LOOK_UP_EVERY_MS	100
/* Each may have cost a time-out, and whoever can make one such file can make more. */
#define FAILURES_MAX		8

static bool wait_idly(int fd, int timeout_ms)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, timeout_ms) > 0;
}

static bool (*wait_for)(int fd, int timeout_ms) = wait_idly;
static pid_t (*find_process)(pid_t host);
static int (*get_opener)(void);
static struct map bad_files;
static unsigned int patience = PATIENCE_SECONDS;
static pid_t helper;
static int channel = -1;

/* @wait returns whether @fd has become readable, and may do other work until then. */
void names_wait_with(bool (*wait)(int fd, int timeout_ms))
{
	wait_for = wait;
}

void names_find_processes_with(pid_t (*local_id)(pid_t host))
{
	find_process = local_id;
}

/* @get returns a new fd for SYSBEAUTY_REOPEN. */
void names_open_files_with(int (*get)(void))
{
	get_opener = get;
}

void names_set_patience(unsigned int seconds)
{
	patience = seconds;
}

/* Those of a recording are long gone, or another machine's. */
bool names_know_processes(void)
{
	return find_process;
}

pid_t names_local_id(pid_t host)
{
	return find_process ? find_process(host) : 0;
}

static __u64 patience_ns(void)
{
	const char *seconds = getenv("SYSBEAUTY_NAMES_TIMEOUT");

	return (strtoull(seconds ?: "0", NULL, 10) ?: patience) * NSEC_PER_SEC;
}

static bool start_helper(void)
{
	int ends[2], opener;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return false;
	opener = get_opener ? get_opener() : -1;
	helper = fork();
	if (!helper)
		run_helper(ends[1], opener, patience_ns());
	if (opener >= 0)
		close(opener);
	close(ends[1]);
	channel = ends[0];
	return helper > 0;
}

/* One that a dead file system holds would never end, so the wait is only for the usual case. */
void names_stop(void)
{
	if (helper > 0) {
		kill(helper, SIGKILL);
		for (int i = 0; i < 1000 && !waitpid(helper, NULL, WNOHANG); i++)
			usleep(1000);
	}
	if (channel >= 0)
		close(channel);
	channel = -1;
	helper = 0;
}

#define terminate(array)	((array)[sizeof(array) - 1] = '\0')

static bool is_sound(struct answer *answer, ssize_t len)
{
	if (len < (ssize_t)answer_size(0) || answer->nr_levels > LEVELS_MAX ||
	    len != (ssize_t)answer_size(answer->nr_levels))
		return false;
	terminate(answer->aliases);
	terminate(answer->callee);
	terminate(answer->callee_symbol);
	for (unsigned int i = 0; i < answer->nr_levels; i++) {
		terminate(answer->levels[i].function);
		terminate(answer->levels[i].file);
	}
	return answer->presence <= PRESENT_IN_DEBUG_INFO;
}

/* Returns what went wrong, or NULL. */
static const char *exchange(const struct question *question, struct answer *answer,
			    const char *what)
{
	__u64 asked_at = now_ns();
	bool shows_progress = false;

	if (channel < 0 && !start_helper())
		return "could not start";
	if (send(channel, question, sizeof(*question), MSG_NOSIGNAL | MSG_DONTWAIT) < 0)
		return "has ended";
	while (!wait_for(channel, LOOK_UP_EVERY_MS)) {
		if (is_in_a_hurry())
			return "was interrupted";
		if (now_ns() - asked_at > patience_ns())
			return "took too long";
		if (!shows_progress && now_ns() - asked_at > PROGRESS_AFTER_NS) {
			show_progress("reading the names of %.50s", lbasename(what));
			shows_progress = true;
		}
	}
	hide_progress();
	return is_sound(answer, recv(channel, answer, sizeof(*answer), MSG_DONTWAIT)) ?
		       NULL :
		       "has failed";
}

static char *subject_of(const struct question *question)
{
	if (question->kind == ASK_JIT)
		return formatted("the JIT map of process %d", question->file.pid);
	return escaped(question->kind == ASK_DEMANGLED ? question->name : question->file.path,
		       IN_STRING);
}

/* NULL if there is none. The answer lasts until the next question. */
const struct answer *ask(struct question *question)
{
	static struct answer answer;
	static bool has_given_up;
	char *what = subject_of(question);
	const char *trouble;

	if (map_find(&bad_files, TEXT_KEY(what)) || has_given_up) {
		free(what);
		return NULL;
	}
	trouble = is_in_a_hurry() ? "was interrupted" : exchange(question, &answer, what);
	if (!trouble) {
		if (answer.has_lost_server)
			warn("no more debug files from DEBUGINFOD_URLS: the server was too slow");
		free(what);
		return &answer;
	}
	names_stop();
	map_add(&bad_files, TEXT_KEY(what), what);
	has_given_up = bad_files.count >= FAILURES_MAX || is_in_a_hurry();
	warn("no names from %s%s: the helper that reads them %s", what,
	     has_given_up ? ", or from any further file" : "", trouble);
	return NULL;
}
