// SPDX-License-Identifier: GPL-2.0
/* Each filter keeps the right calls and drops the rest. */
#include <linux/futex.h>
#include <linux/sched.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "lib.h"

#define CGROUPS	"/sys/fs/cgroup"

static __u32 word;

/* Whether the calls since the last look left a line. */
static bool kept(void)
{
	return *drain_pipe();
}

/* A process that calls getsid() whenever it is asked, itself or in a new child. */
struct puppet {
	pid_t tid;
	int ask[2];
	int done[2];
};

static void *obey(void *arg)
{
	struct puppet *puppet = arg;
	pid_t tid = gettid();
	char what;

	MUST(write(puppet->done[1], &tid, sizeof(tid)));
	while (read(puppet->ask[0], &what, 1) == 1) {
		pid_t child = what == 'c' ? fork() : -1;

		if (child <= 0)
			getsid(0);
		if (!child)
			_exit(0);
		if (child > 0)
			waitpid(child, NULL, 0);
		MUST(write(puppet->done[1], &what, 1));
	}
	return NULL;
}

enum { PROCESS, THREAD };

static struct puppet *spawn(int kind, const char *name, uid_t uid)
{
	struct puppet *puppet = calloc(1, sizeof(*puppet));
	pthread_t thread;

	MUST(pipe(puppet->ask));
	MUST(pipe(puppet->done));
	if (kind == THREAD) {
		pthread_create(&thread, NULL, obey, puppet);
	} else if (!MUST(fork())) {
		MUST(setresuid(uid, 0, 0));
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		prctl(PR_SET_NAME, name);
		obey(puppet);
	}
	MUST(read(puppet->done[0], &puppet->tid, sizeof(puppet->tid)));
	return puppet;
}

static int ask(const struct puppet *puppet, char what)
{
	MUST(write(puppet->ask[1], &what, 1));
	return MUST(read(puppet->done[0], &what, 1));
}

#define ITSELF(puppet)		ask(puppet, 's')
#define ITS_CHILD(puppet)	ask(puppet, 'c')

TEST(syscalls)
{
	trace_self("%pid,!getp*");
	KEEPS(getsid(0));
	DROPS(getppid());
	DROPS(getuid());
	set_param("syscalls", "%%futex");
	KEEPS(syscall(SYS_futex, &word, FUTEX_WAKE, 1));
	DROPS(getsid(0));
	set_param("syscalls", "!getsid");
	getuid();
	getsid(0);
	EXPECT_CALL(self, "getuid(@@) = 0");
	EXPECT_STREQ("", last_call(self, "getsid(").call);
}

TEST(ops)
{
	int n;

	trace_self("futex,ioctl,getsid");
	set_param("ops", "futex_wake*,!FUTEX_WAKE_OP,FIONREAD");
	KEEPS(syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1));
	KEEPS(syscall(SYS_futex, &word, FUTEX_WAKE_BITSET, 1));
	DROPS(syscall(SYS_futex, &word, FUTEX_WAKE_OP, 1, 0, &word, 0));
	DROPS(syscall(SYS_futex, &word, FUTEX_WAIT, 1, NULL));
	DROPS(syscall(SYS_futex, &word, 99));
	KEEPS(ioctl(-1, FIONREAD, &n));
	DROPS(ioctl(-1, FIONBIO, &n));
	KEEPS(getsid(0));
	set_param("ops", "!FIONREAD");
	KEEPS(syscall(SYS_futex, &word, 99));
	DROPS(ioctl(-1, FIONREAD, &n));
}

TEST(pids_and_follow)
{
	struct puppet *a = spawn(PROCESS, "a", 0), *b = spawn(PROCESS, "b", 0);
	struct puppet *thread = spawn(THREAD, NULL, 0);

	trace_self("getsid");
	KEEPS(ITSELF(a));
	KEEPS(ITS_CHILD(a));
	KEEPS(ITSELF(thread));
	set_param("follow", "N");
	DROPS(ITSELF(a));
	DROPS(ITS_CHILD(thread));
	KEEPS(ITSELF(thread));
	set_param("follow", "Y");
	KEEPS(ITSELF(a));

	set_param("pids", "%d", a->tid);
	KEEPS(ITS_CHILD(a));
	DROPS(ITSELF(b));
	DROPS(getsid(0));
	set_param("pids", "%d,!%d", thread->tid, a->tid);
	KEEPS(getsid(0));
	KEEPS(ITSELF(b));
	DROPS(ITSELF(a));
	DROPS(ITS_CHILD(a));
}

