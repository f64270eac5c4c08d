/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An inquiry is the search for the cause of one failure. A cause is a rule: an errno, some
 * families of calls, and a check. The first check that returns true has given the answer.
 *
 * A check must leave no trace. It reaches files only through walk_of(), and reads them only with
 * the functions of view.c, which keep none of them open. All that these functions return belongs to
 * the inquiry, and is released when that ends.
 */
#ifndef CAUSES_INQUIRY_H
#define CAUSES_INQUIRY_H

#include <linux/capability.h>
#include <linux/openat2.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "question.h"

/* A line of mountinfo. */
struct mount {
	int id, parent;
	unsigned int major, minor;
	char *point, *options, *type, *fs_options;
};

/* A file that a walk has reached. */
struct node {
	struct statx stat;
	const char *path;		/* from the process's root, without links */
	const struct mount *mount;
	const struct node *up;		/* NULL for the root */
};

enum walk_end {
	WALK_UNKNOWN,		/* there is no path, or we cannot follow it */
	WALK_FOUND,
	WALK_NO_FILE,		/* only the last name is missing */
	WALK_NO_DIRECTORY,
	WALK_NOT_DIRECTORY,
	WALK_NO_SEARCH,
	WALK_LOOP,
	WALK_LONG_NAME,
	WALK_PROTECTED_LINK,
	WALK_NO_LINKS,		/* the mount has nosymfollow */
	WALK_BARRED_LINK,	/* by RESOLVE_NO_SYMLINKS */
	WALK_BARRED_MOUNT,	/* by RESOLVE_NO_XDEV */
	WALK_ESCAPES,		/* in spite of RESOLVE_BENEATH */
};

struct walk {
	enum walk_end end;
	const struct node *last;	/* the file if it was found, or else where the walk ended */
	const struct node *parent;	/* the directory of the last name, or NULL */
	const char *name;		/* the one that is missing or too long */
	const struct node *link;	/* the link whose target is missing, or NULL */
	const char *target;
	__u64 resolve;			/* the flags of openat2() */
	const struct node *top;		/* where ".." ends and an absolute path begins */
	unsigned int nr_links;
	bool has_changed;		/* a file on the way has, since the call began */
};

struct inquiry {
	const struct question_head *call;
	const struct sysbeauty_context *context;
	const char *directories[2], *paths[2], *address, *cgroup;
	int opener;
	struct verdict *verdict;
	__u64 began;
	GPtrArray *memory;
	unsigned int nr_nodes;
	bool is_repeated;		/* an earlier try was spoiled */
	bool is_spoiled;		/* something has changed under it */
	bool has_sought_root;
	pid_t viewer;			/* a process that has the caller's root */
	const struct node *root;
	GArray *mounts, *our_mounts;
	const struct walk *walks[2];
};

struct rule {
	int error;
	unsigned int families;
	bool (*check)(struct inquiry *inquiry);
};

/* Each list ends with {}. */
extern const struct rule lookup_rules[], exec_rules[], file_rules[], mount_rules[], space_rules[],
	socket_rules[], lock_rules[], resource_rules[], privilege_rules[], last_rules[];

/* inquiry.c. The next three give the answer, and return true. */
bool say(struct inquiry *inquiry, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool guess(struct inquiry *inquiry, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool observe(struct inquiry *inquiry, const char *format, ...) G_GNUC_PRINTF(2, 3);
void *own(struct inquiry *inquiry, void *memory);
const char *shown(struct inquiry *inquiry, const char *bytes);
const char *shown_size(struct inquiry *inquiry, __u64 bytes);
bool has_changed(const struct inquiry *inquiry, const struct node *node);
const char *name_of_node(struct inquiry *inquiry, const struct node *node);
long long kernel_setting(const char *name);

/* mount_table.c */
GArray *read_mounts(pid_t pid);
GArray *our_mounts(bool rereads);
const struct mount *mount_among(const GArray *mounts, __u64 id);
const struct mount *mount_at(const GArray *mounts, const struct mount *under, const char *path);
bool has_option(const char *options, const char *option);

/* view.c */
const struct node *root_of(struct inquiry *inquiry);
const struct node *entry_of(struct inquiry *inquiry, const struct node *directory, const char *name,
			    bool *is_missing);
long read_aspect(struct inquiry *inquiry, const struct node *node, enum sysbeauty_aspect aspect,
		 void *buffer, size_t size);
const char *read_start(struct inquiry *inquiry, const struct node *node, size_t *size);
const char *read_link(struct inquiry *inquiry, const struct node *node);
const char *read_network_file(struct inquiry *inquiry, const char *name);
bool shares_our_network(const struct inquiry *inquiry);

/* walk.c */
const struct walk *walk_along(struct inquiry *inquiry, const char *directory, const char *path,
			      bool follows_link);
const struct walk *walk_of(struct inquiry *inquiry, unsigned int index);
const struct node *file_of(struct inquiry *inquiry, unsigned int index);
const struct node *file_at(struct inquiry *inquiry, const char *path);

/* identity.c */
bool is_capable(const struct inquiry *inquiry, int capability);
bool is_capable_on_host(const struct inquiry *inquiry, int capability);
bool is_capable_for(const struct inquiry *inquiry, const struct node *node, int capability);
bool is_in_group(const struct inquiry *inquiry, gid_t group);
bool acts_as_owner(const struct inquiry *inquiry, const struct node *node);
bool has_id(const struct inquiry *inquiry, const struct sysbeauty_id_range *ranges, __u32 inside);
const char *user_name(struct inquiry *inquiry, uid_t uid);
const char *caller_name(struct inquiry *inquiry);
const char *mode_and_owner(struct inquiry *inquiry, const struct node *node);

/* permission.c. @wanted has R_OK, W_OK and X_OK. */
bool may(struct inquiry *inquiry, const struct node *node, unsigned int wanted);
bool say_denied(struct inquiry *inquiry, const struct node *node, unsigned int wanted);

/* holders.c */
typedef bool process_test_t(pid_t pid, const void *argument);
typedef bool fd_test_t(pid_t pid, int fd, const void *argument);

pid_t find_process(struct inquiry *inquiry, process_test_t *test, const void *argument);
pid_t find_fd(struct inquiry *inquiry, fd_test_t *test, const void *argument, int *fd);
const char *process_name(struct inquiry *inquiry, pid_t pid);
bool leads_to(pid_t pid, const char *entry, const struct node *node);
bool is_open_for_writing(pid_t pid, int fd);

static inline bool has_mode(const struct node *node, unsigned int type)
{
	return node && (node->stat.stx_mode & S_IFMT) == type;
}

#endif
