// SPDX-License-Identifier: GPL-2.0
/* A failed call as a question for the worker, in terms that are the same for its whole family. */
#include <linux/openat2.h>

#include "causes.h"
#include "kernel/instance.h"

/* The walk knows these. With RESOLVE_CACHED a call can fail for no reason that lasts. */
#define KNOWN_RESOLVE \
	(RESOLVE_NO_XDEV | RESOLVE_NO_MAGICLINKS | RESOLVE_NO_SYMLINKS | RESOLVE_BENEATH | \
	 RESOLVE_IN_ROOT)

/* Arguments count from 1 here, so that 0 can stand for none. */
struct shape {
	__u32 family;
	__u8 paths[2];
	__u8 flags;
	bool keeps_link;	/* it does not follow a link at the end of its first path */
};

static const struct shape shapes[] = {
#define SHAPE(name, ...) \
	[CALL_##name] = { .family = __VA_ARGS__ },
#include "shapes.def"
#undef SHAPE
};

static void add_string(GByteArray *message, const char *string)
{
	g_byte_array_append(message, (const guint8 *)string, strlen(string) + 1);
}

static const struct file_use *file_of_kind(const struct call *call, enum sysbeauty_file_kind kind,
					   bool is_fd)
{
	for (size_t i = 0; i < call->nr_files; i++) {
		const struct file_use *file = &call->files[i];
		bool has_fd = file->fd >= 0;

		if (file->kind == kind && has_fd == is_fd && file->argument < NR_REGISTERS)
			return file;
	}
	return NULL;
}

static bool is_in_deleted_directory(const struct event *event, unsigned int argument)
{
	const struct file_use *before = file_in_argument(&event->call, argument - 1);

	if (before && before->kind == SYSBEAUTY_FILE_OPEN)
		return before->flags & SYSBEAUTY_FILE_DELETED;
	return event->context->facts.flags & SYSBEAUTY_CONTEXT_CWD_DELETED;
}

/* Even an absolute path starts from the call's fd, if it is to be resolved in that as its root. */
static const char *directory_of(const struct event *event, const struct file_use *path)
{
	const struct file_use *fd = file_in_argument(&event->call, 0);

	if (!(event->context->facts.resolve & RESOLVE_IN_ROOT) || *path->names[0] != '/')
		return path->names[1];
	return fd && fd->kind == SYSBEAUTY_FILE_OPEN && !fd->flags ? fd->names[0] : "";
}

/* Adds the two strings of a path. Returns true if it starts in a directory that was deleted. */
static bool add_path(GByteArray *message, const struct event *event, const struct file_use *file)
{
	bool is_open = file && file->kind == SYSBEAUTY_FILE_OPEN;
	bool is_given = file && file->kind == SYSBEAUTY_FILE_PATH &&
			!(file->flags & SYSBEAUTY_FILE_CUT);
	bool is_deleted = is_given && *file->names[0] != '/' &&
			  is_in_deleted_directory(event, file->argument);

	add_string(message, is_open ? file->names[0] :
			    is_given && !is_deleted ? directory_of(event, file) : "");
	add_string(message, is_given ? file->names[0] : "");
	return is_deleted;
}

static bool add_paths(GByteArray *message, const struct event *event, const struct shape *shape)
{
	const struct call *call = &event->call;
	const struct file_use *first = shape->paths[0] ?
		file_in_argument(call, shape->paths[0] - 1) :
		file_of_kind(call, SYSBEAUTY_FILE_OPEN, true);
	bool is_deleted = add_path(message, event, first);

	return add_path(message, event,
			shape->paths[1] ? file_in_argument(call, shape->paths[1] - 1) : NULL) ||
	       is_deleted;
}

/* The opens have flags of their own, and the other calls have those that begin with AT_. */
static void take_flags(struct question_head *head, const struct shape *shape)
{
	int flags = shape->flags ? (int)head->registers[shape->flags - 1] : 0;

	if (head->call == CALL_creat)
		flags = O_CREAT | O_WRONLY | O_TRUNC;
	if (head->call == CALL_openat2)
		flags = (int)head->context.open_flags;
	head->flags = flags;
	if (shape->family == OPENS)
		head->follows_link = !(flags & O_NOFOLLOW) && (~flags & (O_CREAT | O_EXCL));
	else if (shape->family == LINKS)
		head->follows_link = flags & AT_SYMLINK_FOLLOW;
	else
		head->follows_link = !shape->keeps_link && !(flags & AT_SYMLINK_NOFOLLOW);
}

/* Returns false if the table has no cause for this call and error. */
bool make_question(const struct event *event, GByteArray *message)
{
	const struct call *call = &event->call;
	const struct file_use *address;
	struct question_head head = {};
	struct shape shape = {};
	bool is_deleted;

	if (event->type != EVENT_CALL || !call->error)
		return false;
	/* The old mmap() of 32-bit programs has its arguments in memory. */
	if (call->name->id == CALL_mmap && call->flags & SYSBEAUTY_CALL_32BIT)
		return false;
	if (call->name->id == CALL_openat2 &&
	    (!(event->context->facts.flags & SYSBEAUTY_CONTEXT_HAS_HOW) ||
	     event->context->facts.resolve & ~KNOWN_RESOLVE))
		return false;
	if (call->name->id < ARRAY_SIZE(shapes))
		shape = shapes[call->name->id];
	head.family = shape.family ?: OTHERS;
	head.error = (int)-call->result;
	if (!has_rules(head.error, head.family))
		return false;
	head.end = end_of(event);
	head.wall_start = event->start + event->wall_offset;
	head.context = event->context->facts;
	head.pid = local_id(event->thread.pid);
	head.call = call->name->id;
	head.is_32bit = call->flags & SYSBEAUTY_CALL_32BIT;
	memcpy(head.registers, call->registers, sizeof(head.registers));
	head.lock = call->file_lock ? *call->file_lock : (struct sysbeauty_file_lock){ .type = -1 };
	take_flags(&head, &shape);

	g_byte_array_set_size(message, sizeof(head));
	is_deleted = add_paths(message, event, &shape);
	head.starts_in_deleted = is_deleted;
	address = file_of_kind(call, SYSBEAUTY_FILE_INET, false) ?:
		  file_of_kind(call, SYSBEAUTY_FILE_UNIX, false);
	add_string(message, address ? address->names[0] : "");
	add_string(message, event->context->cgroup);
	memcpy(message->data, &head, sizeof(head));
	return true;
}
