// SPDX-License-Identifier: GPL-2.0
/* Ids, limits, the machine, and the calls that take an operation. */
#include <grp.h>
#include <linux/bpf.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/keyctl.h>
#include <linux/landlock.h>
#include <linux/reboot.h>
#include <linux/seccomp.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "abi.h"

/* Since Linux 6.8, with the same number everywhere. */
#define NR_LSM_SET_SELF_ATTR	460

TEST(ids)
{
	gid_t groups[] = { 5, 70000 };
	const char *suffix = sizeof(long) == 4 ? "32" : "";

	trace_self("%creds,*chown*");
	setgroups(2, groups);
	getgroups(0, groups);
	EXPECT_ARGS(self, "getgroups%s(gidsetsize: 0, grouplist: %p) = 2", suffix, groups);
	getgroups(2, groups);
	EXPECT_ARGS(self, "getgroups%s(gidsetsize: 2, grouplist: [5, 70000]) = 2", suffix);
	syscall(SYS_setresgid, -1, 7, -1);
	EXPECT_ARGS(self, "setresgid(rgid: -1, egid: 7, sgid: -1) = 0");
	syscall(SYS_getresgid, groups, groups + 1, groups);
	EXPECT_ARGS(self, "getresgid(rgidp: [0], egidp: [7], sgidp: [0]) = 0");
	fchownat(AT_FDCWD, "/none", 70000, -1, AT_SYMLINK_NOFOLLOW);
	EXPECT_ARGS(self,
		    "fchownat(dfd: AT_FDCWD, filename: \"/none\", user: 70000, group: -1, flag: AT_SYMLINK_NOFOLLOW) = %s",
		    failure(ENOENT));
}

TEST(the_machine)
{
	struct sysinfo info;
	struct utsname name;

	trace_self("uname,sysinfo,setrlimit,personality");
	uname(&name);
	EXPECT_ARGS(self,
		    "uname(name: { sysname: \"Linux\", nodename: \"%s\", release: \"%s\", version: \"%s\", machine: \"%s\", domainname: \"%s\" }) = 0",
		    name.nodename, name.release, name.version, name.machine, name.domainname);
	sysinfo(&info);
	EXPECT_ARGS(self,
		    "sysinfo(info: { uptime: %ld, loads: [%lu, %lu, %lu], totalram: %lu, freeram: %lu, sharedram: %lu, bufferram: %lu, totalswap: 0, freeswap: 0, procs: %u, mem_unit: %u }) = 0",
		    info.uptime, info.loads[0], info.loads[1], info.loads[2], info.totalram,
		    info.freeram, info.sharedram, info.bufferram, info.procs, info.mem_unit);
	syscall(SYS_setrlimit, RLIMIT_CORE, (long[]){ 5, -1 });
	EXPECT_ARGS(self,
		    "setrlimit(resource: RLIMIT_CORE, rlim: { rlim_cur: 5, rlim_max: RLIM%s_INFINITY }) = 0",
		    sizeof(long) == 8 ? "64" : "");
	personality(ADDR_NO_RANDOMIZE);
	EXPECT_ARGS(self, "personality(personality: PER_LINUX|ADDR_NO_RANDOMIZE) = PER_LINUX");
}

TEST(prctl_and_seccomp)
{
	struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
	struct sock_fprog program = { 1, &allow };
	char name[16];

	trace_self("prctl,seccomp");
	prctl(PR_SET_NAME, "longer than a name can be", 1, 2, 3);
	EXPECT_ARGS(self, "prctl(option: PR_SET_NAME, arg2: \"longer than a n\"...) = 0");
	prctl(PR_GET_NAME, name);
	EXPECT_ARGS(self, "prctl(option: PR_GET_NAME, arg2: \"longer than a n\") = 0");
	prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_IS_SET, CAP_BPF, 0, 0);
	EXPECT_ARGS(self,
		    "prctl(option: PR_CAP_AMBIENT, arg2: PR_CAP_AMBIENT_IS_SET, arg3: CAP_BPF) = 0");
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 9, 0);
	EXPECT_ARGS(self, "prctl(option: PR_SET_NO_NEW_PRIVS, arg2: 1, arg4: 0x9) = %s",
		    failure(EINVAL));
	prctl(999, 1, 2, 3, 4);
	EXPECT_ARGS(self, "prctl(option: 999, arg2: 0x1, arg3: 0x2, arg4: 0x3, arg5: 0x4) = %s",
		    failure(EINVAL));
	syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_LOG, &program);
	EXPECT_ARGS(self,
		    "seccomp(op: SECCOMP_SET_MODE_FILTER, flags: SECCOMP_FILTER_FLAG_LOG, uargs: { len: 1, filter: %p }) = 0",
		    &allow);
}

