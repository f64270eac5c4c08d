// SPDX-License-Identifier: GPL-2.0
/* Caches the helper's answers, so that it is asked only once for each address of each file. */
#include "kernel/instance.h"
#include "languages.h"
#include "names.h"
#include "names/helper/match.h"

/* Names from a JIT map expire, because a JIT adds code as it runs and reuses addresses. */
#define JIT_NAME_LIFE_NS	NSEC_PER_SEC
/* A cache that reaches its limit is emptied, and its entries are asked for again when needed. */
#define ADDRESSES_MAX		65536
#define FILES_MAX		1024
#define SYMBOLS_MAX		16384

static GHashTable *addresses, *files, *demangled_names;
static __u64 expired_at;

static void release_answer(struct address_info *info)
{
	for (size_t i = 0; i < info->nr_levels; i++) {
		g_free(info->levels[i].function);
		g_free(info->levels[i].file);
	}
	g_free(info->levels);
	g_free(info->aliases);
	g_free(info->callee);
	g_free(info->callee_symbol);
}

static void release_info(void *info)
{
	release_answer(info);
	g_free(info);
}

/* Creates the cache if it does not exist, and empties it if it has @limit entries. */
static void make_room_in(GHashTable **cache, size_t limit, GDestroyNotify release)
{
	*cache = *cache ?: g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release);
	if (g_hash_table_size(*cache) >= limit)
		g_hash_table_remove_all(*cache);
}

/*
 * Creates the address cache, or empties it if it is full. Call this before address_info(), whose
 * results stay valid until the next call of this function.
 */
void names_make_room(void)
{
	make_room_in(&addresses, ADDRESSES_MAX, release_info);
}

bool is_jit_name_fresh(__u64 asked_at)
{
	return expired_at ? asked_at > expired_at : now_ns() - asked_at < JIT_NAME_LIFE_NS;
}

/*
 * Marks all cached JIT names as stale, so that each is looked up one last time. Call this when the
 * run has ended.
 */
void names_expire(void)
{
	expired_at = expired_at ?: now_ns();
}

static void copy_unescaped(char *to, size_t size, const char *text)
{
	char *bytes = unescaped(text ?: "");

	g_strlcpy(to, bytes, size);
	g_free(bytes);
}

static struct file_id *file_named(const char *path, const char *stamp)
{
	char *key = g_strconcat(stamp, " ", path, NULL);
	struct file_id *file;

	make_room_in(&files, FILES_MAX, g_free);
	file = g_hash_table_lookup(files, key);
	if (file) {
		g_free(key);
		return file;
	}
	file = g_new0(struct file_id, 1);
	copy_text(file->path, path);
	copy_text(file->stamp, stamp);
	g_hash_table_insert(files, key, file);
	return file;
}

/*
 * Adds a file to those that search_files() searches. @pid is a process that maps the file, as our
 * /proc numbers it, or 0.
 */
void remember_file(const char *path, pid_t pid)
{
	file_named(path, "")->pid = pid;
}

static char *name_or_null(const char *bytes)
{
	return *bytes ? escaped(bytes, IN_FUNCTION) : NULL;
}

static void take_answer(struct address_info *info, const struct answer *answer)
{
	release_answer(info);
	info->nr_levels = answer->nr_levels;
	info->levels = g_new(struct source_level, info->nr_levels);
	for (size_t i = 0; i < info->nr_levels; i++) {
		info->levels[i].function = name_or_null(answer->levels[i].function);
		info->levels[i].file = escaped(answer->levels[i].file, IN_STRING);
		info->levels[i].line = *answer->levels[i].file ? answer->levels[i].line : 0;
	}
	info->offset = answer->offset;
	info->language = SYSBEAUTY_NATIVE;
	info->is_engine = false;
	info->aliases = g_strdup(answer->aliases);
	info->callee = name_or_null(answer->callee);
	info->callee_symbol = g_strdup(answer->callee_symbol);
	info->callee_address = answer->callee_address;
}

static void look_up_in_file(struct address_info *info, const struct frame *frame, pid_t pid,
			    struct question *question)
{
	const struct answer *answer;
	struct file_id *file;

	copy_unescaped(question->file.path, sizeof(question->file.path), frame->path);
	copy_unescaped(question->name, sizeof(question->name), frame->symbol);
	file = file_named(question->file.path, frame->stamp ?: "");
	/* A recording's pids are of no use: its processes have exited or ran on another machine. */
	file->pid = instance_exists() ? local_id(pid) : 0;
	copy_text(file->build_id, frame->build_id ?: "");
	question->file = *file;
	question->kind = ASK_ADDRESS;
	/* Without a stamp or build id, we cannot verify that the path still names the same file. */
	answer = frame->stamp || frame->build_id ? ask(question) : NULL;
	if (!answer && frame->symbol) {
		question->kind = ASK_DEMANGLED;
		answer = ask(question);
	}
	if (answer)
		take_answer(info, answer);
}

