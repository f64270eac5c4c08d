// SPDX-License-Identifier: GPL-2.0
/* The result of changes as JSON, which has all of it. docs/changes.md lists the keys. */
#include "changes.h"
#include "formats/format.h"

static const char *const side_keys[NR_SIDES] = { "good", "bad" };

static void put_bytes(const char *key, const char *bytes)
{
	g_autofree char *text = escaped(bytes, IN_STRING);

	json_put_text(key, text);
}

static void put_observation(const struct changes *changes, const struct run *run,
			    const struct observation *seen)
{
	json_begin_object(NULL);
	put_bytes("name", seen->name);
	put_bytes("outcome", outcome_of(changes, seen));
	json_put_number("count", (long long)seen->count);
	json_put_text("comm", seen->comm);
	json_put_number("since_start_ns", (long long)(seen->time - MIN(run->start, seen->time)));
	if (seen->cause.text) {
		json_begin_object("cause");
		json_put_text("text", seen->cause.text);
		json_put_bool("likely", seen->cause.is_likely);
		json_end_object();
	}
	json_end_object();
}

static void put_difference(const struct changes *changes, const struct difference *difference)
{
	const struct observation *first = difference->first, *seen;

	json_begin_line(out);
	json_put_text("type", "change");
	json_put_text("topic", topic_names[first->topic]);
	json_put_text("action", first->topic == VARIABLES ? "variable" : first->action);
	put_bytes("name", first->name);
	if (first->topic == VARIABLES && *first->action)
		put_bytes("program", first->action);
	for (enum side side = GOOD; side < NR_SIDES; side++) {
		json_begin_array(side_keys[side]);
		for_each_pointer(seen, difference->sides[side])
			put_observation(changes, &changes->runs[side], seen);
		json_end_array();
	}
	json_end_line();
}

static void put_time_change(const struct time_change *change)
{
	static const char *const places[NR_PLACES] = {
		[AT_PEER] = "peer", [AT_FILE] = "file", [AT_TIMER] = "timer", [AT_CALL] = "call",
		[BETWEEN_CALLS] = "between_calls", [AT_OTHERS] = "wait",
	};

	json_begin_line(out);
	json_put_text("type", "time_change");
	json_put_text("where", places[change->place]);
	put_bytes("name", change->name);
	json_put_number("good_ns", (long long)change->ns[GOOD]);
	json_put_number("bad_ns", (long long)change->ns[BAD]);
	json_end_line();
}

void put_changes_json(const struct changes *changes)
{
	const struct difference *difference;
	const struct time_change *change;
	const char *note;

	for_each_pointer(difference, changes->differences)
		put_difference(changes, difference);
	for_each_element(change, changes->times)
		put_time_change(change);
	json_begin_line(out);
	json_put_text("type", "compared");
	for (enum side side = GOOD; side < NR_SIDES; side++) {
		const struct run *run = &changes->runs[side];

		json_begin_object(side_keys[side]);
		json_put_text("file", run->file);
		json_put_number("calls", (long long)run->nr_calls);
		json_put_number("dur_ns", (long long)(run->end - run->start));
		json_end_object();
	}
	json_begin_array("notes");
	for_each_pointer(note, changes->notes)
		json_put_text(NULL, note);
	json_end_array();
	json_end_line();
}
