#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs on the host. Usage: changes.sh SYSBEAUTY
# Prints the time that changes takes for a call, in runs of 100,000 calls and of a million.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/on_host.sh"

# make_recording NAME CALLS FIRST_PID FAILS: a build whose jobs each have a source file and a
# temporary file of their own. With FAILS, the source file in the middle is missing.
make_recording()
{
	awk -v "jobs=$(($2 / 10))" -v "first=$3" -v "fails=$4" '
	function call(name, args, rest) {
		printf "{\"type\":\"call\",\"state\":\"done\",\"ts_ns\":%d000,\"dur_ns\":500,", ++now
		printf "\"pid\":%d,\"tid\":%d,\"comm\":\"cc\",", pid, pid
		printf "\"name\":\"%s\",\"args\":{%s},%s}\n", name, args, rest
	}
	function opens(path, flags, rest) {
		call("open", "\"filename\":\"\\\"" path "\\\"\"", "\"raw\":[\"0\",\"" flags "\"]," rest)
	}
	BEGIN {
		print "{\"type\":\"header\",\"version\":1}"
		for (i = 0; i < jobs; i++) {
			pid = first + i
			source = "/src/s" i ".c"
			temporary = sprintf("/tmp/cc%06x.s", pid)
			opens(source, "0", fails && i == jobs / 2 ? "\"ret\":-2,\"error\":\"ENOENT\"" : "\"ret\":3")
			opens(temporary, "0xc2", "\"ret\":4")
			for (turn = 0; turn < 4; turn++) {
				call("read", "\"fd\":\"3<" source ">\"", "\"ret\":1")
				call("write", "\"fd\":\"4<" temporary ">\"", "\"ret\":1")
			}
		}
	}' | "$sysbeauty" -i - -o "$dir/$1.sb"
}

# cost CALLS TURNS: nanoseconds of CPU time for each call of the two runs.
cost()
{
	make_recording good "$1" 1000000 0
	make_recording bad "$1" 2000000 1
	# shellcheck disable=SC2016 # the inner shell's
	/usr/bin/time -o "$dir/time" -f '%U %S' bash -c \
		'for ((i = 0; i < $2; i++)); do "$0" -i "$1/good.sb" -i "$1/bad.sb" changes; done' \
		"$sysbeauty" "$dir" "$2" >"$dir/text"
	grep -q "first part at open /src/s$(($1 / 20)).c" "$dir/text" && ! grep -q /tmp/cc "$dir/text" &&
		awk -v "calls=$((2 * $1 * $2))" '{ printf "%d", ($1 + $2) * 1e9 / calls }' "$dir/time"
}

echo '| From 100,000 calls in each run to a million | From | To | Ratio | At most | Goal |'
echo '|---|--:|--:|--:|--:|--:|'
row "\`changes\`: nanoseconds for a call" "$(cost 100000 10)" "$(cost 1000000 1)" 2 1.5
exit "$missed"
