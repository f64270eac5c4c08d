// SPDX-License-Identifier: GPL-2.0
/* Follows a watched thread in and out of calls, and records the sleeps in them. */
#include "base/arch.h"
#include "decode/common/common.h"
#include "recorder.h"
#include "syscalls/gather.h"

/* Returns 1 if data comes from @file because the thread has asked someone for it. */
static long may_bring_reply(struct sb_capture *cap, struct file *file, void *unused)
{
	const struct socket *socket = sb_socket_of(file);

	if (socket)
		return socket->sk && !sb_socket_serves(socket->sk);
	return S_ISFIFO(file_inode(file)->i_mode);
}

/*
 * Only the program knows which fd an epoll has found ready, but it mostly uses that fd next. If
 * that may have brought a reply, the wait was not idle, and this records the fd.
 */
static noinline void note_use_after_poll(struct sb_watch *watch, struct pt_regs *regs,
					 unsigned int id)
{
	struct sb_capture cap = {};
	unsigned long args[SB_NR_ARGS];

	if (sb_syscalls[id].row->args[0].type != &sb_fd)
		return;
	watch->has_polled = false;
	syscall_get_arguments(current, regs, args);
	if (sb_look_at_file(&cap, args[0], may_bring_reply, NULL) > 0)
		sb_record_moment(watch, SB_SLEEP, SYSBEAUTY_SLEEP_AFTER_POLL,
				 sb_wanting_sleeps(watch));
}

static noinline void end_time_outside_calls(struct sb_watch *watch, struct pt_regs *regs,
					    unsigned int id)
{
	/* The watch can have begun between a call's exit and the return to user space. */
	watch->is_in_call = false;
	sb_flush_pending(watch, current);
	if (watch->gap.start)
		sb_gap_ends(watch, sb_wanting_gaps(watch));
	watch->is_in_call = true;
	/* The history has a cheaper way of its own. */
	if (watch->has_polled && sb_wanting_sleeps(watch) != READ_ONCE(sb_needs.history))
		note_use_after_poll(watch, regs, id);
}

/* Returns false for a thread that the pids and tids of every watching instance leave out. */
static __always_inline bool may_be_watched(void)
{
	u32 listing = sb_cached_listing();

	return listing & READ_ONCE(sb_needs.watching) || !sb_listing_is_known(listing);
}

static __always_inline struct sb_history *history_if_kept(const struct sb_watch *watch)
{
	return static_branch_unlikely(&sb_keeps_history) ? sb_history_of(watch) : NULL;
}

static __always_inline void enter(struct pt_regs *regs, int nr)
{
	struct sb_history *history;
	struct sb_watch *watch = sb_review_watch();
	unsigned int id = sb_syscall_id(nr, sb_in_32bit_call(current));

	if (!watch)
		return;
	if (unlikely(watch->is_pending || watch->gap.start || watch->has_polled))
		end_time_outside_calls(watch, regs, id);
	watch->phase = SB_PHASE_RUNNING;
	watch->is_in_call = true;
	watch->is_on_path = sb_syscalls[id].flags & SB_FILE;
	history = history_if_kept(watch);
	if (history)
		sb_history_enter(watch, history, regs, id);
}

void sb_watch_call_enters(struct pt_regs *regs, long nr)
{
	if (may_be_watched()) {
		sb_begin_probe();
		enter(regs, nr);
		sb_end_probe();
	}
	sb_probe_entry(regs, nr);
}

/* The commonest record has only its times, and is made in the ring to spare a copy. */
static __always_inline void write_plain_sleep(struct sb_watch *watch, unsigned int number,
					      struct pt_regs *regs, unsigned int id, int nr)
{
	const u32 size = sizeof(struct sb_record) + sb_fact_size(sizeof(watch->off_cpu));
	struct sb_ring *ring = this_cpu_ptr(sb_instances[number]->buffer.rings);
	u64 end = max(watch->off_cpu.back_at, ring->latest);
	struct sb_record *record;
	struct sb_fact *fact;

