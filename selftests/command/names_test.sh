#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Names for callers, where that takes a live process. host/ compares them with addr2line.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # inner shells expand their own
. "$(dirname "$0")/../lib/lib.sh"

need_disposable_machine
[[ -e $BUILT/service ]] || skip_all "its C++, Rust and Go programs are built only for x86-64"
hide_debug_files
reload enabled=N

line_of()
{
	grep -n "// line of $1$" "$PROJECT/selftests/programs/service.cc" | cut -d: -f1
}

CALLERS="store::mark(\(int\))? \(service.cc:$(line_of mark)\) < store::Cache::lookup\(int, char\) "
CALLERS+="\(service.cc:$(line_of lookup)\) < main \(service.cc:$(line_of main)\)"

split_off_debug_file()
{
	objcopy --only-keep-debug "$BUILT/service" service.debug
	objcopy -S --add-gnu-debuglink=service.debug "$BUILT/service" service
}

debug_path_of()
{
	readelf -n "$1" | sed -n 's|.*Build ID: \(..\)\(.*\)|usr/lib/debug/.build-id/\1/\2.debug|p'
}

test_cxx_from_both_compilers()
{
	for program in service service_clang; do
		exits 0 sysbeauty -k -e dup2 "$BUILT/$program" names
		has err "\[at dup2\+0x[0-9a-f]+ \(libc.so.6\) < $CALLERS < "
	done
	exits 0 sysbeauty stack=2 -e dup2 "$BUILT/service" names
	has err ' < _ZN5store5Cache6lookupEic[.a-z0-9]*\+0x[0-9a-f]+ \(service\)\]$'
}

test_a_stripped_program_with_libc_s_debug_package()
{
	local frames

	unshare -m sh -c 'umount /usr/lib/debug; sysbeauty -o out -k format=json -e clock_nanosleep sleep 0.01'
	frames=$(jq -c '.frames[] | select(.path | endswith("libc.so.6")) | [.function, .file, .line]' out)
	[[ $frames == *'["__libc_start_call_main","'*'/libc_start_call_main.h",'[1-9]* ]] || fail "$frames"
}

test_stripped_go()
{
	objcopy -S "$BUILT/service_go" stripped
	exits 0 sysbeauty -k -e dup3 ./stripped
	has err " < main\.\(\*Cache\)\.flush \(service.go:$(grep -n DUP3 "$PROJECT/selftests/programs/service.go" | cut -d: -f1)\)"
	exits 0 sysbeauty 'symbols=main.(*Cache).flush' -e dup3,openat ./stripped
	has err ' dup3\(.* = 101<[^]]*$'
	lacks err openat
}

test_in_a_container_with_its_own_debug_files()
{
	split_off_debug_file
	mkdir -p root/{lib,lib64,app}
	install -D service.debug "root/$(debug_path_of service)"
	mv service root/app
	rm service.debug
	mkfifo input
	exec 3<>input
	sysbeauty -o out -k -e dup2 unshare -mpf sh -c 'mount --bind root root; cd root
		mount --bind /lib lib; mount --bind /lib64 lib64; mkdir old; pivot_root . old
		exec /app/service names' <input 3>&- &
	eventually grep -qs 'newfd: 101' out
	exec 3>&-
	wait $!
	has out "$CALLERS"
}

test_a_file_that_has_been_replaced()
{
	local service

	cp "$BUILT/service" app
	mkfifo input
	exec 3<>input
	./app names <input 3>&- &
	service=$!
	eventually grep -q pipe /proc/$service/stack
	cp "$BUILT/service_clang" new
	mv new app
	sysbeauty -k -p $service -e dup2 >out 3>&- &
	eventually is_tracing $!
	echo >&3
	eventually grep -qs 'newfd: 101' out
	exec 3>&-
	wait $!
	has out "$CALLERS"
}

test_debuginfod_on_loopback()
{
	local url=http://127.0.0.1:8002

	mkdir served
	split_off_debug_file
	mv service.debug served
	busybox ip link set lo up
	debuginfod -p 8002 -d :memory: -F served 2>/dev/null &
	export DEBUGINFOD_CACHE_PATH=$PWD/cache
	eventually sh -c "busybox wget -qO- $url/metrics 2>/dev/null | grep -q '^found_debuginfo_total'"
	exits 0 sysbeauty -k -e dup2 ./service names
	lacks err service.cc
	DEBUGINFOD_URLS=$url exits 0 sysbeauty -k -e dup2 ./service names
	has err "$CALLERS"
}

test_jit_maps_are_text_and_are_found_in_a_container()
{
	mkfifo input
	exec 3<>input
	# The container mounts over /tmp, and $BUILT may be in there, so run a copy.
	cp "$BUILT/jit" .
	sysbeauty -o out -k -e dup2,dup3 unshare -mpf sh -c 'mount -t tmpfs none /tmp; exec "$@"' - \
		./jit $'hot(int, T<x>)] \e[2J\xff\xe2\x80\xae"' <input 3>&- &
	eventually grep -qs 'newfd: 101' out
	exec 3>&-
	wait $!
	grep -qF ' < hot(int, T<x>)\x5d \x1b\x5b2J\xff\xe2\x80\xae\"+0x' out || fail "$(<out)"
	has out '\(JIT\) < main'
}

test_symbols_takes_names_as_people_write_them()
{
	for name in Cache::lookup 'store::Cache::lookup(int, char)' mark; do
		exits 0 sysbeauty "symbols=$name" "$BUILT/service" names
		same 1 "$(grep -c ' ms): ' err)"
		has err 'newfd: 101\) = 101<[^]]*$'
	done
	split_off_debug_file
	exits 0 sysbeauty symbols=lookup summary ./service names
	has err '^dup2 +1 '
	lacks err '^read'
	for name in Cache::lokup lokup; do
		exits 0 sysbeauty symbols=$name ./service names
		has err "'$name' was found nowhere"
	done
	exits 0 sysbeauty symbols=Cache::flush ./service names
	lacks err nowhere
}

reader()
{
	grep -lsx sysbeauty-names /proc/[0-9]*/comm | cut -d/ -f3
}

has_calls()
{
	[[ $(grep -c 'newfd: 101' out) == "$1" ]]
}

test_the_helper_has_no_rights_and_its_end_costs_only_names()
{
	mkfifo input
	exec 3<>input
	SYSBEAUTY_NAMES_TIMEOUT=20 sysbeauty -o out -k -e dup2 sh -c \
		'"$0" names; read -r line; "$0_clang" names' "$BUILT/service" <input 3>&- 2>err &
	eventually has_calls 1 2>/dev/null
	cp "/proc/$(reader)/status" status
	has status '^Uid:(.65534){4}$'
	has status '^CapPrm:.0+$'
	has status '^Seccomp:.2$'
	kill -STOP "$(reader)"
	exec 3>&-
	wait $!
	has err '^sysbeauty: no names from .*service_clang: the helper that reads them took too long$'
	has out ' < store::Cache::lookup\(int, char\)\+0x[0-9a-f]+ \(service_clang\) < '
}

run_cases
