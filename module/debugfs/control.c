// SPDX-License-Identifier: GPL-2.0
/*
 * /dev/sysbeauty. A private instance belongs to an open file, so the kernel cleans up after
 * its owner's death, whatever that was. It is a device since lockdown refuses a debugfs file
 * that can be written. It is no misc device, since those are opened under one lock, and an
 * open of /dev/kvm would wait for ours.
 */
#include <linux/anon_inodes.h>
#include <linux/capability.h>
#include <linux/device.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "control.h"
#include "files.h"
#include "settings/settings.h"

/* A name, "=", a value, and room for its parser to say that it is too long. */
#define ASSIGNMENT_MAX	(2 * SB_VALUE_MAX)

struct control {
	struct sb_instance *instance;
	/* A line, or empty once it was read. Under the settings lock. */
	char refusal[SB_REFUSAL_MAX + 1];
};

static int control_open(struct inode *inode, struct file *file)
{
	struct control *control;
	int err;

	err = capable(CAP_SYS_ADMIN) ? sb_may_open() : -EPERM;
	if (err)
		return err;
	control = kzalloc(sizeof(*control), GFP_KERNEL);
	if (!control)
		return -ENOMEM;
	sb_lock_settings();
	control->instance = sb_private_create();
	sb_unlock_settings();
	err = PTR_ERR_OR_ZERO(control->instance);
	if (err) {
		kfree(control);
		return err;
	}
	file->private_data = control;
	return stream_open(inode, file);
}

static int control_release(struct inode *inode, struct file *file)
{
	struct control *control = file->private_data;

	sb_lock_settings();
	sb_instance_stop(control->instance);
	sb_unlock_settings();
	kfree(control);
	return 0;
}

static void keep_refusal(struct control *control, const char *reason)
{
	sb_assert_settings_locked();
	snprintf(control->refusal, sizeof(control->refusal), "%s%s", reason, *reason ? "\n" : "");
}

static ssize_t control_write(struct file *file, const char __user *from, size_t len, loff_t *pos)
{
	struct control *control = file->private_data;
	size_t taken = min_t(size_t, len, ASSIGNMENT_MAX);
	char *assignment = memdup_user_nul(from, taken);
	int err;

	if (IS_ERR(assignment))
		return PTR_ERR(assignment);
	sb_lock_settings();
	sb_begin_setting("parameters");
	if (strlen(assignment) < taken)
		err = sb_refuse(assignment, "holds a NUL");
	else
		err = sb_private_set(control->instance, assignment);
	keep_refusal(control, err ? sb_last_refusal() : "");
	sb_unlock_settings();
	kfree(assignment);
	return err ?: len;
}

static ssize_t control_read(struct file *file, char __user *to, size_t size, loff_t *pos)
{
	struct control *control = file->private_data;
	size_t len;
	char *copy;

	/* Not to the caller's memory under the lock, since a page fault can wait for ever. */
	sb_lock_settings();
	len = min(size, strlen(control->refusal));
	copy = kmemdup_nul(control->refusal, len, GFP_KERNEL);
	if (copy)
		memmove(control->refusal, control->refusal + len,
			strlen(control->refusal + len) + 1);
	sb_unlock_settings();
	if (!copy)
		return -ENOMEM;
	size = copy_to_user(to, copy, len);
	kfree(copy);
	return size ? -EFAULT : len;
}

static int install_file(const struct sb_opening *opening)
{
	int fd = sb_may_open() ?: get_unused_fd_flags(O_CLOEXEC), err;
	struct file *file;

	if (fd < 0)
		return fd;
	file = anon_inode_getfile("[" KBUILD_MODNAME "]", opening->kind->fops, NULL, O_RDONLY);
	err = PTR_ERR_OR_ZERO(file) ?: sb_open_file(file, opening);
	if (err) {
		if (!IS_ERR(file))
			fput(file);
		put_unused_fd(fd);
		return err;
	}
	/* A seek would skip definitions that later messages refer to. */
	if (opening->is_binary)
		nonseekable_open(file_inode(file), file);
	fd_install(fd, file);
	return fd;
}

static int open_file(const struct control *control, struct sb_instance *instance,
		     const char __user *user_name)
{
	struct sb_opening opening = { NULL, instance, sb_options_of(control->instance) };
	char name[SYSBEAUTY_NAME_MAX], *suffix;
	long len;

	len = strncpy_from_user(name, user_name, sizeof(name));
	if (len < 0)
		return len;
	if (len == sizeof(name))
		return -ENOENT;
	suffix = strchrnul(name, '.');
	if (!strcmp(suffix, SYSBEAUTY_AS_JSON)) {
		*suffix = '\0';
		opening.options.json = true;
	}
	opening.kind = sb_served_named(name);
	return opening.kind ? install_file(&opening) : -ENOENT;
}

