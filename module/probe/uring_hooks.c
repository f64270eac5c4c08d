// SPDX-License-Identifier: GPL-2.0
/*
 * The probes on io_uring's tracepoints. This is the only file that reads io_uring's own
 * structures. The probes are attached only while some instance selects an operation.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/tracepoint.h>
#include <trace/events/io_uring.h>

#include "base/compat.h"
#include "gate.h"
#include "uring.h"

#define FILE_FLAGS	7UL

/*
 * Returns the submission queue entry that the kernel has just taken, or NULL. The tracepoint does
 * not pass it. The program can write to the entries and to their index array at any time, so
 * neither is trusted.
 */
static const struct io_uring_sqe *last_entry(const struct io_ring_ctx *ctx, u8 opcode)
{
	bool took_two = ctx->flags & SB_SETUP_SQE_MIXED &&
			sb_uring_traits(sb_uring_id(opcode)) & SB_URING_WIDE;
	u32 index = (ctx->cached_sq_head - 1 - took_two) & (ctx->sq_entries - 1);

	lockdep_assert_held(&ctx->uring_lock);
	if (!(ctx->flags & SB_SETUP_NO_SQARRAY)) {
		index = READ_ONCE(ctx->sq_array[index]);
		if (index >= ctx->sq_entries)
			return NULL;
		index = array_index_nospec(index, ctx->sq_entries);
	}
	return &ctx->sq_sqes[ctx->flags & IORING_SETUP_SQE128 ? 2 * index : index];
}

/* Returns the registered file at @index, or NULL. It is valid while the ring stays locked. */
static struct file *registered_file(const struct io_ring_ctx *ctx, u32 index)
{
	const unsigned long *files = sb_uring_files(ctx);
	u32 count = sb_uring_nr_files(ctx);

	lockdep_assert_held(&ctx->uring_lock);
	if (!files || index >= count)
		return NULL;
	return (struct file *)(files[array_index_nospec(index, count)] & ~FILE_FLAGS);
}

static void submitted(const struct io_kiocb *req, const struct io_uring_sqe *shared,
		      bool is_refused)
{
	const struct io_ring_ctx *ctx = req->ctx;
	struct sb_submission submission = {
		.ring = ctx, .request = req,
		.is_skipped = !is_refused && req->flags & REQ_F_CQE_SKIP,
		.is_queued = ctx->submit_state.link.head || req->flags & REQ_F_IO_DRAIN,
		.is_polled = ctx->flags & IORING_SETUP_SQPOLL,
		.is_32bit = sb_uring_is_32bit(ctx),
	};
	struct io_uring_sqe *sqe = &submission.sqe;
	u8 opcode = req->opcode;

	if (shared)
		memcpy(sqe, shared, sizeof(*sqe));
	/*
	 * The program can change the original, so the compiler must read only the copy from now
	 * on.
	 */
	barrier();
	/* The kernel replaces an opcode that it does not know with 0. */
	if (is_refused && !opcode && sqe->opcode >= IORING_OP_LAST)
		opcode = sqe->opcode;
	if (!shared || sqe->opcode != opcode || sqe->user_data != req->cqe.user_data) {
		*sqe = (struct io_uring_sqe){ .opcode = opcode, .user_data = req->cqe.user_data };
		submission.is_rewritten = true;
	}
	if (sqe->flags & IOSQE_FIXED_FILE && !submission.is_queued)
		submission.file = registered_file(ctx, sqe->fd);

	sb_begin_probe();
	sb_inflight_forget_request(req);
	if (opcode == IORING_OP_POLL_REMOVE && !is_refused &&
	    sqe->len & IORING_POLL_UPDATE_USER_DATA)
		sb_inflight_change_user_data(ctx, sqe->addr, sqe->off);
	sb_uring_submitted(&submission);
	sb_end_probe();
}

static void on_submit(void *unused, SB_URING_SUBMIT_ARGS)
{
	submitted(req, last_entry(req->ctx, req->opcode), false);
}

/*
 * Runs instead of on_submit() if the kernel refuses the entry. The error follows as a completion.
 */
static void on_req_failed(void *unused, const struct io_uring_sqe *sqe, struct io_kiocb *req,
			  int error)
{
	submitted(req, sqe, true);
}

static void completed(struct sb_completion *completion)
{
	/*
	 * No kernel posts a result from an interrupt. If one did, this CPU's scratch buffers could
	 * be in use.
	 */
	if (!in_task())
		return;
	sb_begin_probe();
	sb_uring_completed(completion);
	sb_end_probe();
}

