// SPDX-License-Identifier: GPL-2.0
/* Finds who writes most to a file system. */
#include <sys/stat.h>

#include "system.h"

#define WATCH_US	250000
/* Less than this, in that time, holds nobody up. */
#define BYTES_MIN	0x40000

struct writer {
	pid_t pid;
	__u64 bytes;
};

static bool has_file_for_writing(pid_t pid, __u64 device)
{
	GArray *fds = fds_of(pid);
	bool has_found = false;
	struct sysbeauty_fd_details details;
	const int *fd;

	for_each_element(fd, fds)
		has_found = has_found ||
			    (inspect_fd(pid, *fd, &details) && details.file.device == device &&
			     S_ISREG(details.file.mode) && details.file.flags & SYSBEAUTY_WRITES);
	g_array_unref(fds);
	return has_found;
}

static __u64 bytes_written_by(pid_t pid)
{
	g_autofree char *text = read_in_time(pid, "io");

	return number_in(text, "write_bytes:");
}

/*
 * Returns the process that writes most in a moment, of those that have a file on @device open for
 * writing. It returns 0 if none writes much, and at once if @waiter has no rival.
 */
pid_t busiest_writer_to(__u64 device, pid_t waiter)
{
	GArray *writers = g_array_new(false, false, sizeof(struct writer));
	struct writer busiest = { 0, BYTES_MIN };
	GArray *pids = ids_in("/proc");
	const struct writer *writer;
	const pid_t *pid;

	for_each_element(pid, pids)
		if (has_file_for_writing(*pid, device))
			g_array_append_vals(writers,
					    &(struct writer){ *pid, bytes_written_by(*pid) }, 1);
	if (writers->len == 1 && g_array_index(writers, struct writer, 0).pid == waiter)
		g_array_set_size(writers, 0);
	if (writers->len)
		usleep(WATCH_US);
	for_each_element(writer, writers) {
		__u64 bytes = bytes_written_by(writer->pid);

		if (bytes > writer->bytes + busiest.bytes)
			busiest = (struct writer){ writer->pid, bytes - writer->bytes };
	}
	g_array_unref(writers);
	g_array_unref(pids);
	return busiest.pid;
}
