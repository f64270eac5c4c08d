#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# changes, on pairs of real runs that differ in one thing or in none.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # the traced shell and jq expand those
. "$(dirname "$0")/../lib/lib.sh"
. "$HERE/../lib/peer.sh"

need_disposable_machine
hide_debug_files
PATH=$BUILT:$PATH

# record NAME ARGUMENT...: into NAME.sb. Naming callers takes seconds under emulation.
record()
{
	sysbeauty -q -o "$1.sb" stack=0 record "${@:2}" >/dev/null 2>&1 || true
}

compare()
{
	sysbeauty -i good.sb -i bad.sb format=json changes >found
	[[ -z ${VERBOSE:-} ]] || sysbeauty -i good.sb -i bad.sb changes
}

# comes_first 'TOPIC ACTION NAME: GOOD -> BAD'
comes_first()
{
	compare
	same "$1" "$(jq -rn 'input | "\(.topic) \(.action) \(.name): " +
		([.good, .bad | map(.outcome) | join(", ")] | join(" -> "))' found)"
}

# The time that a busy machine takes is not the same twice, so only behaviour is checked.
shows_none()
{
	compare
	lacks found '"type":"change"|lost|cut short'
	(($(jq '.bad.calls? // empty' found) > $1)) || fail "too few calls were compared: $(<found)"
}

test_a_variable_comes_first()
{
	local job='[ "$MODE" = fast ] || cat /etc/slow.conf'

	MODE=fast record good -- sh -c "$job"
	record bad -- sh -c "$job"
	comes_first 'variables variable MODE: set -> '
	sysbeauty -i good.sb format=json >lines
	has lines '\\"MODE\\"'
	lacks lines 'MODE=fast'

	MODE=fast record good environment=values -- sh -c "$job"
	MODE=safe record bad environment=values -- sh -c "$job"
	comes_first 'variables variable MODE: fast -> safe'
}

test_a_missing_file_comes_first()
{
	echo 1 >app.conf
	record good -- sh -c 'cat app.conf && ls /etc/apt'
	rm app.conf
	record bad -- sh -c 'cat app.conf && ls /etc/apt'
	comes_first "files open $PWD/app.conf: succeeded -> ENOENT"
}

test_a_permission_comes_first()
{
	mkdir conf
	echo 1 >conf/app.conf
	record good -u nobody -- cat conf/app.conf
	chmod 750 conf
	record bad -u nobody -- cat conf/app.conf
	comes_first "files open $PWD/conf/app.conf: succeeded -> EACCES"
}

build_id()
{
	readelf -n "$1" | sed -n 's/.*Build ID: //p'
}

test_a_library_version_comes_first()
{
	local run=(env LD_PRELOAD="$PWD/libv.so" true)

	cp "$BUILT"/libversion[12].so .
	ln -s libversion1.so libv.so
	record good -- "${run[@]}"
	ln -sf libversion2.so libv.so
	record bad -- "${run[@]}"
	comes_first "files file behind $PWD/libv.so: $PWD/libversion1.so -> $PWD/libversion2.so"

	# With one path, one size and one date, only the build id tells them apart.
	truncate -s 64K libversion[12].so
	touch -d 2020-01-01 libversion[12].so
	mv libversion1.so libv.so
	record good stack=2 -- "${run[@]}"
	set -- "$(build_id libv.so)" "$(build_id libversion2.so)"
	mv libversion2.so libv.so
	record bad stack=2 -- "${run[@]}"
	comes_first "files build id of $PWD/libv.so: $1 -> $2"
}

# curl does not wait in connect(), and learns of the refusal from getsockopt().
test_a_refused_connection_comes_first()
{
	serve 1 0
	record good -- curl -s --noproxy '*' "$URL"
	wait $!
	record bad -- curl -s --noproxy '*' "$URL"
	comes_first "peers connect to 127.0.0.1:$PORT: succeeded -> ECONNREFUSED"

	# JSON has the same facts only as text.
	mv found from_sb
	sysbeauty -i good.sb -o good.jsonl record
	sysbeauty -i bad.sb -o bad.jsonl record
	sysbeauty -i good.jsonl -i bad.jsonl format=json changes >found
	diff <(grep -v '"compared"' from_sb) <(grep -v '"compared"' found)
}

# The delay is longer than the whole good run, however long a busy machine has made that.
test_a_slow_peer_comes_first()
{
	local client=(bash -c 'exec 3<>"/dev/tcp/127.0.0.1/$0"; printf GET >&3; cat <&3; :' "$PORT") ms

	serve 1 0
	record good -- "${client[@]}"
	wait $!
	ms=$(sysbeauty -i good.sb -i good.sb format=json changes | jq '.good.dur_ns / 1e6 | floor')
	serve 1 $((4 * ms + 2000))
	record bad -- "${client[@]}"
	compare
	same "time_change peer 127.0.0.1:$PORT" "$(jq -rn 'input | "\(.type) \(.where) \(.name)"' found)"
}

test_two_runs_of_a_threaded_server_show_none()
{
	local name

	for name in good bad; do
		ask 20 &
		record $name -- peer "$PORT" 20 0
		wait $!
	done
	shows_none 200
}

test_two_runs_of_parallel_make_show_none()
{
	local name

	printf '%s\n' 'all: a b c d' '	cat $^ >$@' 'a b c d:' \
		'	t=$$(mktemp) && echo $$$$ >$$t && cp $$t $@.$$$$ && mv $@.$$$$ $@ && rm $$t' >Makefile
	for name in good bad; do
		TMPDIR=$PWD record $name -- make -j4
		rm all a b c d
	done
	shows_none 500
}

test_a_busier_machine_is_only_noted()
{
	local job=(taskset 1 nice -n 5 sh -c 'awk "BEGIN { while (i++ < 1500000); }"; :')

	record good -- "${job[@]}"
	taskset 1 sh -c 'while :; do :; done' &
	record bad -- "${job[@]}"
	kill $!
	shows_none 50
	lacks found '"where":"(between_calls|wait)"'
	has found 'bad.sb: its threads waited [0-9]+ ms longer for a CPU'
}

run_cases
