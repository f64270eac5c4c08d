// SPDX-License-Identifier: GPL-2.0
/*
 * Puts every call into its thread's history. A call that succeeds quickly becomes one word. One
 * that turns out slow or fails gets a record, whose arguments are read at its exit.
 */
#include <linux/fdtable.h>
#include <linux/in.h>

#include "base/errors.h"
#include "decode/common/common.h"
#include "recorder.h"
#include "syscalls/gather.h"

static u8 traits_of_socket(const struct sb_socket *socket)
{
	bool is_unix = socket->family == AF_UNIX;
	bool is_tcp = !is_unix && socket->family != AF_NETLINK && socket->protocol == IPPROTO_TCP;
	bool has_server = socket->serves || socket->name_len[SB_REMOTE];

	return (socket->serves ? SB_SERVES : SB_MAY_BRING_REPLY) | (is_tcp ? SB_IS_TCP : 0) |
	       ((is_tcp || is_unix) && has_server ? SB_IS_CONNECTION : 0);
}

struct definition {
	struct sb_history *history;
	u32 fd;
};

/* Files of two file systems can share a number, and an address is reused, so the key has both. */
static __always_inline u64 key_of(const struct inode *inode, u32 fd)
{
	return ((u64)sb_peek_inode_number(inode) << 32 | fd) ^ (unsigned long)inode;
}

/* Returns 1 if it has defined @file. */
static long define(struct sb_capture *cap, struct file *file, void *arg)
{
	const struct definition *definition = arg;
	const struct sb_fact *fact = cap->buffer;
	unsigned int index = definition->fd % SB_HISTORY_FILES;
	struct sb_history *history = definition->history;
	u8 traits = 0;

	sb_capture_file(cap, definition->fd, file);
	if (!cap->view.size || fact->cut || fact->len > SB_CHUNK_BYTES / 2)
		return 0;
	if (sb_file_of(fact)->kind == SB_FILE_SOCKET)
		traits = traits_of_socket((const struct sb_socket *)sb_file_of(fact)->name);
	else if (S_ISFIFO(file_inode(file)->i_mode))
		traits = SB_MAY_BRING_REPLY | (IS_ROOT(file->f_path.dentry) ? 0 : SB_IS_NAMED_PIPE);
	sb_history_add_file(history, index, fact);
	history->files[index] = key_of(file_inode(file), definition->fd);
	history->inodes[index] = file_inode(file)->i_ino;
	history->traits[index] = traits;
	return 1;
}

static noinline bool define_file(struct sb_history *history, u32 fd)
{
	const struct sb_call call = { .args = { fd } };
	struct sb_capture cap = SB_BEGIN_CAPTURE(&call, 0, SB_FACTS_MAX);

	return sb_look_at_file(&cap, fd, define, &(struct definition){ history, fd }) > 0;
}

/*
 * Adds the file in the call's first argument to *@call, if that is a socket or a pipe. Returns
 * false if the file has yet to be defined.
 *
 * It takes no reference, which would be a write to shared memory. If another thread closes the file
 * meanwhile, RCU keeps the file readable, but a pipe's inode is freed at once.
 */
static __always_inline bool add_file(const struct sb_history *history, struct pt_regs *regs,
				     u32 *call)
{
	u32 fd = sb_first_argument(regs), index = fd % SB_HISTORY_FILES;
	const struct file *file = files_lookup_fd_raw(current->files, fd);
	const struct inode *inode = file ? READ_ONCE(file->f_inode) : NULL;
	umode_t mode;

	if (!inode)
		return true;
	if (history->files[index] == key_of(inode, fd)) {
		*call |= SB_ENTRY_HAS_FILE | FIELD_PREP(SB_ENTRY_FILE, index);
		return true;
	}
	mode = sb_peek_inode_mode(inode);
	return !S_ISSOCK(mode) && !S_ISFIFO(mode);
}

static __always_inline u8 traits_of(const struct sb_history *history, u32 call)
{
	return call & SB_ENTRY_HAS_FILE ? history->traits[FIELD_GET(SB_ENTRY_FILE, call)] : 0;
}

