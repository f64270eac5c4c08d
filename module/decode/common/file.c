// SPDX-License-Identifier: GPL-2.0
/* What a file is called: its path, a pidfd's process, or a socket's ends. */
#include <linux/hash.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>

#include "base/compat.h"
#include "capture/path_text.h"
#include "common.h"

#define KNOWN_BITS	6
#define SOCKET_COST	250
#define EXTACK_SIZE	192

/* Paths that this run of a probe has walked. With preemption off, none of them can be freed. */
struct known_path {
	struct path path;
	const struct sb_fact *fact;
};

static DEFINE_PER_CPU(struct known_path[1 << KNOWN_BITS], known_paths);

static struct sb_fact *begin_file(struct sb_capture *cap, enum sb_fact_kind kind, u64 key,
				  enum sb_file_kind file_kind, size_t len)
{
	struct sb_fact *fact = sb_fact_begin(cap, kind, key, sizeof(struct sb_file) + len);

	if (fact)
		*(struct sb_file *)fact->data = (struct sb_file){ .kind = file_kind };
	return fact;
}

static void *name_in(struct sb_fact *fact)
{
	return ((struct sb_file *)fact->data)->name;
}

static const struct sb_fact *walk_path(struct sb_capture *cap, enum sb_fact_kind kind, u64 key,
				       const struct path *path)
{
	size_t room = clamp_t(size_t, sb_capture_room(cap), sizeof(struct sb_file),
			      sizeof(struct sb_file) + PATH_MAX) - sizeof(struct sb_file);
	struct sb_fact *fact = begin_file(cap, kind, key, SB_FILE_PATH, room);
	struct sb_path_text found;

	if (!fact)
		return NULL;
	found = (struct sb_path_text){
		.buffer = name_in(fact), .size = room, .work = &cap->view.work,
		/*
		 * One deep path leaves something for the others. A reader has more to spend, but
		 * holds the target's spinlocks here, so it gets no more for one path than a probe.
		 */
		.mark = cap->view.work + (SB_UNTIL_FILES - max(cap->view.work, 0)) / 2,
	};
	fact->cut = !path || !sb_path_text(path, &found);
	fact->len = sizeof(struct sb_file);
	if (!fact->cut) {
		((struct sb_file *)fact->data)->is_deleted = found.is_deleted;
		memmove(name_in(fact), found.text.chars, found.text.len);
		fact->len += found.text.len;
	} else if (kind == SB_FACT_FILE && key != AT_FDCWD) {
		sb_leave_out(cap, kind);
	}
	sb_fact_commit(cap, fact);
	return fact;
}

/* Call under RCU, or with a reference. With no @path, the fact is cut. */
const struct sb_fact *sb_capture_file_at(struct sb_capture *cap, enum sb_fact_kind kind, u64 key,
					 const struct path *path)
{
	struct known_path *known;
	struct sb_fact *copy;
	unsigned int index;

	/* A pseudo file's dentry is freed with no grace period. */
	if (!path || cap->remote || IS_ROOT(path->dentry))
		return walk_path(cap, kind, key, path);

	lockdep_assert_preemption_disabled();
	index = hash_ptr(path->dentry, KNOWN_BITS);
	known = this_cpu_ptr(&known_paths[index]);
	if (cap->known_paths & BIT_ULL(index) && known->fact && path_equal(&known->path, path)) {
		copy = sb_capture_bytes(cap, kind, key, known->fact->data, known->fact->len);
		if (copy)
			copy->cut = known->fact->cut;
		return copy;
	}
	cap->known_paths |= BIT_ULL(index);
	*known = (struct known_path){ *path, walk_path(cap, kind, key, path) };
	return known->fact;
}

static void capture_cwd_of(struct sb_capture *cap, enum sb_fact_kind kind, u64 key,
			   struct fs_struct *fs)
{
	struct path cwd;
	bool is_whole;

