// SPDX-License-Identifier: GPL-2.0
/* The debugfs directory, and what its files have in common. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/debugfs.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "buffer.h"
#include "call.h"
#include "files.h"
#include "filter/mute.h"
#include "memory.h"

static struct dentry *directory;

/* The rule that tracefs keeps. Lockdown can be raised at any time, so every open asks. */
int sb_files_allowed(void)
{
	return security_locked_down(LOCKDOWN_TRACEFS);
}

int sb_reader_open(struct sb_reader *reader, size_t capacity, bool with_relays)
{
	int err = sb_files_allowed();

	if (err)
		return err;
	/* Each option stands alone, so a racing write does no harm. */
	reader->printer.options = data_race(sb_options);
	reader->capacity = capacity;
	reader->mute = sb_mute_reader(with_relays);
	reader->text = sb_alloc(capacity + SB_OUT_SLACK);
	sb_reader_restart(reader);
	return reader->mute && reader->text ? 0 : -ENOMEM;
}

/* Also after a failed open. */
void sb_reader_close(struct sb_reader *reader)
{
	sb_free(reader->text);
	sb_unmute(reader->mute);
}

void sb_reader_print(struct sb_reader *reader, const struct sb_item *item)
{
	if (item->lost)
		sb_print_loss(&reader->printer, item->cpu, item->lost);
	else
		sb_print_record(&reader->printer, item->record);
}

int sb_single_release(struct inode *inode, struct file *file)
{
	struct sb_reader *reader = ((struct seq_file *)file->private_data)->private;

	sb_reader_close(reader);
	kfree(reader);
	return single_release(inode, file);
}

/* For a file that one function writes; its seq_file's private is a struct sb_reader. */
int sb_single_open(struct file *file, int (*show)(struct seq_file *m, void *unused))
{
	struct sb_reader *reader;
	int err;

	if (file->f_mode & FMODE_WRITE)
		return -EACCES;
	reader = kzalloc(sizeof(*reader), GFP_KERNEL);
	err = reader ? single_open(file, show, reader) : -ENOMEM;
	if (err) {
		kfree(reader);
		return err;
	}
	err = sb_reader_open(reader, PAGE_SIZE, false);
	if (err)
		sb_single_release(file_inode(file), file);
	return err;
}

void sb_clear(void)
{
	sb_buffer_clear();
	sb_calls_clear();
}

int sb_files_init(void)
{
	static const struct {
		const char *name;
		const struct file_operations *fops;
	} files[] = {
		{ "trace", &sb_trace_fops },
		{ "trace_pipe", &sb_pipe_fops },
		{ "stats", &sb_stats_fops },
	};
	struct dentry *made;
	unsigned int i;

	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	made = directory;
	/* Under lockdown, debugfs opens only files that have no write bit. */
	for (i = 0; i < ARRAY_SIZE(files) && !IS_ERR(made); i++)
		made = debugfs_create_file(files[i].name, 0400, directory, NULL, files[i].fops);
	if (!IS_ERR(made))
		return 0;
	pr_err("cannot create files in debugfs (%pe); was the kernel booted with debugfs=off?\n",
	       made);
	debugfs_remove(directory);
	return PTR_ERR(made);
}

void sb_files_exit(void)
{
	debugfs_remove(directory);
}
