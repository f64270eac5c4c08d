#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Usage: later_abi.sh COMPILER [FLAG ...]
# Prints a definition for each entry of later_abi.txt that the target kernel's headers lack.
# Distributions take single ones into old kernels, and most are no macros that #ifdef could see.
set -eu

table=${0%.sh}.txt
known=$(awk '/^</ { printf "#if __has_include(%s)\n#include %s\n#endif\n", $1, $1 }' "$table" |
	"$@" -DKBUILD_MODNAME='"test"' -E -P -dD -x c -)

echo '#include <linux/types.h>'
printf '%s\n' "$known" | tr -cs 'A-Za-z0-9_' '\n' | awk '
	NR == FNR { known[$0]; next }
	/^(#|<|$)/ { next }
	$1 == "struct" { if (!($2 in known)) print $0 ";"; next }
	!($1 in known) { print "enum { " $1 " = " $2 " };" }' - "$table"
