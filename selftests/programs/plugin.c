// SPDX-License-Identifier: GPL-2.0
/* A library for app to dlopen(). */
#include <unistd.h>

int plugin_flush(void)
{
	return dup2(-1, 104) + 1;
}
