/* SPDX-License-Identifier: GPL-2.0 */
/* Writes events as a .sb file. The first has to be an EVENT_HEADER, and the last an EVENT_END. */
#ifndef SB_WRITER_H
#define SB_WRITER_H

#include "events/event.h"

struct sb_writer *sb_writer_create(void (*write)(const char *bytes, size_t len),
				   unsigned int depth);
void sb_writer_put(struct sb_writer *writer, const struct event *event);
void sb_writer_flush(struct sb_writer *writer);
void sb_writer_destroy(struct sb_writer *writer);

#endif
