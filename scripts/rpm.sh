#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Builds sysbeauty-dkms for Fedora and RHEL in the cache, and prints the package's path. The source
# package lies beside it.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/lib.sh"

options=()
# There, rpm does not know what is installed.
if [[ -e /etc/debian_version ]]; then
	need_packages rpm
	need_command_libraries
	options=(--nodeps)
fi
command -v rpmbuild >/dev/null || die "this needs the package rpm-build"
dir=$WORK/rpm/$VERSION
rm -rf "$dir"
mkdir -p "$dir/SOURCES"
cd "$dir" || exit
tar -C "$TOP" -czf "SOURCES/sysbeauty-$VERSION.tar.gz" --exclude=command/build \
	--exclude='*.o' --exclude='.*' --transform "s|^|sysbeauty-$VERSION/|" \
	CHANGELOG COPYING Kbuild Makefile README command dkms.conf docs module scripts
libraries=$(make -s -C "$TOP/command" packages DISTRIBUTION=fedora)
sed "s/@VERSION@/$VERSION/; s/@LIBRARIES@/$libraries/" "$TOP/scripts/rpm/sysbeauty.spec" \
	>sysbeauty.spec
rpmbuild -ba "${options[@]}" --define "_topdir $dir" --define "_rpmdir $dir" \
	--define "_srcrpmdir $dir" \
	--define '_rpmfilename %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm' \
	sysbeauty.spec >log 2>&1 || {
	cat log >&2
	die "cannot build the package"
}
echo "$dir/sysbeauty-dkms-$VERSION"-*".$(rpm --eval '%{_arch}').rpm"
