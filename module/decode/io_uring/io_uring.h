/* SPDX-License-Identifier: GPL-2.0 */
/* io_uring: its three calls, and the operations that pass through its rings. */
#ifndef SB_IO_URING_H
#define SB_IO_URING_H

#include <uapi/linux/io_uring.h>

#include "decode/common/common.h"

/* What the oldest supported kernel's header lacks. */
#define SB_SETUP_NO_SQARRAY	BIT(16)
#define SB_SETUP_SQE_MIXED	BIT(19)
#define SB_SEND_VECTORIZED	BIT(5)

#define SB_URING_FLAGS(names)	SB_TYPE(SB_FLAGS(names, u32), .prefix = "IORING_")

extern const struct sb_row sb_io_uring_rows[];

/* io_uring.c */
extern const struct sb_type sb_uring_params, sb_uring_setup_result;
extern const struct sb_type sb_uring_enter_fd, sb_uring_enter_flags, sb_uring_enter_arg;

/* register.c */
extern const struct sb_type sb_uring_register_fd, sb_uring_register_op, sb_uring_register_arg;

/* operations.c */

/* The members of a submission queue entry that an argument can come from. */
enum sb_sqe_source {
	SB_SQE_FD = 1,
	SB_SQE_OFF,		/* or addr2 */
	SB_SQE_ADDR,
	SB_SQE_LEN,
	SB_SQE_FLAGS,		/* the opcode's own, such as open_flags */
	SB_SQE_GROUP,
	SB_SQE_INDEX,		/* file_index, or splice_fd_in */
	SB_SQE_ADDR_LEN,
	SB_SQE_ADDR3,
	SB_SQE_OPCODE,
	SB_SQE_ADDR_OR_LEN,	/* a length that has moved to a wider member */
	SB_SQE_OFF_OR_LEN,
};

/* sb_uring_op.traits */
#define SB_URING_SENDS		BIT(0)	/* it reads data through SB_URING_DATA_SLOT as it runs */
#define SB_URING_REPEATS	BIT(1)	/* it can have more than one result */
#define SB_URING_NOTIFIES	BIT(2)	/* of which the last says that its buffer is free */
#define SB_URING_WIDE		BIT(3)	/* it takes two entries of a ring with mixed sizes */

#define SB_URING_DATA_SLOT	1

/**
 * struct sb_uring_op - how one opcode is decoded
 * @row: its arguments, in the places where the types of its syscall expect them
 * @from: the enum sb_sqe_source of each
 * @traits: see above
 * @fields: members of the entry that follow the arguments; may be NULL
 */
struct sb_uring_op {
	struct sb_row row;
	u8 from[SB_NR_ARGS];
	u8 traits;
	const struct sb_member *fields;
};

extern const struct sb_uring_op sb_uring_ops[];

/* entry.c */

/* sb_uring_entry.marks */
#define SB_URING_SKIPPED	BIT(0)	/* the program asked not to be told */
#define SB_URING_OVERFLOWED	BIT(1)	/* the completion queue was full */
#define SB_URING_GUESSED	BIT(2)	/* the result could be another operation's */

/* An SB_FACT_URING: what was submitted, and what came back besides the result. */
struct sb_uring_entry {
	struct io_uring_sqe sqe;
	u32 cqe_flags;
	u8 marks;
};

/* NULL only if an instance's subset of the facts was cut to nothing. */
static inline const struct sb_uring_entry *sb_uring_entry_of(const struct sb_view *view)
{
	const struct sb_fact *fact = view->facts;

	return view->size && fact->kind == SB_FACT_URING ? (const void *)fact->data : NULL;
}

u64 sb_sqe_value(const struct io_uring_sqe *sqe, enum sb_sqe_source source);
const struct sb_type *sb_uring_cancelled_fd(u32 flags);

/* The fd of an operation: under IOSQE_FIXED_FILE an index, whose file only a probe can name. */
extern const struct sb_type sb_uring_file;
/* An fd that is made or closed, unless file_index puts a registered file in its place. */
extern const struct sb_type sb_uring_new_fd, sb_uring_new_pair, sb_uring_closed_fd;
extern const struct sb_type sb_uring_opcode, sb_uring_sqe_flags, sb_uring_fsync_flags;
extern const struct sb_type sb_uring_poll_flags, sb_uring_new_events, sb_uring_new_user_data;
extern const struct sb_type sb_uring_timeout_flags, sb_uring_timeout, sb_uring_new_timeout;
extern const struct sb_type sb_uring_cancel_flags, sb_uring_cancel_fd, sb_uring_cancel_opcode;
extern const struct sb_type sb_uring_splice_flags, sb_uring_splice_source, sb_uring_sent;
extern const struct sb_type sb_uring_destination, sb_uring_destination_len, sb_uring_zc_result;
extern const struct sb_type sb_uring_message, sb_uring_message_flags, sb_uring_message_source;
extern const struct sb_type sb_uring_command, sb_uring_command_flags, sb_uring_install_flags;

/* fields.c: What every operation has, and what some have. */
extern const struct sb_member sb_uring_common_fields[];
extern const struct sb_member sb_uring_rw_fields[], sb_uring_fixed_fields[];
extern const struct sb_member sb_uring_socket_fields[], sb_uring_accept_fields[];
extern const struct sb_member sb_uring_index_fields[], sb_uring_range_fields[];
extern const struct sb_member sb_uring_nop_fields[];

#endif
