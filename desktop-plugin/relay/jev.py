"""Jev's keys, as Hermes resolves them for the profile whose turn it is."""

import contextlib
import importlib
import os

_KEY_NAMES = ("TYPESAFE_API_KEY", "CLOUDFLARE_JEV_API_TOKEN")


def secrets() -> dict[str, str]:
    """Return the keys that are set, by name. Call it on the agent's thread, which carries the scope.

    A gateway that serves several profiles refuses a read outside any scope. The answer is then
    empty, because this process's environment may hold another profile's key.
    """
    try:
        read = importlib.import_module("agent.secret_scope").get_secret
    except ImportError:
        read = os.environ.get  # a Hermes without scopes has one profile to a process
    with contextlib.suppress(Exception):
        return {name: key for name in _KEY_NAMES if (key := read(name))}
    return {}
