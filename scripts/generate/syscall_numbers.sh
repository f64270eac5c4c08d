#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Usage: syscall_numbers.sh COMPILER [FLAG ...]
# Prints SB_NUMBER(is_32bit, number, "name") for every syscall of the target kernel.
set -eu

macros=$("$@" -E -dM -x c - <<'END'
#include <asm/unistd.h>
#ifdef CONFIG_IA32_EMULATION
#include <asm/unistd_32_ia32.h>
#endif
END
)

echo "$macros" | awk '
	$2 !~ /^__NR_[a-z_0-9]+$/ || $3 !~ /^[0-9]+$/ || $2 ~ /syscalls$/ { next }
	sub(/^__NR_ia32_/, "", $2) { printf "SB_NUMBER(1, %d, \"%s\")\n", $3, $2; next }
	$2 !~ /^__NR_x32_/ { printf "SB_NUMBER(0, %d, \"%s\")\n", $3, substr($2, 6) }
'
