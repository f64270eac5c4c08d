// SPDX-License-Identifier: GPL-2.0
/* Who has which pipe, socket or locked file open. One pass over the machine answers all. */
#include <linux/kcmp.h>
#include <sys/stat.h>

#include "system.h"

#define KEY_SIZE	(SYSBEAUTY_TEXT_MAX + 64)

pid_t *fds_of(pid_t tid, size_t *count)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/fd", tid);
	return ids_in(path, count);
}

static __u64 hex_after(const char *line, const char *key)
{
	const char *at = strstr(line, key);

	return at ? strtoull(at + strlen(key), NULL, 16) : 0;
}

struct epoll_item *epoll_items(pid_t tid, int fd, size_t *count)
{
	char *info = read_file("/proc/%d/fdinfo/%d", tid, fd), *rest = info;
	struct epoll_item *items = NULL;

	*count = 0;
	for (const char *line; (line = strsep(&rest, "\n"));) {
		struct epoll_item item = { .data = hex_after(line, " data:") };
		struct sysbeauty_fd file;

		if (!after(line, "tfd:"))
			continue;
		item.fd = (int)number_in(line, "tfd:");
		if (describe_fd(tid, item.fd, &file) && file.inode == hex_after(line, " ino:"))
			item.text = g_strdup_printf("%d<%s>", item.fd, file.text);
		append(items, *count) = item;
	}
	free(info);
	return items;
}

/* One end of "TCP:[A B]" or "UNIX:[A B]". An IPv4 address is the same on an IPv6 socket. */
static void put_tcp_end(char *end, const char *text, bool is_remote)
{
	const char *at = strchr(text, '[') + 1, *mapped;
	size_t len;

	at += is_remote ? strcspn(at, " ") : 0;
	at += *at == ' ';
	len = strcspn(at, " ") - !strchr(at, ' ');
	mapped = after(at, "[::ffff:");
	if (mapped)
		snprintf(end, SYSBEAUTY_TEXT_MAX / 2, "%.*s%.*s", (int)strcspn(mapped, "]"), mapped,
			 (int)(at + len - strchr(mapped, ']') - 1), strchr(mapped, ']') + 1);
	else
		snprintf(end, SYSBEAUTY_TEXT_MAX / 2, "%.*s", (int)len, at);
}

/* A socket's inode is unique, and is all that its peer knows of it. */
static void put_socket_key(char *key, __u64 inode)
{
	snprintf(key, KEY_SIZE, "socket %llx", inode);
}

static void put_file_key(char *key, const struct sysbeauty_fd *file)
{
	if (S_ISSOCK(file->mode))
		put_socket_key(key, file->inode);
	else
		snprintf(key, KEY_SIZE, "%llx %llx %x", file->device, file->inode, file->tag);
}

static void add(struct fd_index *index, const char *key, const struct open_fd *fd)
{
	struct open_fds *same = map_find_or_make(&index->by_key, TEXT_KEY(key), sizeof(*same));

	append(same->fds, same->count) = *fd;
}

/* Loopback is each network namespace's own. Other addresses can join two of them. */
static unsigned int scope_of(const struct sysbeauty_fd *socket, const char *local,
			     const char *remote)
{
	size_t len = (strrchr(local, ':') ?: local) - local;

	return after(local, "127.") || after(local, "[::1]") || !strncmp(local, remote, len + 1) ?
	       socket->network : 0;
}

static void add_socket(struct fd_index *index, const struct sysbeauty_fd *file,
		       const struct open_fd *fd)
{
	char key[KEY_SIZE], local[SYSBEAUTY_TEXT_MAX / 2], remote[SYSBEAUTY_TEXT_MAX / 2];

	if (after(file->text, "UNIX:")) {
		append(index->unix_sockets.fds, index->unix_sockets.count) = *fd;
		snprintf(key, sizeof(key), "listens %u %s", file->network,
			 strchrnul(file->text + strlen("UNIX:"), ':'));
		if (file->flags & SYSBEAUTY_LISTENS)
			add(index, key, fd);
	} else if (after(file->text, "TCP")) {
		put_tcp_end(local, file->text, false);
		put_tcp_end(remote, file->text, true);
		if (file->flags & SYSBEAUTY_LISTENS)
			snprintf(key, sizeof(key), "listens %u %s", file->network, local);
		else
			snprintf(key, sizeof(key), "%u %s %s", scope_of(file, local, remote), local,
				 remote);
		add(index, key, fd);
	}
}