TEST(a_payload_needs_string_size)
{
	char *secret = "secret", got[64];
	long key;

	trace_self("*key*");
	key = syscall(SYS_add_key, "user", "mine", secret, 6, KEY_SPEC_THREAD_KEYRING);
	if (key < 0 && errno == ENOSYS)
		SKIP(return, "no CONFIG_KEYS");
	EXPECT_ARGS(self,
		    "add_key(_type: \"user\", _description: \"mine\", _payload: %p, plen: 6, ringid: KEY_SPEC_THREAD_KEYRING) = %ld",
		    secret, key);
	set_param("string_size", "4");
	syscall(SYS_keyctl, KEYCTL_READ, key, got, 64);
	EXPECT_ARGS(self, "keyctl(option: KEYCTL_READ, arg2: %ld, arg3: \"secr\"..., arg4: 64) = 6",
		    key);
	syscall(SYS_keyctl, KEYCTL_READ, key, got, 2);
	EXPECT_ARGS(self, "keyctl(option: KEYCTL_READ, arg2: %ld, arg3: %p, arg4: 2) = 6",
		    key, got);
	syscall(SYS_keyctl, KEYCTL_DESCRIBE, key, got, 64);
	EXPECT_ARGS(self,
		    "keyctl(option: KEYCTL_DESCRIBE, arg2: %ld, arg3: \"%s\", arg4: 64) = %zu",
		    key, got, strlen(got) + 1);
}

