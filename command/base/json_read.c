// SPDX-License-Identifier: GPL-2.0
/* Reading JSON. yajl's own tree takes a malloc() for each value, which is most of the time. */
#include "json.h"

#include <libiberty/objalloc.h>

static void *allocate(struct json_reader *reader, size_t size)
{
	void *memory = objalloc_alloc(reader->memory, size);

	if (!memory)
		die("out of memory");
	return memory;
}

static char *copy_bytes(struct json_reader *reader, const void *bytes, size_t len)
{
	char *copy = memcpy(allocate(reader, len + 1), bytes, len);

	copy[len] = '\0';
	return copy;
}

static int refuse(struct json_reader *reader, const char *reason)
{
	reader->trouble = reason;
	return false;
}

/* Whatever wrote the input, a string holds nothing that a line may not. */
static char *copy_string(struct json_reader *reader, const unsigned char *bytes, size_t len)
{
	char *copy = copy_bytes(reader, bytes, len), *harmless;
	size_t plain = 0;

	while (copy[plain] >= ' ' && copy[plain] <= '~')
		plain++;
	if (plain == len)
		return copy;
	harmless = made_harmless(copy, len);
	copy = copy_bytes(reader, harmless, strlen(harmless));
	free(harmless);
	return copy;
}

/* Values wait on a stack until what holds them ends, and its size is known. */
static yajl_val add_value(struct json_reader *reader, yajl_type type)
{
	yajl_val value;

	if (!reader->depth && (type != yajl_t_object || reader->whole)) {
		refuse(reader, reader->whole ? "more follows the object on its line" :
					       "it is no JSON object");
		return NULL;
	}
	if (reader->count == reader->room) {
		reader->room = 2 * reader->room + JSON_DEPTH_MAX;
		reader->values = xrealloc(reader->values, reader->room * sizeof(yajl_val));
		reader->keys = xrealloc(reader->keys, reader->room * sizeof(*reader->keys));
	}
	value = allocate(reader, sizeof(*value));
	value->type = type;
	reader->keys[reader->count] = reader->key;
	reader->values[reader->count++] = value;
	return value;
}

static int on_null(void *reader)
{
	return !!add_value(reader, yajl_t_null);
}

static int on_boolean(void *reader, int is_true)
{
	return !!add_value(reader, is_true ? yajl_t_true : yajl_t_false);
}

static int on_number(void *context, const char *text, size_t len)
{
	struct json_reader *reader = context;
	yajl_val value = add_value(reader, yajl_t_number);

	if (value)
		value->u.number.r = copy_bytes(reader, text, len);
	return !!value;
}

static int on_string(void *reader, const unsigned char *bytes, size_t len)
{
	yajl_val value = add_value(reader, yajl_t_string);

	if (value)
		value->u.string = copy_string(reader, bytes, len);
	return !!value;
}

static int on_key(void *context, const unsigned char *bytes, size_t len)
{
	struct json_reader *reader = context;

	reader->key = copy_string(reader, bytes, len);
	return true;
}

static int begin(struct json_reader *reader, yajl_type type)
{
	if (reader->depth == JSON_DEPTH_MAX)
		return refuse(reader, "it is nested more than 16 deep");
	if (!add_value(reader, type))
		return false;
	reader->starts[reader->depth++] = reader->count;
	return true;
}

static int on_object(void *reader)
{
	return begin(reader, yajl_t_object);
}

static int on_array(void *reader)
{
	return begin(reader, yajl_t_array);
}

static int on_end(void *context)
{
	struct json_reader *reader = context;
	size_t start = reader->starts[--reader->depth], len = reader->count - start;
	size_t size = len * sizeof(yajl_val);
	yajl_val holder = reader->values[start - 1];
	yajl_val *values = memcpy(allocate(reader, size), reader->values + start, size);

	if (holder->type == yajl_t_object) {
		holder->u.object.keys = memcpy(allocate(reader, size), reader->keys + start, size);
		holder->u.object.values = values;
		holder->u.object.len = len;
	} else {
		holder->u.array.values = values;
		holder->u.array.len = len;
	}
	reader->count = reader->depth ? start : 0;
	reader->whole = reader->depth ? NULL : holder;
	return true;
}

static void start_parser(struct json_reader *reader)
{
	static const yajl_callbacks callbacks = {
		.yajl_null = on_null, .yajl_boolean = on_boolean, .yajl_number = on_number,
		.yajl_string = on_string, .yajl_map_key = on_key, .yajl_start_map = on_object,
		.yajl_start_array = on_array, .yajl_end_map = on_end, .yajl_end_array = on_end,
	};

	reader->parser = yajl_alloc(&callbacks, NULL, reader);
	yajl_config(reader->parser, yajl_allow_multiple_values, 1);
	yajl_config(reader->parser, yajl_dont_validate_strings, 1);
	reader->memory = reader->memory ?: objalloc_create();
	if (!reader->memory)
		die("out of memory");
}

/* Forgets an object that has begun. */
void json_restart(struct json_reader *reader)
{
	if (reader->parser)
		yajl_free(reader->parser);
	reader->parser = NULL;
	reader->depth = 0;
	reader->count = 0;
}

/*
 * Returns the object that ends in this @line, which lasts until the next call. With NULL, either
 * it goes on, or the reader's @trouble says what is wrong.
 */
yajl_val json_read(struct json_reader *reader, const char *line, size_t len)
{
	if (!reader->parser)
		start_parser(reader);
	if (!reader->depth) {
		if (reader->bottom)
			objalloc_free_block(reader->memory, reader->bottom);
		reader->bottom = allocate(reader, 1);
	}
	reader->whole = NULL;
	reader->trouble = NULL;
	if (yajl_parse(reader->parser, (const unsigned char *)line, len) == yajl_status_ok)
		return reader->whole;
	reader->trouble = reader->trouble ?: NOT_JSON;
	json_restart(reader);
	return NULL;
}

/* For yajl_tree_free(). */
yajl_val json_copy(yajl_val value)
{
	yajl_val copy = xmemdup(value, sizeof(*value), sizeof(*value));

	if (YAJL_IS_STRING(value)) {
		copy->u.string = xstrdup(value->u.string);
	} else if (YAJL_IS_NUMBER(value)) {
		copy->u.number.r = xstrdup(value->u.number.r);
	} else if (YAJL_IS_ARRAY(value)) {
		copy->u.array.values = xcalloc(value->u.array.len, sizeof(yajl_val));
		for (size_t i = 0; i < value->u.array.len; i++)
			copy->u.array.values[i] = json_copy(value->u.array.values[i]);
	} else if (YAJL_IS_OBJECT(value)) {
		copy->u.object.keys = xcalloc(value->u.object.len, sizeof(char *));
		copy->u.object.values = xcalloc(value->u.object.len, sizeof(yajl_val));
		for (size_t i = 0; i < value->u.object.len; i++) {
			copy->u.object.keys[i] = xstrdup(value->u.object.keys[i]);
			copy->u.object.values[i] = json_copy(value->u.object.values[i]);
		}
	}
	return copy;
}
