/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * /dev/sysbeauty, for programs. docs/instances.md describes it.
 *
 * open()   makes a private instance, which ends when that file is closed
 * write()  takes one NAME=VALUE
 * read()   gives the reason for the last refusal
 */
#ifndef SB_CONTROL_H
#define SB_CONTROL_H

#include <linux/ioctl.h>

#define SYSBEAUTY_DEVICE	"/dev/sysbeauty"
#define SYSBEAUTY_NAME_MAX	16

/* Takes the name of one of the instance's files, and returns a new fd to read it from. */
#define SYSBEAUTY_OPEN		_IOW(0xbe, 0xa0, char[SYSBEAUTY_NAME_MAX])
/* Shows the instance through debugfs and the module's parameters, until it ends. */
#define SYSBEAUTY_STAND_IN	_IO(0xbe, 0xa1)
/* As SYSBEAUTY_OPEN, for a file of the default instance. The display options are this one's. */
#define SYSBEAUTY_OPEN_DEFAULT	_IOW(0xbe, 0xa2, char[SYSBEAUTY_NAME_MAX])
/* Takes an id as lines have it, and returns that thread's in the caller's pid namespace. */
#define SYSBEAUTY_LOCAL_ID	_IO(0xbe, 0xa3)

/* After a file's name: JSON whatever the format is. With format=text, show_prefix applies. */
#define SYSBEAUTY_AS_JSON	".json"

#endif
