# SPDX-License-Identifier: GPL-2.0
"""Usage: netlink_seeds.py FOLDER

Well-framed inputs for netlink.c, since a fuzzer is slow to find lengths that add up.
"""
import struct
import sys

ROUTE, SOCK_DIAG, XFRM, AUDIT, NETFILTER, UEVENT, GENERIC = 0, 4, 6, 9, 12, 15, 16
LINK_KINDS = "bridge ipvlan macvlan tun veth vlan vrf vxlan".split()
TC_KINDS = "pfifo prio fq fq_codel htb netem tbf bpf matchall u32".split()
# The size of the struct of each group of four route messages.
ROUTE_STRUCTS = {16: 16, 20: 8, 24: 12, 28: 12, 32: 12, 36: 20, 48: 4, 64: 4, 72: 12, 80: 4,
                 84: 8, 88: 4, 92: 12, 104: 8}


def attr(number, value):
    return struct.pack("HH", 4 + len(value), number) + value + bytes(-len(value) % 4)


def attrs(value, numbers=range(1, 24)):
    return b"".join(attr(number, value) for number in numbers)


def message(kind, body, flags=0):
    return struct.pack("IHHII", 16 + len(body), kind, flags, 1, 0) + body


def seeds():
    nest = attrs(attrs(bytes(4), (1, 2)), (1, 2, 10))
    for value in bytes(4), bytes(16), nest:
        for kind, size in ROUTE_STRUCTS.items():
            for af in 2, 7, 10:
                for numbers in range(1, 24), range(24, 48), range(48, 66):
                    yield ROUTE, message(kind, bytes([af]) + bytes(size - 1) + attrs(value, numbers))
        for af, size in (1, 16), (2, 56), (10, 72), (16, 28), (17, 16):
            for flags in 0, 1:
                yield SOCK_DIAG, message(20, bytes([af]) + bytes(size - 1) + attrs(value), flags)
        yield GENERIC, message(16, bytes(4) + attrs(value))
        yield NETFILTER, message(0xa00, bytes(4) + attrs(value))
        yield XFRM, message(16, bytes(224) + attrs(value))
    for kind in LINK_KINDS:
        info = attr(1, kind.encode()) + attr(2, attrs(bytes(4))) + attr(4, kind.encode())
        yield ROUTE, message(16, bytes(16) + attr(18, info + attr(5, attrs(bytes(1)))))
    for kind in TC_KINDS:
        yield ROUTE, message(36, bytes(20) + attr(1, kind.encode()) + attr(2, attrs(nest)))
    request = message(24, bytes(12) + attr(9, struct.pack("HBBi", 16, 0, 0, 1) + attr(5, bytes(4))))
    yield ROUTE, message(2, struct.pack("i", -22) + request + attrs(b"why\0", range(1, 7)), 0x200)
    yield ROUTE, request + request + message(3, bytes(4))
    operations = b"".join(struct.pack("BBH", code, 16, 0) + bytes(12) for code in range(14))
    yield SOCK_DIAG, message(20, b"\2" + bytes(55) + attr(1, operations), 1)
    yield SOCK_DIAG, message(20, b"\2" + bytes(71) + attr(2, bytes(248)))
    for kind in 1000, 1010, 1011, 1016, 1019, 1300:
        yield AUDIT, message(kind, bytes(1044))
    yield UEVENT, b"add@/devices/x\0ACTION=add\0"
    yield UEVENT, b"libudev\0" + bytes(32) + b"ACTION=add\0"


for number, (protocol, datagram) in enumerate(seeds()):
    with open(f"{sys.argv[1]}/{number}", "wb") as seed:
        seed.write(bytes([protocol, number % 2]) + datagram)
