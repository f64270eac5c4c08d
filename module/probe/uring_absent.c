// SPDX-License-Identifier: GPL-2.0
/* In place of uring_hooks.c, for a kernel whose requests we cannot read. No op ever begins. */
#include "uring.h"

void sb_uring_update(void)
{
}

bool sb_request_has_result(const struct io_kiocb *request, const struct sb_completion *completion)
{
	return false;
}
