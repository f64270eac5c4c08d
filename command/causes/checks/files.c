// SPDX-License-Identifier: GPL-2.0
/* Causes in the file at the end of a path, in its directory, or in how it was opened. */
#include "config/words.h"
#include "lookup.h"

#define CHANGES_NAMES	(OPENS | CREATES | BINDS | LINKS | REMOVES | RENAMES)
#define CHANGES_FILES	(OPENS | TRUNCATES | CHMODS | CHOWNS | TOUCHES | LINKS | REMOVES | RENAMES)
#define TTY_MAJOR	5

/* Returns the permissions that the call needs on the file itself. */
static unsigned int wanted_by(const struct question_head *call)
{
	static const unsigned int by_mode[] = { R_OK, W_OK, R_OK | W_OK, R_OK | W_OK };

	switch (call->family) {
	case OPENS:
		if (call->flags & O_PATH)
			return 0;
		if ((call->flags & O_TMPFILE) == O_TMPFILE)
			return W_OK | X_OK;
		return by_mode[call->flags & O_ACCMODE] | (call->flags & O_TRUNC ? W_OK : 0);
	case TESTS:
		return call->registers[call->call == CALL_access ? 1 : 2] & (R_OK | W_OK | X_OK);
	case ENTERS:
		return X_OK;
	case WATCHES:
		return R_OK;
	case TRUNCATES:
	case TOUCHES:
	case CONNECTS:
		return W_OK;
	default:
		return 0;
	}
}

static bool is_device(const struct node *file)
{
	return has_mode(file, S_IFCHR) || has_mode(file, S_IFBLK);
}

static bool mount_has_no_devices(struct inquiry *inquiry)
{
	const struct node *file = file_of(inquiry, 0);

	return is_device(file) && has_option(file->mount->options, "nodev") &&
	       observe(inquiry, "%s is a device on %s, which is mounted nodev",
		       shown(inquiry, file->path), shown(inquiry, file->mount->point));
}

static bool file_is_protected(struct inquiry *inquiry)
{
	const struct node *file = file_of(inquiry, 0);
	const char *kind = has_mode(file, S_IFIFO) ? "fifos" : "regular";
	long long level;

	if (!(inquiry->call->flags & O_CREAT) || !file || !file->up ||
	    !(has_mode(file, S_IFREG) || has_mode(file, S_IFIFO)) ||
	    !(file->up->stat.stx_mode & S_ISVTX) || file->stat.stx_uid == file->up->stat.stx_uid ||
	    file->stat.stx_uid == inquiry->context->fsuid)
		return false;
	level = kernel_setting(own(inquiry, g_strconcat("fs/protected_", kind, NULL)));
	return level && file->up->stat.stx_mode & (level > 1 ? 0022 : 0002) &&
	       observe(inquiry, "fs.protected_%s forbids O_CREAT on %s, a file of %s in %s", kind,
		       name_of_node(inquiry, file), user_name(inquiry, file->stat.stx_uid),
		       "a sticky directory");
}

static bool lacks_permission(struct inquiry *inquiry)
{
	const struct node *file = file_of(inquiry, 0);
	unsigned int wanted = wanted_by(inquiry->call);

	if (wanted & X_OK && has_mode(file, S_IFREG) && say_not_executable(inquiry, file))
		return true;
	return wanted && say_denied(inquiry, file, wanted);
}

static bool may_not_change_directory(struct inquiry *inquiry)
{
	return say_denied(inquiry, changed_directory(inquiry, 0), W_OK | X_OK) ||
	       say_denied(inquiry, changed_directory(inquiry, 1), W_OK | X_OK);
}

/* A directory that moves to another gets a new entry for "..". */
static bool may_not_move_directory(struct inquiry *inquiry)
{
	const struct node *file = file_of(inquiry, 0), *to = changed_directory(inquiry, 1);

	return has_mode(file, S_IFDIR) && file->up && to && !is(file->up->path, to->path) &&
	       say_denied(inquiry, file, W_OK);
}

static bool say_attribute(struct inquiry *inquiry, const struct node *file, __u64 attributes)
{
	__u64 found = file ? file->stat.stx_attributes & attributes : 0;

	return found && say(inquiry, "%s is %s", name_of_node(inquiry, file),
			    found & STATX_ATTR_IMMUTABLE ? "immutable (chattr +i)" :
							   "append-only (chattr +a)");
}

static bool directory_has_attribute(struct inquiry *inquiry)
{
	for (unsigned int i = 0; i < 2; i++)
		if (say_attribute(inquiry, changed_directory(inquiry, i), STATX_ATTR_IMMUTABLE |
				  (file_of(inquiry, i) ? STATX_ATTR_APPEND : 0)))
			return true;
	return false;
}

