// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a profile in pprof's format, profile.proto. It needs only two wire types of protocol
 * buffers: varints and length-delimited fields.
 */
#include <zlib.h>

#include "format.h"
#include "profile.h"

/* Field numbers, by message. */
enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING_TABLE, COMMENT = 13 };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };

enum { WIRE_NUMBER = 0, WIRE_BYTES = 2 };

#define GZIP_WINDOW	(MAX_WBITS + 16)

struct profile {
	GString *message;
	GHashTable *strings, *functions, *locations;	/* their ids, by keys of text */
};

static void put_varint(GString *message, __u64 number)
{
	do {
		g_string_append_c(message, (number & 0x7f) | (number > 0x7f) << 7);
		number >>= 7;
	} while (number);
}

static void put_number(GString *message, unsigned int field, __u64 number)
{
	put_varint(message, field << 3 | WIRE_NUMBER);
	put_varint(message, number);
}

static void put_bytes(GString *message, unsigned int field, const char *bytes, size_t len)
{
	put_varint(message, field << 3 | WIRE_BYTES);
	put_varint(message, len);
	g_string_append_len(message, bytes, (gssize)len);
}

/* Frees @inner. */
static void put_message(GString *message, unsigned int field, GString *inner)
{
	put_bytes(message, field, inner->str, inner->len);
	g_string_free(inner, true);
}

/* Returns a message with two numbers, in @field and in the next field. */
static GString *pair(unsigned int field, __u64 first, __u64 second)
{
	GString *message = g_string_new(NULL);

	put_number(message, field, first);
	put_number(message, field + 1, second);
	return message;
}

/* Takes @key, and sets *@id to its id, which counts from 1. Returns true if it is new. */
static bool find_id(GHashTable *ids, char *key, __u64 *id)
{
	*id = GPOINTER_TO_SIZE(g_hash_table_lookup(ids, key)) ?: g_hash_table_size(ids) + 1;
	return g_hash_table_insert(ids, key, GSIZE_TO_POINTER(*id));
}

static __u64 string_index(struct profile *profile, const char *text)
{
	__u64 id;

	if (find_id(profile->strings, g_strdup(text), &id))
		put_bytes(profile->message, STRING_TABLE, text, strlen(text));
	return id - 1;
}

static __u64 location_id(struct profile *profile, const char *name, const char *file,
			 unsigned int line)
{
	__u64 name_index = string_index(profile, name), file_index = string_index(profile, file);
	__u64 function, location;
	GString *message;

	if (find_id(profile->functions, g_strdup_printf("%llu %llu", name_index, file_index),
		    &function)) {
		message = pair(FUNCTION_ID, function, name_index);
		put_number(message, FUNCTION_FILE, file_index);
		put_message(profile->message, FUNCTION, message);
	}
	if (find_id(profile->locations, g_strdup_printf("%llu %u", function, line), &location)) {
		message = pair(LOCATION_ID, location, 1);
		put_message(message, LOCATION_LINE, pair(LINE_FUNCTION, function, line));
		put_message(profile->message, LOCATION, message);
	}
	return location;
}

static void put_sample(struct profile *profile, const struct sample *sample)
{
	const struct frame *frames;
	size_t count = shown_frames(sample->stack, &frames);
	char *call = g_strconcat("sys:", sample->call, NULL);
	char *state = g_strconcat("[", sample->state, "]", NULL);
	__u64 key = string_index(profile, "thread");
	GString *message = g_string_new(NULL);

	if (sample->state)
		put_number(message, SAMPLE_LOCATION, location_id(profile, state, "", 0));
	if (sample->call)
		put_number(message, SAMPLE_LOCATION, location_id(profile, call, "", 0));
	for (size_t i = 0; i < count; i++) {
		char *name;

		if (frames[i].is_engine)
			continue;
		name = function_of(&frames[i]);
		put_number(message, SAMPLE_LOCATION,
			   location_id(profile, name, frames[i].line ? frames[i].file : "",
				       frames[i].line));
		g_free(name);
	}
	put_number(message, SAMPLE_VALUE, sample->count);
	put_number(message, SAMPLE_VALUE, sample->ns);
	put_message(message, SAMPLE_LABEL,
		    pair(LABEL_KEY, key, string_index(profile, sample->comm)));
	put_message(profile->message, SAMPLE, message);
	g_free(call);
	g_free(state);
}

static void put_compressed(const GString *message)
{
	z_stream stream = { .next_in = (unsigned char *)message->str, .avail_in = message->len };
	unsigned char *packed;

	if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MAX_MEM_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		die("out of memory");
	stream.avail_out = (uInt)deflateBound(&stream, message->len);
	packed = g_malloc(stream.avail_out);
	stream.next_out = packed;
	if (deflate(&stream, Z_FINISH) != Z_STREAM_END)
		die("cannot compress the profile");
	output_copy((const char *)packed, stream.total_out);
	deflateEnd(&stream);
	g_free(packed);
}

static void put_sample_type(struct profile *profile, const char *name, const char *unit)
{
	__u64 name_index = string_index(profile, name);

	put_message(profile->message, SAMPLE_TYPE,
		    pair(TYPE_NAME, name_index, string_index(profile, unit)));
}

static GHashTable *create_ids(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void put_pprof(const GPtrArray *samples, const char *comment, bool has_states)
{
	struct profile profile = { g_string_new(NULL), create_ids(), create_ids(), create_ids() };
	GString *mapping = g_string_new(NULL);
	const struct sample *sample;

	string_index(&profile, "");
	put_sample_type(&profile, has_states ? "events" : "calls", "count");
	put_sample_type(&profile, has_states ? "wall" : "asleep", "nanoseconds");
	/* This tells pprof that there is no binary to look for. */
	put_number(mapping, MAPPING_ID, 1);
	put_number(mapping, MAPPING_HAS_FUNCTIONS, true);
	put_message(profile.message, MAPPING, mapping);
	for_each_pointer(sample, samples)
		put_sample(&profile, sample);
	if (*comment)
		put_number(profile.message, COMMENT, string_index(&profile, comment));
	put_compressed(profile.message);
	g_string_free(profile.message, true);
	g_hash_table_unref(profile.strings);
	g_hash_table_unref(profile.functions);
	g_hash_table_unref(profile.locations);
}
