// SPDX-License-Identifier: GPL-2.0
/* Calls that are newer than the running kernel. The numbers are from Linux's syscall.tbl. */
#include "abi.h"

#define NR_FCHMODAT2	452
#define NR_MSEAL	462
#define NR_SETXATTRAT	463
#define NR_FCHROOT	472

TEST(they_have_names_and_arguments)
{
	struct {
		__u64 value;
		__u32 size, flags;
	} args = { (uintptr_t)"v", 1 };
	char *result;

	trace_self("setxattrat,fchmodat2,mseal");
	result = outcome(syscall(NR_SETXATTRAT, AT_FDCWD, "/nowhere", AT_SYMLINK_NOFOLLOW, "user.a",
				 &args, sizeof(args)));
	EXPECT_ARGS(self,
		    "setxattrat(dfd: AT_FDCWD, path: \"/nowhere\", at_flags: AT_SYMLINK_NOFOLLOW, name: \"user.a\", args: { @@ }, size: 16) = %s",
		    result);
	result = outcome(syscall(NR_FCHMODAT2, AT_FDCWD, "/nowhere", 0600, 0));
	EXPECT_ARGS(self,
		    "fchmodat2(dfd: AT_FDCWD, filename: \"/nowhere\", mode: 0600, flags: 0) = %s",
		    result);
	result = outcome(syscall(NR_MSEAL, 1, 4096, 0));
	EXPECT_ARGS(self, "mseal(start: 0x1, len: 4096, flags: 0) = %s", result);
}

TEST(they_are_in_their_classes_and_are_counted)
{
	char *result;

	trace_self("%desc");
	result = outcome(syscall(NR_FCHROOT, -1, 0));
	EXPECT_ARGS(self, "fchroot(fd: -1, flags: 0) = %s", result);
	EXPECT_EQ(1, occurrences(read_file(FILES "summary"), "fchroot"));
}

TEST_HARNESS_MAIN_IN_BOTH_ABIS
