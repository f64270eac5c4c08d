/* SPDX-License-Identifier: GPL-2.0 */
/* The types of plain values: numbers, strings, data and addresses with names. */
#ifndef SB_VALUES_H
#define SB_VALUES_H

#include "type.h"

/* scalar.c: A member that is narrower than its type is widened by the type's sign. */
extern const struct sb_type sb_int, sb_uint, sb_long, sb_ulong, sb_s64, sb_u64, sb_u8, sb_u16;
extern const struct sb_type sb_hex, sb_hex32, sb_hex64, sb_address, sb_address64;
extern const struct sb_type sb_mode, sb_uid;
/* Flags of which none is defined yet. */
extern const struct sb_type sb_no_flags, sb_no_long_flags;
extern const struct sb_type sb_int_in, sb_int_out;

void sb_print_signed(struct sb_printer *p, const struct sb_type *type, u64 value);
void sb_print_unsigned(struct sb_printer *p, const struct sb_type *type, u64 value);
void sb_print_hex(struct sb_printer *p, const struct sb_type *type, u64 value);
void sb_print_address(struct sb_printer *p, const struct sb_type *type, u64 value);

/* string.c */
extern const struct sb_type sb_string;
/* A member that is an array of characters, ended by a NUL or by its size. */
extern const struct sb_type sb_chars;
/* Output: a string, and as many characters as the result says. */
extern const struct sb_type sb_filled_string, sb_filled_chars;

void sb_capture_text(struct sb_capture *cap, const struct sb_type *type, u64 address);
void sb_print_filled_string(struct sb_printer *p, const struct sb_type *type, u64 address);
void sb_print_string(struct sb_printer *p, const struct sb_type *type, u64 address);

/* data.c */
#define SB_STRING_SIZE_MAX	4096

/* A buffer of the program's data: its first string_size bytes, or its address. */
#define SB_DATA(direction, slot)	.direction = sb_capture_counted_data, \
					.print = sb_print_data, SB_WORD, SB_BYTES(slot), \
					.flags = SB_BUFFER
#define SB_DATA_IN(slot)		SB_DATA(capture, slot)
#define SB_DATA_OUT(slot)		SB_DATA(capture_out, slot)

/* Input whose length is the next argument, and output whose length is the result. */
extern const struct sb_type sb_data_in, sb_data_out;

u64 sb_next_argument(struct sb_view *view);
u64 sb_bytes_written(struct sb_view *view);
void sb_capture_counted_data(struct sb_capture *cap, const struct sb_type *type, u64 address);
void sb_print_data(struct sb_printer *p, const struct sb_type *type, u64 address);

/* split.c: A 64-bit value that a 32-bit call passes in two registers, the low half first. */
#define SB_SPLIT(whole)		.print = sb_print_split, .target = &(whole), SB_SIZE(u32)

extern const struct sb_type sb_split_s64, sb_split_s64_high_first;

void sb_print_split(struct sb_printer *p, const struct sb_type *type, u64 low);

/* symbol.c: An SB_FACT_FRAME or an SB_FACT_SYMBOL. The fact is cut if the symbol's name was. */
struct sb_named_addr {
	u64 address;		/* in the file, else in memory */
	u32 offset;		/* from the symbol's start */
	u16 symbol_len;
	bool has_file : 1;
	bool is_last : 1;	/* no frame that was asked for is missing after this one */
	bool is_too_large : 1;	/* its file's names or rules do not fit in the cache */
	bool is_guess : 1;	/* it was reached through JIT code, which may have hidden others */
	bool has_futex : 1;	/* it is the only frame, and its stack holds the futex */
	bool is_signal : 1;	/* a handler returns to it; the next frame was interrupted */
	char symbol[] __aligned(8);
};

/* An SB_FACT_IMAGE: enough for a program to find the file again, and to know it. */
struct sb_named_file {
	u64 serial;		/* facts that have the same one are equal */
	u64 size;
	u64 ctime;
	u16 path_len;
	u8 name_len;		/* of the end of the path that lines show */
	u8 build_id_len;
	u8 bytes[];		/* the build id, then the path */
};

static inline const char *sb_path_of_file(const struct sb_named_file *file)
{
	return (const char *)file->bytes + file->build_id_len;
}

static inline size_t sb_named_file_size(const struct sb_named_file *file)
{
	return struct_size(file, bytes, file->build_id_len + file->path_len);
}

void sb_put_symbol(struct sb_out *out, const struct sb_fact *addr);
void sb_put_named_addr(struct sb_out *out, const struct sb_fact *addr);
void sb_print_named_address(struct sb_printer *p, const struct sb_type *type, u64 address);

#endif
