// SPDX-License-Identifier: GPL-2.0
/* Folded stacks: THREAD;OUTERMOST;...;INNERMOST;CALL;[STATE] MICROSECONDS */
#include "format.h"
#include "profile.h"

/* Returns a name without an offset or a line, so that all calls from one function are together. */
char *function_of(const struct frame *frame)
{
	if (frame_name(frame))
		return g_strdup(frame_name(frame));
	return g_strconcat("[", frame->path ? basename(frame->path) : "unknown", "]", NULL);
}

/*
 * Appends @name to a folded stack. Semicolons, which Java's names contain, are escaped because they
 * separate frames. So is a # or a space at the start of the line, since # begins a comment.
 */
static void add_part(GString *text, const char *name)
{
	if (text->len)
		g_string_append_c(text, ';');
	for (const char *at = *name ? name : "?"; *at; at++) {
		if (*at == ';' || (!text->len && strchr("# ", *at)))
			g_string_append_printf(text, "\\x%02x", *at);
		else
			g_string_append_c(text, *at);
	}
}

static char *text_of(const struct sample *sample)
{
	const struct frame *frames;
	size_t count = shown_frames(sample->stack, &frames);
	GString *text = g_string_new(NULL);

	add_part(text, sample->comm);
	if (count && (sample->stack->traits.is_cut || (sample->stack->given->len >= display.depth &&
						       !sample->stack->has_own_frames)))
		add_part(text, "?");
	while (count) {
		char *name = function_of(&frames[--count]);

		if (!frames[count].is_engine)
			add_part(text, name);
		g_free(name);
	}
	if (sample->call)
		add_part(text, sample->call);
	if (sample->state)
		g_string_append_printf(text, ";[%s]", sample->state);
	return g_string_free(text, false);
}

static int by_text(const void *left, const void *right, void *unused)
{
	return strcmp(left, right);
}

static gboolean put_line(void *text, void *ns, void *unused)
{
	fprintf(out, "%s %llu\n", (const char *)text,
		MAX((*(const __u64 *)ns + NSEC_PER_USEC / 2) / NSEC_PER_USEC, 1));
	return false;
}

/* Samples whose stacks differ only within their functions become one line. */
void put_folded(const GPtrArray *samples)
{
	GTree *totals = g_tree_new_full(by_text, NULL, g_free, g_free);
	const struct sample *sample;

	for_each_pointer(sample, samples) {
		char *text = text_of(sample);
		const __u64 *so_far = g_tree_lookup(totals, text);
		__u64 total = sample->ns + (so_far ? *so_far : 0);

		g_tree_insert(totals, text, g_memdup2(&total, sizeof(total)));
	}
	g_tree_foreach(totals, put_line, NULL);
	g_tree_destroy(totals);
}
