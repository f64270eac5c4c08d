// SPDX-License-Identifier: GPL-2.0
/*
 * execve()'s path and argv. After fork() they often lie on pages that the child
 * has not touched, and a call that succeeds leaves no memory to retry in. But
 * the kernel has copied them to the new program's stack, so we look there.
 */
#include <linux/fcntl.h>
#include <linux/mm_types.h>

#include "exec.h"
#include "string.h"

#define ARGV_ENTRIES	128
#define ARGV_BYTES	SZ_4K
/* How far we count, to line the old arguments up with the new ones. */
#define ARGV_COUNT_MAX	1024

/*
 * Entry i is string fact i, or number fact i with its address if it could not
 * be read. The number fact ARGC is there if the end of the array was found.
 */
#define ARGC		U64_MAX

static size_t string_size(u64 address)
{
	long size;

	pagefault_disable();
	size = strnlen_user(sb_user(address), SZ_16K);
	pagefault_enable();
	return size > SZ_16K ? 0 : size;
}

static void capture_argv(struct sb_capture *cap, const struct sb_type *type, u64 argv)
{
	size_t word = sb_sizeof(&cap->view, type), left = ARGV_BYTES;
	unsigned int i;

	for (i = 0; i < ARGV_COUNT_MAX; i++) {
		const struct sb_fact *fact;
		u64 address = 0;

		if (!sb_peek(cap, &address, argv + i * word, word))
			return;
		if (!address) {
			sb_capture_number(cap, ARGC, i);
			return;
		}
		if (i >= ARGV_ENTRIES || !left)
			continue;
		fact = sb_capture_string_as(cap, i, address, left);
		if (fact)
			left -= min_t(size_t, left, fact->len);
		else
			sb_capture_number(cap, i, address);
	}
}

static bool equals_user(const struct sb_fact *fact, u64 address)
{
	unsigned int i;
	char c;

	for (i = 0; i <= fact->len; i++)
		if (copy_from_user_nofault(&c, sb_user(address + i), 1) ||
		    c != (i < fact->len ? fact->data[i] : 0))
			return false;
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
		size = string_size(at);
		if (!size || new_argc >= ARGV_COUNT_MAX || at - mm->arg_start > SZ_64K)
			return -1;
		if (path && new_argc && path->len + 1 == size && equals_user(path, at))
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
	u64 at = current->mm->arg_start;
	size_t left = ARGV_BYTES;
	int i, shift;

	if (!can_recover(cap))
		return;
	cap->view.slot &= ~SB_OUTPUT;
	cap->retrying = true;
	shift = argv_shift(cap);
	for (i = -shift; shift >= 0 && i < ARGV_ENTRIES && at < current->mm->arg_end; i++) {
		const struct sb_fact *fact = NULL;

		if (left && (i > 0 || !shift))
			fact = sb_capture_string_as(cap, i, at, left);
		if (fact)
			left -= min_t(size_t, left, fact->len);
		at += string_size(at);
	}
	cap->retrying = false;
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

/* The path follows the environment. With a dirfd it was rewritten to /dev/fd/N/path. */
static void recover_path(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	if (!can_recover(cap))
		return;
	cap->view.slot &= ~SB_OUTPUT;
	if (!cap->view.slot || (int)cap->view.call->args[0] == AT_FDCWD)
		sb_capture_string_as(cap, address, current->mm->env_end, PATH_MAX);
}

const struct sb_type sb_exec_path = {
	.capture = sb_capture_text, .capture_out = recover_path, .print = sb_print_string,
	SB_WORD, .flags = SB_PATH,
};

const struct sb_type sb_argv = {
	.capture = capture_argv, .capture_out = recover_argv, .print = print_argv, SB_WORD,
};
