// SPDX-License-Identifier: GPL-2.0
/* NETLINK_ROUTE: traffic control. Qdiscs and classes, filters, and actions. */
#include <linux/gen_stats.h>
#include <linux/pkt_cls.h>
#include <linux/pkt_sched.h>
#include <uapi/linux/rtnetlink.h>

#include "netlink.h"

static const struct sb_name handles[] = {
	SB_NAME(TC_H_ROOT),
	SB_NAME(TC_H_INGRESS),
	{}
};

/* In hex, since tc writes 0x10002 as 1:2. */
static void print_handle(struct sb_printer *p, const struct sb_type *type, u64 value)
{
	if (sb_find_name(handles, value))
		sb_print_enum(p, type, value);
	else
		sb_put_hex(&p->out, value);
}

static const struct sb_type handle = { SB_SIZE(u32), .print = print_handle, .names = handles };

static const struct sb_nl_member tcmsg_members[] = {
	SB_NL_MEMBER(struct tcmsg, tcm_family, sb_socket_family),
	SB_NL_MEMBER(struct tcmsg, tcm_ifindex, sb_s64),
	SB_NL_MEMBER(struct tcmsg, tcm_handle, sb_hex64),
	SB_NL_MEMBER(struct tcmsg, tcm_parent, handle),
	SB_NL_MEMBER(struct tcmsg, tcm_info, sb_hex64),
};

static const struct sb_nl_member tc_stats_members[] = {
	SB_NL_PLAIN(struct tc_stats, bytes),
	SB_NL_PLAIN(struct tc_stats, packets),
	SB_NL_PLAIN(struct tc_stats, drops),
	SB_NL_PLAIN(struct tc_stats, overlimits),
	SB_NL_PLAIN(struct tc_stats, bps),
	SB_NL_PLAIN(struct tc_stats, pps),
	SB_NL_PLAIN(struct tc_stats, qlen),
	SB_NL_PLAIN(struct tc_stats, backlog),
};

static const struct sb_nl_member tc_estimator_members[] = {
	SB_NL_MEMBER(struct tc_estimator, interval, sb_s64),
	SB_NL_PLAIN(struct tc_estimator, ewma_log),
};

static const struct sb_nl_member gnet_stats_basic_members[] = {
	SB_NL_PLAIN(struct gnet_stats_basic, bytes),
	SB_NL_PLAIN(struct gnet_stats_basic, packets),
};

static const struct sb_nl_member gnet_stats_rate_est_members[] = {
	SB_NL_PLAIN(struct gnet_stats_rate_est, bps),
	SB_NL_PLAIN(struct gnet_stats_rate_est, pps),
};

static const struct sb_nl_member gnet_stats_rate_est64_members[] = {
	SB_NL_PLAIN(struct gnet_stats_rate_est64, bps),
	SB_NL_PLAIN(struct gnet_stats_rate_est64, pps),
};

static const struct sb_nl_member gnet_stats_queue_members[] = {
	SB_NL_PLAIN(struct gnet_stats_queue, qlen),
	SB_NL_PLAIN(struct gnet_stats_queue, backlog),
	SB_NL_PLAIN(struct gnet_stats_queue, drops),
	SB_NL_PLAIN(struct gnet_stats_queue, requeues),
	SB_NL_PLAIN(struct gnet_stats_queue, overlimits),
};

static const struct sb_nl_attr stats_attrs[] = {
	SB_NL_ATTR(TCA_STATS_BASIC, SB_NL_FIXED(struct gnet_stats_basic, gnet_stats_basic_members)),
	SB_NL_ATTR(TCA_STATS_RATE_EST,
		   SB_NL_FIXED(struct gnet_stats_rate_est, gnet_stats_rate_est_members)),
	SB_NL_ATTR(TCA_STATS_QUEUE, SB_NL_FIXED(struct gnet_stats_queue, gnet_stats_queue_members)),
	SB_NL_OPAQUE(TCA_STATS_APP),
	SB_NL_ATTR(TCA_STATS_RATE_EST64,
		   SB_NL_FIXED(struct gnet_stats_rate_est64, gnet_stats_rate_est64_members)),
	SB_NL_OPAQUE(TCA_STATS_PAD),
	SB_NL_ATTR(TCA_STATS_BASIC_HW,
		   SB_NL_FIXED(struct gnet_stats_basic, gnet_stats_basic_members)),
	SB_NL_NUMBER(TCA_STATS_PKT64),
};

