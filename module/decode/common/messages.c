// SPDX-License-Identifier: GPL-2.0
/*
 * The buffers of files that carry messages. A probe only copies them, joined into one
 * memory fact. If string_size is set, their start is also kept as data. Each instance gets
 * its own subset of that, so its length tells a reader how much of a secret it may show.
 */
#include "base/compat.h"
#include "common.h"

#define ANONYMOUS	"anon_inode:"

#define EVENTS_MAX	SZ_4K
#define SENT_MAX	SZ_8K
#define RECEIVED_MAX	SZ_16K

#define BUFFER_COST	100

/* The key of the data that goes with messages, which no buffer of the call has. */
#define SHOWN(key)	(~(key))

/* The file in the first argument. Only the words of a socketcall() come before its fact. */
static __always_inline const struct sb_fact *first_file(const struct sb_view *view)
{
	const struct sb_fact *fact = view->facts;

	if (!view->size)
		return NULL;
	if (fact->slot && sb_fact_size(fact->len) < view->size)
		fact = view->facts + sb_fact_size(fact->len);
	return fact->kind == SB_FACT_FILE && !fact->slot ? fact : NULL;
}

static __always_inline const struct sb_socket *netlink_socket(const struct sb_file *file)
{
	const struct sb_socket *socket = (const struct sb_socket *)file->name;

	return file->kind == SB_FILE_SOCKET && socket->family == AF_NETLINK ? socket : NULL;
}

static noinline const struct sb_carrier *carrier_named(struct sb_text name)
{
	const struct sb_carrier *carrier;

	for (carrier = sb_carriers + 1; carrier->name.len; carrier++)
		if (name.len == strlen(ANONYMOUS) + carrier->name.len &&
		    !memcmp(name.chars + strlen(ANONYMOUS), carrier->name.chars, carrier->name.len))
			return memcmp(name.chars, ANONYMOUS, strlen(ANONYMOUS)) ? NULL : carrier;
	return NULL;
}

/* Every traced read and write asks this, so it goes by the fd's fact, not by the file. */
const struct sb_carrier *sb_carrier_of(const struct sb_view *view, bool is_read)
{
	const struct sb_fact *fact = first_file(view);
	struct sb_text name;

	if (!fact)
		return NULL;
	if (sb_file_of(fact)->kind != SB_FILE_PATH)
		return netlink_socket(sb_file_of(fact)) ? sb_carriers : NULL;
	name = sb_file_name(fact);
	return is_read && name.len && *name.chars == *ANONYMOUS ? carrier_named(name) : NULL;
}

/* A quarter of the record stays free for the other arguments and the notes. */
static u32 room_for_messages(const struct sb_capture *cap)
{
	size_t room = sb_capture_room(cap);

	return room - min_t(size_t, room, cap->capacity / 4);
}

static u64 iovec_word(const struct sb_view *view, struct sb_bytes iovecs, unsigned int i)
{
	size_t word = sb_sizeof(view, &sb_address);

	return sb_load(iovecs, i * word, word);
}

static unsigned int nr_iovec_words(const struct sb_view *view, struct sb_bytes iovecs)
{
	return iovecs.len / sb_sizeof(view, &sb_address);
}

/* Fill all of @fact, or fail so that exit tries again. */
static bool join(struct sb_capture *cap, struct sb_fact *fact, struct sb_bytes iovecs)
{
	unsigned int i, words = nr_iovec_words(&cap->view, iovecs);
	u32 at = 0;

	for (i = 0; i < words && at < fact->len; i += 2) {
		u32 len = min_t(u64, iovec_word(&cap->view, iovecs, i + 1), fact->len - at);

		if (len && !sb_peek(cap, fact->data + at, iovec_word(&cap->view, iovecs, i), len))
			return false;
		at += len;
	}
	return true;
}

static const struct sb_fact *copy_messages(struct sb_capture *cap, u64 key, struct sb_bytes iovecs,
					   u32 len, bool cut)
{
	struct sb_fact *fact;

	if (sb_fact_from_entry(cap, SB_FACT_MEMORY, key))
		return NULL;
	if (len > room_for_messages(cap)) {
		cap->call_flags |= SB_CALL_CUT;
		len = room_for_messages(cap);
		cut = true;
	}
	fact = len ? sb_fact_begin(cap, SB_FACT_MEMORY, key, len) : NULL;
	if (!fact || !join(cap, fact, iovecs))
		return NULL;
	fact->cut = cut;
	sb_fact_commit(cap, fact);
	return fact;
}

