// SPDX-License-Identifier: GPL-2.0
/* The memory of an inquiry, and the wording of its answer. */
#include <stdarg.h>
#include <time.h>

#include "inquiry.h"

/* What is seen later than this after a call may not have been so during it. */
#define FRESH_NS	NSEC_PER_SEC
/* Longer names lose their start, so that an answer with two of them still fits. */
#define SHOWN_MAX	400

void *own(struct inquiry *inquiry, void *memory)
{
	g_ptr_array_add(inquiry->memory, memory);
	return memory;
}

static G_GNUC_PRINTF(3, 0) void answer(struct verdict *verdict, bool is_likely, const char *format,
				       va_list args)
{
	const char *end;

	g_vsnprintf(verdict->text, sizeof(verdict->text), format, args);
	if (!g_utf8_validate(verdict->text, -1, &end))
		verdict->text[end - verdict->text] = '\0';
	verdict->is_likely |= is_likely;
}

/* For a cause that follows from what the module recorded, or from files that have not changed. */
bool say(struct inquiry *inquiry, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	answer(inquiry->verdict, false, format, args);
	va_end(args);
	return true;
}

/* For a cause that fits, but for which there is no proof. */
bool guess(struct inquiry *inquiry, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	answer(inquiry->verdict, true, format, args);
	va_end(args);
	return true;
}

/* For a cause that rests on a state which does not show when it last changed. */
bool observe(struct inquiry *inquiry, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	answer(inquiry->verdict, now_ns() > inquiry->call->end + FRESH_NS, format, args);
	va_end(args);
	return true;
}

/* Returns @bytes with the escapes of a note. */
const char *shown(struct inquiry *inquiry, const char *bytes)
{
	const char *text = own(inquiry, escaped(bytes, IN_FUNCTION)), *end;

	if (strlen(text) <= SHOWN_MAX)
		return text;
	end = g_utf8_find_next_char(text + strlen(text) - SHOWN_MAX, NULL);
	return own(inquiry, g_strconcat("...", end, NULL));
}

/* Returns a size with the largest unit that fits exactly. The caller frees it. */
char *size_text(__u64 bytes)
{
	size_t unit = 0;

	for (; bytes && unit < strlen("KMGT") && !(bytes % 1024); unit++)
		bytes /= 1024;
	return g_strdup_printf("%llu%.*s", bytes, !!unit, &" KMGT"[unit]);
}

const char *shown_size(struct inquiry *inquiry, __u64 bytes)
{
	return own(inquiry, size_text(bytes));
}

static __u64 ns_of(struct statx_timestamp time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/*
 * Returns true if the file may have been made, or had its attributes changed, since the call began.
 * A file's times lag by up to a tick. A change of a directory's entries sets both of its times, and
 * does not count.
 */
bool has_changed(const struct inquiry *inquiry, const struct node *node)
{
	const struct statx *stat = &node->stat;
	struct timespec tick;
	__u64 since;

	clock_getres(CLOCK_REALTIME_COARSE, &tick);
	since = inquiry->call->wall_start - 2 * tick.tv_nsec;
	if (has_mode(node, S_IFDIR) && ns_of(stat->stx_ctime) == ns_of(stat->stx_mtime))
		return stat->stx_mask & STATX_BTIME && ns_of(stat->stx_btime) >= since;
	return ns_of(stat->stx_ctime) >= since;
}

/* Returns the path of a file on which the answer rests. If that has changed, it is a guess. */
const char *name_of_node(struct inquiry *inquiry, const struct node *node)
{
	inquiry->verdict->is_likely |= has_changed(inquiry, node);
	return shown(inquiry, node->path);
}

/* Returns the number in the file @name under /proc/sys, or 0. */
long long kernel_setting(const char *name)
{
	g_autofree char *text = read_file("/proc/sys/%s", name);

	return number_in(text, "");
}
