/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_FILES_H
#define SB_FILES_H

#include <linux/fs.h>
#include <linux/seq_file.h>

#include "merge.h"
#include "print.h"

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

int sb_single_open(struct file *file, int (*show)(struct seq_file *m, void *unused));
int sb_single_release(struct inode *inode, struct file *file);

extern const struct file_operations sb_trace_fops, sb_pipe_fops, sb_stats_fops;

int sb_files_allowed(void);
int sb_files_init(void);
void sb_files_exit(void);
void sb_clear(void);

#endif
