/* SPDX-License-Identifier: GPL-2.0 */
/* The only place that knows architectures differ. */
#ifndef SB_ARCH_H
#define SB_ARCH_H

#include <linux/compat.h>
#include <linux/sched.h>
#include <asm/syscall.h>

#if defined(CONFIG_X86_64)

/* Not in_compat_syscall(): x32 has the 64-bit registers, and no rows here. */
static inline bool sb_in_32bit_call(const struct task_struct *task)
{
	return IS_ENABLED(CONFIG_IA32_EMULATION) && task->thread_info.status & TS_COMPAT;
}

static inline u64 sb_link_register(const struct pt_regs *regs)
{
	return 0;
}

static inline u64 sb_code_address(u64 address)
{
	return address;
}

/* What the 32-bit vDSO pushes before a call: the return address, %ecx, %edx and %ebp. */
#define SB_VDSO32_FRAME		16

#elif defined(CONFIG_ARM64)

/* 32-bit Arm has no table here, so its calls go by number. */
static inline bool sb_in_32bit_call(struct task_struct *task)
{
	return is_compat_thread(task_thread_info(task));
}

static inline u64 sb_link_register(const struct pt_regs *regs)
{
	return regs->regs[30];
}

/* Without its pointer authentication code. */
static inline u64 sb_code_address(u64 address)
{
	return address & (TASK_SIZE_MAX - 1);
}

#define SB_VDSO32_FRAME		0

#else
#error "sysbeauty supports x86-64 and arm64 only"
#endif

#endif
