// SPDX-License-Identifier: GPL-2.0
/* stats: what became of every call, and what the module holds. */
#include "base/memory.h"
#include "files.h"
#include "history/history.h"
#include "probe/gate.h"
#include "symbols/trail.h"

static size_t fixed_memory(void)
{
	return sizeof(sb_tasks) + sizeof(sb_syscalls) + sizeof(sb_listings) + sb_recent_bytes() +
	       sb_trails_bytes() + (size_t)2 * SB_FACTS_MAX * num_possible_cpus();
}

int sb_show_stats(struct seq_file *m, struct sb_reader *reader)
{
	struct sb_instance *instance = reader->instance;
	const struct sb_losses *losses = &instance->losses;
	unsigned long threads = sb_tasks_count();
	struct sb_counts counts;

	if (mutex_lock_killable(&instance->buffer.lock))
		return -EINTR;
	sb_buffer_count(&instance->buffer, NULL, &counts);
	mutex_unlock(&instance->buffer.lock);

	seq_printf(m, "calls: %llu\n", counts.calls);
	seq_printf(m, "buffered: %llu\n", counts.buffered);
	seq_printf(m, "consumed: %llu\n", counts.consumed);
	seq_printf(m, "lost: %llu\n", counts.overwritten + counts.dropped);
	seq_printf(m, "overwritten: %llu\n", counts.overwritten);
	seq_printf(m, "dropped: %llu\n", counts.dropped);
	seq_printf(m, "filtered: %llu\n", counts.filtered);
	seq_printf(m, "untracked: %lld\n", atomic64_read(&losses->untracked));
	seq_printf(m, "unresolved: %lld\n", atomic64_read(&losses->unresolved));
	seq_printf(m, "undecided: %llu\n",
		   sb_undecided_of(losses, atomic64_read(&losses->deferred)));
	seq_printf(m, "summary_unlisted: %llu\n", sb_summary_unlisted(&instance->summary));
	seq_printf(m, "locks_unlisted: %llu\n", sb_locks_unlisted(instance->locks));
	seq_printf(m, "threads: %lu\n", threads);
	seq_printf(m, "ring_bytes: %llu\n", counts.bytes);
	seq_printf(m, "thread_bytes: %lu\n",
		   threads * SB_TASK_SIZE + atomic_long_read(&sb_nr_watches) * SB_WATCH_SIZE);
	seq_printf(m, "other_bytes: %zu\n", fixed_memory() + sb_memory_used());
	seq_printf(m, "symbol_bytes: %zu\n", sb_cache_bytes());
	seq_printf(m, "symbol_limit: %zu\n", sb_cache_limit());
	seq_printf(m, "unjudged: %lld\n", atomic64_read(&losses->unjudged));
	seq_printf(m, "cut: %lld\n", atomic64_read(&losses->cut));
	seq_printf(m, "reserve_bytes: %zu\n", sb_reserve_bytes());
	seq_printf(m, "unexamined: %lld\n", atomic64_read(&losses->unexamined));
	seq_printf(m, "history_bytes: %zu\n", sb_store_bytes());
	return 0;
}
