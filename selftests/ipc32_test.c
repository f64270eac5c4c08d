// SPDX-License-Identifier: GPL-2.0
/* The same cases, with the layouts and calls of a 32-bit program. */
#include "ipc_test.c"
