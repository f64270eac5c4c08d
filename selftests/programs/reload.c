// SPDX-License-Identifier: GPL-2.0
/* reload MODULE COUNT PARAMETERS: load it, wait for it to record, unload it, so many times. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static long calls_recorded(void)
{
	FILE *stats = fopen("/sys/kernel/debug/sysbeauty/stats", "r");
	long calls;

	if (!stats || fscanf(stats, "calls: %ld", &calls) != 1)
		err(1, "stats");
	fclose(stats);
	return calls;
}

int main(int argc, char **argv)
{
	int module;

	if (argc != 4)
		return 2;
	module = open(argv[1], O_RDONLY);
	for (int n = 1; n <= atoi(argv[2]); n++) {
		if (syscall(SYS_finit_module, module, argv[3], 0))
			err(1, "load %d", n);
		while (!calls_recorded())
			usleep(10000);
		if (syscall(SYS_delete_module, "sysbeauty", O_NONBLOCK))
			err(1, "unload %d", n);
		if (n % 50 == 0)
			dprintf(STDOUT_FILENO, "# %d loads\n", n);
	}
	return 0;
}
