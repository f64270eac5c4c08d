// SPDX-License-Identifier: GPL-2.0
#include "capture.h"
#include "remote.h"

static void note_miss(struct sb_capture *cap)
{
	if (!(cap->view.slot & SB_OUTPUT))
		cap->missed |= BIT(cap->view.slot);
}

struct sb_fact *sb_capture_bytes(struct sb_capture *cap, enum sb_fact_kind kind, u64 key,
				 const void *bytes, size_t len)
{
	struct sb_fact *fact = sb_fact_begin(cap, kind, key, len);

	if (fact) {
		memcpy(fact->data, bytes, len);
		sb_fact_commit(cap, fact);
	}
	return fact;
}

bool sb_read_user(const struct sb_capture *cap, void *to, u64 address, size_t len)
{
	if (unlikely(cap->remote))
		return sb_remote_read(cap->remote_mm, to, address, len) == len;
	return !copy_from_user_nofault(to, sb_user(address), len);
}

bool sb_peek(struct sb_capture *cap, void *to, u64 address, size_t len)
{
	if (!address)
		return false;
	if (sb_read_user(cap, to, address, len))
		return true;
	note_miss(cap);
	return false;
}

/* Up to @most of @len bytes, as memory fact @key. */
struct sb_fact *sb_capture_part(struct sb_capture *cap, u64 key, u64 address, u64 len, size_t most)
{
	struct sb_fact *fact = sb_fact_begin(cap, SB_FACT_MEMORY, key, min_t(u64, len, most));

	if (!fact)
		return sb_fact_from_entry(cap, SB_FACT_MEMORY, key);
	if (!sb_peek(cap, fact->data, address, fact->len))
		return NULL;
	fact->cut = len > most;
	sb_fact_commit(cap, fact);
	return fact;
}

/* Of @len bytes we can decode @known. The fact is cut unless the rest is zero. */
struct sb_fact *sb_capture_extensible(struct sb_capture *cap, u64 address, u64 len, size_t known)
{
	struct sb_fact *fact = sb_capture_memory(cap, address, min_t(u64, len, known));

	if (fact && len > known) {
		pagefault_disable();
		fact->cut = len > PAGE_SIZE || cap->remote ||
			    check_zeroed_user(sb_user(address + known), len - known) != 1;
		pagefault_enable();
	}
	return fact;
}

/* As strncpy_from_user(). */
static long read_string(const struct sb_capture *cap, char *to, u64 address, size_t room)
{
	long len, got;

	if (unlikely(cap->remote)) {
		got = sb_remote_read(cap->remote_mm, to, address, room);
		len = strnlen(to, got);
		return len < got || len == room ? len : -EFAULT;
	}
	pagefault_disable();
	len = strncpy_from_user(to, sb_user(address), room);
	pagefault_enable();
	return len;
}

struct sb_fact *sb_capture_string_as(struct sb_capture *cap, u64 key, u64 address, size_t max)
{
	/* One byte more tells a string that fits from one that was cut. */
	size_t room = min(max + 1, sb_capture_room(cap));
	struct sb_fact *fact;
	long len;

	if (!address || !room)
		return NULL;
	fact = sb_fact_begin(cap, SB_FACT_STRING, key, room);
	if (!fact)
		return sb_fact_from_entry(cap, SB_FACT_STRING, key);

	len = read_string(cap, fact->data, address, room);
	if (len < 0) {
		note_miss(cap);
		return NULL;
	}
	fact->cut = len == room;
	fact->len = len - fact->cut;
	sb_fact_commit(cap, fact);
	return fact;
}
