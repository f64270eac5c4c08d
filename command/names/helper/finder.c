// SPDX-License-Identifier: GPL-2.0
/*
 * The finder opens files on behalf of the parser, which is not trusted. The parser receives only
 * ELF files and JIT maps. No path can make the finder open a device, or escape from the root
 * directory in which it is looked up.
 */
#include <linux/openat2.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>

#include "debugfs/control.h"
#include "helper.h"

/* The places where a file may be, in the order in which they are tried. */
enum { IN_ITS_ROOT, IN_OUR_ROOT, AMONG_MAPPINGS, IN_OTHER_ROOTS };

/* Timestamps are coarse, so a JIT map may appear to be this much older than its process. */
#define CLOCK_SLACK_SECONDS	2
/* The map of a process that has exited is accepted only if it was modified this recently. */
#define RECENT_SECONDS		60
#define JIT_PROCESSES_KEPT	256

/* What is needed to validate a process's JIT map, saved for use after the process has exited. */
static struct jit_process {
	pid_t pid;
	uid_t owner;
	bool has_own_ids;
} jit_processes[JIT_PROCESSES_KEPT];

static int module_opener;
static __u64 download_limit_ns;

/*
 * Initializes the finder. Each download gets a third of @patience_ns, because one answer can need
 * two downloads and then time to parse them.
 */
void finder_prepare(int opener, __u64 patience_ns)
{
	module_opener = opener;
	download_limit_ns = patience_ns / 3;
}

/*
 * Opens the file behind the O_PATH fd @handle for reading, and returns the new fd or -1. During a
 * trace the module does this, in a way that the traced programs cannot detect.
 */
static int reopen(int handle)
{
	char path[32];

	if (module_opener >= 0)
		return ioctl(module_opener, SYSBEAUTY_REOPEN, handle);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", handle);
	return open(path, O_RDONLY | O_NONBLOCK | (geteuid() ? 0 : O_NOATIME));
}

/*
 * Returns a readable fd for the O_PATH fd @handle if it is a non-empty regular file, or else
 * NOT_THERE. Opening any other type of file could have side effects. Always closes @handle.
 */
static int reopen_if_regular(int handle, struct stat *status)
{
	int fd = NOT_THERE;

	if (handle < 0)
		return NOT_THERE;
	if (!fstat(handle, status) && S_ISREG(status->st_mode) && status->st_size)
		fd = reopen(handle);
	close(handle);
	return MAX(fd, NOT_THERE);
}

static int reopen_if_elf(int handle)
{
	struct stat status;
	int fd = reopen_if_regular(handle, &status);
	char magic[SELFMAG];

	if (fd >= 0 &&
	    (pread(fd, magic, SELFMAG, 0) != SELFMAG || memcmp(magic, ELFMAG, SELFMAG) != 0)) {
		close(fd);
		return NOT_THERE;
	}
	return fd;
}

/*
 * Resolves @path within the root directory of @pid, or within ours if @pid is 0. Returns an O_PATH
 * fd, or a negative value on failure.
 */
static int look_in_root(pid_t pid, const char *path, int flags)
{
	struct open_how how = {
		.flags = O_PATH | flags, .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS,
	};
	char name[32] = "/";
	int root, handle;

	if (pid)
		snprintf(name, sizeof(name), "/proc/%d/root", pid);
	root = open(name, O_PATH | O_DIRECTORY);
	if (root < 0)
		return NOT_THERE;
	handle = (int)syscall(SYS_openat2, root, path, &how, sizeof(how));
	close(root);
	return handle;
}

/*
 * Returns an O_PATH fd for a file that @pid has mapped, even if it has since been deleted or
 * replaced, or a negative value if there is none. Comparing base names is enough, because the
 * parser verifies the file's identity.
 */
static int look_among_mappings(pid_t pid, const char *path)
{
	char *maps = read_file("/proc/%d/maps", pid), *rest = maps, link[80];
	int handle = NOT_THERE;

	for (char *line; handle < 0 && (line = strsep(&rest, "\n"));) {
		const char *end = after(basename(line), basename(path));
		char *dash;
		__u64 start = strtoull(line, &dash, 16);

		if (!is(end, "") && !is(end, " (deleted)"))
			continue;
		snprintf(link, sizeof(link), "/proc/%d/map_files/%llx-%llx", pid, start,
			 strtoull(dash + !!*dash, NULL, 16));
		handle = open(link, O_PATH);
	}
	free(maps);
	return handle;
}

