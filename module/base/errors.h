/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_ERRORS_H
#define SB_ERRORS_H

#include <linux/errno.h>

#include "text.h"

#define SB_NR_ERRORS	(ENOGRACE + 1)

/* The codes that the program sees as a restart or as EINTR. */
static inline bool sb_is_restart(long error)
{
	return error == ERESTARTSYS || error == ERESTARTNOINTR ||
	       error == ERESTARTNOHAND || error == ERESTART_RESTARTBLOCK;
}

const char *sb_error_name(unsigned long error);
void sb_put_error(struct sb_out *out, unsigned long error, bool has_marks);

#endif
