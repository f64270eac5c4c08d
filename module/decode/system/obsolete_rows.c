// SPDX-License-Identifier: GPL-2.0
/* Names that have a number and, on most 64-bit kernels, no call behind it. */
#include "system.h"

const struct sb_row sb_obsolete_rows[] = {
	SB_ROW(_sysctl, 0, sb_long, SB_ARG(args, sb_address)),
	SB_ROW(afs_syscall, 0, sb_long),
	SB_ROW(bdflush, 0, sb_long,
	       SB_ARG(func, sb_int), SB_ARG(data, sb_hex)),
	SB_ROW(break, 0, sb_long),
	SB_ROW(create_module, 0, sb_long,
	       SB_ARG(name, sb_string), SB_ARG(size, sb_ulong)),
	SB_ROW(ftime, 0, sb_long),
	SB_ROW(get_kernel_syms, 0, sb_long, SB_ARG(table, sb_address)),
	SB_ROW(gtty, 0, sb_long),
	SB_ROW(idle, 0, sb_long),
	SB_ROW(lock, 0, sb_long),
	SB_ROW(lookup_dcookie, 0, sb_long,
	       SB_ARG(cookie64, sb_hex64), SB_ARG(buf, sb_address), SB_ARG(len, sb_ulong)),
	SB_ROW(mpx, 0, sb_long),
	SB_ROW(nfsservctl, 0, sb_long,
	       SB_ARG(cmd, sb_int), SB_ARG(argp, sb_address), SB_ARG(resp, sb_address)),
	SB_ROW(prof, 0, sb_long),
	SB_ROW(profil, 0, sb_long),
	SB_ROW(query_module, 0, sb_long,
	       SB_ARG(name, sb_string), SB_ARG(which, sb_int), SB_ARG(buf, sb_address),
	       SB_ARG(bufsize, sb_ulong), SB_ARG(ret, sb_address)),
	SB_ROW(security, 0, sb_long),
	SB_ROW(stty, 0, sb_long),
	SB_ROW(tuxcall, 0, sb_long),
	SB_ROW(ulimit, 0, sb_long),
	SB_ROW(uselib, 0, sb_long, SB_ARG(library, sb_path)),
	SB_ROW(vm86, 0, sb_long,
	       SB_ARG(cmd, sb_ulong), SB_ARG(arg, sb_hex)),
	SB_ROW(vm86old, 0, sb_long, SB_ARG(user_vm86, sb_address)),
	SB_ROW(vserver, 0, sb_long),
	{}
};
