// SPDX-License-Identifier: GPL-2.0
/* Reading a program's ELF file: nobody notices it, and a file system that hangs holds no reader. */
#include <sys/inotify.h>
#include <sys/wait.h>

#include "kselftest_harness.h"
#include "slow_fs.h"

static pid_t start_app(const char *path)
{
	pid_t child = MUST(fork());

	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		_exit(execl(path, "app", "sleep", NULL));
	}
	/* arm64 has no pause(), and polls nothing instead. */
	while (!matches("@@pause@@", read_file(text("/proc/%d/stack", child))) &&
	       !matches("@@ppoll@@", read_file(text("/proc/%d/stack", child))))
		usleep(2000);
	return child;
}

static bool is_named(pid_t app)
{
	return count_matches(parse_lines(read_file(FILES "blocked")), app, "@@ < doze+0x@@");
}

static pid_t start_reader(void)
{
	pid_t reader = MUST(fork());

	if (!reader) {
		read_file(FILES "blocked");
		_exit(0);
	}
	return reader;
}

/* Returns the path of a new copy of app, which the module cannot have read yet. */
static char *copy_app(const char *name)
{
	char *path = text("%s/%s", scratch_dir(), name);

	MUST(system(text("cp app %s", path)));
	return path;
}

static int watch_file(const char *path)
{
	int watcher = MUST(inotify_init1(IN_NONBLOCK));

	MUST(inotify_add_watch(watcher, path, IN_ALL_EVENTS));
	return watcher;
}

static bool has_events(int watcher)
{
	char events[4096];

	return read(watcher, events, sizeof(events)) != -1;
}

TEST(inotify_reports_nothing)
{
	char *path = copy_app("app");
	int watcher;
	pid_t app;

	trace_self("sendmmsg");
	set_param("stack", "2");
	app = start_app(path);
	watcher = watch_file(path);
	EXPECT_TRUE(is_named(app));
	EXPECT_FALSE(has_events(watcher));
}

/* The program has ended before its lines are read, so its file can only be found by name. */
TEST(inotify_reports_no_search_by_name)
{
	char *path = copy_app("ended");
	int watcher;
	pid_t app;

	trace_self("futex");
	app = MUST(fork());
	if (!app) {
		set_param("pids", "%d", getpid());
		_exit(execl(path, "app", "lock", NULL));
	}
	MUST(waitpid(app, NULL, 0));
	watcher = watch_file(path);
	EXPECT_LINE(app, "futex(uaddr: 0x@@<pool>, @@");
	EXPECT_FALSE(has_events(watcher));
}

/* A program that the module has never seen, and whose file will not open until we say so. */
FIXTURE(slow) {
	struct slow_fs *fs;
	pid_t app;
};

FIXTURE_SETUP(slow)
{
	trace_self("sendmmsg");
	set_param("stack", "2");
	self->fs = mount_slow_fs("app");
	if (!self->fs)
		SKIP(return, "the kernel has no FUSE");
	self->app = start_app(text("%s/app", self->fs->top));
	self->fs->holds_opens = true;
}

FIXTURE_TEARDOWN(slow)
{
	if (self->fs)
		umount2(self->fs->top, MNT_DETACH);
}

TEST_F_TIMEOUT(slow, a_file_that_never_opens_holds_no_reader, 200)
{
	EXPECT_LINE_IN("blocked", self->app, "@@ (libc.so.6) < 0x@@]");
	EXPECT_LINE_IN("blocked", self->app, "@@ (libc.so.6) < 0x@@]");

	/* It asked once for both, and the answer still counts. */
	await_open(self->fs);
	EXPECT_EQ(0, system("test $(grep -lsx sysbeauty_load /proc/[0-9]*/comm | wc -l) = 1"));
	release_open(self->fs, 0);
	while (!is_named(self->app))
		usleep(10000);
}

TEST_F_TIMEOUT(slow, a_passing_failure_is_not_remembered, 200)
{
	pid_t reader = start_reader();

	await_open(self->fs);
	release_open(self->fs, EACCES);
	MUST(waitpid(reader, NULL, 0));
	EXPECT_TRUE(is_named(self->app));
}

TEST_F_TIMEOUT(slow, a_reader_that_is_killed_leaves_its_load_counted, 200)
{
	pid_t reader = start_reader();

	await_open(self->fs);
	kill(reader, SIGKILL);
	MUST(waitpid(reader, NULL, 0));

	/* The file system holds one loader already, so it is not asked again. */
	EXPECT_FALSE(is_named(self->app));
	EXPECT_EQ(0, system("test $(grep -lsx sysbeauty_load /proc/[0-9]*/comm | wc -l) = 1"));
	release_open(self->fs, 0);
	while (!is_named(self->app))
		usleep(10000);
}

TEST_F_TIMEOUT(slow, a_file_that_is_being_read_keeps_no_mount_busy, 200)
{
	pid_t reader = start_reader();

	await_open(self->fs);
	kill(self->app, SIGKILL);
	MUST(waitpid(self->app, NULL, 0));
	EXPECT_EQ(0, umount(self->fs->top));
	release_open(self->fs, 0);
	MUST(waitpid(reader, NULL, 0));
}

TEST_HARNESS_MAIN
