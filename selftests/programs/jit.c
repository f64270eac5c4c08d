// SPDX-License-Identifier: GPL-2.0
/* Makes a call from code that it has written, and names that code argv[1] in its perf map. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A frame, and a call of the first argument. */
#ifdef __x86_64__
static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
#else
static const unsigned int code[] = { 0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd, 0xd65f03c0 };
#endif

static int marked_call(void)
{
	return dup2(0, 101) + 1;
}

int main(int argc, char **argv)
{
	char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[32], byte;
	FILE *map;

	memcpy(page, code, sizeof(code));
	__builtin___clear_cache(page, page + sizeof(code));
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	fprintf(map, "%lx 100 replaced\n%lx %zx %s\n", (long)page, (long)page, sizeof(code),
		argv[1]);
	fclose(map);
	((int (*)(int (*)(void)))page)(marked_call);
	return read(0, &byte, 1) < 0;
}
