#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make bench [PEERS='ftrace strace'] [ONLY=command]: sysbeauty beside other tracers.
# See docs/performance.md.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/guest/guest.sh"

LAST_SHELL_COMMAND=44a70ef

mapfile -t packages < <(grep -v '^#' "$TOP/selftests/packages")
need_packages bpftrace time "${packages[@]}"
kernel=$(kernel_dir 6.12)
say "building for 6.12"
build_module 6.12 "$kernel"
gcc -O2 -Wall -pthread -o "$WORK/calls" "$TOP/scripts/bench/calls.c"
gcc -O2 -Wall -pthread -o "$WORK/worst" "$TOP/scripts/bench/worst.c"
gcc -O2 -Wall -pthread -o "$WORK/switch" "$TOP/scripts/bench/switch.c"
headers=$(echo "$kernel"/root/usr/src/*-common/include/linux)

# One guest nanosecond is one instruction, so CPU time counts instructions.
count_instructions()
{
	GUEST_QEMU="-accel tcg,thread=single -icount shift=0,sleep=off -smp 1" \
		GUEST_APPEND=tsc=reliable run_guest "$kernel" "$WORK/6.12/sysbeauty.ko" 3600 "$*" |
		tee -a "$WORK/bench.log"
}

measure_the_command()
{
	local command built

	command=$(build_command command)
	built=$(build_selftests "$kernel")
	git -C "$TOP" show "$LAST_SHELL_COMMAND:scripts/sysbeauty" >"$WORK/shell-command"
	say "measuring the command"
	count_instructions "PATH=$command:\$PATH" "$TOP/scripts/bench/command.sh" "$WORK/calls" \
		"$built/stuck" || missed=1
	run_guest "$kernel" "$WORK/6.12/sysbeauty.ko" 600 \
		"PATH=$command:\$PATH $TOP/scripts/bench/start.sh $WORK/shell-command" || missed=1
	PATH=$command:$PATH "$TOP/scripts/bench/recording.sh" \
		"$TOP/selftests/command/recordings/version-1.jsonl" || missed=1
}

: >"$WORK/bench.log"
missed=0
measure_the_command
[[ ${ONLY:-} != command ]] || exit $missed
say "measuring the worst cases"
count_instructions "$TOP/scripts/bench/budget.sh" "$WORK/worst"
count_instructions "$TOP/scripts/bench/measure.sh" "$WORK/calls" "$headers" none disabled \
	sysbeauty "${PEERS-ftrace perf bpftrace strace}"
say "measuring a context switch"
count_instructions "$TOP/scripts/bench/switch.sh" "$WORK/switch"
say "measuring wall time on one and two CPUs"
run_guest "$kernel" "$WORK/6.12/sysbeauty.ko" 600 "$TOP/scripts/bench/contention.sh $WORK/calls" |
	tee -a "$WORK/bench.log"
echo
awk -f "$TOP/scripts/bench/report.awk" "$WORK/bench.log"
exit $missed
