# SPDX-License-Identifier: GPL-2.0
"""A WSGI application for the tests of explain."""

import os
import socket
import threading
import time

import psycopg2

database = None
cache = threading.Lock()


def pay(row):
    global database
    database = database or psycopg2.connect(host=os.environ["DATA"], user="nobody", dbname="postgres")
    with database, database.cursor() as cursor:
        cursor.execute("update t set n = n + 1 where id = %s", (row,))


def count():
    with socket.create_connection(("127.0.0.1", 6379)) as redis:
        redis.sendall(b"INCR visits\r\n")
        redis.recv(99)


def hold(seconds):
    with cache:
        time.sleep(seconds)


def application(environment, start_response):
    verb, value = environment["PATH_INFO"].split("/")[1:]
    if verb == "pay":
        pay(int(value))
    elif verb == "hold":
        hold(float(value))
    elif verb == "count":
        count()
    else:
        time.sleep(float(value))
    start_response("200 OK", [])
    return [b"done\n"]
