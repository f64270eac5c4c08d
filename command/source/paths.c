// SPDX-License-Identifier: GPL-2.0
/* paths for a recording. It tries the texts that docs/parameters.md lists, as lines have them. */
#include <ctype.h>
#include <fnmatch.h>

#include "source.h"
#include "words.h"

#define DELETED	" (deleted)"
#define MAPPED	"[::ffff:"

/* One call before the filter. */
struct trial {
	const struct list *paths;
	const struct event *event;
	bool is_wanted, is_excluded;
	bool is_unsure;		/* one of its paths was cut */
};

/* Returns @path from @directory, with no ".", ".." or spare slash. */
static char *plain_form(const char *directory, const char *path)
{
	char *whole = concat(*path == '/' ? "" : directory, "/", path, NULL), *rest = whole;
	char *plain = xcalloc(1, strlen(whole) + 2), *end = plain;

	for (const char *name; (name = strsep(&rest, "/"));) {
		if (is(name, "..")) {
			end = strrchr(plain, '/') ?: plain;
			*end = '\0';
		} else if (*name && !is(name, ".")) {
			end += sprintf(end, "/%s", name);
		}
	}
	*plain = '/';
	free(whole);
	return plain;
}

/* An absolute entry with no glob stands for every spelling of itself. */
void paths_prepare(struct list *paths)
{
	struct list_entry *entry;

	list_for_each(entry, paths) {
		char *given = entry->word;

		if (*given == '/' && !strpbrk(given, "*?[")) {
			entry->word = plain_form("", given);
			free(given);
		}
	}
}

static void try_text(struct trial *trial, const char *text)
{
	const struct list_entry *entry;

	list_for_each(entry, trial->paths) {
		if (is(entry->word, text) || !fnmatch(entry->word, text, 0)) {
			trial->is_excluded |= entry->is_negated;
			trial->is_wanted |= !entry->is_negated;
		}
	}
}

static bool any_entry_has_dots(const struct list *paths)
{
	const struct list_entry *entry;

	list_for_each(entry, paths)
		if (strstr(entry->word, ".."))
			return true;
	return false;
}

/* @directory is NULL if it is not known. */
static void try_path(struct trial *trial, const char *directory, const char *path)
{
	if (*path == '/' || after(directory, "/")) {
		char *plain = plain_form(directory, path);

		try_text(trial, plain);
		free(plain);
	}
	/* /a/../b is not under /a. */
	if (*path != '/' || (!strstr(path, "/../") && !ends_with(path, "/..")) ||
	    any_entry_has_dots(trial->paths))
		try_text(trial, path);
}

static char *bytes_of(const char *start, const char *end)
{
	char *text = xstrndup(start, end - start), *bytes = unescaped(text);

	free(text);
	return bytes;
}

/* Returns the closing quote of the string that begins at @quote, or the end of the text. */
static const char *end_of_string(const char *quote)
{
	for (quote++; *quote && *quote != '"'; quote++)
		quote += *quote == '\\' && quote[1];
	return quote;
}

/* An abstract socket has an @ before its quote. */
static void try_string(struct trial *trial, const char *directory, const char *quote,
		       bool is_abstract)
{
	const char *end = end_of_string(quote);
	char *path = bytes_of(quote + 1, end);

	trial->is_unsure |= !!after(end, "\"...");
	if (is_abstract) {
		path = reconcat(path, "@", path, NULL);
		try_text(trial, path);
	} else {
		try_path(trial, directory, path);
	}
	free(path);
}

/* A mapped IPv4 address has both forms. */
static void try_endpoint(struct trial *trial, const char *endpoint)
{
	const char *mapped = after(endpoint, MAPPED), *port = mapped ? strchr(mapped, ']') : NULL;

	try_text(trial, endpoint);
	if (port) {
		char *plain = formatted("%.*s%s", (int)(port - mapped), mapped, port + 1);

		try_text(trial, plain);
		free(plain);
	}
}

