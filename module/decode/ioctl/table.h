/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of ioctl decoding share. */
#ifndef SB_IOCTL_TABLE_H
#define SB_IOCTL_TABLE_H

#include <linux/fs.h>

#include "ioctl.h"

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

/* The next command after @previous, or the first, whose name matches a glob. */
struct sb_ioctl *sb_ioctl_matching(const char *glob, struct sb_ioctl *previous);

#define sb_for_each_ioctl(command, glob) \
	for ((command) = NULL; ((command) = sb_ioctl_matching(glob, command));)

void sb_ioctl_assign_arguments(void);
void sb_ioctl_assign_owners(void);
enum sb_ioctl_fit sb_ioctl_fit(const struct sb_ioctl *command, const struct file *file);

#endif
