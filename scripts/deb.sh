#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Builds sysbeauty-dkms in the cache, and prints the package's path.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/lib.sh"

need_packages debhelper dh-dkms dpkg-dev
need_command_libraries
dir=$WORK/deb/$VERSION
rm -rf "$dir"
mkdir -p "$dir/source"
cd "$dir/source" || exit
cp -r "$TOP"/{CHANGELOG,Kbuild,README,command,dkms.conf,docs,module,scripts,scripts/debian} .
rm -rf command/build
cat >debian/changelog <<END
sysbeauty ($VERSION) unstable; urgency=medium

  * Version $VERSION.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -R)
END
dpkg-buildpackage --build=binary --no-sign --no-check-builddeps >../log 2>&1 || {
	cat ../log >&2
	die "cannot build the package"
}
echo "$dir/sysbeauty-dkms_${VERSION}_$(dpkg --print-architecture).deb"
