/* SPDX-License-Identifier: GPL-2.0 */
/* JSON through yajl. What is missing, or of another type, reads as NULL, 0 or false. */
#ifndef JSON_H
#define JSON_H

#include <yajl/yajl_gen.h>
#include <yajl/yajl_parse.h>
#include <yajl/yajl_tree.h>

#include "base.h"

#define JSON_DEPTH_MAX	16
#define NOT_JSON	"it is not JSON"

/* It starts as all zeros. Of a number in its trees, only the text is filled in. */
struct json_reader {
	const char *trouble;
	size_t depth;		/* not 0 within an object */
	/* json_read.c's */
	yajl_handle parser;
	struct objalloc *memory;
	void *bottom;
	yajl_val *values, whole;
	const char **keys, *key;
	size_t count, room, starts[JSON_DEPTH_MAX];
};

yajl_val json_read(struct json_reader *reader, const char *line, size_t len);
void json_restart(struct json_reader *reader);
yajl_val json_copy(yajl_val value);

static inline yajl_val json_at(yajl_val object, const char *key)
{
	for (size_t i = 0; YAJL_IS_OBJECT(object) && i < object->u.object.len; i++)
		if (*object->u.object.keys[i] == *key && !strcmp(object->u.object.keys[i], key))
			return object->u.object.values[i];
	return NULL;
}

static inline const char *json_text(yajl_val object, const char *key)
{
	yajl_val value = json_at(object, key);

	return YAJL_GET_STRING(value);
}

static inline long long json_integer(yajl_val value)
{
	char *end = NULL;
	long long number = YAJL_IS_NUMBER(value) ? strtoll(YAJL_GET_NUMBER(value), &end, 10) : 0;

	/* jq writes a large one as 1e+17. */
	if (end && *end) {
		double real = strtod(YAJL_GET_NUMBER(value), NULL);

		return real > -9e18 && real < 9e18 ? (long long)real : 0;
	}
	return number;
}

static inline long long json_number(yajl_val object, const char *key)
{
	return json_integer(json_at(object, key));
}

/* Or a count. Two of them can be added. */
static inline __u64 json_time(yajl_val object, const char *key)
{
	long long number = json_number(object, key);

	return number < 0 ? 0 : MIN(number, LLONG_MAX / 2);
}

static inline bool json_is_true(yajl_val object, const char *key)
{
	yajl_val value = json_at(object, key);

	return YAJL_IS_TRUE(value);
}

static inline size_t json_length(yajl_val array)
{
	return YAJL_IS_ARRAY(array) ? array->u.array.len : 0;
}

static inline yajl_val json_element(yajl_val array, size_t index)
{
	return index < json_length(array) ? array->u.array.values[index] : NULL;
}

static inline const char *json_text_element(yajl_val array, size_t index)
{
	yajl_val value = json_element(array, index);

	return YAJL_GET_STRING(value);
}

/* An object as one line of @file. In what follows, @key is NULL within an array. */
void json_begin_line(FILE *file);
void json_end_line(void);
void json_begin_object(const char *key);
void json_end_object(void);
void json_begin_array(const char *key);
void json_end_array(void);
void json_put_text(const char *key, const char *text_or_null);
void json_put_number(const char *key, long long number);
void json_put_bool(const char *key, bool value);
void json_put_literal(const char *key, const char *number);
void json_put_hex(const char *key, __u64 number);
void json_put_value(const char *key, yajl_val value);

#endif
