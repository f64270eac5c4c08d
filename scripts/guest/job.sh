#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Process 1 of a guest: run the command, unload the module, look for leaks,
# and leave the verdict where the host will find it.
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/root LANG=C.UTF-8
# Tells the selftests that they may change this machine for good.
export SYSBEAUTY_DISPOSABLE=1
exec </dev/null >/dev/hvc0 2>&1
stty -F /dev/hvc0 -opost

# The root is the host's. Hide its kernels, its DKMS, and a sysbeauty that is installed there.
for dir in /boot /lib/modules /var/lib/dkms /etc/modprobe.d /etc/depmod.d; do
	mkdir -p $dir
	/run/busybox mount -t tmpfs -o mode=755 none $dir
done
rm -f /etc/dkms/*.conf /etc/dkms/framework.conf.d/* /etc/dkms/no-autoinstall \
	/usr/bin/sysbeauty /usr/local/bin/sysbeauty

modules=/lib/modules/$(uname -r)
mkdir -p "$modules/extra"
cp /run/job/sysbeauty.ko "$modules/extra"
ln -sfn "$(cat /run/job/build)" "$modules/build"
depmod 2>/dev/null

/bin/sh /run/job/command
status=$?
kill -KILL -1 2>/dev/null

if [ -d /sys/module/sysbeauty ] && ! rmmod sysbeauty && sleep 1 && ! rmmod sysbeauty; then
	status=1
fi
leaks=/sys/kernel/debug/kmemleak
# An object is reported once it is five seconds old and two scans have missed it.
if echo scan 2>/dev/null >$leaks; then
	sleep 5
	echo scan >$leaks
	cat $leaks >/run/job/leaks
fi
# The counts of a module that was built for coverage outlive it.
find /sys/kernel/debug/gcov -path '*/coverage/module' 2>/dev/null | while read -r counts; do
	mkdir /run/job/gcov
	cd "$counts/.." && find module -name '*.gcda' -exec cp --parents -t /run/job/gcov {} +
done
find /tmp -maxdepth 1 -name 'sysbeauty-*.profraw' -exec install -D -t /run/job/gcov {} +
echo $status >/run/job/status
exec /run/busybox reboot -f
