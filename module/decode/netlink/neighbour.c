// SPDX-License-Identifier: GPL-2.0
/* NETLINK_ROUTE: neighbours and their tables. */
#include <linux/neighbour.h>

#include "netlink.h"

static const struct sb_name state_names[] = {
	SB_NAME(NUD_NONE),
	SB_NAME(NUD_INCOMPLETE),
	SB_NAME(NUD_REACHABLE),
	SB_NAME(NUD_STALE),
	SB_NAME(NUD_DELAY),
	SB_NAME(NUD_PROBE),
	SB_NAME(NUD_FAILED),
	SB_NAME(NUD_NOARP),
	SB_NAME(NUD_PERMANENT),
	{}
};

static const struct sb_type state = { SB_FLAGS(state_names, u16) };

static const struct sb_name flags_names[] = {
	SB_NAME(NTF_USE),
	SB_NAME(NTF_SELF),
	SB_NAME(NTF_MASTER),
	SB_NAME(NTF_PROXY),
	SB_NAME(NTF_EXT_LEARNED),
	SB_NAME(NTF_OFFLOADED),
	SB_NAME(NTF_STICKY),
	SB_NAME(NTF_ROUTER),
	{}
};

static const struct sb_type flags = { SB_FLAGS(flags_names, u8) };

static const struct sb_name more_flags_names[] = {
	SB_NAME(NTF_EXT_MANAGED),
	SB_NAME_AS(NTF_EXT_LOCKED, 0x2),
	{}
};

static const struct sb_type more_flags = { SB_FLAGS(more_flags_names, u32) };

static const struct sb_nl_member ndmsg_members[] = {
	SB_NL_MEMBER(struct ndmsg, ndm_family, sb_socket_family),
	SB_NL_MEMBER(struct ndmsg, ndm_ifindex, sb_s64),
	SB_NL_MEMBER(struct ndmsg, ndm_state, state),
	SB_NL_MEMBER(struct ndmsg, ndm_flags, flags),
	SB_NL_MEMBER(struct ndmsg, ndm_type, sb_nl_route_type),
};

static const struct sb_nl_member nda_cacheinfo_members[] = {
	SB_NL_PLAIN(struct nda_cacheinfo, ndm_confirmed),
	SB_NL_PLAIN(struct nda_cacheinfo, ndm_used),
	SB_NL_PLAIN(struct nda_cacheinfo, ndm_updated),
	SB_NL_PLAIN(struct nda_cacheinfo, ndm_refcnt),
};

static const struct sb_nl_attr fdb_attrs[] = {
	SB_NL_NUMBER(NFEA_ACTIVITY_NOTIFY),
	SB_NL_ATTR(NFEA_DONT_REFRESH, sb_nl_flag),
};

static const struct sb_nl_attr neighbour_attrs[] = {
	SB_NL_ATTR(NDA_DST, sb_nl_address),
	SB_NL_ATTR(NDA_LLADDR, sb_nl_hardware),
	SB_NL_ATTR(NDA_CACHEINFO, SB_NL_FIXED(struct nda_cacheinfo, nda_cacheinfo_members)),
	SB_NL_NUMBER(NDA_PROBES),
	SB_NL_NUMBER(NDA_VLAN),
	SB_NL_ATTR(NDA_PORT, sb_port),
	SB_NL_NUMBER(NDA_VNI),
	SB_NL_NUMBER(NDA_IFINDEX),
	SB_NL_NUMBER(NDA_MASTER),
	SB_NL_ATTR(NDA_LINK_NETNSID, sb_s64),
	SB_NL_NUMBER(NDA_SRC_VNI),
	SB_NL_ATTR(NDA_PROTOCOL, sb_nl_route_protocol),
	SB_NL_NUMBER(NDA_NH_ID),
	SB_NL_ATTR(NDA_FDB_EXT_ATTRS, SB_NL_NEST(fdb_attrs)),
	SB_NL_ATTR(NDA_FLAGS_EXT, more_flags),
	SB_NL_ATTR(NDA_NDM_STATE_MASK, state),
	SB_NL_ATTR(NDA_NDM_FLAGS_MASK, flags),
};

const struct sb_nl_layout sb_nl_neighbour = {
	SB_NL_STRUCT(struct ndmsg, ndmsg_members), SB_NL_ATTRS(neighbour_attrs),
};

