/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_HOOKS_H
#define SB_HOOKS_H

/* Serialised by the parameter lock. */
int sb_hooks_enable(unsigned int enable);
bool sb_hooks_are_enabled(void);
void sb_hooks_catch_up(void);

#endif
