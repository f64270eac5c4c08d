/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A layout is a struct as scripts/generate/ioctl_layout.awk describes it, for one ABI.
 * There are some 9,000 fields, so they refer to each other by index: with pointers and
 * their relocations, as in struct sb_member, they would take six times the room.
 */
#ifndef SB_IOCTL_LAYOUT_H
#define SB_IOCTL_LAYOUT_H

#include "table.h"

/* What sb_ioctl_field.target is. */
enum sb_ioctl_kind {
	SB_FIELD_VALUE,		/* an index into sb_ioctl_types[] */
	SB_FIELD_STRUCT,	/* the field of its first member; the others follow */
	SB_FIELD_ARRAY,		/* the field of its element */
};

/* sb_ioctl_field.flags. scripts/generate/ioctl_members.txt explains those from KEY on. */
#define SB_FIELD_LAST		BIT(0)	/* of its struct */
#define SB_FIELD_SIGNED		BIT(1)
#define SB_FIELD_HIDDEN		BIT(2)	/* it may hold a secret, so only string_size shows it */
#define SB_FIELD_PADDING	BIT(3)	/* left out when it is zero */
#define SB_FIELD_GUARD		BIT(4)	/* if its condition fails, the rest is not known */
#define SB_FIELD_PLAIN		BIT(5)	/* it needs no capture beyond the copy of its struct */
#define SB_FIELD_KEY		BIT(6)
#define SB_FIELD_LIMIT		BIT(7)
#define SB_FIELD_SIZE		BIT(8)
#define SB_FIELD_COUNTED	BIT(9)
#define SB_FIELD_PAIRS		BIT(10)
#define SB_FIELD_IN		BIT(11)
#define SB_FIELD_OUT		BIT(12)

struct sb_ioctl_field {
	u32 name;		/* where it begins in sb_ioctl_member_names[] */
	u16 offset;
	u16 size;		/* 0 for a flexible array */
	u16 target;
	u16 flags;
	u8 kind;
	u8 condition;		/* an index into sb_ioctl_conditions[], or 0 */
	u8 shift;		/* with @bits, a bit-field */
	u8 bits;
};

/* It holds if the key's bits in @mask are among @values; or if they are not. */
struct sb_ioctl_condition {
	u32 mask;
	bool is_negated;
	u8 count;
	u32 values[4];
};

enum sb_ioctl_direction {
	SB_IOCTL_NO_LAYOUT,
	SB_IOCTL_IN,
	SB_IOCTL_OUT,
	SB_IOCTL_INOUT,
};

struct sb_ioctl_layout {
	u16 first;		/* field */
	u16 size;
	u16 steps;		/* the most fields that a probe visits; 0 if a copy will do */
	u8 direction;
};

extern const char sb_ioctl_member_names[];
extern const struct sb_ioctl_field sb_ioctl_fields[];
extern const struct sb_ioctl_condition sb_ioctl_conditions[];
extern const struct sb_ioctl_layout sb_ioctl_layouts[];
extern const struct sb_type *const sb_ioctl_types[];

/* A struct, or a part of one, in the program's memory. */
struct sb_ioctl_part {
	struct sb_bytes mem;	/* as much of it as was copied */
	u64 address;
	u64 size;
	u64 key;		/* that is in force for it */
	bool is_revealed;	/* it lies in what string_size copied */
};

/* walk.c: the members of a struct that are there, for capture and print alike. */
struct sb_ioctl_walk {
	const struct sb_ioctl_field *next;
	struct sb_ioctl_part whole;
	bool is_output;
	bool is_cut;		/* it ended before the struct did */
	bool has_arms;		/* it met a union that a key decides */
	bool has_arm;		/* and knew the key */
};

const struct sb_ioctl_field *sb_ioctl_next_member(struct sb_ioctl_walk *walk,
						  struct sb_ioctl_part *member);
struct sb_ioctl_part sb_ioctl_part_of(const struct sb_ioctl_part *whole, u64 offset, u64 size);
u64 sb_ioctl_number(const struct sb_ioctl_field *field, struct sb_bytes mem);

#endif