static bool file_has_attribute(struct inquiry *inquiry)
{
	const struct question_head *call = inquiry->call;
	__u64 attributes = STATX_ATTR_IMMUTABLE | STATX_ATTR_APPEND;

	if (call->family == OPENS && !(wanted_by(call) & W_OK))
		return false;
	if (call->family == OPENS && call->flags & O_APPEND && !(call->flags & O_TRUNC))
		attributes = STATX_ATTR_IMMUTABLE;
	return say_attribute(inquiry, file_of(inquiry, 0), attributes) ||
	       say_attribute(inquiry, file_of(inquiry, 1), attributes);
}

static bool directory_is_sticky(struct inquiry *inquiry)
{
	uid_t uid = inquiry->context->fsuid;

	for (unsigned int i = 0; i < 2; i++) {
		const struct node *file = file_of(inquiry, i);

		if (file && file->up && file->up->stat.stx_mode & S_ISVTX &&
		    file->stat.stx_uid != uid && file->up->stat.stx_uid != uid &&
		    !is_capable_for(inquiry, file, CAP_FOWNER))
			return say(inquiry, "%s is sticky, and %s belongs to %s and not to %s",
				   name_of_node(inquiry, file->up), name_of_node(inquiry, file),
				   user_name(inquiry, file->stat.stx_uid), caller_name(inquiry));
	}
	return false;
}

static bool is_not_the_owner(struct inquiry *inquiry)
{
	const struct node *file = file_of(inquiry, 0);
	bool is_open = inquiry->call->family == OPENS;

	return file && !acts_as_owner(inquiry, file) &&
	       (!is_open || inquiry->call->flags & O_NOATIME) &&
	       say(inquiry, "%s is only for the owner of %s, which is %s and not %s",
		   is_open ? "O_NOATIME" : "that", name_of_node(inquiry, file),
		   user_name(inquiry, file->stat.stx_uid), caller_name(inquiry));
}

static bool may_not_give_away(struct inquiry *inquiry)
{
	const struct node *file = file_of(inquiry, 0);

	if (!file || is_capable_for(inquiry, file, CAP_CHOWN))
		return false;
	if (is_capable(inquiry, CAP_CHOWN))
		return say(inquiry, "%s is %s, which is outside its user namespace",
			   name_of_node(inquiry, file), mode_and_owner(inquiry, file));
	return say(inquiry, "%s lacks CAP_CHOWN", caller_name(inquiry));
}

static bool id_is_unmapped(struct inquiry *inquiry)
{
	const __u64 *ids = inquiry->call->registers + (inquiry->call->call == CALL_fchownat) + 1;

	for (int i = 0; i < 2 && !inquiry->call->is_32bit; i++)
		if ((int)ids[i] != -1 &&
		    !has_id(inquiry, i ? inquiry->context->gids : inquiry->context->uids, ids[i]))
			return say(inquiry, "its user namespace has no %s %u", i ? "group" : "user",
				   (__u32)ids[i]);
	return false;
}

static bool hard_link_is_protected(struct inquiry *inquiry)
{
	const struct node *file = file_of(inquiry, 0);

	return file && !acts_as_owner(inquiry, file) && kernel_setting("fs/protected_hardlinks") &&
	       (!has_mode(file, S_IFREG) || file->stat.stx_mode & S_ISUID ||
		!may(inquiry, file, R_OK | W_OK)) &&
	       observe(inquiry, "fs.protected_hardlinks forbids %s a link to %s, which is %s",
		       caller_name(inquiry), name_of_node(inquiry, file),
		       mode_and_owner(inquiry, file));
}

static bool links_a_directory(struct inquiry *inquiry)
{
	return has_mode(file_of(inquiry, 0), S_IFDIR) &&
	       say(inquiry, "%s is a directory, which can have no hard links",
		   name_of_node(inquiry, file_of(inquiry, 0)));
}

static bool has_nothing_behind_it(struct inquiry *inquiry)
{
	const struct node *file = file_of(inquiry, 0);

	if (has_mode(file, S_IFIFO))
		return say(inquiry, "nobody has the FIFO %s open for reading",
			   shown(inquiry, file->path));
	if (has_mode(file, S_IFSOCK))
		return say(inquiry, "%s is a socket, which takes connect() and not open()",
			   name_of_node(inquiry, file));
	if (has_mode(file, S_IFCHR) && file->stat.stx_rdev_major == TTY_MAJOR &&
	    !file->stat.stx_rdev_minor)
		return say(inquiry, "the process has no controlling terminal");
	return is_device(file) &&
	       guess(inquiry, "no driver has a device with the number %u:%u",
		     file->stat.stx_rdev_major, file->stat.stx_rdev_minor);
}