/**
 * sb_capture_messages() - copy what a call sends or has received
 * @cap: its first argument is a file that carries messages
 * @key: for sb_print_messages()
 * @iovecs: the buffers, in the layout of the call's ABI
 * @total: how many bytes were received, or U64_MAX to take all that the buffers hold
 *
 * Return: false if there are no bytes, so that the buffers count as plain data.
 */
bool sb_capture_messages(struct sb_capture *cap, u64 key, struct sb_bytes iovecs, u64 total)
{
	unsigned int i, words = nr_iovec_words(&cap->view, iovecs);
	bool is_received = cap->view.slot & SB_OUTPUT;
	const struct sb_type *events = sb_carrier_of(&cap->view, is_received)->events;
	size_t held = 0, len, most = events ? EVENTS_MAX : is_received ? RECEIVED_MAX : SENT_MAX;
	u16 before = cap->call_flags;
	const struct sb_fact *fact;

	if (cap->is_before_data)
		return false;
	if (!sb_afford(&cap->view.work, BUFFER_COST * words, SB_UNTIL_ARGUMENTS)) {
		cap->call_flags |= SB_CALL_CUT;
		return true;
	}
	for (i = 1; i < words; i += 2)
		held = size_add(held, iovec_word(&cap->view, iovecs, i));
	len = min3(held, most, (size_t)total);
	if (!len)
		return false;
	fact = copy_messages(cap, key, iovecs, len,
			     is_received ? len < total : len < held || iovecs.cut);
	/* An io_uring operation learns only at its end how much data is to be shown. */
	if (!fact && !events)
		fact = sb_fact_from_entry(cap, SB_FACT_MEMORY, key);
	if (fact && !events && cap->data_size)
		sb_capture_bytes(cap, SB_FACT_DATA, SHOWN(key), fact->data,
				 min_t(u32, fact->len, cap->data_size));
	/* As with data, what is left out casts no doubt on the paths filter. */
	cap->call_flags = before | (cap->call_flags & SB_CALL_CUT);
	if (fact && events)
		sb_capture_contents(cap, events, sb_bytes_of(fact));
	return true;
}

/* Returns how many bytes it printed the messages of; 0 if the record has none. */
u32 sb_print_messages(struct sb_printer *p, u64 key)
{
	const struct sb_carrier *carrier = sb_carrier_of(&p->view, true);
	const struct sb_fact *fact, *shown;
	u8 slot = p->view.slot;

	if (!carrier)
		return 0;
	fact = sb_fact(&p->view, SB_FACT_MEMORY, key) ?:
	       sb_fact_in(&p->view, slot | SB_OUTPUT, SB_FACT_MEMORY, key);
	if (!fact)
		return 0;
	p->view.slot = fact->slot;
	if (carrier->events) {
		sb_print_mem(p, carrier->events, sb_bytes_of(fact));
	} else {
		shown = sb_fact(&p->view, SB_FACT_DATA, SHOWN(key));
		carrier->print(p, &(struct sb_messages){
			.bytes = sb_bytes_of(fact),
			.protocol = netlink_socket(sb_file_of(first_file(&p->view)))->protocol,
			.shown = shown ? shown->len : 0,
			.is_received = fact->slot & SB_OUTPUT,
		});
	}
	p->view.slot = slot;
	return fact->len;
}

static noinline bool capture_buffer(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	const u64 wide[] = { address, type->count(&cap->view) };
	const u32 narrow[] = { address, wide[1] };
	struct sb_bytes iovec = { wide, sizeof(wide) };

	if (cap->view.is_32bit)
		iovec = (struct sb_bytes){ narrow, sizeof(narrow) };
	return sb_capture_messages(cap, address, iovec,
				   cap->returning ? cap->view.call->ret : U64_MAX);
}

void sb_capture_fd_data(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	if (cap->returning && !sb_succeeded(cap->view.call))
		return;
	if (unlikely(sb_carrier_of(&cap->view, cap->returning)) &&
	    capture_buffer(cap, type, address))
		return;
	if (cap->data_size)
		sb_capture_counted_data(cap, type, address);
}

void sb_print_fd_data(struct sb_printer *p, const struct sb_type *type, u64 address)
{
	if (!sb_print_messages(p, address))
		sb_print_data(p, type, address);
}

const struct sb_type sb_fd_data_in = { SB_FD_DATA(capture, sb_next_argument) };
const struct sb_type sb_fd_data_out = { SB_FD_DATA(capture_out, sb_bytes_written) };
