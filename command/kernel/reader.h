/* SPDX-License-Identifier: GPL-2.0 */
/* Events from one of the module's files of calls, by way of its binary stream. */
#ifndef READER_H
#define READER_H

#include "events/event.h"

/* Besides enum detail: flags for reader_open(). */
#define READ_DEFAULT_INSTANCE	0x100
#define READ_MOSTLY_LINES	0x200	/* most events are EVENT_LINES */
#define READ_WITHOUT_WAITING	0x400
#define READ_SELDOM		0x800	/* events are rare, and each is to wake us */

typedef void take_event_t(void *context, struct event *event);

struct reader *reader_open(const char *file, unsigned int flags);
struct reader *reader_try_open(const char *file, unsigned int flags);
struct reader *reader_open_side_instance(const char *const *assignments, unsigned int flags);
void reader_set_side(const struct reader *reader, const char *name, const char *value);
void reader_close(struct reader *reader);
int reader_fd(const struct reader *reader);
bool reader_refill(struct reader *reader);
bool reader_next(struct reader *reader, struct event *event);
bool reader_can_read_ahead(const struct reader *reader);
void reader_read_ahead(struct reader *reader);
bool reader_has_backlog(const struct reader *reader);
void reader_take_all(struct reader *reader, take_event_t *take, void *context);

#endif
