// SPDX-License-Identifier: GPL-2.0
/*
 * Questions about a thread that can block for ever, on a lock of its process or on a page. Only a
 * fatal signal ends such a sleep, so each question is asked in a thread of ours, with a time-out.
 */
#include <pthread.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>

#include "config/words.h"
#include "job.h"

#define TIMEOUT_SECONDS		2
#define COMMAND_LINE_MAX	512

/* The jobs that have timed out, by pid. Their threads last as long as the command does. */
static GHashTable *abandoned[NR_OBSTACLES];

/*
 * Runs @work on @job, and returns true if it has succeeded. If it times out, its thread is left
 * behind with a copy of @job, and later jobs that could meet the same obstacle fail at once.
 */
bool run_with_timeout(pid_t pid, enum obstacle obstacle, void *(*work)(void *job), struct job *job)
{
	struct timespec limit;
	struct job *copy;
	pthread_t thread;

	if (!abandoned[obstacle])
		abandoned[obstacle] = g_hash_table_new(NULL, NULL);
	if (g_hash_table_contains(abandoned[obstacle], GINT_TO_POINTER(pid)))
		return false;
	copy = g_memdup2(job, sizeof(*job));
	clock_gettime(CLOCK_REALTIME, &limit);
	limit.tv_sec += TIMEOUT_SECONDS;
	if (!pthread_create(&thread, NULL, work, copy) &&
	    pthread_timedjoin_np(thread, NULL, &limit)) {
		g_hash_table_insert(abandoned[obstacle], GINT_TO_POINTER(pid), copy);
		return false;
	}
	*job = *copy;
	g_free(copy);
	return job->has_succeeded;
}

static void *copy_memory(void *pointer)
{
	struct job *job = pointer;
	/* In process_vm_readv(), even a fatal signal would not end the wait for the lock. */
	int fd = open_in_proc(job, "mem");

	if (fd < 0)
		return NULL;
	job->has_succeeded = pread(fd, job->memory.bytes, job->memory.size,
				   (off_t)job->memory.address) == (ssize_t)job->memory.size;
	close(fd);
	return NULL;
}

/* Returns true if all @size bytes, at most MEMORY_READ_MAX, have been copied to @to. */
bool read_memory(pid_t pid, pid_t tid, __u64 address, void *to, size_t size)
{
	struct job job = { .tid = tid, .memory = { .address = address, .size = size } };

	if (size > MEMORY_READ_MAX || !run_with_timeout(pid, MMAP_LOCK, copy_memory, &job))
		return false;
	memcpy(to, job.memory.bytes, size);
	return true;
}

static void *open_mem_and_maps(void *pointer)
{
	struct job *job = pointer;

	job->fds[0] = open_in_proc(job, "mem");
	job->fds[1] = job->fds[0] < 0 ? -1 : open_in_proc(job, "maps");
	job->has_succeeded = job->fds[1] >= 0;
	if (!job->has_succeeded && job->fds[0] >= 0)
		close(job->fds[0]);
	return NULL;
}

/* Returns true if it has set the two @fds to the process's mem and maps. */
bool open_memory(pid_t pid, int *fds)
{
	struct job job = { .tid = pid };

	if (!run_with_timeout(pid, EXEC_LOCK, open_mem_and_maps, &job))
		return false;
	memcpy(fds, job.fds, sizeof(job.fds));
	return true;
}

static void *ask_for_robust_list(void *pointer)
{
	struct job *job = pointer;
	size_t len;

	job->has_succeeded = !syscall(SYS_get_robust_list, job->tid, &job->robust_list, &len);
	return NULL;
}

/* Returns the address of the head of the thread's robust futex list, or 0. */
__u64 robust_list_of(pid_t pid, pid_t tid)
{
	struct job job = { .tid = tid };

	return run_with_timeout(pid, EXEC_LOCK, ask_for_robust_list, &job) ? job.robust_list : 0;
}

static void *copy_file(void *pointer)
{
	struct job *job = pointer;

	job->file.text = read_file("/proc/%d/%s", job->tid, job->file.name);
	job->has_succeeded = job->file.text;
	return NULL;
}

/* Returns a file of the process in /proc, or NULL. @name has to be a constant. */
char *read_in_time(pid_t pid, const char *name)
{
	struct job job = { .tid = pid, .file.name = name };

	return run_with_timeout(pid, EXEC_LOCK, copy_file, &job) ? job.file.text : NULL;
}

