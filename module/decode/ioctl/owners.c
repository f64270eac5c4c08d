// SPDX-License-Identifier: GPL-2.0
/* Which files take which ioctl commands, to settle the numbers that several share. */
#include <drm/drm_ioctl.h>
#include <linux/glob.h>
#include <linux/magic.h>
#include <linux/major.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <uapi/drm/drm.h>

#include "table.h"

/* Majors that linux/major.h lacks. */
#define VIDEO4LINUX	81
#define ALSA		116
#define USB_DEVICES	189
#define DRM_ACCEL	261

#define DRM_PREFIX	"DRM_IOCTL_"

struct owner {
	const char *commands;	/* a glob */
	enum sb_ioctl_fit (*fit)(const struct owner *owner, const struct sb_ioctl *command,
				 const struct file *file);
	unsigned long id;
	const char *name;
};

static enum sb_ioctl_fit sure(bool fits)
{
	return fits ? SB_FIT_YES : SB_FIT_NO;
}

/* 0 for what is not a character device. */
static unsigned int major_of(const struct file *file)
{
	return S_ISCHR(file_inode(file)->i_mode) ? imajor(file_inode(file)) : 0;
}

static bool is_tty(const struct file *file)
{
	switch (major_of(file)) {
	case PTY_MASTER_MAJOR ... TTYAUX_MAJOR:
	case UNIX98_PTY_MASTER_MAJOR ... UNIX98_PTY_SLAVE_MAJOR + UNIX98_PTY_MAJOR_COUNT - 1:
	case 166:	/* ttyACM */
	case 188:	/* ttyUSB */
	case 204:	/* ttyAMA and other on-chip ports */
	case 216:	/* rfcomm */
	case 229:	/* hvc */
		return true;
	}
	return false;
}

static bool is_named(const struct file *file, const char *glob)
{
	char name[32] = {};

	/* A rename may change the name under us, and frees a long one by RCU. */
	rcu_read_lock();
	strscpy(name, READ_ONCE(file->f_path.dentry->d_name.name), sizeof(name));
	rcu_read_unlock();
	return glob_match(glob, name);
}

/* A driver with no fixed major may be behind any device or anonymous inode not known to us. */
static enum sb_ioctl_fit by_node(const struct owner *owner, const struct sb_ioctl *command,
				 const struct file *file)
{
	const struct inode *inode = file_inode(file);

	if (!S_ISCHR(inode->i_mode) && !S_ISBLK(inode->i_mode) &&
	    inode->i_sb->s_magic != ANON_INODE_FS_MAGIC)
		return SB_FIT_NO;
	if (major_of(file) == MEM_MAJOR || is_tty(file))
		return SB_FIT_NO;
	return owner->name && is_named(file, owner->name) ? SB_FIT_YES : SB_FIT_MAYBE;
}

static enum sb_ioctl_fit by_tty(const struct owner *owner, const struct sb_ioctl *command,
				const struct file *file)
{
	if (is_tty(file))
		return SB_FIT_YES;
	/* Many serial drivers take whichever major is free. */
	return major_of(file) >= CHRDEV_MAJOR_DYN_END ? SB_FIT_MAYBE : SB_FIT_NO;
}

static enum sb_ioctl_fit by_major(const struct owner *owner, const struct sb_ioctl *command,
				  const struct file *file)
{
	return sure(major_of(file) == owner->id);
}

static enum sb_ioctl_fit by_minor(const struct owner *owner, const struct sb_ioctl *command,
				  const struct file *file)
{
	return sure(major_of(file) == MISC_MAJOR && iminor(file_inode(file)) == owner->id);
}

static enum sb_ioctl_fit by_type(const struct owner *owner, const struct sb_ioctl *command,
				 const struct file *file)
{
	return sure((file_inode(file)->i_mode & S_IFMT) == owner->id);
}

/* A device's node is in a file system too, which never sees its commands. */
static enum sb_ioctl_fit by_magic(const struct owner *owner, const struct sb_ioctl *command,
				  const struct file *file)
{
	const struct inode *inode = file_inode(file);

	return sure(inode->i_sb->s_magic == owner->id && !special_file(inode->i_mode) &&
		    (!owner->name || is_named(file, owner->name)));
}

static bool is_drm(const struct file *file)
{
	return major_of(file) == DRM_MAJOR || major_of(file) == DRM_ACCEL;
}

/*
 * A driver's own commands are called DRM_IOCTL_DRIVER_*, after its module, unless @owner
 * names that. The file's private data would tell too, but nothing proves its type.
 */
static enum sb_ioctl_fit by_drm(const struct owner *owner, const struct sb_ioctl *command,
				const struct file *file)
{
	const char *word = command->name + strlen(DRM_PREFIX);
	const struct module *driver = file->f_op->owner;
	unsigned int nr = _IOC_NR(command->number[0]);

	if (!is_drm(file))
		return SB_FIT_NO;
	if (nr < DRM_COMMAND_BASE || nr >= DRM_COMMAND_END)
		return SB_FIT_YES;
	if (!driver)
		return SB_FIT_MAYBE;
	if (owner->name)
		return sure(!strcmp(driver->name, owner->name));
	return sure(!strncasecmp(word, driver->name, strcspn(word, "_")));
}

