#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make install and make uninstall.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/lib.sh"

need_disposable_machine
command -v dkms >/dev/null || skip_all "needs dkms"

test_install_load_and_remove()
{
	local version

	version=$(sed -n 's/^PACKAGE_VERSION=//p' "$HERE/../dkms.conf")
	unload
	rm -f "/lib/modules/$(uname -r)/extra/sysbeauty.ko"
	depmod 2>/dev/null
	exits 125 sysbeauty -- true
	has err "no module for Linux $(uname -r)"

	[[ ! -d ${DKMS_PREBUILT:-} ]] || cp -a "$DKMS_PREBUILT"/{usr,var} /
	mkdir clone
	cp -a "$HERE"/../{Makefile,Kbuild,dkms.conf,module,scripts,docs} clone
	exits 0 make -C clone install >out
	mv clone gone

	dkms status >status
	has status "^sysbeauty/$version, $(uname -r), .*: installed"
	modprobe sysbeauty syscalls=futex
	same futex "$(<$PARAMETERS/syscalls)"
	same "$version" "$(</sys/module/sysbeauty/version)"
	has $FILES/trace '^# filters:.* syscalls=futex'
	same "sysbeauty $version" "$(/usr/local/bin/sysbeauty --version)"
	[[ -s /usr/local/share/man/man8/sysbeauty.8 ]]
	[[ -s /usr/local/share/bash-completion/completions/sysbeauty ]]

	exits 0 make -C gone uninstall >out
	same "" "$(dkms status sysbeauty)"
	[[ ! -e $PARAMETERS && ! -e /usr/src/sysbeauty-$version && ! -e /usr/local/bin/sysbeauty ]]
	exits 1 modinfo sysbeauty
}

test_missing_headers_are_named()
{
	exits 2 make -C "$HERE/.." KDIR=/nonexistent >out
	has err "linux-headers-$(uname -r)"
}

run_cases