	if (unlikely(!sb_ring_claim(ring, size, end, &record)))
		return;
	sb_read_call_as(&record->call, SB_SLEEP, current, regs, id, nr);
	record->call.start = watch->left_at;
	record->call.shown = 0;
	fact = (struct sb_fact *)record->facts;
	*fact = (struct sb_fact){
		.key = watch->since[number], .len = sizeof(watch->off_cpu),
		.kind = SB_FACT_OFF_CPU, .slot = SB_NOTES,
	};
	*(struct sb_off_cpu *)fact->data = watch->off_cpu;
	sb_ring_publish(ring, size, end);
}

/* Returns false if the pending sleep needs more than the shortest form. */
static __always_inline bool write_briefly(struct sb_watch *watch, u32 instances,
					  struct pt_regs *regs, unsigned int id, int nr)
{
	if (!is_power_of_2(instances))
		return false;
	if (static_branch_unlikely(&sb_keeps_history) &&
	    sb_instances[__ffs(instances)]->is_recorder)
		return sb_history_takes_sleep(watch);
	if (nr < 0 || sb_syscalls[id].flags & (SB_RESUMES | SB_HAS_CONTEXT) ||
	    sb_has_more_than_times(watch) || instances & READ_ONCE(sb_needs.sleep_frames))
		return false;
	write_plain_sleep(watch, __ffs(instances), regs, id, nr);
	return true;
}

static __always_inline void record_last_sleep(struct sb_watch *watch, struct pt_regs *regs,
					      long ret)
{
	int nr = syscall_get_nr(current, regs);
	unsigned int id = sb_syscall_id(nr, sb_in_32bit_call(current));
	u32 flags = sb_syscalls[id].flags, instances = sb_wanting_sleeps(watch);

	watch->owes_context = false;
	watch->has_polled = flags & SB_ZERO_IS_TIMEOUT && ret > 0;
	if (unlikely(ret == -ERESTART_RESTARTBLOCK) && !(flags & SB_RESUMES))
		watch->resumed = id;
	if (unlikely(!watch->is_pending)) {
		sb_record_moment(watch, SB_SLEEP, 0, instances);
	} else if (write_briefly(watch, instances, regs, id, nr)) {
		WRITE_ONCE(watch->off_cpu.ran_since, watch->off_cpu.back_at);
		WRITE_ONCE(watch->is_pending, false);
	} else {
		sb_record_sleep(watch, current, true);
	}
}

/* A call that seccomp refuses has no entry, so its exit ends the gap before it. */
static noinline void end_gap_at_exit(struct sb_watch *watch)
{
	/* This watch has begun during the call, which is then no gap. */
	if (watch->phase == SB_PHASE_UNSEEN)
		return;
	sb_flush_pending(watch, current);
	sb_gap_ends(watch, sb_wanting_gaps(watch));
}

static __always_inline void leave(struct pt_regs *regs, long ret)
{
	struct sb_watch *watch = sb_watch_of(sb_task_find(current));
	struct sb_history *history;
	bool has_slept;

	if (!watch)
		return;
	has_slept = (watch->is_pending || watch->owes_context) && watch->is_in_call;
	if (has_slept)
		record_last_sleep(watch, regs, ret);
	else if (unlikely(!watch->is_in_call) && watch->gap.start)
		end_gap_at_exit(watch);
	watch->phase = SB_PHASE_RUNNING;
	history = history_if_kept(watch);
	if (history)
		sb_history_leave(watch, history, regs, ret, has_slept);
	watch->is_in_call = false;
	if (unlikely(sb_wanting_gaps(watch)))
		sb_time_gap_from(&watch->gap, sb_cheap_time());
}

void sb_watch_call_exits(struct pt_regs *regs, long ret)
{
	sb_probe_exit(regs, ret);
	if (may_be_watched()) {
		sb_begin_probe();
		leave(regs, ret);
		sb_end_probe();
	}
}