static const struct sb_nl_member tc_sizespec_members[] = {
	SB_NL_PLAIN(struct tc_sizespec, cell_log),
	SB_NL_PLAIN(struct tc_sizespec, size_log),
	SB_NL_MEMBER(struct tc_sizespec, cell_align, sb_s64),
	SB_NL_MEMBER(struct tc_sizespec, overhead, sb_s64),
	SB_NL_PLAIN(struct tc_sizespec, linklayer),
	SB_NL_PLAIN(struct tc_sizespec, mpu),
	SB_NL_PLAIN(struct tc_sizespec, mtu),
	SB_NL_PLAIN(struct tc_sizespec, tsize),
};

static const struct sb_nl_attr size_attrs[] = {
	SB_NL_ATTR(TCA_STAB_BASE, SB_NL_FIXED(struct tc_sizespec, tc_sizespec_members)),
	SB_NL_ATTR(TCA_STAB_DATA, SB_TYPE(SB_ARRAY(sb_u16))),
};

static const struct sb_nl_member tc_ratespec_members[] = {
	SB_NL_PLAIN(struct tc_ratespec, cell_log),
	SB_NL_PLAIN(struct tc_ratespec, linklayer),
	SB_NL_PLAIN(struct tc_ratespec, overhead),
	SB_NL_MEMBER(struct tc_ratespec, cell_align, sb_s64),
	SB_NL_PLAIN(struct tc_ratespec, mpu),
	SB_NL_PLAIN(struct tc_ratespec, rate),
};

static const struct sb_nl_layout rate = { SB_NL_STRUCT(struct tc_ratespec, tc_ratespec_members) };

static const struct sb_nl_member tc_fifo_qopt_members[] = {
	SB_NL_PLAIN(struct tc_fifo_qopt, limit),
};

static const struct sb_nl_member tc_prio_qopt_members[] = {
	SB_NL_MEMBER(struct tc_prio_qopt, bands, sb_s64),
	SB_NL_MEMBER(struct tc_prio_qopt, priomap, SB_TYPE(SB_ARRAY(sb_u8))),
};

static const struct sb_nl_member tc_tbf_qopt_members[] = {
	SB_NL_MEMBER(struct tc_tbf_qopt, rate, rate.type),
	SB_NL_MEMBER(struct tc_tbf_qopt, peakrate, rate.type),
	SB_NL_PLAIN(struct tc_tbf_qopt, limit),
	SB_NL_PLAIN(struct tc_tbf_qopt, buffer),
	SB_NL_PLAIN(struct tc_tbf_qopt, mtu),
};

static const struct sb_nl_attr tbf_attrs[] = {
	SB_NL_ATTR(TCA_TBF_PARMS, SB_NL_FIXED(struct tc_tbf_qopt, tc_tbf_qopt_members)),
	SB_NL_OPAQUE(TCA_TBF_RTAB),
	SB_NL_OPAQUE(TCA_TBF_PTAB),
	SB_NL_NUMBER(TCA_TBF_RATE64),
	SB_NL_NUMBER(TCA_TBF_PRATE64),
	SB_NL_NUMBER(TCA_TBF_BURST),
	SB_NL_NUMBER(TCA_TBF_PBURST),
	SB_NL_OPAQUE(TCA_TBF_PAD),
};

