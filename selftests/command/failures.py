# SPDX-License-Identifier: GPL-2.0
"""Usage: failures.py TRACE GROUP

Runs under the command, whose JSON is in the file TRACE. Each check makes a real call fail in a
child that then exits, compares the cause in the trace, removes that cause, and requires the call
to succeed. The expected texts are those of docs/causes.md, filled in from what the check set up.
"""
import atexit
import ctypes
import errno
import fcntl
import json
import mmap
import os
import resource
import signal
import socket
import stat
import struct
import subprocess
import sys
import time
from os import O_APPEND, O_CREAT, O_NONBLOCK, O_RDONLY, O_RDWR, O_WRONLY

NOBODY = 65534
MARKER_FD = 9999
NEWNS, NEWUSER, NEWNET = 0x20000, 0x10000000, 0x40000000
RDONLY, NODEV, NOEXEC, REMOUNT, NOSYMFOLLOW, BIND = 1, 4, 8, 32, 256, 4096
IMMUTABLE, APPEND_ONLY = 0x10, 0x20
HERE = os.getcwd()

libc = ctypes.CDLL(None, use_errno=True)
libc.mmap.restype = libc.syscall.restype = ctypes.c_long
trace = open(sys.argv[1], "rb")
faults = []


def c(name, *args):
    """Calls the C library, and raises its errno."""
    args = [a.encode() if isinstance(a, str) else ctypes.c_long(a) if isinstance(a, int) else a
            for a in args]
    result = getattr(libc, name)(*args)
    if result == -1:
        raise OSError(ctypes.get_errno(), name)
    return result


def attempt(call, who):
    """Returns the pid of a child that has made the call and exited, and the call's errno."""
    pid = os.fork()
    if not pid:
        status = 255
        try:
            who()
            try:
                call()
                status = 0
            except OSError as error:
                status = error.errno
            libc.close(MARKER_FD)
        finally:
            os._exit(status)
    return pid, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def failure_of(pid, error):
    """Returns the last call with that error that the process made before its marker."""
    found, line, deadline = None, b"", time.monotonic() + 30
    while time.monotonic() < deadline:
        line += trace.readline()
        if not line.endswith(b"\n"):
            time.sleep(0.005)
            continue
        event, line = json.loads(line), b""
        if event.get("pid") == pid and event["type"] == "call":
            if event["name"] == "close" and event["raw"][0] == hex(MARKER_FD):
                return found
            found = event if event["error"] == error else found
    sys.exit(f"process {pid} has no marker in the trace")


def root():
    pass


def nobody(groups=()):
    os.setgroups(groups)
    os.setgid(NOBODY)
    os.setuid(NOBODY)


def check(error, cause, call, who=root, fix=root, then=None, then_who=None):
    """A cause that is a guess begins with "likely", and None means that there must be none."""
    # A file that has changed within two ticks of the call makes its cause a guess.
    time.sleep(0.025)
    began = time.monotonic()
    pid, status = attempt(call, who)
    if status != getattr(errno, error):
        faults.append(f"{cause}: expected {error}, saw status {status}")
    else:
        found = failure_of(pid, error).get("cause")
        seen = found and "likely " * found["likely"] + found["text"]
        is_late = time.monotonic() - began > 1
        if not (cause(seen or "") if callable(cause) else
                seen == cause or is_late and seen == f"likely {cause}"):
            faults.append(f"expected '{cause}', saw '{seen}'")
    fix()
    status = attempt(then or call, then_who or who)[1]
    if status:
        faults.append(f"{cause}: without its cause, the call has status {status}")
    print("checked")


def make(path, text="", mode=0o644, owner=0):
    with open(path, "wb") as file:
        file.write(text.encode() if isinstance(text, str) else text)
    os.chown(path, owner, 0)
    os.chmod(path, mode)


def directory(path, mode=0o755):
    os.mkdir(path)
    os.chmod(path, mode)


def read(path):
    with open(path, "rb") as file:
        return file.read()


def write(path, value):
    with open(path, "w") as file:
        file.write(str(value))


def setting(name, value):
    """Sets a sysctl, and returns a function that puts it back."""
    path = "/proc/sys/" + name.replace(".", "/")
    before = read(path).decode()
    atexit.register(write, path, before)
    write(path, value)
    return lambda: write(path, before)


def holder(prepare):
    """Starts a process that keeps what prepare() makes. Returns its name, and what ends it."""
    ready, tell = os.pipe()
    pid = os.fork()
    if not pid:
        try:
            c("prctl", 15, "holder")
            kept = prepare()
            os.close(tell)
            time.sleep(300)
            del kept
        finally:
            os._exit(1)
    os.close(tell)
    os.read(ready, 1)
    os.close(ready)

    def end():
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
    return f"{read(f'/proc/{pid}/comm').decode().strip()}/{pid}", end


def opens(path, flags=O_RDONLY):
    return lambda: os.open(path, flags, 0o644)


