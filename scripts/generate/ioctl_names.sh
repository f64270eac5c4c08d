#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Usage: ioctl_names.sh COMPILER [FLAG ...]
# Prints a table entry for every perf and tty command of the target kernel.
set -eu

macros=$("$@" -E -dM -x c - <<'END'
#include <asm/ioctls.h>
#include <uapi/linux/perf_event.h>
END
)

echo "$macros" | awk '
	$2 ~ /^(PERF_EVENT_IOC_|TIOC|TC|FIO)/ && $3 ~ /^(_IO|0x5[45]..$)/ {
		printf "SB_NAME_AS(%s, (u32)%s),\n", $2, $2
	}
'