TEST(a_reused_pid_never_matches)
{
	pid_t pid = spawn_sleeper("first");
	struct clone_args args = {
		.exit_signal = SIGCHLD, .set_tid = (uintptr_t)&pid, .set_tid_size = 1,
	};

	trace_self("getsid");
	set_param("pids", "%d", pid);
	kill(pid, SIGKILL);
	wait(NULL);
	for (int unseen = 0; unseen < 2; unseen++) {
		if (!MUST(syscall(SYS_clone3, &args, sizeof(args))))
			_exit(getsid(0));
		DROPS(wait(NULL));
		set_param("enabled", "N");
		set_param("enabled", "Y");
	}
}

TEST(tids)
{
	struct puppet *a = spawn(THREAD, NULL, 0), *b = spawn(THREAD, NULL, 0);

	trace_self("getsid");
	set_param("tids", "%d", a->tid);
	KEEPS(ITSELF(a));
	DROPS(ITSELF(b));
	DROPS(ITS_CHILD(a));
	set_param("tids", "!%d", a->tid);
	DROPS(ITSELF(a));
	KEEPS(ITSELF(b));
}

TEST(comms)
{
	struct puppet *cut = spawn(PROCESS, "a-very-long-thread-name", 0);
	struct puppet *odd = spawn(PROCESS, "!a,b", 0), *worker = spawn(PROCESS, "worker-1", 0);

	trace_self("getsid");
	set_param("comms", "a-very-long-thread-name, \\!a\\,b");
	KEEPS(ITSELF(cut));
	KEEPS(ITSELF(odd));
	DROPS(ITSELF(worker));
	set_param("comms", "*-*,!a*");
	KEEPS(ITSELF(worker));
	DROPS(ITSELF(cut));
	DROPS(getsid(0));
}

TEST(uids)
{
	struct puppet *user = spawn(PROCESS, "user", 1000);

	trace_self("getsid");
	set_param("uids", "1000,1001");
	KEEPS(ITSELF(user));
	DROPS(getsid(0));
	set_param("uids", "!1000");
	DROPS(ITSELF(user));
	KEEPS(getsid(0));
}

static void move_to(const char *cgroup, pid_t pid)
{
	int fd = MUST(open(text(CGROUPS "/%s/cgroup.procs", cgroup), O_WRONLY));

	MUST(dprintf(fd, "%d\n", pid));
	close(fd);
}

TEST(cgroup)
{
	static const char *const all[] = { "sb.unit", "sb.unit/inner", "sb.unit2" };
	struct puppet *puppet = spawn(PROCESS, "service", 0);

	if (access(CGROUPS "/cgroup.procs", W_OK))
		SKIP(return, "needs cgroup v2 at " CGROUPS);
	trace_self("getsid");
	/* The second round is the unit after a restart. */
	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < 3; i++)
			MUST(mkdir(text(CGROUPS "/%s", all[i]), 0700));
		if (!round)
			set_param("cgroup", CGROUPS "/sb.unit/");
		for (int i = 0; i < 3; i++) {
			move_to(all[i], puppet->tid);
			ITSELF(puppet);
			EXPECT_EQ(i < 2, kept());
		}
		DROPS(getsid(0));
		set_param("cgroup", "%s", round ? "/sb.unit2" : get_param("cgroup"));
		move_to(".", puppet->tid);
		for (int i = 3; i--;)
			MUST(rmdir(text(CGROUPS "/%s", all[i])));
	}
}

