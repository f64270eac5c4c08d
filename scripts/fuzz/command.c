// SPDX-License-Identifier: GPL-2.0
/* For libFuzzer: all that the command parses without a library, from the same bytes. */
#include "base/list.h"
#include "formats/format.h"
#include "names/helper/helper.h"
#include "names/names.h"
#include "source/source.h"

/* main.c's. */
const struct report *const reports[] = {
	&lines_report, &summary_report, &contention_report, &timeline_report, &flame_report, NULL
};

const struct report *report_named(const char *name)
{
	return NULL;
}

static void take_line(char *line)
{
	static struct json_reader reader;
	static struct list paths;
	struct event event;

	if (!paths.count)
		paths = list_parse("/etc/*,!*:80");
	put_in_colour(out, line);
	free(ready_take_line(line));
	if (!event_read(&reader, &event, line, strlen(line))) {
		json_restart(&reader);
		return;
	}
	event.is_bare = true;
	paths_keep(&event, &paths);
	free(ready_take_event(&event));
	for (const struct report *const *report = reports; *report; report++)
		deliver(&event, *report);
}

int LLVMFuzzerTestOneInput(const __u8 *bytes, size_t len)
{
	static struct answer answer;
	Elf_Data table = { .d_buf = (void *)bytes, .d_size = len };
	char *text = xstrndup((const char *)bytes, len), *rest = text;
	struct list list = list_parse(text);

	out = out ?: fopen("/dev/null", "w");
	display = (struct display){ .is_json = len & 1, .drops_prefixes = true, .depth = len % 40 };
	if (list.count > 1 && len < 200)
		name_matches(list.entries[0].word, list.entries[1].word);
	list_free(&list);
	free(unescaped(text));
	describe_by_go_table(&(struct object){ .go_table = &table, .go_text = 0x401000 },
			     0x401000 + len, &answer);
	for (char *line; (line = strsep(&rest, "\n"));)
		take_line(line);
	free(text);
	return 0;
}
