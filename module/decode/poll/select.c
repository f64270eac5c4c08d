// SPDX-License-Identifier: GPL-2.0
/* select()'s sets, and the timeouts and signal masks that other waits share with it. */
#include "decode/signal/signal.h"
#include "poll.h"

#define MOST_SCANNED	4096

struct i386_select_args {
	u32 n, inp, outp, exp, tvp;
};

/* A set is kept as the list of its members, and printed as this. */
static const struct sb_type fd_list = { SB_INOUT(sb_fd_again), SB_ELEMENTS(0) };

/* The kernel stops at the end of the descriptor table, and programs rely on that. */
static u32 bits_read(const struct sb_capture *cap, int n)
{
	return min_t(u32, n, sb_fd_table_size(cap));
}

static void capture_set(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	int n = type->count(&cap->view), *fds;
	DECLARE_BITMAP(set, MOST_SCANNED);
	u32 all, bits, fd, found = 0;
	struct sb_fact *fact;

	if (!address || n < 0 || (cap->returning && !sb_succeeded(cap->view.call)))
		return;
	all = bits_read(cap, n);
	bits = min_t(u32, all, MOST_SCANNED);
	if (!sb_peek(cap, set, address, BITS_TO_BYTES(bits)))
		return;
	fact = sb_fact_begin(cap, SB_FACT_MEMORY, address, SB_ARRAY_LIMIT * sizeof(*fds));
	if (!fact)
		return;
	fds = (int *)fact->data;
	for_each_set_bit(fd, set, bits) {
		if (found == SB_ARRAY_LIMIT)
			break;
		fds[found++] = fd;
	}
	fact->len = found * sizeof(*fds);
	fact->cut = fd < all;
	sb_fact_commit(cap, fact);
	sb_capture_elements(cap, &sb_fd_again, sb_bytes_of(fact));
}

static void print_set(struct sb_printer *p, const struct sb_type *type, u64 address)
{
	sb_print(p, &fd_list, address);
}

static u64 n_in_register(struct sb_view *view)
{
	return view->call->args[0];
}

static u64 n_in_struct(struct sb_view *view)
{
	const struct sb_fact *args = sb_fact_in(view, 0, SB_FACT_MEMORY, view->call->args[0]);

	return args ? sb_load_member(sb_bytes_of(args), struct i386_select_args, n) : -1;
}

#define SET(n)	.capture = capture_set, .capture_out = capture_set, .print = print_set, \
		.count = (n), SB_WORD, .flags = SB_NO_RETRY

const struct sb_type sb_fd_set = { SET(n_in_register) };

static bool has_waited(struct sb_view *view)
{
	s64 ret = view->call->ret;

	return ret >= 0 || ret == -ERESTARTNOHAND || ret == -EINTR;
}

const struct sb_type sb_select_timeval = { SB_INOUT(sb_timeval), .filled = has_waited };
const struct sb_type sb_select_timespec = { SB_INOUT(sb_timespec), .filled = has_waited };
const struct sb_type sb_select_timespec64 = { SB_INOUT(sb_timespec64), .filled = has_waited };

static const struct sb_type old_set = { SET(n_in_struct) };

static const struct sb_member old_members[] = {
	SB_MEMBER(struct i386_select_args, n, sb_int),
	SB_MEMBER(struct i386_select_args, inp, old_set),
	SB_MEMBER(struct i386_select_args, outp, old_set),
	SB_MEMBER(struct i386_select_args, exp, old_set),
	SB_MEMBER(struct i386_select_args, tvp, sb_select_timeval),
	{}
};

static const struct sb_type old_args = { SB_STRUCT(struct i386_select_args, old_members) };

const struct sb_type sb_old_select_args = { SB_IN_DEEP(old_args), .flags = SB_NO_RETRY };
const struct sb_type sb_wait_sigmask = { SB_IN(sb_sigset) };

struct pack {
	u64 sigmask, sigsetsize;
};

struct pack32 {
	u32 sigmask, sigsetsize;
};

#define PACK(...)	SB_MEMBER2(struct pack, struct pack32, __VA_ARGS__)

static const struct sb_member pack_members[] = {
	PACK(sigmask, sb_wait_sigmask),
	PACK(sigsetsize, sb_ulong),
	{}
};

static const struct sb_type pack = { SB_STRUCT2(struct pack, struct pack32, pack_members) };

const struct sb_type sb_wait_sigmask_pack = { SB_IN(pack) };
