// SPDX-License-Identifier: GPL-2.0
/* Copies user memory into facts, without sleeping and within the budget. */
#include "capture.h"

/* These costs include the work of the type that reads. A failed read has taken a page fault. */
#define READ_COST	200
#define STRING_COST	140
#define FAULT_COST	2500
#define STRING_BYTE_COST	2

static void note_miss(struct sb_capture *cap)
{
	if (!(cap->view.slot & SB_OUTPUT))
		cap->missed |= BIT(cap->view.slot);
}

struct sb_fact *sb_fact_from_first_try(struct sb_capture *cap, enum sb_fact_kind kind, u64 key)
{
	const struct sb_fact *fact;
	u32 size = cap->view.size;

	cap->view.size = cap->first_try;
	fact = sb_fact(&cap->view, kind, key);
	cap->view.size = size;
	return (struct sb_fact *)fact;
}

struct sb_fact *sb_capture_bytes(struct sb_capture *cap, enum sb_fact_kind kind, u64 key,
				 const void *bytes, size_t len)
{
	struct sb_fact *fact = sb_fact_begin(cap, kind, key, len);

	cap->view.work += 60 + len;
	if (fact) {
		memcpy(fact->data, bytes, len);
		sb_fact_commit(cap, fact);
	}
	return fact;
}

/*
 * Returns 0 on success. Most reads are of one word, for which get_user() does a quarter of the
 * work of a general copy. Before 6.4, copy_from_user_nofault() can deadlock in an interrupt,
 * because its check of the destination takes a lock of vmalloc's.
 */
static __always_inline long read_own_memory(void *to, const void __user *from, size_t len)
{
	long err;

	pagefault_disable();
	if (len == sizeof(u64))
		err = get_user(*(u64 *)to, (const u64 __user *)from);
	else if (len == sizeof(u32))
		err = get_user(*(u32 *)to, (const u32 __user *)from);
	else
		err = access_ok(from, len) && !raw_copy_from_user(to, from, len) ? 0 : -EFAULT;
	pagefault_enable();
	return err;
}

bool sb_read_user(struct sb_capture *cap, void *to, u64 address, size_t len)
{
	cap->view.work += READ_COST + len;
	if (unlikely(cap->remote))
		return sb_remote_read(cap, to, address, len) == len;
	if (likely(!read_own_memory(to, u64_to_user_ptr(address), len)))
		return true;
	cap->view.work += FAULT_COST;
	return false;
}

bool sb_peek(struct sb_capture *cap, void *to, u64 address, size_t len)
{
	if (!address || !sb_capture_afford(cap, 0))
		return false;
	if (sb_read_user(cap, to, address, len))
		return true;
	note_miss(cap);
	return false;
}

static __always_inline struct sb_fact *capture_part(struct sb_capture *cap, enum sb_fact_kind kind,
						    u64 key, u64 address, u64 len, size_t most)
{
	struct sb_fact *fact = sb_fact_begin(cap, kind, key, min_t(u64, len, most));

	if (!fact)
		return sb_fact_from_entry(cap, kind, key);
	if (!sb_peek(cap, fact->data, address, fact->len))
		return NULL;
	fact->cut = len > most;
	sb_fact_commit(cap, fact);
	return fact;
}

/* Captures at most @most of the @len bytes at @address, as an SB_FACT_MEMORY with @key. */
struct sb_fact *sb_capture_part(struct sb_capture *cap, u64 key, u64 address, u64 len, size_t most)
{
	return capture_part(cap, SB_FACT_MEMORY, key, address, len, most);
}

/*
 * Captures a program's data buffer, if any instance has asked for data. Data names no files, so
 * leaving it out does not make the paths filter unsure.
 */
void sb_capture_data_as(struct sb_capture *cap, u64 key, u64 address, u64 len)
{
	u16 before = cap->call_flags;

	if (!cap->data_size)
		return;
	capture_part(cap, SB_FACT_DATA, key, address, len, cap->data_size);
	cap->call_flags = before | (cap->call_flags & SB_CALL_CUT);
}

/*
 * Captures a struct of @len bytes, of which we can decode the first @known. The fact is marked as
 * cut unless the remaining bytes are known to be zero.
 */
struct sb_fact *sb_capture_extensible(struct sb_capture *cap, u64 address, u64 len, size_t known)
{
	struct sb_fact *fact = sb_capture_memory(cap, address, min_t(u64, len, known));

	if (fact && len > known) {
		cap->view.work += FAULT_COST + min_t(u64, len, PAGE_SIZE);
		pagefault_disable();
		fact->cut = len > PAGE_SIZE || cap->remote ||
			    check_zeroed_user(u64_to_user_ptr(address + known), len - known) != 1;
		pagefault_enable();
	}
	return fact;
}

/* Works like strncpy_from_user() on the subject's memory, but faults nothing in. */
static long read_string(const struct sb_capture *cap, char *to, u64 address, size_t room)
{
	long len, got;

	if (unlikely(cap->remote)) {
		got = sb_remote_read(cap, to, address, room);
		len = strnlen(to, got);
		return len < got || len == room ? len : -EFAULT;
	}
	pagefault_disable();
	len = strncpy_from_user(to, u64_to_user_ptr(address), room);
	pagefault_enable();
	return len;
}

/*
 * Returns the length of the string at @address, or @most if it is longer. If the string cannot be
 * read, the result is negative, and a probe tries the slot again at the call's exit.
 */
long sb_string_length(struct sb_capture *cap, u64 address, size_t most)
{
	long size;

	if (unlikely(cap->remote))
		return read_string(cap, cap->buffer + cap->view.size, address,
				   min(most, sb_capture_room(cap)));
	pagefault_disable();
	size = strnlen_user(u64_to_user_ptr(address), most);
	pagefault_enable();
	cap->view.work += size ? STRING_COST / 2 + 3 * size / 2 : FAULT_COST + 3 * most / 2;
	if (!size)
		note_miss(cap);
	return size - 1;
}

struct sb_fact *sb_capture_string_as(struct sb_capture *cap, u64 key, u64 address, size_t max)
{
	/* Read one extra byte, to tell a string that just fits from one that is too long. */
	size_t room = min(max + 1, sb_capture_room(cap));
	struct sb_fact *fact;
	long len;

	if (!address || !sb_capture_afford(cap, STRING_COST))
		return NULL;
	fact = sb_fact_begin(cap, SB_FACT_STRING, key, room ?: 1);
	if (!fact)
		return sb_fact_from_entry(cap, SB_FACT_STRING, key);

	len = read_string(cap, fact->data, address, room);
	if (len < 0) {
		/* Charge the worst case: a fault at the end, once by words and once by bytes. */
		cap->view.work += 2 * FAULT_COST + room * STRING_BYTE_COST;
		note_miss(cap);
		return NULL;
	}
	cap->view.work += len * STRING_BYTE_COST;
	fact->cut = len == room;
	fact->len = len - fact->cut;
	sb_fact_commit(cap, fact);
	return fact;
}
