/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Common types
 *
 * What the calls of every subject take: pids, fds, paths, buffers and times.
 * Each subject includes this, and with it the engines and the macros for rows.
 */
#ifndef SB_COMMON_H
#define SB_COMMON_H

#include <linux/un.h>

#include "decode/row.h"
#include "decode/values.h"

/* pid.c */
struct sb_task_name {
	char comm[TASK_COMM_LEN];
	u32 host_pid;		/* in the initial namespace, like the next */
	u32 host_tgid;
	bool in_namespace;	/* the caller knows it by another number */
};

/* A process or a thread; a group or a session, by its leader. */
extern const struct sb_type sb_pid, sb_pgid;
/* As kill() and wait4() read it: below -1, a group. */
extern const struct sb_type sb_pid_or_group;
/* In output: one that may have been reaped by the time the call returns. */
extern const struct sb_type sb_child_pid;

bool sb_name_pid(struct pid *pid, const struct pid_namespace *ns, struct sb_task_name *name);
void sb_print_named_pid(struct sb_printer *p, int nr, const struct sb_task_name *name);

/* exited.c */
int sb_exited_init(void);
void sb_exited_exit(void);
void sb_exited_forget_all(void);
void sb_exited_find_zombies(void);
void sb_exited_remember(struct task_struct *task);
bool sb_exited_name(const struct pid_namespace *ns, int nr, struct sb_task_name *name);

/* file.c */
enum sb_file_kind {
	SB_FILE_PATH,		/* @name is a path, or the like of pipe:[12] */
	SB_FILE_PIDFD,		/* @name is a struct sb_pidfd */
	SB_FILE_SOCKET,		/* @name is a struct sb_socket */
};

struct sb_pidfd {
	struct sb_task_name name;
	int nr;
	bool alive;
};

/* If its fact is cut, the path was too long or too deep, and @name is empty. */
struct sb_file {
	u8 kind;
	bool is_deleted;
	char name[] __aligned(8);
};

static inline const struct sb_file *sb_file_of(const struct sb_fact *fact)
{
	return (const struct sb_file *)fact->data;
}

static inline struct sb_text sb_file_name(const struct sb_fact *fact)
{
	return (struct sb_text){ sb_file_of(fact)->name, fact->len - sizeof(struct sb_file) };
}

const struct sb_fact *sb_capture_file_at(struct sb_capture *cap, enum sb_fact_kind kind, u64 key,
					 const struct path *path);
void sb_capture_cwd(struct sb_capture *cap, enum sb_fact_kind kind, u64 key);
void sb_capture_file(struct sb_capture *cap, int fd, struct file *file);
void sb_print_file(struct sb_printer *p, const struct sb_fact *fact, enum sb_escape where);

/* socket_file.c */
extern const struct sb_type sb_netlink_protocol;

enum sb_end { SB_LOCAL, SB_REMOTE };

/* What an fd shows of a socket. Each array has the local end, then the remote one. */
struct sb_socket {
	u64 inode[2];
	u16 family;
	u16 protocol;
	u16 port[2];
	u8 name_len[2];
	bool serves;		/* see sb_socket_serves() */
	char names[];		/* IP addresses or unix names, one after the other */
};

#define SB_SOCKET_MAX		(sizeof(struct sb_socket) + 2 * UNIX_PATH_MAX)

/* Where an end's name begins in @names. */
static inline size_t sb_end_offset(const struct sb_socket *socket, enum sb_end end)
{
	return end == SB_REMOTE ? socket->name_len[SB_LOCAL] : 0;
}

struct sock;

bool sb_socket_serves(const struct sock *sk);
size_t sb_describe_socket(struct file *file, struct sb_socket *socket, struct path *bound);
void sb_print_socket(struct sb_printer *p, const struct sb_socket *socket);
void sb_put_endpoint(struct sb_out *out, int family, const u8 *address, u16 port);
void sb_put_unix_name(struct sb_out *out, const char *name, size_t len, enum sb_escape where);
bool sb_socket_discards(struct sb_view *view, u32 flags);

/* fd.c: sb_dirfd takes AT_FDCWD too, and stands just before the path that is relative to it. */
extern const struct sb_type sb_fd, sb_dirfd;
/* In output, one that was in the argument's input too, as in poll(). It is named only once. */
extern const struct sb_type sb_fd_again;
extern const struct sb_type sb_fd_out;

