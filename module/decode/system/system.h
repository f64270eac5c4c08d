/* SPDX-License-Identifier: GPL-2.0 */
/* The machine as a whole, and calls that are obsolete. */
#ifndef SB_SYSTEM_H
#define SB_SYSTEM_H

#include "decode/common/common.h"

extern const struct sb_row sb_obsolete_rows[], sb_system_rows[];

/* machine.c */
extern const struct sb_type sb_utsname, sb_old_utsname, sb_oldest_utsname;
extern const struct sb_type sb_host_name, sb_sysinfo, sb_syslog_action, sb_syslog_operand;
extern const struct sb_type sb_reboot_magic, sb_reboot_cmd, sb_reboot_arg;
extern const struct sb_type sb_kexec_segments, sb_kexec_flags, sb_kexec_file_flags;
extern const struct sb_type sb_module_load_flags, sb_module_delete_flags, sb_random_flags;
extern const struct sb_type sb_listns_request;

#endif
