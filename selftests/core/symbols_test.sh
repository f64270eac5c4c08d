#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# symbols, addr_range and stack, on programs/app.c. nm and gdb say what is right.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/lib.sh"

need_disposable_machine
reload enabled=Y
HEX='0x[0-9a-f]+'

# The places that trace shows calls from, by their numbers in app.c.
seen()
{
	grep -oP 'newfd: \K10[0-9]' $FILES/trace | xargs
}

# keeps SYMBOLS PLACES COMMAND...
keeps()
{
	echo "$1" >$PARAMETERS/symbols
	echo 1 >$PARAMETERS/clear
	"${@:3}"
	same "$1: $2" "$1: $(seen)"
}

address_of()
{
	nm "$1" | awk -v name="$2" '$3 == name { print $1 }'
}

test_the_first_call_of_a_new_program_and_the_next()
{
	local app

	for app in "$BUILT"/app{,_fixed,_static,32}; do
		[[ -e $app ]] || continue
		reload enabled=Y
		watch stack=4 symbols=load_config
		# Once unknown, so that the reader decides, and once known, so that the probe does.
		for _ in cold warm; do
			keeps load_config 101 "$app"
			[[ $(frames 101) =~ dup2\ \<\ load_config\ \<\ start_up ]] ||
				fail "$app: $(frames 101)"
			same "0 0" "$(stat_of unresolved) $(stat_of undecided)"
		done
		same 1 "$(stat_of calls)"
	done
}

test_the_pipe_counts_what_it_filters()
{
	reload enabled=Y
	watch symbols=serve
	"$BUILT/app"
	sed 1q $FILES/trace_pipe >out
	has out 'newfd: 102'
	same "3 1 2" "$(stat_of calls) $(stat_of consumed) $(stat_of filtered)"
	has $FILES/summary '^dup[23] +1 +1 '
}

test_summary_needs_no_other_reader()
{
	reload enabled=Y
	watch symbols=load_config,add lines=N
	"$BUILT/app"
	has $FILES/summary '^dup[23] +2 +2 '
	has $FILES/summary '^dup[23] +2 +2 '
	same "" "$(seen)"
}

test_frames_agree_with_gdb()
{
	local expected

	[[ $(uname -m) == x86_64 ]] || skip "gdb takes minutes under this emulation"
	skip_under_checkers "gdb takes minutes"
	watch stack=4
	# shellcheck disable=SC2016 # gdb expands $pc
	gdb -nx -batch -iex 'set debug-file-directory' -iex 'set auto-load off' -ex 'break main' -ex run \
		-ex 'catch syscall dup2' -ex continue -ex 'backtrace 4' -ex 'info symbol $pc' \
		-ex 'up' -ex 'info symbol $pc' -ex up -ex 'info symbol $pc' -ex up \
		-ex 'info symbol $pc' -ex delete -ex continue "$BUILT/app" >gdb.out 2>&1
	expected=$(awk '/ in section / { printf "%s%s+0x%x", n++ ? " < " : "", $1, $3 }' gdb.out)
	[[ $expected == dup2+*load_config+*start_up+*main+* ]] || fail "$(<gdb.out)"
	same "$expected" \
		"$(grep -oP 'newfd: 101.*\[at \K.*(?=\]$)' $FILES/trace | sed 's/ ([^)]*)//g')"
}

test_a_repeated_walk_notices_another_caller()
{
	watch stack=4
	# The first run has the files loaded, so that in the second the probes do the walking.
	"$BUILT/app"
	cat $FILES/trace >out
	"$BUILT/app" twins
	cat $FILES/trace >out
	same 200 "$(grep -c 'newfd: 104.* < shared_by_twins.* < first_twin.* < main' out)"
	same 100 "$(grep -c 'newfd: 105.* < shared_by_twins.* < second_twin.* < main' out)"
}

