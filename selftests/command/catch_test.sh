#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The history, and sysbeauty catch. What is right comes from the programs that each case starts.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # jq and inner shells expand their own
. "$(dirname "$0")/../lib/lib.sh"
. "$(dirname "$0")/../lib/causes.sh"
. "$(dirname "$0")/../lib/catches.sh"

need_disposable_machine
hide_debug_files
reload enabled=N
PATH=$BUILT:$PATH
ulimit -c 0

crash()
{
	exits 139 sh -c 'kill -SEGV $$' 2>/dev/null
}

# Sets waiter to a process that waits for db.lock, until a line is written to the FIFO "gate".
contend_for_lock()
{
	mkfifo gate
	printf '#!/bin/bash\nexec 3>db.lock; flock 3; : >locked; read -r <gate\n' >holder
	chmod +x holder
	./holder &
	eventually test -e locked
	flock db.lock true &
	waiter=$!
	eventually grep -qE -e "-> FLOCK .* $waiter " /proc/locks
}

test_cat_shows_the_history_and_what_is_overdue()
{
	trap 'end_jobs; reload enabled=N' EXIT
	exits 1 cat $FILES/history
	reload 'syscalls=!all' keep=1h history_size=4M overdue=200ms comms=cat format=json
	same $((4 << 20)) "$(stat_of history_bytes)"
	mkfifo pipe
	cat pipe >/dev/null &
	eventually grep -q 'overdue: its call has lasted' $FILES/trace
	dd if=/dev/zero bs=3 count=700 status=none >pipe
	wait $!
	exits 2 ls /nonesuch
	cat $FILES/history >all
	jq -c 'select(.type == "call" and .comm == "dd" and .name == "write")' all >writes
	same "700 700" "$(jq -s --arg fd "1<$PWD/pipe>" -r \
		'"\(length) \(map(select(.ret == 3 and .args.fd == $fd)) | length)"' writes)"
	jq -es '. as $all | all(range(1; length); $all[.].ts_ns >= $all[. - 1].ts_ns + $all[. - 1].dur_ns - 128)' \
		writes >/dev/null || fail "calls of one thread overlap"
	has all '"comm":"ls","name":"statx".*/nonesuch.*ENOENT'
	has all '"type":"sleep".*"comm":"cat","call":"openat".*"waker":\{[^}]*"comm":"'"$(</proc/$$/comm)"
	has $FILES/trace 'overdue: its call took'
	lacks $FILES/trace '"comm":"(dd|ls|bash)","(name|call)"'
	echo 0 >$PARAMETERS/keep_us
	echo 0 >$PARAMETERS/overdue_us
	same 0 "$(stat_of history_bytes)"
}

test_a_slow_wait_that_ends_is_explained()
{
	contend_for_lock
	start_catch --on slow=300ms --count 1 comms=flock
	eventually grep -q 'execve.*"--for-catch"' $FILES/history
	eventually sh -c '! pgrep -f "for-catc[h]" >/dev/null'
	echo >gate
	wait $catcher
	await_catch 1 slow flock
	same "$waiter $waiter" "$(jq -r '"\(.pid) \(.tid)"' line)"
	has line "\"file\":\"$PWD/saved/[0-9-]{10}T[0-9-]{8}-slow.sb\""
	same '700 600' "$(stat -c %a saved saved/* | xargs)"
	elsewhere why
	has out "^flock/$waiter .*db.lock"
	has out 'holder/[0-9]+'
	elsewhere explain
	has out "a wait of flock/$waiter.*file_lock, $PWD/db.lock"
	has out 'holder/[0-9]+'
	elsewhere
	has out "^# caught at [0-9.]+: slow: flock/$waiter has waited"
	elsewhere breakdown comms=flock
	has out "file_lock +$PWD/db.lock"
	lacks out 'events were lost'
}

test_time_under_another_name_is_no_loss()
{
	start_catch --on crash --count 1
	for _ in {1..5}; do flock db.lock true; done
	crash
	await_catch 1 crash sh
	elsewhere --all breakdown comms=flock
	has out '^flock/'
	lacks out 'events were lost'
}

test_a_wait_that_never_ends_is_followed_through_why()
{
	contend_for_lock
	start_catch -p $waiter --on slow=300ms --count 1
	wait $catcher
	await_catch 1 slow flock
	elsewhere explain format=json
	same "$waiter holder" "$(head -n 1 out | jq -r '"\(.tid) \(.steps | max_by(.dur_ns).comm)"')"
	cp out from_binary
	elsewhere why format=json
	same holder "$(head -n 1 out | jq -r '.for[].comm')"
	cp out why_from_binary

	sysbeauty -i recording.sb -o as.json record
	install -m644 as.json recording.sb
	elsewhere explain format=json
	cmp out from_binary
	elsewhere why format=json
	cmp out why_from_binary
	exits 125 sysbeauty -i recording.sb why 1
	has err "only for flock/$waiter"
}

