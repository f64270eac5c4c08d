// SPDX-License-Identifier: GPL-2.0
/*
 * The variables that an exec has given to its new program. They are read from that program's
 * stack, where the kernel has just put them side by side, so an exec that fails has none. A value
 * can be a secret, and gets into a record only for an instance with environment=values.
 */
#include <linux/mm_types.h>

#include "process.h"

#define VARIABLES_BYTES		SZ_16K
#define NAMES_BYTES		SZ_4K
#define NAME_BYTES		128
#define NAME_BYTE_COST		6
/* What the facts that follow these may need. */
#define ROOM_KEPT		SZ_4K

/* Returns an empty fact with room for *@size bytes, after lowering that to what there is. */
static struct sb_fact *begin_list(struct sb_capture *cap, enum sb_fact_kind kind, size_t *size)
{
	size_t room = sb_capture_room(cap);
	struct sb_fact *fact;

	*size = min_t(size_t, *size, room > ROOM_KEPT ? room - ROOM_KEPT : 0);
	fact = sb_fact_begin(cap, kind, 0, *size);
	if (fact)
		fact->len = 0;
	return fact;
}

static void capture_values(struct sb_capture *cap, u64 start, u64 end)
{
	size_t size = min_t(u64, end - start, VARIABLES_BYTES);
	struct sb_fact *fact = begin_list(cap, SB_FACT_VARIABLES, &size);

	if (!fact)
		return;
	if (cap->view.work + (long)size < SB_UNTIL_FILES &&
	    sb_read_user(cap, fact->data, start, size))
		fact->len = size;
	fact->cut = fact->len < end - start;
	sb_fact_commit(cap, fact);
}

/* Appends the name of the variable at @at. Returns the variable's size, or 0 if it cannot. */
static size_t add_name(struct sb_capture *cap, struct sb_fact *fact, size_t room, u64 at)
{
	long most = (SB_UNTIL_FILES - cap->view.work) / 2, len;
	char start[NAME_BYTES];
	size_t read, name_len;

	len = most > 0 ? sb_string_length(cap, at, most) : -1;
	if (len < 0 || len >= most)
		return 0;
	read = min_t(size_t, len, sizeof(start));
	if (!sb_read_user(cap, start, at, read))
		return 0;
	for (name_len = 0; name_len < read && start[name_len] != '=';)
		name_len++;
	cap->view.work += name_len * NAME_BYTE_COST;
	if (name_len == sizeof(start) || fact->len + name_len >= room)
		return 0;
	memcpy(fact->data + fact->len, start, name_len);
	fact->len += name_len;
	fact->data[fact->len++] = '\0';
	return len + 1;
}

static void capture_names(struct sb_capture *cap, u64 at, u64 end)
{
	size_t room = NAMES_BYTES, size;
	struct sb_fact *fact = begin_list(cap, SB_FACT_VARIABLE_NAMES, &room);

	if (!fact)
		return;
	while (at < end && (size = add_name(cap, fact, room, at)))
		at += size;
	fact->cut = at < end;
	sb_fact_commit(cap, fact);
}

static void capture_variables(struct sb_capture *cap, const struct sb_type *type, u64 envp)
{
	const struct mm_struct *mm = current->mm;

	if (!cap->environment || cap->view.call->ret || mm->env_end < mm->env_start)
		return;
	if (cap->environment & SB_WITH_VALUES)
		capture_values(cap, mm->env_start, mm->env_end);
	if (cap->environment & SB_WITH_NAMES)
		capture_names(cap, mm->env_start, mm->env_end);
}

/* Returns the viewed exec's variables, or NULL. What follows the last NUL is one that was cut. */
const struct sb_fact *sb_variables_in(struct sb_view *view)
{
	return sb_first_fact(view, SB_FACT_VARIABLES) ?:
	       sb_first_fact(view, SB_FACT_VARIABLE_NAMES);
}

static void print_variables(struct sb_printer *p, const struct sb_type *type, u64 envp)
{
	const struct sb_fact *fact = sb_variables_in(&p->view);
	size_t at, len;

	if (!fact) {
		sb_put_address(&p->out, envp);
		return;
	}
	sb_putc(&p->out, '[');
	for (at = 0; at < fact->len; at += len + 1) {
		len = strnlen(fact->data + at, fact->len - at);
		if (at + len == fact->len)
			break;
		if (at)
			sb_puts(&p->out, ", ");
		sb_put_quoted(&p->out, fact->data + at, len, false);
	}
	if (fact->cut)
		sb_puts(&p->out, at ? ", ..." : "...");
	sb_putc(&p->out, ']');
}

const struct sb_type sb_envp = {
	.capture_out = capture_variables, .print = print_variables, SB_WORD,
};
