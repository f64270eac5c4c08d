// SPDX-License-Identifier: GPL-2.0
/*
 * The symbols filter. The module applies it where it can, which is far cheaper: for addresses, and
 * for names in a file's own symbol table. For any other name, the module reports each call with its
 * stack, and the filter is applied here.
 */
#include <ctype.h>

#include "config/display.h"
#include "config/options.h"
#include "config/settings.h"
#include "filters.h"
#include "names/helper/match.h"
#include "names/names.h"

enum verdict { MATCHES_PLAIN = 1, MATCHES_NEGATED = 2, IS_JUDGED = 4 };

struct wanted {
	char *file;		/* NULL for any */
	char *name;
	bool is_negated;
	bool is_address;
	bool has_matched;
	enum presence presence;
};

/* The entries of the symbols parameter, as an array of struct wanted. */
static GArray *wanted;
static bool has_plain_entry, is_judged_here;
static __u64 nr_unjudged;

static void add_wanted(const struct list_entry *entry)
{
	const char *colon = strchr(entry->word, ':');
	bool has_file = colon && colon[1] != ':';
	const char *name = has_file ? colon + 1 : entry->word;
	char *path = has_file ? g_strndup(entry->word, colon - entry->word) : NULL;

	g_array_append_vals(wanted, &(struct wanted){
		.file = path ? g_strdup(basename(path)) : NULL,
		.name = g_strdup(name),
		.is_negated = entry->is_negated,
		/* A short word of hex digits, such as add, is taken for a name. */
		.is_address = isdigit(*name) || !*name ||
			      (strlen(name) > 8 && !name[strspn(name, "0123456789abcdefABCDEF")]),
		.presence = PRESENT_UNKNOWN,
	}, 1);
	free(path);
}

static void remember_mapped_files(pid_t pid)
{
	char *maps = read_file("/proc/%d/maps", pid), *rest = maps;

	for (char *line; (line = strsep(&rest, "\n"));) {
		char *path = strchr(line, '/'), *deleted = strstr(line, " (deleted)");

		if (deleted)
			*deleted = '\0';
		if (path && after(strchr(line, ' '), " r-x"))
			remember_file(path, pid);
	}
	free(maps);
}

static void remember_programs(void)
{
	char *program = options.command ? find_program(options.command[0]) : NULL;
	char *real = program ? realpath(program, NULL) : NULL;
	GArray *pids = list_parse(setting("pids"));
	const struct list_entry *entry;

	if (real)
		remember_file(real, 0);
	for_each_element(entry, pids)
		if (!entry->is_negated)
			remember_mapped_files((pid_t)strtol(entry->word, NULL, 10));
	g_array_unref(pids);
	free(real);
	free(program);
}

static void read_setting(void)
{
	GArray *list = list_parse(setting("symbols"));
	const struct list_entry *entry;

	wanted = g_array_new(false, false, sizeof(struct wanted));
	for_each_element(entry, list)
		add_wanted(entry);
	has_plain_entry = list_has_plain_entry(list);
	g_array_unref(list);
}

void symbols_plan_for_recording(void)
{
	const struct wanted *each;

	read_setting();
	for_each_element(each, wanted)
		if (!*each->name)
			die("bad value for symbols: an entry is empty");
	is_judged_here = wanted->len;
}

/*
 * Decides whether the module or the command applies the filter in a live run. If the command does,
 * the setting is removed so that the module does not receive it.
 */
void symbols_plan(void)
{
	bool has_address = false, needs_us = false;
	struct wanted *each;

	read_setting();
	if (wanted->len)
		remember_programs();
	for_each_element(each, wanted) {
		has_address |= each->is_address;
		if (each->is_address)
			continue;
		if (strstr(each->name, "::") || strpbrk(each->name, "(<")) {
			needs_us = true;
		} else if (!display.shows_names) {
			each->presence = search_files(each->name, each->file);
			is_judged_here |= each->presence == PRESENT_IN_DEBUG_INFO;
		} else {
			is_judged_here = true;
		}
	}
	if (needs_us && has_address)
		die("bad value for symbols: an address or an empty entry cannot stand beside %s",
		    "a name with :: or brackets");
	is_judged_here = (is_judged_here || needs_us) && !has_address;
	if (is_judged_here)
		set("symbols", NULL);
}

