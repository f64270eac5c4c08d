/* SPDX-License-Identifier: GPL-2.0 */
/* Running the runtimes' readers on a saved image; see memory_image.c. The fuzzer does so too. */
#ifndef MEMORY_IMAGE_H
#define MEMORY_IMAGE_H

#include "runtimes/reader/reader.h"

static inline void examine(FILE *answers, struct memory *memory, const char *maps,
			   const char *question, long reads_max)
{
	const char *const questions[] = { "{\"ask\":\"attach\",\"thorough\":true}", question };
	struct session session;

	session_init(&session, memory, maps);
	session.reads_max = reads_max;
	for (size_t i = 0; i < ARRAY_SIZE(questions); i++) {
		struct json_object *json = json_parse_object(questions[i]);

		json_begin_line(answers);
		answer_about_process(&session, json);
		json_end_line();
		json_object_put(json);
	}
	session_release(&session);
}

/* An image begins with its question. Returns its maps. */
static inline const char *open_image(const char *image, size_t size, struct pieces *pieces)
{
	const char *maps = strchr(image, 0) + 1, *bytes = strchr(maps, 0) + 1;

	pieces_init(pieces, bytes, image + size - bytes);
	return maps;
}

#endif
