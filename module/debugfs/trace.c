// SPDX-License-Identifier: GPL-2.0
/*
 * trace: a header, the rings as of the open, then the calls that were still running.
 * running has only those last calls, for a reader that gets the others from trace_pipe.
 */
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/ktime.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "base/memory.h"
#include "files.h"
#include "probe/uring.h"
#include "settings/settings.h"

struct trace {
	struct sb_reader reader;
	struct sb_ring *snapshot;
	struct sb_merge *merge;	/* NULL for running */
	struct sb_counts counts;
	struct xarray running;	/* records, by key_of() */
	char *header;

	loff_t index;		/* of @item; the header is 0 */
	struct sb_item item;
	unsigned long next_key;
	bool rings_done;
	bool is_printed;	/* seq_file may show an item twice, and its text is kept for that */
	struct sb_record *inspected;	/* room to add to a running call */
};

/* A thread's call, and then its io_uring operations. */
static unsigned long key_of(const struct sb_call *call)
{
	return (SB_INFLIGHT_MAX + 1UL) * call->tid + (sb_is_uring(call->id) ? call->nr : 0);
}

/* A call from under earlier filters still gets its line when it ends, but is not listed. */
static bool passes_now(const struct sb_filter *filter, const struct sb_record *record)
{
	struct sb_view view = sb_view_of_record(record);
	const struct sb_call *call = &record->call;
	struct task_struct *task;
	bool passes;

	/* Preemption is off, as in a probe. */
	view.work = 0;
	rcu_read_lock();
	preempt_disable();
	task = sb_find_task(call->tid);
	passes = task && (task != current || sb_is_uring(call->id)) &&
		 (test_bit(call->id, filter->selected) ||
		  sb_syscalls[call->id].flags & SB_RESUMES) && sb_filter_thread(filter, task) &&
		 sb_filter_outcome(filter, &view, record->end - call->start, false) != SB_FAILS;
	preempt_enable();
	rcu_read_unlock();
	return passes;
}

static int keep_running(struct sb_record *record, const struct sb_instance_masks *masks, void *arg)
{
	struct trace *trace = arg;
	const struct sb_instance *instance = trace->reader.instance;
	void *copy, *old;

	record->end = sb_time_for(&record->call);
	if (!sb_restrict_record(instance, masks, record) || record->call.flags & SB_CALL_NO_LINE ||
	    !passes_now(&instance->filter, record))
		return 0;

	copy = sb_alloc(record->size);
	if (!copy)
		return -ENOMEM;
	old = xa_store(&trace->running, key_of(&record->call), memcpy(copy, record, record->size),
		       GFP_KERNEL);
	sb_free(xa_is_err(old) ? copy : old);
	return xa_err(old);
}

/*
 * Returns true if @record is that of the @running call, or ended after that call was copied. A
 * later start would prove nothing, since the probes' clock can step back.
 */
static bool supersedes(const struct sb_record *record, const struct sb_record *running)
{
	return record->call.start == running->call.start || record->end > running->end;
}

/* Running calls are copied before the rings, so that one which ends in between is in both. */
static void drop_if_finished(struct trace *trace, const struct sb_record *record)
{
	const struct sb_record *running = xa_load(&trace->running, key_of(&record->call));

	if (running && supersedes(record, running) && !sb_is_of_watch(&record->call) &&
	    (!sb_is_uring(record->call.id) || sb_is_last_result(record)))
		sb_free(xa_erase(&trace->running, key_of(&record->call)));
}

static int make_header(struct trace *trace)
{
	struct sb_printer *p = sb_reader_restart(&trace->reader);
	const struct sb_counts *counts = &trace->counts;
	u64 unjudged = atomic64_read(&trace->reader.instance->losses.unjudged);

	sb_printf(&p->out, "# sysbeauty %s\n# entries-in-buffer/entries-written: %llu/%llu\n",
		  THIS_MODULE->version, counts->buffered, counts->calls);
	sb_puts(&p->out, "# filters:");
	sb_settings_put(trace->reader.instance, &p->out, true);
	sb_puts(&p->out, "\n# complete-since: ");
	sb_print_time(p, counts->complete_since + NSEC_PER_USEC - 1, 0);
	if (unjudged)
		sb_printf(&p->out, "\n# unjudged: %llu", unjudged);
	sb_puts(&p->out, p->options.brief ? "\n#\n#START  TOOK" : "\n#\n#    START ( DURATION):");
	sb_puts(&p->out, " COMM/TID CALL = RESULT\n");
	trace->header = kmemdup_nul(trace->reader.text, sb_reader_len(&trace->reader), GFP_KERNEL);
	sb_reader_restart(&trace->reader);
	return trace->header ? 0 : -ENOMEM;
}

