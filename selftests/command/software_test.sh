#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Debian's servers, each with one planted cause. They take minutes to start under emulation.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # inner shells expand their own
. "$(dirname "$0")/../lib/lib.sh"

need_disposable_machine
hide_debug_files
busybox ip link set lo up
PATH=${SERVERS:-}/usr/bin:${SERVERS:-}/usr/sbin:${SERVERS:-}/usr/lib/postgresql/15/bin:$PATH

need()
{
	command -v "$1" >/dev/null || skip "needs $1"
}

show()
{
	[[ -z ${VERBOSE:-} ]] || cut -c -400 "$1"
}

fetch()
{
	busybox wget -qO- "http://127.0.0.1:$1" 2>/dev/null
}

test_nginx_on_a_slow_upstream()
{
	local nginx

	need nginx
	reload enabled=N
	cat >nginx.conf <<-END
		daemon off; master_process off; pid $PWD/pid; error_log stderr; events {}
		http {
			access_log off;
			$(for use in client_body proxy fastcgi uwsgi scgi; do echo "${use}_temp_path $PWD;"; done)
			server { listen 127.0.0.1:8080; location / { proxy_pass http://127.0.0.1:9000; } }
		}
	END
	cp /usr/bin/python3 upstream
	mkfifo gate
	./upstream -c 'import socket
peer = socket.create_server(("127.0.0.1", 9000)).accept()[0]
peer.recv(999), open("gate").read(), peer.send(b"HTTP/1.0 200 OK\r\n\r\nlate")' &
	nginx -e stderr -c "$PWD/nginx.conf" &
	nginx=$!
	eventually sh -c '[ $(grep -c ":\(1F90\|2328\) 0*:0000 0A" /proc/net/tcp) = 2 ]'
	sysbeauty -p $nginx -e epoll_wait min_duration=500ms >trace &
	eventually is_tracing $!
	fetch 8080 >page &
	eventually sh -c "sysbeauty why $nginx >out; grep -q '127.0.0.1:9000.>, with the other end in upstream/' out"
	sleep 1
	: >gate
	eventually grep -q 'likely woken by upstream/.*ready: [0-9]*<TCP:.127.0.0.1:[0-9]* 127.0.0.1:9000.>' trace
	show out
	show trace
}

as_nobody()
{
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

sql()
{
	psql -qAt -h "$PWD/data" -U nobody postgres "$@"
}

# Who holds a row is only in PostgreSQL's shared memory. The callers say what is waited for, and
# when the wait ends, the line says who ended it.
test_postgresql_on_a_row_lock()
{
	local holder waiter

	need initdb
	reload enabled=N
	install -d -o 65534 data
	# The cache may be closed to that user.
	mkdir servers
	mount --bind "$SERVERS" servers
	trap 'end_jobs; umount -l servers' EXIT
	PATH=$PWD/servers/usr/lib/postgresql/15/bin:$PATH
	export LD_LIBRARY_PATH=$PWD/servers/usr/lib/x86_64-linux-gnu
	as_nobody initdb --no-sync --no-locale -A trust -U nobody data >/dev/null
	as_nobody postgres -D data -k "$PWD/data" -c listen_addresses= -c fsync=off 2>log &
	eventually sql -c 'create table t as select 1 as n' 2>/dev/null
	mkfifo session
	sql <session >holder &
	exec 3>session
	echo 'begin; update t set n = 2; select pg_backend_pid();' >&3
	eventually test -s holder
	holder=$(<holder)
	sql -c 'select pg_backend_pid()' -c 'update t set n = 3' >waiter 3>&- &
	eventually sh -c "grep -qs 'UPDATE.waiting' /proc/\$(cat waiter)/cmdline"
	waiter=$(<waiter)
	sysbeauty why $! >out
	show out
	has out "other end in postgres/$waiter"
	sysbeauty why "$waiter" >out
	show out
	has out ' < XactLockTableWait'
	sysbeauty -p "$waiter" -e epoll_wait >trace 3>&- &
	eventually is_tracing $!
	# A wait that began before tracing has no waker, so it is made to begin again.
	kill -URG "$waiter"
	sleep 1
	echo 'commit;' >&3
	eventually grep -q "woken by postgres/$holder" trace
	show trace
}

# run_unit NAME: its commands, as systemd would run them.
run_unit()
{
	sed -n 's/^ExecStart=//p' "$PROJECT/scripts/systemd/$1" | sed 's|^/usr/bin/||' | DIRECTORY=$PWD sh -e
}

test_the_units_feed_prometheus()
{
	need prometheus
	unload
	echo 'options sysbeauty syscalls=write comms=dd' >/etc/modprobe.d/sysbeauty.conf
	trap 'end_jobs; rm /etc/modprobe.d/sysbeauty.conf' EXIT
	run_unit sysbeauty-recorder.service
	dd if=/dev/zero of=/dev/null count=42 status=none
	run_unit sysbeauty-metrics.service
	cp "$(command -v prometheus-node-exporter)" exporter
	as_nobody ./exporter --collector.disable-defaults --collector.textfile \
		"--collector.textfile.directory=$PWD" --web.listen-address=127.0.0.1:9100 2>exporter.log &
	echo 'scrape_configs: [{ job_name: node, scrape_interval: 5s,
  static_configs: [{ targets: ["127.0.0.1:9100"] }] }]' >prometheus.yml
	prometheus --config.file=prometheus.yml --storage.tsdb.path=data \
		--web.listen-address=127.0.0.1:9090 2>prometheus.log &
	eventually sh -c 'busybox wget -qO answer "http://127.0.0.1:9090/api/v1/query?query=sysbeauty_calls_total" \
		2>/dev/null && grep -q write answer'
	same 'write 42' "$(jq -r '.data.result[] | "\(.metric.call) \(.value[1])"' answer)"
	fetch 9100/metrics >page
	has page '^node_textfile_scrape_error 0$'
}

run_cases
