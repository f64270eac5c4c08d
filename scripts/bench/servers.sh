#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs in the guest that counts instructions. Usage: servers.sh CALLS TRACER...
# Prints "TRACER KIND OWN ALL MACHINE" for report.awk, of other people's software.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # the workload expands $0 in LOAD
set -euo pipefail
. "$(dirname "$0")/tracers.sh"

calls=$1
shift
N=250 N_OPERATIONS=2000 N_TURNS=150 N_FILLING=1100
# A sample at a new address costs a look-up of its name, which would swamp a shorter round.
N_SAMPLED=1500
PORT=8080

# Only the server is traced. Its client is counted too, and pays for calls that are not selected.
client()
{
	until grep -q ":$(printf %X $PORT) 0*:0000 0A" /proc/net/tcp; do sleep 0.1; done
	"$calls" "load:$N" >results || true
	kill "$(<server.pid)"
}

# serve TRACER WHAT SERVER ARG...
serve()
{
	local client

	client &
	client=$!
	TRACED=$3 "trace_$1" "$2" sh -c 'echo $$ >server.pid; : <go; exec "$@" >/dev/null' sh "${@:3}"
	wait $client
	if [[ $2 == all ]]; then
		grep ^load results | sed "s/^load/$3/" | as "$1"
		delivered "$1" 'epoll_wait\(|call\( e8 ' $((4 * N))
	else
		grep ^load results | sed "s/^load/$2/" | as "$1"
		delivered "$1" "$3" 1
	fi
}

# servers TRACER WHAT WHAT: for redis and for nginx.
servers()
{
	LOAD="redis-benchmark -p $PORT -c 1 -t get -q -n \$0" \
		serve "$1" "$2" redis-server --port $PORT --bind 127.0.0.1 --save '' --hz 1
	LOAD="wrk -c 1 -t 1 -d 1h -s count.lua http://127.0.0.1:$PORT/ -- \$0" \
		serve "$1" "$3" nginx -e stderr -c "$PWD/nginx.conf"
}

# Two lines of ftrace make one of ours.
fio_on_io_uring()
{
	LOAD='fio --name=read --thread --ioengine=io_uring --iodepth=8 --filename=data --number_ios=$0' \
		"trace_$1" uring "$calls" -w go load:$N_OPERATIONS >results
	sed 's/^load/fio/' results | as "$1"
	delivered "$1" 'io_uring_complete|uring:READ' $((8 * N_OPERATIONS))
}

# Our report sees an event only when it leaves the ordering queue, so that queue is filled first.
# The threads are SCHED_FIFO, so every turn has one wait and one wake. Otherwise a tracer's reader
# runs in between, and changes how often the threads collide.
contention()
{
	local work=("mutex:$N_TURNS")

	[[ $1 != sysbeauty ]] || work=("mutex:$N_FILLING" "${work[@]}")
	"trace_$1" locks "$calls" -f -w go "${work[@]}" >results
	sed -n '$s/^mutex/contention/p' results | as "$1"
	delivered "$1" take_turns 1
}

prepare_guest
head -c 32M /dev/zero >data
head -c 1000 /dev/zero >index.html
cat >nginx.conf <<END
daemon off; master_process off; pid $PWD/nginx.pid; error_log stderr; events {}
http {
	access_log off;
	$(for use in client_body proxy fastcgi uwsgi scgi; do echo "${use}_temp_path $PWD;"; done)
	server { listen 127.0.0.1:$PORT; root $PWD; }
}
END
# wrk itself can only run for a time.
cat >count.lua <<END
function init(arguments) left = tonumber(arguments[1]) end
function response(status)
	left = left - 1
	if status ~= 200 or left == 0 then os.exit(status == 200 and 0 or 1) end
end
END

for tracer; do
	echo "==> measuring $tracer on servers"
	servers "$tracer" all all
	[[ ! $tracer =~ ^(none|sysbeauty|ftrace)$ ]] || fio_on_io_uring "$tracer"
	[[ ! $tracer =~ ^(none|sysbeauty|perf)$ ]] || contention "$tracer"
	[[ ! $tracer =~ ^(none|sysbeauty|perf)$ ]] || N=$N_SAMPLED servers "$tracer" breakdown explain
done
