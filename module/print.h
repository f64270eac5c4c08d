/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_PRINT_H
#define SB_PRINT_H

#include "syscalls/table.h"

/* Facts are bounded, and so is what any of them grows to; this is well above that. */
#define SB_LINE_MAX	SZ_256K

/* The parameters' current values. A reader copies them when it opens a file. */
extern struct sb_options sb_options;

void sb_print_record(struct sb_printer *p, const struct sb_record *record);
void sb_print_loss(struct sb_printer *p, int cpu, u64 count);
void sb_print_time(struct sb_printer *p, u64 ns, unsigned int width);

#endif
