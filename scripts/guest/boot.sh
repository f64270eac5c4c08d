# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Boot a guest, run one command in it, and judge how the kernel took it.

SPLAT='WARNING:|BUG:|Oops|UBSAN:|Kernel panic|Call Trace:|INFO: (task|rcu)|detected stall'
STATUS_FAULT=125 STATUS_EMULATOR=123

make_initramfs()
{
	local kernel=$1 root=$2/initramfs module n=10

	mkdir -p "$root"/{bin,modules}
	if is_arm64 "$kernel"; then
		cp "$kernel/userland/bin/busybox" "$root/bin"
	else
		cp /bin/busybox "$root/bin"
	fi
	ln -s busybox "$root/bin/sh"
	install "$TOP/scripts/guest/init" "$root"
	modprobe -d "$kernel/root" -S "$(<"$kernel/release")" -a --show-depends \
		virtio_pci virtio_console 9pnet_virtio 9p overlay 2>/dev/null |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
		while read -r module; do
			xz -dcf "$module" >"$root/modules/$n.ko"
			n=$((n + 1))
		done
	(cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$2/initramfs.cpio"
}

# ran_a_stale_breakpoint CONSOLE: the kernel attaches a tracepoint by way of an int3, and QEMU can
# go on running its translation of one that has gone. The oops then shows no 0xcc before the trap.
ran_a_stale_breakpoint()
{
	[[ $(accelerator) == *tcg ]] && grep -aE -m1 "$SPLAT|int3: " "$1" | grep -q 'int3: ' &&
		grep -a -m1 ' Code: ' "$1" | grep -v ' cc <' | grep -q ' <'
}

# Debian 12's runs stale breakpoints often. Debian 13's does so rarely, on a busy host.
fetch_qemu()
{
	use_archive amd64 trixie
	unpack_system root qemu-system-x86 qemu-system-arm
}

# On a busy host, a guest's own measure of its TSC can be wrong by a factor of a hundred. Under
# emulation that is the host's TSC, so the guest is told its rate.
measure_tsc()
{
	gcc -O2 -Wall -Werror -o tsc_rate "$TOP/scripts/guest/tsc_rate.c"
	./tsc_rate >khz
}

# The cache may move to another machine, so the rate is kept for one boot of the host.
TSC=$CACHE/tsc/$(</proc/sys/kernel/random/boot_id)

need_emulator()
{
	need_packages busybox-static cpio gcc libc6-dev
	cached "$CACHE/qemu" fetch_qemu
	cached "$TSC" measure_tsc
}

# Some virtual machines offer a /dev/kvm that cannot run a stock kernel.
accelerator()
{
	if [[ -w /dev/kvm ]] && grep -qwE 'vmx|svm' /proc/cpuinfo; then
		echo "-accel kvm -cpu host"
	else
		echo "-accel tcg"
	fi
}

# The first fault, if any, in the words of a sentence about the guest.
find_fault()
{
	local job=$1 qemu_status=$2

	if ran_a_stale_breakpoint "$job/console"; then
		echo "died of a breakpoint that QEMU ran after the kernel had removed it"
	elif grep -aqE "$SPLAT" "$job/console"; then
		grep -aE -m1 -A60 "$SPLAT" "$job/console" >&2
		echo "had a kernel warning or oops"
	elif ((qemu_status == 124 || qemu_status == 137)); then
		echo "timed out"
	elif [[ ! -s $job/status ]]; then
		tail -n 20 "$job/console" >&2
		echo "ended without a word"
	elif [[ -s $job/leaks ]]; then
		cat "$job/leaks" >&2
		echo "leaked memory"
	fi
}

# run_guest KERNEL_DIR MODULE SECONDS COMMAND: COMMAND's output and status, or STATUS_FAULT after a
# fault, or STATUS_EMULATOR after a stale breakpoint. GUEST_QEMU replaces the accelerator and the
# CPUs; GUEST_APPEND adds boot options.
run_guest()
{
	local kernel=$1 module=$2 seconds=$3 job qemu console machine clock fault status=0
	local share=local,security_model=none,multidevs=remap usr=$CACHE/qemu/root/usr

	need_emulator
	job=$(mktemp -d "$WORK/job.XXXXXX")
	make_initramfs "$kernel" "$job"
	cp "$module" "$TOP/scripts/guest/job.sh" "$job"
	echo "$kernel/build" >"$job/build"
	printf '%s\n' "$4" >"$job/command"
	: >"$job/console"
	if is_arm64 "$kernel"; then
		# This CPU has pointer authentication and memory tags.
		qemu=("$usr/bin/qemu-system-aarch64" -M "virt,mte=on" -cpu neoverse-n2 -smp 2
		      -virtfs "$share,mount_tag=userland,path=$kernel/userland,readonly=on")
		console=ttyAMA0
	else
		read -ra machine <<<"${GUEST_QEMU:-$(accelerator) -smp ${GUEST_CPUS:-2}}"
		# q35, since interrupt routing on the default machine times out under KASAN.
		qemu=("$usr/bin/qemu-system-x86_64" -M q35 "${machine[@]}")
		console=ttyS0
		[[ -n ${GUEST_QEMU:-} ]] || clock="tsc_early_khz=$(<"$TSC/khz") tsc=reliable"
	fi

	timeout --foreground -k 5 "$seconds" "$usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2" \
		--library-path "$usr/lib/x86_64-linux-gnu" "${qemu[@]}" \
		-L "$usr/share/qemu" -L "$usr/share/seabios" -m 2G \
		-nodefaults -display none -nic none -no-reboot \
		-kernel "$kernel/vmlinuz" -initrd "$job/initramfs.cpio" \
		-append "console=$console loglevel=5 panic=-1 oops=panic ${clock:-} ${GUEST_APPEND:-}" \
		-serial "file:$job/console" -device virtio-serial \
		-chardev file,id=out,path=/dev/stdout -device virtconsole,chardev=out \
		-virtfs "$share,mount_tag=host,path=/,readonly=on" \
		-virtfs "$share,mount_tag=job,path=$job" </dev/null | cat || status=$?

	fault=$(find_fault "$job" "$status")
	if [[ -n $fault ]]; then
		echo "error: the guest $fault; its console is in $job" >&2
		! ran_a_stale_breakpoint "$job/console" || return $STATUS_EMULATOR
		return $STATUS_FAULT
	fi
	status=$(<"$job/status")
	[[ ! -d $job/gcov ]] || mv "$job/gcov" "$WORK/counts.${job##*.}"
	rm -rf "$job"
	return "$status"
}
