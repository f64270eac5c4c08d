#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs in the guest that counts instructions. Usage: switch.sh SWITCH
# Prints "TRACER switch OWN ALL" for two threads that take turns while another process is traced.
set -euo pipefail

"$1" | sed 's/^/none /'
modprobe sysbeauty syscalls=futex pids=1 follow=N
"$1" | sed 's/^/sysbeauty /'
