// SPDX-License-Identifier: GPL-2.0
/*
 * How any parameter is parsed, applied and read back. The kernel can call a
 * setter before init and after exit; all here is under kernel_param_lock().
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/ctype.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "filter/filter.h"
#include "param.h"

#define for_each_param(kp) \
	for ((kp) = THIS_MODULE->kp; (kp) < THIS_MODULE->kp + THIS_MODULE->num_kp; (kp)++)

static enum { LOADING, LIVE, CLOSED } phase;
static const char *being_set;

int sb_refuse(const char *word, const char *reason)
{
	pr_err("%s: \"%*pEhp\": %s\n", being_set, (int)strnlen(word, 128), word, reason);
	return -EINVAL;
}

static int match_word(const char *const *words, const char *text)
{
	int i;

	for (i = 0; words[i]; i++)
		if (!strcasecmp(words[i], text))
			return i;
	return -EINVAL;
}

/* Parse @text, and leave in it what is to read back. */
static int parse_value(const struct sb_param *param, char *text, size_t size, unsigned int *value)
{
	/* kstrtobool() looks at one or two letters, so "nope" and "10" would pass. */
	static const char *const bools[] = {
		"N", "Y", "0", "1", "no", "yes", "off", "on", "false", "true", NULL
	};
	char reason[64];
	int word;

	if (!param->is_bool && !param->words) {
		/* Base 0 would take 010 for eight. */
		unsigned int base = strncasecmp(text, "0x", 2) ? 10 : 16;

		if (kstrtouint(text, base, value) || *value < param->min || *value > param->max) {
			snprintf(reason, sizeof(reason), "not a whole number from %u to %u",
				 param->min, param->max);
			return sb_refuse(text, reason);
		}
		if (base == 10)
			snprintf(text, size, "%u", *value);
		return 0;
	}
	word = match_word(param->words ?: bools, text);
	if (word < 0) {
		snprintf(reason, sizeof(reason), "neither %s nor %s", (param->words ?: bools)[1],
			 (param->words ?: bools)[0]);
		return sb_refuse(text, reason);
	}
	*value = word % 2;
	strscpy(text, (param->words ?: bools)[*value], size);
	return 0;
}

static int apply_list(struct sb_param *param, const char *text)
{
	struct sb_list *list;
	int err;

	/* The one entry may name what has gone, and is in force all the same. */
	if (param->is_single && param->list && !strcmp(text, param->text))
		return 0;
	list = sb_list_parse(text, !param->is_single);
	if (IS_ERR(list))
		return PTR_ERR(list);
	err = param->set_list(list);
	if (!err) {
		swap(param->list, list);
		/* With nothing there before or after, no probe has anything to finish. */
		if (param->list->count || (list && list->count))
			sb_filter_changed();
	}
	sb_list_free(list);
	return err;
}

static int apply_value(const struct sb_param *param, char *text)
{
	unsigned int value;
	int err = parse_value(param, text, strlen(text) + 1, &value);

	if (err)
		return err;
	err = param->set(value);
	if (err == -ENOMEM)
		sb_refuse(text, "not enough free memory");
	/* A grace period for each default would only slow the load. */
	if (!err && param->is_filter && strcmp(text, param->text ?: param->initial))
		sb_filter_changed();
	return err;
}

/* Takes @text over. */
static int apply(const struct kernel_param *kp, char *text)
{
	struct sb_param *param = kp->arg;
	int err;

	being_set = kp->name;
	if (param->is_filter)
		sb_filter_changing();
	err = param->set_list ? apply_list(param, text) : apply_value(param, text);
	if (!err && !param->is_action)
		swap(param->text, text);
	kfree(text);
	return err;
}

static char *copy_trimmed(const char *value)
{
	size_t len = strlen(value), i;

	len -= len && value[len - 1] == '\n';
	len -= len && value[len - 1] == '\r';
	/* sysfs cuts a write at a page, so a longer value may have lost its end. */
	if (len > SB_VALUE_MAX) {
		sb_refuse(value, "longer than " __stringify(SB_VALUE_MAX) " bytes");
		return ERR_PTR(-E2BIG);
	}
	for (; len && isascii(*value) && isspace(*value); len--)
		value++;
	while (len && isascii(value[len - 1]) && isspace(value[len - 1]))
		len--;
	for (i = 0; i < len; i++)
		if (iscntrl(value[i]) && value[i] != '\t')
			return ERR_PTR(sb_refuse(value, "holds a line break or control character"));
	return kstrndup(value, len, GFP_KERNEL) ?: ERR_PTR(-ENOMEM);
}

static int param_set(const char *value, const struct kernel_param *kp)
{
	struct sb_param *param = kp->arg;
	char *text;

	if (phase == CLOSED)
		return -ENODEV;
	being_set = kp->name;
	if (!value && !param->is_bool)
		return sb_refuse(kp->name, "needs a value");
	text = copy_trimmed(value ?: "Y");
	if (IS_ERR(text))
		return PTR_ERR(text);
	if (phase == LIVE)
		return apply(kp, text);
	swap(param->text, text);
	kfree(text);
	return 0;
}

static int param_get(char *buffer, const struct kernel_param *kp)
{
	const struct sb_param *param = kp->arg;

	return scnprintf(buffer, PAGE_SIZE, "%s\n", param->text ?: param->initial);
}

static void param_free(void *arg)
{
	const struct sb_param *param = arg;

	kfree(param->text);
}

const struct kernel_param_ops sb_param_ops = {
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = param_set,
	.get = param_get,
	.free = param_free,
};

static int apply_at_load(bool last)
{
	const struct kernel_param *kp;
	int err;

	for_each_param(kp) {
		struct sb_param *param = kp->arg;
		char *text;

		if (kp->ops != &sb_param_ops || param->is_last != last)
			continue;
		text = param->text ?: kstrdup(param->initial, GFP_KERNEL);
		param->text = NULL;
		err = text ? apply(kp, text) : -ENOMEM;
		if (err)
			return err;
	}
	return 0;
}

/* Apply what modprobe gave, and the defaults. */
int sb_params_init(void)
{
	int err;

	kernel_param_lock(THIS_MODULE);
	err = apply_at_load(false) ?: apply_at_load(true);
	phase = err ? CLOSED : LIVE;
	kernel_param_unlock(THIS_MODULE);
	return err;
}

void sb_params_close(void)
{
	kernel_param_lock(THIS_MODULE);
	phase = CLOSED;
	kernel_param_unlock(THIS_MODULE);
}

/* Call when no probe can run any more. */
void sb_params_exit(void)
{
	const struct kernel_param *kp;

	for_each_param(kp)
		if (kp->ops == &sb_param_ops)
			sb_list_free(((struct sb_param *)kp->arg)->list);
}

void sb_params_put_filters(struct sb_out *out)
{
	const struct kernel_param *kp;

	kernel_param_lock(THIS_MODULE);
	for_each_param(kp) {
		const struct sb_param *param = kp->arg;

		if (kp->ops != &sb_param_ops || !param->is_filter || !param->text || !*param->text)
			continue;
		if (param->set_list || strcmp(param->text, param->initial))
			sb_printf(out, " %s=%s", kp->name, param->text);
	}
	kernel_param_unlock(THIS_MODULE);
}
