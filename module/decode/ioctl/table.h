/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of ioctl decoding share. */
#ifndef SB_IOCTL_TABLE_H
#define SB_IOCTL_TABLE_H

#include <linux/fs.h>
#include <uapi/linux/input-event-codes.h>

#include "ioctl.h"

#define SB_IOCTL_FD_SLOT	0
#define SB_IOCTL_CMD_SLOT	1

#define SB_IOCTL_FIT_COST	1000

/* sb_ioctl.flags */
#define SB_IOCTL_SIZED		BIT(0)	/* its macro takes the size, as EVIOCGNAME(len) does */
#define SB_IOCTL_SIGNED		BIT(1)	/* its header says that it takes such an integer */
#define SB_IOCTL_UNSIGNED	BIT(2)
#define SB_IOCTL_RESIZABLE	BIT(3)	/* its driver takes other sizes than the header's */

struct sb_ioctl {
	const char *name;
	u32 number[2];		/* in a 64-bit and in a 32-bit call; 0 if it has none there */
	u8 span;		/* consecutive numbers that it has, as EVIOCGABS(abs) has 64 */
	u8 flags;
	u16 layout[2];		/* of the struct that it takes in each ABI; 0 if none is known */
	u8 owner;		/* the lower, the sooner it is named where the file cannot decide */
	const struct sb_type *arg[2];	/* for each number; NULL hides it */
};

/* What the commands that match a glob take. A table ends with {}. */
struct sb_ioctl_argument {
	const char *commands;
	const struct sb_type *type;
};

extern const struct sb_ioctl_argument sb_ifreq_arguments[];

/* Does a file take a command? */
enum sb_ioctl_fit {
	SB_FIT_NO,
	SB_FIT_MAYBE,
	SB_FIT_YES,
};

static inline u32 sb_ioctl_cmd_of(const struct sb_view *view)
{
	return view->call->args[SB_IOCTL_CMD_SLOT];
}

/* The call's command, or NULL if it is unknown or has rivals. */
const struct sb_ioctl *sb_ioctl_if_sure(struct sb_view *view);

/* The next command after @previous, or the first, whose name matches a glob. */
struct sb_ioctl *sb_ioctl_matching(const char *glob, struct sb_ioctl *previous);

#define sb_for_each_ioctl(command, glob) \
	for ((command) = NULL; ((command) = sb_ioctl_matching(glob, command));)

void sb_ioctl_assign_arguments(void);
void sb_ioctl_assign_owners(void);
enum sb_ioctl_fit sb_ioctl_fit(const struct sb_ioctl *command, const struct file *file);
bool sb_ioctl_is_foreign(struct sb_capture *cap, const struct sb_ioctl *command);

/* layout.c: a pointer to the command's struct. */
extern const struct sb_type sb_ioctl_struct;

/* values.c: members. */
extern const struct sb_type sb_ioctl_bytes, sb_ioctl_uuid, sb_ioctl_big_endian, sb_ioctl_partition;
/* Strings of the command's size at most. With a name, the result is its length. */
extern const struct sb_type sb_ioctl_label_in, sb_ioctl_label_out, sb_ioctl_name_out;
/* evdev's bitmaps. */
extern const struct sb_type sb_input_codes[EV_CNT], sb_input_codes_by_number, sb_input_properties;

/* Made from scripts/generate/ioctl_constants.txt. */
extern const struct sb_type sb_inode_flags, sb_btrfs_flags64, sb_kvm_capability;
extern const struct sb_type sb_v4l2_buffer_type, sb_rtc_voltage;
extern const struct sb_type sb_input_event, sb_input_key, sb_input_relative, sb_input_absolute;
extern const struct sb_type sb_input_misc, sb_input_switch, sb_input_led, sb_input_sound;
extern const struct sb_type sb_input_property, sb_input_feedback;

#endif
