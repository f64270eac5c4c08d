/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: io_uring's operations
 *
 * An operation is a call that begins in one probe and ends in another, perhaps in another
 * task. In between it is an op. uring_hooks.c reads the kernel's structures, uring.c takes
 * the operation through the stages of a call, and inflight.c keeps it meanwhile.
 */
#ifndef SB_URING_H
#define SB_URING_H

#include "decode/io_uring/io_uring.h"
#include "instance/instance.h"

struct io_kiocb;
struct tracepoint;

/**
 * struct sb_submission - an operation that the kernel has taken from a ring
 * @ring: never dereferenced
 * @request: the kernel's, which it uses again once the operation is over
 * @sqe: our copy of the entry
 * @file: the registered file that it names, if that can be told now
 * @is_rewritten: the program has changed the entry since the kernel read it
 * @is_skipped: the kernel will post no success
 * @is_queued: it runs after others, which can change its data and its registered file
 * @is_polled: current is the ring's polling thread
 * @is_32bit: the ring's ABI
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
 * struct sb_completion - a result
 * @ring: never dereferenced
 * @request: whose it is; NULL if the kernel does not say
 * @file: the one that @request used, if any
 * @user_data: as in the completion queue entry
 * @res: likewise
 * @flags: likewise
 * @marks: as in struct sb_uring_entry
 * @submitter: with @request, the task that submitted it
 * @opcode: with @request, its opcode
 * @is_polled: @submitter is the ring's polling thread
 * @is_32bit: the ring's ABI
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
 * @call: its nr counts places in the table from 1, and is 0 if it has none
 * @masks: its instances
 * @mm: the submitter's, only to be compared
 * @files: likewise
 * @facts_size: of the facts that go with it
 * @returning: the slots that may have output
 * @late: the slots whose data is to be read at completion
 * @unnamed: the slot of a registered file that has no name yet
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
/* The bytes of facts that each is sure to have room for. */
#define SB_INFLIGHT_FACTS		272
/* The most that sb_inflight_find() takes; see budget.h. */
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

/* With the lock on settings, after the gates have changed. */
void sb_uring_update(void);
bool sb_request_has_result(const struct io_kiocb *request, const struct sb_completion *completion);

/* uring.c. The first two need preemption off. */
void sb_uring_submitted(const struct sb_submission *submission);
void sb_uring_completed(struct sb_completion *completion);
bool sb_is_last_result(const struct sb_record *record);

/* inflight.c. For a probe: */
bool sb_inflight_begin(const struct sb_submission *submission, struct sb_inflight_op *op,
		       const void *facts);
bool sb_inflight_find(struct sb_completion *completion, struct sb_inflight_op *op, void *facts);
void sb_inflight_forget_request(const struct io_kiocb *request);
void sb_inflight_change_user_data(const void *ring, u64 old, u64 new);

/* With the lock on settings: */
void sb_inflight_init(void);
void sb_inflight_exit(void);
void sb_inflight_forget(u32 instances);

/* For a reader, as sb_visit_open_calls(): */
int sb_visit_inflight_ops(sb_visit_t visit, struct sb_record *buffer, void *arg);

#endif
