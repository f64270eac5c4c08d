/* SPDX-License-Identifier: GPL-2.0 */
/* What every file of the command uses. */
#ifndef BASE_H
#define BASE_H

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* Its x functions end the program when memory runs out, so no caller checks. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/libiberty.h>

/* As env and timeout have it: the failure is ours, not COMMAND's. */
#define EXIT_TROUBLE	125

#define NSEC_PER_USEC	1000ULL
#define NSEC_PER_MSEC	1000000ULL
#define NSEC_PER_SEC	1000000000ULL

/* A new last element of an array that doubles when it is full. It is not initialised. */
#define append(array, count) \
	(*((array) = make_room(array, count, sizeof(*(array))), &(array)[(count)++]))

static inline void *make_room(void *array, size_t count, size_t size)
{
	return count & (count - 1) ? array : xrealloc(array, (count ? 2 * count : 1) * size);
}

/* qsort() may not be given the NULL of an empty array. */
#define sort(array, count, compare) \
	((count) ? qsort(array, count, sizeof(*(array)), compare) : (void)0)
#define order_of(a, b)	(((a) > (b)) - ((a) < (b)))

static inline bool is(const char *text, const char *word)
{
	return text && !strcmp(text, word);
}

/* What follows @prefix in @text, or NULL. */
static inline const char *after(const char *text, const char *prefix)
{
	return text && !strncmp(text, prefix, strlen(prefix)) ? text + strlen(prefix) : NULL;
}

static inline bool ends_with(const char *text, const char *end)
{
	return text && strlen(text) >= strlen(end) && is(text + strlen(text) - strlen(end), end);
}

/* message.c */
char *formatted(const char *format, ...) ATTRIBUTE_PRINTF_1;
void warn(const char *format, ...) ATTRIBUTE_PRINTF_1;
_Noreturn void die(const char *format, ...) ATTRIBUTE_PRINTF_1;
void show_progress(const char *format, ...) ATTRIBUTE_PRINTF_1;
void hide_progress(void);

/* file.c */
char *read_all(int fd);
char *read_file(const char *format, ...) ATTRIBUTE_PRINTF_1;
const char *value_in(const char *text, const char *key);
long long number_in(const char *text, const char *key);
pid_t *ids_in(const char *directory, size_t *count);
__u64 age_of_task(pid_t tid);
__u64 now_ns(void);

/* escape.c: the escapes of docs/lines.md. @also is what a place escapes beyond the rest. */
#define IN_STRING	""
#define IN_PATH		"<>"
#define IN_FUNCTION	"[]"
#define IN_NAME		"()[]<>,"

char *escaped(const char *bytes, const char *also);
char *made_harmless(const char *text, size_t len);
char *unescaped(const char *text);

#endif
