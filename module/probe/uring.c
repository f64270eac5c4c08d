// SPDX-License-Identifier: GPL-2.0
/*
 * Takes an io_uring operation through the stages of a call:
 *
 *   submission   filter by caller, capture input, filter by input, add callers, store
 *   each result  find the operation, capture output, filter by outcome, deliver
 */
#include <linux/ktime.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>

#include "call.h"
#include "syscalls/gather.h"
#include "uring.h"

#define POLLER_NAME	"iou-sqp-"

/*
 * Returns the thread that set up the ring which @poller polls. Only the poller's name records
 * that, so this falls back on the leader of its process.
 */
static struct task_struct *owner_of_ring(struct task_struct *poller)
{
	struct task_struct *owner = NULL;
	char comm[TASK_COMM_LEN];
	int tid;

	sb_assert_rcu_read_locked();
	strscpy(comm, poller->comm, sizeof(comm));
	if (str_has_prefix(comm, POLLER_NAME) && !kstrtoint(comm + strlen(POLLER_NAME), 10, &tid))
		owner = sb_find_task(tid);
	if (owner && same_thread_group(owner, poller))
		return owner;
	return pid_alive(poller) ? READ_ONCE(poller->group_leader) : poller;
}

static u32 filter_owner(u32 instances, struct task_struct *owner, unsigned int id)
{
	const struct sb_instance *instance;

	if (owner == current)
		return sb_filter_caller(instances, id);
	sb_for_each_instance(instance, instances)
		if (!sb_filter_lists(&instance->filter, owner))
			instances &= ~sb_bit_of(instance);
	return sb_test_thread(instances, owner, id);
}

static struct sb_uring_entry *entry_in(struct sb_capture *cap)
{
	return (struct sb_uring_entry *)((struct sb_fact *)cap->buffer)->data;
}

static void name_registered_file(struct sb_capture *cap, struct sb_inflight_op *op,
				 struct file *file)
{
	cap->view.slot = __ffs(op->unnamed);
	sb_capture_file(cap, op->call.args[cap->view.slot], file);
	op->unnamed = 0;
}

static void capture_input(struct sb_capture *cap, struct sb_inflight_op *op,
			  const struct sb_submission *submission)
{
	const struct sb_syscall *syscall = &sb_syscalls[op->call.id];
	bool sends = sb_uring_traits(op->call.id) & SB_URING_SENDS;
	u8 flags = submission->sqe.flags;
	unsigned int slot;

	for (slot = 0; slot < SB_NR_ARGS && flags & IOSQE_FIXED_FILE; slot++)
		if (syscall->row->args[slot].type == &sb_uring_file)
			op->unnamed = BIT(slot);
	if (op->unnamed && submission->file)
		name_registered_file(cap, op, submission->file);

	/*
	 * Data that is to be sent is read at completion, since the program has to leave it alone
	 * until then. It may not be there any earlier, because a linked read can fill the buffer
	 * that a write sends.
	 */
	if (!sends || (submission->is_skipped && !submission->is_queued &&
		       !(flags & IOSQE_BUFFER_SELECT)))
		cap->data_size = sb_data_size_for(op->masks.wanting);
	cap->is_before_data = sends && submission->is_queued;
	op->returning = sb_gather_input(cap, syscall->row, syscall->capturing);
	/* Only data is read later. The program may reuse all else once it has been submitted. */
	if (sends && !cap->missed && !(cap->call_flags & SB_CALL_CUT))
		op->late = BIT(SB_URING_DATA_SLOT);
	cap->missed = 0;

	/* The kernel chooses the buffer, so the address in the entry means nothing. */
	if (flags & IOSQE_BUFFER_SELECT) {
		op->returning &= BIT(SB_RESULT);
		op->late = 0;
	}
}

/*
 * Removes the instances that have a symbols filter. A polling thread runs none of the program's
 * code, so its operations have no callers to judge.
 */
static void reject_by_symbols(struct sb_instance_masks *masks)
{
	struct sb_instance *instance;

	sb_for_each_instance(instance, masks->wanting) {
		if (rcu_access_pointer(instance->filter.symbols)) {
			sb_count_unresolved(&instance->losses, false, true);
			masks->wanting &= ~sb_bit_of(instance);
		}
	}
}

/*
 * Stores @op in the table, with fewer facts if they do not all fit. Returns false if there is no
 * room even then.
 */
