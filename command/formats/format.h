/* SPDX-License-Identifier: GPL-2.0 */
/* The output, and the shapes that several reports share. config/display.h has their options. */
#ifndef FORMAT_H
#define FORMAT_H

#include "base/json.h"
#include "config/display.h"
#include "events/event.h"

/* output.c. Nobody checks a write, because output_close() reports any that has failed. */
extern FILE *out;

enum output_flag {
	OUTPUT_OWN_COLOURS = 1,	/* its lines are not to be coloured as those of a trace are */
	OUTPUT_WHOLE = 2,	/* the file appears only when it is complete */
};

bool output_file_ends_with(const char *end);
void output_refuse_compression(void);
void output_open(unsigned int flags);
void output_copy(const char *bytes, size_t len);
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

void add_in_colour(GString *text, const char *line);

static inline const char *paint(const char *colour)
{
	return display.has_colour ? colour : "";
}

/* Returns the words that stand before a cause's text in its note. */
static inline const char *cause_prefix(const struct cause *cause)
{
	return cause->is_likely ? "likely because " : "because ";
}

/* text.c: display text without its marks. */
const char *line_text(const char *marked);
void put_text(FILE *file, const char *marked);
const char *full_text(const char *marked);
bool is_note_shown(const struct event *event, const char *note);
bool is_argument_shown(const char *value);
const char *call_name(const struct call *call);

static inline const char *comm_of(const struct thread *thread)
{
	return *thread->comm ? thread->comm : "?";
}

/* line.c: writes an event as the module would, apart from callers' names and added notes. */
void put_call_text(FILE *file, const struct call *call);
bool put_remark_text(FILE *file, const char *prefix, const struct event *event);
void put_event_text(FILE *file, const struct event *event, __u64 *previous_start);

/* line_json.c */
void put_thread_keys(const struct thread *thread);
void put_event_keys(const struct event *event);
void put_event_json(const struct event *event);
void put_arguments_json(const struct call *call);
void put_notes_json(const struct event *event);
const char *state_name(const struct call *call);

/* frames.c */
void add_frame_text(GString *text, const struct frame *frame);
void add_own_callers(GString *text, const struct stack *stack, size_t most, bool is_exact);
char *site_text(const struct stack *stack, const char *call, size_t most, bool is_exact);
bool is_scaffolding(const struct frame *frame, bool *is_outside);
size_t shown_frames(const struct stack *stack, const struct frame **frames);
const char *callers_note(struct stack *stack);
void put_frames_json(const struct stack *stack);

/* table.c: rows as aligned text, or as JSON objects keyed by column. */
struct column {
	const char *name;
	int width;		/* negative for text, which is aligned to the left */
	bool is_only_in_json;
};

struct table {
	const struct column *first, *next;
};

struct table table_begin(const struct column *columns);
void cell_text(struct table *table, const char *text_or_null);
void cell_count(struct table *table, __u64 count);
void cell_tenths(struct table *table, double number);
void cell_ms(struct table *table, __u64 ns);
void put_lack(__u64 count, const char *what);

#endif