TEST(target)
{
	pid_t leader = spawn_sleeper("leader"), victim = spawn_sleeper("victim");
	int fd = MUST(syscall(SYS_pidfd_open, victim, 0));
	struct puppet *thread = spawn(THREAD, NULL, 0);

	MUST(setpgid(leader, leader));
	MUST(setpgid(victim, leader));
	trace_self("%pid");
	set_param("target", "%d", victim);
	KEEPS(kill(victim, 0));
	KEEPS(kill(-leader, 0));
	KEEPS(kill(-1, 0));
	KEEPS(syscall(SYS_pidfd_send_signal, fd, 0, NULL, 0));
	KEEPS(getsid(victim));
	DROPS(kill(leader, 0));
	DROPS(kill(0, 0));
	DROPS(waitpid(-1, NULL, WNOHANG));
	DROPS(getppid());
	set_param("target", "%d", thread->tid);
	KEEPS(kill(0, 0));
	KEEPS(syscall(SYS_tkill, thread->tid, 0));
	set_param("target", "!%d", victim);
	KEEPS(kill(leader, 0));
	DROPS(kill(victim, 0));
}

static void on_alarm(int sig)
{
}

static long interrupted_wait(void)
{
	struct sigaction action = { .sa_handler = on_alarm };

	sigaction(SIGALRM, &action, NULL);
	ualarm(20000, 20000);
	syscall(SYS_futex, &word, FUTEX_WAIT, 0, NULL);
	return ualarm(0, 0);
}

TEST(errors)
{
	trace_self("getsid,futex");
	set_param("errors", "any");
	KEEPS(getsid(4194303));
	DROPS(getsid(0));
	DROPS(interrupted_wait());
	set_param("errors", "ewouldblock,EINTR");
	KEEPS(syscall(SYS_futex, &word, FUTEX_WAIT, 1, NULL));
	KEEPS(interrupted_wait());
	DROPS(getsid(4194303));
	set_param("errors", "!ESRCH");
	KEEPS(syscall(SYS_futex, &word, FUTEX_WAIT, 1, NULL));
	DROPS(getsid(4194303));
	DROPS(getsid(0));
}

TEST(min_duration_us)
{
	struct timespec nap = { 0, 30000000 };

	trace_self("futex");
	set_param("min_duration_us", "30000");
	KEEPS(syscall(SYS_futex, &word, FUTEX_WAIT, 0, &nap));
	set_param("min_duration_us", "600000000");
	DROPS(syscall(SYS_futex, &word, FUTEX_WAIT, 0, &nap));
}

TEST(filters_combine)
{
	struct puppet *both = spawn(PROCESS, "web", 33), *name = spawn(PROCESS, "web", 34);
	struct puppet *user = spawn(PROCESS, "cron", 33);

	trace_self("getsid");
	set_param("comms", "web");
	set_param("uids", "33");
	KEEPS(ITSELF(both));
	DROPS(ITSELF(name));
	DROPS(ITSELF(user));
}

static bool stop;

static void *call_until_stopped(void *count)
{
	for (; !__atomic_load_n(&stop, __ATOMIC_RELAXED); ++*(long *)count) {
		getsid(0);
		getpgid(0);
	}
	return NULL;
}

/* Every value keeps getsid and drops getpgid, so any other outcome was a torn filter. */
TEST(changing_under_load_tears_nothing)
{
	const char *values[][3] = {
		{ "syscalls", "getsid,kill", "gets*,!getpgid" },
		{ "comms", "test", "t*,!x" },
		{ "uids", "0", "!5" },
		{ "pids", text("%d", getpid()), text("1,%d", getpid()) },
		{ "paths", "!/x", "!/y" },
	};
	pthread_t thread;
	long count = 0;

	trace_self("getsid");
	set_param("follow", "N");
	pthread_create(&thread, NULL, call_until_stopped, &count);
	for (size_t i = 0; i < 4 * ARRAY_SIZE(values); i++) {
		const char **value = values[i % ARRAY_SIZE(values)];

		set_param(value[0], "%s", value[1 + i / ARRAY_SIZE(values) % 2]);
	}
	__atomic_store_n(&stop, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);
	EXPECT_EQ(count, get_stat("calls"));
}

TEST_HARNESS_MAIN