static struct sb_completion completion_of(const struct io_kiocb *req)
{
	return (struct sb_completion){
		.ring = req->ctx, .request = req, .user_data = req->cqe.user_data,
		.submitter = sb_uring_submitter(req), .opcode = req->opcode,
		.is_polled = req->ctx->flags & IORING_SETUP_SQPOLL,
		.is_32bit = sb_uring_is_32bit(req->ctx),
	};
}

static void on_complete(void *unused, SB_URING_COMPLETE_ARGS)
{
	const struct io_kiocb *request = req;
	struct sb_completion completion;

	if (!request) {
		const struct io_uring_cqe posted = SB_URING_CQE;

		/* A message from another ring, or a resource's tag, belongs to no operation. */
		if (!(posted.flags & IORING_CQE_F_MORE))
			return;
		completion = (struct sb_completion){
			.ring = ctx, .user_data = posted.user_data, .res = posted.res,
			.flags = posted.flags,
		};
	} else {
		completion = completion_of(request);
		completion.res = request->cqe.res;
		completion.flags = request->cqe.flags;
		/* A notification has a request of its own, which was never submitted. */
		if (completion.flags & IORING_CQE_F_NOTIF)
			completion.request = NULL;
		else
			completion.file = request->file;
	}
	completed(&completion);
}

static void on_cqe_overflow(void *unused, void *ctx, unsigned long long user_data, s32 res,
			    u32 flags, void *entry)
{
	completed(&(struct sb_completion){
		.ring = ctx, .user_data = user_data, .res = res, .flags = flags,
		.marks = SB_URING_OVERFLOWED,
	});
}

/*
 * Makes up a result for a link that is cancelled silently. If the request that failed had asked to
 * skip its success, the kernel posts no completions for its links.
 */
static void on_fail_link(void *unused, struct io_kiocb *failed, struct io_kiocb *link)
{
	struct sb_completion completion = completion_of(link);

	completion.res = link->flags & REQ_F_FAIL ? link->cqe.res : -ECANCELED;
	completion.marks = SB_URING_SKIPPED;
	if (link->flags & REQ_F_CQE_SKIP)
		completed(&completion);
}

/*
 * Returns true if @request is about to post @completion. We hold no reference to the request, so
 * it may already have been freed.
 */
bool sb_request_has_result(const struct io_kiocb *request, const struct sb_completion *completion)
{
	typeof(((struct io_kiocb *)NULL)->flags) flags;
	struct io_cqe cqe;

	return !copy_from_kernel_nofault(&cqe, &request->cqe, sizeof(cqe)) &&
	       cqe.res == completion->res && cqe.flags == completion->flags &&
	       !copy_from_kernel_nofault(&flags, &request->flags, sizeof(flags)) &&
	       !(flags & REQ_F_CQE_SKIP);
}

/* The expression fails to compile unless the probe has the tracepoint's type. */
#define HOOK(event, probe) \
	{ __stringify(event), \
	  sizeof((__PASTE(check_trace_callback_type_, event)(probe), 0)) ? (probe) : NULL }

/*
 * The probes are attached in this order and detached in reverse, so that an operation never begins
 * unless there is a probe to end it.
 */
static struct {
	const char *name;
	void *probe;
	struct tracepoint *tracepoint;
} hooks[] = {
	HOOK(io_uring_complete, on_complete),
	HOOK(io_uring_cqe_overflow, on_cqe_overflow),
	HOOK(io_uring_fail_link, on_fail_link),
	HOOK(io_uring_req_failed, on_req_failed),
	HOOK(SB_URING_SUBMIT, on_submit),
};

static unsigned int nr_attached;

static void detach(void)
{
	while (nr_attached) {
		nr_attached--;
		tracepoint_probe_unregister(hooks[nr_attached].tracepoint, hooks[nr_attached].probe,
					    NULL);
	}
	tracepoint_synchronize_unregister();
	sb_inflight_exit();
}

static void attach(void)
{
	sb_inflight_init();
	for (; nr_attached < ARRAY_SIZE(hooks); nr_attached++) {
		struct tracepoint *tracepoint = sb_find_tracepoint(hooks[nr_attached].name);

		if (!tracepoint ||
		    tracepoint_probe_register(tracepoint, hooks[nr_attached].probe, NULL)) {
			pr_err("cannot use the %s tracepoint, so operations are not traced\n",
			       hooks[nr_attached].name);
			detach();
			return;
		}
		hooks[nr_attached].tracepoint = tracepoint;
	}
}

/* Attaches or detaches the probes, to match gates that have just changed. */
void sb_uring_update(void)
{
	bool is_wanted = false;
	unsigned int id;

	sb_assert_settings_locked();
	for (id = SB_ID_URING; sb_is_uring(id); id++)
		is_wanted |= SB_HAS_IO_URING && sb_gates[id].selected;
	if (is_wanted && !nr_attached)
		attach();
	else if (!is_wanted && nr_attached)
		detach();
}
