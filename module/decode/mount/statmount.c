// SPDX-License-Identifier: GPL-2.0
/* statmount() and listmount(). The oldest supported kernel has neither. */
#include "mount.h"

/* Where the strings begin in statmount()'s buffer. */
#define STRINGS		512

#define HAS_MNT_ROOT	0x8
#define HAS_MNT_POINT	0x10
#define HAS_FS_TYPE	0x20
#define HAS_MNT_OPTS	0x80
#define HAS_FS_SUBTYPE	0x100
#define HAS_SB_SOURCE	0x200

struct mount_request {
	u32 size, mnt_fd;
	u64 mnt_id, param, mnt_ns_id;
};

struct mount_reply {
	u32 size, mnt_opts;
	u64 mask;
	u32 sb_dev_major, sb_dev_minor;
	u64 sb_magic;
	u32 sb_flags, fs_type;
	u64 mnt_id, mnt_parent_id;
	u32 mnt_id_old, mnt_parent_id_old;
	u64 mnt_attr, mnt_propagation, mnt_peer_group, mnt_master, propagate_from;
	u32 mnt_root, mnt_point;
	u64 mnt_ns_id;
	u32 fs_subtype, sb_source;
};

static const struct sb_name mask_names[] = {
	SB_NAME_AS(STATMOUNT_SB_BASIC, 0x1),
	SB_NAME_AS(STATMOUNT_MNT_BASIC, 0x2),
	SB_NAME_AS(STATMOUNT_PROPAGATE_FROM, 0x4),
	SB_NAME_AS(STATMOUNT_MNT_ROOT, HAS_MNT_ROOT),
	SB_NAME_AS(STATMOUNT_MNT_POINT, HAS_MNT_POINT),
	SB_NAME_AS(STATMOUNT_FS_TYPE, HAS_FS_TYPE),
	SB_NAME_AS(STATMOUNT_MNT_NS_ID, 0x40),
	SB_NAME_AS(STATMOUNT_MNT_OPTS, HAS_MNT_OPTS),
	SB_NAME_AS(STATMOUNT_FS_SUBTYPE, HAS_FS_SUBTYPE),
	SB_NAME_AS(STATMOUNT_SB_SOURCE, HAS_SB_SOURCE),
	SB_NAME_AS(STATMOUNT_OPT_ARRAY, 0x400),
	SB_NAME_AS(STATMOUNT_OPT_SEC_ARRAY, 0x800),
	SB_NAME_AS(STATMOUNT_SUPPORTED_MASK, 0x1000),
	SB_NAME_AS(STATMOUNT_MNT_UIDMAP, 0x2000),
	SB_NAME_AS(STATMOUNT_MNT_GIDMAP, 0x4000),
	{}
};

static const struct sb_type mask = { SB_FLAGS(mask_names, u64), .prefix = "STATMOUNT_" };

static const struct sb_name mount_id_names[] = {
	SB_NAME_AS(LSMT_ROOT, U64_MAX),
	{}
};

static const struct sb_type mount_id = { SB_ENUM(mount_id_names, u64) };

static const struct sb_member stat_members[] = {
	SB_MEMBER(struct mount_request, size, sb_uint),
	SB_MEMBER(struct mount_request, mnt_fd, sb_fd, .optional = true),
	SB_MEMBER(struct mount_request, mnt_id, sb_u64),
	SB_MEMBER(struct mount_request, param, mask),
	SB_MEMBER(struct mount_request, mnt_ns_id, sb_u64, .optional = true),
	{}
};

static const struct sb_member list_members[] = {
	SB_MEMBER(struct mount_request, size, sb_uint),
	SB_MEMBER(struct mount_request, mnt_fd, sb_fd, .optional = true),
	SB_MEMBER(struct mount_request, mnt_id, mount_id),
	SB_MEMBER(struct mount_request, param, sb_u64),
	SB_MEMBER(struct mount_request, mnt_ns_id, sb_u64, .optional = true),
	{}
};

static const struct sb_type stat_request = { SB_STRUCT(struct mount_request, stat_members) };
static const struct sb_type list_request = { SB_STRUCT(struct mount_request, list_members) };

static void capture_request(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	const struct sb_fact *fact;
	u32 size;

	if (!sb_peek(cap, &size, address, sizeof(size)))
		return;
	fact = sb_capture_extensible(cap, address, max_t(u32, size, sizeof(size)),
				     sizeof(struct mount_request));
	if (fact)
		sb_capture_mem(cap, type->target, sb_bytes_of(fact));
}

#define REQUEST(to)	.capture = capture_request, .print = sb_print_pointer, .target = &(to), \
			SB_WORD

