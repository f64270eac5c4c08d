#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# format=json.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/lib.sh"

need_disposable_machine

test_every_file_parses_and_agrees_with_the_text()
{
	reload enabled=Y
	/usr/bin/python3 -IS "$HERE/json_check.py"
	same "$(<$FILES/stats)" "$(grep -E '^[a-z_]+: [0-9]+$' $FILES/stats)"
}

run_cases
