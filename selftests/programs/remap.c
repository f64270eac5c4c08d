// SPDX-License-Identifier: GPL-2.0
/* remap LIBRARY TWIN: calls one address, which the two libraries' code takes turns at. */
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	/* glibc's handle is the library's link_map. */
	struct link_map *library = dlopen(argv[1], RTLD_NOW);
	void *function = dlsym(library, "plugin_flush");
	int files[] = { open(argv[1], O_RDONLY), open(argv[2], O_RDONLY) };
	unsigned long page = (unsigned long)function & -getpagesize();

	for (int turn = 0; turn < 100; turn++) {
		if (mmap((void *)page, getpagesize(), PROT_READ | PROT_EXEC,
			 MAP_PRIVATE | MAP_FIXED, files[turn % 2],
			 page - library->l_addr) == MAP_FAILED)
			return 1;
		((int (*)(void))function)();
	}
	return 0;
}