def runs(path, *args):
    return lambda: os.execv(path, [path, *args])


def chmods(path, mode):
    return lambda: os.chmod(path, mode)


def limited(which, limit, who=root):
    return lambda: (resource.setrlimit(which, (limit, limit)), who())


def set_acl(path, owner, group, mask, other, users=(), groups=()):
    entries = [(1, owner, -1), *((2, p, i) for i, p in users), (4, group, -1),
               *((8, p, i) for i, p in groups), (16, mask, -1), (32, other, -1)]
    os.setxattr(path, "system.posix_acl_access",
                struct.pack("I", 2) + b"".join(struct.pack("HHi", *e) for e in entries))


def set_attribute(path, flags):
    fd = os.open(path, O_RDONLY)
    before, = struct.unpack("l", fcntl.ioctl(fd, 0x80086601, bytes(8)))
    fcntl.ioctl(fd, 0x40086602, struct.pack("l", before & ~(IMMUTABLE | APPEND_ONLY) | flags))
    os.close(fd)


def tmpfs(path, flags=0, options=""):
    os.makedirs(path, exist_ok=True)
    c("mount", "none", path, "tmpfs", flags, options)


def remount(path, flags=0, options=""):
    return lambda: c("mount", "none", path, None, REMOUNT | flags, options)


def enter_mount_namespace():
    c("unshare", NEWNS)
    c("mount", "none", "/", None, 1 << 18 | 1 << 14, None)


def mapped_root():
    """Becomes root of a user namespace in which that is the host's nobody."""
    nobody()
    c("prctl", 4, 1)
    c("unshare", NEWUSER)
    write("/proc/self/setgroups", "deny")
    write("/proc/self/uid_map", f"0 {NOBODY} 1")
    write("/proc/self/gid_map", f"0 {NOBODY} 1")


def paths():
    directory("app", 0o750)
    directory("app/conf")
    make("app/conf/a")
    denied = f"nobody may not search {HERE}/app, which is 0750 root:root"
    check("EACCES", denied, opens("app/conf/a"), nobody, then_who=lambda: nobody([0]))
    os.symlink("app/conf", "short")
    check("EACCES", denied, lambda: os.stat(HERE + "/short/a"), nobody, chmods("app", 0o755))
    os.chmod("app", 0o700)
    os.chmod("app/conf/a", 0o600)
    check("EACCES", f"nobody may not read {HERE}/app/conf/a, which is 0600 root:root", opens("a"),
          lambda: (os.chdir("app/conf"), nobody()), chmods("app/conf/a", 0o644))
    make("log")
    check("EACCES", f"nobody may not write to {HERE}/log, which is 0644 root:root",
          opens("log", O_RDWR), nobody, chmods("log", 0o666))
    directory("spool")
    check("EACCES", f"nobody may not write to {HERE}/spool, which is 0755 root:root",
          lambda: os.mkdir("spool/new"), nobody, chmods("spool", 0o777))
    directory("spool/fixed")
    check("EACCES", f"nobody may not write to {HERE}/spool/fixed, which is 0755 root:root",
          lambda: os.rename("spool/fixed", "spool/new/x"), nobody, chmods("spool/fixed", 0o777))

    make("secret", mode=0o600)
    check("EACCES", f"root may not read {HERE}/secret, which is 0600 host-0:host-0",
          opens("secret"), mapped_root, lambda: os.chown("secret", NOBODY, NOBODY))
    check("EINVAL", "its user namespace has no user 33", lambda: os.chown("secret", 33, -1),
          mapped_root, then=lambda: os.chown("secret", 0, -1))

    check("ENOENT", None, opens("absent"), fix=lambda: make("absent"))
    check("ENOENT", None, opens("bin/x"), fix=lambda: (directory("bin"), make("bin/x")))
    os.symlink("gone]", "link")
    check("ENOENT", f"{HERE}/link is a link to gone\\x5d, which does not exist", opens("link"),
          fix=lambda: make("gone]"))
    os.symlink("lost", "taken")
    check("EEXIST", f"{HERE}/taken is a link to lost, which does not exist",
          lambda: os.mkdir("taken"), fix=lambda: os.unlink("taken"))
    check("ENOENT", f"the directory {HERE}/var does not exist", opens("var/run/pid", O_CREAT),
          fix=lambda: os.makedirs("var/run"))
    check("ENOENT", "the directory that it starts from has been removed", opens("new", O_CREAT),
          lambda: (os.mkdir("tmp"), os.chdir("tmp"), os.rmdir("../tmp")), then_who=root)
    check("ENOENT", "the name ends with a carriage return, as in a file with CRLF line ends",
          opens("log\r"), then=opens("log"))
    check("ENOTDIR", f"{HERE}/log is not a directory", opens("log/x", O_CREAT),
          fix=lambda: (os.unlink("log"), os.mkdir("log")))
    os.symlink("loop", "loop")
    check("ELOOP", f"the link {HERE}/loop is in a loop, or in a chain of more than 40",
          opens("loop"), fix=lambda: (os.unlink("loop"), make("loop")))
    check("ELOOP", f"{HERE}/link is a link, and the call has O_NOFOLLOW",
          opens("link", os.O_NOFOLLOW), then=opens("link"))
    check("ENAMETOOLONG", f"a name in {HERE} has 256 bytes, and the most is 255",
          opens("n" * 256, O_CREAT), then=opens("n" * 255, O_CREAT))


