# SPDX-License-Identifier: GPL-2.0
"""Usage: strace_workload.py files|network. What strace_test.sh has Python do."""
import _signal as signal
import _socket as socket
import _thread
import fcntl
import mmap
import os
import resource
import select
import sys
import termios
import time


def files():
    fd = os.open("file", os.O_RDWR | os.O_CREAT | os.O_EXCL | os.O_NOFOLLOW)
    os.posix_fallocate(fd, 0, 8192)
    os.posix_fadvise(fd, 0, 0, os.POSIX_FADV_WILLNEED)
    os.pwritev(fd, [b"a", b"b"], 0, os.RWF_DSYNC)
    os.lseek(fd, 0, os.SEEK_HOLE)
    fcntl.flock(fd, fcntl.LOCK_SH | fcntl.LOCK_NB)
    fcntl.lockf(fd, fcntl.LOCK_EX)
    mapping = mmap.mmap(fd, 4096)
    mapping.madvise(mmap.MADV_SEQUENTIAL)
    mapping.flush()
    sealed = os.memfd_create("sealed", os.MFD_ALLOW_SEALING)
    fcntl.fcntl(sealed, fcntl.F_ADD_SEALS, fcntl.F_SEAL_WRITE | fcntl.F_SEAL_GROW)
    os.eventfd(0, os.EFD_SEMAPHORE | os.EFD_NONBLOCK)

    _, terminal = os.openpty()
    termios.tcsetattr(terminal, termios.TCSADRAIN, termios.tcgetattr(terminal))
    termios.tcflush(terminal, termios.TCIFLUSH)
    os.get_terminal_size(terminal)

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.getrusage(resource.RUSAGE_THREAD)
    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    os.sched_getscheduler(0)
    os.getpriority(os.PRIO_PGRP, 0)
    time.clock_gettime(time.CLOCK_THREAD_CPUTIME_ID)

    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
    signal.setitimer(signal.ITIMER_REAL, 0.001)
    signal.sigwaitinfo([signal.SIGALRM])

    done = _thread.allocate_lock()
    done.acquire()
    _thread.start_new_thread(done.release, ())
    done.acquire()
    time.sleep(0.2)

    child = os.posix_spawnp("true", ["true"], os.environ)
    os.waitid(os.P_PIDFD, os.pidfd_open(child), os.WEXITED | os.WNOWAIT)
    os.waitpid(child, os.WUNTRACED)


def serve(listener):
    waiter = select.epoll()
    waiter.register(listener, select.EPOLLIN | select.EPOLLET)
    waiter.poll()
    peer = socket.socket(fileno=listener._accept()[0])
    peer.recv(4, socket.MSG_PEEK | socket.MSG_WAITALL)
    peer.sendmsg([peer.recvmsg(4)[0]], [], socket.MSG_NOSIGNAL)
    peer.shutdown(socket.SHUT_RDWR)


def ask(family, address):
    client = socket.socket(family, socket.SOCK_STREAM)
    client.settimeout(300)
    client.connect(address)
    if family != socket.AF_UNIX:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.setsockopt(socket.IPPROTO_IP, socket.IP_TOS, 16)
    client.sendall(b"ping")
    select.select([client], [], [])
    assert client.recv(4) == b"ping"


def network():
    for family, address in [(socket.AF_INET, ("127.0.0.1", 0)), (socket.AF_INET6, ("::1", 0)),
                            (socket.AF_UNIX, "socket")]:
        listener = socket.socket(family, socket.SOCK_STREAM)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen()
        if not os.fork():
            serve(listener)
            os._exit(0)
        ask(family, listener.getsockname())
        assert os.wait()[1] == 0
    socket.if_nameindex()
    socket.if_nametoindex("lo")


{"files": files, "network": network}[sys.argv[1]]()
