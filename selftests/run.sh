#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Usage: run.sh BUILD_DIR [TEST ...]    run the selftests on this machine, as KTAP
#        run.sh --list
here=$(realpath "$(dirname "$0")")

list()
{
	for file in "$here"/*/*_test.c "$here"/*/*_test.sh; do
		name=$(basename "${file%_test.*}")
		echo "$name"
		! grep -qx TEST_HARNESS_MAIN_IN_BOTH_ABIS "$file" || echo "${name}32"
	done | sort
}

if [ "$1" = --list ]; then
	list
	exit
fi
cd "$1" || exit
shift
# shellcheck disable=SC2046 # the names hold no spaces
[ $# -gt 0 ] || set -- $(list)
limit=${TIMEOUT:-$(sed -n 's/^timeout=//p' "$here/settings")}
result=$(mktemp)

echo "KTAP version 1"
echo "1..$#"
n=0 failed=0
for test; do
	n=$((n + 1))
	program=./${test}_test
	[ -e "$program" ] || program=$(echo "$here"/*/"${test}_test.sh")
	[ -d /sys/module/sysbeauty ] || modprobe sysbeauty
	echo "# Subtest: $test"
	read -r began _ </proc/uptime
	{
		timeout -k 5 "$limit" "$program" 2>&1
		echo $? >"$result"
	} | sed -u 's/^/# /'
	read -r ended _ </proc/uptime
	echo "# seconds: $((${ended%.*} - ${began%.*}))"
	case $(cat "$result") in
	0) echo "ok $n $test" ;;
	4) echo "ok $n $test # SKIP" ;;
	*)
		echo "not ok $n $test # exit=$(cat "$result")"
		failed=1
		;;
	esac
done
rm "$result"
exit $failed
