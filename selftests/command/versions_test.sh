#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Programs with the runtimes of Debian's newest and oldest releases. VERSIONS holds what
# build_for_other_releases() and link_runtimes() in scripts/guest/build.sh made.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/lib.sh"
. "$(dirname "$0")/../lib/reports.sh"
. "$(dirname "$0")/../lib/languages.sh"

need_disposable_machine
[[ -d ${VERSIONS:-} ]] || skip_all "needs the programs that make matrix builds"
hide_debug_files
reload enabled=N
PATH=$VERSIONS:$PATH

test_rust()
{
	for kind in mutex rwlock; do
		contention_of service_rust $kind
		blames $kind 'service::Cache>?::get$' 'service::Cache>?::flush$'
		same '["condition","join","park"]' "$(jq -cs 'map(select(.idle).kind) | unique' all)"
		same 0 "$(jq -s 'map(select(.kind == "unknown")) | length' all)"
	done
}

test_stripped_go()
{
	local line

	line=$(grep -n DUP3 "$PROJECT/selftests/programs/service.go" | cut -d: -f1)
	for program in service_go service_go_with_c; do
		exits 0 sysbeauty -k -e dup3 $program
		has err " < main\.\(\*Cache\)\.flush \(service.go:$line\)"
	done
}

test_python()
{
	for python in "$VERSIONS"/python3.*; do
		echo "# ${python##*/}"
		python_s_calls_have_their_lines "$python"
		python_s_hot_lock_comes_first "$python"
		python_s_deadlocks_are_named "$python"
	done
}

test_java()
{
	for java in "$VERSIONS"/java*; do
		echo "# ${java##*/}"
		java_s_deadlocks_are_named "$java"
		java_s_locks_are_told_apart "$java"
	done
}

test_goroutines()
{
	goroutines_are_followed shelf_new
}

test_glibc()
{
	for age in new old; do
		only_idles idle_$age
		export STUCK=stuck_$age
		scene join -- 'first thread second' 'second mutex first' 'deadlock first,second'
		scene pi -- 'first mutex second' 'second mutex first' 'deadlock first,second'
		scene rwlocks -- 'first rwlock second' 'second rwlock first' 'deadlock first,second'
	done
}

run_cases
