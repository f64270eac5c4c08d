// SPDX-License-Identifier: GPL-2.0
/* Computes the gates from the settings of all enabled instances. */
#include "watch.h"

bool sb_watched[512] __read_mostly;
struct sb_gate sb_gates[SB_NR_IDS] __read_mostly;
struct sb_needs sb_needs __read_mostly;
u32 sb_listings[1 << SB_LISTING_BITS];
DEFINE_PER_CPU(bool, sb_probe_is_running);

/*
 * Scratch space under the settings lock. It is static so that disabling an instance cannot fail
 * for lack of memory.
 */
static u16 exits[SB_NR_IDS];
static u8 open_call[SB_RECORD_MAX] __aligned(8);

void sb_forget_listings(void)
{
	unsigned int i;

	sb_assert_settings_locked();
	for (i = 0; i < ARRAY_SIZE(sb_listings); i++)
		WRITE_ONCE(sb_listings[i], U32_MAX);
}

/* Computes the listing of current, and caches it unless the thread has an open call. */
u32 sb_find_listing(void)
{
	const struct sb_task *task = sb_task_find(current);
	const struct sb_instance *instance;
	u32 listing = 0;

	lockdep_assert_preemption_disabled();
	sb_for_each_instance(instance, READ_ONCE(sb_needs.enabled))
		if (sb_filter_lists(&instance->filter, current))
			listing |= sb_bit_of(instance);
	/* A cached 0 would hide the exit of an open call, which always has to be closed. */
	if (!task || !sb_task_is_open(task))
		WRITE_ONCE(*sb_listing_of(current->pid), listing ^ current->pid);
	return listing;
}

/*
 * Returns those of @instances that @task passes, by the tests whose result can change at any
 * moment and so cannot be cached. @task is current, or the caller holds RCU.
 */
u32 sb_test_thread(u32 instances, struct task_struct *task, unsigned int id)
{
	/*
	 * Divide the budget equally, so that one instance's long list cannot use up what another's
	 * filter needs.
	 */
	int work_each = SB_COMMS_WORK / (hweight32(instances & READ_ONCE(sb_needs.by_thread)) ?: 1);
	const struct sb_instance *instance;

	lockdep_assert_preemption_disabled();
	sb_for_each_instance(instance, instances) {
		const struct sb_filter *filter = &instance->filter;
		int work = SB_COMMS_WORK - work_each;

		if (!sb_filter_traits(filter, task, &work) ||
		    (sb_filter_awaits_exec(filter, task) && !(sb_syscalls[id].flags & SB_EXECS)) ||
		    (sb_may_be_muted(task) && sb_is_muted(filter, sb_bit_of(instance), task)))
			instances &= ~sb_bit_of(instance);
	}
	return instances;
}

static void update_needs(void)
{
	struct sb_needs needs = {};
	unsigned int number;

	for (number = 0; number < SB_NR_INSTANCES; number++) {
		const struct sb_instance *instance = sb_instances[number];
		const struct sb_filter *filter;

		/* Include disabled instances, whose open calls must still be filtered as before. */
		if (!instance)
			continue;
		filter = &instance->filter;
		needs.enabled |= instance->is_enabled << number;
		needs.by_thread |= (sb_filter_has_traits(filter) ||
				    rcu_access_pointer(filter->launch)) << number;
		needs.by_traits |= sb_filter_has_traits(filter) << number;
		needs.by_arguments |= sb_filter_by_arguments(filter) << number;
		needs.at_exit |= sb_filter_at_exit(filter) << number;
		needs.data |= !!instance->string_size << number;
		needs.lines |= filter->lines << number;
		needs.sleeps |= filter->sleeps << number;
		needs.sleep_frames |= !!filter->sleep_frames << number;
		needs.gaps |= !!filter->min_gap << number;
		needs.history |= (instance->is_recorder && instance->is_enabled) << number;
	}
	needs.sleeps &= needs.enabled & needs.lines;
	needs.gaps &= needs.enabled & needs.lines;
	WRITE_ONCE(sb_needs.history, needs.history);
	WRITE_ONCE(sb_needs.sleeps, needs.sleeps);
	WRITE_ONCE(sb_needs.sleep_frames, needs.sleep_frames);
	WRITE_ONCE(sb_needs.gaps, needs.gaps);
	/* No thread may get a watch before the scheduler's probes would follow it. */
	if (needs.sleeps | needs.gaps)
		static_branch_enable(&sb_is_watching);
	WRITE_ONCE(sb_needs.watching, needs.sleeps | needs.gaps);
	WRITE_ONCE(sb_needs.by_thread, needs.by_thread);
	WRITE_ONCE(sb_needs.by_traits, needs.by_traits);
	WRITE_ONCE(sb_needs.by_arguments, needs.by_arguments);
	WRITE_ONCE(sb_needs.at_exit, needs.at_exit);
	WRITE_ONCE(sb_needs.data, needs.data);
	WRITE_ONCE(sb_needs.lines, needs.lines);
	WRITE_ONCE(sb_needs.enabled, needs.enabled);
}

