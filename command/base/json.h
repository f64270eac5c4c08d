/* SPDX-License-Identifier: GPL-2.0 */
/* JSON through yajl. What is missing, or of another type, reads as NULL, 0 or false. */
#ifndef JSON_H
#define JSON_H

#include <yajl/yajl_gen.h>
#include <yajl/yajl_tree.h>

#include "base.h"

static inline yajl_val json_at(yajl_val object, const char *key)
{
	return yajl_tree_get(object, (const char *[]){ key, NULL }, yajl_t_any);
}

static inline const char *json_text(yajl_val object, const char *key)
{
	yajl_val value = json_at(object, key);

	return YAJL_GET_STRING(value);
}

static inline long long json_number(yajl_val object, const char *key)
{
	yajl_val value = json_at(object, key);

	return YAJL_IS_INTEGER(value) ? YAJL_GET_INTEGER(value) : 0;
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
