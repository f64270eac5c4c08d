// SPDX-License-Identifier: GPL-2.0
/* The same cases, with the 32-bit calls and layouts. */
#include "sched_test.c"
