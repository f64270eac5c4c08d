// SPDX-License-Identifier: GPL-2.0
/* The same cases, with the layouts and calls of a 32-bit program. */
#define _FILE_OFFSET_BITS 64
#include "socket_test.c"
