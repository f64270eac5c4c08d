// SPDX-License-Identifier: GPL-2.0
/*
 * Replaces uring_hooks.c on kernels whose io_uring requests are private. It attaches no probe, so
 * no operation is ever traced.
 */
#include "uring.h"

void sb_uring_update(void)
{
}

bool sb_request_has_result(const struct io_kiocb *request, const struct sb_completion *completion)
{
	return false;
}
