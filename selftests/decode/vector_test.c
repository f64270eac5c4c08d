// SPDX-License-Identifier: GPL-2.0
/* Vectored I/O. */
#include <sys/mman.h>
#include <sys/uio.h>

#include "abi.h"

#define HELLO	"[{ iov_base: \"hell\"..., iov_len: 5 }, { iov_base: \"he\", iov_len: 2 }]"

static char *const hello = "hello";
static char buffer[12];
static struct iovec out[] = { { hello, 5 }, { hello, 2 } };
static struct iovec in[] = { { buffer, 4 }, { buffer + 4, 4 }, { buffer + 8, 4 } };

/* What @in shows once it has all of @out. */
static char *filled(void)
{
	return text("[%s, %s, { iov_base: %p, iov_len: 4 }]", "{ iov_base: \"hell\", iov_len: 4 }",
		    "{ iov_base: \"ohe\", iov_len: 4 }", buffer + 8);
}

TEST(bytes_show_only_when_asked_for_and_filled)
{
	struct iovec many[33] = {};
	int ends[2];

	MUST(pipe2(ends, O_NONBLOCK));
	trace_self("readv,writev,vmsplice");
	writev(ends[1], out, 2);
	EXPECT_ARGS(self,
		    "writev(fd: %d<pipe:@@>, vec: [{ iov_base: %p, iov_len: 5 }, { iov_base: %p, iov_len: 2 }], vlen: 2) = 7",
		    ends[1], hello, hello);
	set_param("string_size", "4");
	readv(ends[0], in, 3);
	EXPECT_ARGS(self, "readv(fd: %d<pipe:@@>, vec: %s, vlen: 3) = 7", ends[0], filled());
	readv(ends[0], in, 1);
	EXPECT_ARGS(self,
		    "readv(fd: %d<pipe:@@>, vec: [{ iov_base: %p, iov_len: 4 }], vlen: 1) = %s",
		    ends[0], buffer, failure(EAGAIN));
	writev(ends[1], many, ARRAY_SIZE(many));
	EXPECT_ARGS(self,
		    "writev(fd: %d<pipe:@@>, vec: [@@{ iov_base: NULL, iov_len: 0 }, ...], vlen: 33) = 0",
		    ends[1]);

	vmsplice(ends[1], untouched(out, sizeof(out)), 2, SPLICE_F_NONBLOCK);
	EXPECT_ARGS(self,
		    "vmsplice(fd: %d<pipe:@@>, uiov: " HELLO
		    ", nr_segs: 2, flags: SPLICE_F_NONBLOCK) = 7",
		    ends[1]);
	vmsplice(ends[0], in, 3, 0);
	EXPECT_ARGS(self, "vmsplice(fd: %d<pipe:@@>, uiov: %s, nr_segs: 3, flags: 0) = 7", ends[0],
		    filled());
}

TEST(positions)
{
	int fd = MUST(memfd_create("file", 0));

	trace_self("preadv*,pwritev*");
	set_param("string_size", "4");
	pwritev64(fd, out, 2, 5000000000);
	EXPECT_ARGS(self, "pwritev(fd: %d<@@>, vec: " HELLO ", vlen: 2, pos_l: 5000000000) = 7",
		    fd);
	preadv64(fd, in, 3, 5000000000);
	EXPECT_ARGS(self, "preadv(fd: %d<@@>, vec: %s, vlen: 3, pos_l: 5000000000) = 7", fd,
		    filled());
	pwritev64v2(fd, out, 2, 0, RWF_DSYNC | RWF_APPEND);
	EXPECT_ARGS(self,
		    "pwritev2(fd: %d<@@>, vec: " HELLO
		    ", vlen: 2, pos_l: 0, flags: RWF_DSYNC|RWF_APPEND) = 7",
		    fd);
	preadv64v2(fd, in, 0, -1, 0);
	EXPECT_ARGS(self, "preadv2(fd: %d<@@>, vec: [], vlen: 0, pos_l: -1, flags: 0) = 0", fd);
}

TEST_HARNESS_MAIN_IN_BOTH_ABIS
