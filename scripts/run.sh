#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make run [CMD='...'] [PARAMS='syscalls=all'] [KERNEL=6.1]: show a trace in a guest.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/guest/guest.sh"

name=${KERNEL:-6.12}
kernel=$(kernel_dir "$name")
say "building for $name"
build_module "$name" "$kernel"
command=$(command_for "$kernel")

if [[ -n ${CMD:-} ]]; then
	script="cd ${PWD@Q} && $command/sysbeauty -q ${PARAMS:-} -- sh -c ${CMD@Q}"
else
	need_packages linux-perf libc6-dev
	gcc -O2 -pthread -o "$WORK/threads" "$TOP/scripts/demo/threads.c"
	script="PATH=$command:$WORK:\$PATH $TOP/scripts/demo/tour.sh ${PARAMS:-}"
fi
say "booting Linux $(<"$kernel/release")"
run_guest "$kernel" "$WORK/$name/sysbeauty.ko" "${TIMEOUT:-600}" "$script"
