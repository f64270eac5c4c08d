// SPDX-License-Identifier: GPL-2.0
/* Whether an entry of symbols= means a function. */
#include <fnmatch.h>

#include "match.h"

/* As in the module: f stands for f.cold and f@VERSION too. */
bool symbol_matches(const char *pattern, const char *symbol)
{
	const char *rest = after(symbol, pattern);

	return (rest && (!*rest || *rest == '.' || *rest == '@')) || !fnmatch(pattern, symbol, 0);
}

/* A copy without spaces, and without what is within the brackets that @openers has. */
static char *without(const char *name, const char *openers)
{
	char *plain = g_strdup(name), *to = plain;
	int depth = 0;

	for (const char *at = name; *at; at++) {
		const char *rest = after(at, "operator");
		/* Brackets that are part of a name: operator<<, operator(), Go's main.(*T).f. */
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

/* Scopes may be left out in front: flush and Cache::flush both mean store::Cache::flush. */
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

/* @name is demangled. Its parameters and template arguments count only if @pattern has any. */
bool name_matches(const char *pattern, const char *name)
{
	static const char *const ignored[] = { "(<", "(", "<", "" };
	char *wanted = without(pattern, "");
	bool matches = false;

	for (size_t i = 0; i < ARRAY_SIZE(ignored) && !matches; i++) {
		char *plain = without(name, ignored[i]);

		/* In the fuller forms, the end of a name may be that of a parameter's type. */
		if (!i || strpbrk(wanted, "(<"))
			matches = matches_an_end(wanted, plain);
		free(plain);
	}
	free(wanted);
	return matches;
}
