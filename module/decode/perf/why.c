// SPDX-License-Identifier: GPL-2.0
/* Why perf_event_open() failed. The checks follow the kernel's; an unknown cause gets no note. */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/ktime.h>
#include <linux/perf_event.h>
#include <linux/sched/signal.h>

#include "base/compat.h"
#include "perf.h"

#define ATTR_SLOT	0
#define GROUP_SLOT	3

/* Keys of numbers, in the attr's output slot. */
enum { IS_ADMIN, IS_MONITOR, FILE_LIMIT, PARANOID, RATE_LIMIT };

struct attempt {
	struct perf_event_attr attr;	/* zero if it could not be read */
	struct sb_printer *p;
	int pid;
	int cpu;
	int group;
	unsigned long flags;
};

struct sysctl {
	const char *path;
	u64 read_at;
	int value;
};

static struct sysctl paranoid_level = { "/proc/sys/kernel/perf_event_paranoid" };
static struct sysctl rate_limit = { "/proc/sys/kernel/perf_event_max_sample_rate" };

/* Not capable(), which would log the attempt and mark the task. */
static bool holds(int capability)
{
	return current_user_ns() == &init_user_ns && cap_raised(current_cap(), capability);
}

void sb_capture_perf_failure(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	if (!sb_failed(cap->view.call))
		return;
	sb_capture_number(cap, IS_ADMIN, holds(CAP_SYS_ADMIN));
	sb_capture_number(cap, IS_MONITOR, holds(CAP_PERFMON));
	sb_capture_number(cap, FILE_LIMIT, rlimit(RLIMIT_NOFILE));
	sb_ask_reader(cap);
}

static void read_sysctl(struct sysctl *sysctl)
{
	struct file *file = filp_open(sysctl->path, O_RDONLY | O_NONBLOCK, 0);
	u64 now = ktime_get_ns();
	char text[16] = "";
	loff_t pos = 0;
	int value;

	if (IS_ERR(file))
		return;
	if (file_inode(file)->i_sb->s_magic == PROC_SUPER_MAGIC && !file->f_op->read &&
	    kernel_read(file, text, sizeof(text) - 1, &pos) > 0 && !kstrtoint(text, 10, &value)) {
		WRITE_ONCE(sysctl->value, value);
		/* Pairs with is_known_since(). */
		smp_store_release(&sysctl->read_at, now);
	}
	fput(file);
}

static bool is_known_since(const struct sysctl *sysctl, u64 time)
{
	/* Pairs with read_sysctl(). */
	return smp_load_acquire(&sysctl->read_at) >= time;
}

/* One reading serves all earlier calls, for each file stays open until the reader returns. */
static void capture_sysctl(struct sb_capture *cap, u64 key, struct sysctl *sysctl)
{
	if (!is_known_since(sysctl, cap->view.call->start))
		read_sysctl(sysctl);
	if (is_known_since(sysctl, cap->view.call->start))
		sb_capture_number(cap, key, READ_ONCE(sysctl->value));
}

/* In a reader, since the kernel exports neither setting. */
void sb_finish_perf_failure(struct sb_capture *cap)
{
	if (!sb_failed(cap->view.call))
		return;
	cap->view.slot = ATTR_SLOT | SB_OUTPUT;
	if (cap->view.call->ret == -EACCES)
		capture_sysctl(cap, PARANOID, &paranoid_level);
	if (cap->view.call->ret == -EINVAL)
		capture_sysctl(cap, RATE_LIMIT, &rate_limit);
}

static s64 number(const struct attempt *attempt, u64 key, s64 otherwise)
{
	const struct sb_fact *fact =
		sb_fact_in(&attempt->p->view, ATTR_SLOT | SB_OUTPUT, SB_FACT_NUMBER, key);

	return fact ? *(const s64 *)fact->data : otherwise;
}

#define likely_cause(attempt, ...)	sb_printf(&(attempt)->p->out, "likely: " __VA_ARGS__)

