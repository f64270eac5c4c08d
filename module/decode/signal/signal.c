// SPDX-License-Identifier: GPL-2.0
/* Signals, sets of them and siginfo. */
#include <linux/signal.h>
#include <linux/signalfd.h>

#include "base/errors.h"
#include "signal.h"

static const struct sb_name signals[] = {
	SB_NAME(SIGHUP),
	SB_NAME(SIGINT),
	SB_NAME(SIGQUIT),
	SB_NAME(SIGILL),
	SB_NAME(SIGTRAP),
	SB_NAME(SIGABRT),
	SB_NAME(SIGBUS),
	SB_NAME(SIGFPE),
	SB_NAME(SIGKILL),
	SB_NAME(SIGUSR1),
	SB_NAME(SIGSEGV),
	SB_NAME(SIGUSR2),
	SB_NAME(SIGPIPE),
	SB_NAME(SIGALRM),
	SB_NAME(SIGTERM),
	SB_NAME(SIGSTKFLT),
	SB_NAME(SIGCHLD),
	SB_NAME(SIGCONT),
	SB_NAME(SIGSTOP),
	SB_NAME(SIGTSTP),
	SB_NAME(SIGTTIN),
	SB_NAME(SIGTTOU),
	SB_NAME(SIGURG),
	SB_NAME(SIGXCPU),
	SB_NAME(SIGXFSZ),
	SB_NAME(SIGVTALRM),
	SB_NAME(SIGPROF),
	SB_NAME(SIGWINCH),
	SB_NAME(SIGIO),
	SB_NAME(SIGPWR),
	SB_NAME(SIGSYS),
	SB_NAME(SIGRTMIN),
	{}
};

/* Real-time signals count from the kernel's SIGRTMIN, which is below libc's. */
static void print_signal(struct sb_printer *p, const struct sb_type *type, u64 sig)
{
	if (sig > SIGRTMIN && sig <= SIGRTMAX) {
		sb_print_prefix(p, "SIG", strlen("SIG"));
		sb_printf(&p->out, "RT_%llu", sig - SIGRTMIN);
	} else {
		sb_print_enum(p, type, sig);
	}
}

const struct sb_type sb_signal = {
	.print = print_signal, .names = signals, .prefix = "SIG", SB_SIZE(int), .flags = SB_SIGNED,
};

/* A set that is mostly full prints as its complement: ~[SIGKILL, SIGSTOP]. */
static void print_sigset(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	unsigned int bits = min_t(u32, mem.len * BITS_PER_BYTE, _NSIG);
	u64 set = sb_load(mem, 0, sizeof(set));

	if (hweight64(set) > bits * 2 / 3) {
		sb_putc(&p->out, '~');
		set ^= GENMASK_ULL(bits - 1, 0);
	}
	sb_putc(&p->out, '[');
	for (; set; set &= set - 1) {
		sb_print(p, &sb_signal, __ffs64(set) + 1);
		if (set & (set - 1))
			sb_puts(&p->out, ", ");
	}
	sb_putc(&p->out, ']');
}

const struct sb_type sb_sigset = { SB_SIZE(sigset_t), .print_mem = print_sigset };
const struct sb_type sb_sigset_in = { SB_IN(sb_sigset) };
const struct sb_type sb_sigset_out = { SB_OUT(sb_sigset) };

static void print_old_sigset(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	u32 set = value;

	print_sigset(p, type, (struct sb_bytes){ &set, sizeof(set) });
}

const struct sb_type sb_old_sigset = {
	SB_SIZE(u32), .print = print_old_sigset, .print_mem = print_sigset,
};

static const struct sb_name sender_codes[] = {
	SB_NAME(SI_USER),
	SB_NAME(SI_KERNEL),
	SB_NAME(SI_QUEUE),
	SB_NAME(SI_TIMER),
	SB_NAME(SI_MESGQ),
	SB_NAME(SI_ASYNCIO),
	SB_NAME(SI_SIGIO),
	SB_NAME(SI_TKILL),
	SB_NAME(SI_DETHREAD),
	SB_NAME(SI_ASYNCNL),
	{}
};

