// SPDX-License-Identifier: GPL-2.0
/* Names, directories and what an inode says. */
#include <dirent.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>

#include "abi.h"

static char *timespec(struct timespec time)
{
	return text("{ tv_sec: %ld, tv_nsec: %ld }", time.tv_sec, time.tv_nsec);
}

TEST(stat_layouts)
{
	char buf[256], *head, *all;
	struct stat64 st;
	int fd;

	trace_in_scratch("*fstat*");
	fd = make_file("f");
	MUST(fchown(fd, 12, 34));
	MUST(futimens(fd, (struct timespec[]){ { 1, 2 }, { 3, 4 } }));
	MUST(fstat64(fd, &st));
	MUST(asprintf(&head,
		      "st_mode: S_IFREG|0640, st_size: 11, st_dev: %u:%u, st_ino: %llu, st_nlink: 1, st_uid: 12, st_gid: 34",
		      major(st.st_dev), minor(st.st_dev), (unsigned long long)st.st_ino));
	MUST(asprintf(&all,
		      "{ %s, st_blksize: 4096, st_blocks: 8, st_atime: { tv_sec: 1, tv_nsec: 2 }, st_mtime: { tv_sec: 3, tv_nsec: 4 }, st_ctime: %s }",
		      head, timespec(st.st_ctim)));
	syscall(SYS_fstat, fd, buf);
	EXPECT_ARGS(self, "fstat(fd: %s, statbuf: %s) = 0", named(fd), all);
	syscall(SYS_fstat, 999, buf);
	EXPECT_ARGS(self, "fstat(fd: 999, statbuf: %p) = %s", buf, failure(EBADF));
#if IS_32BIT
	syscall(SYS_fstat64, fd, buf);
	EXPECT_ARGS(self, "fstat64(fd: %s, statbuf: %s) = 0", named(fd), all);
	syscall(SYS_oldfstat, fd, buf);
	EXPECT_ARGS(self,
		    "oldfstat(fd: %s, statbuf: { %s, st_atime: 1, st_mtime: 3, st_ctime: %ld }) = 0",
		    named(fd), head, st.st_ctime);
#endif
}

TEST(devices_and_statx)
{
	char *dir = trace_in_scratch("mknodat,statx");
	struct statx stx;

	mknodat(AT_FDCWD, "p", S_IFIFO | 0600, 0);
	EXPECT_ARGS(self, "mknodat(dfd: AT_FDCWD<%s>, filename: \"p\", mode: S_IFIFO|0600) = 0",
		    dir);
	mknodat(AT_FDCWD, "c", S_IFCHR | 04600, makedev(1, 300));
	EXPECT_ARGS(self,
		    "mknodat(dfd: AT_FDCWD<%s>, filename: \"c\", mode: S_IFCHR|04600, dev: 1:300) = 0",
		    dir);
	MUST(utimensat(AT_FDCWD, "c", (struct timespec[]){ { 1, 2 }, { 3, 4 } }, 0));
	MUST(statx(AT_FDCWD, "c", AT_SYMLINK_NOFOLLOW, STATX_TYPE | STATX_MTIME, &stx));
	EXPECT_ARGS(self,
		    "statx(dfd: AT_FDCWD<%s>, filename: \"c\", flags: AT_SYMLINK_NOFOLLOW|AT_STATX_SYNC_AS_STAT, mask: STATX_TYPE|STATX_MTIME, buffer: { stx_mask: STATX_@@, stx_mode: S_IFCHR|04600, stx_size: 0, stx_dev_major: 0, stx_dev_minor: %u, stx_ino: %llu, stx_nlink: 1, stx_uid: 0, stx_gid: 0, stx_rdev_major: 1, stx_rdev_minor: 300, @@, stx_mtime: { tv_sec: 3, tv_nsec: 4 }, stx_mnt_id: %llu }) = 0",
		    dir, stx.stx_dev_minor, stx.stx_ino, stx.stx_mnt_id);
}

TEST(times_and_access)
{
	struct timespec times[] = { { 0, UTIME_OMIT }, { 3, 4 } };

	trace_self("%file");
	syscall(SYS_utimensat, AT_FDCWD, "/none", times, 0);
	EXPECT_ARGS(self,
		    "utimensat(dfd: AT_FDCWD, filename: \"/none\", utimes: [{ tv_sec: 0, tv_nsec: UTIME_OMIT }, { tv_sec: 3, tv_nsec: 4 }], flags: 0) = %s",
		    failure(ENOENT));
	syscall(SYS_faccessat2, AT_FDCWD, "/", R_OK | X_OK, AT_EACCESS);
	EXPECT_ARGS(self,
		    "faccessat2(dfd: AT_FDCWD, filename: \"/\", mode: X_OK|R_OK, flags: AT_EACCESS) = 0");
	syscall(SYS_faccessat, AT_FDCWD, "/", F_OK);
	EXPECT_ARGS(self, "faccessat(dfd: AT_FDCWD, filename: \"/\", mode: F_OK) = 0");
#ifdef SYS_utime
	syscall(SYS_utime, "/none", (long[]){ -1, 2 });
	EXPECT_ARGS(self, "utime(filename: \"/none\", times: { actime: -1, modtime: 2 }) = %s",
		    failure(ENOENT));
#endif
}

