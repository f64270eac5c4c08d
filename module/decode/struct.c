// SPDX-License-Identifier: GPL-2.0
/* Structs and arrays in captured memory. */
#include "type.h"

#define MEMBER_COST	16
#define VALUE_COST	120

/* Returns the member's type, or NULL if it is not shown. A bit-field is moved to @bits. */
static __always_inline const struct sb_type *
open_member(struct sb_view *view, const struct sb_member *member, struct sb_bytes whole,
	    struct sb_bytes *mem, u64 *bits)
{
	u32 offset = member->offset[view->is_32bit], size = member->size[view->is_32bit];

	if (offset >= whole.len || !size)
		return NULL;
	*mem = (struct sb_bytes){ whole.data + offset, min(size, whole.len - offset) };
	if (member->bits) {
		*bits = sb_load(*mem, 0, size) >> member->shift & GENMASK_ULL(member->bits - 1, 0);
		*mem = (struct sb_bytes){ bits, sizeof(*bits) };
	}
	if (member->optional && !memchr_inv(mem->data, 0, mem->len))
		return NULL;
	return sb_resolve(view, member->select ? member->select(view, whole) : member->type);
}

/* A number that is there in full, and has one type. Most members are, and need no more care. */
static __always_inline bool is_simple(const struct sb_view *view, const struct sb_member *member,
				      struct sb_bytes whole, struct sb_bytes *mem)
{
	u32 offset = member->offset[view->is_32bit], size = member->size[view->is_32bit];

	*mem = (struct sb_bytes){ whole.data + offset, size };
	return !member->select && !(member->bits | member->optional) && size &&
	       offset + size <= whole.len && !member->type->select && !member->type->print_mem;
}

static noinline void capture_member(struct sb_capture *cap, const struct sb_member *member,
				    struct sb_bytes whole)
{
	const struct sb_type *kind;
	struct sb_bytes mem;
	u64 bits;

	kind = open_member(&cap->view, member, whole, &mem, &bits);
	if (kind)
		sb_capture_mem(cap, kind, mem);
}

void sb_capture_struct(struct sb_capture *cap, const struct sb_type *type, struct sb_bytes whole)
{
	const struct sb_member *member;

	for (member = type->members; member->name.len; member++) {
		const struct sb_type *kind = member->type;

		cap->view.work += MEMBER_COST;
		if (!member->select && !kind->select && !kind->capture && !kind->capture_out &&
		    !kind->capture_mem)
			continue;
		cap->view.work += VALUE_COST;
		capture_member(cap, member, whole);
	}
}

static __always_inline void print_label(struct sb_printer *p, const struct sb_member *member,
					const struct sb_type *kind, bool is_first)
{
	sb_put_label(&p->out, unlikely(kind->label.len) ? kind->label : member->name, is_first);
}

/* Returns whether it is shown. */
static noinline bool print_member(struct sb_printer *p, const struct sb_member *member,
				  struct sb_bytes whole, bool is_first)
{
	const struct sb_type *kind;
	struct sb_bytes mem;
	u64 bits;

	kind = open_member(&p->view, member, whole, &mem, &bits);
	if (kind) {
		print_label(p, member, kind, is_first);
		sb_print_mem(p, kind, mem);
	}
	return kind;
}

/* Prints @member and those after it. Returns true if the struct still has nothing in it. */
static __always_inline bool print_members(struct sb_printer *p, const struct sb_member *member,
					  struct sb_bytes whole, bool first)
{
	struct sb_bytes mem;

	for (; member->name.len; member++) {
		if (likely(is_simple(&p->view, member, whole, &mem))) {
			print_label(p, member, member->type, first);
			sb_print(p, member->type, sb_load_as(member->type, mem));
			first = false;
		} else if (print_member(p, member, whole, first)) {
			first = false;
		}
	}
	if (whole.cut)
		sb_puts(&p->out, first ? "..." : ", ...");
	return first && !whole.cut;
}

/* Whether anything stands in a struct so far, in a full line and in a brief one. */
struct filling {
	bool full;
	bool brief;
};

