"""Keeps the tests, and every Python process that they start, from connecting to anything but loopback."""

import os
import socket


def require_loopback(host):
    name = host.decode() if isinstance(host, bytes) else host
    if name not in (None, "", "localhost", "::1") and not name.startswith("127."):
        with open(os.environ["REFUSED_CONNECTIONS"], "a") as refused:
            refused.write(f"{name} ")
        raise PermissionError(f"{name} is not loopback")


def guarded(connect):
    def connect_to_loopback(self, address):
        if isinstance(address, tuple):
            require_loopback(address[0])
        return connect(self, address)

    return connect_to_loopback


def look_up(host, *arguments, _look_up=socket.getaddrinfo, **options):
    require_loopback(host)
    return _look_up(host, *arguments, **options)


socket.socket.connect = guarded(socket.socket.connect)
socket.socket.connect_ex = guarded(socket.socket.connect_ex)
socket.getaddrinfo = look_up
