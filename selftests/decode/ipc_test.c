// SPDX-License-Identifier: GPL-2.0
/* System V IPC and POSIX message queues. */
#include <mqueue.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>

#include "abi.h"

#define PERM	"{ key: IPC_PRIVATE, uid: 0, gid: 0, cuid: 0, cgid: 0, mode: 0640 }"
#define SET_PERM	"{ uid: 0, gid: 0, mode: 0640 }"

static struct {
	long type;
	char text[8];
} message = { 7, "hello" };

static void start(const char *syscalls)
{
	trace_self(syscalls);
	set_param("string_size", "8");
}

TEST(message_queues)
{
	struct msqid_ds status;
	struct msginfo info;
	int id, last;

	start("%ipc");
	syscall(SYS_msgget, 0x5b5b, 0);
	EXPECT_ARGS(self, "msgget(key: 0x5b5b, msgflg: 0) = %s", failure(ENOENT));
	id = syscall(SYS_msgget, IPC_PRIVATE, IPC_CREAT | 0640);
	EXPECT_ARGS(self, "msgget(key: IPC_PRIVATE, msgflg: 0640|IPC_CREAT) = %d", id);
	syscall(SYS_msgsnd, id, &message, 5, IPC_NOWAIT);
	EXPECT_ARGS(self,
		    "msgsnd(msqid: %d, msgp: { mtype: 7, mtext: \"hello\" }, msgsz: 5, msgflg: IPC_NOWAIT) = 0",
		    id);
	syscall(SYS_msgctl, id, IPC_STAT, &status);
	EXPECT_ARGS(self,
		    "msgctl(msqid: %d, cmd: IPC_STAT, buf: { msg_perm: " PERM
		    ", msg_stime: %ld, msg_rtime: 0, msg_ctime: %ld, msg_cbytes: 5, msg_qnum: 1, msg_qbytes: %lu, msg_lspid: %d (test), msg_lrpid: 0 }) = 0",
		    id, status.msg_stime, status.msg_ctime, status.msg_qbytes, self);
	status.msg_qbytes = 100;
	syscall(SYS_msgctl, id, IPC_SET, &status);
	EXPECT_ARGS(self,
		    "msgctl(msqid: %d, cmd: IPC_SET, buf: { msg_perm: " SET_PERM
		    ", msg_qbytes: 100 }) = 0",
		    id);
	last = syscall(SYS_msgctl, 0, IPC_INFO, &info);
	EXPECT_ARGS(self,
		    "msgctl(msqid: 0, cmd: IPC_INFO, buf: { msgpool: %d, msgmap: %d, msgmax: %d, msgmnb: %d, msgmni: %d, msgssz: %d, msgtql: %d, msgseg: %d }) = %d",
		    info.msgpool, info.msgmap, info.msgmax, info.msgmnb, info.msgmni, info.msgssz,
		    info.msgtql, info.msgseg, last);
	syscall(SYS_msgrcv, id, &message, 3, -9L, MSG_NOERROR);
	EXPECT_ARGS(self,
		    "msgrcv(msqid: %d, msgp: { mtype: 7, mtext: \"hel\" }, msgsz: 3, msgtyp: -9, msgflg: MSG_NOERROR) = 3",
		    id);
	syscall(SYS_msgrcv, id, &message, 3, 0, IPC_NOWAIT);
	EXPECT_ARGS(self,
		    "msgrcv(msqid: %d, msgp: %p, msgsz: 3, msgtyp: 0, msgflg: IPC_NOWAIT) = %s", id,
		    &message, failure(ENOMSG));
	syscall(SYS_msgctl, id, IPC_RMID, &status);
	EXPECT_ARGS(self, "msgctl(msqid: %d, cmd: IPC_RMID) = 0", id);
}

