// SPDX-License-Identifier: GPL-2.0
/*
 * What another thread's fd is, for the command. stat() would ask the file system, which may be
 * the very thing that hangs, and nothing in /proc tells that a socket has a time-out.
 */
#include <linux/magic.h>
#include <linux/major.h>
#include <linux/miscdevice.h>
#include <linux/once.h>
#include <linux/random.h>
#include <linux/sched/task.h>
#include <linux/siphash.h>
#include <linux/tty.h>
#include <net/tcp.h>

#include "base/compat.h"
#include "base/memory.h"
#include "control.h"
#include "decode/common/common.h"
#include "files.h"

#define MQUEUE_MAGIC		0x19800202
#define ACM_MAJOR		166
#define USB_SERIAL_MAJOR	188
#define SOC_SERIAL_MAJOR	204

/* It keeps the address of an inode secret. */
static siphash_key_t tag_key;

struct description {
	struct sysbeauty_fd_details answer;
	struct sb_call call;
	char text[SYSBEAUTY_TEXT_MAX + SB_OUT_SLACK];
	u8 facts[2 * PATH_MAX] __aligned(8);
};

/*
 * Returns true if TCP will do something on this socket although no thread makes a call. The one
 * state with queued data in which it will not is a closed window that the peer keeps confirming.
 */
static bool will_act(const struct tcp_sock *tcp)
{
	const struct inet_connection_sock *connection = &tcp->inet_conn;
	u32 window_end = READ_ONCE(tcp->snd_una) + READ_ONCE(tcp->snd_wnd);
	u32 next = READ_ONCE(tcp->snd_nxt);

	if (READ_ONCE(tcp->packets_out) || READ_ONCE(connection->icsk_probes_out))
		return true;
	if (READ_ONCE(tcp->write_seq) == next)
		return false;
	/* Pacing or a cork holds the data back, or a time-out will end the wait for a window. */
	return after(window_end, next) || READ_ONCE(connection->icsk_user_timeout);
}

/* TCP has these times in ticks, so a request in the same tick as the last reply is missed. */
static bool has_spoken_last(const struct tcp_sock *tcp)
{
	return READ_ONCE(tcp->data_segs_out) &&
	       (!READ_ONCE(tcp->data_segs_in) ||
		after(READ_ONCE(tcp->lsndtime), READ_ONCE(tcp->inet_conn.icsk_ack.lrcvtime)));
}

/* Without the socket's lock, as in /proc: its owner may hold that for ever. */
static void describe_socket(struct sock *sk, struct sysbeauty_fd *answer)
{
	const struct tcp_sock *tcp = (const struct tcp_sock *)sk;
	bool listens = READ_ONCE(sk->sk_state) == TCP_LISTEN;
	int family = READ_ONCE(sk->sk_family);

	answer->network = sock_net(sk)->ns.inum;
	if (READ_ONCE(sk->sk_rcvtimeo) != MAX_SCHEDULE_TIMEOUT)
		answer->flags |= SYSBEAUTY_READ_TIMES_OUT;
	if (READ_ONCE(sk->sk_sndtimeo) != MAX_SCHEDULE_TIMEOUT)
		answer->flags |= SYSBEAUTY_WRITE_TIMES_OUT;
	if (family == AF_UNIX &&
	    skb_queue_len_lockless(&sk->sk_receive_queue) > READ_ONCE(sk->sk_max_ack_backlog))
		answer->flags |= SYSBEAUTY_IS_FULL;
	if (sk->sk_type != SOCK_STREAM && sk->sk_type != SOCK_SEQPACKET)
		return;
	answer->flags |= listens ? SYSBEAUTY_LISTENS : SYSBEAUTY_IS_CONNECTION;
	/* What a unix socket has sent is charged to it until the peer has read it. */
	if (family == AF_UNIX && sk_wmem_alloc_get(sk))
		answer->flags |= SYSBEAUTY_AWAITS_REPLY;
	if (listens || (family != AF_INET && family != AF_INET6) || sk->sk_protocol != IPPROTO_TCP)
		return;
	answer->unread = max_t(int, READ_ONCE(tcp->rcv_nxt) - READ_ONCE(tcp->copied_seq), 0);
	answer->unacknowledged = max_t(int, READ_ONCE(tcp->write_seq) - READ_ONCE(tcp->snd_una), 0);
	if (has_spoken_last(tcp))
		answer->flags |= SYSBEAUTY_AWAITS_REPLY;
	if (will_act(tcp))
		answer->flags |= SYSBEAUTY_WILL_ACT;
	if (sock_flag(sk, SOCK_KEEPOPEN))
		answer->flags |= SYSBEAUTY_KEEPS_ALIVE;
}

