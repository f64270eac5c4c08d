# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Packages of another Debian release or architecture, unpacked in the cache.
# apt gets a state of its own for them, so the machine's stays as it is.

# use_archive ARCH SUITE...: point this shell's apt at those suites of the machine's mirror.
use_archive()
{
	local state=$PWD/apt mirror suite

	apt_update
	# shellcheck disable=SC2016 # apt expands it
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	[[ -n $mirror ]] || die "apt knows no Debian mirror"
	mkdir -p "$state"/{lists/partial,archives/partial,none}
	: >"$state/status"
	for suite in "${@:2}"; do
		echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
	done >"$state/sources.list"
	cat >"$state/apt.conf" <<-END
		APT::Architecture "$1";
		APT::Architectures { "$1"; };
		APT::Sandbox::User "$(id -un)";
		Dir::Cache "$state";
		Dir::State "$state";
		Dir::State::status "$state/status";
		Dir::Etc::SourceList "$state/sources.list";
		Dir::Etc::SourceParts "$state/none";
	END
	export APT_CONFIG=$state/apt.conf
	apt-get -q update
}

# unpack_system DIR PACKAGE...: with all that they depend on. No maintainer script runs.
unpack_system()
{
	local root=$1 dir deb link target

	say "downloading ${*:2}"
	apt-get -qy install --download-only --no-install-recommends "${@:2}" mawk >/dev/null
	for dir in bin sbin lib lib64; do
		mkdir -p "$root/usr/$dir"
		ln -s "usr/$dir" "$root/$dir"
	done
	for deb in apt/archives/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$root"
		rm "$deb"
	done
	ln -s mawk "$root/usr/bin/awk"
	# So that the linker can use the libraries from outside that root.
	find "$root"/usr/lib{,64} -name '*.so*' -lname '/*' -printf '%p %l\n' |
		while read -r link target; do
			ln -sfr "$root$target" "$link"
		done
}

# in_system DIR COMMAND...: with DIR's programs, on the checkout and the cache.
in_system()
{
	# shellcheck disable=SC2016 # the inner shell expands these
	unshare --map-root-user --mount sh -ec '
		for dir in /dev /proc "$TOP" "$CACHE"; do
			mkdir -p "$0$dir" "$0/tmp"
			mount --rbind "$dir" "$0$dir"
		done
		PATH=/usr/sbin:/usr/bin LC_ALL=C exec chroot "$0" "$@"' "$@"
}
