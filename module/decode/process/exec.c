// SPDX-License-Identifier: GPL-2.0
/*
 * execve()'s path and argv, and the program that it ran. After fork() the strings often lie on
 * pages that the child has not touched, and a call that succeeds leaves no memory to retry in.
 * Newer kernels give a chance just before that. Otherwise we look at the new program's stack.
 */
#include <linux/fcntl.h>
#include <linux/mm_types.h>

#include "base/compat.h"
#include "process.h"

#define ARGV_ENTRIES	128
#define ARGV_BYTES	SZ_4K
/* A long argument is cut so that each later one keeps this much, if they all can. */
#define ARGV_QUOTA	255
/* One that could be read only later keeps this much, however little is left. */
#define ARGV_LEAST	16
/* How far we count, to line the old arguments up with the new ones. */
#define ARGV_COUNT_MAX	1024
#define POINTERS_AT_ONCE	16

/*
 * Entry i is string fact i, or number fact i with its address if it could not
 * be read. The number fact ARGC is there if the end of the array was found.
 */
#define ARGC		U64_MAX

/* The first entries of an argv. An address of 0 is that of an entry not to be captured. */
struct entries {
	unsigned int count;
	u64 address[ARGV_ENTRIES];
	u8 len[ARGV_ENTRIES];		/* up to ARGV_QUOTA */
};

/* Too large for the stack. Readers can be preempted, so they share one under a lock. */
static DEFINE_PER_CPU(struct entries, probe_entries);
static DEFINE_MUTEX(remote_lock);
static struct entries remote_entries;

static size_t size_at_quota(const struct entries *entries, unsigned int quota)
{
	size_t size = 0;
	unsigned int i;

	for (i = 0; i < entries->count; i++)
		size += min_t(unsigned int, entries->len[i], quota);
	return size;
}

/* A string that is not there is known by its address. Its neighbours cost no fault each. */
static void measure(struct sb_capture *cap, struct entries *entries)
{
	u64 absent = 0;
	unsigned int i;

	for (i = 0; i < entries->count; i++) {
		u64 address = entries->address[i];
		long len = -EFAULT;

		if (address && address - absent >= PAGE_SIZE - offset_in_page(absent) &&
		    sb_capture_afford(cap, 0)) {
			len = sb_string_length(cap, address, ARGV_QUOTA);
			absent = len < 0 ? address : absent;
		}
		entries->len[i] = max(len, 0L);
		if (len >= 0)
			continue;
		entries->address[i] = 0;
		/* An address on the new stack is none that the caller gave. */
		if (address && !cap->returning && !cap->call_flags)
			sb_capture_number(cap, i, address);
	}
}

/* In one pass, where a search for each would be quadratic. Returns their size. */
static size_t skip_those_captured(struct sb_capture *cap, struct entries *entries)
{
	const struct sb_fact *fact;
	size_t size = 0;

	sb_for_each_fact(fact, &cap->view) {
		cap->view.work += SB_FACT_STEP_COST;
		if (fact->kind == SB_FACT_STRING && fact->slot == cap->view.slot &&
		    fact->key < entries->count) {
			entries->address[fact->key] = 0;
			size += fact->len;
		}
	}
	return size;
}

static void capture_entries(struct sb_capture *cap, struct entries *entries)
{
	size_t left = ARGV_BYTES - min_t(size_t, skip_those_captured(cap, entries), ARGV_BYTES);
	unsigned int quota = ARGV_QUOTA, i;
	bool retrying = cap->retrying;
	size_t promised;

	cap->retrying = false;
	measure(cap, entries);
	while ((promised = size_at_quota(entries, quota)) > left)
		quota /= 2;
	for (i = 0; i < entries->count; i++) {
		const struct sb_fact *fact;

		promised -= min_t(unsigned int, entries->len[i], quota);
		fact = sb_capture_string_as(cap, i, entries->address[i],
					    max_t(size_t, left - min(left, promised), ARGV_LEAST));
		if (fact)
			left -= min_t(size_t, left, fact->len);
	}
	cap->retrying = retrying;
}

