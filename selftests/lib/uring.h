/* SPDX-License-Identifier: GPL-2.0 */
/* A ring by hand, so that a test chooses every byte of an entry, in both ABIs. */
#ifndef SELFTESTS_URING_H
#define SELFTESTS_URING_H

#include <linux/io_uring.h>
#include <string.h>
#include <sys/mman.h>

#include "abi.h"

#define POINTER(p)	((__u64)(uintptr_t)(p))

/* It came with the tracepoints that tell whose an operation is. */
#define SHOWS_OPERATIONS	has_tracepoint("io_uring/io_uring_req_failed")
#define NO_OPERATIONS		"this kernel does not show io_uring's operations"

/* From 6.12's header. An older kernel refuses them, and the line has to say that too. */
#define IORING_OP_READ_MULTISHOT	49
#define IORING_OP_WAITID		50
#define IORING_OP_FUTEX_WAIT		51
#define IORING_OP_FUTEX_WAKE		52
#define IORING_OP_FUTEX_WAITV		53
#define IORING_OP_FIXED_FD_INSTALL	54
#define IORING_OP_FTRUNCATE		55
#define IORING_OP_BIND			56
#define IORING_OP_LISTEN		57
#define SETUP_NO_SQARRAY		0x10000

struct ring {
	int fd;
	struct io_uring_params params;
	void *queues;
	size_t size;
	struct io_uring_sqe *sqes;
	unsigned int queued;
};

#define SQ(ring, member)	((__u32 *)((ring)->queues + (ring)->params.sq_off.member))
#define CQ(ring, member)	((__u32 *)((ring)->queues + (ring)->params.cq_off.member))

static inline size_t sqe_size(const struct ring *ring)
{
	return sizeof(*ring->sqes) * (ring->params.flags & IORING_SETUP_SQE128 ? 2 : 1);
}

/* Its fd is -1 if the kernel lacks io_uring, or one of @flags. */
static inline struct ring try_ring(unsigned int entries, unsigned int flags)
{
	struct ring ring = { .params.flags = flags };

	ring.fd = syscall(SYS_io_uring_setup, entries, &ring.params);
	if (ring.fd < 0)
		return ring;
	ring.size = ring.params.cq_off.cqes + ring.params.cq_entries * sizeof(struct io_uring_cqe);
	if (ring.params.sq_off.array)
		ring.size = ring.params.sq_off.array + ring.params.sq_entries * sizeof(__u32);
	ring.queues = (void *)MUST(mmap(NULL, ring.size, PROT_READ | PROT_WRITE, MAP_SHARED,
					ring.fd, IORING_OFF_SQ_RING));
	ring.sqes = (void *)MUST(mmap(NULL, ring.params.sq_entries * sqe_size(&ring),
				      PROT_READ | PROT_WRITE, MAP_SHARED, ring.fd,
				      IORING_OFF_SQES));
	return ring;
}

static inline struct ring make_ring(unsigned int entries, unsigned int flags)
{
	struct ring ring = try_ring(entries, flags);

	MUST(ring.fd);
	return ring;
}

static inline void close_ring(struct ring *ring)
{
	munmap(ring->queues, ring->size);
	munmap(ring->sqes, ring->params.sq_entries * sqe_size(ring));
	close(ring->fd);
}

/* Where there is an array of indexes, entries are used backwards, so that it matters. */
static inline void queue_entry(struct ring *ring, struct io_uring_sqe sqe)
{
	__u32 mask = ring->params.sq_entries - 1, tail = *SQ(ring, tail), index = tail & mask;

	if (ring->params.sq_off.array) {
		index = mask - index;
		SQ(ring, array)[tail & mask] = index;
	}
	memcpy((void *)ring->sqes + index * sqe_size(ring), &sqe, sizeof(sqe));
	__atomic_store_n(SQ(ring, tail), tail + 1, __ATOMIC_RELEASE);
	ring->queued++;
}

static inline void submit(struct ring *ring)
{
	MUST(syscall(SYS_io_uring_enter, ring->fd, ring->queued, 0, IORING_ENTER_SQ_WAKEUP, 0, 0));
	ring->queued = 0;
}

struct result {
	__u64 user_data;
	__s32 res;
	__u32 flags;
};

static inline struct result reap(struct ring *ring)
{
	__u32 head = *CQ(ring, head);
	struct result cqe;

	if (ring->queued)
		submit(ring);
	while (head == __atomic_load_n(CQ(ring, tail), __ATOMIC_ACQUIRE))
		syscall(SYS_io_uring_enter, ring->fd, 0, 1, IORING_ENTER_GETEVENTS, 0, 0);
	cqe = ((struct result *)CQ(ring, cqes))[head & (ring->params.cq_entries - 1)];
	__atomic_store_n(CQ(ring, head), head + 1, __ATOMIC_RELEASE);
	return cqe;
}

/* The result of one operation. */
static inline int run_entry(struct ring *ring, struct io_uring_sqe sqe)
{
	queue_entry(ring, sqe);
	return reap(ring).res;
}

#define ENTRY(...)		((struct io_uring_sqe){ __VA_ARGS__ })
#define QUEUE(ring, op, ...)	queue_entry(ring, ENTRY(IORING_OP_##op, __VA_ARGS__))
#define RUN(ring, op, ...)	run_entry(ring, ENTRY(IORING_OP_##op, __VA_ARGS__))

static inline long enroll(struct ring *ring, unsigned int opcode, const void *arg,
			  unsigned int count)
{
	return syscall(SYS_io_uring_register, ring->fd, opcode, arg, count);
}

static inline char *result_of(int res)
{
	return res < 0 ? failure(-res) : text("%d", res);
}

static void __attribute__((constructor)) need_io_uring(void)
{
	struct ring ring = try_ring(1, 0);

	if (ring.fd < 0)
		ksft_exit_skip("this kernel has no io_uring\n");
	close_ring(&ring);
}

#endif
