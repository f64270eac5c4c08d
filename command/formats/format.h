/* SPDX-License-Identifier: GPL-2.0 */
/* The output, and the shapes that several reports share. */
#ifndef FORMAT_H
#define FORMAT_H

#include "reports/report.h"

struct display {
	bool is_json;
	bool is_recording;
	bool is_wall_time;
	bool shows_zeros;
	bool shows_names;	/* callers have the command's names, and not the module's */
	bool looks_up_names;	/* for callers that lack them */
	bool drops_prefixes;	/* in a live run, the module does */
	bool has_colour;
	unsigned int depth;	/* how many of the module's frames to show */
};

extern struct display display;

/* output.c. Nobody checks a write: output_close() tells of any that failed. */
extern FILE *out;

bool output_file_ends_with(const char *end);
void output_check_name(const struct report *report);
void output_open(const struct report *report);
void output_copy(const char *lines, size_t len);
int output_fd(void);
bool output_has_failed(void);
void output_close(const char *what);

/* colour.c */
#define BOLD	"\033[1m"
#define DIM	"\033[2m"
#define RED	"\033[31m"
#define YELLOW	"\033[33m"
#define CYAN	"\033[36m"
#define PLAIN	"\033[0m"

static inline const char *paint(const char *colour)
{
	return display.has_colour ? colour : "";
}

void put_in_colour(FILE *file, const char *line);

/* line.c: an event as the module would write it, but for names and added notes. */
void put_call_text(FILE *file, const struct event *event);
void put_event_text(FILE *file, const struct event *event);
void put_event_keys(const struct event *event);
void put_event_json(struct event *event);
void put_notes_json(const struct event *event);

/* prefixes.c */
void put_value_text(FILE *file, const char *text);

/* frames.c */
void put_frame_text(FILE *file, const struct frame *frame);
size_t shown_frames(const struct stack *stack, const struct frame **frames);
char *callers_text(const struct stack *stack);
void put_frames_json(const struct stack *stack);

/* table.c: rows as aligned text, or as JSON objects keyed by column. */
struct column {
	const char *name;
	int width;		/* negative for text, which stands to the left */
	bool is_only_in_json;
};

void table_begin(const struct column *columns);
void cell_text(const char *text_or_null);
void cell_count(__u64 count);
void cell_tenths(double number);
void cell_ms(__u64 ns);
void put_lack(__u64 count, const char *what);

#endif