test_names_lists_and_globs()
{
	watch
	keeps start_up 101 "$BUILT/app"
	keeps main '101 102 103' "$BUILT/app"
	keeps 'serve, add' '102 103' "$BUILT/app"
	keeps 'main,!serve' '101 103' "$BUILT/app"
	keeps 'load_*' 101 "$BUILT/app"
	keeps libc.so.6:dup2 '101 102 103' "$BUILT/app"
	keeps libm.so.6:dup2,no_such_function '' "$BUILT/app"
}

test_addresses_and_ranges()
{
	local start place

	randomise_addresses
	watch stack=2
	start=$(address_of "$BUILT/app" serve)
	keeps "$start" 102 "$BUILT/app"
	keeps "0x$start" 102 "$BUILT/app"
	place=$((0x$start + $(grep -oP "serve\+\K$HEX" $FILES/trace)))
	objdump -d "$BUILT/app" | grep -B1 -E "^ *$(printf %x $place):" >code
	has code 'call|bl'
	keeps "$(printf %x $place)" 102 "$BUILT/app"
	keeps "$(printf %x $((place - 2)))" '' "$BUILT/app"
	echo 2 >$PARAMETERS/addr_range
	keeps "$(printf %x $((place - 2)))" '' "$BUILT/app"
	echo 3 >$PARAMETERS/addr_range
	keeps "$(printf %x $((place - 2)))" 102 "$BUILT/app"
	echo ffffffff81000000 >value
	exits 1 cp value $PARAMETERS/symbols
}

test_a_run_time_address()
{
	local base

	randomise_addresses
	watch
	mkfifo go
	"$BUILT/app" wait go &
	eventually grep -q "$BUILT/app" /proc/$!/maps
	base=$(grep -m1 "$BUILT/app" /proc/$!/maps | cut -d- -f1)
	printf '%x\n' $((0x$base + 0x$(address_of "$BUILT/app" add))) >$PARAMETERS/symbols
	: >go
	wait $!
	same 103 "$(seen)"
}

test_threads_and_dlopen()
{
	watch stack=3
	keeps in_thread 101 "$BUILT/app" thread
	same 'dup2 < load_config < in_thread' "$(frames 101)"
	keeps plugin_flush 104 "$BUILT/app" plugin "$BUILT/libplugin.so"
	has $FILES/trace "plugin_flush\+$HEX \(libplugin.so\) < main\+$HEX \(app\)\]"
	keeps "libplugin.so:0x$(address_of "$BUILT/libplugin.so" plugin_flush)" 104 \
		"$BUILT/app" plugin "$BUILT/libplugin.so"
}

# The second run has both files in the cache, so its probes name the callers themselves.
test_a_mapping_that_has_just_been_replaced()
{
	LC_ALL=C sed s/plugin_flush/plugin_other/g "$BUILT/libplugin.so" >libtwin.so
	for _ in 1 2; do
		watch stack=2 comms=remap
		"$BUILT/remap" "$BUILT/libplugin.so" "$PWD/libtwin.so"
		same "$(printf 'dup2 < plugin_flush\ndup2 < plugin_other\n%.0s' {1..50})" "$(frames 104)"
	done
}

test_a_stripped_program_gives_what_addr2line_takes()
{
	cp "$BUILT/app" app
	strip app 2>/dev/null || skip "strip does not know this architecture"
	watch stack=2
	./app
	same serve "$(addr2line -fe "$BUILT/app" \
		"$(grep -oP "newfd: 102.* < \K$HEX(?= \(app\))" $FILES/trace)" | head -n 1)"
}

test_a_program_from_before_the_load_that_is_deleted()
{
	unload
	cp "$BUILT/app" app
	./app sleep &
	eventually grep -q 'pause\|poll' /proc/$!/stack
	rm app
	modprobe sysbeauty enabled=N stack=3 pids=$!
	has $FILES/blocked "pause\+$HEX \(libc.so.6\) < doze\+$HEX \(app\) < main"
}

test_a_running_call_obeys_symbols()
{
	watch syscalls=pause,ppoll symbols=doze
	"$BUILT/app" sleep &
	eventually grep -q "app/$! .*) \.\.\.$" $FILES/trace
	echo serve >$PARAMETERS/symbols
	lacks $FILES/trace "app/$! "
}

