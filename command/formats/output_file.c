// SPDX-License-Identifier: GPL-2.0
/*
 * Opens the file of -o safely. We run as root, and the file may be in another user's directory,
 * such as the node exporter's. That user must not be able to redirect the output or to read a
 * trace. So the path is resolved one component at a time, and after that the file is reached only
 * through the fd of its directory.
 */
#include <linux/magic.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/base.h"
#include "destination.h"

#define LINKS_MAX	40
#define OPEN_FLAGS	(O_WRONLY | O_CLOEXEC | O_NOCTTY)

/* The end of a path. */
struct target {
	const char *path;	/* as the user gave it */
	int directory;
	char *name;
	struct stat status;
	bool exists;
	bool is_in_proc;	/* @name is a link that only the kernel can follow */
};

static struct target final;
static char *draft_name;

static bool is_trusted(uid_t owner)
{
	const char *invoker = geteuid() ? NULL : getenv("SUDO_UID");

	return !owner || owner == geteuid() || (invoker && owner == strtoul(invoker, NULL, 10));
}

static _Noreturn void cannot_create(const struct target *target)
{
	die("cannot create %s: %m", target->path);
}

static void enter(struct target *target, const char *name, int flags)
{
	int next = openat(target->directory, name, O_PATH | O_DIRECTORY | O_CLOEXEC | flags);

	if (next < 0)
		cannot_create(target);
	if (target->directory >= 0)
		close(target->directory);
	target->directory = next;
}

/*
 * Looks up the target's name without following it, and records what is there. Returns the contents
 * of an ordinary symlink, which the caller frees, or else NULL. Ends the run if the symlink has an
 * untrusted owner.
 */
static char *examine(struct target *target)
{
	int handle = openat(target->directory, target->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	char text[PATH_MAX] = "";
	struct statfs system;

	target->exists = handle >= 0;
	target->is_in_proc = false;
	if (!target->exists && errno == ENOENT)
		return NULL;
	if (!target->exists || fstat(handle, &target->status) || fstatfs(handle, &system))
		cannot_create(target);
	if (S_ISLNK(target->status.st_mode)) {
		if (!is_trusted(target->status.st_uid))
			die("will not write to %s: %s is a link of another user's (uid %u)",
			    target->path, escaped(target->name, IN_STRING), target->status.st_uid);
		target->is_in_proc = system.f_type == PROC_SUPER_MAGIC;
		if (!target->is_in_proc && readlinkat(handle, "", text, sizeof(text) - 1) < 0)
			cannot_create(target);
	}
	close(handle);
	return *text ? g_strdup(text) : NULL;
}

/* Resolves @path to a directory and a name. Ends the run at a symlink with an untrusted owner. */
static struct target resolve(const char *path)
{
	struct target target = { path, .directory = AT_FDCWD };
	char *rest = g_strdup(path);

	enter(&target, *path == '/' ? "/" : ".", 0);
	for (int nr_links = 0;;) {
		const char *start = rest + strspn(rest, "/"), *end = strchrnul(start, '/');
		char *link, *followed;

		free(target.name);
		target.name = *start ? g_strndup(start, end - start) : g_strdup(".");
		link = examine(&target);
		if (!link && !*end)
			break;
		if (link && ++nr_links > LINKS_MAX)
			die("cannot create %s: %s", path, strerror(ELOOP));
		if (!link)
			enter(&target, target.name, target.is_in_proc ? 0 : O_NOFOLLOW);
		else if (*link == '/')
			enter(&target, "/", 0);
		followed = g_strconcat(link ?: "", end, NULL);
		free(rest);
		rest = followed;
		free(link);
	}
	free(rest);
	return target;
}

static void refuse_foreign_file(const struct target *target)
{
	struct stat directory;

	if (!is_trusted(target->status.st_uid))
		die("will not write to %s: it belongs to another user (uid %u)", target->path,
		    target->status.st_uid);
	if (target->status.st_nlink > 1 &&
	    (fstat(target->directory, &directory) || !is_trusted(directory.st_uid) ||
	     directory.st_mode & 0022))
		die("will not write to %s: it is a hard link that another user may have made",
		    target->path);
}

static int open_in_place(struct target *target)
{
	int flags = !target->exists ? O_CREAT | O_EXCL : target->is_in_proc ? 0 : O_NOFOLLOW;
	int file;

	/*
	 * Check the owner first, because merely opening the file could break a lease, or tell a
	 * watcher that the file was written.
	 */
	if (target->exists && S_ISREG(target->status.st_mode))
		refuse_foreign_file(target);
	file = openat(target->directory, target->name, OPEN_FLAGS | flags, 0600);
	if (file < 0 || fstat(file, &target->status))
		cannot_create(target);
	if (target->exists && S_ISREG(target->status.st_mode)) {
		/* Check again, in case the file was replaced after we examined it. */
		refuse_foreign_file(target);
		if (fchmod(file, 0600))
			warn("cannot give %s mode 0600: %m", target->path);
		if (ftruncate(file, 0))
			die("cannot empty %s: %m", target->path);
	}
	close(target->directory);
	return file;
}

/*
 * Opens @path for writing. A regular file is truncated and gets mode 0600, since a trace can
 * contain private data.
 */
int open_private_file(const char *path)
{
	final = resolve(path);
	return open_in_place(&final);
}

/* Returns an fd of the directory @path, which is created with mode 0700 if it is not there. */
int open_private_directory(const char *path)
{
	g_autofree char *trimmed = g_strdup(path);
	struct target target;
	int fd;

	for (size_t len = strlen(trimmed); len > 1 && trimmed[len - 1] == '/'; len--)
		trimmed[len - 1] = '\0';
	target = resolve(trimmed);
	if (!target.exists && mkdirat(target.directory, target.name, 0700))
		cannot_create(&target);
	fd = openat(target.directory, target.name,
		    O_RDONLY | O_DIRECTORY | O_CLOEXEC | (target.is_in_proc ? 0 : O_NOFOLLOW));
	if (fd < 0)
		die("cannot open the directory %s: %m", path);
	close(target.directory);
	free(target.name);
	return fd;
}

static void remove_draft(void)
{
	if (draft_name)
		unlinkat(final.directory, draft_name, 0);
}

/*
 * Creates a temporary file that publish_draft() will rename to @path, and returns its fd. Its mode
 * is 0644, since the collector that reads it runs as another user. If @path is a device or a pipe,
 * it is opened directly instead.
 */
int create_draft_of(const char *path)
{
	unsigned long long unique = 0;
	char *name;
	int file;

	final = resolve(path);
	if (final.exists && !S_ISREG(final.status.st_mode))
		return open_in_place(&final);
	if (final.exists)
		refuse_foreign_file(&final);
	if (getrandom(&unique, sizeof(unique), GRND_INSECURE) < 0)
		cannot_create(&final);
	name = g_strdup_printf("%.200s.%llx", final.name, unique);
	file = openat(final.directory, name, OPEN_FLAGS | O_CREAT | O_EXCL, 0600);
	if (file < 0)
		die("cannot create a file beside %s: %m", path);
	draft_name = name;
	atexit(remove_draft);
	if (fchmod(file, 0644))
		warn("cannot give %s mode 0644: %m", path);
	return file;
}

/* Renames the draft, if there is one, to its final name. Returns 0 or an errno. */
int publish_draft(void)
{
	if (draft_name && renameat(final.directory, draft_name, final.directory, final.name))
		return errno;
	return 0;
}
