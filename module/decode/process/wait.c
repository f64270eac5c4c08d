// SPDX-License-Identifier: GPL-2.0
/* The wait family. */
#include <linux/ptrace.h>
#include <uapi/linux/wait.h>

#include "decode/signal/signal.h"
#include "process.h"

/* The status word, as libc's W* macros take it apart. */
#define STATUS_SIGNAL		0x7f
#define STATUS_CORE		0x80
#define STATUS_STOPPED		0x7f
#define STATUS_CONTINUED	0xffff
#define STOP_IN_SYSCALL		0x80

static const struct sb_name ptrace_events[] = {
	SB_NAME(PTRACE_EVENT_FORK),
	SB_NAME(PTRACE_EVENT_VFORK),
	SB_NAME(PTRACE_EVENT_CLONE),
	SB_NAME(PTRACE_EVENT_EXEC),
	SB_NAME(PTRACE_EVENT_VFORK_DONE),
	SB_NAME(PTRACE_EVENT_EXIT),
	SB_NAME(PTRACE_EVENT_SECCOMP),
	SB_NAME(PTRACE_EVENT_STOP),
	{}
};

static void print_stop(struct sb_printer *p, u8 sig, u32 event)
{
	static const struct sb_type events = {
		SB_ENUM(ptrace_events, u32), .prefix = "PTRACE_EVENT_",
	};

	sb_puts(&p->out, "stopped: ");
	sb_print(p, &sb_signal, sig & ~STOP_IN_SYSCALL);
	if (sig & STOP_IN_SYSCALL)
		sb_puts(&p->out, "|" __stringify(STOP_IN_SYSCALL));
	if (event) {
		sb_puts(&p->out, ", event: ");
		sb_print(p, &events, event);
	}
}

static void print_status(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	u32 status = sb_load(mem, 0, sizeof(status));

	sb_puts(&p->out, "{ ");
	if (status == STATUS_CONTINUED) {
		sb_puts(&p->out, "continued: 1");
	} else if ((u8)status == STATUS_STOPPED) {
		print_stop(p, status >> 8, status >> 16);
	} else if (status & STATUS_SIGNAL) {
		sb_puts(&p->out, "killed: ");
		sb_print(p, &sb_signal, status & STATUS_SIGNAL);
		if (status & STATUS_CORE)
			sb_puts(&p->out, ", core: 1");
	} else {
		sb_puts(&p->out, "exited: ");
		sb_put_unsigned(&p->out, status >> 8);
	}
	sb_puts(&p->out, " }");
}

static const struct sb_type status = { SB_SIZE(int), .print_mem = print_status };

const struct sb_type sb_wait_status = { SB_OUT(status), .filled = sb_result_positive };
const struct sb_type sb_wait_rusage = { SB_OUT(sb_rusage), .filled = sb_result_positive };

/* One bit has a name for each call; wait4()'s table skips waitid()'s. */
static const struct sb_name options[] = {
	SB_NAME(WSTOPPED),
	SB_NAME(WNOHANG),
	SB_NAME(WUNTRACED),
	SB_NAME(WEXITED),
	SB_NAME(WCONTINUED),
	SB_NAME(WNOWAIT),
	SB_NAME(__WNOTHREAD),
	SB_NAME(__WALL),
	SB_NAME(__WCLONE),
	{}
};

const struct sb_type sb_waitid_options = { SB_FLAGS(options, u32), .prefix = "W" };
const struct sb_type sb_wait_options = { SB_FLAGS(options + 1, u32), .prefix = "W" };

static const struct sb_name id_types[] = {
	SB_NAME(P_ALL),
	SB_NAME(P_PID),
	SB_NAME(P_PGID),
	SB_NAME(P_PIDFD),
	{}
};

static const struct sb_choice ids[] = {
	SB_WHEN(P_PID, sb_pid),
	SB_WHEN(P_PGID, sb_pgid),
	SB_WHEN(P_PIDFD, sb_fd),
	{}
};

/* With WNOHANG, waitid() returns 0 either way, and only the siginfo tells. */
static bool waitid_found_child(struct sb_view *view)
{
	const struct sb_call *call = view->call;
	const struct sb_fact *info = sb_fact_in(view, 2 | SB_OUTPUT, SB_FACT_MEMORY, call->args[2]);

	if (info)
		return sb_load_member(sb_bytes_of(info), siginfo_t, si_signo);
	return sb_succeeded(call) && !(call->args[3] & WNOHANG);
}

const struct sb_type sb_waitid_which = { SB_ENUM(id_types, int), .prefix = "P_" };
const struct sb_type sb_waitid_id = { SB_CHOOSE(0, ids), .otherwise = &sb_int };
const struct sb_type sb_waitid_info = { SB_OUT(sb_wait_siginfo) };
const struct sb_type sb_waitid_rusage = { SB_OUT(sb_rusage), .filled = waitid_found_child };
