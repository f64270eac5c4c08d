#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Usage: words.sh MODULE_DIR
# The words that the module takes, as C, so that help and completion need no module.
set -eu
cd "$1"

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
	echo "#define $1 \"$(LC_ALL=C sort -u | tr '\n' ' ')\""
}

grep -o '"%[a-z]\{2,\}"' filter/syscalls.c | tr -d '"' | words CLASSES
find decode syscalls -name '*.c' -exec sed -nE \
	-e 's/^[[:space:]]*(SB_ROW|CALL|SUBCALL|CLONE)\(([A-Z0-9_]+, )?([a-z0-9_]+),.*/\3/p' \
	-e 's/.*\[SB_ID_[A-Z]+\] = .*SB_TEXT\("([a-z]+)"\).*/\1/p' {} + | words SYSCALLS
sed -n 's/^[[:space:]]*\[\(FUTEX_[A-Z0-9_]*\)\].*/\1/p' syscalls/futexes.c | words FUTEX_OPS
