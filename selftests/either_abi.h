/* SPDX-License-Identifier: GPL-2.0 */
/* For cases that run in a 64-bit and in a 32-bit program. */
#ifndef SELFTESTS_EITHER_ABI_H
#define SELFTESTS_EITHER_ABI_H

#include "kselftest_harness.h"
#include "lib.h"

/* As EXPECT_CALL(), with the note that this program's ABI gets. */
#define EXPECT_LINE(tid, ...) \
	EXPECT_CALL(tid, "%s%s", text(__VA_ARGS__), sizeof(long) == 4 ? " [32-bit]" : "")

#endif
