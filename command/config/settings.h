/* SPDX-License-Identifier: GPL-2.0 */
/* The parameters of this run: first the user's, and then those that the report and the run add. */
#ifndef SETTINGS_H
#define SETTINGS_H

#include "base/base.h"

/* The most that the module's stack parameter takes. */
#define MOST_FRAMES	32
#define DEEPEST_STACK	G_STRINGIFY(MOST_FRAMES)

/* The filters that choose among a thread's calls, apart from min_duration_us. */
#define CALL_FILTERS	"syscalls ops target paths errors symbols"
#define THREAD_FILTERS	"pids tids comms uids cgroup"
/* The value of syscalls that selects none. */
#define NO_CALLS	"!all"

struct setting {
	char *name;
	char *value;
};

/* Returns an array of struct setting, in the order in which they were first set. */
const GArray *settings(void);

const char *setting(const char *name);
bool bool_setting(const char *name, bool otherwise);
__u64 number_setting(const char *name, __u64 otherwise, __u64 most);
void set(const char *name, const char *value);
void set_unless_given(const char *name, const char *value);
void add_to_list(const char *name, const char *entries);
void set_as_typed(const char *assignment);
__u64 duration_in(const char *name, const char *value);
__u64 size_in(const char *name, const char *value);
bool has_setting_among(const char *names);
bool is_filter(const char *name);

#endif
