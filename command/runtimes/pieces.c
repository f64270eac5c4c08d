// SPDX-License-Identifier: GPL-2.0
#include "memory.h"
#include "shared/interpreter.h"

struct piece {
	__u64 address, size;
	const char *bytes;
};

static int by_address(const void *left, const void *right)
{
	const struct piece *a = left, *b = right;

	return order_of(a->address, b->address);
}

static bool read_piece(struct memory *memory, __u64 address, void *to, size_t size)
{
	const GArray *sorted = ((struct pieces *)memory)->sorted;
	const struct piece *all = (const void *)sorted->data, *piece;
	size_t low = 0, high = sorted->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (all[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	piece = low ? &all[low - 1] : NULL;
	if (!piece || size > piece->size || address - piece->address > piece->size - size)
		return false;
	memcpy(to, piece->bytes + (address - piece->address), size);
	return true;
}

/* The series ends at the first piece that is not whole. */
void pieces_init(struct pieces *pieces, const void *bytes, size_t size)
{
	GArray *sorted = g_array_new(false, false, sizeof(struct piece));
	struct sysbeauty_piece header;
	const char *at = bytes;

	while (size >= sizeof(header)) {
		memcpy(&header, at, sizeof(header));
		at += sizeof(header);
		size -= sizeof(header);
		if (header.size > size)
			break;
		g_array_append_vals(sorted, &(struct piece){ header.address, header.size, at }, 1);
		at += header.size;
		size -= header.size;
	}
	*pieces = (struct pieces){
		{ .read = read_piece }, sorted,
		sorted->len ? g_array_index(sorted, struct piece, 0).address : 0,
	};
	g_array_sort(sorted, by_address);
}

void pieces_release(struct pieces *pieces)
{
	g_array_unref(pieces->sorted);
}
