/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_PARAM_H
#define SB_PARAM_H

#include <linux/moduleparam.h>

#include "base/list.h"
#include "base/text.h"

#define SB_VALUE_MAX	4094

/* It is a list if it has @set_list, else one of @words if it has those, else a number. */
struct sb_param {
	const char *initial;
	int (*set_list)(struct sb_list *list);
	int (*set)(unsigned int value);
	const char *const *words;	/* ends with NULL */
	unsigned int min;
	unsigned int max;
	bool is_bool : 1;
	bool is_single : 1;		/* a list of at most one entry, taken as it is */
	bool is_filter : 1;		/* shown in trace's header */
	bool is_action : 1;		/* keeps no value */
	bool is_last : 1;		/* at load, applied after the others */

	char *text;			/* what reads back; before init, what modprobe gave */
	struct sb_list *list;
};

extern const struct kernel_param_ops sb_param_ops;

int sb_params_init(void);
void sb_params_close(void);
void sb_params_exit(void);
void sb_params_put_filters(struct sb_out *out);

#endif
