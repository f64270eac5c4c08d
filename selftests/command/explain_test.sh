#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The critical paths of runs and requests, each with one planted cause and with bystanders.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # jq and inner shells expand their own
. "$(dirname "$0")/../lib/lib.sh"
. "$(dirname "$0")/../lib/causes.sh"

need_disposable_machine
hide_debug_files
busybox ip link set lo up
reload enabled=N

explain_run()
{
	sysbeauty -q -o recording.sb record -- "$@" >/dev/null
	explain_recording
}

# serve ROLE PORT...
serve()
{
	python3 -S "$PROJECT/selftests/programs/shop.py" "$@" &
	[[ $1 == noise ]] || eventually is_listening "$2"
}

# ask PORT LINE...: one after the other, on one connection.
ask()
{
	local line

	exec 3<>"/dev/tcp/127.0.0.1/$1"
	for line in "${@:2}"; do
		echo "$line" >&3
		read -ru 3
	done
	exec 3>&-
}

test_make_with_one_long_serial_step()
{
	cp /bin/sleep link
	cp /bin/sleep bystander
	# The bystander has to start first. If it started after both objects were built, make 4.3
	# could wait for it to end before linking, and it would then belong on the critical path.
	printf '%s\n' 'all: docs program' 'program: a.o b.o ; ./link 2' 'a.o b.o: ; sleep 0.2' \
		'docs: ; ./bystander 1' >Makefile
	explain_run make -j2
	largest_is link timer 2000
	# make does wait for the bystander to start, in vfork(), but not for its work.
	same 0 "$(jq '[.steps[] | select(.comm == "bystander" and .on == "timer")] | length' first)"
	has out '^ *[0-9]+ ms  the run of make/[0-9]+$'
	has out ' link/[0-9]+, a child'
}

test_a_pipeline_with_one_slow_stage()
{
	explain_run sh -c 'seq 4 | while read -r n; do sleep 0.5; echo $n; done | sort | cat'
	largest_is sleep timer 2000
	same 'sort sh' "$(jq -r '.steps | max_by(.dur_ns) | [.via[-2:][].comm] | join(" ")' first)"
}

test_a_file_lock_that_a_process_in_a_container_holds()
{
	cp /bin/sleep holder
	mkfifo gate
	start_recording
	unshare --pid --fork --mount --net flock lock sh -c ': >held; : <gate; ./holder 2' &
	eventually test -e held
	flock lock true &
	eventually grep -q -- '-> FLOCK' /proc/locks
	: >gate
	wait $!
	stop_recording
	explain_recording -p $!
	largest_is holder timer 2000
	has out ' flock/[0-9]+, which held a lock on .*/lock'
}

test_a_python_start_up_live()
{
	sysbeauty -q format=json -o first explain -- python3 -Sc 'import json, time
sum(range(30000000))
print(int(time.thread_time() * 1000))' >cpu
	echo '← the largest' >out
	largest_is python3 running "$(<cpu)"
}

# has_caught_up PID: that run of the command and its helpers all wait for more to do.
has_caught_up()
{
	local pid

	for pid in $1 $(<"/proc/$1/task/$1/children"); do
		[[ $(<"/proc/$pid/stat") == *') S '* ]] || return
	done
}

test_an_event_loop_with_other_traffic()
{
	local front noise live

	serve store 7001
	serve bystander 7002
	serve front 7000 7001 7002
	front=$!
	serve noise 7000
	noise=$!
	sysbeauty -q -o live -p $front format=json explain &
	live=$!
	eventually is_tracing $live
	start_recording
	ask 7000 'sleep 0' 'sleep 2' 'sleep 0' 'linger 1.5' 'sleep 0'
	# The recorder drops what it has not written eight seconds after a signal. On a debug kernel
	# it can be further behind than that, so let it catch up first.
	kill $noise
	eventually has_caught_up "$recorder"
	stop_recording
	kill -INT $live
	wait $live
	explain_recording -p $front
	largest_is store timer 2000
	never_blames bystander
	never_blames noise
	has out "^ *[0-9]+ ms  a request to front/$front on TCP 127.0.0.1:7000 from .*; the median of [0-9]+ requests"
	has out ' store/[0-9]+, over TCP 127.0.0.1:7001'

	# The loop's own timer shows only if it has woken the loop, which other traffic can prevent.
	sed -n 2p paths >first
	largest_is front "$(jq -r '.steps | max_by(.dur_ns).on | select(. == "timer") // "unknown"' first)" 1500
	never_blames bystander

	head -n 1 live >first
	largest_is store timer 2000

	sysbeauty -i recording.sb -p $front timeline --path >timeline.json
	same store "$(jq -r '.traceEvents as $all | $all[] | select(.name == "critical path: timer").tid as $tid |
		$all[] | select(.name == "thread_name" and .tid == $tid).args.name' timeline.json | sort -u)"
}

test_a_process_two_hops_away_is_throttled()
{
	local front throttled

	limited_group store cpu store/cpu.max max
	serve store 7012
	echo $! >$CGROUPS/store/cgroup.procs
	# cpu.stat adds up the throttled time of each CPU, so the store must use only one.
	taskset -p 1 $! >/dev/null
	serve bystander 7013
	serve middle 7011 7012
	serve front 7010 7011 7013
	front=$!
	serve noise 7010
	start_recording
	echo '10000 100000' >$CGROUPS/store/cpu.max
	ask 7010 'compute 0.4'
	throttled=$(cgroup_stat store/cpu.stat throttled_usec)
	stop_recording
	explain_recording -p $front
	largest_is store throttled $((throttled / 1000))
	goes_through middle
	never_blames bystander
	has out 'throttled: cpu.max of /store is 10000 100000'
}

test_requests_through_io_uring()
{
	local relay

	[[ -d /sys/kernel/tracing/events/io_uring/io_uring_req_failed ]] ||
		skip "this kernel does not show io_uring's operations"
	serve store 7031
	"$BUILT/uring_relay" 7030 7031 &
	relay=$!
	eventually is_listening 7030
	start_recording
	ask 7030 'sleep 0' 'sleep 1' 'sleep 0'
	stop_recording
	explain_recording -p $relay
	largest_is store timer 1000
	has out "a request to uring_relay/$relay on TCP 127.0.0.1:7030 from .*; the median of 3 requests"
}

test_the_path_says_where_it_leaves_the_recording()
{
	local front

	serve store 7021
	serve front 7020 7021
	front=$!
	start_recording -p $front
	ask 7020 'sleep 1'
	stop_recording
	explain_recording
	largest_is store unknown 1000
	has out 'this thread was not recorded'
}

run_cases
