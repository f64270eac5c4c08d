// SPDX-License-Identifier: GPL-2.0
/* dump FILE: its symbols, then the rule at each hex address on the input, in readelf's terms. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bytes.h"

static void print_saved(enum sb_saved where, int offset)
{
	if (where == SB_SAVED_ON_STACK)
		printf(" c%+d", offset);
	else
		printf(where == SB_SAVED_IN_PLACE ? " same" : " ?");
}

int main(int argc, char **argv)
{
	const int fd = open(argv[argc - 1], O_RDONLY);
	const off_t size = lseek(fd, 0, SEEK_END);
	const u8 *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	struct sb_image image;
	char line[32];

	if (data == MAP_FAILED)
		err(1, "%s", argv[argc - 1]);
	image = parse_bytes(data, size, 1 << 28);
	for (u32 i = 0; i < image.nr_symbols; i++)
		printf("symbol %llx %u %s\n", image.symbols[i].address, image.symbols[i].size,
		       image.names + image.symbols[i].name);
	for (u32 i = 0; i < image.build_id_len; i++)
		printf("%s%02x%s", i ? "" : "id ", image.build_id[i],
		       i + 1 < image.build_id_len ? "" : "\n");
	while (fgets(line, sizeof(line), stdin)) {
		const u64 address = strtoull(line, NULL, 16);
		const struct sb_rule *rule = sb_image_rule(&image, address);

		/* For an expression, readelf's table says no more than that. */
		if (!rule || rule->base == SB_BASE_WORD_AT_FP || rule->is_signal)
			continue;
		if (rule->ra == SB_SAVED_NOWHERE) {
			printf("rule %llx outermost\n", address);
			continue;
		}
		printf("rule %llx %s%+d", address, rule->base == SB_BASE_SP ? "sp" : "fp",
		       rule->frame_offset);
		print_saved(rule->ra, rule->ra_offset);
		print_saved(rule->fp, rule->fp_offset);
		printf("\n");
	}
	sb_image_release(&image);
	return 0;
}