TEST(bpf_and_landlock)
{
	struct landlock_path_beneath_attr rule = { LANDLOCK_ACCESS_FS_READ_DIR, -1 };
	union bpf_attr attr;
	long result;

	memset(&attr, 0, sizeof(attr));
	attr.map_type = BPF_MAP_TYPE_ARRAY;
	attr.key_size = 4;
	attr.value_size = 8;
	attr.max_entries = 2;
	memcpy(attr.map_name, "mine", 4);
	trace_self("bpf,landlock*");
	result = syscall(SYS_bpf, BPF_MAP_CREATE, &attr, sizeof(attr));
	EXPECT_ARGS(self,
		    "bpf(cmd: BPF_MAP_CREATE, uattr: { map_type: BPF_MAP_TYPE_ARRAY, key_size: 4, value_size: 8, max_entries: 2, map_name: \"mine\" }, size: %zu) = %s",
		    sizeof(attr),
		    result < 0 ? failure(ENOSYS) : text("%ld<anon_inode:bpf-map>", result));
	result = syscall(SYS_landlock_add_rule, -1, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
	EXPECT_ARGS(self,
		    "landlock_add_rule(ruleset_fd: -1, rule_type: LANDLOCK_RULE_PATH_BENEATH, rule_attr: { allowed_access: LANDLOCK_ACCESS_FS_READ_DIR, parent_fd: -1 }, flags: 0) = %s",
		    outcome(result));
}

TEST(usage)
{
	struct rusage usage;
	long ticks[4], now;

	trace_self("getrusage,times");
	syscall(SYS_getrusage, RUSAGE_CHILDREN, &usage);
	EXPECT_ARGS(self,
		    "getrusage(who: RUSAGE_CHILDREN, ru: { ru_utime: { tv_sec: 0, tv_usec: 0 }, ru_stime: { tv_sec: 0, tv_usec: 0 } }) = 0");
	now = syscall(SYS_times, ticks);
	EXPECT_ARGS(self,
		    "times(tbuf: { tms_utime: %ld, tms_stime: %ld, tms_cutime: 0, tms_cstime: 0 }) = %lu",
		    ticks[0], ticks[1], now);
}

/* Each has an argument for which the kernel refuses it. */
TEST(administration)
{
	long result;

	trace_self("reboot,kexec_load,sethostname,syslog,delete_module");
	syscall(SYS_reboot, LINUX_REBOOT_MAGIC1, 5, LINUX_REBOOT_CMD_CAD_ON, 1);
	EXPECT_ARGS(self,
		    "reboot(magic1: LINUX_REBOOT_MAGIC1, magic2: 5, cmd: LINUX_REBOOT_CMD_CAD_ON) = %s",
		    failure(EINVAL));
	result = syscall(SYS_kexec_load, 16, 1, (long[]){ 0x1000, 2, 0x3000, 4 }, 0x101);
	EXPECT_ARGS(self,
		    "kexec_load(entry: 0x10, nr_segments: 1, segments: [{ buf: 0x1000, bufsz: 2, mem: 0x3000, memsz: 4 }], flags: KEXEC_ON_CRASH|KEXEC_ARCH_DEFAULT|0x100) = %s",
		    outcome(result));
	sethostname(text("%070d", 1), 70);
	EXPECT_ARGS(self, "sethostname(name: \"%064d\"..., len: 70) = %s", 0, failure(EINVAL));
	syscall(SYS_syslog, 8, 1, 99);
	EXPECT_ARGS(self, "syslog(type: SYSLOG_ACTION_CONSOLE_LEVEL, len: 99) = %s",
		    failure(EINVAL));
	result = syscall(SYS_delete_module, "no such", O_NONBLOCK);
	EXPECT_ARGS(self, "delete_module(name_user: \"no such\", flags: O_NONBLOCK) = %s",
		    outcome(result));
}

TEST(security_modules)
{
	__u64 context[] = { 110, 0, 40, 2, 'a' };
	long result;

	trace_self("lsm*,landlock*");
	result = syscall(SYS_landlock_create_ruleset, (__u64[]){ 1, 2 }, 16, 0x100);
	EXPECT_ARGS(self,
		    "landlock_create_ruleset(attr: { handled_access_fs: LANDLOCK_ACCESS_FS_EXECUTE, handled_access_net: LANDLOCK_ACCESS_NET_CONNECT_TCP }, size: 16, flags: 0x100) = %s",
		    outcome(result));
	result = syscall(NR_LSM_SET_SELF_ATTR, 101, context, sizeof(context), 1);
	if (errno == ENOSYS)
		SKIP(return, "no lsm_set_self_attr()");
	EXPECT_ARGS(self,
		    "lsm_set_self_attr(attr: LSM_ATTR_EXEC, ctx: { id: LSM_ID_LANDLOCK, flags: 0x0, len: 40, ctx_len: 2, ctx: \"a\" }, size: 40, flags: 0x1) = %s",
		    outcome(result));
}

TEST(threads)
{
	trace_self("membarrier,arch_prctl");
	syscall(SYS_membarrier, 0, 0, 7);
	EXPECT_ARGS(self,
		    "membarrier(cmd: MEMBARRIER_CMD_QUERY, flags: 0) = MEMBARRIER_CMD_GLOBAL|@@");
#ifdef SYS_arch_prctl
	syscall(SYS_arch_prctl, 0x1011, 7);
	EXPECT_ARGS(self, "arch_prctl(option: ARCH_GET_CPUID) = 1");
#endif
}

#ifdef SYS_oldolduname
TEST(only_32_bit_programs_have_these)
{
	char name[5][9];

	trace_self("oldolduname,set_thread_area");
	syscall(SYS_oldolduname, name);
	EXPECT_ARGS(self,
		    "oldolduname(name: { sysname: \"Linux\", nodename: \"%s\", release: \"%s\", version: \"%s\", machine: \"%s\" }) = 0",
		    name[1], name[2], name[3], name[4]);
	syscall(SYS_set_thread_area, (__u32[]){ 99, 0x1000, 0xfffff, 0x51 });
	EXPECT_ARGS(self,
		    "set_thread_area(u_info: { entry_number: 99, base_addr: 0x1000, limit: 0xfffff, seg_32bit: 1, limit_in_pages: 1, usable: 1 }) = %s",
		    failure(EINVAL));
}
#endif

TEST_HARNESS_MAIN_IN_BOTH_ABIS
