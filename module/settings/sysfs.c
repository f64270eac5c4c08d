// SPDX-License-Identifier: GPL-2.0
/*
 * The default instance, and the module's parameters, which are its settings. The kernel can
 * call a setter before init and after exit.
 */
#include <linux/slab.h>

#include "settings.h"

static enum { LOADING, LIVE, CLOSED } phase;

static int param_set(const char *value, const struct kernel_param *kp)
{
	struct sb_param *param = sb_resolve_alias(kp)->arg;
	char *text;

	if (phase == CLOSED)
		return -ENODEV;
	text = sb_copy_value(kp, value);
	if (IS_ERR(text))
		return PTR_ERR(text);
	if (phase == LIVE)
		return sb_settings_apply(sb_default_instance(), sb_resolve_alias(kp), text);
	swap(param->given, text);
	kfree(text);
	return 0;
}

static int param_get(char *buffer, const struct kernel_param *kp)
{
	const struct sb_param *param = kp->arg;

	return scnprintf(buffer, PAGE_SIZE, "%s\n",
			 phase == LIVE ? sb_value_of(sb_default_instance(), kp) :
					 param->given ?: param->initial);
}

static void param_free(void *arg)
{
	const struct sb_param *param = arg;

	kfree(param->given);
}

const struct kernel_param_ops sb_param_ops = {
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = param_set,
	.get = param_get,
	.free = param_free,
};

static int apply_given(struct sb_instance *instance, bool starting)
{
	const struct kernel_param *kp;
	int err;

	sb_for_each_param(kp) {
		const struct sb_param *param = kp->arg;
		char *text;

		if (param->starts != starting || sb_is_alias(kp))
			continue;
		text = kstrdup(param->given ?: param->initial, GFP_KERNEL);
		err = text ? sb_settings_apply(instance, kp, text) : -ENOMEM;
		if (err)
			return err;
	}
	return 0;
}

/* With what modprobe gave, and the defaults. */
int sb_default_instance_init(void)
{
	struct sb_instance *instance;
	int err;

	sb_lock_settings();
	instance = sb_instance_create();
	err = PTR_ERR_OR_ZERO(instance) ?: apply_given(instance, false) ?:
	      apply_given(instance, true);
	phase = err ? CLOSED : LIVE;
	sb_unlock_settings();
	return err;
}

void sb_params_close(void)
{
	sb_lock_settings();
	phase = CLOSED;
	sb_unlock_settings();
}

/* Call when no file is open any more; also after a failed init. */
void sb_default_instance_exit(void)
{
	sb_lock_settings();
	if (sb_default_instance())
		sb_instance_stop(sb_default_instance());
	sb_unlock_settings();
}
