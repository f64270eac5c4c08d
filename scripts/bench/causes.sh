#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs in the guest that counts instructions. Usage: causes.sh FAILING
# Prints the table of docs/causes.md: a program fails 100,000 calls a second, for two seconds.
# shellcheck source-path=SCRIPTDIR
set -euo pipefail
. "$(dirname "$0")/rows.sh"
. "$(dirname "$0")/costs.sh"

failing=$1
N=200000

# flood CAUSES PATH: prints what a call costs in all, with its share of the command and the worker.
flood()
{
	local spent

	spent=$(cost sysbeauty -Z "causes=$1" -o lines "$failing" $N "$2")
	(($(grep -c '"link' lines) == N)) || return 0
	echo $((spent * 1000 / N))
}

prepare_guest
ln -s gone link
echo '| Instructions for a failing call: without causes, and with | From | To | Ratio | At most | Goal |'
echo '|---|--:|--:|--:|--:|--:|'
row "the same path each time" "$(flood N link)" "$(flood Y link)" 1.1
row "a new path each time" "$(flood N link/%d)" "$(flood Y link/%d)" 1.1
echo
cat text
exit "$missed"