static const struct sb_name ill_codes[] = {
	SB_NAME(ILL_ILLOPC),
	SB_NAME(ILL_ILLOPN),
	SB_NAME(ILL_ILLADR),
	SB_NAME(ILL_ILLTRP),
	SB_NAME(ILL_PRVOPC),
	SB_NAME(ILL_PRVREG),
	SB_NAME(ILL_COPROC),
	SB_NAME(ILL_BADSTK),
	SB_NAME(ILL_BADIADDR),
	{}
};

static const struct sb_name fpe_codes[] = {
	SB_NAME(FPE_INTDIV),
	SB_NAME(FPE_INTOVF),
	SB_NAME(FPE_FLTDIV),
	SB_NAME(FPE_FLTOVF),
	SB_NAME(FPE_FLTUND),
	SB_NAME(FPE_FLTRES),
	SB_NAME(FPE_FLTINV),
	SB_NAME(FPE_FLTSUB),
	SB_NAME(FPE_FLTUNK),
	SB_NAME(FPE_CONDTRAP),
	{}
};

static const struct sb_name segv_codes[] = {
	SB_NAME(SEGV_MAPERR),
	SB_NAME(SEGV_ACCERR),
	SB_NAME(SEGV_BNDERR),
	SB_NAME(SEGV_PKUERR),
	SB_NAME(SEGV_ACCADI),
	SB_NAME(SEGV_ADIDERR),
	SB_NAME(SEGV_ADIPERR),
	SB_NAME(SEGV_MTEAERR),
	SB_NAME(SEGV_MTESERR),
	SB_NAME_AS(SEGV_CPERR, 10),
	{}
};

static const struct sb_name bus_codes[] = {
	SB_NAME(BUS_ADRALN),
	SB_NAME(BUS_ADRERR),
	SB_NAME(BUS_OBJERR),
	SB_NAME(BUS_MCEERR_AR),
	SB_NAME(BUS_MCEERR_AO),
	{}
};

static const struct sb_name trap_codes[] = {
	SB_NAME(TRAP_BRKPT),
	SB_NAME(TRAP_TRACE),
	SB_NAME(TRAP_BRANCH),
	SB_NAME(TRAP_HWBKPT),
	SB_NAME(TRAP_UNK),
	SB_NAME(TRAP_PERF),
	{}
};

static const struct sb_name child_codes[] = {
	SB_NAME(CLD_EXITED),
	SB_NAME(CLD_KILLED),
	SB_NAME(CLD_DUMPED),
	SB_NAME(CLD_TRAPPED),
	SB_NAME(CLD_STOPPED),
	SB_NAME(CLD_CONTINUED),
	{}
};

static const struct sb_name poll_codes[] = {
	SB_NAME(POLL_IN),
	SB_NAME(POLL_OUT),
	SB_NAME(POLL_MSG),
	SB_NAME(POLL_ERR),
	SB_NAME(POLL_PRI),
	SB_NAME(POLL_HUP),
	{}
};

static const struct sb_name sys_codes[] = {
	SB_NAME(SYS_SECCOMP),
	SB_NAME(SYS_USER_DISPATCH),
	{}
};

/* Which members of the union are in force. */
#define HAS_SENDER	BIT(0)
#define HAS_VALUE	BIT(1)
#define HAS_TIMER	BIT(2)
#define HAS_CHILD	BIT(3)
#define HAS_FAULT	BIT(4)
#define HAS_POLL	BIT(5)
#define HAS_SYS		BIT(6)

struct cause {
	struct sb_type code;
	unsigned int members;
};

#define CAUSE(codes, has)	{ { SB_ENUM(codes, int) }, (has) }