static void list_entries(struct sb_capture *cap, u64 argv, size_t word, struct entries *entries)
{
	u64 chunk[POINTERS_AT_ONCE];
	struct sb_bytes mem = { chunk };
	unsigned int i, at = 0;

	entries->count = 0;
	for (i = 0; i < ARGV_COUNT_MAX; i++, at += word) {
		u64 address, from = argv + i * word;

		if (at == mem.len) {
			/* The array may end where the memory does. */
			mem.len = min_t(size_t, sizeof(chunk), PAGE_SIZE - offset_in_page(from));
			mem.len = max_t(size_t, ALIGN_DOWN(mem.len, word), word);
			at = 0;
			if (!sb_peek(cap, chunk, from, mem.len))
				return;
		}
		address = word == sizeof(u32) ? ((u32 *)chunk)[at / word] : chunk[at / word];
		cap->view.work += 20;
		if (!address) {
			sb_capture_number(cap, ARGC, i);
			return;
		}
		if (i < ARGV_ENTRIES)
			entries->address[entries->count++] = address;
	}
}

static void capture_argv(struct sb_capture *cap, const struct sb_type *type, u64 argv)
{
	struct entries *entries = &remote_entries;

	if (cap->remote)
		mutex_lock(&remote_lock);
	else
		entries = this_cpu_ptr(&probe_entries);
	list_entries(cap, argv, sb_sizeof(&cap->view, type), entries);
	capture_entries(cap, entries);
	if (cap->remote)
		mutex_unlock(&remote_lock);
}

/* With its NUL. 0 if it cannot be read, or not within the budget. */
static size_t string_size(struct sb_capture *cap, u64 address)
{
	long len, most = (SB_UNTIL_FILES - cap->view.work) / 2;

	len = most > 0 ? sb_string_length(cap, address, most) : most;
	return len < most ? len + 1 : 0;
}

static bool equals_user(struct sb_capture *cap, const struct sb_fact *fact, u64 address)
{
	size_t at, len;
	char part[64];

	for (at = 0; at < fact->len; at += len) {
		len = min(fact->len - at, sizeof(part));
		if (!sb_read_user(cap, part, address + at, len) ||
		    memcmp(part, fact->data + at, len))
			return false;
	}
	return true;
}

/*
 * An interpreter takes argv[0]'s place, with the script's path after it. Returns
 * how far that moved the other arguments, or -1 if we cannot tell.
 */
static int argv_shift(struct sb_capture *cap)
{
	const struct mm_struct *mm = current->mm;
	u8 slot = cap->view.slot;
	const struct sb_fact *path;
	u64 at, argc, new_argc = 0;
	bool has_path = false;
	size_t size;

	path = sb_fact_in(&cap->view, slot - 1, SB_FACT_STRING, cap->view.call->args[slot - 1]);
	for (at = mm->arg_start; at < mm->arg_end; at += size, new_argc++) {
		size = string_size(cap, at);
		if (!size || new_argc >= ARGV_COUNT_MAX)
			return -1;
		if (path && new_argc && path->len + 1 == size && equals_user(cap, path, at))
			has_path = true;
	}
	if (sb_fact_number(&cap->view, ARGC, &argc))
		return argc && new_argc >= argc ? new_argc - argc : -1;
	/* Only execve() shows an interpreter the path as it was given. */
	if (slot != 1 || !path || has_path)
		return -1;
	sb_capture_number(cap, ARGC, new_argc);
	return 0;
}

static bool can_recover(const struct sb_capture *cap)
{
	return cap->missed & BIT(cap->view.slot & ~SB_OUTPUT) && !cap->view.call->ret;
}

static void recover_argv(struct sb_capture *cap, const struct sb_type *type, u64 argv)
{
	struct entries *entries = this_cpu_ptr(&probe_entries);
	u64 at = current->mm->arg_start;
	size_t size = 1;
	int i, shift;

	if (!can_recover(cap))
		return;
	cap->view.slot &= ~SB_OUTPUT;
	sb_capture_retry(cap);
	shift = argv_shift(cap);
	entries->count = 0;
	for (i = -shift; shift >= 0 && i < ARGV_ENTRIES && size && at < current->mm->arg_end; i++) {
		if (i >= 0)
			entries->address[entries->count++] = i || !shift ? at : 0;
		size = string_size(cap, at);
		at += size;
	}
	capture_entries(cap, entries);
	cap->retrying = false;
}

