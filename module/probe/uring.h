/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: io_uring's operations
 *
 * An operation is traced like a call, except that it begins in one probe and ends in another,
 * perhaps in a different task. uring_hooks.c reads the kernel's structures, uring.c takes the
 * operation through the stages of a call, and inflight.c keeps it between its submission and its
 * last result. The arguments are decoded elsewhere, in decode/io_uring/.
 */
#ifndef SB_URING_H
#define SB_URING_H

#include "decode/io_uring/io_uring.h"
#include "instance/instance.h"

struct io_kiocb;
struct tracepoint;

/**
 * struct sb_submission - an operation that the kernel has taken from a ring
 * @ring: identifies the ring, and is never dereferenced
 * @request: the kernel's request, which it reuses once the operation is over
 * @sqe: our copy of the submission queue entry
 * @file: the registered file that the entry names, if that is known yet
 * @is_rewritten: the program has changed the entry since the kernel read it
 * @is_skipped: the kernel will post no completion if the operation succeeds
 * @is_queued: it runs after other operations, which can change its data and its registered file
 * @is_polled: current is the ring's polling thread
 * @is_32bit: the ring belongs to a 32-bit program
 */
struct sb_submission {
	const void *ring;
	const struct io_kiocb *request;
	struct io_uring_sqe sqe;
	struct file *file;
	bool is_rewritten;
	bool is_skipped;
	bool is_queued;
	bool is_polled;
	bool is_32bit;
};

/**
 * struct sb_completion - one result of an operation
 * @ring: identifies the ring, and is never dereferenced
 * @request: the request that has this result, or NULL if the kernel does not say
 * @file: the file that @request used, if any
 * @user_data: as in the completion queue entry
 * @res: as in the completion queue entry
 * @flags: as in the completion queue entry
 * @marks: as in struct sb_uring_entry
 * @submitter: the task that submitted @request, if there is one
 * @opcode: the opcode of @request, if there is one
 * @is_polled: @submitter is the ring's polling thread
 * @is_32bit: the ring belongs to a 32-bit program
 */
struct sb_completion {
	const void *ring;
	const struct io_kiocb *request;
	struct file *file;
	u64 user_data;
	s32 res;
	u32 flags;
	u8 marks;
	struct task_struct *submitter;
	u8 opcode;
	bool is_polled;
	bool is_32bit;
};

/**
 * struct sb_inflight_op - an operation between its submission and its last result
 * @call: the operation as a call. Its nr is one more than its index in the table, or 0 if it is
 *   not in the table.
 * @masks: the instances that want it
 * @mm: the submitter's address space, which is compared and never dereferenced
 * @files: the submitter's fd table, which is also only compared
 * @facts_size: the size of the facts that are stored with it
 * @returning: the slots that may have output
 * @late: the slots whose data is to be read at completion
 * @unnamed: the bit for the slot of a registered file that has not been named yet
 */
struct sb_inflight_op {
	struct sb_call call;
	struct sb_instance_masks masks;
	const struct mm_struct *mm;
	const struct files_struct *files;
	u32 facts_size;
	u8 returning;
	u8 late;
	u8 unnamed;
};

#define SB_INFLIGHT_MAX		16384
/* Every tracked operation has room for at least this many bytes of facts. */
#define SB_INFLIGHT_FACTS		272
/* The most work that sb_inflight_find() does; see budget.h. */
#define SB_INFLIGHT_SEARCH_COST	45000

static inline unsigned int sb_uring_id(u8 opcode)
{
	return SB_ID_URING + array_index_nospec(min_t(unsigned int, opcode, SB_NR_URING_ROWS - 1),
						SB_NR_URING_ROWS);
}

static inline u8 sb_uring_traits(unsigned int id)
{
	return sb_uring_ops[id - SB_ID_URING].traits;
}

/* hooks.c */
struct tracepoint *sb_find_tracepoint(const char *name);

/* uring_hooks.c */

void sb_uring_update(void);
bool sb_request_has_result(const struct io_kiocb *request, const struct sb_completion *completion);

/* uring.c */
void sb_uring_submitted(const struct sb_submission *submission);
void sb_uring_completed(struct sb_completion *completion);
bool sb_is_last_result(const struct sb_record *record);

/* inflight.c. These are for the probes. */
bool sb_inflight_begin(const struct sb_submission *submission, struct sb_inflight_op *op,
		       const void *facts);
bool sb_inflight_find(struct sb_completion *completion, struct sb_inflight_op *op, void *facts);
void sb_inflight_forget_request(const struct io_kiocb *request);
void sb_inflight_change_user_data(const void *ring, u64 old, u64 new);

/* These are for changes of the settings. */
void sb_inflight_init(void);
void sb_inflight_exit(void);
void sb_inflight_forget(u32 instances);

/* This is for readers, and may sleep. */
int sb_visit_inflight_ops(sb_visit_t visit, struct sb_record *buffer, void *arg);

#endif
