/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Capture
 *
 * The functions that copy facts from a task into a record. They do not know what a call's
 * arguments mean. The types in decode/ know that, and call them.
 *
 * Capture normally runs in the traced task with preemption off, so it must not sleep, allocate or
 * fault a page in. A reader also runs the entry half of capture for a task that is asleep. Code in
 * that half therefore gets the task from sb_subject(), and never uses current.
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

/* The values of the environment parameter. They are bits, so that they can also form a set. */
enum sb_environment { SB_WITH_NAMES = 1, SB_WITH_VALUES = 2 };

/**
 * struct sb_capture - a record's facts while they are being added
 * @view: the facts so far
 * @buffer: the same bytes as a writable pointer
 * @remote: the thread that made the call, if that is not current
 * @remote_mm: the address space of @remote
 * @known_paths: the entries of the path cache in decode/common/file.c that belong to this call
 * @capacity: the most that the facts may take of @buffer
 * @first_try: while @retrying, the size of the facts that were captured before
 * @data_size: the most bytes of a data buffer that any instance wants
 * @call_flags: flags to add to the call, which say what was left out and what is left to do
 * @missed: the slots whose input could not be read
 * @retrying: the input in those slots is being read again
 * @returning: the call has returned, and its output is being captured
 * @is_before_data: the data that is to be sent may not be in its buffer yet
 * @holds_remote_lock: the mmap lock of @remote_mm is held. A second attempt to take it would fail
 *   if a writer were waiting.
 * @environment: at the exit of an exec, each enum sb_environment that some instance wants
 */
struct sb_capture {
	struct sb_view view;
	void *buffer;
	struct task_struct *remote;
	struct mm_struct *remote_mm;
	u64 known_paths;
	u32 capacity;
	u32 first_try;
	u16 data_size;
	u16 call_flags;
	u8 missed;
	bool retrying;
	bool returning;
	bool is_before_data : 1;
	bool holds_remote_lock : 1;
	u8 environment : 2;
};

/* Returns the thread whose call is being captured. */
static inline struct task_struct *sb_subject(const struct sb_capture *cap)
{
	return cap->remote ?: current;
}

/* Returns how many bytes of data the next fact can hold. */
static inline size_t sb_capture_room(const struct sb_capture *cap)
{
	size_t used = cap->view.size + sizeof(struct sb_fact);

	return used < cap->capacity ? cap->capacity - used : 0;
}

/*
 * Marks the call as lacking a fact of @kind. Any missing fact may have named a file or led to one,
 * so the paths filter can no longer be sure. A missing name of an fd does not mark the line as
 * cut, because the fd itself shows it.
 */
static inline void sb_leave_out(struct sb_capture *cap, enum sb_fact_kind kind)
{
	cap->call_flags |= SB_CALL_FEW_FILES;
	if (kind != SB_FACT_FILE && kind != SB_FACT_NO_FILE)
		cap->call_flags |= SB_CALL_CUT;
}

/* Asks a reader to call the .finish functions of the call's types. */
static inline void sb_ask_reader(struct sb_capture *cap)
{
	cap->call_flags |= SB_CALL_UNFINISHED;
}

/*
 * Charges one step through the arguments to the budget. Returns false, and marks the call as cut,
 * if the budget does not cover it.
 */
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

/*
 * During a retry, returns the fact if it was captured at entry, since that copy is the one to
 * keep. Returns NULL otherwise.
 */
static inline struct sb_fact *sb_fact_from_entry(struct sb_capture *cap, enum sb_fact_kind kind,
						 u64 key)
{
	return unlikely(cap->retrying) ? sb_fact_from_first_try(cap, kind, key) : NULL;
}

/*
 * Starts a fact with room for @len bytes. The caller fills in the data and calls sb_fact_commit(),
 * or simply abandons the fact. Returns NULL if there is no room, or if a retry finds that the fact
 * already exists.
 */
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

/* Adds notes that an earlier call has produced. Returns false, adding none, if they do not fit. */
static inline bool sb_copy_notes(struct sb_capture *cap, const void *facts, u32 size)
{
	if (cap->view.size + size > cap->capacity)
		return false;
	memcpy(cap->buffer + cap->view.size, facts, size);
	cap->view.size += size;
	cap->view.work += size;
	cap->view.slot = SB_NOTES;
	return true;
}

/* Discards all facts after the first @size bytes. */
static inline void sb_capture_rewind(struct sb_capture *cap, u32 size)
{
	cap->view.size = size;
	cap->view.next = 0;
	cap->known_paths = 0;
}

/* Those that return a fact return NULL if the memory cannot be read or the record is full. */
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

/*
 * Returns a capture with which a reader can add facts to its own copy of a record. The copy must
 * have room for SB_READER_RECORD_MAX bytes.
 */
static inline struct sb_capture sb_reopen(struct sb_record *record)
{
	return (struct sb_capture){
		.view = sb_view_of_record(record), .buffer = record->facts,
		.capacity = SB_READER_FACTS_MAX,
	};
}

long sb_string_length(struct sb_capture *cap, u64 address, size_t most);

/*
 * These read user memory without making a fact of it, and return false if they cannot. If
 * sb_peek() fails at a call's entry, the slot is captured again at its exit.
 */
bool sb_read_user(struct sb_capture *cap, void *to, u64 address, size_t len);
bool sb_peek(struct sb_capture *cap, void *to, u64 address, size_t len);

/* subset.c */

/**
 * struct sb_fact_subset - which of a call's facts one instance gets
 * @only_for: identifies the instance, as in struct sb_view. Facts that are private to other
 *   instances are left out.
 * @is_unsure: the instance has an SB_FACT_UNSURE, which must survive even if the copy is cut
 * @data_size: data buffers are cut to this size, or left out if it is 0
 * @mark: the point in the budget at which the copy has to stop; see budget.h
 * @unwanted: the set of the kinds of fact that are left out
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

/* open_file.c */

typedef long (*sb_look_t)(struct sb_capture *cap, struct file *file, void *arg);

long sb_look_at_file(struct sb_capture *cap, int fd, sb_look_t look, void *arg);
void sb_open_files_exit(void);

/*
 * Returns true if no other thread shares the fd table. Nobody can then close a file while we look
 * at it, so it needs no reference. That is worth knowing, because several processes can have the
 * same file open, and the call itself would not have written to the cache line of its count.
 */
static inline bool sb_has_own_files(const struct sb_capture *cap)
{
	/* As in fdget(), the acquire shows us what the table's last other user did to it. */
	return !cap->remote && atomic_read_acquire(&current->files->count) == 1;
}

unsigned int sb_fd_table_size(const struct sb_capture *cap);

/* remote.c */

/* Returns the task that has @tid in the initial pid namespace, which lines use, or NULL. */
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