/* On btrfs, FUSE and overlays, different files can have one device and inode number. */
static u64 tag_of(const void *object)
{
	return siphash_1u64((unsigned long)object, &tag_key);
}

/* Another driver can have taken one of these numbers, so the private data has to point back. */
static const struct tty_struct *tty_of(const struct file *file)
{
	const struct tty_file_private *private = file->private_data;
	struct file *back;

	if (!S_ISCHR(file_inode(file)->i_mode) || !private)
		return NULL;
	switch (imajor(file_inode(file))) {
	case TTY_MAJOR:
	case TTYAUX_MAJOR:
	case UNIX98_PTY_SLAVE_MAJOR:
	case ACM_MAJOR:
	case USB_SERIAL_MAJOR:
	case SOC_SERIAL_MAJOR:
		if (get_kernel_nofault(back, &private->file) || back != file)
			return NULL;
		return private->tty;
	default:
		return NULL;
	}
}

static void describe_terminal(const struct tty_struct *tty, struct sysbeauty_fd_details *details)
{
	details->kind = SYSBEAUTY_FD_TERMINAL;
	details->local.inode = tag_of(tty);
	if (sb_is_tty_stopped(tty))
		details->file.flags |= SYSBEAUTY_IS_STOPPED;
	if (tty->driver->type != TTY_DRIVER_TYPE_PTY)
		return;
	details->remote.inode = tag_of(tty->link);
	if (tty->driver->subtype == PTY_TYPE_MASTER)
		details->file.flags |= SYSBEAUTY_IS_MASTER;
}

/* Sockets get their kind from describe_ends(). */
static enum sysbeauty_fd_kind kind_of(const struct file *file)
{
	unsigned long magic = file_inode(file)->i_sb->s_magic;
	const char *name;

	if (magic == PIPEFS_MAGIC)
		return SYSBEAUTY_FD_PIPE;
	if (magic == MQUEUE_MAGIC && S_ISREG(file_inode(file)->i_mode))
		return SYSBEAUTY_FD_QUEUE;
	if (S_ISCHR(file_inode(file)->i_mode) &&
	    file_inode(file)->i_rdev == MKDEV(MISC_MAJOR, FUSE_MINOR))
		return SYSBEAUTY_FD_FUSE;
	if (magic != ANON_INODE_FS_MAGIC)
		return SYSBEAUTY_FD_OTHER;
	/* Such a file cannot be renamed, so its name needs no lock. */
	name = file->f_path.dentry->d_name.name;
	if (!strcmp(name, "[eventpoll]"))
		return SYSBEAUTY_FD_EPOLL;
	if (!strcmp(name, "[timerfd]"))
		return SYSBEAUTY_FD_TIMER;
	return strcmp(name, "[io_uring]") ? SYSBEAUTY_FD_OTHER : SYSBEAUTY_FD_IO_URING;
}

static long describe_file(struct sb_capture *cap, struct file *file, void *arg)
{
	const struct inode *inode = file_inode(file);
	const struct socket *socket = sb_socket_of(file);
	struct sysbeauty_fd_details *details = arg;
	struct sysbeauty_fd *answer = &details->file;

	details->kind = kind_of(file);
	answer->mode = inode->i_mode;
	answer->device = new_encode_dev(inode->i_sb->s_dev);
	answer->inode = inode->i_ino;
	answer->tag = tag_of(inode);
	answer->flags = (file->f_mode & FMODE_READ ? SYSBEAUTY_READS : 0) |
			(file->f_mode & FMODE_WRITE ? SYSBEAUTY_WRITES : 0) |
			(READ_ONCE(inode->i_flctx) ? SYSBEAUTY_HAS_LOCKS : 0);
	if (socket && socket->sk)
		describe_socket(socket->sk, answer);
	if (tty_of(file))
		describe_terminal(tty_of(file), details);
	sb_capture_file(cap, answer->fd, file);
	return 0;
}

