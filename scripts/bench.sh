#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make bench [ONLY='PART...'] [PEERS='ftrace strace'] [WALL=1]: sysbeauty beside other tracers.
# See docs/performance.md.
# shellcheck source-path=SCRIPTDIR disable=SC2317 # each part is called by its name
. "$(dirname "$0")/guest/guest.sh"

BENCH=$TOP/scripts/bench
PEERS=${PEERS-ftrace perf bpftrace strace}

in_wall_time()
{
	run_guest "$kernel" "$WORK/6.12/sysbeauty.ko" 3600 \
		"PATH=$command:$CACHE/servers/root/usr/sbin:$CACHE/services/root/usr/bin:\$PATH $*"
}

# One guest nanosecond is one instruction, so CPU time counts instructions.
in_instructions()
{
	GUEST_QEMU="-accel tcg,thread=single -icount shift=0,sleep=off -smp 1" \
		GUEST_APPEND=tsc=reliable in_wall_time "$@"
}

# report PART: its table, from the figures on standard input.
report()
{
	tee "$WORK/bench.$1.log" | awk -v "part=$1" -v "wall=${WALL:-}" -f "$BENCH/report.awk"
}

bench_calls()
{
	$clock "$BENCH/measure.sh" "$WORK/calls" "$headers" none disabled sysbeauty "$PEERS" |
		report calls
}

bench_servers()
{
	$clock "$BENCH/servers.sh" "$WORK/calls" none sysbeauty "$PEERS" | report servers
}

bench_switch()
{
	$clock "$BENCH/switch.sh" "$WORK/switch" | report switch
}

bench_cpus()
{
	in_wall_time "$BENCH/contention.sh" "$WORK/calls" | report cpus
}

bench_losses()
{
	in_wall_time "$BENCH/losses.sh" "$WORK/calls"
}

bench_worst()
{
	in_instructions "$BENCH/budget.sh" "$WORK/worst" | report worst
}

bench_command()
{
	local built

	built=$(build_selftests "$kernel") || return
	in_instructions "$BENCH/command.sh" "$WORK/calls" "$built/stuck" \
		"$TOP/selftests/command/recordings/version-1.jsonl"
}

bench_languages()
{
	local built

	built=$(build_selftests "$kernel") || return
	in_instructions "$BENCH/languages.sh" "$built"
}

bench_causes()
{
	local built

	built=$(build_selftests "$kernel") || return
	in_instructions "$BENCH/causes.sh" "$built/failing"
}

bench_catch()
{
	in_instructions "$BENCH/catch.sh" "$WORK/calls"
}

bench_memory()
{
	"$BENCH/memory.sh" "$command/sysbeauty"
}

bench_paths()
{
	"$BENCH/paths.sh" "$command/sysbeauty"
}

bench_changes()
{
	"$BENCH/changes.sh" "$command/sysbeauty"
}

bench_profile()
{
	in_instructions "$BENCH/profile.sh" "$WORK/calls" "$headers"
}

if [[ -n ${WALL:-} ]]; then
	clock=in_wall_time parts=${ONLY:-calls servers switch cpus losses}
else
	clock=in_instructions parts=${ONLY:-calls servers switch losses worst command languages causes catch memory paths changes}
fi
for part in $parts; do
	[[ $(type -t "bench_$part") == function ]] ||
		die "ONLY takes: $(compgen -A function bench_ | cut -d_ -f2 | xargs)"
done

need_test_packages
need_packages bpftrace time redis-tools wrk
cached "$CACHE/servers" unpack_servers
cached "$CACHE/services" unpack_applications
kernel=$(kernel_dir 6.12)
say "building for 6.12"
build_module 6.12 "$kernel"
command=$(build_command command)
for workload in calls worst switch; do
	gcc -O2 -Wall -pthread -o "$WORK/$workload" "$BENCH/$workload.c"
done
headers=$(echo "$kernel"/root/usr/src/*-common/include/linux)

failed=()
: >"$WORK/bench.tables"
for part in $parts; do
	say "measuring: $part"
	"bench_$part" | tee -a "$WORK/bench.tables" || failed+=("$part")
	echo
done
grep MISSED "$WORK/bench.tables" || true
((!${#failed[@]})) || die "these parts have missed a bound, or failed: ${failed[*]}"
