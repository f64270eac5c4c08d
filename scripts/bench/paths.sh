#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs on the host. Usage: paths.sh SYSBEAUTY
# Prints the time and the memory of explain and breakdown, for one and for ten million events.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/on_host.sh"

# make_recording MILLIONS: a server takes each request on a new connection, and asks a store.
make_recording()
{
	awk -v "count=$(($1 * 1000000 / 8))" '
	function use(tid, name, ends, serves) {
		printf "{\"type\":\"call\",\"state\":\"done\",\"ts_ns\":%d000,\"dur_ns\":1,", ++now
		printf "\"pid\":%d,\"tid\":%d,\"comm\":\"t%d\",\"name\":\"%s\",", tid, tid, tid, name
		printf "\"args\":{\"fd\":\"3<TCP:[%s]>\"},\"ret\":1,\"serves\":%s}\n", ends, serves
	}
	function wake(tid, waker) {
		printf "{\"type\":\"sleep\",\"ts_ns\":%d000,\"dur_ns\":%d000,\"sleep_ns\":%d000,",
		       left[tid], now + 1 - left[tid], now + 1 - left[tid]
		printf "\"pid\":%d,\"tid\":%d,\"comm\":\"t%d\",\"call\":\"epoll_wait\",", tid, tid, tid
		printf "\"watched_ns\":1000,\"ran_ns\":%d000,\"woken_by\":\"thread\",", back[tid]
		printf "\"waker\":{\"pid\":%d,\"tid\":%d}}\n", waker, waker
		back[tid] = ++now
	}
	BEGIN {
		print "{\"type\":\"header\",\"version\":1}"
		now = left[2] = left[3] = back[2] = back[3] = 1
		for (i = 0; i < count; i++) {
			client = "10.0.0.1:80 10.0." int(i / 60000) ".2:" 1024 + i % 60000
			use(2, "read", client, "true")
			use(2, "write", "10.0.0.1:9 10.0.0.1:5432", "false")
			left[2] = ++now
			wake(3, 2)
			use(3, "read", "10.0.0.1:5432 10.0.0.1:9", "true")
			now += i == 1000 ? 50000 : i % 100
			use(3, "write", "10.0.0.1:5432 10.0.0.1:9", "true")
			left[3] = ++now
			wake(2, 3)
			use(2, "read", "10.0.0.1:9 10.0.0.1:5432", "false")
			use(2, "write", client, "true")
		}
	}' | "$sysbeauty" -i - -o "$dir/$1.sb"
}

# measure MILLIONS REPORT PATTERN: prints milliseconds of CPU time, and KiB of memory at most.
measure()
{
	/usr/bin/time -o "$dir/time" -f '%U %S %M' "$sysbeauty" -i "$dir/$1.sb" -p 2 follow=N "$2" >"$dir/text"
	grep -q "$3" "$dir/text" && awk '{ print ($1 + $2) * 1000, $3 }' "$dir/time"
}

# rows REPORT PATTERN
rows()
{
	local few many

	read -ra few < <(measure 1 "$@")
	read -ra many < <(measure 10 "$@")
	row "\`$1\`: nanoseconds for an event" "${few[0]}" $((many[0] / 10)) 1.5
	row "\`$1\`: KiB of memory at most" "${few[1]}" "${many[1]}" 1.5
}

make_recording 1
make_recording 10
echo '| From one million events to ten million | From | To | Ratio | At most | Goal |'
echo '|---|--:|--:|--:|--:|--:|'
rows explain '50.0 ms  t3/3.*running.*the largest'
rows breakdown running
exit "$missed"
