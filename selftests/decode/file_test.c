// SPDX-License-Identifier: GPL-2.0
/* Opening files, and what is done through a descriptor. */
#include <linux/falloc.h>
#include <linux/openat2.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/mount.h>

#include "abi.h"

TEST(paths)
{
	char *dir = trace_in_scratch("openat"), *deep = text("/%0149d/%0149d", 1, 2);
	int fd;

	syscall(SYS_openat, AT_FDCWD, deep, O_RDONLY, 0777);
	EXPECT_ARGS(self, "openat(dfd: AT_FDCWD, filename: \"%s\", flags: O_RDONLY) = %s", deep,
		    failure(ENOENT));
	fd = syscall(SYS_openat, AT_FDCWD, "new", O_WRONLY | O_CREAT | O_CLOEXEC, 0640);
	EXPECT_ARGS(self,
		    "openat(dfd: AT_FDCWD<%s>, filename: \"new\", flags: O_WRONLY|O_CREAT|O_CLOEXEC, mode: 0640) = %d<%s/new>",
		    dir, fd, dir);
	fd = syscall(SYS_openat, AT_FDCWD, ".", O_RDWR | O_TMPFILE, 0600);
	EXPECT_ARGS(self,
		    "openat(dfd: AT_FDCWD<%s>, filename: \".\", flags: O_RDWR|O_TMPFILE, mode: 0600) = %s",
		    dir, named(fd));
	fd = syscall(SYS_openat, AT_FDCWD, untouched("/dev/null", 10), O_RDWR, 0);
	EXPECT_ARGS(self,
		    "openat(dfd: AT_FDCWD, filename: \"/dev/null\", flags: O_RDWR) = %d</dev/null>",
		    fd);
	syscall(SYS_openat, 999, BAD_ADDRESS, O_RDONLY, 0);
	EXPECT_ARGS(self, "openat(dfd: 999, filename: 0x1000, flags: O_RDONLY) = %s",
		    failure(EFAULT));
}

TEST(names_forge_nothing)
{
	char *dir = trace_in_scratch("fsync,unlinkat");
	int fd = make_file("x>) = 0 [");

	fsync(fd);
	EXPECT_ARGS(self, "fsync(fd: %d<%s/x\\x3e) = 0 [>) = 0", fd, dir);
	/* NEL is a C1 control, and U+200F a bidirectional one. */
	unlinkat(AT_FDCWD, "/\n\t\"\\\x1b \xc2\x85 \xe2\x80\x8f \xff \xc3\xa9", AT_REMOVEDIR);
	EXPECT_ARGS(self,
		    "unlinkat(dfd: AT_FDCWD, pathname: \"/\\n\\t\\\"\\\\\\x1b \\xc2\\x85 \\xe2\\x80\\x8f \\xff \xc3\xa9\", flag: AT_REMOVEDIR) = %s",
		    failure(ENOENT));
}

TEST(fds_with_no_path_to_show)
{
	char *name = text("%0250d", 0);
	int fd;

	trace_in_scratch("fsync");
	for (int depth = 0; depth < 17; depth++) {
		MUST(mkdir(name, 0700));
		MUST(chdir(name));
	}
	fd = make_file("f");
	fsync(fd);
	EXPECT_ARGS(self, "fsync(fd: %d<...>) = 0", fd);
	close(fd);
	fsync(fd);
	EXPECT_ARGS(self, "fsync(fd: %d) = %s", fd, failure(EBADF));
	EXPECT_EQ(1, get_stat("cut"));
}

