// SPDX-License-Identifier: GPL-2.0
/* The files that a call used, recovered from the text of its arguments and its result. */
#include "config/words.h"
#include "json_decoder.h"

#define DELETED		" (deleted)"
#define OF_RESULT	6
#define OF_NOTES	7

/* The text of one argument that is being searched. */
struct search {
	struct json_decoder *decoder;
	struct call *call;
	unsigned int argument;
	const char *cwd;	/* as bytes; "" if it is not known */
	bool serves;		/* the call's first fd is a socket to which requests come */
};

static void add(const struct search *search, struct file_use file)
{
	struct call *call = search->call;

	file.argument = search->argument;
	if (search->serves && !call->nr_files)
		file.flags |= SYSBEAUTY_FILE_SERVES;
	file.names[0] = file.names[0] ?: "";
	file.names[1] = file.names[1] ?: "";
	call->files = scratch_append(search->decoder->scratch.files, &call->nr_files, &file);
}

static char *own(const struct search *search, char *text)
{
	return scratch_own(&search->decoder->scratch, text);
}

static char *bytes_of(const struct search *search, const char *start, const char *end)
{
	return own(search, unescaped(own(search, g_strndup(start, end - start))));
}

/* Returns the closing quote of the string that begins at @quote, or the end of the text. */
const char *end_of_string(const char *quote)
{
	for (quote++; *quote && *quote != '"'; quote++)
		quote += *quote == '\\' && quote[1];
	return quote;
}

/* Returns the socket name in the string at @quote, with the leading @ of an abstract socket. */
static char *socket_name_at(const struct search *search, const char *quote)
{
	char *name = bytes_of(search, quote + 1, end_of_string(quote));

	return quote[-1] == '@' ? own(search, g_strconcat("@", name, NULL)) : name;
}

static void add_path(const struct search *search, const char *quote, const char *directory)
{
	const char *end = end_of_string(quote);
	bool is_cut = after(end, "\"...") || is(directory, "...");

	add(search, (struct file_use){
		.kind = SYSBEAUTY_FILE_PATH, .fd = -1, .flags = is_cut ? SYSBEAUTY_FILE_CUT : 0,
		.names = { bytes_of(search, quote + 1, end), directory },
	});
}

static void describe_unix_socket(const struct search *search, const char *name, const char *end,
				 struct file_use *file)
{
	size_t side = 0;

	file->kind = SYSBEAUTY_FILE_UNIX;
	file->id = strtoull(name + strlen("UNIX:["), NULL, 10);
	for (const char *at = name; at < end; at++) {
		if (*at == ' ' && !side++)
			file->peer = strtoull(at + 1, NULL, 10);
		if (*at == '"') {
			file->names[!!side] = socket_name_at(search, at);
			at = end_of_string(at);
		}
	}
}

/* @ends is the "A B]" of "TCP:[A B]". A socket with no address has only its inode there. */
static void describe_inet_socket(char *ends, struct file_use *file)
{
	if (*ends)
		ends[strlen(ends) - 1] = '\0';
	if (!strchr(ends, ':'))
		return;
	file->kind = SYSBEAUTY_FILE_INET;
	file->names[0] = strsep(&ends, " ");
	file->names[1] = ends;
}

/* The text from @name to @end is what stands between an fd's < and >. */
static void add_open_file(const struct search *search, int fd, const char *name, const char *end)
{
	char *bytes = bytes_of(search, name, end), *ends = strstr(bytes, ":[");
	struct file_use file = { .kind = SYSBEAUTY_FILE_OTHER, .fd = fd };

	if (is(bytes, "...")) {
		file.flags = SYSBEAUTY_FILE_CUT;
	} else if (after(name, "UNIX:[")) {
		describe_unix_socket(search, name, end, &file);
	} else if (ends && g_ascii_isupper(*bytes)) {
		file.flags = after(bytes, "UDP") ? SYSBEAUTY_FILE_UDP : 0;
		describe_inet_socket(ends + strlen(":["), &file);
	} else if (after(bytes, "pidfd:")) {
		file.kind = SYSBEAUTY_FILE_PIDFD;
		file.id = strtol(bytes + strlen("pidfd:"), NULL, 10);
	} else {
		file.kind = SYSBEAUTY_FILE_OPEN;
		file.names[0] = bytes;
		if (ends_with(bytes, DELETED)) {
			file.flags = SYSBEAUTY_FILE_DELETED;
			bytes[strlen(bytes) - strlen(DELETED)] = '\0';
		}
	}
	add(search, file);
}