static const struct cause kernel_causes[] = {
	[SIGILL] = CAUSE(ill_codes, HAS_FAULT),
	[SIGTRAP] = CAUSE(trap_codes, HAS_FAULT),
	[SIGBUS] = CAUSE(bus_codes, HAS_FAULT),
	[SIGFPE] = CAUSE(fpe_codes, HAS_FAULT),
	[SIGSEGV] = CAUSE(segv_codes, HAS_FAULT),
	[SIGCHLD] = CAUSE(child_codes, HAS_SENDER | HAS_CHILD),
	[SIGSYS] = CAUSE(sys_codes, HAS_SYS),
};

static const struct cause *cause_of(struct sb_bytes info)
{
	static const struct cause poll = CAUSE(poll_codes, HAS_POLL);
	static const struct cause timer = CAUSE(sender_codes, HAS_TIMER | HAS_VALUE);
	static const struct cause sigio = CAUSE(sender_codes, HAS_POLL);
	static const struct cause sent = CAUSE(sender_codes, HAS_SENDER);
	static const struct cause queued = CAUSE(sender_codes, HAS_SENDER | HAS_VALUE);
	static const struct cause kernel = CAUSE(sender_codes, 0);
	u32 sig = sb_load_member(info, siginfo_t, si_signo);
	int code = sb_load_member(info, siginfo_t, si_code);

	switch (code) {
	case SI_USER:
	case SI_TKILL:
		return &sent;
	case SI_KERNEL:
		return &kernel;
	case SI_TIMER:
		return &timer;
	case SI_SIGIO:
		return &sigio;
	}
	if (code < 0)
		return &queued;
	if (sig < ARRAY_SIZE(kernel_causes) && kernel_causes[sig].members)
		return &kernel_causes[sig];
	return &poll;
}

static const struct sb_type *select_code(struct sb_view *view, struct sb_bytes info)
{
	return &cause_of(info)->code;
}

static const struct sb_type *if_has(struct sb_bytes info, u32 has, const struct sb_type *type)
{
	return cause_of(info)->members & has ? type : NULL;
}

#define SELECTOR(name, has, type)							\
static const struct sb_type *if_##name(struct sb_view *view, struct sb_bytes info)	\
{											\
	return if_has(info, has, &(type));						\
}

SELECTOR(sender_pid, HAS_SENDER, sb_child_pid)
SELECTOR(sender_uid, HAS_SENDER, sb_uid)
SELECTOR(timer, HAS_TIMER, sb_int)
SELECTOR(value_int, HAS_VALUE, sb_int)
SELECTOR(value_ptr, HAS_VALUE, sb_address)
SELECTOR(child_time, HAS_CHILD, sb_long)
SELECTOR(fault, HAS_FAULT, sb_address)
SELECTOR(poll_band, HAS_POLL, sb_hex)
SELECTOR(poll_fd, HAS_POLL, sb_fd)
SELECTOR(sys_address, HAS_SYS, sb_address)
SELECTOR(sys_number, HAS_SYS, sb_int)
SELECTOR(sys_arch, HAS_SYS, sb_hex32)

static const struct sb_type *select_status(struct sb_view *view, struct sb_bytes info)
{
	if (!(cause_of(info)->members & HAS_CHILD))
		return NULL;
	return sb_load_member(info, siginfo_t, si_code) == CLD_EXITED ? &sb_int : &sb_signal;
}

static void print_errno(struct sb_printer *p, const struct sb_type *type, u64 error)
{
	if (sb_error_name(error))
		sb_puts(&p->out, sb_error_name(error));
	else
		sb_put_signed(&p->out, error);
}

const struct sb_type sb_errno = { .print = print_errno, SB_SIZE(int), .flags = SB_SIGNED };

