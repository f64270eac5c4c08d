#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: deb.sh [VERSION]. Builds sysbeauty-dkms in the cache, and prints the package's path.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/lib.sh"

need_packages debhelper dh-dkms dpkg-dev
need_command_libraries
version=${1:-$VERSION}
dir=$WORK/deb/$version
rm -rf "$dir"
mkdir -p "$dir/source"
cd "$dir/source" || exit
cp -r "$TOP"/{Kbuild,README,command,dkms.conf,docs,module,scripts,scripts/debian} .
rm -rf command/build
sed -i "s/^PACKAGE_VERSION=.*/PACKAGE_VERSION=$version/" dkms.conf
cat >debian/changelog <<END
sysbeauty ($version) unstable; urgency=medium

  * Version $version.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -R)
END
dpkg-buildpackage --build=binary --no-sign --no-check-builddeps >../log 2>&1 || {
	cat ../log >&2
	die "cannot build the package"
}
echo "$dir/sysbeauty-dkms_${version}_$(dpkg --print-architecture).deb"
