// SPDX-License-Identifier: GPL-2.0
/* Sleeps that only the kernel's stack explains: on its locks, for storage, and while exiting. */
#include "config/words.h"
#include "formats/format.h"
#include "survey.h"

#define KTHREADD	2

static bool is_at_frozen_file_system(const char *functions)
{
	return after(functions, "percpu_rwsem_wait") &&
	       (strstr(functions, "write") || strstr(functions, "fallocate") ||
		strstr(functions, "truncate")) &&
	       !strstr(functions, "percpu_down_write") && !strstr(functions, "cgroup");
}

/* Returns the fd of the one file that the thread's call uses, or -1 if that is not clear. */
static int fd_in_use(const struct why_thread *thread)
{
	const struct call *call = call_of(thread);

	return call && call->nr_files == 1 ? call->files->fd : -1;
}

static const char *mount_in_use(struct survey *survey, const struct why_thread *thread)
{
	if (fd_in_use(thread) < 0)
		return NULL;
	return fact_pointer(survey->snapshot, FACT_MOUNT_POINT, .tid = thread->tid,
			    .fd = fd_in_use(thread));
}

/* @functions are the kernel's, with spaces between them. */
static enum state state_at(const char *functions, const struct call *call)
{
	g_autofree char *list = g_strdelimit(g_strdup(functions), " ", '\0');
	enum state state = state_in_kernel((struct strings){ list, strlen(functions) + 1 }, 0);

	if (call && kernel_lock_of(call->owner))
		return ON_KERNEL_LOCK;
	if (state == ON_KERNEL && call && wait_family_of(call->name->id) == WAITS_FOR_STORAGE)
		return ON_DISK;
	return state;
}

/* A holder that has gone, or a lock that readers share, may let the thread go on at any time. */
static void follow_kernel_lock(struct survey *survey, const struct call *call,
			       struct why_wait *wait)
{
	struct why_thread *holder;

	if (!call || !kernel_lock_of(call->owner)) {
		wait->remark = g_strdup("waits for a lock of the kernel whose holder is not known");
		return;
	}
	wait->what = kernel_lock_text(call->owner, call);
	wait->remark = g_strconcat("waits for ", wait->what, NULL);
	holder = thread_with_host_id(survey, call->owner->thread.tid);
	if (!holder) {
		wait->absent = call->owner->thread;
		return;
	}
	add_thread(wait, holder);
	wait->lead = "held by";
	wait->lock = g_strdup(wait->what);
	wait->is_closed = true;
}

static void follow_storage(struct survey *survey, const struct why_thread *thread,
			   struct why_wait *wait)
{
	const struct call *call = call_of(thread);
	const struct described_fd *fd = NULL;
	struct why_process *writer;

	if (call && call->nr_files)
		wait->what = escaped(call->files->names[0], IN_STRING);
	if (strstr(wait->slept_in, "jbd2_") || strstr(wait->slept_in, "xlog_") ||
	    strstr(wait->slept_in, "transaction"))
		wait->remark = g_strconcat("waits for the journal of ",
					   mount_in_use(survey, thread) ?: "its file system", NULL);
	if (fd_in_use(thread) >= 0 && survey->pass != PASS_MACHINE)
		fd = fact_pointer(survey->snapshot, FACT_FD, .tid = thread->tid,
				  .fd = fd_in_use(thread));
	if (!fd)
		return;
	writer = process_at(survey, fact_value(pid_t, survey->snapshot, FACT_BUSIEST_WRITER,
					       .pid = thread->process->pid,
					       .address = fd->file.device));
	if (!writer || writer == thread->process)
		return;
	add_process(wait, writer);
	wait->lead = "held up by the writes of";
	wait->is_likely = true;
}

/* Nothing tells which mount a server has, except that most name it on their command line. */
static void follow_fuse(struct survey *survey, const struct why_thread *thread,
			struct why_wait *wait)
{
	const GPtrArray *devices = fds_of_fuse_servers(survey);
	const char *mount = mount_in_use(survey, thread);
	const struct open_fd *fd;

	wait->remark = g_strdup("a FUSE server has not answered");
	wait->lead = "waits for the server";
	for_each_pointer(fd, devices)
		if (mount && is_among(mount, command_of(survey->snapshot, fd->pid) ?: ""))
			add_process(wait, process_at(survey, fd->pid));
	if (!wait->others->len && devices->len == 1)
		add_process(wait, process_at(survey, ((struct open_fd *)devices->pdata[0])->pid));
	wait->is_likely = wait->others->len;
}

static bool is_dumping(const char *functions)
{
	return is_among("do_coredump", functions) || is_among("vfs_coredump", functions);
}