static bool fd_has_wrong_mode(struct inquiry *inquiry)
{
	const struct sysbeauty_open_file *file = &inquiry->context->file;
	bool reads = inquiry->call->family == READS;

	if (!file->mode)
		return false;
	if (file->flags & O_PATH)
		return say(inquiry, "the fd was opened with O_PATH");
	return (file->flags & O_ACCMODE) == (reads ? O_WRONLY : O_RDONLY) &&
	       say(inquiry, "the fd is open only for %s", reads ? "writing" : "reading");
}

/*
 * A length or an offset has to be a multiple of the block size. Some devices take a buffer that is
 * not, so that is a guess.
 */
static bool direct_io_is_unaligned(struct inquiry *inquiry)
{
	const struct question_head *call = inquiry->call;
	const struct sysbeauty_open_file *file = &inquiry->context->file;
	bool has_offset = call->call == CALL_pread64 || call->call == CALL_pwrite64;
	bool is_plain = has_offset || call->call == CALL_read || call->call == CALL_write;
	__u64 offset = has_offset ? call->registers[3] : (__u64)file->position;
	unsigned int size = file->block_size ?: 512;
	const char *part;

	if (!(file->flags & O_DIRECT) || !is_plain || (__s64)offset < 0 ||
	    !(S_ISREG(file->mode) || S_ISBLK(file->mode)))
		return false;
	if (call->registers[2] % size)
		part = "length";
	else if (offset % size && !(file->flags & O_APPEND && call->family == WRITES))
		part = "offset";
	else if (call->registers[1] % size)
		part = "buffer's address";
	else
		return false;
	inquiry->verdict->is_likely = *part == 'b' || !file->block_size;
	return say(inquiry, "with O_DIRECT the %s must be a multiple of %u", part, size);
}

/* Other file systems refuse calls for reasons of their own, or of their server's. */
static bool judges_by_mode(const struct node *node)
{
	return is_among(node->mount->type,
			"ext2 ext3 ext4 xfs btrfs f2fs tmpfs ramfs overlay squashfs erofs zfs");
}

static const char *active_modules(struct inquiry *inquiry)
{
	g_autofree char *list = read_file("/sys/kernel/security/lsm");
	GString *active = g_string_new(NULL);

	for (char *name, *rest = list; (name = strsep(&rest, ","));)
		if (is_among(name, "apparmor selinux smack tomoyo landlock bpf ipe"))
			g_string_append_printf(active, "%s%s", active->len ? ", " : "", name);
	return own(inquiry, g_string_free(active, !active->len));
}

/* This holds only if every earlier check could be made, on files that are as they were. */
static bool security_module_refused(struct inquiry *inquiry)
{
	const char *modules;

	for (unsigned int i = 0; i <= !!(inquiry->call->family & (LINKS | RENAMES)); i++) {
		const struct walk *walk = walk_of(inquiry, i);

		if (!(walk->end == WALK_FOUND || changed_directory(inquiry, i)) ||
		    walk->has_changed || !judges_by_mode(walk->last) || is_device(walk->last))
			return false;
	}
	modules = active_modules(inquiry);
	return modules && !inquiry->verdict->is_unexamined &&
	       guess(inquiry, "a security module refused it: the permissions allow it (active: %s)",
		     modules);
}

const struct rule file_rules[] = {
	{ EACCES, OPENS, file_is_protected },
	{ EACCES, OPENS, mount_has_no_devices },
	{ EACCES, WITH_PATHS, lacks_permission },
	{ EACCES, CHANGES_NAMES, may_not_change_directory },
	{ EACCES, RENAMES, may_not_move_directory },
	{ EPERM, LINKS, hard_link_is_protected },
	{ EPERM, CHANGES_NAMES, directory_has_attribute },
	{ EPERM, REMOVES | RENAMES, directory_is_sticky },
	{ EPERM, CHANGES_FILES | WRITES | GROWS, file_has_attribute },
	{ EPERM, OPENS | CHMODS | TOUCHES, is_not_the_owner },
	{ EPERM, CHOWNS, may_not_give_away },
	{ EPERM, LINKS, links_a_directory },
	{ EINVAL, CHOWNS, id_is_unmapped },
	{ ENXIO, OPENS, has_nothing_behind_it },
	{ EBADF, READS | WRITES, fd_has_wrong_mode },
	{ EINVAL, READS | WRITES, direct_io_is_unaligned },
	{}
};

const struct rule last_rules[] = {
	{ EACCES, WITH_PATHS & ~MOUNTS, security_module_refused },
	{}
};
