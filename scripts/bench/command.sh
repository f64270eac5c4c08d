#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs in the guest that counts instructions. Usage: command.sh CALLS STUCK RECORDING
# Prints rows of the command's table in docs/performance.md.
# shellcheck source-path=SCRIPTDIR disable=SC2317 # wait_for() calls its argument
set -euo pipefail
. "$(dirname "$0")/rows.sh"
. "$(dirname "$0")/costs.sh"

calls=$1 stuck=$2 recording=$3
PARAMETERS=/sys/module/sysbeauty/parameters
N=2000

wait_for()
{
	until "$@"; do sleep 0.05; done
}

has_lines()
{
	(($(wc -l <text) >= $1))
}

# line_cost PID: what that reader spends on a line.
line_cost()
{
	local before after lines

	wait_for grep -qE 'poll|pipe_read' "/proc/$1/stack"
	"$calls" futex:100 >/dev/null
	sleep 1
	lines=$(wc -l <text)
	read -r before _ <"/proc/$1/schedstat"
	"$calls" futex:$N >/dev/null
	wait_for has_lines $((lines + 8 * N))
	sleep 0.2
	read -r after _ <"/proc/$1/schedstat"
	grep LOST text >&2 && exit 1
	echo $(((after - before) / ($(wc -l <text) - lines)))
	kill "$1"
}

# why_cost THREADS: with ten fds for each.
why_cost()
{
	local spent

	mkfifo ready
	(ulimit -n 200000 && exec "$stuck" crowd "$1" >ready) &
	cat ready
	sleep 1
	spent=$(cost sysbeauty why $!)
	grep -q "^$1 threads like" text && echo $((spent * 1000 / $1))
	kill $!
	rm ready
}

# lines COUNT: that many calls. They have no callers, which jq would parse each time and we once.
lines()
{
	sysbeauty -i "$recording" format=json stack=0 syscalls=all,!exited,!delivered |
		awk -v "count=$1" '{ line[NR] = $0 } END { while (count--) print line[count % NR + 1] }'
}

# cost_of_a_line FILE COMMAND...: without that of starting. COMMAND takes a file as its last word.
cost_of_a_line()
{
	echo $((($(cost "${@:2}" "$1") - $(cost "${@:2}" one)) * 1000 / ($(wc -l <"$1") - 1)))
}

# peak_kib ARGUMENT...: the least of three runs, since how much of the libraries is mapped varies.
peak_kib()
{
	for _ in 1 2 3; do
		/usr/bin/time -o peak -f %M sysbeauty "$@" >/dev/null
		cat peak
	done | sort -n | sed -n 1p
}

# call_cost ARGUMENT...: of a futex call in a tight loop, with all that the machine does for it.
call_cost()
{
	sysbeauty -q "$@" -- "$calls" futex:$N 2>errors | awk '{ printf "%d", ($3 > $4 ? $3 : $4) }'
	! grep . errors >&2
}

# calls_in RECORDING
calls_in()
{
	sysbeauty -i "$1" summary | awk '$1 == "futex" { print $2 }'
}

# tokens_kib COUNT: the peak memory of a trace in which a program uses 8 * COUNT epoll tokens.
tokens_kib()
{
	peak_kib -q -o text -e epoll_ctl,epoll_wait,exited "$calls" -s "tokens:$1" >least
	(($(grep -c 'ready: [0-9]' text) == 8 * $1)) && cat least
}

prepare_guest

echo '| Instructions for each futex call | | At most |'
echo '|---|--:|--:|'
figure "\`record\` to \`.sb\`, with callers" "$(call_cost -o few.sb record)" 10000
figure "\`top\`" "$(call_cost -o text top)" 3000
sysbeauty -q -o many.sb record -- "$calls" futex:$((3 * N)) >/dev/null
figure "\`-i FILE.sb summary\`" \
	$((($(cost sysbeauty summary -i many.sb) - $(cost sysbeauty summary -i few.sb)) * 1000 /
	   ($(calls_in many.sb) - $(calls_in few.sb)))) 2000
echo
echo "Such a call takes $(($(stat -c %s many.sb) / $(calls_in many.sb))) bytes of the file."
echo

echo '| | From | To | Ratio | At most | Goal |'
echo '|---|--:|--:|--:|--:|--:|'
row "thousands of instructions to trace \`true\`: \`strace -f\`, and this" \
	"$(cost strace -f -o /dev/null true)" "$(cost sysbeauty -q -o /dev/null true)" 3.5 1

lines 1 >one
lines 4000 >few
lines 40000 >many
ours=$(cost_of_a_line few sysbeauty summary -i)
# shellcheck disable=SC2016 # jq's own
row "instructions to count a line of JSON by name: \`jq\`, and \`summary\`" \
	"$(cost_of_a_line few jq -n 'reduce inputs as $call ({}; .[$call.name] += 1)')" "$ours" \
	0.27 0.2
row "instructions of \`summary\` for a line: among 4,000, and 40,000" \
	"$ours" "$(cost_of_a_line many sysbeauty summary -i)" 1.1
row "its KiB of memory for those" "$(peak_kib summary -i few)" "$(peak_kib summary -i many)" 1.1
row "KiB of memory for a trace with 8,000 epoll tokens, and 80,000" \
	"$(tokens_kib 1000)" "$(tokens_kib 10000)" 1.5

sysbeauty -q syscalls=futex,epoll_wait,epoll_ctl comms=calls buffer_size=64M >text &
ours=$(line_cost $!)
wait
rmmod sysbeauty
modprobe sysbeauty syscalls=futex comms=calls buffer_size_kb=65536
cat /sys/kernel/debug/sysbeauty/trace_pipe >text &
row "instructions in the reader for a line: \`cat\`, and this" "$(line_cost $!)" "$ours" 1.1

strace -o asked -e trace=sendto sysbeauty -q -o text -k format=json ls -lR /etc/apt >/dev/null
row "with \`-k\`: distinct addresses among $(jq '.frames[]?.address' text | wc -l), and look-ups" \
	"$(jq -c '.frames[]? | [.path, .address]' text | sort -u | wc -l)" "$(grep -c ^sendto asked)" 1

row "instructions of \`why\` for a thread and ten fds: among 1,000 threads, and 10,000" \
	"$(why_cost 1000)" "$(why_cost 10000)" 1.2

echo all >$PARAMETERS/syscalls
echo >$PARAMETERS/comms
ls -lR /etc/apt >/dev/null
echo
echo "One run of metrics takes $(cost sysbeauty -o out.prom metrics) thousand instructions."
exit "$missed"
