// SPDX-License-Identifier: GPL-2.0
/*
 * The files, mounts and network that the caller saw. They are reached through /proc: our own entry
 * if we see the same, or else that of the caller or of another process that does.
 */
#include <poll.h>
#include <sys/ioctl.h>

#include "config/words.h"
#include "debugfs/control.h"
#include "inquiry.h"

#define MOUNTINFO_FIELDS	6
/* The process through which we look can end at any moment, and then another has to be found. */
#define TRIES			3

static void clear_mount(void *element)
{
	struct mount *mount = element;

	g_free(mount->point);
	g_free(mount->options);
	g_free(mount->type);
	g_free(mount->fs_options);
}

/* See proc_pid_mountinfo(5). Its octal escapes are those of C. */
static void add_mount(GArray *mounts, const char *line)
{
	g_auto(GStrv) fields = g_strsplit(line, " ", 0);
	g_auto(GStrv) rest = g_strsplit(strstr(line, " - ") ?: "", " ", 0);
	struct mount mount;
	char *minor;

	if (g_strv_length(fields) < MOUNTINFO_FIELDS || g_strv_length(rest) < 5)
		return;
	mount.id = (int)strtol(fields[0], NULL, 10);
	mount.parent = (int)strtol(fields[1], NULL, 10);
	mount.major = strtoul(fields[2], &minor, 10);
	mount.minor = strtoul(minor + !!*minor, NULL, 10);
	mount.point = g_strcompress(fields[4]);
	mount.options = g_strdup(fields[5]);
	mount.type = g_strdup(rest[2]);
	mount.fs_options = g_strdup(rest[4]);
	g_array_append_val(mounts, mount);
}

static GArray *read_mounts(pid_t pid)
{
	g_autofree char *text = read_file("/proc/%d/mountinfo", pid);
	GArray *mounts = g_array_new(false, false, sizeof(struct mount));

	g_array_set_clear_func(mounts, clear_mount);
	for (char *line, *rest = text; (line = strsep(&rest, "\n"));)
		add_mount(mounts, line);
	return mounts;
}

/*
 * Our own table is read again only when it has changed. That of a container cannot be watched so,
 * since the open file would keep its namespace alive. The result lasts until the next refresh.
 */
static GArray *our_mounts(bool refreshes)
{
	static struct pollfd changes = { .events = POLLPRI };
	static GArray *mounts;

	if (!mounts)
		changes.fd = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC);
	else if (refreshes && (changes.fd < 0 || poll(&changes, 1, 0)))
		g_clear_pointer(&mounts, g_array_unref);
	mounts = mounts ?: read_mounts(getpid());
	return mounts;
}

static const struct mount *mount_among(const GArray *mounts, __u64 id)
{
	const struct mount *mount;

	for_each_element(mount, mounts)
		if ((__u64)mount->id == id)
			return mount;
	return NULL;
}

bool has_option(const char *options, const char *option)
{
	g_auto(GStrv) all = g_strsplit(options, ",", 0);

	return g_strv_contains((const char *const *)all, option);
}

/* A look into these would run a program's code, or mount something. */
static bool is_out_of_bounds(const struct node *node)
{
	return !node->mount || node->stat.stx_attributes & STATX_ATTR_AUTOMOUNT ||
	       is_among(node->mount->type, "autofs fuse fuseblk") ||
	       after(node->mount->type, "fuse.");
}

/* Takes @fd over. Returns NULL if the file must not be examined, or cannot be. */
const struct node *make_node(struct inquiry *inquiry, int fd, const struct node *up,
			     const char *path)
{
	struct node *node = own(inquiry, g_new0(struct node, 1));

	*node = (struct node){ .fd = fd, .path = path, .up = up };
	g_ptr_array_add(inquiry->nodes, node);
	/* After a chroot(), the process's own table can lack the mount of its root. */
	if (!statx(fd, "", AT_EMPTY_PATH | AT_NO_AUTOMOUNT | AT_STATX_DONT_SYNC,
		   STATX_BASIC_STATS | STATX_BTIME | STATX_MNT_ID, &node->stat))
		node->mount = mount_among(inquiry->mounts, node->stat.stx_mnt_id) ?:
			      mount_among(our_mounts(false), node->stat.stx_mnt_id);
	if (!is_out_of_bounds(node))
		return node;
	inquiry->verdict->is_unexamined = true;
	return NULL;
}

