#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The jobs of docs/howto.md. What is right comes from the programs' source, nm and /proc.
# The page is then checked against output that has proved right.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/lib.sh"

need_disposable_machine
hide_debug_files
PATH=$BUILT:$PATH

# And without the notes that a busy machine adds to any call.
without_numbers()
{
	sed -E -e "s/$TIMING_NOTE//g" -e '
		s/0x[0-9a-f]+/N/g; s/[0-9]+(\.[0-9]+)?/N/g; s/ +/ /g; s/^ //; s/^N N[um]?s /N /
		s/\( /(/'
}

# page_shows COMMAND FILE: what the page prints after "# COMMAND" is in FILE, but for numbers.
page_shows()
{
	awk -v command="# $1" '/^(#|```)/ { on = $0 == command; next } on' "$PROJECT/docs/howto.md" |
		without_numbers >page
	[[ -z ${VERBOSE:-} ]] || cat "$2"
	[[ -s page ]] || fail "the page does not run '$1'"
	without_numbers <"$2" >seen
	! grep -vxFf seen page || fail "those lines of the page are not among:"$'\n'"$(<"$2")"
}

# at PROGRAM OBJECT: a pattern for its address, of which loading keeps the last three digits.
at()
{
	echo "0x[0-9a-f]+$(nm "$BUILT/$1" | awk -v name="$2" '$3 == name { print substr($1, 14) }')<$2>"
}

# flusher holds cache_lock five times for 100 ms, and each time a worker waits in look_up().
test_find_the_slow_lock()
{
	unload
	sysbeauty -o out locks -- slow
	awk '/cache_lock/ && $3 == 5 && $4 == 0 && $5 > 250' out >row
	has row " $(at slow cache_lock) .* flusher/[0-9]+$"

	sysbeauty -o out format=json locks -- slow
	has out '<cache_lock>".*"holder":"flusher/[0-9]+"'

	sysbeauty -o out syscalls=futex symbols=cache_lock stack=3 -- slow
	same 5 "$(grep -cE "worker/.*$(at slow cache_lock).*woken by flusher/.* < look_up\+" out)"
}

is_deadlocked()
{
	[[ $(cat "/proc/$1"/task/*/syscall | grep -c ' 0x80 0x2 ') == 2 ]]
}

test_explain_a_hang()
{
	local audit

	unload
	hang &
	eventually is_deadlocked $!
	sysbeauty pids=$! blocked >out
	audit=$(grep -lx audit /proc/$!/task/*/comm | cut -d/ -f5)
	has out " transfer/$! futex\(uaddr: $(at hang journal_lock), .*held by audit/$audit\]$"
	has out "^DEADLOCK.*: transfer/$! -> journal_lock -> audit/$audit -> accounts_lock -> transfer/$!$"
	sysbeauty why $! >out
	page_shows 'sysbeauty why 257' out
}

test_follow_make_to_a_lock()
{
	flock --no-fork /run/db.lock sleep 1000 &
	eventually grep -q nanosleep /proc/$!/stack
	printf 'all:\n\tflock /run/db.lock true\n' >Makefile
	make -s &
	eventually grep -q -- '-> FLOCK' /proc/locks
	eventually grep -q do_wait /proc/$!/stack
	sysbeauty stack=0 why $! >out
	page_shows 'sysbeauty stack=0 why 233' out
}

test_find_the_killer()
{
	local victim

	unload
	cp /bin/bash watchdog
	sleep 1000 &
	victim=$!
	disown
	sysbeauty style=brief target=$victim syscalls=%signal,exited >out &
	eventually is_tracing $!
	./watchdog -c "echo \$\$; kill $victim" >killer
	eventually grep -q 'killed by' out
	kill $!
	wait $!
	has out " watchdog/$(<killer) kill\($victim \(sleep\), SIGTERM\) = 0$"
	has out " sleep/$victim --- SIGTERM \{ SI_USER, si_pid: $(<killer) "
	page_shows 'sysbeauty target=1045 syscalls=%signal,exited' out
}

# without_paths FILE: as if the case's folder were /srv and the machine never slow, as on the page.
without_paths()
{
	sed -i "s|$PWD|/srv|g; s/likely because/because/" "$1"
}

test_see_why_a_call_fails()
{
	local server

	printf '#!/bin/sh\r\n' >run.sh
	chmod +x run.sh
	exits 127 sysbeauty -o out style=brief -Z -e execve -- env -i ./run.sh
	has out ' ENOENT .*because its interpreter "/bin/sh\\r" does not exist\]$'
	without_paths out
	page_shows 'sysbeauty -Z -e execve -- env -i ./run.sh' out

	busybox httpd -f -p 127.0.0.1:8080 &
	server=$!
	eventually grep -q ':1F90 0*:0000 0A' /proc/net/tcp
	exits 1 sysbeauty -o out style=brief -Z -e bind -- busybox httpd -f -p 127.0.0.1:8080
	has out " EADDRINUSE .*because busybox/$server listens on 127.0.0.1:8080\]$"
	page_shows 'sysbeauty -Z -e bind -- busybox httpd -f -p 127.0.0.1:8080' out

	mkdir data
	mount -t tmpfs none data
	trap 'umount -l data; end_jobs' EXIT
	env -C data sleep 300 &
	eventually is_asleep_in $! nanosleep
	exits 32 sysbeauty -o out style=brief -Z -e umount2 -- umount "$PWD/data"
	has out " EBUSY .*because sleep/$! has its working directory there\]$"
	without_paths out
	page_shows 'sysbeauty -Z -e umount2 -- umount /srv/data' out
}

test_see_what_is_different()
{
	mkdir conf
	echo 1 >conf/app.conf
	sysbeauty -u nobody -o good.sb stack=0 record -- cat conf/app.conf >/dev/null
	chmod 750 conf
	exits 1 sysbeauty -u nobody -o bad.sb stack=0 record -- cat conf/app.conf
	sysbeauty -i good.sb -i bad.sb changes >out
	has out "^The runs first part at .* $PWD/conf/app.conf "
	without_paths out
	page_shows 'sysbeauty -i good.sb -i bad.sb changes' out
}

test_see_why_a_profiler_fails()
{
	(($(</proc/sys/kernel/perf_event_paranoid) == 3)) || skip "the page shows Debian's default"
	unload
	sysbeauty -o out style=brief -u nobody syscalls=%perf errors=any -- perf stat -e task-clock true \
		2>/dev/null || true
	has out 'perf_event_open.* = -1 EACCES .*perf_event_paranoid=3 '
	page_shows 'sysbeauty -u nobody syscalls=%perf errors=any -- perf stat -e task-clock true' out
}

run_cases
