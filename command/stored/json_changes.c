// SPDX-License-Identifier: GPL-2.0
/* What changes compares besides files, recovered from the text of a call's arguments. */
#include "config/words.h"
#include "json_decoder.h"

#define LAST_ERRNO	200

/* @text is like ["a", "b"..., ...], or else an address. */
static struct exec_list list_in(struct json_decoder *decoder, const char *text)
{
	const char *at = after(text, "[");
	GString *strings;

	if (!at)
		return (struct exec_list){};
	strings = g_string_new(NULL);
	while (*at == '"') {
		g_autofree char *quoted = g_strndup(at + 1, end_of_string(at) - at - 1);
		g_autofree char *bytes = unescaped(quoted);
		const char *end = end_of_string(at);

		g_string_append_c(g_string_append(strings, bytes), '\0');
		at = after(end, "\", ") ?: end + !!*end;
	}
	return (struct exec_list){ scratch_strings(decoder, strings), true, *at != ']' };
}

static long long number_after(const char *text, const char *label)
{
	return strtoll(after(strstr(text, label), label) ?: "0", NULL, 10);
}

static int error_in(const char *optval)
{
	const char *name = after(optval, "[");

	for (int number = 1; name && number < LAST_ERRNO; number++)
		if (strerrorname_np(number) && is(after(name, strerrorname_np(number)), "]"))
			return number;
	return 0;
}

void recover_compared(struct json_decoder *decoder, struct json_object *args, struct call *call)
{
	enum call_id id = call->name->id;
	const char *status = json_text(args, id == CALL_statx ? "buffer" : "statbuf");
	struct scratch *scratch = &decoder->scratch;

	if (id == CALL_execve || id == CALL_execveat) {
		scratch->exec.argv = list_in(decoder, json_text(args, "argv"));
		scratch->exec.variables = list_in(decoder, json_text(args, "envp"));
		call->exec = &scratch->exec;
	} else if (id == CALL_getsockopt && is(json_text(args, "optname"), "SO_ERROR")) {
		call->socket_error = error_in(json_text(args, "optval"));
	} else if (status && strstr(status, "_mode: S_IFREG")) {
		scratch->file_status = (struct sysbeauty_file_status){
			number_after(status, "_size: "), number_after(status, "_mtime: { tv_sec: "),
		};
		call->file_status = &scratch->file_status;
	}
}
