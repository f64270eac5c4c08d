#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Usage: words.sh MODULE_DIR
# The words that the module knows, as C, so that help, completion and -i need no module.
set -eu
cd "$1"
export LC_ALL=C

echo "#define VERSION \"$(sed -n 's/^PACKAGE_VERSION=//p' ../dkms.conf)\""

awk '
BEGIN { printf "#define PARAMETERS" }
/^PARAMETER\(/ { text = ""; is_open = 1 }
is_open { text = text $0 }
is_open && /\);$/ {
	is_open = 0
	split(text, names, /[(,]/)
	split(text, strings, "\"")
	choices = text ~ /BOOL/ ? "Y N" : text ~ /EITHER/ ? strings[6] " " strings[8] : ""
	printf " { \"%s\", \"%s\", \"%s\" },", names[2], strings[4], choices
}
END { print "" }' params.c

# words NAME: standard input, as one string
words()
{
	echo "#define $1 \"$(sort -u | tr '\n' ' ')\""
}

# NAME FLAGS, for each row. A row of the network's table gets its class from its macro.
rows()
{
	find decode -name '*.c' -exec sed -nE \
		-e 's/^[[:space:]]*(\[.*\] = )?SB_ROW\(([a-z0-9_]+), ([^,]*),.*/\2 \3/p' \
		-e 's/^[[:space:]]*CALL\([A-Z0-9_]+, ([a-z0-9_]+),.*/\1 SB_NETWORK/p' {} + |
		grep -v '^name '
	sed -n 's/^[[:space:]]*OPERATION(\([A-Z0-9_]*\).*/io_uring:\1/p' decode/io_uring/operations.c
	printf '%s\n' 'delivered SB_SIGNAL' 'exited SB_PROCESS'
}

grep -o '"%[a-z_]\{2,\}"' filter/syscalls.c | tr -d '"' | words CLASSES
rows | cut -d' ' -f1 | words SYSCALLS
rows | awk '{ for (i = 2; i <= NF; i++) if ($i ~ /^SB_/) print $1 "%" tolower(substr($i, 4)) }' |
	words CLASS_MEMBERS
sed -n 's/^[[:space:]]*OP(\(FUTEX_[A-Z0-9_]*\)).*/\1/p' decode/futex/futex.c | words FUTEX_OPS

# LONG:SHORT. A type names its table and its prefix; a table that no type names is printed by hand,
# with a prefix that its file passes to a function or has in a macro.
find decode -name '*.c' -exec awk '
function shorten(table, prefix,    count, i, names) {
	count = split(members[table], names, " ")
	for (i = 1; i <= count; i++)
		if (index(names[i], prefix) == 1 && length(prefix) > length(best[names[i]]))
			best[names[i]] = prefix
}
function table_named(name) {
	return (FILENAME, name) in members ? FILENAME SUBSEP name : name
}
FNR == 1 { table = named = "" }
/SB_URING_FLAGS\(/ { prefixes[FILENAME] = prefixes[FILENAME] " IORING_" }
/struct sb_(name|operation) [a-z0-9_]+(\[| = SB_NAME)/ {
	table = $0
	sub(/(\[| =).*/, "", table)
	sub(/.* /, "", table)
	table = /static/ ? FILENAME SUBSEP table : table
	file_of[table] = FILENAME
}
table != "" {
	for (rest = $0; match(rest, /(SB_NAME|SB_NAME_AS|OP|CAP|FUTEX2_SIZE)\([A-Za-z0-9_]+|SB_NAME_IN\([^,]*, [A-Za-z0-9_]+/); ) {
		name = substr(rest, RSTART, RLENGTH)
		rest = substr(rest, RSTART + RLENGTH)
		sub(/.*[( ]/, "", name)
		members[table] = members[table] " " name
	}
}
match($0, /(SB_ENUM\(|SB_FLAGS\(|\.names = )[a-z0-9_]+/) {
	named = substr($0, RSTART, RLENGTH)
	sub(/.*[( ]/, "", named)
	named = table_named(named)
	is_typed[named]
}
match($0, /\.prefix = "[A-Z0-9_]+"/) {
	prefix = substr($0, RSTART + 11, RLENGTH - 12)
	owner = /^#define/ ? FILENAME : named
	prefixes[owner] = prefixes[owner] " " prefix
}
match($0, /[a-z0-9_]+, "[A-Z0-9_]+_"/) {
	split(substr($0, RSTART, RLENGTH), parts, /[, "]+/)
	is_typed[table_named(parts[1])]
	prefixes[table_named(parts[1])] = parts[2]
	prefixes[FILENAME] = prefixes[FILENAME] " " parts[2]
}
/};$|= SB_NAME.*;$/ { table = named = "" }
END {
	for (table in members) {
		count = split(prefixes[table in is_typed ? table : file_of[table]], found, " ")
		for (j = 1; j <= count; j++)
			shorten(table, found[j])
	}
	for (name in best)
		if (best[name] != "")
			print name ":" substr(name, length(best[name]) + 1)
}' {} + | words SHORT_NAMES
