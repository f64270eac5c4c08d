/* SPDX-License-Identifier: GPL-2.0 */
/* The parameters of this run: the user's, and then what the report and the run add. */
#ifndef SETTINGS_H
#define SETTINGS_H

#include "base/map.h"

struct setting {
	char *name;
	char *value;	/* NULL once it has been taken back */
};

extern struct map settings;

const char *setting(const char *name);
__u64 number_setting(const char *name, __u64 otherwise, __u64 most);
void set(const char *name, const char *value);
void set_unless_given(const char *name, const char *value);
void add_to_list(const char *name, const char *entries);
void set_as_typed(const char *assignment);
bool has_setting_among(const char *names);
bool is_filter(const char *name);

#endif
