// SPDX-License-Identifier: GPL-2.0
/* load_failing MODULE N PARAMETERS: load with allocation N failing. Exits with 3 if none did. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int nth = open("/proc/self/fail-nth", O_RDWR), module;
	char left[16] = {};
	long failed;

	if (argc != 4)
		return 2;
	module = open(argv[1], O_RDONLY);
	if (module < 0 || write(nth, argv[2], strlen(argv[2])) < 0)
		err(2, "cannot begin");
	failed = syscall(SYS_finit_module, module, argv[3], 0);
	if (pread(nth, left, sizeof(left) - 1, 0) < 0 || write(nth, "0", 1) < 0)
		err(2, "fail-nth");
	if (atoi(left))
		return failed ? 2 : 3;
	return !!failed;
}
