#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs in the guest that counts instructions. Usage: command.sh CALLS STUCK
# Prints rows of the command's table in docs/performance.md.
# shellcheck source-path=SCRIPTDIR disable=SC2317 # wait_for() calls its argument
set -euo pipefail
. "$(dirname "$0")/rows.sh"

calls=$1 stuck=$2
PARAMETERS=/sys/module/sysbeauty/parameters
N=2000

cpu_spent()
{
	sed -n 's/^usage_usec //p' /sys/fs/cgroup/bench/cpu.stat
}

# cost COMMAND...: in thousands of instructions, with its children, when the caches are warm.
cost()
{
	local before

	"$@" >/dev/null 2>&1
	before=$(cpu_spent)
	"$@" >text 2>&1
	echo $(($(cpu_spent) - before))
}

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

	wait_for grep -q Y $PARAMETERS/enabled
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

mkdir /sys/fs/cgroup/bench /dev/shm/bench
echo $$ >/sys/fs/cgroup/bench/cgroup.procs
cd /dev/shm/bench
mount -t tmpfs none /usr/lib/debug 2>/dev/null || true
modprobe sysbeauty enabled=N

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
echo "One run of metrics takes $(cost sysbeauty -o out.prom metrics) thousand instructions."
exit "$missed"