static const struct sb_nl_member tc_htb_opt_members[] = {
	SB_NL_MEMBER(struct tc_htb_opt, rate, rate.type),
	SB_NL_MEMBER(struct tc_htb_opt, ceil, rate.type),
	SB_NL_PLAIN(struct tc_htb_opt, buffer),
	SB_NL_PLAIN(struct tc_htb_opt, cbuffer),
	SB_NL_PLAIN(struct tc_htb_opt, quantum),
	SB_NL_PLAIN(struct tc_htb_opt, level),
	SB_NL_PLAIN(struct tc_htb_opt, prio),
};

static const struct sb_nl_member tc_htb_glob_members[] = {
	SB_NL_MEMBER(struct tc_htb_glob, version, sb_hex64),
	SB_NL_PLAIN(struct tc_htb_glob, rate2quantum),
	SB_NL_MEMBER(struct tc_htb_glob, defcls, sb_hex64),
	SB_NL_PLAIN(struct tc_htb_glob, debug),
	SB_NL_PLAIN(struct tc_htb_glob, direct_pkts),
};

static const struct sb_nl_attr htb_attrs[] = {
	SB_NL_ATTR(TCA_HTB_PARMS, SB_NL_FIXED(struct tc_htb_opt, tc_htb_opt_members)),
	SB_NL_ATTR(TCA_HTB_INIT, SB_NL_FIXED(struct tc_htb_glob, tc_htb_glob_members)),
	SB_NL_OPAQUE(TCA_HTB_CTAB),
	SB_NL_OPAQUE(TCA_HTB_RTAB),
	SB_NL_NUMBER(TCA_HTB_DIRECT_QLEN),
	SB_NL_NUMBER(TCA_HTB_RATE64),
	SB_NL_NUMBER(TCA_HTB_CEIL64),
	SB_NL_OPAQUE(TCA_HTB_PAD),
	SB_NL_ATTR(TCA_HTB_OFFLOAD, sb_nl_flag),
};

static const struct sb_nl_member tc_netem_qopt_members[] = {
	SB_NL_PLAIN(struct tc_netem_qopt, latency),
	SB_NL_PLAIN(struct tc_netem_qopt, limit),
	SB_NL_PLAIN(struct tc_netem_qopt, loss),
	SB_NL_PLAIN(struct tc_netem_qopt, gap),
	SB_NL_PLAIN(struct tc_netem_qopt, duplicate),
	SB_NL_PLAIN(struct tc_netem_qopt, jitter),
};

static const struct sb_nl_member tc_netem_corr_members[] = {
	SB_NL_PLAIN(struct tc_netem_corr, delay_corr),
	SB_NL_PLAIN(struct tc_netem_corr, loss_corr),
	SB_NL_PLAIN(struct tc_netem_corr, dup_corr),
};

static const struct sb_nl_member tc_netem_reorder_members[] = {
	SB_NL_PLAIN(struct tc_netem_reorder, probability),
	SB_NL_PLAIN(struct tc_netem_reorder, correlation),
};

static const struct sb_nl_member tc_netem_corrupt_members[] = {
	SB_NL_PLAIN(struct tc_netem_corrupt, probability),
	SB_NL_PLAIN(struct tc_netem_corrupt, correlation),
};

static const struct sb_nl_member tc_netem_rate_members[] = {
	SB_NL_PLAIN(struct tc_netem_rate, rate),
	SB_NL_MEMBER(struct tc_netem_rate, packet_overhead, sb_s64),
	SB_NL_PLAIN(struct tc_netem_rate, cell_size),
	SB_NL_MEMBER(struct tc_netem_rate, cell_overhead, sb_s64),
};