static __always_inline u8 traits_in_call(const struct sb_history *history)
{
	return traits_of(history, history->call);
}

static __always_inline void count_call(u32 call, u64 duration, long ret)
{
	sb_count_brief_call(__this_cpu_read(sb_steady.tallies), FIELD_GET(SB_ENTRY_ID, call),
			    duration, IS_ERR_VALUE(ret));
}

/* Does for the history alone what note_use_after_poll() does with a record. */
static void note_use_after_poll(struct sb_watch *watch, struct sb_history *history)
{
	u64 now = max(history->entered_at, watch->off_cpu.ran_since);
	const struct sb_off_cpu moment = {
		.ran_since = watch->off_cpu.ran_since, .woken_at = now, .back_at = now,
		.flags = SYSBEAUTY_SLEEP_AFTER_POLL |
			 (traits_in_call(history) & SB_IS_NAMED_PIPE ? SYSBEAUTY_SLEEP_FIFO : 0),
	};

	watch->has_polled = false;
	if (traits_in_call(history) & SB_MAY_BRING_REPLY &&
	    sb_history_add_sleep(history, &moment, now))
		WRITE_ONCE(watch->off_cpu.ran_since, now);
}

static __always_inline void tell_if_overdue(const struct sb_watch *watch,
					    enum sysbeauty_overdue_kind kind, u64 since, u64 now)
{
	if (unlikely(now >= since + SB_LONG_CALL_NS))
		sb_tell_of_end(watch, sb_finding_overdue(U32_MAX, kind, now - since), kind, since,
			       now);
}

/* The entry of a call whose thread is not steady. Nothing of @watch may be pending. */
void sb_history_enter(struct sb_watch *watch, struct sb_history *history, struct pt_regs *regs,
		      unsigned int id)
{
	u32 call = READ_ONCE(sb_treatments[id]);

	if (call & SB_USES_FD && !add_file(history, regs, &call) &&
	    define_file(history, sb_first_argument(regs)))
		add_file(history, regs, &call);
	history->call = call;
	WRITE_ONCE(history->entered_at, sb_cheap_time());
	tell_if_overdue(watch, SYSBEAUTY_OVERDUE_GAP, history->returned_at, history->entered_at);
	if (watch->has_polled && call & SB_USES_FD)
		note_use_after_poll(watch, history);
	sb_settle_watch(watch, history);
}

/* Returns false, having changed nothing, unless the entry is of the simplest kind. */
static __always_inline bool enter_steadily(struct pt_regs *regs, unsigned int id)
{
	struct sb_history *history = __this_cpu_read(sb_steady.history);
	struct sb_watch *watch = __this_cpu_read(sb_steady.watch);
	u32 call = READ_ONCE(sb_treatments[id]);
	u64 now;

	if (unlikely(!watch) || unlikely(READ_ONCE(sb_gates[id].entry)))
		return false;
	if (call & SB_USES_FD) {
		if (!add_file(history, regs, &call))
			return false;
		if (unlikely(watch->has_polled)) {
			if (traits_of(history, call) & SB_MAY_BRING_REPLY)
				return false;
			watch->has_polled = false;
		}
	}
	if (unlikely(!sb_try_cheap_time(&now)))
		return false;
	watch->is_in_call = true;
	watch->is_on_path = call & SB_TAKES_PATH;
	history->call = call;
	WRITE_ONCE(history->entered_at, now);
	return true;
}

/* This and sb_history_call_exits() run for every call on the machine, and call no function. */
void sb_history_call_enters(struct pt_regs *regs, long nr)
{
	sb_begin_probe();
	if (likely(enter_steadily(regs, sb_syscall_id(nr, sb_in_32bit_call(current))))) {
		sb_end_probe();
		return;
	}
	sb_end_probe();
	sb_watch_call_enters(regs, nr);
}

static bool is_timing_a_call(const struct sb_history *history)
{
	return history->call != SB_IN_NO_CALL;
}

