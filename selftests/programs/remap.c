// SPDX-License-Identifier: GPL-2.0
/* remap LIBRARY TWIN: calls one address, which the two libraries' code takes turns at. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int (*function)(void) = dlsym(dlopen(argv[1], RTLD_NOW), "plugin_flush");
	int files[] = { open(argv[1], O_RDONLY), open(argv[2], O_RDONLY) };
	char *page = (char *)((uintptr_t)function & -getpagesize());
	Dl_info library;

	if (!dladdr(function, &library))
		return 1;
	for (int turn = 0; turn < 100; turn++) {
		if (mmap(page, getpagesize(), PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED,
			 files[turn % 2], page - (char *)library.dli_fbase) != page)
			return 1;
		function();
	}
	return 0;
}
