// SPDX-License-Identifier: GPL-2.0
/* File systems. What is mounted here goes with the test's own mount namespace. */
#include <sched.h>
#include <sys/mount.h>
#include <sys/quota.h>
#include <sys/statfs.h>

#include "abi.h"

/* Since Linux 6.8, with the same numbers everywhere. */
#define NR_STATMOUNT		457
#define MNT_ID_UNIQUE		0x4000
#define MNT_POINT_AND_FS_TYPE	0x30

static char *start(const char *syscalls)
{
	char *dir;

	MUST(unshare(CLONE_NEWNS));
	MUST(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	dir = trace_in_scratch(syscalls);
	MUST(mount("none", dir, "tmpfs", MS_NOSUID | MS_NOATIME, "size=40k,nr_inodes=7"));
	return dir;
}

TEST(mount_and_statfs)
{
	char *dir = start("%file"), *shown;
	struct statfs fs;

	EXPECT_ARGS(self,
		    "mount(dev_name: \"none\", dir_name: \"%s\", type: \"tmpfs\", flags: MS_NOSUID|MS_NOATIME, data: \"size=40k,nr_inodes=7\") = 0 [cwd %s]",
		    dir, dir);
	MUST(syscall(SYS_statfs, dir, &fs));
	MUST(asprintf(&shown,
		      "{ f_type: TMPFS_MAGIC, f_bsize: 4096, f_blocks: 10, f_bfree: 10, f_bavail: 10, f_files: 7, f_ffree: 6, f_fsid: [0x%x, 0x%x], f_namelen: 255, f_frsize: 4096, f_flags: ST_NOSUID|ST_VALID|ST_NOATIME }",
		      fs.f_fsid.__val[0], fs.f_fsid.__val[1]));
	EXPECT_ARGS(self, "statfs(pathname: \"%s\", buf: %s) = 0", dir, shown);
#if IS_32BIT
	syscall(SYS_statfs64, dir, sizeof(struct statfs64), &(struct statfs64){});
	EXPECT_ARGS(self, "statfs64(pathname: \"%s\", sz: 84, buf: %s) = 0", dir, shown);
#endif
	umount2(dir, MNT_DETACH);
	EXPECT_ARGS(self, "umount2(name: \"%s\", flags: MNT_DETACH) = 0", dir);
}

TEST(new_interface)
{
	int err;
	struct mount_attr attr = { MOUNT_ATTR_RDONLY, MOUNT_ATTR__ATIME, MS_PRIVATE };
	char *dir = start("fs*,mount_setattr");
	int fd = fsopen("tmpfs", FSOPEN_CLOEXEC);

	EXPECT_ARGS(self, "fsopen(_fs_name: \"tmpfs\", flags: FSOPEN_CLOEXEC) = %s", named(fd));
	fsconfig(fd, FSCONFIG_SET_STRING, "size", "1m", 0);
	EXPECT_ARGS(self,
		    "fsconfig(fd: %s, cmd: FSCONFIG_SET_STRING, _key: \"size\", _value: \"1m\") = 0",
		    named(fd));
	fsconfig(fd, FSCONFIG_CMD_CREATE, NULL, NULL, 0);
	EXPECT_ARGS(self, "fsconfig(fd: %s, cmd: FSCONFIG_CMD_CREATE) = 0", named(fd));
	fsconfig(999, FSCONFIG_SET_FD, "source", NULL, fd);
	EXPECT_ARGS(self, "fsconfig(fd: 999, cmd: FSCONFIG_SET_FD, _key: \"source\", aux: %s) = %s",
		    named(fd), failure(EBADF));
	err = mount_setattr(AT_FDCWD, dir, AT_RECURSIVE, &attr, sizeof(attr)) ? errno : 0;
	EXPECT_ARGS(self,
		    "mount_setattr(dfd: AT_FDCWD, path: \"%s\", flags: AT_RECURSIVE, uattr: { attr_set: MOUNT_ATTR_RDONLY, attr_clr: MOUNT_ATTR__ATIME, propagation: MS_PRIVATE }, usize: 32) = %s",
		    dir, err == ENOSYS ? failure(err) : "0");
}

TEST(statmount_strings)
{
	char *dir = start("statmount");
	__u64 request[3] = { sizeof(request), 0, MNT_POINT_AND_FS_TYPE };
	__u32 reply[256];
	struct statx stx;

	MUST(statx(AT_FDCWD, dir, 0, MNT_ID_UNIQUE, &stx));
	request[1] = stx.stx_mnt_id;
	if (syscall(NR_STATMOUNT, request, reply, sizeof(reply), 0) && errno == ENOSYS)
		SKIP(return, "this kernel has no statmount");
	EXPECT_ARGS(self,
		    "statmount(req: { size: 24, mnt_id: %llu, param: STATMOUNT_MNT_POINT|STATMOUNT_FS_TYPE }, buf: { size: %u, mask: STATMOUNT_MNT_POINT|STATMOUNT_FS_TYPE, fs_type: \"tmpfs\", mnt_point: \"%s\" }, bufsize: 1024, flags: 0) = 0",
		    request[1], reply[0], dir);
}

TEST(quotas)
{
	struct dqblk limits = { 1, 2, 3, 4, 5, 6, 7, 8, QIF_BLIMITS };
	char *result;

	trace_self("quotactl");
	result = outcome(quotactl(QCMD(Q_SETQUOTA, GRPQUOTA), "/none", 9, (char *)&limits));
	EXPECT_ARGS(self,
		    "quotactl(cmd: QCMD(Q_SETQUOTA, GRPQUOTA), special: \"/none\", id: 9, addr: { dqb_bhardlimit: 1, dqb_bsoftlimit: 2, dqb_curspace: 3, dqb_ihardlimit: 4, dqb_isoftlimit: 5, dqb_curinodes: 6, dqb_btime: 7, dqb_itime: 8, dqb_valid: QIF_BLIMITS }) = %s",
		    result);
	result = outcome(quotactl(QCMD(Q_GETINFO, USRQUOTA), "/none", 9, (char *)&limits));
	EXPECT_ARGS(self,
		    "quotactl(cmd: QCMD(Q_GETINFO, USRQUOTA), special: \"/none\", addr: %p) = %s",
		    &limits, result);
}

TEST_HARNESS_MAIN_IN_BOTH_ABIS