/* Returns an O_PATH fd for the process's root if that is the caller's too, and otherwise -1. */
static int open_same_root(const struct inquiry *inquiry, pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/root", pid);
	struct sysbeauty_place request = { .fd = open(path, O_PATH | O_CLOEXEC) };

	if (request.fd < 0 || (!ioctl(inquiry->opener, SYSBEAUTY_PLACE_OF, &request) &&
			       request.place == inquiry->context->root))
		return request.fd;
	close(request.fd);
	return -1;
}

static bool has_same_root(pid_t pid, const void *inquiry)
{
	int fd = open_same_root(inquiry, pid);

	return fd >= 0 && !close(fd);
}

/* As open_same_root(), for any process. It also sets the inquiry's mounts. */
static int open_foreign_root(struct inquiry *inquiry)
{
	for (int i = 0; i < TRIES; i++) {
		pid_t pid = find_process(inquiry, has_same_root, inquiry);
		int fd;

		if (!pid)
			break;
		/* If the root can still be opened afterwards, the table is whole. */
		inquiry->mounts = read_mounts(pid);
		fd = open_same_root(inquiry, pid);
		if (fd >= 0)
			return fd;
		g_clear_pointer(&inquiry->mounts, g_array_unref);
	}
	return -1;
}

/* Returns the caller's root directory, and sets the inquiry's mounts. It may return NULL. */
const struct node *root_of(struct inquiry *inquiry)
{
	int fd;

	if (inquiry->has_sought_root)
		return inquiry->root;
	inquiry->has_sought_root = true;
	our_mounts(true);
	fd = open_same_root(inquiry, getpid());
	if (fd >= 0)
		inquiry->mounts = g_array_ref(our_mounts(false));
	else
		fd = open_foreign_root(inquiry);
	if (fd >= 0)
		inquiry->root = make_node(inquiry, fd, NULL, "/");
	else
		inquiry->verdict->is_unexamined = true;
	return inquiry->root;
}

/*
 * Returns up to *@size bytes from the start of a regular file, with a NUL after them, and updates
 * *@size. The module opens the file, so that no program can notice. Returns NULL if it cannot.
 */
const char *read_start(struct inquiry *inquiry, const struct node *node, size_t *size)
{
	bool is_plain = has_mode(node, S_IFREG) &&
			!is_among(node->mount->type, "proc sysfs debugfs tracefs");
	int fd = is_plain ? ioctl(inquiry->opener, SYSBEAUTY_REOPEN, node->fd) : -1;
	ssize_t len;
	char *bytes;

	if (fd < 0)
		return NULL;
	*size = MIN(*size, node->stat.stx_size);
	bytes = own(inquiry, g_malloc0(*size + 1));
	len = read(fd, bytes, *size);
	close(fd);
	*size = MAX(len, 0);
	return len < 0 ? NULL : bytes;
}

/* Returns NULL for a link of /proc, whose target depends on who asks. */
const char *read_link(struct inquiry *inquiry, const struct node *node)
{
	char *target = own(inquiry, g_malloc0(PATH_MAX + 1));
	struct sysbeauty_link request = { (uintptr_t)target, PATH_MAX, node->fd };

	if (is(node->mount->type, "proc"))
		return NULL;
	return ioctl(inquiry->opener, SYSBEAUTY_READ_LINK, &request) > 0 ? target : NULL;
}

static bool has_same_network(pid_t pid, const void *context)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/ns/net", pid);
	struct stat namespace;

	return !stat(path, &namespace) &&
	       namespace.st_ino == ((const struct sysbeauty_context *)context)->network;
}

bool shares_our_network(const struct inquiry *inquiry)
{
	return has_same_network(getpid(), inquiry->context);
}

/* Returns the text of a file in the caller's /proc/net, or NULL. */
const char *read_network_file(struct inquiry *inquiry, const char *name)
{
	char *text = NULL;
	pid_t pid = -1;

	if (shares_our_network(inquiry))
		return own(inquiry, read_file("/proc/self/net/%s", name));
	for (int i = 0; i < TRIES && pid && !text; i++) {
		pid = find_process(inquiry, has_same_network, inquiry->context);
		text = pid ? read_file("/proc/%d/net/%s", pid, name) : NULL;
	}
	inquiry->verdict->is_unexamined |= !pid;
	return own(inquiry, text);
}
