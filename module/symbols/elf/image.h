/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An image is what we keep of one ELF file: its segments, symbols, build id and unwind rules. It
 * never changes once it is parsed. The parser does not open files, and reads through a struct
 * sb_source, so it also builds in user space.
 *
 * Any user can supply the file. Every offset is therefore checked, and a budget bounds both time
 * and memory.
 */
#ifndef SB_IMAGE_H
#define SB_IMAGE_H

#include "base/parser_env.h"

#define SB_MAX_SEGMENTS		16
#define SB_MAX_HEX_NAMES	32
#define SB_BUILD_ID_MAX		32

struct sb_segment {
	u64 offset;
	u64 size;		/* in the file */
	u64 address;
	u32 flags;
};

struct sb_symbol {
	u64 address;
	u32 size;
	u32 name;		/* an offset into @names */
};

/* A function that realigns its stack keeps the frame address in a word near the frame pointer. */
enum sb_base { SB_BASE_UNKNOWN, SB_BASE_SP, SB_BASE_FP, SB_BASE_WORD_AT_FP };
/* Where a register of the caller is saved. The outermost frame's return address is nowhere. */
enum sb_saved { SB_SAVED_UNKNOWN, SB_SAVED_IN_PLACE, SB_SAVED_ON_STACK, SB_SAVED_NOWHERE };

/* How to find the caller's frame, for the code from @address up to the next rule's address. */
struct sb_rule {
	u32 address;		/* relative to the image's @code_base */
	s32 frame_offset : 25;	/* the frame address is @base plus this */
	u32 is_signal : 1;	/* the offsets lead from the stack pointer to the saved registers */
	u32 base : 2;
	u32 ra : 2;		/* where the return address is */
	u32 fp : 2;		/* where the caller's frame pointer is */
	s16 ra_offset;		/* this and @fp_offset are relative to the frame address */
	s16 fp_offset;
};

struct sb_image {
	struct sb_segment segments[SB_MAX_SEGMENTS];
	struct sb_symbol *symbols;	/* by address */
	char *names;
	struct sb_rule *rules;		/* by address */
	u64 code_base;
	size_t bytes;			/* the memory that the three tables take */
	u32 hex_names[SB_MAX_HEX_NAMES];	/* names that read as numbers, such as "add" */
	u32 nr_segments;
	u32 nr_symbols;
	u32 nr_hex_names;
	u32 nr_rules;
	u8 build_id[SB_BUILD_ID_MAX];
	u8 build_id_len;
	u16 machine;
	u8 word_size;
	bool keeps_frame_pointers;	/* code without rules keeps them, as Go's does */
	bool lacks_symbols;		/* a table was too large for the budget */
	bool lacks_rules;
};

struct sb_source {
	/* Reads all @len bytes, or returns an error. */
	int (*read)(const struct sb_source *source, void *to, u64 offset, size_t len);
	u64 size;
};

int sb_image_parse(struct sb_image *image, const struct sb_source *source, size_t budget);
void sb_image_release(struct sb_image *image);
int sb_cfi_parse(struct sb_image *image, const u8 *eh_frame, size_t size, u64 address,
		 size_t budget);

/* These neither sleep nor allocate. */
bool sb_image_address(const struct sb_image *image, u64 offset, u32 flag, u64 page_size,
		      u64 *address);
const struct sb_symbol *sb_image_next_symbol(const struct sb_image *image, u64 address,
					     const struct sb_symbol *after);
const struct sb_symbol *sb_image_symbol(const struct sb_image *image, u64 address, u32 *aliases);
bool sb_image_has_hex_name(const struct sb_image *image, const char *name);
const struct sb_rule *sb_image_rule(const struct sb_image *image, u64 address);

#endif
