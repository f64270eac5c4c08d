// SPDX-License-Identifier: GPL-2.0
/* Causes for which a call needs more privilege than the caller had. */
#include <netinet/in.h>
#include <sched.h>

#include "inquiry.h"

#define NEW_NAMESPACES	(CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWPID | CLONE_NEWUTS | CLONE_NEWIPC | \
			 CLONE_NEWCGROUP)
#define SOCKET_TYPE_MASK	0xf
/* RLIMIT_NICE is this number less the lowest nice value that is allowed. */
#define NICE_BASE	20

struct need {
	enum call_id call;
	int capability;
	const char *name;
	bool is_of_host;	/* having it in another user namespace is not enough */
	bool (*applies)(const __u64 *registers);	/* NULL if it always does */
};

static bool is_device_mode(__u64 mode)
{
	return S_ISCHR(mode) || S_ISBLK(mode);
}

static bool mknod_makes_device(const __u64 *registers)
{
	return is_device_mode(registers[1]);
}

static bool mknodat_makes_device(const __u64 *registers)
{
	return is_device_mode(registers[2]);
}

static bool makes_namespace(const __u64 *registers)
{
	return registers[0] & NEW_NAMESPACES && !(registers[0] & CLONE_NEWUSER);
}

static bool makes_raw_socket(const __u64 *registers)
{
	int family = (int)registers[0];

	return family == AF_PACKET || ((family == AF_INET || family == AF_INET6) &&
				       (registers[1] & SOCKET_TYPE_MASK) == SOCK_RAW);
}