def openat2():
    no_xdev, no_symlinks, beneath, in_root = 1, 4, 8, 16

    def opens2(path, flags=O_RDONLY, resolve=0):
        how = struct.pack("QQQ", flags, 0, resolve)
        return lambda: c("syscall", 437, os.open("top", os.O_PATH), path, how, len(how))

    top = f"{HERE}/top"
    directory("top")
    make("top/log")
    make("outside")
    os.symlink("log", "top/link")
    os.symlink(f"{HERE}/outside", "top/out")
    os.symlink("/key", "top/rooted")
    make("top/key", mode=0o600)
    check("EACCES", f"nobody may not write to {top}/log, which is 0644 root:root",
          opens2("link", O_WRONLY), nobody, then=opens2("link"))
    check("ELOOP", f"{top}/link is a link, and the call has O_NOFOLLOW",
          opens2("link", os.O_NOFOLLOW), then=opens2("link"))
    check("ELOOP", f"{top}/link is a link, and the call has RESOLVE_NO_SYMLINKS",
          opens2("link", resolve=no_symlinks), then=opens2("log", resolve=no_symlinks))
    for path in "../outside", "out":
        check("EXDEV", f"the path leaves {top}, and the call has RESOLVE_BENEATH",
              opens2(path, resolve=beneath), then=opens2(path))
    check("EXDEV", "the path is absolute, and the call has RESOLVE_BENEATH",
          opens2(f"{top}/log", resolve=beneath), then=opens2("log", resolve=beneath))
    check("ENOENT", f"{top}/out is a link to {HERE}/outside, which does not exist under {top}",
          opens2("out", resolve=in_root), then=opens2("out"))
    check("EACCES", f"nobody may not read {top}/key, which is 0600 root:root",
          opens2("/../rooted", resolve=in_root), nobody, chmods("top/key", 0o644))
    enter_mount_namespace()
    tmpfs("top/mnt")
    check("EXDEV", f"{top}/mnt is on another mount, and the call has RESOLVE_NO_XDEV",
          opens2("mnt", resolve=no_xdev), fix=lambda: c("umount", "top/mnt"))


def idmapped():
    """On this mount, the user that the disk calls 5 is nobody."""
    enter_mount_namespace()
    directory("disk")
    subprocess.run("mount -o loop image disk", shell=True, check=True)
    make("disk/acl")
    set_acl("disk/acl", 6, 4, 4, 4, users=[(5, 0)])
    name, end = holder(lambda: c("unshare", NEWUSER))
    process = "/proc/" + name.split("/")[1]
    for kind in "uid", "gid":
        write(f"{process}/{kind}_map", f"0 0 1\n5 {NOBODY} 1")
    tree = c("syscall", 428, -100, "disk", 1)
    attributes = struct.pack("QQQQ", 1 << 20, 0, 0, os.open(f"{process}/ns/user", O_RDONLY))
    c("syscall", 442, tree, "", 0x1000, attributes, len(attributes))
    c("syscall", 429, tree, "", -100, "disk", 4)
    end()
    check("EACCES", f"nobody may not read {HERE}/disk/acl, which is 0644 root:root with an ACL",
          opens("disk/acl"), nobody, lambda: os.removexattr("disk/acl", "system.posix_acl_access"))


def acls():
    os.makedirs("app/conf")
    make("app/conf/a")
    make("acl")
    set_acl("acl", 6, 4, 4, 4, users=[(NOBODY, 0)])
    check("EACCES", f"nobody may not read {HERE}/acl, which is 0644 root:root with an ACL",
          opens("acl"), nobody, lambda: set_acl("acl", 6, 4, 4, 0, users=[(NOBODY, 4)]))
    set_acl("app", 7, 0, 5, 0, groups=[(77, 5)])
    set_acl("app/conf/a", 6, 0, 4, 0, users=[(NOBODY, 6)])
    check("EACCES",
          f"nobody may not write to {HERE}/app/conf/a, which is 0640 root:root with an ACL",
          opens("app/conf/a", O_WRONLY), lambda: nobody([77]), chmods("app/conf/a", 0o660))


