// SPDX-License-Identifier: GPL-2.0
/* fcntl() and flock(). */
#include <linux/fcntl.h>

#include "base/compat.h"
#include "decode/signal/signal.h"
#include "fs.h"

static const struct sb_name fcntl_cmd_names[] = {
	SB_NAME(F_DUPFD),
	SB_NAME(F_GETFD),
	SB_NAME(F_SETFD),
	SB_NAME(F_GETFL),
	SB_NAME(F_SETFL),
	SB_NAME(F_GETLK),
	SB_NAME(F_SETLK),
	SB_NAME(F_SETLKW),
	SB_NAME(F_SETOWN),
	SB_NAME(F_GETOWN),
	SB_NAME(F_SETSIG),
	SB_NAME(F_GETSIG),
	SB_NAME(F_GETLK64),
	SB_NAME(F_SETLK64),
	SB_NAME(F_SETLKW64),
	SB_NAME(F_SETOWN_EX),
	SB_NAME(F_GETOWN_EX),
	SB_NAME(F_GETOWNER_UIDS),
	SB_NAME(F_OFD_GETLK),
	SB_NAME(F_OFD_SETLK),
	SB_NAME(F_OFD_SETLKW),
	SB_NAME(F_SETLEASE),
	SB_NAME(F_GETLEASE),
	SB_NAME(F_NOTIFY),
	SB_NAME(F_DUPFD_QUERY),
	SB_NAME(F_CREATED_QUERY),
	SB_NAME(F_CANCELLK),
	SB_NAME(F_DUPFD_CLOEXEC),
	SB_NAME(F_SETPIPE_SZ),
	SB_NAME(F_GETPIPE_SZ),
	SB_NAME(F_ADD_SEALS),
	SB_NAME(F_GET_SEALS),
	SB_NAME(F_GET_RW_HINT),
	SB_NAME(F_SET_RW_HINT),
	SB_NAME(F_GET_FILE_RW_HINT),
	SB_NAME(F_SET_FILE_RW_HINT),
	SB_NAME(F_GETDELEG),
	SB_NAME(F_SETDELEG),
	{}
};

const struct sb_type sb_fcntl_cmd = { SB_ENUM(fcntl_cmd_names, u32), .prefix = "F_" };

static const struct sb_name fd_flags_names[] = {
	SB_NAME(FD_CLOEXEC),
	{}
};

static const struct sb_type fd_flags = { SB_FLAGS(fd_flags_names, u32) };

static const struct sb_name seals_names[] = {
	SB_NAME(F_SEAL_SEAL),
	SB_NAME(F_SEAL_SHRINK),
	SB_NAME(F_SEAL_GROW),
	SB_NAME(F_SEAL_WRITE),
	SB_NAME(F_SEAL_FUTURE_WRITE),
	SB_NAME_AS(F_SEAL_EXEC, 0x20),
	{}
};

static const struct sb_type seals = { SB_FLAGS(seals_names, u32), .prefix = "F_SEAL_" };

static const struct sb_name dnotify_names[] = {
	SB_NAME(DN_ACCESS),
	SB_NAME(DN_MODIFY),
	SB_NAME(DN_CREATE),
	SB_NAME(DN_DELETE),
	SB_NAME(DN_RENAME),
	SB_NAME(DN_ATTRIB),
	SB_NAME(DN_MULTISHOT),
	{}
};

static const struct sb_type dnotify = { SB_FLAGS(dnotify_names, u32), .prefix = "DN_" };

static const struct sb_name hint_names[] = {
	SB_NAME(RWH_WRITE_LIFE_NOT_SET),
	SB_NAME(RWH_WRITE_LIFE_NONE),
	SB_NAME(RWH_WRITE_LIFE_SHORT),
	SB_NAME(RWH_WRITE_LIFE_MEDIUM),
	SB_NAME(RWH_WRITE_LIFE_LONG),
	SB_NAME(RWH_WRITE_LIFE_EXTREME),
	{}
};

static const struct sb_type hint = { SB_ENUM(hint_names, u64), .prefix = "RWH_WRITE_LIFE_" };

