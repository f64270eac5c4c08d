// SPDX-License-Identifier: GPL-2.0
/*
 * The cache of parsed files, keyed by the identity of their contents. Loader threads fill it, and
 * probes only search it. It keeps no file open.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/hashtable.h>
#include <linux/mm.h>
#include <linux/random.h>
#include <linux/siphash.h>

#include "base/compat.h"
#include "cache.h"

#define MEMORY_DIVISOR	64
#define LIMIT_MIN	SZ_16M
#define LIMIT_MAX	SZ_256M
/* The number of files is limited because each eviction scans them all. */
#define FILES_MAX	4096
/* Paths are limited because each frame of a record may carry a copy of one. */
#define PATH_KEPT_MAX	512

static DEFINE_HASHTABLE(cache, 11);
static DEFINE_MUTEX(cache_lock);	/* protects changes, and is never held across I/O */
static size_t cache_bytes;
static u32 evictions __read_mostly;
static hsiphash_key_t secret __ro_after_init;

struct file_source {
	struct sb_source source;
	struct file *file;
};

size_t sb_cache_limit(void)
{
	return clamp_t(size_t, rounddown_pow_of_two(totalram_pages() * PAGE_SIZE / MEMORY_DIVISOR),
		       LIMIT_MIN, LIMIT_MAX);
}

size_t sb_cache_bytes(void)
{
	return READ_ONCE(cache_bytes);
}

/*
 * Returns a count of evictions. A file that is found after this is read stays valid for as long as
 * the count is the same.
 */
u32 sb_cache_evictions(void)
{
	/* Once an eviction is counted, its files cannot be found; pairs with shrink_to(). */
	return smp_load_acquire(&evictions);
}

void sb_cache_init(void)
{
	get_random_bytes(&secret, sizeof(secret));
}

/* The hash is keyed, because users control these numbers and could otherwise fill one chain. */
static u32 key_of(const struct sb_file_id *file)
{
	return hsiphash(file, sizeof(*file), &secret);
}

/* Returns the parsed file, or NULL. It is valid while RCU is held or preemption is off. */
const struct sb_cached *sb_cache_find(const struct sb_file_id *file)
{
	unsigned long second = jiffies / HZ;
	struct sb_cached *cached;

	RCU_LOCKDEP_WARN(!rcu_read_lock_any_held() && !lockdep_is_held(&cache_lock),
			 "the symbol cache needs RCU or its lock");
	hash_for_each_possible_rcu(cache, cached, node, key_of(file),
				   lockdep_is_held(&cache_lock)) {
		if (memcmp(&cached->file, file, sizeof(*file)))
			continue;
		/* All CPUs read this cache line, so write to it at most once a second. */
		if (READ_ONCE(cached->used) != second)
			WRITE_ONCE(cached->used, second);
		return cached;
	}
	return NULL;
}

static void free_cached(struct sb_cached *cached)
{
	sb_image_release(&cached->image);
	sb_free(cached->named);
	sb_free(cached);
}

static struct sb_cached *least_recently_used(void)
{
	struct sb_cached *cached, *oldest = NULL;
	unsigned int bucket;

	lockdep_assert_held(&cache_lock);
	hash_for_each(cache, bucket, cached, node)
		if (!oldest || time_before(READ_ONCE(cached->used), READ_ONCE(oldest->used)))
			oldest = cached;
	return oldest;
}

/*
 * Evicts files until at most @limit bytes are in use. It evicts in batches, because making room
 * for a large file could otherwise take hundreds of grace periods.
 */
static void shrink_to(size_t limit)
{
	struct sb_cached *evicted[64];
	unsigned int count;

	lockdep_assert_held(&cache_lock);
	while (cache_bytes > limit) {
		for (count = 0; count < ARRAY_SIZE(evicted) && cache_bytes > limit; count++) {
			evicted[count] = least_recently_used();
			hash_del_rcu(&evicted[count]->node);
			WRITE_ONCE(cache_bytes, cache_bytes - evicted[count]->bytes);
			cond_resched();
		}
		/* Pairs with sb_cache_evictions(). */
		smp_store_release(&evictions, evictions + 1);
		synchronize_rcu();
		while (count--)
			free_cached(evicted[count]);
	}
}

