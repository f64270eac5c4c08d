// SPDX-License-Identifier: GPL-2.0
/* One thread: its status, its memory and its kernel stack. */
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>

#include "system.h"
#include "config/words.h"

#define PATIENCE_SECONDS	2
#define MEMORY_MAX		64
/* Faults, and the two that glibc keeps for its threads. */
#define BIT_OF(signal)		(1ULL << ((signal) - 1))
#define OWN_SIGNALS		(BIT_OF(SIGSEGV) | BIT_OF(SIGBUS) | BIT_OF(32) | BIT_OF(33))

/* Work that may wait for ever for a lock of its process, or for a page. */
struct risky_read {
	pid_t tid;
	__u64 address;
	size_t size;
	char bytes[MEMORY_MAX];
	char *text;
	bool is_done;
};

pid_t *threads_of(pid_t pid, size_t *count)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	return ids_in(path, count);
}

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

/* The file has \n and \\ for those two bytes, and the others as they are. */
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

bool read_task_status(pid_t tid, struct task_status *status)
{
	char *text = read_file("/proc/%d/task/%d/status", tid, tid);

	*status = (struct task_status){
		.state = *(value_in(text, "State:") ?: ""),
		.pid = (pid_t)number_in(text, "Tgid:"),
		.parent = (pid_t)number_in(text, "PPid:"),
		.tracer = (pid_t)number_in(text, "TracerPid:"),
		.has_memory = value_in(text, "VmSize:"),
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

/* Returns whether @tid exists and had started by @time, and so is no later thread with that id. */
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

/*
 * Such a sleep ends only at a fatal signal, so a thread does the work, and is left behind with
 * its own copy of @read if it takes too long. That process is then not asked again.
 */
static bool dare(pid_t pid, void *(*work)(void *read), struct risky_read *read)
{
	static struct map stuck;
	const struct { pid_t pid, is_memory; } key = { pid, !!read->size };
	struct risky_read *copy;
	struct timespec limit;
	pthread_t thread;

	if (map_find(&stuck, KEY(key)))
		return false;
	copy = xmemdup(read, sizeof(*read), sizeof(*read));
	clock_gettime(CLOCK_REALTIME, &limit);
	limit.tv_sec += PATIENCE_SECONDS;
	if (!pthread_create(&thread, NULL, work, copy) &&
	    pthread_timedjoin_np(thread, NULL, &limit)) {
		map_add(&stuck, KEY(key), copy);
		return false;
	}
	*read = *copy;
	free(copy);
	return read->is_done;
}

/* Not by process_vm_readv(), whose wait for the mmap lock even a fatal signal does not end. */
static void *copy_memory(void *pointer)
{
	struct risky_read *read = pointer;
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/mem", read->tid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	read->is_done = pread(fd, read->bytes, read->size, (off_t)read->address) ==
			(ssize_t)read->size;
	close(fd);
	return NULL;
}

bool read_memory(pid_t pid, pid_t tid, __u64 address, void *to, size_t size)
{
	struct risky_read read = { .tid = tid, .address = address, .size = size };

	if (size > sizeof(read.bytes) || !dare(pid, copy_memory, &read))
		return false;
	memcpy(to, read.bytes, size);
	return true;
}

static void *ask_for_robust_list(void *pointer)
{
	struct risky_read *read = pointer;
	unsigned long head = 0;
	size_t len;

	read->is_done = !syscall(SYS_get_robust_list, read->tid, &head, &len);
	read->address = head;
	return NULL;
}

/* Its address in that thread, or 0. */
__u64 robust_list_of(pid_t pid, pid_t tid)
{
	struct risky_read read = { .tid = tid };

	return dare(pid, ask_for_robust_list, &read) ? read.address : 0;
}

static void *copy_stack(void *pointer)
{
	struct risky_read *read = pointer;

	read->text = read_file("/proc/%d/task/%d/stack", read->tid, read->tid);
	read->is_done = read->text;
	return NULL;
}

static bool is_way_in(const char *name)
{
	return after(name, "entry_") || after(name, "do_syscall") || after(name, "__x64_sys_") ||
	       after(name, "__ia32_") || after(name, "__arm64_") || after(name, "asm_") ||
	       after(name, "el0") || after(name, "invoke_syscall") ||
	       after(name, "ret_from_fork") || is_among(name, "x64_sys_call ia32_sys_call");
}

/* Their names, innermost first, with spaces between. "" if they are not known. */
char *kernel_functions_of(pid_t pid, pid_t tid)
{
	struct risky_read read = { .tid = tid };
	char *names = g_strdup(""), *rest = dare(pid, copy_stack, &read) ? read.text : NULL;

	for (char *line; (line = strsep(&rest, "\n"));) {
		char *name = strchr(line, ' ');

		if (!name || after(++name, "0x"))
			continue;
		name[strcspn(name, "+.")] = '\0';
		if (*names && is_way_in(name))
			break;
		if (!is(name, "__switch_to"))
			names = reconcat(names, names, *names ? " " : "", name, NULL);
	}
	free(read.text);
	return names;
}

/* As the thread sees it, with the escapes of lines; or NULL. */
char *mount_point_of(pid_t tid, int fd)
{
	char *info = read_file("/proc/%d/fdinfo/%d", tid, fd);
	char *mounts = read_file("/proc/%d/mountinfo", tid), id[24], *point = NULL;
	const char *at;

	snprintf(id, sizeof(id), "%lld ", number_in(info, "mnt_id:"));
	at = info ? value_in(mounts, id) : NULL;
	for (int i = 0; at && i < 3; i++)
		at = after(strchr(at, ' '), " ");
	if (at) {
		char *bytes = g_strndup(at, strcspn(at, " ")), *to = bytes;

		for (at = bytes; *at; at += *at == '\\' && strlen(at) > 3 ? 4 : 1)
			*to++ = (char)(*at != '\\' || strlen(at) <= 3 ?
					       *at :
					       strtol((const char[]){ at[1], at[2], at[3], '\0' },
						      NULL, 8));
		*to = '\0';
		point = escaped(bytes, IN_PATH);
		free(bytes);
	}
	free(mounts);
	free(info);
	return point;
}

/* kcmp(2) waits for an exec that is under way, so it runs in a thread with a time-out. */
struct comparison {
	pid_t a, b;
	int what, fd_a, fd_b;
};

static void *compare(void *pointer)
{
	struct risky_read *read = pointer;
	struct comparison asked;
	long order;

	memcpy(&asked, read->bytes, sizeof(asked));
	order = syscall(SYS_kcmp, asked.a, asked.b, asked.what, asked.fd_a, asked.fd_b);
	read->is_done = order >= 0;
	read->address = order;
	return NULL;
}

enum likeness compare_resources(pid_t a, pid_t b, int what, int fd_a, int fd_b)
{
	const struct comparison asked = { a, b, what, fd_a, fd_b };
	struct risky_read read = {};

	memcpy(read.bytes, &asked, sizeof(asked));
	if (!dare(a, compare, &read))
		return NOT_KNOWN_IF_SAME;
	return read.address ? DIFFERENT : SAME;
}