static const struct sb_nl_attr netem_attrs[] = {
	SB_NL_ATTR(TCA_NETEM_CORR, SB_NL_FIXED(struct tc_netem_corr, tc_netem_corr_members)),
	SB_NL_OPAQUE(TCA_NETEM_DELAY_DIST),
	SB_NL_ATTR(TCA_NETEM_REORDER,
		   SB_NL_FIXED(struct tc_netem_reorder, tc_netem_reorder_members)),
	SB_NL_ATTR(TCA_NETEM_CORRUPT,
		   SB_NL_FIXED(struct tc_netem_corrupt, tc_netem_corrupt_members)),
	SB_NL_ATTR(TCA_NETEM_LOSS, sb_nl_unknown_nest.type),
	SB_NL_ATTR(TCA_NETEM_RATE, SB_NL_FIXED(struct tc_netem_rate, tc_netem_rate_members)),
	SB_NL_NUMBER(TCA_NETEM_ECN),
	SB_NL_NUMBER(TCA_NETEM_RATE64),
	SB_NL_OPAQUE(TCA_NETEM_PAD),
	SB_NL_ATTR(TCA_NETEM_LATENCY64, sb_s64),
	SB_NL_ATTR(TCA_NETEM_JITTER64, sb_s64),
	SB_NL_OPAQUE(TCA_NETEM_SLOT),
	SB_NL_OPAQUE(TCA_NETEM_SLOT_DIST),
	SB_NL_ATTR_AS(TCA_NETEM_PRNG_SEED, 14, sb_u64),
};

static const struct sb_nl_attr fq_codel_attrs[] = {
	SB_NL_NUMBER(TCA_FQ_CODEL_TARGET),
	SB_NL_NUMBER(TCA_FQ_CODEL_LIMIT),
	SB_NL_NUMBER(TCA_FQ_CODEL_INTERVAL),
	SB_NL_NUMBER(TCA_FQ_CODEL_ECN),
	SB_NL_NUMBER(TCA_FQ_CODEL_FLOWS),
	SB_NL_NUMBER(TCA_FQ_CODEL_QUANTUM),
	SB_NL_NUMBER(TCA_FQ_CODEL_CE_THRESHOLD),
	SB_NL_NUMBER(TCA_FQ_CODEL_DROP_BATCH_SIZE),
	SB_NL_NUMBER(TCA_FQ_CODEL_MEMORY_LIMIT),
	SB_NL_NUMBER(TCA_FQ_CODEL_CE_THRESHOLD_SELECTOR),
	SB_NL_ATTR(TCA_FQ_CODEL_CE_THRESHOLD_MASK, sb_hex64),
};

static const struct sb_nl_attr fq_attrs[] = {
	SB_NL_NUMBER(TCA_FQ_PLIMIT),
	SB_NL_NUMBER(TCA_FQ_FLOW_PLIMIT),
	SB_NL_NUMBER(TCA_FQ_QUANTUM),
	SB_NL_NUMBER(TCA_FQ_INITIAL_QUANTUM),
	SB_NL_NUMBER(TCA_FQ_RATE_ENABLE),
	SB_NL_NUMBER(TCA_FQ_FLOW_DEFAULT_RATE),
	SB_NL_NUMBER(TCA_FQ_FLOW_MAX_RATE),
	SB_NL_NUMBER(TCA_FQ_BUCKETS_LOG),
	SB_NL_NUMBER(TCA_FQ_FLOW_REFILL_DELAY),
	SB_NL_NUMBER(TCA_FQ_ORPHAN_MASK),
	SB_NL_NUMBER(TCA_FQ_LOW_RATE_THRESHOLD),
	SB_NL_NUMBER(TCA_FQ_CE_THRESHOLD),
	SB_NL_NUMBER(TCA_FQ_TIMER_SLACK),
	SB_NL_NUMBER(TCA_FQ_HORIZON),
	SB_NL_NUMBER(TCA_FQ_HORIZON_DROP),
};

static const struct sb_nl_layout fifo = { SB_NL_STRUCT(struct tc_fifo_qopt, tc_fifo_qopt_members) };
static const struct sb_nl_layout prio = { SB_NL_STRUCT(struct tc_prio_qopt, tc_prio_qopt_members) };

