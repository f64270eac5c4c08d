// SPDX-License-Identifier: GPL-2.0
/* Mappings and memory policy. */
#include <linux/mempolicy.h>
#include <sys/mman.h>

#include "abi.h"

#if IS_32BIT
#define MMAP	"mmap2"
#define OFFSET	"pgoff: 1"
#else
#define MMAP	"mmap"
#define OFFSET	"off: 4096"
#endif

TEST(mappings)
{
	int fd = MUST(memfd_create("m", 0));
	void *at;

	trace_self("%memory");
	at = mmap(NULL, 10, PROT_READ, MAP_SHARED, fd, 4096);
	EXPECT_ARGS(self,
		    "%s(addr: NULL, len: 10, prot: PROT_READ, flags: MAP_SHARED, fd: %s, %s) = %p",
		    MMAP, named(fd), OFFSET, at);
	mmap(at, 0, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | 21 << MAP_HUGE_SHIFT, fd, 4096);
	EXPECT_ARGS(self,
		    "%s(addr: %p, len: 0, prot: PROT_NONE, flags: MAP_PRIVATE|MAP_ANONYMOUS|MAP_HUGE_2MB, fd: %d, %s) = %s",
		    MMAP, at, fd, OFFSET, failure(EINVAL));
	syscall(SYS_mremap, at, 10, 20, 0, BAD_ADDRESS);
	EXPECT_ARGS(self, "mremap(addr: %p, old_len: 10, new_len: 20, flags: 0) = %p", at, at);
	syscall(SYS_mremap, at, 10, 20, MREMAP_FIXED, BAD_ADDRESS);
	EXPECT_ARGS(self,
		    "mremap(addr: %p, old_len: 10, new_len: 20, flags: MREMAP_FIXED, new_addr: 0x1000) = %s",
		    at, failure(EINVAL));
#if IS_32BIT
	at = (void *)syscall(SYS_mmap, (long[]){ 0, 10, PROT_READ, MAP_SHARED, fd, 4096 });
	EXPECT_ARGS(self,
		    "mmap(arg: { addr: NULL, len: 10, prot: PROT_READ, flags: MAP_SHARED, fd: %s, offset: 4096 }) = %p",
		    named(fd), at);
#endif
}

TEST(residence)
{
	char *at = mmap(NULL, 8192, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	unsigned char pages[2];

	trace_self("mincore");
	*at = 1;
	mincore(at, 4097, pages);
	EXPECT_ARGS(self, "mincore(start: %p, len: 4097, vec: [1, 0]) = 0", at);
}

TEST(policy)
{
	unsigned long nodes[2] = { 1 };
	int mode;

	trace_self("*mempolicy");
	if (syscall(SYS_set_mempolicy, MPOL_BIND | MPOL_F_STATIC_NODES, nodes, 65) &&
	    errno == ENOSYS)
		SKIP(return, "this kernel has no NUMA");
	EXPECT_ARGS(self,
		    "set_mempolicy(mode: MPOL_BIND|MPOL_F_STATIC_NODES, nmask: [0], maxnode: 65) = 0");
	syscall(SYS_get_mempolicy, &mode, nodes, 65, NULL, 0);
	EXPECT_ARGS(self,
		    "get_mempolicy(policy: [MPOL_BIND|MPOL_F_STATIC_NODES], nmask: [0], maxnode: 65, addr: NULL, flags: 0) = 0");
}

TEST_HARNESS_MAIN_IN_BOTH_ABIS
