// SPDX-License-Identifier: GPL-2.0
/*
 * Tracks which fds are registered in each epoll. A process can have several fds for one epoll:
 * tokio, for example, registers through one and waits on another. Its calls do not reveal that, so
 * registrations are kept per process, and kcmp() tells whether two fds are the same epoll.
 */
#include <linux/kcmp.h>
#include <sys/stat.h>

#include "epolls.h"
#include "kernel/instance.h"
#include "system/system.h"

/*
 * Comparing two fds is costly, so the result is cached. It expires after this time, because an fd
 * number can be reused for another file.
 */
#define COMPARISON_LIFE_NS	(5 * NSEC_PER_SEC)
#define COMPARISONS_MAX		4096

struct registration {
	int epfd, fd;
	__u64 data;
	char *text;		/* the fd as a line shows it */
	__u64 unbound_socket;	/* the inode of a socket that had no address yet, or 0 */
	__u64 sure_from;	/* before this time, the data may have stood for another fd */
};

struct comparison {
	__u64 epfds;
	enum likeness result;
	__u64 made_at;
};

struct epolls {
	pid_t pid;
	/* Each value is a GPtrArray of registrations, the newest first. The second owns them. */
	GHashTable *by_data, *by_fd;
	GHashTable *comparisons;
	GHashTable *epfds_read;
};

static void release_registration(void *registration)
{
	g_free(((struct registration *)registration)->text);
	g_free(registration);
}

static GHashTable *create_index(void)
{
	return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
				     (GDestroyNotify)g_ptr_array_unref);
}

static struct epolls *epolls_of(struct process *process)
{
	if (!process->epolls) {
		process->epolls = g_new(struct epolls, 1);
		*process->epolls = (struct epolls){
			process->pid, create_index(), create_index(),
			g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free),
			g_hash_table_new(NULL, NULL),
		};
	}
	return process->epolls;
}

/* @epolls may be NULL. */
void epolls_destroy(struct epolls *epolls)
{
	if (!epolls)
		return;
	g_hash_table_unref(epolls->by_data);
	g_hash_table_unref(epolls->by_fd);
	g_hash_table_unref(epolls->comparisons);
	g_hash_table_unref(epolls->epfds_read);
	g_free(epolls);
}

static const GPtrArray *registrations_in(GHashTable *index, __u64 key)
{
	static const GPtrArray none;

	return g_hash_table_lookup(index, &key) ?: &none;
}

static void add_to(GHashTable *index, __u64 key, struct registration *entry, GDestroyNotify release)
{
	GPtrArray *same = g_hash_table_lookup(index, &key);

	if (!same) {
		same = g_ptr_array_new_with_free_func(release);
		g_hash_table_insert(index, g_memdup2(&key, sizeof(key)), same);
	}
	g_ptr_array_insert(same, 0, entry);
}

/*
 * Removes @entry from the list for @key. An empty list is removed too, because a program can use
 * any number of different keys.
 */
static void remove_from(GHashTable *index, __u64 key, struct registration *entry)
{
	GPtrArray *same = g_hash_table_lookup(index, &key);

	g_ptr_array_remove(same, entry);
	if (!same->len)
		g_hash_table_remove(index, &key);
}

static struct comparison *comparison_of(struct epolls *epolls, int a, int b)
{
	__u64 epfds = (__u64)MIN(a, b) << 32 | (__u32)MAX(a, b);
	struct comparison *known = g_hash_table_lookup(epolls->comparisons, &epfds);

	if (known)
		return known;
	if (g_hash_table_size(epolls->comparisons) >= COMPARISONS_MAX)
		g_hash_table_remove_all(epolls->comparisons);
	known = g_new0(struct comparison, 1);
	known->epfds = epfds;
	g_hash_table_insert(epolls->comparisons, &known->epfds, known);
	return known;
}

/*
 * Returns whether the fds @a and @b refer to the same epoll. If they can no longer be compared, as
 * when the process has exited, it returns the previous result.
 */
static enum likeness compare_epolls(struct epolls *epolls, int a, int b)
{
	struct comparison *known = a == b ? NULL : comparison_of(epolls, a, b);
	pid_t local;

	if (!known)
		return SAME;
	if (!known->made_at || now_ns() - known->made_at > COMPARISON_LIFE_NS) {
		local = local_id(epolls->pid);
		known->result = compare_resources(local, local, KCMP_FILE, a, b) ?: known->result;
		known->made_at = now_ns();
	}
	return known->result;
}

/* Returns true if that fd was known to be in that epoll. */
static bool unregister(struct epolls *epolls, int epfd, int fd)
{
	const GPtrArray *same = registrations_in(epolls->by_fd, fd);
	struct registration *entry;

	for_each_pointer(entry, same) {
		if (compare_epolls(epolls, epfd, entry->epfd) == SAME) {
			remove_from(epolls->by_data, entry->data, entry);
			remove_from(epolls->by_fd, fd, entry);
			return true;
		}
	}
	return false;
}

