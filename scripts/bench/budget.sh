#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs in the guest that counts instructions. Usage: budget.sh WORST
set -euo pipefail

for case in $("$1"); do
	modprobe sysbeauty syscalls=getsid
	"$1" "$case"
	rmmod sysbeauty
done
