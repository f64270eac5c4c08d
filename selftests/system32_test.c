// SPDX-License-Identifier: GPL-2.0
#include "system_test.c"