/* path.c: Relative to an sb_dirfd just before it, or else to the working directory. */
extern const struct sb_type sb_path;
/* What a new symbolic link is to hold. The call looks nothing up by it. */
extern const struct sb_type sb_link_target;

static inline struct sb_text sb_text_of(const struct sb_fact *string)
{
	return (struct sb_text){ string->data, string->len };
}

static inline bool sb_is_absolute(struct sb_text path)
{
	return path.len && path.chars[0] == '/';
}

void sb_capture_path(struct sb_capture *cap, const struct sb_type *type, u64 address);
void sb_capture_cwd_note(struct sb_capture *cap, u64 key);
const struct sb_fact *sb_noted_cwd(struct sb_view *view);
const struct sb_fact *sb_directory_of(struct sb_view *view, unsigned int slot);

/* The room that sb_join_path() needs, and what it costs. */
#define SB_JOINED_SIZE(dir, path)	((dir).len + (path).len + 2)
#define SB_JOIN_COST(dir, path)		(100 + 6 * (dir).len + 24 * (path).len)

size_t sb_join_path(char *to, struct sb_text dir, struct sb_text path);

/* messages.c: What a read or a write moved, as far as it was captured. */
struct sb_messages {
	struct sb_bytes bytes;
	u16 protocol;		/* of the socket */
	u16 shown;		/* of each value that may be a secret, by string_size */
	bool is_received;
};

/* A kind of file whose bytes are messages of a known form, and so no data of the program's. */
struct sb_carrier {
	struct sb_text name;		/* of its anonymous inode */
	const struct sb_type *events;	/* all that one read gives */
	void (*print)(struct sb_printer *p, const struct sb_messages *messages);
};

/* Netlink sockets, then the others, then {}. Their subjects meet in syscalls/carriers.c. */
extern const struct sb_carrier sb_carriers[];

/* As sb_data_in and sb_data_out, unless the fd in the first argument carries messages. */
#define SB_FD_DATA(direction, counter)	.direction = sb_capture_fd_data, .count = (counter), \
					.print = sb_print_fd_data, SB_WORD, SB_BYTES(0), \
					.flags = SB_BUFFER

extern const struct sb_type sb_fd_data_in, sb_fd_data_out;

const struct sb_carrier *sb_carrier_of(const struct sb_view *view, bool is_read);
bool sb_capture_messages(struct sb_capture *cap, u64 key, struct sb_bytes iovecs, u64 total);
u32 sb_print_messages(struct sb_printer *p, u64 key);
void sb_capture_fd_data(struct sb_capture *cap, const struct sb_type *type, u64 address);
void sb_print_fd_data(struct sb_printer *p, const struct sb_type *type, u64 address);

/* iovec.c: Where the bytes are and how many, without the bytes. */
extern const struct sb_type sb_iovec;
/* With the bytes that are written, or were read. The next argument counts the iovecs. */
extern const struct sb_type sb_iovecs_in, sb_iovecs_out;
/* Either, as the pipe in the first argument is open for writing or not. */
extern const struct sb_type sb_iovecs_of_pipe;

/*
 * Buffers may share an address and differ in length, so facts go by a key of
 * the caller's choosing. An array of iovecs takes this many, from @key on.
 */
#define SB_IOVEC_KEYS		(1 + SB_ARRAY_LIMIT)

void sb_capture_iovecs(struct sb_capture *cap, u64 key, u64 address, u64 count);
void sb_capture_iovec_data(struct sb_capture *cap, u64 key, u64 total);
void sb_print_iovecs(struct sb_printer *p, u64 key, u64 address);

/* time.c: In a 32-bit call sb_timespec has 32-bit seconds, and sb_timespec64 has not. */
extern const struct sb_type sb_timespec, sb_timespec_in, sb_timespec_out;
extern const struct sb_type sb_timespec64, sb_timespec64_in, sb_timespec64_out;
extern const struct sb_type sb_timeval, sb_clockid;

/* bitmap.c: A set of CPUs or of memory nodes: [0-3, 8]. */
extern const struct sb_type sb_bitmap;

#endif