/* @name is what stands between an fd's < and >. */
static void try_file(struct trial *trial, const char *name, const char *end)
{
	char *bytes = bytes_of(name, end), *ends = strstr(bytes, ":[");

	if (is(bytes, "...")) {
		trial->is_unsure = true;
	} else if (after(name, "UNIX:[")) {
		for (const char *at = name; at < end; at++) {
			if (*at == '"') {
				try_string(trial, NULL, at, at[-1] == '@');
				at = end_of_string(at);
			}
		}
	} else if (ends && isupper((unsigned char)*bytes)) {
		bytes[strlen(bytes) - 1] = '\0';
		for (char *rest = ends + 2, *endpoint; (endpoint = strsep(&rest, " "));)
			if (strchr(endpoint, ':'))
				try_endpoint(trial, endpoint);
	} else if (!after(bytes, "pidfd:")) {
		try_text(trial, bytes);
		if (ends_with(bytes, DELETED)) {
			bytes[strlen(bytes) - strlen(DELETED)] = '\0';
			try_text(trial, bytes);
		}
	}
	free(bytes);
}

/* @port is at the number after sin_port or sin6_port. The address is the next "_addr". */
static void try_inet_address(struct trial *trial, const char *port, bool is_v6)
{
	const char *address = after(strstr(port, "_addr: "), "_addr: ") ?: "";
	char *endpoint = formatted(is_v6 ? "[%.*s]:%ld" : "%.*s:%ld", (int)strcspn(address, ", "),
				   address, strtol(port, NULL, 10));

	try_endpoint(trial, endpoint);
	free(endpoint);
}

/* An fd is in decimal. After a hex number comes a symbol, and after AT_FDCWD a directory. */
static bool follows_an_fd(const char *value, const char *bracket)
{
	const char *number = bracket;

	while (number > value && isdigit((unsigned char)number[-1]))
		number--;
	return number < bracket && (number == value || !isalpha((unsigned char)number[-1]));
}

/* Tries the fds and socket addresses anywhere in @value. */
static void try_value(struct trial *trial, const char *value, const char *cwd)
{
	for (const char *at = value; *at; at += !!*at) {
		const char *socket_path = after(at, "sun_path: ");

		if (*at == '\\') {
			at++;
		} else if (*at == '"') {
			at = end_of_string(at);
		} else if (*at == '<') {
			if (follows_an_fd(value, at))
				try_file(trial, at + 1, strchrnul(at, '>'));
			at = strchrnul(at, '>');
		} else if (after(socket_path, "\"") || after(socket_path, "@\"")) {
			try_string(trial, cwd, strchr(at, '"'), *socket_path == '@');
		} else if (after(at, "sin_port: ") || after(at, "sin6_port: ")) {
			try_inet_address(trial, strchr(at, ' '), at[3] == '6');
		}
	}
}

static bool is_path_argument(const char *call, const char *name)
{
	return is_among(name, "filename pathname path oldname newname dev_name dir_name library") ||
	       is_among(name, "from_pathname to_pathname new_root put_old special specialfile") ||
	       (is(name, "name") && is_among(call, "acct umount umount2 name_to_handle_at"));
}

/* Returns the path in the argument before a relative one, if that is an fd, or else NULL. */
static char *directory_in(const char *argument)
{
	const char *start = argument && *argument != '"' ? strchr(argument, '<') : NULL;

	return start ? bytes_of(start + 1, strchrnul(start, '>')) : NULL;
}

static void try_arguments(struct trial *trial, const char *cwd)
{
	const char *call = trial->event->name, *before = NULL;
	yajl_val args = json_at(trial->event->json, "args");

	for (size_t i = 0; YAJL_IS_OBJECT(args) && i < args->u.object.len; i++) {
		const char *value = YAJL_GET_STRING(args->u.object.values[i]) ?: "";

		if (*value == '"' && is_path_argument(call, args->u.object.keys[i])) {
			char *directory = directory_in(before);
			/* What a link points to is only text, and starts from no directory. */
			bool is_link_text = !i && strcasestr(call, "symlink");

			trial->is_unsure |= is(directory, "...");
			try_string(trial, is_link_text ? NULL : directory ?: cwd, value, false);
			free(directory);
		} else {
			try_value(trial, value, cwd);
		}
		before = value;
	}
}

/* As in the module, a call is kept if one of its paths was cut. */
bool paths_keep(const struct event *event, const struct list *paths)
{
	const char *program = json_text(event->json, "program");
	char *cwd = unescaped(json_text(event->json, "cwd") ?: "");
	struct trial trial = { paths, event, .is_wanted = !paths->nr_plain };

	try_arguments(&trial, cwd);
	try_value(&trial, json_text(event->json, "result") ?: "", cwd);
	if (program)
		try_file(&trial, program, program + strlen(program));
	free(cwd);
	return !trial.is_excluded &&
	       (trial.is_wanted || trial.is_unsure || event_note(event, "arguments cut"));
}
