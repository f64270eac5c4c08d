// SPDX-License-Identifier: GPL-2.0
/* poll() and epoll. */
#include <linux/poll.h>

#include "poll.h"

/* How far to look for the descriptors that are ready. */
#define MOST_SCANNED	1024
#define SCAN_COST	10

static const struct sb_name events_names[] = {
	SB_NAME(POLLIN),
	SB_NAME(POLLPRI),
	SB_NAME(POLLOUT),
	SB_NAME(POLLERR),
	SB_NAME(POLLHUP),
	SB_NAME(POLLNVAL),
	SB_NAME(POLLRDNORM),
	SB_NAME(POLLRDBAND),
	SB_NAME(POLLWRNORM),
	SB_NAME(POLLWRBAND),
	SB_NAME(POLLMSG),
	SB_NAME(POLLREMOVE),
	SB_NAME(POLLRDHUP),
	{}
};

static const struct sb_type events = { SB_FLAGS(events_names, u16) };

static const struct sb_member asked_members[] = {
	SB_MEMBER(struct pollfd, fd, sb_fd, .brief = SB_BARE),
	SB_MEMBER(struct pollfd, events, events, .brief = SB_BARE),
	{}
};

static const struct sb_member ready_members[] = {
	SB_MEMBER(struct pollfd, fd, sb_fd_again, .brief = SB_BARE),
	SB_MEMBER(struct pollfd, revents, events, .brief = SB_BARE),
	{}
};

static const struct sb_type asked = { SB_STRUCT(struct pollfd, asked_members) };
static const struct sb_type ready = { SB_STRUCT(struct pollfd, ready_members) };
static const struct sb_type all_ready = { SB_ARRAY(ready) };

/* Only the entries that are ready, which may lie far beyond those shown as input. */
static void capture_ready(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	u32 count = min_t(u32, cap->view.call->args[1], MOST_SCANNED), found = 0, at, i;
	s64 total = cap->view.call->ret, wanted = min_t(s64, total, SB_ARRAY_LIMIT);
	struct pollfd chunk[32], *kept;
	struct sb_fact *fact;

	if (total <= 0)
		return;
	fact = sb_fact_begin(cap, SB_FACT_MEMORY, address, wanted * sizeof(*kept));
	if (!fact)
		return;
	kept = (struct pollfd *)fact->data;
	for (at = 0; at < count && found < wanted; at += ARRAY_SIZE(chunk)) {
		u32 len = min_t(u32, count - at, ARRAY_SIZE(chunk));

		if (!sb_peek(cap, chunk, address + at * sizeof(*chunk), len * sizeof(*chunk)))
			break;
		cap->view.work += len * SCAN_COST;
		for (i = 0; i < len && found < wanted; i++)
			if (chunk[i].revents)
				kept[found++] = chunk[i];
	}
	fact->len = found * sizeof(*kept);
	fact->cut = found < total;
	sb_fact_commit(cap, fact);
	sb_capture_elements(cap, &ready, sb_bytes_of(fact));
}

static void print_pollfds(struct sb_printer *p, const struct sb_type *type, u64 address)
{
	const struct sb_fact *fact;

	sb_print_pointer(p, type, address);
	p->view.slot |= SB_OUTPUT;
	fact = sb_fact(&p->view, SB_FACT_MEMORY, address);
	if (fact) {
		sb_puts(&p->out, " => ");
		sb_print_mem(p, &all_ready, sb_bytes_of(fact));
	}
	p->view.slot &= ~SB_OUTPUT;
}

const struct sb_type sb_pollfds = {
	.capture = sb_capture_pointer, .capture_out = capture_ready, .print = print_pollfds,
	.target = &asked, SB_WORD, SB_ELEMENTS(1),
};

static const struct sb_name epoll_flags[] = {
	SB_NAME(EPOLL_CLOEXEC),
	{}
};

const struct sb_type sb_epoll_flags = { SB_FLAGS(epoll_flags, u32), .prefix = "EPOLL_" };

static const struct sb_name epoll_op_names[] = {
	SB_NAME(EPOLL_CTL_ADD),
	SB_NAME(EPOLL_CTL_DEL),
	SB_NAME(EPOLL_CTL_MOD),
	{}
};

const struct sb_type sb_epoll_op = { SB_ENUM(epoll_op_names, int), .prefix = "EPOLL_CTL_" };

#define EVENT(name)	{ (__force u32)(name), (__force u32)(name), SB_TEXT(#name) }

static const struct sb_name epoll_mask_names[] = {
	EVENT(EPOLLIN),
	EVENT(EPOLLPRI),
	EVENT(EPOLLOUT),
	EVENT(EPOLLERR),
	EVENT(EPOLLHUP),
	EVENT(EPOLLNVAL),
	EVENT(EPOLLRDNORM),
	EVENT(EPOLLRDBAND),
	EVENT(EPOLLWRNORM),
	EVENT(EPOLLWRBAND),
	EVENT(EPOLLMSG),
	EVENT(EPOLLRDHUP),
	EVENT(EPOLLEXCLUSIVE),
	EVENT(EPOLLWAKEUP),
	EVENT(EPOLLONESHOT),
	EVENT(EPOLLET),
	{}
};

const struct sb_type sb_epoll_mask = { SB_FLAGS(epoll_mask_names, u32) };

static const struct sb_member event_members[] = {
	SB_MEMBER(struct epoll_event, events, sb_epoll_mask, .brief = SB_BARE),
	SB_MEMBER(struct epoll_event, data, sb_hex64),
	{}
};

static const struct sb_type event = { SB_STRUCT(struct epoll_event, event_members) };
static const struct sb_type event_in = { SB_IN(event) };

static const struct sb_choice ctl_events[] = {
	SB_HIDE_WHEN(EPOLL_CTL_DEL),
	{}
};

const struct sb_type sb_epoll_ctl_event = { SB_CHOOSE(1, ctl_events), .otherwise = &event_in };
const struct sb_type sb_epoll_events = { SB_OUT(event), SB_ELEMENTS(SB_RESULT) };
