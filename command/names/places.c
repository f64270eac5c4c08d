// SPDX-License-Identifier: GPL-2.0
/* The cache of names: the helper is asked once for each address of each file. */
#include "base/map.h"
#include "names.h"

/* A JIT adds code as it runs, and reuses addresses. */
#define JIT_NAME_LIFE_NS	NSEC_PER_SEC

static struct map places, files, demangled_names;
static __u64 expired_at;

bool is_jit_name_fresh(__u64 asked_at)
{
	return expired_at ? asked_at > expired_at : now_ns() - asked_at < JIT_NAME_LIFE_NS;
}

/* When a run has ended: each name of a JIT's is looked up once more. */
void names_expire(void)
{
	expired_at = expired_at ?: now_ns();
}

static void copy_unescaped(char *to, size_t size, const char *text)
{
	char *bytes = unescaped(text ?: "");

	snprintf(to, size, "%s", bytes);
	free(bytes);
}

static struct file_id *file_named(const char *path, const char *stamp)
{
	char *key = concat(stamp, " ", path, NULL);
	struct file_id *file = map_find_or_make(&files, TEXT_KEY(key), sizeof(*file));

	copy_text(file->path, path);
	copy_text(file->stamp, stamp);
	free(key);
	return file;
}

/* For search_files(). @pid is as our /proc numbers it. */
void remember_file(const char *path, pid_t pid)
{
	file_named(path, "")->pid = pid;
}

static char *name_or_null(const char *bytes)
{
	return *bytes ? escaped(bytes, IN_FUNCTION) : NULL;
}

static void take_answer(struct place *place, const struct answer *answer)
{
	place->nr_levels = answer->nr_levels;
	place->levels = xcalloc(place->nr_levels + 1, sizeof(*place->levels));
	for (size_t i = 0; i < place->nr_levels; i++) {
		place->levels[i].function = name_or_null(answer->levels[i].function);
		place->levels[i].file = escaped(answer->levels[i].file, IN_STRING);
		place->levels[i].line = *answer->levels[i].file ? answer->levels[i].line : 0;
	}
	place->offset = answer->offset;
	place->aliases = xstrdup(answer->aliases);
	place->callee = name_or_null(answer->callee);
	place->callee_symbol = xstrdup(answer->callee_symbol);
	place->callee_address = answer->callee_address;
	place->is_callee_local = answer->callee_address;
}

static void look_up_in_file(struct place *place, const struct frame *frame, pid_t pid,
			    struct question *question)
{
	const struct answer *answer;
	struct file_id *file;

	copy_unescaped(question->file.path, sizeof(question->file.path), frame->path);
	copy_unescaped(question->name, sizeof(question->name), frame->symbol);
	file = file_named(question->file.path, frame->stamp ?: "");
	file->pid = names_local_id(pid);
	copy_text(file->build_id, frame->build_id ?: "");
	question->file = *file;
	question->kind = ASK_PLACE;
	/* With neither, nothing shows that a file of that name is the same. */
	answer = frame->stamp || frame->build_id ? ask(question) : NULL;
	if (!answer && frame->symbol) {
		question->kind = ASK_DEMANGLED;
		answer = ask(question);
	}
	if (answer)
		take_answer(place, answer);
}

/* A name that the map no longer has was right when it had, so it stays. */
static void look_up_in_jit_map(struct place *place, pid_t pid, struct question *question)
{
	const struct answer *answer;
	char *name;

	question->kind = ASK_JIT;
	question->file.pid = names_local_id(pid) ?: -pid;
	answer = ask(question);
	if (!answer || !answer->nr_levels)
		return;
	name = name_or_null(answer->levels[0].function);
	if (!place->nr_levels || !is(name, place->levels[0].function ?: ""))
		take_answer(place, answer);
	free(name);
}

const struct place *place_of(const struct frame *frame, pid_t pid, bool is_return)
{
	char *key = xasprintf("%llx %d %d %s %s %s", frame->address, is_return,
			      frame->path ? 0 : pid,
			      frame->stamp	    ?:
				      frame->symbol ?:
						      "",
			      frame->build_id ?: "", frame->path ?: "");
	struct place *place = map_find_or_make(&places, TEXT_KEY(key), sizeof(*place));
	struct question *question;

	free(key);
	if (place->asked_at && (frame->path || is_jit_name_fresh(place->asked_at)))
		return place;
	question = xcalloc(1, sizeof(*question));
	question->address = frame->address;
	question->is_return = is_return;
	if (frame->path)
		look_up_in_file(place, frame, pid, question);
	else if (names_know_processes())
		look_up_in_jit_map(place, pid, question);
	place->aliases = place->aliases ?: xstrdup("");
	place->asked_at = now_ns();
	free(question);
	return place;
}

/* @symbol is as a line has it, with any offset. The result is never freed. */
char *demangled(const char *symbol)
{
	char *name = map_find(&demangled_names, TEXT_KEY(symbol)), *stem;
	struct question question = { .kind = ASK_DEMANGLED };
	const char *offset = strchrnul(symbol, '+');
	const struct answer *answer;

	if (name)
		return name;
	stem = xstrndup(symbol, offset - symbol);
	copy_unescaped(question.name, sizeof(question.name), stem);
	answer = *symbol == '_' ? ask(&question) : NULL;
	if (answer && answer->nr_levels) {
		free(stem);
		stem = escaped(answer->levels[0].function, IN_FUNCTION);
	}
	return map_add(&demangled_names, TEXT_KEY(symbol), reconcat(stem, stem, offset, NULL));
}

/* In the files that were remembered or have had a frame, up to the first that has it. */
enum presence search_files(const char *pattern, const char *file_name)
{
	struct question question = { .kind = ASK_PRESENCE };
	enum presence best = files.count ? PRESENT_NOWHERE : PRESENT_UNKNOWN;
	const struct file_id *file;

	copy_text(question.name, pattern);
	map_for_each(file, &files) {
		const struct answer *answer;

		if (file_name && !symbol_matches(file_name, lbasename(file->path)))
			continue;
		question.file = *file;
		answer = ask(&question);
		best = MAX(best, answer ? answer->presence : PRESENT_UNKNOWN);
		if (best > PRESENT_UNKNOWN)
			break;
	}
	return best;
}
