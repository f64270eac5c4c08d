#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Everything at once. The guest's runner looks for warnings and leaks; the programs check
# their own results. These sizes are for make test, and make stress raises them.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/lib.sh"

need_disposable_machine
: "${SEED:=1}" "${STRESS_SECONDS:=10}" "${STRESS_LOADS:=3}" "${STRESS_THREADS:=200}"
: "${STRESS_STRIDE:=16}"
FAILSLAB=/sys/kernel/debug/failslab

pick()
{
	shift $((RANDOM % $#))
	picked=$1
}

allow_failure()
{
	"$@" 2>/dev/null || true
}

seed_random()
{
	RANDOM=$((SEED + ${#repeating[@]}))
}

# repeat COMMAND...: in the background, until the file "stop" exists.
repeat()
{
	(
		seed_random
		until [[ -e stop ]]; do "$@"; done
	) &
	repeating+=($!)
}

stop_repeating()
{
	local job

	: >stop
	for job in "${repeating[@]}"; do
		wait "$job"
	done
}

rewrite_a_parameter()
{
	pick enabled={Y,Y,Y,N} syscalls={all,all,%futex,'all,!write'} ops={,,'FUTEX_WAIT*'} \
		pids={,,$$,'!1'} follow={Y,Y,N} tids={,'!1'} comms={,,'st*'} uids={,,0} cgroup={,/} \
		target={,,,1} paths={,,,'/*'} errors={,,,any} min_duration_us={0,0,100} \
		symbols={,,,counter_lock,main} addr_range={0,64} stack={0,0,8} string_size={0,4096} \
		show_prefix={Y,N} show_zeros={Y,N} time={mono,wall} format={text,json} lines={Y,Y,N} \
		buffer_size_kb={1,64,512} overwrite={Y,N} clear=1 from_exec={,1}
	echo "${picked#*=}" >"$PARAMETERS/${picked%%=*}"
}

kill_a_reader()
{
	local reader

	pick "$FILES"/*
	cat "$picked" >/dev/null 2>&1 &
	reader=$!
	pick 0 STOP
	sleep 0.$((RANDOM % 3))
	kill "-$picked" $reader 2>/dev/null || true
	sleep 0.$((RANDOM % 3))
	kill -KILL $reader 2>/dev/null || true
	wait $reader 2>/dev/null || true
}

replug_a_cpu()
{
	local online=/sys/devices/system/cpu/cpu1/online

	sleep 1
	[[ ! -e $online ]] || { echo 0 >$online && sleep 0.5 && echo 1 >$online; }
}

run_the_peers()
{
	local events=/sys/kernel/tracing/events/raw_syscalls/enable

	echo 1 >$events
	# It gives up if a CPU goes away while it starts.
	allow_failure perf stat -a -e 'raw_syscalls:*,sched:sched_waking' -o /dev/null sleep 1
	echo 0 >$events
}

run_hostile()
{
	echo 1 >/proc/sys/vm/unprivileged_userfaultfd
	echo 100000 >/proc/sys/kernel/threads-max
	install "$BUILT/hostile" .
	chmod 777 .
	prlimit --nproc=100000 setpriv --reuid nobody --regid nogroup --clear-groups \
		./hostile "$STRESS_SECONDS" "$SEED" "$1"
}

counts_add_up()
{
	echo N >$PARAMETERS/enabled
	same "$(stat_of calls)" \
		$(($(stat_of buffered) + $(stat_of consumed) + $(stat_of lost) + $(stat_of filtered)))
	same 0 "$(stat_of threads)"
}

# Only allocations made on the module's behalf, which on x86-64 has the top of memory.
aim_failures()
{
	[[ -e $FAILSLAB/require-start ]] || skip "the kernel cannot inject faults by caller"
	echo 0 >$FAILSLAB/verbose
	echo N >$FAILSLAB/ignore-gfp-wait
	for kind in $FAILSLAB /sys/kernel/debug/fail_page_alloc; do
		echo 0xffffffffa0000000 >"$kind/require-start"
		echo 0xffffffffff000000 >"$kind/require-end"
	done
	# If 9p cannot close a file that the module read, the guest's root is lost for good.
	grep -w -A2 p9_client_clunk /proc/kallsyms >clunk || return 0
	sed -n '1s/^\(\w*\).*/0x\1/p' clunk >$FAILSLAB/reject-start
	sed -n '3s/^\(\w*\).*/0x\1/p' clunk >$FAILSLAB/reject-end
}

test_the_programs_pass_untraced()
{
	unload
	"$BUILT/storm" 1 "$SEED"
	STRESS_SECONDS=1 run_hostile 10
}

test_all_at_once()
{
	reload syscalls=all buffer_size_kb=256
	repeat rewrite_a_parameter
	repeat kill_a_reader
	repeat kill_a_reader
	repeat replug_a_cpu
	repeat run_the_peers
	run_hostile 10 &
	"$BUILT/storm" "$STRESS_SECONDS" "$SEED"
	wait $!
	stop_repeating
	counts_add_up
}

test_instances_come_and_go()
{
	reload enabled=N
	"$BUILT/storm" "$STRESS_SECONDS" "$SEED" &
	"$BUILT/tenants" "$STRESS_SECONDS" "$SEED" "$(modinfo -n sysbeauty)"
	wait $!
	[[ ! -e /dev/sysbeauty ]]
}

# It may find that a process has gone, but must neither crash nor see a deadlock.
ask_why()
{
	local status=0

	sysbeauty stack=0 why "$@" >>answers 2>&1 || status=$?
	((status < 128)) || fail "why ended with $status: $(tail -n 5 answers)"
}

# This shell waits for the storm, so the answer goes through all of its processes.
test_why_while_processes_come_and_go()
{
	local shell=$BASHPID

	reload enabled=N
	repeat ask_why
	repeat ask_why "$shell"
	# Under the debug kernel, one answer can take longer than one storm.
	for _ in {1..20}; do
		"$BUILT/storm" "$STRESS_SECONDS" "$SEED"
		! grep -qsE 'storm/[0-9]+ ' answers || break
	done
	stop_repeating
	has answers 'storm/[0-9]+ '
	lacks answers '^DEADLOCK'
}

# In KiB, of the kinds that a module can leak.
kernel_memory()
{
	sleep 5
	echo 3 >/proc/sys/vm/drop_caches
	awk '/^(SUnreclaim|VmallocUsed|Percpu|KernelStack):/ { sum += $2 } END { print sum }' /proc/meminfo
}

# Over the second half, when caches are full.
growth_under_stress_ng()
{
	local before stressors=(--{dup,epoll,flock,fork,futex,io-uring,mmap,open,pipe,poll}"=1"
				--{pthread,rename,sem,signal,sock,sockpair}"=1")

	stress-ng -q -t $((STRESS_NG_SECONDS / 2)) "${stressors[@]}" >&2 || return
	before=$(kernel_memory)
	stress-ng -q -t $((STRESS_NG_SECONDS / 2)) "${stressors[@]}" >&2 || return
	echo $(($(kernel_memory) - before))
}

test_memory_under_stress_ng()
{
	local untraced traced

	[[ -n ${STRESS_NG_SECONDS:-} ]] || skip "takes minutes; set STRESS_NG_SECONDS"
	unload
	untraced=$(growth_under_stress_ng)
	reload syscalls=all stack=8 string_size=256 'paths=!/none/*'
	cat $FILES/trace_pipe >/dev/null &
	traced=$(growth_under_stress_ng)
	echo "# kernel memory grew by $untraced KiB untraced, and by $traced over $(stat_of calls) calls"
	(($(stat_of calls) > 10000 && traced < (untraced > 0 ? untraced : 0) + 8192))
}

test_a_hostile_program()
{
	reload syscalls=all uids="$(id -u nobody)" string_size=256 stack=4 buffer_size_kb=256
	cat $FILES/trace_pipe >lines &
	run_hostile "$STRESS_THREADS"
	echo N >$PARAMETERS/enabled
	eventually grep -qx 'buffered: 0' $FILES/stats
	counts_add_up
	has lines ' hostile/[0-9]+ '
	head -n -1 lines | grep -avE '^ *[0-9.]+ \([ 0-9.?ms]+\): [^ ]+/[0-9]+ |^CPU:.*EVENTS\]$' >odd || true
	lacks odd .
}

# The storm passes no such number, so only the module could have added one.
test_no_file_shows_a_kernel_address()
{
	local file storm

	reload syscalls=all comms=storm stack=8 buffer_size_kb=512
	"$BUILT/storm" 3 "$SEED" &
	storm=$!
	eventually grep -q ' 0x' $FILES/locks
	for file in blocked trace locks summary stats; do
		cat "$FILES/$file"
	done >lines
	wait $storm
	has lines 'storm/[0-9]+ futex\(uaddr: 0x'
	grep -aoE 'ffff[0-9a-f]{12}|1844[0-9]{16}' lines |
		grep -vE '^(f{13}|18446744073709551)' >addresses || true
	lacks addresses .
}

# Starting modprobe and rmmod would take most of the time.
test_loads_under_load()
{
	unload
	repeat "$BUILT/storm" 10 "$SEED"
	nice -n -20 "$BUILT/reload" "$(modinfo -n sysbeauty)" "$STRESS_LOADS" \
		"syscalls=all comms=storm buffer_size_kb=64 stack=1"
	stop_repeating
}

test_each_allocation_fails_at_load()
{
	local n status=0 refused=0 module

	aim_failures
	module=$(modinfo -n sysbeauty)
	for ((n = 1 + SEED % STRESS_STRIDE; status != 3; n += STRESS_STRIDE)); do
		unload
		status=0
		"$BUILT/load_failing" "$module" $n \
			"buffer_size_kb=16 pids=$$ comms=a* paths=/a symbols=main cgroup=/" || status=$?
		case $status in
		0 | 3) [[ -r $FILES/stats && -r $FILES/trace && -r $FILES/blocked ]] ;;
		1)
			[[ ! -e $FILES && ! -e $PARAMETERS ]] || fail "a refused load left its files"
			refused=$((refused + 1))
			;;
		*) fail "the load failed by itself" ;;
		esac
	done
	echo "# $refused loads refused, of $n allocations"
	((refused))
}

test_allocations_fail_while_tracing()
{
	local status=0

	aim_failures
	reload syscalls=all buffer_size_kb=256 stack=4
	echo -1 >$FAILSLAB/times
	echo 20 >$FAILSLAB/probability
	repeat allow_failure rewrite_a_parameter
	repeat kill_a_reader
	"$BUILT/storm" "$STRESS_SECONDS" "$SEED" || status=$?
	# An instance takes some tens of allocations.
	echo 2 >$FAILSLAB/probability
	"$BUILT/tenants" "$STRESS_SECONDS" "$SEED" || status=$?
	echo 0 >$FAILSLAB/probability
	same 0 $status
	stop_repeating
	counts_add_up
}

run_cases
