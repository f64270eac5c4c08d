#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs on the host, in CPU time. Usage: recording.sh RECORDING
# Prints rows of the command's table in docs/performance.md.
# shellcheck source-path=SCRIPTDIR
set -euo pipefail
. "$(dirname "$0")/rows.sh"

dir=$(mktemp -d)
trap 'rm -r "$dir"' EXIT
# Without callers, which jq would parse on each line and we only once.
sysbeauty -i "$1" format=json stack=0 syscalls=all,!exited,!delivered >"$dir/calls"
awk '{ line[NR] = $0 } END { for (i = 0; i < 100000; i++) print line[i % NR + 1] }' "$dir/calls" >"$dir/part"

# measure MILLIONS COMMAND...: prints milliseconds and KiB.
measure()
{
	for ((i = 0; i < 10 * $1; i++)); do
		cat "$dir/part"
	done | /usr/bin/time -f '%U %S %M' -o "$dir/time" "${@:2}" >"$dir/out"
	awk '{ print ($1 + $2) * 1000, $3 }' "$dir/time"
}

# shellcheck disable=SC2016 # jq's own
read -r jq _ < <(measure 1 jq -n 'reduce inputs as $call ({}; .[$call.name] += 1)')
read -r one one_kb < <(measure 1 sysbeauty -i - summary)
read -r ten ten_kb < <(measure 10 sysbeauty -i - summary)
row "milliseconds to count a million lines: \`jq\`, and \`summary\`" "$jq" "$one" 0.2
row "milliseconds of \`summary\`: a million lines, and ten" "$one" "$ten" 11
row "its KiB of memory" "$one_kb" "$ten_kb" 1.1
exit "$missed"
