// SPDX-License-Identifier: GPL-2.0
/* pprof's profile.proto. All that it needs of protocol buffers is numbers and lengths. */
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

struct message {
	unsigned char *bytes;
	size_t len;
};

static struct message profile;
static struct map strings, functions, locations;

static void put_varint(struct message *message, __u64 number)
{
	do {
		append(message->bytes, message->len) = (number & 0x7f) | (number > 0x7f) << 7;
		number >>= 7;
	} while (number);
}

static void put_number(struct message *message, unsigned int field, __u64 number)
{
	put_varint(message, field << 3 | WIRE_NUMBER);
	put_varint(message, number);
}

static void put_bytes(struct message *message, unsigned int field, const void *bytes, size_t len)
{
	put_varint(message, field << 3 | WIRE_BYTES);
	put_varint(message, len);
	for (size_t i = 0; i < len; i++)
		append(message->bytes, message->len) = ((const unsigned char *)bytes)[i];
}

static void put_message(struct message *message, unsigned int field, struct message inner)
{
	put_bytes(message, field, inner.bytes, inner.len);
	free(inner.bytes);
}

static struct message pair(unsigned int field, __u64 first, __u64 second)
{
	struct message message = {};

	put_number(&message, field, first);
	put_number(&message, field + 1, second);
	return message;
}

/* Ids count from 1. Returns whether this one is new. */
static bool find_id(struct map *map, struct key key, __u64 *id)
{
	__u64 *known = map_find_or_make(map, key, sizeof(*known));
	bool is_new = !*known;

	*known = *known ?: map->count;
	*id = *known;
	return is_new;
}

static __u64 string_index(const char *text)
{
	__u64 id;

	if (find_id(&strings, TEXT_KEY(text), &id))
		put_bytes(&profile, STRING_TABLE, text, strlen(text));
	return id - 1;
}

static __u64 location_id(const char *name, const char *file, unsigned int line)
{
	const __u64 texts[] = { string_index(name), string_index(file) };
	struct message message = {};
	__u64 key[] = { 0, line }, id;

	if (find_id(&functions, KEY(texts), &key[0])) {
		message = pair(FUNCTION_ID, key[0], texts[0]);
		put_number(&message, FUNCTION_FILE, texts[1]);
		put_message(&profile, FUNCTION, message);
	}
	if (find_id(&locations, KEY(key), &id)) {
		message = pair(LOCATION_ID, id, 1);
		put_message(&message, LOCATION_LINE, pair(LINE_FUNCTION, key[0], line));
		put_message(&profile, LOCATION, message);
	}
	return id;
}

static void put_sample(const struct sample *sample)
{
	const struct frame *frames = NULL;
	size_t count = sample->stack ? shown_frames(sample->stack, &frames) : 0;
	char *call = concat("sys:", sample->call, NULL);
	__u64 key = string_index("thread");
	struct message message = {};

	put_number(&message, SAMPLE_LOCATION, location_id(call, "", 0));
	for (size_t i = 0; i < count; i++) {
		char *name = function_of(&frames[i]);

		put_number(&message, SAMPLE_LOCATION,
			   location_id(name, frames[i].line ? frames[i].file : "", frames[i].line));
		free(name);
	}
	put_number(&message, SAMPLE_VALUE, sample->count);
	put_number(&message, SAMPLE_VALUE, sample->ns);
	put_message(&message, SAMPLE_LABEL, pair(LABEL_KEY, key, string_index(sample->comm)));
	put_message(&profile, SAMPLE, message);
	free(call);
}

static void put_compressed(void)
{
	z_stream stream = { .next_in = profile.bytes, .avail_in = (uInt)profile.len };
	unsigned char *packed;

	if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MAX_MEM_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		die("out of memory");
	stream.avail_out = (uInt)deflateBound(&stream, profile.len);
	packed = xmalloc(stream.avail_out);
	stream.next_out = packed;
	if (deflate(&stream, Z_FINISH) != Z_STREAM_END)
		die("cannot compress the profile");
	output_copy((const char *)packed, stream.total_out);
	deflateEnd(&stream);
	free(packed);
}

static void put_sample_type(const char *name, const char *unit)
{
	__u64 name_index = string_index(name);

	put_message(&profile, SAMPLE_TYPE, pair(TYPE_NAME, name_index, string_index(unit)));
}

void put_pprof(const struct map *samples, const char *comment)
{
	struct message mapping = {};
	const struct sample *sample;

	string_index("");
	put_sample_type("calls", "count");
	put_sample_type("asleep", "nanoseconds");
	/* It tells pprof that there is no binary to look for. */
	put_number(&mapping, MAPPING_ID, 1);
	put_number(&mapping, MAPPING_HAS_FUNCTIONS, true);
	put_message(&profile, MAPPING, mapping);
	map_for_each(sample, samples)
		put_sample(sample);
	if (*comment)
		put_number(&profile, COMMENT, string_index(comment));
	put_compressed();
}
