#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs on the host. Usage: memory.sh SYSBEAUTY
# Prints each report's peak memory for a recording, and for one with ten times its churn.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/on_host.sh"

# make_recording KIND COUNT: that many processes which each sleep once on a lock, and whose exits
# are not seen; or that many addresses which one process wakes, and on which nobody waits; or that
# many unlocks, in processes that each make 900 of them.
make_recording()
{
	awk -v "kind=$1" -v "count=$2" 'BEGIN {
		print "{\"type\":\"header\",\"version\":1}"
		for (i = 1; i <= count; i++) {
			pid = kind == "processes" ? i + 1 : kind == "unlocks" ? int(i / 900) + 2 : 2
			address = kind == "addresses" ? 4096 + 4 * i : 4096
			printf "{\"type\":\"call\",\"state\":\"done\",\"ts_ns\":%d000,\"dur_ns\":500,", i
			printf "\"pid\":%d,\"tid\":%d,\"comm\":\"job\",\"name\":\"futex\",", pid, pid
			printf "\"args\":{\"uaddr\":\"%#x\"},\"raw\":[\"%#x\",\"%s\"],\"ret\":0,", address,
			       address, kind == "processes" ? "0x80" : "0x81"
			if (kind == "processes")
				printf "\"waited_ns\":500,\"sleep_ns\":400,"
			print "\"notes\":[],\"frames\":[{\"path\":\"/job\",\"function\":\"main\"}]}"
		}
	}' | "$sysbeauty" -i - -o "$dir/$1.$2.sb"
}

# peak_kib RECORDING REPORT
peak_kib()
{
	/usr/bin/time -o "$dir/peak" -f %M "$sysbeauty" -i "$dir/$1.sb" "$2" >/dev/null 2>"$dir/errors" ||
		cat "$dir/errors" >&2
	cat "$dir/peak"
}

# rows KIND COUNT WORDS REPORT...
rows()
{
	local report

	make_recording "$1" "$2"
	make_recording "$1" $((10 * $2))
	for report in "${@:4}"; do
		row "\`$report\`: $3" "$(peak_kib "$1.$2" "$report")" \
			"$(peak_kib "$1.$((10 * $2))" "$report")" 1.5
	done
}

echo '| KiB of memory at most | From | To | Ratio | At most | Goal |'
echo '|---|--:|--:|--:|--:|--:|'
rows processes 30000 "30,000 short processes, and 300,000" \
	summary latency locks contention top timeline flame record
rows addresses 20000 "20,000 addresses that nobody waited on, and 200,000" locks contention
rows unlocks 180000 "200 processes that each unlock 900 times, and 2,000" contention
exit "$missed"
