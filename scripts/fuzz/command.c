// SPDX-License-Identifier: GPL-2.0
/* For libFuzzer: all that the command parses without a library, from the same bytes. */
#include "filters/filters.h"
#include "formats/format.h"
#include "model/order.h"
#include "model/processes.h"
#include "names/helper/helper.h"
#include "names/helper/match.h"
#include "reports/changes/changes.h"
#include "reports/report.h"
#include "stored/json_decoder.h"
#include "stream/decoder.h"
#include "stream/encoder.h"

static const struct report_type *const types[] = {
	&lines_report, &summary_report, &locks_report, &contention_report, &top_report,
	&timeline_report, &flame_report, &latency_report,
};

static void *reports[ARRAY_SIZE(types)];
static struct processes *processes;
static struct order *order;
static struct changes *changes;

static void deliver(void *unused, struct event *event)
{
	event->process = processes_take(processes, event);
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		types[i]->take(reports[i], event);
	run_take(&changes->runs[event->start & 1], event);
}

static void compare_runs(void)
{
	run_end(&changes->runs[GOOD], (struct losses){});
	run_end(&changes->runs[BAD], (struct losses){});
	changes_compare(changes);
	put_changes_text(changes, display.drops_prefixes);
	put_changes_json(changes);
	changes_destroy(changes);
}

static char *line_of(const struct event *event)
{
	char *line = NULL;
	size_t len;
	FILE *file = open_memstream(&line, &len);

	put_event_text(file, event, NULL);
	fclose(file);
	return line;
}

/* An event is one harmless line, and it reads the same after it has been stored. */
static void check(const struct event *event)
{
	struct decoder *decoder = decoder_create(DETAIL_ALL, false);
	struct encoder *encoder = encoder_create(display.depth);
	char *line = line_of(event), *harmless = made_harmless(line, strlen(line) - 1), *again;
	struct bytes stored;
	struct event copy;

	g_assert(strlen(harmless) == strlen(line) - 1);
	encoder_put(encoder, event);
	stored = (struct bytes){ (const char *)encoder->buffer->data, encoder->size };
	g_assert(decoder_next(decoder, &stored, &copy) == DECODED_EVENT);
	again = line_of(&copy);
	/* A file tells neither an empty name from none, nor an empty stack's cut from its depth. */
	if (!event->stack && is_of_a_thread(event))
		g_assert_cmpstr(line, ==, again);
	encoder_destroy(encoder);
	decoder_destroy(decoder);
	g_free(harmless);
	free(again);
	free(line);
}

static void take(const struct event *event)
{
	static GArray *paths;

	paths = paths ?: list_parse("/etc/*,!*:80");
	if (event->type >= EVENT_LINES)
		return;
	check(event);
	if (event->type == EVENT_CALL)
		paths_keep(&event->call, paths);
	order_take(order, event);
}

static void take_messages(struct bytes bytes)
{
	struct decoder *decoder = decoder_create(DETAIL_ALL, false);
	struct event event;

	while (decoder_next(decoder, &bytes, &event) == DECODED_EVENT)
		take(&event);
	decoder_destroy(decoder);
}

static void take_line(char *line)
{
	GString *coloured = g_string_new(NULL);
	struct json_decoder decoder;
	size_t len = strlen(line);
	struct json_object *json;
	struct event event;

	add_in_colour(coloured, line);
	g_string_free(coloured, true);
	json_decoder_init(&decoder, DETAIL_ALL);
	decoder.stack = cut_off_callers(&decoder, line, &len);
	line[len] = '\0';
	json = json_parse_object(line);
	if (json && json_decode(&decoder, json, &event) == JSON_EVENT)
		take(&event);
	json_object_put(json);
	json_decoder_release(&decoder);
}

static void take_words(const char *text, size_t len)
{
	GArray *list = list_parse(text);
	const struct list_entry *entries = (const void *)list->data;

	if (list->len > 1 && len < 200)
		name_matches(entries[0].word, entries[1].word);
	g_array_unref(list);
	g_free(unescaped(text));
}

int LLVMFuzzerTestOneInput(const __u8 *bytes, size_t len)
{
	static struct answer answer;
	Elf_Data table = { .d_buf = (void *)bytes, .d_size = len };
	char *text = g_strndup((const char *)bytes, len), *rest = text;

	out = out ?: fopen("/dev/null", "w");
	display = (struct display){
		.is_json = len & 1, .drops_prefixes = len & 2, .shows_names = true,
		.is_brief = len & 4, .depth = len % 40,
	};
	take_words(text, len);
	describe_by_go_table(&(struct object){ .go_table = &table, .go_text = 0x401000 },
			     0x401000 + len, &answer);

	processes = processes_create();
	changes = changes_create();
	run_begin(&changes->runs[GOOD], "good", NULL, false);
	run_begin(&changes->runs[BAD], "bad", &(struct header){}, false);
	order = order_create(deliver, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		reports[i] = types[i]->create(&(struct origin){ .has_an_end = true });
	take_messages((struct bytes){ (const char *)bytes, len });
	for (char *line; (line = strsep(&rest, "\n"));)
		take_line(line);
	order_finish(order);
	compare_runs();
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		types[i]->finish(reports[i], &(struct losses){});
		if (types[i]->print)
			types[i]->print(reports[i]);
		types[i]->destroy(reports[i]);
	}
	processes_destroy(processes);
	g_free(text);
	return 0;
}
