/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Decoding
 *
 * A type says how one value is captured and printed, and a row gives a call its types.
 * Most types are data for the engines declared here. Each folder below is a subject,
 * with its rows, its types and one header. docs/extending.md has examples.
 */
#ifndef SB_TYPE_H
#define SB_TYPE_H

#include <linux/compat.h>
#include <linux/overflow.h>
#include <linux/stddef.h>

#include "base/text.h"
#include "capture/capture.h"
#include "shared/brief.h"

struct sb_options {
	bool show_prefix;
	bool show_zeros;
	bool wall_time;
	bool json;
	bool brief;
	bool marks;	/* text gets those of enum sysbeauty_mark, for a stream or a brief line */
	bool stream;	/* text goes into the parts of a binary message */
	u64 start;	/* when the instance was made or last cleared; brief lines count from it */
};

struct sb_printer {
	struct sb_out out;
	struct sb_view view;
	struct sb_options options;
	struct sb_cached_text *text_cache;	/* may be NULL; see text_cache.h */
	struct sysbeauty_brief_call brief_call;
};

/* Begins or ends a span, if the text is to have marks. */
static inline void sb_mark(struct sb_printer *p, enum sysbeauty_mark mark)
{
	if (p->options.marks)
		sb_putc(&p->out, mark);
}

/* The same for a span that applies only to some values. */
static inline void sb_mark_if(struct sb_printer *p, bool applies, enum sysbeauty_mark mark)
{
	if (p->options.marks && applies)
		sb_putc(&p->out, mark);
}

/* How brief lines show an argument or a member. With none of these, they show all of it. */
#define SB_MINOR	BIT(0)	/* it is left out */
#define SB_IF_SET	BIT(1)	/* it is left out if it is zero; an argument also if it is -1 */
#define SB_BARE		BIT(2)	/* of a member: its value needs no name */
#define SB_LAST		BIT(3)	/* of a member: "..." stands for all that follow it */

/* How many elements of an array brief lines show. */
#define SB_BRIEF_ELEMENTS	8

/* Captured memory. */
struct sb_bytes {
	const void *data;
	u32 len;
	bool cut;
};

/* sb_type.flags */
#define SB_SIGNED	BIT(0)
#define SB_KEEP_ZERO	BIT(1)	/* show_zeros=N leaves it in: 0 is a real fd */
#define SB_NO_RETRY	BIT(2)	/* the call rewrites its input, so exit is too late to read it */
#define SB_NO_FACTS	BIT(3)	/* a selector none of whose types captures anything */
#define SB_PATH		BIT(4)	/* its string fact names a file */
#define SB_GROUP	BIT(5)	/* it names a process group */
#define SB_SIGNED_GROUP	BIT(6)	/* it does so if it is not positive */
#define SB_OFTEN_NULL	BIT(7)	/* 0 has no facts, and is common enough to test for first */
#define SB_BUFFER	BIT(8)	/* it points to data, and its address tells a person nothing */
#define SB_NOISE	BIT(9)	/* brief lines leave out a member of this type */

struct sb_type {
	/* A value from a register or a member, already narrowed to @size. */
	void (*print)(struct sb_printer *p, const struct sb_type *type, u64 value);
	/* Copies what the value refers to now: at entry, or at exit if it is output. */
	void (*capture)(struct sb_capture *cap, const struct sb_type *type, u64 value);
	/* At exit, copies what the call wrote through the value. */
	void (*capture_out)(struct sb_capture *cap, const struct sb_type *type, u64 value);

	/* In their place, for what is more than one number and so lives only in memory. */
	void (*print_mem)(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem);
	void (*capture_mem)(struct sb_capture *cap, const struct sb_type *type,
			    struct sb_bytes mem);

	/*
	 * In place of all those: the type in force, or NULL to hide the argument.
	 * It may look at the arguments and at earlier ones' facts, not at the result.
	 */
	const struct sb_type *(*select)(struct sb_view *view, const struct sb_type *type);

	/* Writes a note's text, or nothing. */
	void (*note)(struct sb_printer *p, const struct sb_type *type, u64 value);