#define TTY			.fit = by_tty
#define NODE(glob)		.fit = by_node, .name = (glob)
#define CHAR(major)		.fit = by_major, .id = (major)
#define MISC(minor)		.fit = by_minor, .id = (minor)
#define TYPE(format)		.fit = by_type, .id = (format)
#define MAGIC(magic)		.fit = by_magic, .id = (magic)
#define ANON(glob)		MAGIC(ANON_INODE_FS_MAGIC), .name = (glob)
#define DRM(driver)		.fit = by_drm, .name = (driver)

/* A command belongs to the first entry that matches it. */
static const struct owner owners[] = {
	{ "TC*", TTY },
	{ "TIOC*", TTY },
	{ "VT_*", TTY },
	{ "PERF_EVENT_IOC_*", ANON("?perf_event?") },
	{ "SIOC*", TYPE(S_IFSOCK) },
	{ "HCI*", TYPE(S_IFSOCK) },
	{ "PPPOEIOC*", TYPE(S_IFSOCK) },
	{ "BLK*", TYPE(S_IFBLK) },
	{ "CCISS_*", TYPE(S_IFBLK) },
	{ "EXT4_IOC*", MAGIC(EXT4_SUPER_MAGIC) },
	{ "F2FS_IOC_*", MAGIC(F2FS_SUPER_MAGIC) },
	{ "EXFAT_IOC_*", MAGIC(EXFAT_SUPER_MAGIC) },
	{ "XFS_IOC_*", MAGIC(XFS_SUPER_MAGIC) },
	{ "DMA_BUF_*", MAGIC(DMA_BUF_MAGIC) },
	{ "KVM_[GS]ET_ONE_REG", ANON("kvm-vcpu*") },
	{ "KVM_ARM_SET_DEVICE_ADDR", ANON("kvm-vm") },
	{ "VFIO_IOMMU_*", MISC(VFIO_MINOR) },
	{ "VFIO_EEH_*", MISC(VFIO_MINOR) },
	{ "VFIO_MIG_*", ANON("*_mig*") },
	{ "VFIO_DEVICE_*", NODE("*vfio[-0-9]*") },
	{ DRM_PREFIX "HL_*", DRM("habanalabs") },
	{ DRM_PREFIX "IVPU_*", DRM("intel_vpu") },
	{ DRM_PREFIX "PVR_*", DRM("powervr") },
	{ DRM_PREFIX "VIRTGPU_*", DRM("virtio_gpu") },
	{ DRM_PREFIX "*", DRM(NULL) },
	{ "EVIOC*", CHAR(INPUT_MAJOR) },
	{ "JSIOC*", CHAR(INPUT_MAJOR) },
	{ "UI_*", MISC(UINPUT_MINOR) },
	{ "SNDRV_*", CHAR(ALSA) },
	{ "SNDCTL_*", CHAR(SOUND_MAJOR) },
	{ "SOUND_*", CHAR(SOUND_MAJOR) },
	{ "VIDIOC_*", CHAR(VIDEO4LINUX) },
	{ "USBDEVFS_*", CHAR(USB_DEVICES) },
	{ "RND*", CHAR(MEM_MAJOR) },
	{ "MEM*", CHAR(MTD_CHAR_MAJOR) },
	{ "CHIO*", CHAR(SCSI_CHANGER_MAJOR) },
	{ "MTIOC*", CHAR(SCSI_TAPE_MAJOR) },
	{ "AGPIOC_*", MISC(AGPGART_MINOR) },
	{ "APM_IOC_*", MISC(APM_MINOR_DEV) },
	{ "RTC_*", NODE("rtc*") },
	{ "HIDIOCGRDESC*", NODE("hidraw*") },
	{ "HIDIOCGRAW*", NODE("hidraw*") },
	{ "HIDIOCGVERSION", NODE("hiddev*") },
	{ "LIRC_*", NODE("lirc*") },
	{ "IPMICTL_*", NODE("ipmi*") },
	{ "UBLK_*", NODE("ublk*") },
	{ "UVCIOC_*", CHAR(VIDEO4LINUX) },
	{ "USB_RAW_*", NODE("raw-gadget") },
	{ "IOCTL_GNTDEV_*", NODE("gntdev") },
	{ "IOCTL_GNTALLOC_*", NODE("gntalloc") },
	{ "*", NODE(NULL) },
};

void sb_ioctl_assign_owners(void)
{
	unsigned int i = ARRAY_SIZE(owners);
	struct sb_ioctl *command;

	while (i--) {
		sb_for_each_ioctl(command, owners[i].commands) {
			command->owner = i;
			if (owners[i].fit == by_drm)
				command->flags |= SB_IOCTL_RESIZABLE;
		}
	}
}

enum sb_ioctl_fit sb_ioctl_fit(const struct sb_ioctl *command, const struct file *file)
{
	const struct owner *owner = &owners[command->owner];

	return owner->fit(owner, command, file);
}

static long is_of_another_driver(struct sb_capture *cap, struct file *file, void *command)
{
	cap->view.work += SB_IOCTL_FIT_COST;
	return is_drm(file) && sb_ioctl_fit(command, file) == SB_FIT_NO;
}

/* All DRM drivers count from one number, and some have no header, so a sole name proves little. */
bool sb_ioctl_is_foreign(struct sb_capture *cap, const struct sb_ioctl *command)
{
	long answer;

	if (owners[command->owner].fit != by_drm)
		return false;
	answer = sb_look_at_file(cap, cap->view.call->args[SB_IOCTL_FD_SLOT], is_of_another_driver,
				 (void *)command);
	return answer > 0 || answer == -EBUSY;
}