/*
 * Adds the pending wait for a CPU of a thread that is getting one, if a short entry can hold all
 * that there is to say of it. Returns false if it needs a record.
 */
bool sb_history_takes_preemption(struct sb_watch *watch)
{
	struct sb_history *history = sb_history_of(watch);
	const struct sb_off_cpu *off_cpu = &watch->off_cpu;

	if (!history || sb_wanting_sleeps(watch) != READ_ONCE(sb_needs.history) ||
	    sb_has_more_than_times(watch) || watch->is_in_call != is_timing_a_call(history) ||
	    !sb_history_add_sleep(history, off_cpu, watch->left_at))
		return false;
	WRITE_ONCE(watch->off_cpu.ran_since, off_cpu->back_at);
	WRITE_ONCE(watch->is_pending, false);
	/* Only the slow path notices a long gap. */
	if (off_cpu->back_at - history->returned_at < SB_LONG_CALL_NS)
		sb_settle_watch(watch, history);
	return true;
}

/*
 * Adds the pending sleep of a call that is returning, if a short entry can hold all that there is
 * to say of it. Returns false if it needs a record.
 */
bool sb_history_takes_sleep(struct sb_watch *watch)
{
	struct sb_history *history = sb_history_of(watch);
	struct sb_off_cpu *off_cpu = &watch->off_cpu;

	if (!history || !is_timing_a_call(history) || sb_has_more_than_times(watch) ||
	    off_cpu->back_at - watch->left_at >= SB_SLEEP_WITH_CALLERS_NS ||
	    !(history->call & SB_ENTRY_HAS_FILE ||
	      sb_syscalls[FIELD_GET(SB_ENTRY_ID, history->call)].flags & SB_EPOLL))
		return false;
	if (traits_in_call(history) & SB_IS_NAMED_PIPE)
		off_cpu->flags |= SYSBEAUTY_SLEEP_FIFO;
	return sb_history_add_sleep(history, off_cpu, watch->left_at);
}

static noinline void record_call(struct sb_history *history, struct pt_regs *regs, long ret,
				 u64 now, bool has_slept)
{
	int nr = syscall_get_nr(current, regs);
	bool is_seen = is_timing_a_call(history);
	unsigned int id = is_seen ? FIELD_GET(SB_ENTRY_ID, history->call) :
				    sb_syscall_id(nr, sb_in_32bit_call(current));
	const struct sb_syscall *syscall = &sb_syscalls[id];
	struct sb_capture cap;
	struct sb_call call;

	/* Only a sigreturn loses its number, and the ordinary probes see to their own calls. */
	if ((!is_seen && nr < 0) || READ_ONCE(sb_treatments[id]) & SB_IS_SELECTED)
		return;
	sb_read_call(&call, current, regs, id, nr);
	call.state = SB_DONE;
	call.ret = ret;
	call.start = is_seen ? history->entered_at : now;
	call.flags = is_seen ? SB_CALL_READ_AT_EXIT : SB_CALL_UNSEEN;
	cap = (struct sb_capture)SB_BEGIN_CAPTURE(&call, 0, SB_FACTS_MAX);
	if (syscall->flags & SB_SIGRETURNS) {
		call.flags = SB_CALL_NO_ARGS;
	} else {
		u8 returning = sb_gather_input(&cap, syscall->row, syscall->capturing);

		cap.missed = 0;
		sb_gather_output(&cap, syscall->row, returning);
	}
	if (!is_seen && has_slept)
		sb_capture_waited(&cap, history->returned_at);
	else if (has_slept && sb_futex_role_of(&cap.view) >= SB_FUTEX_WAITS)
		sb_capture_waited(&cap, call.start);
	call.flags |= cap.call_flags;
	if (is_seen)
		count_call(id, now - call.start, ret);
	sb_history_add_record(history, &call, cap.buffer, cap.view.size, now);
}

