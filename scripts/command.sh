#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make test-command [CASES=WORD]: the command's tests that need no kernel, under ASan and UBSan.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/guest/guest.sh"

need_test_packages
need_packages bash-completion dwz llvm manpages-dev xz-utils
cached "$CACHE/servers" unpack_servers
built=$(build_selftests "$(kernel_dir 6.12)")
if [[ -n ${COUNT_COMMAND:-} ]]; then
	command=$(build_counting_command)
else
	command=$(build_sanitized_command)
	link_program "$command" why_replay
	link_program "$command" memory_image
fi
PATH=$command:$PATH:$CACHE/servers/root/usr/bin BUILT=$built \
	/usr/bin/python3 -B "$TOP/selftests/command/host/run.py" "${CASES:-}"