static void add_fds_of(struct fd_index *index, pid_t pid, pid_t tid)
{
	size_t count;
	pid_t *numbers = fds_of(tid, &count);

	for (size_t i = 0; i < count; i++) {
		struct sysbeauty_fd file;
		struct open_fd fd = { pid, tid, numbers[i], 0 };
		char key[KEY_SIZE];

		if (!describe_fd(tid, numbers[i], &file))
			continue;
		if (is(file.text, "anon_inode:[io_uring]") && !uses_io_uring(index, pid))
			map_add(&index->with_io_uring, KEY(pid), index);
		if (!S_ISFIFO(file.mode) && !S_ISSOCK(file.mode) &&
		    !(file.flags & SYSBEAUTY_HAS_LOCKS))
			continue;
		fd.flags = file.flags;
		put_file_key(key, &file);
		add(index, key, &fd);
		if (S_ISSOCK(file.mode))
			add_socket(index, &file, &fd);
	}
	free(numbers);
}

/* A thread may have a table of its own, and a main thread that has ended has none. */
static void add_process(struct fd_index *index, pid_t pid)
{
	size_t count;
	pid_t *tids = threads_of(pid, &count), last = 0;

	for (size_t i = 0; i < count; i++) {
		if (last && is_same(last, tids[i], KCMP_FILES, 0, 0))
			continue;
		add_fds_of(index, pid, tids[i]);
		last = tids[i];
	}
	free(tids);
}

static const struct open_fds *look_up(struct fd_index *index, const char *key)
{
	static const struct open_fds none;

	if (!index->is_built) {
		size_t count;
		pid_t *pids = ids_in("/proc", &count);

		for (size_t i = 0; i < count; i++)
			add_process(index, pids[i]);
		free(pids);
		index->is_built = true;
	}
	return map_find(&index->by_key, TEXT_KEY(key)) ?: &none;
}

const struct open_fds *fds_of_same_file(struct fd_index *index, const struct sysbeauty_fd *file)
{
	char key[KEY_SIZE];

	put_file_key(key, file);
	return look_up(index, key);
}

static const struct open_fds *fds_of_unix_peer(struct fd_index *index,
					       const struct sysbeauty_fd *socket, bool *is_listener)
{
	const char *at = socket->text + strlen("UNIX:[");
	char key[KEY_SIZE];

	/* Past the local end, whose name may hold spaces. */
	for (bool is_in_name = false; *at && (*at != ' ' || is_in_name); at++) {
		is_in_name ^= *at == '"';
		at += *at == '\\' && at[1];
	}
	*is_listener = after(at, " ?:");
	if (*is_listener)
		snprintf(key, sizeof(key), "listens %u %s", socket->network, at + strlen(" ?"));
	else
		put_socket_key(key, strtoull(at, NULL, 10));
	return look_up(index, key);
}

/* With *@is_listener, it has not accepted the connection yet. */
const struct open_fds *fds_of_peer(struct fd_index *index, const struct sysbeauty_fd *socket,
				   bool *is_listener)
{
	char key[KEY_SIZE], local[SYSBEAUTY_TEXT_MAX / 2], remote[SYSBEAUTY_TEXT_MAX / 2];
	const char *const addresses[] = { remote, "0.0.0.0", "[::]" };
	const struct open_fds *found;
	unsigned int scope;

	*is_listener = false;
	if (after(socket->text, "UNIX:"))
		return fds_of_unix_peer(index, socket, is_listener);
	if (!after(socket->text, "TCP") || !strchr(socket->text, ' '))
		return look_up(index, "");
	put_tcp_end(local, socket->text, false);
	put_tcp_end(remote, socket->text, true);
	scope = scope_of(socket, remote, local);
	snprintf(key, sizeof(key), "%u %s %s", scope, remote, local);
	found = look_up(index, key);
	for (size_t i = 0; i < ARRAY_SIZE(addresses) && scope && !found->count; i++) {
		snprintf(key, sizeof(key), "listens %u %s%s", scope, addresses[i],
			 i ? strrchr(remote, ':') : "");
		found = look_up(index, key);
		*is_listener = found->count;
	}
	return found;
}

/* An fd that has been sent and not yet received is in no table. */
bool has_fds_in_flight(struct fd_index *index)
{
	while (index->unix_sockets.count && !index->has_fds_in_flight) {
		const struct open_fd *fd = &index->unix_sockets.fds[--index->unix_sockets.count];
		char *info = read_file("/proc/%d/fdinfo/%d", fd->tid, fd->fd);

		index->has_fds_in_flight = number_in(info, "scm_fds:");
		free(info);
	}
	return index->has_fds_in_flight;
}

/* Such a process can read, write and close while all of its threads are asleep. */
bool uses_io_uring(const struct fd_index *index, pid_t pid)
{
	return map_find(&index->with_io_uring, KEY(pid));
}
