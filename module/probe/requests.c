// SPDX-License-Identifier: GPL-2.0
/*
 * Times the requests on TCP and unix connections, for overdue_request_us. As in the command's
 * explain, a request lasts from a question's first byte until the last byte before the next one.
 */
#include "recorder.h"

/* A connection whose inode has the same remainder takes the place of another. */
struct timed_request {
	raw_spinlock_t lock;
	u32 inode;		/* 0 if the place is free */
	pid_t tid;		/* the last to use the connection */
	u64 since;
	u16 told_of_wait;	/* the instances that know that it has no reply yet */
	u16 told_of_end;
	bool has_reply;
	/* Many unix sockets carry data one way only, so one has to have replied before. */
	bool expects_reply;
};

static struct timed_request requests[SB_NR_REQUESTS];

/* No probe may be timing requests. */
void sb_requests_forget(void)
{
	struct timed_request *request;

	sb_assert_settings_locked();
	memset(requests, 0, sizeof(requests));
	for (request = requests; request < requests + SB_NR_REQUESTS; request++)
		raw_spin_lock_init(&request->lock);
}

static void take_question(struct timed_request *request, u32 inode, u8 traits, u64 time)
{
	bool is_known = request->inode == inode;

	lockdep_assert_held(&request->lock);
	request->tid = current->pid;
	if (is_known && !request->has_reply)
		return;
	request->inode = inode;
	request->since = time;
	request->told_of_wait = 0;
	request->told_of_end = 0;
	request->has_reply = false;
	request->expects_reply = is_known || traits & SB_IS_TCP;
}

/* Returns the instances that have to be told of the request now. */
static u32 take_reply(struct timed_request *request, u64 now)
{
	u32 instances = sb_finding_overdue(~request->told_of_end, SYSBEAUTY_OVERDUE_REQUEST,
					   now - min(request->since, now));

	lockdep_assert_held(&request->lock);
	request->has_reply = true;
	request->told_of_end |= instances;
	return instances;
}

/* Takes in a call of current on a connection, as it returns. */
void sb_request_take_call(const struct sb_watch *watch, const struct sb_history *history,
			  long ret, u64 now)
{
	unsigned int index = FIELD_GET(SB_ENTRY_FILE, history->call);
	u32 call = history->call, inode = history->inodes[index], instances = 0;
	struct timed_request *request = &requests[inode % SB_NR_REQUESTS];
	u8 traits = history->traits[index];
	u64 since;

	if (!READ_ONCE(sb_needs.requests) || !(call & (SB_READS | SB_WRITES | SB_CLOSES)) ||
	    IS_ERR_VALUE(ret))
		return;
	/* Pairs with sb_overdue_update(). */
	smp_rmb();
	raw_spin_lock(&request->lock);
	since = request->since;
	if (ret && call & (traits & SB_SERVES ? SB_READS : SB_WRITES))
		take_question(request, inode, traits, call & SB_READS ? now : history->entered_at);
	else if (request->inode == inode && ret)
		instances = take_reply(request, now);
	else if (request->inode == inode && !(call & SB_WRITES))
		request->inode = 0;
	raw_spin_unlock(&request->lock);
	sb_tell_of_end(watch, instances, SYSBEAUTY_OVERDUE_REQUEST, since, now);
}

/* Returns true if the request at @index has gone without a reply for long. It does so only once. */
bool sb_request_is_due(unsigned int index, u64 now, struct sb_due_request *due)
{
	struct timed_request *request = &requests[index];

	if (!READ_ONCE(request->inode) || READ_ONCE(request->has_reply))
		return false;
	raw_spin_lock(&request->lock);
	*due = (struct sb_due_request){ request->since, request->tid };
	if (request->inode && !request->has_reply && request->expects_reply)
		due->instances = sb_finding_overdue(~request->told_of_wait,
						    SYSBEAUTY_OVERDUE_REQUEST,
						    now - min(request->since, now));
	request->told_of_wait |= due->instances;
	raw_spin_unlock(&request->lock);
	return due->instances;
}