TEST(semaphores)
{
	struct sembuf ops[] = { { 1, -2, SEM_UNDO }, { 0, 0, IPC_NOWAIT } };
	const char *timed = sizeof(long) == 4 ? "semtimedop_time64" : "semtimedop";
	__s64 timeout[] = { 1, 500 };
	struct semid_ds status;
	struct seminfo info;
	int id, last;

	start("%ipc");
	id = syscall(SYS_semget, IPC_PRIVATE, 2, 0640);
	EXPECT_ARGS(self, "semget(key: IPC_PRIVATE, nsems: 2, semflg: 0640) = %d", id);
	syscall(SYS_semctl, id, 1, SETVAL, 5);
	EXPECT_ARGS(self, "semctl(semid: %d, semnum: 1, cmd: SETVAL, arg: 5) = 0", id);
#ifdef SYS_semtimedop_time64
	syscall(SYS_semtimedop_time64, id, ops, 2, timeout);
#else
	syscall(SYS_semtimedop, id, ops, 2, timeout);
#endif
	EXPECT_ARGS(self,
		    "%s(semid: %d, tsops: [{ sem_num: 1, sem_op: -2, sem_flg: SEM_UNDO }, { sem_num: 0, sem_op: 0, sem_flg: IPC_NOWAIT }], nsops: 2, timeout: { tv_sec: 1, tv_nsec: 500 }) = 0",
		    timed, id);
	syscall(SYS_semctl, id, 1, GETPID, 5);
	EXPECT_ARGS(self, "semctl(semid: %d, semnum: 1, cmd: GETPID) = %d (test)", id, self);
	syscall(SYS_semctl, id, 0, IPC_STAT, &status);
	EXPECT_ARGS(self,
		    "semctl(semid: %d, cmd: IPC_STAT, arg: { sem_perm: " PERM
		    ", sem_otime: %ld, sem_ctime: %ld, sem_nsems: 2 }) = 0",
		    id, status.sem_otime, status.sem_ctime);
	last = syscall(SYS_semctl, 0, 0, SEM_INFO, &info);
	EXPECT_ARGS(self,
		    "semctl(semid: 0, cmd: SEM_INFO, arg: { semmap: %d, @@, semvmx: %d, semaem: %d }) = %d",
		    info.semmap, info.semvmx, info.semaem, last);
	syscall(SYS_semctl, id, 0, IPC_RMID, 0);
	EXPECT_ARGS(self, "semctl(semid: %d, cmd: IPC_RMID) = 0", id);
}

TEST(shared_memory)
{
	struct shmid_ds status;
	struct shm_info usage;
	struct shminfo limits;
	int id, last;
	void *memory;

	start("%ipc");
	id = syscall(SYS_shmget, IPC_PRIVATE, 4096, IPC_CREAT | SHM_NORESERVE | 0640);
	EXPECT_ARGS(self,
		    "shmget(key: IPC_PRIVATE, size: 4096, shmflg: 0640|IPC_CREAT|SHM_NORESERVE) = %d",
		    id);
	memory = (void *)syscall(SYS_shmat, id, NULL, SHM_RDONLY);
	EXPECT_ARGS(self, "shmat(shmid: %d, shmaddr: NULL, shmflg: SHM_RDONLY) = %p", id, memory);
	syscall(SYS_shmctl, id, IPC_STAT, &status);
	EXPECT_ARGS(self,
		    "shmctl(shmid: %d, cmd: IPC_STAT, buf: { shm_perm: " PERM
		    ", shm_segsz: 4096, shm_atime: %ld, shm_dtime: 0, shm_ctime: %ld, shm_cpid: %d (test), shm_lpid: %d (test), shm_nattch: 1 }) = 0",
		    id, status.shm_atime, status.shm_ctime, self, self);
	last = syscall(SYS_shmctl, 0, IPC_INFO, &limits);
	EXPECT_ARGS(self,
		    "shmctl(shmid: 0, cmd: IPC_INFO, buf: { shmmax: %lu, shmmin: 1, shmmni: %lu, shmseg: %lu, shmall: %lu }) = %d",
		    limits.shmmax, limits.shmmni, limits.shmseg, limits.shmall, last);
	last = syscall(SYS_shmctl, 0, SHM_INFO, &usage);
	EXPECT_ARGS(self,
		    "shmctl(shmid: 0, cmd: SHM_INFO, buf: { used_ids: %d, shm_tot: %lu, shm_rss: %lu, shm_swp: %lu, swap_attempts: 0, swap_successes: 0 }) = %d",
		    usage.used_ids, usage.shm_tot, usage.shm_rss, usage.shm_swp, last);
	syscall(SYS_shmdt, memory);
	EXPECT_ARGS(self, "shmdt(shmaddr: %p) = 0", memory);
	MUST(shmctl(id, IPC_RMID, NULL));
	syscall(SYS_shmctl, id, IPC_STAT, &status);
	EXPECT_ARGS(self, "shmctl(shmid: %d, cmd: IPC_STAT, buf: %p) = %s", id, &status,
		    failure(EINVAL));
}

