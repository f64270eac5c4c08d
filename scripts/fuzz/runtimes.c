// SPDX-License-Identifier: GPL-2.0
/*
 * For libFuzzer: the readers of runtimes, on saved images. An input chooses one of the images that
 * IMAGES names, and lists words to overwrite in it, as a process that forges its memory would.
 */
#include <glob.h>

#include "../../selftests/command/host/memory_image.h"

#define READS_MAX	400000

struct change {
	__u32 read;		/* the number of the read whose result is changed */
	__u32 source;		/* if it is odd, the value is added to the address of that read */
	__u64 value;
};

struct image {
	char *bytes;
	const char *maps;
	struct pieces pieces;
	__u32 nr_reads;		/* of a run without changes */
};

struct forged {
	struct memory memory;
	struct image *image;
	struct change changes[16];
	size_t nr_changes;
	GHashTable *words;	/* what has been overwritten, by its address */
	__u32 nr_reads;
	__u64 earlier[16];
};

static GArray *images;
static FILE *nowhere;

/* A change lasts, so that it survives the second reading with which a torn one is detected. */
static bool read_forged(struct memory *memory, __u64 address, void *to, size_t size)
{
	struct forged *forged = (struct forged *)memory;
	struct memory *real = &forged->image->pieces.memory;
	__u32 number = forged->nr_reads++, total = forged->image->nr_reads;
	void *word;

	if (!real->read(real, address, to, size))
		return false;
	for (size_t i = 0; i < forged->nr_changes; i++) {
		const struct change *change = &forged->changes[i];

		if (change->source & 1 && number == change->source % total)
			forged->earlier[i] = address;
		if (number == change->read % total)
			g_hash_table_insert(forged->words, GSIZE_TO_POINTER(address),
					    GSIZE_TO_POINTER(change->value + forged->earlier[i]));
	}
	if (g_hash_table_lookup_extended(forged->words, GSIZE_TO_POINTER(address), NULL, &word))
		memcpy(to, &word, MIN(size, sizeof(word)));
	return true;
}

static __u32 run(struct image *image, const __u8 *changes, size_t len)
{
	struct forged forged = {
		.memory.read = read_forged, .image = image, .words = g_hash_table_new(NULL, NULL),
	};

	forged.nr_changes = MIN(len / sizeof(struct change), ARRAY_SIZE(forged.changes));
	memcpy(forged.changes, changes, forged.nr_changes * sizeof(struct change));
	examine(nowhere, &forged.memory, image->maps, image->bytes, READS_MAX);
	g_hash_table_unref(forged.words);
	return forged.nr_reads;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	glob_t found;

	g_assert(!glob(getenv("IMAGES"), 0, NULL, &found));
	images = g_array_new(false, true, sizeof(struct image));
	g_array_set_size(images, found.gl_pathc);
	nowhere = fopen("/dev/null", "w");
	for (size_t i = 0; i < found.gl_pathc; i++) {
		struct image *image = &g_array_index(images, struct image, i);
		size_t size;

		g_assert(g_file_get_contents(found.gl_pathv[i], &image->bytes, &size, NULL));
		image->maps = open_image(image->bytes, size, &image->pieces);
		image->nr_reads = run(image, (const __u8 *)"", 0);
	}
	globfree(&found);
	return 0;
}

/* The same bytes also serve as a code object that the module has copied. */
static void name_code(const __u8 *bytes, size_t len)
{
	g_autofree char *pieces = g_base64_encode(bytes + 1, len - 1);
	struct json_object *question = json_object_new_object();

	json_object_object_add(question, "language", json_object_new_int(SYSBEAUTY_PYTHON));
	json_object_object_add(question, "layout", json_object_new_int(9 + *bytes % 7));
	json_object_object_add(question, "position", json_object_new_int(3 * *bytes));
	json_object_object_add(question, "pieces", json_object_new_string(pieces));
	json_begin_line(nowhere);
	answer_about_code(question);
	json_end_line();
	json_object_put(question);
}

int LLVMFuzzerTestOneInput(const __u8 *bytes, size_t len)
{
	if (len) {
		run(&g_array_index(images, struct image, *bytes % images->len), bytes + 1, len - 1);
		name_code(bytes, len);
	}
	return 0;
}