	/* In a reader, adds facts that no probe can get. Capture asks with sb_ask_reader(). */
	void (*finish)(struct sb_capture *cap);

	struct sb_text label;	/* replaces the argument's or the member's name */
	u16 size[2];		/* in a 64-bit and in a 32-bit call */
	u16 flags;

	/* For SB_ENUM() and SB_FLAGS(). */
	const struct sb_name *names;
	const char *prefix;	/* what show_prefix=N strips */

	/* For SB_STRUCT(). */
	const struct sb_member *members;

	/* For pointers and arrays. */
	const struct sb_type *target;
	/* Did the call write the output? If NULL, when it succeeded. */
	bool (*filled)(struct sb_view *view);
	/* Elements or bytes. If NULL, the value in @count_slot. */
	u64 (*count)(struct sb_view *view);
	u16 count_slot;
	u16 limit;

	/* For SB_CHOOSE(). */
	u32 key_mask;
	u8 key_slot;
	const struct sb_choice *choices;
	const struct sb_type *otherwise;
};

/* A type with no name of its own, for use in a table: SB_TYPE(SB_IN(sb_timespec)). */
#define SB_TYPE(...)		((const struct sb_type){ __VA_ARGS__ })

#define SB_SIZES(native, compat)	.size = { sizeof(native), sizeof(compat) }
#define SB_SIZE(ctype)			SB_SIZES(ctype, ctype)
#define SB_WORD				SB_SIZES(long, u32)
#define SB_LABEL(name)			.label = SB_TEXT(#name)

static inline unsigned int sb_sizeof(const struct sb_view *view, const struct sb_type *type)
{
	return type->size[view->is_32bit];
}

/* The value as the kernel reads it. */
static inline u64 sb_narrow(const struct sb_view *view, const struct sb_type *type, u64 value)
{
	unsigned int unused = -(sb_sizeof(view, type) * BITS_PER_BYTE) % 64;

	value <<= unused;
	return type->flags & SB_SIGNED ? (s64)value >> unused : value >> unused;
}

static inline const struct sb_type *sb_resolve(struct sb_view *view, const struct sb_type *type)
{
	while (type && type->select)
		type = type->select(view, type);
	return type;
}

static inline u64 sb_slot_value(const struct sb_view *view, unsigned int slot)
{
	return slot < SB_NR_ARGS ? view->call->args[slot] : view->call->ret;
}

static inline void sb_print(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	type->print(p, type, sb_narrow(&p->view, type, value));
}

/* Returns true if a pointer made the call fail. A brief line then shows all of its pointers. */
static inline bool sb_has_faulted(const struct sb_call *call)
{
	return call->state == SB_DONE && call->ret == -EFAULT;
}

static inline struct sb_bytes sb_bytes_of(const struct sb_fact *fact)
{
	return (struct sb_bytes){ fact->data, fact->len, fact->cut };
}

/* type.c */
void sb_capture(struct sb_capture *cap, const struct sb_type *type, u64 value);
void sb_capture_mem(struct sb_capture *cap, const struct sb_type *type, struct sb_bytes mem);
void sb_capture_contents(struct sb_capture *cap, const struct sb_type *type, struct sb_bytes mem);
void sb_print_mem(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem);
u64 sb_load(struct sb_bytes mem, size_t offset, size_t size);
bool sb_fact_number(struct sb_view *view, u64 key, u64 *number);
void sb_mark_written(struct sb_printer *p, char *start, char *end, enum sysbeauty_mark mark);

/* All of @mem as a number, widened by the sign of @type. */
static __always_inline u64 sb_load_as(const struct sb_type *type, struct sb_bytes mem)
{
	u64 value = 0;

	/* Nearly all have one of these sizes, for which the copy is a single move. */
	if (mem.len == sizeof(u64))
		memcpy(&value, mem.data, sizeof(u64));
	else if (mem.len == sizeof(u32))
		memcpy(&value, mem.data, sizeof(u32));
	else if (mem.len == sizeof(u16))
		memcpy(&value, mem.data, sizeof(u16));
	else
		value = sb_load(mem, 0, mem.len);
	if (type->flags & SB_SIGNED && mem.len && mem.len < sizeof(value))
		return sign_extend64(value, mem.len * BITS_PER_BYTE - 1);
	return value;
}

