/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The signals that end a run. After the first, the run writes what it still has. It stops waiting
 * for names at a second signal, or a few seconds after the first, and a few seconds later it drops
 * the rest. A key on the terminal sets no such deadline, since its user can press it again.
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
