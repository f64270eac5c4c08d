// SPDX-License-Identifier: GPL-2.0
/* Pids by name: kill, wait, clone, groups, pidfds and namespaces. */
#include <linux/sched.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "kselftest_harness.h"
#include "lib.h"

static pid_t run_true(void)
{
	pid_t child = MUST(fork());

	if (!child)
		execl("/bin/true", "true", NULL);
	return child;
}

TEST(own_ids)
{
	trace_self("%pid");
	getpid();
	EXPECT_CALL(self, "getpid() = %d (test)", self);
	gettid();
	EXPECT_CALL(self, "gettid() = %d (test)", self);
	EXPECT_CALL(self, "getppid() = %d (pid_test)", getppid());
	setpgid(self, self);
	EXPECT_CALL(self, "setpgid(pid: %d (test), pgid: %d (test)) = 0", self, self);
	getpgid(0);
	EXPECT_CALL(self, "getpgid(pid: 0) = %d (test)", self);
	setsid();
	EXPECT_CALL(self, "setsid() = %s", failure(EPERM));
}

TEST(kill_family)
{
	pid_t child = spawn_sleeper("victim");
	siginfo_t info = { .si_code = SI_QUEUE };

	trace_self("%pid");
	kill(child, 0);
	EXPECT_CALL(self, "kill(pid: %d (victim), sig: 0) = 0", child);
	MUST(setpgid(child, child));
	kill(-child, SIGCONT);
	EXPECT_CALL(self, "kill(pid: -%d (victim), sig: SIGCONT) = 0", child);
	kill(-1, 0);
	EXPECT_CALL(self, "kill(pid: -1, sig: 0) = 0");
	kill(4194303, 34);
	EXPECT_CALL(self, "kill(pid: 4194303, sig: SIGRT_2) = %s", failure(ESRCH));
	syscall(SYS_tgkill, child, child, 99);
	EXPECT_CALL(self, "tgkill(tgid: %d (victim), pid: %d (victim), sig: 99) = %s", child, child,
		    failure(EINVAL));
	syscall(SYS_tkill, 0x1234500000000L | child, SIGWINCH);
	EXPECT_CALL(self, "tkill(pid: %d (victim), sig: SIGWINCH) = 0", child);
	info.si_signo = SIGURG;
	info.si_pid = self;
	info.si_int = 7;
	syscall(SYS_rt_sigqueueinfo, child, SIGURG, &info);
	EXPECT_CALL(self,
		    "rt_sigqueueinfo(pid: %d (victim), sig: SIGURG, uinfo: { si_signo: SIGURG, si_code: SI_QUEUE, si_pid: %d (test), si_uid: 0, si_int: 7, si_ptr: 0x7 }) = 0",
		    child, self);
}

TEST(named_as_of_the_call)
{
	trace_self("kill");
	kill(self, 0);
	prctl(PR_SET_NAME, "renamed");
	EXPECT_CALL(self, "kill(pid: %d (test), sig: 0) = 0", self);
}

TEST(wait_names_the_child_it_reaped)
{
	struct rusage usage;
	int status;
	pid_t child;

	trace_self("wait4");
	child = run_true();
	wait4(-1, &status, 0, NULL);
	EXPECT_CALL(self,
		    "wait4(upid: -1, stat_addr: { exited: 0 }, options: 0, ru: NULL) = %d (true)",
		    child);
	wait4(-1, &status, WNOHANG | __WALL, &usage);
	EXPECT_CALL(self, "wait4(upid: -1, stat_addr: %p, options: WNOHANG|__WALL, ru: %p) = %s",
		    &status, &usage, failure(ECHILD));
	child = run_true();
	wait4(0, NULL, 0, &usage);
	EXPECT_CALL(self,
		    "wait4(upid: 0, stat_addr: NULL, options: 0, ru: { ru_utime: { tv_sec: %ld, tv_usec: %ld }, ru_stime: { tv_sec: %ld, tv_usec: %ld }, ru_maxrss: %ld, @@ }) = %d (true)",
		    usage.ru_utime.tv_sec, usage.ru_utime.tv_usec, usage.ru_stime.tv_sec,
		    usage.ru_stime.tv_usec, usage.ru_maxrss, child);
}

TEST(a_zombie_from_before_tracing)
{
	pid_t child;
	siginfo_t info;

	trace_self("wait4");
	set_param("enabled", "N");
	child = run_true();
	MUST(waitid(P_PID, child, &info, WEXITED | WNOWAIT));
	set_param("enabled", "Y");
	wait(NULL);
	EXPECT_CALL(self, "wait4(upid: -1, stat_addr: NULL, options: 0, ru: NULL) = %d (true)",
		    child);
}

