#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs in the guest that counts instructions. Usage: catch.sh CALLS
# Prints the table of docs/catch.md: what catch adds, with its default triggers, to the whole machine.
# shellcheck source-path=SCRIPTDIR
set -euo pipefail
. "$(dirname "$0")/rows.sh"
. "$(dirname "$0")/costs.sh"
. "$(dirname "$0")/web.sh"

calls=$1
N_CALLS=100000 N_REQUESTS=5000 IDLE_SECONDS=100 HISTORY_BYTES=$((1 << 20))

start_catch()
{
	sysbeauty -o saved catch >caught 2>told &
	catcher=$!
	until grep -q 'keeping the last' told; do sleep 0.1; done
}

stop_catch()
{
	kill -INT $catcher
	wait $catcher
}

# unit_cost KIND:N: in instructions of all tasks.
unit_cost()
{
	"$calls" "$1" | awk '{ printf "%d\n", ($4 > $3 ? $4 : $3) }'
}

# request_cost LOAD SERVER...
request_cost()
{
	"${@:2}" >/dev/null &
	await_server
	LOAD=$1 unit_cost load:$N_REQUESTS
	kill $!
	wait $! || true
}

# Sets spent, without starting a process whose wait would be news to catch.
read_spent()
{
	local line

	spent=0
	while read -ra line; do
		[[ ${line[0]} != cpu* ]] || spent=$((spent + line[7]))
	done </proc/schedstat
}

# In millionths of a CPU that runs a thousand million instructions in a second.
idle_cost()
{
	local before

	read_spent
	before=$spent
	sleep $IDLE_SECONDS
	read_spent
	echo $(((spent - before) / IDLE_SECONDS / 1000))
}

measure()
{
	unit_cost futex:$N_CALLS
	unit_cost pipe:$N_CALLS
	request_cost "$REDIS_LOAD" "${REDIS[@]}"
	request_cost "$NGINX_LOAD" "${NGINX[@]}"
	idle_cost
}

# In tenths of a byte. dd fills all of a small history, so its lines tell how many calls fit.
bytes_of_a_call()
{
	modprobe -r sysbeauty
	modprobe sysbeauty 'syscalls=!all' keep=1h history_size_kb=$((HISTORY_BYTES / 1024))
	dd if=/dev/zero of=/dev/null bs=1 count=200000 status=none
	echo $((HISTORY_BYTES * 10 / $(grep -cE 'dd/[0-9]+ (read|write)\(' /sys/kernel/debug/sysbeauty/history)))
}

# cost_row TITLE UNTRACED VALUE BOUND GOAL UNIT DIVISOR
cost_row()
{
	awk -v title="$1" -v base="$2" -v value="$3" -v bound="$4" -v goal="$5" -v unit="$6" -v by="$7" 'BEGIN {
		value /= by
		missed = value <= 0 || value > bound
		printf "| %s | %s | %g%s | %g%s%s | %g%s%s |\n", title, base, value, unit, bound, unit,
		       missed ? " MISSED" : "", goal, unit, (value > goal ? ", not reached" : "")
		exit missed
	}' || missed=1
}

permille()
{
	echo $(((with[$1] - without[$1]) * 1000 / without[$1]))
}

prepare_guest
prepare_web_server
measure >untraced
start_catch
measure >traced
stop_catch
mapfile -t without <untraced
mapfile -t with <traced
[[ ! -s caught ]] || cat caught
echo '| What catch adds | Untraced | Added | At most | Goal |'
echo '|---|--:|--:|--:|--:|'
cost_row 'instructions of a futex call that wakes nobody' "${without[0]}" $((with[0] - without[0])) 300 180 '' 1
cost_row 'the same for a read or a write on a pipe' "${without[1]}" $((with[1] - without[1])) 300 180 '' 1
cost_row "a \`GET\` from redis, with its client" "${without[2]}" "$(permille 2)" 10 5 % 10
cost_row 'a file from nginx, with its client' "${without[3]}" "$(permille 3)" 10 5 % 10
cost_row 'bytes of history for an ordinary call' '' "$(bytes_of_a_call)" 16 8 '' 10
cost_row 'an idle machine, as a part of one CPU' '' $((with[4] - without[4])) 0.1 0.1 % 10000
exit "$missed"
