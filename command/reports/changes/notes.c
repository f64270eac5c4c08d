// SPDX-License-Identifier: GPL-2.0
/* What the reader has to know in order to trust a comparison, or its lack of differences. */
#include "changes.h"
#include "reports/report.h"

struct telling {
	GPtrArray *notes;
	const struct run *run;
};

#define add_note(notes, ...)	g_ptr_array_add(notes, g_strdup_printf(__VA_ARGS__))

static void tell_loss(void *context, __u64 count, const char *what)
{
	const struct telling *telling = context;

	add_note(telling->notes, "%s: %llu %s, which can hide a difference or feign one",
		 telling->run->file, count, what);
}

static void note_what_is_missing(GPtrArray *notes, const struct run *run)
{
	struct telling telling = { notes, run };

	tell_losses(&run->losses, tell_loss, &telling);
	if (run->nr_partial)
		tell_loss(&telling, run->nr_partial, "calls lack some of their arguments");
	if (run->is_incomplete)
		add_note(notes, "%s: the history of some processes is not complete", run->file);
}

static void note_variables(GPtrArray *notes, const struct changes *changes)
{
	const struct run *good = &changes->runs[GOOD], *bad = &changes->runs[BAD];

	if (!good->has_exec || !bad->has_exec)
		add_note(notes, "variables were not compared: %s has no start of a program",
			 (good->has_exec ? bad : good)->file);
	else if (!g_hash_table_size(good->listings) || !g_hash_table_size(bad->listings))
		add_note(notes, "variables were not compared: record both runs with %s",
			 "environment=names or environment=values");
	else if (!changes->compares_values)
		add_note(notes, "variables were compared by name only: for their values, %s",
			 "record both runs with environment=values");
	if (good->has_cut_list || bad->has_cut_list)
		add_note(notes, "some lists of arguments or variables were compared only in part");
}

static void note_directories(GPtrArray *notes, const char *good, const char *bad)
{
	g_autofree char *one = escaped(good, IN_STRING);
	g_autofree char *other = escaped(bad, IN_STRING);

	add_note(notes, "the working directories %s and %s were taken to be the same", one, other);
}

static void note_load(GPtrArray *notes, const struct run *runs)
{
	for (enum side side = GOOD; side < NR_SIDES; side++)
		if (was_short_of_cpu(runs, side))
			add_note(notes, "%s: its threads waited %llu ms longer for a CPU, %s",
				 runs[side].file,
				 (runs[side].queued - runs[!side].queued) / NSEC_PER_MSEC,
				 "as on a busier machine or under a lower limit");
}

GPtrArray *notes_on(const struct changes *changes)
{
	const struct run *good = &changes->runs[GOOD], *bad = &changes->runs[BAD];
	GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);

	if (good->kernel && bad->kernel && good->kernel != bad->kernel)
		add_note(notes, "the kernels differ: %s -> %s", good->kernel, bad->kernel);
	if (good->directory && bad->directory && good->directory != bad->directory)
		note_directories(notes, good->directory, bad->directory);
	if (good->filters != bad->filters)
		add_note(notes, "the runs were recorded with different filters: %s -> %s",
			 *good->filters ? good->filters : "none",
			 *bad->filters ? bad->filters : "none");
	else if (*good->filters)
		add_note(notes, "only calls that pass %s were recorded", good->filters);
	note_load(notes, changes->runs);
	note_variables(notes, changes);
	note_what_is_missing(notes, good);
	note_what_is_missing(notes, bad);
	return notes;
}