void epolls_remove(struct process *process, int epfd, int fd)
{
	struct epolls *epolls = epolls_of(process);
	const struct registration *newest;

	if (unregister(epolls, epfd, fd) || !registrations_in(epolls->by_fd, fd)->len)
		return;
	/* The call succeeded, so the fd was registered, probably through another epoll fd. */
	newest = registrations_in(epolls->by_fd, fd)->pdata[0];
	if (compare_epolls(epolls, epfd, newest->epfd) == NOT_KNOWN_IF_SAME) {
		comparison_of(epolls, epfd, newest->epfd)->result = SAME;
		unregister(epolls, epfd, fd);
	}
}

/*
 * Updates the text of a socket that was registered before it had its addresses. It does nothing if
 * the inode shows that the fd now refers to another file.
 */
static void add_addresses(struct registration *entry, pid_t pid)
{
	struct sysbeauty_fd file;
	char *text;

	if (!entry->unbound_socket || !describe_fd(local_id(pid), entry->fd, &file) ||
	    !S_ISSOCK(file.mode) || file.inode != entry->unbound_socket)
		return;
	text = g_strdup_printf("%d<%s>", entry->fd, file.text);
	if (!is(text, entry->text))
		entry->unbound_socket = 0;
	g_free(entry->text);
	entry->text = text;
}

/* This replaces what the fd had in that epoll. */
static struct registration *enregister(struct epolls *epolls, struct registration model)
{
	struct registration *entry = g_memdup2(&model, sizeof(model));

	unregister(epolls, entry->epfd, entry->fd);
	add_to(epolls->by_data, entry->data, entry, NULL);
	add_to(epolls->by_fd, entry->fd, entry, release_registration);
	return entry;
}

/* @text is how a line shows @file. */
void epolls_add(struct process *process, int epfd, const struct file_use *file, const char *text,
		__u64 data)
{
	bool is_socket = file->kind == SYSBEAUTY_FILE_INET || file->kind == SYSBEAUTY_FILE_UNIX;

	add_addresses(enregister(epolls_of(process), (struct registration){
		.epfd = epfd, .fd = file->fd, .data = data, .text = g_strdup(text),
		.unbound_socket = is_socket && !*file->names[0] && !*file->names[1] ? file->id : 0,
	}), process->pid);
}

/*
 * Returns the newest registration of @data in the epoll @epfd. Failing that, it returns one that
 * may be in that epoll, or NULL. Sets *@has_rival if @data could also stand for another fd.
 */
static struct registration *choose(struct epolls *epolls, int epfd, __u64 data, bool *has_rival)
{
	const GPtrArray *same = registrations_in(epolls->by_data, data);
	struct registration *entry, *sure = NULL, *possible = NULL;

	*has_rival = false;
	for_each_pointer(entry, same) {
		enum likeness likeness = compare_epolls(epolls, epfd, entry->epfd);

		if (sure && likeness == SAME) {
			/*
			 * The older fd may still be open, so @data is ambiguous unless it equals
			 * the newer fd's number.
			 */
			*has_rival = (int)data != sure->fd;
			break;
		}
		if (!sure && likeness == SAME)
			sure = entry;
		else if (!sure && !possible && likeness == NOT_KNOWN_IF_SAME)
			possible = entry;
	}
	*has_rival |= possible && (!sure || possible->fd != sure->fd);
	return sure ?: possible;
}

/* Learns what an epoll holds now, for the fds that were registered before the run. */
void epolls_read(struct process *process, int epfd)
{
	GArray *items = epoll_items(local_id(process->pid), epfd);
	struct epolls *epolls = epolls_of(process);
	const struct epoll_item *item;

	for_each_element(item, items) {
		bool has_rival;
		const struct registration *known = choose(epolls, epfd, item->data, &has_rival);

		if (item->text && !(known && known->fd == item->fd))
			enregister(epolls, (struct registration){
				.epfd = epfd, .fd = item->fd, .data = item->data,
				.text = g_strdup(item->text), .sure_from = now_ns(),
				.unbound_socket = item->socket,
			});
	}
	g_array_unref(items);
	g_hash_table_add(epolls->epfds_read, GINT_TO_POINTER(epfd));
}

/* Returns the text of the fd that an event with @data stood for at @time, or NULL. */
const char *epolls_find(struct process *process, int epfd, __u64 data, __u64 time, bool *is_guess)
{
	struct epolls *epolls = epolls_of(process);
	struct registration *entry = choose(epolls, epfd, data, is_guess);

	if (!entry && !g_hash_table_contains(epolls->epfds_read, GINT_TO_POINTER(epfd)) &&
	    has_lived_since(local_id(process->pid), time)) {
		epolls_read(process, epfd);
		entry = choose(epolls, epfd, data, is_guess);
	}
	if (!entry)
		return NULL;
	*is_guess |= time < entry->sure_from;
	add_addresses(entry, process->pid);
	return entry->text;
}
