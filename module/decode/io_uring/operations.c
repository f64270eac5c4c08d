// SPDX-License-Identifier: GPL-2.0
/* An operation is one row. They stand in the order of their opcodes, which is ABI. */
#include "decode/fs/fs.h"
#include "decode/futex/futex.h"
#include "decode/mm/mm.h"
#include "decode/net/net.h"
#include "decode/poll/poll.h"
#include "decode/process/process.h"
#include "io_uring.h"

#define FD		SB_SQE_FD
#define OFF		SB_SQE_OFF
#define ADDR		SB_SQE_ADDR
#define ADDR2		SB_SQE_OFF
#define ADDR3		SB_SQE_ADDR3
#define LEN		SB_SQE_LEN
#define FLAGS		SB_SQE_FLAGS
#define INDEX		SB_SQE_INDEX

#define SENDS		SB_URING_SENDS
#define REPEATS		SB_URING_REPEATS
#define ZERO_COPY	(SB_URING_SENDS | SB_URING_REPEATS | SB_URING_NOTIFIES)

/* Its name and result, then ARGS() and FROM(), and perhaps its .traits and .fields. */
enum {
#define URING_OP(name)	OPCODE_##name,
#include "shared/uring_ops.def"
};

#define OPERATION(opcode, kind, ...) \
	[OPCODE_##opcode] = { .row.name = "io_uring:" #opcode, .row.flags = SB_IO_URING, \
			      .row.result = &(kind), __VA_ARGS__ }
#define ARGS(...)	.row.args = { __VA_ARGS__ }
#define FROM(...)	.from = { __VA_ARGS__ }
#define FILE		SB_ARG(fd, sb_uring_file)

/* What several operations share. */
#define BUFFER(data)	.from = { FD, ADDR, LEN, OFF }, \
			ARGS(FILE, SB_ARG(buf, data), SB_ARG(len, sb_uint), SB_ARG(off, sb_s64))
#define VECTOR(data)	.from = { FD, ADDR, LEN, OFF }, \
			ARGS(FILE, SB_ARG(vec, data), SB_ARG(vlen, sb_uint), SB_ARG(off, sb_s64))
#define MESSAGE(header)	.from = { FD, ADDR, FLAGS }, .fields = sb_uring_socket_fields, \
			ARGS(FILE, SB_ARG(msg, header), SB_ARG(flags, sb_message_flags))
#define SEND_TO		.from = { FD, ADDR, LEN, FLAGS, ADDR2, SB_SQE_ADDR_LEN }, \
			.fields = sb_uring_socket_fields, \
			ARGS(FILE, SB_ARG(buf, sb_uring_sent), SB_ARG(len, sb_uint), \
			     SB_ARG(flags, sb_message_flags), SB_ARG(addr, sb_uring_destination), \
			     SB_ARG(addr_len, sb_uring_destination_len))
#define ADDRESS		.from = { FD, ADDR, ADDR2 }, \
			ARGS(FILE, SB_ARG(addr, sb_sockaddr_in), SB_ARG(addrlen, sb_int))
#define TWO_PATHS(kind)	.from = { FD, ADDR, LEN, ADDR2, FLAGS }, \
			ARGS(SB_ARG(olddfd, sb_dirfd), SB_ARG(oldname, sb_path), \
			     SB_ARG(newdfd, sb_dirfd), SB_ARG(newname, sb_path), \
			     SB_ARG(flags, kind))
#define COMMAND		.from = { FD, OFF, FLAGS }, \
			ARGS(FILE, SB_ARG(cmd_op, sb_uring_command), \
			     SB_ARG(flags, sb_uring_command_flags))