bool symbols_are_judged_here(void)
{
	return is_judged_here;
}

static bool matches_an_alias(const char *pattern, const char *aliases)
{
	char *copy = g_strdup(aliases), *rest = copy;
	bool matches = false;

	for (const char *alias; !matches && (alias = strsep(&rest, " "));)
		matches = *alias && symbol_matches(pattern, alias);
	free(copy);
	return matches;
}

static int judge_frame(const struct frame *frame)
{
	char *path = unescaped(frame->path ?: ""), *symbol = unescaped(frame->symbol ?: "");
	char *function = unescaped(frame->function ?: "");
	struct wanted *each;
	int verdict = 0;

	for_each_element(each, wanted) {
		__u64 address = each->is_address ? strtoull(each->name, NULL, 16) : 0;

		if (each->file && !symbol_matches(each->file, basename(path)))
			continue;
		if ((address &&
		     (address == frame->address || address == frame->address - frame->offset)) ||
		    matches_an_alias(each->name, symbol) ||
		    matches_an_alias(each->name, frame->aliases ?: "") ||
		    name_matches(each->name, function)) {
			verdict |= each->is_negated ? MATCHES_NEGATED : MATCHES_PLAIN;
			each->has_matched = true;
		}
	}
	free(function);
	free(symbol);
	free(path);
	return verdict;
}

static int judge_callers(struct stack *stack, pid_t pid)
{
	const struct frame *frame;

	stack_name(stack, pid);
	if (!(stack->verdict & IS_JUDGED))
		for_each_element(frame, stack->named)
			stack->verdict |= judge_frame(frame);
	stack->verdict |= IS_JUDGED;
	return stack->verdict;
}

/* Matches a futex against the filter, by its address or the symbol of the variable it is in. */
static int judge_futex(const struct futex *futex)
{
	return judge_frame(&(struct frame){
		.address = futex->address,
		.symbol = futex->symbol,
		.function = futex->symbol ? demangled(futex->symbol) : NULL,
	});
}

bool symbols_keep(const struct event *event)
{
	struct stack *stack = event->stack;
	int verdict;

	if (!is_judged_here || event->type == EVENT_LOSS || event->type == EVENT_GAP ||
	    event->type == EVENT_REMARK)
		return true;
	if (event->type != EVENT_CALL)
		return false;
	verdict = stack ? judge_callers(stack, event->thread.pid) : 0;
	for (size_t i = 0; i < event->call.nr_futexes; i++)
		verdict |= judge_futex(&event->call.futexes[i]);
	if (verdict & MATCHES_NEGATED)
		return false;
	if (verdict & MATCHES_PLAIN || !has_plain_entry)
		return true;
	nr_unjudged += !stack || stack->traits.is_cut || stack->given->len == MOST_FRAMES;
	return false;
}

__u64 symbols_unjudged(void)
{
	return nr_unjudged;
}

/*
 * After the run, warns about each name that matched nothing, so that the user does not mistake the
 * empty trace of a misspelt name for a real result. For a recording, @has_counted_a_call is NULL.
 */
void symbols_explain(bool (*has_counted_a_call)(void))
{
	struct wanted *each;

	for_each_element(each, wanted) {
		if ((each->is_address && has_counted_a_call) || each->has_matched)
			continue;
		if (!has_counted_a_call) {
			warn("symbols: '%s' was found nowhere among the recorded callers",
			     each->name);
		} else if (is_judged_here) {
			if (search_files(each->name, each->file) <= PRESENT_UNKNOWN)
				warn("symbols: '%s' was found nowhere in the code that made calls",
				     each->name);
		} else if (each->presence <= PRESENT_UNKNOWN && !has_counted_a_call()) {
			warn("symbols: '%s' was found nowhere; -k looks in more debug files, %s",
			     each->name, "and in JIT maps");
		} else if (each->presence == PRESENT_NOWHERE && wanted->len > 1) {
			warn("symbols: '%s' was found nowhere in the program itself", each->name);
		}
	}
}
