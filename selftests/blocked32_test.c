// SPDX-License-Identifier: GPL-2.0
/* The same, with a 32-bit program's layouts. */
#include "blocked_test.c"
