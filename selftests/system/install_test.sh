#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make install and the packages, through the real dpkg, rpm and DKMS. INSTALL holds what
# build_packages() in scripts/guest/build.sh made.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # inner shells expand their own
. "$(dirname "$0")/../lib/lib.sh"

need_disposable_machine
command -v dkms >/dev/null || skip_all "needs dkms"
[[ -d ${INSTALL:-} ]] || skip_all "needs the packages that make test builds"
version=$(sed -n 's/^PACKAGE_VERSION=//p' "$PROJECT/dkms.conf")
RELEASE=$(uname -r | sed 's/[.+]/\\&/g')

# The sources of a sysbeauty that the host has installed. Only this guest loses them.
for source in /usr/src/sysbeauty-*; do
	[[ -e $source/selftests ]] || rm -rf "$source"
done

# Compiling takes many minutes under emulation. So unless DKMS_IN_GUEST=1, this make
# checks that DKMS has the very source that the host compiled, and hands over the result.
if [[ -z ${DKMS_IN_GUEST:-} ]]; then
	cat >/usr/local/bin/make <<-'END'
		#!/bin/bash -e
		if [[ $* =~ -C\ command\ .*OUTPUT=(.*) ]]; then
			cd command
			exec install -D "$INSTALL/files/usr/bin/sysbeauty" "${BASH_REMATCH[1]}/sysbeauty"
		fi
		[[ $* =~ KERNELRELEASE=([^ ]+).*M=(/var/lib/dkms/sysbeauty/([^/]+)/build) ]] ||
			exec /usr/bin/make "$@"
		diff -rx make.log "$INSTALL/files/usr/src/sysbeauty-${BASH_REMATCH[3]}" "${BASH_REMATCH[2]}"
		cp "$INSTALL/built/${BASH_REMATCH[3]}-${BASH_REMATCH[1]}.ko" "${BASH_REMATCH[2]}/sysbeauty.ko"
	END
	chmod +x /usr/local/bin/make
fi

# There is no systemd here, and no RHEL. These only note what they were asked.
mkdir -p /run/systemd/system
for tool in /usr/local/bin/systemctl /usr/sbin/weak-modules; do
	printf '#!/bin/sh\necho "${0##*/} $*" >>/run/asked\n' >$tool
	chmod +x $tool
done

units_were_retired()
{
	for verb in stop disable; do
		has /run/asked "^systemctl $verb .*metrics.timer.*metrics.service.*recorder.service"
	done
	lacks /run/asked weak-modules
	rm /run/asked
}

start_with_no_module()
{
	unload
	rm -f "/lib/modules/$(uname -r)/extra/sysbeauty.ko"
	depmod 2>/dev/null
	exits 125 sysbeauty -- true
	has err "no module for Linux $RELEASE"
}

# is_installed VERSION PREFIX
is_installed()
{
	same "sysbeauty/$1, $(uname -r), $(uname -m): installed" "$(dkms status)"
	reload syscalls=futex
	has $FILES/trace '^# filters:.* syscalls=futex'
	same "$1" "$(</sys/module/sysbeauty/version)"
	same "sysbeauty $1" "$("$2/bin/sysbeauty" --version)"
	compgen -G "$2/share/man/man8/sysbeauty.8*" >/dev/null
	[[ -s $2/share/bash-completion/completions/sysbeauty ]]
	has /etc/sysbeauty/catch.conf '^#TRIGGERS='
}

