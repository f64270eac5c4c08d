#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The reports on Debian's servers, each with one planted cause.
# shellcheck source-path=SCRIPTDIR disable=SC2016,SC2119 # inner shells expand their own
. "$(dirname "$0")/../lib/lib.sh"
. "$(dirname "$0")/../lib/causes.sh"
. "$(dirname "$0")/../lib/catches.sh"
. "$(dirname "$0")/../lib/languages.sh"

need_disposable_machine
[[ -d ${SERVERS:-} && -d ${APPLICATIONS:-} ]] || skip_all "needs SERVERS and APPLICATIONS"
hide_debug_files
busybox ip link set lo up
reload enabled=N
PATH=$SERVERS/usr/sbin:$APPLICATIONS/usr/bin:$PATH
export PYTHONPATH=$APPLICATIONS/usr/lib/python3/dist-packages:$PROJECT/selftests/programs
export LD_LIBRARY_PATH=$SERVERS/usr/lib/x86_64-linux-gnu

fetch()
{
	busybox wget -qO /dev/null "http://127.0.0.1:8080/$1"
}

# time_fetch PATH: leaves in $took how many milliseconds the client has waited.
time_fetch()
{
	local start=${EPOCHREALTIME/./}

	fetch "$1"
	took=$(((${EPOCHREALTIME/./} - start) / 1000))
}

