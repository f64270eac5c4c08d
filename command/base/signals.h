/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Handles the signals that end a run. After the first signal, the run writes out its remaining
 * events. It stops waiting for names at a second signal, or a few seconds after the first, and a
 * few seconds later it drops any unwritten output. A first signal from the keyboard sets no such
 * deadline, because the user can press the key again.
 */
#ifndef SIGNALS_H
#define SIGNALS_H

#include <signal.h>

#include "base.h"

void signals_catch(void);
void signals_mean_haste(void);
void signals_forget(void);
void signals_report_to(int fd);
sigset_t ending_signals(void);
int signals_fd(void);
int signals_count(void);
bool is_in_a_hurry(void);
bool is_out_of_time(void);

#endif