TEST(a_path_is_that_of_the_moment)
{
	char *dir = trace_in_scratch("fsync");
	int fd;

	MUST(unshare(CLONE_NEWNS) ?: mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	MUST(mkdir("here", 0700) ?: mkdir("there", 0700));
	MUST(mount("none", "here", "tmpfs", 0, NULL) ?: mkdir("here/a", 0700));
	fd = make_file("here/a/f");
	fsync(fd);
	EXPECT_ARGS(self, "fsync(fd: %d<%s/here/a/f>) = 0", fd, dir);
	MUST(rename("here/a", "here/b") ?: fsync(fd));
	EXPECT_ARGS(self, "fsync(fd: %d<%s/here/b/f>) = 0", fd, dir);
	MUST(mount("here", "there", NULL, MS_MOVE, NULL) ?: fsync(fd));
	EXPECT_ARGS(self, "fsync(fd: %d<%s/there/b/f>) = 0", fd, dir);
	MUST(unlink("there/b/f") ?: fsync(fd));
	EXPECT_ARGS(self, "fsync(fd: %d<%s/there/b/f (deleted)>) = 0", fd, dir);
	close(fd);
	ASSERT_EQ(fd, make_file("g"));
	fsync(fd);
	EXPECT_ARGS(self, "fsync(fd: %d<%s/g>) = 0", fd, dir);
	MUST(umount("there"));
}

TEST(open_how)
{
	struct open_how how = { O_RDWR | O_CREAT, 0600, RESOLVE_BENEATH };
	char *dir = trace_in_scratch("openat2");
	int fd = syscall(SYS_openat2, AT_FDCWD, "f", &how, sizeof(how));

	EXPECT_ARGS(self,
		    "openat2(dfd: AT_FDCWD<%s>, filename: \"f\", how: { flags: O_RDWR|O_CREAT, mode: 0600, resolve: RESOLVE_BENEATH }, usize: 24) = %s",
		    dir, named(fd));
	how = (struct open_how){ 1ULL << 50 };
	syscall(SYS_openat2, AT_FDCWD, "/", &how, sizeof(how));
	EXPECT_ARGS(self,
		    "openat2(dfd: AT_FDCWD, filename: \"/\", how: { flags: O_RDONLY|0x4000000000000, resolve: 0 }, usize: 24) = %s",
		    failure(EINVAL));
}

TEST(data_shows_only_on_request)
{
	char buf[32];
	int fd;

	trace_in_scratch("read,pwrite64");
	fd = make_file("f");
	MUST(read(fd, buf, 2));
	EXPECT_ARGS(self, "read(fd: %s, buf: %p, count: 2) = 2", named(fd), buf);
	set_param("string_size", "4");
	MUST(read(fd, buf, 6));
	EXPECT_ARGS(self, "read(fd: %s, buf: \"llo \"..., count: 6) = 6", named(fd));
	MUST(read(fd, buf, 32));
	EXPECT_ARGS(self, "read(fd: %s, buf: \"rld\", count: 32) = 3", named(fd));
	EXPECT_EQ(-1, read(999, buf, 32));
	EXPECT_ARGS(self, "read(fd: 999, buf: %p, count: 32) = %s", buf, failure(EBADF));
	MUST(pwrite64(fd, "a\0b", 3, 5000000000));
	EXPECT_ARGS(self, "pwrite64(fd: %s, buf: \"a\\x00b\", count: 3, pos: 5000000000) = 3",
		    named(fd));
}

TEST(offsets)
{
	off64_t from = 6;
	int fd, to;

	trace_in_scratch("%desc");
	fd = make_file("f");
	to = make_file("g");
	MUST(copy_file_range(fd, &from, to, NULL, 99, 0));
	EXPECT_ARGS(self,
		    "copy_file_range(fd_in: %s, off_in: [6] => [11], fd_out: %s, off_out: NULL, len: 99, flags: 0) = 5",
		    named(fd), named(to));
	syscall(SYS_lseek, fd, -1L, SEEK_END);
	EXPECT_ARGS(self, "lseek(fd: %s, offset: -1, whence: SEEK_END) = 10", named(fd));
	MUST(fallocate64(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 5000000000, 6000000000));
	EXPECT_ARGS(self,
		    "fallocate(fd: %s, mode: FALLOC_FL_KEEP_SIZE|FALLOC_FL_PUNCH_HOLE, offset: 5000000000, len: 6000000000) = 0",
		    named(fd));
	sync_file_range(fd, -2, 6000000000, SYNC_FILE_RANGE_WRITE);
	EXPECT_ARGS(self,
		    "sync_file_range(fd: %s, offset: -2, nbytes: 6000000000, flags: SYNC_FILE_RANGE_WRITE) = %s",
		    named(fd), failure(EINVAL));
#if IS_32BIT
	syscall(SYS__llseek, fd, 1, 2, &from, SEEK_SET);
	EXPECT_ARGS(self,
		    "_llseek(fd: %s, offset: 4294967298, result: [4294967298], whence: SEEK_SET) = 0",
		    named(fd));
	syscall(SYS_fadvise64_64, fd, 2, 1, 3, 1, POSIX_FADV_RANDOM);
	EXPECT_ARGS(self,
		    "fadvise64_64(fd: %s, offset: 4294967298, len: 4294967299, advice: POSIX_FADV_RANDOM) = 0",
		    named(fd));
#endif
}

TEST(pipes_and_duplicates)
{
	int ends[2];

	trace_self("pipe2,dup3");
	MUST(pipe2(ends, O_CLOEXEC));
	EXPECT_ARGS(self, "pipe2(fildes: [%s, %s], flags: O_CLOEXEC) = 0", named(ends[0]),
		    named(ends[1]));
	dup3(ends[0], 50, 0);
	EXPECT_ARGS(self, "dup3(oldfd: %s, newfd: 50, flags: 0) = %s", named(ends[0]), named(50));
	EXPECT_EQ(-1, pipe2(ends, 1));
	EXPECT_ARGS(self, "pipe2(fildes: %p, flags: 0x1) = %s", ends, failure(EINVAL));
}

TEST(fcntl_commands)
{
	struct f_owner_ex owner;
	int fd = MUST(memfd_create("m", MFD_ALLOW_SEALING));
	char *file = named(fd);

	trace_self("fcntl");
	syscall(SYS_fcntl, fd, F_GETFL, 77);
	EXPECT_ARGS(self, "fcntl(fd: %s, cmd: F_GETFL) = O_RDWR|O_LARGEFILE", file);
	syscall(SYS_fcntl, fd, F_SETFD, FD_CLOEXEC);
	EXPECT_ARGS(self, "fcntl(fd: %s, cmd: F_SETFD, arg: FD_CLOEXEC) = 0", file);
	syscall(SYS_fcntl, fd, F_DUPFD, 60);
	EXPECT_ARGS(self, "fcntl(fd: %s, cmd: F_DUPFD, arg: 60) = %s", file, named(60));
	syscall(SYS_fcntl, fd, F_SETOWN, self);
	EXPECT_ARGS(self, "fcntl(fd: %s, cmd: F_SETOWN, arg: %d (test)) = 0", file, self);
	syscall(SYS_fcntl, fd, F_GETOWN, 0);
	EXPECT_ARGS(self, "fcntl(fd: %s, cmd: F_GETOWN) = %d (test)", file, self);
	syscall(SYS_fcntl, fd, F_GETOWN_EX, &owner);
	EXPECT_ARGS(self,
		    "fcntl(fd: %s, cmd: F_GETOWN_EX, arg: { type: F_OWNER_PID, pid: %d (test) }) = 0",
		    file, self);
	syscall(SYS_fcntl, fd, F_ADD_SEALS, F_SEAL_GROW);
	syscall(SYS_fcntl, fd, F_GET_SEALS, 0);
	EXPECT_ARGS(self, "fcntl(fd: %s, cmd: F_GET_SEALS) = F_SEAL_GROW", file);
	syscall(SYS_fcntl, fd, 999, 17);
	EXPECT_ARGS(self, "fcntl(fd: %s, cmd: 999, arg: 0x11) = %s", file, failure(EINVAL));
}

TEST(locks)
{
	struct flock held = { F_WRLCK, SEEK_SET, 2, -1, 12345 };
	struct flock64 asked = { F_RDLCK, SEEK_SET, 0, 5000000000 };
	int fd = MUST(memfd_create("m", 0));

	trace_self("fcntl,flock");
	syscall(SYS_fcntl, fd, F_SETLK, &held);
	EXPECT_ARGS(self,
		    "fcntl(fd: %s, cmd: F_SETLK, arg: { l_type: F_WRLCK, l_whence: SEEK_SET, l_start: 2, l_len: -1 }) = 0",
		    named(fd));
#if IS_32BIT
	trace_self("fcntl64,flock");
#define FCNTL	"fcntl64"
#else
#define FCNTL	"fcntl"
#endif
	fcntl64(fd, F_OFD_GETLK, &asked);
	EXPECT_ARGS(self,
		    "%s(fd: %s, cmd: F_OFD_GETLK, arg: { l_type: F_RDLCK, l_whence: SEEK_SET, l_start: 0, l_len: 5000000000 } => { l_type: F_WRLCK, l_whence: SEEK_SET, l_start: 1, l_len: 1, l_pid: %d (test) }) = 0",
		    FCNTL, named(fd), self);
	flock(fd, LOCK_EX | LOCK_NB);
	EXPECT_ARGS(self, "flock(fd: %s, cmd: LOCK_EX|LOCK_NB) = 0", named(fd));
}

TEST_HARNESS_MAIN_IN_BOTH_ABIS