static int take_snapshot(struct trace *trace, bool with_rings)
{
	struct sb_instance *instance = trace->reader.instance;
	u64 lost;
	int err;

	trace->inspected = sb_alloc(SB_READER_RECORD_MAX);
	if (!trace->inspected)
		return -ENOMEM;
	err = sb_visit_open_calls(keep_running, trace->inspected, trace) ?:
	      sb_visit_inflight_ops(keep_running, trace->inspected, trace);
	if (err || !with_rings)
		return err;

	if (mutex_lock_killable(&instance->buffer.lock))
		return -EINTR;
	trace->snapshot = sb_buffer_snapshot(&instance->buffer);
	if (trace->snapshot)
		sb_buffer_count(&instance->buffer, trace->snapshot, &trace->counts);
	mutex_unlock(&instance->buffer.lock);

	trace->merge = trace->snapshot ? sb_merge_create(&instance->buffer, trace->snapshot) : NULL;
	return trace->merge ? sb_settle(instance, &lost) ?: make_header(trace) : -ENOMEM;
}

static void rewind(struct trace *trace)
{
	if (trace->merge) {
		sb_merge_rewind(trace->merge);
		sb_merge_refill(trace->merge, U64_MAX);
	}
	sb_stream_restart(trace->reader.stream);
	trace->index = 0;
	trace->next_key = 0;
	trace->rings_done = false;
}

static bool at_end(const struct trace *trace)
{
	return trace->index && !trace->item.record && !trace->item.lost;
}

static void step(struct trace *trace)
{
	struct sb_item *item = &trace->item;

	if (trace->index++ && !trace->rings_done)
		sb_merge_advance(trace->merge, item, true);
	trace->is_printed = false;
	trace->rings_done = !trace->merge || !sb_merge_peek(trace->merge, item);
	if (trace->rings_done) {
		item->lost = 0;
		item->record = xa_find(&trace->running, &trace->next_key, ULONG_MAX, XA_PRESENT);
		trace->next_key++;
	} else if (item->record) {
		drop_if_finished(trace, item->record);
	}
}

static void *trace_start(struct seq_file *m, loff_t *pos)
{
	struct trace *trace = m->private;

	if (!*pos || *pos < trace->index)
		rewind(trace);
	while (trace->index < *pos && !at_end(trace)) {
		step(trace);
		cond_resched();
	}
	return at_end(trace) ? NULL : trace;
}

static void *trace_next(struct seq_file *m, void *v, loff_t *pos)
{
	++*pos;
	return trace_start(m, pos);
}

static void trace_stop(struct seq_file *m, void *v)
{
}

/* As sb_finish(). */
static int finish_item(struct trace *trace)
{
	struct sb_record *record = trace->item.record;
	int has_line;

	if (trace->rings_done) {
		record = memcpy(trace->inspected, record, record->size);
		if (!sb_is_uring(record->call.id) &&
		    !sb_inspect_open_call(trace->reader.instance, record))
			return 0;
	}
	has_line = sb_finish(trace->reader.instance, record);
	if (has_line > 0)
		trace->item.record = record;
	return has_line;
}

static int trace_show(struct seq_file *m, void *v)
{
	struct trace *trace = v;

	if (!trace->index) {
		if (trace->header && !trace->reader.printer.options.json && !trace->reader.stream)
			seq_puts(m, trace->header);
		return 0;
	}
	if (!trace->is_printed) {
		int has_line = trace->item.lost ? 1 : finish_item(trace);

		if (has_line <= 0)
			return has_line ?: SEQ_SKIP;
		sb_reader_restart(&trace->reader);
		sb_reader_print(&trace->reader, &trace->item);
		trace->is_printed = true;
	}
	seq_write(m, trace->reader.text, sb_reader_len(&trace->reader));
	return 0;
}

static const struct seq_operations trace_ops = {
	.start = trace_start,
	.next = trace_next,
	.stop = trace_stop,
	.show = trace_show,
};

static int trace_release(struct inode *inode, struct file *file)
{
	const struct seq_file *m = file->private_data;
	struct trace *trace;

	if (!m)
		return 0;
	trace = m->private;
	sb_free_all(&trace->running);
	sb_free(trace->inspected);
	kfree(trace->header);
	sb_free(trace->merge);
	sb_buffer_free_snapshot(trace->snapshot);
	sb_reader_close(&trace->reader);
	return seq_release_private(inode, file);
}

static int trace_open(struct file *file, const struct sb_opening *opening)
{
	struct trace *trace = __seq_open_private(file, &trace_ops, sizeof(*trace));

	if (!trace)
		return -ENOMEM;
	xa_init(&trace->running);
	return sb_reader_open(&trace->reader, opening, SB_LINE_MAX, false) ?:
	       take_snapshot(trace, opening->kind == &sb_served_trace);
}

/* It is the open that clears. */
static ssize_t trace_write(struct file *file, const char __user *text, size_t len, loff_t *pos)
{
	return len;
}

static loff_t trace_llseek(struct file *file, loff_t offset, int whence)
{
	return file->f_mode & FMODE_READ ? seq_lseek(file, offset, whence) : 0;
}

static const struct file_operations trace_fops = {
	.owner = THIS_MODULE,
	.open = sb_open_in_debugfs,
	.read = seq_read,
	.write = trace_write,
	.llseek = trace_llseek,
	.release = trace_release,
};

const struct sb_served sb_served_trace = { "trace", &trace_fops, trace_open };
const struct sb_served sb_served_running = { "running", &trace_fops, trace_open };