static void explain_denial(const struct attempt *attempt)
{
	bool whole_cpu = attempt->pid == -1 || attempt->flags & PERF_FLAG_PID_CGROUP;
	int paranoid = number(attempt, PARANOID, -1);

	if (number(attempt, IS_ADMIN, true))
		return;
	if (paranoid >= SB_PARANOID_FORBIDS_ALL)
		likely_cause(attempt, "kernel.perf_event_paranoid=%d and no CAP_SYS_ADMIN",
			     paranoid);
	else if (!number(attempt, IS_MONITOR, true) &&
		 ((paranoid >= 2 && !attempt->attr.exclude_kernel) || (paranoid >= 1 && whole_cpu)))
		likely_cause(attempt, "kernel.perf_event_paranoid=%d and no CAP_PERFMON", paranoid);
}

static void explain_invalid(const struct attempt *attempt)
{
	s64 rate_limit = number(attempt, RATE_LIMIT, -1);

	if (attempt->attr.freq && attempt->attr.sample_freq > rate_limit)
		likely_cause(attempt, "sample_freq is above kernel.perf_event_max_sample_rate=%lld",
			     rate_limit);
	else if (attempt->pid == -1 && attempt->cpu == -1)
		likely_cause(attempt, "pid and cpu are both -1");
	else if (attempt->flags & PERF_FLAG_PID_CGROUP && attempt->cpu == -1)
		likely_cause(attempt, "a cgroup needs a cpu");
	else if (attempt->cpu != -1 && (unsigned int)attempt->cpu >= nr_cpu_ids)
		likely_cause(attempt, "there is no cpu %d", attempt->cpu);
}

static bool group_is_bad(const struct attempt *attempt)
{
	static const struct sb_text event = SB_TEXT("anon_inode:[perf_event]");
	const struct sb_fact *file =
		sb_fact_in(&attempt->p->view, GROUP_SLOT, SB_FACT_FILE, attempt->group);

	return attempt->group != -1 && (!file || sb_file_name(file).len != event.len ||
					memcmp(sb_file_of(file)->name, event.chars, event.len));
}

static bool needs_pmu(u32 type)
{
	return type != PERF_TYPE_SOFTWARE && type != PERF_TYPE_TRACEPOINT &&
	       type != PERF_TYPE_BREAKPOINT;
}

void sb_print_perf_failure(struct sb_printer *p, const struct sb_type *type, u64 address)
{
	const struct sb_fact *attr = sb_fact(&p->view, SB_FACT_MEMORY, address);
	const struct sb_call *call = p->view.call;
	struct attempt attempt = {
		.p = p, .pid = call->args[1], .cpu = call->args[2], .group = call->args[GROUP_SLOT],
		.flags = call->args[4],
	};
	u64 size = 0;

	if (!sb_failed(call) || call->flags & SB_CALL_SECCOMP ||
	    attempt.flags >= 2 * PERF_FLAG_FD_CLOEXEC)
		return;
	if (attr)
		memcpy(&attempt.attr, attr->data, min_t(size_t, attr->len, sizeof(attempt.attr)));
	if (!sb_fact_number(&p->view, address, &size))
		size = attempt.attr.size;

	if (call->ret == -EACCES && attr)
		explain_denial(&attempt);
	else if (call->ret == -EINVAL && attr)
		explain_invalid(&attempt);
	else if (call->ret == -ENOENT && attr && needs_pmu(attempt.attr.type))
		likely_cause(&attempt, "no PMU for this event");
	else if (call->ret == -E2BIG && size > sizeof(attempt.attr))
		likely_cause(&attempt,
			     "the attr is larger than the %zu bytes that this kernel knows",
			     sizeof(attempt.attr));
	else if (call->ret == -EBADF && group_is_bad(&attempt))
		likely_cause(&attempt, "group_fd is not an open perf event");
	else if (call->ret == -EMFILE)
		likely_cause(&attempt, "too many open files for RLIMIT_NOFILE=%lld",
			     number(&attempt, FILE_LIMIT, -1));
}