static bool begin_op(struct sb_call_ctx *ctx, struct sb_inflight_op *op,
		     const struct sb_submission *submission)
{
	/* The entry must survive, as must each instance's verdict of the paths filter. */
	size_t least = sb_fact_size(sizeof(struct sb_uring_entry)) +
		       sb_fact_size(sizeof(struct sb_verdict)) * hweight32(ctx->masks->wanting);
	struct sb_capture *cap = ctx->cap;

	op->call.flags |= cap->call_flags;
	op->facts_size = cap->view.size;
	if (sb_inflight_begin(submission, op, cap->buffer))
		return true;
	if (cap->view.size <= SB_INFLIGHT_FACTS)
		return false;
	sb_shrink_facts(ctx, max_t(size_t, least, SB_INFLIGHT_FACTS));
	op->call.flags |= cap->call_flags;
	op->facts_size = cap->view.size;
	return sb_inflight_begin(submission, op, cap->buffer);
}

static void record(struct sb_call_ctx *ctx, const struct sb_inflight_op *op)
{
	if (op->unnamed)
		sb_leave_out(ctx->cap, SB_FACT_FILE);
	ctx->call->flags |= ctx->cap->call_flags;
	sb_filter_by_outcome(ctx);
	sb_deliver(ctx);
}

static noinline void submit(const struct sb_submission *submission, struct task_struct *owner,
			    u32 instances, unsigned int id)
{
	struct sb_inflight_op op = {
		.call = { .state = SB_RUNNING, .is_32bit = submission->is_32bit },
		.mm = current->mm, .files = current->files,
	};
	struct sb_call *call = &op.call;
	struct sb_capture cap = SB_BEGIN_CAPTURE(call, 0, SB_ENTRY_FACTS_MAX);
	struct sb_call_ctx ctx = { &cap, call, &op.masks, NULL, task_pt_regs(current) };
	u32 by_arguments = instances & READ_ONCE(sb_needs.by_arguments);
	struct sb_uring_entry entry = {};
	unsigned int slot;

	sb_identify_caller(call, owner, id);
	for (slot = 0; slot < SB_NR_ARGS; slot++)
		call->args[slot] = sb_sqe_value(&submission->sqe,
						sb_uring_ops[id - SB_ID_URING].from[slot]);
	sb_init_masks(&op.masks, instances);
	entry.sqe = submission->sqe;
	sb_capture_note(&cap, SB_FACT_URING, 0, &entry, sizeof(entry));

	if (submission->is_rewritten)
		call->flags = SB_CALL_NO_ARGS;
	else if (instances & ~op.masks.lineless || by_arguments)
		capture_input(&cap, &op, submission);
	else
		op.masks.lacks_facts = true;
	if (by_arguments)
		sb_filter_by_input(&ctx);
	if (submission->is_polled)
		reject_by_symbols(&op.masks);
	else
		sb_add_user_addrs(&ctx);
	if (!op.masks.wanting)
		return;

	call->start = ktime_get_ns();
	/* Store it even if its success is skipped, because a failure would still be posted. */
	if (!begin_op(&ctx, &op, submission)) {
		/* The result will still get a line, as one whose submission was not seen. */
		sb_count_untracked(op.masks.wanting);
		WRITE_ONCE(sb_last_lost_op, call->start);
	}
	if (!submission->is_skipped)
		return;
	entry_in(&cap)->marks = SB_URING_SKIPPED;
	call->state = SB_NORETURN;
	ctx.end = call->start;
	cap.capacity = SB_FACTS_MAX;
	record(&ctx, &op);
}

void sb_uring_submitted(const struct sb_submission *submission)
{
	unsigned int id = sb_uring_id(submission->sqe.opcode);
	u32 instances = READ_ONCE(sb_gates[id].selected);
	struct task_struct *owner;

	lockdep_assert_preemption_disabled();
	if (!instances)
		return;
	rcu_read_lock();
	owner = submission->is_polled ? owner_of_ring(current) : current;
	instances = filter_owner(instances, owner, id);
	if (instances)
		submit(submission, owner, instances, id);
	rcu_read_unlock();
}

/*
 * Returns true if current has the submitter's memory and fd table. A ring's own workers do, but a
 * kworker or another process does not.
 */
static bool shares_submitter_state(const struct sb_inflight_op *op)
{
	return current->tgid == op->call.pid && !(current->flags & PF_EXITING) &&
	       current->mm == op->mm && current->files == op->files;
}

