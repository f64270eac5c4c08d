#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs in the guest that counts instructions. Usage: switch.sh SWITCH
# Prints "TRACER switch OWN ALL" for two threads that take turns while another process is traced, while
# another is watched, and while they are watched themselves. Then it times sampling.
set -euo pipefail

"$1" | sed 's/^/none /'
modprobe sysbeauty syscalls=futex pids=1 follow=N
"$1" | sed 's/^/sysbeauty /'
echo Y >/sys/module/sysbeauty/parameters/sleeps
"$1" | sed 's/^/unwatched /'
rmmod sysbeauty
modprobe sysbeauty 'syscalls=!all' comms=switch sleeps=Y
"$1" | sed 's/^/watched /'
rmmod sysbeauty

mount -t tmpfs none /usr/lib/debug 2>/dev/null || true
"$1" spin | sed 's/^/none /'
sysbeauty -q -o /dev/shm/text breakdown -- "$1" spin | sed 's/^/sysbeauty /'
grep -q 'running.*main' /dev/shm/text