const struct sb_type sb_statmount_request = { REQUEST(stat_request) };
const struct sb_type sb_listmount_request = { REQUEST(list_request) };

static u64 string_address(const struct sb_view *view, u64 offset)
{
	return view->call->args[1] + STRINGS + offset;
}

static void capture_string(struct sb_capture *cap, const struct sb_type *type, u64 offset)
{
	sb_capture_text(cap, type, string_address(&cap->view, offset));
}

static void print_string(struct sb_printer *p, const struct sb_type *type, u64 offset)
{
	sb_print_string(p, type, string_address(&p->view, offset));
}

static const struct sb_type string = {
	.capture = capture_string, .print = print_string, SB_SIZE(u32),
};

/* 0 is an offset like any other, so only the mask tells which strings are there. */
#define SELECTOR(name, bit)								\
static const struct sb_type *if_##name(struct sb_view *view, struct sb_bytes reply)	\
{											\
	return sb_load_member(reply, struct mount_reply, mask) & (bit) ? &string : NULL;\
}

SELECTOR(root, HAS_MNT_ROOT)
SELECTOR(point, HAS_MNT_POINT)
SELECTOR(type, HAS_FS_TYPE)
SELECTOR(options, HAS_MNT_OPTS)
SELECTOR(subtype, HAS_FS_SUBTYPE)
SELECTOR(source, HAS_SB_SOURCE)

static const struct sb_member reply_members[] = {
	SB_MEMBER(struct mount_reply, size, sb_uint),
	SB_MEMBER(struct mount_reply, mask, mask),
	SB_MEMBER(struct mount_reply, sb_dev_major, sb_uint, .optional = true),
	SB_MEMBER(struct mount_reply, sb_dev_minor, sb_uint, .optional = true),
	SB_MEMBER(struct mount_reply, sb_magic, sb_fs_magic, .optional = true),
	SB_MEMBER(struct mount_reply, sb_flags, sb_mount_flags, .optional = true),
	SB_MEMBER(struct mount_reply, mnt_id, sb_u64, .optional = true),
	SB_MEMBER(struct mount_reply, mnt_parent_id, sb_u64, .optional = true),
	SB_MEMBER(struct mount_reply, mnt_id_old, sb_uint, .optional = true),
	SB_MEMBER(struct mount_reply, mnt_parent_id_old, sb_uint, .optional = true),
	SB_MEMBER(struct mount_reply, mnt_attr, sb_mount_attr_flags, .optional = true),
	SB_MEMBER(struct mount_reply, mnt_propagation, sb_mount_flags, .optional = true),
	SB_MEMBER(struct mount_reply, mnt_peer_group, sb_u64, .optional = true),
	SB_MEMBER(struct mount_reply, mnt_master, sb_u64, .optional = true),
	SB_MEMBER(struct mount_reply, propagate_from, sb_u64, .optional = true),
	SB_MEMBER(struct mount_reply, mnt_ns_id, sb_u64, .optional = true),
	SB_MEMBER(struct mount_reply, fs_type, string, .select = if_type),
	SB_MEMBER(struct mount_reply, fs_subtype, string, .select = if_subtype),
	SB_MEMBER(struct mount_reply, sb_source, string, .select = if_source),
	SB_MEMBER(struct mount_reply, mnt_root, string, .select = if_root),
	SB_MEMBER(struct mount_reply, mnt_point, string, .select = if_point),
	SB_MEMBER(struct mount_reply, mnt_opts, string, .select = if_options),
	{}
};

/* The strings that follow are no reason to mark the struct as cut. */
static u64 reply_size(struct sb_view *view)
{
	return min_t(u64, view->call->args[2], sizeof(struct mount_reply));
}

static const struct sb_type reply = { SB_STRUCT(struct mount_reply, reply_members) };

const struct sb_type sb_statmount = { SB_OUT(reply), SB_BYTES(2), .count = reply_size };
const struct sb_type sb_listmount_ids = { SB_OUT(sb_u64), SB_ELEMENTS(SB_RESULT) };

static const struct sb_name statmount_flags[] = {
	SB_NAME_AS(STATMOUNT_BY_FD, 0x1),
	{}
};

const struct sb_type sb_statmount_flags = {
	SB_FLAGS(statmount_flags, u32), .prefix = "STATMOUNT_",
};

static const struct sb_name listmount_flags[] = {
	SB_NAME_AS(LISTMOUNT_REVERSE, 0x1),
	{}
};

const struct sb_type sb_listmount_flags = {
	SB_FLAGS(listmount_flags, u32), .prefix = "LISTMOUNT_",
};
