// SPDX-License-Identifier: GPL-2.0
/* System V IPC and POSIX message queues. */
#include <linux/ipc.h>
#include <linux/sem.h>

#include "decode/fs/fs.h"
#include "ipc.h"

/* ipc()'s registers. The first has the call in its low half, and a version in its high one. */
enum { CALL, FIRST, SECOND, THIRD, PTR, FIFTH };

/* Its calls come in three tens, of four each. The rows begin with them. */
#define ROW_OF(call)	((call) / 10 * 4 + (call) % 10 - 1)
#define SUBCALL(call, ...) \
	((struct sb_subcall){ &sb_ipc_rows[ROW_OF(call)], { __VA_ARGS__ } })

static const struct sb_name call_names[] = {
	SB_NAME_IN(U16_MAX, SEMOP),
	SB_NAME_IN(U16_MAX, SEMGET),
	SB_NAME_IN(U16_MAX, SEMCTL),
	SB_NAME_IN(U16_MAX, SEMTIMEDOP),
	SB_NAME_IN(U16_MAX, MSGSND),
	SB_NAME_IN(U16_MAX, MSGRCV),
	SB_NAME_IN(U16_MAX, MSGGET),
	SB_NAME_IN(U16_MAX, MSGCTL),
	SB_NAME_IN(U16_MAX, SHMAT),
	SB_NAME_IN(U16_MAX, SHMDT),
	SB_NAME_IN(U16_MAX, SHMGET),
	SB_NAME_IN(U16_MAX, SHMCTL),
	{}
};

/* Through ipc(), the address is stored and not returned. */
static const struct sb_row indirect_shmat =
	SB_ROW(shmat, 0, sb_long,
	       SB_ARG(shmid, sb_int), SB_ARG(shmaddr, sb_address), SB_ARG(shmflg, sb_shmat_flags),
	       SB_ARG(raddr, SB_TYPE(SB_OUT(sb_address))));

/* Without IPC_64, a control call has the layouts of 16-bit ids, and stays undecoded. */
static struct sb_subcall find_subcall(const struct sb_call *call)
{
	const struct sb_subcall unknown = {};

	switch ((u16)call->args[CALL]) {
	case SEMOP:
		return SUBCALL(SEMOP, FIRST, PTR, SECOND);
	case SEMGET:
		return SUBCALL(SEMGET, FIRST, SECOND, THIRD);
	case SEMCTL:
		if (!(call->args[THIRD] & IPC_64))
			return unknown;
		return SUBCALL(SEMCTL, FIRST, SECOND, THIRD, SB_FETCHED(0));
	case SEMTIMEDOP:
		return SUBCALL(SEMTIMEDOP, FIRST, PTR, SECOND, FIFTH);
	case MSGSND:
		return SUBCALL(MSGSND, FIRST, PTR, SECOND, THIRD);
	case MSGRCV:
		if ((u16)(call->args[CALL] >> 16))
			return SUBCALL(MSGRCV, FIRST, PTR, SECOND, FIFTH, THIRD);
		return SUBCALL(MSGRCV, FIRST, SB_FETCHED(0), SECOND, SB_FETCHED(1), THIRD);
	case MSGGET:
		return SUBCALL(MSGGET, FIRST, SECOND);
	case MSGCTL:
		return call->args[SECOND] & IPC_64 ? SUBCALL(MSGCTL, FIRST, SECOND, PTR) : unknown;
	case SHMAT:
		return (struct sb_subcall){ &indirect_shmat, { FIRST, PTR, SECOND, THIRD } };
	case SHMDT:
		return SUBCALL(SHMDT, PTR);
	case SHMGET:
		return SUBCALL(SHMGET, FIRST, SECOND, THIRD);
	case SHMCTL:
		return call->args[SECOND] & IPC_64 ? SUBCALL(SHMCTL, FIRST, SECOND, PTR) : unknown;
	default:
		return unknown;
	}
}

static const struct sb_multiplexer subcall = { SB_MULTIPLEXER(find_subcall) };

static const struct sb_type *select_register(struct sb_view *view, const struct sb_type *type)
{
	if (!find_subcall(view->call).row)
		return &sb_hex;
	return view->slot == PTR ? &subcall.type : NULL;
}

static const struct sb_type *select_result(struct sb_view *view, const struct sb_type *type)
{
	const u64 *args = view->call->args;

	if ((u16)args[CALL] == SEMCTL && (args[THIRD] & ~IPC_64) == GETPID)
		return &sb_pid;
	return &sb_long;
}

static const struct sb_type subcall_name = { SB_FLAGS(call_names, u32) };
static const struct sb_type subcall_register = { .select = select_register };
static const struct sb_type subcall_result = { .select = select_result };
static const struct sb_type priority_out = { SB_OUT(sb_uint) };

