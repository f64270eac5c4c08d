#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs in a guest with two CPUs that keep wall time. Usage: losses.sh CALLS
# Prints the table of losses in docs/performance.md, and fails if there was one.
set -euo pipefail

calls=$1 missed=0

# row TITLE AT_LEAST ARG...: the command with default settings, writing to a file.
row()
{
	local lines lost

	sysbeauty -o text "${@:3}" </dev/zero >/dev/null 2>errors
	lines=$(grep -c '^[ 0-9.]*(' text)
	lost=$(sed -n 's/.* \([0-9]*\) calls were lost.*/\1/p' errors)
	echo "| $1 | $lines | ${lost:-0} |"
	((lines >= $2 && ${lost:-0} == 0)) || missed=1
}

mkdir /sys/fs/cgroup/bench /dev/shm/bench
cd /dev/shm/bench
modprobe sysbeauty enabled=N
echo '| | Lines | Lost |'
echo '|---|--:|--:|'
row "a tight loop of 300,000 \`lseek\` calls" 300000 "$calls" -s lseek:37500
row "\`dd bs=1\` with \`stack=8\`" 40000 stack=8 dd bs=1 count=20000
row "a JVM's start, with \`-k\`" 300 -k java -version
exit $missed