static u32 selected_mask(unsigned int id)
{
	const struct sb_instance *instance;
	u32 instances = 0;

	sb_for_each_instance(instance, sb_needs.enabled)
		if (test_bit(id, instance->filter.selected))
			instances |= sb_bit_of(instance);
	return instances;
}

static u32 entry_mask(unsigned int id)
{
	return sb_syscalls[id].flags & SB_RESUMES ? sb_needs.enabled : selected_mask(id);
}

/*
 * Returns the instances that need the exit of @id watched. An exec stays watched once it has been,
 * because sb_call_task_will_exec() closes it for a moment, and a search for open calls can miss it
 * then.
 */
static u32 exit_mask(unsigned int id)
{
	u32 so_far = sb_gates[id].exit & sb_needs.enabled;

	return entry_mask(id) | (sb_syscalls[id].flags & SB_EXECS ? so_far : 0);
}

/* Adds @instances to every id under which a call that began as @id can end. */
static void watch_exits(unsigned int id, u32 instances)
{
	unsigned int abi;

	exits[id] |= instances;
	for (abi = 0; abi < 2 && sb_syscalls[id].flags & (SB_EXECS | SB_SIGRETURNS); abi++) {
		exits[sb_syscall_id(-1, abi)] |= instances;
		if (!(sb_syscalls[id].flags & SB_EXECS))
			continue;
		/* If the ABI changes, x86 uses execve's new number, and arm64 keeps the old one. */
		exits[sb_syscall_named("execve", abi)] |= instances;
		exits[sb_syscall_id(id % SB_IDS_PER_ABI, abi)] |= instances;
	}
}

static int watch_open_call(struct sb_record *record, const struct sb_instance_masks *masks,
			   void *arg)
{
	watch_exits(record->call.id, U16_MAX);
	return 0;
}

/* Sums up the gates. The exit gates suffice, because each includes the entry gate. */
static void update_watched(void)
{
	unsigned int nr, id;
	u32 futexes = 0;

	for (id = 0; id < SB_NR_IDS; id++)
		futexes |= sb_syscalls[id].flags & SB_FUTEX ? sb_gates[id].exit : 0;
	WRITE_ONCE(sb_needs.futexes, futexes);
	for (nr = 0; nr < ARRAY_SIZE(sb_watched); nr++)
		WRITE_ONCE(sb_watched[nr],
			   sb_gates[sb_syscall_id(nr, false)].exit ||
			   sb_gates[sb_syscall_id(nr, true)].exit);
}

/**
 * sb_gates_update() - put the instances' settings into force
 *
 * When this returns, no probe is using an earlier setting, and no call can begin for an instance
 * that is disabled. The exits of the calls that are open at that point stay watched even if
 * nothing selects them any more, because an open call always has to be closed.
 */
void sb_gates_update(void)
{
	unsigned int id;

	sb_assert_settings_locked();
	update_needs();
	memset(exits, 0, sizeof(exits));
	for (id = 0; id < SB_NR_IDS; id++)
		watch_exits(id, exit_mask(id));
	for (id = 0; id < SB_NR_IDS; id++)
		WRITE_ONCE(sb_gates[id].exit, sb_gates[id].exit | exits[id]);
	update_watched();
	/* A probe that passes an entry gate must see its exit gates, and a complete instance. */
	smp_wmb();
	for (id = 0; id < SB_NR_IDS; id++) {
		WRITE_ONCE(sb_gates[id].selected, selected_mask(id));
		WRITE_ONCE(sb_gates[id].entry, entry_mask(id));
	}

	/* Expedite it, because a command that is about to be traced is waiting to start. */
	synchronize_rcu_expedited();
	/* By now no probe can be storing a listing that it computed from the old settings. */
	sb_forget_listings();
	sb_visit_open_calls(watch_open_call, (struct sb_record *)open_call, NULL);
	for (id = 0; id < SB_NR_IDS; id++)
		WRITE_ONCE(sb_gates[id].exit, exits[id]);
	update_watched();
}
