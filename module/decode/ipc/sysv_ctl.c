// SPDX-License-Identifier: GPL-2.0
/* msgctl(), semctl() and shmctl(). */
#include <linux/msg.h>
#include <linux/sem.h>
#include <uapi/linux/shm.h>

#include "ipc.h"

struct shminfo32 {
	u32 shmmax, shmmin, shmmni, shmseg, shmall;
};

struct shm_info32 {
	s32 used_ids;
	u32 shm_tot, shm_rss, shm_swp, swap_attempts, swap_successes;
};

#define FIELD(kind, member, type)	SB_MEMBER2(struct kind, struct compat_##kind, member, type)
#define LAYOUT(kind, members)		SB_STRUCT2(struct kind, struct compat_##kind, members)
/* In a 32-bit call, the high half is the next member. */
#define TIME(kind, member) \
	{ SB_TEXT(#member), .type = &sb_s64, SB_SIZE(s64), \
	  .offset = { offsetof(struct kind, member), offsetof(struct compat_##kind, member) } }

static const struct sb_member perm_members[] = {
	FIELD(ipc64_perm, key, sb_ipc_key),
	FIELD(ipc64_perm, uid, sb_uid),
	FIELD(ipc64_perm, gid, sb_uid),
	FIELD(ipc64_perm, cuid, sb_uid),
	FIELD(ipc64_perm, cgid, sb_uid),
	FIELD(ipc64_perm, mode, sb_mode),
	{}
};

/* IPC_SET reads no more than these, and a queue's size. */
static const struct sb_member set_perm_members[] = {
	FIELD(ipc64_perm, uid, sb_uid),
	FIELD(ipc64_perm, gid, sb_uid),
	FIELD(ipc64_perm, mode, sb_mode),
	{}
};

static const struct sb_type perm = { LAYOUT(ipc64_perm, perm_members) };
static const struct sb_type set_perm = { LAYOUT(ipc64_perm, set_perm_members) };

static const struct sb_member msg_stat_members[] = {
	FIELD(msqid64_ds, msg_perm, perm),
	TIME(msqid64_ds, msg_stime),
	TIME(msqid64_ds, msg_rtime),
	TIME(msqid64_ds, msg_ctime),
	FIELD(msqid64_ds, msg_cbytes, sb_ulong),
	FIELD(msqid64_ds, msg_qnum, sb_ulong),
	FIELD(msqid64_ds, msg_qbytes, sb_ulong),
	FIELD(msqid64_ds, msg_lspid, sb_pid),
	FIELD(msqid64_ds, msg_lrpid, sb_pid),
	{}
};

static const struct sb_member msg_set_members[] = {
	FIELD(msqid64_ds, msg_perm, set_perm),
	FIELD(msqid64_ds, msg_qbytes, sb_ulong),
	{}
};

static const struct sb_member msginfo_members[] = {
	SB_MEMBER(struct msginfo, msgpool, sb_int),
	SB_MEMBER(struct msginfo, msgmap, sb_int),
	SB_MEMBER(struct msginfo, msgmax, sb_int),
	SB_MEMBER(struct msginfo, msgmnb, sb_int),
	SB_MEMBER(struct msginfo, msgmni, sb_int),
	SB_MEMBER(struct msginfo, msgssz, sb_int),
	SB_MEMBER(struct msginfo, msgtql, sb_int),
	SB_MEMBER(struct msginfo, msgseg, sb_u16),
	{}
};

static const struct sb_member sem_stat_members[] = {
	FIELD(semid64_ds, sem_perm, perm),
	TIME(semid64_ds, sem_otime),
	TIME(semid64_ds, sem_ctime),
	FIELD(semid64_ds, sem_nsems, sb_ulong),
	{}
};

static const struct sb_member sem_set_members[] = {
	FIELD(semid64_ds, sem_perm, set_perm),
	{}
};

static const struct sb_member seminfo_members[] = {
	SB_MEMBER(struct seminfo, semmap, sb_int),
	SB_MEMBER(struct seminfo, semmni, sb_int),
	SB_MEMBER(struct seminfo, semmns, sb_int),
	SB_MEMBER(struct seminfo, semmnu, sb_int),
	SB_MEMBER(struct seminfo, semmsl, sb_int),
	SB_MEMBER(struct seminfo, semopm, sb_int),
	SB_MEMBER(struct seminfo, semume, sb_int),
	SB_MEMBER(struct seminfo, semusz, sb_int),
	SB_MEMBER(struct seminfo, semvmx, sb_int),
	SB_MEMBER(struct seminfo, semaem, sb_int),
	{}
};

static const struct sb_member shm_stat_members[] = {
	FIELD(shmid64_ds, shm_perm, perm),
	FIELD(shmid64_ds, shm_segsz, sb_ulong),
	TIME(shmid64_ds, shm_atime),
	TIME(shmid64_ds, shm_dtime),
	TIME(shmid64_ds, shm_ctime),
	FIELD(shmid64_ds, shm_cpid, sb_pid),
	FIELD(shmid64_ds, shm_lpid, sb_pid),
	FIELD(shmid64_ds, shm_nattch, sb_ulong),
	{}
};

static const struct sb_member shm_set_members[] = {
	FIELD(shmid64_ds, shm_perm, set_perm),
	{}
};

static const struct sb_member shminfo_members[] = {
	SB_MEMBER2(struct shminfo64, struct shminfo32, shmmax, sb_ulong),
	SB_MEMBER2(struct shminfo64, struct shminfo32, shmmin, sb_ulong),
	SB_MEMBER2(struct shminfo64, struct shminfo32, shmmni, sb_ulong),
	SB_MEMBER2(struct shminfo64, struct shminfo32, shmseg, sb_ulong),
	SB_MEMBER2(struct shminfo64, struct shminfo32, shmall, sb_ulong),
	{}
};

static const struct sb_member shm_usage_members[] = {
	SB_MEMBER2(struct shm_info, struct shm_info32, used_ids, sb_int),
	SB_MEMBER2(struct shm_info, struct shm_info32, shm_tot, sb_ulong),
	SB_MEMBER2(struct shm_info, struct shm_info32, shm_rss, sb_ulong),
	SB_MEMBER2(struct shm_info, struct shm_info32, shm_swp, sb_ulong),
	SB_MEMBER2(struct shm_info, struct shm_info32, swap_attempts, sb_ulong),
	SB_MEMBER2(struct shm_info, struct shm_info32, swap_successes, sb_ulong),
	{}
};

#define IN(...)		SB_IN(SB_TYPE(__VA_ARGS__))
#define OUT(...)	SB_OUT(SB_TYPE(__VA_ARGS__))

static const struct sb_type msg_stat = { OUT(LAYOUT(msqid64_ds, msg_stat_members)) };
static const struct sb_type msg_set = { IN(LAYOUT(msqid64_ds, msg_set_members)) };
static const struct sb_type msg_info = { OUT(SB_STRUCT(struct msginfo, msginfo_members)) };
static const struct sb_type sem_stat = { OUT(LAYOUT(semid64_ds, sem_stat_members)) };
static const struct sb_type sem_set = { IN(LAYOUT(semid64_ds, sem_set_members)) };
static const struct sb_type sem_info = { OUT(SB_STRUCT(struct seminfo, seminfo_members)) };
static const struct sb_type shm_stat = { OUT(LAYOUT(shmid64_ds, shm_stat_members)) };
static const struct sb_type shm_set = { IN(LAYOUT(shmid64_ds, shm_set_members)) };
static const struct sb_type shm_limits = {
	OUT(SB_STRUCT2(struct shminfo64, struct shminfo32, shminfo_members)),
};

static const struct sb_type shm_usage = {
	OUT(SB_STRUCT2(struct shm_info, struct shm_info32, shm_usage_members)),
};

static const struct sb_choice msg_buffers[] = {
	SB_HIDE_WHEN(IPC_RMID),
	SB_WHEN(IPC_SET, msg_set),
	SB_WHEN(IPC_STAT, msg_stat),
	SB_WHEN(IPC_INFO, msg_info),
	SB_WHEN(MSG_STAT, msg_stat),
	SB_WHEN(MSG_INFO, msg_info),
	SB_WHEN(MSG_STAT_ANY, msg_stat),
	{}
};

/* The call does not say how long the array of GETALL and SETALL is. */
static const struct sb_choice sem_arguments[] = {
	SB_HIDE_WHEN(IPC_RMID),
	SB_HIDE_WHEN(GETPID),
	SB_HIDE_WHEN(GETVAL),
	SB_HIDE_WHEN(GETNCNT),
	SB_HIDE_WHEN(GETZCNT),
	SB_WHEN(IPC_SET, sem_set),
	SB_WHEN(IPC_STAT, sem_stat),
	SB_WHEN(IPC_INFO, sem_info),
	SB_WHEN(SETVAL, sb_int),
	SB_WHEN(SEM_STAT, sem_stat),
	SB_WHEN(SEM_INFO, sem_info),
	SB_WHEN(SEM_STAT_ANY, sem_stat),
	{}
};

static const struct sb_choice sem_numbers[] = {
	SB_HIDE_WHEN(IPC_RMID),
	SB_HIDE_WHEN(IPC_SET),
	SB_HIDE_WHEN(IPC_STAT),
	SB_HIDE_WHEN(IPC_INFO),
	SB_HIDE_WHEN(GETALL),
	SB_HIDE_WHEN(SETALL),
	SB_HIDE_WHEN(SEM_STAT),
	SB_HIDE_WHEN(SEM_INFO),
	SB_HIDE_WHEN(SEM_STAT_ANY),
	{}
};

static const struct sb_choice sem_results[] = {
	SB_WHEN(GETPID, sb_pid),
	{}
};

static const struct sb_choice shm_buffers[] = {
	SB_HIDE_WHEN(IPC_RMID),
	SB_HIDE_WHEN(SHM_LOCK),
	SB_HIDE_WHEN(SHM_UNLOCK),
	SB_WHEN(IPC_SET, shm_set),
	SB_WHEN(IPC_STAT, shm_stat),
	SB_WHEN(IPC_INFO, shm_limits),
	SB_WHEN(SHM_STAT, shm_stat),
	SB_WHEN(SHM_INFO, shm_usage),
	SB_WHEN(SHM_STAT_ANY, shm_stat),
	{}
};

#define BY_CMD(slot, table, other) \
	SB_CHOOSE_MASKED(slot, ~IPC_64, table), .otherwise = &(other)

const struct sb_type sb_msgctl_buf = { BY_CMD(1, msg_buffers, sb_address) };
const struct sb_type sb_shmctl_buf = { BY_CMD(1, shm_buffers, sb_address) };
const struct sb_type sb_semctl_num = { BY_CMD(2, sem_numbers, sb_int), .flags = SB_NO_FACTS };
const struct sb_type sb_semctl_arg = { BY_CMD(2, sem_arguments, sb_address) };
const struct sb_type sb_semctl_result = { BY_CMD(2, sem_results, sb_long) };

static const struct sb_name msg_commands[] = {
	SB_NAME(IPC_RMID),
	SB_NAME(IPC_SET),
	SB_NAME(IPC_STAT),
	SB_NAME(IPC_INFO),
	SB_NAME(MSG_STAT),
	SB_NAME(MSG_INFO),
	SB_NAME(MSG_STAT_ANY),
	{}
};

static const struct sb_name sem_commands[] = {
	SB_NAME(IPC_RMID),
	SB_NAME(IPC_SET),
	SB_NAME(IPC_STAT),
	SB_NAME(IPC_INFO),
	SB_NAME(GETPID),
	SB_NAME(GETVAL),
	SB_NAME(GETALL),
	SB_NAME(GETNCNT),
	SB_NAME(GETZCNT),
	SB_NAME(SETVAL),
	SB_NAME(SETALL),
	SB_NAME(SEM_STAT),
	SB_NAME(SEM_INFO),
	SB_NAME(SEM_STAT_ANY),
	{}
};

static const struct sb_name shm_commands[] = {
	SB_NAME(IPC_RMID),
	SB_NAME(IPC_SET),
	SB_NAME(IPC_STAT),
	SB_NAME(IPC_INFO),
	SB_NAME(SHM_LOCK),
	SB_NAME(SHM_UNLOCK),
	SB_NAME(SHM_STAT),
	SB_NAME(SHM_INFO),
	SB_NAME(SHM_STAT_ANY),
	{}
};

static void print_command(struct sb_printer *p, const struct sb_type *type, u64 cmd)
{
	bool wide = cmd & IPC_64 && sb_find_name(type->names, cmd & ~IPC_64);

	sb_print_enum(p, type, wide ? cmd & ~IPC_64 : cmd);
	if (wide)
		sb_puts(&p->out, "|IPC_64");
}

#define COMMAND(table)	.print = print_command, .names = (table), SB_SIZE(int), .flags = SB_SIGNED

const struct sb_type sb_msgctl_cmd = { COMMAND(msg_commands) };
const struct sb_type sb_semctl_cmd = { COMMAND(sem_commands) };
const struct sb_type sb_shmctl_cmd = { COMMAND(shm_commands) };