#define NEED(what, which, ...) \
	{ .call = CALL_##what, .capability = (which), .name = #which, __VA_ARGS__ }

static const struct need needs[] = {
	NEED(mount, CAP_SYS_ADMIN),
	NEED(umount2, CAP_SYS_ADMIN),
	NEED(fsopen, CAP_SYS_ADMIN),
	NEED(move_mount, CAP_SYS_ADMIN),
	NEED(pivot_root, CAP_SYS_ADMIN),
	NEED(sethostname, CAP_SYS_ADMIN),
	NEED(setdomainname, CAP_SYS_ADMIN),
	NEED(swapon, CAP_SYS_ADMIN, true),
	NEED(swapoff, CAP_SYS_ADMIN, true),
	NEED(unshare, CAP_SYS_ADMIN, false, makes_namespace),
	NEED(clone, CAP_SYS_ADMIN, false, makes_namespace),
	NEED(chroot, CAP_SYS_CHROOT),
	NEED(mknod, CAP_MKNOD, true, mknod_makes_device),
	NEED(mknodat, CAP_MKNOD, true, mknodat_makes_device),
	NEED(socket, CAP_NET_RAW, false, makes_raw_socket),
	NEED(setuid, CAP_SETUID),
	NEED(setreuid, CAP_SETUID),
	NEED(setresuid, CAP_SETUID),
	NEED(setgid, CAP_SETGID),
	NEED(setregid, CAP_SETGID),
	NEED(setresgid, CAP_SETGID),
	NEED(setgroups, CAP_SETGID),
	NEED(settimeofday, CAP_SYS_TIME, true),
	NEED(clock_settime, CAP_SYS_TIME, true),
	NEED(init_module, CAP_SYS_MODULE, true),
	NEED(finit_module, CAP_SYS_MODULE, true),
	NEED(delete_module, CAP_SYS_MODULE, true),
	NEED(reboot, CAP_SYS_BOOT),
};

static bool lacks_capability(struct inquiry *inquiry)
{
	for (const struct need *need = needs; need < needs + ARRAY_SIZE(needs); need++) {
		bool has_it = is_capable(inquiry, need->capability);

		if (need->call != inquiry->call->call ||
		    (need->applies && !need->applies(inquiry->call->registers)) ||
		    is_capable_on_host(inquiry, need->capability))
			continue;
		if (!has_it)
			return say(inquiry, "%s lacks %s", caller_name(inquiry), need->name);
		inquiry->verdict->is_likely = !need->is_of_host;
		return say(inquiry, "it has %s only in its own user namespace", need->name);
	}
	return false;
}

static bool signals_another_user(struct inquiry *inquiry)
{
	const struct sysbeauty_context *context = inquiry->context;
	const struct sysbeauty_target *target = &context->target;
	const char *comm = own(inquiry, g_strndup(target->comm, sizeof(target->comm)));
	const char *name = own(inquiry, escaped(comm, IN_NAME));

	return target->pid && (int)inquiry->call->registers[0] > 0 &&
	       !is_capable(inquiry, CAP_KILL) && context->uid != target->uid &&
	       context->euid != target->uid && context->uid != target->saved_uid &&
	       context->euid != target->saved_uid &&
	       say(inquiry, "%s/%u belongs to %s, and %s lacks CAP_KILL", name, target->pid,
		   user_name(inquiry, target->uid), user_name(inquiry, context->euid));
}

/* The limit that counts is the target's, so this is only for calls about the caller itself. */
static bool may_not_be_less_nice(struct inquiry *inquiry)
{
	const __u64 *registers = inquiry->call->registers;
	__u64 limit = inquiry->context->limits[RLIMIT_NICE];

	return inquiry->call->call == CALL_setpriority && (int)registers[0] == PRIO_PROCESS &&
	       !(int)registers[1] && !is_capable_on_host(inquiry, CAP_SYS_NICE) &&
	       (__u64)(NICE_BASE - CLAMP((int)registers[2], -NICE_BASE, NICE_BASE - 1)) > limit &&
	       say(inquiry, "RLIMIT_NICE is %llu, and %s lacks CAP_SYS_NICE", limit,
		   caller_name(inquiry));
}

static bool may_not_be_real_time(struct inquiry *inquiry)
{
	int policy = (int)inquiry->call->registers[1] & ~SCHED_RESET_ON_FORK;

	return inquiry->call->call == CALL_sched_setscheduler &&
	       (policy == SCHED_FIFO || policy == SCHED_RR) &&
	       !is_capable_on_host(inquiry, CAP_SYS_NICE) &&
	       inquiry->context->limits[RLIMIT_RTPRIO] < (__u64)sched_get_priority_max(policy) &&
	       guess(inquiry, "RLIMIT_RTPRIO is %llu, and %s lacks CAP_SYS_NICE",
		     inquiry->context->limits[RLIMIT_RTPRIO], caller_name(inquiry));
}

static bool may_not_raise_limit(struct inquiry *inquiry)
{
	const struct question_head *call = inquiry->call;

	return (call->call == CALL_setrlimit ||
		(call->call == CALL_prlimit64 && !(int)call->registers[0])) &&
	       !is_capable_on_host(inquiry, CAP_SYS_RESOURCE) &&
	       inquiry->context->hard_limit != RLIM_INFINITY &&
	       say(inquiry, "the hard limit is %llu, and %s lacks CAP_SYS_RESOURCE",
		   inquiry->context->hard_limit, caller_name(inquiry));
}

static bool may_not_ping(struct inquiry *inquiry)
{
	const __u64 *registers = inquiry->call->registers;

	return inquiry->call->call == CALL_socket &&
	       (registers[1] & SOCKET_TYPE_MASK) == SOCK_DGRAM &&
	       ((int)registers[2] == IPPROTO_ICMP || (int)registers[2] == IPPROTO_ICMPV6) &&
	       guess(inquiry, "net.ipv4.ping_group_range has no group of %s", caller_name(inquiry));
}

const struct rule privilege_rules[] = {
	{ EPERM, OTHERS | MOUNTS | UNMOUNTS | CREATES | ENTERS | FORKS, lacks_capability },
	{ EPERM, KILLS, signals_another_user },
	{ EACCES, OTHERS, may_not_be_less_nice },
	{ EPERM, OTHERS, may_not_be_real_time },
	{ EPERM, OTHERS, may_not_raise_limit },
	{ EACCES, OTHERS, may_not_ping },
	{}
};
