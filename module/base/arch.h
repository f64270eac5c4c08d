/* SPDX-License-Identifier: GPL-2.0 */
/* The only place that knows architectures differ. */
#ifndef SB_ARCH_H
#define SB_ARCH_H

#include <linux/compat.h>
#include <linux/sched.h>
#include <linux/timex.h>
#include <asm/syscall.h>

#if defined(CONFIG_X86_64)

/* Entries of tables that only one architecture has. */
#define SB_IF_X86(...)		__VA_ARGS__,
#define SB_IF_ARM64(...)

/* Not in_compat_syscall(): x32 has the 64-bit registers, and no rows here. */
static inline bool sb_in_32bit_call(const struct task_struct *task)
{
	return IS_ENABLED(CONFIG_IA32_EMULATION) && task->thread_info.status & TS_COMPAT;
}

/* For a thread that is in no call. */
static inline bool sb_is_32bit_code(struct pt_regs *regs)
{
	return !user_64bit_mode(regs);
}

/* At the entry of a call of current. */
static __always_inline u64 sb_first_argument(const struct pt_regs *regs)
{
	return sb_in_32bit_call(current) ? regs->bx : regs->di;
}

/* Returns how often get_cycles() counts in a millisecond, or 0 if that is not constant. */
static inline u32 sb_cycles_per_ms(void)
{
	return check_tsc_unstable() ? 0 : tsc_khz;
}

static inline u64 sb_link_register(const struct pt_regs *regs)
{
	return 0;
}

/* In Go's code, from 1.17, this register points to the goroutine that is running. */
static inline u64 sb_goroutine_register(const struct pt_regs *regs)
{
	return regs->r14;
}

/* @task is current or asleep. A C library sets this through the kernel, so the copy is right. */
static inline u64 sb_thread_pointer(const struct task_struct *task)
{
	return task->thread.fsbase;
}

static inline u64 sb_code_address(u64 address)
{
	return address;
}

/* After seccomp has trapped a call, the result's register is as the program set it. */
static inline bool sb_was_rolled_back(const struct pt_regs *regs)
{
	return regs->ax == regs->orig_ax;
}

#define SB_CALL_SIZE		5

/* Where the instruction in @code, which ends at @end, calls; 0 if it is no direct call. */
static inline u64 sb_call_target(const u8 *code, u64 end)
{
	s32 distance;

	memcpy(&distance, code + 1, sizeof(distance));
	return code[0] == 0xe8 ? end + distance : 0;
}

/* A call pushes the return address. */
#define SB_RETURN_ADDRESS_PUSHED	8

/* What the 32-bit vDSO pushes before a call: the return address, %ecx, %edx and %ebp. */
#define SB_VDSO32_FRAME		16

/* Not needed here: a signal handler returns into the C library, which has unwind rules. */
#define SB_SIGNAL_FP		0
#define SB_SIGNAL_LINK		0
#define SB_SIGNAL_SP		0
#define SB_SIGNAL_IP		0

#elif defined(CONFIG_ARM64) && !defined(CONFIG_CPU_BIG_ENDIAN)

#include <asm/ucontext.h>

#define SB_IF_X86(...)
#define SB_IF_ARM64(...)	__VA_ARGS__,

/* 32-bit Arm has no table here, so its calls go by number. */
static inline bool sb_in_32bit_call(struct task_struct *task)
{
	return is_compat_thread(task_thread_info(task));
}

static inline bool sb_is_32bit_code(struct pt_regs *regs)
{
	return compat_user_mode(regs);
}

static __always_inline u64 sb_first_argument(const struct pt_regs *regs)
{
	return regs->orig_x0;
}

static inline u32 sb_cycles_per_ms(void)
{
	return arch_timer_get_cntfrq() / MSEC_PER_SEC;
}

static inline u64 sb_link_register(const struct pt_regs *regs)
{
	return regs->regs[30];
}

static inline u64 sb_goroutine_register(const struct pt_regs *regs)
{
	return regs->regs[28];
}

static inline u64 sb_thread_pointer(const struct task_struct *task)
{
	return task == current ? read_sysreg(tpidr_el0) : task->thread.uw.tp_value;
}

/* Without its authentication code, which begins where this CPU's addresses end. */
static inline u64 sb_code_address(u64 address)
{
	return address & (TASK_SIZE_64 - 1);
}

static inline bool sb_was_rolled_back(const struct pt_regs *regs)
{
	return regs->regs[0] == regs->orig_x0;
}

#define SB_CALL_SIZE		4

static inline u64 sb_call_target(const u8 *code, u64 end)
{
	u32 insn;

	memcpy(&insn, code, sizeof(insn));
	return insn >> 26 == 0x25 ? end - SB_CALL_SIZE + 4L * sign_extend32(insn, 25) : 0;
}

#define SB_RETURN_ADDRESS_PUSHED	0
#define SB_VDSO32_FRAME		0

/* A signal handler returns into the vDSO, with the registers saved at these offsets from sp. */
#define SB_SIGNAL_SAVED(reg)	(sizeof(siginfo_t) + offsetof(struct ucontext, uc_mcontext.reg))
#define SB_SIGNAL_FP		SB_SIGNAL_SAVED(regs[29])
#define SB_SIGNAL_LINK		SB_SIGNAL_SAVED(regs[30])
#define SB_SIGNAL_SP		SB_SIGNAL_SAVED(sp)
#define SB_SIGNAL_IP		SB_SIGNAL_SAVED(pc)

#else
#error "sysbeauty supports x86-64 and little-endian arm64 only"
#endif

#endif