static void capture_output(struct sb_capture *cap, struct sb_inflight_op *op,
			   const struct sb_completion *completion)
{
	/* The operation never ran, or no file was registered at its index. */
	if (completion->request && !completion->file)
		op->unnamed = 0;
	if (completion->flags & IORING_CQE_F_NOTIF)
		return;
	if (!shares_submitter_state(op) ||
	    completion->marks & (SB_URING_GUESSED | SB_URING_SKIPPED)) {
		if (op->returning & BIT(SB_RESULT) && sb_succeeded(&op->call))
			sb_leave_out(cap, SB_FACT_FILE);
		return;
	}
	if (op->unnamed && completion->file)
		name_registered_file(cap, op, completion->file);
	if (op->masks.wanting & READ_ONCE(sb_needs.data)) {
		cap->data_size = sb_data_size_for(op->masks.wanting);
		cap->missed = op->late;
	}
	sb_gather_output(cap, sb_syscalls[op->call.id].row, op->returning);
}

static void note_completion(struct sb_capture *cap, const struct sb_completion *completion)
{
	struct sb_uring_entry *entry = entry_in(cap);

	entry->sqe.user_data = completion->user_data;
	entry->cqe_flags = completion->flags;
	entry->marks = completion->marks;
}

static noinline void complete_op(struct sb_inflight_op *op,
				 const struct sb_completion *completion)
{
	struct sb_capture cap = SB_BEGIN_CAPTURE(&op->call, op->facts_size, SB_FACTS_MAX);
	struct sb_call_ctx ctx = { &cap, &op->call, &op->masks, .end = ktime_get_ns() };

	op->call.ret = completion->res;
	op->call.state = SB_DONE;
	note_completion(&cap, completion);
	cap.view.work = SB_INFLIGHT_SEARCH_COST;
	capture_output(&cap, op, completion);
	record(&ctx, op);
}

static noinline void record_unseen(const struct sb_completion *completion,
				   const struct task_struct *owner, u32 instances, unsigned int id)
{
	struct sb_call call = {
		.start = ktime_get_ns(), .ret = completion->res, .state = SB_DONE,
		.is_32bit = completion->is_32bit,
	};
	struct sb_capture cap = SB_BEGIN_CAPTURE(&call, 0, SB_FACTS_MAX);
	struct sb_instance_masks masks;
	struct sb_call_ctx ctx = { &cap, &call, &masks, .end = call.start };
	struct sb_uring_entry entry = {};

	sb_identify_caller(&call, owner, id);
	call.flags = SB_CALL_UNSEEN | SB_CALL_NO_ARGS;
	sb_init_masks(&masks, instances);
	sb_capture_note(&cap, SB_FACT_URING, 0, &entry, sizeof(entry));
	note_completion(&cap, completion);
	/* The operation's files are not known, so the paths filter must not reject it. */
	sb_leave_out(&cap, SB_FACT_FILE);
	sb_filter_by_outcome(&ctx);
	sb_deliver(&ctx);
}

/*
 * Records a result for the instances that select the operation but did not see its submission.
 * @seen has those that did.
 */
static void complete_unseen(const struct sb_completion *completion, u32 seen)
{
	unsigned int id = sb_uring_id(completion->opcode);
	u32 instances = READ_ONCE(sb_gates[id].selected) & ~seen;
	struct task_struct *owner = completion->submitter;
	const struct sb_instance *instance;

	/* The kernel reports an opcode that it does not know as a NOP that failed with EINVAL. */
	if (!instances || (completion->opcode == IORING_OP_NOP && completion->res == -EINVAL))
		return;
	rcu_read_lock();
	if (completion->is_polled)
		owner = owner_of_ring(owner);
	instances = filter_owner(instances, owner, id);
	/* These two filters may have rejected the submission, and cannot judge a bare result. */
	sb_for_each_instance(instance, instances)
		if (rcu_access_pointer(instance->filter.symbols) ||
		    rcu_access_pointer(instance->filter.target))
			instances &= ~sb_bit_of(instance);
	if (instances)
		record_unseen(completion, owner, instances, id);
	rcu_read_unlock();
}

void sb_uring_completed(struct sb_completion *completion)
{
	struct sb_inflight_op op;
	u32 seen = 0;

	lockdep_assert_preemption_disabled();
	if (sb_inflight_find(completion, &op, this_cpu_ptr(sb_scratch))) {
		seen = op.masks.seen;
		complete_op(&op, completion);
	}
	if (completion->request)
		complete_unseen(completion, seen);
}

/* Returns true if @record is the last result of an operation that was in the table. */
bool sb_is_last_result(const struct sb_record *record)
{
	struct sb_view view = sb_view_of_record(record);
	const struct sb_uring_entry *entry = sb_uring_entry_of(&view);

	return record->call.nr && entry && !(entry->cqe_flags & IORING_CQE_F_MORE);
}