static const struct sb_name lock_type_names[] = {
	SB_NAME(F_RDLCK),
	SB_NAME(F_WRLCK),
	SB_NAME(F_UNLCK),
	SB_NAME(F_EXLCK),
	SB_NAME(F_SHLCK),
	{}
};

static const struct sb_type lock_type = { SB_ENUM(lock_type_names, int), .prefix = "F_" };

/* Input leaves l_pid unset, except that an open file description's lock needs it to be 0. */
static const struct sb_type *select_holder(struct sb_view *view, struct sb_bytes lock)
{
	u32 cmd = view->call->args[1];

	if (view->slot & SB_OUTPUT)
		return sb_load_member(lock, struct flock, l_type) == F_UNLCK ? NULL : &sb_pid;
	return cmd >= F_OFD_GETLK && cmd <= F_OFD_SETLKW ? &sb_int : NULL;
}

#define LOCK(...)	SB_MEMBER2(struct flock, struct compat_flock, __VA_ARGS__)
#define LOCK64(...)	SB_MEMBER2(struct flock, struct compat_flock64, __VA_ARGS__)

static const struct sb_member lock_members[] = {
	LOCK(l_type, lock_type),
	LOCK(l_whence, sb_whence),
	LOCK(l_start, sb_s64),
	LOCK(l_len, sb_s64),
	LOCK(l_pid, sb_pid, .select = select_holder, .optional = true),
	{}
};

static const struct sb_member lock64_members[] = {
	LOCK64(l_type, lock_type),
	LOCK64(l_whence, sb_whence),
	LOCK64(l_start, sb_s64),
	LOCK64(l_len, sb_s64),
	LOCK64(l_pid, sb_pid, .select = select_holder, .optional = true),
	{}
};

static const struct sb_type lock = { SB_STRUCT2(struct flock, struct compat_flock, lock_members) };
static const struct sb_type lock64 = {
	SB_STRUCT2(struct flock, struct compat_flock64, lock64_members),
};

/* Reads the lock that @mem holds. Returns false unless @type is a pointer to a struct flock. */
bool sb_load_file_lock(const struct sb_view *view, const struct sb_type *type, struct sb_bytes mem,
		       struct sysbeauty_file_lock *request)
{
	s64 values[4];
	unsigned int i;

	if (!type || (type->target != &lock && type->target != &lock64))
		return false;
	for (i = 0; i < ARRAY_SIZE(values); i++) {
		const struct sb_member *member = &type->target->members[i];
		unsigned int size = member->size[view->is_32bit];

		values[i] = sign_extend64(sb_load(mem, member->offset[view->is_32bit], size),
					  size * BITS_PER_BYTE - 1);
	}
	*request = (struct sysbeauty_file_lock){
		.type = values[0], .whence = values[1], .start = values[2], .len = values[3],
	};
	return true;
}

static const struct sb_name owner_type_names[] = {
	SB_NAME(F_OWNER_TID),
	SB_NAME(F_OWNER_PID),
	SB_NAME(F_OWNER_PGRP),
	{}
};

static const struct sb_type owner_type = { SB_ENUM(owner_type_names, int), .prefix = "F_OWNER_" };

static const struct sb_type *select_owner(struct sb_view *view, struct sb_bytes owner)
{
	return sb_load_member(owner, struct f_owner_ex, type) == F_OWNER_PGRP ? &sb_pgid : &sb_pid;
}

static const struct sb_member owner_members[] = {
	SB_MEMBER(struct f_owner_ex, type, owner_type),
	SB_MEMBER(struct f_owner_ex, pid, sb_pid, .select = select_owner),
	{}
};

static const struct sb_member delegation_members[] = {
	SB_MEMBER_AT(0, u32, d_flags, sb_no_flags),
	SB_MEMBER_AT(4, u16, d_type, lock_type),
	{}
};

static const struct sb_type owner = { SB_STRUCT(struct f_owner_ex, owner_members) };
static const struct sb_type delegation = { SB_STRUCT(u32[2], delegation_members) };
static const struct sb_type uids = { SB_ARRAY(sb_uid), SB_SIZE(uid_t[2]) };
static const struct sb_type lock_in = { SB_IN(lock) };
static const struct sb_type lock64_in = { SB_IN(lock64) };
static const struct sb_type lock64_inout = { SB_INOUT(lock64) };
static const struct sb_type hint_in = { SB_IN(hint) };
static const struct sb_type hint_out = { SB_OUT(hint) };

