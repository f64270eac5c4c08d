// SPDX-License-Identifier: GPL-2.0
/*
 * Sends questions to the helper process. The helper is not trusted: if it crashes, hangs or sends a
 * malformed answer, we lose only the names from the file that it was reading.
 */
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/signals.h"
#include "kernel/instance.h"
#include "languages.h"
#include "names.h"

#define PATIENCE_SECONDS	60
#define PROGRESS_AFTER_NS	(500 * NSEC_PER_MSEC)
#define LOOK_UP_EVERY_MS	100
/*
 * Stop asking after this many failures. Each may have cost a full time-out, and whoever can craft
 * one bad file can craft many.
 */
#define FAILURES_MAX		8

static bool wait_idly(int fd, int timeout_ms)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, timeout_ms) > 0;
}

static bool (*wait_for)(int fd, int timeout_ms) = wait_idly;
static GPtrArray *bad_files;
static unsigned int patience = PATIENCE_SECONDS;
static struct helper_process helper = { .channel = -1 };

/*
 * Sets the function that waits for the helper's answers. @wait must return true if @fd has become
 * readable, and may do other work while it waits.
 */
void names_wait_with(bool (*wait)(int fd, int timeout_ms))
{
	wait_for = wait;
}

bool wait_for_helper(int fd, int timeout_ms)
{
	return wait_for(fd, timeout_ms);
}

void names_set_patience(unsigned int seconds)
{
	patience = seconds;
}

static __u64 patience_ns(void)
{
	const char *seconds = getenv("SYSBEAUTY_NAMES_TIMEOUT");

	return (strtoull(seconds ?: "0", NULL, 10) ?: patience) * NSEC_PER_SEC;
}

static bool start_helper(void)
{
	static bool stops_at_exit;
	int ends[2], opener;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return false;
	/* The helper holds a reference to the module, so it must exit before we unload that. */
	stops_at_exit = stops_at_exit || !atexit(names_stop);
	opener = get_opener();
	helper = (struct helper_process){ fork(), ends[0] };
	if (!helper.pid)
		run_helper(ends[1], opener, patience_ns());
	if (opener >= 0)
		close(opener);
	close(ends[1]);
	return helper.pid > 0;
}

/*
 * Kills a helper, and waits about a second at most for it to exit, because one that is stuck in an
 * unresponsive file system may never do so.
 */
void stop_helper(struct helper_process *process)
{
	if (process->pid > 0) {
		kill(process->pid, SIGKILL);
		for (int i = 0; i < 1000 && !waitpid(process->pid, NULL, WNOHANG); i++)
			usleep(1000);
	}
	if (process->channel >= 0)
		close(process->channel);
	*process = (struct helper_process){ .channel = -1 };
}

void names_stop(void)
{
	stop_helper(&helper);
	stop_reader();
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

/*
 * Sends @question and waits for @answer, starting the helper if necessary. Returns NULL on success,
 * or else a phrase that describes the failure.
 */
static const char *exchange(const struct question *question, struct answer *answer,
			    const char *what)
{
	__u64 asked_at = now_ns();
	bool shows_progress = false;

	if (helper.channel < 0 && !start_helper())
		return "could not start";
	if (send(helper.channel, question, sizeof(*question), MSG_NOSIGNAL | MSG_DONTWAIT) < 0)
		return "has ended";
	while (!wait_for(helper.channel, LOOK_UP_EVERY_MS)) {
		if (is_in_a_hurry())
			return "was interrupted";
		if (now_ns() - asked_at > patience_ns())
			return "took too long";
		if (!shows_progress && now_ns() - asked_at > PROGRESS_AFTER_NS) {
			show_progress("reading the names of %.50s", basename(what));
			shows_progress = true;
		}
	}
	hide_progress();
	return is_sound(answer, recv(helper.channel, answer, sizeof(*answer), MSG_DONTWAIT)) ?
		       NULL :
		       "has failed";
}

static char *subject_of(const struct question *question)
{
	if (question->kind == ASK_JIT)
		return g_strdup_printf("the JIT map of process %d", question->file.pid);
	return escaped(question->kind == ASK_DEMANGLED ? question->name : question->file.path,
		       IN_STRING);
}

/*
 * Returns the helper's answer, which is valid until the next call, or NULL on failure. After a
 * failure, the helper is not asked about the same file again.
 */
const struct answer *ask(struct question *question)
{
	static struct answer answer;
	static bool has_given_up;
	char *what = subject_of(question);
	const char *trouble;

	bad_files = bad_files ?: g_ptr_array_new();
	if (g_ptr_array_find_with_equal_func(bad_files, what, g_str_equal, NULL) || has_given_up) {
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
	stop_helper(&helper);
	g_ptr_array_add(bad_files, what);
	has_given_up = bad_files->len >= FAILURES_MAX || is_in_a_hurry();
	warn("no names from %s%s: the helper that reads them %s", what,
	     has_given_up ? ", or from any further file" : "", trouble);
	return NULL;
}