/*
 * Adds an IP address and port. @port points to the number after sin_port or sin6_port, and the
 * address is in the next member whose name ends in "_addr".
 */
static void add_inet_address(const struct search *search, const char *port, bool is_v6)
{
	const char *address = after(strstr(port, "_addr: "), "_addr: ") ?: "";
	char *endpoint = g_strdup_printf(is_v6 ? "[%.*s]:%ld" : "%.*s:%ld",
					 (int)strcspn(address, ", "), address,
					 strtol(port, NULL, 10));

	add(search, (struct file_use){
		.kind = SYSBEAUTY_FILE_INET, .fd = -1, .names = { own(search, endpoint) },
	});
}

/*
 * Returns the fd before the '<' at @bracket, or -1. An fd is in decimal. After a hex number comes
 * a symbol, and after AT_FDCWD a directory.
 */
static int fd_before(const char *value, const char *bracket)
{
	const char *number = bracket;

	while (number > value && g_ascii_isdigit(number[-1]))
		number--;
	if (number == bracket || (number > value && g_ascii_isalpha(number[-1])))
		return -1;
	return (int)MIN(strtol(number, NULL, 10), INT_MAX);
}

/* Adds the fds and socket addresses anywhere in @value. */
static void search_value(const struct search *search, const char *value)
{
	for (const char *at = value; *at; at += !!*at) {
		const char *socket_path = after(at, "sun_path: ");

		if (*at == '\\') {
			at++;
		} else if (*at == '"') {
			at = end_of_string(at);
		} else if (*at == '<') {
			if (fd_before(value, at) >= 0)
				add_open_file(search, fd_before(value, at), at + 1,
					      strchrnul(at, '>'));
			at = strchrnul(at, '>');
		} else if (after(socket_path, "\"")) {
			add_path(search, socket_path, search->cwd);
		} else if (after(socket_path, "@\"")) {
			add(search, (struct file_use){
				.kind = SYSBEAUTY_FILE_UNIX, .fd = -1,
				.names = { socket_name_at(search, socket_path + 1) },
			});
		} else if (after(at, "sin_port: ") || after(at, "sin6_port: ")) {
			add_inet_address(search, strchr(at, ' '), at[3] == '6');
		}
	}
}

static bool is_path_argument(const char *call, const char *name)
{
	return is_among(name, "filename pathname path oldname newname dev_name dir_name library") ||
	       is_among(name, "from_pathname to_pathname new_root put_old special specialfile") ||
	       (is(name, "name") && is_among(call, "acct umount umount2 name_to_handle_at"));
}

/* Returns the directory that a path is relative to. @before is the argument before it, or NULL. */
static const char *directory_for(const struct search *search, const char *before)
{
	const char *start = before && *before != '"' ? strchr(before, '<') : NULL;

	/* What a new link points to is only text, and starts from no directory. */
	if (!search->argument && strcasestr(search->call->name->text, "symlink"))
		return "";
	return start ? bytes_of(search, start + 1, strchrnul(start, '>')) : search->cwd;
}

static void search_arguments(struct search *search, struct json_object *args)
{
	struct json_object_iter each;
	const char *before = NULL;

	if (!json_object_is_type(args, json_type_object))
		return;
	json_object_object_foreachC(args, each) {
		const char *value = json_string(each.val) ?: "";

		if (*value == '"' && is_path_argument(search->call->name->text, each.key))
			add_path(search, value, directory_for(search, before));
		else
			search_value(search, value);
		before = value;
		search->argument = MIN(search->argument + 1, NR_REGISTERS - 1);
	}
}

void recover_files(struct json_decoder *decoder, struct json_object *json, struct call *call)
{
	const char *program = json_text(json, "program") ?: json_text(json, "mapped");
	struct search search = { decoder, call, .serves = json_is_true(json, "serves") };

	search.cwd = own(&search, unescaped(json_text(json, "cwd") ?: ""));
	if (call->name)
		search_arguments(&search, json_at(json, "args"));
	search.argument = OF_RESULT;
	search_value(&search, json_text(json, "result") ?: "");
	search.argument = OF_NOTES;
	if (program)
		add_open_file(&search, -1, program, program + strlen(program));
	if (note_in(decoder, json, "arguments cut"))
		call->flags |= SYSBEAUTY_CALL_FEW_FILES;
}