/* A JVM needs no map, since its code cache says what is at each address. */
static void look_up_in_runtime(struct address_info *info, pid_t pid, __u64 address)
{
	g_autofree char *question = g_strdup_printf("{\"ask\":\"address\",\"address\":%lld}",
						    (long long)address);
	struct json_object *answer = ask_about_runtime(pid, question);
	struct stack *stack = stack_in_answer(answer, SYSBEAUTY_JAVA);
	const struct frame *frame;

	json_object_put(answer);
	if (!stack)
		return;
	release_answer(info);
	*info = (struct address_info){
		.levels = g_new(struct source_level, stack->named->len), .aliases = g_strdup(""),
	};
	for_each_element(frame, stack->named) {
		info->levels[info->nr_levels++] = (struct source_level){
			g_strdup(frame->function), g_strdup(frame->file), frame->line,
		};
		/* The JVM's own stubs have no source file. */
		info->language = frame->file ? SYSBEAUTY_JAVA : info->language;
	}
	info->is_engine = !info->language;
	stack_unref(stack);
}

/*
 * Looks up an address in the JIT map of @pid. If the map no longer has the address, @info keeps its
 * earlier name, which was correct when it was read.
 */
static void look_up_in_jit_map(struct address_info *info, pid_t pid, struct question *question)
{
	const struct answer *answer;

	question->kind = ASK_JIT;
	question->file.pid = local_id(pid) ?: -pid;
	answer = ask(question);
	if (answer && answer->nr_levels)
		take_answer(info, answer);
	else
		look_up_in_runtime(info, question->file.pid, question->address);
}

/*
 * Returns what is known about the address of @frame, asking the helper unless it is cached. @pid is
 * the host's id of a process that has this frame. @is_return is true for a return address.
 */
const struct address_info *address_info(const struct frame *frame, pid_t pid, bool is_return)
{
	char *key = g_strdup_printf("%llx %d %d %s %s %s", frame->address, is_return,
				    frame->path ? 0 : pid, frame->stamp ?: frame->symbol ?: "",
				    frame->build_id ?: "", frame->path ?: "");
	struct address_info *info = g_hash_table_lookup(addresses, key);
	struct question *question;

	if (info) {
		g_free(key);
		if (frame->path || is_jit_name_fresh(info->asked_at))
			return info;
	} else {
		info = g_new0(struct address_info, 1);
		info->aliases = g_strdup("");
		g_hash_table_insert(addresses, key, info);
	}
	question = g_new0(struct question, 1);
	question->address = frame->address;
	question->is_return = is_return;
	if (frame->path)
		look_up_in_file(info, frame, pid, question);
	else if (instance_exists())
		look_up_in_jit_map(info, pid, question);
	info->asked_at = now_ns();
	g_free(question);
	return info;
}

/*
 * Returns the demangled form of @symbol, or the symbol unchanged if it has none. Both strings are
 * escaped as in docs/lines.md. The result is valid until the next call.
 */
const char *demangled(const char *symbol)
{
	struct question question = { .kind = ASK_DEMANGLED };
	const struct answer *answer;
	char *name;

	make_room_in(&demangled_names, SYMBOLS_MAX, g_free);
	name = g_hash_table_lookup(demangled_names, symbol);
	if (name)
		return name;
	copy_unescaped(question.name, sizeof(question.name), symbol);
	answer = *symbol == '_' ? ask(&question) : NULL;
	name = answer && answer->nr_levels ? escaped(answer->levels[0].function, IN_FUNCTION) :
					     g_strdup(symbol);
	g_hash_table_insert(demangled_names, g_strdup(symbol), name);
	return name;
}

/*
 * Searches for a function that matches @pattern in the files that were passed to remember_file() or
 * appeared in a frame, and stops at the first match. If @file_name is not NULL, only files with a
 * matching base name are searched.
 */
enum presence search_files(const char *pattern, const char *file_name)
{
	struct question question = { .kind = ASK_PRESENCE };
	enum presence best = PRESENT_NOWHERE;
	const struct file_id *file;

	if (!files)
		return PRESENT_UNKNOWN;
	copy_text(question.name, pattern);
	for_each_value(file, files) {
		const struct answer *answer;

		if (file_name && !symbol_matches(file_name, basename(file->path)))
			continue;
		question.file = *file;
		answer = ask(&question);
		best = MAX(best, answer ? answer->presence : PRESENT_UNKNOWN);
		if (best > PRESENT_UNKNOWN)
			break;
	}
	return best;
}
