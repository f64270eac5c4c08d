// SPDX-License-Identifier: GPL-2.0
/* The syscalls parameter. */
#include <linux/bitmap.h>

#include "base/memory.h"
#include "filter.h"
#include "threads/task.h"

u8 sb_gate[SB_NR_IDS] __read_mostly;

/* In the order of enum sb_row_flag. */
static const char *const classes[] = {
	"%futex", "%perf", "%pid", "%process", "%signal", "%file",
	"%desc", "%network", "%memory", "%ipc", "%clock", "%creds",
};

static u32 class_of(const struct sb_entry *entry)
{
	int class = match_string(classes, ARRAY_SIZE(classes), entry->word);

	return class < 0 ? 0 : BIT(class);
}

static bool names_row(const struct sb_row *row, const void *entry)
{
	return sb_entry_matches(entry, row->name);
}

/* Returns whether the entry means anything, here or on another kernel. */
static bool mark(const struct sb_entry *entry, struct sb_verdict *verdicts)
{
	bool all = !strcmp(entry->word, "all"), known = false;
	u32 class = class_of(entry);
	unsigned int id;

	for (id = 0; id < SB_NR_IDS; id++) {
		const struct sb_syscall *syscall = &sb_syscalls[id];

		if (all || syscall->flags & class ||
		    sb_entry_matches(entry, syscall->name.chars ?: "syscall_")) {
			sb_verdict_add(&verdicts[id], entry);
			known = true;
		}
	}
	return known || class || sb_any_row(names_row, entry);
}

/* Mark every id that a call of @id may have at its exit. */
static void mark_exits(unsigned long *exits, unsigned int id)
{
	unsigned int abi;

	__set_bit(id, exits);
	for (abi = 0; abi < 2 && sb_syscalls[id].flags & (SB_EXECS | SB_SIGRETURNS); abi++) {
		__set_bit(sb_syscall_id(-1, abi), exits);
		if (!(sb_syscalls[id].flags & SB_EXECS))
			continue;
		/* x86 gives it execve's number in the new ABI, and arm64 keeps the old number. */
		__set_bit(sb_syscall_named("execve", abi), exits);
		__set_bit(sb_syscall_id(id % SB_IDS_PER_ABI, abi), exits);
	}
}

static int mark_open_call(struct sb_record *record, bool declined, void *exits)
{
	mark_exits(exits, record->call.id);
	return 0;
}

struct plan {
	struct sb_verdict verdicts[SB_NR_IDS];
	DECLARE_BITMAP(exits, SB_NR_IDS);
	u8 record[SB_RECORD_MAX] __aligned(8);
};

/*
 * An open call must be closed whatever the filter now says. So exits stay
 * watched for the calls that are open once no probe uses the old selection.
 */
static void move_gate(struct plan *plan, const struct sb_list *list)
{
	u8 entry;
	int id;

	for (id = 0; id < SB_NR_IDS; id++)
		if (sb_verdict_passes(plan->verdicts[id], list) ||
		    sb_syscalls[id].flags & SB_RESUMES)
			mark_exits(plan->exits, id);
	for_each_set_bit(id, plan->exits, SB_NR_IDS)
		WRITE_ONCE(sb_gate[id], sb_gate[id] | SB_GATE_EXIT);

	for (id = 0; id < SB_NR_IDS; id++) {
		entry = sb_syscalls[id].flags & SB_RESUMES ? SB_GATE_ENTRY : 0;
		if (sb_verdict_passes(plan->verdicts[id], list))
			entry = SB_GATE_ENTRY | SB_GATE_SELECTED;
		/* Whoever passes an entry must find its exits watched. */
		smp_store_release(&sb_gate[id], entry | (sb_gate[id] & SB_GATE_EXIT));
	}

	synchronize_rcu();
	sb_visit_open_calls(mark_open_call, (struct sb_record *)plan->record, plan->exits);
	for_each_clear_bit(id, plan->exits, SB_NR_IDS)
		WRITE_ONCE(sb_gate[id], 0);
}

int sb_filter_set_syscalls(struct sb_list *list)
{
	struct plan *plan = sb_alloc(sizeof(*plan));
	const struct sb_entry *entry;
	int err = 0;

	if (!plan)
		return -ENOMEM;
	sb_list_fold_case(list, false);
	sb_for_each_entry(entry, list) {
		if (!mark(entry, plan->verdicts)) {
			err = sb_refuse(entry->word, *entry->word == '%' ? "no such class" :
									   "no such syscall");
			break;
		}
		cond_resched();
	}
	if (!err)
		move_gate(plan, list);
	sb_free(plan);
	return err;
}
