/* SPDX-License-Identifier: GPL-2.0 */
/* Definitions that every file of the command uses. GLib aborts if it runs out of memory. */
#ifndef BASE_H
#define BASE_H

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <limits.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* As with env(1) and timeout(1), this status means that we failed, rather than COMMAND. */
#define EXIT_TROUBLE	125

#define NSEC_PER_USEC	1000ULL
#define NSEC_PER_MSEC	1000000ULL
#define NSEC_PER_SEC	1000000000ULL

#define ARRAY_SIZE(array)	G_N_ELEMENTS(array)
#define order_of(a, b)		(((a) > (b)) - ((a) < (b)))

/* Loops over a GArray, a GPtrArray, and the values of a GHashTable. */
#define for_each_element(element, array) \
	for (guint at_##element = 0; at_##element < (array)->len && \
	     ((element) = (typeof(element))(void *)(array)->data + at_##element); at_##element++)
#define for_each_pointer(pointer, array) \
	for (guint at_##pointer = 0; at_##pointer < (array)->len && \
	     ((pointer) = (array)->pdata[at_##pointer], true); at_##pointer++)
#define for_each_value(value, table) \
	for (GHashTableIter at_##value = iterator_of(table); \
	     g_hash_table_iter_next(&at_##value, NULL, (void **)&(value));)

static inline GHashTableIter iterator_of(GHashTable *table)
{
	GHashTableIter iterator;

	g_hash_table_iter_init(&iterator, table);
	return iterator;
}

/* In is(), after() and ends_with(), @text may be NULL, which matches nothing. */
static inline bool is(const char *text, const char *word)
{
	return text && !strcmp(text, word);
}

/* Returns what follows @prefix in @text, or NULL if @text does not begin with it. */
static inline const char *after(const char *text, const char *prefix)
{
	return text && !strncmp(text, prefix, strlen(prefix)) ? text + strlen(prefix) : NULL;
}

static inline bool ends_with(const char *text, const char *end)
{
	return text && g_str_has_suffix(text, end);
}

/* message.c */
void warn(const char *format, ...) G_GNUC_PRINTF(1, 2);
_Noreturn void die(const char *format, ...) G_GNUC_PRINTF(1, 2);
void show_progress(const char *format, ...) G_GNUC_PRINTF(1, 2);
void hide_progress(void);

/* file.c */
char *read_all(int fd);
char *read_file(const char *format, ...) G_GNUC_PRINTF(1, 2);
const char *value_in(const char *text, const char *key);
long long number_in(const char *text, const char *key);
GArray *ids_in(const char *directory);
char *find_program(const char *name);
__u64 age_of_task(pid_t tid);
__u64 now_ns(void);

/*
 * escape.c: the escape sequences of docs/lines.md. @also lists the extra characters to escape in a
 * particular kind of field, and is one of these sets.
 */
#define IN_STRING	""
#define IN_PATH		"<>"
#define IN_FUNCTION	"[]"
#define IN_NAME		"()[]<>,"

char *escaped(const char *bytes, const char *also);
bool is_plain_ascii(const char *text, size_t len);
char *made_harmless(const char *text, size_t len);
char *unescaped(const char *text);

#endif
