/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Small conveniences over json-c. When reading, a value that is missing or has another type is
 * taken for NULL, 0 or false. When writing, one object is built at a time, and becomes one line.
 */
#ifndef JSON_H
#define JSON_H

#include <json-c/json.h>

#include "base.h"

static inline struct json_object *json_at(const struct json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

/* Returns true if @key is there, even with the value null. */
static inline bool json_has(const struct json_object *object, const char *key)
{
	return json_object_object_get_ex(object, key, NULL);
}

static inline const char *json_string(struct json_object *value)
{
	return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

static inline const char *json_text(const struct json_object *object, const char *key)
{
	return json_string(json_at(object, key));
}

static inline long long json_number(const struct json_object *object, const char *key)
{
	return json_object_get_int64(json_at(object, key));
}

/* Returns a time or a count, clamped so that it is not negative and adding two cannot overflow. */
static inline __u64 json_amount(const struct json_object *object, const char *key)
{
	long long number = json_number(object, key);

	return CLAMP(number, 0, LLONG_MAX / 2);
}

static inline bool json_is_true(const struct json_object *object, const char *key)
{
	const struct json_object *value = json_at(object, key);

	return json_object_is_type(value, json_type_boolean) && json_object_get_boolean(value);
}

static inline size_t json_length(const struct json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static inline struct json_object *json_element(const struct json_object *array, size_t index)
{
	return index < json_length(array) ? json_object_array_get_idx(array, index) : NULL;
}

struct json_tokener *json_strict_tokener(int depth_max);
/* Returns NULL unless @text is one whole JSON object, and nothing else. */
struct json_object *json_parse_object(const char *text);

/* Within an array, @key is NULL. A key has to stay valid until the line ends. */
void json_begin_line(FILE *file);
void json_end_line(void);
void json_begin_object(const char *key);
void json_end_object(void);
void json_begin_array(const char *key);
void json_end_array(void);
void json_put_text(const char *key, const char *text_or_null);
void json_put_number(const char *key, long long number);
void json_put_number_or_null(const char *key, bool is_known, long long number);
void json_put_bool(const char *key, bool value);
void json_put_if_true(const char *key, bool value);
void json_put_literal(const char *key, const char *number);
void json_put_hex(const char *key, __u64 number);

#endif
