// SPDX-License-Identifier: GPL-2.0
/*
 * Per-CPU caches of the regions and sites that probes have looked up recently. A busy thread makes
 * its calls from the same few addresses again and again. With these caches, they need no search
 * and do not touch the process's mmap lock.
 */
#include <linux/hash.h>
#include <linux/jiffies.h>
#include <linux/percpu.h>

#include "base/compat.h"
#include "symbols.h"

#define REGION_BITS	6
#define SITE_BITS	9

/* Regions are cached by page, so that an address with no suitable mapping is cached too. */
struct recent_region {
	u64 key;
	struct sb_epoch epoch;
	struct sb_region region;
};

struct recent_site {
	const struct sb_cached *file;
	u64 address;
	u32 evictions;		/* after an eviction, another file may have @file's address */
	struct sb_site site;
};

static struct recent_region __percpu *regions __read_mostly;
static struct recent_site __percpu *sites __read_mostly;

int sb_recent_init(void)
{
	regions = __alloc_percpu(sizeof(*regions) << REGION_BITS, __alignof__(*regions));
	sites = __alloc_percpu(sizeof(*sites) << SITE_BITS, __alignof__(*sites));
	return regions && sites ? 0 : -ENOMEM;
}

void sb_recent_exit(void)
{
	free_percpu(regions);
	free_percpu(sites);
}

size_t sb_recent_bytes(void)
{
	return ((sizeof(*regions) << REGION_BITS) + (sizeof(*sites) << SITE_BITS)) *
	       num_possible_cpus();
}

/*
 * Reads the epoch of current. This must come before any lookup, so that a region is never cached
 * under an epoch that is newer than the region.
 */
void sb_read_epoch(struct sb_space *space)
{
	lockdep_assert_preemption_disabled();
	space->epoch.run = sb_run_of(current);
	space->epoch.pid = current->tgid;
	space->epoch.evictions = sb_cache_evictions();
	space->epoch.tick = jiffies;
	space->has_epoch = sb_count_mapping_changes(space->mm, &space->epoch.changes);
}

static u64 key_of(u64 address, bool is_code)
{
	return (address & PAGE_MASK) | is_code;
}

static struct recent_region *region_for(u64 key)
{
	lockdep_assert_preemption_disabled();
	return this_cpu_ptr(regions) + hash_64(key, REGION_BITS);
}

/* Returns the cached region at @address, or NULL. It is valid until another one is remembered. */
const struct sb_region *sb_recall_region(const struct sb_space *space, u64 address, bool is_code)
{
	u64 key = key_of(address, is_code);
	const struct recent_region *recent = region_for(key);

	return recent->key == key && sb_is_same_epoch(&recent->epoch, &space->epoch) ?
	       &recent->region : NULL;
}

/* Caches space->found as the region at @address. */
void sb_remember_region(const struct sb_space *space, u64 address, bool is_code)
{
	u64 key = key_of(address, is_code);

	if (space->has_epoch)
		*region_for(key) = (struct recent_region){ key, space->epoch, space->found };
}

/* Returns the cache's entry for @addr, which may be empty. The caller fills in what it needs. */
struct sb_site *sb_recall_site(const struct sb_space *space, const struct sb_user_addr *addr)
{
	u64 address = addr->file_address - addr->is_return;
	struct recent_site *recent = this_cpu_ptr(sites) +
				     hash_64(address + (uintptr_t)addr->file, SITE_BITS);

	lockdep_assert_preemption_disabled();
	if (unlikely(recent->address != address || recent->file != addr->file ||
		     recent->evictions != space->epoch.evictions))
		*recent = (struct recent_site){ addr->file, address, space->epoch.evictions };
	return &recent->site;
}
