// SPDX-License-Identifier: GPL-2.0
/* Runs the recorder for as long as any instance needs the history. */
#include "probe.h"
#include "recorder.h"

u32 sb_treatments[SB_NR_IDS] __read_mostly;
struct sb_instance *sb_recorder __read_mostly;
DEFINE_STATIC_KEY_FALSE(sb_keeps_history);
DEFINE_PER_CPU(struct sb_steady, sb_steady);

/* What the enabled instances ask for together. */
struct demand {
	u64 keep;
	size_t bytes;
	bool times_requests;
	bool needs_recorder;
};

static struct demand find_demand(void)
{
	const struct sb_instance *instance;
	struct demand demand = {};

	sb_for_each_instance(instance, sb_needs.enabled) {
		const struct sb_history_wishes *wishes = &instance->wishes;

		demand.keep = max(demand.keep, wishes->keep);
		if (wishes->keep)
			demand.bytes = max(demand.bytes, wishes->bytes);
		demand.times_requests |= wishes->overdue_request;
		demand.needs_recorder |= wishes->keep || wishes->overdue || wishes->overdue_request;
	}
	return demand;
}

static bool is_among(const struct sb_syscall *syscall, const char *const *names)
{
	return syscall->name.len && match_string(names, -1, syscall->name.chars) >= 0;
}

#define NAMED(syscall, ...)	is_among(syscall, (const char *const []){ __VA_ARGS__, NULL })

/* These make or end a process, give a socket its address, or move data between two files. */
static bool needs_opening(unsigned int id)
{
	const struct sb_syscall *syscall = &sb_syscalls[id];

	return syscall->flags & (SB_FORKS | SB_EXECS | SB_NEVER_RETURNS | SB_EVENT) ||
	       NAMED(syscall, "connect", "bind", "listen", "accept", "accept4", "splice");
}

static u32 direction_of(const struct sb_syscall *syscall)
{
	if (NAMED(syscall, "read", "readv", "recvfrom", "recvmsg", "recvmmsg"))
		return SB_READS;
	if (NAMED(syscall, "write", "writev", "sendto", "sendmsg", "sendmmsg", "sendfile",
		  "sendfile64"))
		return SB_WRITES;
	return NAMED(syscall, "close") ? SB_CLOSES : 0;
}

static u32 treatment_of(unsigned int id, bool times_requests)
{
	const struct sb_syscall *syscall = &sb_syscalls[id];
	u32 treatment = id | (times_requests ? direction_of(syscall) : 0);

	if (needs_opening(id))
		treatment |= SB_IS_SELECTED;
	/* prctl can rename its thread, and calls that are out of range all share one id. */
	if (treatment != id || NAMED(syscall, "prctl") || id % SB_IDS_PER_ABI == SB_OUT_OF_RANGE)
		treatment |= SB_CALL_TAKES_DETOUR;
	if (syscall->row->args[0].type == &sb_fd && !(syscall->flags & SB_EPOLL))
		treatment |= SB_USES_FD;
	return treatment | (syscall->flags & SB_FILE ? SB_TAKES_PATH : 0);
}

static int start(void)
{
	struct sb_instance *recorder = sb_instance_create();
	unsigned int id;
	int cpu;

	if (IS_ERR(recorder))
		return PTR_ERR(recorder);
	recorder->is_recorder = true;
	recorder->filter.lines = true;
	recorder->filter.sleeps = true;
	for (id = 0; id < SB_ID_PAUSED; id++)
		assign_bit(id, recorder->filter.selected, !sb_is_uring(id) && needs_opening(id));
	for_each_possible_cpu(cpu)
		per_cpu(sb_steady.tallies, cpu) = *per_cpu_ptr(recorder->summary.tallies, cpu);
	sb_recorder = recorder;
	static_branch_enable(&sb_keeps_history);
	return sb_probes_enable(recorder, true);
}

static void stop(void)
{
	if (sb_recorder) {
		sb_probes_enable(sb_recorder, false);
		static_branch_disable(&sb_keeps_history);
		/* An exiting thread may still be on its way out of the store. */
		synchronize_rcu_expedited();
		sb_instance_end(sb_recorder);
		sb_recorder = NULL;
	}
	sb_store_destroy();
}

/**
 * sb_recorder_update() - start, adapt or stop the recorder, as the enabled instances wish
 *
 * Return: 0 or an error. After an error, withdraw the new wish and call this again.
 */
int sb_recorder_update(void)
{
	const struct demand demand = find_demand();
	unsigned int id;
	int err;

	sb_assert_settings_locked();
	if (!demand.needs_recorder) {
		sb_overdue_update();
		stop();
		return 0;
	}
	for (id = 0; id < SB_ID_URING; id++)
		WRITE_ONCE(sb_treatments[id], treatment_of(id, demand.times_requests));
	err = sb_store_configure(demand.bytes, demand.keep) ?: sb_recorder ? 0 : start();
	if (!err)
		sb_overdue_update();
	return err;
}

/* Returns a reference to the recorder for sb_instance_put(), or NULL if it is not running. */
struct sb_instance *sb_get_recorder(void)
{
	struct sb_instance *recorder;

	sb_lock_settings();
	recorder = sb_recorder ? sb_instance_get(sb_recorder) : NULL;
	sb_unlock_settings();
	return recorder;
}

static void unsettle_here(void *unused)
{
	sb_unsettle();
}

/* When this returns, no probe is using a steady watch that goes by earlier settings. */
void sb_unsettle_watches(void)
{
	sb_assert_settings_locked();
	if (!static_key_enabled(&sb_keeps_history))
		return;
	on_each_cpu(unsettle_here, NULL, true);
	synchronize_rcu_expedited();
}

/* Adds a record to the history of the thread that has @task, which may be NULL. */
void sb_recorder_write(const struct sb_task *task, const struct sb_call *call, const void *facts,
		       u32 size, u64 end)
{
	struct sb_history *history = sb_history_of_task(task);

	if (history)
		sb_history_add_record(history, call, facts, size, end);
}
