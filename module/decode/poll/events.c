// SPDX-License-Identifier: GPL-2.0
/* What a read gives from an inotify or a fanotify fd, an eventfd or a timerfd. */
#include <linux/fcntl.h>
#include <uapi/linux/fanotify.h>
#include <uapi/linux/inotify.h>

#include "decode/fs/fs.h"
#include "decode/signal/signal.h"
#include "poll.h"

#define RECORD_COST	200

const struct sb_type sb_counter_events = { SB_ARRAY(sb_u64) };

/* Records that each say how long they are. */
struct records {
	struct sb_type type;
	struct sb_member length;
	u16 least;		/* of a record's size */
	u16 uncounted;		/* what its length leaves out */
	const struct sb_type *(*type_of)(struct sb_bytes record);
};

/* Takes the next whole record from @rest. The program can rewrite them, so none is trusted. */
static const struct sb_type *next_record(const struct sb_type *type, struct sb_bytes *rest,
					 struct sb_bytes *record)
{
	const struct records *records = container_of(type, struct records, type);
	u64 len = sb_load(*rest, records->length.offset[0], records->length.size[0]) +
		  records->uncounted;

	if (len < records->least || len > rest->len)
		return NULL;
	*record = (struct sb_bytes){ rest->data, len };
	rest->data += len;
	rest->len -= len;
	return records->type_of ? records->type_of(*record) : type->target;
}

static void capture_records(struct sb_capture *cap, const struct sb_type *type,
			    struct sb_bytes rest)
{
	const struct sb_type *kind;
	struct sb_bytes record;

	while ((kind = next_record(type, &rest, &record)) && sb_capture_afford(cap, RECORD_COST))
		sb_capture_mem(cap, kind, record);
}

static void print_records(struct sb_printer *p, const struct sb_type *type, struct sb_bytes rest)
{
	const struct sb_type *kind;
	struct sb_bytes record;
	bool first = true;

	sb_putc(&p->out, '[');
	for (; (kind = next_record(type, &rest, &record)); first = false) {
		if (!first)
			sb_puts(&p->out, ", ");
		sb_print_mem(p, kind, record);
	}
	if (rest.len || rest.cut)
		sb_puts(&p->out, first ? "..." : ", ...");
	sb_putc(&p->out, ']');
}

#define RECORDS(ctype, member)	.length = { SB_PLACE(ctype, ctype, member) }, .least = sizeof(ctype)
/* A member that is all that follows @ctype. */
#define REST(ctype, name, kind) \
	SB_MEMBER_AT(sizeof(ctype), u8[SZ_4K], name, kind)

static const struct sb_member inotify_members[] = {
	SB_MEMBER(struct inotify_event, wd, sb_int),
	SB_MEMBER(struct inotify_event, mask, sb_inotify_mask),
	SB_MEMBER(struct inotify_event, cookie, sb_uint),
	SB_MEMBER(struct inotify_event, len, sb_uint),
	REST(struct inotify_event, name, sb_chars),
	{}
};

static const struct records inotify_events = {
	{ .target = &SB_TYPE(SB_STRUCT(struct inotify_event, inotify_members)) },
	RECORDS(struct inotify_event, len), .uncounted = sizeof(struct inotify_event),
};

static void print_inotify(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	print_records(p, &inotify_events.type, mem);
}

const struct sb_type sb_inotify_events = { .print_mem = print_inotify };

/* Linux 6.14 has these two. */
#define INFO_RANGE	6
#define INFO_MOUNT	7

static const struct sb_name info_names[] = {
	SB_NAME(FAN_EVENT_INFO_TYPE_FID),
	SB_NAME(FAN_EVENT_INFO_TYPE_DFID_NAME),
	SB_NAME(FAN_EVENT_INFO_TYPE_DFID),
	SB_NAME(FAN_EVENT_INFO_TYPE_PIDFD),
	SB_NAME(FAN_EVENT_INFO_TYPE_ERROR),
	SB_NAME_AS(FAN_EVENT_INFO_TYPE_RANGE, INFO_RANGE),
	SB_NAME_AS(FAN_EVENT_INFO_TYPE_MNT, INFO_MOUNT),
	SB_NAME(FAN_EVENT_INFO_TYPE_OLD_DFID_NAME),
	SB_NAME(FAN_EVENT_INFO_TYPE_NEW_DFID_NAME),
	{}
};

static const struct sb_type info_type = { SB_ENUM(info_names, u8), .prefix = "FAN_" };

/* A struct file_handle. In some records a name follows it. */
static void print_handle(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	u64 end = 2 * sizeof(u32) + sb_load(mem, 0, sizeof(u32));
	struct sb_bytes handle = { mem.data, min_t(u64, end, mem.len), end > mem.len };

	sb_print_mem(p, sb_handle_in.target, handle);
	if (end < mem.len && sb_load(mem, end, 1)) {
		sb_puts(&p->out, ", name: ");
		sb_print_mem(p, &sb_chars, (struct sb_bytes){ mem.data + end, mem.len - end });
	}
}

