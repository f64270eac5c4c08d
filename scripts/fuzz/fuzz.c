// SPDX-License-Identifier: GPL-2.0
/* libFuzzer's entry: parse anything, then search what came of it. */
#include "bytes.h"

int fuzz_one(const u8 *data, size_t size) asm("LLVMFuzzerTestOneInput");

int fuzz_one(const u8 *data, size_t size)
{
	/* Some inputs get a budget that they can exhaust. */
	struct sb_image image = parse_bytes(data, size, size % 4 ? 1 << 20 : 2048);
	u64 address;
	u32 i;

	for (i = 0; i < image.nr_symbols; i++) {
		const struct sb_symbol *symbol;
		u32 aliases = 0;

		symbol = sb_image_symbol(&image, image.symbols[i].address, &aliases);
		assert(!symbol == !aliases);
		assert(!i || image.symbols[i - 1].address <= image.symbols[i].address);
		assert(!symbol || strlen(image.names + symbol->name));
	}
	for (i = 0; i < image.nr_rules; i++) {
		assert(!i || image.rules[i - 1].address <= image.rules[i].address);
		sb_image_rule(&image, image.code_base + image.rules[i].address);
	}
	sb_image_address(&image, size, PF_X, 4096, &address);
	sb_image_has_hex_name(&image, "add");
	sb_image_release(&image);
	return 0;
}
