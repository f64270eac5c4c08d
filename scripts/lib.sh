# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the development scripts share: the cache, messages and packages.

set -euo pipefail
shopt -s inherit_errexit

TOP=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
CACHE=${SYSBEAUTY_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/sysbeauty}
mkdir -p "$CACHE"
CACHE=$(realpath "$CACHE")
# One per checkout, so that two checkouts never share an object file.
WORK=$CACHE/work/$(cksum <<<"$TOP" | cut -d' ' -f1)
mkdir -p "$WORK"
JOBS=$(nproc)
VERSION=$(sed -n 's/^PACKAGE_VERSION=//p' "$TOP/dkms.conf")
export TOP CACHE WORK JOBS VERSION

# The kernel's Makefiles would take our own make's variables for theirs.
unset MAKEFLAGS MAKELEVEL MFLAGS
PATH=$PATH:/usr/sbin:/sbin

say()
{
	echo "==> $*" >&2
}

die()
{
	echo "error: $*" >&2
	exit 1
}

as_root()
{
	if ((EUID == 0)); then
		"$@"
	else
		sudo "$@"
	fi
}

# one_at_a_time NAME COMMAND...
one_at_a_time()
{
	{ flock 9 && "${@:2}"; } 9>"$CACHE/$1.lock"
}

apt_update()
{
	[[ -n ${APT_UPDATED:-} ]] && return
	say "updating the package lists"
	# One unreachable source is no reason to stop: a download will tell.
	one_at_a_time apt as_root apt-get -q update >&2 || true
	export APT_UPDATED=1
}

need_packages()
{
	local missing

	command -v dpkg-query >/dev/null ||
		die "this needs Debian 12 and its packages: $*"
	mapfile -t missing < <(comm -23 <(printf '%s\n' "$@" | sort -u) \
		<(dpkg-query -Wf '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null |
			sed -n 's/^installed //p' | sort -u))
	((${#missing[@]})) || return 0
	apt_update
	say "installing ${missing[*]}"
	one_at_a_time apt as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get -qy install --no-install-recommends -o Dpkg::Use-Pty=0 "${missing[@]}" >&2
}

# cached DIR COMMAND...: run COMMAND in a fresh DIR, unless it once succeeded there.
cached()
{
	local dir=$1

	shift
	mkdir -p "$(dirname "$dir")"
	(
		flock 9
		[[ -e $dir/.done ]] && exit
		rm -rf "$dir"
		mkdir "$dir"
		cd "$dir" || exit
		"$@" >&2
		touch .done
	) 9>"$dir.lock"
}

need_command_libraries()
{
	local packages

	read -ra packages < <(make -s -C "$TOP/command" packages)
	need_packages gcc libc6-dev "${packages[@]}"
}

need_test_packages()
{
	local packages

	mapfile -t packages < <(grep -v '^#' "$TOP/selftests/packages")
	need_packages "${packages[@]}"
}
