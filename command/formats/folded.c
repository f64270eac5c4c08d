// SPDX-License-Identifier: GPL-2.0
/* Folded stacks: THREAD;OUTERMOST;...;INNERMOST;CALL MICROSECONDS */
#include "format.h"
#include "profile.h"

struct fold {
	char *text;
	__u64 ns;
};

char *function_of(const struct frame *frame)
{
	if (frame->function || frame->symbol)
		return xstrdup(frame->function ?: frame->symbol);
	return concat("[", frame->path ? lbasename(frame->path) : "unknown", "]", NULL);
}

/* Java's names have semicolons of their own, and a line that begins with # is a comment. */
static void put_part(FILE *file, const char *name, bool is_first)
{
	fputs(is_first ? "" : ";", file);
	for (const char *at = *name ? name : "?"; *at; at++) {
		if (*at == ';' || (is_first && at == name && strchr("# ", *at)))
			fprintf(file, "\\x%02x", *at);
		else
			fputc(*at, file);
	}
}

static char *text_of(const struct sample *sample)
{
	const struct frame *frames = NULL;
	size_t count = sample->stack ? shown_frames(sample->stack, &frames) : 0, len;
	char *text = NULL;
	FILE *file = open_memstream(&text, &len);

	if (!file)
		die("out of memory");
	put_part(file, sample->comm, true);
	if (count && (sample->stack->is_cut || sample->stack->nr_given >= display.depth))
		put_part(file, "?", false);
	while (count) {
		char *name = function_of(&frames[--count]);

		put_part(file, name, false);
		free(name);
	}
	put_part(file, sample->call, false);
	fclose(file);
	return text;
}

static int by_text(const void *left, const void *right)
{
	return strcmp((*(const struct fold *const *)left)->text,
		      (*(const struct fold *const *)right)->text);
}

static void release(void *fold)
{
	free(((struct fold *)fold)->text);
	free(fold);
}

void put_folded(const struct map *samples)
{
	const struct sample *sample;
	struct map folds = {};
	struct fold *fold;

	map_for_each(sample, samples) {
		char *text = text_of(sample);

		fold = map_find_or_make(&folds, TEXT_KEY(text), sizeof(*fold));
		free(fold->text);
		fold->text = text;
		fold->ns += sample->ns;
	}
	sort(folds.values, folds.count, by_text);
	map_for_each(fold, &folds)
		fprintf(out, "%s %llu\n", fold->text,
			MAX((fold->ns + NSEC_PER_USEC / 2) / NSEC_PER_USEC, 1));
	map_clear(&folds, release);
}
