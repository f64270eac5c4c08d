// SPDX-License-Identifier: GPL-2.0
/* Signals. */
#include "signal.h"

static const struct sb_type pending = { SB_OUT(sb_sigset), SB_BYTES(1) };
static const struct sb_type old_set_in = { SB_IN(sb_old_sigset) };
static const struct sb_type old_set_out = { SB_OUT(sb_old_sigset) };

const struct sb_row sb_signal_rows[] = {
	SB_ROW(kill, SB_PID | SB_PROCESS | SB_SIGNAL, sb_long,
	       SB_ARG(pid, sb_pid_or_group), SB_ARG(sig, sb_signal)),
	SB_ROW(tkill, SB_PID | SB_PROCESS | SB_SIGNAL, sb_long,
	       SB_ARG(pid, sb_pid), SB_ARG(sig, sb_signal)),
	SB_ROW(tgkill, SB_PID | SB_PROCESS | SB_SIGNAL, sb_long,
	       SB_ARG(tgid, sb_pid), SB_ARG(pid, sb_pid), SB_ARG(sig, sb_signal)),
	SB_ROW(rt_sigqueueinfo, SB_PID | SB_PROCESS | SB_SIGNAL, sb_long,
	       SB_ARG(pid, sb_pid), SB_ARG(sig, sb_signal), SB_ARG(uinfo, sb_siginfo_in)),
	SB_ROW(rt_tgsigqueueinfo, SB_PID | SB_PROCESS | SB_SIGNAL, sb_long,
	       SB_ARG(tgid, sb_pid), SB_ARG(pid, sb_pid), SB_ARG(sig, sb_signal),
	       SB_ARG(uinfo, sb_siginfo_in)),
	SB_ROW(pidfd_send_signal, SB_PID | SB_PROCESS | SB_SIGNAL | SB_DESC, sb_long,
	       SB_ARG(pidfd, sb_fd), SB_ARG(sig, sb_signal), SB_ARG(info, sb_siginfo_in),
	       SB_ARG(flags, sb_pidfd_signal_flags)),
	SB_ROW(rt_sigreturn, SB_SIGNAL | SB_SIGRETURNS, sb_long),
	SB_ROW(sigreturn, SB_SIGNAL | SB_SIGRETURNS, sb_long),
	SB_ROW(restart_syscall, SB_RESUMES, sb_long),
	SB_ROW(rt_sigaction, SB_SIGNAL, sb_long,
	       SB_ARG(sig, sb_signal), SB_ARG(act, sb_sigaction_in), SB_ARG(oact, sb_sigaction_out),
	       SB_ARG(sigsetsize, sb_ulong)),
	SB_ROW(rt_sigprocmask, SB_SIGNAL, sb_long,
	       SB_ARG(how, sb_sigmask_how), SB_ARG(nset, sb_sigset_in), SB_ARG(oset, sb_sigset_out),
	       SB_ARG(sigsetsize, sb_ulong)),
	SB_ROW(rt_sigpending, SB_SIGNAL, sb_long,
	       SB_ARG(uset, pending), SB_ARG(sigsetsize, sb_ulong)),
	SB_ROW(rt_sigsuspend, SB_SIGNAL, sb_long,
	       SB_ARG(unewset, sb_sigset_in), SB_ARG(sigsetsize, sb_ulong)),
	SB_ROW(rt_sigtimedwait, SB_SIGNAL, sb_signal,
	       SB_ARG(uthese, sb_sigset_in), SB_ARG(uinfo, sb_siginfo_out),
	       SB_ARG(uts, sb_timespec_in), SB_ARG(sigsetsize, sb_ulong)),
	SB_ROW(rt_sigtimedwait_time64, SB_SIGNAL, sb_signal,
	       SB_ARG(uthese, sb_sigset_in), SB_ARG(uinfo, sb_siginfo_out),
	       SB_ARG(uts, sb_timespec64_in), SB_ARG(sigsetsize, sb_ulong)),
	SB_ROW(sigaltstack, SB_SIGNAL, sb_long,
	       SB_ARG(uss, sb_sigstack_in), SB_ARG(uoss, sb_sigstack_out)),
	SB_ROW(signalfd, SB_SIGNAL | SB_DESC, sb_fd,
	       SB_ARG(ufd, sb_fd), SB_ARG(user_mask, sb_sigset_in), SB_ARG(sizemask, sb_ulong)),
	SB_ROW(signalfd4, SB_SIGNAL | SB_DESC, sb_fd,
	       SB_ARG(ufd, sb_fd), SB_ARG(user_mask, sb_sigset_in), SB_ARG(sizemask, sb_ulong),
	       SB_ARG(flags, sb_signalfd_flags)),
	SB_ROW(pause, SB_SIGNAL, sb_long),

	/* From before there were more than 32 signals. */
	SB_ROW(signal, SB_SIGNAL, sb_sighandler,
	       SB_ARG(sig, sb_signal), SB_ARG(handler, sb_sighandler)),
	SB_ROW(sigaction, SB_SIGNAL, sb_long,
	       SB_ARG(sig, sb_signal), SB_ARG(act, sb_old_sigaction_in),
	       SB_ARG(oact, sb_old_sigaction_out)),
	SB_ROW(sigprocmask, SB_SIGNAL, sb_long,
	       SB_ARG(how, sb_sigmask_how), SB_ARG(nset, old_set_in), SB_ARG(oset, old_set_out)),
	SB_ROW(sigpending, SB_SIGNAL, sb_long, SB_ARG(uset, old_set_out)),
	SB_ROW(sigsuspend, SB_SIGNAL, sb_long,
	       SB_ARG(unused1, sb_unused), SB_ARG(unused2, sb_unused), SB_ARG(mask, sb_old_sigset)),
	SB_ROW(sgetmask, SB_SIGNAL, sb_old_sigset),
	SB_ROW(ssetmask, SB_SIGNAL, sb_old_sigset, SB_ARG(newmask, sb_old_sigset)),
	{}
};
