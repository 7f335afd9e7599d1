"""One connection to the core: newline-framed JSON after a two-way handshake."""

import hmac
import json
import os
import socket
import time
from collections.abc import Hashable

from .payload import Message, encode

PROTOCOL = 1
MAX_REPLY = 8 << 20


class Absent(ConnectionError):
    """No core is listening."""


class Garbled(OSError):
    """Whatever answered is not a working core."""


class Connection:
    """Used by one thread at a time. Every method raises OSError, and a deadline is a time.monotonic()."""

    def __init__(self, endpoint: Message, sender: str, deadline: float) -> None:
        self.schemas: dict[Hashable, object] = {}  # what this core has been told
        self._buffer = b""
        self._last_id = 0
        self._socket = self._dial(endpoint, deadline)
        try:
            self._handshake(str(endpoint.get("hook_secret")), sender, deadline)
        except OSError:
            self.close()
            raise

    @staticmethod
    def _dial(endpoint: Message, deadline: float) -> socket.socket:
        address = str(endpoint.get("hook_address"))
        port = address.rpartition(":")[2]
        target: str | tuple[str, int]
        if endpoint.get("hook_network") == "unix":
            sock, target = socket.socket(socket.AF_UNIX), address
        elif port.isdecimal():
            sock, target = socket.socket(), ("127.0.0.1", int(port))
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        else:
            raise Absent
        try:
            sock.settimeout(_left(deadline))
            sock.connect(target)
        except OSError as error:
            sock.close()
            if isinstance(error, FileNotFoundError | ConnectionRefusedError):
                raise Absent from error
            raise
        return sock

    def _handshake(self, secret: str, sender: str, deadline: float) -> None:
        nonce = os.urandom(16).hex()
        self.send(encode({"protocol": PROTOCOL, "nonce": nonce}), deadline)
        answer = self._read(deadline)

        def proof(role: str) -> str:
            signed = f"{role}:{nonce}:{answer.get('nonce')}".encode(errors="replace")
            return hmac.new(secret.encode(), signed, "sha256").hexdigest()

        if not hmac.compare_digest(ascii(answer.get("proof")), ascii(proof("core"))):
            raise Garbled
        env = {name: value for name, value in os.environ.items() if name.startswith("RARIFLAT_")}
        self.send(encode({"proof": proof("plugin"), "sender": sender, "pid": os.getpid(), "env": env}), deadline)

    def send(self, lines: bytes, deadline: float | None) -> None:
        self._socket.settimeout(None if deadline is None else _left(deadline))
        # Without the flag, a host that has reset SIGPIPE would die with the core.
        self._socket.sendall(lines, getattr(socket, "MSG_NOSIGNAL", 0))

    def post(self, request: Message, deadline: float | None) -> None:
        self._last_id += 1
        self.send(encode({**request, "id": self._last_id}), deadline)

    def reply(self, deadline: float) -> Message:
        """Returns the reply to the last post, passing over late replies to earlier ones."""
        while (reply := self._read(deadline)).get("id") != self._last_id:
            pass
        return reply

    def _read(self, deadline: float) -> Message:
        while (end := self._buffer.find(b"\n")) < 0:
            if len(self._buffer) > MAX_REPLY:
                raise Garbled
            self._socket.settimeout(_left(deadline))
            if not (more := self._socket.recv(1 << 16)):
                raise ConnectionResetError
            self._buffer += more
        line, self._buffer = self._buffer[:end], self._buffer[end + 1 :]
        try:
            message = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise Garbled from error
        if not isinstance(message, dict):
            raise Garbled
        return message

    def check(self) -> None:
        """Raises if the core has gone. Over TCP the next write would still seem to succeed."""
        self._socket.setblocking(False)
        try:
            more = self._socket.recv(1 << 16)
        except BlockingIOError:
            return
        if not more or len(self._buffer) > MAX_REPLY:
            raise ConnectionResetError
        self._buffer += more

    def close(self) -> None:
        self._socket.close()


def _left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return left
