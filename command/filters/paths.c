// SPDX-License-Identifier: GPL-2.0
/*
 * Applies the paths filter to a recording. It matches the same forms of each path as the module
 * does, which are listed in docs/parameters.md.
 */
#include <fnmatch.h>

#include "filters.h"

#define DELETED	" (deleted)"
#define MAPPED	"[::ffff:"

/* The state of matching one call's files against the filter. */
struct trial {
	const GArray *paths;
	bool is_wanted, is_excluded;
	bool is_unsure;		/* one of its paths is missing or was cut */
};

/*
 * Returns @path resolved against @directory, without ".", ".." or redundant slashes. The caller
 * frees the result.
 */
static char *plain_form(const char *directory, const char *path)
{
	char *plain = g_canonicalize_filename(path, directory);

	/* GLib keeps a leading "//", to which POSIX allows a special meaning. Linux has none. */
	return plain[1] == '/' ? memmove(plain, plain + 1, strlen(plain)) : plain;
}

/* Normalizes each absolute entry that is not a glob, so that it matches however it was written. */
void paths_prepare(GArray *paths)
{
	struct list_entry *entry;

	for_each_element(entry, paths) {
		char *given = entry->word;

		if (*given == '/' && !strpbrk(given, "*?[")) {
			entry->word = plain_form("/", given);
			g_free(given);
		}
	}
}

static void try_text(struct trial *trial, const char *text)
{
	const struct list_entry *entry;

	for_each_element(entry, trial->paths) {
		if (is(entry->word, text) || !fnmatch(entry->word, text, 0)) {
			trial->is_excluded |= entry->is_negated;
			trial->is_wanted |= !entry->is_negated;
		}
	}
}

static void try_and_free(struct trial *trial, char *text)
{
	try_text(trial, text);
	g_free(text);
}

static bool any_entry_has_dots(const GArray *paths)
{
	const struct list_entry *entry;

	for_each_element(entry, paths)
		if (strstr(entry->word, ".."))
			return true;
	return false;
}

/* Matches the normalized form of @path, and then @path as given. @directory may be "". */
static void try_path(struct trial *trial, const char *directory, const char *path)
{
	if (*path == '/' || *directory == '/')
		try_and_free(trial, plain_form(*path == '/' ? "/" : directory, path));
	/* /a/../b is not under /a, so match such a path as given only if an entry contains "..". */
	if (*path != '/' || (!strstr(path, "/../") && !ends_with(path, "/..")) ||
	    any_entry_has_dots(trial->paths))
		try_text(trial, path);
}

/* An IPv4 address that is mapped into IPv6 is tried in both forms. */
static void try_endpoint(struct trial *trial, const char *endpoint)
{
	const char *mapped = after(endpoint, MAPPED), *port = mapped ? strchr(mapped, ']') : NULL;

	try_text(trial, endpoint);
	if (port)
		try_and_free(trial, g_strdup_printf("%.*s%s", (int)(port - mapped), mapped,
						    port + 1));
}

static void try_file(struct trial *trial, const struct file_use *file)
{
	trial->is_unsure |= !!(file->flags & SYSBEAUTY_FILE_CUT);
	if (file->kind == SYSBEAUTY_FILE_PATH)
		try_path(trial, file->names[1], file->names[0]);
	if (file->kind == SYSBEAUTY_FILE_OPEN)
		try_text(trial, file->names[0]);
	if (file->flags & SYSBEAUTY_FILE_DELETED)
		try_and_free(trial, g_strconcat(file->names[0], DELETED, NULL));
	for (size_t end = 0; end < ARRAY_SIZE(file->names); end++) {
		if (*file->names[end] && file->kind == SYSBEAUTY_FILE_INET)
			try_endpoint(trial, file->names[end]);
		if (*file->names[end] && file->kind == SYSBEAUTY_FILE_UNIX)
			try_path(trial, "", file->names[end]);
	}
}

/*
 * Returns true if @call passes the filter. As in the module, a call with a missing or truncated
 * path is kept because it might have matched, unless a negated entry excludes it.
 */
bool paths_keep(const struct call *call, const GArray *paths)
{
	struct trial trial = {
		.paths = paths,
		.is_wanted = !list_has_plain_entry(paths),
		.is_unsure = call->flags & SYSBEAUTY_CALL_FEW_FILES,
	};

	for (size_t i = 0; i < call->nr_files; i++)
		try_file(&trial, &call->files[i]);
	return !trial.is_excluded && (trial.is_wanted || trial.is_unsure);
}
