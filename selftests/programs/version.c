// SPDX-License-Identifier: GPL-2.0
/* A library in two versions. The second ends its program for lack of a file. */
#include <unistd.h>

static void __attribute__((constructor)) start(void)
{
	if (access(VERSION == 1 ? "/etc/passwd" : "/etc/version2.conf", R_OK))
		_exit(3);
}
