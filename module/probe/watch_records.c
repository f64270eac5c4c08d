// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the records of sleeps and samples. A record's context is the thread's callers, with the
 * files of its call or the file of its page fault. The scheduler's probes cannot capture that, so
 * a sleep stays pending until its call returns or an interrupt comes.
 */
#include <linux/sched/task_stack.h>

#include "decode/poll/poll.h"
#include "recorder.h"
#include "reports/reports.h"
#include "syscalls/gather.h"

#define CGROUP_PATH_MAX		1024

/* Fills in the thread, and the call that it is in. Outside calls, the id is SB_ID_PAUSED. */
void sb_begin_watch_record(struct sb_call *call, const struct sb_watch *watch,
			   struct task_struct *task, struct pt_regs *regs, enum sb_state state)
{
	int nr = watch->is_in_call ? syscall_get_nr(task, regs) : -1;
	unsigned int id = sb_syscall_id(nr, sb_in_32bit_call(task));

	if (unlikely(sb_syscalls[id].flags & SB_RESUMES) && watch->resumed)
		id = watch->resumed;
	if (likely(nr >= 0)) {
		sb_read_call(call, task, regs, id, nr);
	} else {
		*call = (struct sb_call){ .nr = -1, .is_32bit = sb_is_32bit_code(regs) };
		sb_identify_caller(call, task, SB_ID_PAUSED);
	}
	call->state = state;
	call->start = watch->left_at;
	call->shown = 0;
}

/*
 * Notes the path of @cgroup, or of its ancestor at @level. The root has no limits, and no note. Nor
 * has a cgroup of version 1, whose name a rename can free at once.
 */
static void capture_cgroup(struct sb_capture *cap, enum sb_controller controller,
			   struct cgroup *cgroup, int level)
{
	struct sb_fact *fact;
	char *end, *path;

	cap->view.slot = SB_NOTES;
	level = cgroup && sb_is_cgroup2(cgroup) ? min(level, sb_cgroup_level(cgroup)) : 0;
	fact = level ? sb_fact_begin(cap, SB_FACT_CGROUP, controller, CGROUP_PATH_MAX) : NULL;
	if (!fact)
		return;
	end = fact->data + CGROUP_PATH_MAX;
	for (path = end; level; level--) {
		const char *name;
		size_t len;

		cgroup = sb_cgroup_at(cgroup, level);
		name = sb_cgroup_name(cgroup);
		len = strlen(name);
		if (len >= path - (char *)fact->data)
			return;
		path -= len + 1;
		*path = '/';
		memcpy(path + 1, name, len);
	}
	fact->len = end - path;
	memmove(fact->data, path, fact->len);
	sb_fact_commit(cap, fact);
}

/* Adds what the scheduler's probes know. The SB_FACT_OFF_CPU has to be a record's first fact. */
void sb_capture_off_cpu(struct sb_capture *cap, const struct sb_watch *watch,
			struct task_struct *task)
{
	sb_capture_note(cap, SB_FACT_OFF_CPU, 0, &watch->off_cpu, sizeof(watch->off_cpu));
	if (!sb_has_more_than_times(watch))
		return;
	if (watch->stack.count)
		sb_capture_note(cap, SB_FACT_SLEPT_IN, 0, &watch->stack, sizeof(watch->stack));
	if (watch->stack.count && watch->holder.kernel_lock && sb_may_note_holder(cap->view.call))
		sb_capture_note(cap, SB_FACT_OWNER, 0, &watch->holder, sizeof(watch->holder));
	rcu_read_lock();
	if (watch->off_cpu.throttled)
		capture_cgroup(cap, SB_CPU_CGROUP, sb_cpu_cgroup_of(task),
			       READ_ONCE(watch->queueing.level));
	if (watch->off_cpu.flags & SB_MAY_BE_FOR_MEMORY)
		capture_cgroup(cap, SB_MEMORY_CGROUP, sb_memory_cgroup_of(task), INT_MAX);
	rcu_read_unlock();
}

