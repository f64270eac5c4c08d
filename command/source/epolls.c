// SPDX-License-Identifier: GPL-2.0
/*
 * A process can have several fds for one epoll: tokio registers through one and waits on another.
 * Lines do not show that, so registrations are kept by process, and kcmp() compares the fds.
 */
#include <linux/kcmp.h>
#include <sys/queue.h>
#include <sys/stat.h>

#include "epolls.h"
#include "source.h"
#include "system/system.h"

/* The numbers may be given to other files at any time, but a comparison is costly. */
#define COMPARISON_LIFE_NS	(5 * NSEC_PER_SEC)

struct registration {
	LIST_ENTRY(registration) with_data, with_number;
	int epfd, number;
	char *fd;		/* as a line has it */
	__u64 sure_from;	/* before this time it may have been another */
};

/* The newest comes first. */
LIST_HEAD(registrations, registration);

struct comparison {
	enum likeness result;
	__u64 made_at;
};

struct process {
	pid_t pid;
	unsigned int ends;	/* how many earlier processes had this id */
	struct map by_data, by_number, comparisons, epolls_read;
};

struct membership {
	struct process *process;
	unsigned int ends;	/* it holds while the process has this count */
};

static struct map processes, threads;

static struct process *process_of(pid_t pid)
{
	struct process *process = map_find_or_make(&processes, KEY(pid), sizeof(*process));

	process->pid = pid;
	return process;
}

static struct registrations *list_in(struct map *map, struct key key)
{
	return map_find_or_make(map, key, sizeof(struct registrations));
}

static struct comparison *comparison_of(struct process *process, int a, int b)
{
	const int key[] = { MIN(a, b), MAX(a, b) };

	return map_find_or_make(&process->comparisons, KEY(key), sizeof(struct comparison));
}

/* Once the process has gone, the last result stands. */
static enum likeness compare_epolls(struct process *process, int a, int b)
{
	struct comparison *known = a == b ? NULL : comparison_of(process, a, b);
	pid_t local;

	if (!known)
		return SAME;
	if (!known->made_at || now_ns() - known->made_at > COMPARISON_LIFE_NS) {
		local = local_id(process->pid);
		known->result = compare_resources(local, local, KCMP_FILE, a, b) ?: known->result;
		known->made_at = now_ns();
	}
	return known->result;
}

/* Returns whether that fd was known to be in that epoll. */
static bool unregister(struct process *process, int epfd, int number)
{
	struct registration *entry;

	LIST_FOREACH(entry, list_in(&process->by_number, KEY(number)), with_number) {
		if (compare_epolls(process, epfd, entry->epfd) == SAME) {
			LIST_REMOVE(entry, with_data);
			LIST_REMOVE(entry, with_number);
			free(entry->fd);
			free(entry);
			return true;
		}
	}
	return false;
}

void epolls_remove(pid_t pid, int epfd, int number)
{
	struct process *process = process_of(pid);
	const struct registration *entry;

	if (unregister(process, epfd, number))
		return;
	/* The call has succeeded, so the fd was registered: likely through that other fd. */
	entry = LIST_FIRST(list_in(&process->by_number, KEY(number)));
	if (entry && compare_epolls(process, epfd, entry->epfd) == NOT_KNOWN_IF_SAME) {
		comparison_of(process, epfd, entry->epfd)->result = SAME;
		unregister(process, epfd, number);
	}
}

/* A socket may be registered before it has its addresses. Its inode shows that it is the same. */
static void add_addresses(struct registration *entry, pid_t pid)
{
	const char *inside = strstr(entry->fd, ":[");
	struct sysbeauty_fd file;
	__u64 inode;
	char *end;

	if (!inside || strstr(entry->fd, "<pipe:"))
		return;
	inode = strtoull(inside + strlen(":["), &end, 10);
	if (is(end, "]>") && describe_fd(local_id(pid), entry->number, &file) &&
	    S_ISSOCK(file.mode) && file.inode == inode) {
		free(entry->fd);
		entry->fd = formatted("%d<%s>", entry->number, file.text);
	}
}

static struct registration *enregister(struct process *process, int epfd, const char *fd,
				       __u64 data)
{
	struct registration *entry = xcalloc(1, sizeof(*entry));
	struct registrations *with_data = list_in(&process->by_data, KEY(data)), *with_number;

	entry->epfd = epfd;
	entry->number = (int)strtol(fd, NULL, 10);
	entry->fd = xstrdup(fd);
	unregister(process, epfd, entry->number);
	with_number = list_in(&process->by_number, KEY(entry->number));
	LIST_INSERT_HEAD(with_data, entry, with_data);
	LIST_INSERT_HEAD(with_number, entry, with_number);
	return entry;
}