/* Returns the text of the process's maps, or NULL. */
char *maps_of(pid_t pid)
{
	struct job job = { .tid = pid, .file.name = "maps" };

	return run_with_timeout(pid, MMAP_LOCK, copy_file, &job) ? job.file.text : NULL;
}

static void *copy_command_line(void *pointer)
{
	struct job *job = pointer;
	int fd = open_in_proc(job, "cmdline");
	char bytes[COMMAND_LINE_MAX];
	ssize_t len;

	if (fd < 0)
		return NULL;
	len = read(fd, bytes, sizeof(bytes));
	close(fd);
	for (ssize_t i = 0; i < len; i++)
		bytes[i] = (char)(bytes[i] ?: ' ');
	job->has_succeeded = len > 0;
	job->file.text = len > 0 ? g_strchomp(g_strndup(bytes, len)) : NULL;
	return NULL;
}

/* Returns the start of the process's arguments, with spaces between them; or NULL. */
char *command_line_of(pid_t pid)
{
	struct job job = { .tid = pid };

	/* Reports can do without it, so stop asking once two processes have timed out. */
	if (abandoned[MMAP_LOCK] && g_hash_table_size(abandoned[MMAP_LOCK]) > 1)
		return NULL;
	return run_with_timeout(pid, MMAP_LOCK, copy_command_line, &job) ? job.file.text : NULL;
}

static void *stat_namespace(void *pointer)
{
	struct job *job = pointer;
	struct stat namespace = {};
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/ns/%s", job->tid, job->file.name);
	job->has_succeeded = !stat(path, &namespace);
	job->inode = namespace.st_ino;
	return NULL;
}

/* Returns the inode of one of the process's namespaces, or 0. @kind has to be a constant. */
__u64 namespace_of(pid_t pid, const char *kind)
{
	struct job job = { .tid = pid, .file.name = kind };

	return run_with_timeout(pid, EXEC_LOCK, stat_namespace, &job) ? job.inode : 0;
}

static void *copy_stack(void *pointer)
{
	struct job *job = pointer;

	job->stack = read_file("/proc/%d/task/%d/stack", job->tid, job->tid);
	job->has_succeeded = job->stack;
	return NULL;
}

/* Returns true for the functions through which every call enters the kernel. */
static bool is_entry_code(const char *name)
{
	return after(name, "entry_") || after(name, "do_syscall") || after(name, "__x64_sys_") ||
	       after(name, "__ia32_") || after(name, "__arm64_") || after(name, "asm_") ||
	       after(name, "el0") || after(name, "invoke_syscall") ||
	       after(name, "ret_from_fork") || is_among(name, "x64_sys_call ia32_sys_call");
}

/*
 * Returns the kernel functions in which the thread sleeps, the innermost first, with spaces between
 * them. The string is empty if they are not known.
 */
char *kernel_functions_of(pid_t pid, pid_t tid)
{
	struct job job = { .tid = tid };
	char *stack = run_with_timeout(pid, EXEC_LOCK, copy_stack, &job) ? job.stack : NULL;
	GString *names = g_string_new(NULL);

	for (char *line, *rest = stack; (line = strsep(&rest, "\n"));) {
		char *name = strchr(line, ' ');

		if (!name || after(++name, "0x"))
			continue;
		name[strcspn(name, "+.")] = '\0';
		if (names->len && is_entry_code(name))
			break;
		if (!is(name, "__switch_to"))
			g_string_append_printf(names, "%s%s", names->len ? " " : "", name);
	}
	free(stack);
	return g_string_free(names, false);
}

static void *compare(void *pointer)
{
	struct job *job = pointer;

	job->kcmp.order = syscall(SYS_kcmp, job->tid, job->kcmp.other, job->kcmp.what, job->kcmp.fd,
				  job->kcmp.other_fd);
	job->has_succeeded = job->kcmp.order >= 0;
	return NULL;
}

/* Returns whether two threads share a resource. The arguments are those of kcmp(2). */
enum likeness compare_resources(pid_t a, pid_t b, int what, int fd_a, int fd_b)
{
	struct job job = { .tid = a, .kcmp = { b, what, fd_a, fd_b, 0 } };

	if (!run_with_timeout(a, EXEC_LOCK, compare, &job))
		return NOT_KNOWN_IF_SAME;
	return job.kcmp.order ? DIFFERENT : SAME;
}