def files():
    directory("tmp", 0o1777)
    make("tmp/theirs", mode=0o666, owner=1)
    os.symlink("theirs", "tmp/link")
    os.lchown("tmp/link", 1, 0)
    setting("fs.protected_symlinks", 1)
    check("EACCES", f"fs.protected_symlinks forbids following {HERE}/tmp/link, a link of daemon "
          "in a sticky directory", opens("tmp/link"), fix=lambda: os.lchown("tmp/link", 0, 0))
    setting("fs.protected_regular", 1)
    check("EACCES", f"fs.protected_regular forbids O_CREAT on {HERE}/tmp/theirs, a file of daemon "
          "in a sticky directory", opens("tmp/theirs", O_CREAT), then=opens("tmp/theirs"))
    check("EPERM", f"{HERE}/tmp is sticky, and {HERE}/tmp/theirs belongs to daemon and not to "
          "nobody", lambda: os.unlink("tmp/theirs"), nobody, chmods("tmp", 0o777))
    make("file")
    setting("fs.protected_hardlinks", 1)
    check("EPERM", f"fs.protected_hardlinks forbids nobody a link to {HERE}/file, which is 0644 "
          "root:root", lambda: os.link("file", "tmp/hard"), nobody, chmods("file", 0o666))
    check("EPERM", f"{HERE}/tmp is a directory, which can have no hard links",
          lambda: os.link("tmp", "twin"), then=lambda: os.link("file", "twin"))
    owner = f"is only for the owner of {HERE}/file, which is root and not nobody"
    check("EPERM", "O_NOATIME " + owner, opens("file", os.O_NOATIME), nobody, then=opens("file"))
    check("EPERM", "that " + owner, chmods("file", 0o666), nobody,
          lambda: os.chown("file", NOBODY, 0))
    check("EPERM", "nobody lacks CAP_CHOWN", lambda: os.chown("file", 0, 0), nobody, then_who=root)
    os.mkfifo("fifo")
    check("ENXIO", f"nobody has the FIFO {HERE}/fifo open for reading",
          opens("fifo", O_WRONLY | O_NONBLOCK), fix=opens("fifo", O_NONBLOCK))
    os.mknod("socket", stat.S_IFSOCK)
    check("ENXIO", f"{HERE}/socket is a socket, which takes connect() and not open()",
          opens("socket"), then=opens("file"))
    check("ENXIO", "the process has no controlling terminal", opens("/dev/tty"), os.setsid,
          then_who=lambda: os.login_tty(os.openpty()[1]))
    os.mknod("device", stat.S_IFCHR, os.makedev(60, 3))
    check("ENXIO", "likely no driver has a device with the number 60:3", opens("device"),
          fix=lambda: (os.unlink("device"), os.mknod("device", stat.S_IFCHR, os.makedev(1, 3))))
    for flags, text in (O_RDONLY, "is open only for reading"), (os.O_PATH, "was opened with O_PATH"):
        check("EBADF", "the fd " + text, lambda: os.write(os.open("file", flags), b"x"),
              then=lambda: os.write(os.open("file", O_WRONLY), b"x"))
    check("EACCES", "a shared, writable mapping needs an fd that is open for writing",
          lambda: mmap.mmap(os.open("file", O_RDONLY), 1),
          then=lambda: mmap.mmap(os.open("file", O_RDWR), 1))

    def locks(take):
        return lambda: take(os.open("file", O_RDWR))

    def lock_range(start):
        return locks(lambda fd: fcntl.lockf(fd, fcntl.LOCK_EX | fcntl.LOCK_NB, 10, start))

    whole = locks(lambda fd: fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB))
    name, end = holder(lock_range(0))
    end_bystander = holder(lock_range(100))[1]
    flocker, end_flocker = holder(whole)
    check("EAGAIN", f"{name} holds it", lock_range(5), fix=end)
    check("EAGAIN", f"{flocker} holds it", whole, fix=end_flocker)
    end_bystander()
    name, end = holder(lambda: (signal.signal(signal.SIGIO, signal.SIG_IGN), fcntl.fcntl(
        os.open("file", O_RDONLY), fcntl.F_SETLEASE, fcntl.F_RDLCK)))
    check("EAGAIN", f"{name} holds a lease on it", opens("file", O_WRONLY | O_NONBLOCK), fix=end)

    def landlock():
        c("syscall", 446, c("syscall", 444, struct.pack("Q", 4), 8, 0), 0)
    if b"landlock" in read("/sys/kernel/security/lsm"):
        check("EACCES", lambda seen: "landlock" in seen and seen.startswith(
            "likely a security module refused it"), opens("file"), landlock, then_who=root)


