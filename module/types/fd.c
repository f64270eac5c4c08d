// SPDX-License-Identifier: GPL-2.0
/* File descriptors, with what they referred to as of the call. */
#include <linux/fcntl.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>

#include "compat.h"
#include "fd.h"
#include "open_file.h"
#include "path_text.h"
#include "socket_file.h"

#define CWD_TRIES	100
/* A path that is too long costs a whole walk and hardly any room, so room is no bound. */
#define PATHS_MAX	96

static struct sb_fact *begin_file(struct sb_capture *cap, int fd, const struct inode *inode,
				  enum sb_file_kind kind, size_t len)
{
	struct sb_fact *fact = sb_fact_begin(cap, SB_FACT_FILE, fd, sizeof(struct sb_file) + len);

	if (fact)
		*(struct sb_file *)fact->data = (struct sb_file){
			.rdev = inode ? inode->i_rdev : 0,
			.mode = inode ? inode->i_mode : S_IFDIR,
			.kind = kind,
		};
	return fact;
}

/* With no @path, or past the limit, it is marked as cut. */
static void capture_path(struct sb_capture *cap, int fd, const struct path *path,
			 const struct inode *inode)
{
	size_t room = min_t(size_t, sb_capture_room(cap), sizeof(struct sb_file) + PATH_MAX);
	struct sb_fact *fact;
	char *name, *found;

	if (room <= sizeof(struct sb_file))
		return;
	room -= sizeof(struct sb_file);
	fact = begin_file(cap, fd, inode, SB_FILE_PATH, room);
	if (!fact)
		return;

	/* d_path() fills the buffer from its end. */
	name = ((struct sb_file *)fact->data)->name;
	found = path && cap->nr_paths++ < PATHS_MAX ? sb_path_text(path, name, room) : NULL;
	fact->cut = IS_ERR_OR_NULL(found);
	fact->len = sizeof(struct sb_file);
	if (!fact->cut) {
		size_t len = strlen(found);

		memmove(name, found, len);
		fact->len += len;
	}
	sb_fact_commit(cap, fact);
}

static void capture_pidfd(struct sb_capture *cap, int fd, const struct inode *inode,
			  struct pid *pid)
{
	struct sb_fact *fact = begin_file(cap, fd, inode, SB_FILE_PIDFD, sizeof(struct sb_pidfd));
	struct pid_namespace *ns;
	struct sb_pidfd *pidfd;

	if (!fact)
		return;
	pidfd = (struct sb_pidfd *)((struct sb_file *)fact->data)->name;
	rcu_read_lock();
	ns = task_active_pid_ns(sb_subject(cap));
	pidfd->nr = ns ? pid_nr_ns(pid, ns) : 0;
	pidfd->alive = sb_name_pid(pid, ns, &pidfd->name);
	rcu_read_unlock();
	sb_fact_commit(cap, fact);
}

static bool capture_socket(struct sb_capture *cap, int fd, struct file *file)
{
	struct sb_fact *fact = begin_file(cap, fd, file_inode(file), SB_FILE_SOCKET, SB_SOCKET_MAX);
	size_t len;

	if (!fact)
		return false;
	len = sb_describe_socket(file, (struct sb_socket *)((struct sb_file *)fact->data)->name);
	if (!len)
		return false;
	fact->len = sizeof(struct sb_file) + len;
	sb_fact_commit(cap, fact);
	return true;
}

static void capture_fd(struct sb_capture *cap, const struct sb_type *type, u64 fd)
{
	struct file *file = sb_get_file(cap, fd);
	struct pid *pid;

	if (!file)
		return;
	pid = sb_pidfd_pid(file);
	if (pid)
		capture_pidfd(cap, fd, file_inode(file), pid);
	else if (!S_ISSOCK(file_inode(file)->i_mode) || !capture_socket(cap, fd, file))
		capture_path(cap, fd, &file->f_path, file_inode(file));
	fput(file);
}

/*
 * As getcwd() does it: under RCU with no reference, since dropping one can sleep. But we
 * never wait for a chdir(), since on PREEMPT_RT it may be one that we have preempted.
 */
static void capture_cwd_of(struct sb_capture *cap, struct fs_struct *fs)
{
	unsigned int seq, tries = CWD_TRIES;
	struct path cwd;
	bool torn;

	rcu_read_lock();
	do {
		seq = raw_seqcount_begin(sb_fs_seqcount(fs));
		cwd = fs->pwd;
		torn = read_seqcount_retry(sb_fs_seqcount(fs), seq);
	} while (torn && --tries);
	capture_path(cap, AT_FDCWD, torn ? NULL : &cwd, NULL);
	rcu_read_unlock();
}

void sb_capture_cwd(struct sb_capture *cap)
{
	if (!cap->remote) {
		capture_cwd_of(cap, current->fs);
		return;
	}
	task_lock(cap->remote);
	if (cap->remote->fs)
		capture_cwd_of(cap, cap->remote->fs);
	task_unlock(cap->remote);
}

static void capture_dirfd(struct sb_capture *cap, const struct sb_type *type, u64 fd)
{
	u64 path = sb_slot_value(&cap->view, cap->view.slot + 1);
	char first;

	if (fd != AT_FDCWD)
		capture_fd(cap, type, fd);
	else if (!sb_read_user(cap, &first, path, 1) || first != '/')
		sb_capture_cwd(cap);
}

static void print_file(struct sb_printer *p, u64 fd)
{
	const struct sb_fact *fact = sb_fact(&p->view, SB_FACT_FILE, fd);
	const struct sb_pidfd *pidfd;
	const struct sb_file *file;

	if (!fact)
		return;
	file = sb_file_of(fact);
	sb_putc(&p->out, '<');
	if (fact->cut) {
		sb_puts(&p->out, "...");
	} else if (file->kind == SB_FILE_PIDFD) {
		pidfd = (const struct sb_pidfd *)file->name;
		sb_puts(&p->out, "pidfd:");
		sb_print_named_pid(p, pidfd->nr, pidfd->alive ? &pidfd->name : NULL);
	} else if (file->kind == SB_FILE_SOCKET) {
		sb_print_socket(p, (const struct sb_socket *)file->name);
	} else {
		sb_put_escaped(&p->out, file->name, sb_file_name_len(fact), SB_ESCAPE_PATH);
	}
	sb_putc(&p->out, '>');
}

static void print_fd(struct sb_printer *p, const struct sb_type *type, u64 fd)
{
	sb_put_signed(&p->out, fd);
	print_file(p, fd);
}

static void print_dirfd(struct sb_printer *p, const struct sb_type *type, u64 fd)
{
	u8 next = p->view.slot + 1;
	const struct sb_fact *path;

	if (fd != AT_FDCWD) {
		print_fd(p, type, fd);
		return;
	}
	sb_puts(&p->out, "AT_FDCWD");
	/* A path that was unreadable at entry may have turned out absolute. */
	path = sb_fact_in(&p->view, next, SB_FACT_STRING, sb_slot_value(&p->view, next));
	if (!path || !path->len || path->data[0] != '/')
		print_file(p, fd);
}

#define FD(name)	.capture = capture_##name, .print = print_##name, SB_SIZE(int), \
			.flags = SB_SIGNED | SB_KEEP_ZERO

const struct sb_type sb_fd = { FD(fd) };
const struct sb_type sb_dirfd = { FD(dirfd) };
const struct sb_type sb_fd_out = { SB_OUT(sb_fd) };
