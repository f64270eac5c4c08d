// SPDX-License-Identifier: GPL-2.0
/* Signals. */
#include "signal.h"

static const struct sb_type pending = { SB_OUT(sb_sigset), SB_BYTES(1) };
static const struct sb_type old_set_in = { SB_IN(sb_old_sigset) };
static const struct sb_type old_set_out = { SB_OUT(sb_old_sigset) };

const struct sb_row sb_signal_rows[] = {
	SB_ROW(kill, 0, sb_long,
	       SB_ARG(pid, sb_pid_or_group), SB_ARG(sig, sb_signal)),
	SB_ROW(tkill, 0, sb_long,
	       SB_ARG(pid, sb_pid), SB_ARG(sig, sb_signal)),
	SB_ROW(tgkill, 0, sb_long,
	       SB_ARG(tgid, sb_pid), SB_ARG(pid, sb_pid), SB_ARG(sig, sb_signal)),
	SB_ROW(rt_sigqueueinfo, 0, sb_long,
	       SB_ARG(pid, sb_pid), SB_ARG(sig, sb_signal), SB_ARG(uinfo, sb_siginfo_in)),
	SB_ROW(rt_tgsigqueueinfo, 0, sb_long,
	       SB_ARG(tgid, sb_pid), SB_ARG(pid, sb_pid), SB_ARG(sig, sb_signal),
	       SB_ARG(uinfo, sb_siginfo_in)),
	SB_ROW(pidfd_send_signal, 0, sb_long,
	       SB_ARG(pidfd, sb_fd), SB_ARG(sig, sb_signal), SB_ARG(info, sb_siginfo_in),
	       SB_ARG(flags, sb_pidfd_signal_flags)),
	SB_ROW(rt_sigreturn, SB_SIGRETURNS, sb_long),
	SB_ROW(sigreturn, SB_SIGRETURNS, sb_long),
	SB_ROW(restart_syscall, SB_RESUMES, sb_long),
	SB_ROW(rt_sigaction, 0, sb_long,
	       SB_ARG(sig, sb_signal), SB_ARG(act, sb_sigaction_in), SB_ARG(oact, sb_sigaction_out),
	       SB_MINOR_ARG(sigsetsize, sb_ulong)),
	SB_ROW(rt_sigprocmask, 0, sb_long,
	       SB_ARG(how, sb_sigmask_how), SB_ARG(nset, sb_sigset_in), SB_ARG(oset, sb_sigset_out),
	       SB_MINOR_ARG(sigsetsize, sb_ulong)),
	SB_ROW(rt_sigpending, 0, sb_long,
	       SB_ARG(uset, pending), SB_MINOR_ARG(sigsetsize, sb_ulong)),
	SB_ROW(rt_sigsuspend, 0, sb_long,
	       SB_ARG(unewset, sb_sigset_in), SB_MINOR_ARG(sigsetsize, sb_ulong)),
	SB_ROW(rt_sigtimedwait, 0, sb_signal,
	       SB_ARG(uthese, sb_sigset_in), SB_ARG(uinfo, sb_siginfo_out),
	       SB_ARG(uts, sb_timespec_in), SB_MINOR_ARG(sigsetsize, sb_ulong)),
	SB_ROW(rt_sigtimedwait_time64, 0, sb_signal,
	       SB_ARG(uthese, sb_sigset_in), SB_ARG(uinfo, sb_siginfo_out),
	       SB_ARG(uts, sb_timespec64_in), SB_MINOR_ARG(sigsetsize, sb_ulong)),
	SB_ROW(sigaltstack, 0, sb_long,
	       SB_ARG(uss, sb_sigstack_in), SB_ARG(uoss, sb_sigstack_out)),
	SB_ROW(signalfd, 0, sb_fd,
	       SB_ARG(ufd, sb_fd), SB_ARG(user_mask, sb_sigset_in),
	       SB_MINOR_ARG(sizemask, sb_ulong)),
	SB_ROW(signalfd4, 0, sb_fd,
	       SB_ARG(ufd, sb_fd), SB_ARG(user_mask, sb_sigset_in),
	       SB_MINOR_ARG(sizemask, sb_ulong), SB_ARG(flags, sb_signalfd_flags)),
	SB_ROW(pause, 0, sb_long),

	/* From before there were more than 32 signals. */
	SB_ROW(signal, 0, sb_sighandler,
	       SB_ARG(sig, sb_signal), SB_ARG(handler, sb_sighandler)),
	SB_ROW(sigaction, 0, sb_long,
	       SB_ARG(sig, sb_signal), SB_ARG(act, sb_old_sigaction_in),
	       SB_ARG(oact, sb_old_sigaction_out)),
	SB_ROW(sigprocmask, 0, sb_long,
	       SB_ARG(how, sb_sigmask_how), SB_ARG(nset, old_set_in), SB_ARG(oset, old_set_out)),
	SB_ROW(sigpending, 0, sb_long, SB_ARG(uset, old_set_out)),
	SB_ROW(sigsuspend, 0, sb_long,
	       SB_ARG(unused1, sb_unused), SB_ARG(unused2, sb_unused), SB_ARG(mask, sb_old_sigset)),
	SB_ROW(sgetmask, 0, sb_old_sigset),
	SB_ROW(ssetmask, 0, sb_old_sigset, SB_ARG(newmask, sb_old_sigset)),
	{}
};
