// SPDX-License-Identifier: GPL-2.0
/* The life of an instance. */
#include <linux/slab.h>

#include "base/memory.h"
#include "instance.h"

struct sb_instance *sb_instances[SB_NR_INSTANCES] __read_mostly;

static void destroy(struct sb_instance *instance)
{
	unsigned int i;

	sb_assert_settings_locked();
	sb_instances[instance->number] = NULL;
	for (i = 0; i < THIS_MODULE->num_kp; i++) {
		kfree(instance->settings[i].text);
		sb_list_free(instance->settings[i].list);
	}
	sb_symbols_forget(&instance->filter.symbols_history);
	sb_interpreters_destroy(instance->filter.interpreters);
	sb_buffer_exit(&instance->buffer);
	sb_summary_exit(&instance->summary);
	sb_free(instance->locks);
	sb_free(instance->settled);
	sb_free(instance);
}

/**
 * sb_instance_create() - make an instance that is disabled and has no settings yet
 *
 * Return: the instance, with one reference for sb_instance_end(); or an ERR_PTR(), which
 * is -EUSERS if all numbers are taken.
 */
struct sb_instance *sb_instance_create(void)
{
	struct sb_instance *instance;
	unsigned int number = 0;

	sb_assert_settings_locked();
	while (number < SB_NR_INSTANCES && sb_instances[number])
		number++;
	if (number == SB_NR_INSTANCES)
		return ERR_PTR(-EUSERS);
	instance = sb_alloc(struct_size(instance, settings, THIS_MODULE->num_kp));
	if (!instance)
		return ERR_PTR(-ENOMEM);
	instance->number = number;
	instance->options.start = ktime_get_ns();
	kref_init(&instance->users);
	instance->locks = sb_locks_create();
	instance->settled = sb_alloc(array_size(nr_cpu_ids, sizeof(*instance->settled)));
	if (!instance->locks || !instance->settled || sb_buffer_init(&instance->buffer) ||
	    sb_summary_init(&instance->summary)) {
		destroy(instance);
		return ERR_PTR(-ENOMEM);
	}
	sb_instances[number] = instance;
	return instance;
}

static void release(struct kref *users)
{
	destroy(container_of(users, struct sb_instance, users));
}

/**
 * sb_instance_end() - give up the owner's reference
 * @instance: it has been disabled
 *
 * Files that are still open keep what was recorded, and trace_pipe comes to an end.
 */
void sb_instance_end(struct sb_instance *instance)
{
	sb_assert_settings_locked();
	/* After its last record; pairs with trace_pipe's has_ended(). */
	smp_store_release(&instance->has_ended, true);
	wake_up_interruptible(&instance->buffer.read_wait);
	kref_put(&instance->users, release);
}

struct sb_instance *sb_instance_get(struct sb_instance *instance)
{
	kref_get(&instance->users);
	return instance;
}

void sb_instance_put(struct sb_instance *instance)
{
	sb_lock_settings();
	kref_put(&instance->users, release);
	sb_unlock_settings();
}

void sb_instance_clear(struct sb_instance *instance)
{
	/* This one takes a grace period, so the others come just after it. */
	sb_summary_clear(&instance->summary);
	WRITE_ONCE(instance->options.start, ktime_get_ns());
	sb_buffer_clear(&instance->buffer);
	sb_locks_clear(instance->locks);
	sb_losses_clear(&instance->losses);
}
