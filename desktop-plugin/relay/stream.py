"""Sends events to the core in order, off the agent's thread, through a bounded queue."""

import contextlib
import threading
import time
from collections import deque
from dataclasses import dataclass, field

from .connection import Connection
from .core import Core
from .payload import Message, encode, weigh

MAX_EVENTS = 10_000
MAX_QUEUED = 64 << 20
# An event with more characters goes without its text, and its step's facts are unknown.
MAX_EVENT = 4 << 20
MAX_BATCH = 1 << 20
# Waiting this long lets the agent's thread go on, and gathers events into one write.
LINGER = 0.02
CONNECT_TIMEOUT, RETRY, RETRY_WHILE_STARTING = 5.0, 1.0, 0.02


@dataclass(slots=True)
class _Question:
    deadline: float
    done: threading.Event = field(default_factory=threading.Event)
    reply: Message | None = None


@dataclass(slots=True, eq=False)
class _Item:
    request: Message
    size: int
    question: _Question | None = None


def _without_text(event: Message) -> Message:
    return {**{k: v for k, v in event.items() if k not in ("args", "result", "text")}, "unread": True}


class Stream:
    """Thread-safe. Events are numbered, which is how the core counts those that a full queue dropped."""

    def __init__(self, core: Core, sender: str) -> None:
        self._core, self._sender = core, sender
        self._pending, self._urgent = threading.Event(), threading.Event()
        self._lock = threading.Lock()
        self._queue: deque[_Item] = deque()
        self._queued = self._seq = 0
        self._writer: threading.Thread | None = None

    def tell(self, home: str, event: Message) -> None:
        try:
            size = weigh(event)
        except RecursionError:
            size = MAX_EVENT + 1
        if size > MAX_EVENT:
            event, size = _without_text(event), 0
        with self._lock:
            self._seq += 1
            self._add(_Item({"op": "event", "seq": self._seq, "home": home, "event": event}, size))

    def ask(self, request: Message, timeout: float) -> Message | None:
        """Returns the reply that the core gives after all earlier events, or None if it gives none in time."""
        question = _Question(time.monotonic() + timeout)
        with self._lock:
            self._add(_Item(request, weigh(request), question))
        self._urgent.set()
        question.done.wait(timeout)
        return question.reply

    def _add(self, item: _Item) -> None:
        self._queue.append(item)
        self._queued += item.size
        while len(self._queue) > MAX_EVENTS or self._queued > MAX_QUEUED:
            self._queued -= self._queue.popleft().size
        if self._writer is None or not self._writer.is_alive():
            self._writer = threading.Thread(target=self._write, name="lookout-writer", daemon=True)
            self._writer.start()
        if not self._pending.is_set():
            self._pending.set()

    def _write(self) -> None:
        while self._pending.wait():
            with contextlib.closing(self._connect()) as connection, contextlib.suppress(OSError):
                while self._pending.wait():
                    self._urgent.wait(LINGER)
                    self._urgent.clear()
                    self._drain(connection)
            time.sleep(RETRY_WHILE_STARTING)

    def _connect(self) -> Connection:
        """Tries until it succeeds. Nobody is kept waiting meanwhile, unless the core is on its way."""
        while True:
            starting = self._core.starting
            self._urgent.clear()
            with contextlib.suppress(OSError):
                connection = Connection(self._core.endpoint(), self._sender, time.monotonic() + CONNECT_TIMEOUT)
                self._urgent.set()
                return connection
            if starting or self._core.start():
                time.sleep(RETRY_WHILE_STARTING)
            else:
                self._give_up_questions()
                self._urgent.wait(RETRY)

    def _drain(self, connection: Connection) -> None:
        while batch := self._take():
            question = batch[-1].question
            try:
                connection.check()
                # No deadline: while the core is frozen, the queue's bound holds instead.
                connection.send(b"".join([_line(item.request) for item in batch if not item.question]), None)
                if question:
                    connection.post(batch[-1].request, None)
            except OSError:
                self._put_back(batch)  # the core ignores the events that it already has
                raise
            if question:
                self._await(connection, question)

    @staticmethod
    def _await(connection: Connection, question: _Question) -> None:
        try:
            question.reply = connection.reply(question.deadline)
        except TimeoutError:
            pass
        finally:
            question.done.set()

    def _take(self) -> list[_Item]:
        """Takes the oldest items, up to and including the first question."""
        batch: list[_Item] = []
        size = 0
        with self._lock:
            while self._queue and size < MAX_BATCH and not (batch and batch[-1].question):
                batch.append(self._queue.popleft())
                size += batch[-1].size
            self._queued -= size
            if not batch:
                self._pending.clear()
        return batch

    def _put_back(self, batch: list[_Item]) -> None:
        with self._lock:
            self._queue.extendleft(reversed(batch))
            self._queued += sum(item.size for item in batch)

    def _give_up_questions(self) -> None:
        with self._lock:
            for item in [item for item in self._queue if item.question]:
                self._queue.remove(item)
                self._queued -= item.size
                if item.question:
                    item.question.done.set()


def _line(request: Message) -> bytes:
    try:
        return encode(request)
    except (ValueError, TypeError, RuntimeError):  # NaN, a key that is no string, or nesting too deep
        return encode({**request, "event": _without_text(request["event"])})
