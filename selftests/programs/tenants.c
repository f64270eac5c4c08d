// SPDX-License-Identifier: GPL-2.0
/*
 * tenants SECONDS SEED [MODULE]: owners of private instances come, change them, check their
 * counts, and go or are killed. With MODULE, it is unloaded and loaded whenever that works.
 * Any step but a count may fail, as it does when allocations are made to.
 */
#include <sys/ioctl.h>

#include "../../module/debugfs/control.h"
#include "storm.h"

#define TENANTS		10
#define CALLS		50

static const char *const changes[] = {
	"string_size=64", "string_size=0", "stack=3", "stack=0", "format=json", "format=text",
	"syscalls=getpgid,futex", "syscalls=getpgid", "follow=N", "overwrite=N", "uids=0",
	"comms=ten*", "enabled=Y", "show_zeros=N", "cgroup=/",
	"min_gap_us=600000000", "min_gap_us=0",
};

static const char *const files[] = { "trace", "blocked", "locks", "summary", "parameters" };

#define ANY_OF(array)	((array)[random() % (sizeof(array) / sizeof(*(array)))])

static char contents[1 << 16];
static int checked[2];

static bool set(int instance, const char *assignment)
{
	return write(instance, assignment, strlen(assignment)) > 0;
}

static bool fetch(int instance, const char *name)
{
	int fd = ioctl(instance, SYSBEAUTY_OPEN, name);
	ssize_t got, len = 0;

	while ((got = read(fd, contents + len, sizeof(contents) - 1 - len)) > 0)
		len += got;
	contents[len] = '\0';
	close(fd);
	return !got;
}

static long counted(const char *key)
{
	return atol(strstr(contents, key) + strlen(key));
}

/* Its own calls, with the settings changing in between, are all there and nobody else's is. */
static void count_own_calls(int instance)
{
	char tids[32];

	sprintf(tids, "tids=%d", gettid());
	if (!set(instance, "buffer_size_kb=16") || !set(instance, "syscalls=getpgid") ||
	    !set(instance, tids) || !set(instance, "enabled=Y"))
		return;
	for (int n = 0; n < CALLS; n++) {
		getpgid(0);
		if (n % 16 == 0)
			set(instance, ANY_OF(changes));
	}
	fetch(instance, ANY_OF(files));
	if (!fetch(instance, "stats"))
		return;
	/* A call that is untracked for lack of memory has a record too. */
	if (counted("calls: ") != CALLS)
		errx(1, "%d calls were made, but:\n%s", CALLS, contents);
	CHECK(write(checked[1], "", 1) == 1);
}

/* Or it takes everybody's calls, so that they are shared. */
static void watch_all(int instance)
{
	int reader;

	set(instance, "buffer_size_kb=16");
	set(instance, ANY_OF(changes));
	set(instance, "syscalls=all");
	set(instance, "enabled=Y");
	reader = ioctl(instance, SYSBEAUTY_OPEN, "trace_pipe");
	for (int n = 0; n < 5 && read(reader, contents, sizeof(contents)) > 0; n++)
		set(instance, ANY_OF(changes));
	close(reader);
}

static pid_t start_tenant(void)
{
	unsigned int seed = random();
	pid_t tenant = fork();

	CHECK(tenant >= 0);
	if (tenant)
		return tenant;
	srandom(seed);
	for (;;) {
		int instance = open(SYSBEAUTY_DEVICE, O_RDWR);

		if (instance < 0)
			usleep(100000);
		else if (random() % 4)
			count_own_calls(instance);
		else
			watch_all(instance);
		close(instance);
	}
}

static void evict(pid_t tenant)
{
	kill(tenant, SIGKILL);
	CHECK(status_of(tenant) == SIGKILL);
}

static bool try_to_unload(void)
{
	long failed = syscall(SYS_delete_module, "sysbeauty", O_NONBLOCK);

	CHECK(!failed || errno == EWOULDBLOCK);
	return !failed;
}

static void load(const char *module)
{
	CHECK(!syscall(SYS_finit_module, open(module, O_RDONLY | O_CLOEXEC), "enabled=N", 0));
}

static int counts_checked(void)
{
	int count;

	CHECK(!ioctl(checked[0], FIONREAD, &count));
	return count;
}

int main(int argc, char **argv)
{
	pid_t tenants[TENANTS];
	int i, kills = 0;

	CHECK(argc >= 3 && !pipe(checked));
	deadline = time(NULL) + atoi(argv[1]);
	srandom(atoi(argv[2]));
	for (i = 0; i < TENANTS; i++)
		tenants[i] = start_tenant();
	for (; has_time() || counts_checked() < TENANTS; kills++) {
		usleep(random() % 1000000);
		i = random() % TENANTS;
		evict(tenants[i]);
		tenants[i] = start_tenant();
		if (argv[3] && try_to_unload())
			load(argv[3]);
	}
	/* The unloading races with their ends. */
	for (i = 0; i < TENANTS; i++)
		kill(tenants[i], SIGKILL);
	while (argv[3] && !try_to_unload())
		usleep(1000);
	for (i = 0; i < TENANTS; i++)
		evict(tenants[i]);
	printf("# %d exact counts, %d owners killed\n", counts_checked(), kills + TENANTS);
	return 0;
}
