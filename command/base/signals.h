/* SPDX-License-Identifier: GPL-2.0 */
/* The signals that end a run. The first asks for the rest of the output, and a second for haste. */
#ifndef SIGNALS_H
#define SIGNALS_H

#include "base.h"

void signals_catch(void);
void signals_mean_haste(void);
void signals_forget(void);
int signals_fd(void);
int signals_count(void);
void signals_pass_on(pid_t child);

static inline bool is_in_a_hurry(void)
{
	return signals_count() > 1;
}

#endif
