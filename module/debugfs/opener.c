// SPDX-License-Identifier: GPL-2.0
/*
 * The opener: a file through which the command's helper opens the files of traced programs
 * unnoticed. It belongs to no instance, so a helper that hangs keeps no tracing going.
 */
#include <linux/anon_inodes.h>
#include <linux/capability.h>
#include <linux/file.h>

#include "control.h"
#include "files.h"
#include "symbols/unnoticed.h"

static struct file *open_again(int fd)
{
	struct file *handle = fget_raw(fd), *file;
	struct path path;

	if (!handle)
		return ERR_PTR(-EBADF);
	path = handle->f_path;
	path_get(&path);
	fput(handle);
	file = d_is_reg(path.dentry) ? sb_open_unnoticed(&path) : ERR_PTR(-EINVAL);
	path_put(&path);
	return file;
}

static long opener_ioctl(struct file *opener, unsigned int cmd, unsigned long arg)
{
	struct file *file;
	int fd;

	if (cmd != SYSBEAUTY_REOPEN)
		return -ENOTTY;
	fd = capable(CAP_SYS_ADMIN) ? get_unused_fd_flags(O_CLOEXEC) : -EPERM;
	if (fd < 0)
		return fd;
	file = open_again(arg);
	if (IS_ERR(file)) {
		put_unused_fd(fd);
		return PTR_ERR(file);
	}
	fd_install(fd, file);
	return fd;
}

static const struct file_operations opener_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = opener_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

/* Returns the fd of a new opener, or an error. */
int sb_opener_create(void)
{
	return anon_inode_getfd("[" KBUILD_MODNAME "]", &opener_fops, NULL, O_RDONLY | O_CLOEXEC);
}