static void add_flag(struct sb_capture *cap, enum sysbeauty_sleep_flag flag)
{
	((struct sb_off_cpu *)((struct sb_fact *)cap->buffer)->data)->flags |= flag;
}

static long is_named_pipe(struct sb_capture *cap, struct file *file, void *unused)
{
	return S_ISFIFO(file_inode(file)->i_mode) && !IS_ROOT(file->f_path.dentry);
}

static void capture_mapped_file(struct sb_capture *cap, unsigned long address)
{
	struct mm_struct *mm = cap->remote_mm ?: current->mm;
	const struct vm_area_struct *vma;

	if (!mm || !(cap->remote ? sb_remote_lock(mm) : sb_try_own_mmap_lock(mm)))
		return;
	vma = vma_lookup(mm, untagged_addr(address));
	cap->view.slot = SB_NOTES;
	if (vma && vma->vm_file)
		sb_capture_file_at(cap, SB_FACT_MAPPED, 0, sb_file_path(vma->vm_file));
	else if (vma)
		add_flag(cap, SYSBEAUTY_SLEEP_ANONYMOUS);
	mmap_read_unlock(mm);
}

/* Returns the slots of the arguments that name what @call waits on. */
static __always_inline u8 slots_waited_on(const struct sb_call *call)
{
	const struct sb_syscall *syscall = &sb_syscalls[call->id];

	if (syscall->row->args[0].type == &sb_pollfds)
		return (u32)call->args[1] == 1 ? BIT(0) : 0;
	return syscall->waited_on;
}

/* Adds the files of the sleep that sb_capture_off_cpu() has added. */
void sb_capture_context(struct sb_capture *cap, const struct sb_watch *watch)
{
	struct sb_call *call = (struct sb_call *)cap->view.call;

	if (call->id != SB_ID_PAUSED) {
		call->shown = slots_waited_on(call);
		sb_gather_input(cap, sb_syscalls[call->id].row, call->shown);
		if (sb_syscalls[call->id].row->args[0].type == &sb_fd &&
		    sb_look_at_file(cap, call->args[0], is_named_pipe, NULL) > 0)
			add_flag(cap, SYSBEAUTY_SLEEP_FIFO);
	} else if (watch->off_cpu.flags & SYSBEAUTY_SLEEP_FAULT) {
		capture_mapped_file(cap, watch->fault.address);
	}
}

/* Adds up to @frames callers and the names of futexes. Returns flags for the record. */
u16 sb_capture_callers(const struct sb_instance *instance, struct sb_capture *cap,
		       struct pt_regs *regs, unsigned int frames)
{
	const struct sb_call *call = cap->view.call;
	const struct sb_wish wish = {
		.interpreters = sb_interpreters_of(&instance->filter),
		.frames = frames,
		.name_futexes = call->state == SB_SLEEP,
		/* A slice of the stack would take the room of thousands of calls. */
		.never_defers = instance->is_recorder && !cap->remote,
	};

	/*
	 * These calls replace the registers and the stack. On PREEMPT_RT, an interrupt may not
	 * release the mmap lock.
	 */
	if (!frames || sb_syscalls[call->id].flags & SB_ADDRS_AT_ENTRY || (SB_RT && !in_task()))
		return 0;
	return sb_capture_user_addrs(cap, regs, &wish).deferred ? SB_CALL_UNFINISHED : 0;
}

/* @facts begins with the SB_FACT_OFF_CPU. */
static __always_inline void write_to(struct sb_instance *instance, const struct sb_watch *watch,
				     const struct sb_call *call, void *facts, u32 size)
{
	struct sb_fact *off_cpu = facts;

	off_cpu->key = watch->since[instance->number];
	if (likely(!instance->is_recorder))
		sb_write_in_order(instance, NULL, call, facts, size, watch->off_cpu.back_at);
	else if (sb_history_of(watch))
		sb_history_add_record(rcu_dereference_sched(watch->history), call, facts, size,
				      watch->off_cpu.back_at);
}

