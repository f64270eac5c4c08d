// SPDX-License-Identifier: GPL-2.0
/* File descriptors, with what they referred to as of the call. */
#include <linux/fcntl.h>

#include "base/compat.h"
#include "common.h"

#define FD_COST		220

static long name_file(struct sb_capture *cap, struct file *file, void *fd)
{
	sb_capture_file(cap, (long)fd, file);
	return 0;
}

static void capture_fd(struct sb_capture *cap, const struct sb_type *type, u64 fd)
{
	struct file *file = NULL;

	if ((int)fd < 0)
		return;
	if (!sb_afford(&cap->view.work, FD_COST, SB_UNTIL_FILES)) {
		sb_leave_out(cap, SB_FACT_FILE);
		return;
	}
	/* The most common case is spared two calls. */
	if (sb_has_own_files(cap))
		file = files_lookup_fd_raw(current->files, fd);
	if (file)
		sb_capture_file(cap, fd, file);
	else if (sb_look_at_file(cap, fd, name_file, (void *)fd) == -EBADF)
		sb_capture_bytes(cap, SB_FACT_NO_FILE, fd, "", 0);
}

static const struct sb_fact *file_at_entry(struct sb_view *view, u64 fd)
{
	if (!(view->slot & SB_OUTPUT))
		return NULL;
	return sb_fact_in(view, view->slot & ~SB_OUTPUT, SB_FACT_FILE, fd);
}

static void capture_fd_again(struct sb_capture *cap, const struct sb_type *type, u64 fd)
{
	if (cap->view.work > SB_UNTIL_FILES || !file_at_entry(&cap->view, fd))
		capture_fd(cap, type, fd);
}

static void capture_dirfd(struct sb_capture *cap, const struct sb_type *type, u64 fd)
{
	u64 path = sb_slot_value(&cap->view, cap->view.slot + 1);
	char first;

	if (fd != AT_FDCWD)
		capture_fd(cap, type, fd);
	else if (!sb_read_user(cap, &first, path, 1) || first != '/')
		sb_capture_cwd(cap, SB_FACT_FILE, fd);
}

/* A closed fd stays bare, so one that there was no room or time to look at is marked. */
static void print_file(struct sb_printer *p, u64 fd, const struct sb_fact *fact)
{
	if (fact) {
		sb_putc(&p->out, '<');
		sb_print_file(p, fact, SB_ESCAPE_PATH);
		sb_putc(&p->out, '>');
	} else if (p->view.call->flags & SB_CALL_FEW_FILES && (int)fd >= 0 &&
		   !sb_fact(&p->view, SB_FACT_NO_FILE, fd)) {
		sb_puts(&p->out, "<...>");
	}
}

/* Returns true if the call's first string is the very name of @file. */
static noinline bool is_path_given(struct sb_view *view, const struct sb_fact *file)
{
	const struct sb_fact *path = sb_first_fact(view, SB_FACT_STRING);
	struct sb_text name = sb_file_name(file);

	return path && !file->cut && sb_file_of(file)->kind == SB_FILE_PATH &&
	       !sb_file_of(file)->is_deleted && sb_is_absolute(name) && path->len == name.len &&
	       !memcmp(path->data, name.chars, name.len);
}

static void print_fd(struct sb_printer *p, const struct sb_type *type, u64 fd)
{
	const struct sb_fact *file = sb_fact(&p->view, SB_FACT_FILE, fd);
	char *start;

	sb_put_signed(&p->out, fd);
	start = p->out.pos;
	print_file(p, fd, file);
	if (unlikely(p->view.slot == (SB_RESULT | SB_OUTPUT)) && p->options.marks && file &&
	    is_path_given(&p->view, file))
		sb_mark_written(p, start, p->out.pos, SYSBEAUTY_MARK_DETAIL);
}

static void print_fd_again(struct sb_printer *p, const struct sb_type *type, u64 fd)
{
	sb_put_signed(&p->out, fd);
	print_file(p, fd, file_at_entry(&p->view, fd) ?: sb_fact(&p->view, SB_FACT_FILE, fd));
}

static void print_dirfd(struct sb_printer *p, const struct sb_type *type, u64 fd)
{
	const struct sb_fact *cwd, *path;
	u8 next = p->view.slot + 1;

	if (fd != AT_FDCWD) {
		print_fd(p, type, fd);
		return;
	}
	/* A path that was unreadable at entry may have turned out absolute. */
	path = sb_fact_in(&p->view, next, SB_FACT_STRING, sb_slot_value(&p->view, next));
	if (path && path->len && path->data[0] == '/') {
		sb_mark(p, SYSBEAUTY_MARK_DETAIL);
		sb_puts(&p->out, "AT_FDCWD");
		sb_mark(p, SYSBEAUTY_MARK_END);
		return;
	}
	sb_puts(&p->out, "AT_FDCWD");
	cwd = sb_fact(&p->view, SB_FACT_FILE, fd);
	if (cwd)
		print_file(p, fd, cwd);
	else if (p->view.call->flags & SB_CALL_FEW_FILES)
		sb_puts(&p->out, "<...>");
}

#define FD(name)	.capture = capture_##name, .print = print_##name, SB_SIZE(int), \
			.flags = SB_SIGNED | SB_KEEP_ZERO

const struct sb_type sb_fd = { FD(fd) };
const struct sb_type sb_fd_again = { FD(fd_again) };
const struct sb_type sb_dirfd = { FD(dirfd) };
const struct sb_type sb_fd_out = { SB_OUT(sb_fd) };
