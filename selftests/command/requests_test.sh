#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# explain and breakdown on Debian's servers, each with one planted cause and other traffic.
# shellcheck source-path=SCRIPTDIR disable=SC2016,SC2119 # inner shells expand their own
. "$(dirname "$0")/../lib/lib.sh"
. "$(dirname "$0")/../lib/causes.sh"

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

test_a_row_that_a_batch_job_holds()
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
	start_recording
	python3 -c 'import psycopg2, sys, time
open("/proc/self/comm", "w").write("batch.py")
with psycopg2.connect(host=sys.argv[1], user="nobody", dbname="postgres") as database:
    database.cursor().execute("update t set n = 0 where id = 0")
    open("locked", "w").close()
    time.sleep(4)' "$PWD/data" &
	eventually test -e locked
	time_fetch pay/0
	for row in {1..19}; do fetch "pay/$row"; done
	stop_recording
	explain_recording -p "$nginx"
	largest_is batch.py timer $took
	goes_through gunicorn postgres postgres
	has out 'postgres/[0-9]+, over .*/data/.s.PGSQL.5432'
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

run_cases