#define sb_load_member(mem, ctype, member) \
	sb_load(mem, offsetof(ctype, member), sizeof_field(ctype, member))

/* An argument whose type goes by the low 32 bits of another. A table ends with {}. */
struct sb_choice {
	u32 key;
	bool valid;
	const struct sb_type *type;
};

#define SB_WHEN(value, chosen)		{ (value), true, &(chosen) }
#define SB_HIDE_WHEN(value)		{ (value), true, NULL }

/* With no match it is hidden, unless .otherwise is given. */
#define SB_CHOOSE_MASKED(slot, mask, table) \
	.select = sb_choose, .choices = (table), .key_slot = (slot), .key_mask = (mask)
#define SB_CHOOSE(slot, table)		SB_CHOOSE_MASKED(slot, U32_MAX, table)

const struct sb_type *sb_choose(struct sb_view *view, const struct sb_type *type);

/*
 * names.c: constants and flags. A table ends with {}. A flag is a name for the
 * value of some bits; where names overlap, the first in the table wins.
 */
struct sb_name {
	u64 value;
	u64 mask;
	struct sb_text text;
};

#define SB_NAME(name)			{ (name), (name), SB_TEXT(#name) }
/* One value of a field among flags, such as O_RDONLY within O_ACCMODE. */
#define SB_NAME_IN(mask, name)		{ (name), (mask), SB_TEXT(#name) }
/* For a name that the oldest supported kernel's headers lack, or keep from modules. */
#define SB_NAME_AS(name, value)		{ (value), (value), SB_TEXT(#name) }

#define SB_ENUM(table, ctype)		.print = sb_print_enum, .names = (table), \
					SB_SIZE(ctype), .flags = is_signed_type(ctype) * SB_SIGNED
#define SB_FLAGS(table, ctype)		.print = sb_print_flags, .names = (table), SB_SIZE(ctype)

const struct sb_name *sb_find_name(const struct sb_name *names, u64 value);
void sb_print_prefix(struct sb_printer *p, const char *prefix, size_t len);
void sb_print_name(struct sb_printer *p, const struct sb_name *name, const char *prefix);
void sb_print_enum(struct sb_printer *p, const struct sb_type *type, u64 value);
void sb_print_flags(struct sb_printer *p, const struct sb_type *type, u64 value);
void sb_print_more_flags(struct sb_printer *p, const struct sb_type *type, u64 value);

/* struct.c. A table of members ends with {}. */
struct sb_member {
	struct sb_text name;
	u16 offset[2];
	u16 size[2];
	const struct sb_type *type;
	/* In place of @type, for unions. NULL hides the member. */
	const struct sb_type *(*select)(struct sb_view *view, struct sb_bytes whole);
	u8 shift;		/* with @bits, a bit-field */
	u8 bits;
	bool optional;		/* left out when it is zero */
	u8 brief;		/* SB_MINOR and the like */
};

#define SB_PLACE(native, compat, member)					\
	.offset = { offsetof(native, member), offsetof(compat, member) },	\
	.size = { sizeof_field(native, member), sizeof_field(compat, member) }

