// SPDX-License-Identifier: GPL-2.0
/*
 * Whose packet a thread is delivering. Over loopback or a veth the softirq runs in the sender,
 * but the same run also serves devices and timers. So one packet is followed on each CPU, from
 * the send to the end of the poll that takes it. The pointers are only compared.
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
	pid_t tid;	/* this outlives the thread, whose memory the next one gets */
	unsigned long fd;
	long nr;
};

static DEFINE_PER_CPU(struct packet, followed);
static DEFINE_PER_CPU(struct socket_call, last_with_backlog);

bool sb_is_delivering_own_packet(void)
{
	return in_serving_softirq() && !in_hardirq() && !in_nmi() &&
	       this_cpu_read(followed.is_being_delivered) &&
	       this_cpu_read(followed.sender) == current;
}

/* What a delivery sends on, or sends in answer, has the same cause. */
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

/* A bridge hands the packet up again as its own, and memory that was freed comes back. */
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
	return (struct socket_call){ current->pid, args[0], syscall_get_nr(current, regs) };
}

/*
 * What comes for a TCP socket while a thread has it locked, that thread delivers, outside any
 * softirq. Nothing tells when it is done, so all its like calls on that fd are suspect.
 */
void sb_backlog_is_delivered(void)
{
	lockdep_assert_preemption_disabled();
	*this_cpu_ptr(&last_with_backlog) = present_call();
}

bool sb_may_be_delivering_backlog(void)
{
	const struct socket_call *last = this_cpu_ptr(&last_with_backlog);
	struct socket_call call;

	lockdep_assert_preemption_disabled();
	if (last->tid != current->pid)
		return false;
	call = present_call();
	return call.fd == last->fd && call.nr == last->nr;
}

/* Call when no probe can run any more. */
void sb_packets_forget(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		per_cpu(followed, cpu) = (struct packet){};
		per_cpu(last_with_backlog, cpu) = (struct socket_call){};
	}
}