def programs():
    def script(text, mode=0o755):
        return lambda: make("run", text, mode)

    run, good, true = runs("./run"), script("#!/bin/true\n"), read("/bin/true")
    script("#!/bin/sh\r\n")()
    check("ENOENT", 'its interpreter "/bin/sh\\r" does not exist', run, fix=good)
    loader = true[true.index(b"/lib"):].split(b"\0")[0]
    absent = loader[:-1] + b"9"
    script(true.replace(loader, absent, 1))()
    check("ENOENT", f'its loader "{absent.decode()}" does not exist', run, fix=script(true))
    make("inner", "#! /absent -x\n", 0o755)
    script(f"#!{HERE}/inner\n")()
    check("ENOENT", f'the interpreter "/absent" of {HERE}/inner does not exist', run,
          fix=lambda: make("inner", true, 0o755))
    os.chmod("inner", 0o744)
    check("EACCES", f"nobody may not execute {HERE}/inner, which is 0744 root:root", run, nobody,
          chmods("inner", 0o755))
    os.chmod("run", 0o644)
    check("EACCES", f"root may not execute {HERE}/run, which is 0644 root:root", run, fix=good)
    check("EACCES", f"{HERE} is a directory", runs(HERE), then=run)
    foreign = true[:18] + struct.pack("H", 243) + true[20:]
    for text, fault in (("true\n", "is not an ELF program, and does not begin with #!"),
                        ("", "is empty"),
                        ("\ufeff#!/bin/true\n", "has a byte order mark before its #!"),
                        (foreign, f"is a program for RISC-V, and this machine is {os.uname()[4]}")):
        script(text)()
        check("ENOEXEC", f"{HERE}/run {fault}", run, fix=good)
    script(true)()
    name, end = holder(opens("run", O_WRONLY))
    check("ETXTBSY", f"{name} has it open for writing", run, fix=end)
    script(read("/bin/sleep"))()
    name, end = holder(runs("./run", "300"))
    check("ETXTBSY", f"{name} is running it", opens("run", O_WRONLY), fix=end)
    check("E2BIG", "arguments and variables may take 256K in all, and 128K each",
          runs("/bin/true", *["x" * 100000] * 3), limited(resource.RLIMIT_STACK, 1 << 20),
          then_who=root)


def mounts():
    enter_mount_namespace()
    mnt = HERE + "/mnt"
    tmpfs(mnt)
    make("mnt/run", read("/bin/sleep"), 0o755)
    os.mknod("mnt/null", stat.S_IFCHR | 0o666, os.makedev(1, 3))
    os.symlink("run", "mnt/link")
    for flags, error, cause, call in (
            (RDONLY, "EROFS", f"{mnt} is mounted read-only", opens("mnt/new", O_CREAT)),
            (NOEXEC, "EACCES", f"{mnt}/run is on {mnt}, which is mounted noexec",
             runs("mnt/run", "0")),
            (NOEXEC, "EPERM", f"the file is on {mnt}, which is mounted noexec",
             lambda: mmap.mmap(os.open("mnt/run", O_RDONLY), 1, prot=mmap.PROT_EXEC)),
            (NODEV, "EACCES", f"{mnt}/null is a device on {mnt}, which is mounted nodev",
             opens("mnt/null")),
            (NOSYMFOLLOW, "ELOOP", f"{mnt}/link is a link, and {mnt} is mounted nosymfollow",
             opens("mnt/link"))):
        remount(mnt, flags)()
        check(error, cause, call, fix=remount(mnt))
    directory("view")
    c("mount", mnt, "view", None, BIND, None)
    remount(mnt, RDONLY)()
    check("EROFS", f"the file system on {HERE}/view has become read-only, though the mount is not",
          lambda: os.unlink("view/new"), fix=remount(mnt))
    check("EXDEV", f"{mnt} and {HERE}/view are different mounts",
          lambda: os.rename("mnt/link", "view/moved"),
          then=lambda: os.rename("mnt/link", "mnt/moved"))
    check("EBUSY", f"{HERE}/view is a mount point", lambda: os.rmdir("view"),
          fix=lambda: c("umount", "view"))
    name, end = holder(opens("mnt/out", O_CREAT | O_WRONLY))
    check("EBUSY", f"{name} has {mnt}/out open for writing", remount(mnt, RDONLY), fix=end)


def unmount():
    c("umount", HERE + "/mnt")


def keeps_busy(use, cause):
    tmpfs("mnt")
    make("mnt/run", read("/bin/sleep"), 0o755)
    name, end = holder(use)
    check("EBUSY", cause.format(name), unmount, fix=end)


def busy():
    enter_mount_namespace()
    mnt = HERE + "/mnt"
    directory(mnt)
    check("EINVAL", f"{mnt} is not a mount point", unmount, fix=lambda: tmpfs(mnt))
    keeps_busy(opens("mnt/run"), f"{{}} has {mnt}/run open")
    keeps_busy(lambda: os.chdir(mnt), "{} has its working directory there")
    keeps_busy(runs("mnt/run", "300"), "{} runs a program from there")
    tmpfs(mnt)
    tmpfs("mnt/sub")
    check("EBUSY", f"{mnt}/sub is mounted below it", unmount, fix=lambda: c("umount", "mnt/sub"))


def busy_otherwise():
    """These take the most searches. On a debug kernel, all seven would use up one run's time."""
    def maps():
        fd = os.open("mnt/run", O_RDONLY)
        c("mmap", 0, 1, mmap.PROT_READ, mmap.MAP_SHARED, fd, 0)
        os.close(fd)

    enter_mount_namespace()
    keeps_busy(lambda: os.chroot("mnt"), "{} has its root directory there")
    keeps_busy(maps, "likely {} has a file from there mapped")