const struct sb_row sb_ipc_rows[] = {
	[ROW_OF(SEMOP)] =
	SB_ROW(semop, 0, sb_long,
	       SB_ARG(semid, sb_int), SB_ARG(tsops, sb_sembufs), SB_ARG(nsops, sb_uint)),
	SB_ROW(semget, 0, sb_long,
	       SB_ARG(key, sb_ipc_key), SB_ARG(nsems, sb_int), SB_ARG(semflg, sb_ipc_get_flags)),
	SB_ROW(semctl, 0, sb_semctl_result,
	       SB_ARG(semid, sb_int), SB_ARG(semnum, sb_semctl_num), SB_ARG(cmd, sb_semctl_cmd),
	       SB_ARG(arg, sb_semctl_arg)),
	SB_ROW(semtimedop, 0, sb_long,
	       SB_ARG(semid, sb_int), SB_ARG(tsops, sb_sembufs), SB_ARG(nsops, sb_uint),
	       SB_ARG(timeout, sb_timespec_in)),

	[ROW_OF(MSGSND)] =
	SB_ROW(msgsnd, 0, sb_long,
	       SB_ARG(msqid, sb_int), SB_ARG(msgp, sb_msgbuf_in), SB_ARG(msgsz, sb_ulong),
	       SB_ARG(msgflg, sb_msg_queue_flags)),
	SB_ROW(msgrcv, 0, sb_long,
	       SB_ARG(msqid, sb_int), SB_ARG(msgp, sb_msgbuf_out), SB_ARG(msgsz, sb_ulong),
	       SB_ARG(msgtyp, sb_long), SB_ARG(msgflg, sb_msg_queue_flags)),
	SB_ROW(msgget, 0, sb_long, SB_ARG(key, sb_ipc_key), SB_ARG(msgflg, sb_ipc_get_flags)),
	SB_ROW(msgctl, 0, sb_long,
	       SB_ARG(msqid, sb_int), SB_ARG(cmd, sb_msgctl_cmd), SB_ARG(buf, sb_msgctl_buf)),

	[ROW_OF(SHMAT)] =
	SB_ROW(shmat, 0, sb_address,
	       SB_ARG(shmid, sb_int), SB_ARG(shmaddr, sb_address), SB_ARG(shmflg, sb_shmat_flags)),
	SB_ROW(shmdt, 0, sb_long, SB_ARG(shmaddr, sb_address)),
	SB_ROW(shmget, 0, sb_long,
	       SB_ARG(key, sb_ipc_key), SB_ARG(size, sb_ulong), SB_ARG(shmflg, sb_shmget_flags)),
	SB_ROW(shmctl, 0, sb_long,
	       SB_ARG(shmid, sb_int), SB_ARG(cmd, sb_shmctl_cmd), SB_ARG(buf, sb_shmctl_buf)),

	SB_ROW(semtimedop_time64, 0, sb_long,
	       SB_ARG(semid, sb_int), SB_ARG(tsops, sb_sembufs), SB_ARG(nsops, sb_uint),
	       SB_ARG(timeout, sb_timespec64_in)),
	SB_ROW(ipc, 0, subcall_result,
	       SB_ARG(call, subcall_name), SB_ARG(first, subcall_register),
	       SB_ARG(second, subcall_register), SB_ARG(third, subcall_register),
	       SB_ARG(ptr, subcall_register), SB_ARG(fifth, subcall_register)),

	SB_ROW(mq_open, 0, sb_fd,
	       SB_ARG(u_name, sb_string), SB_ARG(oflag, sb_open_flags), SB_ARG(mode, sb_open_mode),
	       SB_ARG(u_attr, sb_mq_open_attr)),
	SB_ROW(mq_unlink, 0, sb_long, SB_ARG(u_name, sb_string)),
	SB_ROW(mq_timedsend, 0, sb_long,
	       SB_ARG(mqdes, sb_fd), SB_ARG(u_msg_ptr, sb_data_in), SB_ARG(msg_len, sb_ulong),
	       SB_ARG(msg_prio, sb_uint), SB_ARG(u_abs_timeout, sb_timespec_in)),
	SB_ROW(mq_timedsend_time64, 0, sb_long,
	       SB_ARG(mqdes, sb_fd), SB_ARG(u_msg_ptr, sb_data_in), SB_ARG(msg_len, sb_ulong),
	       SB_ARG(msg_prio, sb_uint), SB_ARG(u_abs_timeout, sb_timespec64_in)),
	SB_ROW(mq_timedreceive, 0, sb_long,
	       SB_ARG(mqdes, sb_fd), SB_ARG(u_msg_ptr, sb_data_out), SB_ARG(msg_len, sb_ulong),
	       SB_ARG(u_msg_prio, priority_out), SB_ARG(u_abs_timeout, sb_timespec_in)),
	SB_ROW(mq_timedreceive_time64, 0, sb_long,
	       SB_ARG(mqdes, sb_fd), SB_ARG(u_msg_ptr, sb_data_out), SB_ARG(msg_len, sb_ulong),
	       SB_ARG(u_msg_prio, priority_out), SB_ARG(u_abs_timeout, sb_timespec64_in)),
	SB_ROW(mq_notify, 0, sb_long,
	       SB_ARG(mqdes, sb_fd), SB_ARG(u_notification, sb_mq_notification)),
	SB_ROW(mq_getsetattr, 0, sb_long,
	       SB_ARG(mqdes, sb_fd), SB_ARG(u_mqstat, sb_mq_attr_in),
	       SB_ARG(u_omqstat, sb_mq_attr_out)),
	{}
};
