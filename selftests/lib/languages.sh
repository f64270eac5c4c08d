# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016 # jq expands its own variables
#
# Checks of Python, Java and Go, each of which takes the runtime's program. They need reports.sh.

PROGRAMS=$PROJECT/selftests/programs
# So that a JVM starts in seconds under emulation.
SMALL_JVM=(-Xmx64m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp "$BUILT")
# For jq: a list of frames as "FUNCTION:LINE FUNCTION:LINE", with only those of a language.
OWN='def own: map(select(.language) | "\(.function):\(.line)") | join(" ");'

# line_of FILE TEXT: the number of the first line of that program which has TEXT.
line_of()
{
	grep -nFm1 -- "$2" "$PROGRAMS/$1" | cut -d: -f1
}

# start_scene COMMAND...: returns when it has printed its account, or "ready". Sets scene.
start_scene()
{
	"$@" >account &
	scene=$!
	eventually grep -qE '^(ready$|\{)' account
}

end_scene()
{
	kill -KILL "$scene"
	wait "$scene" 2>/dev/null || true
	rm account
}

# in_answer FILTER: jq finds it true of the list of the objects in the file answer.
in_answer()
{
	jq -es "$OWN $1" answer >/dev/null || fail "not so: $1"$'\n'"$(cut -c-300 answer)"
}

ask_why()
{
	sysbeauty format=json why "$@" >answer
	sysbeauty why "$@" >out
	[[ -z ${VERBOSE:-} ]] || cat out
}

# Each function is freed before its call is read, and the process has exited by then.
python_s_calls_have_their_lines()
{
	local number expected=() outer

	outer=$(line_of service.py 'exec(compile')
	for number in {10..59}; do
		expected+=("f$number:$((number % 7 + 1)) <module>:$((number % 7 + 2)) <module>:$outer /gen$number/the/same/end.py")
	done
	sysbeauty -q -k -e dup2 format=json -o answer "$1" -S "$PROGRAMS/service.py" reuse
	same "$(printf '%s\n' "${expected[@]}")" "$(jq -r "$OWN"' .frames |
		"\(own) \(map(select(.language == "python"))[0].file)"' answer)"
}

python_s_hot_lock_comes_first()
{
	contention_of "$1" -S "$PROGRAMS/service.py" lock
	holds '.what == "a Python lock" and (.idle | not) and .waits >= 16'
	sed -n 3,4p out >sites
	has sites "^ +(9.|100)% waited in   get \(service.py:$(line_of service.py 'the waiter')\)$"
	has sites "^ +([89].|100)% released by flush \(service.py:$(line_of service.py 'the releaser')\)"
	has out '^idle: [34] threads'
	same 1 "$(jq -s 'map(select((.idle | not) and .total_ns > 500000000)) | length' all)"
}

python_s_deadlocks_are_named()
{
	local first second consumer watcher

	start_scene "$1" -S "$PROGRAMS/bank.py"
	eval "$(jq -r '.threads | to_entries[] | "\(.value.name)=\(.key)"' account | grep -v ^pool)"
	ask_why $scene
	in_answer "map(select(.type == \"deadlock\") | [.likely, .cycle[].tid]) == [[false, $first, $second]]"
	in_answer "map(select(.tid == ($consumer, $watcher)).idle) == [true, true]"
	same "$(jq -r '.threads | to_entries[] | "\(.key) \(.value.frames | map("\(.[0]):\(.[2])") |
		join(" "))"' account | sort)" \
		"$(jq -r "$OWN"' select(.type == "wait" and .tid != .pid) | "\(.tid) \(.frames | own)"' answer | sort)"
	has out '^3 tasks like task fetch-'
	end_scene

	start_scene "$1" -S "$PROGRAMS/bank.py" Lock
	ask_why $scene
	in_answer 'map(select(.type == "deadlock") | [.likely, (.cycle | length)]) == [[true, 3]]'
	has out '^DEADLOCK \(likely\)'
	end_scene
}

java_s_deadlocks_are_named()
{
	local cycles='[["open-the-till-first", "open-the-vault-first"],
		       ["transfer-from-checking", "transfer-from-savings"]]'

	start_scene "$@" "${SMALL_JVM[@]}" Bank 30
	for whom in '' "$(pgrep -n ^java)"; do
		ask_why ${whom:+"$whom"}
		in_answer "map(select(.type == \"deadlock\" and (.likely | not)) | [.cycle[].comm] | sort) |
			sort == $cycles"
	done
	in_answer 'map(select(.comm == "recipient") | .on, .for[].comm) == ["mutex", "postman"]'
	has out "^  at Bank.transfer \(Bank.java:[0-9]+\) < Bank.lambda"
	has out '^idle: [0-9]{2} threads'
	lacks out 'pool-1|Compiler'
	(($(wc -l <out) <= 40)) || fail "more than a screen: $(<out)"

	# The JVM's own threads keep waking up, and the waits of these began before the run.
	timeout --preserve-status -sINT 4 sysbeauty -q -p "$whom" format=json -o answer contention
	in_answer 'map(select((.idle | not) and .total_ns > 500000000).what) | unique ==
		["Java'\''s ReentrantLock", "Java'\''s ReentrantReadWriteLock", "Java'\''s synchronized"]'
	end_scene
}

java_s_locks_are_told_apart()
{
	contention_of "$1" "${SMALL_JVM[@]}" Service
	mv all answer
	in_answer 'map(select((.idle | not) and .symbol == "java.lang.Object"))[0] |
		(.waiters[0].frames | own | test("Service.get:")) and .releasers[0].comm == "flusher"'
	in_answer 'map(select(.symbol // "" | test("ReentrantLock")))[0] |
		(.idle | not) and .kind == "mutex" and .waiters[0].comm == "appender-with-a-long-name"'
	# The recipient was idle for two seconds, and then waited for two more to retake its monitor.
	in_answer 'map(select((.idle | not) and .symbol == "java.lang.StringBuilder"))[0] |
		.waiters[0].comm == "recipient" and .total_ns < 3000000000'
}

goroutines_are_followed()
{
	local server

	busybox ip link set lo up
	python3 -Sc 'import socket, time
listener = socket.create_server(("127.0.0.1", 7000))
print("listening", flush=True)
peer = listener.accept()
time.sleep(1000)' >server &
	server=$!
	eventually test -s server
	start_scene "$1" 500 7000
	ask_why $scene
	in_answer "map(select(.type == \"tasks\" and .on == \"socket\").for[].pid) == [$server]"
	in_answer 'map(select(.type == "tasks") | .count) | add == 507'
	sed -n 1,2p out >first
	has first '^2 goroutines like goroutine [0-9]+ of .*, on 2 mutexes$'
	has first "main.restock \(shelf.go:$(line_of shelf.go 'second.Lock')\)$"
	has out "^└ waits for the peer python3/$server "
	lacks out 'DEADLOCK|runtime.futex'
	end_scene
	kill $server

	start_scene "$1" 0 -1
	ask_why $scene
	has out '^DEADLOCK \(likely\)'
	end_scene
}
