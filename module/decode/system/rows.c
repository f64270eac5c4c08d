// SPDX-License-Identifier: GPL-2.0
/* The machine, a process's share of it, and how a thread runs on it. */
#include "decode/common/fd.h"
#include "decode/data.h"
#include "decode/operation.h"
#include "decode/process/resource.h"
#include "decode/process/thread.h"
#include "decode/row.h"
#include "decode/scalar.h"
#include "decode/string.h"
#include "machine.h"

static const struct sb_type uint_out = { SB_OUT(sb_uint) };
static const struct sb_type namespace_ids = { SB_OUT(sb_u64), SB_ELEMENTS(SB_RESULT) };

const struct sb_row sb_system_rows[] = {
	SB_ROW(uname, 0, sb_long, SB_ARG(name, sb_utsname)),
	SB_ROW(olduname, 0, sb_long, SB_ARG(name, sb_old_utsname)),
	SB_ROW(oldolduname, 0, sb_long, SB_ARG(name, sb_oldest_utsname)),
	SB_ROW(sethostname, 0, sb_long,
	       SB_ARG(name, sb_host_name), SB_ARG(len, sb_int)),
	SB_ROW(setdomainname, 0, sb_long,
	       SB_ARG(name, sb_host_name), SB_ARG(len, sb_int)),
	SB_ROW(sysinfo, 0, sb_long, SB_ARG(info, sb_sysinfo)),
	SB_ROW(syslog, 0, sb_long,
	       SB_ARG(type, sb_syslog_action), SB_ARG(buf, sb_syslog_operand),
	       SB_ARG(len, sb_syslog_operand)),
	SB_ROW(getrandom, 0, sb_long,
	       SB_ARG(ubuf, sb_data_out), SB_ARG(len, sb_ulong), SB_ARG(flags, sb_random_flags)),
	SB_ROW(listns, 0, sb_long,
	       SB_ARG(req, sb_listns_request), SB_ARG(ns_ids, namespace_ids),
	       SB_ARG(nr_ns_ids, sb_ulong), SB_ARG(flags, sb_no_flags)),
	SB_ROW(vhangup, 0, sb_long),
	SB_ROW(reboot, 0, sb_long,
	       SB_ARG(magic1, sb_reboot_magic), SB_ARG(magic2, sb_reboot_magic),
	       SB_ARG(cmd, sb_reboot_cmd), SB_ARG(arg, sb_reboot_arg)),
	SB_ROW(kexec_load, 0, sb_long,
	       SB_ARG(entry, sb_hex), SB_ARG(nr_segments, sb_ulong),
	       SB_ARG(segments, sb_kexec_segments), SB_ARG(flags, sb_kexec_flags)),
	SB_ROW(kexec_file_load, SB_DESC, sb_long,
	       SB_ARG(kernel_fd, sb_fd), SB_ARG(initrd_fd, sb_fd), SB_ARG(cmdline_len, sb_ulong),
	       SB_ARG(cmdline_ptr, sb_string), SB_ARG(flags, sb_kexec_file_flags)),
	SB_ROW(init_module, 0, sb_long,
	       SB_ARG(umod, sb_address), SB_ARG(len, sb_ulong), SB_ARG(uargs, sb_string)),
	SB_ROW(finit_module, SB_DESC, sb_long,
	       SB_ARG(fd, sb_fd), SB_ARG(uargs, sb_string), SB_ARG(flags, sb_module_load_flags)),
	SB_ROW(delete_module, 0, sb_long,
	       SB_ARG(name_user, sb_string), SB_ARG(flags, sb_module_delete_flags)),

	SB_ROW(getrlimit, 0, sb_long,
	       SB_ARG(resource, sb_resource), SB_ARG(rlim, sb_rlimit64_out)),
	SB_ROW(getrlimit, SB_ONLY_32BIT, sb_long,
	       SB_ARG(resource, sb_resource), SB_ARG(rlim, sb_rlimit32_out)),
	SB_ROW(ugetrlimit, 0, sb_long,
	       SB_ARG(resource, sb_resource), SB_ARG(rlim, sb_rlimit32_out)),
	SB_ROW(setrlimit, 0, sb_long,
	       SB_ARG(resource, sb_resource), SB_ARG(rlim, sb_rlimit64_in)),
	SB_ROW(setrlimit, SB_ONLY_32BIT, sb_long,
	       SB_ARG(resource, sb_resource), SB_ARG(rlim, sb_rlimit32_in)),
	SB_ROW(getrusage, 0, sb_long,
	       SB_ARG(who, sb_rusage_who), SB_ARG(ru, SB_TYPE(SB_OUT(sb_rusage)))),
	SB_ROW(times, 0, sb_ulong, SB_ARG(tbuf, SB_TYPE(SB_OUT(sb_tms)))),

	SB_ROW(personality, 0, sb_personality, SB_ARG(personality, sb_personality)),
	SB_ROW(getcpu, 0, sb_long,
	       SB_ARG(cpup, uint_out), SB_ARG(nodep, uint_out), SB_ARG(unused, sb_unused)),
	SB_ROW(rseq, 0, sb_long,
	       SB_ARG(rseq, sb_address), SB_ARG(rseq_len, sb_uint), SB_ARG(flags, sb_rseq_flags),
	       SB_ARG(sig, sb_hex32)),
	SB_ROW(rseq_slice_yield, 0, sb_long),
	SB_ROW(membarrier, 0, sb_membarrier_result,
	       SB_ARG(cmd, sb_membarrier_cmd), SB_ARG(flags, sb_membarrier_flags),
	       SB_ARG(cpu_id, sb_membarrier_cpu)),
	SB_ROW(arch_prctl, 0, sb_long,
	       SB_ARG(option, sb_arch_prctl_option), SB_ARG(arg2, sb_arch_prctl_operand)),
	SB_ROW(set_thread_area, 0, sb_long, SB_ARG(u_info, SB_TYPE(SB_INOUT(sb_user_desc)))),
	SB_ROW(get_thread_area, 0, sb_long, SB_ARG(u_info, SB_TYPE(SB_OUT(sb_user_desc)))),
	/* Its errors have only 32 bits, so that not even libc takes them for failures. */
	SB_ROW(modify_ldt, 0, sb_int,
	       SB_ARG(func, sb_int), SB_ARG(ptr, sb_ldt_entry), SB_ARG(bytecount, sb_ulong)),
	SB_ROW(iopl, 0, sb_long, SB_ARG(level, sb_uint)),
	SB_ROW(ioperm, 0, sb_long,
	       SB_ARG(from, sb_hex), SB_ARG(num, sb_ulong), SB_ARG(turn_on, sb_int)),
	/* The kernel's trampolines make these. The result is the probed code's own register. */
	SB_ROW(uprobe, 0, sb_hex),
	SB_ROW(uretprobe, 0, sb_hex),
	{}
};
