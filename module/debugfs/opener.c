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
#include "shared/context.h"
#include "symbols/unnoticed.h"

/* Takes a reference to the path behind @fd. Returns false if @fd is not open. */
static bool get_path_of(int fd, struct path *path)
{
	struct file *handle = fget_raw(fd);

	if (!handle)
		return false;
	*path = handle->f_path;
	path_get(path);
	fput(handle);
	return true;
}

static struct file *open_again(int fd)
{
	struct file *file;
	struct path path;

	if (!get_path_of(fd, &path))
		return ERR_PTR(-EBADF);
	file = d_is_reg(path.dentry) ? sb_open_unnoticed(&path) : ERR_PTR(-EINVAL);
	path_put(&path);
	return file;
}

static long reopen(int handle)
{
	int fd = get_unused_fd_flags(O_CLOEXEC);
	struct file *file;

	if (fd < 0)
		return fd;
	file = open_again(handle);
	if (IS_ERR(file)) {
		put_unused_fd(fd);
		return PTR_ERR(file);
	}
	fd_install(fd, file);
	return fd;
}

static long opener_ioctl(struct file *opener, unsigned int cmd, unsigned long arg)
{
	if (cmd != SYSBEAUTY_REOPEN && cmd != SYSBEAUTY_EXAMINE)
		return -ENOTTY;
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	return cmd == SYSBEAUTY_REOPEN ? reopen(arg) : sb_examine((void __user *)arg);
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