static const struct sb_nl_layout netem = {
	SB_NL_STRUCT(struct tc_netem_qopt, tc_netem_qopt_members), SB_NL_ATTRS(netem_attrs),
};

static const struct sb_nl_member nla_bitfield32_members[] = {
	SB_NL_MEMBER(struct nla_bitfield32, value, sb_hex64),
	SB_NL_MEMBER(struct nla_bitfield32, selector, sb_hex64),
};

static const struct sb_nl_layout bits = {
	SB_NL_STRUCT(struct nla_bitfield32, nla_bitfield32_members),
};

static const struct sb_nl_attr action_attrs[] = {
	SB_NL_ATTR(TCA_ACT_KIND, sb_chars),
	SB_NL_ATTR(TCA_ACT_OPTIONS, sb_nl_unknown_nest.type),
	SB_NL_NUMBER(TCA_ACT_INDEX),
	SB_NL_ATTR(TCA_ACT_STATS, SB_NL_NEST(stats_attrs)),
	SB_NL_OPAQUE(TCA_ACT_PAD),
	SB_NL_OPAQUE(TCA_ACT_COOKIE),
	SB_NL_ATTR(TCA_ACT_FLAGS, bits.type),
	SB_NL_ATTR(TCA_ACT_HW_STATS, bits.type),
	SB_NL_ATTR(TCA_ACT_USED_HW_STATS, bits.type),
	SB_NL_NUMBER(TCA_ACT_IN_HW_COUNT),
};

static const struct sb_nl_layout actions = {
	SB_NL_NO_STRUCT, SB_NL_NUMBERED, .each = &SB_NL_NEST(action_attrs),
};

static const struct sb_name filter_flags_names[] = {
	SB_NAME(TCA_CLS_FLAGS_SKIP_HW),
	SB_NAME(TCA_CLS_FLAGS_SKIP_SW),
	SB_NAME(TCA_CLS_FLAGS_IN_HW),
	SB_NAME(TCA_CLS_FLAGS_NOT_IN_HW),
	SB_NAME(TCA_CLS_FLAGS_VERBOSE),
	{}
};

static const struct sb_type filter_flags = { SB_FLAGS(filter_flags_names, u32) };

static const struct sb_nl_attr u32_attrs[] = {
	SB_NL_ATTR(TCA_U32_CLASSID, sb_hex64),
	SB_NL_ATTR(TCA_U32_HASH, sb_hex64),
	SB_NL_ATTR(TCA_U32_LINK, sb_hex64),
	SB_NL_NUMBER(TCA_U32_DIVISOR),
	SB_NL_OPAQUE(TCA_U32_SEL),
	SB_NL_OPAQUE(TCA_U32_POLICE),
	SB_NL_ATTR(TCA_U32_ACT, actions.type),
	SB_NL_ATTR(TCA_U32_INDEV, sb_chars),
	SB_NL_OPAQUE(TCA_U32_PCNT),
	SB_NL_OPAQUE(TCA_U32_MARK),
	SB_NL_ATTR(TCA_U32_FLAGS, filter_flags),
	SB_NL_OPAQUE(TCA_U32_PAD),
};

static const struct sb_nl_attr bpf_attrs[] = {
	SB_NL_ATTR(TCA_BPF_ACT, actions.type),
	SB_NL_OPAQUE(TCA_BPF_POLICE),
	SB_NL_ATTR(TCA_BPF_CLASSID, sb_hex64),
	SB_NL_NUMBER(TCA_BPF_OPS_LEN),
	SB_NL_OPAQUE(TCA_BPF_OPS),
	SB_NL_ATTR(TCA_BPF_FD, sb_s64),
	SB_NL_ATTR(TCA_BPF_NAME, sb_chars),
	SB_NL_ATTR(TCA_BPF_FLAGS, sb_hex64),
	SB_NL_ATTR(TCA_BPF_FLAGS_GEN, filter_flags),
	SB_NL_ATTR(TCA_BPF_TAG, sb_nl_hardware),
	SB_NL_NUMBER(TCA_BPF_ID),
};

