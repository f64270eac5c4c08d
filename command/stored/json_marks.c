// SPDX-License-Identifier: GPL-2.0
/* JSON has display text without its marks, so this puts them where the module would. */
#include <fnmatch.h>

#include "config/words.h"
#include "json_decoder.h"

#define CONSTANT_MAX	80

static const struct {
	const char *prefix, *endings;
} shortened[] = {
#include "short_names.def"
};

/* Returns the length of the prefix that show_prefix=N drops from a constant, or 0. */
static size_t prefix_length(const char *name)
{
	static GHashTable *lengths;

	if (!lengths) {
		lengths = g_hash_table_new(g_str_hash, g_str_equal);
		for (size_t i = 0; i < ARRAY_SIZE(shortened); i++) {
			char **endings = g_strsplit(shortened[i].endings, " ", -1);

			for (char **ending = endings; *ending; ending++)
				g_hash_table_insert(lengths,
						    g_strconcat(shortened[i].prefix, *ending, NULL),
						    GSIZE_TO_POINTER(strlen(shortened[i].prefix)));
			g_strfreev(endings);
		}
	}
	if (after(name, "SIGRT_"))
		return strlen("SIG");
	return GPOINTER_TO_SIZE(g_hash_table_lookup(lengths, name));
}

static void add_span(GString *marked, enum sysbeauty_mark mark, const char *text, size_t len)
{
	g_string_append_c(marked, mark);
	g_string_append_len(marked, text, (gssize)len);
	g_string_append_c(marked, SYSBEAUTY_MARK_END);
}

static void add_constant(GString *marked, const char *word, size_t len)
{
	char name[CONSTANT_MAX];
	size_t kept = 0, dropped;

	g_strlcpy(name, word, MIN(len + 1, sizeof(name)));
	dropped = prefix_length(name);
	/* The perf ioctls keep their first word. */
	if (after(name, "PERF_EVENT_IOC_")) {
		kept = strlen("PERF_");
		dropped = strlen("EVENT_IOC_");
	}
	g_string_append_len(marked, word, (gssize)kept);
	if (dropped)
		add_span(marked, SYSBEAUTY_MARK_PREFIX, word + kept, dropped);
	g_string_append_len(marked, word + kept + dropped, (gssize)(len - kept - dropped));
}

/* A string, an fd's path and a thread's name are the program's own, and stay as they are. */
static bool starts_quote(const char *start, const char *text)
{
	if (*text == '<')
		return text[1] != '<' && (text == start || text[-1] != '<') &&
		       !after(text, "<NETLINK:[");
	return *text == '"' ||
	       (*text == '(' && text - start > 1 && text[-1] == ' ' && g_ascii_isdigit(text[-2]));
}

static size_t length_of_quoted(const char *text)
{
	const char *end = *text == '"' ? "\"" : *text == '<' ? ">" : ")";
	size_t len = 1;

	while (text[len] && text[len] != *end)
		len += text[len] == '\\' && text[len + 1] ? 2 : 1;
	return len + !!text[len];
}

static void add_words(GString *marked, const char *value, const char *end)
{
	size_t len;

	for (const char *at = value; at < end; at += len) {
		for (len = 0; g_ascii_isalnum(at[len]) || at[len] == '_';)
			len++;
		if (g_ascii_isupper(*at)) {
			add_constant(marked, at, len);
			continue;
		}
		len = starts_quote(value, at) ? length_of_quoted(at) : len ?: 1;
		g_string_append_len(marked, at, (gssize)len);
	}
}

/* Adds "{ st_mode: M, st_size: N, MORE }" as the module marks it. Returns false for other text. */
static bool add_status(GString *marked, const char *value)
{
	const char *mode = strstr(value, "_mode: "), *size = strstr(value, "_size: ");
	const char *rest = after(size ? strchr(size, ',') : NULL, ", ");

	if (!(after(value, "{ st_mode: ") || after(value, "{ stx_mask: ")) || !mode || !rest ||
	    mode > size || !ends_with(rest, " }"))
		return false;
	mode += strlen("_mode: ");
	g_string_append_printf(marked, "{ %c", SYSBEAUTY_MARK_DETAIL);
	add_words(marked, value + strlen("{ "), mode);
	g_string_append_c(marked, SYSBEAUTY_MARK_END);
	add_words(marked, mode, rest);
	g_string_append_c(marked, SYSBEAUTY_MARK_REST);
	add_words(marked, rest, rest + strlen(rest) - strlen(" }"));
	g_string_append_printf(marked, "%c }", SYSBEAUTY_MARK_END);
	return true;
}

