#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# What make run shows in its guest. Arguments are further parameters.
set -ef
parameters=$*

show()
{
	syscalls=$1
	shift
	printf '\n$ sysbeauty %s -- %s\n' "$syscalls${parameters:+ $parameters}" "$*"
	# shellcheck disable=SC2086 # one word for each parameter
	sysbeauty -q "$syscalls" $parameters -- "$@"
}

show syscalls=%perf,ioctl perf stat -o /dev/null -e task-clock,page-faults true
show syscalls=%futex,%process threads
show syscalls=%process sh -c 'echo hello | tr a-z A-Z'
