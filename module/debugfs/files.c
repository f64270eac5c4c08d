// SPDX-License-Identifier: GPL-2.0
/* The debugfs directory, and what its files have in common. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "base/memory.h"
#include "counters/locks.h"
#include "counters/losses.h"
#include "counters/summary.h"
#include "files.h"
#include "filter/mute.h"
#include "ring/buffer.h"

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
	/* JSON holds the texts of the default line. */
	reader->printer.options.show_prefix |= reader->printer.options.json;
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

struct file_kind {
	const char *name;
	const struct file_operations *fops;
	int (*show)(struct seq_file *m, struct sb_reader *reader);
};

/* An open file that one function writes. */
struct report {
	struct sb_reader reader;
	const struct file_kind *kind;
};

static int report_show(struct seq_file *m, void *unused)
{
	struct report *report = m->private;

	sb_reader_restart(&report->reader);
	return report->kind->show(m, &report->reader);
}

static int report_release(struct inode *inode, struct file *file)
{
	struct report *report = ((struct seq_file *)file->private_data)->private;

	sb_reader_close(&report->reader);
	kfree(report);
	return single_release(inode, file);
}

static int report_open(struct inode *inode, struct file *file)
{
	struct report *report;
	int err;

	if (file->f_mode & FMODE_WRITE)
		return -EACCES;
	report = kzalloc(sizeof(*report), GFP_KERNEL);
	err = report ? single_open_size(file, report_show, report, SZ_64K) : -ENOMEM;
	if (err) {
		kfree(report);
		return err;
	}
	report->kind = inode->i_private;
	err = sb_reader_open(&report->reader, SB_LINE_MAX, false);
	if (err)
		report_release(inode, file);
	return err;
}

static const struct file_operations report_fops = {
	.owner = THIS_MODULE,
	.open = report_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = report_release,
};

void sb_clear(void)
{
	/* This one takes a grace period, so the others come just after it. */
	sb_summary_clear();
	sb_buffer_clear();
	sb_locks_clear();
	sb_losses_clear();
}

int sb_files_init(void)
{
	static const struct file_kind files[] = {
		{ "trace", &sb_trace_fops },
		{ "trace_pipe", &sb_pipe_fops },
		{ "stats", &report_fops, sb_show_stats },
		{ "summary", &report_fops, sb_show_summary },
		{ "locks", &report_fops, sb_show_locks },
		{ "blocked", &sb_blocked_fops },
	};
	struct dentry *made;
	unsigned int i;

	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	made = directory;
	/* Under lockdown, debugfs opens only files that have no write bit. */
	for (i = 0; i < ARRAY_SIZE(files) && !IS_ERR(made); i++)
		made = debugfs_create_file(files[i].name, 0400, directory, (void *)&files[i],
					   files[i].fops);
	if (!IS_ERR(made))
		return 0;
	pr_err("cannot create files in debugfs (%pe)%s\n", made,
	       made == ERR_PTR(-ENOMEM) ? "" : "; was the kernel booted with debugfs=off?");
	debugfs_remove(directory);
	return PTR_ERR(made);
}

void sb_files_exit(void)
{
	debugfs_remove(directory);
}
