# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Builds for the guests. They happen in the cache, and leave the checkout clean.

LAST_RELEASE=0a22145

# build_module NAME KERNEL_DIR [MAKE_ARG ...]: build in $WORK/NAME, a tree of links to ours.
# Any warning of W=1 fails it.
build_module()
{
	local tree=$WORK/$1 kernel=$2 make=(make)

	shift 2
	[[ ! -d $kernel/toolchain ]] || make=(in_system "$kernel/toolchain" make)
	! is_arm64 "$kernel" || make+=(ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-)
	[[ $tree != */coverage ]] || make+=(GCOV_PROFILE=y)
	mkdir -p "$tree/scripts"
	find "$tree" -type l -delete
	cp -rs "$TOP"/{Kbuild,dkms.conf,module} "$tree" --no-clobber
	cp -rs "$TOP/scripts/generate" "$tree/scripts" --no-clobber
	find "$tree" -type l \( -name '*.o' -o -name '.*' \) -delete
	# Debug information would double the time, and an oops names its functions without it.
	"${make[@]}" -s -C "$kernel/build" "M=$tree" "-j$JOBS" CONFIG_DEBUG_INFO_BTF_MODULES= \
		W=1 'KCFLAGS=-g0 -Werror' "$@"
}

# build_command NAME [MAKE_ARG ...]: in $WORK/NAME, which it prints. Any warning fails it.
build_command()
{
	need_command_libraries
	one_at_a_time command make -s -C "$TOP/command" "-j$JOBS" "OUTPUT=$WORK/$1" \
		CPPFLAGS=-Werror "${@:2}" >&2
	echo "$WORK/$1"
}

# For the tests on the host, and the fuzzer.
SANITIZE='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'

build_sanitized_command()
{
	need_packages clang libclang-rt-14-dev
	build_command command-sanitized CC=clang "CFLAGS=$SANITIZE -fsanitize=fuzzer-no-link"
}

# link_program FOLDER NAME: adds a program of the host's tests to the sanitized build in FOLDER.
link_program()
{
	local flags objects

	read -ra flags <<<"$SANITIZE $(make -s -C "$TOP/command" flags libraries | xargs)"
	mapfile -t objects < <(cd "$TOP/command" && find . -mindepth 2 -name '*.c' | sed "s|^.|$1|; s|c$|o|")
	env -C "$TOP/command" clang -o "$1/$2" "$TOP/selftests/command/host/$2.c" \
		"${objects[@]}" "${flags[@]}" -Werror
}

# Its counters are a shared mapping of a file in /tmp. Those of gcov are written at exit, which
# would miss a command that is killed, and the sandboxed helper that reads symbols.
build_counting_command()
{
	local counting='-g -fcoverage-mapping -fprofile-instr-generate=/tmp/sysbeauty-%m%c.profraw'

	need_packages clang libclang-rt-14-dev llvm
	build_command command-counting CC=clang \
		"CFLAGS=-O1 $counting -Xclang -mllvm -Xclang -runtime-counter-relocation"
}

# command_for KERNEL_DIR: prints the folder of a command that runs in its guest.
command_for()
{
	if is_arm64 "$1"; then
		PKG_CONFIG_SYSROOT_DIR=$1/userland \
			PKG_CONFIG_LIBDIR=$1/userland/usr/lib/aarch64-linux-gnu/pkgconfig \
			build_command command-arm64 "CC=aarch64-linux-gnu-gcc-12 --sysroot=$1/userland"
	elif [[ -n ${COUNT_COMMAND:-} ]]; then
		build_counting_command
	else
		build_command command
	fi
}

# build_selftests KERNEL_DIR: with the harness from the kernel's source. Prints their folder.
build_selftests()
{
	local output=$WORK/selftests compiler=gcc

	if is_arm64 "$1"; then
		output+=-arm64 compiler=aarch64-linux-gnu-gcc-12
	fi
	need_packages libc6-dev
	need_source
	mkdir -p "$output"
	one_at_a_time selftests make -s -C "$TOP/selftests" "-j$JOBS" "OUTPUT=$output" \
		"CC=$compiler" "KSELFTEST=$SOURCE/tools/testing/selftests" >&2
	echo "$output"
}