def renamed():
    """The kernel does not report this as a change to our mounts, which are the command's too."""
    tmpfs("old/mnt", RDONLY)
    for name in "old", "new":
        check("EROFS", f"{HERE}/{name}/mnt is mounted read-only", opens(f"{name}/mnt/x", O_CREAT),
              fix=lambda: os.rename(name, "new"), then=opens("new/x", O_CREAT))
    c("umount", "new/mnt")


def space():
    enter_mount_namespace()
    mnt = HERE + "/mnt"
    tmpfs(mnt, 0, "size=64k,nr_inodes=3")
    make("mnt/big", bytes(64 << 10))
    check("ENOSPC", f"{mnt} is full; its size is 64K",
          lambda: os.write(os.open("mnt/small", O_CREAT | O_WRONLY), b"x"),
          fix=lambda: os.truncate("mnt/big", 0))
    check("ENOSPC", f"{mnt} has used all of its 3 inodes", lambda: os.mkdir("mnt/d"),
          fix=lambda: os.unlink("mnt/big"))


def container():
    """It has users of its own, and another of its processes is still alive."""
    enter_mount_namespace()
    tmpfs("box")
    directory("box/etc")
    make("box/etc/passwd", f"admin:x:0:0::/:\nweb:x:{NOBODY}:0::/:\n")
    make("box/etc/group", "wheel:x:0:\n")
    make("box/etc/key", mode=0o600)
    os.symlink("/etc/key", "box/key")
    end = holder(lambda: os.chroot("box"))[1]
    check("EACCES", "web may not read /etc/key, which is 0600 admin:wheel", opens("/key"),
          lambda: (os.chroot("box"), nobody()), chmods("box/etc/key", 0o644))
    end()


def disk():
    """The caller has made the file system in the file image, with quotas and 20% reserved."""
    enter_mount_namespace()
    mnt = HERE + "/mnt"
    directory(mnt)
    subprocess.run(["mount", "-o", "loop,usrquota", "image", mnt], check=True)
    os.chmod(mnt, 0o777)
    make("mnt/file", bytes(8192))
    directory("mnt/d")
    for path, flags, text, call in (
            ("file", IMMUTABLE, "immutable (chattr +i)", opens("mnt/file", O_WRONLY | O_APPEND)),
            ("file", APPEND_ONLY, "append-only (chattr +a)", opens("mnt/file", O_WRONLY)),
            ("d", IMMUTABLE, "immutable (chattr +i)", opens("mnt/d/new", O_CREAT)),
            ("d", APPEND_ONLY, "append-only (chattr +a)", lambda: os.unlink("mnt/d/new"))):
        set_attribute("mnt/" + path, flags)
        check("EPERM", f"{mnt}/{path} is {text}", call, fix=lambda: set_attribute("mnt/" + path, 0))

    def direct(skew, length, offset):
        page = c("mmap", 0, 8192, 3, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, -1, 0)
        return lambda: c("pread", os.open("mnt/file", os.O_DIRECT), page + skew, length, offset)

    for call, cause in ((direct(0, 100, 0), "with O_DIRECT the length"),
                        (direct(0, 512, 100), "with O_DIRECT the offset"),
                        (direct(1, 512, 0), "likely with O_DIRECT the buffer's address")):
        check("EINVAL", cause + " must be a multiple of 512", call, then=direct(0, 512, 512))

    def fills():
        fd = os.open("mnt/fill", O_CREAT | O_WRONLY | O_APPEND)
        os.write(fd, bytes(4096))

    def quota(kb):
        device = next(line.split()[0] for line in read("/proc/self/mounts").decode().split("\n")
                      if mnt in line)
        c("quotactl", 0x800008 << 8, device, NOBODY, struct.pack("8QI4x", kb, *[0] * 7, 1))

    quota(1)
    check("EDQUOT", f"likely nobody, or the file's group or project, has no quota left on {mnt}",
          fills, nobody, lambda: quota(0))
    attempt(lambda: c("fallocate", os.open("mnt/big", O_CREAT | O_WRONLY), 0, 0, 1 << 30), nobody)
    check("ENOSPC", f"{mnt} is full, apart from its reserved blocks", fills, nobody, then_who=root)


def binds(address, kind=socket.SOCK_STREAM, listens=False):
    def call():
        family = (socket.AF_UNIX if isinstance(address, str) else
                  socket.AF_INET6 if ":" in address[0] else socket.AF_INET)
        end = socket.socket(family, kind)
        end.bind(address)
        if listens:
            end.listen()
        return end
    return call


def connects(address, kind=socket.SOCK_STREAM):
    family = socket.AF_UNIX if isinstance(address, str) else socket.AF_INET
    return lambda: socket.socket(family, kind).connect(address)


