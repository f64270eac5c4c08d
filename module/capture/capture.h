/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Capture
 *
 * How facts are copied from a task. It runs in the traced task with preemption off, so
 * nothing may sleep, allocate or fault a page in. A reader also runs the entry half for a
 * task that is asleep, so that half asks sb_subject() and never uses current.
 */
#ifndef SB_CAPTURE_H
#define SB_CAPTURE_H

#include <linux/fdtable.h>
#include <linux/file.h>
#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>
#include <linux/uaccess.h>

#include "base/locking.h"
#include "record.h"

struct sb_capture {
	struct sb_view view;	/* the facts so far */
	void *buffer;		/* the same, to append to */
	struct task_struct *remote;	/* the caller, if it is not current */
	struct mm_struct *remote_mm;
	u64 known_paths;	/* the entries of file.c's table that are this call's */
	u32 capacity;
	u32 first_try;		/* while @retrying, the size of the facts from before */
	u16 data_size;		/* the most that any instance wants of a data buffer */
	u16 call_flags;		/* to add to the call's: what was left out, and what is to do */
	u8 missed;		/* slots with input that could not be read */
	bool retrying;		/* at exit, reading that input again */
	bool returning;		/* at exit, looking for output */
	bool is_before_data : 1;	/* what is to be sent may not be in its buffer yet */
	bool holds_remote_lock : 1;	/* of @remote_mm; a second try would fail behind a writer */
};

static inline struct task_struct *sb_subject(const struct sb_capture *cap)
{
	return cap->remote ?: current;
}

/* The most that the next fact can hold. */
static inline size_t sb_capture_room(const struct sb_capture *cap)
{
	size_t used = cap->view.size + sizeof(struct sb_fact);

	return used < cap->capacity ? cap->capacity - used : 0;
}

/* What is lost may have named a file, or led to one. An fd shows that by itself. */
static inline void sb_leave_out(struct sb_capture *cap, enum sb_fact_kind kind)
{
	cap->call_flags |= SB_CALL_FEW_FILES;
	if (kind != SB_FACT_FILE && kind != SB_FACT_NO_FILE)
		cap->call_flags |= SB_CALL_CUT;
}

/* Have a reader call the .finish of the call's types. */
static inline void sb_ask_reader(struct sb_capture *cap)
{
	cap->call_flags |= SB_CALL_UNFINISHED;
}

/* For one step through the arguments. Once this fails, the line says that it was cut. */
static inline bool sb_capture_afford(struct sb_capture *cap, long cost)
{
	if (likely(sb_afford(&cap->view.work, cost, SB_UNTIL_ARGUMENTS)))
		return true;
	sb_leave_out(cap, SB_FACT_MEMORY);
	return false;
}

static inline void sb_capture_retry(struct sb_capture *cap)
{
	cap->retrying = true;
	cap->first_try = cap->view.size;
}

struct sb_fact *sb_fact_from_first_try(struct sb_capture *cap, enum sb_fact_kind kind, u64 key);

/* On a retry, what was read at entry stands. */
static inline struct sb_fact *sb_fact_from_entry(struct sb_capture *cap, enum sb_fact_kind kind,
						 u64 key)
{
	return unlikely(cap->retrying) ? sb_fact_from_first_try(cap, kind, key) : NULL;
}

/* Begin a fact, fill its data, then commit it; or just abandon it. */
static inline struct sb_fact *sb_fact_begin(struct sb_capture *cap, enum sb_fact_kind kind, u64 key,
					    size_t len)
{
	struct sb_fact *fact = cap->buffer + cap->view.size;

	if (sb_fact_from_entry(cap, kind, key))
		return NULL;
	if (len > cap->capacity || cap->view.size + sb_fact_size(len) > cap->capacity) {
		sb_leave_out(cap, kind);
		return NULL;
	}
	*fact = (struct sb_fact){
		.key = key, .len = len, .kind = kind, .slot = cap->view.slot,
		.only_for = cap->view.only_for,
	};
	return fact;
}

static inline void sb_fact_commit(struct sb_capture *cap, const struct sb_fact *fact)
{
	cap->view.size += sb_fact_size(fact->len);
}

/* Forget the facts that came after the first @size bytes. */
static inline void sb_capture_rewind(struct sb_capture *cap, u32 size)
{
	cap->view.size = size;
	cap->view.next = 0;
	cap->known_paths = 0;
}

