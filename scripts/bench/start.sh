#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs in a guest that keeps wall time. Usage: start.sh SHELL_COMMAND
# Prints a row of the command's table in docs/performance.md.
# shellcheck source-path=SCRIPTDIR
set -euo pipefail
. "$(dirname "$0")/rows.sh"

# delay TRACER...: the median of nine, in milliseconds, until the traced program reads the clock.
delay()
{
	local before

	for _ in {1..9}; do
		before=${EPOCHREALTIME/./}
		echo $((($("$@" date +%s%6N 2>/dev/null) - before) / 1000))
	done | sort -n | sed -n 5p
}

modprobe sysbeauty enabled=N
untraced=$(delay)
row "milliseconds until COMMAND starts: the shell command of release 0.1, and this" \
	$(($(delay sh "$1" --) - untraced)) $(($(delay sysbeauty --) - untraced)) 0.1
exit "$missed"