/* Further initialisers may follow the type, such as .optional = true. */
#define SB_MEMBER2(native, compat, member, kind, ...) \
	{ SB_TEXT(#member), SB_PLACE(native, compat, member), .type = &(kind), __VA_ARGS__ }
#define SB_MEMBER(ctype, member, kind, ...) \
	{ SB_TEXT(#member), SB_PLACE(ctype, ctype, member), .type = &(kind), __VA_ARGS__ }
/* For a member that the oldest supported kernel's headers lack. */
#define SB_MEMBER_AT(at, ctype, member, kind, ...) \
	{ SB_TEXT(#member), .offset = { at, at }, SB_SIZE(ctype), .type = &(kind), __VA_ARGS__ }

/* A probe does not look into this one, so no member may be an fd, a pid or a pointer. */
#define SB_PLAIN_STRUCT2(native, compat, table) \
	.print_mem = sb_print_struct, .members = (table), SB_SIZES(native, compat)
#define SB_STRUCT2(native, compat, table) \
	SB_PLAIN_STRUCT2(native, compat, table), .capture_mem = sb_capture_struct
#define SB_STRUCT(ctype, table)			SB_STRUCT2(ctype, ctype, table)

void sb_capture_struct(struct sb_capture *cap, const struct sb_type *type, struct sb_bytes mem);
void sb_print_struct(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem);

/* A member that is an array of @element. To point at one, give it a .size. */
#define SB_ARRAY(element)	.print_mem = sb_print_array, .capture_mem = sb_capture_array, \
				.target = &(element)

void sb_capture_array(struct sb_capture *cap, const struct sb_type *type, struct sb_bytes mem);
void sb_capture_elements(struct sb_capture *cap, const struct sb_type *element,
			 struct sb_bytes mem);
void sb_print_array(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem);

/* pointer.c */
#define SB_ARRAY_LIMIT		32

#define SB_POINTER(to, direction)	.print = sb_print_pointer, .target = &(to), SB_WORD, \
					.direction = sb_capture_pointer

/* To one value or struct. */
#define SB_IN(to)			SB_POINTER(to, capture)
#define SB_OUT(to)			SB_POINTER(to, capture_out)
/* Prints as "input => output" where the call changed it. */
#define SB_INOUT(to)			SB_IN(to), .capture_out = sb_capture_pointer, \
					.flags = SB_NO_RETRY
/* To input that holds pointers to output. */
#define SB_IN_DEEP(to)			SB_IN(to), .capture_out = sb_capture_through

/*
 * Any of them may be followed by one of these. @slot is an argument's index or
 * SB_RESULT; a .count function can stand in for it.
 */
#define SB_COUNTED(slot, most)		.count_slot = (slot) + 1, .limit = (most)
#define SB_ELEMENTS(slot)		SB_COUNTED(slot, SB_ARRAY_LIMIT)
/* The target is as many bytes long as @slot says, of which its .size are decoded. */
#define SB_BYTES(slot)			SB_COUNTED(slot, 0)

void sb_capture_pointer(struct sb_capture *cap, const struct sb_type *type, u64 address);
void sb_capture_through(struct sb_capture *cap, const struct sb_type *type, u64 address);
void sb_print_pointer(struct sb_printer *p, const struct sb_type *type, u64 address);
bool sb_result_positive(struct sb_view *view);

/* operation.c: calls whose first argument is an operation, which decides what the rest are. */
#define SB_NR_OPERANDS	4

/* A table ends with {}. */
struct sb_operation {
	struct sb_name name;
	/* From the second argument on. NULL hides one. */
	const struct sb_type *operands[SB_NR_OPERANDS];
	/* If NULL, a plain number. */
	const struct sb_type *result;
	/* The kernel wants the hidden arguments zero, so one that is not shows after all. */
	bool strict;
};

/* Defines the type of the first argument, and the one type of all the others and the result. */
#define SB_DEFINE_OPERATIONS(operation, operand, table, family)				\
static void table##_print(struct sb_printer *p, const struct sb_type *type, u64 value)	\
{											\
	sb_print_operation(p, table, family, value);					\
}											\
											\
static const struct sb_type *table##_select(struct sb_view *view,			\
					    const struct sb_type *type)			\
{											\
	return sb_select_operand(view, table, view->call->args[0]);			\
}											\
											\
const struct sb_type operation = { SB_SIZE(u32), .print = table##_print };		\
const struct sb_type operand = { .select = table##_select }

void sb_print_operation(struct sb_printer *p, const struct sb_operation *table, const char *prefix,
			u32 value);
const struct sb_type *sb_select_operand(struct sb_view *view, const struct sb_operation *table,
					u32 value);

/* An argument that the call never reads, and one that shows only if it is not zero. */
extern const struct sb_type sb_unused, sb_reserved;

#endif
