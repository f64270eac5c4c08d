// SPDX-License-Identifier: GPL-2.0
/* Causes in the limits of a process, of its cgroup, of its user and of the machine. */
#include <sched.h>
#include <sys/mman.h>

#include "inquiry.h"

/* This many tasks may have ended between a call and our look. */
#define TASKS_SLACK	64

static __u64 limit_on(const struct inquiry *inquiry, int resource)
{
	return inquiry->context->limits[resource];
}

static bool is_host_user(const struct inquiry *inquiry)
{
	return !(inquiry->context->flags & SYSBEAUTY_CONTEXT_USER_NS);
}

/* A user namespace has limits of its own, which we cannot read. */
static bool say_user_limit(struct inquiry *inquiry, const char *things, const char *name)
{
	g_autofree char *path = g_strdelimit(g_strdup(name), ".", '/');

	if (!is_host_user(inquiry))
		return guess(inquiry, "it has all the %s that %s allows", things, name);
	return observe(inquiry, "%s has all the %s that %s allows, which is %lld",
		       user_name(inquiry, inquiry->context->euid), things, name,
		       kernel_setting(path));
}

static bool has_all_instances(struct inquiry *inquiry)
{
	return (inquiry->call->call == CALL_inotify_init ||
		inquiry->call->call == CALL_inotify_init1) &&
	       inquiry->context->flags & SYSBEAUTY_CONTEXT_HAS_FREE_FD &&
	       say_user_limit(inquiry, "instances", "fs.inotify.max_user_instances");
}

static bool has_all_watches(struct inquiry *inquiry)
{
	return say_user_limit(inquiry, "watches", "fs.inotify.max_user_watches");
}

/* A call that makes two fds also fails if only one is free. */
static bool has_all_fds(struct inquiry *inquiry)
{
	enum call_id call = inquiry->call->call;

	return (!(inquiry->context->flags & SYSBEAUTY_CONTEXT_HAS_FREE_FD) || call == CALL_pipe ||
		call == CALL_pipe2 || call == CALL_socketpair) &&
	       say(inquiry, "RLIMIT_NOFILE is %llu", limit_on(inquiry, RLIMIT_NOFILE));
}

static bool machine_has_all_files(struct inquiry *inquiry)
{
	long long most = kernel_setting("fs/file-max");

	return kernel_setting("fs/file-nr") >= most / 2 &&
	       guess(inquiry, "fs.file-max is %lld", most);
}

static bool file_is_at_limit(struct inquiry *inquiry)
{
	const struct sysbeauty_open_file *file = &inquiry->context->file;
	__u64 limit = limit_on(inquiry, RLIMIT_FSIZE);
	bool is_sure = inquiry->call->call == CALL_write && (__u64)file->position >= limit;

	return limit != RLIM_INFINITY &&
	       (is_sure ? say : guess)(inquiry, "RLIMIT_FSIZE is %s", shown_size(inquiry, limit));
}

static long long cgroup_number(const char *cgroup, const char *file, const char *key)
{
	g_autofree char *text = read_file("/sys/fs/cgroup%s/%s", cgroup, file) ?:
				read_file("/sys/fs/cgroup/pids%s/%s", cgroup, file);

	return text && g_ascii_isdigit(*(value_in(text, key) ?: "")) ? number_in(text, key) : -1;
}

/* With @must_be_full unset, it is enough that a fork has at some time been refused there. */
static bool say_pids_limit(struct inquiry *inquiry, bool must_be_full)
{
	char *cgroup = own(inquiry, g_strdup(inquiry->cgroup));
	bool has_refused = false;

	for (; strrchr(cgroup, '/'); *strrchr(cgroup, '/') = '\0') {
		long long most = cgroup_number(cgroup, "pids.max", "");
		long long peak = cgroup_number(cgroup, "pids.peak", "");

		has_refused |= cgroup_number(cgroup, "pids.events", "max") > 0;
		if (most >= 0 && has_refused &&
		    (must_be_full ? cgroup_number(cgroup, "pids.current", "") >= most :
				    peak < 0 || peak >= most))
			return (must_be_full ? observe : guess)(inquiry, "pids.max of %s is %lld",
								shown(inquiry, cgroup), most);
	}
	return false;
}

static bool cgroup_is_full(struct inquiry *inquiry)
{
	return say_pids_limit(inquiry, true);
}

static bool cgroup_was_full(struct inquiry *inquiry)
{
	return say_pids_limit(inquiry, false);
}

static __u64 count_tasks(void)
{
	g_autofree char *text = read_file("/proc/loadavg");

	return text && strchr(text, '/') ? strtoull(strchr(text, '/') + 1, NULL, 10) : 0;
}

static bool user_has_all_tasks(struct inquiry *inquiry)
{
	__u64 limit = limit_on(inquiry, RLIMIT_NPROC);

	return inquiry->context->uid && !is_capable_on_host(inquiry, CAP_SYS_RESOURCE) &&
	       !is_capable_on_host(inquiry, CAP_SYS_ADMIN) &&
	       limit <= count_tasks() + TASKS_SLACK &&
	       guess(inquiry, "RLIMIT_NPROC is %llu, for all threads of %s", limit,
		     user_name(inquiry, inquiry->context->uid));
}

