// SPDX-License-Identifier: GPL-2.0
/* Signals. */
#include "row.h"
#include "types/fd.h"
#include "types/scalar.h"
#include "types/signal.h"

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
	{}
};
