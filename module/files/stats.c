// SPDX-License-Identifier: GPL-2.0
/* stats: what became of every call, and what the module holds. */
#include <linux/module.h>
#include <linux/seq_file.h>

#include "buffer.h"
#include "call.h"
#include "files.h"
#include "memory.h"

static size_t fixed_memory(void)
{
	return sizeof(sb_tasks) + sizeof(sb_syscalls) + (size_t)SB_FACTS_MAX * num_possible_cpus();
}

static int stats_show(struct seq_file *m, void *unused)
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
	seq_printf(m, "untracked: %llu\n", sb_calls_untracked());
	seq_printf(m, "threads: %lu\n", threads);
	seq_printf(m, "ring_bytes: %llu\n", counts.bytes);
	seq_printf(m, "thread_bytes: %lu\n", threads * SB_TASK_SIZE);
	seq_printf(m, "other_bytes: %zu\n", fixed_memory() + sb_memory_used());
	return 0;
}

static int stats_open(struct inode *inode, struct file *file)
{
	return sb_single_open(file, stats_show);
}

const struct file_operations sb_stats_fops = {
	.owner = THIS_MODULE,
	.open = stats_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = sb_single_release,
};
