// SPDX-License-Identifier: GPL-2.0
/* Pids, named as of the call, in the caller's namespace. */
#include <linux/pid_namespace.h>

#include "common.h"

#define NAME_COST	400

/* For a caller in @ns. False if @pid has no task, as a group with no leader. */
bool sb_name_pid(struct pid *pid, const struct pid_namespace *ns, struct sb_task_name *name)
{
	const struct task_struct *task = pid_task(pid, PIDTYPE_PID);

	sb_assert_rcu_read_locked();
	if (!task)
		return false;
	/* A rename may tear it, as in /proc; a lock here would be shared. */
	data_race(memcpy(name->comm, task->comm, TASK_COMM_LEN));
	name->host_pid = pid_nr(pid);
	name->host_tgid = task->tgid;
	name->in_namespace = ns != &init_pid_ns;
	return true;
}

/* A process mostly names itself, as in each tgkill() and raise(), and that takes no search. */
static struct pid *find_for(const struct sb_capture *cap, int nr, struct pid_namespace *ns)
{
	struct pid *own = cap->remote ? NULL : task_tgid(current);

	return own && own->numbers[own->level].nr == nr ? own : find_pid_ns(nr, ns);
}

static void capture_name(struct sb_capture *cap, s64 nr, bool maybe_reaped)
{
	struct sb_task_name *name;
	struct pid_namespace *ns;
	struct sb_fact *fact;
	bool found;

	if (nr <= 0 || nr > PID_MAX_LIMIT || !sb_capture_afford(cap, NAME_COST))
		return;
	fact = sb_fact_begin(cap, SB_FACT_TASK, nr, sizeof(*name));
	if (!fact)
		return;
	name = (struct sb_task_name *)fact->data;

	rcu_read_lock();
	ns = task_active_pid_ns(sb_subject(cap));
	found = ns && sb_name_pid(find_for(cap, nr, ns), ns, name);
	rcu_read_unlock();
	if (!found && ns && maybe_reaped) {
		found = sb_exited_name(ns, nr, name);
		name->in_namespace = ns != &init_pid_ns;
	}
	if (found)
		sb_fact_commit(cap, fact);
}

static void capture_pid(struct sb_capture *cap, const struct sb_type *type, u64 nr)
{
	capture_name(cap, nr, false);
}

static void capture_pid_or_group(struct sb_capture *cap, const struct sb_type *type, u64 nr)
{
	if (nr != -1)
		capture_name(cap, abs((s64)nr), false);
}

static void capture_child(struct sb_capture *cap, const struct sb_type *type, u64 nr)
{
	capture_name(cap, nr, true);
}

void sb_print_named_pid(struct sb_printer *p, int nr, const struct sb_task_name *name)
{
	sb_put_signed(&p->out, nr);
	if (!name)
		return;
	sb_puts(&p->out, " (");
	sb_put_comm(&p->out, name->comm);
	if (name->in_namespace) {
		sb_puts(&p->out, ", host ");
		sb_put_unsigned(&p->out, name->host_pid);
	}
	sb_putc(&p->out, ')');
}

static void print_pid(struct sb_printer *p, const struct sb_type *type, u64 nr)
{
	const struct sb_fact *fact = sb_fact(&p->view, SB_FACT_TASK, abs((s64)nr));

	sb_print_named_pid(p, nr, fact ? (const void *)fact->data : NULL);
}

#define PID(how, more)	.capture = (how), .print = print_pid, SB_SIZE(pid_t), \
			.flags = SB_SIGNED | (more)

const struct sb_type sb_pid = { PID(capture_pid, 0) };
const struct sb_type sb_pgid = { PID(capture_pid, SB_GROUP) };
const struct sb_type sb_pid_or_group = { PID(capture_pid_or_group, SB_SIGNED_GROUP) };
const struct sb_type sb_child_pid = { PID(capture_child, 0) };
