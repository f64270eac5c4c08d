// SPDX-License-Identifier: GPL-2.0
/* The settings of a private instance, as its owner gives them. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/slab.h>

#include "settings.h"

/**
 * sb_private_create() - make an instance with the parameters' defaults, but disabled
 *
 * Return: the instance, for sb_instance_stop(); or an ERR_PTR().
 */
struct sb_instance *sb_private_create(void)
{
	struct sb_instance *instance = sb_instance_create();
	const struct kernel_param *kp;
	int err;

	sb_assert_settings_locked();
	if (instance == ERR_PTR(-EUSERS))
		pr_err("all %d private instances are in use\n", SB_NR_INSTANCES - 1);
	if (IS_ERR(instance))
		return instance;
	sb_for_each_param(kp) {
		const struct sb_param *param = kp->arg;
		char *text;

		if (sb_is_alias(kp))
			continue;
		text = kstrdup(param->starts ? "N" : param->initial, GFP_KERNEL);
		err = text ? sb_settings_apply(instance, kp, text) : -ENOMEM;
		if (err) {
			sb_instance_stop(instance);
			return ERR_PTR(err);
		}
	}
	return instance;
}

/* The id in the initial pid namespace of the task that current calls @word, or 0. */
static pid_t host_id_of(const char *word)
{
	pid_t id;

	if (kstrtoint(word, 10, &id))
		return 0;
	rcu_read_lock();
	id = pid_nr(find_vpid(id));
	rcu_read_unlock();
	return id;
}

/* The same list in the host's numbers, which is how filters, lines and parameters have them. */
static char *with_host_ids(const char *text)
{
	struct sb_list *list = sb_list_parse(text, true);
	const struct sb_entry *entry;
	size_t len = 0, size = SB_VALUE_MAX + 2;
	char *ids;

	if (IS_ERR(list))
		return ERR_CAST(list);
	ids = kzalloc(size, GFP_KERNEL) ?: ERR_PTR(-ENOMEM);
	for (entry = list->entries; entry < list->entries + list->count && !IS_ERR(ids); entry++) {
		pid_t id = host_id_of(entry->word);

		len += scnprintf(ids + len, size - len, "%s%s%d", len ? "," : "",
				 entry->negated ? "!" : "", id);
		if (!id || len > SB_VALUE_MAX) {
			kfree(ids);
			ids = ERR_PTR(sb_refuse(entry->word, id ? "too many ids" :
								  "no such process or thread"));
		}
	}
	sb_list_free(list);
	return ids;
}

/**
 * sb_private_set() - set one parameter
 * @instance: whose
 * @assignment: NAME=VALUE, with ids as current's pid namespace has them. It is changed.
 *
 * Return: 0, or an error that sb_last_refusal() explains.
 */
int sb_private_set(struct sb_instance *instance, char *assignment)
{
	const char *name = strim(strsep(&assignment, "="));
	const struct kernel_param *kp;
	char *text, *given;

	sb_assert_settings_locked();
	sb_for_each_param(kp) {
		const struct sb_param *param = kp->arg;

		if (strcmp(name, kp->name))
			continue;
		text = sb_copy_value(kp, assignment);
		if (!IS_ERR(text) && param->holds_ids &&
		    task_active_pid_ns(current) != &init_pid_ns) {
			given = text;
			text = with_host_ids(given);
			kfree(given);
		}
		return PTR_ERR_OR_ZERO(text) ?:
		       sb_settings_apply(instance, sb_resolve_alias(kp), text);
	}
	sb_begin_setting("parameters");
	return sb_refuse(name, "no such parameter");
}