const struct sb_uring_op sb_uring_ops[] = {
	OPERATION(NOP, sb_int, .fields = sb_uring_nop_fields),
	OPERATION(READV, sb_int, VECTOR(sb_iovecs_out), .fields = sb_uring_rw_fields),
	OPERATION(WRITEV, sb_int, VECTOR(sb_iovecs_in), .traits = SENDS,
		  .fields = sb_uring_rw_fields),
	OPERATION(FSYNC, sb_int, ARGS(FILE, SB_ARG(flags, sb_uring_fsync_flags)), FROM(FD, FLAGS),
		  .fields = sb_uring_range_fields),
	OPERATION(READ_FIXED, sb_int, BUFFER(sb_fd_data_out), .fields = sb_uring_fixed_fields),
	OPERATION(WRITE_FIXED, sb_int, BUFFER(sb_fd_data_in), .traits = SENDS,
		  .fields = sb_uring_fixed_fields),
	OPERATION(POLL_ADD, sb_epoll_mask,
		  ARGS(FILE, SB_ARG(events, sb_epoll_mask), SB_ARG(flags, sb_uring_poll_flags)),
		  FROM(FD, FLAGS, LEN), .traits = REPEATS),
	OPERATION(POLL_REMOVE, sb_int,
		  ARGS(SB_ARG(target, sb_hex64), SB_ARG(flags, sb_uring_poll_flags),
		       SB_ARG(events, sb_uring_new_events),
		       SB_ARG(new_user_data, sb_uring_new_user_data)),
		  FROM(ADDR, LEN, FLAGS, OFF)),
	OPERATION(SYNC_FILE_RANGE, sb_int,
		  ARGS(FILE, SB_ARG(off, sb_s64), SB_ARG(len, sb_uint),
		       SB_ARG(flags, sb_sync_range_flags)),
		  FROM(FD, OFF, LEN, FLAGS)),
	OPERATION(SENDMSG, sb_int, MESSAGE(sb_msghdr_sent), .traits = SENDS),
	OPERATION(RECVMSG, sb_int, MESSAGE(sb_msghdr_received), .traits = REPEATS),
	OPERATION(TIMEOUT, sb_int,
		  ARGS(SB_ARG(ts, sb_uring_timeout), SB_ARG(count, sb_uint),
		       SB_ARG(flags, sb_uring_timeout_flags)),
		  FROM(ADDR, OFF, FLAGS), .traits = REPEATS),
	OPERATION(TIMEOUT_REMOVE, sb_int,
		  ARGS(SB_ARG(target, sb_hex64), SB_ARG(ts, sb_uring_new_timeout),
		       SB_ARG(flags, sb_uring_timeout_flags)),
		  FROM(ADDR, ADDR2, FLAGS)),
	OPERATION(ACCEPT, sb_uring_new_fd,
		  ARGS(FILE, SB_ARG(addr, sb_sockaddr_out), SB_ARG(addrlen, sb_socket_length),
		       SB_ARG(flags, sb_socket_flags)),
		  FROM(FD, ADDR, ADDR2, FLAGS), .traits = REPEATS,
		  .fields = sb_uring_accept_fields),
	OPERATION(ASYNC_CANCEL, sb_int,
		  ARGS(SB_ARG(target, sb_hex64), SB_ARG(flags, sb_uring_cancel_flags),
		       SB_ARG(fd, sb_uring_cancel_fd), SB_ARG(opcode, sb_uring_cancel_opcode)),
		  FROM(ADDR, FLAGS, FD, LEN)),
	OPERATION(LINK_TIMEOUT, sb_int,
		  ARGS(SB_ARG(ts, sb_uring_timeout), SB_ARG(flags, sb_uring_timeout_flags)),
		  FROM(ADDR, FLAGS)),
	OPERATION(CONNECT, sb_int, ADDRESS),
	OPERATION(FALLOCATE, sb_int,
		  ARGS(FILE, SB_ARG(mode, sb_fallocate_mode), SB_ARG(off, sb_s64),
		       SB_ARG(len, sb_s64)),
		  FROM(FD, LEN, OFF, ADDR)),
	OPERATION(OPENAT, sb_uring_new_fd,
		  ARGS(SB_ARG(dfd, sb_dirfd), SB_ARG(filename, sb_path),
		       SB_ARG(flags, sb_open_flags), SB_ARG(mode, sb_open_mode)),
		  FROM(FD, ADDR, FLAGS, LEN), .fields = sb_uring_index_fields),
	OPERATION(CLOSE, sb_int, ARGS(SB_ARG(fd, sb_uring_closed_fd)), FROM(FD),
		  .fields = sb_uring_index_fields),
	OPERATION(FILES_UPDATE, sb_int,
		  ARGS(SB_ARG(fds, SB_TYPE(SB_IN(sb_fd), SB_ELEMENTS(1))), SB_ARG(nr, sb_uint),
		       SB_ARG(off, sb_int)),
		  FROM(ADDR, LEN, OFF)),
	OPERATION(STATX, sb_int,
		  ARGS(SB_ARG(dfd, sb_dirfd), SB_ARG(filename, sb_path),
		       SB_ARG(flags, sb_statx_flags), SB_ARG(mask, sb_statx_mask),
		       SB_ARG(buffer, sb_statx)),
		  FROM(FD, ADDR, FLAGS, LEN, ADDR2)),
	OPERATION(READ, sb_int, BUFFER(sb_fd_data_out), .fields = sb_uring_rw_fields),
	OPERATION(WRITE, sb_int, BUFFER(sb_fd_data_in), .traits = SENDS,
		  .fields = sb_uring_rw_fields),
	OPERATION(FADVISE, sb_int,
		  ARGS(FILE, SB_ARG(off, sb_s64), SB_ARG(len, sb_u64),
		       SB_ARG(advice, sb_file_advice)),
		  FROM(FD, OFF, SB_SQE_ADDR_OR_LEN, FLAGS)),
	OPERATION(MADVISE, sb_int,
		  ARGS(SB_ARG(addr, sb_address), SB_ARG(len, sb_u64), SB_ARG(advice, sb_advice)),
		  FROM(ADDR, SB_SQE_OFF_OR_LEN, FLAGS)),
	OPERATION(SEND, sb_int, SEND_TO, .traits = SENDS | REPEATS),
	OPERATION(RECV, sb_int,
		  ARGS(FILE, SB_ARG(buf, sb_socket_data_out), SB_ARG(len, sb_uint),
		       SB_ARG(flags, sb_message_flags)),
		  FROM(FD, ADDR, LEN, FLAGS), .traits = REPEATS, .fields = sb_uring_socket_fields),
	OPERATION(OPENAT2, sb_uring_new_fd,
		  ARGS(SB_ARG(dfd, sb_dirfd), SB_ARG(filename, sb_path), SB_ARG(how, sb_open_how),
		       SB_ARG(usize, sb_uint)),
		  FROM(FD, ADDR, ADDR2, LEN), .fields = sb_uring_index_fields),
	OPERATION(EPOLL_CTL, sb_int,
		  ARGS(SB_ARG(epfd, sb_fd), SB_ARG(op, sb_epoll_op), SB_ARG(fd, sb_fd),
		       SB_ARG(event, sb_epoll_ctl_event)),
		  FROM(FD, LEN, OFF, ADDR)),
	OPERATION(SPLICE, sb_int,
		  ARGS(SB_ARG(fd_in, sb_uring_splice_source), SB_ARG(off_in, sb_s64),
		       SB_ARG(fd_out, sb_uring_file), SB_ARG(off_out, sb_s64), SB_ARG(len, sb_uint),
		       SB_ARG(flags, sb_uring_splice_flags)),
		  FROM(INDEX, ADDR, FD, OFF, LEN, FLAGS)),
	OPERATION(PROVIDE_BUFFERS, sb_int,
		  ARGS(SB_ARG(addr, sb_address), SB_ARG(len, sb_uint), SB_ARG(nr, sb_int),
		       SB_ARG(bgid, sb_u16), SB_ARG(bid, sb_u64)),
		  FROM(ADDR, LEN, FD, SB_SQE_GROUP, OFF)),
	OPERATION(REMOVE_BUFFERS, sb_int, ARGS(SB_ARG(nr, sb_int), SB_ARG(bgid, sb_u16)),
		  FROM(FD, SB_SQE_GROUP)),
	OPERATION(TEE, sb_int,
		  ARGS(SB_ARG(fd_in, sb_uring_splice_source), SB_ARG(fd_out, sb_uring_file),
		       SB_ARG(len, sb_uint), SB_ARG(flags, sb_uring_splice_flags)),
		  FROM(INDEX, FD, LEN, FLAGS)),
	OPERATION(SHUTDOWN, sb_int, ARGS(FILE, SB_ARG(how, sb_socket_how)), FROM(FD, LEN)),
	OPERATION(RENAMEAT, sb_int, TWO_PATHS(sb_rename_flags)),
	OPERATION(UNLINKAT, sb_int,
		  ARGS(SB_ARG(dfd, sb_dirfd), SB_ARG(pathname, sb_path),
		       SB_ARG(flags, sb_unlink_flags)),
		  FROM(FD, ADDR, FLAGS)),
	OPERATION(MKDIRAT, sb_int,
		  ARGS(SB_ARG(dfd, sb_dirfd), SB_ARG(pathname, sb_path), SB_ARG(mode, sb_mode)),
		  FROM(FD, ADDR, LEN)),
	OPERATION(SYMLINKAT, sb_int,
		  ARGS(SB_ARG(oldname, sb_link_target), SB_ARG(newdfd, sb_dirfd),
		       SB_ARG(newname, sb_path)),
		  FROM(ADDR, FD, ADDR2)),
	OPERATION(LINKAT, sb_int, TWO_PATHS(sb_at_flags)),
	OPERATION(MSG_RING, sb_int,
		  ARGS(FILE, SB_ARG(cmd, sb_uring_message), SB_ARG(len, sb_uint),
		       SB_ARG(data, sb_hex64), SB_ARG(src_fd, sb_uring_message_source),
		       SB_ARG(flags, sb_uring_message_flags)),
		  FROM(FD, ADDR, LEN, OFF, ADDR3, FLAGS), .fields = sb_uring_index_fields),
	OPERATION(FSETXATTR, sb_int,
		  ARGS(FILE, SB_ARG(name, sb_string), SB_ARG(value, sb_data_in),
		       SB_ARG(size, sb_uint), SB_ARG(flags, sb_xattr_flags)),
		  FROM(FD, ADDR, ADDR2, LEN, FLAGS)),
	OPERATION(SETXATTR, sb_int,
		  ARGS(SB_ARG(pathname, sb_path), SB_ARG(name, sb_string),
		       SB_ARG(value, sb_data_in), SB_ARG(size, sb_uint),
		       SB_ARG(flags, sb_xattr_flags)),
		  FROM(ADDR3, ADDR, ADDR2, LEN, FLAGS)),
	OPERATION(FGETXATTR, sb_int,
		  ARGS(FILE, SB_ARG(name, sb_string), SB_ARG(value, sb_data_out),
		       SB_ARG(size, sb_uint)),
		  FROM(FD, ADDR, ADDR2, LEN)),
	OPERATION(GETXATTR, sb_int,
		  ARGS(SB_ARG(pathname, sb_path), SB_ARG(name, sb_string),
		       SB_ARG(value, sb_data_out), SB_ARG(size, sb_uint)),
		  FROM(ADDR3, ADDR, ADDR2, LEN)),
	OPERATION(SOCKET, sb_uring_new_fd,
		  ARGS(SB_ARG(family, sb_socket_family), SB_ARG(type, sb_socket_type),
		       SB_ARG(protocol, sb_socket_protocol)),
		  FROM(FD, OFF, LEN), .fields = sb_uring_index_fields),
	OPERATION(URING_CMD, sb_int, COMMAND, .traits = REPEATS),
	OPERATION(SEND_ZC, sb_uring_zc_result, SEND_TO, .traits = ZERO_COPY),
	OPERATION(SENDMSG_ZC, sb_uring_zc_result, MESSAGE(sb_msghdr_sent), .traits = ZERO_COPY),
	OPERATION(READ_MULTISHOT, sb_int, BUFFER(sb_address), .traits = REPEATS,
		  .fields = sb_uring_rw_fields),
	OPERATION(WAITID, sb_int,
		  ARGS(SB_ARG(which, sb_waitid_which), SB_ARG(upid, sb_waitid_id),
		       SB_ARG(infop, sb_waitid_info), SB_ARG(options, sb_waitid_options)),
		  FROM(LEN, FD, ADDR2, INDEX)),
	OPERATION(FUTEX_WAIT, sb_int,
		  ARGS(SB_ARG(uaddr, sb_futex_address), SB_ARG(val, sb_futex2_word),
		       SB_ARG(mask, sb_futex2_mask), SB_ARG(flags, sb_futex2_flags)),
		  FROM(ADDR, ADDR2, ADDR3, FD)),
	OPERATION(FUTEX_WAKE, sb_int,
		  ARGS(SB_ARG(uaddr, sb_futex_address), SB_ARG(mask, sb_futex2_mask),
		       SB_ARG(nr, sb_int), SB_ARG(flags, sb_futex2_flags)),
		  FROM(ADDR, ADDR3, ADDR2, FD)),
	OPERATION(FUTEX_WAITV, sb_int,
		  ARGS(SB_ARG(waiters, sb_futex_waiters), SB_ARG(nr_futexes, sb_uint)),
		  FROM(ADDR, LEN)),
	OPERATION(FIXED_FD_INSTALL, sb_fd, ARGS(FILE, SB_ARG(flags, sb_uring_install_flags)),
		  FROM(FD, FLAGS)),
	OPERATION(FTRUNCATE, sb_int, ARGS(FILE, SB_ARG(length, sb_s64)), FROM(FD, OFF)),
	OPERATION(BIND, sb_int, ADDRESS),
	OPERATION(LISTEN, sb_int, ARGS(FILE, SB_ARG(backlog, sb_int)), FROM(FD, LEN)),
	OPERATION(RECV_ZC, sb_int,
		  ARGS(FILE, SB_ARG(len, sb_uint), SB_ARG(flags, sb_message_flags),
		       SB_ARG(zcrx_ifq_idx, sb_fd_bound)),
		  FROM(FD, LEN, FLAGS, INDEX), .traits = REPEATS, .fields = sb_uring_socket_fields),
	OPERATION(EPOLL_WAIT, sb_int,
		  ARGS(SB_ARG(epfd, sb_uring_file), SB_ARG(events, sb_epoll_events),
		       SB_ARG(maxevents, sb_int)),
		  FROM(FD, ADDR, LEN)),
	OPERATION(READV_FIXED, sb_int, VECTOR(sb_iovecs_out), .fields = sb_uring_fixed_fields),
	OPERATION(WRITEV_FIXED, sb_int, VECTOR(sb_iovecs_in), .traits = SENDS,
		  .fields = sb_uring_fixed_fields),
	OPERATION(PIPE, sb_int,
		  ARGS(SB_ARG(fildes, sb_uring_new_pair), SB_ARG(flags, sb_pipe_flags)),
		  FROM(ADDR, FLAGS), .fields = sb_uring_index_fields),
	OPERATION(NOP128, sb_int, .traits = SB_URING_WIDE, .fields = sb_uring_nop_fields),
	OPERATION(URING_CMD128, sb_int, COMMAND, .traits = REPEATS | SB_URING_WIDE),

	OPERATION(UNKNOWN, sb_int,
		  ARGS(SB_ARG(opcode, sb_u8), SB_ARG(fd, sb_int), SB_ARG(off, sb_hex64),
		       SB_ARG(addr, sb_hex64), SB_ARG(len, sb_uint), SB_ARG(flags, sb_hex32)),
		  FROM(SB_SQE_OPCODE, FD, OFF, ADDR, LEN, FLAGS), .traits = REPEATS),
};

static_assert(ARRAY_SIZE(sb_uring_ops) == SB_NR_URING_ROWS);
