"""What the plugin asks of Hermes beyond its plugin API. Versions differ, so everything has a fallback."""

import functools
import importlib
import os
import sys
from pathlib import Path
from typing import Any


@functools.cache
def find(module: str, name: str) -> Any:
    """Returns one of Hermes's functions or objects, or None where this version lacks it."""
    try:
        return getattr(importlib.import_module(module), name, None)
    except Exception:
        return None


def home() -> str:
    """Returns the current profile's home. It depends on the calling context, so ask inside each hook."""
    if get := find("hermes_constants", "get_hermes_home"):
        return str(get())
    return os.environ.get("HERMES_HOME") or str(Path.home() / ".hermes")


def root() -> Path:
    """Returns the folder that holds every profile."""
    path = Path(home())
    return path.parent.parent if path.parent.name == "profiles" else path


def in_background_review() -> bool:
    """Tells Hermes's review of a finished turn, which reuses its session id, from a user's turn."""
    check = find("tools.skill_provenance", "is_background_review")
    return bool(check and check())


def is_one_shot() -> bool:
    """Tells whether this process leaves right after its turn, without running atexit."""
    return "hermes_cli.oneshot" in sys.modules


def schema_of(tool: str) -> object:
    registry = find("tools.registry", "registry")
    return registry.get_schema(tool) if registry else None


def is_enabled(plugin: str) -> bool:
    """Tells whether another plugin is switched on, in which case its names are left to it."""
    try:
        plugins = find("hermes_cli.config", "load_config")().get("plugins") or {}
        return plugin in (plugins.get("enabled") or ()) and plugin not in (plugins.get("disabled") or ())
    except Exception:
        return False