/* "Try again" from a socket, a pipe or a futex is an everyday answer, and no failure to explain. */
static bool fits_in_word(const struct sb_history *history, long ret, u64 duration, bool has_slept)
{
	unsigned int id = FIELD_GET(SB_ENTRY_ID, history->call);
	u32 flags = sb_syscalls[id].flags;

	if (history->call & SB_IS_SELECTED || duration >= SB_LONG_CALL_NS ||
	    id % SB_IDS_PER_ABI == SB_OUT_OF_RANGE || (has_slept && flags & SB_FUTEX))
		return false;
	return !IS_ERR_VALUE(ret) || flags & SB_SIGRETURNS ||
	       (ret == -EAGAIN && (history->call & SB_ENTRY_HAS_FILE || flags & SB_FUTEX));
}

/* The exit of a call that the fast path cannot take. Its sleeps must have been recorded. */
void sb_history_leave(struct sb_watch *watch, struct sb_history *history, struct pt_regs *regs,
		      long ret, bool has_slept)
{
	u64 start = sb_stretch_start(history), now = max(sb_cheap_time(), start);
	u64 duration = now - start;
	u32 call = history->call;

	ret = sb_narrow_result(ret, sb_in_32bit_call(current));
	if (call != SB_IN_NO_CALL && fits_in_word(history, ret, duration, has_slept)) {
		history->entered_at = start;
		sb_history_add_call(history, ret, now);
		count_call(call, duration, ret);
	} else {
		record_call(history, regs, ret, now, has_slept);
		sb_history_skip_call(history, now);
		/* If the call had no entry, it is a gap that ends here. */
		tell_if_overdue(watch, watch->is_in_call ? SYSBEAUTY_OVERDUE_CALL :
							   SYSBEAUTY_OVERDUE_GAP, start, now);
	}
	if (call & SB_CALL_TAKES_DETOUR) {
		sb_history_check_name(history);
		if (call != SB_IN_NO_CALL && traits_in_call(history) & SB_IS_CONNECTION)
			sb_request_take_call(watch, history, ret, now);
		/* The socket may have got an address. */
		if (call & SB_IS_SELECTED && call & SB_ENTRY_HAS_FILE)
			history->files[FIELD_GET(SB_ENTRY_FILE, call)] = 0;
	}
	history->call = SB_IN_NO_CALL;
	sb_settle_watch(watch, history);
}

/* Returns false, having changed nothing, unless the call fits in one word. */
static __always_inline bool leave_steadily(long ret)
{
	struct sb_history *history = __this_cpu_read(sb_steady.history);
	struct sb_watch *watch = __this_cpu_read(sb_steady.watch);
	u64 now, start, duration, gap;
	u32 call;

	if (unlikely(!watch || (unsigned long)ret >= SB_RESULT_FOLLOWS) ||
	    unlikely(!sb_try_cheap_time(&now)))
		return false;
	call = history->call;
	duration = now - history->entered_at;
	start = history->entered_at >> SB_TICK_SHIFT;
	gap = start - (history->returned_at >> SB_TICK_SHIFT);
	if (unlikely(call & SB_CALL_TAKES_DETOUR))
		return false;
	if (unlikely(READ_ONCE(sb_gates[FIELD_GET(SB_ENTRY_ID, call)].exit)) ||
	    unlikely(gap > SB_GAP_MAX) ||
	    unlikely(duration >= SB_LONG_CALL_NS) ||
	    unlikely(!sb_history_has_room(history, sizeof(u64))))
		return false;
	*(u64 *)sb_history_tail(history) = sb_word_of_call(call, gap,
							   (now >> SB_TICK_SHIFT) - start, ret);
	sb_history_publish(history, sizeof(u64));
	WRITE_ONCE(history->returned_at, now);
	history->call = SB_IN_NO_CALL;
	watch->is_in_call = false;
	count_call(call, duration, ret);
	return true;
}

void sb_history_call_exits(struct pt_regs *regs, long ret)
{
	sb_begin_probe();
	if (likely(leave_steadily(ret))) {
		sb_end_probe();
		return;
	}
	sb_end_probe();
	sb_watch_call_exits(regs, ret);
}