static __always_inline bool is_long_in_history(const struct sb_watch *watch, u32 instances)
{
	return instances & READ_ONCE(sb_needs.history) &&
	       watch->off_cpu.back_at - watch->left_at >= SB_SLEEP_WITH_CALLERS_NS;
}

static unsigned int frames_for(const struct sb_instance *instance, const struct sb_watch *watch)
{
	return is_long_in_history(watch, sb_bit_of(instance)) ?
	       SB_HISTORY_FRAMES : READ_ONCE(instance->filter.sleep_frames);
}

static noinline void write_in_full(const struct sb_watch *watch, struct task_struct *task,
				   struct sb_call *call, u32 instances, bool has_context)
{
	struct sb_capture cap = SB_BEGIN_CAPTURE(call, 0, SB_FACTS_MAX);
	struct sb_instance *instance;
	u32 size;

	sb_capture_off_cpu(&cap, watch, task);
	if (has_context && call->state == SB_SLEEP)
		sb_capture_context(&cap, watch);
	has_context &= !(watch->off_cpu.flags &
			 (SYSBEAUTY_SLEEP_AFTER_POLL | SYSBEAUTY_SLEEP_LAST));
	size = cap.view.size;
	sb_for_each_instance(instance, instances) {
		unsigned int frames = has_context ? frames_for(instance, watch) : 0;

		sb_capture_rewind(&cap, size);
		call->flags = sb_capture_callers(instance, &cap, task_pt_regs(task), frames) |
			      (cap.call_flags & SB_CALL_FEW_FILES);
		write_to(instance, watch, call, cap.buffer, cap.view.size);
	}
}

static __always_inline void write_record(struct sb_watch *watch, struct task_struct *task,
					 enum sb_state state, u32 instances, bool has_context)
{
	struct sb_instance *instance;
	struct sb_call call;

	sb_begin_watch_record(&call, watch, task, task_pt_regs(task), state);
	if (sb_has_more_than_times(watch) ||
	    (has_context &&
	     (sb_needs_context(instances, call.id) || is_long_in_history(watch, instances)))) {
		write_in_full(watch, task, &call, instances, has_context);
		return;
	}
	sb_for_each_instance(instance, instances)
		write_to(instance, watch, &call, watch->fact, sb_fact_size(sizeof(watch->off_cpu)));
}

/* Records the pending time off the CPU. With @has_context, @task has to be current. */
void sb_record_sleep(struct sb_watch *watch, struct task_struct *task, bool has_context)
{
	struct sb_off_cpu *off_cpu = &watch->off_cpu;
	u32 instances = sb_wanting_sleeps(watch);

	if (!has_context && watch->is_in_call && off_cpu->waker.kind != SYSBEAUTY_BY_NOBODY) {
		off_cpu->flags |= SYSBEAUTY_SLEEP_GOES_ON;
		watch->owes_context = true;
	}
	if (likely(instances))
		write_record(watch, task, SB_SLEEP, instances, has_context);
	WRITE_ONCE(off_cpu->ran_since, off_cpu->back_at);
	WRITE_ONCE(watch->is_pending, false);
}

/* Records where current is now, as a sample or as a sleep that takes no time. */
void sb_record_moment(struct sb_watch *watch, enum sb_state state, u32 flags, u32 instances)
{
	u64 ran_since = watch->off_cpu.ran_since, now;

	if (!instances)
		return;
	now = max(sb_cheap_time(), ran_since);
	watch->left_at = now;
	watch->stack.count = 0;
	watch->off_cpu = (struct sb_off_cpu){
		.ran_since = ran_since, .woken_at = now, .back_at = now, .flags = flags,
	};
	write_record(watch, current, state, instances, true);
	/* The instances that have not got this record still lack the time before it. */
	if (instances == sb_wanting_sleeps(watch))
		WRITE_ONCE(watch->off_cpu.ran_since, now);
}