TEST(wait_statuses)
{
	pid_t child = spawn_sleeper("job");
	const char *wait = text("wait4(upid: %d (job), stat_addr", child);
	int status;

	trace_self("wait4");
	waitpid(child, &status, WNOHANG);
	EXPECT_CALL(self, "%s: %p, options: WNOHANG, ru: NULL) = 0", wait, &status);
	kill(child, SIGSTOP);
	waitpid(child, &status, WUNTRACED);
	EXPECT_CALL(self, "%s: { stopped: SIGSTOP }, options: WUNTRACED, ru: NULL) = %d (job)",
		    wait, child);
	kill(child, SIGCONT);
	waitpid(child, &status, WCONTINUED);
	EXPECT_CALL(self, "%s: { continued: 1 }, options: WCONTINUED, ru: NULL) = %d (job)", wait,
		    child);
	MUST(prlimit(child, RLIMIT_CORE, &(struct rlimit){}, NULL));
	kill(child, SIGSEGV);
	waitpid(child, &status, 0);
	EXPECT_CALL(self, "%s: { killed: SIGSEGV%s }, options: 0, ru: NULL) = %d (job)", wait,
		    WCOREDUMP(status) ? ", core: 1" : "", child);
}

TEST(pidfds)
{
	pid_t child = spawn_sleeper("make");
	siginfo_t info;
	int fd, copy;

	trace_self("%pid");
	fd = MUST(syscall(SYS_pidfd_open, child, 0));
	EXPECT_CALL(self, "pidfd_open(pid: %d (make), flags: 0) = %d<pidfd:%d (make)>", child, fd,
		    child);
	copy = MUST(syscall(SYS_pidfd_getfd, fd, 0, 0));
	EXPECT_CALL(self, "pidfd_getfd(pidfd: %d<pidfd:%d (make)>, fd: 0, flags: 0) = %d<@@>", fd,
		    child, copy);
	syscall(SYS_pidfd_send_signal, fd, SIGKILL, NULL, 0);
	EXPECT_CALL(self,
		    "pidfd_send_signal(pidfd: %d<pidfd:%d (make)>, sig: SIGKILL, info: NULL, flags: 0) = 0",
		    fd, child);
	waitid(P_PIDFD, fd, &info, WEXITED | WSTOPPED);
	EXPECT_CALL(self,
		    "waitid(which: P_PIDFD, upid: %d<pidfd:%d (make)>, infop: { si_signo: SIGCHLD, si_code: CLD_KILLED, si_pid: %d (make), si_uid: 0, si_status: SIGKILL }, options: WSTOPPED|WEXITED, ru: NULL) = 0",
		    fd, child, child);
}

TEST(clone_and_clone3)
{
	struct clone_args args = { .flags = CLONE_PIDFD | CLONE_FS, .exit_signal = SIGCHLD };
	int tid, fd = -1;
	pid_t child;

	trace_self("%process");
	child = MUST(syscall(SYS_clone, CLONE_PARENT_SETTID | SIGCHLD, 0, &tid, 0, 0));
	if (!child)
		_exit(3);
	wait(NULL);
	EXPECT_CALL(self,
		    "clone(clone_flags: SIGCHLD|CLONE_PARENT_SETTID, newsp: NULL, parent_tidptr: [%d (test)], @@: NULL, @@: NULL) = %d (test)",
		    child, child);
	EXPECT_STREQ("", last_call(child, "clone(").call);
	EXPECT_CALL(child, "exit_group(error_code: 3) = ?");

	args.pidfd = (uintptr_t)&fd;
	child = MUST(syscall(SYS_clone3, &args, sizeof(args)));
	if (!child)
		_exit(0);
	EXPECT_CALL(self,
		    "clone3(uargs: { flags: CLONE_FS|CLONE_PIDFD, pidfd: [%d<pidfd:%d (test)>], exit_signal: SIGCHLD }, size: %zu) = %d (test)",
		    fd, child, sizeof(args), child);
}

/* Process 1 of a new namespace: start pid 2, tell its number outside, then kill and reap it. */
static void be_init(int report)
{
	pid_t victim = spawn_sleeper("victim");
	int fd = MUST(syscall(SYS_pidfd_open, victim, 0));
	char *info = read_file(text("/proc/self/fdinfo/%d", fd));
	pid_t host = strtol(strstr(info, "Pid:") + 4, NULL, 10);

	MUST(write(report, &host, sizeof(host)));
	kill(victim, SIGKILL);
	wait(NULL);
	_exit(0);
}

TEST(inside_a_pid_namespace)
{
	pid_t init, host;
	int report[2];

	trace_self("%pid");
	MUST(pipe(report));
	init = MUST(syscall(SYS_clone, CLONE_NEWPID | SIGCHLD, 0, 0, 0, 0));
	if (!init)
		be_init(report[1]);
	MUST(read(report[0], &host, sizeof(host)));
	wait(NULL);
	EXPECT_CALL(init, "kill(pid: 2 (victim, host %d), sig: SIGKILL) = 0", host);
	EXPECT_CALL(init,
		    "wait4(upid: -1, stat_addr: NULL, options: 0, ru: NULL) = 2 (victim, host %d)",
		    host);
	EXPECT_CALL(self, "wait4(upid: -1, stat_addr: NULL, options: 0, ru: NULL) = %d (test)",
		    init);
}

TEST_HARNESS_MAIN