/* The kernel starts the program in core_pattern itself, with the dump as its input. */
static void add_dump_helpers(struct survey *survey, struct why_wait *wait)
{
	const GArray *fds = fact_list(survey->snapshot, FACT_OPEN_FDS);
	const struct open_fd *fd;

	for_each_element(fd, fds) {
		const struct why_thread *reader, *parent;

		if (fd->fd != STDIN_FILENO || fd->file.kind != SYSBEAUTY_FD_PIPE)
			continue;
		reader = thread_at(survey, fd->pid);
		parent = reader ? thread_at(survey, reader->status->parent) : NULL;
		if (parent && !parent->status->has_memory &&
		    (parent->id.pid == KTHREADD || parent->status->parent == KTHREADD))
			add_process(wait, reader->process);
	}
	wait->lead = "waits for the reader";
	wait->is_likely = wait->others->len;
}

static void follow_core_dump(struct survey *survey, const struct why_thread *thread,
			     struct why_wait *wait)
{
	struct why_thread *sibling;

	if (is_dumping(wait->slept_in)) {
		wait->remark = g_strdup("writes a core dump");
		if (strstr(wait->slept_in, "pipe") || strstr(wait->slept_in, "dump_helpers"))
			add_dump_helpers(survey, wait);
		return;
	}
	wait->lead = "waits for the core dump of";
	for_each_pointer(sibling, thread->process->threads)
		if (is_dumping(kernel_stack(survey, sibling)))
			add_thread(wait, sibling);
}

static __u64 pid_namespace(struct survey *survey, pid_t pid)
{
	return fact_value(__u64, survey->snapshot, FACT_PID_NAMESPACE, .pid = pid);
}

/* The first process of a namespace ends last. A zombie stays until its parent has reaped it. */
static void follow_ending_namespace(struct survey *survey, const struct why_thread *thread,
				    struct why_wait *wait)
{
	const GArray *pids = fact_list(survey->snapshot, FACT_PROCESSES);
	__u64 namespace = pid_namespace(survey, thread->process->pid);
	const pid_t *pid;

	wait->kind = ON_CHILD;
	wait->remark = g_strdup("its pid namespace ends only when all in it have been reaped");
	wait->lead = "waits for a member, or the parent of a zombie:";
	for_each_element(pid, pids) {
		const struct task_status *status = fact_pointer(survey->snapshot, FACT_STATUS,
								.tid = *pid);

		if (!namespace || !status || *pid == thread->process->pid ||
		    status->depth != thread->status->depth ||
		    pid_namespace(survey, *pid) != namespace)
			continue;
		add_process(wait, process_at(survey, status->state == 'Z' ? status->parent : *pid));
	}
}

static void explain_otherwise(struct survey *survey, const struct why_thread *thread,
			      struct why_wait *wait)
{
	const char *functions = wait->slept_in;

	if (is_at_frozen_file_system(functions)) {
		wait->remark = g_strconcat(mount_in_use(survey, thread) ?: "its file system",
					   " is likely frozen", NULL);
		wait->is_likely = true;
	} else if (is_among("request_wait_answer", functions) ||
		   is_among("fuse_get_req", functions)) {
		follow_fuse(survey, thread, wait);
	} else if (is_among("zap_pid_ns_processes", functions)) {
		follow_ending_namespace(survey, thread, wait);
	} else if (wait->kind == ON_KERNEL_LOCK) {
		follow_kernel_lock(survey, call_of(thread), wait);
	} else if (wait->kind == ON_DISK) {
		follow_storage(survey, thread, wait);
	} else if (is_paused(thread)) {
		wait->remark = g_strdup(full_text(thread->event->pause.reason) ?: "");
	} else if (call_of(thread) && thread->status->state == 'S') {
		wait->remark = g_strdup(reason_for_no_party(effective_call(call_of(thread))));
	}
}

/* Makes @wait, which only @thread has, one for memory under that thread's limit. */
void blame_memory(struct survey *survey, const struct why_thread *thread, struct why_wait *wait)
{
	g_free(wait->what);
	g_free(wait->remark);
	wait->kind = ON_MEMORY;
	wait->what = g_strdup(fact_pointer(survey->snapshot, FACT_MEMORY_LIMIT,
					   .tid = thread->tid));
	wait->remark = g_strconcat("waits for memory", wait->what ? ": " : NULL, wait->what, NULL);
}

/* Returns the wait of a thread whose call, if it is in one, does not tell what it sleeps for. */
struct why_wait *wait_in_kernel(struct survey *survey, const struct why_thread *thread)
{
	const char *functions = kernel_stack(survey, thread);
	struct why_wait *wait;

	if (is_among("wait_for_partner", functions))
		return remarked_wait(survey, ON_PIPE, "nobody has opened the FIFO's other end");
	wait = new_wait(survey, state_at(functions, call_of(thread)), NULL);
	wait->slept_in = functions;
	if (wait->kind == ON_MEMORY)
		blame_memory(survey, thread, wait);
	else if (thread->status->is_dumping)
		follow_core_dump(survey, thread, wait);
	else
		explain_otherwise(survey, thread, wait);
	return wait;
}