static bool may_have_no_more_namespaces(struct inquiry *inquiry)
{
	enum call_id call = inquiry->call->call;

	return (call == CALL_unshare || call == CALL_clone) &&
	       inquiry->call->registers[0] & CLONE_NEWUSER && is_host_user(inquiry) &&
	       !kernel_setting("user/max_user_namespaces") &&
	       observe(inquiry, "user.max_user_namespaces is 0");
}

/* Returns how many bytes the call would add to the address space. */
static __u64 growth_of(const struct question_head *call)
{
	const __u64 *registers = call->registers;

	if (call->call == CALL_mremap)
		return registers[2] - MIN(registers[1], registers[2]);
	return call->family == MAPS ? registers[1] : 0;
}

static bool say_exceeded(struct inquiry *inquiry, const char *name, int resource, __u64 used,
			 __u64 more)
{
	__u64 limit = limit_on(inquiry, resource);

	return more && limit != RLIM_INFINITY && more > limit - MIN(used, limit) &&
	       say(inquiry, "%s is %s, of which %s is in use", name, shown_size(inquiry, limit),
		   shown_size(inquiry, used));
}

static bool address_space_is_limited(struct inquiry *inquiry)
{
	return say_exceeded(inquiry, "RLIMIT_AS", RLIMIT_AS, inquiry->context->mapped,
			    growth_of(inquiry->call));
}

static bool is_private_and_writable(const struct question_head *call)
{
	return call->registers[2] & PROT_WRITE && (call->registers[3] & MAP_TYPE) == MAP_PRIVATE;
}

static bool data_is_limited(struct inquiry *inquiry)
{
	return is_private_and_writable(inquiry->call) &&
	       say_exceeded(inquiry, "RLIMIT_DATA", RLIMIT_DATA, inquiry->context->data,
			    growth_of(inquiry->call));
}

static bool has_all_mappings(struct inquiry *inquiry)
{
	long long most = kernel_setting("vm/max_map_count");

	return most && inquiry->context->nr_mappings >= most &&
	       observe(inquiry, "vm.max_map_count is %lld", most);
}

static bool overcommits(struct inquiry *inquiry)
{
	g_autofree char *memory = read_file("/proc/meminfo");
	long long mode = kernel_setting("vm/overcommit_memory");
	long long kb = mode ? number_in(memory, "CommitLimit:") -
			      number_in(memory, "Committed_AS:") :
			      number_in(memory, "MemTotal:") + number_in(memory, "SwapTotal:");

	return mode != 1 && is_private_and_writable(inquiry->call) &&
	       (mode || !(inquiry->call->registers[3] & MAP_NORESERVE)) &&
	       (long long)(growth_of(inquiry->call) / 1024) > kb &&
	       guess(inquiry, "vm.overcommit_memory is %lld, which refuses more than %s", mode,
		     mode ? "CommitLimit in all" : "memory and swap can hold");
}

static bool locked_memory_is_limited(struct inquiry *inquiry)
{
	return !is_capable_on_host(inquiry, CAP_IPC_LOCK) &&
	       say_exceeded(inquiry, "RLIMIT_MEMLOCK", RLIMIT_MEMLOCK, inquiry->context->locked,
			    inquiry->call->call == CALL_mlockall ? inquiry->context->mapped :
								   inquiry->call->registers[1]);
}

static bool address_is_too_low(struct inquiry *inquiry)
{
	long long lowest = kernel_setting("vm/mmap_min_addr");

	return inquiry->call->registers[3] & (MAP_FIXED | MAP_FIXED_NOREPLACE) &&
	       inquiry->call->registers[0] < (__u64)lowest &&
	       observe(inquiry, "vm.mmap_min_addr is %lld", lowest);
}

static bool fd_does_not_allow_mapping(struct inquiry *inquiry)
{
	const struct sysbeauty_open_file *file = &inquiry->context->file;
	const __u64 *registers = inquiry->call->registers;

	if (!file->mode)
		return false;
	if ((file->flags & O_ACCMODE) == O_WRONLY)
		return say(inquiry, "a mapping needs an fd that is open for reading");
	return (file->flags & O_ACCMODE) == O_RDONLY && registers[2] & PROT_WRITE &&
	       registers[3] & MAP_SHARED &&
	       say(inquiry, "a shared, writable mapping needs an fd that is open for writing");
}

const struct rule resource_rules[] = {
	{ EMFILE, OTHERS, has_all_instances },
	{ EMFILE, ALL_CALLS, has_all_fds },
	{ ENOSPC, WATCHES, has_all_watches },
	{ ENFILE, ALL_CALLS, machine_has_all_files },
	{ EFBIG, WRITES | GROWS | TRUNCATES, file_is_at_limit },
	{ EAGAIN, FORKS, cgroup_is_full },
	{ EAGAIN, FORKS, user_has_all_tasks },
	{ EAGAIN, FORKS, cgroup_was_full },
	{ ENOSPC, FORKS | OTHERS, may_have_no_more_namespaces },
	{ ENOMEM, MAPS | REMAPS, has_all_mappings },
	{ ENOMEM, MAPS | REMAPS, address_space_is_limited },
	{ ENOMEM, MAPS, data_is_limited },
	{ ENOMEM, MAPS, overcommits },
	{ ENOMEM, PINS, locked_memory_is_limited },
	{ EPERM, PINS, locked_memory_is_limited },
	{ EPERM, MAPS, address_is_too_low },
	{ EACCES, MAPS, fd_does_not_allow_mapping },
	{}
};