/* These return NULL if the memory cannot be read or the record is full. */
struct sb_fact *sb_capture_bytes(struct sb_capture *cap, enum sb_fact_kind kind, u64 key,
				 const void *bytes, size_t len);
struct sb_fact *sb_capture_part(struct sb_capture *cap, u64 key, u64 address, u64 len, size_t most);
void sb_capture_data_as(struct sb_capture *cap, u64 key, u64 address, u64 len);
struct sb_fact *sb_capture_extensible(struct sb_capture *cap, u64 address, u64 len, size_t known);
struct sb_fact *sb_capture_string_as(struct sb_capture *cap, u64 key, u64 address, size_t max);

static inline struct sb_fact *sb_capture_memory(struct sb_capture *cap, u64 address, size_t len)
{
	return sb_capture_part(cap, address, address, len, len);
}

static inline void sb_capture_data(struct sb_capture *cap, u64 address, u64 len)
{
	sb_capture_data_as(cap, address, address, len);
}

static inline struct sb_fact *sb_capture_string(struct sb_capture *cap, u64 address, size_t max)
{
	return sb_capture_string_as(cap, address, address, max);
}

static inline void sb_capture_number(struct sb_capture *cap, u64 key, u64 number)
{
	sb_capture_bytes(cap, SB_FACT_NUMBER, key, &number, sizeof(number));
}

static inline struct sb_fact *sb_capture_note(struct sb_capture *cap, enum sb_fact_kind kind,
					      u64 key, const void *bytes, size_t len)
{
	cap->view.slot = SB_NOTES;
	return sb_capture_bytes(cap, kind, key, bytes, len);
}

/* For a reader to add to its copy of a record, of SB_READER_RECORD_MAX bytes. */
static inline struct sb_capture sb_reopen(struct sb_record *record)
{
	return (struct sb_capture){
		.view = sb_view_of_record(record), .buffer = record->facts,
		.capacity = SB_READER_FACTS_MAX,
	};
}

long sb_string_length(struct sb_capture *cap, u64 address, size_t most);

/* Read user memory without keeping it. After sb_peek() fails, exit tries again. */
bool sb_read_user(struct sb_capture *cap, void *to, u64 address, size_t len);
bool sb_peek(struct sb_capture *cap, void *to, u64 address, size_t len);

/* subset.c */

/**
 * struct sb_fact_subset - which of a call's facts one instance gets
 * @only_for: as in struct sb_view; the facts of other instances are left out
 * @is_unsure: the instance has an SB_FACT_UNSURE, which no cut may take
 * @data_size: data buffers are cut to this, or left out if it is 0
 * @mark: where the copy has to stop; see budget.h
 * @unwanted: a bit for each enum sb_fact_kind that is left out
 */
struct sb_fact_subset {
	u8 only_for;
	bool is_unsure;
	u16 data_size;
	int mark;
	u64 unwanted;
};

u32 sb_copy_subset(struct sb_view *view, const struct sb_fact_subset *subset, void *to,
		   u16 *call_flags);
void sb_capture_shrink(struct sb_capture *cap, size_t most);

/* open_file.c: the subject's open files, in ways that do not sleep. */

typedef long (*sb_look_t)(struct sb_capture *cap, struct file *file, void *arg);

long sb_look_at_file(struct sb_capture *cap, int fd, sb_look_t look, void *arg);
void sb_open_files_exit(void);

/*
 * Then nobody can close them, and they need no reference. Processes can share a file, so
 * its count is a cache line that the call itself would have left alone.
 */
static inline bool sb_has_own_files(const struct sb_capture *cap)
{
	/* As in fdget(): we see what the last other user of the table did to it. */
	return !cap->remote && atomic_read_acquire(&current->files->count) == 1;
}

unsigned int sb_fd_table_size(const struct sb_capture *cap);

/* remote.c: another task, from a reader, without stopping it or faulting a page in. */

/* The task that lines call @tid, or NULL. */
static inline struct task_struct *sb_find_task(pid_t tid)
{
	sb_assert_rcu_read_locked();
	return pid_task(find_pid_ns(tid, &init_pid_ns), PIDTYPE_PID);
}

struct task_struct *sb_get_task(pid_t tid);
bool sb_remote_lock(struct mm_struct *mm);
bool sb_remote_is_shared(struct mm_struct *mm, u64 address, bool otherwise);
size_t sb_remote_read(const struct sb_capture *cap, void *to, u64 address, size_t len);

#endif