nothing_is_left()
{
	find /usr/src /usr/bin /usr/local/bin /etc/modprobe.d /var/lib/dkms /lib/modules/*/updates \
		/usr/local/lib/systemd /etc/sysbeauty -maxdepth 2 -name 'sysbeauty*' \
		! -samefile "$PROJECT" >left 2>/dev/null || true
	lacks left .
	exits 1 modinfo sysbeauty
}

test_make_install_from_a_clone()
{
	start_with_no_module
	mkdir origin
	cp -r "$PROJECT"/{Makefile,Kbuild,dkms.conf,command,module,scripts,docs} origin
	rm -rf origin/command/build
	git -C origin init -q
	git -C origin add .
	git -C origin -c user.name=test -c user.email=test@localhost commit -qm test
	git clone -q "file://$PWD/origin" clone
	exits 0 make -C clone install >out
	rm -rf clone
	is_installed "$version" /usr/local
	has /usr/local/lib/systemd/system/sysbeauty-metrics.service '=/usr/local/bin/sysbeauty '

	exits 0 make -C origin uninstall >out
	[[ ! -e $PARAMETERS ]]
	units_were_retired
	nothing_is_left
}

test_a_failed_install_leaves_nothing()
{
	start_with_no_module
	mkdir -p headers/include/generated
	echo '#define UTS_RELEASE "6.99.0"' >headers/include/generated/utsrelease.h
	echo 'all:; false' >headers/Makefile
	exits 2 make -C "$PROJECT" install "KDIR=$PWD/headers" >out
	has err 'cannot install the module for Linux 6.99.0'
	nothing_is_left
}

package()
{
	exits 0 dpkg "--admindir=$PWD/dpkg" --force-depends --path-include='*' "$@" >out
}

test_the_package_from_install_to_purge()
{
	local other

	[[ -n ${TEST_PACKAGE:-} ]] || skip "takes over five minutes under emulation; set TEST_PACKAGE=1"
	start_with_no_module
	# A database of its own, since reading the machine's takes minutes here.
	mkdir dpkg
	package --install "$INSTALL/old.deb"
	reload
	same "$(dpkg-deb -f "$INSTALL/old.deb" Version)" "$(</sys/module/sysbeauty/version)"

	echo 'options sysbeauty time=wall' >>/etc/modprobe.d/sysbeauty.conf
	package --install "$INSTALL/new.deb"
	exits 125 /usr/bin/sysbeauty blocked >out
	has err 'an old one; run: modprobe -r sysbeauty$'
	is_installed "$version" /usr
	same wall "$(<$PARAMETERS/time)"

	# What installing a kernel and its headers does.
	other=$(<"$INSTALL/other/release")
	mkdir "/lib/modules/$other"
	ln -s "$INSTALL/other/build" "/lib/modules/$other/build"
	exits 0 /etc/kernel/header_postinst.d/dkms "$other" >out
	modinfo -F vermagic "/lib/modules/$other/updates/dkms/sysbeauty.ko" >magic
	has magic "^$other "

	# One that is too old is passed over, where a build would fail.
	mkdir /lib/modules/5.4.0-1
	ln -s "$INSTALL/other/build" /lib/modules/5.4.0-1/build
	exits 0 /etc/kernel/header_postinst.d/dkms 5.4.0-1 >out
	[[ ! -e /lib/modules/5.4.0-1/updates ]]

	# So is a 5.10 without 32-bit calls.
	mkdir -p /lib/modules/5.10.0-1/build/include
	grep -v '^CONFIG_COMPAT=' "$INSTALL/other/build/.config" >/lib/modules/5.10.0-1/build/.config
	exits 0 /etc/kernel/header_postinst.d/dkms 5.10.0-1 >out
	[[ ! -e /lib/modules/5.10.0-1/updates ]]

	: >/run/asked
	package --purge sysbeauty-dkms
	units_were_retired
	nothing_is_left
	rm -r /lib/modules/{"$other",5.4.0-1,5.10.0-1}
}

# A database of its own has none of the packages that ours needs. With its own PATH for scripts, rpm
# would miss the tools that were put in place above.
rpm_package()
{
	exits 0 rpm "--dbpath=$PWD/rpm" --nodeps --define "_install_script_path $PATH" "$@" >out
	lacks err 'sysbeauty:|scriptlet'
}

test_the_rpm_from_install_to_erase()
{
	local unit

	[[ -n ${TEST_PACKAGE:-} ]] || skip "takes minutes under emulation; set TEST_PACKAGE=1"
	start_with_no_module
	rpm_package --install "$INSTALL/new.rpm"
	is_installed "$version" /usr

	# This runs the scripts of the old package and the new one in the order of an upgrade.
	echo 'options sysbeauty time=wall' >>/etc/modprobe.d/sysbeauty.conf
	: >/run/asked
	rpm_package --reinstall "$INSTALL/new.rpm"
	is_installed "$version" /usr
	same wall "$(<$PARAMETERS/time)"
	lacks /run/asked 'stop|disable'

	rpm_package --erase sysbeauty-dkms
	has /run/asked '^systemctl stop sysbeauty-\*$'
	for unit in "$PROJECT"/scripts/systemd/*; do
		has /run/asked "^systemctl disable .*${unit##*/}"
		[[ ! -e /usr/lib/systemd/system/${unit##*/} ]]
	done
	rm /run/asked /etc/modprobe.d/sysbeauty.conf.rpmsave
	nothing_is_left
}

test_missing_libraries_are_named()
{
	exits 2 unshare -m sh -c "mount --bind /dev/null $(pkg-config --variable=pcfiledir json-c)/json-c.pc
		make -C '$PROJECT' install-command DESTDIR=$PWD/root" >out
	has err 'these packages: libjson-c-dev$'
}

test_missing_headers_are_named()
{
	exits 2 make -C "$PROJECT" KDIR=/nonexistent >out
	has err "linux-headers-$RELEASE"
}

run_cases