static int open_stream(const struct control *control,
		       const struct sysbeauty_stream_request __user *user)
{
	struct sb_opening opening = { .options = sb_options_of(control->instance) };
	struct sysbeauty_stream_request request;

	if (copy_from_user(&request, user, sizeof(request)))
		return -EFAULT;
	if (request.flags & ~SYSBEAUTY_STREAM_FLAGS)
		return -EINVAL;
	request.name[sizeof(request.name) - 1] = '\0';
	opening.kind = sb_served_named(request.name);
	/* The files that one function writes are tables, and hold no calls. */
	if (!opening.kind || opening.kind->show)
		return -ENOENT;
	opening.instance = request.flags & SYSBEAUTY_OF_DEFAULT ? sb_default_instance() :
								  control->instance;
	opening.is_binary = true;
	opening.stream_flags = request.flags;
	return install_file(&opening);
}

static int local_id_of(pid_t host_id)
{
	pid_t id;

	rcu_read_lock();
	id = pid_vnr(find_pid_ns(host_id, &init_pid_ns));
	rcu_read_unlock();
	return id ?: -ESRCH;
}

static int host_id_of(pid_t local_id)
{
	pid_t id;

	rcu_read_lock();
	id = pid_nr(find_vpid(local_id));
	rcu_read_unlock();
	return id ?: -ESRCH;
}

static int add_interpreter(struct sb_filter *filter,
			   const struct sysbeauty_interpreter __user *user)
{
	struct sysbeauty_interpreter table;

	if (copy_from_user(&table, user, sizeof(table)))
		return -EFAULT;
	sb_lock_settings();
	if (!filter->interpreters)
		/* A probe must find it initialised; pairs with sb_interpreters_of(). */
		smp_store_release(&filter->interpreters, sb_interpreters_create());
	sb_unlock_settings();
	return sb_interpreters_of(filter) ? sb_add_interpreter(filter->interpreters, &table) :
					    -ENOMEM;
}

static int fetch_codes(const struct sb_filter *filter, const struct sysbeauty_codes __user *user)
{
	struct sysbeauty_codes request;

	if (copy_from_user(&request, user, sizeof(request)))
		return -EFAULT;
	return sb_interpreters_of(filter) ? sb_fetch_codes(filter->interpreters, &request) : 0;
}

static long control_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct control *control = file->private_data;

	switch (cmd) {
	case SYSBEAUTY_OPEN:
		return open_file(control, control->instance, (const char __user *)arg);
	case SYSBEAUTY_OPEN_DEFAULT:
		return open_file(control, sb_default_instance(), (const char __user *)arg);
	case SYSBEAUTY_OPEN_STREAM:
		return open_stream(control, (const struct sysbeauty_stream_request __user *)arg);
	case SYSBEAUTY_LOCAL_ID:
		return local_id_of(arg);
	case SYSBEAUTY_HOST_ID:
		return host_id_of(arg);
	case SYSBEAUTY_DESCRIBE_FD:
	case SYSBEAUTY_INSPECT_FD:
		return sb_may_open() ?: sb_describe_fd((void __user *)arg, _IOC_SIZE(cmd));
	case SYSBEAUTY_TRACED_PROCESS:
		return sb_traced_process(control->instance, arg);
	case SYSBEAUTY_HAS_ALARM:
		return sb_has_alarm(arg);
	case SYSBEAUTY_FIND_HOLDER:
		return sb_may_open() ?: sb_find_holder((const struct sysbeauty_holder __user *)arg);
	case SYSBEAUTY_GET_OPENER:
		return sb_may_open() ?: sb_opener_create();
	case SYSBEAUTY_ADD_INTERPRETER:
		return sb_may_open() ?:
			       add_interpreter(&control->instance->filter, (void __user *)arg);
	case SYSBEAUTY_FETCH_CODES:
		return sb_may_open() ?: fetch_codes(&control->instance->filter, (void __user *)arg);
	default:
		return -ENOTTY;
	}
}

static const struct file_operations control_fops = {
	.owner = THIS_MODULE,
	.open = control_open,
	.read = control_read,
	.write = control_write,
	.unlocked_ioctl = control_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.release = control_release,
};

static struct class class = { .name = KBUILD_MODNAME };
static bool has_class;
static int major;

int sb_control_init(void)
{
	int err;

	major = __register_chrdev(0, 0, 1, KBUILD_MODNAME, &control_fops);
	if (major < 0)
		return major;
	err = class_register(&class);
	if (err)
		return err;
	has_class = true;
	/* Its node gets mode 0600. */
	return PTR_ERR_OR_ZERO(device_create(&class, NULL, MKDEV(major, 0), NULL, KBUILD_MODNAME));
}

/* Also after a failed init, or none. */
void sb_control_exit(void)
{
	if (has_class) {
		device_destroy(&class, MKDEV(major, 0));
		class_unregister(&class);
	}
	if (major > 0)
		__unregister_chrdev(major, 0, 1, KBUILD_MODNAME);
}