static const struct sb_choice args[] = {
	SB_WHEN(F_DUPFD, sb_fd_bound),
	SB_HIDE_WHEN(F_GETFD),
	SB_WHEN(F_SETFD, fd_flags),
	SB_HIDE_WHEN(F_GETFL),
	SB_WHEN(F_SETFL, sb_open_flags),
	SB_WHEN(F_GETLK, SB_TYPE(SB_INOUT(lock))),
	SB_WHEN(F_SETLK, lock_in),
	SB_WHEN(F_SETLKW, lock_in),
	SB_WHEN(F_SETOWN, sb_pid_or_group),
	SB_HIDE_WHEN(F_GETOWN),
	SB_WHEN(F_SETSIG, sb_signal),
	SB_HIDE_WHEN(F_GETSIG),
	SB_WHEN(F_GETLK64, lock64_inout),
	SB_WHEN(F_SETLK64, lock64_in),
	SB_WHEN(F_SETLKW64, lock64_in),
	SB_WHEN(F_SETOWN_EX, SB_TYPE(SB_IN(owner))),
	SB_WHEN(F_GETOWN_EX, SB_TYPE(SB_OUT(owner))),
	SB_WHEN(F_GETOWNER_UIDS, SB_TYPE(SB_OUT(uids))),
	SB_WHEN(F_OFD_GETLK, lock64_inout),
	SB_WHEN(F_OFD_SETLK, lock64_in),
	SB_WHEN(F_OFD_SETLKW, lock64_in),
	SB_WHEN(F_SETLEASE, lock_type),
	SB_HIDE_WHEN(F_GETLEASE),
	SB_WHEN(F_NOTIFY, dnotify),
	SB_WHEN(F_DUPFD_QUERY, sb_fd),
	SB_HIDE_WHEN(F_CREATED_QUERY),
	SB_WHEN(F_DUPFD_CLOEXEC, sb_fd_bound),
	SB_WHEN(F_SETPIPE_SZ, sb_uint),
	SB_HIDE_WHEN(F_GETPIPE_SZ),
	SB_WHEN(F_ADD_SEALS, seals),
	SB_HIDE_WHEN(F_GET_SEALS),
	SB_WHEN(F_GET_RW_HINT, hint_out),
	SB_WHEN(F_SET_RW_HINT, hint_in),
	SB_WHEN(F_GET_FILE_RW_HINT, hint_out),
	SB_WHEN(F_SET_FILE_RW_HINT, hint_in),
	SB_WHEN(F_GETDELEG, SB_TYPE(SB_INOUT(delegation))),
	SB_WHEN(F_SETDELEG, SB_TYPE(SB_IN(delegation))),
	{}
};

static const struct sb_choice results[] = {
	SB_WHEN(F_DUPFD, sb_fd),
	SB_WHEN(F_GETFD, fd_flags),
	SB_WHEN(F_GETFL, sb_open_flags),
	SB_WHEN(F_GETOWN, sb_pid_or_group),
	SB_WHEN(F_GETSIG, sb_signal),
	SB_WHEN(F_GETLEASE, lock_type),
	SB_WHEN(F_DUPFD_CLOEXEC, sb_fd),
	SB_WHEN(F_GET_SEALS, seals),
	{}
};

const struct sb_type sb_fcntl_arg = { SB_CHOOSE(1, args), .otherwise = &sb_hex };
const struct sb_type sb_fcntl_result = { SB_CHOOSE(1, results), .otherwise = &sb_long };

static const struct sb_name flock_cmd[] = {
	SB_NAME(LOCK_SH),
	SB_NAME(LOCK_EX),
	SB_NAME(LOCK_NB),
	SB_NAME(LOCK_UN),
	SB_NAME(LOCK_MAND),
	SB_NAME(LOCK_RW),
	SB_NAME(LOCK_READ),
	SB_NAME(LOCK_WRITE),
	{}
};

const struct sb_type sb_flock_cmd = { SB_FLAGS(flock_cmd, u32), .prefix = "LOCK_" };