# start_web GUNICORN'S OPTIONS...
start_web()
{
	cat >nginx.conf <<-END
		daemon off; master_process off; pid $PWD/pid; error_log stderr; events {}
		http {
			access_log off;
			$(for use in client_body proxy fastcgi uwsgi scgi; do echo "${use}_temp_path $PWD;"; done)
			server { listen 127.0.0.1:8080; location / { proxy_pass http://127.0.0.1:8000; } }
		}
	END
	DATA=$PWD/data gunicorn --log-level warning -b 127.0.0.1:8000 "$@" webapp &
	nginx -e stderr -c "$PWD/nginx.conf" &
	nginx=$!
	eventually is_listening 8000
	eventually fetch sleep/0
}

keep_fetching()
{
	while fetch "$1"; do nap 0.2; done 2>/dev/null &
}

as_nobody()
{
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

test_nginx_awaits_its_upstream()
{
	start_web
	fetch sleep/1000 &
	eventually sh -c "sysbeauty why nginx >out; grep -q 'likely awaits a reply from gunicorn/' out"
	lacks out '└.*busybox'
}

start_shop()
{
	install -d -o 65534 data
	# The cache may be closed to that user.
	mkdir servers
	mount --bind "$SERVERS" servers
	trap 'end_jobs; umount -l servers' EXIT
	PATH=$PWD/servers/usr/lib/postgresql/15/bin:$PATH LD_LIBRARY_PATH=$PWD/servers/usr/lib/x86_64-linux-gnu
	as_nobody initdb --no-sync --no-locale -A trust -U nobody data >/dev/null
	as_nobody postgres -D data -k "$PWD/data" -c listen_addresses= -c fsync=off 2>log &
	eventually psql -qh "$PWD/data" -U nobody postgres \
		-c 'create table t as select generate_series(0, 19) as id, 0 as n' 2>/dev/null
	start_web --workers 2
	fetch pay/1
	keep_fetching pay/1
}

hold_a_row()
{
	python3 -c 'import psycopg2, sys, time
open("/proc/self/comm", "w").write("batch.py")
with psycopg2.connect(host=sys.argv[1], user="nobody", dbname="postgres") as database:
    database.cursor().execute("update t set n = 0 where id = 0")
    open("locked", "w").close()
    time.sleep(4)' "$PWD/data" &
	eventually test -e locked
}

test_a_row_that_a_batch_job_holds()
{
	start_shop
	start_recording
	hold_a_row
	time_fetch pay/0
	for row in {1..19}; do fetch "pay/$row"; done
	stop_recording
	explain_recording -p "$nginx"
	largest_is batch.py timer $took
	goes_through gunicorn postgres postgres
	has out 'postgres/[0-9]+, over .*/data/.s.PGSQL.5432'
}

test_catch_saves_one_recording_for_each_incident()
{
	local backend FORMAT=text DIRECTORY=/var/log/sysbeauty

	ulimit -c 0
	start_shop
	start_catch --on request=2s,crash,deadlock --keep 5s comms=nginx,postgres,dd,first,second

	hold_a_row
	time_fetch pay/0
	await_catch 1 request '*'
	elsewhere explain "pids=$nginx" follow=N format=json
	head -n 1 out >first
	elsewhere explain "pids=$nginx"
	largest_is batch.py timer $took
	goes_through gunicorn postgres postgres
	elsewhere explain
	has out 'batch.py/[0-9]+, asleep on a timer'

	"$BUILT/stuck" join &
	await_catch 2 deadlock first
	elsewhere why
	has out '^DEADLOCK.*first/.*second/'

	run_out_of_memory 2>/dev/null
	await_catch 3 crash dd
	elsewhere comms=dd
	has out 'killed by SIGKILL .*because of the OOM killer: memory.max of /tight is 8M'

	nap 5
	backend=$(pgrep -f 'postgres: walwriter')
	kill -SEGV "$backend"
	await_catch 4 crash postgres
	elsewhere "pids=$backend"
	has out '--- SIGSEGV .*WalWriterMain'
	stop_catch
	same 4 "$(find $DIRECTORY -type f | wc -l)"
	[[ -z ${VERBOSE:-} ]] || { cat told; ls -l $DIRECTORY; }
}

test_redis_in_a_script()
{
	local redis

	redis-server --bind 127.0.0.1 --save '' --busy-reply-threshold 600000 >/dev/null &
	redis=$!
	eventually is_listening 6379
	start_web --workers 2
	fetch count/0
	keep_fetching sleep/0.01
	start_recording
	redis-cli eval 'local function now() local t = redis.call("TIME") return t[1] * 1000 + t[2] / 1000 end
		local till = now() + 4000
		while now() < till do for i = 1, 100000 do end end' 0 >/dev/null &
	eventually grep -q '^State:.R' /proc/$redis/status
	nap 0.3
	time_fetch count/0
	wait $!
	stop_recording
	explain_recording -p "$nginx"
	largest_is redis-server running $took
	goes_through gunicorn
	has out 'redis-server/[0-9]+, over TCP 127.0.0.1:6379'

	sysbeauty -i recording.sb -p $redis breakdown >out
	show out
	sed -n 3p out >first
	has first '^ *[0-9.]+ +[0-9]+% running'
}

test_the_queue_of_a_thread_pool()
{
	local ahead

	start_web --threads 2
	start_recording
	for ahead in 1 2 3 4; do
		fetch sleep/2.$ahead &
	done
	nap 0.5
	time_fetch sleep/0.01
	stop_recording
	explain_recording -p "$nginx"
	# The quick request has come last.
	jq -sc 'map(select(.dur_ns > 1000000000)) | max_by(.ts_ns)' paths >first
	largest_is gunicorn timer $took
	same 'in a queue behind other requests' "$(jq -r '.steps | max_by(.dur_ns).what' first)"
}

test_gunicorn_s_threads_wait_for_a_lock()
{
	local tracer

	start_web --threads 6
	sysbeauty -q -p "$(pgrep -of 'gunicorn.*webapp'),$(pgrep -nf 'gunicorn.*webapp')" -o out contention &
	tracer=$!
	eventually is_tracing $tracer
	for _ in 1 2 3; do
		fetch hold/1 &
	done
	fetch hold/1
	kill -INT $tracer
	wait $tracer
	[[ -z ${VERBOSE:-} ]] || cat out
	sed -n 2,4p out >first
	has first '\(a Python lock\) in gunicorn/'
	has first "100% waited in   hold \(webapp.py:$(line_of webapp.py 'with cache')\) < application"
	has first '% released by hold \(webapp.py'
	has out '^idle: '
}

test_h2_s_threads_are_as_its_own_dump_has_them()
{
	local server

	hostname localhost
	java "${SMALL_JVM[@]}" -cp "$APPLICATIONS/usr/share/java/h2.jar" org.h2.tools.Server -tcp \
		-tcpPort 9092 -pg -pgPort 5435 >dump &
	server=$!
	eventually grep -q 'PG server running' dump
	exec 3<>/dev/tcp/127.0.0.1/9092
	eventually eval 'ask_why $server && grep -q TcpServerThread answer'
	nap 1
	ask_why $server
	kill -QUIT $server
	eventually grep -q '^JNI global refs' dump
	same "$(sed -nE '/^\tat /{/\$\$Lambda/d; s/\tat ([^(]*)\(([^:)]*:([0-9]+))?.*/\1:\3/p}' dump | sort)" \
		"$(jq -r '.frames[] | select(.language) | "\(.function):\(.line // "")"' answer | sort)"
	has out 'org.h2.server.TcpServerThread.run'
	(($(wc -l <out) <= 40)) || fail "more than a screen: $(<out)"
}

test_prometheus_waits_for_a_target_that_does_not_answer()
{
	local target daemon

	python3 -Sc 'import socket, time
listener = socket.create_server(("127.0.0.1", 9100))
peer = listener.accept()[0]
print(peer.recv(99), flush=True)
time.sleep(1000)' >asked &
	target=$!
	echo 'scrape_configs: [{ job_name: node, scrape_interval: 30s, scrape_timeout: 30s,
  static_configs: [{ targets: ["127.0.0.1:9100"] }] }]' >prometheus.yml
	"$SERVERS/usr/bin/prometheus" --config.file=prometheus.yml --storage.tsdb.path=data \
		--web.listen-address=127.0.0.1:9090 2>log &
	daemon=$!
	eventually test -s asked
	ask_why $daemon
	in_answer "map(select(.type == \"tasks\"))[0] | .for[0].pid == $target and (.frames | own | test(\"readLoop\"))"
	in_answer 'any(.[].frames[]; .function // "" | test("scrape.*scrapeLoop"))'
	(($(wc -l <out) <= 40)) || fail "more than a screen: $(<out)"
}

run_cases
