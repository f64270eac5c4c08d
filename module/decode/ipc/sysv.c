// SPDX-License-Identifier: GPL-2.0
/* System V IPC: keys, flags, messages and semaphore operations. */
#include <linux/msg.h>
#include <linux/sem.h>
#include <uapi/linux/shm.h>

#include "ipc.h"

#define HUGE_SIZE(name)	{ name, (u32)SHM_HUGE_MASK << SHM_HUGE_SHIFT, SB_TEXT(#name) }

static const struct sb_name get_flags[] = {
	SB_NAME(IPC_CREAT),
	SB_NAME(IPC_EXCL),
	SB_NAME(IPC_NOWAIT),
	{}
};

static const struct sb_name shmget_flags[] = {
	SB_NAME(IPC_CREAT),
	SB_NAME(IPC_EXCL),
	SB_NAME(SHM_HUGETLB),
	SB_NAME(SHM_NORESERVE),
	HUGE_SIZE(SHM_HUGE_64KB),
	HUGE_SIZE(SHM_HUGE_512KB),
	HUGE_SIZE(SHM_HUGE_1MB),
	HUGE_SIZE(SHM_HUGE_2MB),
	HUGE_SIZE(SHM_HUGE_8MB),
	HUGE_SIZE(SHM_HUGE_16MB),
	HUGE_SIZE(SHM_HUGE_32MB),
	HUGE_SIZE(SHM_HUGE_256MB),
	HUGE_SIZE(SHM_HUGE_512MB),
	HUGE_SIZE(SHM_HUGE_1GB),
	HUGE_SIZE(SHM_HUGE_2GB),
	HUGE_SIZE(SHM_HUGE_16GB),
	{}
};

static const struct sb_name shmat_flags[] = {
	SB_NAME(SHM_RDONLY),
	SB_NAME(SHM_RND),
	SB_NAME(SHM_REMAP),
	SB_NAME(SHM_EXEC),
	{}
};

static const struct sb_name queue_flags[] = {
	SB_NAME(IPC_NOWAIT),
	SB_NAME(MSG_NOERROR),
	SB_NAME(MSG_EXCEPT),
	SB_NAME(MSG_COPY),
	{}
};

static const struct sb_name sem_flags[] = {
	SB_NAME(IPC_NOWAIT),
	SB_NAME(SEM_UNDO),
	{}
};

static void print_key(struct sb_printer *p, const struct sb_type *type, u64 key)
{
	if (key == IPC_PRIVATE)
		sb_puts(&p->out, "IPC_PRIVATE");
	else
		sb_put_hex(&p->out, key);
}

static void print_mode_and_flags(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	if (!(value & 0777)) {
		sb_print_flags(p, type, value);
		return;
	}
	sb_print(p, &sb_mode, value & 0777);
	sb_print_more_flags(p, type, value & ~0777);
}

#define MODE_AND(table)	.print = print_mode_and_flags, .names = (table), SB_SIZE(u32)

const struct sb_type sb_ipc_key = { SB_SIZE(key_t), .print = print_key };
const struct sb_type sb_ipc_get_flags = { MODE_AND(get_flags) };
const struct sb_type sb_shmget_flags = { MODE_AND(shmget_flags) };
const struct sb_type sb_shmat_flags = { SB_FLAGS(shmat_flags, u32), .prefix = "SHM_" };
const struct sb_type sb_msg_queue_flags = { SB_FLAGS(queue_flags, u32) };

static const struct sb_member sembuf_members[] = {
	SB_MEMBER(struct sembuf, sem_num, sb_u16),
	SB_MEMBER(struct sembuf, sem_op, sb_int),
	SB_MEMBER(struct sembuf, sem_flg, SB_TYPE(SB_FLAGS(sem_flags, u16))),
	{}
};

static const struct sb_type sembuf = { SB_STRUCT(struct sembuf, sembuf_members) };

const struct sb_type sb_sembufs = { SB_IN(sembuf), SB_ELEMENTS(2) };

/* A word, then as much text as the size argument or the result says. */
static void capture_msgbuf(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	const struct sb_call *call = cap->view.call;
	size_t word = sb_sizeof(&cap->view, &sb_long);

	if (cap->returning && !sb_succeeded(call))
		return;
	if (sb_capture_memory(cap, address, word))
		sb_capture_data(cap, address + word, cap->returning ? call->ret : call->args[2]);
}

static void print_msgbuf(struct sb_printer *p, const struct sb_type *type, u64 address)
{
	u8 slot = p->view.slot | (type->capture_out ? SB_OUTPUT : 0);
	const struct sb_fact *mtype = sb_fact_in(&p->view, slot, SB_FACT_MEMORY, address);

	if (!mtype) {
		sb_put_address(&p->out, address);
		return;
	}
	sb_puts(&p->out, "{ mtype: ");
	sb_print_mem(p, &sb_long, sb_bytes_of(mtype));
	sb_puts(&p->out, ", mtext: ");
	sb_print_data(p, type, address + mtype->len);
	sb_puts(&p->out, " }");
}

const struct sb_type sb_msgbuf_in = { .capture = capture_msgbuf, .print = print_msgbuf, SB_WORD };
const struct sb_type sb_msgbuf_out = {
	.capture_out = capture_msgbuf, .print = print_msgbuf, SB_WORD,
};