test_idle_waits_and_other_processes_fire_nothing()
{
	local sleeper

	contend_for_lock
	sleep 1000 &
	sleeper=$!
	eventually is_asleep_in $sleeper nanosleep
	start_catch --on slow=100ms,crash -p $sleeper
	crash
	nap 1
	lacks caught .
	kill -ABRT $sleeper
	wait $catcher
	same "crash $sleeper" "$(jq -r 'select(.text | test("made no call") | not) | "\(.trigger) \(.pid)"' caught)"
}

test_a_crash_has_its_callers_and_repeats_make_one_recording()
{
	start_catch --keep 1h
	crash
	crash
	await_catch 1 crash sh
	stop_catch
	same 1 "$(find saved -type f | wc -l)"
	has told 'crash fired 1 more time within --keep'
	elsewhere "pids=$(jq .pid line)"
	has out '--- SIGSEGV .* --- \[at (__GI_|__)?kill.*libc'
	has out '\+\+\+ killed by SIGSEGV'
	elsewhere why
	has out '^no deadlock'
}

test_a_fatal_signal_has_callers_with_k()
{
	exits 139 sysbeauty -k -e signal=all -e trace=delivered -o out sh -c \
		'trap : USR1; kill -USR1 $$; kill -SEGV $$' 2>/dev/null
	has out '--- SIGUSR1 .* ---$'
	has out '--- SIGSEGV .* --- \[at (__GI_|__)?kill.*libc'
}

test_the_oom_killer()
{
	[[ $(</sys/fs/cgroup/cgroup.controllers) == *memory* ]] || skip "needs the memory controller"
	start_catch --count 1
	exits 137 sh -c 'kill -KILL $$' 2>/dev/null
	run_out_of_memory 2>/dev/null
	wait $catcher
	await_catch 1 crash dd
	elsewhere comms=dd
	has out 'killed by SIGKILL \+\+\+ \[because of the OOM killer: memory.max of /tight is 8M\]'
}

test_a_deadlock_makes_one_recording()
{
	stuck rwlocks timed &
	start_catch comms=first,second --on slow=1h,deadlock --keep 100ms
	stuck pi &
	await_catch 1 deadlock 'first'
	same $! "$(jq .pid line)"
	elsewhere why
	has out "^DEADLOCK.*first/$!"
	elsewhere explain
	has out 'a wait of (first|second)/[0-9]+ that had not ended: mutex'
	stop_catch
	same 1 "$(wc -l <caught)"
}

test_deadlocks_from_before_each_run_all_get_a_recording()
{
	local first second

	trap 'end_jobs; reload enabled=N' EXIT
	# This keeps the history, and what it has told, from one run to the next.
	reload 'syscalls=!all' keep=1s
	stuck pi &
	first=$!
	stuck pi &
	second=$!
	for _ in 1 2; do
		start_catch --on deadlock --keep 1s --count 2
		eventually has_caught 2
		wait $catcher
		same "[$first,$second]" "$(jq -sc 'map(.pid) | sort' caught)"
	done
}

test_a_crowd_of_waits_hides_no_later_thread()
{
	trap 'end_jobs; reload enabled=N' EXIT
	# The crowd fills both CPUs of a debug kernel, and must not starve the rest of the test.
	chrt --idle 0 crowd >out &
	eventually grep -q crowded out
	reload 'syscalls=!all' overdue=10ms comms=crowd
	mkfifo pipe
	sysbeauty -o told 'syscalls=!all' overdue=10ms comms=cat &
	cat pipe &
	eventually grep -qs " cat/$! .*overdue: its call has lasted" told
}

test_a_slow_wait_in_a_deadlock_is_caught_as_that()
{
	stuck join &
	eventually sh -c "sysbeauty why $! | grep -q DEADLOCK"
	start_catch -p $!
	await_catch 1 deadlock '*'
	kill -KILL "$(jq .pid line)"
	wait $catcher
	same 1 "$(wc -l <caught)"
}

test_an_error_has_its_cause()
{
	ln -s gone link
	start_catch --on error=ENOENT,error=ELOOP --count 1 "paths=$PWD/link"
	exits 1 cat link
	wait $catcher
	await_catch 1 error cat
	elsewhere comms=cat errors=ENOENT
	has out '"link".* ENOENT.*because .*gone'
}

test_errors_fire_again_after_a_chosen_process_has_ended()
{
	local brief

	sleep 1000 &
	brief=$!
	sh -c 'while sleep 0.2; do [ ! -e fail ] || cat nonesuch 2>/dev/null || true; done' &
	start_catch --on error=ENOENT --keep 100ms --count 2 "pids=$brief,$!" "paths=$PWD/nonesuch"
	kill $brief
	wait $brief || true
	: >fail
	await_catch 2 error cat
	wait $catcher
}

