// SPDX-License-Identifier: GPL-2.0
/* Turns a symbol into the name that its function has in the source code. */
#include "helper.h"

/* Otherwise libiberty declares a basename() that conflicts with the C library's. */
#define HAVE_DECL_BASENAME 1
#include <demangle.h>

/* The suffixes of cloned or split functions, and the @ that begins a symbol version. */
static const char *const suffixes[] = {
	".isra.", ".constprop.", ".part.", ".cold", ".lto_priv.", ".llvm.", ".localalias",
	".__uniq.", ".specialized.", "@",
};

static void cut_at(char *name, const char *suffix)
{
	char *at = strstr(name, suffix);

	if (at && at > name)
		*at = '\0';
}

static void drop_abi_tags(char *name)
{
	for (char *tag, *end; (tag = strstr(name, "[abi:")) && (end = strchr(tag, ']'));)
		memmove(tag, end + 1, strlen(end + 1) + 1);
}

/*
 * Writes the demangled form of @symbol, without compiler suffixes, to @name, which holds NAME_SIZE
 * bytes. If @is_go is true, only .abi0 is removed, because dots are a normal part of Go names.
 */
void put_readable(char *name, const char *symbol, bool is_go)
{
	char *stem = g_strdup(symbol), *readable;

	for (size_t i = 0; i < ARRAY_SIZE(suffixes) && !is_go; i++)
		if (!after(stem, "_ZN") || !strstr(stem, "$") || is(suffixes[i], ".llvm."))
			cut_at(stem, suffixes[i]);
	cut_at(stem, ".abi0");
	readable = cplus_demangle(stem, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
	if (readable)
		drop_abi_tags(readable);
	if (snprintf(name, NAME_SIZE, "%s", readable ?: stem) >= NAME_SIZE)
		memcpy(name + NAME_SIZE - sizeof("..."), "...", sizeof("..."));
	free(readable);
	free(stem);
}
