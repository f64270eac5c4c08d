#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Where a thread's time goes. Each case plants one cause in a program that we did not write, and
# that cause has to come first. The figures are checked against the kernel's own.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # jq and inner shells expand their own
. "$(dirname "$0")/../lib/lib.sh"
. "$(dirname "$0")/../lib/causes.sh"

need_disposable_machine
hide_debug_files
reload enabled=N

# About a second of work for awk under emulation, and a twentieth of that natively.
SPIN='BEGIN { while (++i < 1500000); }'

test_a_limit_on_an_ancestor_s_cpu()
{
	local throttled usage

	limited_group outer/inner cpu outer/cpu.max '15000 100000'
	mkfifo gate
	in_group outer/inner sh -c ': <gate; exec awk "$0"' "$SPIN" &
	# The recording begins at the gate, so what cpu.stat has counted until then is taken off.
	eventually is_asleep_in $! wait_for_partner
	nap 0.3
	throttled=$(cgroup_stat outer/cpu.stat throttled_usec)
	usage=$(cgroup_stat outer/cpu.stat usage_usec)
	record_from_gate $!
	comes_first awk throttled 'cpu.max of /outer is 15000 100000'
	near $(($(cgroup_stat outer/cpu.stat throttled_usec) - throttled))000 \
		"$(time_of awk throttled)" 10
	near $(($(cgroup_stat outer/cpu.stat usage_usec) - usage))000 "$(time_of awk running)" 10

	sysbeauty -i recording.sb flame --wall >folded
	has folded '^awk;.*throttled'
	sysbeauty -i recording.sb timeline >timeline.json
	same "$(time_of awk throttled)" "$(jq '[.traceEvents[] |
		select(.cat == "state" and .name == "throttled").dur * 1000 | round] | add' timeline.json)"
	sysbeauty -i recording.sb format=json top >top.json
	same throttled "$(jq -rs 'map(select(.comm == "awk"))[0].on' top.json)"
}

test_a_limit_on_a_service_s_own_cpu()
{
	limited_group service cpu service/cpu.max '10000 100000'
	in_group service awk 'BEGIN { while (1); }' &
	eventually grep -qx awk /proc/$!/comm
	eventually sh -c "sysbeauty why $! >out; grep -q 'throttled.*cpu.max of /service is 10000' out"
	sysbeauty -p $! breakdown >out 2>err &
	eventually is_tracing $!
	nap 1
	kill -INT $!
	wait $!
	show out
	sed -n 3p out >first
	has first '^ *[0-9.]+ +[89][0-9]% throttled +cpu.max of /service is 10000 100000$'
}

test_contention_tells_that_a_holder_was_throttled()
{
	limited_group service cpu service/cpu.max '20000 100000'
	record_in service python3 -Sc 'import _thread
done = _thread.allocate_lock()
def work():
    for _ in range(1000000): pass
    done.release()
done.acquire(), _thread.start_new_thread(work, ()), done.acquire()'
	sysbeauty -i recording.sb contention >out
	show out
	has out '% its holder was throttled: cpu.max of /service is 20000 100000'
	sysbeauty -i recording.sb format=json contention | jq -c 'select(.kind == "semaphore")' >first
	jq -e '.holder_throttled_ns > .total_ns / 2' first >/dev/null
}

test_a_busy_neighbour()
{
	local name

	[[ -e /proc/self/schedstat ]] || skip "the kernel has no schedstat"
	taskset -c 0 sha1sum /dev/zero &
	sysbeauty -q -o recording.sb record -- taskset -c 0 nice -n 5 \
		sh -c 'i=0; while [ $((i += 1)) -lt 30000 ]; do :; done; read -r a b _ </proc/$$/schedstat
		       echo $a $b' >schedstat
	kill $!
	comes_first sh runnable "sha1sum/$! had the CPU"
	for name in running:1 runnable:2; do
		near "$(cut -d ' ' -f "${name#*:}" schedstat)" "$(time_of sh "${name%:*}")" 5
	done
}

test_a_cold_mapped_file()
{
	slow_disk
	head -c 2M /dev/urandom >disk/index.db
	sync
	mkfifo gate
	python3 -Sc 'import mmap, os, resource
fd = os.open("disk/index.db", os.O_RDONLY)
os.posix_fadvise(fd, 0, 0, os.POSIX_FADV_DONTNEED)
data = mmap.mmap(fd, 0, prot=mmap.PROT_READ)
data.madvise(mmap.MADV_RANDOM)
open("gate").read()
slept = 0
for offset in range(0, len(data), 8192):
    before = resource.getrusage(resource.RUSAGE_SELF)
    data[offset]
    slept += resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw > before.ru_nvcsw
print(slept)' >faults &
	record_from_gate $!
	comes_first python3 page_fault "$PWD/disk/index.db"
	# A fault can sleep twice, or not at all if the read ends first. So the program has counted
	# the faults that slept one by one.
	near "$(<faults)" "$(jq --arg file "$PWD/disk/index.db" \
		'[.parts[] | select(.on == "page_fault" and .what == $file).count] | add' threads)" 5
}

test_fsync_behind_a_heavy_writer()
{
	slow_disk
	dd if=/dev/zero of=disk/bulk bs=1M count=6 conv=fsync status=none &
	eventually test -s disk/bulk
	sysbeauty -q -o recording.sb record -- dd if=/dev/zero of=disk/journal count=1 conv=fsync status=none
	comes_first dd disk "$PWD/disk/journal"
	same fsync "$(jq -r '.parts[0].call' threads)"
}

test_a_limit_on_memory()
{
	limited_group cache memory cache/memory.high 16M
	mkfifo gate
	in_group cache sh -c ': <gate; exec dd if=/dev/zero of=/dev/null bs=19M count=1 status=none' &
	record_from_gate $! 3
	comes_first dd memory 'memory.high of /cache is 16M'
}

test_a_gap_is_kept_by_min_duration_unless_calls_are_named()
{
	sysbeauty -q -k min_duration=20ms awk "$SPIN" 2>out
	has out ': awk/[0-9]+ --- outside calls: running [0-9.]+ ms, runnable [0-9.]+ ms.* \[at .*awk'
	sysbeauty -q -e write min_duration=20ms awk "$SPIN" 2>out
	lacks out 'outside calls'
}

test_lost_events_are_unknown_time()
{
	local reader

	mkfifo gate
	sh -c ': <gate; python3 -Sc "import time
for i in range(1000): time.sleep(0.0001)"; : >done; : <gate' &
	sysbeauty -p $! buffer_size=16k format=json breakdown >threads 2>err &
	reader=$!
	eventually is_tracing $reader
	kill -STOP $reader
	: >gate
	eventually test -e 'done'
	kill -CONT $reader
	nap 0.5
	: >gate
	wait $reader
	jq -es 'map(select(.type == "breakdown")) |
		all(.wall_ns == ([.parts[].ns] | add)) and any(.[].parts[]; .on == "unknown")' \
		threads >/dev/null
	has threads '"type":"lost"'
}

run_cases