static void add_value(GString *marked, const char *value)
{
	const char *words = after(value, "-1 E") ? strchr(value + strlen("-1 E"), ' ') : NULL;

	if (words && !after(words, " Unknown error")) {
		add_words(marked, value, words);
		add_span(marked, SYSBEAUTY_MARK_DETAIL, words, strlen(words));
	} else if (*value != '{' || !add_status(marked, value)) {
		add_words(marked, value, value + strlen(value));
	}
}

/* Takes @strings, and keeps its bytes for as long as the event lasts. */
struct strings scratch_strings(struct json_decoder *decoder, GString *strings)
{
	size_t size = strings->len;
	char *bytes = g_string_free(strings, false);

	return (struct strings){ scratch_own(&decoder->scratch, bytes), size };
}

/* Returns NULL unless @key has a string. */
const char *marked_text(struct json_decoder *decoder, struct json_object *json, const char *key)
{
	const char *text = harmless_text(decoder, json, key);
	GString *marked;

	if (!text)
		return NULL;
	marked = g_string_new(NULL);
	add_value(marked, text);
	return scratch_strings(decoder, marked).start;
}

/* 0 is a real fd, so show_zeros=N keeps an argument that is one. */
static bool is_needless_zero(const char *name, const char *value)
{
	const char *digits = after(value, "0x") ?: value;

	if (!is(value, "NULL") && (!*digits || digits[strspn(digits, "0")]))
		return false;
	return fnmatch("*fd", name, 0) && !after(name, "fd") && !is(name, "fildes") &&
	       !is(name, "mqdes");
}

/* The module goes by an argument's type. JSON has only its name, so fewer are left out here. */
static bool is_detail(const char *name, const char *value, const struct call *call)
{
	if (call->result == -EFAULT)
		return false;
	if (after(value, "0x"))
		return is_among(name, "buf buff ubuf buffer statbuf dirent envp");
	if (*value == '0')
		return !value[1] && is_among(name, "flags flag options");
	return is(value, "AT_FDCWD") || (!call->error && is(name, "sigsetsize"));
}

struct strings marked_arguments(struct json_decoder *decoder, struct json_object *args,
				const struct call *call)
{
	struct json_object_iter each;
	GString *marked;

	if (!json_object_is_type(args, json_type_object))
		return (struct strings){};
	marked = g_string_new(NULL);
	json_object_object_foreachC(args, each) {
		const char *value = harmless_value(decoder, each.val) ?: "";
		bool is_zero = is_needless_zero(each.key, value);
		bool is_minor = is_detail(each.key, value, call);

		g_string_append(marked,
				scratch_harmless(&decoder->scratch, each.key, strlen(each.key)));
		g_string_append_c(marked, '\0');
		if (is_zero)
			g_string_append_c(marked, SYSBEAUTY_MARK_ZERO);
		if (is_minor)
			add_span(marked, SYSBEAUTY_MARK_DETAIL, value, strlen(value));
		else
			add_value(marked, value);
		if (is_zero)
			g_string_append_c(marked, SYSBEAUTY_MARK_END);
		g_string_append_c(marked, '\0');
	}
	return scratch_strings(decoder, marked);
}

/* The notes of the callers and of the cause are left out, since they have keys of their own. */
struct strings marked_notes(struct json_decoder *decoder, struct json_object *notes)
{
	GString *marked = g_string_new(NULL);

	for (size_t i = 0; i < json_length(notes); i++) {
		const char *note = harmless_value(decoder, json_element(notes, i));

		if (!note || after(note, "at ") || after(note, "because ") ||
		    after(note, "likely because "))
			continue;
		if (after(note, "likely callers") ||
		    ends_with(note, " is too large for the symbol cache"))
			add_span(marked, SYSBEAUTY_MARK_CALLERS, note, strlen(note));
		else
			g_string_append(marked, note);
		g_string_append_c(marked, '\0');
	}
	return scratch_strings(decoder, marked);
}