def sockets():
    def ip(words):
        return lambda: subprocess.run(["/sbin/ip", *words.split()], check=True)

    check("EACCES", "ports below 1024 need CAP_NET_BIND_SERVICE, which nobody lacks",
          binds(("127.0.0.1", 80)), nobody, then_who=root)
    # The rest is in a network of its own. To connect a datagram socket sends nothing.
    c("unshare", NEWNET)
    check("ENETUNREACH", "likely the interface lo is down",
          connects(("127.0.0.1", 9), socket.SOCK_DGRAM), fix=ip("link set lo up"))
    check("ENETUNREACH", "there is no route to 192.0.2.9, and no default route",
          connects(("192.0.2.9", 9), socket.SOCK_DGRAM), fix=ip("address add 192.0.2.9 dev lo"))
    check("EADDRNOTAVAIL", "no interface in its network namespace has the address 192.0.2.1",
          binds(("192.0.2.1", 0)), fix=ip("address add 192.0.2.1 dev lo"))
    ip("route add default dev lo")()

    def broadcasts():
        end = socket.socket(type=socket.SOCK_DGRAM)
        end.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        end.connect(("255.255.255.255", 9))

    check("EACCES", "likely a broadcast needs SO_BROADCAST",
          connects(("255.255.255.255", 9), socket.SOCK_DGRAM), then=broadcasts)
    name, end = holder(binds(("127.0.0.1", 8080), listens=True))
    end_bystander = holder(binds(("127.0.0.2", 8080), listens=True))[1]
    check("EADDRINUSE", f"{name} listens on 127.0.0.1:8080", binds(("127.0.0.1", 8080)), fix=end)
    end_bystander()
    name, end = holder(binds(("::", 8080), listens=True))
    check("EADDRINUSE", f"{name} listens on :: port 8080", binds(("0.0.0.0", 8080)), fix=end)
    name, end = holder(binds(("0.0.0.0", 5353), socket.SOCK_DGRAM))
    check("EADDRINUSE", f"{name} is bound to 0.0.0.0:5353",
          binds(("127.0.0.1", 5353), socket.SOCK_DGRAM), fix=end)
    name, end = holder(binds(("::1", 3000), listens=True))
    check("ECONNREFUSED", f"{name} listens on ::1 port 3000, and not on that address",
          connects(("127.0.0.1", 3000)), then=lambda: socket.create_connection(("::1", 3000)))
    end()
    check("ECONNREFUSED", None, connects(("127.0.0.1", 3000)),
          then=lambda: (binds(("127.0.0.1", 3000), listens=True)(),
                        connects(("127.0.0.1", 3000))()))
    with binds(("127.0.0.1", 9000), listens=True)() as server:
        with socket.create_connection(("127.0.0.1", 9000)):
            server.accept()[0].close()
    check("EADDRINUSE", "likely a closed connection of 127.0.0.1:9000 lingers; SO_REUSEADDR on "
          "both sockets allows that", binds(("127.0.0.1", 9000)), then=binds(("127.0.0.1", 9001)))


def other_sockets():
    c("unshare", NEWNET)
    name, end = holder(binds("\0bus", listens=True))
    check("EADDRINUSE", f"{name} is bound to @bus", binds("\0bus"), fix=end)
    path = HERE + "/socket"
    name, end = holder(binds(path, listens=True))
    os.chmod(path, 0o755)
    check("EACCES", f"nobody may not write to {path}, which is 0755 root:root", connects(path),
          nobody, chmods(path, 0o777))
    # Connections that await accept() are listed under that name too, in no fixed order.
    for _ in range(40):
        connects(path)()
    check("EADDRINUSE", f"{name} is bound to {path}", binds(path),
          fix=lambda: (end(), os.unlink(path)))
    check("EADDRINUSE", f"the file {path} exists, and bind() does not replace it", binds("socket"),
          fix=lambda: os.unlink(path))
    check("ECONNREFUSED", f"the socket file {path} exists, but nothing listens on it",
          connects(path), fix=lambda: os.unlink(path),
          then=lambda: (binds(path, listens=True)(), connects(path)()))
    check("EPERM", "nobody lacks CAP_NET_RAW", lambda: socket.socket(type=socket.SOCK_RAW, proto=1),
          nobody, then_who=root)
    check("EACCES", "likely net.ipv4.ping_group_range has no group of nobody",
          lambda: socket.socket(type=socket.SOCK_DGRAM, proto=1), nobody,
          lambda: write("/proc/sys/net/ipv4/ping_group_range", f"0 {NOBODY}"))


