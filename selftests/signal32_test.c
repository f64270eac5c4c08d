// SPDX-License-Identifier: GPL-2.0
#include "signal_test.c"
