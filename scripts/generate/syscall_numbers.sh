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

# The generic table gives some numbers through a second macro.
echo "$macros" | awk '
	{ macros[NR] = $2; value[$2] = $3 }
	END {
		for (i = 1; i <= NR; i++) {
			macro = macros[i]
			nr = value[macro] in value ? value[value[macro]] : value[macro]
			name = macro
			if (!sub(/^__NR_/, "", name) || nr !~ /^[0-9]+$/ ||
			    name ~ /^(x32|compat)_|syscalls$|syscall_max$|^arch_specific/)
				continue
			is_32bit = sub(/^ia32_/, "", name)
			printf "SB_NUMBER(%d, %d, \"%s\")\n", is_32bit, nr, name
		}
	}' | sort
