/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading a recording, whichever format it has and whichever release wrote it. Each format has a
 * decoder that yields today's events, and nothing outside this folder knows which one is at work.
 * docs/recordings.md says what is accepted.
 */
#ifndef RECORDING_H
#define RECORDING_H

#include "events/event.h"

/* Of recordings in JSON Lines. */
#define JSON_RECORDING_VERSION	1

struct recording *recording_open(int fd, const char *name, unsigned int details, bool is_quiet);
bool recording_next(struct recording *recording, struct event *event);
const struct header *recording_header(const struct recording *recording);
struct losses recording_close(struct recording *recording);

#endif
