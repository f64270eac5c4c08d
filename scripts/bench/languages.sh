#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs in the guest that counts instructions. Usage: languages.sh BUILT
# Prints the tables of docs/languages.md.
# shellcheck source-path=SCRIPTDIR
set -euo pipefail
. "$(dirname "$0")/rows.sh"
. "$(dirname "$0")/costs.sh"

built=$1

# call_cost ARGUMENT...: of a call under twenty Python frames from ten files, in its thread.
# It prints that of code which is less than a second old, and that of older code.
call_cost()
{
	sysbeauty -q -e getppid -o /dev/null "$@" -- python3 -Sc 'import os, time
clock = time.thread_time_ns
def measure():
	start = clock()
	for _ in range(1000):
		os.getppid()
	time.sleep(0.2)
	return (clock() - start) // 1000
call = measure
for number in range(16):
	file = f"/srv/shop/lib/python3.11/site-packages/shop/part{number // 2}.py"
	file = call.__code__.co_filename if number % 2 else file
	call = eval(compile("lambda call=call: call() + 0", file, "eval"))
print(*(min(call() for _ in range(rounds)) for rounds in (2, 8)))'
}

# why_cost COUNT COMMAND...: for each of the COUNT threads or goroutines that COMMAND starts.
why_cost()
{
	local spent scene

	# The scene's own work is not to count.
	(echo $BASHPID >/sys/fs/cgroup/cgroup.procs && exec "${@:2}" "$1") >account &
	scene=$!
	until grep -qsx ready account; do sleep 0.5; done
	sleep 1
	spent=$(cost sysbeauty why $scene)
	wc -l <text >"lines.$1"
	grep -qE "^(idle: [0-9]{3,} threads|$1 goroutines like)" text && echo $((spent * 1000 / $1))
	kill -KILL $scene
	rm account
}

prepare_guest
read -r _ native < <(call_cost stack=32)
read -r young old < <(call_cost -k)
echo "A call with native callers alone takes $native instructions."
echo "In their code's first second, twenty Python frames add $((young - native))."
echo
echo '| | | At most |'
echo '|---|--:|--:|'
figure "instructions that twenty Python frames add to a call" $((old - native)) 3000
java=(java -Xmx64m -Xss256k -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp "$built" Bank)
threads=("$(why_cost 100 "${java[@]}")" "$(why_cost 1000 "${java[@]}")")
goroutines=("$(why_cost 10000 "$built/shelf")" "$(why_cost 100000 "$built/shelf")")
figure "lines of \`why\` for a JVM with 1,000 threads" "$(<lines.1000)" 40
figure "lines of \`why\` for 100,000 goroutines" "$(<lines.100000)" 40
echo
echo "| Instructions of \`why\` | From | To | Ratio | At most | Goal |"
echo '|---|--:|--:|--:|--:|--:|'
row "for a Java thread: among 100, and 1,000" "${threads[@]}" 1.2
row "for a goroutine: among 10,000, and 100,000" "${goroutines[@]}" 1.2
exit "$missed"
