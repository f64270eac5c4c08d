#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# sysbeauty contention. Each of programs/service.* has one planted cause, which must come first.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/lib.sh"
. "$(dirname "$0")/../lib/reports.sh"

need_disposable_machine
hide_debug_files
reload enabled=N
PATH=$BUILT:$PATH

test_a_cxx_mutex_on_the_heap_beside_an_idle_pool()
{
	contention_of service mutex
	blames mutex Cache::get Cache::flush
	has out '^ +[0-9]+% waited in   store::Cache::get\(int\) \(service.cc:[0-9]+\)'
	has out '^ +[0-9]+% released by store::Cache::flush\(unsigned int\).*, in flusher$'
	has out '^idle: 1[2-9] threads waited [0-9.]+ s on [12] condition variable'
	same true "$(jq -s 'map(select(.kind == "condition"))[0] | .idle and .waits >= 12' all)"
}

test_a_shared_mutex()
{
	contention_of service_clang rwlock
	blames rwlock Cache::scan Cache::rebuild
}

test_rust()
{
	for kind in mutex rwlock; do
		contention_of service_rust $kind
		blames $kind 'service::Cache::get$' 'service::Cache::flush$'
		same '["park"]' "$(jq -cs 'map(select(.idle and .waiters[0].comm == "pool").kind) | unique' all)"
	done
}

test_musl()
{
	contention_of service_musl
	holds '.kind == "mutex" and (.symbol | startswith("cache_lock")) and .releasers[0].comm == "flusher"'
}

test_idle_threads_of_glibc_and_musl()
{
	for program in idle idle_musl idle_musl_static; do
		only_idles $program
	done
}

test_go_says_what_it_cannot_see()
{
	contention_of service_go
	has out '^note: Go hides its locks'
}

test_eight_threads_that_fight_lose_nothing()
{
	exits 0 sysbeauty contention -- service fight
	has err '^ +[0-9]+% waited in   store::Cache::get'
	lacks err 'lost|missing'
}

test_waits_that_go_on_count_and_name_the_holder()
{
	local service

	service hang &
	service=$!
	eventually sh -c "[ \$(sysbeauty pids=$service blocked | grep -c 'held by flusher') = 8 ]"
	sysbeauty -q -p $service contention >out &
	eventually is_tracing $!
	kill $!
	wait $!
	has out "^ *[0-9.]+ +8 +[0-9.]+ mutex 0x[0-9a-f]+ in service/$service$"
	has out '^ +100% still held by flusher$'
}

run_cases
