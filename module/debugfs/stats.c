// SPDX-License-Identifier: GPL-2.0
/* stats: what became of every call, and what the module holds. */
#include "base/memory.h"
#include "counters/locks.h"
#include "counters/losses.h"
#include "counters/summary.h"
#include "files.h"
#include "filter/filter.h"
#include "ring/buffer.h"
#include "symbols/cache.h"
#include "threads/reserve.h"
#include "threads/task.h"

static size_t fixed_memory(void)
{
	return sizeof(sb_tasks) + sizeof(sb_syscalls) + BITS_TO_BYTES(PID_MAX_LIMIT) +
	       sb_reserve_bytes() + (size_t)SB_FACTS_MAX * num_possible_cpus();
}

int sb_show_stats(struct seq_file *m, struct sb_reader *reader)
{
	unsigned long threads = sb_tasks_count();
	struct sb_counts counts;

	if (mutex_lock_killable(&sb_rings_lock))
		return -EINTR;
	sb_buffer_count(&counts, NULL);
	mutex_unlock(&sb_rings_lock);

	seq_printf(m, "calls: %llu\n", counts.calls);
	seq_printf(m, "buffered: %llu\n", counts.buffered);
	seq_printf(m, "consumed: %llu\n", counts.consumed);
	seq_printf(m, "lost: %llu\n", counts.overwritten + counts.dropped);
	seq_printf(m, "overwritten: %llu\n", counts.overwritten);
	seq_printf(m, "dropped: %llu\n", counts.dropped);
	seq_printf(m, "filtered: %llu\n", counts.filtered);
	seq_printf(m, "untracked: %lld\n", atomic64_read(&sb_losses.untracked));
	seq_printf(m, "unresolved: %lld\n", atomic64_read(&sb_losses.unresolved));
	seq_printf(m, "undecided: %llu\n", sb_undecided_of(atomic64_read(&sb_losses.deferred)));
	seq_printf(m, "summary_unlisted: %llu\n", sb_summary_unlisted());
	seq_printf(m, "locks_unlisted: %llu\n", sb_locks_unlisted());
	seq_printf(m, "threads: %lu\n", threads);
	seq_printf(m, "ring_bytes: %llu\n", counts.bytes);
	seq_printf(m, "thread_bytes: %lu\n", threads * SB_TASK_SIZE);
	seq_printf(m, "other_bytes: %zu\n", fixed_memory() + sb_memory_used());
	seq_printf(m, "symbol_bytes: %zu\n", sb_cache_bytes());
	seq_printf(m, "symbol_limit: %zu\n", sb_cache_limit());
	seq_printf(m, "unjudged: %lld\n", atomic64_read(&sb_losses.unjudged));
	seq_printf(m, "cut: %lld\n", atomic64_read(&sb_losses.cut));
	return 0;
}
