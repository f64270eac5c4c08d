/* SPDX-License-Identifier: GPL-2.0 */
/* The bytes of a file or a pipe, which zstd may have compressed, in bounded memory. */
#ifndef INPUT_H
#define INPUT_H

#include "base/base.h"

/* The most that a line, or a JSON object that is spread over several, may have. */
#define OBJECT_SIZE_MAX	(4 << 20)
#define HEADER_START	"{\"type\":\"header\""

/* input.c. An error ends the run. */
struct input *input_open(int fd, const char *name);
void input_close(struct input *input);
const char *input_peek(struct input *input, size_t wanted, size_t *len);
void input_skip(struct input *input, size_t len);
char *input_line(struct input *input, size_t *len);
void input_put_back(struct input *input, char *rest);
bool input_is_cut(const struct input *input);
size_t read_some(int fd, const char *name, char *to, size_t size);
int made_seekable(int fd, const char *name);

/* unpack.c */
bool is_zstd(const char *start, size_t len);
struct unpacker *unpacker_create(int fd, const char *name, const char *start, size_t len);
size_t unpack_some(struct unpacker *unpacker, char *to, size_t size);
bool unpacker_is_cut(const struct unpacker *unpacker);
void unpacker_destroy(struct unpacker *unpacker);

#endif