/* @fd is as a line has it. This replaces what that fd had in that epoll. */
void epolls_add(pid_t pid, int epfd, const char *fd, __u64 data)
{
	add_addresses(enregister(process_of(pid), epfd, fd, data), pid);
}

/*
 * Returns the newest registration of @data in that epoll, or else one that may be in it, or NULL.
 * *@has_rival tells whether another fd could be meant.
 */
static struct registration *choose(struct process *process, int epfd, __u64 data, bool *has_rival)
{
	struct registration *entry, *sure = NULL, *possible = NULL;

	*has_rival = false;
	LIST_FOREACH(entry, list_in(&process->by_data, KEY(data)), with_data) {
		enum likeness likeness = compare_epolls(process, epfd, entry->epfd);

		if (sure && likeness == SAME) {
			/* It may be open still. Data that is the fd's number leaves no doubt. */
			*has_rival = (int)data != sure->number;
			break;
		}
		if (!sure && likeness == SAME)
			sure = entry;
		else if (!sure && !possible && likeness == NOT_KNOWN_IF_SAME)
			possible = entry;
	}
	*has_rival |= possible && (!sure || possible->number != sure->number);
	return sure ?: possible;
}

/* Learns what an epoll holds now, for what was registered before the run. */
void epolls_read(pid_t pid, int epfd)
{
	struct process *process = process_of(pid);
	size_t count;
	struct epoll_item *items = epoll_items(local_id(pid), epfd, &count);

	for (size_t i = 0; i < count; i++) {
		bool has_rival;
		const struct registration *known = choose(process, epfd, items[i].data, &has_rival);

		if (items[i].text && !(known && known->number == items[i].fd))
			enregister(process, epfd, items[i].text, items[i].data)->sure_from =
				now_ns();
		free(items[i].text);
	}
	free(items);
	map_find_or_make(&process->epolls_read, KEY(epfd), 1);
}

/* Returns the fd that an event with @data stood for at @time, or NULL. */
const char *epolls_find(pid_t pid, int epfd, __u64 data, __u64 time, bool *is_guess)
{
	struct process *process = process_of(pid);
	struct registration *entry = choose(process, epfd, data, is_guess);

	if (!entry && !map_find(&process->epolls_read, KEY(epfd)) &&
	    has_lived_since(local_id(pid), time)) {
		epolls_read(pid, epfd);
		entry = choose(process, epfd, data, is_guess);
	}
	if (!entry)
		return NULL;
	*is_guess |= time < entry->sure_from;
	add_addresses(entry, pid);
	return entry->fd;
}

/* A line of text has only the thread. One that has gone since @time is taken for a main thread. */
pid_t epolls_process_of(pid_t tid, __u64 time)
{
	struct membership *member = map_find_or_make(&threads, KEY(tid), sizeof(*member));
	struct task_status status;
	pid_t pid = 0;

	if (member->process && member->ends == member->process->ends)
		return member->process->pid;
	if (read_task_status(local_id(tid), &status) && has_lived_since(local_id(tid), time))
		pid = host_id(status.pid);
	member->process = process_of(pid ?: tid);
	member->ends = member->process->ends;
	return member->process->pid;
}

/* At its end, since its id can be used again. */
void epolls_forget_thread(pid_t tid)
{
	struct membership *member = map_find(&threads, KEY(tid));

	if (member)
		member->process = NULL;
}

static void release_registrations(void *list)
{
	struct registration *entry = LIST_FIRST((struct registrations *)list), *next;

	for (; entry; entry = next) {
		next = LIST_NEXT(entry, with_number);
		free(entry->fd);
		free(entry);
	}
	free(list);
}

static void empty(struct process *process)
{
	map_clear(&process->by_number, release_registrations);
	map_clear(&process->by_data, free);
	map_clear(&process->comparisons, free);
	map_clear(&process->epolls_read, free);
	process->ends++;
}

void epolls_forget_process(pid_t pid)
{
	struct process *process = map_find(&processes, KEY(pid));

	if (process)
		empty(process);
}

static void release_process(void *process)
{
	empty(process);
	free(process);
}

/* After a loss, when any registration may have changed. */
void epolls_forget_all(void)
{
	map_clear(&threads, free);
	map_clear(&processes, release_process);
}

bool epolls_know_any(void)
{
	return processes.count;
}
