// SPDX-License-Identifier: GPL-2.0
/* The debugfs directory, and what its files have in common. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "base/memory.h"
#include "control.h"
#include "files.h"
#include "probe/probe.h"
#include "settings/settings.h"

static struct dentry *directory;

/* The rule that tracefs keeps. Lockdown can be raised at any time, so every open asks. */
int sb_files_allowed(void)
{
	return security_locked_down(LOCKDOWN_TRACEFS);
}

/* Not while loading, since a load that fails does not wait for open files. */
int sb_may_open(void)
{
	return READ_ONCE(THIS_MODULE->state) == MODULE_STATE_COMING ? -ENODEV : sb_files_allowed();
}

struct sb_options sb_options_of(const struct sb_instance *instance)
{
	/* Each option stands alone, so a racing write does no harm. */
	struct sb_options options = data_race(instance->options);

	/* JSON holds the texts of the default line. */
	options.show_prefix |= options.json;
	return options;
}

static int open_stream(struct sb_reader *reader, u32 flags)
{
	reader->stream = sb_stream_create();
	if (!reader->stream)
		return -ENOMEM;
	reader->stream->has_text = flags & SYSBEAUTY_WITH_TEXT;
	reader->stream->has_futexes = flags & SYSBEAUTY_WITH_FUTEXES;
	reader->stream->has_files = flags & SYSBEAUTY_WITH_FILES;
	reader->stream->prefers_lines = flags & SYSBEAUTY_MOSTLY_LINES;
	return 0;
}

int sb_reader_open(struct sb_reader *reader, const struct sb_opening *opening, size_t capacity,
		   bool is_endless)
{
	reader->instance = sb_instance_get(opening->instance);
	reader->printer.options = opening->options;
	reader->capacity = capacity;
	reader->mute = sb_mute_reader(sb_bit_of(reader->instance), is_endless);
	reader->text = sb_alloc(capacity + SB_OUT_SLACK);
	reader->printer.text_cache = sb_alloc(sizeof(struct sb_cached_text) << SB_TEXT_CACHE_BITS);
	sb_reader_restart(reader);
	if (!reader->mute || !reader->text || !reader->printer.text_cache)
		return -ENOMEM;
	return opening->is_binary ? open_stream(reader, opening->stream_flags) : 0;
}

/* Also after a failed open. */
void sb_reader_close(struct sb_reader *reader)
{
	sb_free(reader->stream);
	sb_free(reader->printer.text_cache);
	sb_free(reader->text);
	sb_unmute(reader->mute);
	sb_instance_put(reader->instance);
}

void sb_reader_print(struct sb_reader *reader, const struct sb_item *item)
{
	if (reader->stream && item->lost)
		sb_stream_loss(reader->stream, &reader->printer, item->cpu, item->lost);
	else if (reader->stream)
		sb_stream_record(reader->stream, &reader->printer, item->record);
	else if (item->lost)
		sb_print_loss(&reader->printer, item->cpu, item->lost);
	else
		sb_print_record(&reader->printer, item->record);
}

/* An open file that one function writes. */
struct report {
	struct sb_reader reader;
	const struct sb_served *kind;
};

static int report_show(struct seq_file *m, void *unused)
{
	struct report *report = m->private;

	sb_reader_restart(&report->reader);
	return report->kind->show(m, &report->reader);
}

static int report_release(struct inode *inode, struct file *file)
{
	const struct seq_file *m = file->private_data;
	struct report *report;

	if (!m)
		return 0;
	report = m->private;
	sb_reader_close(&report->reader);
	kfree(report);
	return single_release(inode, file);
}

static int report_open(struct file *file, const struct sb_opening *opening)
{
	struct report *report = kzalloc(sizeof(*report), GFP_KERNEL);
	int err = report ? single_open_size(file, report_show, report, SZ_64K) : -ENOMEM;

	if (err) {
		kfree(report);
		return err;
	}
	report->kind = opening->kind;
	return sb_reader_open(&report->reader, opening, SB_LINE_MAX, false);
}

static const struct file_operations report_fops = {
	.owner = THIS_MODULE,
	.open = sb_open_in_debugfs,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = report_release,
};

static int show_parameters(struct seq_file *m, struct sb_reader *reader)
{
	sb_settings_put(reader->instance, &reader->printer.out, false);
	sb_reader_flush(reader, m);
	return 0;
}

/* The summary of every call that the history has seen. It is empty if no history is kept. */
static int show_all_calls(struct seq_file *m, struct sb_reader *reader)
{
	struct sb_instance *own = reader->instance, *recorder = sb_get_recorder();
	int err;

	if (!recorder)
		return 0;
	reader->instance = recorder;
	err = sb_show_summary(m, reader);
	reader->instance = own;
	sb_instance_put(recorder);
	return err;
}

#define REPORT(name, show) \
	(&(const struct sb_served){ name, &report_fops, report_open, show })

/* The last five are only for the command, and are not in debugfs. */
#define NR_PRIVATE_KINDS	5

static const struct sb_served *const kinds[] = {
	&sb_served_trace,
	&sb_served_pipe,
	REPORT("stats", sb_show_stats),
	REPORT("summary", sb_show_summary),
	REPORT("locks", sb_show_locks),
	&sb_served_blocked,
	&sb_served_history,
	&sb_served_running,
	&sb_served_waiting,
	&sb_served_watched,
	REPORT("parameters", show_parameters),
	REPORT("all_calls", show_all_calls),
};

const struct sb_served *sb_served_named(const char *name)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(kinds[i]->name, name))
			return kinds[i];
	return NULL;
}

/* Ask sb_may_open() first. After an error, the file has nothing to release. */
int sb_open_file(struct file *file, const struct sb_opening *opening)
{
	int err = opening->kind->open(file, opening);

	if (err) {
		opening->kind->fops->release(file_inode(file), file);
		file->private_data = NULL;
	}
	return err;
}

/* Only trace opens for writing: as in tracefs, an open that truncates it clears the instance. */
int sb_open_in_debugfs(struct inode *inode, struct file *file)
{
	const struct sb_served *kind = inode->i_private;
	struct sb_instance *instance = sb_default_instance();
	struct sb_opening opening;
	int err = sb_may_open();

	if (!err && file->f_mode & FMODE_WRITE && !kind->fops->write)
		err = -EACCES;
	if (err)
		return err;
	if (file->f_mode & FMODE_WRITE && file->f_flags & O_TRUNC)
		sb_instance_clear(instance);
	opening = (struct sb_opening){ kind, instance, sb_options_of(instance) };
	return file->f_mode & FMODE_READ ? sb_open_file(file, &opening) : 0;
}

int sb_files_init(void)
{
	struct dentry *made;
	unsigned int i;

	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	made = directory;
	/* Under lockdown, debugfs opens only files that have no write bit. */
	for (i = 0; i < ARRAY_SIZE(kinds) - NR_PRIVATE_KINDS && !IS_ERR(made); i++)
		made = debugfs_create_file(kinds[i]->name, 0400, directory, (void *)kinds[i],
					   kinds[i]->fops);
	if (IS_ERR(made)) {
		pr_err("cannot create files in debugfs (%pe)%s\n", made,
		       made == ERR_PTR(-ENOMEM) ? "" : "; was the kernel booted with debugfs=off?");
		return PTR_ERR(made);
	}
	return sb_control_init();
}

/* Also after a failed init. */
void sb_files_exit(void)
{
	sb_control_exit();
	debugfs_remove(directory);
}
