/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_PRINT_H
#define SB_PRINT_H

#include "syscalls/table.h"

/* Only a crafted program gets near it. A line that reaches it ends in "...". */
#define SB_LINE_MAX	SZ_256K

/* The parameters' current values. A reader copies them when it opens a file. */
extern struct sb_options sb_options;

/* Whole lines, as text or as JSON. */
void sb_print_record(struct sb_printer *p, const struct sb_record *record);
void sb_print_loss(struct sb_printer *p, int cpu, u64 count);

/* The parts that both forms have. */
void sb_print_time(struct sb_printer *p, u64 ns, unsigned int width);
void sb_put_thread(struct sb_out *out, const char *comm, u32 tid);
void sb_put_call_name(struct sb_out *out, unsigned int id, int nr);
void sb_print_result(struct sb_printer *p);
void sb_print_siginfo(struct sb_printer *p);
void sb_print_pause(struct sb_printer *p);

static inline struct sb_text sb_arg_name(const struct sb_row *row, unsigned int slot,
					 const struct sb_type *type)
{
	return type->label.len ? type->label : row->args[slot].name;
}

/* notes.c. @noted has the slots whose types have a note. */
void sb_print_notes(struct sb_printer *p, unsigned long noted);

/* json.c */
void sb_print_json(struct sb_printer *p, const struct sb_record *record);

/* An SB_ID_EXITED record's args[0] is a wait status. */
#define SB_EXIT_SIGNAL(status)	((status) & 0x7f)
#define SB_EXIT_CORE(status)	((status) & 0x80)
#define SB_EXIT_CODE(status)	((u8)((status) >> 8))

#endif
