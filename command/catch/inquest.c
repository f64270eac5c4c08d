// SPDX-License-Identifier: GPL-2.0
/* Runs why in a process of its own, so that catch goes on while that waits on a stuck program. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "catch.h"
#include "kernel/instance.h"
#include "stored/recording.h"

/* By then why has long stopped waiting for names. */
#define TIME_LIMIT_NS	(90 * NSEC_PER_SEC)
#define DEATH_LIMIT_MS	5000

struct inquest {
	pid_t pid;		/* 0 if it could not be started */
	int pidfd, answer;
	__u64 deadline;
};

/* A Ctrl-C is for catch, which then gives why some more time. */
static void prepare_child(void *unused)
{
	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* Asks about those of @host_pids that are alive or, if none is, about the whole machine. */
struct inquest *inquest_start(const GArray *host_pids)
{
	g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GError) error = NULL;
	struct inquest *inquest = g_new(struct inquest, 1);
	const pid_t *pid;

	*inquest = (struct inquest){
		.pidfd = -1, .answer = memfd_create("why", MFD_CLOEXEC),
		.deadline = now_ns() + TIME_LIMIT_NS,
	};
	g_ptr_array_add(words, g_strdup("/proc/self/exe"));
	g_ptr_array_add(words, g_strdup("sysbeauty"));
	g_ptr_array_add(words, g_strdup("--for-catch"));
	g_ptr_array_add(words, g_strdup("why"));
	for_each_element(pid, host_pids)
		if (local_id(*pid))
			g_ptr_array_add(words, g_strdup_printf("%d", local_id(*pid)));
	g_ptr_array_add(words, NULL);
	if (inquest->answer >= 0 &&
	    g_spawn_async_with_fds(NULL, (char **)words->pdata, NULL,
				   G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO,
				   prepare_child, NULL, &inquest->pid, -1, inquest->answer, -1,
				   &error))
		inquest->pidfd = (int)syscall(SYS_pidfd_open, inquest->pid, 0);
	if (inquest->pidfd < 0)
		warn("cannot run why: %s", error ? error->message : strerror(errno));
	return inquest;
}

/* If it is not over, this adds its end to @agenda. */
bool inquest_is_over(struct inquest *inquest, struct agenda *agenda)
{
	struct pollfd end = { .fd = inquest->pidfd, .events = POLLIN };

	if (inquest->pidfd < 0 || poll(&end, 1, 0) > 0 || now_ns() >= inquest->deadline)
		return true;
	await_fd(agenda, inquest->pidfd);
	await_time(agenda, inquest->deadline);
	return false;
}

static void read_answer(int fd, GPtrArray *remarks)
{
	struct recording *recording;
	struct event event;

	lseek(fd, 0, SEEK_SET);
	recording = recording_open(fd, "the answer of why", 0, false);
	while (recording_next(recording, &event))
		keep_event(remarks, &event);
	recording_close(recording);
}

static __u64 in_ns(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * NSEC_PER_USEC;
}

/*
 * Ends and frees @inquest. Returns its remarks as events, of which there are none unless it has
 * succeeded. @cpu_time gets what it has cost, and may be NULL.
 */
GPtrArray *inquest_finish(struct inquest *inquest, __u64 *cpu_time)
{
	GPtrArray *remarks = g_ptr_array_new_with_free_func((GDestroyNotify)event_free);
	struct pollfd end = { .fd = inquest->pidfd, .events = POLLIN };
	struct rusage usage = {};
	int status = -1;

	if (inquest->pid) {
		kill(inquest->pid, SIGKILL);
		/* It may be in a sleep that no signal ends. */
		TEMP_FAILURE_RETRY(poll(&end, 1, DEATH_LIMIT_MS));
		wait4(inquest->pid, &status, WNOHANG, &usage);
	}
	if (!status)
		read_answer(inquest->answer, remarks);
	if (cpu_time)
		*cpu_time = in_ns(usage.ru_utime) + in_ns(usage.ru_stime);
	close(inquest->pidfd);
	close(inquest->answer);
	g_free(inquest);
	return remarks;
}