static const struct sb_nl_attr matchall_attrs[] = {
	SB_NL_ATTR(TCA_MATCHALL_CLASSID, sb_hex64),
	SB_NL_ATTR(TCA_MATCHALL_ACT, actions.type),
	SB_NL_ATTR(TCA_MATCHALL_FLAGS, filter_flags),
	SB_NL_NUMBER(TCA_MATCHALL_PCNT),
	SB_NL_OPAQUE(TCA_MATCHALL_PAD),
};

/* No qdisc has the name of a filter. */
static const struct sb_nl_attr kinds[] = {
	{ "bfifo", &fifo.type },
	{ "fq", &SB_NL_NEST(fq_attrs) },
	{ "fq_codel", &SB_NL_NEST(fq_codel_attrs) },
	{ "htb", &SB_NL_NEST(htb_attrs) },
	{ "netem", &netem.type },
	{ "pfifo", &fifo.type },
	{ "pfifo_fast", &prio.type },
	{ "pfifo_head_drop", &fifo.type },
	{ "prio", &prio.type },
	{ "tbf", &SB_NL_NEST(tbf_attrs) },

	{ "bpf", &SB_NL_NEST(bpf_attrs) },
	{ "matchall", &SB_NL_NEST(matchall_attrs) },
	{ "u32", &SB_NL_NEST(u32_attrs) },
	{}
};

static const struct sb_nl_attr tc_attrs[] = {
	SB_NL_ATTR(TCA_KIND, sb_nl_kind),
	SB_NL_ATTR(TCA_OPTIONS, SB_NL_BY_KIND(0, kinds)),
	SB_NL_ATTR(TCA_STATS, SB_NL_FIXED(struct tc_stats, tc_stats_members)),
	SB_NL_OPAQUE(TCA_XSTATS),
	SB_NL_ATTR(TCA_RATE, SB_NL_FIXED(struct tc_estimator, tc_estimator_members)),
	SB_NL_NUMBER(TCA_FCNT),
	SB_NL_ATTR(TCA_STATS2, SB_NL_NEST(stats_attrs)),
	SB_NL_ATTR(TCA_STAB, SB_NL_NEST(size_attrs)),
	SB_NL_OPAQUE(TCA_PAD),
	SB_NL_ATTR(TCA_DUMP_INVISIBLE, sb_nl_flag),
	SB_NL_NUMBER(TCA_CHAIN),
	SB_NL_NUMBER(TCA_HW_OFFLOAD),
	SB_NL_NUMBER(TCA_INGRESS_BLOCK),
	SB_NL_NUMBER(TCA_EGRESS_BLOCK),
	SB_NL_ATTR(TCA_DUMP_FLAGS, bits.type),
	SB_NL_ATTR_AS(TCA_EXT_WARN_MSG, 16, sb_chars),
};

const struct sb_nl_layout sb_nl_tc = {
	SB_NL_STRUCT(struct tcmsg, tcmsg_members), SB_NL_ATTRS(tc_attrs),
};

static const struct sb_nl_member tcamsg_members[] = {
	SB_NL_MEMBER(struct tcamsg, tca_family, sb_socket_family),
};

static const struct sb_nl_attr root_attrs[] = {
	SB_NL_ATTR(TCA_ROOT_TAB, actions.type),
	SB_NL_ATTR(TCA_ROOT_FLAGS, bits.type),
	SB_NL_NUMBER(TCA_ROOT_COUNT),
	SB_NL_NUMBER(TCA_ROOT_TIME_DELTA),
	SB_NL_ATTR_AS(TCA_ROOT_EXT_WARN_MSG, 5, sb_chars),
};

const struct sb_nl_layout sb_nl_actions = {
	SB_NL_STRUCT(struct tcamsg, tcamsg_members), SB_NL_ATTRS(root_attrs),
};