/* Returns false, and leaves *@argc alone, if the end of the viewed argv was not found. */
bool sb_argv_count(struct sb_view *view, u64 *argc)
{
	return sb_fact_number(view, ARGC, argc);
}

static void print_argv(struct sb_printer *p, const struct sb_type *type, u64 argv)
{
	u64 argc = U64_MAX, address;
	unsigned int i;

	if (!sb_fact_number(&p->view, ARGC, &argc) && !sb_fact(&p->view, SB_FACT_STRING, 0) &&
	    !sb_fact(&p->view, SB_FACT_NUMBER, 0)) {
		sb_put_address(&p->out, argv);
		return;
	}
	sb_putc(&p->out, '[');
	for (i = 0; i < argc; i++) {
		const struct sb_fact *fact = sb_fact(&p->view, SB_FACT_STRING, i);

		if (i)
			sb_puts(&p->out, ", ");
		if (fact) {
			sb_put_quoted(&p->out, fact->data, fact->len, fact->cut);
		} else if (sb_fact_number(&p->view, i, &address)) {
			sb_put_hex(&p->out, address);
		} else {
			sb_puts(&p->out, "...");
			break;
		}
	}
	sb_putc(&p->out, ']');
}

/* The path follows the environment. With a dirfd it has become /dev/fd/N or /dev/fd/N/path. */
static void recover_path(struct sb_capture *cap, u64 address)
{
	int fd = cap->view.slot ? cap->view.call->args[0] : AT_FDCWD;
	char prefix[24], found[sizeof(prefix)];
	u64 at = current->mm->env_end;
	size_t len;

	len = fd == AT_FDCWD ? 0 : scnprintf(prefix, sizeof(prefix), "/dev/fd/%d", fd);
	if (len && sb_read_user(cap, found, at, len + 1) && !memcmp(found, prefix, len) &&
	    (!found[len] || found[len] == '/'))
		at += len + !!found[len];
	sb_capture_string_as(cap, address, at, PATH_MAX);
}

static bool is_path_given(struct sb_capture *cap, u8 slot, const struct sb_fact *program)
{
	const struct sb_fact *given, *start;
	struct sb_text path, dir = {};
	struct sb_fact *room;
	size_t len;

	given = sb_fact_in(&cap->view, slot, SB_FACT_STRING, cap->view.call->args[slot]);
	if (!given || !given->len || program->cut || sb_file_of(program)->is_deleted)
		return false;
	path = sb_text_of(given);
	if (!sb_is_absolute(path)) {
		start = sb_directory_of(&cap->view, slot);
		if (!start || start->cut)
			return false;
		dir = sb_file_name(start);
	}
	if (SB_JOINED_SIZE(dir, path) > sb_capture_room(cap) ||
	    !sb_afford(&cap->view.work, SB_JOIN_COST(dir, path), SB_UNTIL_FILES))
		return false;
	room = sb_fact_begin(cap, SB_FACT_STRING, 0, SB_JOINED_SIZE(dir, path));
	if (!room)
		return false;
	len = sb_join_path(room->data, dir, path);
	return len == sb_file_name(program).len &&
	       !memcmp(room->data, sb_file_of(program)->name, len);
}

/* The new address space is this thread's alone, so its program holds still. */
static void capture_program(struct sb_capture *cap, u8 slot)
{
	struct file *file = rcu_dereference_protected(current->mm->exe_file,
						      thread_group_empty(current));
	const struct sb_fact *program;
	u32 size = cap->view.size;

	cap->view.slot = SB_NOTES;
	program = file ? sb_capture_file_at(cap, SB_FACT_PROGRAM, 0, sb_file_path(file)) : NULL;
	if (program && is_path_given(cap, slot, program))
		sb_capture_rewind(cap, size);
}

static void capture_outcome(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	u8 slot = cap->view.slot & ~SB_OUTPUT;

	if (cap->view.call->ret)
		return;
	if (can_recover(cap)) {
		cap->view.slot = slot;
		recover_path(cap, address);
	}
	capture_program(cap, slot);
}

const struct sb_type sb_exec_path = {
	.capture = sb_capture_path, .capture_out = capture_outcome, .print = sb_print_string,
	SB_WORD, .flags = SB_PATH,
};

const struct sb_type sb_argv = {
	.capture = capture_argv, .capture_out = recover_argv, .print = print_argv, SB_WORD,
};