test_a_slow_request()
{
	python3 -S -c 'import socket, time
server = socket.create_server(("127.0.0.1", 8123))
open("/proc/self/comm", "w").write("server")
peer = server.accept()[0]
while question := peer.recv(99):
    time.sleep(float(question))
    peer.send(b"done\n")' &
	eventually is_listening 8123
	exec 3<>/dev/tcp/127.0.0.1/8123
	start_catch --on request=2s --count 1 comms=server
	for delay in 0 0 0 3; do
		echo $delay >&3
		read -ru3
		[[ $delay != 0 ]] || nap 0.8
	done
	wait $catcher
	await_catch 1 request server
	# shellcheck disable=SC2119 # the recording knows its subject
	explain_recording
	has out 'a request to server/[0-9]+ on TCP 127.0.0.1:8123 from .*median of 4 requests'
	largest_is server timer 3000
}

test_a_flood_shortens_only_its_own_history()
{
	start_catch --on crash --count 1 --keep 1h history_size=512K
	mkfifo gate
	bash -c 'for i in {1..50}; do [[ -e /nonesuch/$i ]]; done; : >ready; read -r <gate; kill -SEGV $$' &
	eventually test -e ready
	for _ in 1 2 3; do dd if=/dev/zero of=/dev/null bs=1 count=30000 status=none; done
	echo >gate
	wait $catcher
	await_catch 1 crash bash
	elsewhere
	same 50 "$(grep -c 'bash/.*"/nonesuch/' out)"
	has out '^# the history of dd/[0-9]+( and some other processes)? is complete only since'
	elsewhere summary
	has err 'the history of dd/'
}

test_only_its_own_recordings_are_deleted()
{
	local old

	start_catch --on crash --count 1 --keep 10ms
	crash
	wait $catcher
	await_catch 1 crash sh
	for old in 01-error 02-slow 03-error 04-error; do
		cp recording.sb "saved/2020-01-01T00-00-$old.sb"
		truncate -s 1M "saved/2020-01-01T00-00-$old.sb"
	done
	head -c 3M /dev/zero >saved/2019-01-01T00-00-00-error.sb
	cp recording.sb saved/mine.sb
	: >saved/2020-01-01T00-00-09-slow.sb.part
	start_catch --on crash --count 1 --keep 10ms --max-size 3500K
	crash
	wait $catcher
	same '2019-01-01T00-00-00-error.sb 2020-01-01T00-00-02-slow.sb 2020-01-01T00-00-03-error.sb 2020-01-01T00-00-04-error.sb mine.sb' \
		"$(cd saved && echo 2019* 2020* mine*)"
	has told 'deleted .*/2020-01-01T00-00-01-error.sb, to stay within'
	same 2 "$(find saved -name '*crash.sb' | wc -l)"
}

test_a_full_disk_loses_no_earlier_recording()
{
	local first

	mkdir saved
	mount -t tmpfs -o size=1M none saved
	trap 'end_jobs; umount -l saved' EXIT
	start_catch --on crash --keep 10ms
	crash
	await_catch 1 crash sh
	first=$(jq -r .file line)
	head -c 1M /dev/zero >saved/filler 2>/dev/null || true
	crash
	eventually grep -q 'not saved: No space left' told
	same "$first $PWD/saved/filler" "$(echo "$PWD"/saved/*)"
	cmp "$first" recording.sb
	rm saved/filler
	crash
	await_catch 2 crash sh
	kill -INT $catcher
	exits 125 wait $catcher
}

test_metrics_count_everything_whatever_the_filters()
{
	local before

	rm -rf /run/sysbeauty
	start_catch --on crash comms=sh
	sysbeauty metrics >out
	before=$(sed -n 's/^sysbeauty_calls_total{call="write"} //p' out)
	dd if=/dev/zero of=/dev/null count=50000 status=none
	crash
	await_catch 1 crash sh
	sysbeauty metrics >out
	near 50000 $(($(sed -n 's/^sysbeauty_calls_total{call="write"} //p' out) - ${before:-0})) 5
	has out '^sysbeauty_catches_total\{trigger="crash"\} 1$'
	has out '^sysbeauty_catches_total\{trigger="slow"\} 0$'
}

test_bad_input_is_refused()
{
	local words message

	ln -s /etc theirs
	chown -h 65534 theirs
	while IFS='|' read -r words message; do
		# shellcheck disable=SC2086 # several words
		exits 125 sysbeauty $words
		has err "$message"
	done <<-END
		catch|needs -o DIRECTORY
		-o d catch --on slwo=1s|unknown trigger 'slwo'.*slow
		-o d catch --on slow|needs a value
		-o d catch --on slow=5|give it as in
		-o d catch --on error=ENOPE|ENOPE.*errno
		-o d catch --count 0|--count
		-o d catch errors=any|does not apply to catch
		-o d catch -- true|no COMMAND
		-o theirs catch|link of another user
		--keep 1s summary|option of catch
	END
	[[ ! -e d ]]
}

run_cases