# unpack_release: the last release's tree, in the current folder.
unpack_release()
{
	git -C "$TOP" archive "$LAST_RELEASE" | tar -x
}

# build_as_dkms KERNEL_DIR SOURCE TREE: by the command in its dkms.conf. The machine's own dkms
# would add its settings, make a signing key, and compress as its kernels do.
build_as_dkms()
{
	# shellcheck disable=SC2034 # dkms.conf reads them
	local kernel_source_dir=$1/build dkms_tree=$3 build=$3/sysbeauty/${2##*-}/build

	mkdir -p "$build"
	cp -r "$2/." "$build"
	# shellcheck source=/dev/null disable=SC2153
	(. "$build/dkms.conf" && eval "${MAKE[0]} -s -j$JOBS") >&2
	echo "$build/sysbeauty.ko"
}

# build_packages KERNEL_DIR: for the guest that tests installing, in $WORK/install. Compiling is
# slow there, so it gets each package's files and its module. Without TEST_PACKAGE, that is the
# module which the other suites have, from the same files.
build_packages()
{
	local dir=$WORK/install name=${1##*/} module=$WORK/${1##*/}/sysbeauty.ko old other

	rm -rf "$dir"
	mkdir -p "$dir/built"
	if [[ -z ${TEST_PACKAGE:-} ]]; then
		DESTDIR=$dir/files "$TOP/scripts/install.sh" source
		find "$WORK/$name" -type l -printf '%P\n' | sort |
			diff - <(find "$dir/files/usr/src/sysbeauty-$VERSION" -type f -printf '%P\n' | sort)
		install -D "$(command_for "$1")/sysbeauty" "$dir/files/usr/bin/sysbeauty"
		cp "$module" "$dir/built/$VERSION-$(<"$1/release").ko"
		return
	fi
	cp "$("$TOP/scripts/deb.sh")" "$dir/new.deb"
	dpkg-deb -x "$dir/new.deb" "$dir/files"
	module=$(build_as_dkms "$1" "$dir/files/usr/src/sysbeauty-$VERSION" "$dir/dkms")
	cp "$module" "$dir/built/$VERSION-$(<"$1/release").ko"

	cp "$("$TOP/scripts/rpm.sh")" "$dir/new.rpm"

	cached "$CACHE/release-$LAST_RELEASE" unpack_release
	cp "$("$CACHE/release-$LAST_RELEASE/scripts/deb.sh")" "$dir/old.deb"
	dpkg-deb -x "$dir/old.deb" "$dir/files-old"
	old=$(dpkg-deb -f "$dir/old.deb" Version)
	mv "$dir/files-old/usr/src/sysbeauty-$old" "$dir/files/usr/src"
	module=$(build_as_dkms "$1" "$dir/files/usr/src/sysbeauty-$old" "$dir/dkms")
	cp "$module" "$dir/built/$old-$(<"$1/release").ko"
	other=$(kernel_dir 6.1)
	build_module 6.1 "$other"
	cp "$WORK/6.1/sysbeauty.ko" "$dir/built/$VERSION-$(<"$other/release").ko"
	ln -s "$other" "$dir/other"
}

# build_upstream_tests: the kernel's own futex and pidfd selftests, against its own headers.
build_upstream_tests()
{
	local suite

	make -s -C "$SOURCE" "O=$PWD/headers" "-j$JOBS" headers
	for suite in futex/functional pidfd; do
		make -s -C "$SOURCE/tools/testing/selftests/$suite" "-j$JOBS" "OUTPUT=$PWD" \
			"KHDR_INCLUDES=-isystem $PWD/headers/usr/include"
	done
}

# fetch_release SUITE PACKAGE...: a root with those packages of another Debian release.
fetch_release()
{
	use_archive amd64 "$1"
	unpack_system root "${@:2}"
}

fetch_newest_release()
{
	cached "$CACHE/debian-sid" fetch_release sid coreutils dash gcc golang-go libc6-dev rustc
}

# build_command_on SUITE: with that Debian release's own compiler and libraries. Any warning fails
# it. The result must then print a recording just as this machine's build does.
build_command_on()
{
	local recording=$TOP/selftests/command/recordings/version-1.sb built=$WORK/command-$1
	local packages dir expected

	read -ra packages < <(make -s -C "$TOP/command" packages)
	packages+=(coreutils dash gcc libc6-dev make sed)
	dir=$CACHE/debian-$1-$(cksum <<<"${packages[*]}" | cut -d' ' -f1)
	cached "$dir" fetch_release "$1" "${packages[@]}"
	in_system "$dir/root" make -s -C "$TOP/command" "-j$JOBS" "OUTPUT=$built" CC=gcc \
		CPPFLAGS=-Werror
	expected=$("$(build_command command)/sysbeauty" -i "$recording" format=json)
	in_system "$dir/root" "$built/sysbeauty" -i "$recording" format=json |
		diff - <(echo "$expected")
}

# link_with_glibc SOURCE PROGRAM ROOT: it is built for the oldest glibc, and so runs with any.
link_with_glibc()
{
	local oldest=$CACHE/debian-bullseye/root libraries=usr/lib/x86_64-linux-gnu

	gcc -O2 -D_GNU_SOURCE "--sysroot=$oldest" "-B$oldest/$libraries" "$1" -o "$2" \
		"$oldest/$libraries/libpthread.so.0" \
		"-Wl,--dynamic-linker=$3/$libraries/ld-linux-x86-64.so.2,-rpath=$3/$libraries"
}

# build_for_other_releases: in $WORK/versions, programs with the newest runtimes and an old glibc.
build_for_other_releases()
{
	local dir=$WORK/versions programs=$TOP/selftests/programs program
	local new=$CACHE/debian-sid/root old=$CACHE/debian-bullseye/root

	fetch_newest_release
	cached "${old%/*}" fetch_release bullseye libc6-dev
	mkdir -p "$dir"
	for program in stuck idle; do
		link_with_glibc "$programs/$program.c" "$dir/${program}_new" "$new"
		link_with_glibc "$programs/$program.c" "$dir/${program}_old" "$old"
	done
	# shellcheck disable=SC2016 # the inner shell expands these
	in_system "$new" env HOME=/tmp "GOCACHE=$dir/go-cache" sh -ec 'cd "$0"
		rustc -O -g -C linker=gcc -o service_rust "$1/service.rs" -C link-arg=-Wl,-rpath="$2" \
			-C link-arg=-Wl,--dynamic-linker="$2/ld-linux-x86-64.so.2"
		CGO_ENABLED=0 go build -ldflags=-s -o service_go "$1/service.go"
		CGO_ENABLED=0 go build -ldflags=-s -o shelf_new "$1/shelf.go"
		go build -buildmode=pie -o service_go_with_c \
			-ldflags="-s -linkmode=external -extldflags=-static-pie" "$1/service.go"' \
		"$dir" "$programs" "$new/usr/lib/x86_64-linux-gnu"
}

# conda_runtime PACKAGE=VERSION: prints the folder of a runtime that Debian does not have.
conda_runtime()
{
	command -v micromamba >/dev/null || die "this needs micromamba, to fetch $1 from conda-forge"
	cached "$CACHE/runtimes/${1/=/-}" micromamba create -qy -p ./root -c conda-forge "$1"
	echo "$CACHE/runtimes/${1/=/-}/root"
}

PYTHONS='3.9 3.10 3.11 3.12 3.13 3.14'
JDKS='17 21 25'

# link_runtimes: adds each Python and JDK to $WORK/versions.
link_runtimes()
{
	local number root

	for number in $PYTHONS; do
		root=$(conda_runtime "python=$number")
		ln -sf "$root/bin/python3" "$WORK/versions/python$number"
	done
	for number in $JDKS; do
		root=$(conda_runtime "openjdk=$number")
		ln -sf "$root/lib/jvm/bin/java" "$WORK/versions/java$number"
	done
}

# unpack_servers: other people's software to trace. Installing it would start it.
unpack_servers()
{
	need_packages libicu72 libldap-2.5-0 libpcre2-8-0 libreadline8 libxml2 libxslt1.1
	unpack_packages nginx postgresql-15 postgresql-client-15 libpq5 prometheus \
		prometheus-node-exporter
}

unpack_applications()
{
	need_packages redis-tools python3-pkg-resources
	unpack_packages redis-server redis-tools gunicorn python3-gunicorn python3-psycopg2 libh2-java
}
