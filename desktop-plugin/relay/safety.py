"""Keeps Lookout's own faults away from the agent."""

import functools
import logging
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

log = logging.getLogger("lookout")
T = TypeVar("T")


def contained(callback: Callable[..., T]) -> Callable[..., T | None]:
    """Wraps a callback so that it takes any keywords and returns None instead of raising."""

    def call(**kwargs: Any) -> T | None:
        try:
            return callback(**kwargs)
        except Exception as error:
            # Only the type: the message could quote the agent's text.
            log.debug("%s failed with %s", callback.__name__, type(error).__name__)
            return None

    functools.update_wrapper(call, callback)
    del call.__wrapped__  # type: ignore[attr-defined]  # Hermes inspects the signature for **kwargs
    return call


class Recent(Generic[T]):
    """A thread-safe map that forgets its oldest entries, because Hermes does not report every end."""

    def __init__(self, size: int = 1024) -> None:
        self._size = size
        self._lock = threading.Lock()
        self._entries: OrderedDict[Hashable, T] = OrderedDict()

    def put(self, key: Hashable, value: T) -> None:
        with self._lock:
            self._entries[key] = value
            self._entries.move_to_end(key)
            if len(self._entries) > self._size:
                self._entries.popitem(last=False)

    def get(self, key: Hashable) -> T | None:
        return self._entries.get(key)

    def pop(self, key: Hashable) -> T | None:
        with self._lock:
            return self._entries.pop(key, None)