	rcu_read_lock();
	is_whole = sb_read_fs_path(fs, &fs->pwd, &cwd, &cap->view.work);
	sb_capture_file_at(cap, kind, key, is_whole ? &cwd : NULL);
	rcu_read_unlock();
}

void sb_capture_cwd(struct sb_capture *cap, enum sb_fact_kind kind, u64 key)
{
	if (!cap->remote) {
		capture_cwd_of(cap, kind, key, current->fs);
		return;
	}
	task_lock(cap->remote);
	if (cap->remote->fs)
		capture_cwd_of(cap, kind, key, cap->remote->fs);
	task_unlock(cap->remote);
}

static noinline void capture_pidfd(struct sb_capture *cap, int fd, struct pid *pid)
{
	struct sb_pidfd *pidfd;
	struct pid_namespace *ns;
	struct sb_fact *fact;

	fact = begin_file(cap, SB_FACT_FILE, fd, SB_FILE_PIDFD, sizeof(*pidfd));
	if (!fact)
		return;
	pidfd = name_in(fact);
	rcu_read_lock();
	ns = task_active_pid_ns(sb_subject(cap));
	pidfd->nr = ns ? pid_nr_ns(pid, ns) : 0;
	pidfd->alive = sb_name_pid(pid, ns, &pidfd->name);
	rcu_read_unlock();
	sb_fact_commit(cap, fact);
}

/* For sb_call_is_explained() to fill. */
static noinline void make_room_for_extack(struct sb_capture *cap)
{
	static const char empty[EXTACK_SIZE];
	u8 slot = cap->view.slot;

	sb_capture_note(cap, SB_FACT_EXTACK, 0, empty, sizeof(empty));
	cap->view.slot = slot;
}

static noinline bool capture_socket(struct sb_capture *cap, int fd, struct file *file)
{
	struct sb_fact *fact = begin_file(cap, SB_FACT_FILE, fd, SB_FILE_SOCKET, SB_SOCKET_MAX);
	struct sb_socket *socket;
	struct path bound = {};
	size_t len;

	if (!fact)
		return true;
	socket = name_in(fact);
	rcu_read_lock();
	len = sb_describe_socket(file, socket, &bound);
	cap->view.work += SOCKET_COST + len;
	if (len) {
		fact->len = sizeof(struct sb_file) + len;
		sb_fact_commit(cap, fact);
		if (socket->family == AF_NETLINK && !cap->view.slot &&
		    fd == (int)cap->view.call->args[0])
			make_room_for_extack(cap);
	}
	if (bound.dentry && bound.mnt)
		sb_capture_file_at(cap, SB_FACT_BOUND, fd, &bound);
	rcu_read_unlock();
	return len;
}

void sb_capture_file(struct sb_capture *cap, int fd, struct file *file)
{
	struct pid *pid = sb_pidfd_pid(file);

	if (pid)
		capture_pidfd(cap, fd, pid);
	else if (!S_ISSOCK(file_inode(file)->i_mode) || !capture_socket(cap, fd, file))
		sb_capture_file_at(cap, SB_FACT_FILE, fd, &file->f_path);
}

void sb_print_file(struct sb_printer *p, const struct sb_fact *fact, enum sb_escape where)
{
	const struct sb_file *file = sb_file_of(fact);
	const struct sb_pidfd *pidfd;

	if (fact->cut) {
		sb_puts(&p->out, "...");
	} else if (file->kind == SB_FILE_PIDFD) {
		pidfd = (const struct sb_pidfd *)file->name;
		sb_puts(&p->out, "pidfd:");
		sb_print_named_pid(p, pidfd->nr, pidfd->alive ? &pidfd->name : NULL);
	} else if (file->kind == SB_FILE_SOCKET) {
		sb_print_socket(p, (const struct sb_socket *)file->name);
	} else {
		sb_put_escaped(&p->out, file->name, sb_file_name(fact).len, where);
		if (file->is_deleted)
			sb_puts(&p->out, SB_DELETED);
	}
}