test_rebuilt_in_place()
{
	cp "$BUILT/app" app
	watch stack=2
	keeps load_config 101 ./app
	cat "$BUILT/app_rebuilt" >app
	keeps load_config '' ./app
	keeps load_settings 101 ./app
}

test_replaced_before_anyone_read_it()
{
	cp "$BUILT/app" app
	watch stack=2
	./app
	cat "$BUILT/app_rebuilt" >app
	has $FILES/trace "newfd: 101.* < $HEX\]"
	same 3 "$(stat_of unresolved)"
}

test_another_mount_namespace_and_nothing_keeps_it_mounted()
{
	mkdir private
	watch stack=2 symbols=serve
	# shellcheck disable=SC2016 # the inner shell expands these
	unshare -m sh -ec 'mount -t tmpfs none private; cp "$BUILT/app" private; private/app
		nsenter -m -t "$1" cat "$FILES/trace" >out; umount private' - $BASHPID
	has out "newfd: 102.* < serve\+$HEX \(app\)\]"
}

test_a_reader_that_waits_keeps_no_file_open()
{
	mkdir private
	mount -t tmpfs none private
	cp "$BUILT/app" private
	watch symbols=no_such_function
	cat $FILES/trace_pipe >out &
	private/app
	eventually grep -qx 'filtered: 3' $FILES/stats
	same 0 "$(stat_of unresolved)"
	umount private
}

test_a_reader_takes_over_globs_that_are_too_costly_for_a_probe()
{
	watch
	keeps main 102 "$BUILT/app" deep
	keeps '*ai[n]' 102 "$BUILT/app" deep
	same 0 "$(stat_of unresolved)"
	keeps "*$(printf 'deep%.0s' {1..400})x*" '' "$BUILT/app" deep
	same '1 1' "$(stat_of unresolved) $(stat_of unjudged)"
}

test_damaged_files_give_plain_addresses()
{
	local size sections damage

	size=$(stat -c %s "$BUILT/app")
	sections=$(readelf -h "$BUILT/app" | awk '/Start of section headers/ { print $5 }')
	watch stack=2
	for damage in cut ones huge; do
		cp "$BUILT/app" app
		[[ $damage != cut ]] || truncate -s $((sections + 100)) app
		[[ $damage == cut ]] || head -c $((size - sections)) /dev/zero | tr '\0' '\377' |
			dd of=app bs=4096 seek="$sections" oflag=seek_bytes conv=notrunc status=none
		[[ $damage != huge ]] || truncate -s 100G app
		echo 1 >$PARAMETERS/clear
		./app
		has $FILES/trace "newfd: 102.*\[at dup2\+$HEX \(libc.so.6\) < $HEX \(app\)\]"
		rm app
	done
	(($(stat_of symbol_bytes) <= $(stat_of symbol_limit)))
}

test_the_cache_keeps_to_its_limit()
{
	local i count

	reload enabled=Y
	watch stack=2
	cp "$BUILT/app_large" app
	./app
	same '101 102 103' "$(seen)"
	count=$(($(stat_of symbol_limit) / $(stat_of symbol_bytes) + 2))
	((count < 100)) || skip "this machine's cache is too large to fill"
	for ((i = 0; i < count; i++)); do
		echo >>app
		./app
		: <$FILES/trace
	done
	(($(stat_of symbol_bytes) <= $(stat_of symbol_limit)))
	same 0 "$(stat_of unresolved)"
}

test_a_futex_is_a_place()
{
	watch syscalls=futex symbols=pool
	"$BUILT/app" lock
	has $FILES/trace "futex\(uaddr: $HEX<pool>, "
	has $FILES/trace "futex\(uaddr: $HEX<pool\+0x28>, "
	has $FILES/locks " $HEX<pool\+0x28> +1 +1 "
	watch syscalls=futex symbols="$(printf %x $((0x$(address_of "$BUILT/app" pool) + 40)))"
	"$BUILT/app" lock
	same 1 "$(grep -c 'futex(' $FILES/trace)"
}

run_cases
