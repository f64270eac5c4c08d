// SPDX-License-Identifier: GPL-2.0
/* Matches entries of the symbols parameter against symbols and demangled function names. */
#include <fnmatch.h>

#include "match.h"

/*
 * Returns true if @symbol equals @pattern or matches it as a glob. As in the module, the pattern f
 * also matches suffixed symbols such as f.cold and f@VERSION.
 */
bool symbol_matches(const char *pattern, const char *symbol)
{
	const char *rest = after(symbol, pattern);

	return (rest && (!*rest || *rest == '.' || *rest == '@')) || !fnmatch(pattern, symbol, 0);
}

/*
 * Returns a copy of @name without spaces, without a const after the parameters, and without the
 * bracketed parts whose opening bracket is in @openers. The caller frees it.
 */
static char *without(const char *name, const char *openers)
{
	char *plain = g_strdup(name), *to = plain;
	int depth = 0;

	for (const char *at = name; *at; at++) {
		const char *rest = after(at, "operator");
		/* Some brackets belong to the name: operator<<, operator(), Go's main.(*T).f. */
		size_t len = rest ? rest - at + (after(rest, "()") ? 2 : strspn(rest, "<>-=")) :
			     after(at, "(*") && at > name && at[-1] == '.' ? strcspn(at, ")") : 0;

		if (len && !depth) {
			len += at[len] == ')' && !rest;
			to = mempcpy(to, at, len);
			at += len - 1;
		} else if (after(at, " const") && !depth && at > name && at[-1] == ')') {
			at += strlen(" const") - 1;
		} else if (strchr(openers, *at) && (depth || at > name)) {
			depth++;
		} else if (depth && strchr(")>", *at) && strchr(openers, *at == ')' ? '(' : '<')) {
			depth--;
		} else if (!depth && *at != ' ') {
			*to++ = *at;
		}
	}
	*to = '\0';
	return plain;
}

/*
 * Returns true if @pattern matches @name, ignoring any leading scopes: both flush and Cache::flush
 * match store::Cache::flush. A pattern that begins with :: must match from the start of @name.
 */
static bool matches_an_end(const char *pattern, const char *name)
{
	const char *rooted = after(pattern, "::");

	if (rooted)
		return symbol_matches(rooted, name);
	for (const char *at = name; *at; at++) {
		const char *rest = after(at, pattern);
		bool is_start = at == name || (at - name >= 2 && after(at - 2, "::")) ||
				strchr("./", at[-1]);

		if (is_start && rest && (!*rest || is(rest, ".cold")))
			return true;
		if (is_start && strpbrk(pattern, "*?[") && !fnmatch(pattern, at, 0))
			return true;
	}
	return false;
}

/*
 * Returns true if @pattern matches the demangled @name. Parameters and template arguments are
 * compared only if @pattern has some.
 */
bool name_matches(const char *pattern, const char *name)
{
	static const char *const ignored[] = { "(<", "(", "<", "" };
	char *wanted = without(pattern, "");
	bool matches = false;

	for (size_t i = 0; i < ARRAY_SIZE(ignored) && !matches; i++) {
		char *plain = without(name, ignored[i]);

		/* Keep brackets only if the pattern has some, or it could match a type in them. */
		if (!i || strpbrk(wanted, "(<"))
			matches = matches_an_end(wanted, plain);
		free(plain);
	}
	free(wanted);
	return matches;
}
