/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_FILES_H
#define SB_FILES_H

#include <linux/fs.h>
#include <linux/seq_file.h>

#include "output/print.h"
#include "ring/merge.h"

/* What every open file has: its opener muted, the options as of the open, room for text. */
struct sb_reader {
	struct sb_mute *mute;
	struct sb_printer printer;
	char *text;
	size_t capacity;
};

int sb_reader_open(struct sb_reader *reader, size_t capacity, bool with_relays);
void sb_reader_close(struct sb_reader *reader);
void sb_reader_print(struct sb_reader *reader, const struct sb_item *item);

static inline struct sb_printer *sb_reader_restart(struct sb_reader *reader)
{
	reader->printer.out = (struct sb_out){ reader->text, reader->text + reader->capacity };
	return &reader->printer;
}

static inline size_t sb_reader_len(const struct sb_reader *reader)
{
	return reader->printer.out.pos - reader->text;
}

/* Move the text into @m. */
static inline void sb_reader_flush(struct sb_reader *reader, struct seq_file *m)
{
	seq_write(m, reader->text, sb_reader_len(reader));
	sb_reader_restart(reader);
}

extern const struct file_operations sb_trace_fops, sb_pipe_fops, sb_blocked_fops;

/* Each writes a whole file, and runs again with more room if @m overflows. */
int sb_show_stats(struct seq_file *m, struct sb_reader *reader);
int sb_show_summary(struct seq_file *m, struct sb_reader *reader);
int sb_show_locks(struct seq_file *m, struct sb_reader *reader);

int sb_files_allowed(void);
int sb_files_init(void);
void sb_files_exit(void);
void sb_clear(void);

#endif
