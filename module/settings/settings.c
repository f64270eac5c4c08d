// SPDX-License-Identifier: GPL-2.0
/* How any parameter is parsed, applied to an instance and read back. */
#include <linux/ctype.h>
#include <linux/slab.h>

#include "probe/probe.h"
#include "settings.h"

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
	if (word < 0 && param->words && param->words[2]) {
		snprintf(reason, sizeof(reason), "not %s, %s or %s", param->words[0],
			 param->words[1], param->words[2]);
		return sb_refuse(text, reason);
	}
	if (word < 0) {
		snprintf(reason, sizeof(reason), "neither %s nor %s", (param->words ?: bools)[1],
			 (param->words ?: bools)[0]);
		return sb_refuse(text, reason);
	}
	*value = param->words ? word : word % 2;
	strscpy(text, (param->words ?: bools)[*value], size);
	return 0;
}

static int apply_list(struct sb_instance *instance, const struct sb_param *param,
		      struct sb_setting *setting, const char *text)
{
	struct sb_list *list;
	int err;

	/* The one entry may name what has gone, and is in force all the same. */
	if (param->is_single && setting->list && !strcmp(text, setting->text))
		return 0;
	list = sb_list_parse(text, !param->is_single);
	if (IS_ERR(list))
		return PTR_ERR(list);
	err = param->set_list(&instance->filter, list);
	if (!err) {
		bool had_entries = setting->list && setting->list->count;

		if (had_entries || list->count)
			sb_probes_update(instance);
		/* Readers apply the filter too, even while no probe does. */
		if (had_entries && !instance->is_enabled)
			synchronize_rcu_expedited();
		swap(setting->list, list);
	}
	sb_list_free(list);
	return err;
}

static int apply_value(struct sb_instance *instance, const struct sb_param *param,
		       const struct sb_setting *setting, char *text)
{
	unsigned int value;
	int err = parse_value(param, text, strlen(text) + 1, &value);

	if (err)
		return err;
	if (!param->set_filter)
		return param->set(instance, value);
	err = param->set_filter(&instance->filter, value);
	if (!err && strcmp(text, setting->text ?: param->initial))
		sb_probes_update(instance);
	return err;
}

static bool is_filter(const struct sb_param *param)
{
	return param->set_list || param->set_filter;
}

/**
 * sb_settings_apply() - give one parameter of an instance a new value
 * @instance: whose
 * @kp: the parameter
 * @text: from sb_copy_value(); it is taken over
 *
 * Return: 0, or an error that sb_last_refusal() explains. The old value then stays.
 */
int sb_settings_apply(struct sb_instance *instance, const struct kernel_param *kp, char *text)
{
	struct sb_setting *setting = &instance->settings[kp - THIS_MODULE->kp];
	const struct sb_param *param = kp->arg;
	int err;

	sb_assert_settings_locked();
	sb_begin_setting(kp->name);
	if (is_filter(param))
		sb_filter_stamp(&instance->filter);
	err = param->set_list ? apply_list(instance, param, setting, text) :
				apply_value(instance, param, setting, text);
	if (err && !*sb_last_refusal())
		sb_refuse(text, err == -ENOMEM ? "not enough free memory" : "it cannot be applied");
	if (!err && !param->is_action)
		swap(setting->text, text);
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

/* The parameter that @given is another name for, or else @given. */
const struct kernel_param *sb_resolve_alias(const struct kernel_param *given)
{
	const struct sb_param *param = given->arg;
	const struct kernel_param *kp;

	sb_for_each_param(kp)
		if (kp->arg == param->alias_of)
			return kp;
	return given;
}

/* Takes @text over, and returns it as a plain number if it has a unit. An alias needs one. */
static char *without_unit(const struct kernel_param *kp, char *text)
{
	const struct sb_param *param = sb_resolve_alias(kp)->arg;
	unsigned int number;
	char reason[64];
	char *plain;

	if (sb_parse_quantity(param->quantity, text, &number)) {
		plain = kasprintf(GFP_KERNEL, "%u", number) ?: ERR_PTR(-ENOMEM);
	} else if (sb_is_alias(kp) && strcmp(text, "0")) {
		snprintf(reason, sizeof(reason), "give it as in %s", param->quantity->example);
		plain = ERR_PTR(sb_refuse(text, reason));
	} else {
		return text;
	}
	kfree(text);
	return plain;
}

/* @value as the parsers take it, for kfree(); or an ERR_PTR(). It is NULL if there was no "=". */
char *sb_copy_value(const struct kernel_param *kp, const char *value)
{
	const struct sb_param *param = sb_resolve_alias(kp)->arg;
	char *text;

	sb_assert_settings_locked();
	sb_begin_setting(kp->name);
	if (!value && !param->is_bool)
		return ERR_PTR(sb_refuse(kp->name, "needs a value"));
	text = copy_trimmed(value ?: "Y");
	return param->quantity && !IS_ERR(text) ? without_unit(kp, text) : text;
}

/* What an owner does last. */
void sb_instance_stop(struct sb_instance *instance)
{
	sb_assert_settings_locked();
	sb_probes_enable(instance, false);
	sb_instance_end(instance);
}

const char *sb_value_of(const struct sb_instance *instance, const struct kernel_param *kp)
{
	const struct sb_param *param = kp->arg;

	sb_assert_settings_locked();
	return instance->settings[kp - THIS_MODULE->kp].text ?: param->initial;
}

/* As a line for each parameter; or else, on one line, the filters that are in force. */
void sb_settings_put(const struct sb_instance *instance, struct sb_out *out, bool only_filters)
{
	const struct kernel_param *kp;

	sb_lock_settings();
	sb_for_each_param(kp) {
		const char *value = sb_value_of(instance, kp);
		const struct sb_param *param = kp->arg;

		if (sb_is_alias(kp))
			continue;
		if (!only_filters)
			sb_printf(out, "%s=%s\n", kp->name, value);
		else if (is_filter(param) && strcmp(value, param->set_list ? "" : param->initial))
			sb_printf(out, " %s=%s", kp->name, value);
	}
	sb_unlock_settings();
}
