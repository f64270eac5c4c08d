// SPDX-License-Identifier: GPL-2.0
/* Parses and writes JSON. Strings to write are escaped as in docs/lines.md, and so are UTF-8. */
#include "json.h"

#define DEPTH_MAX	8

static struct json_object *open_values[DEPTH_MAX];
static size_t depth;
static FILE *destination;

/*
 * By default json-c accepts comments. One that runs to the end of the text makes it return the
 * innermost value that it has read, as if that were the whole.
 */
struct json_tokener *json_strict_tokener(int depth_max)
{
	struct json_tokener *tokener = json_tokener_new_ex(depth_max);

	if (!tokener)
		die("out of memory");
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	return tokener;
}

struct json_object *json_parse_object(const char *text)
{
	struct json_tokener *tokener = json_strict_tokener(DEPTH_MAX);
	struct json_object *object = *text == '{' ? json_tokener_parse_ex(tokener, text, -1) : NULL;

	json_tokener_free(tokener);
	return object;
}

static void put(const char *key, struct json_object *value)
{
	if (key)
		json_object_object_add_ex(open_values[depth - 1], key, value,
					  JSON_C_OBJECT_KEY_IS_CONSTANT);
	else
		json_object_array_add(open_values[depth - 1], value);
}

static void begin(const char *key, struct json_object *value)
{
	if (!value)
		die("out of memory");
	g_assert(depth < DEPTH_MAX);
	if (depth)
		put(key, value);
	open_values[depth++] = value;
}

void json_begin_line(FILE *file)
{
	destination = file;
	json_begin_object(NULL);
}

void json_end_line(void)
{
	int flags = JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE;
	const char *text = json_object_to_json_string_ext(open_values[0], flags);

	if (!text)
		die("out of memory");
	fputs_unlocked(text, destination);
	fputc_unlocked('\n', destination);
	json_object_put(open_values[0]);
	depth = 0;
}

void json_begin_object(const char *key)
{
	begin(key, json_object_new_object());
}

void json_end_object(void)
{
	depth--;
}

void json_begin_array(const char *key)
{
	begin(key, json_object_new_array());
}

void json_end_array(void)
{
	depth--;
}

void json_put_text(const char *key, const char *text_or_null)
{
	put(key, text_or_null ? json_object_new_string(text_or_null) : NULL);
}

void json_put_number(const char *key, long long number)
{
	put(key, json_object_new_int64(number));
}

void json_put_number_or_null(const char *key, bool is_known, long long number)
{
	put(key, is_known ? json_object_new_int64(number) : NULL);
}

void json_put_bool(const char *key, bool value)
{
	put(key, json_object_new_boolean(value));
}

void json_put_if_true(const char *key, bool value)
{
	if (value)
		json_put_bool(key, true);
}

/* Writes the text @number verbatim as a JSON number, which preserves its decimal places. */
void json_put_literal(const char *key, const char *number)
{
	put(key, json_object_new_double_s(0, number));
}

/* Writes @number as a hex string, because many JSON parsers keep only 53 bits of a number. */
void json_put_hex(const char *key, __u64 number)
{
	char text[sizeof("0x") + 16];

	snprintf(text, sizeof(text), "0x%llx", number);
	json_put_text(key, text);
}
