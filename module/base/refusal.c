// SPDX-License-Identifier: GPL-2.0
/* Why a parameter's value was refused: for the kernel's log, and for whoever set it. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/printk.h>
#include <linux/string.h>

#include "compat.h"
#include "list.h"

/* Both are under the settings lock. */
static const char *being_set;
static char refusal[SB_REFUSAL_MAX];

/**
 * sb_begin_setting() - name the parameter that refusals are about from now on
 * @name: it has to last until the next call
 */
void sb_begin_setting(const char *name)
{
	sb_assert_settings_locked();
	being_set = name;
	*refusal = '\0';
}

/**
 * sb_refuse() - say why the parameter that is being set refuses a word
 * @word: what the user gave
 * @reason: in a few words
 *
 * Return: -EINVAL
 */
int sb_refuse(const char *word, const char *reason)
{
	sb_assert_settings_locked();
	snprintf(refusal, sizeof(refusal), "%s: \"%*pEhp\": %s", being_set, (int)strnlen(word, 128),
		 word, reason);
	pr_err("%s\n", refusal);
	return -EINVAL;
}

/* Empty if nothing was refused since sb_begin_setting(). */
const char *sb_last_refusal(void)
{
	sb_assert_settings_locked();
	return refusal;
}