static void copy_end(struct sysbeauty_socket_end *to, const struct sb_socket *socket,
		     enum sb_end end)
{
	static_assert(sizeof(to->address) == UNIX_PATH_MAX);

	to->inode = socket->inode[end];
	to->port = socket->port[end];
	to->address_size = socket->name_len[end];
	memcpy(to->address, socket->names + sb_end_offset(socket, end), socket->name_len[end]);
}

/* If the file in @view is a TCP, UDP or unix socket, fills in its kind and its two ends. */
static void describe_ends(struct sysbeauty_fd_details *answer, struct sb_view *view)
{
	const struct sb_fact *fact = sb_first_fact(view, SB_FACT_FILE);
	const struct sb_socket *socket;

	if (!fact || sb_file_of(fact)->kind != SB_FILE_SOCKET)
		return;
	socket = (const struct sb_socket *)sb_file_of(fact)->name;
	if (socket->family == AF_UNIX)
		answer->kind = SYSBEAUTY_FD_UNIX;
	else if (socket->family != AF_NETLINK && socket->protocol == IPPROTO_TCP)
		answer->kind = SYSBEAUTY_FD_TCP;
	else if (socket->family != AF_NETLINK && socket->protocol == IPPROTO_UDP)
		answer->kind = SYSBEAUTY_FD_UDP;
	else
		return;
	if (socket->serves)
		answer->file.flags &= ~SYSBEAUTY_AWAITS_REPLY;
	copy_end(&answer->local, socket, SB_LOCAL);
	copy_end(&answer->remote, socket, SB_REMOTE);
}

static void put_text(struct description *described, const struct sb_view *view)
{
	const size_t room = SYSBEAUTY_TEXT_MAX - sizeof("...");
	struct sb_printer p = {
		.out = { described->text, described->text + room },
		.view = *view,
		.options.show_prefix = true,
	};
	const struct sb_fact *fact = sb_first_fact(&p.view, SB_FACT_FILE);
	char *end;

	if (fact)
		sb_print_file(&p, fact, SB_ESCAPE_PATH);
	end = sb_out_short(&p.out);
	if (!fact || end == p.out.end) {
		/* No half of a character stays. */
		while (end > described->text && end[-1] & 0x80)
			end--;
		end = memcpy(end, "...", 3) + 3;
	}
	memcpy(described->answer.file.text, described->text, end - described->text);
}

/* @size is that of a struct sysbeauty_fd, or of the struct sysbeauty_fd_details around it. */
int sb_describe_fd(struct sysbeauty_fd __user *user, size_t size)
{
	struct description *described = sb_alloc(sizeof(*described));
	struct sb_capture cap;
	int err = -EFAULT;

	if (!described)
		return -ENOMEM;
	get_random_once(&tag_key, sizeof(tag_key));
	if (get_user(described->answer.file.tid, &user->tid) ||
	    get_user(described->answer.file.fd, &user->fd))
		goto out;
	cap = (struct sb_capture){
		.view = { .call = &described->call, .facts = described->facts },
		.buffer = described->facts, .capacity = sizeof(described->facts),
	};
	rcu_read_lock();
	cap.remote = get_pid_task(find_vpid(described->answer.file.tid), PIDTYPE_PID);
	rcu_read_unlock();
	err = -ESRCH;
	if (!cap.remote)
		goto out;
	err = sb_look_at_file(&cap, described->answer.file.fd, describe_file, &described->answer);
	put_task_struct(cap.remote);
	if (err)
		goto out;
	put_text(described, &cap.view);
	describe_ends(&described->answer, &cap.view);
	size = min(size, sizeof(described->answer));
	err = copy_to_user(user, &described->answer, size) ? -EFAULT : 0;
out:
	sb_free(described);
	return err;
}
