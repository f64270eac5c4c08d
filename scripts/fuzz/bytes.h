/* SPDX-License-Identifier: GPL-2.0 */
/* Parse a file that is already in memory. */
#ifndef SB_FUZZ_BYTES_H
#define SB_FUZZ_BYTES_H

#include <assert.h>

#include "image.h"

struct bytes {
	struct sb_source source;
	const u8 *data;
};

static int read_bytes(const struct sb_source *source, void *to, u64 offset, size_t len)
{
	assert(offset <= source->size && len <= source->size - offset);
	memcpy(to, ((const struct bytes *)source)->data + offset, len);
	return 0;
}

static struct sb_image parse_bytes(const u8 *data, size_t size, size_t budget)
{
	const struct bytes bytes = { { read_bytes, size }, data };
	struct sb_image image = {};

	assert(!sb_image_parse(&image, &bytes.source, budget));
	assert(image.bytes <= budget);
	return image;
}

#endif