/* Adds @cached to the cache, or frees it if the file is already there. */
static void insert(struct sb_cached *cached)
{
	cached->bytes = max(sizeof(*cached) + sb_named_file_size(cached->named) +
			    cached->image.bytes, sb_cache_limit() / FILES_MAX);
	mutex_lock(&cache_lock);
	if (sb_cache_find(&cached->file)) {
		free_cached(cached);
	} else {
		shrink_to(sb_cache_limit() - cached->bytes);
		cached->used = jiffies / HZ;
		hash_add_rcu(cache, &cached->node, key_of(&cached->file));
		WRITE_ONCE(cache_bytes, cache_bytes + cached->bytes);
	}
	mutex_unlock(&cache_lock);
}

static int read_file(const struct sb_source *source, void *to, u64 offset, size_t len)
{
	struct file *file = container_of(source, struct file_source, source)->file;
	loff_t pos = offset;

	while (len) {
		ssize_t got = kernel_read(file, to, min_t(size_t, len, SZ_1M), &pos);

		if (got <= 0)
			return got ?: -EIO;
		to += got;
		len -= got;
		cond_resched();
	}
	return 0;
}

static int parse(struct sb_cached *cached, struct file *file)
{
	struct file_source from = { { read_file, cached->file.size }, file };
	struct sb_file_id after;
	int err;

	/* kernel_read() warns about any other kind of file, so leave its image empty. */
	if (!file->f_op->read_iter || file->f_op->read)
		return 0;
	err = sb_image_parse(&cached->image, &from.source, sb_cache_limit() * 3 / 4);
	sb_identify(d_real_inode(file->f_path.dentry), &after);
	return err ?: memcmp(&after, &cached->file, sizeof(after)) ? -ESTALE : 0;
}

/*
 * Prepares the description of the file that records carry. If @path is too long, or ends in a
 * different name, the file's own name is used instead.
 */
static int describe(struct sb_cached *cached, const char *path)
{
	static atomic64_t last_serial;
	const struct sb_image *image = &cached->image;
	struct sb_named_file named = {
		.serial = atomic64_inc_return(&last_serial),
		.size = cached->file.size, .ctime = cached->file.ctime,
		.name_len = strlen(cached->name), .build_id_len = image->build_id_len,
	};

	if (strlen(path) > PATH_KEPT_MAX || strcmp(kbasename(path), cached->name))
		path = cached->name;
	named.path_len = strlen(path);
	cached->named = sb_alloc(sb_named_file_size(&named));
	if (!cached->named)
		return -ENOMEM;
	*cached->named = named;
	memcpy(cached->named->bytes, image->build_id, named.build_id_len);
	memcpy(cached->named->bytes + named.build_id_len, path, named.path_len);
	return 0;
}

/*
 * Finds, parses and caches a file. Returns 0 or an error. Failures are not cached here, because
 * any of them may be temporary, whether of memory, a file server or a permission.
 */
int sb_cache_load(struct sb_search *search)
{
	struct sb_cached *cached;
	struct file *file;
	int err;

	cached = sb_alloc(sizeof(*cached));
	if (!cached)
		return -ENOMEM;
	cached->file = search->mapping->file;
	file = sb_open_mapped_file(search);
	err = PTR_ERR_OR_ZERO(file);
	if (!err) {
		snprintf(cached->name, sizeof(cached->name), "%pD", file);
		err = parse(cached, file) ?: describe(cached, search->mapping->path);
		__fput_sync(file);
	}
	if (err) {
		free_cached(cached);
		return err;
	}
	insert(cached);
	return 0;
}

void sb_cache_exit(void)
{
	struct hlist_node *next;
	struct sb_cached *cached;
	unsigned int bucket;

	hash_for_each_safe(cache, bucket, next, cached, node)
		free_cached(cached);
}
