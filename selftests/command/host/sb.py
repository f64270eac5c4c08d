# SPDX-License-Identifier: GPL-2.0
"""The .sb format as docs/sb-format.md describes it. As a program, it prints a file's messages."""

import struct
import subprocess
import sys
import zlib

MAGIC = b"\x89SB\r\n\x1a\n\0"
HEADER_SIZE = 32
NAME, THREAD, CALL, LINES, HEADER, END = 1, 2, 32, 39, 64, 65
ARGUMENTS, RESULT = 2, 3


def blocks(data):
    """Yields the offset, flags and payload of each."""
    at = 0
    while at < len(data):
        magic, _, flags, size, _, payload_crc, header_crc = struct.unpack_from("<8s6I", data, at)
        payload = data[at + HEADER_SIZE:at + HEADER_SIZE + size]
        assert (magic, payload_crc, header_crc) == (MAGIC, zlib.crc32(payload), zlib.crc32(data[at:at + 28]))
        yield at, flags, payload
        at += HEADER_SIZE + size


def chapters(data):
    """Returns the messages of each, as bytes."""
    frames = []
    for _, flags, payload in blocks(data):
        frames += [b""] * (flags & 1)
        frames[-1] += payload
    # An empty last block ends the frame.
    return [subprocess.check_output(["zstd", "-dc"], input=frame + b"\1\0\0") for frame in frames]


def parts(data):
    """Yields the type, the struct and the rest of each."""
    while data:
        size, kind, fixed = struct.unpack_from("<IHH", data)
        yield kind, data[8:8 + fixed], data[8 + fixed:size]
        data = data[size:]


def part(kind, fixed=b"", rest=b""):
    return struct.pack("<IHH", 8 + len(fixed) + len(rest), kind, len(fixed)) + fixed + rest


def recording(*contents):
    """Returns a file with a chapter for each, stored in one raw zstd block."""
    data = b""
    for sequence, messages in enumerate(contents):
        payload = b"\x28\xb5\x2f\xfd\x00\x50" + (len(messages) << 3).to_bytes(3, "little") + messages
        head = MAGIC + struct.pack("<5I", sequence, 1, len(payload), len(messages), zlib.crc32(payload))
        data += head + struct.pack("<I", zlib.crc32(head)) + payload
    return data


if __name__ == "__main__":
    sys.stdout.buffer.write(b"".join(chapters(sys.stdin.buffer.read())))
