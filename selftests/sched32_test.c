// SPDX-License-Identifier: GPL-2.0
#include "sched_test.c"