def limits():
    def maps(size, address=0, flags=0):
        return lambda: c("mmap", address, size, 3, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | flags,
                         -1, 0)

    def forks():
        if not os.fork():
            os._exit(0)
        os.wait()

    def starts(text):
        return lambda seen: seen.startswith(text)

    def watches():
        c("inotify_add_watch", c("inotify_init1", 0), HERE, 1)

    for call in opens("/dev/null"), watches:
        check("EMFILE", "RLIMIT_NOFILE is 3", call, limited(resource.RLIMIT_NOFILE, 3),
              then_who=root)

    def with_all_fds_in_use():
        limited(resource.RLIMIT_NOFILE, 9000)()
        null = os.open("/dev/null", O_RDONLY)
        c("close_range", null + 1, 9000, 0)
        for _ in range(null + 1, 9000):
            libc.dup(null)
        # The kernel now begins its search for a free fd near the start.
        os.close(null)
        libc.dup(null + 1)

    check("EMFILE", "RLIMIT_NOFILE is 9000", opens("/dev/null"), with_all_fds_in_use, then_who=root)
    check("EMFILE", "nobody has all the instances that fs.inotify.max_user_instances allows, "
          "which is 0", watches, nobody, setting("fs.inotify.max_user_instances", 0))
    check("ENOSPC", "nobody has all the watches that fs.inotify.max_user_watches allows, which "
          "is 0", watches, nobody, setting("fs.inotify.max_user_watches", 0))
    # The kernel compares fs.file-max with an approximate count of open files. That count can be 0
    # when few are open, and then the call would succeed.
    files = [open("/dev/null", "rb") for _ in range(200)]
    check("ENFILE", "likely fs.file-max is 1", opens("/dev/null"), nobody,
          setting("fs.file-max", 1))
    for file in files:
        file.close()
    check("EFBIG", "RLIMIT_FSIZE is 0", lambda: os.write(os.open("f", O_CREAT | O_WRONLY), b"x"),
          limited(resource.RLIMIT_FSIZE, 0), then_who=root)
    check("EAGAIN", "likely RLIMIT_NPROC is 1, for all threads of nobody", forks,
          limited(resource.RLIMIT_NPROC, 1, nobody), then_who=nobody)
    check("ENOSPC", "user.max_user_namespaces is 0", lambda: c("unshare", NEWUSER),
          fix=setting("user.max_user_namespaces", 0))
    for name in "RLIMIT_AS", "RLIMIT_DATA":
        check("ENOMEM", starts(f"{name} is 200M, of which "), maps(200 << 20),
              limited(getattr(resource, name), 200 << 20), then_who=root)
    check("ENOMEM", "RLIMIT_MEMLOCK is 4K, of which 0 is in use",
          lambda: c("mlock", maps(8192)(), 8192), limited(resource.RLIMIT_MEMLOCK, 4096, nobody),
          then_who=limited(resource.RLIMIT_MEMLOCK, 8192, nobody))
    check("ENOMEM", "likely vm.overcommit_memory is 0, which refuses more than memory and swap "
          "can hold", maps(1 << 38), then=maps(1 << 38, flags=0x4000))

    def scatters():
        for i in range(1000):
            c("mmap", 0, 1, i % 2, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, -1, 0)

    check("ENOMEM", "vm.max_map_count is 900", scatters, fix=setting("vm.max_map_count", 900))
    setting("vm.mmap_min_addr", 65536)
    check("EPERM", "vm.mmap_min_addr is 65536", maps(1, 4096, 0x10), nobody,
          then=maps(1, 65536, 0x10))

    name, end = holder(root)
    check("EPERM", f"{name} belongs to root, and nobody lacks CAP_KILL",
          lambda: os.kill(int(name.split("/")[1]), 0), nobody, then_who=root)
    end()
    for error, cause, call in (
            ("EACCES", "RLIMIT_NICE is 0, and nobody lacks CAP_SYS_NICE",
             lambda: os.setpriority(os.PRIO_PROCESS, 0, -5)),
            ("EPERM", "likely RLIMIT_RTPRIO is 0, and nobody lacks CAP_SYS_NICE",
             lambda: os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))),
            ("EPERM", "the hard limit is 0, and nobody lacks CAP_SYS_RESOURCE",
             lambda: c("setrlimit", resource.RLIMIT_NICE, struct.pack("QQ", 1, 1))),
            ("EPERM", "nobody lacks CAP_SYS_CHROOT", lambda: os.chroot("/")),
            ("EPERM", "nobody lacks CAP_SETUID", lambda: os.setuid(1)),
            ("EPERM", "nobody lacks CAP_SETGID", lambda: os.setgid(1)),
            ("EPERM", "nobody lacks CAP_SYS_ADMIN", lambda: c("unshare", NEWNS))):
        check(error, cause, call, nobody, then_who=root)
    check("EPERM", "nobody lacks CAP_SYS_ADMIN", lambda: tmpfs(HERE), nobody,
          then_who=enter_mount_namespace)
    directory("dev", 0o777)
    check("EPERM", "it has CAP_MKNOD only in its own user namespace",
          lambda: os.mknod("dev/null", stat.S_IFCHR, os.makedev(1, 3)), mapped_root, then_who=root)


globals()[sys.argv[2]]()
sys.exit("\n".join(faults) or 0)
