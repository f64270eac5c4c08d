/* SPDX-License-Identifier: GPL-2.0 */
/* The only place that knows architectures differ. */
#ifndef SB_ARCH_H
#define SB_ARCH_H

#include <linux/compat.h>
#include <linux/sched.h>
#include <asm/syscall.h>

#if defined(CONFIG_X86_64)

/* Not in_compat_syscall(): x32 has the 64-bit registers, and no rows here. */
static inline bool sb_in_32bit_call(void)
{
	return in_ia32_syscall();
}

#else
#error "sysbeauty supports x86-64 only"
#endif

#endif
