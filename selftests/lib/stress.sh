# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the stress suites share. The guest's runner looks for warnings and leaks, and the programs
# check their own results. These sizes are for make test, and make stress raises them.

need_disposable_machine
: "${SEED:=1}" "${STRESS_SECONDS:=10}" "${STRESS_LOADS:=3}" "${STRESS_THREADS:=200}"
: "${STRESS_STRIDE:=16}"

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
		style={full,brief} environment={N,names,values} \
		show_prefix={Y,N} show_zeros={Y,N} time={mono,wall} format={text,json} lines={Y,Y,N} \
		buffer_size_kb={1,64,512} overwrite={Y,N} clear=1 from_exec={,1} \
		sleeps={Y,Y,N} causes={Y,N} sleep_stack={0,8} min_gap_us={0,1,1000} \
		keep_us={0,1000000,30000000} history_size_kb={64,4096} overdue_us={0,10000} \
		overdue_request_us={0,10000} style={full,brief} environment={N,names,values}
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
	echo N >"$PARAMETERS/enabled"
	same "$(stat_of calls)" \
		$(($(stat_of buffered) + $(stat_of consumed) + $(stat_of lost) + $(stat_of filtered)))
	same 0 "$(stat_of threads)"
}
