// SPDX-License-Identifier: GPL-2.0
/* An instance's tables of interpreters, and its store of code objects. */
#include <linux/random.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "base/memory.h"
#include "interpreter.h"

/* Nothing tells us when the last process of a layout has gone, so the oldest table makes room. */
#define TABLES_MAX	1024

struct layout {
	unsigned long start_code, end_code, start_stack, mmap_base;
};

struct table {
	struct hlist_node node;
	struct list_head by_age;
	struct layout layout;
	struct sysbeauty_interpreter offsets;
	struct rcu_head rcu;
};

static struct layout layout_of(const struct mm_struct *mm)
{
	return (struct layout){ mm->start_code, mm->end_code, mm->start_stack, mm->mmap_base };
}

static unsigned long key_of(const struct layout *layout)
{
	return layout->start_stack + layout->end_code;
}

static __always_inline struct table *find(struct sb_interpreters *interpreters,
					  const struct layout *layout)
{
	struct table *table;

	hash_for_each_possible_rcu(interpreters->tables, table, node, key_of(layout),
				   lockdep_is_held(&interpreters->mutex))
		if (table->layout.start_stack == layout->start_stack &&
		    table->layout.start_code == layout->start_code &&
		    table->layout.end_code == layout->end_code &&
		    table->layout.mmap_base == layout->mmap_base)
			return table;
	return NULL;
}

/* Returns true, and sets *@offsets, if there is a table for @mm. */
bool sb_find_interpreter(struct sb_interpreters *interpreters, const struct mm_struct *mm,
			 struct sysbeauty_interpreter *offsets)
{
	const struct layout layout = layout_of(mm);
	const struct table *table;

	rcu_read_lock();
	table = find(interpreters, &layout);
	if (table)
		*offsets = table->offsets;
	rcu_read_unlock();
	return table;
}

/* Returns NULL if there is no memory. */
struct sb_interpreters *sb_interpreters_create(void)
{
	struct sb_interpreters *interpreters = sb_alloc(sizeof(*interpreters));

	if (interpreters) {
		INIT_LIST_HEAD(&interpreters->by_age);
		mutex_init(&interpreters->mutex);
		raw_spin_lock_init(&interpreters->lock);
		interpreters->secret = get_random_u64();
	}
	return interpreters;
}

/* Call it when no probe or reader can use @interpreters any more. It may be NULL. */
void sb_interpreters_destroy(struct sb_interpreters *interpreters)
{
	struct table *table, *next;

	if (!interpreters)
		return;
	list_for_each_entry_safe(table, next, &interpreters->by_age, by_age)
		kfree(table);
	sb_free(interpreters);
}

static bool is_sound(const struct sysbeauty_interpreter *offsets)
{
	unsigned int last = max3(offsets->caller, offsets->code, offsets->position), i;

	last = max3(last, (unsigned int)offsets->mark, (unsigned int)offsets->code_number);
	last = max_t(unsigned int, last, offsets->length);
	for (i = 0; i < SYSBEAUTY_NR_PARTS; i++)
		last = max_t(unsigned int, last,
			     max(offsets->parts[i].pointer, offsets->parts[i].check));
	return last + sizeof(u64) <= SB_OBJECT_SPAN && offsets->code_size <= SB_OBJECT_SPAN;
}

static int read_layout(pid_t local_id, struct layout *layout)
{
	struct task_struct *task;
	int err = -ESRCH;

	rcu_read_lock();
	task = pid_task(find_vpid(local_id), PIDTYPE_PID);
	if (task) {
		task_lock(task);
		if (task->mm) {
			*layout = layout_of(task->mm);
			err = 0;
		}
		task_unlock(task);
	}
	rcu_read_unlock();
	return err;
}

static void drop(struct sb_interpreters *interpreters, struct table *table)
{
	lockdep_assert_held(&interpreters->mutex);
	hash_del_rcu(&table->node);
	list_del(&table->by_age);
	interpreters->nr_tables--;
	kfree_rcu(table, rcu);
}

/* Makes @offsets apply to their process and to all of its forks. Returns 0 or an error. */
int sb_add_interpreter(struct sb_interpreters *interpreters,
		       const struct sysbeauty_interpreter *offsets)
{
	struct table *table, *old;
	struct layout layout;
	int err = is_sound(offsets) ? read_layout(offsets->pid, &layout) : -EINVAL;

	if (err)
		return err;
	table = kmalloc(sizeof(*table), GFP_KERNEL);
	if (!table)
		return -ENOMEM;
	*table = (struct table){ .layout = layout, .offsets = *offsets };
	if (mutex_lock_killable(&interpreters->mutex)) {
		kfree(table);
		return -EINTR;
	}
	old = find(interpreters, &layout);
	hash_add_rcu(interpreters->tables, &table->node, key_of(&layout));
	list_add_tail(&table->by_age, &interpreters->by_age);
	if (++interpreters->nr_tables > TABLES_MAX && !old)
		old = list_first_entry(&interpreters->by_age, struct table, by_age);
	if (old)
		drop(interpreters, old);
	mutex_unlock(&interpreters->mutex);
	return 0;
}

/* Returns false if the store has no room for @code, which is a whole struct sysbeauty_code. */
bool sb_keep_code(struct sb_interpreters *interpreters, const void *code, size_t size)
{
	unsigned long flags;
	bool fits;

	raw_spin_lock_irqsave(&interpreters->lock, flags);
	fits = size <= sizeof(interpreters->codes) - interpreters->used;
	if (fits) {
		memcpy(interpreters->codes + interpreters->used, code, size);
		interpreters->used += size;
	}
	raw_spin_unlock_irqrestore(&interpreters->lock, flags);
	return fits;
}

/* Returns how many bytes the store has. If those are only the @fetched ones, it empties it. */
static u32 empty_unless_grown(struct sb_interpreters *interpreters, u32 fetched)
{
	u32 used;

	lockdep_assert_held(&interpreters->mutex);
	raw_spin_lock_irq(&interpreters->lock);
	used = interpreters->used;
	if (used == fetched)
		interpreters->used = 0;
	raw_spin_unlock_irq(&interpreters->lock);
	return used;
}

/*
 * Moves the stored code objects to the user's buffer, and returns their size or an error. Probes
 * only append, so what is there already can be copied without their lock.
 */
int sb_fetch_codes(struct sb_interpreters *interpreters, const struct sysbeauty_codes *request)
{
	u8 __user *to = u64_to_user_ptr(request->buffer);
	u32 fetched = 0, used;
	int err = mutex_lock_killable(&interpreters->mutex);
	size_t i;

	if (err)
		return err;
	for (i = 0; request->forgets && i < ARRAY_SIZE(interpreters->known); i++)
		WRITE_ONCE(interpreters->known[i].id, 0);
	while (!err && (used = empty_unless_grown(interpreters, fetched)) != fetched) {
		if (copy_to_user(to + fetched, interpreters->codes + fetched, used - fetched))
			err = -EFAULT;
		fetched = used;
	}
	mutex_unlock(&interpreters->mutex);
	return err ?: fetched;
}