static void print_comma(struct sb_printer *p, struct filling so_far)
{
	if (!so_far.full)
		return;
	sb_mark_if(p, !so_far.brief, SYSBEAUTY_MARK_DETAIL);
	sb_puts(&p->out, ", ");
	sb_mark_if(p, !so_far.brief, SYSBEAUTY_MARK_END);
}

static void print_marked_member(struct sb_printer *p, const struct sb_member *member,
				struct sb_bytes whole, struct filling *so_far)
{
	const struct sb_type *kind;
	struct sb_bytes mem;
	bool is_left_out;
	u64 bits;

	kind = open_member(&p->view, member, whole, &mem, &bits);
	if (!kind)
		return;
	is_left_out = member->brief & SB_MINOR || kind->flags & SB_NOISE ||
		      (member->brief & SB_IF_SET && !memchr_inv(mem.data, 0, mem.len));
	if (!is_left_out)
		print_comma(p, *so_far);
	sb_mark_if(p, is_left_out || member->brief & SB_BARE, SYSBEAUTY_MARK_DETAIL);
	print_label(p, member, kind, !is_left_out || !so_far->full);
	sb_mark_if(p, !is_left_out && member->brief & SB_BARE, SYSBEAUTY_MARK_END);
	sb_print_mem(p, kind, mem);
	sb_mark_if(p, is_left_out, SYSBEAUTY_MARK_END);
	*so_far = (struct filling){ true, so_far->brief || !is_left_out };
}

/* As print_members() for a whole struct, with the marks that its table asks for. */
static noinline bool print_marked_members(struct sb_printer *p, const struct sb_member *member,
					  struct sb_bytes whole)
{
	struct filling so_far = {};
	bool has_rest = false;
	char *rest;

	for (; member->name.len && !has_rest; member++) {
		print_marked_member(p, member, whole, &so_far);
		has_rest = member->brief & SB_LAST;
	}
	if (!has_rest && !whole.cut)
		return !so_far.full;
	rest = p->out.pos;
	print_comma(p, so_far);
	sb_putc(&p->out, SYSBEAUTY_MARK_REST);
	if (print_members(p, member, whole, true)) {
		p->out.pos = rest;
		return !so_far.full;
	}
	sb_putc(&p->out, SYSBEAUTY_MARK_END);
	return false;
}

void sb_print_struct(struct sb_printer *p, const struct sb_type *type, struct sb_bytes whole)
{
	bool is_empty;

	sb_puts(&p->out, "{ ");
	if (unlikely(p->options.marks))
		is_empty = print_marked_members(p, type->members, whole);
	else
		is_empty = print_members(p, type->members, whole, true);
	if (!is_empty)
		sb_putc(&p->out, ' ');
	sb_putc(&p->out, '}');
}

static __always_inline void walk_array(struct sb_capture *cap, const struct sb_type *element,
				       struct sb_bytes mem, typeof(sb_capture_mem) *capture)
{
	u32 size = sb_sizeof(&cap->view, element), at;

	for (at = 0; at + size <= mem.len && sb_capture_afford(cap, VALUE_COST); at += size)
		capture(cap, element, (struct sb_bytes){ mem.data + at, size });
}

void sb_capture_array(struct sb_capture *cap, const struct sb_type *type, struct sb_bytes mem)
{
	walk_array(cap, type->target, mem, sb_capture_mem);
}

/* As sb_capture_contents(), for each element. */
void sb_capture_elements(struct sb_capture *cap, const struct sb_type *element, struct sb_bytes mem)
{
	walk_array(cap, element, mem, sb_capture_contents);
}

void sb_print_array(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	u32 size = sb_sizeof(&p->view, type->target), rest = SB_BRIEF_ELEMENTS * size, at;

	sb_putc(&p->out, '[');
	for (at = 0; at + size <= mem.len; at += size) {
		if (at)
			sb_puts(&p->out, ", ");
		sb_mark_if(p, at == rest, SYSBEAUTY_MARK_REST);
		sb_print_mem(p, type->target, (struct sb_bytes){ mem.data + at, size });
	}
	if (mem.cut)
		sb_puts(&p->out, at ? ", ..." : "...");
	sb_mark_if(p, at > rest, SYSBEAUTY_MARK_END);
	sb_putc(&p->out, ']');
}
