// SPDX-License-Identifier: GPL-2.0
/* The objects of a file of JSON Lines, as people pass it on: spread out, joined or cut short. */
#include "format.h"
#include "json_decoder.h"

#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define CALL_START	"{\"type\":\"call\",\"state\":"
#define BLANKS		" \t\r\n"
#define DEPTH_MAX	16
#define NOT_JSON	"it is not JSON"

struct json_reader {
	struct recording *recording;
	struct json_decoder decoder;
	struct json_tokener *tokener;
	struct json_object *object;	/* the last one, from which its event borrows */
	bool is_within_object;
	size_t object_size;
	__u64 line;
	__u64 nr_bad_times, first_bad_time;
};

static void *create(struct recording *recording, unsigned int details)
{
	struct json_reader *reader = g_new0(struct json_reader, 1);

	reader->recording = recording;
	json_decoder_init(&reader->decoder, details);
	reader->tokener = json_strict_tokener(DEPTH_MAX + 1);
	return reader;
}

static void destroy(void *self)
{
	struct json_reader *reader = self;

	json_object_put(reader->object);
	json_tokener_free(reader->tokener);
	json_decoder_release(&reader->decoder);
	g_free(reader);
}

static void give_up_object(struct json_reader *reader)
{
	recording_was_cut(reader->recording, "in", reader->line);
	json_tokener_reset(reader->tokener);
	reader->is_within_object = false;
}

/* json-c lets a string go on in the next line, which would hide that this one was cut. */
static bool ends_within_string(const char *line, size_t len)
{
	bool is_within = false;

	for (size_t i = 0; i < len; i += line[i] == '\\' ? 2 : 1)
		is_within ^= line[i] == '"';
	return is_within;
}

/* Sets the reader's object if one ends in this line. Returns what is wrong with it, or NULL. */
static const char *parse(struct json_reader *reader, const char *line, size_t len)
{
	size_t end = strspn(line, BLANKS);
	enum json_tokener_error error;

	if (end >= len)
		return NULL;
	if (!reader->is_within_object && line[end] != '{')
		return "it is no JSON object";
	reader->object = json_tokener_parse_ex(reader->tokener, line, (int)len);
	error = json_tokener_get_error(reader->tokener);
	reader->is_within_object = error == json_tokener_continue;
	if (reader->is_within_object)
		return ends_within_string(line, len) ? NOT_JSON : NULL;
	end = json_tokener_get_parse_end(reader->tokener);
	if (error == json_tokener_error_depth)
		return "it is nested more than 16 deep";
	if (error == json_tokener_error_parse_unexpected && line[end] == '{')
		return "more follows the object on its line";
	return reader->object && end + strspn(line + end, BLANKS) >= len ? NULL : NOT_JSON;
}

/*
 * Returns true if the current line is the last of its recording: after any blank lines, the file
 * ends or another recording begins. A final newline does not prove that the line is complete,
 * because an editor or grep adds one even to a file that was cut within a string.
 */
static bool is_cut_here(const struct json_reader *reader)
{
	const struct recording *recording = reader->recording;
	size_t len;
	char *next;

	if (!recording->nr_events && !recording->header)
		return false;
	while ((next = input_line(recording->input, &len)) && !next[strspn(next, BLANKS)])
		;
	if (after(next, HEADER_START))
		input_put_back(recording->input, next);
	return !next || !*next;
}

/*
 * Splits @line where a second recording begins, which happens when cat appends one to a recording
 * that was cut within a line. Pushes the second part back, and returns true if there was one. Text
 * inside a string cannot match, because its quotes are escaped.
 */
static bool split_at_join(struct input *input, char *line, size_t *len)
{
	char *next = *len ? strchr(line + 1, '{') : NULL;

	while (next && !after(next, HEADER_START) && !after(next, CALL_START))
		next = strchr(next + 1, '{');
	if (!next || next == line + strspn(line, " \t"))
		return false;
	input_put_back(input, next);
	*len = next - line;
	return true;
}

static _Noreturn void refuse_line(const struct json_reader *reader, const char *trouble)
{
	const char *hint = reader->line > reader->recording->position ?
			   ", or the line before is cut" : "";

	die("%s:%llu: %s%s", reader->recording->name, reader->line, trouble,
	    reader->line == 1 ? "; -i reads what record or format=json wrote, in UTF-8" : hint);
}

static void begin_line(struct json_reader *reader, const char *line, size_t len)
{
	if (reader->is_within_object && after(line, HEADER_START))
		give_up_object(reader);
	reader->line++;
	if (!reader->is_within_object) {
		reader->recording->position = reader->line;
		reader->object_size = 0;
	}
	reader->object_size += len;
	if (reader->object_size > OBJECT_SIZE_MAX)
		die("%s:%llu: an object may have at most %d MiB", reader->recording->name,
		    reader->recording->position, OBJECT_SIZE_MAX >> 20);
}

/* Sets the reader's object if one ends in this line. */
static void take_line(struct json_reader *reader, char *line, size_t len)
{
	const char *trouble;
	bool is_joined;

	begin_line(reader, line, len);
	if (after(line, BYTE_ORDER_MARK)) {
		line += strlen(BYTE_ORDER_MARK);
		len -= strlen(BYTE_ORDER_MARK);
	}
	is_joined = split_at_join(reader->recording->input, line, &len);
	if (!reader->is_within_object)
		reader->decoder.stack = cut_off_callers(&reader->decoder, line, &len);
	trouble = parse(reader, line, len);
	if (!reader->object && (is_joined || (is(trouble, NOT_JSON) && is_cut_here(reader))))
		give_up_object(reader);
	else if (trouble)
		refuse_line(reader, trouble);
	/* The part that was put back is on the same line. */
	reader->line -= is_joined;
}

/* Returns true if the reader's object is an event. */
static bool decode(struct json_reader *reader, struct event *event)
{
	struct recording *recording = reader->recording;

	switch (json_decode(&reader->decoder, reader->object, event)) {
	case JSON_UNKNOWN_TYPE:
		recording->nr_unknown++;
		return false;
	case JSON_BAD_TIME:
		if (!reader->nr_bad_times++)
			reader->first_bad_time = recording->position;
		return false;
	case JSON_BAD_CALL:
		die("%s:%llu: a call needs a name, a state and ts_ns", recording->name,
		    recording->position);
	default:
		return true;
	}
}

static void forget_object(struct json_reader *reader)
{
	json_object_put(reader->object);
	reader->object = NULL;
	stack_unref(reader->decoder.stack);
	reader->decoder.stack = NULL;
	scratch_clear(&reader->decoder.scratch);
}

static bool next(void *self, struct event *event)
{
	struct json_reader *reader = self;
	struct recording *recording = reader->recording;
	size_t len;

	for (char *line; (line = input_line(recording->input, &len));) {
		forget_object(reader);
		take_line(reader, line, len);
		if (reader->object && decode(reader, event))
			return true;
	}
	recording->position = reader->line;
	if (reader->is_within_object)
		give_up_object(reader);
	recording->losses.damaged += reader->nr_bad_times;
	if (reader->nr_bad_times)
		recording_warn(recording, "has %llu events whose %s, the first in line %llu; %s",
			       reader->nr_bad_times, "ts_ns or dur_ns is not a number",
			       reader->first_bad_time, "they are left out");
	return false;
}

const struct stored_format json_format = {
	.unit = "line",
	.version = JSON_RECORDING_VERSION,
	.create = create,
	.next = next,
	.destroy = destroy,
};