TEST(posix_queues)
{
	struct sigevent event = { { .sival_ptr = (void *)0x42 }, SIGURG, SIGEV_SIGNAL };
	struct mq_attr attr = { 0, 2, 8 }, nonblocking = { O_NONBLOCK };
	struct timespec timeout = { 1, 500 };
	unsigned int priority;
	int fd;

	start("mq_*");
	fd = syscall(SYS_mq_open, "queue", O_RDWR | O_CREAT, 0600, &attr);
	if (fd < 0 && errno == ENOSYS)
		SKIP(return, "this kernel has no POSIX message queues");
	EXPECT_ARGS(self,
		    "mq_open(u_name: \"queue\", oflag: O_RDWR|O_CREAT, mode: 0600, u_attr: { mq_flags: 0, mq_maxmsg: 2, mq_msgsize: 8, mq_curmsgs: 0 }) = %d</queue>",
		    fd);
	syscall(SYS_mq_notify, fd, &event);
	EXPECT_ARGS(self,
		    "mq_notify(mqdes: %d</queue>, u_notification: { sigev_value: 0x42, sigev_signo: SIGURG, sigev_notify: SIGEV_SIGNAL }) = 0",
		    fd);
	syscall(SYS_mq_timedsend, fd, "hi", 2, 3, &timeout);
	EXPECT_ARGS(self,
		    "mq_timedsend(mqdes: %d</queue>, u_msg_ptr: \"hi\", msg_len: 2, msg_prio: 3, u_abs_timeout: { tv_sec: 1, tv_nsec: 500 }) = 0",
		    fd);
	syscall(SYS_mq_getsetattr, fd, &nonblocking, &attr);
	EXPECT_ARGS(self,
		    "mq_getsetattr(mqdes: %d</queue>, u_mqstat: { mq_flags: O_NONBLOCK, mq_maxmsg: 0, mq_msgsize: 0, mq_curmsgs: 0 }, u_omqstat: { mq_flags: 0, mq_maxmsg: 2, mq_msgsize: 8, mq_curmsgs: 1 }) = 0",
		    fd);
	syscall(SYS_mq_timedreceive, fd, message.text, 8, &priority, NULL);
	EXPECT_ARGS(self,
		    "mq_timedreceive(mqdes: %d</queue>, u_msg_ptr: \"hi\", msg_len: 8, u_msg_prio: [3], u_abs_timeout: NULL) = 2",
		    fd);
	syscall(SYS_mq_unlink, "queue");
	EXPECT_ARGS(self, "mq_unlink(u_name: \"queue\") = 0");
	syscall(SYS_mq_open, "queue", O_RDONLY, 0600, &attr);
	EXPECT_ARGS(self, "mq_open(u_name: \"queue\", oflag: O_RDONLY) = %s", failure(ENOENT));
}

#ifdef SYS_ipc
/* From linux/ipc.h, which clashes with libc's headers. */
enum { SEMOP = 1, SEMGET, SEMCTL, MSGSND = 11, MSGRCV, MSGGET, MSGCTL, SHMAT = 21, SHMDT, SHMGET };
#define IPC_64		0x100

TEST(multiplexer)
{
	long fetched[] = { (long)&message, 7 }, value = 5;
	void *memory;
	int id;

	start("ipc");
	id = syscall(SYS_ipc, MSGGET, IPC_PRIVATE, 0600);
	EXPECT_ARGS(self, "ipc(call: MSGGET, args: { key: IPC_PRIVATE, msgflg: 0600 }) = %d", id);
	syscall(SYS_ipc, MSGSND, id, 5, 0, &message);
	EXPECT_ARGS(self,
		    "ipc(call: MSGSND, args: { msqid: %d, msgp: { mtype: 7, mtext: \"hello\" }, msgsz: 5, msgflg: 0 }) = 0",
		    id);
	syscall(SYS_ipc, MSGRCV, id, 8, 0, fetched);
	EXPECT_ARGS(self,
		    "ipc(call: MSGRCV, args: { msqid: %d, msgp: { mtype: 7, mtext: \"hello\" }, msgsz: 8, msgtyp: 7, msgflg: 0 }) = 5",
		    id);
	syscall(SYS_ipc, MSGRCV | 1 << 16, id, 8, IPC_NOWAIT, &message, -3);
	EXPECT_ARGS(self,
		    "ipc(call: MSGRCV|0x10000, args: { msqid: %d, msgp: %p, msgsz: 8, msgtyp: -3, msgflg: IPC_NOWAIT }) = %s",
		    id, &message, failure(ENOMSG));
	syscall(SYS_ipc, MSGCTL, id, IPC_RMID | IPC_64, 0, NULL);
	EXPECT_ARGS(self, "ipc(call: MSGCTL, args: { msqid: %d, cmd: IPC_RMID|IPC_64 }) = 0", id);

	id = MUST(semget(IPC_PRIVATE, 1, 0600));
	syscall(SYS_ipc, SEMCTL, id, 0, SETVAL | IPC_64, &value);
	EXPECT_ARGS(self,
		    "ipc(call: SEMCTL, args: { semid: %d, semnum: 0, cmd: SETVAL|IPC_64, arg: 5 }) = 0",
		    id);
	syscall(SYS_ipc, SEMCTL, id, 0, IPC_RMID, &value, 0);
	EXPECT_ARGS(self,
		    "ipc(call: SEMCTL, first: 0x%x, second: 0x0, third: 0x0, ptr: %p, fifth: 0x0) = 0",
		    id, &value);

	id = MUST(shmget(IPC_PRIVATE, 4096, 0600));
	syscall(SYS_ipc, SHMAT, id, 0, &memory, NULL);
	EXPECT_ARGS(self,
		    "ipc(call: SHMAT, args: { shmid: %d, shmaddr: NULL, shmflg: 0, raddr: [%p] }) = 0",
		    id, memory);
	MUST(shmctl(id, IPC_RMID, NULL));
}
#endif

TEST_HARNESS_MAIN_IN_BOTH_ABIS
