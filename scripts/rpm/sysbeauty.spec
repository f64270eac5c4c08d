# SPDX-License-Identifier: GPL-2.0
#
# scripts/rpm.sh fills in the words between @ signs.
%global debug_package %{nil}
%global units %{_prefix}/lib/systemd/system

Name:		sysbeauty-dkms
Version:	@VERSION@
Release:	1%{?dist}
Summary:	System call tracer, as a kernel module
License:	GPL-2.0-only
Source0:	sysbeauty-%{version}.tar.gz
ExclusiveArch:	x86_64 aarch64
BuildRequires:	gcc make @LIBRARIES@
Requires:	dkms gcc make kmod kmod-libs
Requires(posttrans): dkms
Requires(preun): dkms
Recommends:	kernel-devel
Suggests:	elfutils-debuginfod-client

%description
sysbeauty shows system calls as readable lines, with named locks, their
holders and their wakers, at a lower cost than ftrace.

This package holds the module's source, which DKMS builds for each kernel,
and the sysbeauty command.

%prep
%setup -q -n sysbeauty-%{version}

%build
%{?set_build_flags}
make command

# The package has whatever make install writes. rpm may yet compress the manual page.
%install
make install DESTDIR=%{buildroot} PREFIX=%{_prefix}
find %{buildroot} -path '%{buildroot}/usr/src/*' -prune -printf '/%%P\n' -o \
	-path '%{buildroot}/etc' -prune -o \
	! -type d -printf '/%%P\n' | sed '\|^%{_mandir}/|s/$/*/' >files
install -Dm644 scripts/modprobe.conf %{buildroot}%{_sysconfdir}/modprobe.d/sysbeauty.conf

# In an upgrade, the old package's preun runs after the new one's post, and would undo a build of
# the same version. DKMS exits with 77 for a kernel that dkms.conf passes over.
%posttrans
dkms status sysbeauty/%{version} | grep -q . || dkms add sysbeauty/%{version}
for headers in /lib/modules/*/build/Makefile; do
	[ -e "$headers" ] || continue
	kernel=$(basename "$(dirname "$(dirname "$headers")")")
	dkms install sysbeauty/%{version} -k "$kernel" || [ $? = 77 ] ||
		echo "sysbeauty: DKMS could not build the module for Linux $kernel" >&2
done
[ -e "/lib/modules/$(uname -r)/build/Makefile" ] ||
	echo "sysbeauty: the running kernel has no module until you install" \
		"kernel-devel-$(uname -r) and run: dkms autoinstall" >&2
[ ! -d /run/systemd/system ] || systemctl daemon-reload || :

%preun
if [ "$1" = 0 ] && command -v systemctl >/dev/null; then
	[ ! -d /run/systemd/system ] || systemctl stop 'sysbeauty-*' || :
	(cd %{units} && systemctl disable sysbeauty-*) || :
fi
dkms remove sysbeauty/%{version} --all || :

%postun
[ ! -d /run/systemd/system ] || systemctl daemon-reload || :

%files -f files
%config(noreplace) %{_sysconfdir}/modprobe.d/sysbeauty.conf
%dir %{_sysconfdir}/sysbeauty
%config(noreplace) %{_sysconfdir}/sysbeauty/catch.conf
%license COPYING
%doc CHANGELOG README docs/*.md docs/*.png
