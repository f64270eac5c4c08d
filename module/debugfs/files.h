/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Files
 *
 * How an instance is read: trace, trace_pipe, stats, summary, locks and blocked. The default
 * instance's are in debugfs. A private instance's are opened through the control device.
 */
#ifndef SB_FILES_H
#define SB_FILES_H

#include <linux/fs.h>
#include <linux/seq_file.h>

#include "output/stream.h"

/* What every open file has: its instance, its opener muted, the options as of the open, text. */
struct sb_reader {
	struct sb_instance *instance;
	struct sb_mute *mute;
	struct sb_printer printer;
	struct sb_stream *stream;	/* NULL unless the file gives binary messages */
	char *text;
	size_t capacity;
};

/* Which file of which instance is being opened, and how it is to show things. */
struct sb_opening {
	const struct sb_served *kind;
	struct sb_instance *instance;
	struct sb_options options;
	bool is_binary;
	u32 stream_flags;	/* of struct sysbeauty_stream_request */
};

struct sb_options sb_options_of(const struct sb_instance *instance);
int sb_reader_open(struct sb_reader *reader, const struct sb_opening *opening, size_t capacity,
		   bool is_endless);
void sb_reader_close(struct sb_reader *reader);
void sb_reader_print(struct sb_reader *reader, const struct sb_item *item);

static inline struct sb_printer *sb_reader_restart(struct sb_reader *reader)
{
	reader->printer.out = (struct sb_out){ reader->text, reader->text + reader->capacity };
	if (reader->stream)
		reader->stream->lines = NULL;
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

/**
 * struct sb_served - one of an instance's files
 * @name: in debugfs, and for SYSBEAUTY_OPEN
 * @fops: its .release undoes whatever @open has left in the file's private data, if anything
 * @open: for a file that can only be read
 * @show: for a report: writes all of it, and runs again with more room if that overflows
 */
struct sb_served {
	const char *name;
	const struct file_operations *fops;
	int (*open)(struct file *file, const struct sb_opening *opening);
	int (*show)(struct seq_file *m, struct sb_reader *reader);
};

extern const struct sb_served sb_served_trace, sb_served_pipe, sb_served_blocked;
extern const struct sb_served sb_served_running, sb_served_waiting, sb_served_watched;
extern const struct sb_served sb_served_history;

int sb_show_stats(struct seq_file *m, struct sb_reader *reader);
int sb_show_summary(struct seq_file *m, struct sb_reader *reader);
int sb_show_locks(struct seq_file *m, struct sb_reader *reader);

const struct sb_served *sb_served_named(const char *name);
int sb_open_file(struct file *file, const struct sb_opening *opening);
int sb_open_in_debugfs(struct inode *inode, struct file *file);

/* Answers to the ioctls of control.h. */
struct sysbeauty_examination;
struct sysbeauty_fd;
struct sysbeauty_holder;

int sb_describe_fd(struct sysbeauty_fd __user *user, size_t size);
int sb_opener_create(void);
long sb_examine(const struct sysbeauty_examination __user *user);
int sb_traced_process(const struct sb_instance *instance, unsigned int index);
int sb_has_alarm(pid_t local_id);
int sb_find_holder(const struct sysbeauty_holder __user *user);

int sb_control_init(void);
void sb_control_exit(void);

int sb_files_allowed(void);
int sb_may_open(void);
int sb_files_init(void);
void sb_files_exit(void);

#endif