/* Adds the mount namespace of @pid to @seen. Returns true if it was not there yet. */
static bool has_new_namespace(GHashTable *seen, pid_t pid)
{
	char link[32], *namespace;

	snprintf(link, sizeof(link), "/proc/%d/ns/mnt", pid);
	namespace = g_file_read_link(link, NULL);
	return namespace && g_hash_table_add(seen, namespace);
}

/*
 * Picks one process from each mount namespace other than ours, and returns the one at @index, or 0
 * past the last. This serves to find the files of a process that has already exited, through
 * another process in the same container.
 */
static pid_t process_of_other_root(unsigned int index)
{
	static GArray *chosen;
	static __u64 listed_at;

	if (!chosen || (!index && now_ns() - listed_at > NSEC_PER_SEC)) {
		GHashTable *seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
		GArray *pids = ids_in("/proc");
		const pid_t *pid;

		chosen = chosen ? g_array_set_size(chosen, 0) :
				  g_array_new(false, false, sizeof(pid_t));
		has_new_namespace(seen, getpid());
		for_each_element(pid, pids)
			if (has_new_namespace(seen, *pid))
				g_array_append_vals(chosen, pid, 1);
		g_hash_table_unref(seen);
		g_array_unref(pids);
		listed_at = now_ns();
	}
	return index < chosen->len ? g_array_index(chosen, pid_t, index) : 0;
}

static int find_file(const struct request *request)
{
	pid_t pid = request->pid;

	if (request->attempt == IN_ITS_ROOT && pid <= 0)
		return NOT_THERE;
	if (request->attempt == AMONG_MAPPINGS)
		return request->kind == FIND_MAPPED_FILE && pid > 0 ?
		       reopen_if_elf(look_among_mappings(pid, request->path)) : NOT_THERE;
	if (request->attempt == IN_OUR_ROOT)
		pid = 0;
	if (request->attempt >= IN_OTHER_ROOTS) {
		pid = process_of_other_root(request->attempt - IN_OTHER_ROOTS);
		if (!pid)
			return NO_MORE_PLACES;
	}
	return reopen_if_elf(look_in_root(pid, request->path, 0));
}

/* Returns a process's pid in its own namespace, which is the last number of NSpid in @status. */
static long own_number_in(const char *status)
{
	const char *numbers = value_in(status, "NSpid:") ?: "0";
	long number;
	char *end;

	do {
		number = strtol(numbers, &end, 10);
		numbers = end;
	} while (*end == '\t');
	return number;
}

/*
 * Opens the JIT map of @pid, which is negated if the process has exited. Returns an fd or
 * NOT_THERE. Anyone can write to /tmp, and an earlier process with the same pid may have left a
 * map, so the file's owner, age and link count are checked. If the process exited before we first
 * saw it, its user is unknown and only a map owned by root is accepted.
 */
static int find_jit_map(pid_t pid)
{
	char *status = pid > 0 ? read_file("/proc/%d/status", pid) : NULL, path[48];
	struct jit_process *process = &jit_processes[abs(pid) % JIT_PROCESSES_KEPT];
	bool is_alive = value_in(status, "VmSize:");
	long number = is_alive ? own_number_in(status) : abs(pid);
	time_t age = is_alive ? (time_t)(age_of_task(pid) / NSEC_PER_SEC) + CLOCK_SLACK_SECONDS :
				RECENT_SECONDS;
	struct stat map;
	int fd;

	if (is_alive)
		*process = (struct jit_process){ pid, number_in(status, "Uid:"), number != pid };
	else if (process->pid != abs(pid))
		*process = (struct jit_process){ .pid = abs(pid) };
	free(status);
	/* Its map was inside its container. The host's map for that pid is another process's. */
	if (!is_alive && process->has_own_ids)
		return NOT_THERE;
	snprintf(path, sizeof(path), "/tmp/perf-%ld.map", number);
	fd = reopen_if_regular(look_in_root(is_alive ? pid : 0, path, O_NOFOLLOW), &map);
	if (fd >= 0 && (map.st_nlink > 1 || map.st_mtime < time(NULL) - age ||
			(map.st_uid && map.st_uid != process->owner))) {
		close(fd);
		return NOT_THERE;
	}
	return fd;
}

int find(const struct request *request)
{
	switch (request->kind) {
	case FIND_FILE:
	case FIND_MAPPED_FILE:
		return find_file(request);
	case FIND_DOWNLOAD:
		return download(request->path, download_limit_ns);
	case FIND_JIT_MAP:
		return find_jit_map(request->pid);
	}
	return NO_MORE_PLACES;
}
