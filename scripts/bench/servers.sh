#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs in the guest that counts instructions. Usage: servers.sh CALLS TRACER...
# Prints "TRACER KIND OWN ALL MACHINE" for report.awk, of other people's software.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # the workload expands $0 in LOAD
set -euo pipefail
. "$(dirname "$0")/tracers.sh"
. "$(dirname "$0")/web.sh"

calls=$1
shift
N=250 N_OPERATIONS=2000 N_TURNS=150 N_FILLING=1100
# A sample at a new address costs a look-up of its name, which would swamp a shorter round.
N_SAMPLED=1500

# Only the server is traced. Its client is counted too, and pays for calls that are not selected.
client()
{
	await_server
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
	LOAD=$REDIS_LOAD serve "$1" "$2" "${REDIS[@]}"
	LOAD=$NGINX_LOAD serve "$1" "$3" "${NGINX[@]}"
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
prepare_web_server

for tracer; do
	echo "==> measuring $tracer on servers"
	servers "$tracer" all all
	[[ ! $tracer =~ ^(none|sysbeauty|ftrace)$ ]] || fio_on_io_uring "$tracer"
	[[ ! $tracer =~ ^(none|sysbeauty|perf)$ ]] || contention "$tracer"
	[[ ! $tracer =~ ^(none|sysbeauty|perf)$ ]] || N=$N_SAMPLED servers "$tracer" breakdown explain
done
