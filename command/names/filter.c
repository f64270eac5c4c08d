// SPDX-License-Identifier: GPL-2.0
/*
 * symbols=. The module judges what it can, since that costs far less: addresses, and names in
 * a file's own symbol table. For any other name, each call comes here with its callers.
 */
#include <ctype.h>

#include "base/list.h"
#include "formats/format.h"
#include "names.h"
#include "options.h"
#include "settings.h"
#include "source/source.h"

enum verdict { MATCHES_PLAIN = 1, MATCHES_NEGATED = 2, IS_JUDGED = 4 };

struct wanted {
	char *file;		/* NULL for any */
	char *name;
	bool is_negated;
	bool is_address;
	bool has_matched;
	enum presence presence;
};

static struct wanted *wanted;
static size_t nr_wanted, nr_plain;
static bool is_judged_here, is_resting;
static __u64 nr_unjudged;

#define for_each_wanted(each) \
	for (size_t at = 0; at < nr_wanted && ((each) = &wanted[at]); at++)

static void add_wanted(const struct list_entry *entry)
{
	const char *colon = strchr(entry->word, ':');
	bool has_file = colon && colon[1] != ':';
	const char *name = has_file ? colon + 1 : entry->word;
	char *path = has_file ? xstrndup(entry->word, colon - entry->word) : NULL;

	append(wanted, nr_wanted) = (struct wanted){
		.file = path ? xstrdup(lbasename(path)) : NULL,
		.name = xstrdup(name),
		.is_negated = entry->is_negated,
		/* Others, such as add, are a name before they are a number. */
		.is_address = isdigit(*name) || !*name ||
			      (strlen(name) > 8 && !name[strspn(name, "0123456789abcdefABCDEF")]),
		.presence = PRESENT_UNKNOWN,
	};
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
	struct list pids = list_parse(setting("pids") ?: "");
	const struct list_entry *entry;

	if (real)
		remember_file(real, 0);
	list_for_each(entry, &pids)
		if (!entry->is_negated)
			remember_mapped_files((pid_t)strtol(entry->word, NULL, 10));
	list_free(&pids);
	free(real);
	free(program);
}

static void read_setting(void)
{
	struct list list = list_parse(setting("symbols") ?: "");
	const struct list_entry *entry;

	list_for_each(entry, &list)
		add_wanted(entry);
	nr_plain = list.nr_plain;
	list_free(&list);
}

void symbols_plan_for_recording(void)
{
	const struct wanted *each;

	read_setting();
	for_each_wanted(each)
		if (!*each->name)
			die("bad value for symbols: an entry is empty");
	is_judged_here = nr_wanted;
}

/* Decides who judges. If that is the command, the setting is taken back. */
void symbols_plan(void)
{
	bool has_address = false, needs_us = false;
	struct wanted *each;

	read_setting();
	if (nr_wanted)
		remember_programs();
	for_each_wanted(each) {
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

/* blocked does not obey symbols. */
void symbols_suspend(bool is_suspended)
{
	is_resting = is_suspended;
}

static bool matches_an_alias(const char *pattern, const char *aliases)
{
	char *copy = xstrdup(aliases), *rest = copy;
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

	for_each_wanted(each) {
		__u64 address = each->is_address ? strtoull(each->name, NULL, 16) : 0;

		if (each->file && !symbol_matches(each->file, lbasename(path)))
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
	stack_name(stack, pid);
	for (size_t i = 0; !(stack->verdict & IS_JUDGED) && i < stack->nr_named; i++)
		stack->verdict |= judge_frame(&stack->named[i]);
	stack->verdict |= IS_JUDGED;
	return stack->verdict;
}

/* A futex's address has the name of the object that holds it. */
static int judge_futex(const char *address)
{
	const char *name = address ? strchr(address, '<') : NULL;
	struct frame object = { .address = strtoull(address ?: "0", NULL, 16) };
	char *symbol;
	int verdict;

	if (!name)
		return address ? judge_frame(&object) : 0;
	symbol = xstrndup(name + 1, strcspn(name + 1, "+>"));
	object.symbol = symbol;
	object.function = demangled(symbol);
	verdict = judge_frame(&object);
	free(symbol);
	return verdict;
}

bool symbols_keep(const struct event *event)
{
	struct stack *stack = event->stack;
	int verdict;

	if (!is_judged_here || is_resting || event->type == EVENT_LOST)
		return true;
	if (event->type != EVENT_CALL)
		return false;
	verdict = (stack ? judge_callers(stack, event->thread.pid) : 0) |
		  judge_futex(event_arg(event, "uaddr")) | judge_futex(event_arg(event, "uaddr2"));
	if (verdict & MATCHES_NEGATED)
		return false;
	if (verdict & MATCHES_PLAIN || !nr_plain)
		return true;
	nr_unjudged += !stack || stack->is_cut || stack->nr_given == MOST_FRAMES;
	return false;
}

__u64 symbols_unjudged(void)
{
	return nr_unjudged;
}

/*
 * After the run: an empty trace must not pass for an answer if a name was misspelt.
 * A recording has no @has_counted_a_call.
 */
void symbols_explain(bool (*has_counted_a_call)(void))
{
	struct wanted *each;

	for_each_wanted(each) {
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
		} else if (each->presence == PRESENT_NOWHERE && nr_wanted > 1) {
			warn("symbols: '%s' was found nowhere in the program itself", each->name);
		}
	}
}
