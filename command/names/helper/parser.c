// SPDX-License-Identifier: GPL-2.0
/* The parser's main loop, and how it combines DWARF, symbol tables and Go's table in an answer. */
#include <poll.h>
#include <stddef.h>

#include "helper.h"

/*
 * Idle files are closed after this time, because an open file pins its disk blocks, and keeps its
 * file system in use even after an unmount.
 */
#define CLOSE_AFTER_MS	5000

/* Returns true unless @symbol is empty or the module truncated it, which it marks with "...". */
static bool is_whole(const char *symbol)
{
	return *symbol && !ends_with(symbol, "...");
}

/*
 * Names the outermost level of @answer after @symbol, adding a level if there is none. The symbol
 * is preferred to the DWARF name because it includes the parameter types, which DWARF may lack.
 * Among aliases, the symbol that the module found is the one that calling code uses.
 */
static void name_outermost(struct answer *answer, const char *symbol, bool is_go)
{
	struct level *level;
	size_t len;

	answer->nr_levels = answer->nr_levels ?: 1;
	level = &answer->levels[answer->nr_levels - 1];
	put_readable(level->function, symbol, is_go);
	len = strlen(level->function);
	/*
	 * Without a line number, an offset is shown instead. Keep the .cold suffix then, because
	 * the offset counts from the start of the cold part and not of the function.
	 */
	if (!level->line && !is_go && strstr(symbol, ".cold"))
		snprintf(level->function + len, NAME_SIZE - len, ".cold");
}

static void describe_place(const struct question *question, struct answer *answer)
{
	struct object *object = object_of(&question->file);
	__u64 inside = question->address - question->is_return;
	const struct symbol *symbol = object->module ? symbol_at(object, inside) : NULL;
	const char *name = is_whole(question->name) || !symbol ? question->name : symbol->name;

	copy_text(answer->aliases, question->name);
	if (object->module)
		describe_by_dwarf(object, inside, answer);
	if (!answer->nr_levels && object->go_table) {
		describe_by_go_table(object, inside, answer);
		answer->offset += answer->nr_levels && question->is_return;
	}
	if (symbol) {
		list_aliases(object, symbol, answer->aliases, sizeof(answer->aliases));
		answer->offset = question->address - symbol->start;
	}
	if (*name)
		name_outermost(answer, name, object->go_table);
	if (object->module && question->is_return)
		find_callee(object, question->address, answer);
}

static enum presence presence_of(const struct question *question)
{
	struct object *object = object_of(&question->file);
	enum presence presence;

	if (!object->module)
		return PRESENT_UNKNOWN;
	presence = presence_in_symbols(object, question->name);
	if (presence == PRESENT_IN_DEBUG_INFO || is_inlined_somewhere(object, question->name) ||
	    (presence == PRESENT_NOWHERE && is_in_go_table(object, question->name)))
		return PRESENT_IN_DEBUG_INFO;
	return presence;
}

static void find_answer(const struct question *question, struct answer *answer)
{
	switch (question->kind) {
	case ASK_ADDRESS:
		describe_place(question, answer);
		break;
	case ASK_JIT:
		describe_by_jit_map(question->file.pid, question->address - question->is_return,
				    answer);
		answer->offset += question->is_return;
		break;
	case ASK_DEMANGLED:
		copy_text(answer->aliases, question->name);
		name_outermost(answer, question->name, false);
		break;
	case ASK_PRESENCE:
		answer->presence = presence_of(question);
		break;
	}
}

void answer_questions(int socket)
{
	static struct question question;
	static struct answer answer;
	struct pollfd wait = { .fd = socket, .events = POLLIN };
	__u64 asked_at;

	for (;;) {
		if (!poll(&wait, 1, CLOSE_AFTER_MS)) {
			close_objects_unused_since(now_ns());
			close_jit_maps();
		}
		if (read(socket, &question, sizeof(question)) != sizeof(question))
			return;
		memset(&answer, 0, sizeof(answer));
		asked_at = now_ns();
		find_answer(&question, &answer);
		answer.has_lost_server = has_download_just_timed_out();
		close_objects_unused_since(asked_at - CLOSE_AFTER_MS * NSEC_PER_MSEC);
		if (write(socket, &answer, answer_size(answer.nr_levels)) < 0)
			return;
	}
}