#define INFO(member, ...) \
	{ SB_TEXT(#member), SB_PLACE(siginfo_t, compat_siginfo_t, member), __VA_ARGS__ }

static const struct sb_member siginfo_members[] = {
	INFO(si_signo, .type = &sb_signal, .brief = SB_BARE),
	INFO(si_code, .select = select_code, .brief = SB_BARE),
	INFO(si_errno, .type = &sb_errno, .optional = true),
	INFO(si_pid, .select = if_sender_pid),
	INFO(si_uid, .select = if_sender_uid),
	INFO(si_status, .select = select_status),
	INFO(si_utime, .select = if_child_time, .brief = SB_MINOR),
	INFO(si_stime, .select = if_child_time, .brief = SB_MINOR),
	INFO(si_tid, .select = if_timer),
	INFO(si_overrun, .select = if_timer),
	INFO(si_int, .select = if_value_int),
	INFO(si_ptr, .select = if_value_ptr),
	INFO(si_addr, .select = if_fault),
	INFO(si_band, .select = if_poll_band),
	INFO(si_fd, .select = if_poll_fd),
	INFO(si_call_addr, .select = if_sys_address),
	INFO(si_syscall, .select = if_sys_number),
	INFO(si_arch, .select = if_sys_arch),
	{}
};

const struct sb_type sb_siginfo = { SB_STRUCT(kernel_siginfo_t, siginfo_members) };
const struct sb_type sb_siginfo_in = { SB_IN(sb_siginfo) };
const struct sb_type sb_siginfo_out = { SB_OUT(sb_siginfo) };
const struct sb_type sb_wait_siginfo = {
	SB_STRUCT2(u8[offsetofend(siginfo_t, si_status)],
		   u8[offsetofend(compat_siginfo_t, si_status)], siginfo_members),
};

const struct sb_type sb_delivered_siginfo = { SB_STRUCT(kernel_siginfo_t, siginfo_members + 1) };

/* It begins as a siginfo does, so the same selectors serve. */
static_assert(offsetof(struct signalfd_siginfo, ssi_code) == offsetof(siginfo_t, si_code));

#define SSI(member, ...) { SB_TEXT(#member), \
	SB_PLACE(struct signalfd_siginfo, struct signalfd_siginfo, member), __VA_ARGS__ }

static const struct sb_member signalfd_members[] = {
	SSI(ssi_signo, .type = &sb_signal),
	SSI(ssi_code, .select = select_code),
	SSI(ssi_errno, .type = &sb_errno, .optional = true),
	SSI(ssi_pid, .select = if_sender_pid),
	SSI(ssi_uid, .select = if_sender_uid),
	SSI(ssi_status, .select = select_status),
	SSI(ssi_utime, .select = if_child_time),
	SSI(ssi_stime, .select = if_child_time),
	SSI(ssi_tid, .select = if_timer),
	SSI(ssi_overrun, .select = if_timer),
	SSI(ssi_int, .select = if_value_int),
	SSI(ssi_ptr, .select = if_value_ptr),
	SSI(ssi_addr, .select = if_fault),
	SSI(ssi_band, .select = if_poll_band),
	SSI(ssi_fd, .select = if_poll_fd),
	SSI(ssi_call_addr, .select = if_sys_address),
	SSI(ssi_syscall, .select = if_sys_number),
	SSI(ssi_arch, .select = if_sys_arch),
	{}
};

const struct sb_type sb_signalfd_events = {
	SB_ARRAY(SB_TYPE(SB_STRUCT(struct signalfd_siginfo, signalfd_members))),
};

/* It runs under siglock, where no path may be looked up: si_fd stays a number. */
void sb_capture_delivered(struct sb_capture *cap, const kernel_siginfo_t *info)
{
	sb_capture_bytes(cap, SB_FACT_MEMORY, 0, info, sizeof(*info));
	if (cause_of((struct sb_bytes){ info, sizeof(*info) })->members & HAS_SENDER)
		sb_capture(cap, &sb_child_pid, info->si_pid);
}

static const struct sb_name pidfd_signal_flags[] = {
	SB_NAME_AS(PIDFD_SIGNAL_THREAD, BIT(0)),
	SB_NAME_AS(PIDFD_SIGNAL_THREAD_GROUP, BIT(1)),
	SB_NAME_AS(PIDFD_SIGNAL_PROCESS_GROUP, BIT(2)),
	{}
};

const struct sb_type sb_pidfd_signal_flags = {
	SB_FLAGS(pidfd_signal_flags, u32), .prefix = "PIDFD_SIGNAL_",
};
