#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The units of catch and of metrics under a real systemd, which is process 1 of a pid namespace.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # the inner shell expands its own
. "$(dirname "$0")/../lib/lib.sh"

need_disposable_machine
[[ -x /lib/systemd/systemd ]] || skip_all "needs systemd"
hide_debug_files
UNITS=/etc/systemd/system
RECORDINGS=/var/log/sysbeauty
ulimit -c 0

inside()
{
	nsenter -t "$init" -a "$@"
}

has_booted()
{
	init=$(pgrep -xP "$starter" systemd) && inside systemctl is-active -q test.target 2>/dev/null
}

boot()
{
	printf '[Unit]\nDefaultDependencies=no\nWants=systemd-journald.service\n' >$UNITS/test.target
	printf '[Unit]\nDefaultDependencies=no\n' >$UNITS/sysinit.target
	cp $UNITS/sysinit.target $UNITS/basic.target
	for wants in {/lib,/etc}/systemd/system/{sysinit,basic}.target.wants; do
		[[ ! -d $wants ]] || mount -t tmpfs none "$wants"
	done
	mkdir -p /sys/fs/cgroup/guest
	sh -c 'echo 0 >/sys/fs/cgroup/guest/cgroup.procs
		exec unshare --pid --cgroup --fork --mount-proc --kill-child sh -c "
			umount /sys/fs/cgroup && mount -t cgroup2 none /sys/fs/cgroup &&
			container=test exec /lib/systemd/systemd --unit=test.target"' >boot.log 2>&1 &
	starter=$!
	eventually has_booted
}

# journal_has REGEX
journal_has()
{
	inside journalctl -q -o cat -u sysbeauty-catch >journal && grep -qE "$1" journal
}

await_journal()
{
	(eventually journal_has "$1") || fail "$(<journal)"
}

test_the_units_catch_and_count()
{
	unload
	install "$(command -v sysbeauty)" /usr/bin/sysbeauty
	install "$BUILT/stuck" /usr/bin/stuck
	install "$BUILT/service" /usr/bin/service_of_ours
	install -m644 "$PROJECT"/scripts/systemd/* $UNITS
	install -Dm644 "$PROJECT/scripts/catch.conf" /etc/sysbeauty/catch.conf
	sed -i 's/^#FILTERS=.*/FILTERS=comms=first,second,service*/; s/^#KEEP=.*/KEEP=20s/' /etc/sysbeauty/catch.conf
	mkdir -p /var/lib/prometheus/node-exporter
	boot
	inside systemctl start sysbeauty-catch
	await_journal 'keeping the last 20 s'

	inside systemd-run -q -p User=nobody /usr/bin/stuck join
	await_journal " deadlock: first/.* saved $RECORDINGS/"
	sysbeauty -i "$(echo $RECORDINGS/*-deadlock.sb)" why >out
	has out '^DEADLOCK'
	# Only the helper knows source lines, so this shows that it works in the unit's sandbox.
	inside timeout -s ABRT 3 service_of_ours hang 2>/dev/null || true
	await_journal ' crash: service_of_ours/'
	sysbeauty -i "$(echo $RECORDINGS/*-crash.sb)" -e trace=delivered >out
	has out 'SIGABRT .*service.cc:[0-9]+'

	inside systemctl start sysbeauty-metrics.service
	has /var/lib/prometheus/node-exporter/sysbeauty.prom 'catches_total\{trigger="deadlock"\} 1'
	has /var/lib/prometheus/node-exporter/sysbeauty.prom 'calls_total\{call="epoll_wait"\}'
	same 0 "$(inside systemctl show -P NRestarts sysbeauty-catch)"
	inside systemctl stop sysbeauty-catch
	same success "$(inside systemctl show -P Result sysbeauty-catch)"
	same 0 "$(stat_of history_bytes)"
	journal_has .
	lacks journal 'cannot|no answer'
	[[ -z ${VERBOSE:-} ]] || cat journal
}

run_cases
