// SPDX-License-Identifier: GPL-2.0
/* ioctl commands and their arguments. */
#include <linux/bsearch.h>
#include <linux/serial.h>
#include <linux/sort.h>
#include <linux/termios.h>
#include <uapi/linux/perf_event.h>

#include "fd.h"
#include "ioctl.h"
#include "perf_event.h"
#include "scalar.h"
#include "string.h"

static struct sb_name commands[] __ro_after_init = {
#include "ioctl_names.h"
};

const unsigned int sb_nr_ioctls = ARRAY_SIZE(commands);

static int compare(const void *a, const void *b)
{
	const struct sb_name *left = a, *right = b;

	return (left->value > right->value) - (left->value < right->value);
}

void sb_ioctl_init(void)
{
	sort(commands, ARRAY_SIZE(commands), sizeof(*commands), compare, NULL);
}

unsigned int sb_ioctl_index(struct sb_view *view)
{
	const struct sb_name key = { .value = (u32)view->call->args[1] }, *found;

	found = __inline_bsearch(&key, commands, ARRAY_SIZE(commands), sizeof(key), compare);
	return found ? found - commands : sb_nr_ioctls;
}

const char *sb_ioctl_name(unsigned int index)
{
	return commands[index].text.chars;
}

static void print_cmd(struct sb_printer *p, const struct sb_type *type, u64 cmd)
{
	static const char *const directions[] = {
		[_IOC_NONE] = "_IOC_NONE",
		[_IOC_READ] = "_IOC_READ",
		[_IOC_WRITE] = "_IOC_WRITE",
		[_IOC_READ | _IOC_WRITE] = "_IOC_READ|_IOC_WRITE",
	};
	unsigned int index = sb_ioctl_index(&p->view);

	if (index == sb_nr_ioctls) {
		sb_printf(&p->out, "_IOC(%s, 0x%llx, 0x%llx, 0x%llx)", directions[_IOC_DIR(cmd)],
			  _IOC_TYPE(cmd), _IOC_NR(cmd), _IOC_SIZE(cmd));
		return;
	}
	if (!p->options.show_prefix && str_has_prefix(sb_ioctl_name(index), "PERF_EVENT_IOC_"))
		sb_puts(&p->out, "PERF_");
	sb_print_name(p, &commands[index], "PERF_EVENT_IOC_");
}

static const struct sb_name perf_flags[] = {
	SB_NAME(PERF_IOC_FLAG_GROUP),
	{}
};

static const struct sb_member query_members[] = {
	SB_MEMBER(struct perf_event_query_bpf, ids_len, sb_uint),
	SB_MEMBER(struct perf_event_query_bpf, prog_cnt, sb_uint),
	{}
};

static const struct sb_member winsize_members[] = {
	SB_MEMBER(struct winsize, ws_row, sb_u16),
	SB_MEMBER(struct winsize, ws_col, sb_u16),
	SB_MEMBER(struct winsize, ws_xpixel, sb_u16),
	SB_MEMBER(struct winsize, ws_ypixel, sb_u16),
	{}
};

static const struct sb_type group = { SB_FLAGS(perf_flags, u32), .prefix = "PERF_IOC_FLAG_" };
static const struct sb_type query = { SB_STRUCT(struct perf_event_query_bpf, query_members) };
static const struct sb_type winsize = { SB_STRUCT(struct winsize, winsize_members) };

static const struct sb_choice arguments[] = {
	SB_WHEN(PERF_EVENT_IOC_ENABLE, group),
	SB_WHEN(PERF_EVENT_IOC_DISABLE, group),
	SB_WHEN(PERF_EVENT_IOC_REFRESH, sb_int),
	SB_WHEN(PERF_EVENT_IOC_RESET, group),
	SB_WHEN(PERF_EVENT_IOC_PERIOD, SB_TYPE(SB_IN(sb_u64))),
	SB_WHEN(PERF_EVENT_IOC_SET_OUTPUT, sb_fd),
	SB_WHEN(PERF_EVENT_IOC_SET_FILTER, sb_string),
	SB_WHEN(PERF_EVENT_IOC_ID, SB_TYPE(SB_OUT(sb_u64))),
	SB_WHEN(PERF_EVENT_IOC_SET_BPF, sb_fd),
	SB_WHEN(PERF_EVENT_IOC_PAUSE_OUTPUT, sb_ulong),
	SB_WHEN(PERF_EVENT_IOC_QUERY_BPF, SB_TYPE(SB_OUT(query))),
	SB_WHEN(PERF_EVENT_IOC_MODIFY_ATTRIBUTES, sb_perf_attr),
	SB_WHEN(TIOCGWINSZ, SB_TYPE(SB_OUT(winsize))),
	SB_WHEN(TIOCSWINSZ, SB_TYPE(SB_IN(winsize))),
	SB_WHEN(TIOCGPGRP, SB_TYPE(SB_OUT(sb_pgid))),
	SB_WHEN(TIOCSPGRP, SB_TYPE(SB_IN(sb_pgid))),
	SB_WHEN(TIOCGSID, SB_TYPE(SB_OUT(sb_pid))),
	SB_WHEN(TIOCGPTN, sb_int_out),
	SB_WHEN(TIOCSPTLCK, sb_int_in),
	SB_WHEN(FIONREAD, sb_int_out),
	SB_WHEN(FIONBIO, sb_int_in),
	{}
};

const struct sb_type sb_ioctl_cmd = { SB_SIZE(u32), .print = print_cmd };
const struct sb_type sb_ioctl_arg = { SB_CHOOSE(1, arguments), .otherwise = &sb_hex };
