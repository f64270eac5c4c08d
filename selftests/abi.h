/* SPDX-License-Identifier: GPL-2.0 */
/* For a test that is built both as a 64-bit and as a 32-bit program. */
#ifndef SELFTESTS_ABI_H
#define SELFTESTS_ABI_H

#include "lib.h"

/* EXPECT_CALL(), with the note that a 32-bit program's lines end in. */
#define EXPECT_ABI(tid, ...) \
	EXPECT_CALL(tid, "%s%s", text(__VA_ARGS__), sizeof(long) == 4 ? " [32-bit]" : "")

#endif
