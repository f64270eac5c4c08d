#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Callers and owners where they are hard to come by: Go, musl, Rust, a JVM, and walks that end early.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/lib.sh"

need_disposable_machine
reload enabled=Y

need_program()
{
	[[ -x $BUILT/$1 ]] || skip "$1 is built only for x86-64"
}

# is_counted UNRESOLVED UNJUDGED
is_counted()
{
	same "$*" "$(stat_of unresolved) $(stat_of unjudged)"
}

test_go_goes_by_frame_pointers()
{
	local stub=Syscall6 callers='(syscall\.\w+ < )+syscall\.Dup3 < main\.probe < main\.main'
	local bottom='runtime\.goexit(\.abi0)?' lost=0

	# There, Go calls its assembly functions by the older convention.
	[[ $(uname -m) != aarch64 ]] || stub+='\.abi0'
	# There, growing main's stack left a stale frame pointer: issue 58432 of Go.
	if [[ $(uname -m) == aarch64 ]] && grep -qaE 'go1\.(1[0-9]|20)\.[0-9]' "$BUILT/app_go"; then
		bottom='\?' lost=1
	fi
	# Once unknown, so that the reader walks, and once known, so that the probe does.
	for _ in cold warm; do
		watch stack=16 symbols=main.probe
		"$BUILT/app_go"
		frames 101 >out
		has out "$stub < $callers < runtime\.main < $bottom$"
		has out "^[^ ]*$stub < syscall\.RawSyscall6 < "
		is_counted $lost 0
	done
	watch symbols=main.other
	"$BUILT/app_go"
	lacks $FILES/trace newfd
	is_counted $lost $lost
}

# The stacks that the goroutine has outgrown are in use again, by goroutines in main.bystander.
test_go_s_callers_never_come_from_another_stack()
{
	for _ in cold warm; do
		watch stack=32
		"$BUILT/app_go" grow
		frames 102 >out
		same 20 "$(grep -cE 'syscall\.Dup3 < (main\.grow < )+(\?|main\.climber.*)$' out)"
		lacks out 'bystander|gopark|chanrecv'
	done
}

test_a_whole_walk_is_not_marked()
{
	for _ in cold warm; do
		watch stack=32 syscalls=all
		"$BUILT/app" thread
		has $FILES/trace 'newfd: 101.* < in_thread\+'
		has $FILES/trace 'openat.*libc\.so.*\(ld-linux[^ ]*\)\]$'
		# glibc describes no frame for clone.
		grep -vE ' (clone3?|exit)\(' $FILES/trace >others
		lacks others '< \?'
	done
}

test_musl_ends_in_a_mark()
{
	need_program app_musl
	watch stack=4
	"$BUILT/app_musl"
	same 'dup2 < ?' "$(frames 101)"
	is_counted 3 0
	watch symbols=main
	"$BUILT/app_musl"
	has $FILES/trace '^# unjudged: 3$'
	has $FILES/summary '^# 3 calls may be missing'
	is_counted 3 3
}

test_callers_go_on_through_a_signal_handler()
{
	watch stack=16
	"$BUILT/app" signal
	frames 101 >out
	has out '^dup2 < load_config < in_thread < on_signal < signal handler < .*raise < .*main < '
	lacks out '\?'
	is_counted 0 0
}

test_a_signal_interrupts_a_function_without_a_frame()
{
	watch stack=16
	"$BUILT/app" crash
	frames 101 >out
	has out '^dup2 < load_config < on_crash < signal handler < peek < crash < main < '
}

test_callers_beyond_the_search_are_counted()
{
	watch symbols=main
	"$BUILT/app" deeper
	lacks $FILES/trace newfd
	is_counted 1 1
}

test_a_file_too_large_for_the_cache_says_so()
{
	(($(stat_of symbol_limit) <= 16 << 20)) || skip "this machine's cache can hold the test's file"
	watch stack=2
	"$BUILT/app_huge"
	has $FILES/trace 'newfd: 101.* \[app_huge is too large for the symbol cache\] \[at dup2'
	is_counted 3 0
	watch symbols=serve
	"$BUILT/app_huge"
	lacks $FILES/trace newfd
	is_counted 3 3
}

test_summary_says_how_many_calls_it_lacks()
{
	local counted lacking

	cp "$BUILT/app" app
	watch symbols=main buffer_size_kb=64
	./app many
	cp $FILES/summary summary
	counted=$(awk '/^dup/ { print $2 }' summary)
	lacking=$(awk '/calls are missing/ { print $2 }' summary)
	same 3000 $((counted + ${lacking:-0}))
}

test_a_container_keeps_its_names_when_the_thread_ends()
{
	mkdir private
	watch stack=3
	# shellcheck disable=SC2016 # the inner shell expands it
	unshare -m sh -ec 'mount -t tmpfs none private; cp "$BUILT/app" private
		exec private/app outlive' &
	eventually grep -qx 'calls: 1' $FILES/stats
	eventually grep -qP '^Threads:\t1$' /proc/$!/status
	same 'dup2 < load_config < in_thread' "$(frames 101)"
}

# waits COUNT: that many threads are asleep on a futex.
waits()
{
	cp $FILES/blocked blocked
	(($(grep -c 'futex(' blocked || true) == $1))
}

test_a_rust_rwlock_has_no_owner()
{
	need_program rwlock
	watch comms=rwlock
	unshare --pid --kill-child "$BUILT/rwlock" &
	eventually waits 2
	has blocked 'val: 0xc0000001'
	lacks blocked 'held by|DEADLOCK'
}

test_only_some_musl_mutexes_have_owners()
{
	need_program mutexes_musl
	watch comms=plain,checking
	unshare --pid --kill-child "$BUILT/mutexes_musl" &
	eventually waits 16
	has blocked ' checking/.*\[likely held by mutexes_musl/[0-9]+\]$'
	lacks blocked ' plain/.*held by'
}

test_stacks_go_on_through_libjvm()
{
	local java=(/usr/lib/jvm/java-17-openjdk-amd64/bin/java -Xint -Xmx32m -XX:+UseSerialGC)

	[[ $(uname -m) == x86_64 && -x ${java[0]} ]] || skip "needs Debian's JVM for x86-64"
	watch syscalls=clone,clone3,sched_getaffinity comms=java stack=12
	"${java[@]}" -version 2>version
	has $FILES/trace '\(libjvm.so\) < JNI_CreateJavaVM\+0x[0-9a-f]+ \(libjvm.so\) < [^ ]+ \(libjli'
	lacks $FILES/trace 'too large'
}

run_cases
