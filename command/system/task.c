// SPDX-License-Identifier: GPL-2.0
/* The status of one thread. */
#include <signal.h>

#include "system.h"

#define BIT_OF(signal)	(1ULL << ((signal) - 1))
/* These come from within a process: faults, and the two that glibc keeps for its threads. */
#define OWN_SIGNALS	(BIT_OF(SIGSEGV) | BIT_OF(SIGBUS) | BIT_OF(32) | BIT_OF(33))

/* Returns the threads of a process, as an array of pid_t. The main thread comes first. */
GArray *threads_of(pid_t pid)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	return ids_in(path);
}

/* Stores up to @most numbers of the line that begins with @key. Returns how many, at least 1. */
static unsigned int numbers_in(const char *status, const char *key, pid_t *numbers, size_t most)
{
	const char *at = value_in(status, key) ?: "0";
	unsigned int count = 0;
	char *end;

	do {
		numbers[count++] = (pid_t)strtol(at, &end, 10);
		at = end;
	} while (*end == '\t' && count < most);
	return count;
}

/* Copies the thread's name as bytes. The kernel escapes only newlines and backslashes in it. */
static void copy_comm(char *comm, size_t size, const char *status)
{
	const char *at = after(status, "Name:\t") ?: "";

	for (; *at && *at != '\n' && size > 1; at++, size--) {
		bool is_escaped = *at == '\\' && at[1];

		at += is_escaped;
		*comm++ = (char)(is_escaped && *at == 'n' ? '\n' : *at);
	}
	*comm = '\0';
}

/* Returns false if the thread has gone. */
bool read_task_status(pid_t tid, struct task_status *status)
{
	char *text = read_file("/proc/%d/task/%d/status", tid, tid);

	*status = (struct task_status){
		.state = *(value_in(text, "State:") ?: ""),
		.pid = (pid_t)number_in(text, "Tgid:"),
		.parent = (pid_t)number_in(text, "PPid:"),
		.tracer = (pid_t)number_in(text, "TracerPid:"),
		.uid = (uid_t)number_in(text, "Uid:"),
		.has_memory = value_in(text, "VmSize:"),
		.is_dumping = number_in(text, "CoreDumping:"),
		.caught = strtoull(value_in(text, "SigCgt:") ?: "0", NULL, 16),
		.switches = number_in(text, "voluntary_ctxt_switches:") +
			    number_in(text, "nonvoluntary_ctxt_switches:"),
	};
	status->has_handlers = status->caught & ~OWN_SIGNALS;
	status->depth = numbers_in(text, "NSpid:", status->ids, NAMESPACES_MAX) - 1;
	status->own_id = status->ids[status->depth];
	numbers_in(text, "NSpgid:", status->groups, NAMESPACES_MAX);
	copy_comm(status->comm, sizeof(status->comm), text);
	free(text);
	return status->state;
}

/* Returns true if @tid exists and had started by @time, which rules out a reused id. */
bool has_lived_since(pid_t tid, __u64 time)
{
	__u64 age = age_of_task(tid);

	return age && now_ns() - MIN(age, now_ns()) <= time;
}

/* Returns whether the process has a handler for the signal of an alarm or of a POSIX timer. */
bool expects_timer_signal(const struct task_status *status)
{
	char *timers = status->has_handlers ? read_file("/proc/%d/timers", status->pid) : NULL;
	bool expects = status->caught & BIT_OF(SIGALRM) && has_alarm(status->pid);

	for (const char *at = timers; (at = value_in(at, "signal:"));) {
		long number = strtol(at, NULL, 10);

		expects |= number > 0 && number < NSIG && status->caught & BIT_OF(number);
	}
	free(timers);
	return expects;
}