static const struct sb_nl_member ndtmsg_members[] = {
	SB_NL_MEMBER(struct ndtmsg, ndtm_family, sb_socket_family),
};

/* Without ndtc_hash_rnd, the key of the table's hash. */
static const struct sb_nl_member ndt_config_members[] = {
	SB_NL_PLAIN(struct ndt_config, ndtc_key_len),
	SB_NL_PLAIN(struct ndt_config, ndtc_entry_size),
	SB_NL_PLAIN(struct ndt_config, ndtc_entries),
	SB_NL_PLAIN(struct ndt_config, ndtc_last_flush),
	SB_NL_PLAIN(struct ndt_config, ndtc_last_rand),
	SB_NL_MEMBER(struct ndt_config, ndtc_hash_mask, sb_hex64),
	SB_NL_PLAIN(struct ndt_config, ndtc_hash_chain_gc),
	SB_NL_PLAIN(struct ndt_config, ndtc_proxy_qlen),
};

static const struct sb_nl_member ndt_stats_members[] = {
	SB_NL_PLAIN(struct ndt_stats, ndts_allocs),
	SB_NL_PLAIN(struct ndt_stats, ndts_destroys),
	SB_NL_PLAIN(struct ndt_stats, ndts_hash_grows),
	SB_NL_PLAIN(struct ndt_stats, ndts_res_failed),
	SB_NL_PLAIN(struct ndt_stats, ndts_lookups),
	SB_NL_PLAIN(struct ndt_stats, ndts_hits),
	SB_NL_PLAIN(struct ndt_stats, ndts_rcv_probes_mcast),
	SB_NL_PLAIN(struct ndt_stats, ndts_rcv_probes_ucast),
	SB_NL_PLAIN(struct ndt_stats, ndts_periodic_gc_runs),
	SB_NL_PLAIN(struct ndt_stats, ndts_forced_gc_runs),
	SB_NL_PLAIN(struct ndt_stats, ndts_table_fulls),
};

static const struct sb_nl_attr parameters[] = {
	SB_NL_NUMBER(NDTPA_IFINDEX),
	SB_NL_NUMBER(NDTPA_REFCNT),
	SB_NL_NUMBER(NDTPA_REACHABLE_TIME),
	SB_NL_NUMBER(NDTPA_BASE_REACHABLE_TIME),
	SB_NL_NUMBER(NDTPA_RETRANS_TIME),
	SB_NL_NUMBER(NDTPA_GC_STALETIME),
	SB_NL_NUMBER(NDTPA_DELAY_PROBE_TIME),
	SB_NL_NUMBER(NDTPA_QUEUE_LEN),
	SB_NL_NUMBER(NDTPA_APP_PROBES),
	SB_NL_NUMBER(NDTPA_UCAST_PROBES),
	SB_NL_NUMBER(NDTPA_MCAST_PROBES),
	SB_NL_NUMBER(NDTPA_ANYCAST_DELAY),
	SB_NL_NUMBER(NDTPA_PROXY_DELAY),
	SB_NL_NUMBER(NDTPA_PROXY_QLEN),
	SB_NL_NUMBER(NDTPA_LOCKTIME),
	SB_NL_NUMBER(NDTPA_QUEUE_LENBYTES),
	SB_NL_NUMBER(NDTPA_MCAST_REPROBES),
	SB_NL_OPAQUE(NDTPA_PAD),
	SB_NL_NUMBER(NDTPA_INTERVAL_PROBE_TIME_MS),
};

static const struct sb_nl_attr table_attrs[] = {
	SB_NL_ATTR(NDTA_NAME, sb_chars),
	SB_NL_NUMBER(NDTA_THRESH1),
	SB_NL_NUMBER(NDTA_THRESH2),
	SB_NL_NUMBER(NDTA_THRESH3),
	SB_NL_ATTR(NDTA_CONFIG, SB_NL_FIXED(struct ndt_config, ndt_config_members)),
	SB_NL_ATTR(NDTA_PARMS, SB_NL_NEST(parameters)),
	SB_NL_ATTR(NDTA_STATS, SB_NL_FIXED(struct ndt_stats, ndt_stats_members)),
	SB_NL_NUMBER(NDTA_GC_INTERVAL),
	SB_NL_OPAQUE(NDTA_PAD),
};

const struct sb_nl_layout sb_nl_neighbour_table = {
	SB_NL_STRUCT(struct ndtmsg, ndtmsg_members), SB_NL_ATTRS(table_attrs),
};
