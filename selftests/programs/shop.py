# SPDX-License-Identifier: GPL-2.0
"""Services for the tests of explain: shop.py ROLE PORT [PORT OF ITS BACKEND].

A request is a line, and so is its reply. Each service takes the name of its role.
"""

import asyncio
import contextlib
import socket
import socketserver
import sys
import time


def compute(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        sum(range(20000))


class Store(socketserver.StreamRequestHandler):
    def handle(self):
        for line in self.rfile:
            verb, seconds = line.split()
            (compute if verb == b"compute" else time.sleep)(float(seconds))
            self.wfile.write(b"done\n")


def store(port):
    socketserver.ThreadingTCPServer.allow_reuse_address = True
    socketserver.ThreadingTCPServer(("127.0.0.1", port), Store).serve_forever()


async def relay(port, *backends):
    """One event loop. Requests for the second backend begin with "other"."""
    async def serve(reader, writer):
        while line := await reader.readline():
            if line.startswith(b"linger"):
                await asyncio.sleep(float(line.split()[1]))
            else:
                answers, questions = await asyncio.open_connection("127.0.0.1", backends[line.startswith(b"other")])
                questions.write(line)
                await answers.readline()
                questions.close()
            writer.write(b"done\n")
        writer.close()

    await (await asyncio.start_server(serve, "127.0.0.1", port)).serve_forever()


def noise(port):
    with socket.create_connection(("127.0.0.1", port)) as connection:
        while True:
            connection.sendall(b"other 0.05\n")
            if not connection.recv(99):
                return
            time.sleep(0.05)


role, *ports = sys.argv[1:]
with open("/proc/self/comm", "w") as comm:
    comm.write(role)
if role in ("front", "middle"):
    asyncio.run(relay(*map(int, ports)))
else:
    with contextlib.suppress(ConnectionError):
        (noise if role == "noise" else store)(*map(int, ports))
