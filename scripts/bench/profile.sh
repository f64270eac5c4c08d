#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs in the guest that counts instructions, where a timer samples them evenly.
# Usage: profile.sh CALLS HEADERS. Prints where the instructions of five rows go.
# shellcheck source-path=SCRIPTDIR
set -euo pipefail
. "$(dirname "$0")/tracers.sh"

calls=$1 headers=$2

# profile KIND:N PARAMETER...
profile()
{
	local workload reader

	"$calls" -w go "$1" >/dev/null &
	workload=$!
	modprobe sysbeauty "${@:2}" buffer_size_kb=16384 pids=$workload
	cat $FILES/trace_pipe >text &
	reader=$!
	perf record -q -a -e cpu-clock -c 30011 -o samples 2>/dev/null &
	sleep 3
	finish $workload $! INT
	kill $reader
	wait
	echo "==> $1"
	perf script -i samples -F comm,ip,sym 2>/dev/null | awk '
		NR == FNR { if ($4 == "[sysbeauty]") ours[$3]; next }
		$1 !~ /^(calls|git|cat)$/ { next }
		{ where = $1 == "cat" ? "reader" : "task"; total++ }
		{ parts[where ($3 in ours ? ", in the module" : ", elsewhere")]++ }
		$3 in ours { parts["  " where " " $3]++ }
		END { for (part in parts) printf "%5.1f%% %s\n", 100 * parts[part] / total, part }
	' /proc/kallsyms - | sort -rn | sed -n 1,24p
	rmmod sysbeauty
}

prepare_guest
copy_files "$headers" 200
profile futex:10000 syscalls=futex
profile kill:10000 syscalls=kill
profile ioctl:10000 syscalls=ioctl
profile deep:3000 syscalls=futex stack=8
profile program:200 syscalls=all
