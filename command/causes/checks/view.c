// SPDX-License-Identifier: GPL-2.0
/*
 * The files and the network that the caller saw. They are reached through our own process if we
 * see the same, or else through the caller or another process that does. The module examines each
 * file within one request, so we hold no mount between two of them.
 */
#include <sys/ioctl.h>

#include "config/words.h"
#include "inquiry.h"

/* The process through which we look can end at any moment, and then another has to be found. */
#define TRIES	3

/* @request needs only its aspect, its buffer and its pid. Returns what the module does. */
static long examine(const struct inquiry *inquiry, struct sysbeauty_examination request,
		    struct node *node)
{
	request.root = inquiry->context->root;
	request.path = (uintptr_t)node->path;
	request.status = (uintptr_t)&node->stat;
	request.major = node->mount ? node->mount->major : 0;
	request.minor = node->mount ? node->mount->minor : 0;
	return ioctl(inquiry->opener, SYSBEAUTY_EXAMINE, &request);
}

/* A look into these would run a program's code, or mount something. */
static bool is_out_of_bounds(const struct mount *mount)
{
	return !mount || is_among(mount->type, "autofs fuse fuseblk") ||
	       after(mount->type, "fuse.");
}

/* Returns true if the file is on the mount that the table has led us to expect. */
static bool is_on_its_mount(const struct node *node)
{
	bool is_mount_root = node->stat.stx_attributes & STATX_ATTR_MOUNT_ROOT;

	return !node->up || is_mount_root == (node->mount != node->up->mount);
}

/* Fills in the status of @node and returns it, or NULL if it must not be examined or cannot be. */
static const struct node *complete(struct inquiry *inquiry, struct node *node, bool *is_missing)
{
	const struct sysbeauty_examination question = { .pid = inquiry->viewer };

	*is_missing = false;
	inquiry->nr_nodes++;
	if (is_out_of_bounds(node->mount)) {
		inquiry->verdict->is_unexamined = true;
		return NULL;
	}
	if (examine(inquiry, question, node)) {
		*is_missing = errno == ENOENT;
		inquiry->is_spoiled |= errno == ESRCH || errno == EXDEV;
		return NULL;
	}
	if (!is_on_its_mount(node))
		inquiry->is_spoiled = true;
	else if (node->stat.stx_attributes & STATX_ATTR_AUTOMOUNT)
		inquiry->verdict->is_unexamined = true;
	else
		return node;
	return NULL;
}

/* Returns the file that has @name in @directory, or NULL. It does not follow a link. */
const struct node *entry_of(struct inquiry *inquiry, const struct node *directory, const char *name,
			    bool *is_missing)
{
	struct node *node = own(inquiry, g_new0(struct node, 1));

	node->up = directory;
	node->path = own(inquiry, g_build_filename(directory->path, name, NULL));
	node->mount = mount_at(inquiry->mounts, directory->mount, node->path);
	return complete(inquiry, node, is_missing);
}

static bool has_same_root(pid_t pid, const void *inquiry)
{
	return !examine(inquiry, (struct sysbeauty_examination){ .pid = pid },
			&(struct node){ .path = "" });
}

/* After a chroot(), the process's own table can lack the mount of its root. */
static const struct mount *mount_of_root(struct inquiry *inquiry)
{
	g_autofree char *link = g_strdup_printf("/proc/%d/root", inquiry->viewer);
	struct statx root;

	if (statx(AT_FDCWD, link, AT_NO_AUTOMOUNT | AT_STATX_DONT_SYNC, STATX_MNT_ID, &root))
		return NULL;
	return mount_among(inquiry->mounts, root.stx_mnt_id) ?:
	       mount_among(inquiry->our_mounts, root.stx_mnt_id);
}

/* Returns the caller's root directory, and sets the inquiry's mounts. It may return NULL. */
const struct node *root_of(struct inquiry *inquiry)
{
	struct node *root;
	bool is_missing;

	if (inquiry->has_sought_root)
		return inquiry->root;
	inquiry->has_sought_root = true;
	inquiry->viewer = has_same_root(getpid(), inquiry) ? getpid() :
			  find_process(inquiry, has_same_root, inquiry);
	if (!inquiry->viewer) {
		inquiry->verdict->is_unexamined = true;
		return NULL;
	}
	inquiry->our_mounts = our_mounts(inquiry->is_repeated);
	inquiry->mounts = inquiry->viewer == getpid() ? g_array_ref(inquiry->our_mounts) :
							read_mounts(inquiry->viewer);
	root = own(inquiry, g_new0(struct node, 1));
	root->path = "/";
	root->mount = mount_of_root(inquiry);
	/* If the process still has that root afterwards, its table is whole. */
	inquiry->is_spoiled |= !root->mount && !has_same_root(inquiry->viewer, inquiry);
	inquiry->root = complete(inquiry, root, &is_missing);
	return inquiry->root;
}

/*
 * Returns how many bytes the module has put in @buffer, or -1. If the node's path no longer leads
 * to the same file, the inquiry is spoiled.
 */
long read_aspect(struct inquiry *inquiry, const struct node *node, enum sysbeauty_aspect aspect,
		 void *buffer, size_t size)
{
	const struct sysbeauty_examination request = {
		.buffer = (uintptr_t)buffer, .size = size, .pid = inquiry->viewer, .aspect = aspect,
	};
	struct node now = *node;
	long len = examine(inquiry, request, &now);

	if (len < 0)
		inquiry->is_spoiled |= errno == ESRCH || errno == ENOENT || errno == EXDEV;
	else if (now.stat.stx_ino != node->stat.stx_ino || !is_on_its_mount(&now))
		inquiry->is_spoiled = true;
	return len;
}

/*
 * Returns up to *@size bytes from the start of a regular file, with a NUL after them, and updates
 * *@size. No program can notice that. Returns NULL if it cannot.
 */
const char *read_start(struct inquiry *inquiry, const struct node *node, size_t *size)
{
	long len = -1;
	char *bytes;

	if (has_mode(node, S_IFREG) && !is_among(node->mount->type, "proc sysfs debugfs tracefs")) {
		*size = MIN(*size, node->stat.stx_size);
		bytes = own(inquiry, g_malloc0(*size + 1));
		len = read_aspect(inquiry, node, SYSBEAUTY_START, bytes, *size);
	}
	*size = MAX(len, 0);
	return len < 0 ? NULL : bytes;
}

/* Returns NULL for a link of /proc, whose target depends on who asks. */
const char *read_link(struct inquiry *inquiry, const struct node *node)
{
	char target[PATH_MAX] = "";
	long len = is(node->mount->type, "proc") ? -1 :
		   read_aspect(inquiry, node, SYSBEAUTY_TARGET, target, sizeof(target));

	return len > 0 ? own(inquiry, g_strndup(target, len)) : NULL;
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