#define HEADER(member, kind)	SB_MEMBER(struct fanotify_event_info_header, member, kind)

static const struct sb_member fid_members[] = {
	HEADER(info_type, info_type),
	HEADER(len, sb_u16),
	SB_MEMBER(struct fanotify_event_info_fid, fsid, SB_TYPE(SB_ARRAY(sb_hex32))),
	REST(struct fanotify_event_info_fid, handle, SB_TYPE(.print_mem = print_handle)),
	{}
};

static const struct sb_member pidfd_members[] = {
	HEADER(info_type, info_type),
	HEADER(len, sb_u16),
	SB_MEMBER(struct fanotify_event_info_pidfd, pidfd, sb_fd),
	{}
};

static const struct sb_member error_members[] = {
	HEADER(info_type, info_type),
	HEADER(len, sb_u16),
	SB_MEMBER(struct fanotify_event_info_error, error, sb_errno),
	SB_MEMBER(struct fanotify_event_info_error, error_count, sb_uint),
	{}
};

static const struct sb_member range_members[] = {
	HEADER(info_type, info_type),
	HEADER(len, sb_u16),
	SB_MEMBER_AT(8, u64, offset, sb_u64),
	SB_MEMBER_AT(16, u64, count, sb_u64),
	{}
};

static const struct sb_member mount_members[] = {
	HEADER(info_type, info_type),
	HEADER(len, sb_u16),
	SB_MEMBER_AT(8, u64, mnt_id, sb_u64),
	{}
};

static const struct sb_member other_members[] = {
	HEADER(info_type, info_type),
	HEADER(len, sb_u16),
	{}
};

#define INFO(table)	SB_TYPE(SB_STRUCT(struct fanotify_event_info_header, table))

static const struct sb_type fid = { SB_STRUCT(struct fanotify_event_info_fid, fid_members) };
static const struct sb_type other = { SB_STRUCT(struct fanotify_event_info_header, other_members) };

static const struct sb_choice infos[] = {
	SB_WHEN(FAN_EVENT_INFO_TYPE_FID, fid),
	SB_WHEN(FAN_EVENT_INFO_TYPE_DFID_NAME, fid),
	SB_WHEN(FAN_EVENT_INFO_TYPE_DFID, fid),
	SB_WHEN(FAN_EVENT_INFO_TYPE_OLD_DFID_NAME, fid),
	SB_WHEN(FAN_EVENT_INFO_TYPE_NEW_DFID_NAME, fid),
	SB_WHEN(FAN_EVENT_INFO_TYPE_PIDFD, INFO(pidfd_members)),
	SB_WHEN(FAN_EVENT_INFO_TYPE_ERROR, INFO(error_members)),
	SB_WHEN(INFO_RANGE, INFO(range_members)),
	SB_WHEN(INFO_MOUNT, INFO(mount_members)),
	{}
};

static const struct sb_type *type_of_info(struct sb_bytes record)
{
	const struct sb_choice *choice;

	for (choice = infos; choice->valid; choice++)
		if (choice->key == sb_load(record, 0, 1))
			return choice->type;
	return &other;
}

static const struct records fanotify_infos = {
	{ .print_mem = print_records, .capture_mem = capture_records },
	RECORDS(struct fanotify_event_info_header, len), .type_of = type_of_info,
};

static const struct sb_member fanotify_members[] = {
	SB_MEMBER(struct fanotify_event_metadata, event_len, sb_uint),
	SB_MEMBER(struct fanotify_event_metadata, vers, sb_u8),
	SB_MEMBER(struct fanotify_event_metadata, mask, sb_fanotify_mask),
	SB_MEMBER(struct fanotify_event_metadata, fd, sb_fd),
	SB_MEMBER(struct fanotify_event_metadata, pid, sb_child_pid),
	REST(struct fanotify_event_metadata, info, fanotify_infos.type),
	{}
};

static const struct records fanotify_events = {
	{ .target = &SB_TYPE(SB_STRUCT(struct fanotify_event_metadata, fanotify_members)) },
	RECORDS(struct fanotify_event_metadata, event_len),
};

static void capture_fanotify(struct sb_capture *cap, const struct sb_type *type,
			     struct sb_bytes mem)
{
	capture_records(cap, &fanotify_events.type, mem);
}

static void print_fanotify(struct sb_printer *p, const struct sb_type *type, struct sb_bytes mem)
{
	print_records(p, &fanotify_events.type, mem);
}

const struct sb_type sb_fanotify_events = {
	.print_mem = print_fanotify, .capture_mem = capture_fanotify,
};
