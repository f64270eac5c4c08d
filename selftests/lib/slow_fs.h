/* SPDX-License-Identifier: GPL-2.0 */
/* A FUSE file system with one file, whose server can leave an open waiting, as a dead one would. */
#ifndef SELFTESTS_SLOW_FS_H
#define SELFTESTS_SLOW_FS_H

#include <linux/fuse.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "lib.h"

#define SLOW_FILE_NODE	2

struct slow_fs {
	char *top;
	bool holds_opens;
	int asked[2];		/* a byte for each open that is held */
	int answers[2];		/* an errno for each, or 0 */
};

static void reply(int device, const struct fuse_in_header *request, int error, const void *data,
		  size_t len)
{
	struct fuse_out_header header = { sizeof(header) + len, -error, request->unique };
	const struct iovec parts[] = { { &header, sizeof(header) }, { (void *)data, len } };

	(void)!writev(device, parts, 2);
}

#define REPLY(type, ...) reply(device, request, 0, &(type) { __VA_ARGS__ }, sizeof(type))

static void answer(struct slow_fs *fs, int device, const struct fuse_in_header *request, int file)
{
	/* A later mount can get the same device number, so only the times tell its file apart. */
	struct fuse_attr attr = { .ino = SLOW_FILE_NODE, .size = lseek(file, 0, SEEK_END),
				  .mtime = getpid(), .ctime = getpid(),
				  .mode = S_IFREG | 0755, .nlink = 1 };
	const struct fuse_read_in *wanted = (const void *)(request + 1);
	static char data[1 << 20];
	int error = 0;

	if (request->opcode == FUSE_GETATTR && request->nodeid == FUSE_ROOT_ID)
		attr = (struct fuse_attr){ .ino = FUSE_ROOT_ID, .mode = S_IFDIR | 0755 };
	if (request->opcode == FUSE_OPEN && fs->holds_opens) {
		MUST(write(fs->asked[1], "", 1));
		MUST(read(fs->answers[0], &error, sizeof(error)));
	}
	if (request->opcode == FUSE_INIT)
		REPLY(struct fuse_init_out, FUSE_KERNEL_VERSION, 31, .max_write = 4096);
	else if (request->opcode == FUSE_LOOKUP)
		REPLY(struct fuse_entry_out, SLOW_FILE_NODE, 0, 1000, 1000, .attr = attr);
	else if (request->opcode == FUSE_GETATTR)
		REPLY(struct fuse_attr_out, 1000, .attr = attr);
	else if (request->opcode == FUSE_OPEN && !error)
		REPLY(struct fuse_open_out, .open_flags = FOPEN_KEEP_CACHE);
	else if (request->opcode == FUSE_READ)
		reply(device, request, 0, data, pread(file, data, wanted->size, wanted->offset));
	else if (request->opcode != FUSE_FORGET && request->opcode != FUSE_BATCH_FORGET)
		reply(device, request, error ?: ENOSYS, NULL, 0);
}

/* Any name in it has the contents of @source. NULL if the kernel has no FUSE. */
static struct slow_fs *mount_slow_fs(const char *source)
{
	struct slow_fs *fs = (void *)MUST(mmap(NULL, sizeof(*fs), PROT_READ | PROT_WRITE,
					       MAP_SHARED | MAP_ANONYMOUS, -1, 0));
	static __u64 request[FUSE_MIN_READ_BUFFER];
	int device, file = MUST(open(source, O_RDONLY));

	if (access("/dev/fuse", F_OK))
		guest_module("fuse");
	device = open("/dev/fuse", O_RDWR);
	if (device < 0)
		return NULL;
	fs->top = scratch_dir();
	MUST(pipe(fs->asked));
	MUST(pipe(fs->answers));
	MUST(mount("slow", fs->top, "fuse", 0,
		   text("fd=%d,rootmode=40000,user_id=0,group_id=0", device)));
	if (!MUST(fork())) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		while (read(device, request, sizeof(request)) > 0)
			answer(fs, device, (const void *)request, file);
		_exit(0);
	}
	close(device);
	return fs;
}

static void await_open(struct slow_fs *fs)
{
	MUST(read(fs->asked[0], &(char){ 0 }, 1));
}

/* Later opens are not held. */
static void release_open(struct slow_fs *fs, int error)
{
	fs->holds_opens = false;
	MUST(write(fs->answers[1], &error, sizeof(error)));
}

#endif
