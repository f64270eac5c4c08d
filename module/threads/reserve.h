/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_RESERVE_H
#define SB_RESERVE_H

int sb_reserve_init(void);
void sb_reserve_exit(void);
size_t sb_reserve_bytes(void);

/* SB_TASK_SIZE bytes for kfree(), or NULL. For a probe. */
void *sb_reserve_take(void);

#endif
