// SPDX-License-Identifier: GPL-2.0
/* Writing JSON. Every string is a line's text, so it is valid UTF-8 already. */
#include "json.h"

static yajl_gen generator;
static FILE *destination;

static void put_bytes(void *unused, const char *bytes, size_t len)
{
	fwrite_unlocked(bytes, 1, len, destination);
}

static void put_string(const char *text)
{
	yajl_gen_string(generator, (const unsigned char *)text, strlen(text));
}

static void put_key(const char *key)
{
	if (key)
		put_string(key);
}

void json_begin_line(FILE *file)
{
	if (!generator) {
		generator = yajl_gen_alloc(NULL);
		yajl_gen_config(generator, yajl_gen_print_callback, put_bytes, NULL);
	}
	destination = file;
	json_begin_object(NULL);
}

void json_end_line(void)
{
	json_end_object();
	yajl_gen_reset(generator, "\n");
}

void json_begin_object(const char *key)
{
	put_key(key);
	yajl_gen_map_open(generator);
}

void json_end_object(void)
{
	yajl_gen_map_close(generator);
}

void json_begin_array(const char *key)
{
	put_key(key);
	yajl_gen_array_open(generator);
}

void json_end_array(void)
{
	yajl_gen_array_close(generator);
}

void json_put_text(const char *key, const char *text_or_null)
{
	put_key(key);
	if (text_or_null)
		put_string(text_or_null);
	else
		yajl_gen_null(generator);
}

void json_put_number(const char *key, long long number)
{
	put_key(key);
	yajl_gen_integer(generator, number);
}

void json_put_bool(const char *key, bool value)
{
	put_key(key);
	yajl_gen_bool(generator, value);
}

void json_put_literal(const char *key, const char *number)
{
	put_key(key);
	yajl_gen_number(generator, number, strlen(number));
}

/* A string, since many readers of JSON keep only 53 bits of a number. */
void json_put_hex(const char *key, __u64 number)
{
	char text[sizeof("0x") + 16];

	snprintf(text, sizeof(text), "0x%llx", number);
	json_put_text(key, text);
}

void json_put_value(const char *key, yajl_val value)
{
	if (YAJL_IS_OBJECT(value)) {
		json_begin_object(key);
		for (size_t i = 0; i < value->u.object.len; i++)
			json_put_value(value->u.object.keys[i], value->u.object.values[i]);
		json_end_object();
	} else if (YAJL_IS_ARRAY(value)) {
		json_begin_array(key);
		for (size_t i = 0; i < json_length(value); i++)
			json_put_value(NULL, json_element(value, i));
		json_end_array();
	} else if (YAJL_IS_NUMBER(value)) {
		json_put_literal(key, YAJL_GET_NUMBER(value));
	} else if (YAJL_IS_TRUE(value) || YAJL_IS_FALSE(value)) {
		json_put_bool(key, YAJL_IS_TRUE(value));
	} else {
		json_put_text(key, YAJL_GET_STRING(value));
	}
}
