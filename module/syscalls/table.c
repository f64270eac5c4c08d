// SPDX-License-Identifier: GPL-2.0
#include "decode/fs/fs.h"
#include "decode/futex/futex.h"
#include "decode/io_uring/io_uring.h"
#include "decode/ioctl/ioctl.h"
#include "decode/ipc/ipc.h"
#include "decode/mm/mm.h"
#include "decode/mount/mount.h"
#include "decode/net/net.h"
#include "decode/perf/perf.h"
#include "decode/poll/poll.h"
#include "decode/process/process.h"
#include "decode/security/security.h"
#include "decode/signal/signal.h"
#include "decode/system/system.h"
#include "decode/time/time.h"
#include "table.h"

#define SB_NUMBER(abi, nr, call) \
	[(abi) * SB_IDS_PER_ABI + (nr)] = { .name = SB_TEXT(call) },

struct sb_syscall sb_syscalls[SB_NR_IDS] __ro_after_init = {
#include "syscall_numbers.h"
	[SB_ID_DELIVERED] = { .name = SB_TEXT("delivered") },
	[SB_ID_EXITED] = { .name = SB_TEXT("exited") },
};

static const struct sb_row *const subjects[] = {
	sb_creds_rows,
	sb_fd_rows,
	sb_futex_rows,
	sb_io_uring_rows,
	sb_ioctl_rows,
	sb_ipc_rows,
	sb_mm_rows,
	sb_mount_rows,
	sb_net_rows,
	sb_obsolete_rows,
	sb_path_rows,
	sb_perf_rows,
	sb_poll_rows,
	sb_process_rows,
	sb_sched_rows,
	sb_security_rows,
	sb_signal_rows,
	sb_system_rows,
	sb_time_rows,
	sb_vector_rows,
};

static const struct sb_row undecoded =
	SB_ROW(undecoded, 0, sb_long,
	       SB_ARG(arg0, sb_hex), SB_ARG(arg1, sb_hex), SB_ARG(arg2, sb_hex),
	       SB_ARG(arg3, sb_hex), SB_ARG(arg4, sb_hex), SB_ARG(arg5, sb_hex));

/* Rows that this kernel has no number for count too. */
bool sb_any_row(bool (*test)(const struct sb_row *row, const void *arg), const void *arg)
{
	const struct sb_row *row;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(subjects); i++)
		for (row = subjects[i]; row->name; row++)
			if (test(row, arg))
				return true;
	return false;
}

/* The id, or that of the numbers out of range. */
unsigned int sb_syscall_named(const char *name, bool is_32bit)
{
	unsigned int id = sb_syscall_id(0, is_32bit), last = id + SB_OUT_OF_RANGE;

	while (id < last && (!sb_syscalls[id].name.len || strcmp(sb_syscalls[id].name.chars, name)))
		id++;
	return id;
}

static bool may_capture(const struct sb_type *type)
{
	if (type && type->select)
		return !(type->flags & SB_NO_FACTS);
	return type && (type->capture || type->capture_out);
}

/* These are read at the call's exit. By then a close or an exec has made them mean other things. */
static bool names_what_is_waited_on(const struct sb_row *row, const struct sb_type *type)
{
	return (type == &sb_fd || type == &sb_dirfd || type->flags & SB_PATH ||
		type == &sb_futex_address || type == &sb_futex_waiters) &&
	       !(row->flags & SB_EXECS) && strcmp(row->name, "close");
}

static void bind(struct sb_syscall *syscall, const struct sb_row *row)
{
	unsigned int slot;
	u8 optional = 0;

	*syscall = (struct sb_syscall){ row, syscall->name, row->flags };
	for (slot = 0; slot <= SB_RESULT; slot++) {
		if (slot < SB_NR_ARGS && row->args[slot].type)
			syscall->arguments |= BIT(slot);
		if (syscall->arguments & BIT(slot) &&
		    names_what_is_waited_on(row, row->args[slot].type))
			syscall->waited_on |= BIT(slot);
		if (!may_capture(sb_slot_type(row, slot)))
			continue;
		syscall->capturing |= BIT(slot);
		if (slot < SB_NR_ARGS && sb_slot_type(row, slot)->flags & SB_OFTEN_NULL) {
			syscall->optional = slot;
			optional = BIT(slot);
		}
	}
	syscall->capturing_without = syscall->capturing & ~optional;
}

static bool bind_by_name(const struct sb_row *row, const void *unused)
{
	struct sb_syscall *native = &sb_syscalls[sb_syscall_named(row->name, false)];
	struct sb_syscall *compat = &sb_syscalls[sb_syscall_named(row->name, true)];

	if (native->name.len && !(row->flags & SB_ONLY_32BIT))
		bind(native, row);
	if (compat->name.len && !(compat->flags & SB_ONLY_32BIT))
		bind(compat, row);
	return false;
}

void sb_syscalls_init(void)
{
	unsigned int id;

	sb_name_newer_calls();
	for (id = 0; id < SB_NR_IDS; id++)
		bind(&sb_syscalls[id], &undecoded);
	sb_any_row(bind_by_name, NULL);
	for (id = SB_ID_URING; sb_is_uring(id); id++) {
		const struct sb_row *row = &sb_uring_ops[id - SB_ID_URING].row;

		sb_syscalls[id].name = (struct sb_text){ row->name, strlen(row->name) };
		bind(&sb_syscalls[id], row);
	}
	sb_syscalls[SB_ID_DELIVERED].flags = SB_EVENT | SB_SIGNAL;
	sb_syscalls[SB_ID_EXITED].flags = SB_EVENT | SB_PROCESS;
	sb_ioctl_init();
}

unsigned int sb_nr_ops(void)
{
	return SB_NR_FUTEX_OPS + sb_nr_ioctls;
}

/* Only for a row with SB_FUTEX_OPS or SB_IOCTL_OPS. */
unsigned int sb_op_of(struct sb_view *view)
{
	if (sb_syscalls[view->call->id].flags & SB_IOCTL_OPS)
		return SB_NR_FUTEX_OPS + sb_ioctl_index(view);
	return sb_futex_op_number(view->call, sb_nr_ops());
}

const char *sb_op_name(unsigned int op)
{
	if (op < SB_NR_FUTEX_OPS)
		return sb_futex_ops[op].text.chars;
	return sb_ioctl_name(op - SB_NR_FUTEX_OPS);
}
