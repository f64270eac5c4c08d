// SPDX-License-Identifier: GPL-2.0
/* Searches /proc for a process that has something, and that already existed during the call. */
#include "inquiry.h"
#include "system/system.h"

/* Searches end after this time, well before the worker would be taken to have hung. */
#define SEARCH_NS	NSEC_PER_SEC

struct fd_search {
	const struct inquiry *inquiry;
	fd_test_t *test;
	const void *argument;
	int *found;
};

static bool is_overdue(const struct inquiry *inquiry)
{
	return now_ns() > inquiry->began + SEARCH_NS;
}

/* Kernel threads and zombies hold nothing, and this is the cheapest way to rule them out. */
static bool is_without_program(pid_t pid)
{
	g_autofree char *link = g_strdup_printf("/proc/%d/exe", pid);
	char byte;

	return readlink(link, &byte, 1) < 0 && errno == ENOENT;
}

static bool passes(const struct inquiry *inquiry, pid_t pid, process_test_t *test,
		   const void *argument)
{
	return pid && pid != getpid() && test(pid, argument) &&
	       has_lived_since(pid, inquiry->call->end);
}

/* Returns 0 if there is none. The caller is tried first, and then the newest processes. */
pid_t find_process(struct inquiry *inquiry, process_test_t *test, const void *argument)
{
	pid_t found = 0;
	GArray *pids;

	if (passes(inquiry, inquiry->call->pid, test, argument))
		return inquiry->call->pid;
	pids = ids_in("/proc");
	for (guint i = pids->len; i-- && !found && !is_overdue(inquiry);) {
		pid_t pid = g_array_index(pids, pid_t, i);

		if (!is_without_program(pid) && passes(inquiry, pid, test, argument))
			found = pid;
	}
	g_array_unref(pids);
	inquiry->verdict->is_unfinished |= !found && is_overdue(inquiry);
	return found;
}

static bool has_such_an_fd(pid_t pid, const void *argument)
{
	const struct fd_search *search = argument;
	GArray *fds = fds_of(pid);
	const int *fd;

	*search->found = -1;
	for_each_element(fd, fds) {
		if (is_overdue(search->inquiry))
			break;
		if (search->test(pid, *fd, search->argument)) {
			*search->found = *fd;
			break;
		}
	}
	g_array_unref(fds);
	return *search->found >= 0;
}

/* As find_process(), for one with an fd that passes @test. It sets *@fd unless that is NULL. */
pid_t find_fd(struct inquiry *inquiry, fd_test_t *test, const void *argument, int *fd)
{
	int unused;

	return find_process(inquiry, has_such_an_fd,
			    &(struct fd_search){ inquiry, test, argument, fd ?: &unused });
}

/* Returns "NAME/ID". An answer can name only one process. */
const char *process_name(struct inquiry *inquiry, pid_t pid)
{
	struct task_status status;
	const char *name = read_task_status(pid, &status) ? status.comm : "?";

	inquiry->verdict->pid = pid;
	return own(inquiry, g_strdup_printf("%s/%c", (char *)own(inquiry, escaped(name, IN_NAME)),
					    PID_MARK));
}

/*
 * Returns true if a link in the process's directory, such as exe or fd/3, leads to @node. Names are
 * compared first, so that the file systems of other files are not asked anything.
 */
bool leads_to(pid_t pid, const char *entry, const struct node *node)
{
	g_autofree char *link = g_strdup_printf("/proc/%d/%s", pid, entry);
	g_autofree char *path = g_file_read_link(link, NULL);
	struct statx file;

	return ends_with(path, strrchr(node->path, '/')) &&
	       !statx(AT_FDCWD, link, AT_NO_AUTOMOUNT | AT_STATX_DONT_SYNC, STATX_INO, &file) &&
	       file.stx_ino == node->stat.stx_ino &&
	       file.stx_dev_major == node->stat.stx_dev_major &&
	       file.stx_dev_minor == node->stat.stx_dev_minor;
}

bool is_open_for_writing(pid_t pid, int fd)
{
	g_autofree char *info = read_file("/proc/%d/fdinfo/%d", pid, fd);

	return strtol(value_in(info, "flags:") ?: "0", NULL, 8) & O_ACCMODE;
}
