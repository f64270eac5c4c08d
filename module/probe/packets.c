// SPDX-License-Identifier: GPL-2.0
/*
 * Works out whose packet a thread is delivering, so that wakers.c can tell a real waker from a
 * bystander. Over loopback or a veth, the receiving softirq runs in the sender, but the same run
 * of the softirq also serves devices and timers. So each CPU follows one packet, from its sending
 * to the end of the poll that receives it. The saved pointers are compared, and never
 * dereferenced.
 */
#include <linux/percpu.h>
#include <linux/sched/task_stack.h>
#include <linux/skbuff.h>

#include "base/arch.h"
#include "base/compat.h"
#include "call.h"

struct packet {
	const struct sk_buff *skb;
	const struct net_device *dev;
	const struct task_struct *sender;
	bool is_being_delivered;
};

struct socket_call {
	unsigned long fd;
	long nr;
};

static DEFINE_PER_CPU(struct packet, followed);
static DEFINE_PER_CPU(struct socket_call, last_with_backlog);
/* The thread of that call. A pointer would not do, since a new thread can reuse its memory. */
DEFINE_PER_CPU(pid_t, sb_last_with_backlog);

bool sb_is_delivering_own_packet(void)
{
	return in_serving_softirq() && !in_hardirq() && !in_nmi() &&
	       this_cpu_read(followed.is_being_delivered) &&
	       this_cpu_read(followed.sender) == current;
}

/*
 * Follows @skb if current caused it. That includes a packet that is forwarded, or sent in reply,
 * while current's own packet is being delivered.
 */
void sb_packet_sent(const struct sk_buff *skb)
{
	if (in_task() || sb_is_delivering_own_packet()) {
		if (in_task())
			this_cpu_write(followed.is_being_delivered, false);
		this_cpu_write(followed.skb, skb);
		this_cpu_write(followed.dev, skb->dev);
		this_cpu_write(followed.sender, current);
	} else if (this_cpu_read(followed.skb) == skb) {
		this_cpu_write(followed.skb, NULL);
	}
}

/*
 * Notes whether the packet that is now being received is the followed one. The device is compared
 * too, because a bridge passes the same skb up again as its own, and because a freed skb's memory
 * is reused.
 */
void sb_packet_arrives(const struct sk_buff *skb)
{
	if (this_cpu_read(followed.skb) != skb)
		this_cpu_write(followed.is_being_delivered, false);
	else if (this_cpu_read(followed.dev) == skb->dev)
		this_cpu_write(followed.is_being_delivered, true);
}

void sb_packets_polled(void)
{
	this_cpu_write(followed.is_being_delivered, false);
	this_cpu_write(followed.skb, NULL);
}

static struct socket_call present_call(void)
{
	struct pt_regs *regs = task_pt_regs(current);
	unsigned long args[SB_NR_ARGS];

	syscall_get_arguments(current, regs, args);
	return (struct socket_call){ args[0], syscall_get_nr(current, regs) };
}

/*
 * Notes that current is processing a TCP socket's backlog. Packets that arrive while a thread has
 * the socket locked are delivered by that thread, outside any softirq. No tracepoint marks the end
 * of that work, so every call of the same kind that the thread makes on that fd is suspect.
 */
void sb_backlog_is_delivered(void)
{
	lockdep_assert_preemption_disabled();
	*this_cpu_ptr(&last_with_backlog) = present_call();
	__this_cpu_write(sb_last_with_backlog, current->pid);
}

bool sb_may_be_delivering_backlog(void)
{
	const struct socket_call *last = this_cpu_ptr(&last_with_backlog);
	struct socket_call call;

	lockdep_assert_preemption_disabled();
	if (!sb_has_delivered_backlog())
		return false;
	call = present_call();
	return call.fd == last->fd && call.nr == last->nr;
}

/* Resets every CPU's state. The probes must have been detached, and have finished running. */
void sb_packets_forget(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		per_cpu(followed, cpu) = (struct packet){};
		per_cpu(sb_last_with_backlog, cpu) = 0;
	}
}
