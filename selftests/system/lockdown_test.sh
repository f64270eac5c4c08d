#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The kernel's lockdown modes, which cannot be lowered again.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../lib/lib.sh"

LOCKDOWN=/sys/kernel/security/lockdown

need_disposable_machine
[[ -w $LOCKDOWN ]] || skip_all "this kernel has no lockdown"

test_1_integrity_leaves_everything_working()
{
	echo integrity >$LOCKDOWN
	echo kill >$PARAMETERS/syscalls
	kill -CONT $$
	has $FILES/trace "kill\(pid: $$ .*SIGCONT"
	echo 1 >$PARAMETERS/clear
	lacks $FILES/trace SIGCONT
	kill -WINCH $$
	sed 1q $FILES/trace_pipe >out
	has out SIGWINCH
	same 1 "$(stat_of consumed)"
	"$BUILT/tenants" 0 1
}

test_2_confidentiality_closes_the_files()
{
	local file

	echo confidentiality >$LOCKDOWN
	for file in "$FILES"/* /dev/sysbeauty; do
		exits 1 head -c 0 "$file"
		has err 'not permitted'
	done
}

test_3_the_command_explains_an_unsigned_module()
{
	[[ -z $(modinfo -F signer sysbeauty) ]] || skip "the module is signed"
	unload
	exits 125 sysbeauty -- true
	has err 'only signed modules.*mokutil --import /var/lib/dkms/mok.pub$'
	install -D /dev/null /var/lib/shim-signed/mok/MOK.der
	exits 125 sysbeauty -- true
	has err 'mokutil --import /var/lib/shim-signed/mok/MOK.der$'
}

test_4_other_refusals_get_no_advice_on_signing()
{
	unload
	exits 125 setpriv --bounding-set -sys_module sysbeauty -- true
	has err 'takes CAP_SYS_MODULE'
	echo 1 >/proc/sys/kernel/modules_disabled
	exits 125 sysbeauty -- true
	has err 'kernel.modules_disabled is set'
}

run_cases