TEST(names_as_output)
{
	char *dir = trace_in_scratch("readlinkat,getcwd"), buf[99] = "##########";

	MUST(symlink("target", "l"));
	MUST(readlinkat(AT_FDCWD, "l", buf, sizeof(buf)));
	EXPECT_ARGS(self,
		    "readlinkat(dfd: AT_FDCWD<%s>, pathname: \"l\", buf: \"target\", bufsiz: 99) = 6",
		    dir);
	syscall(SYS_getcwd, buf, sizeof(buf));
	EXPECT_ARGS(self, "getcwd(buf: \"%s\", size: 99) = %zu", dir, strlen(dir) + 1);
	syscall(SYS_getcwd, buf, 1);
	EXPECT_ARGS(self, "getcwd(buf: %p, size: 1) = %s", buf, failure(ERANGE));
}

static unsigned long long inode(const char *path)
{
	struct stat64 st;

	MUST(stat64(path, &st));
	return st.st_ino;
}

TEST(directory_entries)
{
	char buf[4096], *entries;
	long len;
	int fd;

	trace_in_scratch("getdents*");
	make_file("f");
	fd = MUST(open(".", O_RDONLY));
	MUST(asprintf(&entries,
		      "[{ d_ino: %llu, d_type: DT_DIR, d_name: \".\" }, { d_ino: %llu, d_type: DT_DIR, d_name: \"..\" }, { d_ino: %llu, d_type: DT_REG, d_name: \"f\" }]",
		      inode("."), inode(".."), inode("f")));
	len = syscall(SYS_getdents64, fd, buf, sizeof(buf));
	EXPECT_ARGS(self, "getdents64(fd: %s, dirent: %s, count: 4096) = %ld", named(fd), entries,
		    len);
#ifdef SYS_getdents
	lseek(fd, 0, SEEK_SET);
	len = syscall(SYS_getdents, fd, buf, sizeof(buf));
	EXPECT_ARGS(self, "getdents(fd: %s, dirent: %s, count: 4096) = %ld", named(fd), entries,
		    len);
#endif
	for (int i = 0; i < 9; i++)
		make_file(text("%0200d", i));
	fd = MUST(open(".", O_RDONLY));
	len = syscall(SYS_getdents64, fd, buf, sizeof(buf));
	EXPECT_ARGS(self, "getdents64(fd: %s, dirent: [@@\" }, ...], count: 4096) = %ld", named(fd),
		    len);
}

TEST(extended_attributes)
{
	char *dir = trace_in_scratch("*xattr");
	char buf[64];

	set_param("string_size", "8");
	make_file("f");
	setxattr("f", "trusted.a", "one", 3, XATTR_CREATE);
	EXPECT_ARGS(self,
		    "setxattr(pathname: \"f\", name: \"trusted.a\", value: \"one\", size: 3, flags: XATTR_CREATE) = 0 [cwd %s]",
		    dir);
	getxattr("f", "trusted.a", buf, 0);
	EXPECT_ARGS(self,
		    "getxattr(pathname: \"f\", name: \"trusted.a\", value: %p, size: 0) = 3 [cwd %s]",
		    buf, dir);
	listxattr("f", buf, sizeof(buf));
	EXPECT_ARGS(self,
		    "listxattr(pathname: \"f\", list: [\"trusted.a\"], size: 64) = 10 [cwd %s]",
		    dir);
	listxattr("f", buf, 0);
	EXPECT_ARGS(self, "listxattr(pathname: \"f\", list: %p, size: 0) = 10 [cwd %s]", buf, dir);
}

TEST(file_handles)
{
	struct file_handle *handle = calloc(1, sizeof(*handle) + MAX_HANDLE_SZ);
	char *dir = trace_in_scratch("*handle_at"), *shown = "";
	int mount_id, fd;

	if (name_to_handle_at(AT_FDCWD, dir, handle, &mount_id, 0) && errno == ENOSYS)
		SKIP(return, "this kernel has no file handles");
	EXPECT_ARGS(self,
		    "name_to_handle_at(dfd: AT_FDCWD, name: \"%s\", handle: { handle_bytes: 0 } => { handle_bytes: %u }, mnt_id: %p, flag: 0) = %s",
		    dir, handle->handle_bytes, &mount_id, failure(EOVERFLOW));
	MUST(name_to_handle_at(AT_FDCWD, dir, handle, &mount_id, 0));
	for (unsigned int i = 0; i < handle->handle_bytes; i++)
		shown = text("%s%02x", shown, handle->f_handle[i]);
	shown = text("{ handle_bytes: %u, handle_type: %d, f_handle: 0x%s }", handle->handle_bytes,
		     handle->handle_type, shown);
	EXPECT_ARGS(self,
		    "name_to_handle_at(dfd: AT_FDCWD, name: \"%s\", handle: { handle_bytes: %u } => %s, mnt_id: [%d], flag: 0) = 0",
		    dir, handle->handle_bytes, shown, mount_id);
	fd = open_by_handle_at(AT_FDCWD, handle, O_RDONLY);
	EXPECT_ARGS(self,
		    "open_by_handle_at(mountdirfd: AT_FDCWD, handle: %s, flags: O_RDONLY) = %d<%s>",
		    shown, fd, dir);
}

TEST_HARNESS_MAIN_IN_BOTH_ABIS
